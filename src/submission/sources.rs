//! A submission's staged files.

use std::path::{Path, PathBuf};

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
}

impl Sources {
    /// The files that can go into a program in this language.
    pub fn of(&self, language: &dyn Language) -> Vec<&SourceFile> {
        self.files.iter().filter(|file| file.language.links_with(language)).collect()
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

/// The first few names, fit to be shown.
pub fn list(names: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<_> = names.by_ref().take(most).map(|name| text::printable(&name)).collect();
    shown.extend(names.next().map(|_| "and more".into()));
    shown.join(", ")
}
