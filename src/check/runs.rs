//! Every run of the subject so far, and which of them stands as each case's result.
//!
//! Results are taken in the order asked for, so they do not depend on the number of jobs.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Result;

use super::Checker;
use super::subject::{Observation, Subject};
use crate::assignment::trace::Trace;
use crate::assignment::{Judgement, LARGE_INPUT};
use crate::result::Kind;
use crate::submission::{Order, Start};
use crate::suite::Case;
use crate::{bundle, parallel};

const SHORTEST_LIMIT: f64 = 0.1;
/// After this many disagreements with a fresh process, warm failures count for nothing.
pub const MAX_DOUBTS: usize = 2;

pub type RunId = usize;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mode {
    /// A small input warm and under the screening's limit, a large one fresh.
    Screen,
    /// Warm, under this time limit.
    Within(f64),
    Fresh,
    /// A plain process under the full limits. Every finding rests on such a run.
    Confirm,
}

pub struct Run<'a> {
    pub case: Cow<'a, Case>,
    pub mode: Mode,
    pub seen: Observation,
    /// None if the case passed.
    pub failure: Option<Kind>,
    pub judgement: Judgement,
    /// It failed, but the same input did not fail when it mattered.
    pub is_retracted: bool,
}

impl Run<'_> {
    pub fn is_costly(&self) -> bool {
        self.failure.is_some_and(Kind::is_costly)
    }

    /// It was stopped short of the full time limit, and might have ended within that.
    pub fn is_in_doubt(&self) -> bool {
        self.failure == Some(Kind::Timeout) && self.seen.is_provisional
    }

    /// Which limit stops a runaway program first is a matter of chance.
    pub fn fails_like(&self, other: &Self) -> bool {
        let sites = self.seen.site.as_ref().zip(other.seen.site.as_ref());
        self.is_costly() && other.is_costly()
            || self.failure == other.failure && sites.is_none_or(|(one, other)| one == other)
    }
}

pub struct Runs<'a> {
    pub checker: &'a Checker<'a>,
    pub subject: &'a dyn Subject,
    pub all: Vec<Run<'a>>,
    /// Time enough for a small case, in most programs.
    pub short_limit: f64,
    /// For screening small cases. It starts as the short limit, and grows for a slow program.
    pub limit: f64,
    /// How often a warm run and a fresh one have disagreed.
    pub doubts: usize,
    /// What all runs have taken, in the program's time.
    pub seconds: f64,
    results: HashMap<Vec<u8>, RunId>,
}

impl<'a> Runs<'a> {
    pub fn new(checker: &'a Checker<'a>, subject: &'a dyn Subject) -> Self {
        let short_limit = SHORTEST_LIMIT.max(4.0 * subject.easy_seconds());
        let (all, results) = Default::default();
        Self {
            checker,
            subject,
            all,
            short_limit,
            limit: short_limit,
            doubts: 0,
            seconds: 0.0,
            results,
        }
    }

    pub fn trusts_warm(&self) -> bool {
        self.doubts < MAX_DOUBTS
    }

    pub fn is_trusted(&self, run: &Run) -> bool {
        !run.is_retracted && (self.trusts_warm() || !run.seen.warm || run.failure.is_none())
    }

    pub fn result(&self, case: &Case) -> Option<RunId> {
        self.results.get(&case.input).copied().filter(|&id| self.is_trusted(&self.all[id]))
    }

    /// Makes this run its case's result.
    pub fn settle(&mut self, id: RunId) {
        self.results.insert(self.all[id].case.input.clone(), id);
    }

    /// As `settle`, for a run under the full limits. If it was merely slow, others get more time too.
    pub fn settle_in_full(&mut self, id: RunId) {
        self.settle(id);
        let run = &self.all[id];
        if !run.is_costly() && run.seen.seconds > self.limit && run.case.input.len() < LARGE_INPUT {
            self.limit = 2.0 * run.seen.seconds;
            self.forget(|run| run.is_in_doubt());
        }
    }

    /// Has the cases of these runs screened again.
    pub fn forget(&mut self, is_void: impl Fn(&Run) -> bool) {
        self.results.retain(|_, id| !is_void(&self.all[*id]));
    }

    pub fn trace(&self, id: RunId) -> Option<&Trace> {
        self.all[id].case.trace(self.checker.assignment)
    }

    pub fn run(&mut self, case: Cow<'a, Case>, mode: Mode) -> Result<RunId> {
        let run = self.observe(case, mode)?;
        Ok(self.record(run))
    }

    pub fn rerun(&mut self, id: RunId, mode: Mode) -> Result<RunId> {
        self.run(self.all[id].case.clone(), mode)
    }

    /// Whether what earlier cases left in a warm worker accounts for this failure.
    pub fn is_due_to_worker(&self, id: RunId) -> Result<bool> {
        let Run { case, seen, .. } = &self.all[id];
        let keep = self.checker.worth_keeping(case);
        let order = Order { input: &case.input, keep, start: Start::Warm, seconds: None };
        match self.subject.replay(seen, &order)? {
            Some(again) => Ok(self.checker.judge(case, &again)?.is_some()),
            None => Ok(false),
        }
    }

    /// Runs the cases in parallel, but none that has a result. The results end with the first new
    /// run that is stopped at a limit, whatever later ones happened to be under way.
    pub fn screen(
        &mut self,
        cases: &[Cow<'a, Case>],
        on_each: &(dyn Fn() + Sync),
    ) -> Result<Vec<RunId>> {
        let (end, indices) = (AtomicUsize::new(cases.len()), Vec::from_iter(0..cases.len()));
        let observed = parallel::map(&indices, self.checker.jobs, |&index| {
            (index < end.load(Relaxed)).then(on_each)?;
            let is_due = self.result(&cases[index]).is_none();
            let run = is_due.then(|| self.observe(cases[index].clone(), Mode::Screen))?;
            if run.as_ref().map_or(true, Run::is_costly) {
                end.fetch_min(index + 1, Relaxed);
            }
            Some(run)
        });
        let mut ids = Vec::new();
        for (case, run) in cases.iter().zip(observed).take(end.into_inner()) {
            if let Some(run) = run {
                let id = self.record(run?);
                self.settle(id);
            }
            ids.push(self.results[&case.input]);
        }
        Ok(ids)
    }

    fn observe(&self, case: Cow<'a, Case>, mode: Mode) -> Result<Run<'a>> {
        let warm = if self.trusts_warm() { Start::Warm } else { Start::Fresh };
        let (start, seconds) = match mode {
            Mode::Screen if case.input.len() < LARGE_INPUT => {
                (warm, Some(self.limit).filter(|_| !self.checker.counts_singly(&case)))
            }
            Mode::Within(seconds) => (warm, Some(seconds)),
            Mode::Screen | Mode::Fresh => (Start::Fresh, None),
            Mode::Confirm => (Start::Plain, None),
        };
        let keep = self.checker.worth_keeping(&case);
        let mut seen = self.subject.run(&Order { input: &case.input, keep, start, seconds })?;
        let (failure, judgement) = self.checker.judge_fully(&case, &seen)?;
        failure.into_iter().for_each(|kind| self.checker.narrow_to_calls(&case, &mut seen, kind));
        // Thousands of these are kept.
        let worth = 16 * (case.expected.len() + case.input.len()) + 4096;
        let short = bundle::shortened(&seen.output, worth);
        if short.is_some() || failure.is_none() && self.checker.comparison.is_of_calls() {
            seen.output =
                short.filter(|_| failure.is_some()).unwrap_or_else(|| case.expected.clone());
            seen.cut = failure.is_some();
        }
        if failure.is_none() && !seen.threw || mode != Mode::Confirm {
            seen.stderr = String::new();
        }
        Ok(Run { case, mode, seen, failure, judgement, is_retracted: false })
    }

    fn record(&mut self, run: Run<'a>) -> RunId {
        let input = String::from_utf8_lossy(&run.case.input[..run.case.input.len().min(200)]);
        tracing::trace!(?input, mode = ?run.mode, failure = ?run.failure, run.seen.seconds, "run");
        self.seconds += run.seen.seconds;
        self.all.push(run);
        self.all.len() - 1
    }
}
