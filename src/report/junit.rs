//! JUnit XML. All text has been through `visible`, which leaves nothing that XML 1.0 forbids.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::outcome::{VERDICT, outcomes};
use super::{points, summary, text, visible};
use crate::check::by_group;
use crate::result::{Report, RuleStatus, Verdict};

pub fn render(report: &Report, reveal_corpus: bool) -> String {
    let assignment = visible::name(&report.assignment);
    let test = |name: &str, mut status: TestCaseStatus, message: &str, details: &str| {
        status.set_message(message).set_description(details);
        let mut test = TestCase::new(name, status);
        test.set_classname(&assignment);
        test
    };
    let mut suite = TestSuite::new(&assignment);
    suite.add_property(("verdict", report.verdict.name()));
    suite.add_property(("seed", report.seed.to_string().as_str()));
    if let Some(score) = summary::score(report) {
        suite.add_property(("score", summary::score_text(score).as_str()));
    }

    for group in by_group(&report.rules) {
        let name = format!("points.{}", visible::name(&group.group));
        suite.add_property((name.as_str(), points::fraction(&group).as_str()));
    }

    // This test keeps the file from being empty, or green without a pass.
    let status = match report.verdict {
        Verdict::Pass => TestCaseStatus::success(),
        Verdict::CheckerError => TestCaseStatus::non_success(NonSuccessKind::Error),
        _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    let headline = summary::headline(report);
    suite.add_test_case(test(VERDICT, status, &headline, &text::plain_summary(report)));
    if report.verdict != Verdict::CheckerError {
        for outcome in outcomes(report, reveal_corpus) {
            let status = match outcome.status {
                RuleStatus::Passed => TestCaseStatus::success(),
                RuleStatus::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
                RuleStatus::Untested => TestCaseStatus::skipped(),
            };
            let mut test = test(&outcome.name, status, &outcome.message, &outcome.details);
            if let Some((file, line)) = outcome.place {
                test.extra.insert("file".into(), file.into());
                test.extra.insert("line".into(), line.to_string().into());
            }
            suite.add_test_case(test);
        }
    }

    let mut junit = quick_junit::Report::new("tritree-check");
    junit.add_test_suite(suite);
    junit.to_string().expect("writing to memory succeeds").trim_end().to_owned() + "\n"
}
