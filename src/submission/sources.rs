//! A submission's staged files.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::listing;
use crate::folder::Files;
use crate::language::{self, Language};
use crate::text;

pub struct SourceFile {
    /// Relative to the root.
    pub path: PathBuf,
    pub language: &'static dyn Language,
    pub text: String,
}

impl SourceFile {
    /// The text without comments and string literals.
    pub fn code(&self) -> String {
        self.language.inert().replace_all(&self.text, " ").into()
    }

    /// Whether it could be where a program starts.
    pub fn has_main(&self) -> bool {
        self.language.has_main(self)
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }
}

pub struct Sources {
    /// Where the copies are.
    pub root: PathBuf,
    pub files: Vec<SourceFile>,
    /// Relative to the root, as are the others.
    pub headers: Vec<PathBuf>,
    /// Build files, data, libraries and documents.
    pub others: Vec<PathBuf>,
    /// The file that the user named, if it was no folder.
    pub named: Option<String>,
    /// The assignment's own files, and those of them in which the program starts.
    pub provided: Vec<PathBuf>,
    pub starts: Vec<PathBuf>,
    /// Those of them that are known to start nothing.
    pub libraries: Vec<PathBuf>,
}

impl Sources {
    /// The files that can go into a program in this language.
    pub fn of(&self, language: &dyn Language) -> Vec<&SourceFile> {
        self.files.iter().filter(|file| file.language.links_with(language)).collect()
    }

    /// As `of`, without the assignment's own.
    pub fn own(&self, language: &dyn Language) -> Vec<&SourceFile> {
        self.of(language).into_iter().filter(|file| !self.provided.contains(&file.path)).collect()
    }

    pub fn with_headers(&self, language: &dyn Language) -> Result<Vec<SourceFile>> {
        let paths = self.of(language).into_iter().map(|file| &file.path).chain(&self.headers);
        Ok(of_code(paths.map(|path| self.read(path)).collect::<Result<_>>()?))
    }

    fn read(&self, path: &Path) -> Result<(PathBuf, Vec<u8>)> {
        Ok((path.into(), text::read_file(&self.root.join(path), listing::MAX_SOURCE_BYTES)?))
    }

    /// Takes in the scripts that a build command has made.
    pub fn add_new_scripts(&mut self) -> Result<()> {
        let all = listing::walk(&self.root, &|_| false)?;
        let new = all.iter().flat_map(|file| file.strip_prefix(&self.root)).filter(|path| {
            language::of(path).is_some_and(|it| it.profile().is_script)
                && self.files.iter().all(|it| it.path != *path)
        });
        let new = of_code(new.flat_map(|path| self.read(path)).collect());
        self.files.extend(new);
        Ok(())
    }

    /// The files that a Makefile may compile.
    pub fn for_cc(&self) -> Vec<&SourceFile> {
        self.files.iter().filter(|file| file.language.profile().uses_cc).collect()
    }

    pub fn why_nothing(&self) -> String {
        let all = self.headers.iter().chain(&self.others);
        let names = list(all.map(|path| path.to_string_lossy().into()), 5);
        let holds = if names.is_empty() { "no files".into() } else { format!("only {names}") };
        let lack = match self.headers.is_empty() {
            true => "",
            false => "; a header needs the source file that uses it",
        };
        format!(
            "there is no program in {}, and no executable: found {holds}{lack}",
            language::names()
        )
    }
}

/// Those that are code. A header is in the latest language that any of them needs.
pub fn of_code(files: Files) -> Vec<SourceFile> {
    let read = |(path, bytes): (PathBuf, Vec<u8>)| {
        Some(SourceFile {
            language: language::of_code(&path)?,
            text: text::decode_leniently(&bytes),
            path,
        })
    };
    let mut files = Vec::from_iter(files.into_iter().filter_map(read));
    let is_needed = |it: &&&dyn Language| {
        let needs = |file: &SourceFile| {
            file.language.name() == it.name()
                || language::is_header(&file.path) && it.claims_header(&file.text)
        };
        !it.profile().headers.is_empty() && files.iter().any(needs)
    };
    let latest = language::ALL.iter().rfind(is_needed);
    for header in files.iter_mut().filter(|it| language::is_header(&it.path)) {
        header.language = latest.copied().unwrap_or(header.language);
    }
    files
}

/// The first few names, fit to be shown.
pub fn list(names: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<_> = names.by_ref().take(most).map(|name| text::printable(&name)).collect();
    shown.extend(names.next().map(|_| "and more".into()));
    shown.join(", ")
}
