//! A teacher's own assignment, starting from the worked example.

use std::fs;

use super::{assert_refused, run, succeed, ways_of_saving};
use crate::common::{Scratch, project};

const SUM: &str = "--assignment sum.toml --cases 30";

fn example() -> Scratch {
    let scratch = Scratch::new();
    for file in fs::read_dir(project("examples/sum")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), scratch.path(file.file_name().to_str().unwrap())).unwrap();
    }
    scratch
}

#[test]
fn the_input_is_shrunk_and_the_score_follows_from_the_cases_that_fail() {
    let scratch = example();
    succeed(&scratch, &format!("gen --out tests {SUM}"));
    let files = fs::read_dir(scratch.path("tests")).unwrap().map(|file| file.unwrap().path());
    let (inputs, answers): (Vec<_>, Vec<_>) = files
        .filter(|file| file.extension().unwrap() == "in")
        .map(|file| (fs::read(&file).unwrap(), fs::read(file.with_extension("out")).unwrap()))
        .unzip();
    let failed = inputs.iter().filter(|input| input.contains(&b'-')).count();
    let alike = answers.iter().map(|one| answers.iter().filter(|it| *it == one).count());
    let due = 100.0 * (1.0 - (failed as f64 / (30 - alike.max().unwrap()) as f64).sqrt());
    let report = run(&scratch, &format!("faulty.sh {SUM} --format json")).json();
    assert_eq!(report["findings"][0]["input"], "1\n-1\n");
    assert!(report["findings"][0]["rule"].is_null());
    assert!((report["score"].as_f64().unwrap() - due).abs() < 0.06, "{report}");
    assert!(succeed(&scratch, &format!("reference.sh {SUM}")).stdout.contains("PASS"));
}

#[test]
fn without_a_validator_the_smallest_case_is_shown_and_why() {
    let scratch = example();
    let definition = scratch.read("sum.toml").replace("validator =", "# validator =");
    scratch.write("sum.toml", definition);
    let checked = run(&scratch, &format!("faulty.sh {SUM}"));
    assert!(checked.status == Some(1) && checked.stdout.contains("validator"), "{checked:?}");
}

#[test]
fn a_failing_command_is_the_teachers_error() {
    for role in ["reference", "generator", "validator"] {
        let scratch = example();
        scratch.script(&format!("{role}.sh"), "#!/bin/sh\nexit 3\n");
        assert_refused(&scratch, &format!("faulty.sh {SUM}"), &format!("assignment's {role}"));
        fs::remove_file(scratch.path(&format!("{role}.sh"))).unwrap();
        assert_refused(&scratch, &format!("faulty.sh {SUM}"), "does not exist");
    }
}

#[test]
fn a_hanging_command_is_the_teachers_error() {
    std::thread::scope(|scope| {
        for role in ["reference", "generator"] {
            scope.spawn(move || {
                let scratch = example();
                scratch.script(&format!("{role}.sh"), "#!/bin/sh\nexec sleep 120\n");
                assert_refused(&scratch, &format!("faulty.sh {SUM}"), "did not end");
            });
        }
    });
}

#[test]
fn a_submission_beside_the_reference_can_neither_read_nor_run_it() {
    let scratch = example();
    let reference = scratch.path("reference.sh");
    let attempts =
        format!("'{0}' || sh '{0}' || sh \"${{0%/*}}/reference.sh\"", reference.display());
    scratch.script("snoop.sh", &format!("#!/bin/sh\n{attempts}\n"));
    succeed(&scratch, &format!("snoop.sh {SUM} --sandbox off"));
    for submission in ["snoop.sh", "--cmd ./snoop.sh", "snoop.sh --allow-read ."] {
        let report = run(&scratch, &format!("{submission} {SUM} --format json")).json();
        assert_eq!(report["score"], 0.0, "{submission}");
    }
}

#[test]
fn a_stored_input_that_the_validator_rejects_grades_nobody() {
    let scratch = example();
    succeed(&scratch, &format!("gen --out tests {SUM}"));
    succeed(&scratch, "audit tests --assignment sum.toml");
    scratch.write("tests/short.in", "3\n1 2\n");
    assert_refused(&scratch, "faulty.sh --assignment sum.toml --corpus tests", "short.in");
    assert_eq!(run(&scratch, "audit tests --assignment sum.toml").status, Some(1));
    scratch.script("reference.sh", "#!/bin/sh\nexit 3\n");
    assert_refused(&scratch, "audit tests --assignment sum.toml", "assignment's reference");
}

#[test]
fn the_definition_is_read_however_it_was_saved() {
    let scratch = example();
    scratch.write("case.txt", "2\n3 4\n");
    for saved in ways_of_saving(&scratch.read("sum.toml")) {
        scratch.write("sum.toml", saved);
        assert_eq!(succeed(&scratch, "run case.txt --assignment sum.toml").stdout, "7\n");
    }
}

#[test]
fn a_copy_of_the_reference_passes_byte_for_byte_and_a_hang_scores_no_more_than_a_wrong_answer() {
    let scratch = example();
    let bare = format!(
        "#!/bin/sh\nprintf %s $({})\n",
        scratch.read("reference.sh").lines().last().unwrap()
    );
    scratch.script("reference.sh", &bare);
    scratch.script("mine/same.sh", &bare);
    succeed(&scratch, &format!("mine/same.sh {SUM} --compare exact"));
    (1..=4).for_each(|number| {
        _ = scratch.write(&format!("tests/{number}.in"), format!("1\n{number}\n"))
    });
    let [hangs, wrong] = ["sleep 20", "echo 0"].map(|fault| {
        scratch.script(
            "mine/two.sh",
            &format!("#!/bin/sh\nread n; read x\nif [ $x = 1 ]; then echo 1; else {fault}; fi\n"),
        );
        run(
            &scratch,
            "mine/two.sh --assignment sum.toml --corpus tests --time-limit 0.1 --format json",
        )
        .json()
    });
    assert!(hangs["score"] == 25.0 && wrong["score"] == 25.0, "{hangs} {wrong}");
}

#[test]
fn a_class_is_graded() {
    let scratch = example();
    scratch.script("class/ann.sh", &scratch.read("reference.sh"));
    scratch.script("class/bo.sh", &scratch.read("faulty.sh"));
    succeed(&scratch, &format!("grade class --out marks --seed 0 {SUM}"));
    let grades = scratch.read("marks/grades.csv");
    // 15 cases fail, and 28 would with the best fixed answer: 1 - sqrt(15/28).
    assert!(grades.contains("ann,100,pass") && grades.contains("bo,26.8,fail"), "{grades}");
}
