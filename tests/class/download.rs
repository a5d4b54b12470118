//! From a course site's download to the gradebook.

use super::{WRONG_SEPARATOR, assert_refused, result, solution, succeed, zipped};
use crate::common::{Scratch, have};

const EXPORT: &str = "Student;ID;Section;HW1 (555)\r\nPoints Possible;;;20,0\r\n\
    Lee, Ann;1;A;\r\nEmpty, Em;6;A;7,5\r\nAbsent, Al;99;A;\r\n";

fn canvas_download() -> Scratch {
    let scratch = Scratch::new();
    let download = zipped(&[
        ("leeann_1_11_work.zip", &zipped(&[("hw/tree.c", solution(&[]).as_bytes())])),
        ("wrongbo_LATE_2_12_tree-1.c", solution(&[WRONG_SEPARATOR]).as_bytes()),
        ("brokency_3_13_tree.c", b"int main("),
        ("hangdi_4_14_tree.c", b"#include <unistd.h>\nint main(void) { alarm(20); for (;;); }"),
        ("corrupted_5_15_work.zip", b"PK\x03\x04 cut short"),
        ("emptyem_6_16_work.zip", &zipped(&[])),
        ("essayfay_7_17_essay.pdf", b"%PDF"),
    ]);
    scratch.write("download.zip", download);
    scratch.write("export.csv", EXPORT);
    scratch
}

#[test]
fn every_student_gets_a_row_a_page_and_a_fair_cell() {
    if !have("cc") {
        return;
    }
    let scratch = canvas_download();
    let flags = "--cases 30 --seed 1 --time-limit 0.3 --gradebook export.csv --column HW1";
    let graded = succeed(&scratch, &format!("grade download.zip --out marks {flags}"));
    assert!(graded.stderr.contains("Graded 7; 0 up to date"), "{graded:?}");
    let grades = scratch.read("marks/grades.csv");
    assert!(grades.starts_with("student,score,verdict,"));
    let partial = result(&scratch, "wrongbo-2")["score"].as_f64().unwrap();
    assert!((80.0..100.0).contains(&partial), "{partial}");
    for row in [
        "leeann-1,100,pass",
        &format!("wrongbo-2,{partial},fail,wrongbo,2,yes"),
        "brokency-3,0,build-error",
        "hangdi-4,0,fail",
        "corrupted-5,,no-submission",
        "emptyem-6,,no-submission",
        "essayfay-7,,no-submission",
    ] {
        let key = row.split(',').next().unwrap();
        assert!(grades.contains(row), "{row}: {grades}");
        assert!(scratch.read("marks/index.html").contains(&format!("feedback/{key}.html")));
        assert!(scratch.path(&format!("marks/feedback/{key}.html")).is_file());
    }
    assert_eq!(result(&scratch, "hangdi-4")["findings"][0]["kind"], "timeout");
    assert_eq!(scratch.read("marks/gradebook.csv"), EXPORT.replace("1;A;", "1;A;20"));
    assert_eq!(scratch.read("export.csv"), EXPORT);
    assert!(graded.stdout.contains("Absent, Al") && graded.stdout.contains("submission wrongbo"));
}

#[test]
fn a_dry_run_shows_the_plan_and_writes_nothing() {
    let scratch = canvas_download();
    let plan = succeed(&scratch, "grade download.zip --out marks --dry-run").stdout;
    for part in ["Canvas", "7 students", "late: C: tree.c", "corrupt", "essay.pdf"] {
        assert!(plan.contains(part), "{part}: {plan}");
    }
    let plan = succeed(&scratch, "grade download.zip --dry-run --build make").stdout;
    assert!(plan.contains("built by `make`"));
    assert!(!scratch.path("marks").exists());
}

#[test]
fn a_teachers_slip_stops_the_run_before_any_grading() {
    let scratch = canvas_download();
    let line = "grade download.zip --out marks --gradebook export.csv --column HW9";
    assert_refused(&scratch, line, "HW9");
    scratch.write("site/index.html", "mine");
    assert_refused(&scratch, "grade download.zip --out site", "in the way");
    scratch.write("class/ann/tree.c", "");
    assert_refused(&scratch, "grade class --out class/", "a folder of its own");
    assert!(!scratch.path("marks").exists() && !scratch.path("site/results").exists());
}
