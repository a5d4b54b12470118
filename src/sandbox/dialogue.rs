//! Two jobs that talk to each other, each in its own keeper. All that they say passes through here.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::{Deserialize, Serialize};

use super::protocol::{self, CHUNK, Cue, Reply, Report, Request, Rest};
use super::runner::{GONE, TRIES, stopped_by};
use super::{Ending, Job, Outcome, Runner};

/// How long both sides must wait before that counts as a deadlock, if one of them has other threads.
const DOUBT_SECONDS: f64 = 0.4;
/// How long a program may take to end by itself once its verdict is settled. Stopping it costs a warm worker.
const PARTING: Duration = Duration::from_millis(40);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Side {
    Program,
    Interactor,
}

/// It gets all that is said until one side ends.
pub trait Listener: Default {
    fn hear(&mut self, side: Side, bytes: &[u8]);
}

pub struct Conversation<L> {
    pub said: L,
    pub program: Outcome,
    pub interactor: Outcome,
    /// The one that ended, or was stopped, while the other was still there.
    pub first: Side,
}

/// One job, as far as we have heard of it.
struct Party<'r> {
    runner: &'r mut Runner,
    cues: VecDeque<Cue>,
    /// Bytes of input that were meant for it.
    told: u64,
    has_whole_input: bool,
    /// Since it last wrote or got anything: how it rests, and how long it has so far.
    rest: Option<(Rest, f64)>,
    ended: Option<Reply<Outcome>>,
}

impl Party<'_> {
    fn end_input(&mut self) {
        if !std::mem::replace(&mut self.has_whole_input, true) {
            self.cues.push_back(Cue::EndOfInput);
        }
    }

    fn waits_for_input(&self) -> bool {
        let needed = |how| match how {
            Rest::Reads => 0.0,
            Rest::MayRead => DOUBT_SECONDS,
            Rest::Sleeps | Rest::Unknown => f64::INFINITY,
        };
        !self.has_whole_input && self.rest.is_some_and(|(how, seconds)| seconds >= needed(how))
    }
}

struct Relay<'r> {
    /// By side.
    parties: [Party<'r>; 2],
    first: Option<Side>,
    idle_seconds: f64,
    /// Why we have stopped the program.
    breach: Option<Ending>,
    parting_ends: Option<Instant>,
}

/// Both jobs have a partner as their sink. An interactor that ends
/// with another status than `go_on` has settled the matter, so the program is not waited for.
pub fn converse<L: Listener>(
    (program, own_job): (&mut Runner, &Job),
    (interactor, other_job): (&mut Runner, &Job),
    go_on: i32,
) -> Result<Conversation<L>> {
    for _ in 0..TRIES {
        let mut said = L::default();
        let parties = [&mut *program, &mut *interactor].map(|runner| Party {
            runner,
            cues: VecDeque::new(),
            told: 0,
            has_whole_input: false,
            rest: None,
            ended: None,
        });
        let mut relay =
            Relay { parties, first: None, idle_seconds: 0.0, breach: None, parting_ends: None };
        if relay.run([own_job, other_job], go_on, &mut said).is_err() {
            program.reconnect()?;
            interactor.reconnect()?;
            continue;
        }
        let [Some(own), Some(other)] = relay.parties.map(|party| party.ended) else { bail!(GONE) };
        let (mut own, other) = match (own, other) {
            (Ok(own), Ok(other)) => (own, other),
            (Err(error), _) | (_, Err(error)) => bail!("the sandbox failed: {error}"),
        };
        if [&own, &other].iter().all(|it| stopped_by(it) != Some(libc::SIGKILL)) {
            own.ending = relay.breach.filter(|_| own.ending == Ending::Idle).unwrap_or(own.ending);
            own.seconds += relay.idle_seconds;
            let first = relay.first.unwrap_or(Side::Program);
            return Ok(Conversation { said, program: own, interactor: other, first });
        }
    }
    bail!(
        "a dialogue was broken off {TRIES} times in a row, not by the checker; the machine may be out of memory"
    )
}

impl Relay<'_> {
    fn run(&mut self, jobs: [&Job; 2], go_on: i32, said: &mut impl Listener) -> io::Result<()> {
        for (party, job) in self.parties.iter_mut().zip(jobs) {
            protocol::send(&mut party.runner.keeper.requests, &Request::Run(Cow::Borrowed(job)))?;
        }
        let mut buffer = Vec::new();
        while self.parties.iter().any(|party| party.ended.is_none()) {
            let ready = self.wait()?;
            for side in [Side::Program, Side::Interactor] {
                let (party, (has_report, has_room)) =
                    (&mut self.parties[side as usize], ready[side as usize]);
                if let Some(cue) = has_room.then(|| party.cues.pop_front()).flatten() {
                    protocol::send(&mut party.runner.keeper.requests, &Request::Cue(cue))?;
                }
                if !has_report {
                    continue;
                }
                match protocol::receive(&mut party.runner.keeper.replies, &mut buffer)? {
                    Report::Output(bytes) => {
                        if self.first.is_none() {
                            said.hear(side, &bytes);
                        }
                        self.pass_on(side, &bytes);
                    }
                    Report::EndOfOutput => self.parties[1 - side as usize].end_input(),
                    Report::Rests { how, seconds, heard } => {
                        let so_far = party.rest.map_or(0.0, |it| it.1);
                        let has_heard_all = heard == party.told || how == Rest::Sleeps;
                        party.rest = has_heard_all.then_some((how, so_far + seconds));
                        self.judge_rest(side, seconds, jobs[0]);
                    }
                    Report::Ended(outcome) => self.end(side, outcome, go_on),
                }
            }
            if self.parting_ends.take_if(|end| *end <= Instant::now()).is_some() {
                self.stop(Side::Program);
            }
        }
        Ok(())
    }

    /// For each side: whether its keeper has a report, and whether it can take a cue. A cue is
    /// written only where there is room, since a keeper may itself be waiting to be heard.
    fn wait(&self) -> io::Result<[(bool, bool); 2]> {
        let when = |is_due: bool, flag| if is_due { flag } else { PollFlags::empty() };
        let mut watched = Vec::from_iter(self.parties.iter().flat_map(|party| {
            let (keeper, is_live) = (&party.runner.keeper, party.ended.is_none());
            [
                PollFd::new(keeper.replies.get_ref(), when(is_live, PollFlags::IN)),
                PollFd::new(
                    &keeper.requests,
                    when(is_live && !party.cues.is_empty(), PollFlags::OUT),
                ),
            ]
        }));
        let is_buffered = |party: &Party| !party.runner.keeper.replies.buffer().is_empty();
        let most = match self.parties.iter().any(is_buffered) {
            true => Some(Timespec::default()),
            false => self.parting_ends.and_then(|_| Timespec::try_from(PARTING / 4).ok()),
        };
        match poll(&mut watched, most.as_ref()) {
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let has_event = |at: usize| !watched[at].revents().is_empty();
        Ok([0, 1]
            .map(|at| (has_event(2 * at) || is_buffered(&self.parties[at]), has_event(2 * at + 1))))
    }

    fn pass_on(&mut self, from: Side, bytes: &[u8]) {
        self.parties.iter_mut().for_each(|party| party.rest = None);
        let other = &mut self.parties[1 - from as usize];
        if other.ended.is_none() {
            other.told += bytes.len() as u64;
            other.cues.extend(bytes.chunks(CHUNK).map(|chunk| Cue::Input(chunk.into())));
        }
    }

    /// A program is idle only while it is its own turn. The interactor's keeper times that one's sleep.
    fn judge_rest(&mut self, side: Side, seconds: f64, job: &Job) {
        let [own, other] = &self.parties;
        let is_turn = other.ended.is_some() || other.rest.is_some_and(|it| it.0 != Rest::Sleeps);
        if side == Side::Program && is_turn {
            self.idle_seconds += seconds;
        }
        let is_stuck = own.waits_for_input() && other.waits_for_input();
        // Where nothing can be seen, all time looks idle, so there has to be room for load.
        let is_blind = own.rest.is_some_and(|it| it.0 == Rest::Unknown);
        let is_idle =
            self.idle_seconds > job.limits.idle_seconds() * if is_blind { 3.0 } else { 1.0 };
        if self.breach.is_none()
            && own.ended.is_none()
            && (is_stuck && self.first.is_none() || is_idle)
        {
            self.breach = Some(if is_stuck { Ending::Deadlock } else { Ending::Idle });
            self.first.get_or_insert(Side::Program);
            self.stop(Side::Program);
        }
    }

    fn end(&mut self, side: Side, outcome: Reply<Outcome>, go_on: i32) {
        let ending = outcome.as_ref().map_or(Ending::Undecided, |it| it.ending);
        let party = &mut self.parties[side as usize];
        (party.ended, party.rest) = (Some(outcome), None);
        self.first.get_or_insert(side);
        match (side, ending) {
            // What an interactor makes of a program that we have stopped says nothing of either.
            (Side::Program, Ending::Exited(_) | Ending::Signalled(_)) => {}
            (Side::Program, _) => return self.stop(Side::Interactor),
            (Side::Interactor, Ending::Exited(status)) if status == go_on => {}
            (Side::Interactor, _) => self.parting_ends = Some(Instant::now() + PARTING),
        }
        self.parties[1 - side as usize].end_input();
    }

    fn stop(&mut self, side: Side) {
        self.parties[side as usize].cues = [Cue::Stop].into();
    }
}
