//! Assignments with an interactor.

use serde_json::Value;

use super::commands::hold_task;
use super::{check_task, example, succeed};
use crate::common::{Scratch, have};

/// With one stored secret, and this interactor.
fn task(interactor: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(
        "task/assignment.toml",
        "name = \"talk\"\ninteractor = \"./judge\"\nsamples = \"cases\"\n",
    );
    scratch.write("task/cases/1.in", "7\n");
    scratch.script("task/judge", &format!("#!/bin/sh\n{interactor}\n"));
    scratch
}

const ECHO: &str = "cat $1; read reply; [ \"$reply\" = 7 ] && exit 42; exit 43";

fn check(scratch: &Scratch, program: &str, limit: &str) -> Value {
    scratch.script("program", &format!("#!/bin/sh\n{program}\n"));
    scratch.check(&["./program", "--assignment", "task", "--time-limit", limit])
}

#[test]
fn the_guessing_game_gets_every_verdict_right() {
    hold_task("guess", 150);
}

#[test]
fn a_deadlock_is_told_long_before_any_limit() {
    // Waiting this limit out would take hours.
    let report = check(&task(ECHO), "read one; read two", "3000");
    let finding = &report["findings"][0];
    assert!(finding["message"].as_str().unwrap().contains("wait for each other"), "{report:#}");
    assert_eq!(finding["dialogue"], "<7\n");
}

#[test]
fn neither_a_pause_nor_a_slow_interactor_is_a_deadlock() {
    assert_eq!(check(&task(ECHO), "read one; sleep 0.6; echo $one", "2")["verdict"], "pass");
    assert_eq!(check(&task(&format!("sleep 0.8; {ECHO}")), "head -n 1", "0.2")["verdict"], "pass");
}

#[test]
fn a_program_sees_the_end_of_what_the_interactor_closes() {
    let scratch = task("cat $1; exec >&-; read reply; [ \"$reply\" = 1 ] && exit 42; exit 43");
    assert_eq!(check(&scratch, "wc -l", "2")["verdict"], "pass");
}

#[test]
fn verdicts_come_in_the_order_of_kattis() {
    for (program, kind) in [
        // The rejection comes first, whatever follows it.
        ("echo 8; cat; kill -SEGV $$", "wrong-output"),
        ("echo 8; sleep 20", "wrong-output"),
        ("kill -SEGV $$", "crash"),
        ("echo 7; cat; kill -SEGV $$", "crash"),
        ("echo 7; sleep 20", "timeout"),
        ("true", "wrong-output"),
    ] {
        let report = check(&task(ECHO), &format!("exec >&1 2>&-; {program}"), "0.3");
        assert_eq!(report["findings"][0]["kind"], kind, "{program}: {report:#}");
    }
}

#[test]
fn an_interactor_that_fails_is_never_a_mark() {
    for interactor in ["read reply; exit 1", "read reply; kill -SEGV $$", "read reply; exit 0"] {
        let report = check(&task(interactor), "echo 5; read end", "1");
        assert_eq!(
            (report["verdict"].as_str(), report["score"].as_f64()),
            (Some("checker-error"), None)
        );
        assert!(
            report["message"].as_str().unwrap().contains("after the program wrote `5`"),
            "{report:#}"
        );
    }
}

#[test]
fn debug_plays_the_interactors_side_back() {
    if !have("python3") {
        return;
    }
    let scratch = example("guess");
    scratch.write("mine.py", scratch.read("task/guess.py").replace("middle + 1", "middle"));
    assert_eq!(check_task(&scratch, "mine.py --cases 30")["findings"][0]["input"], "2 2\n");
    let command =
        succeed(&scratch, "debug mine.py --assignment task --cases 30 --hints none").stdout;
    assert!(
        command.contains("replies.txt")
            && scratch.read(".tritree-debug/replies.txt").starts_with("2\nhigher\n")
    );
}
