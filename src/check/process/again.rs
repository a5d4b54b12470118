//! Running a program again, after a check, just as the check ran it.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::{Process, choice, ending};
use crate::check::Checker;
use crate::check::result::{Finding, Kind};
use crate::sandbox::{FileNames, Outcome, Sink};
use crate::submission::{Convention, Launch, Order, Program, Running, Warmth};
use crate::suite::Case;

/// Which of a submission's programs was checked, and how it does its I/O.
#[derive(Clone)]
pub struct Way {
    /// The build that was marked, if it was not the plain one.
    pub steady: Option<Arc<Program>>,
    pub(super) launch: usize,
    pub(super) convention: Convention,
    pub(super) fixed_names: Option<FileNames>,
    pub easy_seconds: f64,
    /// For each of the suite's cases that the check ran, whether it passed.
    pub passed: Vec<Option<bool>>,
}

impl Way {
    pub(super) fn of(process: &Process, launch: usize) -> Self {
        let Running { convention, fixed_names, .. } = &process.running;
        let (fixed_names, easy_seconds) = (fixed_names.clone(), process.easy_seconds);
        let (steady, passed) = Default::default();
        Self { steady, launch, convention: *convention, fixed_names, easy_seconds, passed }
    }

    /// For a copy of the program, which has just the one launch.
    pub fn of_copy(&self) -> Self {
        let (steady, passed) = Default::default();
        Self { steady, launch: 0, fixed_names: self.fixed_names.clone(), passed, ..*self }
    }

    pub fn launch<'p>(&self, program: &'p Program) -> &'p Launch {
        &program.launches[self.launch]
    }

    pub fn running<'a>(&self, checker: &Checker<'a>, program: &'a Program) -> Running<'a> {
        let mut running = Running::new(program, checker.workspace, checker.limits, checker.jobs);
        running.choose(self.launch, self.convention);
        running.fixed_names = self.fixed_names.clone();
        running
    }

    /// Time enough for any small case that ends at all, in most programs.
    pub fn short_limit(&self) -> f64 {
        0.08 + 4.0 * self.easy_seconds
    }

    pub fn writes_to_stdout(&self) -> bool {
        self.convention.sink() == Sink::Stdout
    }

    /// The program's arguments for these files, and whether it reads standard input.
    pub fn arguments(&self, input: &Path, output: &Path) -> (Vec<OsString>, bool) {
        let arguments = self.convention.arguments(&[], input.into(), output.into());
        (
            if self.fixed_names.is_none() { arguments } else { Vec::new() },
            !self.convention.reads_file(),
        )
    }
}

impl Checker<'_> {
    /// What a check of this program would choose.
    pub fn way(&self, program: &Program) -> Result<Way> {
        let mut process = Process::new(self, program);
        let choice = choice::choose(&mut process)?;
        Ok(Way::of(&process, choice.probed.launch))
    }

    /// Also returns how the run failed. `seconds` is a time limit below the full one.
    pub fn try_again(
        &self,
        running: &Running,
        case: &Case,
        warmth: Warmth,
        seconds: Option<f64>,
    ) -> Result<(Outcome, Option<Kind>)> {
        let cpu_seconds = seconds.unwrap_or(f64::MAX).min(self.limits.cpu_seconds);
        let order =
            Order { input: &case.input, keep: self.worth_keeping(case), warmth, cpu_seconds };
        let (outcome, _) = running.run(&order)?;
        let seen = ending::observe(outcome.clone(), self, running.launch().is_wrapper);
        Ok((outcome, self.judge(case, &seen)?))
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
