//! An assignment's own files, which are copied over each submission before it is built.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

use super::build::Builder;
use super::{Site, listing, stage};
use crate::assignment::{Provided, Terms};
use crate::language::{self, Language};

/// A copy of the submission with the assignment's files.
pub struct Overlaid {
    pub folder: TempDir,
    /// Relative to that.
    pub provided: Vec<PathBuf>,
    /// Those of them in which the program starts, in place of any of the student's.
    pub starts: Vec<PathBuf>,
    /// The folder that they come from.
    pub origin: PathBuf,
}

/// Its folder, and its files.
fn own_files(path: &Path, site: &Site) -> Result<(PathBuf, Vec<PathBuf>)> {
    let path = path.canonicalize()?;
    Ok(match path.is_dir() {
        true => (path.clone(), listing::walk(&path, site.is_secret)?),
        false => (
            path.parent().unwrap_or(&path).into(),
            listing::with_mentioned_neighbours(&path, site.is_secret),
        ),
    })
}

/// Why the assignment does not take this submission, for its language or its size.
pub fn refusal(path: &Path, site: &Site) -> Result<Option<String>> {
    let Terms { languages, most_code, .. } = &site.terms;
    if languages.is_empty() && most_code.is_none() {
        return Ok(None);
    }
    let mut files = own_files(path, site)?.1;
    files.retain(|file| language::of_code(file).is_some());
    let mut used = files.iter().filter_map(|file| language::of(file));
    let bytes: u64 = files.iter().flat_map(|file| file.metadata()).map(|found| found.len()).sum();
    if !languages.is_empty()
        && !used.any(|it| languages.iter().any(|name| name == it.profile().kattis))
    {
        return Ok(Some(format!(
            "The problem allows only these languages: {}.",
            languages.join(", ")
        )));
    }
    let most = most_code.filter(|most| bytes > *most);
    Ok(most.map(|most| {
        format!("The sources take {bytes} bytes, and the problem allows {} KiB.", most >> 10)
    }))
}

/// None if nothing is provided for the submission's language.
pub fn apply(path: &Path, site: &Site) -> Result<Option<Overlaid>> {
    let Some(provided) = &site.terms.provided else { return Ok(None) };
    let (base, files) = own_files(path, site)?;
    let base = &base;
    let mut languages = files.iter().filter_map(|file| language::of_code(file));
    let (given, starts) = match provided {
        Provided::Folder { path, starts } => (Some(path.clone()), &starts[..]),
        Provided::ByLanguage(all) => {
            let own = |language: &dyn Language| all.join(language.profile().kattis);
            let folders = files.iter().filter_map(|file| language::of(file)).map(own);
            (folders.chain([all.join("default")]).find(|it| it.is_dir()), &[][..])
        }
    };
    // A student who hands in no code must not be graded on ours.
    let Some(given) = given.filter(|_| languages.next().is_some()) else { return Ok(None) };
    let (folder, own) = (
        site.workspace.folder("overlaid-")?,
        Vec::from_iter(files.iter().flat_map(|it| it.strip_prefix(base))),
    );
    let mut overlaid =
        Overlaid { folder, provided: Vec::new(), starts: Vec::new(), origin: given.clone() };
    for name in own.iter().take(listing::MAX_ENTRIES) {
        stage::write(&overlaid.folder.path().join(name), &std::fs::read(base.join(name))?)?;
    }
    for file in listing::walk(&given, &|_| false)? {
        let name = file.strip_prefix(&given)?;
        // The student's copy is replaced wherever it lies.
        let mut places = Vec::from_iter(own.iter().copied().filter(|own| own.ends_with(name)));
        places.extend(places.is_empty().then_some(name));
        let fits = |its: &dyn Language| {
            own.iter().any(|it| language::of_code(it).is_some_and(|it| it.links_with(its)))
        };
        if language::of_code(name).is_some_and(|its| !fits(its)) {
            continue;
        }
        for place in places {
            stage::write(&overlaid.folder.path().join(place), &std::fs::read(&file)?)?;
            overlaid.provided.push(place.into());
            overlaid.starts.extend(starts.iter().any(|it| it == name).then(|| place.into()));
        }
    }
    Ok(Some(overlaid))
}

/// A copy of the provided data, for each run's folder to get links to.
pub fn data(builder: &mut Builder, overlaid: Option<&Overlaid>) -> Result<Vec<OsString>> {
    let path = match (&builder.site.terms.provided, overlaid) {
        (Some(Provided::Folder { path, .. }), _) | (_, Some(Overlaid { origin: path, .. })) => path,
        _ => return Ok(Vec::new()),
    };
    let mut files = listing::walk(path, &|_| false)?;
    files.retain(|file| language::of_code(file).is_none() && language::of_program(file).is_none());
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let folder = builder.new_folder()?.join(stage::ROOT);
    for file in &files {
        stage::write(&folder.join(file.strip_prefix(path)?), &std::fs::read(file)?)?;
    }
    Ok(std::fs::read_dir(folder)?.flatten().map(|entry| entry.path().into()).collect())
}
