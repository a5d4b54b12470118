//! A package's groups of cases, and how their results add up.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use yaml_rust2::Yaml;

use super::{read_yaml, scalar};
use crate::assignment::{CaseResult, Given};
use crate::suite::stored;
use crate::text::{self, MAX_OUTPUT};

const MAX_DEPTH: usize = 20;

#[derive(Clone, Default)]
pub struct Keys(HashMap<String, String>);

impl Keys {
    pub fn words(&self, key: &str) -> Vec<String> {
        self.0
            .get(key)
            .into_iter()
            .flat_map(|text| text.split_whitespace().map(String::from))
            .collect()
    }

    fn number(&self, key: &str, default: f64) -> f64 {
        self.0.get(key).and_then(|text| text.parse().ok()).unwrap_or(default)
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
    /// Adds the cases that it finds to `cases`.
    pub fn read(data: &Path, name: &str, mut keys: Keys, cases: &mut Vec<Given>) -> Result<Self> {
        let folder = data.join(name);
        if name.matches('/').count() > MAX_DEPTH {
            bail!("{} is more than {MAX_DEPTH} groups deep", folder.display());
        }
        if folder.join("test_group.yaml").exists() {
            bail!(
                "{} has a test_group.yaml, as in the format 2025-09, and only the legacy format can be graded",
                folder.display()
            );
        }
        for (key, value) in
            read_yaml(&folder.join("testdata.yaml"))?.as_hash().into_iter().flatten()
        {
            let value = if let Yaml::Hash(_) = value { &value["flags"] } else { value };
            keys.0.extend(scalar(key).map(|key| (key, scalar(value).unwrap_or_default())));
        }
        let entries = std::fs::read_dir(&folder)
            .with_context(|| format!("cannot read {}", folder.display()))?;
        let mut names = Vec::from_iter(
            entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned()),
        );
        names.retain(|name| !name.starts_with(['.', '-']));
        names.sort_by(|a, b| a.trim_end_matches(".in").cmp(b.trim_end_matches(".in")));
        let mut members = Vec::new();
        for own in names {
            let (path, inner) = (
                folder.join(&own),
                if name.is_empty() { own.clone() } else { format!("{name}/{own}") },
            );
            if path.is_dir() && (!name.is_empty() || own == "sample" || own == "secret") {
                members.push(Member::Group(Self::read(data, &inner, keys.clone(), cases)?));
            } else if own.ends_with(".in") && !name.is_empty() {
                let (input, expected) = (
                    stored::read_input(&path)?,
                    text::read_file(&path.with_extension("ans"), MAX_OUTPUT)?,
                );
                cases.push(Given {
                    name: inner.clone(),
                    input,
                    expected,
                    is_public: inner.starts_with("sample/"),
                });
                members.push(Member::Case(inner));
            }
        }
        Ok(Self { name: name.into(), keys, members })
    }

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
