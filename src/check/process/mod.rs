//! The subject that is a real program: started in the sandbox, warm or fresh.

mod again;
mod choice;
mod ending;
mod exposure;
mod forbidden;
mod probe;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, bail};

use super::subject::{Misuse, Observation, Subject};
use super::{Checker, Observer, ShowFirst, Source};
use crate::harness::{Calls, Command, Convention, Harness, Stdio};
use crate::result::{Finding, Kind, ProgramInfo, Report, SandboxInfo, Verdict};
use crate::sandbox::FileNames;
use crate::submission::{self, Flavour, Prepared, Program, Request, Running};
use crate::submission::{Order, Start};
use crate::suite::Case;
pub use again::Checked;
use exposure::Exposure;
pub use probe::Io;

pub fn check(
    checker: &Checker,
    prepared: &Prepared,
    (request, site): Source,
    observer: Observer,
    show_first: ShowFirst,
) -> Result<(Report, Option<Checked>)> {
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
    let terms = checker.assignment.terms();
    let forbidden = match &process.running.launch().recipe {
        Some(recipe) => forbidden::find(recipe, &program.provided, terms)?,
        None if terms.forbidden.is_empty() => None,
        None => {
            return Ok((
                checker.report(Verdict::NoSubmission, Some(submission::NEEDS_SOURCES.into())),
                None,
            ));
        }
    };
    let is_exposed = (request.sanitize.is_none() || terms.leaks) && exposure::applies_to(&process);
    let tracking = Request { tracks_leaks: terms.leaks, ..request.clone() };
    let hostile = is_exposed.then(|| submission::in_flavour(&tracking, site, Flavour::Hostile));
    let hostile = hostile.as_ref().map(|built| process.sibling(built.as_ref()?));
    let (mut exposure, remark) = match hostile {
        Some(hostile) => Exposure::survey(&process, hostile)?,
        None => (Exposure::default(), None),
    };
    exposure
        .found
        .retain(|(_, misuse)| request.sanitize.is_none() || matches!(misuse, Misuse::Leak));
    let steady = exposure.steady_build(&process, (request, site))?.map(Arc::new);
    let marked = steady.as_ref().and_then(|steady| process.sibling(steady));
    let steady = steady.clone().filter(|_| marked.is_some());
    if let Some(marked) = marked {
        exposure.add_rival(std::mem::replace(&mut process, marked));
    }
    (process.exposure, process.forbidden) = (exposure, forbidden);
    let (mut report, passed) = checker.examine(&process, observer, show_first)?;
    report
        .notes
        .extend(remark.into_iter().chain(steady.is_some().then(|| exposure::STEADY.into())));
    if report.verdict != Verdict::Pass {
        process.rule_out_host()?;
    }
    let (running, launch) = (&process.running, process.running.launch());
    report.notes.splice(0..0, choice.note.into_iter().chain(program.notes.clone()));
    if running.has_worker() && !launch.is_forked() && !running.is_warm() {
        report.notes.push("Most cases got a fresh process, since the program does something that a warm worker cannot stand in for. That is slower, and has no bearing on the mark.".into());
    }
    report.program = Some(ProgramInfo {
        description: launch.description.clone(),
        io: checker.own_io().unwrap_or(process.convention.name()).into(),
        io_source: choice.probed.io_source(&process).into(),
        warm: running.is_warm() && report.program.is_some_and(|examined| examined.warm),
        compare: checker.comparison.mode.name().into(),
    });
    report.sandbox = running.protection().map(|protection| SandboxInfo {
        enforced: protection.enforced(),
        unprotected: protection.unprotected(),
    });
    Ok((report, Some(Checked { passed, steady, ..Checked::of(&process) })))
}

fn build_error(checker: &Checker, log: &str, notes: &[String]) -> Report {
    let report = checker.report(Verdict::BuildError, Some("The sources do not build.".into()));
    let notes = notes.iter().cloned().chain(ending::denial_hint(log)).collect();
    Report { build_log: Some(log.into()), notes, ..report }
}

impl<'a> Checker<'a> {
    fn running(&self, program: &'a Program) -> Running<'a> {
        let mut running = Running::new(program, self.workspace, self.limits, self.jobs);
        running.interactor = self.assignment.interactor();
        running
    }

    /// The name of the I/O that the assignment itself settles, if it does.
    fn own_io(&self) -> Option<&'static str> {
        let terms = self.assignment.terms();
        let has_parts =
            || self.suite.cases.iter().any(|case| crate::bundle::is_bundle(&case.input));
        let kinds = [
            (terms.calls.is_some(), "calls"),
            (self.is_dialogue(), "dialogue"),
            (terms.command.is_some() || has_parts(), "command"),
        ];
        kinds.into_iter().find(|kind| kind.0).map(|kind| kind.1)
    }
}

struct Process<'a> {
    checker: &'a Checker<'a>,
    running: Running<'a>,
    convention: Convention,
    easy_seconds: f64,
    exposure: Exposure<'a>,
    forbidden: Option<Finding>,
    /// Failures from before the check proper. Each is its first result for that input.
    unreported: Mutex<HashMap<Attempt, Observation>>,
}

/// The launch, its convention, how it was started, and the input.
type Attempt = (usize, Convention, Start, Vec<u8>);

impl<'a> Process<'a> {
    fn new(checker: &'a Checker<'a>, program: &'a Program) -> Self {
        let running = checker.running(program);
        let (exposure, unreported) = Default::default();
        let convention = Convention::Stdio;
        Self {
            checker,
            running,
            convention,
            easy_seconds: 0.0,
            exposure,
            forbidden: None,
            unreported,
        }
    }

    fn choose(&mut self, launch: usize, convention: Convention) {
        let fixed_names = self
            .checker
            .assignment
            .file_names()
            .map(|names| FileNames::or_usual(names.input.as_deref(), names.output.as_deref()));
        self.convention = convention;
        let terms = self.checker.assignment.terms();
        let harness: Arc<dyn Harness> = match &terms.calls {
            Some(interface) => Arc::new(Calls::new(interface, false)),
            None => Arc::new(Command {
                stdio: Stdio { convention, fixed_names },
                line: terms.command.clone().unwrap_or_default(),
            }),
        };
        self.running.choose(launch, harness);
    }

    /// The same launch of another build of the same sources.
    fn sibling<'s>(&self, program: &'s Program) -> Option<Process<'s>>
    where
        'a: 's,
    {
        let chosen = self.running.chosen;
        program.launches.get(chosen).filter(|it| it.name == self.running.launch().name)?;
        let mut sibling =
            Process { easy_seconds: self.easy_seconds, ..Process::new(self.checker, program) };
        sibling.choose(chosen, self.convention);
        Some(sibling)
    }

    fn unreported(&self) -> MutexGuard<'_, HashMap<Attempt, Observation>> {
        self.unreported.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn attempt(&self, start: Start, input: &[u8]) -> Attempt {
        (self.running.chosen, self.convention, start, input.into())
    }

    /// No run gets more than the full time limit.
    fn capped<'r>(&self, order: &Order<'r>) -> Order<'r> {
        Order {
            seconds: order.seconds.filter(|it| *it < self.checker.limits.cpu_seconds),
            ..*order
        }
    }

    fn observe(&self, order: &Order) -> Result<Observation> {
        let order = self.capped(order);
        let (outcome, turn) = self.running.run(&order)?;
        let seen = ending::observe(outcome, self.checker, self.running.launch().is_wrapper);
        let is_provisional = order.seconds.is_some();
        Ok(Observation { warm: turn.is_some(), turn, is_provisional, ..seen })
    }

    fn see(&self, case: &Case, start: Start, seconds: Option<f64>) -> Result<Observation> {
        let keep = self.checker.worth_keeping(case);
        self.observe(&Order { input: &case.input, keep, start, seconds })
    }

    /// How the run failed. The check proper gets to hear of that.
    fn judge(&self, case: &Case, start: Start, seen: &Observation) -> Result<Option<Kind>> {
        let failure = self.checker.judge(case, seen)?;
        if failure.is_some_and(|kind| !kind.is_costly()) {
            self.unreported().insert(self.attempt(start, &case.input), seen.clone());
        }
        Ok(failure)
    }

    /// Also returns how the run failed.
    fn try_case(
        &self,
        case: &Case,
        start: Start,
        seconds: Option<f64>,
    ) -> Result<(Observation, Option<Kind>)> {
        let seen = self.see(case, start, seconds)?;
        self.judge(case, start, &seen).map(|failure| (seen, failure))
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
    fn run(&self, order: &Order) -> Result<Observation> {
        let earlier = self.unreported().remove(&self.attempt(order.start, order.input));
        earlier.map_or_else(|| self.observe(order), Ok)
    }

    fn replay(&self, seen: &Observation, order: &Order) -> Result<Option<Observation>> {
        let launch = self.running.launch();
        let Some(turn) = seen.turn.filter(|_| !launch.is_forked()) else { return Ok(None) };
        // How deep a JVM can go depends on how much it has compiled by then.
        if seen.ran_out_of_stack {
            return Ok(Some(seen.clone()));
        }
        let outcome = self.running.replay(turn, &self.capped(order))?;
        Ok(Some(ending::observe(outcome, self.checker, launch.is_wrapper)))
    }

    fn known_misuses(&self) -> &[(&Case, Misuse)] {
        &self.exposure.found
    }

    fn misuse(&self, case: &Case, seen: &Observation) -> Result<Option<Misuse>> {
        self.exposure.misuse(case, seen)
    }

    fn source_finding(&self) -> Option<Finding> {
        self.forbidden.clone()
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
