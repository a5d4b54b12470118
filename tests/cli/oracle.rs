//! A teacher's reference and checker are programs with faults too.

use super::{SUM_C, SUM_PY, assert_refused, check_task, run, succeed, sum_task};
use crate::common::have;

fn has_tools() -> bool {
    have("cc") && have("python3")
}

#[test]
fn answers_that_a_warm_worker_spoils_are_taken_back() {
    if !has_tools() || !have("javac") {
        return;
    }
    let logging = r#"import java.util.logging.*;
public class Main {
    static final Logger LOG = Logger.getLogger("answers");
    public static void main(String[] a) {
        LOG.setUseParentHandlers(false);
        LOG.addHandler(new Handler() {
            public void publish(LogRecord r) { System.out.println(r.getMessage()); }
            public void flush() {}
            public void close() {}
        });
        LOG.info("" + new java.util.Scanner(System.in).tokens().mapToLong(Long::parseLong).sum());
    }
}"#;
    let scratch = sum_task(("Main.java", logging), "");
    assert_eq!(check_task(&scratch, "sum.c --cases 8 -j1")["verdict"], "pass");
}

#[test]
fn a_mended_data_file_or_module_changes_the_answers() {
    if !has_tools() {
        return;
    }
    let in_c = SUM_C.replace(
        "while",
        r#"if (fscanf(fopen("start.txt", "r"), "%ld", &sum) != 1) return 1; while"#,
    );
    let in_python = "import sys\nsys.path.append('../shared')\nfrom start import START\nprint(START + sum(map(int, input().split())))";
    for (reference, file, text) in [
        (("solution.c", &*in_c), "task/start.txt", ""),
        (("solution.py", in_python), "shared/start.py", "START = "),
    ] {
        let scratch = sum_task(reference, "");
        for (start, verdict) in [(1, "fail"), (0, "pass")] {
            scratch.write(file, format!("{text}{start}"));
            assert_eq!(
                check_task(&scratch, "sum.c --hints none --cases 6")["verdict"],
                verdict,
                "{file}"
            );
        }
    }
}

#[test]
fn cached_answers_are_held_against_fresh_runs() {
    if !has_tools() {
        return;
    }
    let scratch = sum_task(
        (
            "solution.py",
            "import os\nprint(int(os.environ['START']) + sum(map(int, input().split())))",
        ),
        "",
    );
    for (start, status) in [("1", 1), ("0", 0)] {
        let mut command =
            scratch.command(&["sum.c", "--assignment=task", "--hints=none", "--cases=6"]);
        assert_eq!(command.env("START", start).output().unwrap().status.code(), Some(status));
    }
}

#[test]
fn a_mended_helper_of_the_checker_grades_everyone_again() {
    if !has_tools() {
        return;
    }
    let scratch = sum_task(("solution.c", SUM_C), "checker = \"python3 check.py\"");
    scratch.write("task/check.py", "import sys\nfrom limits import SLACK\nsys.exit(42 if abs(int(sys.stdin.read()) - int(open(sys.argv[2]).read())) <= SLACK else 43)");
    scratch.write("class/ann.c", SUM_C.replace("sum = 0", "sum = 1"));
    for (slack, verdict) in [(1, "pass"), (0, "fail")] {
        scratch.write("task/limits.py", format!("SLACK = {slack}"));
        succeed(&scratch, "grade class --assignment task --cases 3 --hints none --out out");
        assert!(
            scratch.read("out/results/ann.json").contains(&format!("\"verdict\": \"{verdict}\""))
        );
    }
}

#[test]
fn a_reference_with_one_answer_is_refused() {
    if !has_tools() {
        return;
    }
    for reference in ["print('Usage: sum FILE'); exit(1)", "input()", "print(7)"] {
        let scratch = sum_task(("solution.py", reference), "");
        assert_refused(
            &scratch,
            "check sum.c --assignment task --cases 3",
            "would let wrong programs pass",
        );
    }
}

#[test]
fn inputs_that_the_reference_cannot_be_trusted_on_are_left_out() {
    if !has_tools() {
        return;
    }
    let overflowing = SUM_C
        .replace("sum += x", "sum += (n = (int)x * (1 << 25)) >> 25")
        .replace("long sum", "volatile int n; long sum");
    let first_four =
        SUM_C.replace("while (", "for (int n = 0; n < 4 && ").replace("== 1)", "== 1; n++)");
    for (reference, cause) in [(overflowing, "overflows"), (first_four, "unread")] {
        let scratch = sum_task(("solution.c", &reference), "samples = \"samples\"");
        scratch.write("task/samples/1.in", "1 2\n");
        let checked = succeed(&scratch, "check sum.c --assignment task");
        assert!(
            checked.stderr.contains("Left out") && checked.stderr.contains(cause),
            "{checked:?}"
        );
    }
    let scratch = sum_task(
        ("solution.py", "print('*' * sum(map(int, input().split())) * 20)"),
        "output-limit = 0.004",
    );
    scratch.write("own.py", scratch.read("task/solution.py"));
    assert!(
        succeed(&scratch, "check own.py --assignment task")
            .stderr
            .contains("past the output limit")
    );
}

#[test]
fn stored_inputs_are_fed_as_they_end_and_generated_ones_as_the_samples_do() {
    if !has_tools() {
        return;
    }
    let scratch = sum_task(("solution.py", SUM_PY), "samples = \"samples\"");
    scratch.write("task/samples/1.in", "1 2");
    scratch.write("picky.py", "import sys\ntext = sys.stdin.read()\nprint(sum(map(int, text.split())) + text.count('\\n') + (len(text) > 12))");
    let report = check_task(&scratch, "picky.py --hints none");
    let inputs =
        report["findings"].as_array().unwrap().iter().map(|it| it["input"].as_str().unwrap());
    assert!(
        report["verdict"] == "fail"
            && inputs.into_iter().all(|it| it.len() > 12 && !it.ends_with('\n')),
        "{report:#}"
    );
}

#[test]
fn silence_is_no_sign_of_a_way_to_do_io() {
    if !has_tools() {
        return;
    }
    let scratch =
        sum_task(("solution.py", "if max(map(int, input().split())) > 95: print('ALARM')"), "");
    scratch.write(
        "cold.c",
        SUM_C.replace("sum += x", "puts(\"cold\")").replace("printf(", "0 && printf("),
    );
    let report = check_task(&scratch, "cold.c --hints none");
    assert!(report["program"]["io"] == "stdio" && report["score"] == 0.0, "{report:#}");
}

#[test]
fn testlibs_points_and_part_marks_are_no_blanket_pass_or_fail() {
    if !has_tools() {
        return;
    }
    let scratch =
        sum_task(("solution.c", SUM_C), "checker = \"./check\"\nchecker-protocol = \"testlib\"");
    scratch.write("padded.c", SUM_C.replace("%ld\\n", "0%ld\\n"));
    for (said, verdict) in [
        ("echo points 100 >&2; exit 7", "pass"),
        ("echo points $(grep -vc ^0 $2) >&2; exit 7", "fail"),
        ("echo 'partially correct (0)' >&2", "fail"),
    ] {
        scratch.script("task/check", &format!("#!/bin/sh\n{said}\n"));
        assert_eq!(
            check_task(&scratch, "padded.c --cases 3 --hints none")["verdict"],
            verdict,
            "{said}"
        );
    }
}

#[test]
fn a_bound_that_no_case_can_reach_is_named() {
    if !has_tools() {
        return;
    }
    let scratch = sum_task(("solution.c", SUM_C), "");
    scratch.write(
        "task/assignment.toml",
        scratch.read("task/assignment.toml").replace("1..9 ", "1..10^9 "),
    );
    assert!(
        run(&scratch, "check sum.c --assignment task --cases 3")
            .stderr
            .contains("no case reaches that bound")
    );
}
