//! The case is the whole input and the answer the whole output, on standard streams or in files.

use std::ffi::OsString;

use super::{Harness, Invocation, Locate};
use crate::sandbox::{FileNames, Sink};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Convention {
    Stdio,
    /// Some programs insist that the output file exists, and others that it does not.
    Files(Sink),
    InputFile,
    /// A command with `{output}` but no `{input}`.
    OutputFile(Sink),
}

fn names(words: &[OsString], placeholder: &str) -> bool {
    words.iter().any(|word| word.to_str().is_some_and(|word| word.contains(placeholder)))
}

impl Convention {
    /// For a program that opens its input file, its output file, or both by itself.
    pub fn of_files(reads: bool, writes: bool) -> Self {
        match (reads, writes) {
            (true, true) => Self::Files(Sink::NewFile),
            (true, false) => Self::InputFile,
            (false, _) => Self::OutputFile(Sink::NewFile),
        }
    }

    /// Whether a command has `{input}`, and whether it has `{output}`.
    pub fn placeholders(words: &[OsString]) -> (bool, bool) {
        (names(words, "{input}"), names(words, "{output}"))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Stdio => "stdio",
            Self::Files(_) | Self::OutputFile(_) => "files",
            Self::InputFile => "input-file",
        }
    }

    fn reads_file(self) -> bool {
        matches!(self, Self::Files(_) | Self::InputFile)
    }

    pub fn sink(self) -> Sink {
        match self {
            Self::Files(sink) | Self::OutputFile(sink) => sink,
            Self::Stdio | Self::InputFile => Sink::Stdout,
        }
    }

    /// The words with the files in their placeholders, or else after them.
    fn arguments(self, words: &[OsString], input: OsString, output: OsString) -> Vec<OsString> {
        if names(words, "{input}") || names(words, "{output}") {
            let fill = |word: &str| {
                word.replace("{input}", &input.to_string_lossy())
                    .replace("{output}", &output.to_string_lossy())
            };
            return words
                .iter()
                .map(|word| word.to_str().map_or(word.clone(), |word| fill(word).into()))
                .collect();
        }
        let files =
            [self.reads_file().then_some(input), (self.sink() != Sink::Stdout).then_some(output)];
        words.iter().cloned().chain(files.into_iter().flatten()).collect()
    }
}

pub struct Stdio {
    pub convention: Convention,
    /// Names that the program opens by itself. It then gets no arguments for its files.
    pub fixed_names: Option<FileNames>,
}

impl Stdio {
    pub const STREAMS: Self = Self { convention: Convention::Stdio, fixed_names: None };
}

impl Harness for Stdio {
    fn invoke<'c>(&self, case: &'c [u8], words: &[OsString], locate: Locate) -> Invocation<'c> {
        let (convention, files) = (self.convention, self.fixed_names.clone().unwrap_or_default());
        let argv = match self.fixed_names {
            Some(_) => words.into(),
            None => convention.arguments(words, locate(&files.input), locate(&files.output)),
        };
        let (input_in_file, answer) = (convention.reads_file(), convention.sink());
        Invocation { input_in_file, files, answer, ..Invocation::plain(argv, case.into()) }
    }
}
