//! The page that one student gets.

use std::sync::LazyLock;

use askama::Template;
use regex_lite::Regex;

use super::{finding, status_word};
use crate::check::by_group;
use crate::check::result::{Report, RuleStatus, Verdict};
use crate::report::diff::Compare;
use crate::report::finding::Shown;
use crate::report::{points, summary, visible};

const BUILD_LOG_ROWS: usize = 60;

#[derive(Template)]
#[template(path = "feedback.html")]
struct Page<'a> {
    report: &'a Report,
    assignment: String,
    student: Option<String>,
    score: Option<f64>,
    facts: Vec<String>,
    notes: Vec<String>,
    build_log: Vec<String>,
    findings: Vec<(Shown, String)>,
    groups: Vec<(String, String, Vec<Rule>)>,
}

struct Rule {
    name: String,
    text: String,
    status: RuleStatus,
    points: String,
    loss: Option<String>,
    finding: Option<usize>,
}

/// Partners, intake notes, the replay command and the grader's folders are left out, and so are
/// `--corpus` cases unless `reveal_corpus`.
pub fn feedback(report: &Report, reveal_corpus: bool) -> String {
    let mut facts = Vec::from_iter(summary::cases(report));
    if let Some(program) = &report.program {
        facts.push(visible::prose(&without_folders(&program.description)));
        facts.push(visible::prose(&summary::io_convention(program)));
    }
    let findings = report.findings.iter().map(|finding| {
        let mut finding = finding.clone();
        finding.stderr = without_folders(&finding.stderr);
        let shown = Shown::new(&finding, Compare::of(report), finding::ROOM, reveal_corpus);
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
            points: match rule.status {
                RuleStatus::Passed => points::number(rule.weight),
                _ => format!("0/{}", points::number(rule.weight)),
            },
        });
        (visible::name(group), points::fraction(&sum), rules.collect())
    });
    let build_log = report.build_log.as_deref().filter(|_| report.verdict == Verdict::BuildError);
    // The cause of our own failure may quote a case and its answer.
    let message = report.message.iter().filter(|_| report.verdict != Verdict::CheckerError);
    super::to_html(&Page {
        report,
        assignment: visible::name(&without_folders(&report.assignment)),
        student: (report.student.as_ref())
            .map(|student| if student.name.is_empty() { &student.key } else { &student.name })
            .map(|name| visible::name(name)),
        score: summary::score(report),
        facts,
        notes: (message.chain(&report.notes))
            .map(|note| visible::prose(&without_folders(note)))
            .collect(),
        build_log: visible::log_start(&without_folders(build_log.unwrap_or("")), BUILD_LOG_ROWS),
        findings: findings.collect(),
        groups: groups.collect(),
    })
}

/// Cuts absolute paths down to their file names.
fn without_folders(text: &str) -> String {
    static FOLDERS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(^|[\s"'`(=])/(?:[^\s/"'`*]+/)+"#).expect("the pattern is valid")
    });
    FOLDERS.replace_all(text, "$1").into_owned()
}
