//! What each rule is worth: the teacher's `[points]` or `[weights]`.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use crate::assignment::Assignment;
use crate::assignment::model::group_of;

/// Numbers by rule or by group.
pub type Table = BTreeMap<String, f64>;

#[derive(Debug, Clone, PartialEq)]
pub enum Scheme {
    /// A group's points are shared among its rules. The rubric has those that are not named.
    Points(Table),
    /// A group's weight is that of each of its rules. Those that are not named weigh 1.
    Weights(Table),
}

impl Default for Scheme {
    fn default() -> Self {
        Self::Points(Table::new())
    }
}

impl Scheme {
    /// From a file's `[points]` and `[weights]`.
    pub fn new(points: Option<toml::Table>, weights: Option<toml::Table>) -> Result<Self> {
        Ok(match (points, weights) {
            (Some(_), Some(_)) => bail!(
                "there are both [points] and [weights]; keep one: [points] shares a group's \
                 number among its rules, and [weights] gives it to each of them"
            ),
            (None, Some(weights)) => Self::Weights(flatten(weights, "weight")?),
            (points, None) => Self::Points(flatten(points.unwrap_or_default(), "points")?),
        })
    }

    /// The name of its table in a file.
    pub fn key(&self) -> &'static str {
        match self {
            Self::Points(_) => "points",
            Self::Weights(_) => "weights",
        }
    }

    pub fn table(&self) -> &Table {
        let (Self::Points(table) | Self::Weights(table)) = self;
        table
    }

    pub fn validate(&self, assignment: &dyn Assignment) -> Result<()> {
        let rules = assignment.model().map_or(&[][..], |model| model.rules());
        for name in self.table().keys() {
            if !rules.iter().any(|rule| rule.name == name || group_of(rule.name) == name) {
                bail!(
                    "there is no rule or group `{name}` to weigh; `tritree-check rules` lists them"
                );
            }
        }
        Ok(())
    }
}

/// `add.deepest = 2` without quotes is a table `add` to TOML.
fn flatten(table: toml::Table, noun: &str) -> Result<Table> {
    let entries = table.into_iter().flat_map(|(name, value)| match value {
        toml::Value::Table(rules) => {
            rules.into_iter().map(|(rule, value)| (format!("{name}.{rule}"), value)).collect()
        }
        value => vec![(name, value)],
    });
    let number = |(name, value): (String, toml::Value)| match value
        .as_float()
        .or(value.as_integer().map(|whole| whole as f64))
    {
        Some(number) if (0.0..=1e6).contains(&number) => Ok((name, number)),
        _ => bail!("the {noun} of `{name}` must be a number from 0 to 1,000,000"),
    };
    entries.map(number).collect()
}
