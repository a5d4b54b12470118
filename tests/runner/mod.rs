//! From what a student hands in to a verdict: builds, entry points, conventions and warm workers.

mod cache;
mod candidates;
mod commands;
mod conventions;
mod dialects;
mod endings;
mod java;
mod javascript;
mod projects;
mod warm;

use crate::common::{Scratch, Subject};
use serde_json::Value;

/// For a test that is about finding and building a program, not about what it computes.
const ONE_CASE: &[&str] = &["--input", "print.txt", "--fresh"];

fn solution(path: &str) -> String {
    Subject::load(&format!("tritree/{path}")).source
}

/// A folder with these files, and with the input for [`ONE_CASE`].
fn folder(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("print.txt", "Print()\n");
    files.iter().for_each(|(name, content)| _ = scratch.write(name, content));
    scratch
}

fn with_corpus(cases: usize) -> Scratch {
    let scratch = folder(&[crate::common::PLAIN_ASSIGNMENT]);
    for lines in 1..=cases {
        scratch.write(&format!("corpus/{lines}.in"), "Print()\n".repeat(lines));
        scratch.write(&format!("corpus/{lines}.out"), "root\n".repeat(lines));
    }
    scratch
}

/// A C program that calls `printf` with these arguments.
fn c_printing(arguments: &str) -> String {
    format!("#include <stdio.h>\nint main(void) {{ printf({arguments}); }}")
}

#[track_caller]
fn assert_passed(report: &Value) {
    assert_eq!(report["verdict"], "pass", "{report:#}");
}

#[track_caller]
fn assert_passes(scratch: &Scratch, arguments: &[&str]) -> Value {
    let report = scratch.check(&[arguments, ONE_CASE].concat());
    assert_passed(&report);
    report
}
