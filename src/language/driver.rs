//! What a language needs for assignments of functions and classes.

use std::path::Path;

use anyhow::Result;

use crate::calls::{Function, Interface};
use crate::submission::attempts;
use crate::submission::build::{Builder, Built};
use crate::submission::rank::Rank;
use crate::submission::sources::{SourceFile, Sources};

pub trait Driver: Sync {
    /// The functions that these sources and headers do not hide.
    fn read(&self, files: &[&SourceFile]) -> Vec<Function>;

    /// What the file says of these functions and their types, and nothing of how they work.
    fn stub(&self, file: &SourceFile, functions: &[Function]) -> String;

    /// The scripts that the file gives as examples of itself.
    fn examples(&self, _file: &SourceFile) -> Vec<String> {
        Vec::new()
    }

    /// Whether running the file does anything.
    fn is_program(&self, file: &SourceFile) -> bool {
        file.has_main()
    }

    /// A program that carries scripts out on the submission's own functions.
    fn build(
        &self,
        builder: &mut Builder,
        sources: &Sources,
        interface: &Interface,
    ) -> Result<Built>;
}

/// The files of the latest attempt, those that define most of what is asked for first.
pub fn by_merit<'f>(
    driver: &dyn Driver,
    files: &[&'f SourceFile],
    interface: &Interface,
) -> Vec<(usize, &'f SourceFile)> {
    let earlier = attempts::superseded(files.iter().map(|file| &*file.path));
    let merit = |file: &&'f SourceFile| {
        let own = driver.read(&[file]);
        let is_defined =
            |wanted: &&Function| own.iter().any(|it| it.name == wanted.name && it.file.is_some());
        (interface.functions.iter().filter(is_defined).count(), *file)
    };
    let mut ranked = Vec::from_iter(files.iter().map(merit));
    ranked.sort_by_cached_key(|(merit, file)| {
        let path: &Path = &file.path;
        (*merit == 0, earlier.contains_key(path), std::cmp::Reverse(*merit), Rank::of_name(path))
    });
    ranked
}

/// `Map<K, List<V>>` as `Map`, with `K` and `List<V>`; the same for square brackets. The name has no
/// package or namespace.
pub fn generic(spelling: &str) -> (&str, Vec<&str>) {
    let (head, inner) = spelling.trim().split_once(['<', '[']).unwrap_or((spelling.trim(), ""));
    let inner = inner.trim_end().strip_suffix(['>', ']']).unwrap_or_default();
    (head.rsplit(['.', ':']).next().unwrap_or(head).trim(), outer_parts(inner, ','))
}

/// Split at each sign that stands in no brackets.
pub fn outer_parts(text: &str, sign: char) -> Vec<&str> {
    let mut depth = 0;
    let is_outer = |c: char| {
        depth += i32::from("<[(".contains(c)) - i32::from(">])".contains(c));
        c == sign && depth == 0
    };
    text.split(is_outer).map(str::trim).filter(|part| !part.is_empty()).collect()
}

/// On one line.
pub fn squeezed(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
