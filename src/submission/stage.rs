//! Copies a submission to the build folder. The original is only read.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};

use super::files::{self, extension, stem};
use super::listing::{self, IsSecret, MAX_ENTRIES, MAX_SOURCE_BYTES};
use super::sources::{SourceFile, Sources};
use crate::language::{self, is_header};
use crate::sandbox::Access;
use crate::text::{self, MIB};

/// The staged files' folder, within a build folder.
pub const ROOT: &str = "submission";
const MAX_BYTES: u64 = 256 * MIB as u64;
/// Early enough that `make` takes any source for newer.
const LONG_AGO: Duration = Duration::from_secs(1_000_000_000);

/// The inner error is a submission past a limit. Without `whole`, large files that are no sources stay behind.
pub fn stage(
    path: &Path,
    build_folder: &Path,
    whole: bool,
    is_secret: IsSecret,
) -> Result<Result<Sources, String>> {
    let path = path.canonicalize()?;
    let (base, found) = match path.is_dir() {
        true => (&*path, listing::walk(&path, is_secret)?),
        false => (
            path.parent().context("the submission has no folder")?,
            listing::with_mentioned_neighbours(&path, is_secret),
        ),
    };
    if found.len() > MAX_ENTRIES {
        return Ok(Err(format!(
            "the folder has more than {MAX_ENTRIES} files; name the one that holds the sources"
        )));
    }
    let is_stale = stale_test(&found);
    // A copy of the checker would be within the submission's reach.
    let is_checker =
        |file: &Path| Access::is_checker(file) || file.ends_with(env!("CARGO_PKG_NAME"));
    let kept = found.iter().filter(|file| !is_checker(file) && !is_stale(file));
    let (code, others): (Vec<PathBuf>, Vec<PathBuf>) = kept
        .filter_map(|file| file.strip_prefix(base).map(PathBuf::from).ok())
        .partition(|file| language::of_code(file).is_some());
    let whole = whole || code.iter().all(|file| is_header(file));
    let mut sources = Sources {
        root: build_folder.join(ROOT),
        files: Vec::new(),
        headers: code.iter().filter(|file| is_header(file)).cloned().collect(),
        others: others.clone(),
        provided: Vec::new(),
        starts: Vec::new(),
        libraries: Vec::new(),
        named: path
            .file_name()
            .filter(|_| path.is_file())
            .map(|name| name.to_string_lossy().into()),
    };
    fs::create_dir(&sources.root)?;
    let declared =
        |file: &PathBuf| language::ALL.iter().find_map(|it| it.declared_encoding(&base.join(file)));
    let encoding = others.iter().filter(|file| files::is_build_file(file)).find_map(declared);
    let mut total = 0;
    for (index, file) in code.iter().chain(&others).enumerate() {
        let (original, copy) = (base.join(file), sources.root.join(file));
        let (is_code, length) = (index < code.len(), original.metadata()?.len());
        let is_needed = is_code || whole || language::of_program(file).is_some();
        let is_large = length > MAX_SOURCE_BYTES as u64;
        if !is_needed && (is_large || total + length > MAX_BYTES / 4) {
            continue;
        }
        total += length;
        if total > MAX_BYTES || is_code && is_large {
            return Ok(Err(format!(
                "{} is past the limit of 16 MiB for a source, or 256 MiB in all",
                file.display()
            )));
        }
        let bytes = match text::read_file(&original, MAX_BYTES as usize) {
            Err(_) if !is_needed => continue,
            bytes => bytes?,
        };
        let bytes = language::of_code(file)
            .map(|it| it.staged(&bytes, file, &code, encoding.as_deref()))
            .unwrap_or(bytes);
        write(&copy, &bytes).with_context(|| {
            format!("cannot copy {} to the temporary folder; TMPDIR picks another", file.display())
        })?;
        sources.files.extend(language::of(file).map(|language| SourceFile {
            path: file.clone(),
            language,
            text: text::decode_leniently(&bytes),
        }));
    }
    Ok(Ok(sources))
}

/// Copies a staged tree, for a build that may write anywhere in it.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    for file in listing::walk(from, &|_| false)? {
        write(&to.join(file.strip_prefix(from)?), &fs::read(&file)?)?;
    }
    Ok(())
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, bytes)?;
    if ["a", "so", "o"].contains(&&*extension(path)) || language::of_program(path).is_some() {
        File::options().write(true).open(path)?.set_modified(SystemTime::UNIX_EPOCH + LONG_AGO)?;
    }
    files::mark_if_runnable(path)
}

/// Tells what an earlier build left beside its sources.
fn stale_test(files: &[PathBuf]) -> impl Fn(&Path) -> bool + use<> {
    let is_compiled =
        |file: &&PathBuf| language::of(file).is_some_and(|it| !it.profile().is_script);
    let stems: HashSet<String> = files.iter().filter(is_compiled).map(|file| stem(file)).collect();
    move |file| {
        let known = language::ALL.iter().find_map(|language| language.is_leftover(file, &stems));
        !stems.is_empty() && known.unwrap_or_else(|| files::is_compiled(file))
    }
}
