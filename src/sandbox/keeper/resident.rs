//! A job in a warm worker, which stays from one job to the next.
//!
//! The worker reads lines from descriptor 3 and writes lines to descriptor 4. It says `ready`; gets
//! the job's words, separated by tabs; runs the program on the files `.stdin`, `.stdout` and
//! `.stderr`; and says its exit status. We collect the output at that moment, as a real exit would
//! have left it, and then send an empty line, so that the worker may unwind and say `ready` again.
//! Anything else costs the worker its life, and leaves the job undecided.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Seek, SeekFrom, Write};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;

use super::super::{Ending, Job, Limits, Outcome, Sink};
use super::Keeper;
use super::fresh::Capture;
use super::scratch::STDOUT_FILE;
use super::spawn::Launch;
use super::watchdog::Watchdog;

const START_SECONDS: f64 = 10.0;
const RESET_SECONDS: f64 = 0.2;

pub struct Resident {
    argv: Vec<OsString>,
    orders: PipeWriter,
    answers: PipeReader,
    limits: Limits,
}

impl Keeper {
    pub fn run_in_resident(&mut self, argv: &[OsString], job: &Job) -> io::Result<Outcome> {
        let cold = self.resident.as_ref().is_none_or(|resident| resident.argv != argv);
        if cold {
            self.start_resident(argv, job.limits)?;
        }
        self.scratch.create(".stdin", if job.input_in_file { b"" } else { job.input })?;
        let mut watchdog = Watchdog::new(job);
        let answer = self.exchange(job.argv.join(OsStr::new("\t")).as_bytes(), &mut watchdog)?;
        let status = answer.and_then(|line| line.parse().map_err(|_| Ending::Undecided));
        if status.is_err() {
            self.dismiss_resident();
        }
        let file = if job.sink == Sink::Stdout { STDOUT_FILE } else { &job.files.output };
        let (output, length) = self.scratch.read(file, job.keep.min(job.limits.output as usize))?;
        let ending = match status {
            _ if length > job.limits.output => Ending::TooMuchOutput,
            // A worker's standard streams take up room there, as a fresh process's do not.
            Err(Ending::ScratchFull) => Ending::Undecided,
            _ if watchdog.has_looked() && self.scratch.is_full() => Ending::Undecided,
            Ok(status) => Ending::Exited(status),
            Err(ending) => ending,
        };
        let (cut, seconds) =
            (length > output.len() as u64, watchdog.cpu_seconds + watchdog.idle_seconds);
        Ok(Outcome {
            ending,
            output,
            cut,
            stderr: self.resident_stderr(job)?,
            filled_scratch: false,
            seconds,
            cold,
        })
    }

    pub fn reset_resident(&mut self) {
        if self.resident.is_some()
            && !(self.becomes_ready(b"\n", RESET_SECONDS) && self.processes.number_alive() <= 1)
        {
            self.dismiss_resident();
        }
    }

    pub fn dismiss_resident(&mut self) {
        self.resident = None;
        self.processes.end_all();
    }

    fn start_resident(&mut self, argv: &[OsString], limits: Limits) -> io::Result<()> {
        self.dismiss_resident();
        let null = File::options().read(true).write(true).open("/dev/null")?;
        let ((their_orders, orders), (answers, their_answers)) = (io::pipe()?, io::pipe()?);
        // A worker that does not read must not block us.
        super::processes::never_block(&orders)?;
        let files =
            [null.as_fd(), null.as_fd(), null.as_fd(), their_orders.as_fd(), their_answers.as_fd()];
        if let Ok(pid) = self.spawner.spawn(&Launch {
            argv,
            folder: None,
            files: &files,
            cpu_seconds: None,
            stack: limits.stack,
        })? {
            self.processes.adopt(pid);
            self.resident = Some(Resident { argv: argv.to_vec(), orders, answers, limits });
        }
        if !self.becomes_ready(b"", START_SECONDS) {
            self.dismiss_resident();
        }
        Ok(())
    }

    fn becomes_ready(&mut self, prompt: &[u8], cpu_seconds: f64) -> bool {
        let Some(resident) = &mut self.resident else { return false };
        let limits = Limits { cpu_seconds, ..resident.limits };
        let job = Job { resident: Some(Vec::new()), ..Job::plain(Vec::new(), b"", limits) };
        resident.orders.write_all(prompt).is_ok()
            && self
                .listen(&mut Watchdog::new(&job))
                .is_ok_and(|line| line.as_deref() == Ok("ready"))
    }

    fn exchange(
        &mut self,
        order: &[u8],
        watchdog: &mut Watchdog,
    ) -> io::Result<Result<String, Ending>> {
        match self
            .resident
            .as_mut()
            .map(|resident| resident.orders.write_all(&[order, b"\n"].concat()))
        {
            Some(Ok(())) => self.listen(watchdog),
            _ => Ok(Err(Ending::Undecided)),
        }
    }

    /// The worker's next line, which it writes in one piece.
    fn listen(&mut self, watchdog: &mut Watchdog) -> io::Result<Result<String, Ending>> {
        while let Some(resident) =
            self.resident.as_mut().filter(|_| self.processes.ending.is_none())
        {
            if self.processes.wait([resident.answers.as_fd()], watchdog.patience())? == [true] {
                let mut line = [0; 16];
                let length = resident.answers.read(&mut line)?;
                return Ok(Ok(String::from_utf8_lossy(&line[..length]).trim_end().into()));
            }
            if let Some(breach) = watchdog.look(&mut self.processes, &self.scratch) {
                return Ok(Err(breach));
            }
        }
        Ok(Err(Ending::Undecided))
    }

    fn resident_stderr(&self, job: &Job) -> io::Result<Vec<u8>> {
        let mut stderr = Capture::new(job.stderr_part, job.stderr_part);
        if let Some((mut file, length @ 1..)) = self.scratch.open(".stderr") {
            let part = job.stderr_part as u64;
            for from in [0, length.saturating_sub(part + 1).max(part)] {
                let mut bytes = Vec::new();
                file.seek(SeekFrom::Start(from))?;
                (&file).take(part + u64::from(from > 0)).read_to_end(&mut bytes)?;
                stderr.push(&bytes);
            }
        }
        Ok(stderr.joined())
    }
}
