//! The cases to compare a failing input with, and the lines that set it apart from them.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;

use super::code::Place;
use super::evidence::{Evidence, Source};
use super::probe::{Mode, Step};
use super::workshop::Workshop;
use crate::assignment::{LARGE_INPUT, shrink};
use crate::submission::Running;
use crate::suite::Case;

const NEIGHBOURS: usize = 16;
const FROM_THE_SUITE: usize = 48;

/// A case, and whether the program passes it.
pub type Sample = Vec<(Case, bool)>;

/// Simpler inputs than the failing one, and small cases from all over the suite.
pub fn sample(shop: &Workshop, failing: &Case, until: f64) -> Result<Sample> {
    let (assignment, suite) = (shop.checker.assignment, &shop.checker.suite.cases);
    let input = str::from_utf8(&failing.input).ok().filter(|input| input.len() < LARGE_INPUT);
    let input =
        input.filter(|_| assignment.has_reference() && assignment.shrink_obstacle().is_none());
    let simpler =
        input.into_iter().flat_map(|input| shrink::proposals(input, |it| assignment.shrink(it)));
    let neighbours = simpler.filter_map(|input| Case::graded(assignment, &input)).take(NEIGHBOURS);
    let small = Vec::from_iter(suite.iter().filter(|case| case.input.len() < LARGE_INPUT));
    let spread = small.iter().step_by(small.len().div_ceil(FROM_THE_SUITE).max(1));
    let (mut seen, mut sample) = (HashSet::from([failing.input.clone()]), Vec::new());
    for case in neighbours.chain(spread.map(|&case| case.clone())) {
        if seen.insert(case.input.clone()) && shop.budget.spent() < until {
            let passed = shop.passed(&case)?;
            sample.push((case, passed));
        }
    }
    Ok(sample)
}

/// `covered` are the failing input's steps.
pub fn weigh(
    shop: &Workshop,
    traced: &Running,
    covered: &BTreeSet<Step>,
    sample: &Sample,
    evidence: &mut Evidence,
) -> Result<()> {
    // For each step, how many passing and how many failing runs take it.
    let mut counts = BTreeMap::from_iter(covered.iter().map(|step| (*step, [0.0, 1.0])));
    let mut totals = [0.0_f64, 1.0];
    for (case, passed) in sample {
        // Failures may be slow, and a few tell enough.
        if !passed && totals[1] > 8.0 {
            continue;
        }
        let steps = shop.trace(traced, shop.traced()?, Mode::Cover, case)?.covered();
        totals[usize::from(!passed)] += 1.0;
        for step in steps {
            counts.entry(step).and_modify(|count| count[usize::from(!passed)] += 1.0);
        }
    }
    let [passing, failing] = totals;
    let is_own = |count: &[f64; 2]| count[0] == 0.0 && passing > 0.0;
    let own = counts.iter().filter(|(_, count)| is_own(count)).map(|(step, _)| step.place());
    let own = BTreeSet::<Place>::from_iter(own).len() as f64;
    for (step, count) in &counts {
        // Ochiai's measure.
        let likeness = count[1] / (failing * (count[0] + count[1])).sqrt();
        let (strength, why) = if is_own(count) {
            let sureness = passing / (passing + 1.0) / own.powf(0.3);
            let why = format!(
                "This input takes a way through this line that none of {passing} passing inputs takes."
            );
            (0.3 * likeness + 0.7 * sureness, if passing > 1.0 { why } else { String::new() })
        } else {
            let is_telling = count[1] / failing > 2.0 * count[0] / passing;
            let why = "Failing inputs run this line far more often than passing ones.";
            (0.3 * likeness, if is_telling { why.into() } else { String::new() })
        };
        evidence.add(step.place(), Source::Coverage, strength, why);
    }
    Ok(())
}
