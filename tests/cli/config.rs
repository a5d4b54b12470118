//! `--config` and rule weights.

use super::{assert_refused, run, succeed, ways_of_saving, with_program};
use crate::common::{Scratch, have};

#[test]
fn weights_decide_what_a_fault_costs_and_flags_win() {
    if !have("cc") {
        return;
    }
    let scratch = with_program(&["comma-separates-nodes"]);
    let settings = "cases = 30\nseed = 7\nformat = 'json'\n[weights]\n";
    scratch.write("course.toml", format!("{settings}print = 2\n'print.separator' = 50\n"));
    let report = run(&scratch, "tree.c --config course.toml --seed 8").json();
    assert_eq!((&report["seed"], &report["cases"]["total"]), (&8.into(), &30.into()));
    let (mut held, mut all) = (0.0, 0.0);
    for rule in report["rules"].as_array().unwrap() {
        let weight = match rule["rule"].as_str().unwrap() {
            "print.separator" => 50.0,
            name if name.starts_with("print.") => 2.0,
            _ => 1.0,
        };
        assert_eq!(rule["weight"], weight);
        all += weight;
        held += if rule["status"] == "passed" { weight } else { 0.0 };
    }
    let score = report["score"].as_f64().unwrap();
    assert!(score < 60.0 && (score - 100.0 * held / all).abs() < 0.06, "{score}");
}

#[test]
fn a_file_is_read_however_it_was_saved() {
    let scratch = Scratch::new();
    scratch.write("case.txt", "\nPrint()\n");
    for saved in ways_of_saving("seed = 'random'\n[reading]\nempty-line = 'skip'\n") {
        scratch.write("course.toml", saved);
        assert_eq!(succeed(&scratch, "run case.txt --config course.toml").stdout, "root\n");
    }
}

#[test]
fn paths_count_from_the_files_folder() {
    let scratch = Scratch::new();
    scratch.write("course/course.toml", "corpus = 'cases'\n");
    scratch.write("course/cases/a.in", "Print()\n");
    let checked = succeed(&scratch, "--cmd 'echo root' --io stdio --config course/course.toml");
    assert!(checked.stdout.contains("1 of 1 case"), "{checked:?}");
}

#[test]
fn mistakes_in_the_file_are_named() {
    let scratch = Scratch::new();
    for (text, cause) in [
        ("\ncasse = 3", "line 2"),
        ("cases = 0", "cases must be"),
        ("cases = 5\ncorpus = 'tests'", "only one of"),
        ("[weights]\nadd.nothing = 2", "add.nothing"),
        ("[weights]\nadd = -1", "weight of `add`"),
    ] {
        scratch.write("course.toml", text);
        assert_refused(&scratch, "rules --config course.toml", cause);
    }
}
