//! For assignments that bring cases, a judge or a way of adding up of their own.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

/// A case that comes with the assignment.
#[derive(Debug, Clone)]
pub struct Given {
    pub name: String,
    pub input: Vec<u8>,
    pub expected: Vec<u8>,
    /// Whether feedback may show it whole.
    pub is_public: bool,
}

/// A program's output on a case.
pub struct Judged<'a> {
    pub name: &'a str,
    pub input: &'a [u8],
    pub expected: &'a [u8],
    pub output: &'a [u8],
}

#[derive(Debug, Clone, Default)]
pub struct Judgement {
    pub is_right: bool,
    pub message: Option<String>,
    pub score: Option<f64>,
    /// A share of the case's full score.
    pub multiplier: Option<f64>,
}

#[derive(Debug, Clone, Copy)]
pub enum CaseResult {
    /// With the judge's score, if it gave one.
    Right(Option<f64>),
    Wrong,
    Crashed,
    Slow,
}

pub struct Scored {
    /// From 0 to 1.
    pub share: f64,
    /// Each with what it earned, and the most that it can.
    pub groups: Vec<(String, f64, f64)>,
}

pub trait Scoring {
    /// The group that is lost as a whole if this case fails.
    fn falls_with(&self, case: &str) -> Option<&str>;

    /// From the result of each case, by its name.
    fn score(&self, result: &dyn Fn(&str) -> CaseResult) -> Result<Scored>;
}

/// The files that a program opens by itself. One that is not named is the standard stream.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileNames {
    pub input: Option<String>,
    pub output: Option<String>,
}

impl FileNames {
    pub fn validate(&self) -> Result<()> {
        for name in self.input.iter().chain(&self.output) {
            let is_plain = !name.contains(['/', '\0']) && !["", ".", ".."].contains(&&**name);
            ensure!(is_plain, "`files` names {name:?}; give a plain name, such as \"in.txt\"");
        }
        ensure!(
            self.input != self.output,
            "`files` needs an `input`, an `output`, or two that differ"
        );
        Ok(())
    }
}
