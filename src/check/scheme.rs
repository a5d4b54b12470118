//! What each rule is worth: the teacher's `[points]` or `[weights]`.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use crate::assignment::Assignment;
use crate::assignment::rubric::{Rubric, group_of};
use crate::settings_file::closest;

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

    /// The names must be all of rules and their groups, or all of subfolders of the cases.
    pub fn validate(
        &self,
        assignment: &dyn Assignment,
        is_folder: &dyn Fn(&str) -> bool,
    ) -> Result<()> {
        let rubric = assignment.rubric();
        if self.table().keys().all(|name| is_folder(name) && rubric.group(name).next().is_none()) {
            return Ok(());
        }
        for (name, &number) in self.table() {
            let is_group = rubric.rule(name).is_none();
            if is_group && rubric.group(name).next().is_none() {
                let known = rubric.rules.iter().flat_map(|rule| [rule.name, group_of(rule.name)]);
                let advice = match closest(name, known) {
                    _ if is_folder(name) => "give points either to rules or to subfolders".into(),
                    Some(meant) => {
                        format!("did you mean `{meant}`? `tritree-check rules` lists them")
                    }
                    None => "`tritree-check rules` lists them".into(),
                };
                bail!("there is no rule or group `{name}` to weigh; {advice}");
            }
            let given: Vec<_> =
                rubric.group(name).map(|rule| self.table().get(rule.name)).collect();
            let sum: f64 = given.iter().copied().flatten().sum();
            let is_off =
                sum > number + 1e-9 || given.iter().all(Option::is_some) && sum < number - 1e-9;
            if is_group && is_off && matches!(self, Self::Points(_)) {
                bail!("the group `{name}` has {number} points, but its rules are given {sum}");
            }
        }
        Ok(())
    }

    /// A rule's points, or its weight.
    pub fn worth(&self, rubric: Rubric, rule: &str) -> f64 {
        let (table, group) = (self.table(), group_of(rule));
        let share = rubric.rule(rule).map_or(1.0, |rule| rule.tier.share());
        let shares = |is_counted: &dyn Fn(&str) -> bool| -> f64 {
            rubric.group(group).filter(|it| is_counted(it.name)).map(|it| it.tier.share()).sum()
        };
        match (table.get(rule), table.get(group), self) {
            (Some(&own), ..) => own,
            (None, weight, Self::Weights(_)) => weight.copied().unwrap_or(1.0),
            (None, None, _) => rubric.group_points(group) * share / shares(&|_| true).max(share),
            (None, Some(points), _) => {
                let named: f64 = rubric.group(group).filter_map(|it| table.get(it.name)).sum();
                (points - named) * share / shares(&|other| !table.contains_key(other)).max(share)
            }
        }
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
