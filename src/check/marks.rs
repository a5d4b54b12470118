//! From the rules that hold to points and a score. It needs only the report, so a stored one can
//! be marked again.

use super::Scheme;
use super::result::{FolderResult, GroupResult, Kind, Report, RuleResult, RuleStatus, Verdict};
use crate::assignment::rubric::{Rubric, group_of};

/// The least that a fault costs which no rule is about, as a prompt in a teacher's own assignment.
const UNRULED: f64 = 0.1;

pub fn by_group(rules: &[RuleResult]) -> Vec<GroupResult> {
    let mut groups: Vec<GroupResult> = Vec::new();
    for rule in rules {
        let name = group_of(&rule.rule);
        let at = groups.iter().position(|group| group.group == name).unwrap_or_else(|| {
            groups.push(GroupResult { group: name.into(), earned: 0.0, points: 0.0 });
            groups.len() - 1
        });
        groups[at].points += rule.weight;
        groups[at].earned += if rule.status == RuleStatus::Passed { rule.weight } else { 0.0 };
    }
    for group in &mut groups {
        (group.earned, group.points) = (rounded(group.earned, 6), rounded(group.points, 6));
    }
    groups
}

/// The subfolders of a corpus that have points, each earned by the share of its cases that pass.
fn by_folder(folders: &[FolderResult], scheme: &Scheme) -> Vec<GroupResult> {
    let group = |(name, &points): (&String, &f64)| {
        let within = folders.iter().filter(|it| std::path::Path::new(&it.folder).starts_with(name));
        let (passed, total) =
            within.map(|it| (it.passed, it.total)).reduce(|a, b| (a.0 + b.0, a.1 + b.1))?;
        Some(GroupResult {
            group: name.clone(),
            earned: rounded(points * passed as f64 / total as f64, 6),
            points,
        })
    };
    scheme.table().iter().filter_map(group).collect()
}

/// An empty sum is minus zero.
fn rounded(number: f64, places: i32) -> f64 {
    ((number * 10f64.powi(places)).round() / 10f64.powi(places)).abs()
}

pub fn mark(report: &mut Report, rubric: Rubric, scheme: &Scheme) {
    report.rules.iter_mut().for_each(|rule| rule.weight = scheme.worth(rubric, &rule.rule));
    let is_ruled = scheme
        .table()
        .keys()
        .any(|name| rubric.rule(name).is_some() || rubric.group(name).next().is_some());
    let by_folder = if is_ruled { Vec::new() } else { by_folder(&report.folders, scheme) };
    if report.own_score.is_none() {
        report.groups =
            if by_folder.is_empty() { by_group(&report.rules) } else { by_folder.clone() };
    }
    let of_folders =
        by_folder.iter().map(|it| (it.earned, it.points)).reduce(|a, b| (a.0 + b.0, a.1 + b.1));
    let settled = report
        .own_score
        .map(|score| score / 100.0)
        .or(of_folders.map(|(earned, all)| earned / all.max(1e-9)));
    let all: f64 = report.rules.iter().map(|rule| rule.weight).sum();
    let share = |is_counted: &dyn Fn(&RuleResult) -> bool| {
        report.rules.iter().filter(|rule| is_counted(rule)).map(|rule| rule.weight).sum::<f64>()
            / all
    };
    let cases = report.cases;
    let earned = if all > 0.0 && settled.is_none() {
        let costs =
            (1..=report.findings.len()).map(|number| share(&|rule| rule.finding == Some(number)));
        let costs: Vec<f64> = costs.collect();
        let mut left = share(&|rule| rule.status == RuleStatus::Passed);
        for (finding, cost) in report.findings.iter_mut().zip(costs) {
            let further = match finding.failing_share {
                Some(failing) if finding.kind == Kind::Inconsistent => left * failing,
                Some(failing) => left * failing.max(UNRULED),
                None if finding.rule.is_none() && !finding.is_unmarked => left * UNRULED,
                None => 0.0,
            };
            finding.cost = Some(rounded(100.0 * (cost + further), 1));
            left -= further;
        }
        left
    } else {
        report.findings.iter_mut().for_each(|finding| finding.cost = None);
        // A case that was skipped is no better than one that failed.
        let counted = if report.rules.is_empty() { cases.total } else { cases.run };
        settled.unwrap_or(cases.passed as f64 / counted.max(1) as f64)
    };
    report.score = match report.verdict {
        Verdict::Pass => Some(100.0),
        Verdict::Fail => Some(rounded(100.0 * earned, 1).min(99.9)),
        Verdict::BuildError => Some(0.0),
        Verdict::NoSubmission | Verdict::CheckerError => None,
    };
    put_costliest_first(report);
}

fn put_costliest_first(report: &mut Report) {
    let mut numbered: Vec<_> = (1..).zip(std::mem::take(&mut report.findings)).collect();
    numbered.sort_by(|(_, a), (_, b)| b.cost.unwrap_or(0.0).total_cmp(&a.cost.unwrap_or(0.0)));
    for rule in &mut report.rules {
        let place = numbered.iter().position(|(number, _)| Some(*number) == rule.finding);
        rule.finding = place.map(|index| index + 1);
    }
    report.findings = numbered.into_iter().map(|(_, finding)| finding).collect();
}
