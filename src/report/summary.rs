//! The wording that all formats share for a report as a whole.

use crate::assignment::rubric::group_of;
use crate::result::{ProgramInfo, Report, RuleStatus, Verdict};
use crate::text::count;

pub fn verdict_phrase(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "Pass",
        Verdict::Fail => "Fail",
        Verdict::BuildError => "Build error",
        Verdict::NoSubmission => "No submission",
        Verdict::CheckerError => "Checker error",
    }
}

/// A bare "Fail" beside a high score would read as a failed assignment.
pub fn badge(verdict: Verdict, findings: usize) -> String {
    match verdict {
        Verdict::Fail if findings > 0 => count(findings, "mistake"),
        Verdict::Fail => "Not full marks".into(),
        _ => verdict_phrase(verdict).into(),
    }
}

pub fn headline(report: &Report) -> String {
    match report.verdict {
        Verdict::Pass => "The program gave the right output on every case.".into(),
        Verdict::Fail if report.findings.is_empty() => "The program failed some cases.".into(),
        Verdict::Fail => format!("The check found {}.", count(report.findings.len(), "fault")),
        Verdict::BuildError => "The program does not build, so no case was run.".into(),
        Verdict::NoSubmission => "No program was found to check.".into(),
        Verdict::CheckerError => {
            "The checker itself failed. This is not the student's fault, and it is not a mark."
                .into()
        }
    }
}

/// The score, if the report is a mark.
pub fn score(report: &Report) -> Option<f64> {
    let is_mark = !matches!(report.verdict, Verdict::NoSubmission | Verdict::CheckerError);
    report.score.filter(|score| is_mark && score.is_finite()).map(|score| score.clamp(0.0, 100.0))
}

/// At most one decimal, and never rounded up to full marks.
pub fn score_text(score: f64) -> String {
    let rounded = (score * 10.0).round() / 10.0;
    if score < 100.0 { rounded.min(99.9) } else { rounded }.to_string()
}

pub fn cases(report: &Report) -> Option<String> {
    let cases = report.cases;
    let mut text = format!("{} of {} passed", cases.passed, count(cases.run, "case"));
    if cases.skipped > 0 {
        text += &format!(", {} skipped", cases.skipped);
    }
    match cases.total.saturating_sub(cases.run.saturating_add(cases.skipped)) {
        0 => {}
        not_run => text += &format!(", {not_run} not run"),
    }
    (cases.run > 0).then_some(text)
}

pub fn rule_tally(report: &Report) -> String {
    let tally = |status, one: &str, many: &str| {
        let amount = report.rules.iter().filter(|rule| rule.status == status).count();
        (amount > 0).then(|| format!("{amount} {}", if amount == 1 { one } else { many }))
    };
    let parts = [
        tally(RuleStatus::Passed, "holds", "hold"),
        tally(RuleStatus::Failed, "fails", "fail"),
        tally(RuleStatus::Untested, "untested", "untested"),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub fn status_sign(status: RuleStatus) -> &'static str {
    match status {
        RuleStatus::Passed => "✓",
        RuleStatus::Failed => "✗",
        RuleStatus::Untested => "?",
    }
}

pub fn io_convention(program: &ProgramInfo) -> String {
    let convention = match program.io.as_str() {
        "stdio" => "standard input and output",
        "calls" => return "calls of its functions".into(),
        "command" => return "its command line, files and standard streams".into(),
        "dialogue" => return "a dialogue with the interactor".into(),
        "files" => "arguments INPUT OUTPUT",
        "input-file" => "argument INPUT, and standard output",
        other => other,
    };
    match program.io_source.as_str() {
        "no-evidence" => format!("{convention} (no evidence; --io decides)"),
        source => format!("{convention} ({source})"),
    }
}

/// Groups in the order of their first rule.
pub fn by_group<'a, T>(
    items: impl IntoIterator<Item = T>,
    rule_of: impl Fn(&T) -> &'a str,
) -> Vec<(&'a str, Vec<T>)> {
    let mut groups: Vec<(&str, Vec<T>)> = Vec::new();
    for item in items {
        let group = group_of(rule_of(&item));
        match groups.iter_mut().find(|(known, _)| *known == group) {
            Some((_, members)) => members.push(item),
            None => groups.push((group, vec![item])),
        }
    }
    groups
}

pub fn name_in_group(rule: &str) -> &str {
    rule.split_once('.').map_or(rule, |(_, name)| name)
}
