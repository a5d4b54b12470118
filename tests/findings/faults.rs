use std::process::{Command, Stdio};

use super::{c_subject, check_c, findings, groups};
use crate::common::{Scratch, Subject, have, project, replace_once};

#[test]
fn six_faults_are_six_findings_and_mending_one_raises_the_score() {
    if !have("cc") {
        return;
    }
    let (subject, faults) = (
        Subject::load("tritree/c-recursive/solution.c"),
        [
            "comma-run-dropped-from-a",
            "del-rejects-comma",
            "add-search-right-before-middle",
            "append-stops-below-match",
            "print-skipped-unless-changed",
            "printable-range-excludes-tilde",
        ],
    );
    let [all, mended] = [0, 1].map(|from| check_c(&subject.with(&faults[from..]), &[]));
    assert_eq!(groups(&all), ["add", "comma", "comma", "dollar", "print", "syntax"]);
    assert!(mended["score"].as_f64() > all["score"].as_f64());
}

#[test]
fn no_line_of_a_finding_can_be_dropped() {
    if !have("cc") {
        return;
    }
    let scratch = Scratch::new();
    for name in ["add-tie-by-own-slot", "del-skips-leaves", "overwrite-r-hits-middle"] {
        scratch.write("tree.c", c_subject().with(&[name]));
        assert!(
            Command::new("cc")
                .args(["-o", "tree", "tree.c"])
                .current_dir(scratch.path(""))
                .status()
                .unwrap()
                .success()
        );
        let is_wrong_on = |input: &str| {
            let stdin = Stdio::from(std::fs::File::open(scratch.write("input", input)).unwrap());
            let actual = Command::new(scratch.path("tree")).stdin(stdin).output().unwrap().stdout;
            actual != tritree_check::solve("tritree", &[], input.as_bytes()).unwrap()
        };
        let report = scratch.check(&["./tree", "--cases", "600"]);
        let lines: Vec<&str> =
            findings(&report)[0]["input"].as_str().unwrap().split_inclusive('\n').collect();
        assert!(lines.len() <= 9 && is_wrong_on(&lines.concat()), "{lines:?}");
        for dropped in 0..lines.len() {
            assert!(
                !is_wrong_on(&[&lines[..dropped], &lines[dropped + 1..]].concat().concat()),
                "{lines:?}"
            );
        }
    }
}

#[test]
fn three_faults_are_found_past_a_wrong_separator_and_a_hang_with_any_number_of_jobs() {
    if !have("cc") {
        return;
    }
    let source = c_subject().with(&[
        "comma-separates-nodes",
        "exchange-with-itself-hangs",
        "del-skips-leaves",
    ]);
    let [one, five] = ["1", "5"]
        .map(|jobs| check_c(&source, &["--cases", "700", "--time-limit", "1", "-j", jobs]));
    assert_eq!(groups(&one), ["del", "exchange", "print"]);
    assert!(one["cases"]["skipped"].as_u64().is_some_and(|skipped| (1..200).contains(&skipped)));
    for key in ["findings", "rules", "score", "cases"] {
        assert_eq!(one[key], five[key]);
    }
}

#[test]
fn catalogued_mistakes_are_named_together() {
    if !have("cc") {
        return;
    }
    let report = check_c(
        &c_subject().with(&[
            "add-m-picks-leftmost",
            "empty-line-skipped",
            "dollar-kept-in-free-slot",
        ]),
        &[],
    );
    let mut named: Vec<_> =
        findings(&report).iter().map(|finding| finding["mistake"].as_str()).collect();
    named.sort_unstable();
    assert_eq!(
        named,
        ["add-m-leftmost", "dollar-kept-on-free-place", "skips-empty-lines"].map(Some)
    );
}

#[test]
fn a_mistake_that_is_only_like_a_catalogued_one_gets_no_guess() {
    if !have("cc") {
        return;
    }
    // The catalogue has this mistake for all commands at once, which this program does not match.
    let report = check_c(&c_subject().with(&["add-compares-hashes"]), &[]);
    assert_eq!(groups(&report), ["add"]);
    assert!(findings(&report)[0]["mistake"].is_null());
}

#[test]
fn saved_failures_get_the_same_diagnosis_though_many_mistakes_fit_them() {
    if !have("cc") {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("tree.c", std::fs::read(project("examples/faulty.c")).unwrap());
    let mistakes = |flags: &[&str]| {
        let report = scratch.check(&[&["tree.c"], flags].concat());
        let mut names: Vec<_> =
            findings(&report).iter().map(|finding| finding["mistake"].to_string()).collect();
        names.sort();
        names
    };
    let found = mistakes(&["--cases", "300", "--save-failures", "saved"]);
    assert!(found.len() == 2 && found.iter().all(|name| name != "null"), "{found:?}");
    assert_eq!(mistakes(&["--corpus", "saved"]), found);
}

#[test]
fn a_crash_on_the_first_line_read_is_not_taken_for_silence() {
    if !have("cc") {
        return;
    }
    let source =
        "#include <stdio.h>\n#include <stdlib.h>\nint main(void) { if (getchar() > 0) abort(); }";
    let report = check_c(source, &["--cases", "30"]);
    assert_eq!(report["program"]["io"], "stdio");
    assert_eq!(findings(&report)[0]["kind"], "crash");
}

#[test]
fn a_fault_of_size_is_a_fact() {
    if !have("cc") {
        return;
    }
    for (name, fact) in [
        ("hundred-levels-crash", "fails from 101 levels on"),
        ("two-thousand-lines-read", "fails from 2001 lines on"),
    ] {
        let report = check_c(&c_subject().with(&[name]), &["--cases", "400"]);
        assert_eq!(groups(&report), ["size"]);
        assert_eq!(findings(&report)[0]["size"], fact);
    }
}

#[test]
fn a_program_that_answers_at_random_is_inconsistent() {
    if !have("cc") {
        return;
    }
    let source = replace_once(&c_subject().source, "int main(", "int solve(")
        + "#include <sys/random.h>\nint main(void) { unsigned char roll = 0; getentropy(&roll, 1); if (roll < 40) puts(\"?\"); return solve(); }";
    let report = check_c(&source, &["--cases", "200"]);
    assert_eq!(report["verdict"], "fail");
    assert!(
        findings(&report).iter().all(|finding| finding["kind"] == "inconsistent"),
        "{report:#}"
    );
}

#[test]
fn a_program_that_always_hangs_or_crashes_gets_one_finding() {
    if !have("cc") {
        return;
    }
    for (body, kind) in [("sleep(20);", "timeout"), ("abort();", "crash")] {
        let source =
            format!("#include <stdlib.h>\n#include <unistd.h>\nint main(void) {{ {body} }}");
        let report = check_c(&source, &["--cases", "200", "--time-limit", "0.4"]);
        let [finding] = findings(&report) else { panic!("{report:#}") };
        assert_eq!((finding["kind"].as_str(), report["score"].as_f64()), (Some(kind), Some(0.0)));
    }
}

#[test]
fn the_other_assignments_pass_a_right_program_and_fail_faulty_ones() {
    if !have("python3") {
        return;
    }
    let scratch = Scratch::new();
    for assignment in ["plates", "nary"] {
        let subject = Subject::load(&format!("{assignment}/python/solution.py"));
        let variants =
            subject.faults.iter().take(2).map(|fault| (subject.with(&[&fault.name]), "fail"));
        for (source, verdict) in variants.chain([(subject.source.clone(), "pass")]) {
            scratch.write("solution.py", source);
            assert_eq!(
                scratch.check(&["solution.py", "--assignment", assignment, "--cases", "200"])["verdict"],
                verdict
            );
        }
    }
}
