//! Which subcommand runs, and the help that goes with it.

use super::{assert_refused, run, succeed};
use crate::common::Scratch;

#[test]
fn a_subcommand_wins_over_a_file_of_its_name() {
    let scratch = Scratch::new();
    scratch.script("rules", "#!/bin/sh\necho root\n");
    scratch.write("case.txt", "Print()\n");
    assert!(succeed(&scratch, "rules").stdout.starts_with("Rules of tritree"));
    for line in ["./rules", "check rules"] {
        let checked = run(&scratch, &format!("{line} --input case.txt --format json"));
        assert_eq!(checked.json()["cases"]["total"], 1);
    }
}

#[test]
fn flags_may_precede_the_subcommand() {
    let rules = succeed(&Scratch::new(), "--assignment plates rules");
    assert!(rules.stdout.starts_with("Rules of plates"));
}

#[test]
fn wrong_usage_is_status_2_with_the_cause() {
    let scratch = Scratch::new();
    scratch.script("program", "#!/bin/sh\n");
    for (line, cause) in [
        ("", "Usage"),
        ("grdae class", "did you mean `grade`"),
        ("zzzz", "--help"),
        ("./missing", "missing"),
        ("program --cases 0", "--cases"),
        ("program --seed 9007199254740992", "2^53"),
        ("program --time-limit nan", "--time-limit"),
        ("program --cmd cat", "not both"),
        ("program --assignment tree", "tritree"),
        ("program --reading colour=red", "colour"),
        ("program --cases 30 --output-limit 0.001", "raise --output-limit"),
    ] {
        assert_refused(&scratch, line, cause);
    }
}

#[test]
fn help_completions_and_the_manual_know_every_subcommand() {
    let scratch = Scratch::new();
    let pages = ["--help", "man", "completions bash", "completions zsh", "completions fish"]
        .map(|line| succeed(&scratch, line).stdout);
    for name in
        ["check", "run", "explain", "rules", "gen", "audit", "grade", "report", "adjust", "export"]
    {
        assert!(pages.iter().all(|page| page.contains(name)), "{name}");
        assert!(succeed(&scratch, &format!("{name} --help")).stdout.contains("Example"), "{name}");
    }
    assert!(pages[1].contains(".TH") && pages[1].contains(r"\-\-save\-failures"));
    assert!(!pages[1].contains("run(1)"));
    assert!(pages[2].contains("--save-failures"));
}

#[test]
fn colours_stay_out_of_pipes_and_obey_no_color() {
    let scratch = Scratch::new();
    let is_coloured = |variables: &[&str]| {
        let mut command = scratch.command(&["rules"]);
        command.env_clear().envs(variables.iter().map(|name| (name, "1")));
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}
