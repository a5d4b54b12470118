//! No submission reads another, and `grade` insists on that.
#![cfg(target_os = "linux")]

use std::process::Command;

use super::{GRADE, compile, result, small_class, succeed};
use crate::common::{BINARY, Run, have};

const WITHOUT_LANDLOCK: &str = r#"
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <unistd.h>
enum { FIRST_LANDLOCK_CALL = 444, LAST_LANDLOCK_CALL = 446 };
int main(int count, char **words) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, FIRST_LANDLOCK_CALL, 0, 2),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, LAST_LANDLOCK_CALL, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    if (count < 2 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)) return 99;
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) return 99;
    return execv(words[1], words + 1);
}"#;

#[test]
fn a_submission_reads_neither_a_classmate_nor_the_seed() {
    if !have("cc") {
        return;
    }
    let scratch = small_class();
    let [source, grading] =
        ["class/ann/tree.c", "marks/grading.json"].map(|name| scratch.path(name));
    scratch.write("class/copier/tree.c", format!("#include {source:?}\n"));
    scratch
        .script("class/reader/run.sh", &format!("#!/bin/sh\nhead -n 3 {source:?} {grading:?}\n"));
    let has_read = |student| {
        let report = result(&scratch, student).to_string();
        ["A right solution", r#"\"seed\""#].map(|secret| report.contains(secret))
    };
    succeed(&scratch, &format!("{GRADE} --sandbox off"));
    assert_eq!(result(&scratch, "copier")["verdict"], "pass");
    assert_eq!(has_read("reader"), [true; 2]);
    succeed(&scratch, GRADE);
    assert_eq!(result(&scratch, "copier")["verdict"], "build-error");
    assert_eq!(has_read("reader"), [false; 2]);
}

#[test]
fn grade_refuses_to_run_without_file_confinement() {
    if !have("cc") {
        return;
    }
    let scratch = small_class();
    compile(&scratch, "old-kernel", WITHOUT_LANDLOCK, &[]);
    let grade = |flags: &[&str]| {
        let mut command = Command::new(scratch.path("old-kernel"));
        command.arg(BINARY).args(GRADE.split(' ')).args(flags).current_dir(scratch.path(""));
        Run::from(command.output().unwrap())
    };
    let refused = grade(&[]);
    assert!(refused.status == Some(2) && refused.stderr.contains("--sandbox off"), "{refused:?}");
    assert!(!scratch.path("marks").exists());
    assert_eq!(grade(&["--sandbox", "off"]).status, Some(0));
    assert_eq!(result(&scratch, "ann")["verdict"], "pass");
}
