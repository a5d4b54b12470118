//! Kattis packages in the format 2025-09, and interactive ones.

use serde_json::{Value, json};

use super::{assert_refused, example, run, succeed};
use crate::common::{Scratch, have};

/// Each case is a number, and its answer the same.
fn package(keys: &str, cases: &[(&str, &str)], files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(
        "p/problem.yaml",
        format!("problem_format_version: 2025-09\nlimits:\n  time_limit: 1\n{keys}"),
    );
    for (name, text) in cases {
        scratch.write(&format!("p/data/{name}.in"), format!("{text}\n"));
        scratch.write(&format!("p/data/{name}.ans"), format!("{text}\n"));
    }
    for (name, text) in files {
        scratch.script(&format!("p/{name}"), text);
    }
    scratch
}

fn check(scratch: &Scratch, command: &str) -> Value {
    scratch.check(&["--assignment", "p", "--cmd", command])
}

#[test]
fn a_groups_and_a_cases_own_arguments_reach_the_validator() {
    let files = [
        ("data/secret/test_group.yaml", "output_validator_args: [float_tolerance, '{{error}}']\n"),
        ("data/secret/c.yaml", "output_validator_args: [case_sensitive]\n"),
    ];
    let cases = [("secret/a", "0.5"), ("secret/b", "YES"), ("secret/c", "YES")];
    let scratch = package("constants:\n  error: 1e-3\n", &cases, &files);
    assert_eq!(check(&scratch, "sed s/0.5/0.5001/")["verdict"], "pass");
    assert_eq!(check(&scratch, "tr A-Z a-z")["failed_cases"], json!(["secret/c.in"]));
}

#[test]
fn groups_add_up_by_their_aggregation_and_their_requirements() {
    let cases = [
        ("sample/1", "9"),
        ("secret/a/1", "1"),
        ("secret/b/1", "2"),
        ("secret/b/deep/2", "3"),
        ("secret/c/1", "4"),
    ];
    let files = [
        ("data/secret/a/test_group.yaml", "max_score: 30\n"),
        ("data/secret/b/test_group.yaml", "max_score: 50\nscore_aggregation: sum\n"),
        ("data/secret/c/test_group.yaml", "max_score: 20\nrequire_pass: secret/a\n"),
    ];
    let scratch = package("type: scoring\n", &cases, &files);
    for (spoilt, score) in [("0", 100.0), ("1", 50.0), ("3", 75.0), ("2349", 30.0)] {
        assert_eq!(check(&scratch, &format!("tr {spoilt} x"))["score"], score, "{spoilt}");
    }
    let ungrouped = package(
        "type: scoring\n",
        &[("secret/1", "1"), ("secret/2", "2"), ("secret/3", "3"), ("secret/4", "4")],
        &[],
    );
    assert_eq!(check(&ungrouped, "tr 1 x")["score"], 75.0);
}

#[test]
fn a_multiplier_scales_the_score_and_one_out_of_range_is_no_mark() {
    let validator = "#!/bin/sh\ncat >$3/{{file}}.txt; exit 42\n";
    let keys = "type: scoring\nconstants:\n  file: score_multiplier\n";
    let scratch = package(keys, &[("secret/1", "1")], &[("output_validator/run", validator)]);
    let report = check(&scratch, "echo 0.25");
    assert_eq!((&report["verdict"], &report["score"]), (&json!("fail"), &json!(25.0)));
    assert_eq!(check(&scratch, "echo 2")["verdict"], "checker-error");
}

#[test]
fn a_case_has_its_arguments_its_files_and_the_included_ones() {
    if !have("python3") {
        return;
    }
    let files = [
        ("data/secret/1.yaml", "args: [a file]\n"),
        ("data/secret/1.files/a file", "1"),
        ("include/default/two.txt", "{{two}}"),
    ];
    let scratch =
        package("constants:\n  two: 2\nlanguages: [python3]\n", &[("secret/1", "12")], &files);
    scratch
        .write("mine.py", "import sys\nprint(open(sys.argv[1]).read() + open('two.txt').read())\n");
    succeed(&scratch, "check mine.py --assignment p");
    scratch.write("mine.c", "int main(void) {}");
    assert_eq!(
        scratch.check(&["mine.c", "--assignment", "p"])["message"],
        "The problem allows only these languages: python3."
    );
}

#[test]
fn what_is_not_read_is_refused_by_name() {
    for (keys, file, cause) in [
        ("type: multi-pass\n", ("x", ""), "multi-pass"),
        ("type: [pass-fail, submit-answer]\n", ("x", ""), "submit-answer"),
        ("validator_flags: case_sensitive\n", ("x", ""), "`validator_flags`"),
        ("", ("static_validator/run", ""), "static_validator"),
        (
            "",
            ("data/secret/testdata.yaml", "on_reject: continue\n"),
            "data/secret/testdata.yaml has the key `on_reject`",
        ),
        (
            "type: scoring\n",
            ("data/secret/test_group.yaml", "score_aggregation: avg\n"),
            "`score_aggregation`",
        ),
        ("", ("problem.yaml", "problem_format_version: 2031-01\n"), "2031-01"),
    ] {
        assert_refused(
            &package(keys, &[("secret/1", "1")], &[file]),
            "check --cmd cat --assignment p",
            cause,
        );
    }
}

#[test]
fn an_interactive_package_shows_its_dialogue_and_never_its_secret() {
    let interactor = "#!/bin/sh\necho $4; read reply; [ \"$reply\" = \"$4\" ] && cmp -s $1 $2 && exit 42; exit 43\n";
    let current = [
        ("output_validator/run", interactor),
        ("data/sample/test_group.yaml", "output_validator_args: [hello]\n"),
    ];
    let legacy = [
        ("output_validators/run", interactor),
        ("problem.yaml", "validation: custom interactive\nvalidator_flags: hello\n"),
    ];
    for files in [current, legacy] {
        let scratch = package("type: interactive\n", &[("sample/1", "hidden")], &files);
        assert_eq!(check(&scratch, "head -n 1")["verdict"], "pass");
        let report = check(&scratch, "sed -u s/h/j/");
        assert_eq!(report["findings"][0]["dialogue"], "<hello\n>jello\n");
        assert!(!report.to_string().contains("hidden"));
    }
}

#[test]
fn an_exported_interactive_package_grades_as_its_assignment() {
    if !have("python3") {
        return;
    }
    let scratch = example("guess");
    succeed(&scratch, "export kattis --assignment task --cases 12 --out p");
    assert!(scratch.read("p/problem.yaml").contains("validation: custom interactive\n"));
    succeed(&scratch, "check p/submissions/accepted/guess.py --assignment p --time-limit 5");
    assert_eq!(run(&scratch, "check --cmd 'yes 1' --assignment p --time-limit 5").status, Some(1));
    assert_refused(
        &example("grep"),
        "export kattis --assignment task --cases 5 --out p",
        "`exit-status`",
    );
}

#[test]
fn arguments_and_files_are_exported_in_the_current_format() {
    if !have("python3") {
        return;
    }
    let scratch = example("grep");
    scratch.write(
        "task/assignment.toml",
        scratch.read("task/assignment.toml").replace("exit-status = true", ""),
    );
    succeed(&scratch, "export kattis --assignment task --cases 40 --out p");
    assert!(scratch.read("p/problem.yaml").starts_with("problem_format_version: 2025-09\n"));
    succeed(&scratch, "check p/submissions/accepted/grep.py --assignment p --time-limit 5");
    scratch
        .write("loud.py", scratch.read("task/grep.py").replace("else line)", "else line.upper())"));
    assert_eq!(run(&scratch, "check loud.py --assignment p --time-limit 5").status, Some(1));
}
