//! How a program takes its input, and the habits that are no fault.

use serde_json::Value;

use super::{assert_passed, folder, solution};
use crate::common::{have, replace_once};

/// The right solution, with these lines in place of its call of `main`.
fn check(start: &str) -> Value {
    let source = replace_once(
        &solution("python/solution.py"),
        "if __name__ == \"__main__\":\n    main()",
        start,
    );
    let scratch = folder(&[("main.py", &format!("{source}\n"))]);
    scratch.check(&["main.py", "--cases", "30"])
}

const READ: &str = "import io, os\nsys.stdin = open(sys.argv[1])\n";

#[test]
fn each_convention_is_detected() {
    for (rest, io) in [
        ("main()", "input-file"),
        ("sys.stdout = open(sys.argv[2], 'x'); main()", "files"),
        ("sys.stdout = open(sys.argv[2], 'r+'); main()", "files"),
    ] {
        if have("python3") {
            let report = check(&format!("{READ}{rest}"));
            assert_passed(&report);
            assert_eq!(report["program"]["io"], io);
        }
    }
}

#[test]
fn the_harmless_habits_of_real_submissions_pass() {
    if !have("python3") {
        return;
    }
    assert_passed(&check(
        "import io
source, target = (name if name.endswith('.txt') else name + '.txt' for name in sys.argv[1:])
print('Welcome!')
print('reading', file=sys.stderr)
sys.stdin, sys.stdout = open(source), io.StringIO()
main()
answer = sys.stdout.getvalue()
with open(target, 'w', newline='\\r\\n') as file:
    file.write(answer[:-1])
sys.exit('Input error.' in answer)",
    ));
}

#[test]
fn the_convention_of_a_faulty_program_is_detected_past_its_usage_message() {
    for (body, io, source) in [
        ("[ $# = 2 ] || { echo usage; exit 2; }; cat \"$1\" > \"$2\"", "files", "detected"),
        ("[ $# = 2 ] || { echo usage; exit 2; }; echo wrong > \"$2\"", "files", "detected"),
        ("[ $# = 1 ] || { echo usage; exit 2; }; cat \"$1\"", "input-file", "detected"),
        ("cat", "stdio", "detected"),
        ("true", "stdio", "no-evidence"),
    ] {
        let scratch = folder(&[]);
        scratch.script("work/run", &format!("#!/bin/sh\n{body}\n"));
        let report = scratch.check(&["work/run", "--input", "print.txt"]);
        assert_eq!(report["verdict"], "fail");
        assert_eq!(
            [&report["program"]["io"], &report["program"]["io_source"]],
            [io, source],
            "{body}"
        );
    }
}

#[test]
fn a_signal_fails_a_right_answer() {
    let scratch = folder(&[]);
    scratch.script("work/run", "#!/bin/sh\necho root\nkill -TERM $$\n");
    let report = scratch.check(&["work/run", "--input", "print.txt"]);
    assert_eq!(report["findings"][0]["kind"], "crash", "{report:#}");
}
