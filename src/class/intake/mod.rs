//! From a folder or a course site's download to a list of students and their files.

mod archive;
mod canvas;
mod download;
pub(super) mod file_names;
mod gradescope;
mod keys;
mod limits;
mod roster;
mod sites;
mod stage;
#[cfg(test)]
mod tests;
mod wrappers;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use self::download::{Download, Node};
use crate::result::Student;

#[derive(Debug)]
pub struct Class {
    pub source: Source,
    /// Sorted by key.
    pub entries: Vec<Entry>,
    pub ignored: Vec<Ignored>,
    /// What the teacher should know about the download as a whole, a sentence each.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Plain,
    Canvas,
    Moodle,
    Brightspace,
    Blackboard,
    Gradescope,
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Canvas => "Canvas",
            Self::Moodle => "Moodle",
            Self::Brightspace => "Brightspace",
            Self::Blackboard => "Blackboard",
            Self::Gradescope => "Gradescope",
        }
    }
}

/// A top-level file or folder that belongs to nobody.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ignored {
    pub name: String,
    pub reason: &'static str,
}

/// One student or group.
#[derive(Debug)]
pub struct Entry {
    pub student: Student,
    source: Source,
    /// The newest attempt, under the student's own names. A folder without a name is the root.
    uploads: Vec<Node>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Staged {
    /// `hash` covers the paths, run bits and bytes of the files; `notes` are sentences.
    Ready { hash: String, notes: Vec<String>, several_versions: bool },
    /// Nothing can be graded, through no failure of ours. `reason` is a sentence.
    Unusable { reason: String },
}

impl Class {
    /// Lists the students in a folder or archive, leaving out the paths in `skip`.
    ///
    /// An archive that cannot be read in place is copied to a nameless file in `staging`.
    pub fn open(path: &Path, staging: &Path, skip: &[PathBuf]) -> Result<Self> {
        let open = || -> Result<Self> {
            let mut download = Download::new(staging);
            let top = download.open(path, skip)?;
            let top = wrappers::unwrap_class(top, path, &mut download)?;
            let (source, entries) = roster::gather(top, &mut download)?;
            let Download { mut ignored, warnings, .. } = download;
            ignored.sort_by(|a, b| a.name.cmp(&b.name));
            Ok(Self { source, entries, ignored, warnings })
        };
        open().with_context(|| format!("cannot read the class in {}", path.display()))
    }
}

impl Entry {
    /// Puts this student's files into `into`, an empty folder that nothing else writes to.
    pub fn stage(&self, into: &Path) -> Result<Staged> {
        match stage::stage(&self.uploads, self.source, into) {
            Err(error) => match error.downcast::<limits::Refusal>() {
                Ok(refusal) => Ok(Staged::Unusable { reason: format!("Not graded: {refusal}.") }),
                Err(ours) => Err(ours.context(format!(
                    "cannot put the files of {} into {}",
                    self.student.key,
                    into.display()
                ))),
            },
            staged => staged,
        }
    }
}
