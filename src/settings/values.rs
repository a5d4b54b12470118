//! Values of settings that have spellings of their own.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Seed {
    Fixed(u64),
    Random,
}

impl Seed {
    /// Every JSON reader holds numbers below this exactly.
    const END: u64 = 1 << 53;

    pub fn parse(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(seed) if seed < Self::END => Ok(Self::Fixed(seed)),
            _ if text == "random" => Ok(Self::Random),
            _ => Err("a seed is `random` or a whole number below 2^53".into()),
        }
    }

    pub fn number(self) -> u64 {
        match self {
            Self::Fixed(seed) => seed,
            Self::Random => rand::random::<u64>() % Self::END,
        }
    }
}

impl Serialize for Seed {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Fixed(seed) => to.serialize_u64(*seed),
            Self::Random => to.serialize_str("random"),
        }
    }
}

impl<'de> Deserialize<'de> for Seed {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(from)?;
        Self::parse(value.to_string().trim_matches('"')).map_err(D::Error::custom)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sandbox {
    /// Every layer that this system has
    #[default]
    Auto,
    /// No confinement; the limits stay
    Off,
}

pub fn readings<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a table of readings, or a list of \"NAME=VALUE\"")]
    enum Readings {
        One(String),
        Several(Vec<String>),
        Table(BTreeMap<String, String>),
    }
    Ok(match Readings::deserialize(from)? {
        Readings::One(setting) => vec![setting],
        Readings::Several(settings) => settings,
        Readings::Table(table) => {
            table.iter().map(|(name, value)| format!("{name}={value}")).collect()
        }
    })
}

/// A list of one may be written without its brackets.
pub fn one_or_more<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    #[derive(serde::Deserialize)]
    #[serde(untagged, expecting = "a text, or a list of texts")]
    enum Texts {
        One(String),
        More(Vec<String>),
    }
    Ok(match serde::Deserialize::deserialize(from)? {
        Texts::One(text) => vec![text],
        Texts::More(texts) => texts,
    })
}
