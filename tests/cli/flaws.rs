//! Wrong programs whose answers are right, and right programs that need more than a plain run.

use super::{SUM_C, SUM_PY, assert_refused, check_task, sum_task};
use crate::common::{Scratch, have};

fn task() -> Option<Scratch> {
    (have("cc") && have("python3")).then(|| sum_task(("solution.c", SUM_C), ""))
}

const OVERFLOWING: &str = r#"#include <stdio.h>
int numbers[4], room[64];
static long add(int *into) {
    long sum = 0;
    while (scanf("%d", into) == 1) sum += *into++;
    return sum;
}
int main(void) { printf("%ld\n", add(numbers)); return 0; }
"#;

#[test]
fn a_memory_error_beside_right_answers_costs_ten_at_its_line() {
    let Some(scratch) = task() else { return };
    scratch.write(
        "own/main.c",
        OVERFLOWING.replace("numbers[4], room[64]", "room[64], numbers[4], more[64]"),
    );
    let report = check_task(&scratch, "own --hints crash");
    let finding = &report["findings"][0];
    assert_eq!(
        (&report["score"], &finding["flaw"]),
        (&90.0.into(), &"memory-error".into()),
        "{report:#}"
    );
    assert_eq!(
        (&finding["input"], &finding["locations"][0]["line"]),
        (&"1 1 1 1 1\n".into(), &5.into())
    );
    assert_eq!(check_task(&scratch, "own --hints none --sanitize=false")["verdict"], "pass");
    let built = |flag| {
        scratch.check(&[
            "own",
            "--assignment=task",
            "--hints=none",
            "--build=cc -o own main.c",
            flag,
        ])
    };
    assert_eq!(built("--seed=0")["score"], 90.0);
    assert_eq!(built("--sanitize")["findings"][0]["kind"], "crash");
}

#[test]
fn sanitize_is_refused_where_a_build_drops_it() {
    let Some(scratch) = task() else { return };
    scratch.write("own/main.c", SUM_C);
    scratch.write(
        "task/assignment.toml",
        scratch
            .read("task/assignment.toml")
            .replace("cases", "build = \"PATH=/usr/bin:/bin cc main.c\"\ncases"),
    );
    assert_refused(
        &scratch,
        "check own --assignment task --sanitize",
        "--sanitize cannot be honoured",
    );
    let report = check_task(&scratch, "own");
    assert_eq!(report["verdict"], "pass");
    assert!(
        report["notes"].to_string().contains("Memory errors were not looked for"),
        "{report:#}"
    );
}

#[test]
fn a_variable_that_is_never_set_is_a_flaw_and_does_not_move_the_mark() {
    let Some(scratch) = task() else { return };
    scratch.write("unset.c", SUM_C.replace("sum = 0", "sum"));
    // Zeros would fail it on every case. It overruns an array too, which shows on any machine.
    let hopeful = "volatile char on[2]; volatile int two = 2; (void)on[two]; while (on[0] && ";
    scratch.write("hopeful.c", SUM_C.replace("while (", hopeful));
    for (name, jobs) in [("unset.c", "-j1"), ("unset.c", "-j2"), ("hopeful.c", "-j2")] {
        let report = check_task(&scratch, &format!("{name} --hints none {jobs}"));
        assert_eq!(
            (&report["score"], &report["findings"][0]["flaw"]),
            (&90.0.into(), &"memory-error".into()),
            "{report:#}"
        );
    }
}

#[test]
fn an_exception_after_the_answer_is_a_flaw_unless_that_is_an_error_message() {
    let Some(scratch) = task() else { return };
    scratch.write("endless.py", format!("while True: {SUM_PY}"));
    let report = check_task(&scratch, "endless.py --hints none");
    assert_eq!(
        (&report["score"], &report["findings"][0]["flaw"]),
        (&90.0.into(), &"uncaught-exception".into())
    );

    let picky =
        "x = list(map(int, input().split()))\nprint(sum(x) if len(x) > 1 else 'Invalid input')\n";
    let scratch = sum_task(("solution.py", picky), "");
    scratch.write("dies.py", format!("{picky}x[1]\n"));
    assert_eq!(check_task(&scratch, "dies.py --hints none")["verdict"], "pass");
}

#[test]
fn a_failure_that_does_not_recur_still_fails() {
    let Some(scratch) = task() else { return };
    let counter = scratch.path("runs").display().to_string();
    let in_c = format!(
        r#"FILE *f = fopen("{counter}", "a"); fputc(46, f); sum += ftell(f) == 15; fclose(f); printf("#
    );
    scratch.write("once.c", SUM_C.replace("printf(", &in_c));
    scratch.write("once.py", format!("with open('{counter}', 'a') as f: f.write('.'); odd = f.tell() == 15\nprint(odd + sum(map(int, input().split())))"));
    for name in ["once.c", "once.py"] {
        scratch.write("runs", "");
        let report =
            check_task(&scratch, &format!("{name} -j1 --sandbox off --io stdio --hints none"));
        assert_eq!(report["findings"][0]["kind"], "inconsistent", "{report:#}");
    }
}

#[test]
fn a_warm_worker_hides_no_missing_import() {
    let Some(scratch) = task() else { return };
    let using = |import| {
        format!(
            "import {import}\nx = input().split()\nif len(x) == 4: importlib.machinery.all_suffixes()\nprint(sum(map(int, x)))"
        )
    };
    scratch.write("missing.py", using("importlib"));
    scratch.write("present.py", using("importlib.machinery"));
    assert_eq!(
        check_task(&scratch, "missing.py --hints none")["findings"][0]["input"],
        "1 1 1 1\n"
    );
    let report = check_task(&scratch, "present.py");
    assert!(report["verdict"] == "pass" && report["program"]["warm"] == true, "{report:#}");
}

#[test]
fn pools_libraries_and_gets_fail_no_right_program() {
    let Some(scratch) = task() else { return };
    scratch.write("gets.c", "#include <stdio.h>\n#include <stdlib.h>\nint main(void) { char line[99], *at = gets(line); long s = 0; while (*at) s += strtol(at, &at, 10); printf(\"%ld\\n\", s); }");
    assert_eq!(check_task(&scratch, "gets.c")["verdict"], "pass");

    scratch.write("pool.py", "from multiprocessing import Pool\nif __name__ == '__main__':\n    with Pool(2) as pool:\n        print(sum(pool.map(int, input().split())))\n");
    let report = check_task(&scratch, "pool.py --cases 2 --hints none");
    let is_private = report["sandbox"]["enforced"].to_string().contains("namespaces");
    assert!(
        report["verdict"] == "pass" || !is_private && report["verdict"] == "checker-error",
        "{report:#}"
    );

    scratch.write("library/course.py", "def total(words): return sum(map(int, words))");
    scratch.write("library/marks.txt", "0");
    scratch.write("own/main.py", "import course\nprint(course.total(input().split()))");
    let peek = format!(
        "print(int(open('{}').read()) + sum(map(int, input().split())))",
        scratch.path("library/marks.txt").display()
    );
    scratch.write("peek/main.py", peek);
    let status = |name| {
        let mut command =
            scratch.command(&[name, "--assignment=task", "--cases=2", "--hints=none"]);
        command.env("PYTHONPATH", "library").output().unwrap().status.code()
    };
    assert_eq!(status("own"), Some(0));
    let is_confined =
        check_task(&scratch, "sum.c")["sandbox"]["enforced"].to_string().contains("landlock");
    assert_eq!(status("peek"), Some(is_confined.into()));
}
