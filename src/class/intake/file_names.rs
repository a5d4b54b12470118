//! What a file's name says about it.

use crate::class::names::listed;
use crate::text::pattern;

const SOURCES: &str = "java py c cc cpp cxx c++ rs go js mjs cjs ts kt cs rb hs ml scala swift sh \
    pl php lua pas jl zig d jar";
const HEADERS: &str = "h hh hpp hxx";
const DOCUMENTS: &str = "pdf doc docx odt rtf txt md html htm png jpg jpeg gif pages ppt pptx";
const ARCHIVES: &str = "zip zipx tar tgz gz rar 7z bz2 tbz tbz2 xz txz zst";
const LITTER: &str = "__MACOSX .DS_Store Thumbs.db desktop.ini .git .svn .hg __pycache__ .venv \
    .ipynb_checkpoints site-packages conda-meta";

/// A name without its extension, and the extension. `.tar.gz` goes as a whole.
pub fn split(name: &str) -> (&str, &str) {
    let parts = pattern!(r"(?is)^(.+?)(?:\.tar)?\.([a-z+]{1,5}|7z|t?bz2)$").captures(name);
    match parts.and_then(|parts| parts.get(1).zip(parts.get(2))) {
        Some((stem, extension)) => (stem.as_str(), extension.as_str()),
        None => (name, ""),
    }
}

pub fn is_source(name: &str) -> bool {
    listed(SOURCES, split(name).1)
}

pub fn is_header(name: &str) -> bool {
    listed(HEADERS, split(name).1)
}

pub fn is_document(name: &str) -> bool {
    listed(DOCUMENTS, split(name).1)
}

pub fn is_archive(name: &str) -> bool {
    listed(ARCHIVES, split(name).1)
}

/// Whether an operating system or a tool left this behind.
pub fn is_litter(name: &str) -> bool {
    name.starts_with("._") || listed(LITTER, name)
}

/// Whether a Python environment makes a folder of this name. Students put their own files beside those.
pub fn is_part_of_environment(name: &str) -> bool {
    listed("bin etc include lib lib64 scripts share", name)
}

/// `tree-2.py` and `tree (2).py` as `tree.py` and 2.
pub fn without_resubmission_suffix(name: &str) -> Option<(String, u32)> {
    let before_first_dot = pattern!(r"^([^.]+?)(?:-(\d{1,2})| ?\((\d{1,2})\))(\..*)?$");
    let before_last_dot = pattern!(r"^(.+?)(?:-(\d{1,2})| ?\((\d{1,2})\))(\.[^.]*)$");
    let parts = before_first_dot.captures(name).or_else(|| before_last_dot.captures(name))?;
    let number = parts.get(2).or(parts.get(3))?.as_str().parse().ok()?;
    Some((format!("{}{}", &parts[1], parts.get(4).map_or("", |rest| rest.as_str())), number))
}

/// The components of a path in an archive, made relative. `..` stays, for the caller to refuse.
pub fn components(path: &str) -> Vec<String> {
    let relative = pattern!(r"^[A-Za-z]:[/\\]").replace(path, "");
    let parts = relative.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    parts.map(|part| part.replace('\0', "_")).collect()
}
