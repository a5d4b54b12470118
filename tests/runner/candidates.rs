//! Which of the programs in a submission is graded, and what is said of that.

use serde_json::Value;

use super::{ONE_CASE, assert_passed, assert_passes, c_printing, folder, with_corpus};
use crate::common::have;

/// Answers the corpus rightly up to this many lines.
fn python_up_to(lines: usize) -> String {
    format!("import sys\nprint('root\\n' * min({lines}, len(sys.stdin.readlines())), end='')")
}

/// On a corpus whose probes have at most four lines.
fn check(files: &[(&str, &str)]) -> Value {
    let scratch = with_corpus(12);
    files.iter().for_each(|(name, content)| _ = scratch.write(name, content));
    scratch.write(
        "count.toml",
        "name = 'count'\nreference = \"sed s/.*/root/\"\ngenerator = 'echo {seed}'",
    );
    scratch.check(&["work", "--assignment", "count.toml", "--corpus", "corpus"])
}

#[test]
fn versions_that_tie_on_the_probes_are_told_apart_and_the_choice_is_named() {
    if !have("python3") {
        return;
    }
    let (right, wrong) = (python_up_to(99), python_up_to(11));
    for [a, b, graded] in [[&*right, &wrong, "work-a"], [&wrong, &right, "work-b"]] {
        let report = check(&[("work/work-a/main.py", a), ("work/work-b/main.py", b)]);
        assert_passed(&report);
        let said = format!("Of several programs, {graded}/main.py was graded: it passed 12 of 12");
        assert!(report["notes"][0].as_str().unwrap().starts_with(&said), "{report:#}");
    }
}

#[test]
fn the_latest_attempt_counts_even_if_it_is_worse() {
    if !have("python3") {
        return;
    }
    for (latest, verdict) in [(python_up_to(11), "fail"), ("print 'root'".into(), "build-error")] {
        let report =
            check(&[("work/v9/main.py", &python_up_to(99)), ("work/v10/main.py", &latest)]);
        assert_eq!(report["verdict"], verdict, "{report:#}");
        let said = "Of several attempts, the latest counts: v10. Left out: v9/main.py.";
        assert_eq!(report["notes"][0], said);
    }
}

#[test]
fn modules_and_virtual_environments_are_no_other_programs() {
    if !have("python3") {
        return;
    }
    let report = check(&[
        ("work/env/solve.py", &format!("import helper\n{}", python_up_to(99))),
        ("work/env/helper.py", "def unused(): pass"),
        ("work/env/pyvenv.cfg", "home = /usr/bin"),
        ("work/env/bin/main.py", "print('a tool')"),
    ]);
    assert_passed(&report);
    assert_eq!(report["notes"].to_string(), "[]");
}

#[test]
fn a_generator_does_not_hide_that_the_program_is_broken() {
    if !have("python3") {
        return;
    }
    let report =
        check(&[("work/solve.py", "input("), ("work/maker.py", "import os\nprint(os.urandom(8))")]);
    assert_eq!(report["verdict"], "build-error", "{report:#}");
}

#[test]
fn each_attempt_is_built_from_its_own_parts() {
    if !have("cc") {
        return;
    }
    let main =
        format!("#include \"name.h\"\nconst char *rest(void);\n{}", c_printing("NAME, rest()"));
    let rest = |text: &str| format!("const char *rest(void) {{ return \"{text}\"; }}");
    let scratch = folder(&[
        ("work/2026-03-02/src/main.c", &main),
        ("work/2026-03-02/include/name.h", "#define NAME \"old%s\\n\""),
        ("work/2026-03-02/lib/rest.c", &rest("old")),
        ("work/2026-03-09/src/main.c", &main),
        ("work/2026-03-09/include/name.h", "#define NAME \"ro%s\\n\""),
        ("work/2026-03-09/lib/a_stub.c", &rest("")),
        ("work/2026-03-09/lib/rest.c", &rest("ot")),
    ]);
    let report = assert_passes(&scratch, &["work"]);
    assert_eq!(
        report["program"]["description"],
        "C, 2026-03-09/src/main.c with 2026-03-09/lib/rest.c"
    );
}

#[test]
fn an_old_copy_does_not_stand_in_for_a_part_that_is_broken() {
    if !have("cc") {
        return;
    }
    let scratch = folder(&[
        ("work/main.c", &format!("const char *name(void);\n{}", c_printing("\"%s\\n\", name()"))),
        ("work/tree.c", "const char *name(void) { return missing; }"),
        ("work/tree_old.c", "const char *name(void) { return \"root\"; }"),
    ]);
    let report = scratch.check(&[&["work"], ONE_CASE].concat());
    assert!(report["build_log"].as_str().unwrap().contains("tree.c:1"), "{report:#}");
}

#[test]
fn a_makefile_comes_first_and_nothing_stale_is_run() {
    if !have("cc") || !have("make") {
        return;
    }
    let scratch = folder(&[
        ("work/report.txt", "It works."),
        ("work/project/main.c", &c_printing("NAME")),
        (
            "work/project/Makefile",
            "tree: main.o\n\t$(CC) -o tree main.o\nCFLAGS = -DNAME='\"root\\n\"'\n",
        ),
    ]);
    let mut stale = std::process::Command::new("make");
    stale.args(["-s", "CFLAGS=-DNAME='\"stale\"'"]).current_dir(scratch.path("work/project"));
    assert!(stale.status().unwrap().success());
    let report = assert_passes(&scratch, &["work"]);
    assert!(report["program"]["description"].to_string().contains("built by project/Makefile"));
    assert_passes(&scratch, &["work", "--build", "make"]);

    scratch.write("work/project/main.c", c_printing("\"root\\n\""));
    scratch.write("work/project/Makefile", "all:\n\tcl.exe main.c\n");
    let report = assert_passes(&scratch, &["work"]);
    assert!(report["notes"].to_string().contains("Makefile made no program"), "{report:#}");
}
