//! The standard streams of a job that has a partner: two pipes, which the checker's cues and our
//! reports stand behind. We hold all their ends, so that no write of a job's ever fails.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufReader, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use super::super::protocol::{self, Cue, Report, Request, Rest};
use super::super::{Ending, Side, Sink};
use super::processes::{Processes, never_block};
use super::scratch::Scratch;
use super::watchdog::Watchdog;

/// How soon a full pipe is tried again.
const RETRY: Duration = Duration::from_micros(300);

/// The keeper's pipes to the checker.
pub struct Link {
    pub requests: BufReader<File>,
    pub replies: File,
}

pub struct Line {
    their_input: PipeReader,
    /// None once the input has ended.
    input: Option<File>,
    their_output: PipeWriter,
    output: PipeReader,
    unsent: VecDeque<u8>,
    is_ending: bool,
    heard: u64,
    said: u64,
    is_stopped: bool,
}

impl Line {
    pub fn new() -> io::Result<Self> {
        let ((their_input, input), (output, their_output)) = (io::pipe()?, io::pipe()?);
        never_block(&input)?;
        never_block(&output)?;
        let input = Some(OwnedFd::from(input).into());
        let (unsent, is_ending, heard, said, is_stopped) = Default::default();
        Ok(Self {
            their_input,
            input,
            their_output,
            output,
            unsent,
            is_ending,
            heard,
            said,
            is_stopped,
        })
    }

    /// The same pipes for a warm worker's next job: empty, and with an input that has not ended.
    pub fn reopened(self) -> io::Result<Self> {
        let Self { mut their_input, their_output, mut output, .. } = self;
        let input = File::options()
            .write(true)
            .open(format!("/proc/self/fd/{}", their_input.as_raw_fd()))?;
        never_block(&input)?;
        never_block(&their_input)?;
        for pipe in [&mut their_input, &mut output] {
            // A worker's leftovers must not keep us here.
            let _ = io::copy(&mut pipe.take(1 << 20), &mut io::sink());
        }
        // The job may have changed these too.
        rustix::io::ioctl_fionbio(&their_input, false)?;
        rustix::io::ioctl_fionbio(&their_output, false)?;
        let (input, (unsent, is_ending, heard, said, is_stopped)) =
            (Some(input), Default::default());
        Ok(Self {
            their_input,
            input,
            their_output,
            output,
            unsent,
            is_ending,
            heard,
            said,
            is_stopped,
        })
    }

    pub fn files(&self) -> [BorrowedFd<'_>; 2] {
        [self.their_input.as_fd(), self.their_output.as_fd()]
    }

    /// Waits a while, passes on what has come, and says whether `other` has data.
    pub fn attend(
        &mut self,
        link: &mut Link,
        processes: &mut Processes,
        other: BorrowedFd,
        patience: Duration,
    ) -> io::Result<bool> {
        let has_cue = !link.requests.buffer().is_empty();
        let patience = match self.unsent.is_empty() {
            _ if has_cue => Duration::ZERO,
            true => patience,
            false => patience.min(RETRY),
        };
        let [cue, output, other] = processes
            .wait([link.requests.get_ref().as_fd(), self.output.as_fd(), other], patience)?;
        if cue || has_cue {
            match protocol::receive(&mut link.requests, &mut Vec::new())? {
                Request::Cue(Cue::Input(bytes)) => {
                    self.heard += bytes.len() as u64;
                    self.unsent.extend(bytes);
                }
                Request::Cue(Cue::EndOfInput) => self.is_ending = true,
                _ => self.is_stopped = true,
            }
        }
        if let Some(input) = self.input.as_mut().filter(|_| !self.unsent.is_empty()) {
            let written = input.write(self.unsent.as_slices().0).unwrap_or(0);
            self.unsent.drain(..written);
        }
        self.input.take_if(|_| self.is_ending && self.unsent.is_empty());
        if output {
            self.report_output(link)?;
        }
        Ok(other)
    }

    /// Whatever the pipe holds now.
    pub fn report_output(&mut self, link: &mut Link) -> io::Result<()> {
        let mut bytes = vec![0; rustix::io::ioctl_fionread(&self.output)? as usize];
        let length = self.output.read(&mut bytes).unwrap_or(0);
        bytes.truncate(length);
        self.said += length as u64;
        if length > 0 { protocol::send(&mut link.replies, &Report::Output(bytes)) } else { Ok(()) }
    }

    /// As [`Watchdog::look`], and tells the checker if the job rests.
    pub fn look(
        &mut self,
        link: &mut Link,
        watchdog: &mut Watchdog,
        (processes, scratch): (&mut Processes, &Scratch),
    ) -> io::Result<Option<Ending>> {
        if self.is_stopped {
            return Ok(Some(Ending::Idle));
        } else if self.said > watchdog.job.limits.output {
            return Ok(Some(Ending::TooMuchOutput));
        }
        let breach = watchdog.look(processes, scratch);
        let Some((seconds, pids)) = watchdog.rest.take() else { return Ok(breach) };
        // In this order: a reader that is seen asleep on an empty pipe has written all that it will.
        let is_drained =
            self.unsent.is_empty() && rustix::io::ioctl_fionread(&self.their_input)? == 0;
        let how = match super::rest::of(&pids) {
            None => return Ok(breach),
            Some(Rest::Reads | Rest::MayRead) if !is_drained || self.input.is_none() => {
                Rest::Sleeps
            }
            Some(how) => how,
        };
        if how == Rest::Sleeps && watchdog.job.sink == Sink::Partner(Side::Interactor) {
            watchdog.idle_seconds += seconds;
        }
        self.report_output(link)?;
        protocol::send(&mut link.replies, &Report::Rests { how, seconds, heard: self.heard })?;
        Ok(breach)
    }
}
