//! A package's groups of cases, and how their results add up in the legacy format.

use std::collections::HashMap;

use anyhow::Result;
use yaml_rust2::Yaml;

use super::scalar;
use crate::assignment::CaseResult;

/// Each with its words.
#[derive(Clone, Default)]
pub struct Keys(HashMap<String, Vec<String>>);

impl Keys {
    pub fn take_in(&mut self, map: &Yaml) {
        for (key, value) in map.as_hash().into_iter().flatten() {
            let words = match if let Yaml::Hash(_) = value { &value["flags"] } else { value } {
                Yaml::Array(items) => items.iter().filter_map(scalar).collect(),
                text => {
                    scalar(text).unwrap_or_default().split_whitespace().map(String::from).collect()
                }
            };
            self.0.extend(scalar(key).map(|key| (key, words)));
        }
    }

    pub fn forget(&mut self, key: &str) {
        self.0.remove(key);
    }

    pub fn words(&self, key: &str) -> Vec<String> {
        self.0.get(key).cloned().unwrap_or_default()
    }

    fn number(&self, key: &str, default: f64) -> f64 {
        self.words(key).first().and_then(|text| text.parse().ok()).unwrap_or(default)
    }

    pub fn is(&self, key: &str, word: &str) -> bool {
        self.words(key).iter().any(|it| it == word)
    }

    /// The last of these that `grader_flags` names, or else the first.
    fn last_of<'k>(&self, choices: &[&'k str]) -> &'k str {
        let flags = self.words("grader_flags");
        flags
            .iter()
            .rev()
            .find_map(|flag| choices.iter().find(|it| *it == flag))
            .unwrap_or(&choices[0])
    }
}

pub enum Member {
    Case(String),
    Group(Group),
}

pub struct Group {
    /// Below `data/`; empty for the root.
    pub name: String,
    pub keys: Keys,
    pub members: Vec<Member>,
}

/// `AC`, `WA`, `RTE` or `TLE`, and a score.
pub type Grade = (&'static str, f64);
pub type Grader<'a> = &'a dyn Fn(&[Grade], &[String]) -> Result<Grade>;

impl Group {
    pub fn subgroups(&self) -> impl Iterator<Item = &Self> {
        self.members
            .iter()
            .filter_map(|member| if let Member::Group(group) = member { Some(group) } else { None })
    }

    /// The innermost group that holds the case.
    pub fn of(&self, case: &str) -> &Self {
        let holds = |group: &&Self| {
            case.strip_prefix(&group.name).is_some_and(|rest| rest.starts_with('/'))
        };
        self.subgroups().find(holds).map_or(self, |group| group.of(case))
    }

    /// Whether one failure settles it, whatever its other cases do.
    pub fn falls_with_one(&self) -> bool {
        !self.keys.is("on_reject", "continue")
            && !self.keys.is("grading", "custom")
            && !self.keys.is("grader_flags", "accept_if_any_accepted")
            && self.keys.last_of(&["worst_error", "first_error", "always_accept"])
                != "always_accept"
    }

    /// An end of its `range`, if that is finite.
    pub fn bound(&self, is_lower: bool) -> Option<f64> {
        let ends = self.keys.words("range");
        ends.get(usize::from(!is_lower))?.parse().ok().filter(|end: &f64| end.is_finite())
    }

    pub fn grade(&self, result: &dyn Fn(&str) -> CaseResult, custom: Grader) -> Result<Grade> {
        let mut grades: Vec<Grade> = Vec::new();
        let ignores_sample = self.name.is_empty() && self.keys.is("grader_flags", "ignore_sample");
        for member in &self.members {
            grades.push(match member {
                Member::Group(group)
                    if group.members.is_empty() || ignores_sample && group.name == "sample" =>
                {
                    continue;
                }
                Member::Group(group) => group.grade(result, custom)?,
                Member::Case(name) => match result(name) {
                    CaseResult::Right(score) => {
                        ("AC", score.unwrap_or(self.keys.number("accept_score", 1.0)))
                    }
                    CaseResult::Wrong => ("WA", self.keys.number("reject_score", 0.0)),
                    CaseResult::Crashed => ("RTE", self.keys.number("reject_score", 0.0)),
                    CaseResult::Slow => ("TLE", self.keys.number("reject_score", 0.0)),
                },
            });
            if grades.last().is_some_and(|grade| grade.0 != "AC")
                && !self.keys.is("on_reject", "continue")
            {
                break;
            }
        }
        let grade = if self.keys.is("grading", "custom") {
            custom(&grades, &self.keys.words("grader_flags"))?
        } else {
            self.by_default(&grades)
        };
        Ok(if grade.0 == "AC" { grade } else { (grade.0, 0.0) })
    }

    fn by_default(&self, grades: &[Grade]) -> Grade {
        let has = |verdict: &&str| grades.iter().any(|grade| grade.0 == *verdict);
        let verdict = match self.keys.last_of(&["worst_error", "first_error", "always_accept"]) {
            _ if self.keys.is("grader_flags", "accept_if_any_accepted") && has(&"AC") => None,
            "worst_error" => ["RTE", "TLE", "WA"].into_iter().find(has),
            "first_error" => grades.iter().map(|grade| grade.0).find(|verdict| *verdict != "AC"),
            _ => None,
        };
        let scores = grades.iter().map(|grade| grade.1);
        let score = match self.keys.last_of(&["sum", "avg", "min", "max"]) {
            "min" => scores.reduce(f64::min),
            "max" => scores.reduce(f64::max),
            "avg" => scores.reduce(|a, b| a + b).map(|sum| sum / grades.len() as f64),
            _ => scores.reduce(|a, b| a + b),
        };
        (verdict.unwrap_or("AC"), score.unwrap_or(0.0))
    }
}
