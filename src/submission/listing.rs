//! Which files on disk belong to a submission.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::files::stem;
use crate::language::{self, Mentions};
use crate::text::{self, MIB, pattern};

pub const MAX_ENTRIES: usize = 20_000;
pub const MAX_SOURCE_BYTES: usize = 16 * MIB;
const GENERATED_FOLDERS: &[&str] =
    &["__MACOSX", "__pycache__", "node_modules", "CMakeFiles", "site-packages"];
const ENVIRONMENT_MARKS: &[&str] =
    &["pyvenv.cfg", "conda-meta", "bin/activate", "Scripts/activate"];
const ENVIRONMENT_PARTS: &[&str] = &[
    "bin",
    "scripts",
    "lib",
    "lib64",
    "libs",
    "include",
    "share",
    "etc",
    "conda-meta",
    "dlls",
    "tools",
];

/// Says whether a file or folder holds answers or marks, which a submission beside it must not get.
pub type IsSecret<'a> = &'a (dyn Fn(&Path) -> bool + Sync);

/// Whether a tool made this folder. Of a virtual environment, only its own parts count: students
/// also put their programs in one.
fn is_generated(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let holds = |name: &str| folder.join(name).exists();
    GENERATED_FOLDERS.contains(&&*name)
        || holds("CACHEDIR.TAG")
        || holds("CMakeCache.txt") && !holds("CMakeLists.txt")
        || ENVIRONMENT_PARTS.contains(&&*name.to_lowercase())
            && ENVIRONMENT_MARKS.iter().any(|mark| folder.with_file_name(mark).exists())
}

/// Regular files, and links to files within the folder.
pub fn walk(base: &Path, is_secret: IsSecret) -> Result<Vec<PathBuf>> {
    let (mut files, mut folders) =
        (Vec::new(), walkdir::WalkDir::new(base).sort_by_file_name().into_iter());
    while let Some(entry) = folders.next().filter(|_| files.len() <= MAX_ENTRIES) {
        let entry = entry.with_context(|| format!("cannot read all of {}", base.display()))?;
        let path = entry.path();
        let hidden = entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
        if entry.file_type().is_dir() {
            if hidden || entry.depth() > 0 && (is_generated(path) || is_secret(path)) {
                folders.skip_current_dir();
            }
        } else if !hidden
            && path
                .canonicalize()
                .is_ok_and(|real| real.starts_with(base) && real.is_file() && !is_secret(&real))
        {
            files.push(path.to_owned());
        }
    }
    Ok(files)
}

/// The file, and the sources beside it that it needs, as far as their names tell.
pub fn with_mentioned_neighbours(file: &Path, is_secret: IsSecret) -> Vec<PathBuf> {
    let base = file.parent().unwrap_or(file);
    // In a language that we do not know, any word may name any file that is not in one we know.
    let own = language::of_code(file);
    let is_part = |other: &PathBuf| match (own, language::of_code(other)) {
        (Some(own), Some(its)) => its.links_with(own),
        (Some(own), None) => own.loads(other),
        (None, _) => language::of(other).is_none(),
    };
    let name = |path: &PathBuf| own.map_or_else(|| stem(path), |own| own.known_as(path));
    let is_within = |other: &PathBuf| {
        other.canonicalize().is_ok_and(|real| real.starts_with(base) && !is_secret(&real))
    };
    let listed = fs::read_dir(base).into_iter().flatten().flatten().map(|entry| entry.path());
    let (mut folders, mut neighbours): (Vec<PathBuf>, Vec<PathBuf>) =
        listed.filter(|other| other != file && is_within(other)).partition(|other| other.is_dir());
    neighbours.retain(|other| other.is_file() && is_part(other));
    neighbours.sort();
    folders.sort();
    let (mut files, mut read) = (vec![file.to_owned()], 0);
    while let Some(next) = files.get(read).filter(|_| files.len() <= MAX_ENTRIES) {
        let bytes = text::read_file(next, MAX_SOURCE_BYTES).unwrap_or_default();
        let (text, import) = (text::decode_leniently(&bytes), pattern!(r"(?m)^\s*import\s+(\w+)"));
        let named =
            own.map_or_else(|| Mentions::in_words(&text, import), |own| own.mentions(&text));
        files.extend(neighbours.extract_if(.., |it| named.files.contains(&name(it))));
        for folder in folders.extract_if(.., |it| named.folders.contains(&name(it))) {
            files.extend(walk(&folder, is_secret).unwrap_or_default().into_iter().filter(is_part));
        }
        read += 1;
    }
    files
}
