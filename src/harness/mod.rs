//! A case is one text, for generating, shrinking and hashing. A harness turns it into what a
//! program is started with, and says where the answer is.

mod stdio;

use std::ffi::OsString;

use crate::sandbox::{FileNames, Sink};
pub use stdio::{Convention, Stdio};

pub struct Invocation<'c> {
    pub argv: Vec<OsString>,
    pub input: &'c [u8],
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
}
