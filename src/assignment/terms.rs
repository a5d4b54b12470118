//! What an assignment asks of a submission's sources, and what it adds to them.

use std::path::PathBuf;
use std::sync::Arc;

use crate::calls::Interface;
use crate::harness::CommandLine;

#[derive(Debug, Clone, Default)]
pub struct Terms {
    pub provided: Option<Provided>,
    /// For an assignment of functions and classes.
    pub calls: Option<Arc<Interface>>,
    /// For a program that has arguments, files or a status.
    pub command: Option<CommandLine>,
    pub forbidden: Vec<String>,
    pub forbid_cost: f64,
    /// Whether memory that is never freed is a flaw.
    pub leaks: bool,
    /// By their names in the Kattis format; any, if there is none.
    pub languages: Vec<String>,
    /// In bytes, of all its files together.
    pub most_code: Option<u64>,
}

/// Files that are copied over each submission before it is built.
#[derive(Debug, Clone)]
pub enum Provided {
    /// With those of its files in which a program starts.
    Folder { path: PathBuf, starts: Vec<PathBuf> },
    /// A subfolder for each language, and `default` for the others, as in a Kattis package's `include/`.
    ByLanguage(PathBuf),
}

impl Terms {
    pub const NONE: &'static Self = &Self {
        provided: None,
        calls: None,
        command: None,
        forbidden: Vec::new(),
        forbid_cost: 0.0,
        leaks: false,
        languages: Vec::new(),
        most_code: None,
    };

    /// Whether an answer is more than an output.
    pub fn has_answer_parts(&self) -> bool {
        self.command.as_ref().is_some_and(CommandLine::has_parts)
    }

    pub fn has_status(&self) -> bool {
        self.command.as_ref().is_some_and(|it| it.has_status)
    }

    /// Whether they cannot be held against a program that is ready to run.
    pub fn need_sources(&self) -> bool {
        self.calls.is_some()
            || !self.forbidden.is_empty()
            || self.leaks
            || !self.languages.is_empty()
    }
}
