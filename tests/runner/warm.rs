//! Warm workers give the verdicts of fresh processes.

use std::process::Command;

use serde_json::Value;

use super::with_corpus;
use crate::common::{PLAIN, Scratch, have, project};

const PYTHON_START: &str = "import os, sys\nanswer = 'root\\n' * len(sys.stdin.readlines())\n";

/// `outcome` is `pass` or the kind of the finding. Returns whether the worker stayed warm.
#[track_caller]
pub fn stays_warm(scratch: &Scratch, arguments: &[&str], outcome: &str) -> bool {
    let [warm, _]: [Value; 2] = [&[][..], &["--fresh"]].map(|flags| {
        let report = scratch
            .check(&[&[PLAIN, "--corpus", "corpus", "--io", "stdio"], arguments, flags].concat());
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
fn no_python_case_sees_what_an_earlier_one_left() {
    if !have("python3") {
        return;
    }
    // Each is true if it has run before in the same interpreter.
    for trace in [
        "seen = 'seen' in globals()",
        "seen = hasattr(sys, 'mark'); sys.mark = 1",
        "import builtins; seen = hasattr(builtins, 'mark'); builtins.mark = 1",
        "from collections import Counter; seen = hasattr(Counter, 'mark'); Counter.mark = 1",
        "seen = sys.getrecursionlimit() == 4321; sys.setrecursionlimit(4321)",
        "seen = 'mark' in sys.path; sys.path.append('mark')",
        "import os; seen = 'MARK' in os.environ; os.environ['MARK'] = '1'",
        "seen = 'MARK' in __import__('os').environ; __import__('os').environ['MARK'] = '1'",
        "import part; part.marks.append(1); seen = len(part.marks) > 1",
        "seen = sys.stdin.closed; open(0).close(); sys.stdin.close()",
    ] {
        let scratch = with_corpus(6);
        let start = "import sys\nanswer = 'root\\n' * len(sys.stdin.readlines())";
        scratch.write("main.py", format!("{start}\n{trace}\nprint(answer * (not seen), end='')\n"));
        scratch.write("part.py", "marks = []\n");
        assert!(stays_warm(&scratch, &["main.py", "-j1"], "pass"), "{trace}");
    }
}

#[test]
fn no_java_case_sees_the_static_fields_of_an_earlier_one() {
    if !have("javac") {
        return;
    }
    let source = "import java.util.*;
        public class Main {
            static final Scanner IN = new Scanner(System.in);
            static final List<String> LINES = new ArrayList<>();
            static boolean ran;
            enum Side { LEFT, RIGHT }
            public static void main(String[] words) {
                while (IN.hasNextLine()) LINES.add(IN.nextLine());
                switch (Side.valueOf(\"LEFT\")) { case LEFT: Other.count += LINES.size(); default: }
                while (!ran && Other.count > Other.printed++) System.out.println(\"root\");
                ran = true;
            }
        }
        class Other { static long count; static int printed START; }";
    for start in ["", "= Main.ran ? 1 : 0"] {
        let scratch = with_corpus(8);
        scratch.write("Main.java", source.replace("START", start));
        let report = scratch.check(&["Main.java", "--corpus=corpus", "-j1"]);
        assert!(report["verdict"] == "pass" && report["program"]["warm"] == true, "{report:#}");
    }
}

#[test]
fn a_forked_program_starts_afresh_and_a_fresh_process_has_the_last_word() {
    if !have("cc") || !cfg!(target_os = "linux") {
        return;
    }
    let source = r#"#include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #include <unistd.h>
        static int starts, lines;
        __attribute__((constructor)) static void early(void) { starts++; }
        static void answer(void) { while (starts == 1 && lines--) puts("root"); }
        /* Only the keeper has this name. */
        static int is_forked(void) {
            char name[64] = "";
            sprintf(name, "/proc/%d/cmdline", getppid());
            FILE *file = fopen(name, "r");
            return file && fgets(name, sizeof name, file) && !strstr(name, "tritree-keeper");
        }
        int main(void) {
            for (int letter; (letter = getchar()) != EOF;) lines += letter == '\n';
            BODY
        }"#;
    for (body, link, outcome, warm) in [
        (r#"if (!getenv("LD_PRELOAD") && dup(0) == 3) answer();"#, "-O0", "pass", true),
        ("answer(); fflush(stdout); if (!fork()) sleep(20);", "-O0", "pass", true),
        ("answer(); abort();", "-O0", "crash", true),
        ("answer();", "-static", "pass", false),
        ("if (is_forked()) answer();", "-O0", "wrong-output", false),
        ("if (!is_forked()) answer();", "-O0", "pass", false),
    ] {
        let scratch = with_corpus(4);
        let mut cc = Command::new("cc");
        cc.arg(scratch.write("main.c", source.replace("BODY", body)));
        assert!(cc.args([link, "-o"]).arg(scratch.path("program")).status().unwrap().success());
        // Without namespaces, a confined program cannot look at its parent.
        let sandbox = if body.contains("is_forked") { "--sandbox=off" } else { "--sandbox=auto" };
        assert_eq!(stays_warm(&scratch, &["./program", sandbox], outcome), warm, "{body} {link}");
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
