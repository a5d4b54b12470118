//! From a program and a suite to a report. Nothing here prints.

mod cover;
mod describe;
mod finding;
mod imitation;
mod isolate;
mod marks;
mod preview;
mod process;
pub mod result;
mod runs;
mod scheme;
mod shrink;
mod student;
mod subject;
mod suspects;
mod tally;
#[cfg(test)]
mod tests;
mod trigger;
mod witness;

use anyhow::Result;

use crate::assignment::compare::Comparison;
use crate::assignment::{Assignment, Judged, Judgement};
use crate::sandbox::{Limits, Workspace};
use crate::submission::Prepared;
use crate::suite::{Case, Suite};
use cover::Cover;
pub use marks::by_group;
pub use process::{Io, Way};
use result::{CaseCounts, Finding, Kind, Report, Verdict};
pub use scheme::Scheme;
use subject::{Observation, Subject};

/// All that a check needs but the program.
#[derive(Clone, Copy)]
pub struct Checker<'a> {
    pub assignment: &'a dyn Assignment,
    pub suite: &'a Suite,
    pub workspace: &'a Workspace,
    pub limits: Limits,
    pub comparison: &'a Comparison,
    pub io: Io,
    pub jobs: usize,
    pub scheme: &'a Scheme,
}

pub enum Progress {
    /// This many cases have a result, or have been skipped.
    Cases(usize),
    Shrinking,
}

pub type Observer<'a> = &'a (dyn Fn(Progress) + Sync);
/// It is shown a first failure long before the report is ready.
pub type Onlooker<'a> = Option<&'a dyn Fn(Finding)>;

impl Checker<'_> {
    /// A report in which no case was run.
    pub fn report(&self, verdict: Verdict, message: Option<String>) -> Report {
        let total = self.suite.cases.len() + self.suite.skipped;
        Report {
            format: result::FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            assignment: self.assignment.name().into(),
            seed: self.suite.seed,
            suite_hash: self.suite.hash().into(),
            verdict,
            message,
            cases: CaseCounts { total, skipped: total, ..CaseCounts::default() },
            ..Report::default()
        }
    }

    /// Also returns how the program was run, if it was. An error is never the program's fault.
    pub fn check(
        &self,
        prepared: &Prepared,
        observer: Observer,
        onlooker: Onlooker,
    ) -> Result<(Report, Option<Way>)> {
        let (mut report, way) = process::check(self, prepared, observer, onlooker)?;
        self.mark(&mut report);
        Ok((report, way))
    }

    /// Gives the report's rules their points, sets its score, and puts the costliest finding first.
    pub fn mark(&self, report: &mut Report) {
        marks::mark(report, self.assignment.rubric(), self.scheme);
    }

    /// The findings, and which rules hold; no score yet. Also whether each case that ran passed.
    fn examine(
        &self,
        subject: &dyn Subject,
        observer: Observer,
        onlooker: Onlooker,
    ) -> Result<(Report, Vec<Option<bool>>)> {
        let mut subject = preview::Stocked::new(subject);
        if let Some(show) = onlooker {
            subject.preview(self, observer)?.into_iter().for_each(show);
        }
        let mut cover = Cover::new(self, &subject, observer);
        cover.run()?;
        let passed = cover.passed();
        Ok((describe::report(cover)?, passed))
    }

    /// How many bytes of an output can matter. Prompts grow with the input.
    fn worth_keeping(&self, case: &Case) -> usize {
        match self.comparison.allows_padding() || self.assignment.has_judge() {
            true => usize::MAX,
            false => 16 * (case.expected.len() + case.input.len()) + 4096,
        }
    }

    /// None if the case passed.
    fn judge(&self, case: &Case, seen: &Observation) -> Result<Option<Kind>> {
        self.judge_fully(case, seen).map(|(failure, _)| failure)
    }

    /// Also what the assignment's judge had to say.
    fn judge_fully(&self, case: &Case, seen: &Observation) -> Result<(Option<Kind>, Judgement)> {
        let Case { name, input, expected, .. } = case;
        let judgement = match seen.cut || seen.failure.is_some() {
            true => Judgement::default(),
            false => self.assignment.accepts(
                &Judged { name, input, expected, output: &seen.output },
                self.comparison,
            )?,
        };
        Ok((seen.failure.or((!judgement.is_right).then_some(seen.if_wrong)), judgement))
    }
}
