//! Picks a small suite that is nearly as strong as a large one.

use std::collections::BTreeMap;

use super::Case;
use crate::assignment::layout::Layout;
use crate::assignment::trace::Fact;
use crate::assignment::{Assignment, LARGE_INPUT};
use crate::compare::Compare;
use crate::parallel;

const MOST_LARGE: usize = 25;
/// A few hundred lines, which can still be read and shrunk.
const MOST_CHAINED_BYTES: usize = 6000;

/// Whether a program with this catalogued mistake fails the case.
pub fn catches(assignment: &dyn Assignment, compare: Compare, case: &Case, mistake: usize) -> bool {
    case.modelled(assignment).is_some_and(|(model, input)| {
        let output = model.predict(input, &[mistake], &Layout::standard(model.slots()));
        !compare.equal(&case.expected, output.as_bytes(), assignment.optional_newlines())
    })
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Goal {
    Catch(usize),
    Show(Fact),
    /// Two facts of one rule, such as a kind of invalid line and its command.
    Combine(Fact, Fact),
}

/// Keeps an empty input, and every large case, since each has its own kind of size. The others are chosen greedily; a
/// goal is worth less each time it is met, but still something, and that is the margin for faults
/// that the catalogue lacks.
pub fn select(assignment: &dyn Assignment, pool: Vec<Case>, jobs: usize) -> Vec<Case> {
    let goals = parallel::map(&pool, jobs, |case| goals(assignment, case));
    let mut met: BTreeMap<&Goal, u32> = BTreeMap::new();
    let mut chosen: Vec<usize> = (0..pool.len())
        .filter(|&index| pool[index].input.len() >= LARGE_INPUT)
        .take(MOST_LARGE)
        .chain(pool.iter().position(|case| case.input.is_empty()))
        .collect();
    while chosen.len() < assignment.compact_cases() {
        let worth = |goal| {
            let times = met.get(goal).copied().unwrap_or(0);
            let first = if matches!(goal, Goal::Combine(..)) { 100 } else { 1000 };
            if times == 0 { first * 1000 } else { (first * 100u64) >> times.min(20) }
        };
        let left = (0..pool.len()).filter(|index| !chosen.contains(index));
        let merit = |&index: &usize| {
            (
                goals[index].iter().map(worth).sum::<u64>() / (20 + pool[index].bulk().1 as u64),
                std::cmp::Reverse(index),
            )
        };
        let Some(best) = left.max_by_key(merit) else { break };
        goals[best].iter().for_each(|goal| *met.entry(goal).or_default() += 1);
        chosen.push(best);
    }
    chosen.sort_by_key(|&index| (aim(&pool[index]), pool[index].bulk(), index));
    let cases = chain(assignment, chosen.iter().map(|&index| &pool[index]));
    let renamed = |(number, mut case): (usize, Case)| {
        case.name = format!("{number:03}-{}", aim(&case));
        case
    };
    (1..).zip(cases).map(renamed).collect()
}

fn aim(case: &Case) -> &str {
    case.name.split_once('-').map_or("", |(_, aim)| aim)
}

/// Small cases of one aim become one, where each can start from the state that a program starts in.
fn chain<'a>(assignment: &dyn Assignment, cases: impl Iterator<Item = &'a Case>) -> Vec<Case> {
    let mut chains: Vec<Case> = Vec::new();
    for case in cases {
        let extended = |first: &Case| {
            let fits = aim(first) == aim(case)
                && case.input.len() < LARGE_INPUT
                && first.input.len() + case.input.len() <= MOST_CHAINED_BYTES;
            let before = str::from_utf8(&first.input).ok().filter(|_| fits)?;
            let input = [before, &assignment.undo(before)?, str::from_utf8(&case.input).ok()?];
            let both = Case::graded(assignment, &input.concat())?;
            Some(Case::new(first.name.clone(), both.input, both.expected))
        };
        match chains.iter_mut().find_map(|first| Some((extended(first)?, first))) {
            Some((both, first)) => *first = both,
            None => chains.push(case.clone()),
        }
    }
    chains
}

fn goals(assignment: &dyn Assignment, case: &Case) -> Vec<Goal> {
    let Some(trace) = case.trace(assignment).filter(|_| case.input.len() < LARGE_INPUT) else {
        return Vec::new();
    };
    let facts: Vec<Fact> = trace
        .facts
        .iter()
        .copied()
        .filter(|fact| {
            trace.shown.contains(fact.rule) || fact.rule.is_empty() && assignment.model().is_none()
        })
        .collect();
    let detailed =
        facts.windows(2).filter(|pair| pair[0].rule == pair[1].rule && !pair[0].detail.is_empty());
    let caught = (0..assignment.model().map_or(0, |model| model.mistakes().len()))
        .filter(|&mistake| catches(assignment, Compare::Lines, case, mistake));
    (caught.map(Goal::Catch))
        .chain(facts.iter().copied().map(Goal::Show))
        .chain(detailed.map(|pair| Goal::Combine(pair[0], pair[1])))
        .collect()
}
