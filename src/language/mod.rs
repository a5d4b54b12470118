//! All that we know of each language: in a folder of its own, and behind one trait.

pub mod driver;
pub mod installed;
pub mod native;
mod profile;
pub mod recipe;
mod signs;
#[cfg(test)]
mod slip_tests;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use regex::Regex;

use crate::edits::Idiom;
use crate::sandbox::{Access, Job, Outcome, Policy, Runner};
use crate::submission::build::{Builder, Built};
use crate::submission::command::{Adopted, Command};
use crate::submission::files::{extension, stem};
use crate::submission::snapshot::Snapshot;
use crate::submission::sources::{SourceFile, Sources};
use crate::submission::{Launch, Site};
use crate::text::{self, identifiers, pattern};
pub use profile::{Profile, Rewriting, Tracing};
pub use signs::Sign;

/// Declares each folder's module and lists its languages. rustfmt does not follow macros, so
/// `.ci/run` names these folders to it.
macro_rules! languages {
    ($($folder:ident: $($name:ident),+;)*) => {
        $(pub mod $folder;)*
        pub const ALL: &[&dyn Language] = &[$($(&$folder::$name,)+)*];
    };
}

languages! {
    java: Java;
    c: C, Cpp;
    python: Python;
    rust: Rust;
    javascript: JavaScript;
}

/// A file's name as a runtime gives it, and a line.
pub type Frame = (String, usize);

pub struct Exception<'a> {
    /// With its message.
    pub name: &'a str,
    pub stack: &'a str,
}

/// What a source names of the files and folders beside it, each as [`Language::known_as`] has it.
pub struct Mentions {
    pub files: HashSet<String>,
    pub folders: HashSet<String>,
}

impl Mentions {
    /// Any word may be a file's name. The first group of `import` is a folder's.
    pub fn in_words(text: &str, import: &Regex) -> Self {
        Self {
            files: identifiers(text).into_iter().map(String::from).collect(),
            folders: import.captures_iter(text).map(|found| found[1].into()).collect(),
        }
    }
}

/// A method with a default is for what only some languages need.
pub trait Language: Sync + 'static {
    fn profile(&self) -> &'static Profile;

    /// Matches each comment and each string literal.
    fn inert(&self) -> &'static Regex {
        pattern!(r#"(?s)/\*.*?\*/|//[^\r\n]*|""".*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"#)
    }

    /// Whether a program could start in this file.
    fn has_main(&self, file: &SourceFile) -> bool {
        pattern!(r"\bmain\s*\(").is_match(&file.code())
    }

    /// Whether `--main` names something in this file, other than the file itself.
    fn declares(&self, _file: &SourceFile, _main: &str) -> bool {
        false
    }

    /// It had better say too much: this decides what is staged with a file that the user names.
    fn mentions(&self, text: &str) -> Mentions;

    /// The name by which sources mention this file or folder.
    fn known_as(&self, path: &Path) -> String {
        stem(path)
    }

    /// Whether its sources may load this file, though that is no source.
    fn loads(&self, _file: &Path) -> bool {
        false
    }

    /// The sources, and folders of sources, that this file surely brings in, if they exist. It had
    /// better say too little: this decides what a pack may hold.
    fn imports(&self, file: &SourceFile, with_libraries: bool) -> Vec<PathBuf>;

    /// The encoding that a build file declares for its sources.
    fn declared_encoding(&self, _build_file: &Path) -> Option<String> {
        None
    }

    /// A source's bytes as its compiler gets them. `code` lists all sources and headers.
    fn staged(
        &self,
        bytes: &[u8],
        _path: &Path,
        _code: &[PathBuf],
        _encoding: Option<&str>,
    ) -> Vec<u8> {
        text::decode_leniently(bytes).into_bytes()
    }

    /// Whether an earlier build left this file beside sources with these stems; none for a file
    /// that is not this language's.
    fn is_leftover(&self, _file: &Path, _stems: &HashSet<String>) -> Option<bool> {
        None
    }

    /// One result for each entry point. Where a file has several, `main` may name one.
    fn build(
        &self,
        builder: &mut Builder,
        sources: &Sources,
        entries: &[&SourceFile],
        main: Option<&str>,
    ) -> Result<Vec<Built>>;

    /// None if its functions and classes cannot be graded.
    fn driver(&self) -> Option<&'static dyn driver::Driver> {
        None
    }

    /// Whether a header, which several languages may include, can only be in this one.
    fn claims_header(&self, _text: &str) -> bool {
        false
    }

    /// Carries a step of a build out in a compiler that stays warm, and returns what it made.
    fn compile_warm(&self, _: &Site, _: &Job, _files: &Snapshot) -> Option<(Outcome, Snapshot)> {
        None
    }

    /// For a file with one of its [`Profile::programs`] endings; none if it cannot be started.
    fn launch_program(&self, _: &Site, _program: &Path) -> Result<Option<Launch>> {
        Ok(None)
    }

    /// For a script whose `#!` line names this interpreter, if that is the language's own.
    fn launch_script(&self, _: &Site, _interpreter: &Path, _script: &Path) -> Option<Launch> {
        None
    }

    /// For a `--cmd` that starts the language's own runtime.
    fn adopt(&self, _: &Site, _: &Command) -> Result<Option<Adopted>> {
        Ok(None)
    }

    /// Of the environment of every build and every run.
    fn variables(&self) -> Vec<(&'static str, OsString)> {
        Vec::new()
    }

    /// Grants the libraries that the user has installed, but nothing within the `secrets`.
    fn allow_libraries(&self, _: &mut Access, _secrets: &[PathBuf]) {}

    /// Lets its runtime run as ours would, where some wrapper starts it.
    fn prepare_for_wrappers(&self, _: &mut Policy, _: &Site) {}

    /// If the outcome says that its runtime could not start, sees for itself: fails if that is so,
    /// and otherwise returns true, for another try.
    fn doubts_start(&self, _: &Outcome, _: &mut Runner, _: &Job) -> Result<bool> {
        Ok(false)
    }

    /// Something that stays the same between crashes at one place of the program's own code.
    fn crash_key<'a>(&self, _stderr: &'a str) -> Option<&'a str> {
        None
    }

    /// The uncaught ones, the first cause last.
    fn exceptions<'a>(&self, _stderr: &'a str) -> Vec<Exception<'a>> {
        Vec::new()
    }

    /// The frames of each stack as the runtime or a probe tells it, the innermost first.
    fn frames(&self, launch: &Launch, stacks: &[&str]) -> Vec<Vec<Frame>>;

    /// The name and the text of a source called `main` that starts `entry`, for a judge that knows
    /// no other entry point; none if it needs none.
    fn main_for(&self, entry: &Path) -> Option<(&'static str, String)>;
}

impl dyn Language {
    pub fn name(&self) -> &'static str {
        self.profile().name
    }

    /// None if its sources get no edits, since none could be tried.
    pub fn idiom_for_edits(&self) -> Option<&'static Idiom> {
        self.profile().idiom.filter(|_| self.profile().tracing != Tracing::None)
    }

    /// Whether sources of the two can go into one program.
    pub fn links_with(&self, other: &dyn Language) -> bool {
        self.name() == other.name() || self.profile().uses_cc && other.profile().uses_cc
    }
}

fn by_ending(path: &Path, fits: fn(&Profile, &&str) -> bool) -> Option<&'static dyn Language> {
    let ending = extension(path);
    ALL.iter().copied().find(|language| fits(language.profile(), &&*ending))
}

pub fn of(source: &Path) -> Option<&'static dyn Language> {
    by_ending(source, |profile, ending| profile.sources.contains(ending))
}

/// Of a source or a header.
pub fn of_code(path: &Path) -> Option<&'static dyn Language> {
    of(path).or_else(|| by_ending(path, |profile, ending| profile.headers.contains(ending)))
}

pub fn is_header(path: &Path) -> bool {
    of(path).is_none() && of_code(path).is_some()
}

pub fn is_filed_by_class(source: &Path) -> bool {
    of(source).is_some_and(|language| language.profile().is_filed_by_class)
}

/// Of a file that its runtime starts as it is.
pub fn of_program(path: &Path) -> Option<&'static dyn Language> {
    by_ending(path, |profile, ending| profile.programs.iter().any(|(own, _)| own == ending))
}

/// As in "Java, C or Python".
pub fn names() -> String {
    let names = Vec::from_iter(ALL.iter().map(|language| language.name()));
    format!("{} or {}", names[..names.len() - 1].join(", "), names[names.len() - 1])
}

/// What follows each match of `start`. Its name is on the first line that is not indented.
fn exceptions_after<'a>(start: &Regex, stderr: &'a str) -> Vec<Exception<'a>> {
    let named = |stack: &'a str| {
        let name = stack.lines().find(|line| !line.starts_with([' ', '…']) && !line.is_empty());
        Exception { name: name.unwrap_or("an exception"), stack }
    };
    start.split(stderr).skip(1).map(named).collect()
}

/// `pkg/Main.java` as `pkg.Main`.
fn dotted(source: &Path) -> String {
    source.with_extension("").to_string_lossy().replace('/', ".")
}
