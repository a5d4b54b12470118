use insta::assert_snapshot;
use serde_json::Value;

use super::html::{ClassPage, feedback};
use super::samples::{self, HOSTILE, failing, findings, handed_in, passing, unrun};
use super::*;
use crate::assignment::model::Step;
use crate::result::{Finding, Kind, Student, Verdict};

fn plain(coloured: &str) -> String {
    anstream::adapter::strip_str(coloured).to_string()
}

fn gradescope(report: &Report, points: f64) -> Value {
    serde_json::from_str(&render(report, Format::Gradescope, points)).unwrap()
}

fn class_page(reports: impl IntoIterator<Item = Report>) -> String {
    let mut page = ClassPage::new();
    reports.into_iter().for_each(|report| page.add(&report));
    page.render()
}

#[test]
fn text_of_a_pass() {
    assert_snapshot!(plain(&text::render(&passing())));
}

#[test]
fn text_of_a_failure() {
    assert_snapshot!(plain(&text::render(&failing(findings()))));
}

#[test]
fn text_of_a_build_error() {
    assert_snapshot!(plain(&text::render(&unrun(Verdict::BuildError))));
}

#[test]
fn text_of_an_erratic_program() {
    let payload = "p".repeat(1000);
    let mut report = failing(vec![Finding {
        kind: Kind::Inconsistent,
        message: "The program answered the same input in two ways.".into(),
        input: format!("Exchange(root,{payload}\\xfe)\nPrint()\n"),
        expected: format!("{payload}\\xfe\n"),
        actual: format!("{payload}\\xfe\\xff\n"),
        other_actual: Some(String::new()),
        corpus_case: Some("long-payload".into()),
        ..Finding::default()
    }]);
    report.rules.clear();
    report.score = Some(99.99);
    report.program.as_mut().unwrap().io_source = "no-evidence".into();
    let shown = plain(&text::render(&report));
    assert!(shown.lines().all(|line| visible::columns(line) <= 80));
    assert_snapshot!(shown);
}

#[test]
fn text_of_steps() {
    let add = Step {
        line: 1,
        source: "AddL(a,b)".into(),
        remarks: vec!["Two nodes hold `a` on level 2; the rightmost is picked.".into()],
        rules: vec!["add.child", "add.rightmost"],
        drawing: findings().swap_remove(0).drawing,
        ..Step::default()
    };
    let print = Step {
        line: 10,
        source: "Print()".into(),
        output: "root\na ; a\nb\n".into(),
        ..Step::default()
    };
    assert_snapshot!(plain(&text::steps(&[add, print])));
}

#[test]
fn no_format_passes_on_controls_or_markup() {
    let colours = regex::Regex::new("\x1b\\[[0-9;]*m").unwrap();
    let is_unsafe = |c: char| (c.is_control() && c != '\n') || c == '\u{202e}';
    for verdict in [Verdict::Fail, Verdict::BuildError, Verdict::CheckerError] {
        let report = Report { verdict, ..samples::hostile() };
        assert!(!colours.replace_all(&text::render(&report), "").contains(is_unsafe));
        let json = render(&report, Format::Json, 1.0);
        assert!(!json.contains(is_unsafe) && json.ends_with("}\n"));
        assert_eq!(serde_json::from_str::<Report>(&json).unwrap(), report);
        let results = render_with(&report, Format::Gradescope, 1.0, true);
        assert!(!results.contains(is_unsafe) && !results.contains("\\u001b"));
        let junit = render_with(&report, Format::Junit, 1.0, true);
        for markup in [junit, feedback(&report, true), class_page([report.clone()])] {
            assert!(!markup.contains(is_unsafe) && !markup.contains('\u{ffff}'));
            assert!(!markup.contains("<img") && !markup.contains("<script>top"));
        }
    }
    let step = Step {
        source: HOSTILE.into(),
        remarks: vec![HOSTILE.into()],
        output: HOSTILE.into(),
        drawing: Some(samples::tree(&[(HOSTILE, Some(9), ""), (HOSTILE, Some(0), HOSTILE)])),
        ..Step::default()
    };
    assert!(!colours.replace_all(&text::steps(&[step]), "").contains(is_unsafe));
}

#[test]
fn corpus_cases_are_withheld_unless_asked_for() {
    let secret = |part: &str| format!("secret-{part}");
    let report = failing(vec![Finding {
        input: secret("in"),
        expected: secret("out"),
        actual: secret("got"),
        other_actual: Some(secret("again")),
        stderr: secret("err"),
        notes: vec![secret("hint")],
        corpus_case: Some(secret("name")),
        drawing: Some(samples::tree(&[("secret-node", None, "")])),
        ..findings().swap_remove(0)
    }]);
    for reveal in [false, true] {
        let junit = render_with(&report, Format::Junit, 1.0, reveal);
        let results = render_with(&report, Format::Gradescope, 1.0, reveal);
        for shown in [junit, results, feedback(&report, reveal)] {
            assert_eq!(shown.contains("secret"), reveal);
            assert!(shown.contains("it must pick the rightmost"));
        }
    }
}

#[test]
fn junit_is_green_only_for_a_pass() {
    let junit = |report: &Report| render(report, Format::Junit, 1.0);
    assert!(junit(&passing()).contains(r#"tests="36""#));
    assert!(!junit(&passing()).contains("<failure"));
    for verdict in [Verdict::Fail, Verdict::BuildError, Verdict::NoSubmission] {
        assert!(junit(&Report { verdict, ..passing() }).contains("<failure"));
        assert!(junit(&unrun(verdict)).contains("<failure"));
    }
    let broken = junit(&unrun(Verdict::CheckerError));
    assert!(broken.contains("<error") && !broken.contains("<failure"));
}

#[test]
fn every_finding_is_in_a_test_with_its_own_name() {
    let mut report = failing(findings());
    report.rules.push(report.rules[0].clone());
    report.findings.push(Finding { message: "Of no known rule.".into(), ..Finding::default() });
    let outcomes = outcome::outcomes(&report, false);
    let names: std::collections::HashSet<_> = outcomes.iter().map(|test| &test.name).collect();
    assert_eq!(names.len(), report.rules.len() + 1);
    for finding in &report.findings {
        assert!(outcomes.iter().any(|test| test.details.contains(&finding.message[..16])));
    }
}

#[test]
fn gradescope_scales_the_score_and_stays_small() {
    assert_eq!(gradescope(&passing(), 12.5)["score"], 12.5);
    let huge = Finding {
        actual: "\0".repeat(1 << 20),
        stderr: "e".repeat(1 << 20),
        ..findings().remove(0)
    };
    let results = gradescope(&Report { score: Some(82.5), ..failing(vec![huge; 50]) }, 20.0);
    assert_eq!(results["score"], 16.5);
    assert!(results.to_string().len() < 50_000);
    assert_eq!(results["output_format"], "text");
    for test in results["tests"].as_array().unwrap() {
        assert!(test["output_format"] == "text" && test["name_format"] == "text");
    }
}

#[test]
fn gradescope_shows_no_mark_for_a_checker_error() {
    let results = gradescope(&unrun(Verdict::CheckerError), 10.0);
    let output = results["output"].as_str().unwrap();
    assert!(output.starts_with("NOT GRADED") && output.contains("not the student's fault"));
    assert_eq!(results["tests"][0]["visibility"], "hidden");
}

#[test]
fn feedback_names_nobody_else_and_no_folder() {
    let mut report = handed_in("student-03", unrun(Verdict::BuildError));
    let student = report.student.as_mut().unwrap();
    student.partners.push(Student { name: "student-02".into(), ..Student::default() });
    student.notes.push("Shares a name with student-04.".into());
    let page = feedback(&report, true);
    assert!(page.contains("student-03") && page.contains("Main.java:3"));
    for private in ["student-01", "student-02", "student-04", "/srv", "--seed"] {
        assert!(!page.contains(private), "{private}");
    }
}

#[test]
fn the_class_page_copes_with_any_class() {
    assert!(class_page([]).contains("No submissions"));
    assert!(!class_page(samples::class(1)).contains(r#"id="flagged""#));
    let unscored = class_page([handed_in("a b/#é", unrun(Verdict::CheckerError))]);
    assert!(unscored.contains("feedback/a%20b%2F%23%C3%A9.html") && !unscored.contains("NaN"));
    let large = class_page(samples::class(1000));
    assert_eq!(large.matches("<tr data-verdict").count(), 1000);
    assert!(large.len() < 2 << 20);
    assert!(large.contains("<code>add.rightmost</code> fails in 700 of 900"));
    assert!(!large.contains("<code>size.depth</code> fails in"));
}
