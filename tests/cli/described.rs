//! Assignments from a solution and a description, starting from the examples.

use serde_json::{Value, json};

use super::{assert_refused, example, run, succeed};
use crate::common::{Scratch, Subject, have, replace_once};

const LARGEST: &str = r#"#include <stdio.h>
int main(void) {
    int n, x, best = -2000000;
    if (scanf("%d", &n) != 1) return 1;
    for (int i = 0; i < n && scanf("%d", &x) == 1; i++) if (x > best) best = x;
    printf("%d\n", best);
}"#;
const LIST: &str = "[input]\nstart = \"{n}\\n{n words x}\\n\"\nn = \"1..50\"\nx = \"-99..99\"\n";

/// The largest of a list, with this reference in C and these further lines.
fn task(reference: &str, more: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("task/solution.c", reference);
    scratch.write(
        "task/assignment.toml",
        format!("name = \"t\"\nreference = \"solution.c\"\n{more}\n{LIST}"),
    );
    scratch
}

fn check(scratch: &Scratch, name: &str, source: &str, flags: &str) -> Value {
    scratch.write(name, source);
    run(scratch, &format!("check {name} --format json {flags}")).json()
}

fn lost(report: &Value) -> Vec<&str> {
    let rules = report["rules"].as_array().unwrap().iter();
    rules
        .filter(|rule| rule["status"] != "passed")
        .map(|rule| rule["rule"].as_str().unwrap())
        .collect()
}

const FEW: &str = "--assignment task --cases 150";

#[test]
fn findings_name_the_rules_and_a_pack_gives_them_without_the_reference() {
    if !have("cc") || !have("python3") {
        return;
    }
    let (scratch, from_zero) = (example("largest"), LARGEST.replace("-2000000", "0"));
    assert_eq!(check(&scratch, "right.c", LARGEST, FEW)["score"], 100.0);
    let report = check(&scratch, "zero.c", &from_zero, FEW);
    assert_eq!((lost(&report), &report["score"]), (vec!["value.negative"], &json!(73.3)));
    assert_eq!(report["findings"][0]["input"], "1\n-1\n");

    succeed(&scratch, &format!("export pack {FEW} --out pack"));
    std::fs::remove_dir_all(scratch.path("task")).unwrap();
    let files = walkdir::WalkDir::new(scratch.path("pack")).into_iter().flatten();
    assert!(
        files
            .into_iter()
            .all(|file| !std::fs::read_to_string(file.path()).unwrap_or_default().contains("max("))
    );
    assert_eq!(check(&scratch, "right.c", LARGEST, "--assignment pack")["verdict"], "pass");
    assert_eq!(
        lost(&check(&scratch, "zero.c", &from_zero, "--assignment pack")),
        ["value.negative"]
    );
}

#[test]
fn named_alternatives_are_rules_and_state_builds_up() {
    if !have("cc") {
        return;
    }
    let scratch = example("stack");
    let forgetful = replace_once(
        &scratch.read("task/solution.c"),
        "least[size - 1]);",
        "least[size > 3 ? 2 : size - 1]);",
    );
    let report = check(&scratch, "stack.c", &forgetful, FEW);
    assert_eq!(lost(&report), ["least"]);
    assert_eq!(report["findings"][0]["input"].as_str().unwrap().lines().count(), 5);
}

#[test]
fn a_prompt_is_one_finding_with_the_key_that_accepts_it() {
    if !have("cc") {
        return;
    }
    let polite =
        replace_once(LARGEST, "    if (scanf", "    printf(\"How many? \");\n    if (scanf");
    let report = check(&task(LARGEST, ""), "polite.c", &polite, FEW);
    let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report:#}") };
    let key = finding["accepted_by"][0].as_str().unwrap();
    assert_eq!(check(&task(LARGEST, key), "polite.c", &polite, FEW)["verdict"], "pass", "{key}");
}

#[test]
fn a_checker_accepts_another_right_answer_and_its_failure_is_no_mark() {
    if !have("python3") {
        return;
    }
    let (scratch, flags) = (example("pair"), "--assignment task --cases 40");
    let other = scratch.read("task/solution.py").replace("pairs[0]", "pairs[-1]");
    assert_eq!(check(&scratch, "last.py", &other, flags)["verdict"], "pass");
    scratch.write("task/check.py", "raise ValueError('oops')\n");
    let report = check(&scratch, "last.py", &other, flags);
    assert_eq!((&report["verdict"], &report["score"]), (&json!("checker-error"), &Value::Null));
}

#[test]
fn a_testlib_checker_and_fixed_file_names_work() {
    if !have("cc") {
        return;
    }
    let opening = "    if (!freopen(\"in.txt\", \"r\", stdin) || !freopen(\"out.txt\", \"w\", stdout)) return 1;\n    if (scanf";
    let in_files = replace_once(LARGEST, "    if (scanf", opening);
    let keys = "files = { input = \"in.txt\", output = \"out.txt\" }\nchecker = \"./last.sh\"\nchecker-protocol = \"testlib\"";
    let (scratch, flags) = (task(&in_files, keys), "--assignment task --cases 20");
    scratch.script("task/last.sh", "#!/bin/sh\n[ \"$(tail -n 1 \"$2\")\" = \"$(cat \"$3\")\" ]\n");
    assert_eq!(
        check(&scratch, "a.c", &in_files.replace("\"%d\\n\"", "\"It is\\n%d\\n\""), flags)["verdict"],
        "pass"
    );
    assert_eq!(check(&scratch, "b.c", LARGEST, flags)["score"], 0.0);
}

#[test]
fn a_corpus_supplies_the_answers_and_its_subfolders_take_points() {
    if !have("cc") {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("task/assignment.toml", "name = \"t\"\n[points]\neasy = 1\nhard = 3\n");
    for (name, input, answer) in
        [("easy/1", "1\n5", "5"), ("hard/1", "1\n-5", "-5"), ("hard/2", "2\n-1 4", "4\r\n")]
    {
        scratch.write(&format!("tests/{name}.in"), input);
        scratch.write(&format!("tests/{name}.out"), answer);
    }
    let report = check(
        &scratch,
        "zero.c",
        &LARGEST.replace("-2000000", "0"),
        "--assignment task --corpus tests",
    );
    assert_eq!((&report["score"], &report["failed_cases"]), (&json!(62.5), &json!(["hard/1.in"])));
}

#[test]
fn new_guesses_a_description_within_what_the_reference_survives() {
    if !have("cc") {
        return;
    }
    let scratch = Scratch::new();
    let limited = replace_once(LARGEST, "    for (", "    if (n < 2) __builtin_trap();\n    for (");
    scratch.write("solution.c", limited);
    scratch.write("samples/a.txt", format!("12\n{}\n", "3 -8 ".repeat(6)));
    scratch.write("samples/b.txt", "2\r\n7 40");
    assert!(
        succeed(&scratch, "new task --reference solution.c --samples samples")
            .stdout
            .contains("{n words x}")
    );
    assert!(scratch.read("task/assignment.toml").contains("n = \"2..20\""));
    assert_eq!(check(&scratch, "right.c", LARGEST, FEW)["verdict"], "pass");
    assert_eq!(
        check(&scratch, "zero.c", &LARGEST.replace("-2000000", "0"), FEW)["verdict"],
        "fail"
    );
    assert_refused(&scratch, "new task --reference solution.c --samples samples", "in the way");
}

#[test]
fn one_edit_to_a_copy_makes_the_old_program_break_one_rule() {
    if !have("cc") || !have("python3") {
        return;
    }
    let (scratch, right) = (Scratch::new(), Subject::load("tritree/c/solution.c").source);
    succeed(&scratch, "new task --from tritree");
    let reference = scratch.read("task/reference.py");
    scratch
        .write("task/assignment.toml", scratch.read("task/assignment.toml").replace("2400", "30"));
    for (old, new, rule) in [
        ("\" ; \"", "\" | \"", "print.separator"),
        ("ADD_PICKS = \"right", "ADD_PICKS = \"left", "add.rightmost"),
    ] {
        scratch.write("task/reference.py", replace_once(&reference, old, new));
        let report = check(&scratch, "tree.c", &right, "--assignment task --cases 400");
        let rules = report["rules"].as_array().unwrap().iter();
        let broken = rules.filter(|it| it["status"] == "failed" || it["set_aside"] == true);
        assert_eq!(Vec::from_iter(broken.map(|it| &it["rule"])), [rule]);
        assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn answers_that_change_from_run_to_run_are_one_finding() {
    if !have("cc") {
        return;
    }
    let clock = "struct timespec now; clock_gettime(CLOCK_REALTIME, &now); best = now.tv_nsec;";
    let source = replace_once(LARGEST, "    printf", &format!("{clock} printf"));
    let report = check(&task(LARGEST, ""), "any.c", &format!("#include <time.h>\n{source}"), FEW);
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert_eq!(report["findings"][0]["kind"], "inconsistent");
}

#[test]
fn the_other_copies_agree_with_the_built_in_assignments() {
    if !have("python3") {
        return;
    }
    for name in ["plates", "nary"] {
        let scratch = Scratch::new();
        succeed(&scratch, &format!("new task --from {name}"));
        scratch.write(
            "task/assignment.toml",
            scratch.read("task/assignment.toml").replace("..200", "..9"),
        );
        let right = Subject::load(&format!("{name}/python/solution.py")).source;
        assert_eq!(
            check(&scratch, "right.py", &right, "--assignment task --cases 60")["verdict"],
            "pass",
            "{name}"
        );
    }
}

#[test]
fn audit_shows_the_smallest_input_that_breaks_the_reference_which_marks_nobody() {
    if !have("cc") {
        return;
    }
    let scratch = task(
        &replace_once(
            LARGEST,
            "    printf",
            "    if (n > 3 && best < 0) __builtin_trap();\n    printf",
        ),
        "",
    );
    let audit = run(&scratch, "audit --assignment task --format json");
    assert_eq!(audit.status, Some(1));
    assert_eq!(audit.json()["reference_faults"][0]["input"], "4\n-1 -1 -1 -1\n");
    assert_eq!(check(&scratch, "right.c", LARGEST, FEW)["verdict"], "checker-error");
}

#[test]
fn audit_lists_rules_never_reached_and_changes_that_no_case_notices() {
    if !have("cc") {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("task/sign.c", "#include <stdio.h>\nint main(void) {\n    int x;\n    if (scanf(\"%d\", &x))\n        puts(x < 0 ? \"-\" : \"+\");\n}\n");
    scratch.write("task/assignment.toml", "name = \"t\"\nreference = \"sign.c\"\n[input]\nstart = \"1..5\"\n[rules]\nnever = \"No.\"\n");
    let audit = run(&scratch, "audit --assignment task --format json").json();
    assert_eq!(audit["unexercised_rules"], json!(["never"]));
    let unnoticed = audit["unnoticed"].as_array().unwrap();
    assert!(
        unnoticed
            .iter()
            .any(|change| change["line"] == 5
                && change["after"].as_str().unwrap().contains("x <= 0"))
    );
    assert!(unnoticed.len() < audit["mutants"].as_u64().unwrap() as usize);
}

#[test]
fn grade_warns_when_the_class_agrees_against_the_reference() {
    if !have("cc") {
        return;
    }
    let scratch = task(&LARGEST.replace("-2000000", "0"), "");
    ["ann", "bo", "cy"]
        .iter()
        .for_each(|name| _ = scratch.write(&format!("class/{name}.c"), LARGEST));
    let graded = succeed(&scratch, &format!("grade class --out marks {FEW}"));
    assert!(
        graded.stderr.contains("3 students who are otherwise right agree against the reference"),
        "{graded:?}"
    );
    assert!(scratch.read("marks/index.html").contains("agree against the reference"));
}

#[test]
fn a_mistake_in_the_file_gets_its_line_and_a_suggestion() {
    for (more, cause) in [
        ("tolerence = 1", "line 3: unknown key `tolerence`; did you mean `tolerance`?"),
        (
            "[rules]\n\"a.b\" = { text = \"\", input = { xx = \"1..2\" } }",
            "line 4: the rule `a.b`: [input] has no entry `xx`",
        ),
        ("ignore = [\"(\"]", "no regular expression"),
    ] {
        assert_refused(&task(LARGEST, more), "rules --assignment task", cause);
    }
    let scratch = task(LARGEST, "");
    scratch.write(
        "task/assignment.toml",
        scratch.read("task/assignment.toml").replace("n words", "n wrds"),
    );
    assert_refused(
        &scratch,
        "rules --assignment task",
        "line 5: `start`: in `{n wrds x}`: `wrds` is unknown; did you mean `words`?",
    );
}
