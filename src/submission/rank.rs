//! What names and text say of how likely a file is to be the program. This only orders the
//! candidates: trying them decides.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::files::stem;
use super::sources::SourceFile;
use crate::text::{identifiers, pattern};

const ASIDE: &str = "test tester testing demo example sample old backup bak copy draft scratch tmp temp \
    gen generate generator";

/// The likeliest is the least.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub aside: usize,
    pub reads_nothing: bool,
    is_used_by_another: bool,
    is_not_called_main: bool,
    /// Beside compiled code, a script is more often a helper.
    is_script: bool,
    depth: usize,
    size: Reverse<usize>,
}

/// A name in lower case, with a blank where a capital began a word.
pub fn spaced(name: &str) -> String {
    pattern!(r"(\p{Ll})(\p{Lu})").replace_all(name, "$1 $2").to_lowercase()
}

/// How many words of the path mark a test, a demo or an old copy.
pub fn aside(path: &Path) -> usize {
    // Whole words only: `latest`, `Arnold` and `Eugene` are no reason for doubt.
    let name = spaced(&path.to_string_lossy());
    let words = name.split(|c: char| !c.is_alphabetic());
    words.filter(|word| ASIDE.split(' ').any(|aside| aside == word.trim_end_matches('s'))).count()
}

/// How many folders, from the top, two files share.
pub fn nearness(one: &Path, other: &Path) -> usize {
    let [one, other] = [one, other].map(|file| file.parent().unwrap_or(file).components());
    one.zip(other).take_while(|(a, b)| a == b).count()
}

/// Whether `--main` names this file: by its path, its name or its stem.
pub fn is_named(main: &str, file: &Path) -> bool {
    file.ends_with(main.trim_start_matches("./"))
        || file.file_stem().is_some_and(|stem| stem == main)
}

impl Rank {
    /// For a file whose text tells us nothing.
    pub fn of_name(path: &Path) -> Self {
        Self {
            aside: aside(path),
            is_not_called_main: !stem(path).to_lowercase().contains("main"),
            depth: path.components().count(),
            ..Self::default()
        }
    }

    /// One for each file.
    pub fn of_all(files: &[SourceFile]) -> Vec<Self> {
        let input = pattern!(
            r"(?i)stdin|System\s*\.\s*in\b|\bcin\b|scan|getc|gets|getline|read|input|open|arg[sv]\s*[\[.(]"
        );
        let mut by_stem = HashMap::<String, Vec<usize>>::new();
        for (index, file) in files.iter().enumerate() {
            by_stem.entry(stem(&file.path)).or_default().push(index);
        }
        by_stem.remove("main");
        let (mut uses, mut reads, mut used) = (Vec::new(), Vec::new(), HashSet::new());
        for file in files {
            let code = file.code();
            let profile = file.language.profile();
            let names = identifiers(if profile.imports_by_string { &file.text } else { &code });
            let own = stem(&file.path);
            let named =
                names.into_iter().filter(|name| *name != own).flat_map(|name| by_stem.get(name));
            let parts: Vec<usize> = named.flatten().copied().take(100).collect();
            if aside(&file.path) == 0 {
                used.extend(parts.iter().copied());
            }
            uses.push(parts);
            reads.push(input.is_match(&code));
        }
        let rank = |(index, file): (usize, &SourceFile)| Self {
            reads_nothing: !reads[index] && !uses[index].iter().any(|&part| reads[part]),
            is_used_by_another: used.contains(&index),
            is_script: file.language.profile().is_script,
            size: Reverse(file.text.len()),
            ..Self::of_name(&file.path)
        };
        files.iter().enumerate().map(rank).collect()
    }
}
