//! Checks students' programs against reference interpreters and explains each mistake.
//!
//! The library offers the references themselves:
//!
//! ```
//! let output = tritree_check::solve("tritree", &[], b"AddL(root,a)\nPrint()\n")?;
//! assert_eq!(output, b"root\na\n");
//! # Ok::<(), tritree_check::Error>(())
//! ```
#![deny(unsafe_code)]

#[cfg(not(unix))]
compile_error!("tritree-check needs a Unix system; on Windows, use WSL");

mod assignment;
mod audit;
mod builtin;
mod bundle;
mod cache;
mod calls;
mod check;
mod class;
mod cli;
mod compare;
mod custom;
mod dates;
mod description;
mod edits;
mod folder;
#[doc(hidden)]
pub mod fuzzing;
mod harness;
mod hint;
mod kattis;
mod language;
mod mark;
mod pack;
mod parallel;
mod report;
mod result;
mod sandbox;
mod settings;
mod settings_file;
mod start;
mod submission;
mod suite;
mod text;

/// Why a reference has no answer: an unknown name, input that the statement defines no output
/// for, or a limit of size.
#[derive(Debug)]
pub struct Error(String);

impl std::fmt::Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// The reference's output for `tritree`, `plates` or `nary`. Readings are written `NAME=VALUE`.
pub fn solve(assignment: &str, readings: &[&str], input: &[u8]) -> Result<Vec<u8>, Error> {
    let readings: Vec<String> = readings.iter().map(|&reading| reading.into()).collect();
    let answer = || {
        anyhow::ensure!(
            input.len() <= text::MAX_INPUT,
            "the input is larger than {} MiB",
            text::MAX_INPUT / text::MIB
        );
        crate::builtin::named(assignment, &readings)?.solve(&text::normalize(input)?)
    };
    answer().map(|answer| answer.output).map_err(|error| Error(format!("{error:#}")))
}

/// The whole of the `tritree-check` binary. It must be all that `main` does, since the sandbox
/// starts the running executable again as its helper.
pub fn command_line() -> std::process::ExitCode {
    cli::main()
}
