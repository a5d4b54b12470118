//! The program under test, as the check sees it: input in, observation out.

use anyhow::Result;

use crate::result::{Finding, Kind};
use crate::submission::{Order, Turn};
use crate::suite::Case;

#[derive(Debug, Clone, Default)]
pub struct Observation {
    /// How the run failed, whatever its output.
    pub failure: Option<Kind>,
    /// How it failed if its output is wrong too, as after an uncaught exception.
    pub if_wrong: Kind,
    /// What happened, as a sentence; empty if it ended in the ordinary way.
    pub account: String,
    /// A note for the report if the run counts as a pass.
    pub remark: Option<String>,
    /// Whether it ended with an uncaught exception.
    pub threw: bool,
    /// Why the function that frees an object could not be called.
    pub unended: Option<String>,
    pub ran_out_of_stack: bool,
    /// The line of the program's own code at which it crashed, where the runtime tells.
    pub site: Option<String>,
    pub output: Vec<u8>,
    /// Whether there was more output than was kept.
    pub cut: bool,
    pub stderr: String,
    pub seconds: f64,
    pub warm: bool,
    /// For [`Subject::replay`].
    pub turn: Option<Turn>,
    /// Whether it ran under less than the full time limit.
    pub is_provisional: bool,
}

/// How another build of the program shows that it misuses memory.
#[derive(Debug, Clone)]
pub enum Misuse {
    /// By the sanitizer's name for the error.
    Stray(String),
    /// It never frees some.
    Leak,
    /// With other contents in memory that was never set, it writes this.
    Unset(Vec<u8>),
}

pub trait Subject: Sync {
    /// An error is never the program's fault. Several threads may call this at once.
    fn run(&self, order: &Order) -> Result<Observation>;

    /// The time that an easy case takes.
    fn easy_seconds(&self) -> f64 {
        0.0
    }

    /// Whether every case can be run again in a fresh process, at little cost.
    fn starts_cheaply(&self) -> bool {
        false
    }

    /// A warm run once more, in a new worker that first gets all that the old one got. None if
    /// nothing of one run can be left for the next.
    fn replay(&self, _seen: &Observation, _order: &Order) -> Result<Option<Observation>> {
        Ok(None)
    }

    /// The cases on which a misuse of memory has shown.
    fn known_misuses(&self) -> &[(&Case, Misuse)] {
        &[]
    }

    /// Whether one shows on this case, on which the subject itself was `seen`.
    fn misuse(&self, _case: &Case, _seen: &Observation) -> Result<Option<Misuse>> {
        Ok(None)
    }

    /// What is wrong with its sources, whatever it answers.
    fn source_finding(&self) -> Option<Finding> {
        None
    }

    /// Advice on a failed run that lies outside the program, a sentence each.
    fn advice(&self, _seen: &Observation) -> Vec<String> {
        Vec::new()
    }
}
