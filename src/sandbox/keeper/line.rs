//! The standard streams of a job that has a partner: two pipes, which the checker's cues and our
//! reports stand behind. We hold their reading ends, so that no write ever fails.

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
    /// None once a fresh process has it, so that we see when that closes it.
    their_output: Option<PipeWriter>,
    output: PipeReader,
    talk: Talk,
}

/// What has passed in one job.
#[derive(Default)]
struct Talk {
    unsent: VecDeque<u8>,
    heard: u64,
    said: u64,
    is_input_ending: bool,
    is_output_closed: bool,
    is_stopped: bool,
}

impl Line {
    pub fn new() -> io::Result<Self> {
        let ((their_input, input), (output, their_output)) = (io::pipe()?, io::pipe()?);
        never_block(&input)?;
        never_block(&output)?;
        let (input, their_output) = (Some(OwnedFd::from(input).into()), Some(their_output));
        Ok(Self { their_input, input, their_output, output, talk: Talk::default() })
    }

    /// The same pipes for a warm worker's next job: empty, and with an input that has not ended.
    pub fn reopened(mut self) -> io::Result<Self> {
        let path = format!("/proc/self/fd/{}", self.their_input.as_raw_fd());
        let input = File::options().write(true).open(path)?;
        never_block(&input)?;
        never_block(&self.their_input)?;
        for pipe in [&mut self.their_input, &mut self.output] {
            // A worker's leftovers must not keep us here.
            let _ = io::copy(&mut pipe.take(1 << 20), &mut io::sink());
        }
        // The job shares this flag with us, and may have changed it too.
        self.files().try_for_each(|file| rustix::io::ioctl_fionbio(file, false))?;
        Ok(Self { input: Some(input), talk: Talk::default(), ..self })
    }

    /// Its standard input and output.
    pub fn files(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        [self.their_input.as_fd()].into_iter().chain(self.their_output.as_ref().map(AsFd::as_fd))
    }

    pub fn hand_over(&mut self) {
        self.their_output = None;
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
        let patience = match self.talk.unsent.is_empty() {
            _ if has_cue => Duration::ZERO,
            true => patience,
            false => patience.min(RETRY),
        };
        let watched = if self.talk.is_output_closed { other } else { self.output.as_fd() };
        let [cue, output, other] =
            processes.wait([link.requests.get_ref().as_fd(), watched, other], patience)?;
        if cue || has_cue {
            match protocol::receive(&mut link.requests, &mut Vec::new())? {
                Request::Cue(Cue::Input(bytes)) => {
                    self.talk.heard += bytes.len() as u64;
                    self.talk.unsent.extend(bytes);
                }
                Request::Cue(Cue::EndOfInput) => self.talk.is_input_ending = true,
                _ => self.talk.is_stopped = true,
            }
        }
        if let Some(input) = self.input.as_mut().filter(|_| !self.talk.unsent.is_empty()) {
            let written = input.write(self.talk.unsent.as_slices().0).unwrap_or(0);
            self.talk.unsent.drain(..written);
        }
        self.input.take_if(|_| self.talk.is_input_ending && self.talk.unsent.is_empty());
        if output {
            self.report_output(link)?;
        }
        Ok(other)
    }

    /// Whatever the pipe holds now.
    pub fn report_output(&mut self, link: &mut Link) -> io::Result<()> {
        let mut bytes = vec![0; rustix::io::ioctl_fionread(&self.output)? as usize + 1];
        let read = self.output.read(&mut bytes);
        self.talk.is_output_closed = matches!(read, Ok(0));
        let length = read.unwrap_or(0);
        bytes.truncate(length);
        self.talk.said += length as u64;
        if length > 0 { protocol::send(&mut link.replies, &Report::Output(bytes)) } else { Ok(()) }
    }

    /// As [`Watchdog::look`], and tells the checker if the job rests.
    pub fn look(
        &mut self,
        link: &mut Link,
        watchdog: &mut Watchdog,
        (processes, scratch): (&mut Processes, &Scratch),
    ) -> io::Result<Option<Ending>> {
        if self.talk.is_stopped {
            return Ok(Some(Ending::Idle));
        } else if self.talk.said > watchdog.job.limits.output {
            return Ok(Some(Ending::TooMuchOutput));
        }
        let breach = watchdog.look(processes, scratch);
        let Some((seconds, pids)) = watchdog.rest.take() else { return Ok(breach) };
        // In this order: a reader that is seen asleep on an empty pipe has written all that it will.
        let is_drained =
            self.talk.unsent.is_empty() && rustix::io::ioctl_fionread(&self.their_input)? == 0;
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
        // Told only now, since an output also closes just before its process is seen to end.
        // A program's stays open, as under Kattis, so that closing it does not hide a crash or a hang.
        if self.talk.is_output_closed && watchdog.job.sink == Sink::Partner(Side::Interactor) {
            protocol::send(&mut link.replies, &Report::EndOfOutput)?;
        }
        protocol::send(&mut link.replies, &Report::Rests { how, seconds, heard: self.talk.heard })?;
        Ok(breach)
    }
}
