//! Copies a submission to the build folder. The original is only read.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};

use super::includes;
use super::language::{self, Language, extension, is_header, stem};
use super::listing::{self, IsSecret, MAX_ENTRIES, MAX_SOURCE_BYTES};
use super::sources::{SourceFile, Sources, pattern};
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
        .partition(|file| Language::of(file).is_some() || is_header(file));
    let whole = whole || code.iter().all(|file| is_header(file));
    let mut sources = Sources {
        root: build_folder.join(ROOT),
        files: Vec::new(),
        headers: code.iter().filter(|file| is_header(file)).cloned().collect(),
        others: others.clone(),
        named: path
            .file_name()
            .filter(|_| path.is_file())
            .map(|name| name.to_string_lossy().into()),
    };
    fs::create_dir(&sources.root)?;
    let (encoding, mut total) = (declared_java_encoding(base, &others), 0);
    for (index, file) in code.iter().chain(&others).enumerate() {
        let (original, copy) = (base.join(file), sources.root.join(file));
        let (is_code, length) = (index < code.len(), original.metadata()?.len());
        let is_needed = is_code || whole || extension(file) == "jar";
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
        let bytes =
            if is_code { for_compiler(&bytes, file, &code, encoding.as_deref()) } else { bytes };
        write(&copy, &bytes).with_context(|| {
            format!("cannot copy {} to the temporary folder; TMPDIR picks another", file.display())
        })?;
        sources.files.extend(Language::of(file).map(|language| SourceFile {
            path: file.clone(),
            language,
            text: text::decode_declared(&bytes, python_encoding(&bytes).as_deref()),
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
    if ["a", "so", "o", "jar"].contains(&&*extension(path)) {
        File::options().write(true).open(path)?.set_modified(SystemTime::UNIX_EPOCH + LONG_AGO)?;
    }
    language::mark_if_runnable(path)
}

/// Tells what an earlier build left beside its sources. An object file with no source may be the course's own.
fn stale_test(files: &[PathBuf]) -> impl Fn(&Path) -> bool + use<> {
    let is_compiled =
        |file: &&PathBuf| Language::of(file).is_some_and(|one| one != Language::Python);
    let stems: HashSet<String> = files.iter().filter(is_compiled).map(|file| stem(file)).collect();
    move |file| {
        !stems.is_empty()
            && match &*extension(file) {
                "o" | "obj" | "d" => stems.contains(&stem(file)),
                "class" | "gch" | "pch" => true,
                "so" | "dylib" => false,
                _ => file.ends_with("CMakeCache.txt") || language::is_compiled(file),
            }
    }
}

/// The source's own bytes wherever its compiler can read them, and UTF-8 elsewhere.
fn for_compiler(
    bytes: &[u8],
    path: &Path,
    code: &[PathBuf],
    java_encoding: Option<&str>,
) -> Vec<u8> {
    let is_utf16 = !text::encoding_of(bytes, None).is_ascii_compatible();
    let as_utf8 = || text::decode_leniently(bytes).into_bytes();
    match Language::of(path) {
        Some(Language::Java) => text::decode_declared(bytes, java_encoding).into_bytes(),
        Some(Language::Rust) => as_utf8(),
        Some(Language::Python) => match python_encoding(bytes) {
            Some(name) if !name.to_lowercase().starts_with("utf") => bytes.to_vec(),
            // What was declared behind a byte-order mark is no longer so.
            _ => CODING.replace(&as_utf8(), &b"${1}utf-8"[..]).into(),
        },
        _ => {
            let bytes = if is_utf16 { Cow::Owned(as_utf8()) } else { Cow::Borrowed(bytes) };
            includes::respell(&bytes, path, code).into()
        }
    }
}

static CODING: std::sync::LazyLock<regex::bytes::Regex> = std::sync::LazyLock::new(|| {
    regex::bytes::Regex::new(
        r"(?-u)\A((?:[ \t]*(?:#[^\n]*)?\r?\n)?[ \t]*#[^\n]*?coding[:=][ \t]*)([-\w.]+)",
    )
    .expect("a fixed pattern")
});

/// What the coding line of a Python file declares.
fn python_encoding(bytes: &[u8]) -> Option<String> {
    Some(String::from_utf8_lossy(&CODING.captures(bytes)?[2]).into())
}

/// What a Maven, Gradle or Ant file declares.
fn declared_java_encoding(base: &Path, others: &[PathBuf]) -> Option<String> {
    others.iter().filter(|file| language::is_build_file(file)).find_map(|file| {
        let text = text::decode_leniently(&text::read_file(&base.join(file), MIB).ok()?);
        let declared =
            pattern!(r#"(?:sourceEncoding>|<encoding>|[. ]encoding\s*=\s*["'])\s*([\w-]+)"#);
        // The first line declares the encoding of the build file itself.
        let mut lines = text.lines().filter(|line| !line.starts_with("<?xml"));
        lines.find_map(|line| Some(declared.captures(line)?[1].to_owned()))
    })
}
