use super::{c_subject, check_c, findings, groups};
use crate::common::{have, replace_once};

const FEW: &[&str] = &["--cases", "400"];

#[test]
fn line_ends_under_exact_comparison_cost_one_rule() {
    if !have("cc") {
        return;
    }
    let source =
        replace_once(&c_subject().source, r#"ends_level ? "\n""#, r#"ends_level ? "\r\n""#);
    assert_eq!(check_c(&source, FEW)["score"], 100.0);
    let report = check_c(&source, &[FEW, &["--compare", "exact"]].concat());
    assert_eq!(groups(&report), ["print"]);
    assert!(report["score"].as_f64().unwrap() >= 95.0);
}

#[test]
fn a_program_that_does_not_try_earns_next_to_nothing() {
    if !have("cc") {
        return;
    }
    for body in [
        "",
        r#"puts("Input error.");"#,
        r#"puts("root");"#,
        "for (int c; (c = getchar()) >= 0;) putchar(c);",
    ] {
        let report = check_c(&format!("#include <stdio.h>\nint main(void) {{ {body} }}"), FEW);
        assert!(report["score"].as_f64().unwrap() <= 15.0, "{body}: {}", report["score"]);
        assert!(
            report["rules"].as_array().unwrap().iter().any(|rule| rule["status"] == "untested")
        );
        assert!(!findings(&report).is_empty());
    }
}

#[test]
fn rules_that_the_suite_does_not_exercise_leave_the_table() {
    if !have("cc") {
        return;
    }
    let report = check_c(&c_subject().source, &["--cases", "2"]);
    assert_eq!(report["score"], 100.0);
    assert!(report["notes"][0].as_str().unwrap().contains("of the 61 rules"));
    assert!((1..30).contains(&report["rules"].as_array().unwrap().len()));
}
