//! Which of several files that offer the same thing goes into a program.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::attempts;
use super::rank::{aside, nearness};
use super::sources::SourceFile;

/// How many other choices of parts are tried for one entry point.
pub const MAX_RIVALS: usize = 3;

/// How well a part suits an entry point; the best is the least. Parts of equal fit are rivals,
/// and each gets its try.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    nearness: Reverse<usize>,
    is_superseded: bool,
    aside: usize,
}

impl Fit {
    /// Whether the part's name gives no more cause for doubt than the entry point's.
    pub fn is_current(self) -> bool {
        !self.is_superseded && self.aside == 0
    }
}

pub struct Parts {
    superseded: HashMap<PathBuf, PathBuf>,
}

impl Parts {
    pub fn new<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Self {
        Self { superseded: attempts::superseded(paths) }
    }

    pub fn fit(&self, entry: &Path, part: &Path) -> Fit {
        let shared = nearness(entry, part);
        Fit {
            nearness: Reverse(shared),
            is_superseded: self.superseded.contains_key(part),
            aside: aside(&part.components().skip(shared).collect::<PathBuf>()),
        }
    }
}

/// The name of the program that starts in `entry`, where `rival` replaces a part.
pub fn program_name(entry: &SourceFile, rival: Option<&SourceFile>) -> String {
    let with = rival.map(|rival| format!(" with {}", rival.path.display()));
    format!("{}{}", entry.path.display(), with.unwrap_or_default())
}
