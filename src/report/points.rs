//! The wording that all formats share for points, and for how a rule was lost.

use super::visible;
use crate::check::result::{Finding, GroupResult, Report, RuleResult, RuleStatus};

/// At most two decimals.
pub fn number(points: f64) -> String {
    ((points * 100.0).round() / 100.0).to_string()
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
    found.filter(|_| rule.status != RuleStatus::Passed)
}

/// Why the rule earns nothing, as a phrase; none if it holds.
pub fn loss(report: &Report, rule: &RuleResult) -> Option<String> {
    let finding = finding_for(report, rule).map(|number| format!("finding {number}"));
    Some(match (rule.status, &rule.prerequisite, finding) {
        (RuleStatus::Passed, ..) => return None,
        (_, Some(needed), finding) => {
            let root = finding.map(|finding| format!(" ({finding})")).unwrap_or_default();
            format!("lost with {}{root}", visible::name(needed))
        }
        (RuleStatus::Failed, _, Some(finding)) => format!("broken in {finding}"),
        (RuleStatus::Failed, _, None) => "broken".into(),
        (_, _, Some(finding)) => format!("cannot be tested until {finding} is mended"),
        (_, _, None) => "hidden by the other faults".into(),
    })
}
