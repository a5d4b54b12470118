//! From a program and a suite to a report. Nothing here prints.

mod calls;
mod diagnose;
mod examine;
mod form;
mod marking;
mod parts;
mod pattern;
mod process;
mod runs;
mod screen;
mod subject;
mod tally;
#[cfg(test)]
mod tests;

use anyhow::{Result, ensure};

use crate::assignment::{Assignment, Judged, Judgement};
use crate::compare::Comparison;
use crate::mark::{Scheme, Sheet};
use crate::parallel;
use crate::result::{self, CaseCounts, Finding, Kind, Report, Verdict};
use crate::sandbox::{Limits, Workspace};
use crate::submission::{Prepared, Request, Site};
use crate::suite::{Case, Origin, Suite};
pub use calls::UNCALLABLE;
pub use marking::by_group;
pub use process::{Checked, Io};
use subject::{Observation, Subject};

const GUESSED: &str = "The assignment's inputs are guessed from samples, and no teacher has looked at the guess. A finding's input may be one that the statement does not allow.";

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

/// What a program was prepared from, to build it in other ways.
pub type Source<'a> = (&'a Request, &'a Site<'a>);
pub type Observer<'a> = &'a (dyn Fn(Progress) + Sync);
/// It is shown a first failure long before the report is ready.
pub type ShowFirst<'a> = Option<&'a dyn Fn(Finding)>;

impl<'a> Checker<'a> {
    /// A report in which no case was run.
    pub fn report(&self, verdict: Verdict, message: Option<String>) -> Report {
        let total = self.suite.cases.len() + self.suite.skipped;
        let zero = (verdict == Verdict::BuildError).then_some(0.0);
        Report {
            format: result::FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            assignment: self.assignment.name().into(),
            seed: self.suite.seed,
            suite_hash: self.suite.hash().into(),
            verdict,
            score: zero,
            exact_score: zero,
            message,
            cases: CaseCounts { total, skipped: total, ..CaseCounts::default() },
            ..Report::default()
        }
    }

    /// Also returns how the program was run, if it was. An error is never the program's fault.
    pub fn check(
        &self,
        prepared: &Prepared,
        source: Source,
        observer: Observer,
        show_first: ShowFirst,
    ) -> Result<(Report, Option<Checked>)> {
        process::check(self, prepared, source, observer, show_first)
    }

    /// Also returns whether each case that ran passed.
    fn examine(
        &self,
        subject: &dyn Subject,
        observer: Observer,
        show_first: ShowFirst,
    ) -> Result<(Report, Vec<Option<bool>>)> {
        let mut subject = diagnose::Previewed::new(subject);
        if let Some(show) = show_first {
            subject.preview(self, observer)?.into_iter().for_each(show);
        }
        let (mut report, passed) = examine::examine(self, &subject, observer)?;
        self.assignment.confirm(&Vec::from_iter(report.findings.iter().map(Finding::raw_input)))?;
        report.notes.extend(self.assignment.is_guessed().then(|| GUESSED.into()));
        ensure!(
            self.mark(&mut report),
            "the findings do not explain the mark; please report this as a bug"
        );
        let (some, all) = (report.rules.len(), self.assignment.rubric().rules.len());
        if report.verdict == Verdict::Pass && some < all {
            report.notes.push(format!("These cases exercise only {some} of the {all} rules."));
        }
        Ok((report, passed))
    }

    /// Those that the mark rests on.
    fn fixed_cases(&self, with_bare: bool) -> Vec<&'a Case> {
        let bare = if with_bare { self.suite.bare_cases(self.assignment, self.jobs) } else { &[] };
        self.suite.cases.iter().filter(|case| case.origin != Origin::Seed).chain(bare).collect()
    }

    fn seed_cases(&self) -> Vec<&'a Case> {
        self.suite.cases.iter().filter(|case| case.origin == Origin::Seed).collect()
    }

    fn sheet(&self, cases: &[&Case]) -> Sheet {
        parallel::map(cases, self.jobs, |case| case.trace(self.assignment).is_some());
        Sheet::new(self.assignment, cases, self.scheme)
    }

    /// Whether the case has a share of the mark to itself, and so a right to the full limits.
    fn counts_singly(&self, case: &Case) -> bool {
        let has_rules =
            !self.assignment.rubric().rules.is_empty() && self.scheme.folders.is_empty();
        self.assignment.scoring().is_some() || !has_rules && !case.origin.is_generated()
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
        let wrong = || self.kind_of_wrong_call(case, seen).unwrap_or(seen.if_wrong);
        Ok((seen.failure.or_else(|| (!judgement.is_right).then(wrong)), judgement))
    }
}
