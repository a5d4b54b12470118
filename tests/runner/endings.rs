//! What counts when a program ends badly after the right output, and how deep it may recurse.

use serde_json::Value;

use super::{ONE_CASE, assert_passed, assert_passes, folder};
use crate::common::{Scratch, have};

fn check(scratch: &Scratch, arguments: &[&str]) -> Value {
    scratch.check(&[arguments, ONE_CASE, &["--io", "stdio"]].concat())
}

#[track_caller]
fn assert_crash(report: &Value, message: &str) {
    let finding = &report["findings"][0];
    assert!(
        finding["kind"] == "crash" && finding["message"].to_string().contains(message),
        "{report:#}"
    );
}

fn c_ending(statement: &str) -> Scratch {
    let source = format!(
        "#include <stdio.h>\n#include <stdlib.h>\nint main(int n, char **a) {{ puts(\"root\"); fflush(stdout); {statement}; }}"
    );
    folder(&[("work/main.c", &source)])
}

#[test]
fn an_abort_is_a_crash_behind_any_wrapper() {
    if !have("cc") {
        return;
    }
    let scratch = c_ending("abort()");
    for command in
        ["./a.out", "sh -c 'cat | ./a.out'", "sh -c './a.out; exit 0'", "bash -c './a.out; true'"]
    {
        assert_crash(
            &check(&scratch, &["work", "--build", "cc main.c", "--cmd", command]),
            "abort",
        );
    }
    assert_passed(&check(&c_ending("fputs(\"Aborted\\n\", stderr); return 134"), &["work"]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_sanitizer_fails_only_what_it_reports() {
    if !have("cc") {
        return;
    }
    let flags = ["work", "--build", "cc -fsanitize=address,undefined main.c"];
    let leaky = check(&c_ending("malloc(8)"), &flags);
    // Without namespaces there is no `/proc`, from which it would read its options.
    if leaky["message"].to_string().contains("sanitizer cannot work") {
        return assert!(leaky["score"].is_null());
    }
    assert_passed(&leaky);
    for fault in
        ["char *volatile p = malloc(1); p[n] = 0", "volatile int most = 2147483647; most += n"]
    {
        assert_crash(&check(&c_ending(fault), &flags), "sanitizer");
    }
}

#[test]
fn an_untidy_exit_is_a_note_or_a_flaw_and_with_strict_exit_a_crash() {
    if !have("python3") {
        return;
    }
    for (ending, said, score, place) in [
        ("exit(3)", "exit status 3", 100.0, "notes"),
        ("1 / 0", "uncaught exception", 90.0, "findings"),
    ] {
        let scratch = folder(&[("main.py", &format!("print('root')\n{ending}"))]);
        let report = check(&scratch, &["main.py"]);
        assert!(report["score"] == score && report[place].to_string().contains(said), "{report:#}");
        assert_crash(&check(&scratch, &["main.py", "--strict-exit"]), said);
    }
    assert_passes(&folder(&[("main.py", "print('root')")]), &["main.py", "--strict-exit"]);
}

#[test]
fn recursion_200_000_deep_passes_unless_the_stack_is_limited() {
    let c = "#include <stdio.h>\nint down(int n) { volatile char pad[200]; pad[0] = 0; return (n ? down(n - 1) : 0) + pad[0]; }\n\
        int main(void) { down(200000); puts(\"root\"); }";
    let java = "class Main { static int down(int n) { return n == 0 ? 0 : down(n - 1) + 1; }\n\
        public static void main(String[] a) { down(200000); System.out.println(\"root\"); } }";
    for (_, name, source) in [("cc", "main.c", c), ("javac", "Main.java", java)]
        .into_iter()
        .filter(|(tool, ..)| have(tool))
    {
        let scratch = folder(&[(name, source)]);
        assert_passed(&check(&scratch, &[name]));
        assert_crash(&check(&scratch, &[name, "--stack-limit", "1"]), "");
    }
}

#[test]
fn a_time_is_written_without_noise() {
    let scratch = folder(&[]);
    scratch.script("work/run", "#!/bin/sh\nsleep 20\n");
    let report = check(&scratch, &["work/run", "--time-limit", "0.2"]);
    assert!(report["findings"][0]["message"].to_string().contains("more than 0.3 s"), "{report:#}");
}
