//! An assignment's own sources, which are copied over each submission before it is built.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

use super::{Site, listing, stage};
use crate::language::{self, Language};

/// A copy of the submission with the files of `overlay`'s subfolder for its language, and those
/// files' names; none if there is no such subfolder.
pub fn apply(path: &Path, overlay: &Path, site: &Site) -> Result<Option<(TempDir, Vec<PathBuf>)>> {
    let path = path.canonicalize()?;
    let (base, files) = match path.is_dir() {
        true => (&*path, listing::walk(&path, site.is_secret)?),
        false => (
            path.parent().unwrap_or(&path),
            listing::with_mentioned_neighbours(&path, site.is_secret),
        ),
    };
    let own = |language: &dyn Language| overlay.join(language.profile().kattis);
    let Some(included) =
        files.iter().filter_map(|file| language::of(file)).map(own).find(|it| it.is_dir())
    else {
        return Ok(None);
    };
    let folder = site.workspace.folder("overlaid-")?;
    let provided = listing::walk(&included, &|_| false)?;
    for (base, files) in [(base, &files), (&*included, &provided)] {
        for file in files {
            stage::write(&folder.path().join(file.strip_prefix(base)?), &std::fs::read(file)?)?;
        }
    }
    let names = provided.iter().flat_map(|file| file.strip_prefix(&included)).map(PathBuf::from);
    Ok(Some((folder, names.collect())))
}
