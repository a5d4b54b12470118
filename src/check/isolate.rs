//! From one failure to a fault: repeated, shrunk, confirmed, and given its trigger.

use std::borrow::Cow;
use std::cmp::Reverse;

use anyhow::Result;

use super::cover::Cover;
use super::imitation::Cause;
use super::result::Kind;
use super::runs::{Mode, RunId};
use super::shrink::Shrunk;
use super::trigger::{Candidates, Trigger};
use crate::assignment::LARGE_INPUT;
use crate::assignment::rubric::group_of;
use crate::suite::Case;
use crate::suite::compact::catches;

/// How often a failure must repeat; and how often, once the program is known to be erratic.
const REPEATS: [usize; 2] = [2, 8];
/// How many guesses at a trigger or a cause are tested, and on how many cases each.
const GUESSES: usize = 5;
const TESTS: usize = 6;
const RARITY_SAMPLE: usize = 240;
const FEW_LINES: usize = 12;

#[derive(Default)]
pub struct Fault {
    /// The confirming run, on the simplest input that fails under the full limits.
    pub run: RunId,
    /// A run on the same input that came out differently.
    pub other: Option<RunId>,
    /// The failure that it was shrunk from.
    pub origin: RunId,
    pub is_minimal: bool,
    pub trigger: Trigger,
    /// Whether nearly every run fails that holds the trigger, and one feature is all there is to it.
    pub is_sharp: bool,
    /// The earlier fault that its input turns into when shrinking is free to.
    pub shrinks_to: Option<usize>,
    pub rule: Option<&'static str>,
    /// How the program is imitated, if it can be.
    pub cause: Option<Cause>,
}

impl Fault {
    /// A fault that strikes at random has no rule, and no trigger to avoid.
    pub fn is_avoided(&self) -> bool {
        self.cause.is_none() && !self.is_erratic()
    }

    pub fn is_erratic(&self) -> bool {
        self.other.is_some() && self.rule.is_none() && self.trigger.is_empty()
    }
}

impl<'a> Cover<'a> {
    /// Adds a fault; or, if the failure does not come again, returns the run that stands instead.
    pub fn isolate(&mut self, failure: RunId) -> Result<Option<RunId>> {
        if let Some(passed) = self.repeat(failure)? {
            return self.retract(failure, passed).map(Some);
        }
        let Shrunk { path, last: minimal, is_finished } = self.shrink(failure, &Cover::is_clear)?;
        let (screened, run) = match self.confirm(&path)? {
            Ok(confirmed) => confirmed,
            Err(passed) => return self.retract(failure, passed).map(Some),
        };
        if self.runs.all[run].is_costly() && !self.runs.checker.assignment.rubric().rules.is_empty()
        {
            // What made earlier runs slow was this fault setting in.
            self.runs.patience = 1.0;
        }
        self.runs.trace_all();
        let trigger = self.find_trigger(minimal)?;
        let other = self.other_answer(screened, run)?;
        let candidates = Candidates::new(&self.runs, minimal, &self.triggers());
        let mut fault = Fault {
            run,
            other,
            origin: failure,
            is_minimal: is_finished && screened == minimal,
            is_sharp: candidates.is_sharp(&trigger),
            shrinks_to: None,
            rule: candidates.blame(&trigger),
            trigger,
            cause: None,
        };
        fault.cause = self.find_cause(&fault)?;
        fault.rule = fault.cause.as_ref().map_or(fault.rule, |cause| cause.rule);
        fault.shrinks_to = self.shrinks_to(&fault, minimal)?;
        let input = String::from_utf8_lossy(&self.runs.all[run].case.input);
        let input: String = input.chars().take(200).collect();
        let (rule, spent, is_imitated) = (fault.rule, self.runs.spent, fault.cause.is_some());
        tracing::debug!(?input, trigger = ?fault.trigger.to_string(), rule, is_imitated, spent, "fault");
        self.faults.push(fault);
        Ok(None)
    }

    /// A fresh run that gives another wrong answer than the confirming one did.
    fn other_answer(&mut self, mut screened: RunId, confirming: RunId) -> Result<Option<RunId>> {
        let differs = |cover: &Self, other: RunId| {
            let [one, other] = [confirming, other].map(|id| &cover.runs.all[id]);
            [one, other].iter().all(|run| run.failure == Some(Kind::WrongOutput))
                && one.seen.output != other.seen.output
        };
        if differs(self, screened) && self.runs.all[screened].seen.warm {
            screened = self.runs.rerun(screened, Mode::Fresh)?;
        }
        Ok(differs(self, screened).then_some(screened))
    }

    /// Where no features fit a fault well, shrinking dodges its trigger and finds it again, with
    /// whatever it took to dodge as a new and poor trigger.
    fn shrinks_to(&mut self, fault: &Fault, minimal: RunId) -> Result<Option<usize>> {
        if let Some(known) = self.rests_on(minimal).filter(|_| fault.cause.is_none()) {
            return Ok(Some(known));
        }
        let is_alike = |known: &Fault| {
            known.is_avoided() && self.runs.all[minimal].fails_like(&self.runs.all[known.run])
        };
        let is_doubtful =
            !fault.is_sharp && fault.cause.is_none() && !self.runs.all[minimal].is_costly();
        if !is_doubtful || !self.faults.iter().any(is_alike) {
            return Ok(None);
        }
        let free = self.shrink(minimal, &|_, _| true)?;
        let trace = self.runs.trace(free.last);
        let likeness = |&at: &usize| {
            let facts = self.runs.trace(self.faults[at].run).zip(trace);
            Reverse(facts.map(|(one, other)| one.facts.symmetric_difference(&other.facts).count()))
        };
        let is_held =
            |&at: &usize| self.faults[at].is_avoided() && self.faults[at].trigger.is_in(trace);
        // One feature of another group is reason enough for a fault of its own.
        let is_near = |&at: &usize| {
            fault.trigger.is_pair()
                || self.faults[at].rule.map(group_of) == fault.rule.map(group_of)
        };
        let known = (0..self.faults.len()).filter(is_held).max_by_key(likeness);
        Ok(known.filter(is_near).filter(|_| !fault.trigger.is_in(trace)))
    }

    /// The known mistake that shrinking could not take out of this input, though few inputs show it.
    /// The failure is then that fault's, which the imitation has only nearly right.
    fn rests_on(&self, minimal: RunId) -> Option<usize> {
        let checker = self.runs.checker;
        let catalogue = checker.assignment.model()?.mistakes();
        let case = &*self.runs.all[minimal].case;
        // A later line may undo what the mistake does in the imitation, and not in the program.
        let lines = Vec::from_iter(str::from_utf8(&case.input).ok()?.split_inclusive('\n'));
        let without = |at: usize| {
            Case::graded(checker.assignment, &[&lines[..at], &lines[at + 1..]].concat().concat())
        };
        let shorter = (0..lines.len()).filter(|_| lines.len() <= FEW_LINES).filter_map(without);
        let near = Vec::from_iter(shorter.chain([case.clone()]));
        self.faults.iter().position(|known| {
            let name = known.cause.as_ref().and_then(|cause| cause.mistake);
            catalogue.iter().position(|it| Some(it.name) == name).is_some_and(|mistake| {
                let shows = |case: &&Case| {
                    catches(checker.assignment, checker.comparison.mode, case, mistake)
                };
                let others = checker.suite.test_cases(checker.assignment).take(RARITY_SAMPLE);
                near.iter().any(|case| shows(&case))
                    && others.filter(shows).count() < RARITY_SAMPLE / 8
            })
        })
    }

    /// A run of the same case that passes, if there is one. Waiting for a limit is dear, so that is
    /// done again only where the size of the input could be what takes the time.
    fn repeat(&mut self, failure: RunId) -> Result<Option<RunId>> {
        let first = &self.runs.all[failure];
        let is_sizeable = self.runs.trace(failure).is_none_or(|trace| {
            trace.sizes.iter().any(|size| size.amount >= 2 * size.notable.min(1 << 30))
        });
        let (repeats, mode) = match first.failure {
            Some(Kind::Timeout) if first.seen.is_provisional && is_sizeable => (1, Mode::Fresh),
            _ if first.is_costly() => (0, Mode::Screen),
            _ if first.case.input.len() >= LARGE_INPUT => (1, Mode::Screen),
            _ => (REPEATS[usize::from(self.erratic > 0)], Mode::Screen),
        };
        for _ in 0..repeats {
            let again = self.runs.rerun(failure, mode)?;
            if self.runs.all[again].is_as_predicted() {
                return Ok(Some(again));
            }
        }
        Ok(None)
    }

    /// Draws the conclusion from a failure that did not come again. Returns the case's result.
    fn retract(&mut self, failure: RunId, passed: RunId) -> Result<RunId> {
        let (first, second) = (&self.runs.all[failure], &self.runs.all[passed]);
        tracing::debug!(case = ?first.case.name, kind = ?first.failure, "did not fail again");
        if first.is_costly() {
            self.runs.patience *= if first.seen.is_provisional { 2.0 } else { 1.0 };
        } else if first.seen.warm || second.seen.warm {
            self.runs.doubts += 1;
        } else {
            self.erratic += 1;
            if self.erratic == 1 {
                self.faults.push(Fault {
                    run: failure,
                    other: Some(passed),
                    origin: failure,
                    is_minimal: true,
                    ..Fault::default()
                });
            }
            self.runs.all[failure].is_retracted = true;
            return Ok(failure);
        }
        self.runs.all[failure].is_retracted = true;
        Ok(passed)
    }

    /// The last failure on the path that a plain run repeats, with that run; or else a plain run
    /// that passes the first. Shrinking leads right up to the limit of a stack or a clock.
    pub fn confirm(&mut self, path: &[RunId]) -> Result<Result<(RunId, RunId), RunId>> {
        let mut at = path.len() - 1;
        for tries in 1.. {
            let run = self.runs.rerun(path[at], Mode::Confirm)?;
            if !self.runs.all[run].is_as_predicted() {
                return Ok(Ok((path[at], run)));
            }
            self.runs.all[run].is_retracted = at > 0;
            if at == 0 {
                path[1..].iter().for_each(|&id| self.runs.all[id].is_retracted = true);
                return Ok(Err(run));
            }
            at = if tries < 2 { at / 2 } else { 0 };
        }
        unreachable!("the search ends at the path's first run")
    }

    fn find_trigger(&mut self, minimal: RunId) -> Result<Trigger> {
        let mut tested = Vec::new();
        loop {
            let best = Candidates::new(&self.runs, minimal, &self.triggers()).best();
            if tested.contains(&best) || tested.len() == GUESSES {
                return Ok(best);
            }
            let assignment = self.runs.checker.assignment;
            self.test(&|case| case.trace(assignment).is_some_and(|it| best.is_in(Some(it))))?;
            tested.push(best);
        }
    }

    /// Many mistakes fit one small case, so each has to predict others on which it would show.
    fn find_cause(&mut self, fault: &Fault) -> Result<Option<Cause>> {
        let mut tested: Vec<String> = Vec::new();
        let guesses = self.guess_causes(fault)?;
        while let Some((cause, imitation)) = self.best_cause(fault, &guesses) {
            if tested.contains(&cause.message) || tested.len() == GUESSES {
                self.runs.imitate(imitation.clone());
                return Ok(Some(cause.clone()));
            }
            let known = self.runs.imitation.clone();
            self.test(&|case| imitation.predict(case) != known.predict(case))?;
            tested.push(cause.message.clone());
        }
        Ok(None)
    }

    /// Runs a few small cases for which `is_relevant` holds, if any are left.
    pub fn test(&mut self, is_relevant: &dyn Fn(&Case) -> bool) -> Result<()> {
        let checker = self.runs.checker;
        let is_clear = |case: &&Case| self.is_clear(case.trace(checker.assignment));
        let pool = checker.suite.test_cases(checker.assignment);
        let fresh = pool.filter(|case| !self.runs.has_screened(case)).filter(is_clear);
        let relevant: Vec<&'a Case> =
            fresh.filter(|case| is_relevant(case)).take(3 * TESTS).collect();
        for &case in relevant.iter().step_by(relevant.len().div_ceil(TESTS).max(1)) {
            if !self.runs.is_exhausted() {
                self.runs.screen(&[Cow::Borrowed(case)], &|| {})?;
            }
        }
        Ok(())
    }
}
