//! Settings as a TOML file.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use toml::{Spanned, Table, Value};

use super::Settings;
use crate::{settings_file, text};

impl Settings {
    /// Paths in the file count from its folder. `others` are keys that the caller reads itself.
    pub fn read(path: &Path, others: &[&str]) -> Result<Self> {
        let mut settings = Self::parse(&text::read_file(path, text::MIB)?, others)
            .with_context(|| format!("cannot read {}", path.display()))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        settings.each_path(&mut |_, path| *path = folder.join(&path));
        Ok(settings)
    }

    pub fn parse(bytes: &[u8], others: &[&str]) -> Result<Self> {
        let source = text::decode_leniently(bytes);
        let entries: BTreeMap<Spanned<String>, Value> = settings_file::parse(bytes)?;
        let known: BTreeMap<String, serde_json::Value> =
            serde_json::from_value(serde_json::to_value(Self::default())?)?;
        let mut table = Table::new();
        for (written, value) in entries {
            if others.contains(&written.get_ref().as_str()) {
                continue;
            }
            let key = match written.get_ref().replace('_', "-") {
                key if key == "readings" => "reading".into(),
                key => key,
            };
            // One key at a time, since flattened structs forget where a value stood.
            let add = || -> Result<()> {
                if !known.contains_key(&key) {
                    bail!(unknown_key(
                        written.get_ref(),
                        known.keys().map(String::as_str).chain(others.iter().copied())
                    ));
                }
                let value = with_dates_as_text(value);
                Self::from_table(Table::from_iter([(key.clone(), value.clone())]))
                    .with_context(|| format!("`{key}`"))?;
                ensure!(table.insert(key.clone(), value).is_none(), "`{key}` is given twice");
                Ok(())
            };
            let line = source.get(..written.span().start).unwrap_or_default().split('\n').count();
            add().with_context(|| format!("line {line}"))?;
        }
        let settings = Self::from_table(table)?;
        settings.validate()?;
        Ok(settings)
    }

    pub fn to_toml(&self) -> Result<String> {
        Ok(toml::to_string(&self.to_keys()?)?)
    }

    fn from_table(table: Table) -> Result<Self> {
        table.try_into().map_err(|error: toml::de::Error| anyhow!(text::printable(error.message())))
    }
}

fn unknown_key<'a>(key: &str, known: impl Iterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.collect();
    let hint = match settings_file::closest(key, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the keys are {}", known.join(", ")),
    };
    format!("unknown key {}; {hint}", text::quote(key.as_bytes()))
}

/// A date then reads the same with and without quotes.
fn with_dates_as_text(value: Value) -> Value {
    match value {
        Value::Datetime(date) => date.to_string().into(),
        Value::Table(table) => Value::Table(
            table.into_iter().map(|(key, value)| (key, with_dates_as_text(value))).collect(),
        ),
        value => value,
    }
}
