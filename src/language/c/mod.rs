//! C and C++, which can go into one program.

mod build;
mod calls;
mod commands;
mod includes;
mod slips;

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Frame, Language, Mentions, Profile, Rewriting, Sign, Tracing, native};
use crate::submission::Launch;
use crate::submission::build::{Builder, Built};
use crate::submission::files::{extension, stem};
use crate::submission::sources::{SourceFile, Sources};
use crate::text::{self, pattern};

/// Included in each file of a build with the address sanitizer, it reports memory that is never freed.
pub const LEAK_TELLER: &str = include_str!("leaks.h");

const UNREAD_TELLER: &str = r#"
#include <stdio.h>
__attribute__((destructor)) static void tritree_tell_unread(void) {
    int next;
    while ((next = getchar()) != EOF && next <= ' ') {}
    if (next != EOF) fputs("\ntritree: unread\n", stderr);
}
"#;

const REWRITING: Rewriting = Rewriting {
    step: "tritree_step",
    edit: "tritree_edit",
    is_strict: false,
    has_block_values: false,
};

const BOTH: Profile = Profile {
    headers: &["h", "hpp", "hh", "hxx", "h++", "tpp", "tcc", "ipp", "inl", "inc", "def"],
    is_native: true,
    uses_cc: true,
    imports_by_string: true,
    unread_teller: Some(UNREAD_TELLER),
    ..Profile::BARE
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Dialect {
    C,
    Cpp,
}

pub use Dialect::{C, Cpp};

impl Dialect {
    fn of(file: &SourceFile) -> Self {
        if file.language.name() == C.profile().name { C } else { Cpp }
    }

    fn language(self) -> &'static dyn Language {
        match self {
            C => &C,
            Cpp => &Cpp,
        }
    }
}

const C_PROFILE: Profile = Profile {
    name: "C",
    sources: &["c"],
    build_files: &["CMakeLists.txt"],
    kattis: "c",
    tools: &["cc"],
    debian_setup: "command -v cmake >/dev/null || missing+=(cmake)",
    signs: &[(Sign::Aborted, r":\d+: .*: Assertion `.*' failed\.$|^\*\*\* .* \*\*\*: terminated")],
    idiom: Some(&slips::C_IDIOM),
    tracing: Tracing::Rewritten(Rewriting { has_block_values: true, ..REWRITING }),
    ..BOTH
};

const CPP_PROFILE: Profile = Profile {
    name: "C++",
    sources: &["cpp", "cc", "cxx", "c++"],
    kattis: "cpp",
    tools: &["c++"],
    debian_setup: "command -v c++ >/dev/null && command -v make >/dev/null || missing+=(build-essential)",
    signs: &[
        (Sign::Uncaught, "terminate called after throwing"),
        (Sign::Terminated, "terminate called after throwing"),
        (Sign::Aborted, "^terminate called "),
        (Sign::OutOfMemory, "std::bad_alloc"),
    ],
    idiom: Some(&slips::CPP_IDIOM),
    tracing: Tracing::Rewritten(REWRITING),
    ..BOTH
};

impl Language for Dialect {
    fn profile(&self) -> &'static Profile {
        match self {
            C => &C_PROFILE,
            Cpp => &CPP_PROFILE,
        }
    }

    fn mentions(&self, text: &str) -> Mentions {
        let include = pattern!(r#"(?m)^\s*#\s*include\s*"(?:\.[/\\])?(\w+)"#);
        Mentions::in_words(&text.to_lowercase(), include)
    }

    /// Windows and macOS find an included file in any letter case.
    fn known_as(&self, path: &Path) -> String {
        stem(path).to_lowercase()
    }

    /// An included file is a string. What a header declares is in the source of its name.
    fn imports(&self, file: &SourceFile, _: bool) -> Vec<PathBuf> {
        let endings = ["c", "cpp", "cc"].into_iter().filter(|_| super::is_header(&file.path));
        endings.map(|ending| file.path.with_extension(ending)).collect()
    }

    /// The source's own bytes wherever the compiler can read them.
    fn staged(&self, bytes: &[u8], path: &Path, code: &[PathBuf], _: Option<&str>) -> Vec<u8> {
        let bytes = match text::encoding_of(bytes, None).is_ascii_compatible() {
            true => Cow::Borrowed(bytes),
            false => text::decode_leniently(bytes).into_bytes().into(),
        };
        includes::respell(&bytes, path, code).into()
    }

    /// An object file with no source may be the course's own.
    fn is_leftover(&self, file: &Path, stems: &HashSet<String>) -> Option<bool> {
        match &*extension(file) {
            "o" | "obj" | "d" => Some(stems.contains(&stem(file))),
            "gch" | "pch" => Some(true),
            "so" | "dylib" => Some(false),
            _ => file.ends_with("CMakeCache.txt").then_some(true),
        }
    }

    fn build(
        &self,
        builder: &mut Builder,
        sources: &Sources,
        entries: &[&SourceFile],
        _: Option<&str>,
    ) -> Result<Vec<Built>> {
        build::build(builder, sources, entries)
    }

    fn driver(&self) -> Option<&'static dyn super::driver::Driver> {
        Some(&C)
    }

    fn claims_header(&self, text: &str) -> bool {
        let code = self.inert().replace_all(text, " ");
        *self == Cpp
            && pattern!(r"\b(class|namespace)\s+\w+\s*[{:]|\btemplate\s*<|\w::\w").is_match(&code)
    }

    fn frames(&self, launch: &Launch, stacks: &[&str]) -> Vec<Vec<Frame>> {
        native::frames(launch, stacks).unwrap_or_default()
    }

    fn main_for(&self, _: &Path) -> Option<(&'static str, String)> {
        None
    }
}
