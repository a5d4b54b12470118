//! Bare cases: for each rule, a few that exercise as little else as can be. Without them, a cheap
//! rule that happens to stand in all of a fault's cases would be charged in its place.

use std::collections::{BTreeSet, HashSet};

use super::compact::catches;
use super::{Case, Origin};
use crate::assignment::compare::Compare;
use crate::assignment::rubric::Rule;
use crate::assignment::shrink::{Shrinker, Trial};
use crate::assignment::{Assignment, LARGE_INPUT};
use crate::parallel;

/// How many of a rule's cases are shrunk, beside one for each of its catalogued mistakes.
const FOR_A_RULE: usize = 3;
/// How many simpler inputs are looked at for a case, for each that steering may trace.
const EFFORT: usize = 6;

/// Each is named for its rule, and the most telling of a rule's comes first.
pub fn make(assignment: &dyn Assignment, suite: &[Case], jobs: usize) -> Vec<Case> {
    let rubric = assignment.rubric();
    if rubric.rules.is_empty() || assignment.shrink_obstacle().is_some() {
        return Vec::new();
    }
    let is_small =
        |case: &&Case| case.origin == Origin::Generated && case.input.len() < LARGE_INPUT;
    let small = Vec::from_iter(suite.iter().filter(is_small));
    let sets = parallel::map(&small, jobs, |case| rules_of(assignment, case));
    let mut small = Vec::from_iter(small.into_iter().zip(sets));
    small.sort_by_cached_key(|(case, rules)| (rules.len(), case.bulk()));
    let catalogue = assignment.model().map(|model| model.mistakes()).unwrap_or_default();
    let for_rule = |rule: &Rule| {
        let shows =
            |case: &Case| case.trace(assignment).is_some_and(|it| it.shown.contains(rule.name));
        let own = Vec::from_iter(small.iter().filter(|(case, _)| shows(case)));
        let (mut bare, mut sets) = (Vec::new(), HashSet::new());
        // The answer depends on the rule if a known way of breaking it changes the answer.
        for mistake in (0..catalogue.len()).filter(|&at| catalogue[at].rule == rule.name) {
            let shows =
                |case: &Case| catches(assignment, Compare::Lines, case, mistake) && shows(case);
            let first = own.iter().find(|(case, _)| shows(case));
            bare.extend(first.map(|(case, _)| strip(assignment, case, &shows)));
        }
        let unlike = own.iter().filter(|(_, rules)| sets.insert(rules)).take(FOR_A_RULE);
        bare.extend(unlike.map(|(case, _)| strip(assignment, case, &shows)));
        let mut known = HashSet::new();
        bare.retain(|case| known.insert(case.input.clone()));
        Vec::from_iter(bare.into_iter().map(|it| Case {
            name: rule.name.into(),
            origin: Origin::Bare,
            ..it
        }))
    };
    parallel::map(rubric.rules, jobs, for_rule).concat()
}

fn rules_of(assignment: &dyn Assignment, case: &Case) -> BTreeSet<&'static str> {
    case.trace(assignment)
        .iter()
        .flat_map(|trace| trace.rules())
        .filter(|it| !it.is_empty())
        .collect()
}

/// The simplest form of the case that still `shows` the rule, has an answer, and gains no rules.
fn strip(assignment: &dyn Assignment, case: &Case, shows: &dyn Fn(&Case) -> bool) -> Case {
    let (mut best, mut left) = (case.clone(), EFFORT * assignment.steering().proposals);
    let mut test = |input: &str| {
        let Some(fewer) = left.checked_sub(1) else { return Trial::OutOfBudget };
        left = fewer;
        let is_barer = |new: &Case| {
            (!new.expected.is_empty() || case.expected.is_empty())
                && shows(new)
                && rules_of(assignment, new).len() <= rules_of(assignment, &best).len()
        };
        let Some(new) = Case::graded(assignment, input).filter(is_barer) else {
            return Trial::Rejected;
        };
        best = new;
        Trial::Fails
    };
    let input = String::from_utf8_lossy(&case.input).into_owned();
    Shrinker::new(input, &mut test).settle(|shrinker| assignment.shrink(shrinker));
    best
}
