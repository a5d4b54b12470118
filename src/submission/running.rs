//! Runs a launch on inputs: warm or fresh, on as many threads as call it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::{Result, bail};

use super::flavour;
use super::program::{Launch, Program};
use crate::harness::{Harness, Interactor, Invocation, Stdio};
use crate::language::{self, Sign};
use crate::sandbox::{
    Ending, Job, Limits, Outcome, Protection, Purpose, Runner, STDERR_PART, Side, Sink, Workspace,
    may_hold_output,
};

/// Past this share of the time limit, a run is no short one.
const SHORT_SHARE: f64 = 0.4;
/// Warm workers that are lost this often, for no limit's sake, cost more than they save.
const MAX_WASTED_STARTS: isize = 12;
/// Where addresses cannot be fixed, an older sanitizer's runtime dies in one start of four.
const SANITIZER_STARTS: usize = 12;
const MOST_LINKS: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Start {
    /// In a warm worker, if the launch has one.
    Warm,
    /// In a fresh process, first with the runtime tuned for a short run.
    Fresh,
    /// Just as its author would start it.
    Plain,
}

pub struct Order<'a> {
    pub input: &'a [u8],
    /// How many bytes of the output are worth keeping.
    pub keep: usize,
    pub start: Start,
    /// A time limit in place of the usual one.
    pub seconds: Option<f64>,
}

/// A run's place among those of the warm workers.
#[derive(Debug, Clone, Copy)]
pub struct Turn(usize);

/// A warm interpreter's input, and the turn before it in the same interpreter.
type Served = (Vec<u8>, Option<Turn>);

/// A warm worker would not survive the clean-up after a fresh process, so each has its own runner.
#[derive(Default)]
struct Runners {
    fresh: Option<Runner>,
    warm: Option<Runner>,
    last_turn: Option<Turn>,
}

/// Carries a job out, perhaps more than once.
pub type Execute<'e> = &'e mut dyn FnMut(&mut Runner, &Job) -> Result<Outcome>;

pub struct Running<'a> {
    pub program: &'a Program,
    pub harness: Arc<dyn Harness>,
    /// It stands for the input, and its hearing for the output.
    pub interactor: Option<&'a dyn Interactor>,
    /// How much to keep of each end of standard error.
    pub stderr_part: usize,
    /// The working folder, in place of the launch's.
    pub folder: Option<PathBuf>,
    /// See [`Job::neighbours`].
    pub neighbours: Vec<OsString>,
    workspace: &'a Workspace,
    limits: Limits,
    jobs: usize,
    /// An index into the program's launches.
    pub chosen: usize,
    idle: Mutex<Vec<Runners>>,
    served: Mutex<Vec<Served>>,
    wasted_starts: AtomicIsize,
    host_fault: OnceLock<String>,
}

impl<'a> Running<'a> {
    /// With the first launch, on standard input and output, for about `jobs` threads.
    pub fn new(
        program: &'a Program,
        workspace: &'a Workspace,
        limits: Limits,
        jobs: usize,
    ) -> Self {
        Self {
            program,
            harness: Arc::new(Stdio::STREAMS),
            interactor: None,
            stderr_part: STDERR_PART,
            folder: None,
            neighbours: program.data.clone(),
            workspace,
            limits,
            jobs,
            chosen: 0,
            idle: Mutex::default(),
            served: Mutex::default(),
            wasted_starts: AtomicIsize::new(-(jobs as isize)),
            host_fault: OnceLock::new(),
        }
    }

    pub fn choose(&mut self, launch: usize, harness: Arc<dyn Harness>) {
        (self.chosen, self.harness) = (launch, harness);
        self.wasted_starts = AtomicIsize::new(-(self.jobs as isize));
    }

    pub fn launch(&self) -> &'a Launch {
        &self.program.launches[self.chosen]
    }

    pub fn has_worker(&self) -> bool {
        self.launch().warm.as_ref().is_some_and(|it| it.can_converse || self.interactor.is_none())
    }

    pub fn is_warm(&self) -> bool {
        self.has_worker() && self.wasted_starts.load(Relaxed) < MAX_WASTED_STARTS
    }

    /// None before the first run.
    pub fn protection(&self) -> Option<Protection> {
        let idle = self.idle.lock().ok()?;
        idle.iter()
            .find_map(|runners| runners.fresh.as_ref().or(runners.warm.as_ref()))
            .map(Runner::protection)
    }

    /// How this machine may have spoiled a run since the last call. Passes stand; failures then do not.
    pub fn take_host_fault(&mut self) -> Option<String> {
        self.host_fault.take()
    }

    /// With its turn, if a warm worker did it. An error is never the program's fault.
    pub fn run(&self, order: &Order) -> Result<(Outcome, Option<Turn>)> {
        self.run_with(order, &[])
    }

    /// As `run`, with further arguments.
    pub fn run_with(
        &self,
        order: &Order,
        arguments: &[OsString],
    ) -> Result<(Outcome, Option<Turn>)> {
        self.run_against(self.interactor, order, arguments)
    }

    /// As `run_with`, with this interactor in place of its own.
    pub fn run_against(
        &self,
        interactor: Option<&dyn Interactor>,
        order: &Order,
        arguments: &[OsString],
    ) -> Result<(Outcome, Option<Turn>)> {
        let order =
            if interactor.is_some() { self.for_dialogue(order) } else { Order { ..*order } };
        self.run_by(&order, arguments, &mut |runner, job| {
            execute(interactor, order.input, runner, job)
        })
    }

    /// Not every warm worker can hold one.
    pub fn for_dialogue<'o>(&self, order: &Order<'o>) -> Order<'o> {
        let is_mute = self.launch().warm.as_ref().is_some_and(|it| !it.can_converse);
        Order {
            start: if is_mute && order.start == Start::Warm { Start::Fresh } else { order.start },
            ..*order
        }
    }

    /// As `run_with`, for a job that does not run alone.
    pub fn run_by(
        &self,
        order: &Order,
        arguments: &[OsString],
        execute: Execute,
    ) -> Result<(Outcome, Option<Turn>)> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let mut runners = idle().pop().unwrap_or_default();
        let outcome = self.run_on(&mut runners, order, arguments, execute);
        idle().push(runners);
        outcome
    }

    /// Runs the order in a new worker, after all that came before this turn in the old one.
    pub fn replay(&self, turn: Turn, order: &Order) -> Result<Outcome> {
        let (mut earlier, mut runners) = (Vec::new(), Runners::default());
        let mut before = self.served()[turn.0].1;
        while let Some(turn) = before {
            let (input, next) = self.served()[turn.0].clone();
            earlier.push(input);
            before = next;
        }
        let mut run = |order: &Order| {
            self.run_on(&mut runners, order, &[], &mut |runner, job| {
                execute(self.interactor, order.input, runner, job)
            })
        };
        for input in earlier.iter().rev() {
            run(&Order { input, keep: 0, ..*order })?;
        }
        Ok(run(order)?.0)
    }

    fn served(&self) -> MutexGuard<'_, Vec<Served>> {
        self.served.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take_turn(&self, runners: &mut Runners, input: &[u8], is_first: bool) -> Turn {
        let mut served = self.served();
        // Nothing of one fork is left for the next.
        served.push(match self.launch().is_forked() {
            true => (Vec::new(), None),
            false => (input.into(), runners.last_turn.filter(|_| !is_first)),
        });
        *runners.last_turn.insert(Turn(served.len() - 1))
    }

    fn run_on(
        &self,
        runners: &mut Runners,
        order: &Order,
        arguments: &[OsString],
        execute: Execute,
    ) -> Result<(Outcome, Option<Turn>)> {
        let mut start = match order.start {
            Start::Warm if self.is_warm() => Start::Warm,
            Start::Fresh if self.launch().for_short_run.is_some() => Start::Fresh,
            _ => Start::Plain,
        };
        loop {
            let runner =
                match if start == Start::Warm { &mut runners.warm } else { &mut runners.fresh } {
                    Some(runner) => runner,
                    none => none.insert(Runner::start(
                        self.workspace,
                        &self.program.policy,
                        Purpose::Cases,
                    )?),
                };
            let invocation = self.invocation(runner, order, arguments, start);
            let job = self.job(&invocation, order, start);
            let mut outcome = execute(runner, &job)?;
            for _ in 1..SANITIZER_STARTS {
                if self.launch().is_sanitized && died_at_start(&outcome) {
                    outcome = execute(runner, &job)?;
                }
            }
            if start == Start::Warm {
                let stopped_by_us = !matches!(
                    outcome.ending,
                    Ending::Exited(_) | Ending::Signalled(_) | Ending::Undecided
                );
                self.wasted_starts
                    .fetch_add(isize::from(outcome.cold) - isize::from(stopped_by_us), Relaxed);
            } else {
                for language in language::ALL {
                    if language.doubts_start(&outcome, runner, &job)? {
                        outcome = execute(runner, &job)?;
                    }
                }
            }
            match outcome.ending {
                Ending::Undecided => start = Start::Plain,
                Ending::OutOfTime if start == Start::Fresh => start = Start::Plain,
                Ending::NotStarted(_) if start == Start::Warm => {
                    self.wasted_starts.fetch_add(MAX_WASTED_STARTS / 2, Relaxed);
                    start = Start::Plain;
                }
                Ending::NotStarted(code) => bail!(not_started(self.launch(), code)),
                _ => {
                    let fault =
                        runner.rule_out_host(&job, &outcome).err().map(|fault| fault.to_string());
                    if let Some(fault) = fault.or_else(|| self.unfit_runtime(&outcome)) {
                        self.host_fault.get_or_init(|| fault);
                    }
                    let turn = (start == Start::Warm)
                        .then(|| self.take_turn(runners, order.input, outcome.cold));
                    if invocation.arguments.is_some() && self.interactor.is_none() {
                        outcome.output = without_own_path(self.launch(), outcome.output);
                    }
                    self.harness.answer(order.input, &mut outcome);
                    return Ok((outcome, turn));
                }
            }
        }
    }

    fn invocation<'j>(
        &self,
        runner: &Runner,
        order: &Order<'j>,
        arguments: &[OsString],
        start: Start,
    ) -> Invocation<'j> {
        let launch = self.launch();
        let warm = launch.warm.as_ref().filter(|_| start == Start::Warm);
        let path = |name: &str| match launch.bare_names && self.folder.is_none() {
            true => OsString::from(name),
            false => runner.scratch().join(name).into(),
        };
        let fresh = launch.for_short_run.as_ref().filter(|_| start == Start::Fresh);
        let served = warm.filter(|_| !launch.is_forked()).map(|warm| &warm.arguments);
        let words = [served.or(fresh).unwrap_or(&launch.argv), arguments].concat();
        self.harness.invoke(order.input, &words, &path)
    }

    fn job<'j>(&self, invocation: &'j Invocation, order: &Order, start: Start) -> Job<'j> {
        let (
            launch,
            Invocation { argv, input, input_in_file, files, answer, arguments, data, outputs },
        ) = (self.launch(), invocation);
        let warm = launch.warm.as_ref().filter(|_| start == Start::Warm);
        let mut limits = Limits {
            cpu_seconds: order.seconds.unwrap_or(self.limits.cpu_seconds),
            memory: self.limits.memory + launch.overhead,
            ..self.limits
        };
        if start == Start::Fresh {
            limits.cpu_seconds *= SHORT_SHARE;
        }
        let (mut folder, mut neighbours) =
            (self.folder.as_ref().or(launch.folder.as_ref()), self.neighbours.clone());
        // A case's files lie in the scratch folder, so the program's own come to it as links.
        if let Some(own) = folder.take_if(|_| !data.is_empty() || !outputs.is_empty()) {
            let entries =
                std::fs::read_dir(own).into_iter().flatten().flatten().map(|it| it.path());
            neighbours.extend(
                entries.filter(|it| !may_hold_output(outputs, it)).take(MOST_LINKS).map(Into::into),
            );
        }
        Job {
            argv: argv.clone(),
            arguments: arguments.clone(),
            data: data.clone(),
            outputs: outputs.clone(),
            worker: warm.map(|warm| warm.worker.clone()),
            folder: folder.map(Into::into),
            neighbours,
            input,
            input_in_file: *input_in_file,
            sink: *answer,
            files: files.clone(),
            limits,
            keep: order.keep,
            stderr_part: self.stderr_part,
        }
    }

    /// What was built elsewhere, or with others' flags, may need more than there is here.
    fn unfit_runtime(&self, outcome: &Outcome) -> Option<String> {
        let launch = self.launch();
        let stderr =
            str::from_utf8(&outcome.stderr).ok().filter(|_| outcome.ending != Ending::Exited(0))?;
        let is_sanitized = || launch.is_wrapper || flavour::has_sanitizer(launch.argv[0].as_ref());
        if launch.recipe.is_none() && Sign::TooNew.is_in(stderr) {
            return Some(
                "it was compiled for a later runtime than is installed; install a later one".into(),
            );
        }
        let sign =
            Sign::SanitizerStopped.matches(stderr).next().filter(|_| is_sanitized())?.as_str();
        Some(format!(
            "the sanitizer cannot work in this sandbox ({sign}); build without it, or add `--sandbox off`"
        ))
    }
}

fn execute(
    interactor: Option<&dyn Interactor>,
    case: &[u8],
    runner: &mut Runner,
    job: &Job,
) -> Result<Outcome> {
    let Some(interactor) = interactor else { return runner.run(job) };
    interactor.converse(
        case,
        runner,
        &Job { input: b"", sink: Sink::Partner(Side::Program), ..job.clone() },
    )
}

/// A usage message names the program by its first argument, which is wherever we have put it.
fn without_own_path(launch: &Launch, output: Vec<u8>) -> Vec<u8> {
    let own = launch
        .argv
        .iter()
        .rev()
        .filter_map(|word| word.to_str())
        .find(|word| word.starts_with('/'));
    match own.zip(str::from_utf8(&output).ok()) {
        Some((own, text)) if text.contains(own) => text.replace(own, "./program").into(),
        _ => output,
    }
}

/// A sanitizer that has started reports a crash before it ends the run.
fn died_at_start(outcome: &Outcome) -> bool {
    outcome.ending == Ending::Signalled(libc::SIGSEGV) && outcome.output.is_empty()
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
