//! `--shard`, and `report` putting the parts together.

use std::process::Command;

use super::{GRADE, assert_refused, small_class, solution, succeed};
use crate::common::{BINARY, Scratch, have};

fn shard(scratch: &Scratch, part: usize, flags: &str) {
    succeed(scratch, &format!("grade class --out part-{part} --shard {part}/2 --cases 30 {flags}"));
}

#[test]
fn shards_under_gnu_parallel_give_the_grades_of_one_run() {
    if !have("cc") || !have("parallel") {
        return;
    }
    let scratch = small_class();
    succeed(&scratch, &format!("{GRADE} --seed 7"));
    for out in ["together", "part-{}"] {
        let line = format!("grade class --out {out} --cases 30 --seed 7 --shard {{}}/3 ::: 1 2 3");
        let mut parallel = Command::new("parallel");
        parallel.args(["--quote", BINARY]).args(line.split(' ')).current_dir(scratch.path(""));
        let ended = parallel.env("HOME", scratch.path("")).output().unwrap();
        assert!(ended.status.success(), "{ended:?}");
    }
    succeed(&scratch, "report together");
    succeed(&scratch, "report merged part-1 part-2 part-3");
    for folder in ["together", "merged"] {
        assert_eq!(scratch.read(&format!("{folder}/grades.csv")), scratch.read("marks/grades.csv"));
    }
    assert!(succeed(&scratch, "report part-1").stderr.contains("no result yet for 1 student: bo"));
}

#[test]
fn shards_need_the_same_settings() {
    if !have("cc") {
        return;
    }
    let scratch = small_class();
    assert_refused(&scratch, &format!("{GRADE} --shard 1/2"), "--seed");
    assert_refused(&scratch, &format!("{GRADE} --seed 7 --shard 0/2"), "K/N");
    scratch.write("weights.toml", "[weights]\nadd = 2\n");
    shard(&scratch, 1, "--seed 7");
    for flags in ["--seed 8", "--seed 7 --time-limit 3", "--seed 7 --config weights.toml"] {
        shard(&scratch, 2, flags);
        assert_refused(&scratch, "report merged part-1 part-2", "different settings");
        assert!(!scratch.path("merged").exists());
    }
}

#[test]
fn a_result_from_before_a_resubmission_never_wins_a_merge() {
    if !have("cc") {
        return;
    }
    let scratch = small_class();
    let grade = || [1, 2].map(|part| shard(&scratch, part, "--seed 7"));
    grade();
    succeed(&scratch, "report merged part-1 part-2");
    // The newcomer moves bo from the second shard to the first.
    scratch.write("class/al/essay.pdf", "%PDF");
    scratch.write("class/bo/tree.c", solution(&[]));
    grade();
    for line in ["report merged part-1 part-2", "report part-1 part-2"] {
        assert_refused(&scratch, line, "different submissions");
    }
    std::fs::remove_file(scratch.path("part-2/results/bo.json")).unwrap();
    succeed(&scratch, "report merged part-1 part-2");
    assert!(scratch.read("merged/grades.csv").contains("bo,100,pass"));
}
