//! Grading a class, and the formats of course sites.

#[path = "../common/mod.rs"]
mod common;

mod confinement;
mod download;
mod feedback;
mod gradescope;
mod regrading;
mod shards;

use std::io::{Cursor, Write};

use common::{Run, Scratch, Subject};
use serde_json::Value;

const GRADE: &str = "grade class --out marks --cases 30";
const WRONG_SEPARATOR: &str = "comma-separates-nodes";

fn solution(faults: &[&str]) -> String {
    Subject::load("tritree/c/solution.c").with(faults)
}

/// A scratch folder with `class/`: ann is right, and bo has one fault.
fn small_class() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("class/ann/tree.c", solution(&[]));
    scratch.write("class/bo/tree.c", solution(&[WRONG_SEPARATOR]));
    scratch
}

fn run(scratch: &Scratch, line: &str) -> Run {
    scratch.run(&Vec::from_iter(line.split(' ')))
}

#[track_caller]
fn succeed(scratch: &Scratch, line: &str) -> Run {
    let run = run(scratch, line);
    assert_eq!(run.status, Some(0), "{line}: {run:?}");
    run
}

#[track_caller]
fn assert_refused(scratch: &Scratch, line: &str, cause: &str) {
    let run = run(scratch, line);
    assert!(run.status == Some(2) && run.stderr.contains(cause), "{line}: {run:?}");
}

fn result(scratch: &Scratch, student: &str) -> Value {
    serde_json::from_str(&scratch.read(&format!("marks/results/{student}.json"))).unwrap()
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[track_caller]
fn compile(scratch: &Scratch, name: &str, source: &str, flags: &[&str]) {
    let source = scratch.write(&format!("{name}.c"), source);
    let mut compiler = std::process::Command::new("cc");
    compiler.args(flags).arg(source).arg("-o").arg(scratch.path(name));
    assert!(compiler.status().unwrap().success());
}
