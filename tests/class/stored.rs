//! What the first release stored, in tests/stored, opens whole.

use crate::common::{Scratch, have, project};
use crate::{assert_refused, marks, result, succeed, unzipped};

const SCORES: &str = "leeann-1=100 poecy-3= roebo-2=75";

fn copy() -> Scratch {
    let (scratch, stored) = (Scratch::new(), project("tests/stored/format-1"));
    for entry in walkdir::WalkDir::new(&stored).min_depth(1).into_iter().flatten() {
        let copy = scratch.path("").join(entry.path().strip_prefix(&stored).unwrap());
        match entry.file_type().is_dir() {
            true => std::fs::create_dir(copy).unwrap(),
            false => _ = std::fs::copy(entry.path(), copy).unwrap(),
        }
    }
    scratch
}

fn add_class(scratch: &Scratch) {
    scratch.write("class/leeann_1_11_tree.c", crate::solution(&[]));
    scratch.write("class/roebo_LATE_2_12_tree.c", crate::solution(&[crate::WRONG_SEPARATOR]));
    scratch.write("class/poecy_3_13_essay.pdf", "%PDF");
}

#[test]
fn the_corpus_configuration_and_assignment_file_work() {
    if !have("cc") {
        return;
    }
    let scratch = copy();
    add_class(&scratch);
    let line = ["class/roebo_LATE_2_12_tree.c", "--config", "course.toml"];
    let report = scratch.check(&line);
    let stored = result(&scratch, "roebo-2");
    assert_eq!(report["program"]["compare"], "exact");
    assert_eq!(
        [&report["suite_hash"], &report["cases"]["total"]],
        [&stored["suite_hash"], &stored["cases"]["total"]]
    );
    for (rule, weight) in [("print.separator", 10.0), ("add.child", 2.0)] {
        let found = report["rules"].as_array().unwrap().iter().find(|one| one["rule"] == rule);
        assert_eq!(found.unwrap()["weight"], weight);
    }
    let checked = scratch.check(&[
        "--cmd",
        "tr a-z A-Z",
        "--assignment",
        "shout/shout.toml",
        "--corpus",
        "shout/corpus",
    ]);
    assert!(checked["verdict"] == "pass" && checked["cases"]["passed"] == 3, "{checked}");
    succeed(&scratch, "gen --assignment shout/shout.toml --out shout/corpus --cases 2");
    assert_eq!(std::fs::read_dir(scratch.path("shout/corpus")).unwrap().count(), 5);
}

#[test]
fn the_results_folder_keeps_its_scores_and_findings() {
    let scratch = copy();
    assert_eq!(marks(&scratch), SCORES);
    let stored = result(&scratch, "roebo-2");
    let reported = succeed(&scratch, "report marks");
    assert!(reported.stderr.is_empty() && !reported.stdout.contains("->"), "{reported:?}");
    assert_eq!((marks(&scratch), result(&scratch, "roebo-2")), (SCORES.into(), stored));
    assert!(scratch.read("marks/feedback/roebo-2.html").contains("id=\"finding-1\""));
    assert!(
        succeed(&scratch, "adjust marks leeann-1 --change -1")
            .stdout
            .contains("leeann-1: 100 -> 99")
    );

    add_class(&scratch);
    for what in ["feedback", "sources"] {
        assert_refused(&scratch, &format!("export {what} marks --out {what}"), "--class");
        succeed(&scratch, &format!("export {what} marks --out {what} --class class"));
    }
    assert!(unzipped(&scratch, "feedback")["leeann_1_11_feedback.txt"].contains("Mark: 99 of 100"));
}

#[test]
fn an_edit_from_before_the_upgrade_is_named() {
    let scratch = copy();
    scratch.write(
        "marks/grades.csv",
        scratch.read("marks/grades.csv").replace("poecy-3,,", "poecy-3,33,"),
    );
    let said = succeed(&scratch, "report marks").stderr;
    assert!(
        said.contains("`33` for poecy-3") && said.matches("is replaced").count() == 1,
        "{said}"
    );
}

#[test]
fn grade_says_so_before_it_changes_a_score() {
    if !have("cc") {
        return;
    }
    let scratch = copy();
    add_class(&scratch);
    let before = result(&scratch, "roebo-2");
    let tried = succeed(&scratch, "grade class --out marks --cases 30 --dry-run");
    assert_eq!(result(&scratch, "roebo-2"), before);
    let graded = succeed(&scratch, "grade class --out marks --cases 30");
    let after = result(&scratch, "roebo-2");
    assert_eq!(
        [&after["seed"], &after["program"]["compare"]],
        [&7.into(), &before["program"]["compare"]]
    );
    let change = format!(
        "roebo-2: {} -> {}",
        before["score"].as_f64().unwrap(),
        after["score"].as_f64().unwrap()
    );
    for run in [tried, graded] {
        let (warning, start) =
            (run.stderr.find("scores may change"), run.stderr.find("3 students"));
        assert!(warning.is_some() && warning < start && run.stdout.contains(&change), "{run:?}");
    }
    assert!(
        scratch
            .read("marks/history.jsonl")
            .contains(&format!("\"to\":{},\"why\":\"graded earlier\"", before["score"]))
    );
}
