//! A job in a process of its own.

use std::io::{self, PipeReader, Read};
use std::os::fd::AsFd;

use super::super::{Ending, Job, OUTPUT_FILE, Outcome, Sink};
use super::Keeper;
use super::processes::never_block;
use super::spawn::Launch;
use super::watchdog::Watchdog;

/// Of standard error, we keep this much from the start, where Java names an exception, and as
/// much from the end, where Python does.
pub const STDERR_PART: usize = 1024;

/// A stream's first and last bytes, and its length.
pub struct Capture {
    head: Vec<u8>,
    tail: Vec<u8>,
    room: [usize; 2],
    length: u64,
}

impl Capture {
    pub fn new(head: usize, tail: usize) -> Self {
        Self { head: Vec::new(), tail: Vec::new(), room: [head, tail], length: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(self.room[0] - self.head.len()));
        self.length += bytes.len() as u64;
        self.head.extend_from_slice(head);
        self.tail.extend_from_slice(&rest[rest.len().saturating_sub(self.room[1])..]);
        self.tail.drain(..self.tail.len().saturating_sub(self.room[1]));
    }

    /// Takes what the pipe holds now, and says whether there may be more.
    fn drain(&mut self, pipe: &mut PipeReader, buffer: &mut [u8]) -> bool {
        let taken = pipe.read(buffer).unwrap_or(0);
        self.push(&buffer[..taken]);
        taken == buffer.len()
    }

    pub fn joined(self) -> Vec<u8> {
        let gap =
            if self.length > (self.head.len() + self.tail.len()) as u64 { "\n…\n" } else { "" };
        [&self.head, gap.as_bytes(), &self.tail].concat()
    }
}

impl Keeper {
    pub fn run_fresh(&mut self, job: &Job) -> io::Result<Outcome> {
        let to_file = matches!(job.sink, Sink::NewFile | Sink::EmptyFile);
        // A file, as with `<`, so that a program can rewind it; and one with no name to lead anywhere.
        let stdin = self.spawner.confinement.pass.nameless_file(if job.input_in_file {
            b""
        } else {
            job.input
        })?;
        // We hold the writing ends too: a job ends with its first process, not with its pipes.
        let (mut out_pipe, out_end) = io::pipe()?;
        let (mut err_pipe, err_end) = io::pipe()?;
        never_block(&out_pipe)?;
        never_block(&err_pipe)?;
        let err_end = if job.sink == Sink::Merged { &out_end } else { &err_end };
        let launch = Launch {
            argv: &job.argv,
            folder: job.folder.as_deref(),
            files: &[stdin.as_fd(), out_end.as_fd(), err_end.as_fd()],
            cpu_seconds: Some(job.limits.cpu_seconds.ceil() as u64 + 1),
        };
        let mut breach = match self.spawner.spawn(&launch)? {
            Ok(pid) => {
                self.processes.adopt(pid);
                None
            }
            Err(code) => Some(Ending::NotStarted(code)),
        };
        let keep = job.keep.min(job.limits.output as usize);
        let mut stdout = Capture::new(if to_file { 0 } else { keep }, 0);
        let mut stderr = Capture::new(STDERR_PART, STDERR_PART);
        let mut watchdog = Watchdog::new(job);
        let buffer = &mut [0; 16 << 10];
        while breach.is_none() && self.processes.ending.is_none() {
            let [out, err] =
                self.processes.wait([out_pipe.as_fd(), err_pipe.as_fd()], watchdog.patience())?;
            _ = out && stdout.drain(&mut out_pipe, buffer);
            _ = err && stderr.drain(&mut err_pipe, buffer);
            breach = match !to_file && stdout.length > job.limits.output {
                true => Some(Ending::TooMuchOutput),
                false => watchdog.look(&mut self.processes, &self.scratch),
            };
        }
        self.processes.end_all();
        while stdout.drain(&mut out_pipe, buffer) {}
        while stderr.drain(&mut err_pipe, buffer) {}

        let (output, length) = if to_file {
            self.scratch.read(OUTPUT_FILE, keep)?
        } else {
            (stdout.head, stdout.length)
        };
        let used = &self.processes.finished;
        let cpu_seconds = used.cpu_seconds.max(watchdog.cpu_seconds);
        let ending = match breach
            .or(self.processes.ending)
            .ok_or_else(|| io::Error::other("lost a process"))?
        {
            _ if length > job.limits.output => Ending::TooMuchOutput,
            ending if breach.is_some() => ending,
            _ if used.memory > job.limits.memory => Ending::OutOfMemory,
            _ if cpu_seconds > job.limits.cpu_seconds => Ending::OutOfTime,
            Ending::Signalled(libc::SIGXFSZ) => Ending::ScratchFull,
            ending => ending,
        };
        let (cut, seconds) = (length > output.len() as u64, cpu_seconds + watchdog.idle_seconds);
        Ok(Outcome { ending, output, cut, stderr: stderr.joined(), seconds, cold: false })
    }
}
