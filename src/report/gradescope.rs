//! Gradescope's `results.json`. Every format is `text`, since the default one interprets HTML.
//! It holds no seed, with which a student could generate the answers and hand them in.

use serde_json::{Value, json};

use super::outcome::{VERDICT, outcomes};
use super::{summary, text};
use crate::result::{Report, RuleStatus, Verdict};

/// Gradescope states no limits, so these are modest: in bytes, about 1 MiB in all.
const MAX_OUTPUT: usize = 8_000;
const MAX_TESTS: usize = 120;

pub fn render(report: &Report, points: f64, reveal_corpus: bool) -> String {
    let mut output = text::plain_summary(report);
    let mut tests = Vec::new();
    if report.verdict == Verdict::CheckerError {
        // A file without a score is malformed, but a hidden test hides the total from the student.
        let mut hidden = test("Not graded: the checker failed", false, &output);
        hidden["visibility"] = "hidden".into();
        tests.push(hidden);
        // The cause is for the staff alone: it may quote a case and its answer.
        let headline = summary::headline(report);
        output =
            format!("NOT GRADED. {headline} Please tell the course staff, who can run it again.");
    } else {
        let mut outcomes = outcomes(report, reveal_corpus);
        outcomes.sort_by_key(|outcome| match outcome.status {
            RuleStatus::Failed => 0,
            RuleStatus::Untested => 1,
            RuleStatus::Passed => 2,
        });
        tests.push(test(VERDICT, report.verdict == Verdict::Pass, &summary::headline(report)));
        tests.extend(outcomes.iter().take(MAX_TESTS).map(|outcome| {
            test(&outcome.name, outcome.status == RuleStatus::Passed, &outcome.details)
        }));
    }
    super::json::render(&json!({
        "score": scaled(summary::score(report).map_or(0.0, |it| report.exact_score.unwrap_or(it)), points),
        "output": bounded(&output),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "extra_data": {
            "verdict": report.verdict,
            "graded": summary::score(report).is_some(),
            "groups": report.groups,
        },
        "tests": tests,
    }))
}

fn scaled(score: f64, points: f64) -> f64 {
    let exact = score / 100.0 * points;
    let rounded = (exact * 1e4).round() / 1e4;
    match rounded.is_finite() {
        true if score < 100.0 && rounded < points => rounded,
        _ if exact.is_finite() => exact,
        _ => 0.0,
    }
}

fn test(name: &str, passed: bool, output: &str) -> Value {
    json!({
        "name": name,
        "name_format": "text",
        "status": if passed { "passed" } else { "failed" },
        "output": bounded(output),
        "output_format": "text",
    })
}

fn bounded(text: &str) -> String {
    match text.char_indices().find(|&(at, _)| at >= MAX_OUTPUT) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
