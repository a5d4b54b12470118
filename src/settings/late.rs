//! `[late]`, as a teacher writes it.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, ensure};
use jiff::civil::{DateTime, time};
use jiff::tz::Offset;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::{dates, text};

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
        let read = dates::Moment::parse(&written).filter(|read| read.is_all).ok_or_else(|| {
            anyhow!(
                "{} is no date; write it as 2026-10-01, 2026-10-01 23:59 or 2026-10-01 23:59 -07:00",
                text::quote(written.as_bytes())
            )
        })?;
        let of_day = match read.time {
            Some(exact) if read.has_seconds => exact,
            Some(minute) => time(minute.hour(), minute.minute(), 59, 0),
            None => time(23, 59, 59, 0),
        };
        Ok(Self { clock: read.date.to_datetime(of_day), offset: read.offset, written })
    }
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
