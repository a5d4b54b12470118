//! The wording that all formats share for points, and for how a rule was lost.

use super::visible;
use crate::result::{Finding, GroupResult, MarkStep, Report, RuleResult, RuleStatus};

const MOST_STEPS: usize = 40;

/// At most two decimals.
pub fn number(points: f64) -> String {
    ((points * 100.0).round() / 100.0 + 0.0).to_string()
}

pub fn fraction(group: &GroupResult) -> String {
    format!("{}/{}", number(group.earned), number(group.points))
}

pub fn cost(finding: &Finding) -> Option<String> {
    finding.cost.map(|cost| format!("costs {} of 100", number(cost)))
}

/// The number of the finding that lost the rule. Earlier releases stored no such link.
pub fn finding_for(report: &Report, rule: &RuleResult) -> Option<usize> {
    let findings = || report.findings.iter();
    let own = || findings().position(|finding| finding.rule.as_ref() == Some(&rule.rule));
    let shared = || findings().position(|it| it.also.iter().any(|also| also.rule == rule.rule));
    let linked = rule.finding.filter(|number| (1..=report.findings.len()).contains(number));
    let found = linked.or_else(|| own().or_else(shared).map(|index| index + 1));
    found.filter(|_| rule.status != RuleStatus::Passed || is_short(rule))
}

/// The rule's points; after what it earns, unless that is all of them.
pub fn earned(rule: &RuleResult) -> String {
    match is_short(rule) {
        true => format!("{}/{}", number(rule.earned()), number(rule.weight)),
        false => number(rule.weight),
    }
}

fn is_short(rule: &RuleResult) -> bool {
    rule.earned() < rule.weight - 1e-9
}

/// What is wrong with the rule, as a phrase; none if it holds and earns all.
pub fn loss(report: &Report, rule: &RuleResult) -> Option<String> {
    let finding = finding_for(report, rule).map(|number| format!("finding {number}"));
    let aside = finding.as_ref().map(|finding| format!(" ({finding})")).unwrap_or_default();
    let counts = rule.failed.zip(rule.cases).filter(|_| is_short(rule) && rule.earned() > 0.0);
    let share = counts.map(|(failed, cases)| {
        format!("earns {}, as {failed} of its {cases} cases fail", earned(rule))
    });
    Some(match (rule.status, &rule.prerequisite, finding, share) {
        (RuleStatus::Passed, .., share) => {
            share.or(is_short(rule).then(|| "earns nothing".into()))? + &aside
        }
        (_, Some(needed), ..) => format!("lost with {}{aside}", visible::name(needed)),
        (RuleStatus::Failed, _, Some(finding), Some(share)) => {
            format!("broken in {finding}; {share}")
        }
        (RuleStatus::Failed, _, Some(finding), _) if rule.earned() > 0.0 => {
            format!("broken in {finding}, but keeps its points")
        }
        (RuleStatus::Failed, _, Some(finding), _) => format!("broken in {finding}"),
        (RuleStatus::Failed, ..) => "broken".into(),
        (_, _, Some(finding), _) if rule.is_set_aside => format!("set aside for {finding}"),
        (_, _, Some(finding), _) => format!("cannot be tested until {finding} is mended"),
        (_, _, None, _) => "hidden by the other faults".into(),
    })
}

/// The lines of the sum that gives the score: a name, how it is worked out, and what it adds.
pub fn steps(report: &Report) -> Vec<[String; 3]> {
    let line = |step: &MarkStep| {
        [visible::name(&step.step), visible::prose(&step.how), number(step.value)]
    };
    report.steps.iter().take(MOST_STEPS).map(line).collect()
}
