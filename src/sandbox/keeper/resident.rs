//! A job in a warm worker, which stays from one job to the next.
//!
//! The worker reads lines from descriptor 3 and writes lines to descriptor 4. It says `ready`, and
//! then gets a line for each job: the time limit in microseconds and the job's words, separated by
//! tabs. It runs the program on the files behind descriptors 5, 6 and 7, and answers in one of two ways:
//!
//! - `STATUS KIB MICROSECONDS`, if nothing of the program is left. A signal is a negative status.
//! - `STATUS` alone. We collect the output at that moment, as a real exit would have left it, and
//!   then send an empty line, so that the worker may unwind and say `ready` again.
//!
//! Anything else costs the worker its life, and leaves the job undecided.
//!
//! A native program that is to get arguments is started with spare ones. Each fork replaces them
//! with the job's words, of which the first is empty.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;

use super::super::{Ending, Job, Limits, Outcome, Sink, Worker};
use super::Keeper;
use super::line::{Line, Link};
use super::spawn::Launch;
use super::streams::Streams;
use super::watchdog::Watchdog;

const FORKS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/forks.so"));
/// As `forks.c` knows them.
const SPARE_ARGUMENTS: [&str; 32] = ["\x01"; 32];
const LONGEST_ORDER: usize = 4096;
const START_SECONDS: f64 = 10.0;
const RESET_SECONDS: f64 = 0.2;
/// A fork counts fewer pages than a fresh process.
const FORK_SAVING: u64 = 8 << 20;
const CRASHES: &[i32] =
    &[libc::SIGSEGV, libc::SIGABRT, libc::SIGFPE, libc::SIGBUS, libc::SIGILL, libc::SIGTRAP];

pub struct Resident {
    command: Vec<OsString>,
    folder: Option<OsString>,
    orders: PipeWriter,
    answers: PipeReader,
    limits: Limits,
    has_to_unwind: bool,
}

struct Answer {
    ending: Ending,
    /// None while the worker has yet to unwind.
    cpu_seconds: Option<f64>,
}

impl Answer {
    fn read(line: &str, limits: &Limits) -> Option<Self> {
        let numbers: Vec<i64> = line.split(' ').map(|it| it.parse().ok()).collect::<Option<_>>()?;
        let (status, peak, cpu_seconds) = match numbers[..] {
            [status] => (status, 0, None),
            [status, kib, micros] => (status, kib.unsigned_abs(), Some(micros as f64 / 1e6)),
            _ => return None,
        };
        let signal = i32::try_from(status).ok()?.checked_neg()?;
        let ending = match signal {
            // The watchdog can miss a short peak.
            _ if peak > limits.memory.saturating_sub(FORK_SAVING) >> 10 => Ending::Undecided,
            _ if signal == libc::SIGPROF || cpu_seconds > Some(limits.cpu_seconds) => {
                Ending::OutOfTime
            }
            ..=0 => Ending::Exited(-signal),
            _ if CRASHES.contains(&signal) => Ending::Signalled(signal),
            _ => Ending::Undecided,
        };
        Some(Self { ending, cpu_seconds })
    }
}

impl Keeper {
    pub fn run_in_resident(
        &mut self,
        worker: &Worker,
        job: &Job,
        link: &mut Link,
    ) -> io::Result<Outcome> {
        let own = job.arguments.as_deref().unwrap_or_default();
        let (command, words) = match worker {
            Worker::Interpreter(command) => (Cow::Borrowed(command), [&job.argv, own].concat()),
            Worker::Fork if job.arguments.is_none() => (Cow::Borrowed(&job.argv), Vec::new()),
            Worker::Fork => {
                let command = [&job.argv[..], &SPARE_ARGUMENTS.map(OsString::from)].concat();
                (Cow::Owned(command), [&[OsString::new()], own].concat())
            }
        };
        let Some(order) = order(job, &words) else { return Ok(undecided()) };
        let has_partner = matches!(job.sink, Sink::Partner(_));
        let line = self.line.take().and_then(|line| line.reopened().ok());
        let cold = line.is_some() != has_partner
            || !self
                .resident
                .as_ref()
                .is_some_and(|it| it.command == *command && it.folder == job.folder);
        self.line = if cold { has_partner.then(Line::new).transpose()? } else { line };
        let streams = match self.streams.take() {
            Some(streams) => streams,
            None => Streams::new(self.spawner.confinement.pass, &self.scratch)?,
        };
        if cold {
            streams.reset(b"")?;
            self.start_resident(&command, worker, job, &streams)?;
        }
        streams.reset(if job.input_in_file { b"" } else { job.input })?;
        let outcome =
            self.serve(&order, job, &streams, link).map(|outcome| Outcome { cold, ..outcome });
        self.streams = Some(streams);
        outcome
    }

    fn serve(
        &mut self,
        order: &[u8],
        job: &Job,
        streams: &Streams,
        link: &mut Link,
    ) -> io::Result<Outcome> {
        let mut watchdog = Watchdog::new(job, Some(streams));
        let answer = match &mut self.resident {
            None => Err(Ending::NotStarted(0)),
            Some(resident) => match resident.orders.write_all(order) {
                Ok(()) => self.listen(&mut watchdog, Some(link))?,
                Err(_) => Err(Ending::Undecided),
            },
        };
        let answer = answer.and_then(|it| Answer::read(&it, &job.limits).ok_or(Ending::Undecided));
        match (&answer, &mut self.resident) {
            (Ok(answer), Some(resident)) if answer.ending != Ending::Undecided => {
                resident.has_to_unwind = answer.cpu_seconds.is_none();
            }
            _ => self.dismiss_resident(),
        }
        self.line.iter_mut().try_for_each(|line| line.report_output(link))?;
        let keep = job.keep.min(job.limits.output as usize);
        let (output, length) = match job.sink {
            Sink::Stdout | Sink::Merged => streams.output(keep)?,
            Sink::Partner(_) => (Vec::new(), 0),
            Sink::NewFile | Sink::EmptyFile => self.scratch.read(&job.files.output, keep)?,
        };
        let (stderr, stderr_length) = streams.errors(job.stderr_part)?;
        let told = answer.as_ref().ok().and_then(|answer| answer.cpu_seconds).unwrap_or(0.0);
        let ending = match answer {
            Err(Ending::NotStarted(code)) => Ending::NotStarted(code),
            _ if length > job.limits.output => Ending::TooMuchOutput,
            // A worker's standard streams take up room, as a fresh process's do not.
            Err(Ending::ScratchFull) => Ending::Undecided,
            _ if stderr_length >= self.spawner.disk => Ending::Undecided,
            _ if watchdog.has_looked() && self.scratch.is_full() => Ending::Undecided,
            Ok(Answer { ending, .. }) | Err(ending) => ending,
        };
        let (cut, seconds) =
            (length > output.len() as u64, watchdog.cpu_seconds.max(told) + watchdog.idle_seconds);
        Ok(Outcome { ending, output, cut, stderr, seconds, ..undecided() })
    }

    pub fn reset_resident(&mut self) {
        if self.resident.as_mut().is_some_and(|it| std::mem::take(&mut it.has_to_unwind))
            && !(self.becomes_ready(b"\n", RESET_SECONDS) && self.processes.number_alive() <= 1)
        {
            self.dismiss_resident();
        }
    }

    pub fn dismiss_resident(&mut self) {
        self.resident = None;
        self.processes.end_all();
    }

    fn start_resident(
        &mut self,
        command: &[OsString],
        worker: &Worker,
        job: &Job,
        streams: &Streams,
    ) -> io::Result<()> {
        self.dismiss_resident();
        let null = File::options().read(true).write(true).open("/dev/null")?;
        let ((their_orders, orders), (answers, their_answers)) = (io::pipe()?, io::pipe()?);
        // A worker that does not read must not block us.
        super::processes::never_block(&orders)?;
        let is_fork = matches!(worker, Worker::Fork);
        let library = is_fork.then(|| self.spawner.confinement.pass.file_in_memory(FORKS));
        let Ok(library) = library.transpose() else { return Ok(()) };
        let mut standard = streams.files();
        standard
            .iter_mut()
            .zip(self.line.iter().flat_map(Line::files))
            .for_each(|(file, own)| *file = own);
        let mut files = Vec::from(if is_fork { standard } else { [null.as_fd(); 3] });
        files.extend([their_orders.as_fd(), their_answers.as_fd()]);
        files.extend(standard.into_iter().chain(library.as_ref().map(File::as_fd)));
        let launch = Launch {
            argv: command,
            folder: job.folder.as_deref(),
            files: &files,
            cpu_seconds: None,
            stack: job.limits.stack,
            variable: is_fork.then_some(c"LD_PRELOAD=/proc/self/fd/8"),
            takes_orphans: true,
        };
        if let Ok(pid) = self.spawner.spawn(&launch)? {
            self.processes.adopt(pid);
            self.resident = Some(Resident {
                command: command.to_vec(),
                folder: job.folder.clone(),
                orders,
                answers,
                limits: job.limits,
                has_to_unwind: false,
            });
        }
        // A program that cannot take the library in, as a static one, runs instead of answering.
        if !self.becomes_ready(b"", if is_fork { RESET_SECONDS } else { START_SECONDS }) {
            self.dismiss_resident();
        }
        Ok(())
    }

    fn becomes_ready(&mut self, prompt: &[u8], cpu_seconds: f64) -> bool {
        let Some(resident) = &mut self.resident else { return false };
        let limits = Limits { cpu_seconds, ..resident.limits };
        let job = Job { worker: Some(Worker::Fork), ..Job::plain(Vec::new(), b"", limits) };
        resident.orders.write_all(prompt).is_ok()
            && self
                .listen(&mut Watchdog::new(&job, None), None)
                .is_ok_and(|line| line.as_deref() == Ok("ready"))
    }

    /// The worker's next line, which it writes in one piece. `link` is for a job, which may have a partner.
    fn listen(
        &mut self,
        watchdog: &mut Watchdog,
        link: Option<&mut Link>,
    ) -> io::Result<Result<String, Ending>> {
        let (processes, mut talk) = (&mut self.processes, self.line.as_mut().zip(link));
        while let Some(resident) = self.resident.as_mut().filter(|_| processes.ending.is_none()) {
            let (answers, patience) = (resident.answers.as_fd(), watchdog.patience());
            let has_answered = match &mut talk {
                Some((line, link)) => line.attend(link, processes, answers, patience)?,
                None => processes.wait([answers], patience)?[0],
            };
            if has_answered {
                let mut line = [0; 64];
                let length = resident.answers.read(&mut line)?;
                return Ok(Ok(String::from_utf8_lossy(&line[..length]).trim_end().into()));
            }
            let breach = match &mut talk {
                Some((line, link)) => line.look(link, watchdog, (processes, &self.scratch))?,
                None => watchdog.look(processes, &self.scratch),
            };
            if let Some(breach) = breach {
                return Ok(Err(breach));
            }
        }
        Ok(Err(Ending::Undecided))
    }
}

/// None if one line, which one read takes, cannot carry these words.
fn order(job: &Job, words: &[OsString]) -> Option<Vec<u8>> {
    let limit = OsString::from(((job.limits.cpu_seconds * 1e6) as u64).to_string());
    let line = [[&[limit], words].concat().join(OsStr::new("\t")).as_bytes(), b"\n"].concat();
    let is_plain = |word: &OsString| !word.as_bytes().iter().any(|it| b"\t\n\r".contains(it));
    (line.len() < LONGEST_ORDER
        && words.len() < SPARE_ARGUMENTS.len()
        && words.iter().all(is_plain))
    .then_some(line)
}

fn undecided() -> Outcome {
    let (output, files, cut, stderr, filled_scratch, seconds, cold) = Default::default();
    Outcome { ending: Ending::Undecided, output, files, cut, stderr, filled_scratch, seconds, cold }
}
