//! What an assignment asks of a submission's sources, and what it adds to them.

use std::path::PathBuf;
use std::sync::Arc;

use crate::calls::Interface;

#[derive(Debug, Clone, Default)]
pub struct Terms {
    pub provided: Option<Provided>,
    /// For an assignment of functions and classes.
    pub calls: Option<Arc<Interface>>,
    pub forbidden: Vec<String>,
    pub forbid_cost: f64,
    /// Whether memory that is never freed is a flaw.
    pub leaks: bool,
}

/// Files that are copied over each submission before it is built.
#[derive(Debug, Clone)]
pub enum Provided {
    /// With those of its files in which a program starts.
    Folder { path: PathBuf, starts: Vec<PathBuf> },
    /// A subfolder for each language, as in a Kattis package's `include/`.
    ByLanguage(PathBuf),
}

impl Terms {
    pub const NONE: &'static Self = &Self {
        provided: None,
        calls: None,
        forbidden: Vec::new(),
        forbid_cost: 0.0,
        leaks: false,
    };

    /// Whether they cannot be held against a program that is ready to run.
    pub fn need_sources(&self) -> bool {
        self.calls.is_some() || !self.forbidden.is_empty() || self.leaks
    }
}
