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

use common::{Scratch, Subject, assert_refused, run, succeed};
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
