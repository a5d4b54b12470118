//! The subject that is a real program: started in the sandbox, warm or fresh.

mod again;
mod choice;
mod ending;
mod probe;

use anyhow::{Result, bail};

use super::result::{Kind, ProgramInfo, Report, SandboxInfo, Verdict};
use super::subject::{Observation, Request, Start, Subject};
use super::{Checker, Observer, Onlooker};
use crate::submission::{Order, Prepared, Program, Running, Warmth};
use crate::suite::Case;
pub use again::Way;
pub use probe::Io;

pub fn check(
    checker: &Checker,
    prepared: &Prepared,
    observer: Observer,
    onlooker: Onlooker,
) -> Result<(Report, Option<Way>)> {
    let program = match prepared {
        Prepared::Ready(program) => program,
        Prepared::BuildFailed { log, notes } => {
            return Ok((build_error(checker, log, notes), None));
        }
        Prepared::Nothing(why) => {
            return Ok((checker.report(Verdict::NoSubmission, Some(why.clone())), None));
        }
    };
    let mut process = Process::new(checker, program);
    let choice = choice::choose(&mut process)?;
    if let Some(log) = program
        .failed_build
        .as_ref()
        .filter(|_| !choice.probed.answers() && choice.probed.evidence.right == 0)
    {
        process.rule_out_host()?;
        return Ok((build_error(checker, log, &program.notes), None));
    }
    // If the only launch works, what failed so far was a wrong guess at its I/O.
    if program.launches.len() == 1 && choice.probed.evidence.right > 0 {
        process.running.take_host_fault();
    }
    let (mut report, passed) = checker.examine(&process, observer, onlooker)?;
    if report.verdict != Verdict::Pass {
        process.rule_out_host()?;
    }
    let (running, launch) = (&process.running, process.running.launch());
    report.notes.splice(0..0, choice.note.into_iter().chain(program.notes.clone()));
    if launch.warm.is_some() && !launch.is_forked() && !running.is_warm() {
        report.notes.push("The program kept spoiling the warm interpreter, as a thread that never ends does, so most cases got a fresh one. That is slower, and no fault.".into());
    }
    report.program = Some(ProgramInfo {
        description: launch.description.clone(),
        io: running.convention.name().into(),
        io_source: choice.probed.io_source(&process).into(),
        warm: running.is_warm() && report.program.is_some_and(|examined| examined.warm),
        compare: checker.comparison.mode.name().into(),
    });
    report.sandbox = running.protection().map(|protection| SandboxInfo {
        enforced: protection.enforced(),
        unprotected: protection.unprotected(),
    });
    Ok((report, Some(Way { passed, ..Way::of(&process, choice.probed.launch) })))
}

fn build_error(checker: &Checker, log: &str, notes: &[String]) -> Report {
    let report = checker.report(Verdict::BuildError, Some("The sources do not build.".into()));
    let notes = notes.iter().cloned().chain(ending::denial_hint(log)).collect();
    Report { build_log: Some(log.into()), notes, ..report }
}

struct Process<'a> {
    checker: &'a Checker<'a>,
    running: Running<'a>,
    easy_seconds: f64,
}

impl<'a> Process<'a> {
    fn new(checker: &'a Checker<'a>, program: &'a Program) -> Self {
        let mut running = Running::new(program, checker.workspace, checker.limits, checker.jobs);
        let names = checker.assignment.file_names();
        running.fixed_names = names.map(|it| {
            crate::sandbox::FileNames::or_usual(it.input.as_deref(), it.output.as_deref())
        });
        Self { checker, running, easy_seconds: 0.0 }
    }

    /// Also returns how the run failed.
    fn try_case(
        &self,
        case: &Case,
        start: Start,
        seconds: Option<f64>,
    ) -> Result<(Observation, Option<Kind>)> {
        let keep = self.checker.worth_keeping(case);
        let seen = self.run(&Request { input: &case.input, keep, start, seconds })?;
        self.checker.judge(case, &seen).map(|failure| (seen, failure))
    }

    /// Before a failure becomes a mark.
    fn rule_out_host(&mut self) -> Result<()> {
        match self.running.take_host_fault() {
            Some(fault) => bail!("the program failed, but this machine may be the cause: {fault}"),
            None => Ok(()),
        }
    }
}

impl Subject for Process<'_> {
    fn run(&self, request: &Request) -> Result<Observation> {
        let full = self.checker.limits.cpu_seconds;
        let cpu_seconds = request.seconds.map_or(full, |seconds| seconds.min(full));
        let warmth = match request.start {
            Start::Warm => Warmth::Warm,
            Start::Fresh => Warmth::Brisk,
            Start::Plain => Warmth::Plain,
        };
        let order = Order { input: request.input, keep: request.keep, warmth, cpu_seconds };
        let (outcome, warm) = self.running.run(&order)?;
        let seen = ending::observe(outcome, self.checker, self.running.launch().is_wrapper);
        Ok(Observation { warm, is_provisional: cpu_seconds < full, ..seen })
    }

    fn easy_seconds(&self) -> f64 {
        self.easy_seconds
    }

    fn starts_cheaply(&self) -> bool {
        self.running.launch().is_forked()
    }

    fn advice(&self, seen: &Observation) -> Vec<String> {
        let is_confined = self.running.program.policy.access.is_some();
        Vec::from_iter(ending::denial_hint(&seen.stderr).filter(|_| is_confined))
    }
}
