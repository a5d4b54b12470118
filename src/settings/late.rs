//! `[late]`, as a teacher writes it.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, ensure};
use jiff::civil::{Date, DateTime, time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::text;

/// Penalties are points of 100.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Late {
    pub flat: Option<f64>,
    pub due: Option<Moment>,
    #[serde(alias = "per_day")]
    pub per_day: Option<f64>,
    pub cap: Option<f64>,
    #[serde(deserialize_with = "extensions")]
    pub extensions: BTreeMap<String, Extension>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Extension {
    /// Whether the student is never late.
    Waived(bool),
    Days(f64),
    Until(Moment),
}

/// A time on some clock. Without a time of day, or without seconds, it is the end of that day or minute.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Moment {
    pub clock: DateTime,
    pub offset: Option<Offset>,
    written: String,
}

impl Late {
    pub(super) fn validate(&self) -> Result<()> {
        for (key, points) in [("flat", self.flat), ("per-day", self.per_day), ("cap", self.cap)] {
            ensure!(
                points.is_none_or(|points| (0.0..=100.0).contains(&points)),
                "`{key}` in [late] is the points to take off, from 0 to 100"
            );
        }
        ensure!(self.per_day.is_none() || self.due.is_some(), "`per-day` in [late] needs `due`");
        Ok(())
    }
}

impl TryFrom<String> for Moment {
    type Error = anyhow::Error;

    fn try_from(written: String) -> Result<Self> {
        let (iso, has_seconds) = as_iso(written.trim()).unwrap_or_default();
        let pieces = Pieces::parse(&iso).ok().filter(|read| read.time_zone_annotation().is_none());
        let pieces = pieces.ok_or_else(|| {
            anyhow!(
                "{} is no date; write it as 2026-10-01, 2026-10-01 23:59 or 2026-10-01 23:59 -07:00",
                text::quote(written.as_bytes())
            )
        })?;
        let of_day = match pieces.time() {
            Some(exact) if has_seconds => time(exact.hour(), exact.minute(), exact.second(), 0),
            Some(minute) => time(minute.hour(), minute.minute(), 59, 0),
            None => time(23, 59, 59, 0),
        };
        let (clock, offset) = (pieces.date().to_datetime(of_day), pieces.to_numeric_offset());
        Ok(Self { clock, offset, written })
    }
}

/// Also whether it has seconds. `01/10/2026` is not read, since either number could be the month.
fn as_iso(written: &str) -> Option<(String, bool)> {
    const DATES: [&str; 7] =
        ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"];
    let shape =
        regex::Regex::new(r"(?i)^(.+?)(?:[ T]+(\d\d?)(:[\d:.]+) *(?:([ap])m)? *(\S*))?$").ok()?;
    let parts = shape.captures(written)?;
    let day = parts[1].replace(',', "");
    let date = DATES
        .iter()
        .filter_map(|form| Date::strptime(form, &day).ok())
        .find(|date| date.year() > 1999)?;
    let Some(hour) = parts.get(2) else { return Some((date.to_string(), false)) };
    let hour: u8 = hour.as_str().parse().ok()?;
    let hour = match parts.get(4).map(|half| half.as_str()) {
        Some("p" | "P") => hour % 12 + 12,
        Some(_) => hour % 12,
        None => hour,
    };
    let iso = format!("{date}T{hour:02}{}{}", &parts[3], parts[5].replace("UTC", "Z"));
    Some((iso, parts[3].matches(':').count() > 1))
}

impl From<Moment> for String {
    fn from(moment: Moment) -> Self {
        moment.written
    }
}

fn extensions<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<String, Extension>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "`extensions` is a table by student, or a list of students")]
    enum Written {
        Students(Vec<String>),
        Table(BTreeMap<String, Value>),
    }
    let mut extensions = BTreeMap::new();
    match Written::deserialize(from)? {
        Written::Students(students) => {
            extensions.extend(students.into_iter().map(|name| (name, Extension::Waived(true))));
        }
        Written::Table(table) => {
            for (student, value) in table {
                add_extension(student, value, &mut extensions).map_err(D::Error::custom)?;
            }
        }
    }
    Ok(extensions)
}

fn add_extension(
    student: String,
    value: Value,
    to: &mut BTreeMap<String, Extension>,
) -> Result<()> {
    let days = value.as_f64().filter(|days| (0.0..=1000.0).contains(days));
    let extension = match value {
        Value::Bool(is_waived) => Extension::Waived(is_waived),
        Value::String(date) => Extension::Until(date.try_into()?),
        // `ann.lee = 2` without quotes is a table `ann` to TOML.
        Value::Object(parts) => {
            return parts.into_iter().try_for_each(|(rest, value)| {
                add_extension(format!("{student}.{rest}"), value, to)
            });
        }
        _ => Extension::Days(days.ok_or_else(|| {
            anyhow!("the extension of `{student}` must be 0 to 1,000 days, a date, or true")
        })?),
    };
    to.insert(student, extension);
    Ok(())
}
