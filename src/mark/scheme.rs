//! What each rule is worth, from the teacher's `[points]`, `[weights]` and `everyday`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use crate::assignment::Assignment;
use crate::assignment::rubric::{Rubric, Rule, group_of};
use crate::settings_file::closest;

/// Numbers by rule or by group.
pub type Table = BTreeMap<String, f64>;

/// The share of the mark that a built-in assignment gives to everyday use, in percent.
const EVERYDAY: f64 = 30.0;

/// The keys of a configuration that bear on the points.
#[derive(Debug, Clone, Default)]
pub struct Keys {
    points: Option<Table>,
    weights: Option<Table>,
    everyday: Option<f64>,
}

impl Keys {
    pub fn new(
        points: Option<toml::Table>,
        weights: Option<toml::Table>,
        everyday: Option<f64>,
    ) -> Result<Self> {
        ensure!(
            points.is_none() || weights.is_none(),
            "there are both [points] and [weights]; keep one: [points] shares a group's \
             number among its rules, and [weights] gives it to each of them"
        );
        ensure!(
            everyday.is_none_or(|share| (0.0..=100.0).contains(&share)),
            "everyday must be from 0 to 100"
        );
        Ok(Self {
            points: points.map(|table| flatten(table, "points")).transpose()?,
            weights: weights.map(|table| flatten(table, "weight")).transpose()?,
            everyday,
        })
    }

    /// The names must be all of rules and their groups, or all of subfolders of the cases.
    pub fn scheme(
        &self,
        assignment: &dyn Assignment,
        is_folder: &dyn Fn(&str) -> bool,
    ) -> Result<Scheme> {
        let (rubric, given) = (assignment.rubric(), self.points.as_ref().or(self.weights.as_ref()));
        let is_standard = assignment.model().is_some() && given.is_none();
        let everyday = self.everyday.unwrap_or(if is_standard { EVERYDAY } else { 0.0 });
        let mut named = given.cloned().unwrap_or_default();
        let is_of_cases = |name: &String| is_folder(name) && rubric.group(name).next().is_none();
        let folders = match named.keys().all(is_of_cases) {
            true => std::mem::take(&mut named),
            false => Table::new(),
        };
        named.keys().try_for_each(|name| require_known(rubric, name, is_folder))?;
        let singled_out = named.keys().filter(|it| rubric.rule(it).is_some()).cloned().collect();
        if self.weights.is_some() {
            let weight = |name| named.get(name).or(named.get(group_of(name))).map_or(1.0, |it| *it);
            named = rubric.rules.iter().map(|rule| (rule.name.into(), weight(rule.name))).collect();
        }
        named.iter().try_for_each(|(name, &points)| require_sum(rubric, &named, name, points))?;
        let rules = rubric.rules.iter().map(|it| (it.name.into(), worth(rubric, &named, it)));
        Ok(Scheme { rules: rules.collect(), singled_out, folders, everyday })
    }
}

/// What everything is worth.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Scheme {
    rules: Table,
    /// The rules that the teacher has given points by their own names.
    pub singled_out: BTreeSet<String>,
    /// Subfolders of the stored cases. If any has points, the rules have no say in the mark.
    pub folders: Table,
    /// In percent of the mark.
    pub everyday: f64,
}

impl Scheme {
    pub fn points(&self, rule: &str) -> f64 {
        self.rules.get(rule).copied().unwrap_or_default()
    }
}

fn require_known(rubric: Rubric, name: &str, is_folder: &dyn Fn(&str) -> bool) -> Result<()> {
    if rubric.rule(name).is_some() || rubric.group(name).next().is_some() {
        return Ok(());
    }
    let known = rubric.rules.iter().flat_map(|rule| [rule.name, group_of(rule.name)]);
    let advice = match closest(name, known) {
        _ if is_folder(name) => "give points either to rules or to subfolders".into(),
        Some(meant) => format!("did you mean `{meant}`? `tritree-check rules` lists them"),
        None => "`tritree-check rules` lists them".into(),
    };
    bail!("there is no rule or group `{name}` to weigh; {advice}")
}

fn require_sum(rubric: Rubric, named: &Table, name: &str, points: f64) -> Result<()> {
    let given = Vec::from_iter(rubric.group(name).map(|rule| named.get(rule.name)));
    let sum: f64 = given.iter().copied().flatten().sum();
    let is_off = sum > points + 1e-9 || given.iter().all(Option::is_some) && sum < points - 1e-9;
    ensure!(
        rubric.rule(name).is_some() || !is_off,
        "the group `{name}` has {points} points, but its rules are given {sum}"
    );
    Ok(())
}

/// A group's points are shared among its rules. The rubric has those that are not named.
fn worth(rubric: Rubric, named: &Table, rule: &Rule) -> f64 {
    let group = group_of(rule.name);
    let part = |is_counted: &dyn Fn(&str) -> bool| {
        let sharing = rubric.group(group).filter(|it| is_counted(it.name));
        rule.tier.share() / sharing.map(|it| it.tier.share()).sum::<f64>()
    };
    match (named.get(rule.name), named.get(group)) {
        (Some(&own), _) => own,
        (None, None) => rubric.group_points(group) * part(&|_| true),
        (None, Some(points)) => {
            let taken: f64 = rubric.group(group).filter_map(|it| named.get(it.name)).sum();
            (points - taken) * part(&|other| !named.contains_key(other))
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
