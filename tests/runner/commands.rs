//! Executables, scripts, `--cmd` and `--build`, and what is said when they cannot be run.

use std::process::Command;

use super::{ONE_CASE, assert_passes, folder, solution};
use crate::common::{Run, have};

const C_PROGRAM: &str = "#include <stdio.h>\nint main(void) { puts(\"root\"); }";

#[test]
fn an_executable_runs_by_itself_in_a_command_and_behind_a_wrapper() {
    if !have("cc") {
        return;
    }
    let scratch = folder(&[("my work/main.c", C_PROGRAM)]);
    let mut cc = Command::new("cc");
    assert!(
        cc.args(["main.c", "-o", "tree"])
            .current_dir(scratch.path("my work"))
            .status()
            .unwrap()
            .success()
    );
    scratch.script("my work/beside", "#!/bin/sh\n./tree\n");
    scratch
        .script("my work/anywhere", "#!/usr/bin/env sh\nexec \"$(dirname \"$0\")/tree\" \"$@\"\n");
    for named in [
        "my work/tree",
        "my work/beside",
        "my work/anywhere",
        "--cmd='my work/tree'",
        "--cmd=sh -c '\"my work/tree\" < {input} > {output}'",
    ] {
        assert_passes(&scratch, &[named]);
    }
}

#[test]
fn python_runs_as_a_script_in_a_command_and_behind_a_wrapper() {
    if !have("python3") {
        return;
    }
    let scratch = folder(&[]);
    scratch.script(
        "work/tree.py",
        &format!("#!/usr/bin/env python3\r\n{}", solution("python/solution.py")),
    );
    scratch.script("work/run", "#!/bin/sh\ncd \"$(dirname \"$0\")\" && python3 tree.py\n");
    for named in ["work/tree.py", "work/run", "--cmd=python3 work/tree.py"] {
        assert_passes(&scratch, &[named]);
    }
}

#[test]
fn placeholders_settle_the_convention() {
    let scratch = folder(&[]);
    scratch.script(
        "named",
        "#!/bin/sh\ngrep -q Print \"${2#--in=}\" && echo root > \"${1#--out=}\"\n",
    );
    let report = assert_passes(&scratch, &["--cmd", "./named --out={output} --in={input}"]);
    assert_eq!(
        (&report["program"]["io"], &report["program"]["io_source"]),
        (&"files".into(), &"given".into())
    );
    assert_passes(&scratch, &["--cmd", "sed -n s/Print../root/p {input}"]);
}

#[test]
fn a_custom_build_runs_in_a_copy() {
    if !have("cc") {
        return;
    }
    let scratch = folder(&[("work/main.c", &C_PROGRAM.replace("\"root\"", "NAME"))]);
    let build = "cc -DNAME='\"root\"' main.c -o tree";
    assert_passes(&scratch, &["work", "--build", build]);
    assert_passes(&scratch, &["work", "--build", build, "--main", "tree"]);
    assert!(!scratch.path("work/tree").exists());
    let report = scratch.check(&[&["work", "--build", "cc main.c"], ONE_CASE].concat());
    assert_eq!(report["verdict"], "build-error");
}

#[test]
fn what_is_missing_on_this_machine_is_no_mark_and_the_message_says_what_to_do() {
    let scratch =
        folder(&[("script", "#!/bin/sh\n"), ("Main.java", "class Main {}"), ("main.c", C_PROGRAM)]);
    for (arguments, advice) in [
        (&["./absent"][..], "name an executable"),
        (&["./script"], "chmod +x"),
        (&["--cmd", "./script"], "chmod +x"),
        (&["--cmd", "absent"], "no `absent` on the PATH"),
        (&["Main.java"], "install a JDK"),
        (&["main.c"], "install gcc or clang"),
        (&["main.c", "--build", "make all"], "needs `make`"),
    ] {
        let mut command = scratch.command(&[&["check"], arguments, ONE_CASE].concat());
        let run: Run =
            command.env("PATH", scratch.path("")).env_remove("JAVA_HOME").output().unwrap().into();
        assert_eq!(run.status, Some(2), "{run:?}");
        assert!(run.stderr.contains(advice), "{run:?}");
    }
}

#[test]
fn a_file_in_another_language_is_built_with_the_neighbours_that_it_names() {
    let scratch = folder(&[("work/tree.sh", ". ./words.sh\n"), ("work/words.sh", "echo root\n")]);
    assert_passes(
        &scratch,
        &["work/tree.sh", "--build", "cat words.sh tree.sh", "--cmd", "sh words.sh"],
    );
}
