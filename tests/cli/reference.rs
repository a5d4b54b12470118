//! `run`, `explain` and `rules`.

use std::collections::BTreeSet;
use std::fs::File;
use std::process::Stdio;

use super::{assert_refused, succeed, ways_of_saving};
use crate::common::{Run, Scratch};

const INPUT: &str = "AddL(root,a)\nAddR(root,a)\nAddM(a,b)\nPrint()\n";
const OUTPUT: &str = "root\na ; a\nb\n";

#[test]
fn an_input_is_read_however_it_was_saved() {
    let scratch = Scratch::new();
    scratch.write("in.txt", INPUT);
    let explained = succeed(&scratch, "explain in.txt").stdout;
    assert!(explained.contains("add.rightmost"), "{explained}");
    for saved in ways_of_saving(INPUT) {
        let file = File::open(scratch.write("in.txt", saved)).unwrap();
        let piped = scratch.command(&["run"]).stdin(file).output().unwrap();
        assert_eq!(Run::from(piped).stdout, OUTPUT);
        succeed(&scratch, "run in.txt out.txt");
        assert_eq!(scratch.read("out.txt"), OUTPUT);
        assert_eq!(succeed(&scratch, "explain in.txt").stdout, explained);
    }
}

#[test]
fn the_input_is_never_overwritten() {
    let scratch = Scratch::new();
    std::fs::hard_link(scratch.write("in.txt", INPUT), scratch.path("twin.txt")).unwrap();
    assert_refused(&scratch, "run in.txt ./in.txt", "destroyed");
    assert_refused(&scratch, "run in.txt twin.txt", "destroyed");
    assert_eq!(scratch.read("in.txt"), INPUT);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let scratch = Scratch::new();
    scratch.write("in.txt", "Print()\n".repeat(100_000));
    let mut command = scratch.command(&["run", "in.txt"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let ended = Run::from(child.wait_with_output().unwrap());
    assert_eq!((ended.status, &*ended.stderr), (Some(0), ""));
}

#[test]
fn an_input_error_is_an_answer_and_standard_error_points_at_it() {
    let scratch = Scratch::new();
    scratch.write("blank.txt", "Print()\nAddL(root a)\n");
    let answered = succeed(&scratch, "run blank.txt");
    assert_eq!(answered.stdout, "root\nInput error.\n");
    assert!(answered.stderr.contains("line 2"));
    assert!(answered.stderr.contains("  AddL(root a)\n           ^"), "{answered:?}");
    scratch.write("empty.txt", "\n");
    assert!(succeed(&scratch, "run empty.txt").stderr.contains("empty-line"));
}

#[test]
fn an_input_past_the_limit_is_refused() {
    let scratch = Scratch::new();
    File::create(scratch.path("sparse.txt")).unwrap().set_len((256 << 20) + 1).unwrap();
    assert_refused(&scratch, "run sparse.txt", "256 MiB");
    assert_refused(&scratch, "explain sparse.txt", "256 MiB");
}

#[test]
fn rules_come_in_the_promised_groups_with_the_readings() {
    let scratch = Scratch::new();
    let listed = succeed(&scratch, "rules --format json").json();
    let rules = listed["rules"].as_array().unwrap().iter();
    let groups = rules.map(|rule| rule["rule"].as_str().unwrap().split_once('.').unwrap().0);
    let promised = ["syntax", "comma", "add", "del", "exchange", "dollar", "print", "size"];
    assert_eq!(BTreeSet::from_iter(groups), promised.into());
    let text = succeed(&scratch, "rules --reading empty-line=skip").stdout;
    assert!(text.contains("empty-line=skip, graded"));
}
