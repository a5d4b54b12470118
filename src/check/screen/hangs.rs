//! What the cases that end at a limit have in common, so that their like need not be waited for.

use super::super::pattern::{Feature, Pattern};
use super::super::runs::{RunId, Runs};
use crate::assignment::LARGE_INPUT;
use crate::assignment::trace::Size;
use crate::suite::Case;

/// A pattern is believed once this many cases bear it out, and its barest ones have been run.
const WITNESSES: usize = 3;

pub struct Hang<'a> {
    /// All that its runs share. No case that ended holds it.
    pattern: Pattern,
    pub runs: Vec<RunId>,
    /// Whether one of them was given the full time limit.
    pub is_confirmed: bool,
    /// Whether it shares a rule of size with a confirmed hang.
    pub is_lesser: bool,
    /// The cases that hold the pattern, those with the fewest features first.
    holders: Vec<&'a Case>,
}

/// Groups the cases that ended at a limit, each group as wide as the other results allow.
pub fn find<'a>(runs: &Runs, cases: &[&'a Case]) -> Vec<Hang<'a>> {
    let assignment = runs.checker.assignment;
    let results = cases.iter().filter_map(|case| runs.result(case));
    let (mut stopped, ended): (Vec<RunId>, Vec<RunId>) =
        results.partition(|&id| runs.all[id].is_costly());
    stopped.sort_unstable();
    stopped.dedup();
    let is_sound = |pattern: &Pattern| !ended.iter().any(|&id| pattern.is_in(runs.trace(id)));
    let mut groups: Vec<(Pattern, Vec<RunId>)> = Vec::new();
    for id in stopped {
        let widened = groups.iter().map(|(pattern, _)| pattern.shared_with(runs.trace(id)));
        match widened.enumerate().find(|(_, pattern)| is_sound(pattern)) {
            Some((at, pattern)) => groups[at] = (pattern, [&groups[at].1[..], &[id]].concat()),
            None => groups.push((Pattern::of(runs.trace(id)), vec![id])),
        }
    }
    let hang = |(pattern, own): (Pattern, Vec<RunId>)| {
        let holders = cases.iter().copied().filter(|case| pattern.is_in(case.trace(assignment)));
        let mut holders = Vec::from_iter(holders);
        holders.sort_by_key(|case| case.trace(assignment).map(|trace| trace.facts.len()));
        let is_confirmed = own.iter().any(|&id| !runs.all[id].is_in_doubt());
        Hang { pattern, runs: own, is_confirmed, is_lesser: false, holders }
    };
    let mut hangs = Vec::from_iter(groups.into_iter().map(hang));
    // Time that grows with size passes the short limit well before the full one. To wait for each
    // such case could save no more than a rule of size.
    let confirmed = hangs.iter().filter(|hang| hang.is_confirmed);
    let grown = Vec::from_iter(confirmed.flat_map(|it| it.pattern.sizes()).map(|size| size.rule));
    for hang in &mut hangs {
        hang.is_lesser =
            hang.pattern.sizes().any(|it| !it.rule.is_empty() && grown.contains(&it.rule));
    }
    hangs
}

impl<'a> Hang<'a> {
    pub fn foretells(&self, runs: &Runs, case: &Case) -> bool {
        let trace = case.trace(runs.checker.assignment);
        let mut rules =
            self.pattern.sizes().map(|it| it.rule).filter(|it| !it.is_empty()).peekable();
        // Each large case may take the full limit, and these would fail no further rule.
        let is_as_large = case.input.len() >= LARGE_INPUT
            && self.is_confirmed
            && rules.peek().is_some()
            && rules.all(|rule| trace.is_some_and(|trace| trace.exercises(rule)));
        let is_barest = || self.holders.iter().take(WITNESSES).any(|it| it.input == case.input);
        is_as_large || self.runs.len() >= WITNESSES && self.pattern.is_in(trace) && !is_barest()
    }

    /// The case to wait out the full limit on. If size may be what takes the time, it is twice as large.
    pub fn test_case(&self, runs: &Runs) -> &'a Case {
        let doubled = |it: Size| Feature::Size(Size { amount: 2 * it.amount, ..it });
        let larger = Pattern(self.pattern.sizes().map(doubled).collect());
        let is_own = |case: &Case| runs.result(case).is_some_and(|id| self.runs.contains(&id));
        let is_open = |case: &&Case| is_own(case) || runs.result(case).is_none();
        let open = || self.holders.iter().copied().filter(is_open);
        let is_larger = |case: &&Case| larger.is_in(case.trace(runs.checker.assignment));
        let smallest = match larger.0.is_empty() {
            true => open().filter(|case| is_own(case)).min_by_key(|case| case.bulk()),
            false => open().filter(is_larger).min_by_key(|case| case.bulk()),
        };
        smallest.or(open().max_by_key(|case| case.bulk())).expect("its own cases hold a pattern")
    }
}
