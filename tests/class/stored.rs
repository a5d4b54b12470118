//! What earlier releases stored, in tests/stored, opens whole.

use super::{assert_refused, marks, result, succeed, unzipped};
use crate::common::{Scratch, have, project};

const SCORES: &str = "leeann-1=100 poecy-3= roebo-2=75";

fn copy() -> Scratch {
    copy_of("tests/stored/format-1")
}

fn copy_of(folder: &str) -> Scratch {
    let (scratch, stored) = (Scratch::new(), project(folder));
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
    scratch.write("class/leeann_1_11_tree.c", super::solution(&[]));
    scratch.write("class/roebo_LATE_2_12_tree.c", super::solution(&[super::WRONG_SEPARATOR]));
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
fn the_results_folder_takes_its_own_configuration() {
    if !have("cc") {
        return;
    }
    let scratch = copy();
    add_class(&scratch);
    let before = result(&scratch, "roebo-2");
    succeed(&scratch, "grade class --out marks --config course.toml");
    assert_eq!(result(&scratch, "roebo-2")["suite_hash"], before["suite_hash"]);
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

#[test]
fn a_folder_with_history_keeps_its_scores_until_grade_names_each_change() {
    if !have("cc") {
        return;
    }
    let scratch = copy_of("tests/stored/format-1-packs");
    let (scores, stored) = ("ann=100 bo=59.1 cy=90", result(&scratch, "bo"));
    let reported = succeed(&scratch, "report marks");
    assert!(reported.stderr.is_empty() && !reported.stdout.contains("->"), "{reported:?}");
    assert_eq!((marks(&scratch), result(&scratch, "bo")), (scores.into(), stored));
    assert!(scratch.read("marks/feedback/bo.html").contains("0/3"));

    let said = succeed(&scratch, "grade marks").stdout;
    assert_eq!(result(&scratch, "cy")["score"], 95.0);
    for (then, now) in scores.split(' ').zip(marks(&scratch).split(' ')) {
        let ((student, then), (_, now)) =
            (then.split_once('=').unwrap(), now.split_once('=').unwrap());
        assert_eq!(said.contains(&format!("{student}: {then} -> {now} (")), then != now, "{said}");
    }
}

#[test]
fn a_pack_and_an_assignment_with_weights_give_their_points() {
    if !have("cc") {
        return;
    }
    let scratch = copy_of("tests/stored/format-1-packs");
    for assignment in ["pack", "largest"] {
        assert_eq!(scratch.check(&["class/ann.c", "--assignment", assignment])["verdict"], "pass");
        let report = scratch.check(&["class/bo.c", "--assignment", assignment]);
        let rules = report["rules"].as_array().unwrap().iter();
        let points = Vec::from_iter(
            rules.map(|it| (it["weight"].as_f64().unwrap(), it["status"] == "failed")),
        );
        assert_eq!(points, [(3.0, false), (3.0, true), (1.0, false)], "{report:#}");
    }
}
