//! What a file is, by its name or its first bytes.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Result;

use crate::language;

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

pub fn is_makefile(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_ascii_lowercase();
    ["makefile", "gnumakefile", "makefile.txt"].iter().any(|known| name == *known)
}

pub fn is_build_file(path: &Path) -> bool {
    let mut names = language::ALL.iter().flat_map(|language| language.profile().build_files);
    is_makefile(path) || names.any(|name| path.ends_with(name))
}

fn head(path: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(256).read_to_end(&mut head));
    head
}

/// The words of a `#!` line.
pub fn shebang(script: &Path) -> Option<Vec<String>> {
    let head = head(script);
    let line = head.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
    let mut words: Vec<String> =
        String::from_utf8_lossy(line).split_whitespace().map(String::from).collect();
    if words.first()?.ends_with("/env")
        && words.get(1).is_some_and(|word| !word.contains(['-', '=']))
    {
        words.remove(0);
    }
    Some(words)
}

/// Machine code for Linux, macOS or Windows.
pub fn is_compiled(path: &Path) -> bool {
    let head = head(path);
    [&b"\x7fELF"[..], b"\xcf\xfa\xed\xfe", b"MZ\x90", b"MZx"]
        .iter()
        .any(|magic| head.starts_with(magic))
}

pub fn is_runnable(path: &Path) -> bool {
    let head = head(path);
    [&b"#!"[..], b"\x7fELF", b"\xcf\xfa\xed\xfe"].iter().any(|magic| head.starts_with(magic))
        && !["o", "obj", "so", "a", "dylib"].contains(&extension(path).as_str())
}

pub fn is_program(path: &Path) -> bool {
    language::of_program(path).is_some() || is_runnable(path)
}

/// Whether it is a program that is of no use without the files beside it.
pub fn needs_neighbours(path: &Path) -> bool {
    let mut programs = language::ALL.iter().flat_map(|language| language.profile().programs);
    shebang(path).is_some() || programs.any(|&(ending, needs)| needs && extension(path) == ending)
}

/// Archives lose run bits, and a confined build cannot always set them. `path` must be our own copy.
pub fn mark_if_runnable(path: &Path) -> Result<()> {
    if !path.is_symlink() && path.is_file() && is_runnable(path) {
        fs::set_permissions(path, fs::Permissions::from_mode(0o755))?;
    }
    Ok(())
}
