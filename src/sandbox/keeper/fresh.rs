//! A job in a process of its own.

use std::io::{self, PipeReader, Read};
use std::os::fd::AsFd;
use std::time::Duration;

use super::super::{Ending, Job, Outcome, Sink};
use super::Keeper;
use super::line::{Line, Link};
use super::processes::never_block;
use super::spawn::Launch;
use super::watchdog::Watchdog;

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

/// Waking us costs a program several times as much as writing a line. So once it has written to
/// standard error many times, we let that pipe fill between reads.
#[derive(Default)]
struct Chatter {
    reads: usize,
    /// Whether the last read found so much that a pause would hold the program up.
    is_behind: bool,
}

impl Chatter {
    const READS_BEFORE_PAUSING: usize = 16;
    const BUFFERS_AT_ONCE: usize = 64;

    fn pause(&self) -> Option<Duration> {
        (self.reads > Self::READS_BEFORE_PAUSING && !self.is_behind)
            .then_some(Duration::from_millis(1))
    }

    fn drain(&mut self, capture: &mut Capture, pipe: &mut PipeReader, buffer: &mut [u8]) {
        let full = (0..Self::BUFFERS_AT_ONCE).take_while(|_| capture.drain(pipe, buffer)).count();
        (self.reads, self.is_behind) = (self.reads + 1, full > 2);
    }
}

impl Keeper {
    pub fn run_fresh(&mut self, job: &Job, link: &mut Link) -> io::Result<Outcome> {
        let to_file = matches!(job.sink, Sink::NewFile | Sink::EmptyFile);
        // A file, as with `<`, so that a program can rewind it; and one with no name to lead anywhere.
        let input = if job.input_in_file { b"" } else { job.input };
        let stdin = match self.spawner.confinement.pass.file_in_memory(input) {
            Err(error) if error.kind() == io::ErrorKind::Unsupported => {
                self.scratch.nameless_file(input)?
            }
            file => file?,
        };
        // We hold the writing ends too: a job ends with its first process, not with its pipes.
        let (mut out_pipe, out_end) = io::pipe()?;
        let (mut err_pipe, err_end) = io::pipe()?;
        never_block(&out_pipe)?;
        never_block(&err_pipe)?;
        let err_end = if job.sink == Sink::Merged { &out_end } else { &err_end };
        // The kernel samples CPU time for this limit, and under load runs well ahead of the watchdog.
        // Its kill of a compiler's child would leave only the word "Killed" to explain a build error.
        let margin = if self.processes.are_visible() { 2.0 } else { 1.0 };
        let mut line = matches!(job.sink, Sink::Partner(_)).then(Line::new).transpose()?;
        let mut files = [stdin.as_fd(), out_end.as_fd(), err_end.as_fd()];
        files.iter_mut().zip(line.iter().flat_map(Line::files)).for_each(|(file, own)| *file = own);
        let launch = Launch {
            argv: &[&job.argv, job.arguments.as_deref().unwrap_or_default()].concat(),
            folder: job.folder.as_deref(),
            files: &files,
            cpu_seconds: Some((margin * job.limits.cpu_seconds).ceil() as u64 + 1),
            stack: job.limits.stack,
            variable: None,
            takes_orphans: false,
        };
        let mut breach = match self.spawner.spawn(&launch)? {
            Ok(pid) => {
                self.processes.adopt(pid);
                None
            }
            Err(code) => Some(Ending::NotStarted(code)),
        };
        line.iter_mut().for_each(Line::hand_over);
        let keep = job.keep.min(job.limits.output as usize);
        let mut stdout = Capture::new(if to_file { 0 } else { keep }, 0);
        let mut stderr = Capture::new(job.stderr_part, job.stderr_part);
        let mut watchdog = Watchdog::new(job, None);
        let buffer = &mut [0; 16 << 10];
        let mut chatter = Chatter::default();
        while breach.is_none() && self.processes.ending.is_none() {
            let patience = watchdog.patience();
            if let Some(line) = &mut line {
                if line.attend(link, &mut self.processes, err_pipe.as_fd(), patience)? {
                    chatter.drain(&mut stderr, &mut err_pipe, buffer);
                }
                breach = line.look(link, &mut watchdog, (&mut self.processes, &self.scratch))?;
                continue;
            }
            let [out, err] = match chatter.pause() {
                Some(pause) => {
                    [self.processes.wait([out_pipe.as_fd()], patience.min(pause))?[0], true]
                }
                None => self.processes.wait([out_pipe.as_fd(), err_pipe.as_fd()], patience)?,
            };
            _ = out && stdout.drain(&mut out_pipe, buffer);
            if err {
                chatter.drain(&mut stderr, &mut err_pipe, buffer);
            }
            breach = match !to_file && stdout.length > job.limits.output {
                true => Some(Ending::TooMuchOutput),
                false => watchdog.look(&mut self.processes, &self.scratch),
            };
        }
        self.processes.end_all();
        line.iter_mut().try_for_each(|line| line.report_output(link))?;
        while stdout.drain(&mut out_pipe, buffer) {}
        while stderr.drain(&mut err_pipe, buffer) {}

        let (output, length) = if to_file {
            self.scratch.read(&job.files.output, keep)?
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
            // The system call filter's stand-in for an abort.
            Ending::Signalled(libc::SIGSYS) => Ending::Signalled(libc::SIGABRT),
            ending => ending,
        };
        let (cut, seconds) = (length > output.len() as u64, cpu_seconds + watchdog.idle_seconds);
        // No job fills it before the watchdog's first look.
        let filled_scratch = watchdog.has_looked() && self.scratch.is_full();
        Ok(Outcome {
            ending,
            output,
            files: Vec::new(),
            cut,
            stderr: stderr.joined(),
            filled_scratch,
            seconds,
            cold: false,
        })
    }
}
