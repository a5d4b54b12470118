//! Holds a running job to its limits.

use std::time::{Duration, Instant};

use super::super::{Ending, Job, Side, Sink};
use super::processes::Processes;
use super::scratch::Scratch;
use super::streams::Streams;

const FIRST_LOOK: Duration = Duration::from_millis(5);
const BETWEEN_LOOKS: Duration = Duration::from_millis(15);

pub struct Watchdog<'a> {
    pub job: &'a Job<'a>,
    /// A warm worker's.
    streams: Option<&'a Streams>,
    started: Instant,
    last_look: Instant,
    next_look: Instant,
    /// What a warm worker had used before this job; known after the first look.
    earlier_cpu_seconds: Option<f64>,
    pub cpu_seconds: f64,
    pub idle_seconds: f64,
    /// With a partner, a rest may be no idling. This is the last one's length, and its processes.
    pub rest: Option<(f64, Vec<i32>)>,
}

impl<'a> Watchdog<'a> {
    pub fn new(job: &'a Job, streams: Option<&'a Streams>) -> Self {
        let now = Instant::now();
        Self {
            job,
            streams,
            started: now,
            last_look: now,
            next_look: now + FIRST_LOOK,
            earlier_cpu_seconds: job.worker.is_none().then_some(0.0),
            cpu_seconds: 0.0,
            idle_seconds: 0.0,
            rest: None,
        }
    }

    pub fn patience(&self) -> Duration {
        self.next_look.saturating_duration_since(Instant::now())
    }

    pub fn has_looked(&self) -> bool {
        self.last_look > self.started
    }

    /// The limit that the job has passed, if it is time to look and there is one.
    pub fn look(&mut self, processes: &mut Processes, scratch: &Scratch) -> Option<Ending> {
        let now = Instant::now();
        if now < self.next_look {
            return None;
        }
        let (usage, limits) = (processes.count(), &self.job.limits);
        let total = usage.cpu_seconds + processes.finished.cpu_seconds;
        self.cpu_seconds =
            self.cpu_seconds.max(total - *self.earlier_cpu_seconds.get_or_insert(total));
        if !usage.busy {
            // If we were kept waiting ourselves, we do not know what the program did meanwhile.
            let seconds = (now - self.last_look).min(2 * BETWEEN_LOOKS).as_secs_f64();
            match self.job.sink {
                Sink::Partner(_) => self.rest = Some((seconds, usage.pids.clone())),
                _ => self.idle_seconds += seconds,
            }
        }
        (self.last_look, self.next_look) = (now, Instant::now() + BETWEEN_LOOKS);
        // Where we cannot see processes, all time looks idle, so there has to be room for load.
        let idle_limit = limits.idle_seconds() * if processes.are_visible() { 1.0 } else { 3.0 };
        // A program's partner has limits of its own, and its time is not the program's.
        let stuck = (now - self.started).as_secs_f64() > 30.0 * limits.cpu_seconds + 30.0
            && self.job.sink != Sink::Partner(Side::Program);
        // A build has one allowance, for work and waiting together.
        let waited = if self.job.sink == Sink::Merged && processes.are_visible() {
            self.idle_seconds
        } else {
            0.0
        };
        if usage.has_too_many_processes() {
            Some(Ending::TooManyProcesses)
        } else if usage.memory > limits.memory {
            Some(Ending::OutOfMemory)
        } else if self.job.sink == Sink::Stdout
            && self.streams.is_some_and(|it| it.output_length() > limits.output)
        {
            Some(Ending::TooMuchOutput)
        } else if let Some(ending) = scratch.overflow(self.job, &usage.pids) {
            Some(ending)
        } else if self.cpu_seconds + waited > limits.cpu_seconds {
            Some(Ending::OutOfTime)
        } else {
            (self.idle_seconds > idle_limit || stuck).then_some(Ending::Idle)
        }
    }
}
