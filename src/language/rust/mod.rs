//! Rust.

mod build;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Frame, Language, Mentions, Profile, Sign, installed, native};
use crate::edits::Idiom;
use crate::submission::Launch;
use crate::submission::build::{Builder, Built};
use crate::submission::sources::{SourceFile, Sources};
use crate::text::pattern;

const PROFILE: Profile = Profile {
    name: "Rust",
    sources: &["rs"],
    build_files: &["Cargo.toml"],
    kattis: "rust",
    is_native: true,
    tools: &["rustc"],
    managers: &[("RUSTUP_HOME", ".rustup", &[""]), ("CARGO_HOME", ".cargo", &["bin"])],
    debian_setup: "command -v rustc >/dev/null || missing+=(rustc)",
    signs: &[
        (Sign::Uncaught, " panicked at "),
        (Sign::Panic, r" panicked at [^\n]*:\n([^\n]+)"),
        (Sign::OutOfMemory, "memory allocation of"),
    ],
    idiom: Some(&Idiom { grammar: || tree_sitter_rust::LANGUAGE.into(), ..Idiom::BRACES }),
    ..Profile::BARE
};

pub struct Rust;

impl Language for Rust {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn has_main(&self, file: &SourceFile) -> bool {
        !file.path.ends_with("build.rs") && pattern!(r"\bmain\s*\(").is_match(&file.code())
    }

    fn mentions(&self, text: &str) -> Mentions {
        Mentions::in_words(text, pattern!(r"(?m)^\s*(?:pub\s+)?mod\s+(\w+)"))
    }

    fn imports(&self, file: &SourceFile, _: bool) -> Vec<PathBuf> {
        let code = file.code();
        let names =
            pattern!(r"\bmod\s+(\w+)\s*;").captures_iter(&code).map(|it| it.extract::<1>().1[0]);
        let modules = names.map(|name| file.folder().join(name));
        modules.flat_map(|module| [module.clone(), module.with_extension("rs")]).collect()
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

    fn variables(&self) -> Vec<(&'static str, OsString)> {
        installed::passed_on(&["RUSTUP_TOOLCHAIN"])
    }

    fn crash_key<'a>(&self, stderr: &'a str) -> Option<&'a str> {
        stderr.lines().find_map(|line| Some(line.trim().split_once(" panicked at ")?.1))
    }

    fn frames(&self, launch: &Launch, stacks: &[&str]) -> Vec<Vec<Frame>> {
        native::frames(launch, stacks).unwrap_or_default()
    }

    fn main_for(&self, entry: &Path) -> Option<(&'static str, String)> {
        Some(("main.rs", format!("include!({entry:?});\n")))
    }
}
