//! A case is one text, for generating, shrinking and hashing. A harness turns it into what a
//! program is started with, and what the program leaves into an answer.

pub mod calls;
mod command;
pub mod dialogue;
mod stdio;

use std::borrow::Cow;
use std::ffi::OsString;

use crate::bundle::NamedFiles;
use crate::sandbox::{FileNames, Outcome, Sink};
pub use calls::Calls;
pub use command::{Command, CommandLine};
pub use dialogue::Interactor;
pub use stdio::{Convention, Stdio};

pub struct Invocation<'c> {
    pub argv: Vec<OsString>,
    pub input: Cow<'c, [u8]>,
    /// In the input file, not on standard input.
    pub input_in_file: bool,
    pub files: FileNames,
    pub answer: Sink,
    /// The case's own, after `argv`.
    pub arguments: Option<Vec<OsString>>,
    pub data: NamedFiles,
    /// Patterns of the files that are part of the answer.
    pub outputs: Vec<String>,
}

impl<'c> Invocation<'c> {
    /// On standard input and output.
    pub fn plain(argv: Vec<OsString>, input: Cow<'c, [u8]>) -> Self {
        let (input_in_file, files, arguments, data, outputs) = Default::default();
        Self { argv, input, input_in_file, files, answer: Sink::Stdout, arguments, data, outputs }
    }
}

/// The path by which a program finds the file of this name in its scratch folder.
pub type Locate<'a> = &'a dyn Fn(&str) -> OsString;

pub trait Harness: Send + Sync {
    /// `words` start the program.
    fn invoke<'c>(&self, case: &'c [u8], words: &[OsString], locate: Locate) -> Invocation<'c>;

    /// Turns the output into the answer.
    fn answer(&self, _case: &[u8], _outcome: &mut Outcome) {}

    /// What the program reads under a debugger, if that is not the case itself.
    fn debugger_input(&self, _case: &[u8]) -> Option<Vec<u8>> {
        None
    }
}
