//! Running a program again, after a check, just as the check ran it.

use std::sync::Arc;

use anyhow::Result;

use super::{Process, choice, ending};
use crate::check::Checker;
use crate::harness::{Harness, Invocation, Locate};
use crate::result::{Finding, Kind};
use crate::sandbox::Outcome;
use crate::submission::{Launch, Order, Program, Running, Start};
use crate::suite::Case;

/// Which of a submission's programs was checked, and how it does its I/O.
#[derive(Clone)]
pub struct Checked {
    /// The build that was marked, if it was not the plain one.
    pub steady: Option<Arc<Program>>,
    pub(super) launch: usize,
    pub(super) harness: Arc<dyn Harness>,
    pub easy_seconds: f64,
    /// For each of the suite's cases and bare cases that the check ran, whether it passed.
    pub passed: Vec<Option<bool>>,
}

impl Checked {
    pub(super) fn of(process: &Process) -> Self {
        let (launch, harness) = (process.running.chosen, process.running.harness.clone());
        Self {
            steady: None,
            launch,
            harness,
            easy_seconds: process.easy_seconds,
            passed: Vec::new(),
        }
    }

    /// For a copy of the program, which has just the one launch.
    pub fn of_copy(&self) -> Self {
        let (steady, passed) = Default::default();
        Self { steady, launch: 0, harness: self.harness.clone(), passed, ..*self }
    }

    pub fn launch<'p>(&self, program: &'p Program) -> &'p Launch {
        &program.launches[self.launch]
    }

    pub fn running<'a>(&self, checker: &Checker<'a>, program: &'a Program) -> Running<'a> {
        let mut running = checker.running(program);
        running.choose(self.launch, self.harness.clone());
        running
    }

    /// Time enough for any small case that ends at all, in most programs.
    pub fn short_limit(&self) -> f64 {
        0.08 + 4.0 * self.easy_seconds
    }

    /// What the program reads under a debugger, if that is not the case itself.
    pub fn debugger_input(&self, case: &Case) -> Option<Vec<u8>> {
        self.harness.debugger_input(&case.input)
    }

    /// Without the words that start the program.
    pub fn invocation<'c>(&self, case: &'c Case, locate: Locate) -> Invocation<'c> {
        self.harness.invoke(&case.input, &[], locate)
    }
}

impl Checker<'_> {
    /// What a check of this program would choose.
    pub fn chosen(&self, program: &Program) -> Result<Checked> {
        let mut process = Process::new(self, program);
        choice::choose(&mut process)?;
        Ok(Checked::of(&process))
    }

    /// Also returns how the run failed. `seconds` is a time limit below the full one.
    pub fn try_again(
        &self,
        running: &Running,
        case: &Case,
        start: Start,
        seconds: Option<f64>,
    ) -> Result<(Outcome, Option<Kind>)> {
        let seconds = seconds.filter(|it| *it < self.limits.cpu_seconds);
        let order = Order { input: &case.input, keep: self.worth_keeping(case), start, seconds };
        let (outcome, _) = running.run(&order)?;
        let seen = ending::observe(outcome.clone(), self, running.launch().is_wrapper);
        // A copy with an edit may well say what the assignment's judge cannot take.
        Ok((outcome, self.judge(case, &seen).unwrap_or(Some(Kind::WrongOutput))))
    }

    /// A finding's input with its answer.
    pub fn case_of(&self, finding: &Finding) -> Result<Case> {
        let input = finding.raw_input();
        match self.suite.cases.iter().find(|case| case.input == input) {
            Some(case) => Ok(case.clone()),
            None => {
                Ok(Case::new(String::new(), input.into(), self.assignment.solve(input)?.output))
            }
        }
    }
}
