//! How the groups of a scoring problem add up in the format 2025-09.

use anyhow::{Result, bail, ensure};

use super::groups::{Group, Member};
use crate::assignment::{CaseResult, Judgement};

pub const SECRET: &str = "secret";

#[derive(Clone, Copy, PartialEq)]
pub enum Aggregation {
    PassFail,
    Sum,
    Min,
}

type Results<'a> = &'a dyn Fn(&str) -> CaseResult;

impl Group {
    /// None if it is unbounded.
    pub fn max_score(&self) -> Option<f64> {
        match self.keys.words("max_score").first() {
            Some(stated) => stated.parse().ok(),
            None => (self.name == SECRET).then_some(100.0),
        }
    }

    pub fn aggregation(&self) -> Aggregation {
        match self.keys.words("score_aggregation").first().map(String::as_str) {
            Some("min") => Aggregation::Min,
            Some("sum") => Aggregation::Sum,
            None if self.name == SECRET => Aggregation::Sum,
            _ => Aggregation::PassFail,
        }
    }

    /// Of `secret`, within the `root`. Fails where the format calls the settings an error.
    pub fn check_points(&self, root: &Self) -> Result<()> {
        let name = format!("data/{}", self.name);
        let is = |key, fits: &dyn Fn(&str) -> bool| self.keys.words(key).iter().all(|it| fits(it));
        ensure!(
            is("max_score", &|it| it == "unbounded" || it.parse::<f64>().is_ok_and(|it| it >= 0.0)),
            "`max_score` of {name} is neither a number nor `unbounded`"
        );
        ensure!(
            is("score_aggregation", &|it| ["pass-fail", "sum", "min"].contains(&it)),
            "`score_aggregation` of {name} is none of pass-fail, sum and min"
        );
        let is_earlier = |it: &str| {
            it == "sample" || it < &*self.name && it != SECRET && root.named(it).is_some()
        };
        ensure!(is("require_pass", &is_earlier), "`require_pass` of {name} names no earlier group");
        let may_be_unbounded = self.aggregation() != Aggregation::PassFail
            && root.named(SECRET).is_none_or(|it| it.max_score().is_none());
        ensure!(self.max_score().is_some() || may_be_unbounded, "{name} needs a `max_score`");
        let groups = self.subgroups().count();
        ensure!(
            groups == 0 || self.name == SECRET && groups == self.members.len(),
            "{name} has groups, which only data/secret may, and then no cases beside them"
        );
        let sum: f64 = self.subgroups().filter_map(Self::max_score).sum();
        ensure!(
            self.aggregation() != Aggregation::Sum
                || self.max_score().is_none_or(|most| sum <= most),
            "the groups of {name} add up to {sum}, which is more than its `max_score`"
        );
        self.subgroups().try_for_each(|group| group.check_points(root))
    }

    pub fn named(&self, name: &str) -> Option<&Self> {
        Some(self.of(&format!("{name}/"))).filter(|group| group.name == name)
    }

    fn most_for_a_case(&self) -> Option<f64> {
        let shares = if self.aggregation() == Aggregation::Sum { self.members.len() } else { 1 };
        self.max_score().map(|most| most / shares as f64)
    }

    /// The score of one of its cases that the validator accepts; none for the full one.
    pub fn case_score(&self, judgement: &Judgement) -> Result<Option<f64>> {
        let is_scored =
            self.name.starts_with(SECRET) && self.aggregation() != Aggregation::PassFail;
        Ok(match (judgement.score, judgement.multiplier, self.most_for_a_case()) {
            _ if !self.name.starts_with(SECRET) => None,
            (None, None, Some(_)) => None,
            (Some(_), Some(_), _) => bail!("writes both score.txt and score_multiplier.txt"),
            _ if !is_scored => bail!("gives a score in a group that is pass-fail"),
            (None, _, None) => bail!("writes no score.txt in a group that is unbounded"),
            (None, Some(share), Some(most)) if (0.0..=1.0).contains(&share) => Some(share * most),
            (Some(score), _, most)
                if score >= 0.0 && most.is_none_or(|most| score <= most + 1e-9) =>
            {
                Some(score)
            }
            _ => bail!("gives a score that is no number, or is out of range"),
        })
    }

    fn is_run(&self, root: &Self, result: Results) -> bool {
        self.keys
            .words("require_pass")
            .iter()
            .all(|name| root.named(name).is_none_or(|it| it.passes(root, result)))
    }

    fn passes(&self, root: &Self, result: Results) -> bool {
        let passes = |member: &Member| match member {
            Member::Case(name) => matches!(result(name), CaseResult::Right(_)),
            Member::Group(group) => group.passes(root, result),
        };
        self.members.iter().all(passes) && self.is_run(root, result)
    }

    pub fn points(&self, root: &Self, result: Results) -> f64 {
        let scores = self.members.iter().map(|member| match member {
            Member::Group(group) => group.points(root, result),
            Member::Case(name) => match result(name) {
                CaseResult::Right(score) => score.or(self.most_for_a_case()).unwrap_or(0.0),
                _ => 0.0,
            },
        });
        match self.aggregation() {
            _ if !self.is_run(root, result) => 0.0,
            Aggregation::PassFail => {
                self.max_score().filter(|_| self.passes(root, result)).unwrap_or(0.0)
            }
            Aggregation::Sum => scores.sum(),
            Aggregation::Min => scores.reduce(f64::min).unwrap_or(0.0),
        }
    }
}
