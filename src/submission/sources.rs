//! A submission's staged files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use super::language::{Language, is_header};
use crate::text;

/// A regular expression that is compiled once.
macro_rules! pattern {
    ($text:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).expect("a fixed pattern"));
        &*COMPILED
    }};
}
pub(crate) use pattern;

pub struct SourceFile {
    /// Relative to the root.
    pub path: PathBuf,
    pub language: Language,
    pub text: String,
}

impl SourceFile {
    /// The text without comments and string literals.
    pub fn code(&self) -> String {
        self.inert().replace_all(&self.text, " ").into()
    }

    /// Matches each comment and each string literal.
    pub fn inert(&self) -> &'static regex::Regex {
        match self.language {
            Language::Python => {
                pattern!(
                    r#"(?s)#[^\n]*|""".*?"""|'''.*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#
                )
            }
            _ => pattern!(
                r#"(?s)/\*.*?\*/|//[^\r\n]*|""".*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"#
            ),
        }
    }

    /// Whether it could be where a program starts.
    pub fn has_main(&self) -> bool {
        match self.language {
            Language::Python => true,
            Language::Java => pattern!(r"\bvoid\s+main\s*\(").is_match(&self.code()),
            _ => pattern!(r"\bmain\s*\(").is_match(&self.code()),
        }
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }
}

/// The names in a piece of code.
pub fn identifiers(code: &str) -> HashSet<&str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect()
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
    pub fn of(&self, language: Language) -> Vec<&SourceFile> {
        self.files.iter().filter(|file| file.language.family() == language.family()).collect()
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
            "there is no program in Java, C, C++, Python or Rust, and no executable: found {holds}{lack}"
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
