//! Which rules hold, and the score. A fault costs its own rule, not every case that it spoils.

use std::collections::{BTreeSet, HashSet};

use super::fault::{Cause, Fault};
use super::inquiry::Inquiry;
use super::observation::Observation;
use super::result::{Report, RuleResult, RuleStatus, Verdict};
use super::scheme::Table as Weights;
use crate::assignment::model::{Model, Rule, group_of};
use crate::suite::Case;

/// A rule holds only if one in this many of its cases came out right; fewer may be luck.
const LUCK: usize = 8;
/// How many spoiled cases are searched for one that shows a rule nonetheless.
const SEARCHED: usize = 40;

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// Right, but perhaps for the layout.
    Right,
    /// Wrong, in just the way that the diagnosed mistakes make it.
    Foreseen,
    Spoiled,
}

pub fn rules(inquiry: &Inquiry) -> Vec<RuleResult> {
    let checker = inquiry.lab.checker;
    let Some(model) = checker.assignment.model() else { return Vec::new() };
    let blamed = |fault: &Fault| {
        fault
            .also
            .iter()
            .map(|also| also.rule.clone())
            .chain(fault.rule.map(String::from))
            .collect::<Vec<_>>()
    };
    let failed: BTreeSet<String> = inquiry.faults.iter().flat_map(blamed).collect();
    let shown = checker.suite.shown_rules(checker.assignment, checker.jobs);
    let standings = if inquiry.faults.is_empty() { Vec::new() } else { standings(inquiry) };
    let own_status = |rule: &Rule| match failed.contains(rule.name) {
        true => RuleStatus::Failed,
        false
            if inquiry.faults.is_empty() || is_shown_to_hold(inquiry, model, rule, &standings) =>
        {
            RuleStatus::Passed
        }
        false => RuleStatus::Untested,
    };
    let exercised =
        model.rules().iter().filter(|rule| shown.contains(rule.name) || failed.contains(rule.name));
    let statuses: Vec<(&Rule, RuleStatus)> =
        exercised.map(|rule| (rule, own_status(rule))).collect();
    // A rule that is broken only by a slip of layout still shows that the program does its work.
    let is_only_a_slip = |rule: &Rule| {
        let mut faults = inquiry
            .faults
            .iter()
            .filter(|fault| blamed(fault).iter().any(|name| name == rule.name));
        faults.all(|fault| matches!(fault.cause, Cause::Layout(_) | Cause::LineEnds))
            && is_shown_to_hold(inquiry, model, rule, &standings)
    };
    let result = |&(rule, status): &(&Rule, RuleStatus)| {
        let unsupported = statuses.iter().any(|(other, status)| {
            Some(other.name) == rule.counterpart
                && *status != RuleStatus::Passed
                && !is_only_a_slip(other)
        });
        let status =
            if status == RuleStatus::Passed && unsupported { RuleStatus::Untested } else { status };
        RuleResult { rule: rule.name.into(), status, weight: 1.0, text: rule.sentence.into() }
    };
    statuses.iter().map(result).collect()
}

fn standings(inquiry: &Inquiry) -> Vec<Standing> {
    let layout_only = inquiry.theory.with_mistakes(Vec::new());
    let standing = |(case, seen): (&&Case, &Option<_>)| match seen {
        Some(Observation { failure: None, .. }) => Standing::Right,
        Some(seen) if layout_only.foresees(case, seen) => Standing::Right,
        Some(seen) if inquiry.theory.foresees(case, seen) => Standing::Foreseen,
        _ => Standing::Spoiled,
    };
    inquiry.cases.iter().zip(&inquiry.results).map(standing).collect()
}

fn is_shown_to_hold(
    inquiry: &Inquiry,
    model: &dyn Model,
    rule: &Rule,
    standings: &[Standing],
) -> bool {
    let shows = |(case, _): &(&&Case, &Standing)| {
        inquiry.trace(case).is_some_and(|trace| trace.shown.contains(rule.name))
    };
    let cases: Vec<(&&Case, &Standing)> =
        inquiry.cases.iter().zip(standings).filter(shows).collect();
    let with = |wanted| {
        cases.iter().filter(move |(_, standing)| **standing == wanted).map(|(case, _)| **case)
    };
    // A program that always says the same is right now and then.
    let answers = |cases: &mut dyn Iterator<Item = &Case>| {
        cases.map(|case| case.expected.clone()).collect::<HashSet<_>>().len().min(2)
    };
    let varied =
        answers(&mut with(Standing::Right)) == answers(&mut cases.iter().map(|(case, _)| **case));
    if varied && LUCK * with(Standing::Right).count() >= cases.len() {
        return true;
    }
    // A spoiled case still shows the rule if breaking that too would have changed the output.
    let catalogue = model.mistakes();
    let of = |belongs: &dyn Fn(&str) -> bool| {
        (0..catalogue.len()).filter(|&index| belongs(catalogue[index].rule)).collect::<Vec<_>>()
    };
    let own = Some(of(&|other| other == rule.name)).filter(|own| !own.is_empty());
    let mistakes = own.unwrap_or_else(|| of(&|other| group_of(other) == group_of(rule.name)));
    let theory = &inquiry.theory;
    let would_show = |case: &Case| {
        let predicted = theory.predict(case);
        mistakes.iter().any(|&mistake| theory.with(mistake).predict(case) != predicted)
    };
    let foreseen: Vec<&Case> = with(Standing::Foreseen).collect();
    let is_constant =
        foreseen.iter().map(|case| theory.predict(case)).collect::<HashSet<_>>().len() < 2;
    !is_constant
        && foreseen.iter().step_by(foreseen.len().div_ceil(SEARCHED)).any(|case| would_show(case))
}

fn weight(weights: &Weights, rule: &str) -> f64 {
    weights.get(rule).or(weights.get(group_of(rule))).copied().unwrap_or(1.0)
}

/// Weighs the report's rules and sets its score, which is 100 exactly with `pass`.
pub fn weigh(report: &mut Report, weights: &Weights) {
    report.rules.iter_mut().for_each(|result| result.weight = weight(weights, &result.rule));
    let passed = report.cases.passed as f64 / report.cases.run.max(1) as f64;
    let all: f64 = report.rules.iter().map(|rule| rule.weight).sum();
    let held: f64 = report
        .rules
        .iter()
        .filter(|rule| rule.status == RuleStatus::Passed)
        .map(|rule| rule.weight)
        .sum();
    let share = match report.findings.iter().all(|finding| finding.rule.is_some()) {
        _ if all == 0.0 => passed,
        true => held / all,
        false => (held / all).min(passed),
    };
    report.score = match report.verdict {
        Verdict::Pass => Some(100.0),
        // An empty sum is minus zero.
        Verdict::Fail => Some(((share * 1000.0).round() / 10.0).abs().min(99.9)),
        Verdict::BuildError => Some(0.0),
        Verdict::NoSubmission | Verdict::CheckerError => None,
    };
}
