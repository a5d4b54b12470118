//! Runs the program on inputs: in parallel, warm or fresh, under the full or the short time limit.

use std::ffi::OsString;
use std::sync::Mutex;
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::Relaxed};

use anyhow::{Result, anyhow, bail};

use super::Checker;
use super::convention::Convention;
use super::observation::Observation;
use crate::assignment::LARGE_INPUT;
use crate::assignment::compare::Compare;
use crate::sandbox::{
    Ending, INPUT_FILE, Job, Limits, OUTPUT_FILE, Outcome, Protection, Purpose, Runner,
};
use crate::submission::{Launch, Program};
use crate::suite::Case;

const SHORTEST_LIMIT: f64 = 0.1;
/// Past this share of the time limit, a run is no short one.
const BRISK_SHARE: f64 = 0.4;
/// Warm workers that are lost this often, for no limit's sake, cost more than they save.
const MAX_WASTED_STARTS: isize = 12;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mode {
    /// As fast as can be, and so open to doubt: warm, and under the short limit if the input is small.
    Screen,
    /// Warm, under this time limit.
    Probe(f64),
    /// As `Decide`, but first tried with the runtime tuned for a short run, where that is cheaper.
    Fresh,
    /// A fresh process under the full limits.
    Decide,
}

#[derive(Clone, Copy, PartialEq)]
enum Start {
    Warm,
    Brisk,
    Plain,
}

/// A warm worker would not survive the clean-up after a fresh process, so each has its own runner.
#[derive(Default)]
struct Bench {
    fresh: Option<Runner>,
    warm: Option<Runner>,
}

pub struct Lab<'a> {
    pub checker: &'a Checker<'a>,
    pub program: &'a Program,
    /// An index into the program's launches.
    pub chosen: usize,
    pub convention: Convention,
    benches: Vec<Mutex<Bench>>,
    short_limit: f64,
    wasted_starts: AtomicIsize,
}

impl<'a> Lab<'a> {
    pub fn new(checker: &'a Checker<'a>, program: &'a Program) -> Self {
        let benches = std::iter::repeat_with(Mutex::default).take(checker.jobs.max(1)).collect();
        let first_starts = (checker.jobs + program.launches.len()) as isize;
        let wasted_starts = AtomicIsize::new(-first_starts);
        Self {
            checker,
            program,
            chosen: 0,
            convention: Convention::Stdio,
            benches,
            short_limit: SHORTEST_LIMIT,
            wasted_starts,
        }
    }

    pub fn launch(&self) -> &'a Launch {
        &self.program.launches[self.chosen]
    }

    pub fn is_warm(&self) -> bool {
        self.launch().warm.is_some() && self.wasted_starts.load(Relaxed) < MAX_WASTED_STARTS
    }

    pub fn go_fresh(&mut self) {
        self.wasted_starts = AtomicIsize::new(isize::MAX / 2);
    }

    /// Takes note of how long a small case may rightly take.
    pub fn allow_for(&mut self, seconds: f64) {
        self.short_limit = self.short_limit.max(4.0 * seconds);
    }

    pub fn lengthen_short_limit(&mut self) {
        self.short_limit *= 5.0;
    }

    pub fn protection(&self) -> Option<Protection> {
        let bench = self.benches[0].lock().ok()?;
        bench.fresh.as_ref().or(bench.warm.as_ref()).map(Runner::protection)
    }

    pub fn run(&self, case: &Case, mode: Mode) -> Result<Observation> {
        self.run_on(&self.benches[0], case, mode)
    }

    /// Runs the cases on all benches. The results end with the first costly failure, whatever
    /// later cases happened to be under way, so they do not depend on the number of jobs.
    pub fn run_all(
        &self,
        cases: &[(&Case, Mode)],
        on_each: &(dyn Fn() + Sync),
    ) -> Result<Vec<Observation>> {
        let (next, end) = (AtomicUsize::new(0), AtomicUsize::new(cases.len()));
        let work = |bench| {
            let mut done = Vec::new();
            loop {
                let index = next.fetch_add(1, Relaxed);
                if index >= end.load(Relaxed) {
                    return done;
                }
                let result = self.run_on(bench, cases[index].0, cases[index].1);
                if result.as_ref().map_or(true, Observation::is_costly) {
                    end.fetch_min(index + 1, Relaxed);
                }
                done.push((index, result));
                on_each();
            }
        };
        let mut done = Vec::new();
        std::thread::scope(|scope| {
            let workers: Vec<_> = self
                .benches
                .iter()
                .take(cases.len())
                .map(|bench| scope.spawn(move || work(bench)))
                .collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().map(|results| done.extend(results)))
        })
        .map_err(|_| anyhow!("a worker thread failed"))?;
        done.sort_by_key(|(index, _)| *index);
        done.into_iter().take(end.into_inner()).map(|(_, result)| result).collect()
    }

    fn run_on(&self, bench: &Mutex<Bench>, case: &Case, mode: Mode) -> Result<Observation> {
        let mut bench = bench.lock().map_err(|_| anyhow!("a worker thread failed"))?;
        let full = self.checker.limits.cpu_seconds;
        let cpu_seconds = full.min(match mode {
            Mode::Screen if case.input.len() < LARGE_INPUT => self.short_limit,
            Mode::Probe(seconds) => seconds,
            _ => full,
        });
        let mut start = match mode {
            Mode::Screen | Mode::Probe(_) if self.is_warm() => Start::Warm,
            Mode::Fresh if !self.launch().brisk_options.is_empty() => Start::Brisk,
            _ => Start::Plain,
        };
        let outcome = loop {
            let runner = if start == Start::Warm { &mut bench.warm } else { &mut bench.fresh };
            let outcome = self.start(runner, case, start, cpu_seconds)?;
            let stopped_by_us = !matches!(outcome.ending, Ending::Exited(_) | Ending::Undecided);
            if start == Start::Warm {
                self.wasted_starts
                    .fetch_add(isize::from(outcome.cold) - isize::from(stopped_by_us), Relaxed);
            }
            match outcome.ending {
                Ending::Undecided => start = Start::Plain,
                Ending::OutOfTime if start == Start::Brisk => start = Start::Plain,
                Ending::NotStarted(code) => bail!(not_started(self.launch(), code)),
                _ => break outcome,
            }
        };
        let right = self.checker.compare.equal(
            &case.expected,
            &outcome.output,
            self.checker.assignment.optional_newlines(),
        );
        let mut observation =
            Observation::new(outcome, right, start == Start::Warm, cpu_seconds < full);
        // Thousands of these are kept.
        let is_evidence = mode == Mode::Decide && observation.failure.is_some();
        let worth = if is_evidence { usize::MAX } else { 2 * case.expected.len() + 2048 };
        match (observation.failure, observation.output.len() > worth) {
            (None, true) => observation.output = case.expected.clone(),
            (Some(_), true) => {
                (observation.output, observation.cut) = (observation.output[..worth].to_vec(), true)
            }
            (_, false) => {}
        }
        if observation.failure.is_none() {
            observation.stderr = String::new();
        }
        Ok(observation)
    }

    fn start(
        &self,
        runner: &mut Option<Runner>,
        case: &Case,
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
        if start == Start::Brisk {
            argv.splice(1..1, launch.brisk_options.iter().map(OsString::from));
        }
        let job = Job {
            argv,
            resident: resident.map(|warm| warm.argv.clone()),
            folder: launch.folder.clone().map(Into::into),
            input: &case.input,
            input_in_file: self.convention.reads_file(),
            sink: self.convention.sink(),
            limits: Limits {
                cpu_seconds: cpu_seconds * if start == Start::Brisk { BRISK_SHARE } else { 1.0 },
                memory: checker.limits.memory + launch.overhead,
                ..checker.limits
            },
            // Only white space can make a much longer output right.
            keep: 2 * case.expected.len()
                + if checker.compare == Compare::Tokens {
                    8 * case.expected.len() + (1 << 20)
                } else {
                    16 << 10
                },
        };
        runner.run(&job)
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
