//! Shrinks a failing case against the real program, within a budget of runs.

use anyhow::Result;

use super::inquiry::Inquiry;
use super::lab::Mode;
use super::observation::Observation;
use crate::assignment::shrink::{Shrinker, Trial};
use crate::suite::Case;

/// In runs on small inputs. A longer input counts for more, since it takes longer.
const BUDGET: usize = 1200;
const HURRIED_HANG: usize = 60;
const FULL_HANG: usize = 300;

pub struct Minimal {
    pub case: Case,
    pub seen: Observation,
    pub out_of_budget: bool,
    /// The earlier faults that account for a failing input one step from this one.
    pub neighbours: Vec<usize>,
}

impl Inquiry<'_, '_> {
    pub fn minimise(&mut self, case: &Case, seen: &Observation, mode: Mode) -> Result<Minimal> {
        let assignment = self.lab.checker.assignment;
        let mut minimal = Minimal {
            case: case.clone(),
            seen: seen.clone(),
            out_of_budget: false,
            neighbours: Vec::new(),
        };
        let Some(input) =
            str::from_utf8(&case.input).ok().filter(|_| assignment.shrink_obstacle().is_none())
        else {
            return Ok(minimal);
        };
        let (mut spent, mut failure) = (0, None);
        let mut test = |candidate: &str| {
            if spent >= BUDGET || failure.is_some() || seen.is_costly() && self.has_waited_enough()
            {
                return Trial::OutOfBudget;
            }
            spent += 1 + (candidate.lines().count() / 25).max(candidate.len() / 2000).min(19);
            let Some(candidate) = Case::graded(assignment, candidate) else {
                return Trial::Rejected;
            };
            if let Some(earlier) = self.known_hang(&candidate) {
                minimal.neighbours.extend(seen.is_costly().then_some(earlier));
                return Trial::Rejected;
            }
            let now = match self.run(&candidate, mode) {
                Ok(now) => now,
                Err(error) => {
                    failure = Some(error);
                    return Trial::OutOfBudget;
                }
            };
            if now.is_costly() {
                spent += if now.hurried { HURRIED_HANG } else { FULL_HANG };
            }
            let alike =
                now.failure == seen.failure || now.hurried && now.is_costly() && seen.is_costly();
            if !alike || self.theory.foresees(&candidate, &now) {
                return Trial::Rejected;
            }
            if let Some(earlier) = self.fault_behind(&candidate, &now) {
                minimal.neighbours.push(earlier);
                return Trial::Rejected;
            }
            (minimal.case, minimal.seen, minimal.neighbours) = (candidate, now, Vec::new());
            Trial::Fails
        };
        let mut shrinker = Shrinker::new(input.into(), &mut test);
        shrinker.settle(|shrinker| assignment.shrink(shrinker));
        minimal.out_of_budget = shrinker.is_exhausted();
        failure.map_or(Ok(minimal), Err)
    }
}
