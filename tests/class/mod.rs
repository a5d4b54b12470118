//! Grading a class, and the formats of course sites.

mod confinement;
mod download;
mod exports;
mod feedback;
mod gradescope;
mod marks;
mod regrading;
mod shards;
mod stored;
mod term;

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use crate::common::{Scratch, Subject, assert_refused, run, succeed};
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

/// The flags for [`echo_class`].
const ECHO: &str = "--assignment course/echo.toml --corpus course/tests";

/// A class whose task is to repeat a word. Those with `wrong` in their path fail one case of two.
fn echo_class(entries: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("course/echo.toml", "name = 'echo'\nreference = 'cat'\n");
    scratch.write("course/tests/a.in", "open\n");
    scratch.write("course/tests/b.in", "classified\n");
    for entry in entries {
        let path = format!("class/{entry}");
        let program = if entry.contains("wrong") { "sed s/^classified/x/" } else { "cat" };
        match entry.ends_with(".sh") {
            true => scratch.script(&path, &format!("#!/bin/sh\n{program}\n")),
            false => scratch.write(&path, "Some words."),
        };
    }
    scratch
}

/// The final marks in grades.csv, as in `ann=100 bo=50`.
fn marks(scratch: &Scratch) -> String {
    let rows = csv::Reader::from_path(scratch.path("marks/grades.csv")).unwrap().into_records();
    Vec::from_iter(rows.map(Result::unwrap).map(|row| format!("{}={}", &row[0], &row[1]))).join(" ")
}

fn unzipped(scratch: &Scratch, name: &str) -> BTreeMap<String, String> {
    let mut zip = zip::ZipArchive::new(std::fs::File::open(scratch.path(name)).unwrap()).unwrap();
    let members = 0..zip.len();
    let read = |index| {
        let member = zip.by_index(index).unwrap();
        (member.name().unwrap().into_owned(), std::io::read_to_string(member).unwrap())
    };
    members.map(read).collect()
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
