//! The loop that covers a program's failures with faults.
//!
//! The smallest failure that nothing explains is isolated as a new fault. A failure is explained if
//! the imitation predicts it, or if its case passes once the known triggers are taken out of it.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Result;

use super::isolate::Fault;
use super::runs::{Mode, RunId, Runs};
use super::subject::Subject;
use super::trigger::{self, Trigger};
use super::{Checker, Observer, Progress};
use crate::assignment::LARGE_INPUT;
use crate::assignment::trace::Trace;
use crate::parallel;
use crate::suite::{Case, Origin};

const MAX_ISOLATIONS: usize = 48;
/// Cases are steered this many at a time, around all the triggers that are known by then.
const BATCH: usize = 96;
/// How many warm passes are run again in a fresh process; and how many once one has disagreed.
const SAMPLES: [usize; 2] = [6, 150];
/// If fewer than one in this many of a seed's own cases show a new fault, other seeds may miss it.
const RARE: usize = 20;

/// One case of the suite.
pub struct Item<'a> {
    pub case: &'a Case,
    index: usize,
    /// None if it was skipped.
    pub result: Option<RunId>,
    /// Its run with the known triggers taken out, or else its result.
    latest: Option<RunId>,
    is_settled: bool,
}

pub struct Cover<'a> {
    pub runs: Runs<'a>,
    pub items: Vec<Item<'a>>,
    pub faults: Vec<Fault>,
    /// The marks rest on this many of the first faults, and this many of the first runs.
    pub marked: (usize, usize),
    /// How many failures did not come again.
    pub erratic: usize,
    /// How many failures were never looked into.
    pub unexamined: usize,
    /// Faults whose triggers are not avoided for the moment.
    pub set_aside: Vec<usize>,
    isolations: usize,
    steered: usize,
    observer: Observer<'a>,
}

impl<'a> Cover<'a> {
    pub fn new(checker: &'a Checker<'a>, subject: &'a dyn Subject, observer: Observer<'a>) -> Self {
        let item =
            |(index, case)| Item { case, index, result: None, latest: None, is_settled: false };
        let mut items: Vec<Item> = checker.suite.cases.iter().enumerate().map(item).collect();
        items.sort_by_cached_key(|item| (item.case.origin == Origin::Seed, item.case.bulk()));
        let (runs, faults, marked) = (Runs::new(checker, subject), Vec::new(), (0, 0));
        Self {
            runs,
            items,
            faults,
            marked,
            erratic: 0,
            unexamined: 0,
            set_aside: Vec::new(),
            isolations: 0,
            steered: 0,
            observer,
        }
    }

    /// The cases that every seed has come first, so that the seed has no bearing on the marks.
    pub fn run(&mut self) -> Result<()> {
        let fixed = self.items.partition_point(|item| item.case.origin != Origin::Seed);
        self.screen(0..fixed)?;
        self.sample_warm_passes()?;
        self.cover(0..fixed)?;
        self.try_suspects()?;
        self.try_hidden_rules()?;
        self.marked = (self.faults.len(), self.runs.all.len());
        self.screen(fixed..self.items.len())?;
        self.cover(fixed..self.items.len())?;
        let shows_late_fault = |item: &&Item| {
            let failed = item.result.filter(|&id| self.runs.all[id].failure.is_some());
            let mut late = self.faults[self.marked.0..].iter();
            late.any(|fault| failed.is_some_and(|id| fault.trigger.is_in(self.runs.trace(id))))
        };
        let seeded = &self.items[fixed..];
        if RARE * seeded.iter().filter(shows_late_fault).count() > seeded.len() {
            self.marked = (self.faults.len(), self.runs.all.len());
        }
        Ok(())
    }

    /// For each of the suite's cases that ran, in its order.
    pub fn passed(&self) -> Vec<Option<bool>> {
        let mut passed = vec![None; self.items.len()];
        for item in &self.items {
            passed[item.index] = item.result.map(|id| self.runs.all[id].failure.is_none());
        }
        passed
    }

    /// Of the faults that cannot be imitated.
    pub fn triggers(&self) -> Vec<&Trigger> {
        let known = self.faults.iter().enumerate().filter(|(at, _)| !self.set_aside.contains(at));
        known.filter(|(_, fault)| fault.is_avoided()).map(|(_, fault)| &fault.trigger).collect()
    }

    /// Whether the case holds the trigger of a fault that ends at a limit. A program that is scored
    /// by its cases has a right to all of them, but for those of a group that it has lost.
    pub fn would_hang(&self, case: &Case) -> bool {
        let assignment = self.runs.checker.assignment;
        let mut hangs = self.faults.iter().filter(|fault| self.runs.all[fault.run].is_costly());
        if let Some(scoring) = assignment.scoring() {
            let costly = self
                .items
                .iter()
                .filter(|it| it.result.is_some_and(|id| self.runs.all[id].is_costly()));
            let mut lost = costly.filter_map(|item| scoring.falls_with(&item.case.name));
            return lost.any(|group| Some(group) == scoring.falls_with(&case.name));
        }
        !assignment.rubric().rules.is_empty()
            && hangs.any(|fault| fault.trigger.is_in(case.trace(assignment)))
    }

    /// Only a program that is known to be wrong is spared any case.
    pub fn is_cut_short(&self) -> bool {
        self.runs.is_exhausted()
            && !self.faults.is_empty()
            && self.runs.checker.assignment.scoring().is_none()
    }

    /// A run that ends at a limit is looked into at once, so that its like can be skipped.
    fn screen(&mut self, mut left: std::ops::Range<usize>) -> Result<()> {
        while !left.is_empty() && !self.is_cut_short() {
            let due =
                Vec::from_iter(left.clone().filter(|&at| !self.would_hang(self.items[at].case)));
            let cases = Vec::from_iter(due.iter().map(|&at| Cow::Borrowed(self.items[at].case)));
            let (done, observer) = (AtomicUsize::new(left.end - due.len()), self.observer);
            let count = || observer(Progress::Cases(done.fetch_add(1, Relaxed) + 1));
            let ids = self.runs.screen(&cases, &count)?;
            for (&at, &id) in due.iter().zip(&ids) {
                (self.items[at].result, self.items[at].latest) = (Some(id), Some(id));
            }
            let Some((&at, &id)) = due.iter().zip(&ids).next_back() else { break };
            if self.runs.all[id].is_costly() {
                self.explain(at)?;
            }
            left.start = at + 1;
        }
        Ok(())
    }

    fn sample_warm_passes(&mut self) -> Result<()> {
        let passes = self.items.iter().enumerate().filter_map(|(at, item)| {
            let run = &self.runs.all[item.result?];
            (run.seen.warm && run.failure.is_none()).then_some(at)
        });
        let passes: Vec<usize> = passes.collect();
        let sample = match self.runs.doubts > 0 && self.faults.is_empty() {
            true if self.runs.subject.starts_cheaply() => usize::MAX,
            is_in_doubt => SAMPLES[usize::from(is_in_doubt)],
        };
        for &at in passes.iter().step_by(passes.len().div_ceil(sample).max(1)) {
            let fresh = self.runs.run(Cow::Borrowed(self.items[at].case), Mode::Fresh)?;
            if self.runs.all[fresh].failure.is_some() {
                tracing::debug!(case = ?self.items[at].case.name, "passes warm, but fails fresh");
                self.runs.doubts = usize::MAX / 2;
                self.items[at] = Item {
                    result: Some(fresh),
                    latest: Some(fresh),
                    is_settled: false,
                    ..self.items[at]
                };
                return self.explain(at);
            }
        }
        Ok(())
    }

    fn cover(&mut self, range: std::ops::Range<usize>) -> Result<()> {
        let doubts = self.runs.doubts;
        for batch in Vec::from_iter(range).chunks(BATCH) {
            self.steer(batch)?;
            batch.iter().try_for_each(|&at| self.explain(at))?;
        }
        if doubts == 0 && self.runs.doubts > 0 && self.faults.is_empty() {
            self.sample_warm_passes()?;
        }
        Ok(())
    }

    /// The item's case as it last failed or was skipped; none if nothing is left to explain.
    fn unexplained(&self, at: usize) -> Option<&Case> {
        let item = Some(&self.items[at]).filter(|item| !item.is_settled)?;
        let Some(run) = item.latest.map(|id| &self.runs.all[id]) else { return Some(item.case) };
        (!run.is_as_predicted()).then_some(&run.case)
    }

    /// Whether an input with this trace holds no known trigger.
    pub fn is_clear(&self, trace: Option<&Trace>) -> bool {
        trace.is_none() || !self.triggers().iter().any(|trigger| trigger.is_in(trace))
    }

    fn holds_trigger(&self, case: &Case) -> bool {
        !self.is_clear(case.trace(self.runs.checker.assignment))
    }

    /// Runs each of these items that holds a known trigger again, without it.
    fn steer(&mut self, batch: &[usize]) -> Result<()> {
        let (checker, triggers) = (self.runs.checker, self.triggers());
        let held = batch.iter().filter_map(|&at| Some((at, self.unexplained(at)?)));
        let held: Vec<_> = held.filter(|(_, case)| self.holds_trigger(case)).collect();
        // Large cases are few, and each has its own kind of size.
        let is_spared = |case: &Case| match case.input.len() >= LARGE_INPUT {
            true => self.is_cut_short(),
            false => self.steered >= checker.assignment.steering().cases,
        };
        let held: Vec<_> = held.into_iter().map(|(at, case)| (at, case, is_spared(case))).collect();
        let steered = parallel::map(&held, checker.jobs, |&(at, case, is_cut)| {
            (
                at,
                (!is_cut).then(|| trigger::take_out(checker.assignment, case, &triggers)).flatten(),
            )
        });
        self.steered += steered.len();
        let mut due = Vec::new();
        for (at, case) in steered {
            self.items[at].is_settled = case.is_none();
            due.extend(case.map(|case| (at, Cow::Owned(case))));
        }
        let (places, cases): (Vec<usize>, Vec<Cow<Case>>) = due.into_iter().unzip();
        for (at, id) in places.into_iter().zip(self.runs.screen(&cases, &|| {})?) {
            self.items[at].latest = Some(id);
        }
        Ok(())
    }

    fn explain(&mut self, at: usize) -> Result<()> {
        while let Some(case) = self.unexplained(at) {
            let latest = self.items[at].latest;
            let is_waiting = latest.is_none_or(|id| self.runs.all[id].is_costly());
            if self.is_cut_short() && is_waiting {
                self.items[at].is_settled = true;
            } else if self.holds_trigger(case) {
                self.steer(&[at])?;
            } else if let Some(failure) = latest.filter(|&id| !self.is_like_a_blind_fault(id)) {
                self.look_into(at, failure)?;
            } else {
                self.items[at].is_settled = true;
            }
        }
        Ok(())
    }

    /// Where nothing is known of an input's structure, only the kind of failure tells faults apart.
    fn is_like_a_blind_fault(&self, id: RunId) -> bool {
        let mut unknown = self.faults.iter().filter(|fault| fault.is_avoided());
        self.runs.trace(id).is_none()
            && unknown.any(|fault| self.runs.all[id].fails_like(&self.runs.all[fault.run]))
    }

    fn look_into(&mut self, at: usize, failure: RunId) -> Result<()> {
        let instead = if !self.runs.is_trusted(&self.runs.all[failure]) {
            self.runs.screen(&[self.runs.all[failure].case.clone()], &|| {})?.pop()
        } else if self.isolations >= MAX_ISOLATIONS && !self.faults.is_empty() {
            (self.unexamined, self.items[at].is_settled) = (self.unexamined + 1, true);
            None
        } else {
            (self.observer)(Progress::Shrinking);
            let instead = self.isolate(failure)?;
            self.isolations += usize::from(instead.is_none());
            self.items[at].is_settled = instead.is_some();
            instead
        };
        let item = &mut self.items[at];
        if item.result == Some(failure) {
            item.result = instead.or(item.result);
        }
        item.latest = instead.or(item.latest);
        Ok(())
    }
}
