//! From one failure to a fault: repeated, shrunk, confirmed, and given its trigger.

use std::collections::HashSet;

use anyhow::Result;

use super::Diagnosis;
use super::shrink::Shrunk;
use super::trigger::Candidates;
use crate::assignment::LARGE_INPUT;
use crate::check::calls::WrongCall;
use crate::check::pattern::Pattern;
use crate::check::runs::{Mode, RunId, Runs};
use crate::check::screen::Slowness;
use crate::result::Kind;
use crate::suite::Case;

/// How often a failure must repeat; and how often, once the program is known to be erratic.
const REPEATS: [usize; 2] = [2, 8];

#[derive(Clone, Default)]
pub struct Fault {
    /// The confirming run, on the simplest input that fails under the full limits.
    pub run: RunId,
    /// A run on the same input that came out differently.
    pub other: Option<RunId>,
    /// The failure that it was shrunk from.
    pub origin: RunId,
    pub is_cut_short: bool,
    pub trigger: Pattern,
    /// Whether other inputs are kept clear of its trigger, as they are unless it can be predicted.
    pub is_avoided: bool,
    /// Whether most runs fail that hold the trigger, and one feature is all there is to it.
    pub is_sharp: bool,
    /// An earlier fault of which it is one more showing.
    pub same_as: Option<usize>,
    /// An earlier fault of the same group that its input shrinks to, if nothing is avoided.
    pub slides_to: Option<usize>,
    pub rule: Option<&'static str>,
    /// Whether a known way of breaking that rule gives this very output.
    pub is_rule_shown: bool,
    /// An index into the catalogue.
    pub mistake: Option<usize>,
    /// What the program does, where that is known.
    pub account: Option<String>,
    /// Whether the mark forgives it as a slip of form.
    pub is_slip: bool,
    pub advice: Vec<String>,
}

impl Fault {
    pub fn of_slowness(runs: &Runs, Slowness { run, seconds }: Slowness) -> Self {
        let rules = || runs.checker.assignment.rubric().rules.iter().filter(|it| it.is_of_size());
        let own = rules().find(|rule| runs.trace(run).is_some_and(|it| it.exercises(rule.name)));
        let account = format!(
            "The program is slow on every input: a middling case takes {seconds:.2} s. {}",
            runs.all[run].seen.account
        );
        let rule = own.or(rules().next()).map(|rule| rule.name);
        Self { run, origin: run, rule, account: Some(account), ..Self::default() }
    }
}

impl Diagnosis<'_> {
    /// Adds a fault, unless the failure does not come again. `hang` has the runs that are like it.
    pub(super) fn isolate(
        &mut self,
        failure: RunId,
        avoided: &[Pattern],
        hang: &[RunId],
    ) -> Result<()> {
        if let Some(passed) = self.repeat(failure)? {
            return self.retract(failure, passed);
        }
        let Shrunk { mut path, is_finished } =
            self.shrink(failure, avoided, &|it, id| it.fails_as(id, failure))?;
        // Calls that only keep a script clear of known triggers have no part in its fault.
        let last = path[path.len() - 1];
        let is_padded = !avoided.is_empty() && !self.runs.all[last].is_costly();
        if let Some(call) = self.wrong_call(last).filter(|_| is_padded) {
            let is_same = |it: &Self, id| {
                it.fails_as(id, failure) && it.wrong_call(id).as_ref() == Some(&call)
            };
            path.extend(&self.shrink(last, &[], &is_same)?.path[1..]);
        }
        let waited_out = hang.iter().copied().find(|&id| self.runs.all[id].mode == Mode::Confirm);
        let (screened, run) =
            match self.confirm(&path, waited_out, &|it, id| !it.is_predicted[id])? {
                Ok(confirmed) => confirmed,
                Err(passed) => return self.retract(failure, passed),
            };
        let (minimal, other) = (path[path.len() - 1], self.other_answer(screened, run)?);
        let candidates = Candidates::of_failure(self, minimal, avoided);
        let trigger = candidates.best();
        let mut fault = Fault {
            run,
            other,
            origin: if screened == run { run } else { failure },
            is_cut_short: !is_finished || screened != minimal,
            is_sharp: candidates.is_sharp(&trigger),
            rule: candidates.blame(&trigger).or_else(|| self.rule_of_call(run)),
            trigger,
            is_avoided: true,
            ..Fault::default()
        };
        self.imitate(&mut fault)?;
        if fault.mistake.is_none() {
            self.tell_unforgiven_slip(&mut fault);
            self.trace_back(&mut fault, minimal)?;
        }
        let input: String =
            String::from_utf8_lossy(&self.runs.all[run].case.input).chars().take(200).collect();
        let (trigger, seconds) = (fault.trigger.to_string(), self.runs.seconds);
        tracing::debug!(
            ?input,
            ?trigger,
            fault.rule,
            fault.is_sharp,
            fault.mistake,
            fault.same_as,
            fault.slides_to,
            seconds,
            "fault"
        );
        self.faults.push(fault);
        Ok(())
    }

    fn wrong_call(&self, id: RunId) -> Option<WrongCall> {
        let run = &self.runs.all[id];
        self.runs.checker.first_wrong_call(&run.case, &run.seen.output)
    }

    /// That of the function whose call goes wrong, or else the only one that the script exercises.
    fn rule_of_call(&self, id: RunId) -> Option<&'static str> {
        let own = self.wrong_call(id)?.rule;
        let (rules, trace) = (self.runs.checker.assignment.rubric().rules, self.runs.trace(id)?);
        let exercised =
            Vec::from_iter(rules.iter().map(|it| it.name).filter(|it| trace.exercises(it)));
        exercised.iter().copied().find(|it| *it == own || exercised.len() == 1)
    }

    /// One output for every input is one fault, whichever rules it then breaks.
    pub(super) fn add_fixed_answer(&mut self, cases: &[&Case]) -> Result<()> {
        let all = &self.runs.all;
        let ids = Vec::from_iter(cases.iter().filter_map(|case| self.runs.result(case)));
        let Some(first) = ids.first().map(|&id| &all[id]) else { return Ok(()) };
        let is_same = |&id: &RunId| {
            all[id].seen.failure.is_none() && all[id].seen.output == first.seen.output
        };
        let failed = Vec::from_iter(ids.iter().copied().filter(|&id| self.is_open(id)));
        let answers =
            HashSet::<&[u8]>::from_iter(failed.iter().map(|&id| &all[id].case.expected[..]));
        let is_due = self.faults.is_empty()
            && !self.runs.checker.is_dialogue()
            && answers.len() > 1
            && ids.iter().all(is_same);
        let Some(origin) =
            failed.into_iter().filter(|_| is_due).min_by_key(|&id| all[id].case.bulk())
        else {
            return Ok(());
        };
        let output = if first.seen.output.is_empty() { "nothing" } else { "the same" };
        self.isolate(origin, &[], &[])?;
        if let Some(fault) = self.faults.last_mut().filter(|it| it.other.is_none()) {
            let account =
                Some(format!("The program writes {output} for every input that it was given."));
            *fault = Fault {
                trigger: Pattern::default(),
                is_avoided: true,
                mistake: None,
                account,
                ..fault.clone()
            };
            self.mistakes.clear();
            self.is_predicted.clear();
        }
        self.catch_up(self.is_predicted.len())
    }

    pub(super) fn fails_as(&self, id: RunId, failure: RunId) -> bool {
        !self.is_predicted[id] && self.runs.all[id].fails_like(&self.runs.all[failure])
    }

    /// A fresh run that gives another wrong answer than the confirming one did.
    fn other_answer(&mut self, mut screened: RunId, confirming: RunId) -> Result<Option<RunId>> {
        let differs = |runs: &Runs, other: RunId| {
            let [one, other] = [confirming, other].map(|id| &runs.all[id]);
            [one, other].iter().all(|run| run.failure == Some(Kind::WrongOutput))
                && one.seen.output != other.seen.output
                // Where both sides talk at once, chance decides the order of their lines.
                && !runs.checker.is_dialogue()
        };
        if differs(&self.runs, screened) && self.runs.all[screened].seen.warm {
            screened = self.rerun(screened, Mode::Fresh)?;
        }
        Ok(differs(&self.runs, screened).then_some(screened))
    }

    /// A run of the same case that passes, if there is one.
    fn repeat(&mut self, failure: RunId) -> Result<Option<RunId>> {
        let first = &self.runs.all[failure];
        let repeats = match first.case.input.len() >= LARGE_INPUT && self.erratic.is_empty() {
            _ if first.is_costly() || self.is_out_of_time() => 0,
            true => 1,
            false => REPEATS[usize::from(!self.erratic.is_empty())],
        };
        for _ in 0..repeats {
            let again = self.rerun(failure, Mode::Screen)?;
            if self.is_predicted[again] {
                return Ok(Some(again));
            }
        }
        Ok(None)
    }

    /// A failure that did not come again stands, unless the clock or a warm worker accounts for it.
    pub(super) fn retract(&mut self, failure: RunId, passed: RunId) -> Result<()> {
        let (first, second) = (&self.runs.all[failure], &self.runs.all[passed]);
        tracing::debug!(case = ?first.case.name, kind = ?first.failure, "did not fail again");
        let is_excused = match (first.seen.warm, second.seen.warm) {
            _ if first.is_costly() => true,
            (false, _) => false,
            // It failed time and again, but only warm.
            (true, false) => true,
            (true, true) => self.erratic.is_empty() && self.runs.is_due_to_worker(failure)?,
        };
        if is_excused {
            self.runs.doubts += usize::from(!first.is_costly());
            self.runs.all[failure].is_retracted = true;
            self.runs.settle_in_full(passed);
            return Ok(());
        }
        self.erratic.insert(failure);
        if self.erratic_fault().is_none() {
            self.faults.push(Fault {
                run: failure,
                other: Some(passed),
                origin: failure,
                ..Fault::default()
            });
        }
        Ok(())
    }

    pub(super) fn erratic_fault(&self) -> Option<usize> {
        self.faults.iter().position(|fault| self.erratic.contains(&fault.run))
    }

    /// The last failure on the path that a plain run repeats, with that run; or else a plain run
    /// that passes the first. Shrinking leads right up to the limit of a stack or a clock.
    pub(super) fn confirm(
        &mut self,
        path: &[RunId],
        waited_out: Option<RunId>,
        fails: &dyn Fn(&Self, RunId) -> bool,
    ) -> Result<Result<(RunId, RunId), RunId>> {
        let mut places = vec![path.len() - 1, (path.len() - 1) / 2, 0];
        places.dedup();
        for at in places {
            if self.runs.all[path[at]].mode == Mode::Confirm {
                return Ok(Ok((path[at], path[at])));
            }
            let run = self.rerun(path[at], Mode::Confirm)?;
            match waited_out {
                _ if fails(self, run) => return Ok(Ok((path[at], run))),
                Some(known) => return Ok(Ok((known, known))),
                None => self.runs.all[run].is_retracted = at > 0,
            }
        }
        path[1..].iter().for_each(|&id| self.runs.all[id].is_retracted = true);
        Ok(Err(self.runs.all.len() - 1))
    }
}
