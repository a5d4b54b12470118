//! Which rule a minimal failing input breaks.
//!
//! Shrinking has removed all that the fault does not need, so the rule is among the most specific
//! ones left. Between those, the rest of the suite decides: the right one is in most of the cases
//! that fail, and in few that do not.

use super::fault::Threshold;
use crate::assignment::model::{Fact, Model, Size, Tier, Trace, group_of};

/// How much likelier a rule is if its group is not one that every input needs.
const NEEDED_GROUP: f64 = 3.0;

/// A fault that needs an input this large is one of size, whichever rule it then shows in.
const HUGE: usize = 100;

pub struct Record<'a> {
    pub trace: &'a Trace,
    /// Otherwise it came out as the theory foresees.
    pub failed: bool,
}

/// `is_minimal` is false if shrinking was cut short, so that the input may hold anything.
pub fn blame(
    model: &dyn Model,
    minimal: &Trace,
    is_minimal: bool,
    records: &[Record],
) -> Option<(&'static str, Option<Threshold>)> {
    let tier = |fact: &Fact| {
        model.rules().iter().find(|rule| rule.name == fact.rule).map(|rule| rule.tier)
    };
    let is_size = |fact: &Fact| group_of(fact.rule) == "size";
    let is_huge = minimal.sizes.first().is_some_and(|size| size.amount >= HUGE);
    let has_other_reason = is_minimal
        && !is_huge
        && minimal.facts.iter().any(|fact| tier(fact) == Some(Tier::Special) && !is_size(fact));
    if let Some(threshold) = threshold(minimal, records)
        .filter(|threshold| threshold.is_sharp || is_minimal && !has_other_reason)
    {
        return Some((threshold.size.rule, Some(threshold)));
    }
    let top = minimal.facts.iter().filter_map(tier).max()?;
    let mut suspects: Vec<&Fact> = minimal
        .facts
        .iter()
        .filter(|fact| tier(fact) == Some(top) && !(has_other_reason && is_size(fact)))
        .collect();
    let output_group = group_of(model.line_end_rule());
    if top == Tier::Basic && fails_only_through(output_group, minimal, records) {
        suspects.retain(|fact| group_of(fact.rule) == output_group);
    }
    let is_related = |record: &&Record| {
        top == Tier::Basic || suspects.iter().any(|fact| record.trace.facts.contains(fact))
    };
    let failures = records.iter().filter(|record| record.failed).filter(is_related).count() as f64;
    let suspicion = |fact: &Fact| {
        let with_fact = records.iter().filter(|record| record.trace.facts.contains(fact));
        let (failed, all) = with_fact.fold((1.0, 2.0), |(failed, all), record| {
            (failed + f64::from(record.failed), all + 1.0)
        });
        let is_everywhere = model
            .rules()
            .iter()
            .any(|rule| rule.tier == Tier::Basic && group_of(rule.name) == group_of(fact.rule));
        failed / all * failed / (failures + 1.0)
            * if is_everywhere || top == Tier::Special { 1.0 } else { NEEDED_GROUP }
    };
    let rule = suspects
        .iter()
        .rev()
        .map(|fact| (suspicion(fact), fact.rule))
        .max_by(|a, b| a.0.total_cmp(&b.0))?
        .1;
    let threshold = threshold(minimal, records);
    Some((
        threshold
            .filter(|_| group_of(rule) == "size")
            .map_or(rule, |threshold| threshold.size.rule),
        threshold,
    ))
}

/// Whether the rest of the minimal input works wherever this group plays no part.
fn fails_only_through(group: &str, minimal: &Trace, records: &[Record]) -> bool {
    let (within, rest): (Vec<&Fact>, Vec<&Fact>) =
        minimal.facts.iter().partition(|fact| group_of(fact.rule) == group);
    let is_control = |record: &&Record| {
        rest.iter().all(|fact| record.trace.facts.contains(fact))
            && record.trace.rules().all(|rule| group_of(rule) != group)
    };
    let failed = records.iter().filter(is_control).filter(|record| record.failed).count();
    !within.is_empty() && 10 * failed < records.iter().filter(is_control).count()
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
