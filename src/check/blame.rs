//! Which rule a minimal failing input breaks.
//!
//! Shrinking has removed all that the fault does not need, so the rule is among the most specific
//! ones left. Between those, the rest of the suite decides: the right one is in most of the cases
//! that fail, and in few that do not.

use super::fault::Threshold;
use crate::assignment::model::{Fact, Model, Size, Tier, Trace, group_of};

/// A longer minimal input is long because size matters; what else it exercises is by the way.
const SMALL: usize = 15;

pub struct Record<'a> {
    pub trace: &'a Trace,
    /// Otherwise it came out as the theory foresees.
    pub failed: bool,
}

pub fn blame(
    model: &dyn Model,
    minimal: &Trace,
    lines: usize,
    records: &[Record],
) -> Option<(&'static str, Option<Threshold>)> {
    let tier = |fact: &Fact| {
        model.rules().iter().find(|rule| rule.name == fact.rule).map(|rule| rule.tier)
    };
    let threshold = threshold(minimal, records);
    if let Some(threshold) = threshold.filter(|threshold| threshold.is_sharp || lines > SMALL) {
        return Some((threshold.size.rule, Some(threshold)));
    }
    let top = minimal.facts.iter().filter_map(tier).max()?;
    let suspects: Vec<&Fact> =
        minimal.facts.iter().filter(|fact| tier(fact) == Some(top)).collect();
    let is_related = |record: &&Record| {
        top == Tier::Basic || suspects.iter().any(|fact| record.trace.facts.contains(fact))
    };
    let failures = records.iter().filter(|record| record.failed).filter(is_related).count() as f64;
    let suspicion = |fact: &Fact| {
        let with_fact = records.iter().filter(|record| record.trace.facts.contains(fact));
        let (failed, all) = with_fact.fold((1.0, 2.0), |(failed, all), record| {
            (failed + f64::from(record.failed), all + 1.0)
        });
        failed / all * failed / (failures + 1.0)
    };
    let rule = suspects
        .iter()
        .map(|fact| (suspicion(fact), fact.rule))
        .max_by(|a, b| a.0.total_cmp(&b.0))?
        .1;
    Some((
        rule,
        threshold.filter(|threshold| group_of(rule) == "size" && threshold.size.rule == rule),
    ))
}

/// The measure by which the fewest cases that are as large came out right.
fn threshold(minimal: &Trace, records: &[Record]) -> Option<Threshold> {
    let share_right = |limit: &Size| {
        let reaches = |record: &&Record| {
            record
                .trace
                .sizes
                .iter()
                .any(|size| size.unit == limit.unit && size.amount >= limit.amount)
        };
        let right = records.iter().filter(reaches).filter(|record| !record.failed).count();
        right as f64 / records.iter().filter(reaches).count().max(1) as f64
    };
    let notable = minimal.sizes.iter().filter(|size| minimal.exercises(size.rule));
    let (share, &size) =
        notable.map(|size| (share_right(size), size)).min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(Threshold { size, is_sharp: share == 0.0 })
}
