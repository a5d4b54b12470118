//! `export feedback` and `export sources`.

use std::collections::BTreeMap;

use super::{ECHO, assert_refused, echo_class, succeed, unzipped, zipped};
use crate::common::Scratch;

/// The zip's files, and the warnings.
fn returned(entries: &[&str]) -> (BTreeMap<String, String>, String) {
    let scratch = echo_class(entries);
    succeed(&scratch, &format!("grade class --out marks {ECHO}"));
    let exported = succeed(&scratch, "export --out back.zip feedback marks");
    let files = unzipped(&scratch, "back.zip");
    assert!(files.values().all(|text| !text.contains("classified")), "{files:?}");
    (files, exported.stderr)
}

#[test]
fn moodle_gets_its_numbers_back_and_no_underscore_in_a_name() {
    let (files, warnings) = returned(&[
        "Ann_Lee_7_assignsubmission_file/a.sh",
        "Bo Roe_8_assignsubmission_file_/wrong.sh",
        "Cy Poe_9_assignsubmission_onlinetext/onlinetext.html",
        "Di Fox_10_assignsubmission_file_a.sh",
        "Default group_assignsubmission_file/a.sh",
        "by hand.sh",
    ]);
    let expected = [
        ("Ann Lee_7_assignsubmission_file/feedback.html", "Ann_Lee"),
        ("Bo Roe_8_assignsubmission_file_/feedback.html", "Bo Roe"),
        ("Cy Poe_9_assignsubmission_file/feedback.html", "Cy Poe"),
        ("Di Fox_10_assignsubmission_file_feedback.html", "Di Fox"),
    ];
    assert_eq!(Vec::from_iter(files.keys()), expected.map(|(path, _)| path));
    assert!(expected.iter().all(|(path, name)| files[*path].contains(&format!("<h1>{name}"))));
    assert!(
        warnings.contains("Default_group cannot") && warnings.contains("by hand cannot"),
        "{warnings}"
    );
}

#[test]
fn brightspace_gets_the_newest_attempts_folder() {
    let (files, _) = returned(&[
        "1-9 - Ann Lee - Sep 7, 2026 237 PM - a.sh",
        "1-9 - Ann Lee - Sep 8, 2026 237 PM - wrong.sh",
        "2-9 - Bo Roe- Sep 7, 2026 237 PM/a.sh",
    ]);
    let folders = ["1-9 - Ann Lee - Sep 8, 2026 237 PM", "2-9 - Bo Roe- Sep 7, 2026 237 PM"];
    assert_eq!(
        Vec::from_iter(files.into_keys()),
        folders.map(|folder| format!("{folder}/feedback.html"))
    );
}

#[test]
fn canvas_gets_plain_text_under_the_id_of_a_source_file() {
    let (files, _) =
        returned(&["lab_3_42_9001_a.pdf", "lab_3_42_9002_wrong.sh", "LATE_anon_aB3_9003_a.sh"]);
    assert_eq!(
        Vec::from_iter(files.keys()),
        ["anon_aB3_9003_feedback.txt", "lab_3_42_9002_feedback.txt"]
    );
    assert!(files.values().all(|text| !text.contains(['<', '\x1b'])), "{files:?}");
}

#[test]
fn otherwise_each_student_gets_a_folder_with_the_latest_mark() {
    let scratch = echo_class(&["ann/a.sh", "bo/wrong.sh"]);
    succeed(&scratch, &format!("grade class --out marks {ECHO}"));
    scratch.write("marks/adjustments.csv", "student,change\nbo,7\n");
    assert!(
        succeed(&scratch, "export feedback marks --out back.zip").stdout.contains("bo: 50 -> 57")
    );
    let files = unzipped(&scratch, "back.zip");
    assert_eq!(Vec::from_iter(files.keys()), ["ann/feedback.html", "bo/feedback.html"]);
    assert_eq!(files["bo/feedback.html"], scratch.read("marks/feedback/bo.html"));
    assert_eq!(super::marks(&scratch), "ann=100 bo=57");
}

#[test]
fn sources_come_clean_also_when_the_download_is_gone() {
    let scratch: Scratch = echo_class(&[]);
    let project = zipped(&[
        ("hw/run.sh", b"#!/bin/sh\ncat # caf\xe9\n"),
        ("hw/util/a.h", b"int a;\n"),
        ("hw/report.pdf", b"%PDF"),
        ("hw/a.o", b"\0"),
        ("hw/.idea/b.py", b"b"),
        ("hw/venv/lib/site-packages/c.py", b"c"),
    ]);
    scratch.write("class/leeann_1_11_work.zip", project);
    scratch.write("class/roebo_2_12_essay.pdf", "%PDF");
    succeed(&scratch, &format!("grade class --out marks {ECHO} --build true"));
    succeed(&scratch, "export sources marks --out direct --class class");
    std::fs::remove_dir_all(scratch.path("class")).unwrap();
    assert!(
        succeed(&scratch, "export sources marks --out kept")
            .stderr
            .contains("roebo-2 handed in no source")
    );
    for out in ["direct", "kept"] {
        let found =
            walkdir::WalkDir::new(scratch.path(out)).sort_by_file_name().into_iter().flatten();
        let files =
            found.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
        let expected =
            ["run.sh", "util/a.h"].map(|name| scratch.path(&format!("{out}/leeann-1/{name}")));
        assert_eq!(Vec::from_iter(files), expected);
        assert!(scratch.read(&format!("{out}/leeann-1/run.sh")).contains("café"));
    }
    assert_refused(&scratch, "export sources marks --out kept", "in the way");
}
