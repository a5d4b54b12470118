//! What an assignment provides, and the registry of built-in ones.

pub mod compare;
#[cfg(test)]
mod conformance;
pub mod dice;
pub mod layout;
pub mod model;
pub mod readings;
pub mod shrink;

use anyhow::{Result, bail};

use model::Model;
use readings::Readings;
use shrink::Shrinker;

/// Makes an assignment from the user's `NAME=VALUE` choices of readings.
type Constructor = fn(&[String]) -> Result<Box<dyn Assignment>>;

/// Declares each folder's module and lists its `new`. rustfmt does not follow macros, so `.ci/run`
/// names these folders to it.
macro_rules! registry {
    ($($name:ident,)*) => {
        $(pub mod $name;)*
        const REGISTRY: &[(&str, Constructor)] = &[$((stringify!($name), $name::new),)*];
    };
}

registry! {
    tritree,
    plates,
    nary,
}

pub fn builtin_names() -> impl Iterator<Item = &'static str> {
    REGISTRY.iter().map(|(name, _)| *name)
}

pub fn builtin(name: &str, readings: &[String]) -> Result<Box<dyn Assignment>> {
    match REGISTRY.iter().find(|(known, _)| *known == name) {
        Some((_, constructor)) => constructor(readings),
        None => bail!(
            "there is no assignment `{name}`; choose {}, or a FILE.toml",
            builtin_names().collect::<Vec<_>>().join(", ")
        ),
    }
}

/// What the reference makes of one input.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Answer {
    pub output: Vec<u8>,
    /// The readings, open or graded, that the output depends on.
    pub depends_on: Vec<&'static str>,
    /// For standard error: where and why the statement's own error message was written.
    pub remark: Option<String>,
}

/// A generated input, before the reference has answered it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Draft {
    /// What it tests, usually a rule's name. Corpus files are named after it.
    pub aim: String,
    pub input: Vec<u8>,
}

/// Inputs of this many bytes are size cases: they always get the full limits and a fresh process.
pub const LARGE_INPUT: usize = 1500;

pub trait Assignment: Sync {
    fn name(&self) -> &str;

    fn readings(&self) -> &Readings;

    /// The reference, on input that went through [`crate::text::normalize`]. It fails, naming the
    /// place and the cause, where the statement defines no output or a size limit is passed.
    fn solve(&self, input: &[u8]) -> Result<Answer>;

    /// Exactly `count` cases, the same for a seed everywhere. None depends on an open reading.
    fn generate(&self, seed: u64, count: usize) -> Result<Vec<Draft>>;

    /// How many cases a check runs unless told otherwise.
    fn default_cases(&self) -> usize {
        2000
    }

    /// Offers simpler variants of the shrinker's best input, once over. It is called again for as
    /// long as that helps. Variants that the reference refuses are filtered out for it.
    fn shrink(&self, shrinker: &mut Shrinker);

    /// Whether an input that the reference handles may be shown to a student as a legal one.
    fn is_legal(&self, _input: &[u8]) -> bool {
        true
    }

    /// Why failing inputs cannot be shrunk, if they cannot.
    fn shrink_obstacle(&self) -> Option<&'static str> {
        None
    }

    /// A few of the easiest inputs, simplest first, with different answers that are no error
    /// messages. They tell how a program does its I/O, and whether it works at all.
    fn probes(&self) -> &'static [&'static str] {
        &[]
    }

    /// How many of the answer's last newlines a program may leave out.
    fn optional_newlines(&self) -> usize {
        1
    }

    fn model(&self) -> Option<&dyn Model> {
        None
    }
}
