//! Shrinks a failure against the subject, within a share of the budget.

use std::borrow::Cow;

use anyhow::Result;

use super::cover::Cover;
use super::runs::{Mode, RunId, SHORT_WAIT};
use crate::assignment::shrink::{Shrinker, Trial};
use crate::assignment::trace::Trace;
use crate::suite::Case;

/// The most of the budget that shrinking one failure may take.
const SHRINKING: usize = 1800;

pub struct Shrunk {
    /// Ever simpler failures, from the first to the last.
    pub path: Vec<RunId>,
    pub last: RunId,
    /// Whether the last is the simplest.
    pub is_finished: bool,
}

impl Cover<'_> {
    /// Only inputs whose trace is allowed are tried.
    pub fn shrink(
        &mut self,
        failure: RunId,
        is_allowed: &dyn Fn(&Self, Option<&Trace>) -> bool,
    ) -> Result<Shrunk> {
        let (assignment, first) = (self.runs.checker.assignment, &self.runs.all[failure]);
        let input = String::from_utf8(first.case.input.clone()).ok();
        let Some(input) = input.filter(|_| assignment.shrink_obstacle().is_none()) else {
            return Ok(Shrunk { path: vec![failure], last: failure, is_finished: true });
        };
        let (is_costly, short) = (first.is_costly(), self.runs.short_limit);
        let mode =
            Mode::Within(if is_costly { short } else { short.max(4.0 * first.seen.seconds) });
        let (mut path, end, mut error) = (vec![failure], self.runs.spent + SHRINKING, None);
        let mut test = |candidate: &str| {
            if self.runs.spent >= end || self.runs.is_exhausted() || error.is_some() {
                return Trial::OutOfBudget;
            }
            self.runs.spent +=
                1 + (candidate.lines().count() / 25).max(candidate.len() / 2000).min(19);
            let is_allowed = |case: &Case| is_allowed(self, case.trace(assignment));
            let Some(case) = Case::graded(assignment, candidate).filter(is_allowed) else {
                return Trial::Rejected;
            };
            let Ok(id) = self.runs.run(Cow::Owned(case), mode).map_err(|it| error = Some(it))
            else {
                return Trial::OutOfBudget;
            };
            let now = &self.runs.all[id];
            if !now.fails_like(&self.runs.all[failure]) {
                // Just below the size at which it explodes, a program is slow on every candidate.
                let share =
                    if is_costly && !now.is_costly() { now.seen.seconds / short } else { 0.0 };
                self.runs.spent +=
                    if share > 0.1 { (share * SHORT_WAIT as f64) as usize } else { 0 };
                return Trial::Rejected;
            }
            path.push(id);
            Trial::Fails
        };
        let mut shrinker = Shrinker::new(input, &mut test);
        shrinker.settle(|shrinker| assignment.shrink(shrinker));
        let is_finished = !shrinker.is_exhausted();
        let last = path[path.len() - 1];
        error.map_or(Ok(Shrunk { path, last, is_finished }), Err)
    }
}
