//! What students get to see of a teacher's assignment.

use super::{SUM_C, SUM_PY, assert_refused, run, succeed, sum_task};
use crate::common::have;

#[test]
fn a_pack_holds_what_its_checker_needs_and_nothing_hidden() {
    if !have("cc") || !have("python3") {
        return;
    }
    let scratch = sum_task(("fast.c", SUM_C), "checker = \"check.py\"");
    scratch.write("task/solution.py", SUM_PY);
    scratch.write("task/codes.txt", "42 43");
    scratch.write("task/helper.py", "RIGHT, WRONG = map(int, open('codes.txt').read().split())");
    let check = "# Accepts any solution.\nimport sys, helper\nsolution = sys.stdin.read().split()\n\
                 sys.exit(helper.RIGHT if solution == open(sys.argv[2]).read().split() else helper.WRONG)\n";
    scratch.write("task/check.py", check);
    scratch.write("hidden/1.in", "73 41 97\n");
    let holds_hidden = |pack| scratch.read(&format!("{pack}/cases/001.in")) == "73 41 97\n";
    succeed(&scratch, "export pack --assignment task --cases 4 --out pack");
    let mut names = Vec::from_iter(
        std::fs::read_dir(scratch.path("pack")).unwrap().map(|it| it.unwrap().file_name()),
    );
    names.sort();
    assert_eq!(names, ["assignment.toml", "cases", "check.py", "codes.txt", "helper.py"]);
    succeed(&scratch, "check sum.c --assignment pack");

    scratch.write(
        "task/assignment.toml",
        scratch
            .read("task/assignment.toml")
            .replace("checker =", "# ")
            .replace("cases = 30", "corpus = \"../hidden\""),
    );
    succeed(&scratch, "export pack --assignment task --out closed");
    succeed(&scratch, "export pack --assignment task --out open --reveal-corpus");
    assert_eq!([holds_hidden("closed"), holds_hidden("open")], [false, true]);
}

#[test]
fn a_pack_that_would_not_work_is_not_written() {
    if !have("cc") || !have("python3") {
        return;
    }
    let scratch = sum_task(("solution.c", SUM_C), "checker = \"check.py\"");
    scratch.write("task/code1.txt", "42");
    scratch.write("task/check.py", "import sys\nsys.exit(int(open('code%d.txt' % 1).read()))");
    assert_refused(
        &scratch,
        "export pack --assignment task --cases 3 --out pack",
        "would not work",
    );
    assert!(!scratch.path("pack").exists());
}

#[test]
fn a_pack_keeps_the_build_and_points_by_rule() {
    if !have("cc") {
        return;
    }
    let scratch = sum_task(("solution.c", SUM_C), "build = \"cc -DNUMBER=long main.c\"");
    let rules = "[rules]\n\"x.low\" = { text = \"Low.\", input = { x = \"1..9\" } }\n\"x.high\" = { text = \"High.\", input = { x = \"90..99\" } }\n\
                 [points]\n\"x.low\" = 3\n\"x.high\" = 1\n";
    scratch.write("task/assignment.toml", scratch.read("task/assignment.toml") + rules);
    scratch.write("own/main.c", SUM_C.replace("long", "NUMBER"));
    succeed(&scratch, "export pack --assignment task --out pack");
    let report = run(&scratch, "check own --assignment pack --format json").json();
    assert!(report["verdict"] == "pass" && report["rules"][0]["weight"] == 3.0, "{report:#}");
}

#[test]
fn feedback_shows_no_input_that_gives_a_hidden_case_away() {
    if !have("cc") || !have("python3") {
        return;
    }
    let scratch = sum_task(("solution.c", SUM_C), "");
    scratch.write("hidden/1.in", "73 41 97 13 85 \n");
    for (fault, is_shown) in [("x[:4] == [73, 41, 97, 13]", false), ("len(x) > 1", true)] {
        scratch.write(
            "own.py",
            format!("x = list(map(int, input().split()))\nprint(sum(x) + ({fault}))"),
        );
        let said = run(
            &scratch,
            "check own.py --assignment task --corpus hidden --hints none --format junit",
        )
        .stdout;
        assert_eq!(
            (said.contains("own test cases"), said.contains("73 41")),
            (!is_shown, false),
            "{said}"
        );
    }
}
