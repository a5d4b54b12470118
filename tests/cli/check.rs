//! `check`: its statuses, its JSON, and repeating what it found.

use super::{RIGHTMOST, assert_refused, run, succeed, with_program};
use crate::common::{Scratch, have};

#[test]
fn each_verdict_has_its_status_and_score() {
    if !have("cc") {
        return;
    }
    let scratch = with_program(&[]);
    scratch.write("broken.c", "int main(");
    scratch.write("essay/essay.pdf", "%PDF");
    for (path, status, verdict, score) in [
        ("tree.c", 0, "pass", Some(100.0)),
        ("broken.c", 1, "build-error", Some(0.0)),
        ("essay", 1, "no-submission", None),
        ("missing.c", 2, "checker-error", None),
    ] {
        let checked = run(&scratch, &format!("{path} --cases 30 --format json"));
        let report = checked.json();
        assert_eq!(checked.status, Some(status), "{checked:?}");
        assert_eq!((&report["verdict"], report["score"].as_f64()), (&verdict.into(), score));
    }
}

#[test]
fn the_report_has_the_promised_keys_and_its_replay_repeats_it() {
    if !have("cc") {
        return;
    }
    let scratch = with_program(&["comma-separates-nodes"]);
    scratch.write("my tree.c", scratch.read("tree.c"));
    let first = run(&scratch, "'my tree.c' --cases 30 --seed=random --format json");
    let report = first.json();
    assert_eq!((first.status, &report["verdict"]), (Some(1), &"fail".into()));
    for (part, keys) in [
        (&report, "format version assignment seed suite_hash verdict score message build_log"),
        (&report["cases"], "total run passed skipped"),
        (&report["rules"][0], "rule status weight"),
        (&report["findings"][0], "kind rule message input expected actual truncated"),
    ] {
        keys.split(' ').for_each(|key| assert!(part.get(key).is_some(), "{key}"));
    }
    let replay = report["replay"].as_str().unwrap().strip_prefix("tritree-check ").unwrap();
    assert_eq!(run(&scratch, &format!("{replay} --format json")).json(), report);
}

#[test]
fn saved_failures_fail_until_the_program_is_mended() {
    if !have("cc") {
        return;
    }
    let scratch = with_program(&[RIGHTMOST]);
    let found = run(&scratch, "tree.c --cases 300 --save-failures failing --format json").json();
    scratch.write("case.txt", found["findings"][0]["input"].as_str().unwrap());
    let lines = ["tree.c --corpus failing", "tree.c --input case.txt"];
    for line in lines {
        assert_eq!(run(&scratch, line).status, Some(1), "{line}");
    }
    scratch.write("tree.c", with_program(&[]).read("tree.c"));
    for line in lines {
        assert!(succeed(&scratch, line).stdout.contains("PASS"));
    }
    assert_refused(&scratch, "tree.c --corpus failing --save-failures ./failing", "would replace");
}

#[test]
fn a_command_finds_its_files_from_the_callers_folder() {
    let scratch = Scratch::new();
    scratch.write("case.txt", "Print()\n");
    scratch.write("bin/answer.sh", "test -s \"$1\" && echo root >\"$2\"\n");
    let line = "--cmd 'sh bin/answer.sh {input} {output}' --input case.txt";
    assert!(succeed(&scratch, line).stdout.contains("PASS"));
}
