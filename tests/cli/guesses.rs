//! A description that `new` has guessed, until a teacher has looked at it.

use super::{assert_refused, check_task, run, succeed};
use crate::common::{Scratch, have};

const LARGEST: &str = "input(); print(max(map(int, input().split())))\n";

fn started(reference: &str, samples: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("mine/solution.py", reference);
    for (number, sample) in samples.iter().enumerate() {
        scratch.write(&format!("samples/{number}.in"), sample);
    }
    scratch
}

const NEW: &str = "new task --reference mine/solution.py --samples samples";

#[test]
fn nobody_is_graded_by_a_guess_and_a_doubtful_input_is_named_first() {
    if !have("python3") {
        return;
    }
    let scratch = started(LARGEST, &["3\n1 9 4\n", "1\n7\n", "4\n-2 5 0 3\n"]);
    succeed(&scratch, NEW);
    for name in ["ann", "bo"] {
        scratch.write(
            &format!("class/{name}.py"),
            LARGEST.replace("max(map(int, input().split()))", "max(0, *map(int, input().split()))"),
        );
    }
    assert!(check_task(&scratch, "mine --cases 5")["notes"].to_string().contains("guessed"));
    let grade = "grade class --assignment task --cases 40 --hints none --out out";
    for line in
        [grade, "export pack --assignment task --out p", "export kattis --assignment task --out k"]
    {
        assert_refused(&scratch, line, "is a guess");
    }
    let audit = run(&scratch, "audit --assignment task --cases 40");
    assert!(
        audit.stdout.contains("only negative") && !audit.stdout.contains("is sound"),
        "{audit:?}"
    );
    assert_refused(&scratch, grade, "is a guess");
    succeed(&scratch, "audit --assignment task --cases 10 --accept");
    let graded = succeed(&scratch, grade).stderr;
    let doubt = "fails 2 of the 2 students who pass the samples";
    assert!(graded.find(doubt).is_some_and(|at| Some(at) < graded.find("Graded 2")), "{graded}");
    succeed(&scratch, "report out");
    assert!(scratch.read("out/index.html").contains(doubt));
}

#[test]
fn new_refuses_a_reference_that_contradicts_a_stored_answer() {
    if !have("python3") {
        return;
    }
    let scratch = started(LARGEST, &["2\n1 9\n", "1\n7\n"]);
    scratch.write("samples/0.out", "1\n");
    assert_refused(&scratch, NEW, "disagrees with the reference");
    assert!(!scratch.path("task").exists());
}

#[test]
fn new_takes_data_files_along_and_forgives_the_last_decimal() {
    if !have("python3") {
        return;
    }
    let scratch = started(
        "print('%.1f' % (float(open('rate.txt').read()) * float(input())))",
        &["1.25\n", "3.50\n"],
    );
    scratch.write("mine/rate.txt", "1.0");
    succeed(&scratch, NEW);
    scratch.write("own.py", "print('%.1f' % (float(input()) + 1e-9))");
    assert_eq!(check_task(&scratch, "own.py --cases 60")["verdict"], "pass");
}

#[test]
fn only_the_blanks_that_nobody_sees_are_forgiven() {
    if !have("python3") {
        return;
    }
    let drawing = |row: &str| format!("n = int(input())\nfor i in range(1, n + 1): print({row})\n");
    let scratch = started(&(drawing("' ' * (n - i) + '* ' * i") + "print()"), &["2\n", "5\n"]);
    succeed(&scratch, NEW);
    scratch.write("right.py", drawing("' ' * (n - i) + ' '.join('*' * i)"));
    scratch.write("flush.py", drawing("'* ' * i"));
    assert_eq!(check_task(&scratch, "right.py --cases 9")["verdict"], "pass");
    assert_eq!(check_task(&scratch, "flush.py --cases 9")["verdict"], "fail");
}
