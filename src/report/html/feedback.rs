//! What one student gets: a page, or plain text.

use std::sync::LazyLock;

use askama::Template;
use regex::Regex;

use super::{finding, status_word};
use crate::check::by_group;
use crate::class::mark::Mark;
use crate::report::diff::Compare;
use crate::report::finding::Shown;
use crate::report::{points, summary, text, visible};
use crate::result::{Report, RuleStatus, Verdict};

const BUILD_LOG_ROWS: usize = 60;

#[derive(Template)]
#[template(path = "feedback.html")]
struct Page<'a> {
    report: &'a Report,
    assignment: String,
    student: Option<String>,
    score: Option<f64>,
    reasons: Vec<String>,
    comments: Vec<String>,
    facts: Vec<String>,
    notes: Vec<String>,
    build_log: Vec<String>,
    findings: Vec<(Shown, String)>,
    groups: Vec<(String, String, Vec<Rule>)>,
    steps: Vec<[String; 3]>,
}

struct Rule {
    name: String,
    text: String,
    status: RuleStatus,
    points: String,
    loss: Option<String>,
    finding: Option<usize>,
}

/// The page of a student whose mark is the computed score.
pub fn feedback(report: &Report, reveal_corpus: bool) -> String {
    page(report, &Mark::plain(report), reveal_corpus)
}

/// Partners, intake notes, the seed and the grader's folders are left out, and so are the teacher's
/// own cases unless `reveal_corpus`.
pub(super) fn page(report: &Report, mark: &Mark, reveal_corpus: bool) -> String {
    let report = &for_students(report);
    let mut facts = Vec::from_iter(summary::cases(report));
    if let Some(program) = &report.program {
        facts.push(visible::prose(&program.description));
        facts.push(visible::prose(&summary::io_convention(program)));
    }
    let findings = report.findings.iter().map(|finding| {
        let shown = Shown::new(finding, Compare::of(report), finding::ROOM, reveal_corpus);
        let body = finding::body(&shown);
        (shown, body)
    });
    let groups = summary::by_group(&report.rules, |rule| &rule.rule).into_iter();
    let groups = groups.zip(by_group(&report.rules)).map(|((group, rules), sum)| {
        let rules = rules.into_iter().map(|rule| Rule {
            name: visible::name(&rule.rule),
            text: visible::prose(&rule.text),
            status: rule.status,
            finding: points::finding_for(report, rule),
            loss: points::loss(report, rule),
            points: points::earned(rule),
        });
        (visible::name(group), points::fraction(&sum), rules.collect())
    });
    let build_log = report.build_log.as_deref().filter(|_| report.verdict == Verdict::BuildError);
    super::to_html(&Page {
        report,
        assignment: visible::name(&report.assignment),
        student: name(report),
        score: mark.score,
        reasons: mark.reasons.clone(),
        comments: comments(mark),
        facts,
        notes: report
            .message
            .iter()
            .chain(&report.notes)
            .map(|note| visible::prose(note))
            .collect(),
        build_log: visible::log_start(build_log.unwrap_or(""), BUILD_LOG_ROWS),
        findings: findings.collect(),
        groups: groups.collect(),
        steps: points::steps(report),
    })
}

/// As [`page`].
pub(super) fn plain_text(report: &Report, mark: &Mark, reveal_corpus: bool) -> String {
    let report = &for_students(report);
    let whose = name(report).map(|name| format!(" for {name}")).unwrap_or_default();
    let score = mark.score.map_or("none".into(), |score| format!("{score} of 100"));
    let mut lines =
        vec![format!("Feedback on {}{whose}\n\nMark: {score}", visible::name(&report.assignment))];
    lines.extend(mark.reasons.iter().cloned());
    lines.extend(comments(mark).iter().map(|comment| format!("Comment: {comment}")));
    let findings =
        (0..report.findings.len()).map(|index| text::plain_finding(report, index, reveal_corpus));
    let parts = [lines.join("\n"), text::plain_summary(report)].into_iter().chain(findings);
    Vec::from_iter(parts.map(|part| part.trim().to_owned())).join("\n\n") + "\n"
}

fn name(report: &Report) -> Option<String> {
    let student = report.student.as_ref()?;
    Some(visible::name(if student.name.is_empty() { &student.key } else { &student.name }))
}

/// A teacher's words are never cut.
fn comments(mark: &Mark) -> Vec<String> {
    let shown = |comment: &String| {
        Vec::from_iter(comment.lines().map(|line| visible::clipped(line, usize::MAX))).join("\n")
    };
    mark.comments.iter().map(shown).collect()
}

fn for_students(report: &Report) -> Report {
    let mut report = report.clone();
    // The cause of our own failure may quote a case and its answer.
    if report.verdict == Verdict::CheckerError {
        report.message = None;
    }
    let texts = [&mut report.assignment]
        .into_iter()
        .chain(&mut report.message)
        .chain(&mut report.build_log);
    let texts = texts
        .chain(&mut report.notes)
        .chain(report.program.iter_mut().map(|program| &mut program.description));
    for text in texts.chain(report.findings.iter_mut().map(|finding| &mut finding.stderr)) {
        *text = without_folders(text);
    }
    report
}

/// Cuts absolute paths down to their file names.
fn without_folders(text: &str) -> String {
    static FOLDERS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(^|[\s"'`(=])/(?:[^\s/"'`*]+/)+"#).expect("the pattern is valid")
    });
    FOLDERS.replace_all(text, "$1").into_owned()
}
