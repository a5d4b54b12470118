//! Each student's own source files, as similarity checkers read them.

use std::io::{Cursor, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};
use zip::write::SimpleFileOptions;

use super::Voice;
use super::intake::{Class, Entry, Staged, file_names};
use super::names::listed;
use super::store::{Store, write_atomically};
use crate::sandbox::Workspace;
use crate::text;

/// Nobody types more.
const MAX_SOURCE: usize = 4 * text::MIB;

/// A path within the submission, and the text.
pub type SourceFile = (String, String);

/// The sources in a staged submission, without what a tool made.
pub fn cleaned(staged: &Path) -> Result<Vec<SourceFile>> {
    let is_own = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_made = name.starts_with('.')
            || listed("CMakeFiles node_modules", &name)
            || entry.path().join("CACHEDIR.TAG").exists();
        entry.depth() == 0 || !is_made
    };
    let mut sources = Vec::new();
    for entry in WalkDir::new(staged).sort_by_file_name().into_iter().filter_entry(is_own) {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy();
        let is_code = file_names::is_source(&name) || file_names::is_header(&name);
        let may_be_script = !name.contains('.');
        if !entry.file_type().is_file()
            || !is_code && !may_be_script
            || entry.metadata()?.len() > MAX_SOURCE as u64
        {
            continue;
        }
        let code = text::decode_leniently(&text::read_file(entry.path(), MAX_SOURCE)?);
        if !code.contains('\0') && (is_code || code.starts_with("#!")) {
            let path = entry.path().with_file_name(own_name(entry.path(), &name, &code, &sources));
            sources.push((path.strip_prefix(staged)?.to_string_lossy().into_owned(), code));
        }
    }
    Ok(sources)
}

/// `Main-1.java` as `Main.java`, which intake leaves to the builder.
fn own_name(path: &Path, name: &str, code: &str, earlier: &[SourceFile]) -> String {
    let restored = file_names::without_resubmission_suffix(name).map(|(original, _)| original);
    let fits = |original: &String| {
        crate::language::is_filed_by_class(original.as_ref())
            && code.contains(&crate::submission::files::stem(original.as_ref()))
            && !path.with_file_name(original).exists()
            && !earlier.iter().any(|(taken, _)| path.with_file_name(original).ends_with(taken))
    };
    restored.filter(fits).unwrap_or_else(|| name.into())
}

/// The same bytes for the same sources.
pub fn pack(sources: &[SourceFile]) -> Result<Vec<u8>> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Deflated);
    for (path, code) in sources {
        zip.start_file(path, options)?;
        zip.write_all(code.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}

fn unpack(packed: &[u8]) -> Result<Vec<SourceFile>> {
    let mut zip = zip::ZipArchive::new(Cursor::new(packed))?;
    let members = 0..zip.len();
    let member = |index| {
        let mut member = zip.by_index(index)?;
        let path = member.enclosed_name().context("a path leads out of its folder")?;
        let mut code = String::new();
        member.by_ref().take(4 * MAX_SOURCE as u64).read_to_string(&mut code)?;
        Ok((path.to_string_lossy().into_owned(), code))
    };
    members.map(member).collect()
}

/// Writes the sources that were graded. Returns how many students have any.
pub fn export_kept(store: &Store, out: &Path, voice: &dyn Voice) -> Result<usize> {
    let keys = store.keys()?;
    let kept = |key: &str| {
        let packed = store.read_sources(key)?;
        packed.with_context(|| {
            format!("the sources of {key} were not kept; give the download as --class")
        })
    };
    keys.iter().try_for_each(|key| kept(key).map(drop))?;
    keys.iter().map(|key| export(key, &unpack(&kept(key)?)?, out, voice)).sum()
}

/// As [`export_kept`], from a download.
pub fn export_downloaded(
    class: &Class,
    workspace: &Workspace,
    out: &Path,
    voice: &dyn Voice,
) -> Result<usize> {
    let one = |entry: &Entry| {
        let folder = workspace.folder("student-")?;
        let is_ready = matches!(entry.stage(folder.path())?, Staged::Ready { .. });
        let sources = if is_ready { cleaned(folder.path())? } else { Vec::new() };
        export(&entry.student.key, &sources, out, voice)
    };
    class.entries.iter().map(one).sum()
}

fn export(key: &str, sources: &[SourceFile], out: &Path, voice: &dyn Voice) -> Result<usize> {
    if sources.is_empty() {
        voice.warn(&format!("{key} handed in no source file"));
    }
    for (path, code) in sources {
        write_atomically(&out.join(key).join(path), code.as_bytes())?;
    }
    Ok(usize::from(!sources.is_empty()))
}
