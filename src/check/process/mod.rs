//! The subject that is a real program: started in the sandbox, warm or fresh.

mod convention;
mod ending;

use std::ffi::OsString;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail};

use super::result::{ProgramInfo, Report, SandboxInfo, Verdict};
use super::subject::{Observation, Request, Start, Subject};
use super::{Checker, Observer};
use crate::sandbox::{Ending, INPUT_FILE, Job, Limits, OUTPUT_FILE, Outcome, Purpose, Runner};
use crate::submission::{Launch, Prepared, Program};
use convention::Convention;
pub use convention::Io;

/// Past this share of the time limit, a run is no short one.
const BRISK_SHARE: f64 = 0.4;
/// Warm workers that are lost this often, for no limit's sake, cost more than they save.
const MAX_WASTED_STARTS: isize = 12;

/// A report without a score.
pub fn check(checker: &Checker, prepared: &Prepared, observer: Observer) -> Result<Report> {
    let program = match prepared {
        Prepared::Ready(program) => program,
        Prepared::BuildFailed(log) => return Ok(build_error(checker, log)),
        Prepared::Nothing(why) => {
            return Ok(checker.report(Verdict::NoSubmission, Some(why.clone())));
        }
    };
    let mut process = Process::new(checker, program);
    let detection = convention::detect(&mut process)?;
    if let Some(log) = program.failed_build.as_ref().filter(|_| detection.right == 0) {
        return Ok(build_error(checker, log));
    }
    let mut report = checker.examine(&process, observer)?;
    if process.launch().warm.is_some() && !process.is_warm() {
        report.notes.push("The program kept spoiling the warm interpreter, as a thread that never ends does, so most cases got a fresh one. That is slower, and no fault.".into());
    }
    report.program = Some(ProgramInfo {
        description: process.launch().description.clone(),
        io: process.convention.name().into(),
        io_source: detection.source.into(),
        warm: process.is_warm(),
        compare: checker.comparison().mode.name().into(),
    });
    report.sandbox = process.sandbox();
    Ok(report)
}

fn build_error(checker: &Checker, log: &str) -> Report {
    let report = checker.report(Verdict::BuildError, Some("The sources do not build.".into()));
    let notes = ending::denial_hint(log).into_iter().collect();
    Report { build_log: Some(log.into()), notes, ..report }
}

/// A warm worker would not survive the clean-up after a fresh process, so each has its own runner.
#[derive(Default)]
struct Bench {
    fresh: Option<Runner>,
    warm: Option<Runner>,
}

struct Process<'a> {
    checker: &'a Checker<'a>,
    program: &'a Program,
    /// An index into the program's launches.
    chosen: usize,
    convention: Convention,
    easy_seconds: f64,
    idle: Mutex<Vec<Bench>>,
    wasted_starts: AtomicIsize,
}

impl<'a> Process<'a> {
    fn new(checker: &'a Checker<'a>, program: &'a Program) -> Self {
        let first_starts = (checker.jobs + program.launches.len()) as isize;
        Self {
            checker,
            program,
            chosen: 0,
            convention: Convention::Stdio,
            easy_seconds: 0.0,
            idle: Mutex::default(),
            wasted_starts: AtomicIsize::new(-first_starts),
        }
    }

    fn launch(&self) -> &'a Launch {
        &self.program.launches[self.chosen]
    }

    fn is_warm(&self) -> bool {
        self.launch().warm.is_some() && self.wasted_starts.load(Relaxed) < MAX_WASTED_STARTS
    }

    fn sandbox(&self) -> Option<SandboxInfo> {
        let idle = self.idle.lock().ok()?;
        let runner = idle.iter().find_map(|bench| bench.fresh.as_ref().or(bench.warm.as_ref()))?;
        let protection = runner.protection();
        Some(SandboxInfo { enforced: protection.enforced(), unprotected: protection.unprotected() })
    }

    fn run_on(&self, bench: &mut Bench, request: &Request) -> Result<Observation> {
        let full = self.checker.limits.cpu_seconds;
        let cpu_seconds = request.seconds.map_or(full, |seconds| seconds.min(full));
        let mut start = match request.start {
            Start::Warm if self.is_warm() => Start::Warm,
            Start::Fresh if !self.launch().brisk_options.is_empty() => Start::Fresh,
            _ => Start::Plain,
        };
        let outcome = loop {
            let runner = if start == Start::Warm { &mut bench.warm } else { &mut bench.fresh };
            let outcome = self.start(runner, request, start, cpu_seconds)?;
            let stopped_by_us = !matches!(outcome.ending, Ending::Exited(_) | Ending::Undecided);
            if start == Start::Warm {
                self.wasted_starts
                    .fetch_add(isize::from(outcome.cold) - isize::from(stopped_by_us), Relaxed);
            }
            match outcome.ending {
                Ending::Undecided => start = Start::Plain,
                Ending::OutOfTime if start == Start::Fresh => start = Start::Plain,
                Ending::NotStarted(code) => bail!(not_started(self.launch(), code)),
                _ => break outcome,
            }
        };
        let seen = ending::observe(outcome, self.checker);
        Ok(Observation { warm: start == Start::Warm, is_provisional: cpu_seconds < full, ..seen })
    }

    fn start(
        &self,
        runner: &mut Option<Runner>,
        request: &Request,
        start: Start,
        cpu_seconds: f64,
    ) -> Result<Outcome> {
        let (checker, launch) = (self.checker, self.launch());
        let runner = match runner {
            Some(runner) => runner,
            None => runner.insert(Runner::start(
                checker.workspace,
                &self.program.policy,
                Purpose::Cases,
            )?),
        };
        let resident = launch.warm.as_ref().filter(|_| start == Start::Warm);
        let file = |name: &str| {
            if launch.bare_names {
                OsString::from(name)
            } else {
                runner.scratch().join(name).into()
            }
        };
        let words = resident.map_or(&launch.argv, |warm| &warm.arguments);
        let mut argv = self.convention.arguments(words, file(INPUT_FILE), file(OUTPUT_FILE));
        if start == Start::Fresh {
            argv.splice(1..1, launch.brisk_options.iter().map(OsString::from));
        }
        let job = Job {
            argv,
            resident: resident.map(|warm| warm.argv.clone()),
            folder: launch.folder.clone().map(Into::into),
            input: request.input,
            input_in_file: self.convention.reads_file(),
            sink: self.convention.sink(),
            limits: Limits {
                cpu_seconds: cpu_seconds * if start == Start::Fresh { BRISK_SHARE } else { 1.0 },
                memory: checker.limits.memory + launch.overhead,
                ..checker.limits
            },
            keep: request.keep,
        };
        runner.run(&job)
    }
}

impl Subject for Process<'_> {
    fn run(&self, request: &Request) -> Result<Observation> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let mut bench = idle().pop().unwrap_or_default();
        let seen = self.run_on(&mut bench, request);
        idle().push(bench);
        seen
    }

    fn easy_seconds(&self) -> f64 {
        self.easy_seconds
    }

    fn advice(&self, seen: &Observation) -> Vec<String> {
        let is_confined = self.program.policy.access.is_some();
        Vec::from_iter(ending::denial_hint(&seen.stderr).filter(|_| is_confined))
    }
}

fn not_started(launch: &Launch, code: i32) -> String {
    let advice = match code {
        libc::ENOEXEC => "it is no program for this machine; a script needs a #! line",
        libc::ENOENT => "the loader or interpreter that it names is not installed",
        _ => {
            "if the sandbox hides its loader, add --allow-read PATH; if its folder forbids execution, move it or set TMPDIR"
        }
    };
    format!(
        "cannot start {}: {}; {advice}",
        launch.description,
        std::io::Error::from_raw_os_error(code)
    )
}
