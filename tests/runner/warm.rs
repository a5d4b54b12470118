//! Warm workers give the verdicts of fresh processes.

use std::process::Command;

use serde_json::Value;

use crate::common::{Scratch, have, project};
use crate::with_corpus;

const PYTHON_START: &str = "import os, sys\nanswer = 'root\\n' * len(sys.stdin.readlines())\n";

/// `outcome` is `pass` or the kind of the finding. Returns whether the worker stayed warm.
#[track_caller]
fn stays_warm(scratch: &Scratch, arguments: &[&str], outcome: &str) -> bool {
    let [warm, _]: [Value; 2] = [&[][..], &["--fresh"]].map(|flags| {
        let report =
            scratch.check(&[&["--corpus", "corpus", "--io", "stdio"], arguments, flags].concat());
        let seen = report["findings"].get(0).map_or(&report["verdict"], |finding| &finding["kind"]);
        assert_eq!(seen, outcome, "{arguments:?} {flags:?} {report:#}");
        report
    });
    warm["program"]["warm"] == true
}

fn java(cases: usize, habits: &[(&str, &str, bool)]) {
    if !have("javac") {
        return;
    }
    let scratch = with_corpus(cases);
    let mut javac = Command::new("javac");
    javac.arg(project("tests/runner/Habits.java")).arg("-d").arg(scratch.path("classes"));
    assert!(javac.status().unwrap().success());
    for &(habit, outcome, warm) in habits {
        let command = format!("java -cp classes Habits {habit}");
        let limit = if habit == "hang" { "0.3" } else { "2" };
        assert_eq!(
            stays_warm(&scratch, &["--cmd", &command, "--time-limit", limit], outcome),
            warm,
            "{habit}"
        );
    }
}

#[test]
fn java_stays_warm_through_exits_static_state_streams_leaks_and_threads() {
    java(20, &[("harmless", "pass", true), ("hook", "pass", true)]);
}

#[test]
fn java_that_fails_fresh_fails_warm() {
    java(
        1,
        &[
            ("unflushed", "wrong-output", true),
            ("overflow", "crash", true),
            ("memory", "memory-limit", true),
            ("hang", "timeout", true),
        ],
    );
}

#[test]
fn a_fresh_jvm_has_the_last_word() {
    java(
        1,
        &[
            ("stray-thread", "pass", true),
            ("right-when-warm", "wrong-output", false),
            ("right-when-fresh", "pass", false),
        ],
    );
}

#[test]
fn python_ends_as_a_fresh_interpreter_does() {
    if !have("python3") {
        return;
    }
    let is_warm = "(sys.orig_argv[1] == '-c')";
    for (body, outcome, warm) in [
        ("out = open(1, 'w'); out.write(answer)", "pass", true),
        ("out = open('/dev/stdout', 'w'); out.write(answer); sys.exit(3)", "pass", true),
        ("import atexit; atexit.register(print, answer, end='')", "pass", true),
        (
            "import threading; threading.Timer(0.001, sys.stdout.write, [answer]).start()",
            "pass",
            true,
        ),
        ("print(answer, end=''); sys.stdout.close()", "pass", true),
        ("sys.seen = getattr(sys, 'seen', '') + answer; print(sys.seen, end='')", "pass", true),
        ("print(answer, end=''); os._exit(0)", "wrong-output", true),
        ("def again(): again()\nagain()", "crash", true),
        ("print(answer, end='', flush=True); import time; time.sleep(30)", "timeout", true),
        (&format!("print(answer * {is_warm}, end='')"), "wrong-output", false),
        (&format!("print(answer * (not {is_warm}), end='')"), "pass", false),
    ] {
        let scratch = with_corpus(2);
        scratch.write("main.py", format!("{PYTHON_START}{body}\n"));
        let limit = if outcome == "timeout" { "0.1" } else { "2" };
        assert_eq!(
            stays_warm(&scratch, &["main.py", "--time-limit", limit], outcome),
            warm,
            "{body}"
        );
    }
}

#[test]
fn a_short_peak_of_memory_in_one_python_case_is_not_missed() {
    if !have("python3") {
        return;
    }
    let scratch = with_corpus(12);
    let body = "print(answer, end='')\nlen(answer) == 60 and b'x' * (26 << 20)";
    scratch.write("main.py", format!("{PYTHON_START}{body}\n"));
    assert!(stays_warm(&scratch, &["main.py", "--memory-limit", "32"], "memory-limit"));
}
