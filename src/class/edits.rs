//! Files that we write and a teacher may type into. A copy of what we wrote tells the two apart.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::store::{OWN_FOLDER, write_atomically};
use super::table::Entered;
use crate::text;

const KEPT_FOLDER: &str = "replaced";

pub struct Published<'a> {
    folder: &'a Path,
    pub path: PathBuf,
}

/// A file that is not as we left it.
pub struct Edited {
    bytes: Vec<u8>,
    /// None if it can no longer be read as a table.
    pub cells: Option<Vec<Entered>>,
}

impl<'a> Published<'a> {
    pub fn new(folder: &'a Path, path: PathBuf) -> Self {
        Self { folder, path }
    }

    /// Takes `bytes` for what we wrote, where no copy was made at the time.
    pub fn presume(&self, bytes: &[u8]) -> Result<()> {
        let [written, _] = self.copies();
        if written.exists() { Ok(()) } else { write_atomically(&written, bytes) }
    }

    /// The cells that somebody else entered, and that `new` would lose.
    pub fn edited(
        &self,
        new: &[u8],
        cells: impl Fn(&[u8]) -> Result<Vec<Entered>>,
    ) -> Result<Option<Edited>> {
        let read =
            |path: &Path| path.exists().then(|| text::read_file(path, 256 * text::MIB)).transpose();
        let Some(bytes) = read(&self.path)? else { return Ok(None) };
        let mut ours = vec![new.to_vec()];
        for copy in self.copies() {
            ours.extend(read(&copy)?);
        }
        if ours.contains(&bytes) {
            return Ok(None);
        }
        let known: HashSet<Entered> = ours
            .iter()
            .flat_map(|ours| cells(ours))
            .flatten()
            .map(|cell| cell.comparable())
            .collect();
        let filled: HashSet<_> = known.iter().map(|cell| (&cell.student, &cell.column)).collect();
        let is_edit = |cell: &Entered| {
            let cell = cell.comparable();
            !known.contains(&cell)
                && (!cell.value.is_empty() || filled.contains(&(&cell.student, &cell.column)))
        };
        let cells = cells(&bytes).ok().map(|cells| cells.into_iter().filter(is_edit).collect());
        Ok(Some(Edited { bytes, cells }))
    }

    /// Saves the whole edited file under a name of its own.
    pub fn keep(&self, edited: &Edited) -> Result<PathBuf> {
        let name = self.path.file_name().unwrap_or_default().display();
        let kept = |number: usize| self.folder.join(KEPT_FOLDER).join(format!("{number}-{name}"));
        let path = (1..).map(kept).find(|path| !path.exists()).context("no name is free")?;
        write_atomically(&path, &edited.bytes).map(|()| path)
    }

    /// Whenever a kill comes, the file is equal to one of the two copies.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        let [written, intended] = self.copies();
        let promote = || {
            fs::rename(&intended, &written)
                .with_context(|| format!("cannot write {}", written.display()))
        };
        if fs::read(&intended).is_ok_and(|left| fs::read(&self.path).is_ok_and(|file| file == left))
        {
            promote()?;
        }
        write_atomically(&intended, bytes)?;
        write_atomically(&self.path, bytes)?;
        promote()
    }

    fn copies(&self) -> [PathBuf; 2] {
        let name = self.path.file_name().unwrap_or_default().display();
        ["written", "intended"]
            .map(|state| self.folder.join(OWN_FOLDER).join(format!("{name}.{state}")))
    }
}
