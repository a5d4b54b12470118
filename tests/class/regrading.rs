//! The same command again does just what is left to do.

use std::process::Stdio;
use std::time::Duration;

use super::{GRADE, assert_refused, result, small_class, solution, succeed};
use crate::common::have;

#[test]
fn only_what_a_change_affects_is_graded_again() {
    if !have("cc") {
        return;
    }
    let scratch = small_class();
    let assert_grades = |flags: &str, students: usize| {
        let graded = succeed(&scratch, &format!("{GRADE}{flags}"));
        assert!(graded.stderr.contains(&format!("Graded {students};")), "{flags}: {graded:?}");
    };
    assert_grades("", 2);
    let first = result(&scratch, "bo");
    assert_ne!(first["seed"], 0);
    assert_eq!(first["suite_hash"], result(&scratch, "ann")["suite_hash"]);
    assert_grades(" --jobs 1", 0);
    assert_eq!(result(&scratch, "bo"), first);

    scratch.write("weights.toml", "[weights]\nprint.separator = 40\n");
    assert_grades(" --config weights.toml", 0);
    assert!(result(&scratch, "bo")["score"].as_f64() < first["score"].as_f64());

    scratch.write("class/bo/tree.c", solution(&[]));
    assert_grades("", 1);
    assert!(scratch.read("marks/grades.csv").contains("bo,100,pass"));
    scratch.write("marks/results/ann.json", "{\"form");
    assert_grades("", 1);
    assert_grades(" --compare tokens", 2);
}

#[test]
fn a_killed_run_resumes_with_its_seed() {
    if !have("cc") {
        return;
    }
    let scratch = small_class();
    // Holds bo's build until the test lets go, so that the kill always comes midway.
    scratch.write("class/bo/slow", "");
    let gate = scratch.write("gate/closed", "");
    let wait = format!(
        "for i in $(seq 300); do [ -e slow -a -e '{}' ] && sleep 0.1; done",
        gate.display()
    );
    let build = format!("{wait}; cc tree.c -o tree");
    let mut command = scratch.command(&Vec::from_iter(GRADE.split(' ')));
    command.args(["-j", "1", "--allow-read", "gate", "--build", &build]);
    command.env("TMPDIR", scratch.write("tmp/keep", "").parent().unwrap());
    let mut grading = command.stderr(Stdio::piped()).spawn().unwrap();
    while !scratch.path("marks/results/ann.json").exists() {
        assert_eq!(grading.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(20));
    }
    grading.kill().unwrap();
    grading.wait().unwrap();
    let seed = result(&scratch, "ann")["seed"].clone();
    std::fs::remove_file(gate).unwrap();
    let resumed = crate::common::Run::from(command.output().unwrap());
    assert!(resumed.stderr.contains("Graded 1; 1 up to date"), "{resumed:?}");
    let bo = result(&scratch, "bo");
    assert!(bo["seed"] == seed && bo["verdict"] == "fail", "{bo}");
}

#[test]
fn a_gradebook_is_neither_overwritten_nor_left_outdated_in_silence() {
    if !have("cc") {
        return;
    }
    let scratch = small_class();
    let export = "Name,HW\nann,\nbo,\n";
    scratch.write("export.csv", export);
    succeed(&scratch, &format!("{GRADE} --gradebook export.csv --column HW"));
    assert!(!succeed(&scratch, GRADE).stderr.contains("older than"));
    scratch.write("class/bo/tree.c", solution(&[]));
    succeed(&scratch, GRADE);
    assert_eq!(scratch.read("marks/gradebook.csv"), "Name,HW\nann,100\nbo,100\n");
    std::fs::remove_file(scratch.path("export.csv")).unwrap();
    scratch.write("marks/adjustments.csv", "student,change\nbo,-1\n");
    assert!(succeed(&scratch, GRADE).stderr.contains("gradebook.csv is older than the results"));
    scratch.write("marks/grades.csv", export);
    assert_refused(
        &scratch,
        "report marks --gradebook marks/grades.csv --column HW",
        "overwritten",
    );
    assert_eq!(scratch.read("marks/grades.csv"), export);
}

#[test]
fn lacking_the_named_main_is_no_failure_of_the_checker() {
    if !have("cc") {
        return;
    }
    let scratch = small_class();
    scratch.write("class/cy/other.c", solution(&[]));
    succeed(&scratch, &format!("{GRADE} --main tree.c"));
    assert_eq!(result(&scratch, "ann")["verdict"], "pass");
    assert_eq!(result(&scratch, "cy")["verdict"], "no-submission");
}
