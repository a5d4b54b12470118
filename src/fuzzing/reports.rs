//! The diff and every renderer, on any expected and actual output.

use std::sync::LazyLock;

use clap::ValueEnum;
use regex::Regex;

use crate::assignment::model::DrawnNode;
use crate::builtin;
use crate::compare::Compare;
use crate::report::diff::{self, Diff, Options, Row};
use crate::report::{self, Format, html};
use crate::result::{
    Drawing, Finding, ProgramInfo, Report, RuleResult, RuleStatus, Student, Verdict,
};
use crate::text::escape_invalid;

/// Parts the expected output from the actual one.
const DIVIDER: u8 = b'|';
const ROWS: usize = 9;
const WIDTH: usize = 58;
/// For one finding in any format but JSON, which holds the outputs whole.
const MOST_BYTES: usize = 64 * 1024;
/// No template has this element, so a page that holds it has let a student's markup through.
const MARKUP: &str = "<blink";

/// Takes a byte of settings, the expected output, `|`, and the actual output.
pub fn reports(data: &[u8]) {
    let Some((&settings, outputs)) = data.split_first() else { return };
    let mut outputs = outputs.splitn(2, |&byte| byte == DIVIDER);
    let [expected, actual] = [(); 2].map(|()| outputs.next().unwrap_or_default());
    let compare = [Compare::Lines, Compare::Exact, Compare::Tokens][usize::from(settings & 3) % 3];
    let assignment = if settings & 4 == 0 { "tritree" } else { "plates" };
    let mut report = failing_report(assignment, compare, expected, actual);
    report.findings[0].truncated = settings & 8 != 0;

    assert_faithful_diff(&report, compare, expected, actual);
    assert_harmless_renderings(&report);
}

fn assert_faithful_diff(report: &Report, compare: Compare, expected: &[u8], actual: &[u8]) {
    let actual_is_cut = report.findings[0].truncated;
    let options =
        Options { compare: diff::Compare::of(report), actual_is_cut, rows: ROWS, width: WIDTH };
    let diff = Diff::new(expected, actual, options);
    assert!(diff.rows.len() <= ROWS + 2, "too many rows: {diff:?}");
    if !actual_is_cut {
        let assignment = builtin::named(&report.assignment, &[]).expect("the name is built in");
        let is_equal = compare.equal(expected, actual, assignment.optional_newlines());
        let is_shown = diff.rows.iter().any(|row| !matches!(row, Row::Same { .. } | Row::Gap(_)));
        assert_eq!([diff.differs(), is_shown], [!is_equal; 2], "{options:?} gives {diff:?}");
    }
}

fn assert_harmless_renderings(report: &Report) {
    // Only the styles that the text report itself uses.
    static OWN_STYLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("\x1b\\[([0-47]|3[1236])m").expect("the pattern is valid"));
    for &format in Format::value_variants() {
        let rendered = report::render(report, format, 10.0);
        match format {
            Format::Text => assert_bounded_and_plain(&OWN_STYLE.replace_all(&rendered, "")),
            Format::Junit => assert_bounded_and_plain(&rendered),
            Format::Gradescope => {
                serde_json::from_str::<serde_json::Value>(&rendered).expect("this is JSON");
                assert_bounded_and_plain(&rendered);
            }
            Format::Json => {
                assert_eq!(&serde_json::from_str::<Report>(&rendered).expect("a report"), report);
                assert_plain(&rendered);
            }
        }
    }
    let mut class = html::ClassPage::new();
    class.add(report);
    for page in [html::feedback(report, true), class.render()] {
        assert_bounded_and_plain(&page);
        assert!(!page.contains(MARKUP), "markup is not escaped");
    }
}

fn assert_bounded_and_plain(rendered: &str) {
    assert!(rendered.len() <= MOST_BYTES, "{} bytes were rendered", rendered.len());
    assert_plain(rendered);
}

fn assert_plain(rendered: &str) {
    let is_escape = |character: char| character.is_control() && !matches!(character, '\n' | '\t');
    assert!(!rendered.contains(is_escape), "a control character got through: {rendered:?}");
}

/// Has the program's output in each field that a student can influence.
fn failing_report(assignment: &str, compare: Compare, expected: &[u8], actual: &[u8]) -> Report {
    let (expected, actual) = (escape_invalid(expected), escape_invalid(actual));
    let node = |label: &str, parent| DrawnNode { label: label.into(), parent, edge: String::new() };
    let finding = Finding {
        rule: Some("print.levels".into()),
        message: actual.clone(),
        input: expected.clone(),
        stderr: actual.clone(),
        other_actual: Some(expected.clone()),
        notes: vec![actual.clone()],
        drawing: Some(Drawing { nodes: vec![node(&expected, None), node(&actual, Some(0))] }),
        expected,
        actual: actual.clone(),
        ..Finding::default()
    };
    let rule = RuleResult {
        rule: "print.levels".into(),
        status: RuleStatus::Failed,
        weight: 1.0,
        ..RuleResult::default()
    };
    Report {
        assignment: assignment.into(),
        verdict: Verdict::Fail,
        score: Some(50.0),
        message: Some(actual.clone()),
        build_log: Some(actual.clone()),
        rules: vec![rule],
        findings: vec![finding],
        program: Some(ProgramInfo {
            description: actual.clone(),
            compare: compare.name().into(),
            ..ProgramInfo::default()
        }),
        student: Some(Student { key: "student".into(), name: actual, ..Student::default() }),
        ..Report::default()
    }
}
