//! Gives every case a result, small cases first, and skips one only to stop waiting for limits.

mod hangs;
mod pace;

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Result;

use super::runs::{MAX_DOUBTS, Mode, RunId, Runs};
use super::{Observer, Progress};
use crate::assignment::LARGE_INPUT;
use crate::mark::Sheet;
use crate::suite::{Case, Origin};
use hangs::Hang;
pub use pace::Slowness;

/// How many runs may be stopped at the short limit. One at the full limit counts for several.
const WAITS: usize = 100;
const FULL_WAIT: usize = 5;
/// How many kinds of hang are given the full limit; the first after this many short waits at most.
const CONFIRMED: usize = 3;
const UNCONFIRMED: usize = 8;
/// How many warm passes are run again in a fresh process; and how many once one has disagreed.
const SAMPLES: [usize; 2] = [6, 150];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Status {
    Ran(RunId),
    /// It would end at a limit, as others like it did.
    Foretold,
    /// There was no time left for it.
    Spared,
}

pub struct Screening<'a> {
    /// Those that the mark rests on, with the bare ones once a case has failed; then the seed's own.
    pub cases: Vec<&'a Case>,
    pub fixed: usize,
    pub statuses: Vec<Status>,
    pub slowness: Option<Slowness>,
    /// The runs that ended at a limit, in groups that look like one hang each.
    pub hangs: Vec<Vec<RunId>>,
    /// Known once a case has failed.
    core: Option<HashSet<Vec<u8>>>,
    is_sampled: [bool; 2],
    observer: Observer<'a>,
}

impl<'a> Screening<'a> {
    pub fn new(runs: &mut Runs<'a>, observer: Observer<'a>) -> Result<Self> {
        let cases = runs.checker.fixed_cases(false);
        let slowness = pace::notice(runs, &cases)?;
        runs.limit = runs.limit.max(slowness.map_or(0.0, |it| 2.0 * it.seconds));
        let (statuses, hangs, core, is_sampled) = Default::default();
        Ok(Self {
            fixed: cases.len(),
            cases,
            statuses,
            slowness,
            hangs,
            core,
            is_sampled,
            observer,
        })
    }

    /// Runs what is due of the cases that the mark rests on. The seed has no bearing on that.
    pub fn run_fixed(&mut self, runs: &mut Runs<'a>) -> Result<()> {
        self.cases.truncate(self.fixed);
        loop {
            self.run_from(0, runs)?;
            if !self.sample_warm_passes(runs)? {
                return Ok(());
            }
        }
    }

    pub fn run_seeds(&mut self, runs: &mut Runs<'a>) -> Result<()> {
        self.cases.truncate(self.fixed);
        self.cases.extend(runs.checker.seed_cases());
        self.run_from(self.fixed, runs)
    }

    fn run_from(&mut self, first: usize, runs: &mut Runs<'a>) -> Result<()> {
        loop {
            if first == 0 && self.core.is_none() && self.has_failure(runs) {
                self.add_bare_cases(runs);
            }
            let is_slow_run =
                |case: &&Case| self.slowness.is_some_and(|it| runs.result(case) == Some(it.run));
            let others = Vec::from_iter(self.cases.iter().copied().filter(|it| !is_slow_run(it)));
            let hangs = hangs::find(runs, &others);
            let statuses = self.statuses(first, runs, &hangs);
            let open = self.cases[first..].iter().zip(&statuses).filter(|it| it.1.is_none());
            let mut due = Vec::from_iter(open.map(|(case, _)| Cow::Borrowed(*case)));
            due.sort_by_cached_key(|case| (case.origin != Origin::Bare, case.bulk()));
            let mut known = HashSet::new();
            due.retain(|case| known.insert(case.input.clone()));
            let done = AtomicUsize::new(self.cases.len() - due.len());
            let small = due.partition_point(|case| case.input.len() < LARGE_INPUT);
            let confirmed = hangs.iter().filter(|hang| hang.is_confirmed).count();
            let waits: usize = hangs.iter().map(|hang| hang.runs.len()).sum();
            let is_pressing = small == 0 || confirmed == 0 && waits >= UNCONFIRMED;
            let doubtful = hangs
                .iter()
                .rev()
                .filter(|it| !it.is_confirmed && !it.is_lesser && confirmed < CONFIRMED);
            if let Some(hang) = doubtful.max_by_key(|hang| hang.runs.len()).filter(|_| is_pressing)
            {
                confirm(runs, hang)?;
            } else if due.is_empty() {
                self.statuses.truncate(first);
                self.statuses.extend(statuses.into_iter().flatten());
                self.hangs = hangs.into_iter().map(|hang| hang.runs).collect();
                return Ok(());
            } else {
                let count = || (self.observer)(Progress::Cases(done.fetch_add(1, Relaxed) + 1));
                runs.screen(&due[..if small == 0 { due.len() } else { small }], &count)?;
            }
        }
    }

    /// Of the cases from `first` on; none for one that is due.
    fn statuses(&self, first: usize, runs: &Runs, hangs: &[Hang]) -> Vec<Option<Status>> {
        let stopped = || hangs.iter().flat_map(|hang| &hang.runs).map(|&id| &runs.all[id]);
        let waited: usize = stopped().map(|it| if it.is_in_doubt() { 1 } else { FULL_WAIT }).sum();
        let is_wrong = hangs.iter().any(|hang| hang.is_confirmed);
        let is_out_of_time = self.slowness.is_some() || is_wrong && waited >= WAITS;
        let status = |case: &&Case| {
            if let Some(id) = runs.result(case) {
                return Some(Status::Ran(id));
            }
            // A package's cases are skipped only in a group that is lost already.
            if let Some(scoring) = runs.checker.assignment.scoring() {
                let group = scoring.falls_with(&case.name)?;
                let is_lost = stopped().any(|it| scoring.falls_with(&it.case.name) == Some(group));
                return is_lost.then_some(Status::Foretold);
            }
            let is_core = self.core.as_ref().is_some_and(|core| core.contains(&case.input));
            let is_foretold = || hangs.iter().any(|hang| hang.foretells(runs, case));
            match is_out_of_time && !is_core {
                true => Some(Status::Spared),
                _ => {
                    (!runs.checker.counts_singly(case) && is_foretold()).then_some(Status::Foretold)
                }
            }
        };
        self.cases[first..].iter().map(status).collect()
    }

    /// Whether no result has been taken back since the cases were run.
    pub fn is_current(&self, runs: &Runs) -> bool {
        self.are_current(0..self.cases.len(), runs)
    }

    pub fn are_current(&self, mut cases: Range<usize>, runs: &Runs) -> bool {
        cases.all(|at| match self.statuses[at] {
            Status::Ran(id) => runs.result(self.cases[at]) == Some(id),
            _ => true,
        })
    }

    pub fn has_failure(&self, runs: &Runs) -> bool {
        self.cases.iter().filter_map(|it| runs.result(it)).any(|id| runs.all[id].failure.is_some())
    }

    fn add_bare_cases(&mut self, runs: &Runs<'a>) {
        self.cases = runs.checker.fixed_cases(true);
        self.fixed = self.cases.len();
        let sheet: Sheet = runs.checker.sheet(&self.cases);
        let seconds = self.slowness.map_or(0.0, |slowness| slowness.seconds);
        self.core = Some(pace::core(&sheet, &self.cases, seconds));
    }

    /// Returns whether a warm pass proved false.
    fn sample_warm_passes(&mut self, runs: &mut Runs<'a>) -> Result<bool> {
        let is_in_doubt = runs.doubts > 0 && !self.has_failure(runs);
        if std::mem::replace(&mut self.is_sampled[usize::from(is_in_doubt)], true) {
            return Ok(false);
        }
        let results = self.cases.iter().filter_map(|case| runs.result(case));
        let passes = results.filter(|&id| runs.all[id].seen.warm && runs.all[id].failure.is_none());
        let passes = Vec::from_iter(passes.filter(|_| self.slowness.is_none()));
        let sample = match is_in_doubt && runs.subject.starts_cheaply() {
            true => usize::MAX,
            false => SAMPLES[usize::from(is_in_doubt)],
        };
        for &id in passes.iter().step_by(passes.len().div_ceil(sample).max(1)) {
            let fresh = runs.rerun(id, Mode::Fresh)?;
            if runs.all[fresh].failure.is_some() {
                tracing::debug!(case = ?runs.all[id].case.name, "passes warm, but fails fresh");
                runs.doubts = MAX_DOUBTS;
                runs.settle(fresh);
                self.add_bare_cases(runs);
                let core = self.core.iter().flatten().collect::<HashSet<_>>();
                runs.forget(|run| run.seen.warm && core.contains(&run.case.input));
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Gives one of a hang's cases the full limit.
fn confirm<'a>(runs: &mut Runs<'a>, hang: &Hang<'a>) -> Result<()> {
    let id = runs.run(Cow::Borrowed(hang.test_case(runs)), Mode::Confirm)?;
    let run = &runs.all[id];
    tracing::debug!(case = ?run.case.name, run.seen.seconds, like = hang.runs.len(), "the full limit");
    runs.settle_in_full(id);
    Ok(())
}
