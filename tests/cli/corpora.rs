//! `gen`, `audit` and `check --corpus`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;

use super::{assert_refused, run, succeed, ways_of_saving};
use crate::common::Scratch;

const CHECK: &str = "--cmd 'echo root' --io stdio --format json --corpus";

fn files(scratch: &Scratch, folder: &str) -> BTreeMap<OsString, Vec<u8>> {
    let entries = fs::read_dir(scratch.path(folder)).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name(), fs::read(entry.path()).unwrap())).collect()
}

#[test]
fn gen_writes_exactly_as_many_cases_whatever_the_jobs() {
    let scratch = Scratch::new();
    for assignment in ["tritree", "plates", "nary"] {
        for cases in [37, 1] {
            for jobs in [1, 3] {
                let flags = format!("--assignment {assignment} --cases {cases} --seed 5 -j {jobs}");
                succeed(&scratch, &format!("gen --out by-{jobs} {flags}"));
            }
            assert_eq!(files(&scratch, "by-1").len(), 2 * cases + 1);
            assert!(files(&scratch, "by-1") == files(&scratch, "by-3"), "{assignment}");
        }
    }
    let manifest: serde_json::Value =
        serde_json::from_str(&scratch.read("by-1/manifest.json")).unwrap();
    assert!(manifest["format"] == 1 && manifest["seed"] == 5 && manifest["readings"].is_object());
    assert_refused(&scratch, "audit by-1", "a corpus for `nary`");
}

#[test]
fn gen_never_overwrites_what_it_did_not_write() {
    let scratch = Scratch::new();
    scratch.write("tests/mine.in", "Print()\n");
    succeed(&scratch, "gen --out tests --cases 3");
    succeed(&scratch, "gen --out tests --cases 2");
    assert_eq!(scratch.read("tests/mine.in"), "Print()\n");
    let first = files(&scratch, "tests").into_keys().next().unwrap();
    scratch.write(&format!("tests/{}", first.display()), "edited");
    scratch.write("foreign/manifest.json", "{}");
    for folder in ["tests", "foreign"] {
        let before = files(&scratch, folder);
        assert_refused(&scratch, &format!("gen --out {folder} --cases 2"), "in the way");
        assert_eq!(files(&scratch, folder), before);
    }
}

#[test]
fn the_compact_corpus_passes_its_audit() {
    let scratch = Scratch::new();
    succeed(&scratch, "gen --out tests");
    let audit = succeed(&scratch, "audit tests --format json").json();
    assert!(audit["cases"].as_u64().unwrap() <= 133);
    assert_eq!(audit["unexercised_rules"], serde_json::json!([]));
}

#[test]
fn every_layout_is_paired_and_its_answers_are_checked() {
    for [input, answer] in [
        ["a.in", "a.out"],
        ["a.in", "a.ans"],
        ["a.in", "a.expected"],
        ["test1.txt", "test1res.txt"],
        ["input/1.txt", "output/1.txt"],
    ] {
        let scratch = Scratch::new();
        scratch.write(&format!("tests/{input}"), "Print()\n");
        let check = format!("{CHECK} tests");
        assert_eq!(succeed(&scratch, &check).json()["cases"]["passed"], 1, "inputs alone");
        for saved in ways_of_saving("root\n") {
            scratch.write(&format!("tests/{answer}"), saved);
            assert_eq!(succeed(&scratch, &check).json()["cases"]["total"], 1, "{answer}");
        }
        scratch.write(&format!("tests/{answer}"), "toor\n");
        assert_refused(&scratch, &check, &format!("{answer} disagrees"));
    }
}

#[test]
fn check_names_what_it_cannot_use() {
    let scratch = Scratch::new();
    scratch.write("tests/plain.in", "Print()\n");
    scratch.write("tests/open.in", "AddL(root,$)\n");
    scratch.write("tests/stray.out", "root\n");
    let checked = succeed(&scratch, &format!("{CHECK} tests"));
    assert_eq!(checked.json()["cases"]["skipped"], 1);
    assert!(checked.stderr.contains("lone-dollar-add") && checked.stderr.contains("stray.out"));
    scratch.write("tests/gap.in", "\nPrint()\n");
    scratch.write("tests/gap.out", "root\n");
    assert_refused(&scratch, &format!("{CHECK} tests"), "--reading empty-line=skip");
    succeed(&scratch, &format!("{CHECK} tests --reading empty-line=skip"));
}

#[test]
fn the_lines_before_an_open_reading_are_used_and_wrong_answers_lead_the_audit() {
    let scratch = Scratch::new();
    scratch.write("tests/open.in", "Print()\nAddL(root,$)\nPrint()\n");
    scratch.write("tests/open.out", "root\nwhatever follows\n");
    let checked = succeed(&scratch, &format!("{CHECK} tests"));
    assert_eq!(checked.json()["cases"]["passed"], 1);
    assert!(checked.stderr.contains("only the first 1 line"), "{checked:?}");
    scratch.write("tests/open.out", "b\n");
    let audited = run(&scratch, "audit tests").stdout;
    assert!(audited.starts_with("1 wrong answer") && audited.lines().count() <= 24, "{audited}");
    assert!(audited.lines().nth(2).unwrap().contains("open.out disagrees"), "{audited}");
}

#[test]
fn audit_lists_flaws_and_a_case_for_each_missed_mistake() {
    let scratch = Scratch::new();
    scratch.write("tests/test1.txt", "Print()\n");
    scratch.write("tests/test1res.txt", "toor\n");
    scratch.write("tests/test2.txt", "AddL(root,$)\n");
    scratch.write("tests/test9res.txt", "root\n");
    let audited = run(&scratch, "audit tests --format json");
    let audit = audited.json();
    assert_eq!(audited.status, Some(1));
    assert_eq!(audit["disagreements"][0]["file"], "tests/test1res.txt");
    assert_eq!(audit["open"][0]["file"], "tests/test2.txt");
    assert_eq!(audit["unpaired_answers"][0], "tests/test9res.txt");
    let missed = audit["missed"].as_array().unwrap();
    assert!(missed.len() > 50);
    for (number, mistake) in missed.iter().enumerate() {
        scratch.write(&format!("more/{number}.in"), mistake["input"].as_str().unwrap());
        scratch.write(&format!("more/{number}.out"), mistake["expected"].as_str().unwrap());
    }
    scratch.write("more/print.in", "Print()\n");
    assert!(succeed(&scratch, "audit more").stdout.contains("0 wrong answers"));
}
