//! The cases that a finding's input is compared with, and that edits are tried on.

use std::collections::HashSet;

use anyhow::Result;

use super::hinter::Hinter;
use crate::assignment::{LARGE_INPUT, shrink};
use crate::suite::Case;

const NEIGHBOURS: usize = 16;
const PASSING: usize = 160;
const FAILING: usize = 24;

/// Every beginning of either list is a fair sample, with the finding's neighbours first.
#[derive(Default)]
pub struct Sample {
    pub passing: Vec<Case>,
    pub failing: Vec<Case>,
    /// How many of the passing cases are simpler forms of the finding's input.
    pub neighbours: usize,
}

impl Sample {
    /// Of the suite's failing cases it takes only those at the places `own`, if there are any.
    pub fn around(hinter: &Hinter, case: &Case, own: &[usize]) -> Result<Self> {
        let assignment = hinter.checker.assignment;
        let input = str::from_utf8(&case.input).ok().filter(|input| input.len() < LARGE_INPUT);
        let input =
            input.filter(|_| assignment.has_reference() && assignment.shrink_obstacle().is_none());
        let simpler = input
            .into_iter()
            .flat_map(|input| shrink::proposals(input, |it| assignment.shrink(it)));
        let (mut seen, mut sample) = (HashSet::from([case.input.clone()]), Self::default());
        let neighbours = simpler.filter_map(|input| Case::graded(assignment, &input));
        for case in neighbours.filter(|it| seen.insert(it.input.clone())).take(NEIGHBOURS) {
            match hinter.passes(&hinter.original, &case, Some(hinter.checked.short_limit()))? {
                true => sample.passing.push(case),
                false => sample.failing.push(case),
            }
        }
        sample.neighbours = sample.passing.len();
        for (cases, passed, most) in
            [(&mut sample.passing, true, PASSING), (&mut sample.failing, false, FAILING)]
        {
            let results = hinter.checker.suite.with_bare().zip(&hinter.checked.passed).enumerate();
            let results = results
                .filter(|it| passed || own.is_empty() || own.binary_search(&it.0).is_ok())
                .map(|it| it.1);
            let alike = results.filter(|(it, result)| {
                **result == Some(passed)
                    && it.input.len() < LARGE_INPUT
                    && !seen.contains(&it.input)
            });
            cases.extend(mostly_short(alike.map(|(case, _)| case).collect()).take(most).cloned());
        }
        Ok(sample)
    }
}

/// A long case runs nearly every line, and so tells little of any; but only it refutes some edits.
fn mostly_short(mut cases: Vec<&Case>) -> impl Iterator<Item = &Case> {
    cases.sort_by_key(|case| case.input.len());
    let (count, mut taken) = (cases.len(), HashSet::new());
    let skewed = (1..=count).map(move |turn| {
        let fraction = turn.reverse_bits() as f64 / usize::MAX as f64;
        (fraction * fraction * count as f64) as usize
    });
    skewed.chain(0..count).filter(move |at| taken.insert(*at)).map(move |at| cases[at])
}
