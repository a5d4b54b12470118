//! The parsers of what a course site hands a teacher. Most read files, so each gets a scratch folder.

use std::fs;
use std::io::{Cursor, Write};

use tempfile::TempDir;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::class::adjustments::{self, ADJUSTMENTS_FILE, Adjustment};
use crate::class::grading::{GRADING_FILE, Grading};
use crate::class::history::{HISTORY_FILE, History};
use crate::class::intake::Class;
use crate::class::register::validate_adjustments;
use crate::class::{gradebook, grades};
use crate::dates;
use crate::result::{Report, Student};
use crate::text;

/// Bounds the time that one input spends on the disk.
const MOST_STUDENTS: usize = 8;

pub fn gradebook(data: &[u8]) {
    let student = |name: &str, id: &str| Student {
        key: id.into(),
        name: name.into(),
        ids: vec![id.into()],
        ..Student::default()
    };
    let marks = [(student("Ann Lee", "42"), Some(87.5)), (student("Bo Núñez", "7"), None)].map(
        |(student, score)| gradebook::Scored { student, score, remark: "Late: 5 off.".into() },
    );
    let folder = folder_with("export.csv", data);
    let export = gradebook::Export {
        file: folder.path().join("export.csv"),
        column: "Tree".into(),
        points: None,
    };
    if let Ok(filled) = export.fill(&marks) {
        assert!(filled.filled > 0 || filled.bytes == data, "an export changed without a score");
    }
}

pub fn adjustments(data: &[u8]) {
    let folder = folder_with(ADJUSTMENTS_FILE, data);
    let ann = Student { key: "ann".into(), ..Student::default() };
    let is_valid =
        || validate_adjustments(folder.path(), [&ann].into_iter(), &Grading::default()).is_ok();
    let row = Adjustment { score: Some(7.5), change: None, comment: "a, \"b\"; c".into() };
    if is_valid() && adjustments::add(folder.path(), "ann", &row).is_ok() {
        let after =
            fs::read(folder.path().join(ADJUSTMENTS_FILE)).expect("the file is still there");
        assert!(after.starts_with(data), "a row was not added to the end");
    }
}

pub fn date(data: &[u8]) {
    let text = text::decode_leniently(data);
    dates::looks_like_moment(&text);
    dates::Moment::parse(&text).and_then(dates::Moment::iso);
    dates::find(&text);
}

/// Takes a name on each line. A zip file's checksums would keep a fuzzer from varying them.
pub fn file_names(data: &[u8]) {
    let names = text::decode_leniently(data);
    archive(&zip_of(names.lines().take(2 * MOST_STUDENTS).map(|name| (name, &b"class A {}"[..]))));
}

pub fn gradescope_metadata(data: &[u8]) {
    for name in ["submission_metadata.yml", "submission_metadata.csv"] {
        archive(&zip_of([(name, data), ("submission_1/Main.java", b"class Main {}")]));
    }
}

pub fn archive(data: &[u8]) {
    let folder = folder_with("class.zip", data);
    let Ok(class) = Class::open(&folder.path().join("class.zip"), folder.path(), &[]) else {
        return;
    };
    let mut keys = Vec::new();
    for entry in class.entries.iter().take(MOST_STUDENTS) {
        let key = &entry.student.key;
        let is_safe = !key.is_empty() && !key.starts_with('.') && !key.contains(['/', '\0']);
        assert!(is_safe && !keys.contains(&key), "{key:?} is no unique file name");
        keys.push(key);
        let into = folder.path().join(keys.len().to_string());
        fs::create_dir(&into).expect("the scratch folder is writable");
        entry.stage(&into).expect("a bad submission is never our own failure");
    }
    let made = fs::read_dir(&folder).expect("the scratch folder is readable").count();
    assert_eq!(made, 1 + keys.len(), "a file left its student's folder");
}

pub fn stored_results(data: &[u8]) {
    drop(Grading::read(folder_with(GRADING_FILE, data).path()));
    drop(History::read(folder_with(HISTORY_FILE, data).path()));
    if let Ok(report) = serde_json::from_slice::<Report>(data) {
        grades::to_csv(&[grades::Row::new("student", &report)]).expect("any report has a row");
    }
}

fn folder_with(name: &str, content: &[u8]) -> TempDir {
    let folder = TempDir::new().expect("there is room for scratch files");
    fs::write(folder.path().join(name), content).expect("the scratch folder is writable");
    folder
}

fn zip_of<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        // The writer refuses a name that it already has.
        if zip.start_file(name, options).is_ok() {
            zip.write_all(content).expect("memory is writable");
        }
    }
    zip.finish().expect("memory is writable").into_inner()
}
