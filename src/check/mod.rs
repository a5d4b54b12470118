//! From a program and a suite to a report. Nothing here prints.

mod blame;
mod convention;
mod describe;
mod fault;
mod inquiry;
mod lab;
mod layout;
mod minimise;
mod observation;
pub mod result;
mod scheme;
mod score;
mod student;
mod theory;

use anyhow::Result;

use crate::assignment::Assignment;
use crate::assignment::compare::Compare;
use crate::sandbox::{Limits, Workspace};
use crate::submission::{Prepared, Program};
use crate::suite::Suite;
pub use convention::Io;
use inquiry::{Inquiry, Stop};
use lab::Lab;
use result::{CaseCounts, ProgramInfo, Report, SandboxInfo, Verdict};
pub use scheme::Scheme;

/// All that a check needs but the program.
#[derive(Clone, Copy)]
pub struct Checker<'a> {
    pub assignment: &'a dyn Assignment,
    pub suite: &'a Suite,
    pub workspace: &'a Workspace,
    pub limits: Limits,
    pub compare: Compare,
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

    /// An error is never the program's fault.
    pub fn check(&self, prepared: &Prepared, observer: Observer) -> Result<Report> {
        let mut report = match prepared {
            Prepared::Ready(program) => self.run(program, observer)?,
            Prepared::BuildFailed(log) => self.build_error(log),
            Prepared::Nothing(reason) => self.report(Verdict::NoSubmission, Some(reason.clone())),
        };
        self.mark(&mut report);
        Ok(report)
    }

    /// Gives the report's rules their points, and sets its score.
    pub fn mark(&self, report: &mut Report) {
        score::weigh(report, self.scheme.table());
    }

    fn build_error(&self, log: &str) -> Report {
        let report = self.report(Verdict::BuildError, Some("The sources do not build.".into()));
        let notes = observation::denial_hint(log).into_iter().collect();
        Report { build_log: Some(log.into()), notes, ..report }
    }

    fn run(&self, program: &Program, observer: Observer) -> Result<Report> {
        let mut lab = Lab::new(self, program);
        let mut notes = Vec::new();
        loop {
            let detection = convention::detect(&mut lab)?;
            if let Some(log) = program.failed_build.as_ref().filter(|_| detection.right == 0) {
                return Ok(self.build_error(log));
            }
            let mut inquiry = Inquiry::new(&mut lab);
            let mut report = match inquiry.pursue(observer) {
                Ok(()) => describe::report(&inquiry),
                Err(Stop::Failure(error)) => return Err(error),
                Err(Stop::ShortLimitMisled) => {
                    lab.lengthen_short_limit();
                    continue;
                }
                Err(Stop::WarmMisled) => {
                    notes.push("The warm interpreter and a fresh one disagreed, so every case got a fresh one.".into());
                    lab.go_fresh();
                    continue;
                }
            };
            if notes.is_empty() && lab.launch().warm.is_some() && !lab.is_warm() {
                notes.push("The program kept spoiling the warm interpreter, as a thread that never ends does, so most cases got a fresh one. That is slower, and no fault.".into());
            }
            report.notes.append(&mut notes);
            report.program = Some(ProgramInfo {
                description: lab.launch().description.clone(),
                io: lab.convention.name().into(),
                io_source: detection.source.into(),
                warm: lab.is_warm(),
                compare: self.compare.name().into(),
            });
            report.sandbox = lab.protection().map(|protection| SandboxInfo {
                enforced: protection.enforced(),
                unprotected: protection.unprotected(),
            });
            return Ok(report);
        }
    }
}
