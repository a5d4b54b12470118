//! A case is one text, for generating, shrinking and hashing. A harness turns it into what a
//! program is started with, and what the program leaves into an answer.

pub mod calls;
mod stdio;

use std::borrow::Cow;
use std::ffi::OsString;

use crate::sandbox::{FileNames, Outcome, Sink};
pub use calls::Calls;
pub use stdio::{Convention, Stdio};

pub struct Invocation<'c> {
    pub argv: Vec<OsString>,
    pub input: Cow<'c, [u8]>,
    /// In the input file, not on standard input.
    pub input_in_file: bool,
    pub files: FileNames,
    pub answer: Sink,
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
