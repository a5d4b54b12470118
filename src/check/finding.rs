//! Which faults are told as one finding, so that one slip in the source costs once.
//!
//! This is done when the cover is complete, and has no bearing on it: no failure goes unexplained
//! because two faults look alike.

use super::cover::Cover;
use super::isolate::Fault;
use super::trigger::{Candidates, Sample};
use crate::assignment::rubric::group_of;
use crate::assignment::trace::Trace;

/// How well a feature that faults share has to separate, as a share of how well their triggers do.
const AS_WELL: f64 = 0.62;

/// Indices into the faults, in the order in which they were found.
pub fn group(cover: &Cover) -> Vec<Vec<usize>> {
    let mut findings: Vec<Vec<usize>> = Vec::new();
    for (index, fault) in cover.faults.iter().enumerate() {
        let end = if index < cover.marked.0 { cover.marked.1 } else { cover.runs.all.len() };
        let likeness = |finding: &Vec<usize>| {
            let faults = finding.iter().map(|&other| &cover.faults[other]).chain([fault]);
            likeness(cover, &Vec::from_iter(faults), end)
        };
        let is_its_own =
            |other: &Fault| other.rule != fault.rule || stands_alone(other) && stands_alone(fault);
        let of_its_rule = |finding: &Vec<usize>| {
            fault.rule.is_some() && !finding.iter().all(|&at| is_its_own(&cover.faults[at]))
        };
        let shrunk_into =
            |finding: &Vec<usize>| fault.shrinks_to.is_some_and(|at| finding.contains(&at));
        let varies_too = |finding: &Vec<usize>| varies(fault) && varies(&cover.faults[finding[0]]);
        let known = findings.iter().position(|it| of_its_rule(it) || varies_too(it));
        let known = known.or_else(|| findings.iter().position(shrunk_into));
        let scored = findings.iter().map(likeness).enumerate().filter(|it| it.1 >= AS_WELL);
        match known.or_else(|| scored.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)) {
            Some(at) => findings[at].push(index),
            None => findings.push(vec![index]),
        }
    }
    findings
}

/// Where answers change from run to run, shrinking ends anywhere, so inputs tell no faults apart.
fn varies(fault: &Fault) -> bool {
    fault.other.is_some() && fault.rule.is_none()
}

/// Two faults of one rule are told apart only if each is known well.
fn stands_alone(fault: &Fault) -> bool {
    fault.is_sharp || fault.cause.is_some()
}

/// How well one trigger would do for all these faults, against their own: about 1 if as well.
fn likeness(cover: &Cover, faults: &[&Fault], end: usize) -> f64 {
    let runs = &cover.runs;
    let (first, last) = (&runs.all[faults[0].run], &runs.all[faults[faults.len() - 1].run]);
    let is_of_size = |fault: &Fault| fault.rule.map(group_of) == Some("size");
    let differ_in =
        |mark: &dyn Fn(&Fault) -> bool| faults.iter().any(|it| mark(it) != mark(faults[0]));
    let named = faults.iter().filter(|fault| fault.cause.is_some()).count();
    // A cause that is known says all that there is to say of its fault.
    if faults.iter().any(|fault| fault.is_erratic())
        || named > 1
        || named == 1 && differ_in(&|fault| fault.rule == faults[0].rule)
        || differ_in(&is_of_size)
    {
        return 0.0;
    }
    if let (Some(one), Some(other)) = (&first.seen.site, &last.seen.site) {
        return f64::from(one == other);
    }
    let traces = faults.iter().map(|fault| runs.trace(fault.run));
    let Some(traces) = traces.collect::<Option<Vec<&Trace>>>() else { return 0.0 };
    let is_theirs = |trace: &Trace| faults.iter().any(|fault| fault.trigger.is_in(Some(trace)));
    let others = cover.faults.iter().filter(|other| !faults.iter().any(|it| it.run == other.run));
    let others: Vec<&Fault> = others.filter(|other| other.run < end).collect();
    let samples = runs.evidence(end).filter(|(run, _)| !run.is_trial).filter_map(|(run, trace)| {
        let is_clear = !others.iter().any(|other| other.trigger.is_in(trace));
        let trace = trace.filter(|_| is_clear)?;
        Some(Sample::new(run, trace, run.failure.is_some() && is_theirs(trace)))
    });
    let candidates =
        Candidates::shared(runs.checker.assignment.rubric(), &traces, samples.collect());
    let shared = candidates.best();
    let apart = candidates.lift(|_, sample| is_theirs(sample.trace));
    let together = candidates.lift(|_, sample| shared.is_in(Some(sample.trace)));
    let likeness = if apart > 0.0 && !shared.is_empty() { together / apart } else { 0.0 };
    let triggers = Vec::from_iter(faults.iter().map(|fault| fault.trigger.to_string()));
    tracing::debug!(?triggers, shared = ?shared.to_string(), likeness, "one fault?");
    likeness
}
