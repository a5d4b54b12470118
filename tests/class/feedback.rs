//! What students get to see, and what they do not.

use super::{GRADE, result, run, small_class, succeed};
use crate::common::{Scratch, have};

#[test]
fn a_page_holds_neither_a_classmate_nor_the_seed() {
    if !have("cc") {
        return;
    }
    let scratch = small_class();
    std::fs::rename(scratch.path("class/ann"), scratch.path("class/annabel")).unwrap();
    succeed(&scratch, GRADE);
    let page = scratch.read("marks/feedback/bo.html");
    assert!(page.contains("print.separator") && page.contains("<svg"));
    for private in ["annabel", &result(&scratch, "bo")["seed"].to_string(), "index.html"] {
        assert!(!page.contains(private), "{private}");
    }
}

#[test]
fn an_unshrunk_corpus_case_is_shown_only_when_the_teacher_asks() {
    let scratch = Scratch::new();
    // Without a validator nothing is shrunk.
    scratch.write("course/echo.toml", "name = 'echo'\nreference = 'cat'\n");
    scratch.write("course/tests/a.in", "classified\n");
    scratch.script("class/ann.sh", "#!/bin/sh\nread word; echo \"$word!\"; echo \"$word\" >&2\n");
    let exam = "--assignment course/echo.toml --corpus course/tests";
    for (flag, is_shown) in [("", false), (" --reveal-corpus", true)] {
        succeed(&scratch, &format!("grade class --out marks {exam}{flag}"));
        let check = |format| run(&scratch, &format!("class/ann.sh {exam} --format {format}{flag}"));
        let page = scratch.read("marks/feedback/ann.html");
        for shown in [page, check("junit").stdout, check("gradescope").stdout] {
            assert_eq!(shown.contains("classified"), is_shown, "{shown}");
        }
    }
}

#[test]
fn junit_has_a_test_for_each_rule_and_is_green_only_for_a_pass() {
    if !have("cc") {
        return;
    }
    let scratch = small_class();
    let passed = succeed(&scratch, "class/ann --cases 30 --format junit").stdout;
    assert!(passed.contains(r#"name="print.separator""#) && !passed.contains("<failure"));
    for (path, status, element) in [("class/bo", 1, "<failure"), ("class/nobody", 2, "<error")] {
        let checked = run(&scratch, &format!("{path} --cases 30 --format junit"));
        assert!(checked.status == Some(status) && checked.stdout.contains(element), "{checked:?}");
    }
}

#[test]
fn gradescope_shows_the_cause_of_a_checker_error_to_staff_only() {
    let scratch = Scratch::new();
    scratch.write("tests/a.in", "Print()\n");
    scratch.write("tests/a.out", "classified\n");
    let results = run(&scratch, "--cmd cat --corpus tests --format gradescope").json();
    assert!(!results["output"].to_string().contains("classified"));
    let cause = &results["tests"][0];
    assert!(cause["visibility"] == "hidden" && cause["output"].to_string().contains("classified"));
}
