//! Every parser that belongs to no assignment.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::class;
use crate::builtin;
use crate::cli;
use crate::custom::definition::Definition;
use crate::language::java::{Java, class_file, outline};
use crate::settings::Settings;
use crate::submission::sources;
use crate::suite::corpus::Manifest;
use crate::suite::pairing;
use crate::text;

/// Seeds name a parser by its place here, `a` being the first, so new ones go last.
const PARSERS: &[fn(&[u8])] = &[
    |data| drop(class_file::main_class(data)),
    |data| _ = cli::is_static_x86_64(data),
    |data| drop(Manifest::parse(data)),
    corpus_file_names,
    config,
    |data| drop(Definition::parse(data)),
    readings,
    java_source,
    class::gradebook,
    class::date,
    class::file_names,
    class::gradescope_metadata,
    class::archive,
    class::stored_results,
    class::adjustments,
    super::description::samples,
];

/// Takes a letter that picks the parser, then its input.
pub fn parsers(data: &[u8]) {
    if let Some((letter, input)) = data.split_first() {
        PARSERS[usize::from(letter.wrapping_sub(b'a')) % PARSERS.len()](input);
    }
}

fn corpus_file_names(data: &[u8]) {
    let files: Vec<PathBuf> =
        text::lines(data).map(|name| OsStr::from_bytes(name).into()).collect();
    let pairing = pairing::pair(&files);
    let paired = pairing.cases.iter().flat_map(|(input, answers)| answers.iter().chain([input]));
    let listed: Vec<_> = paired.chain(&pairing.unpaired_answers).chain(&pairing.others).collect();
    for file in &files {
        assert!(listed.contains(&file), "{file:?} is not accounted for");
    }
}

fn config(data: &[u8]) {
    if let Ok(settings) = Settings::parse(data, &[]) {
        drop(settings.running.limits());
    }
}

fn readings(data: &[u8]) {
    let settings: Vec<_> = text::decode_leniently(data).lines().map(String::from).collect();
    for name in builtin::names() {
        let Ok(assignment) = builtin::named(name, &settings) else { continue };
        let settings = assignment.readings().settings();
        let again = builtin::named(name, &settings).expect("printed readings parse");
        assert_eq!(again.readings().settings(), settings);
    }
}

fn java_source(data: &[u8]) {
    let text = text::decode_leniently(data);
    let file = sources::SourceFile { path: "Main.java".into(), language: &Java, text };
    outline::Outline::new(&file).place();
}
