//! Shrinks a failure against the subject, within a share of the budget.

use std::borrow::Cow;

use anyhow::Result;

use super::Diagnosis;
use crate::assignment::shrink::{Shrinker, Trial};
use crate::check::pattern::Pattern;
use crate::check::runs::{Mode, RunId};
use crate::suite::Case;

/// The most that shrinking one failure may take: in short inputs, and in the program's seconds.
const TRIALS: usize = 1800;
const SECONDS: f64 = 5.0;

pub struct Shrunk {
    /// Ever simpler failures, from the first to the last.
    pub path: Vec<RunId>,
    /// Whether the last is the simplest.
    pub is_finished: bool,
}

impl Diagnosis<'_> {
    /// No input is tried that holds an `avoided` pattern.
    pub(super) fn shrink(
        &mut self,
        failure: RunId,
        avoided: &[Pattern],
        still_fails: &dyn Fn(&Self, RunId) -> bool,
    ) -> Result<Shrunk> {
        let (assignment, first) = (self.runs.checker.assignment, &self.runs.all[failure]);
        let input = String::from_utf8(first.case.input.clone()).ok();
        let Some(input) = input.filter(|_| assignment.shrink_obstacle().is_none()) else {
            return Ok(Shrunk { path: vec![failure], is_finished: true });
        };
        let short = self.runs.short_limit;
        let limit =
            if first.is_costly() { self.runs.limit } else { short.max(4.0 * first.seen.seconds) };
        let (mut path, mut trials, mut error) = (vec![failure], 0, None);
        let deadline = self.deadline.min(self.runs.seconds + SECONDS);
        let mut test = |candidate: &str| {
            if trials >= TRIALS || self.runs.seconds >= deadline || error.is_some() {
                return Trial::OutOfBudget;
            }
            trials += 1 + (candidate.lines().count() / 25).max(candidate.len() / 2000).min(19);
            let is_clear = |case: &Case| {
                !avoided.iter().any(|it| !it.0.is_empty() && it.is_in(case.trace(assignment)))
            };
            let Some(case) = Case::graded(assignment, candidate).filter(is_clear) else {
                return Trial::Rejected;
            };
            match self.run(Cow::Owned(case), Mode::Within(limit)).map_err(|it| error = Some(it)) {
                Ok(id) if still_fails(self, id) => path.push(id),
                _ => return Trial::Rejected,
            }
            Trial::Fails
        };
        let mut shrinker = Shrinker::new(input, &mut test);
        shrinker.settle(|shrinker| assignment.shrink(shrinker));
        let is_finished = !shrinker.is_exhausted();
        error.map_or(Ok(Shrunk { path, is_finished }), Err)
    }
}
