//! Python.

mod build;
mod calls;
mod imports;
mod libraries;
mod script;
mod slips;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use regex::{Regex, bytes};

use super::{Exception, Frame, Language, Mentions, Profile, Sign, Tracing, installed};
use crate::sandbox::Access;
use crate::submission::build::{Builder, Built, words};
use crate::submission::command::{Adopted, Command};
use crate::submission::sources::{SourceFile, Sources};
use crate::submission::{Launch, Site, Warm};
use crate::text::{self, pattern};

const PROFILE: Profile = Profile {
    name: "Python",
    sources: &["py", "py3"],
    kattis: "python3",
    is_script: true,
    tools: &["python3", "python", "pypy3"],
    prefixes: &["VIRTUAL_ENV"],
    managers: &[("PYENV_ROOT", ".pyenv", &[""])],
    debian_setup: "command -v python3 >/dev/null || missing+=(python3)",
    signs: &[
        (Sign::Uncaught, r"Traceback \(most recent call last\)"),
        (Sign::OutOfMemory, "\nMemoryError"),
        (Sign::StackOverflow, "^RecursionError"),
        (Sign::Denied, "ModuleNotFoundError"),
    ],
    idiom: Some(&slips::IDIOM),
    tracing: Tracing::Interpreted,
    ..Profile::BARE
};

static CODING: LazyLock<bytes::Regex> = LazyLock::new(|| {
    let line = r"(?-u)\A((?:[ \t]*(?:#[^\n]*)?\r?\n)?[ \t]*#[^\n]*?coding[:=][ \t]*)([-\w.]+)";
    bytes::Regex::new(line).expect("a fixed pattern")
});

pub struct Python;

impl Language for Python {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn inert(&self) -> &'static Regex {
        pattern!(r#"(?s)#[^\n]*|""".*?"""|'''.*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#)
    }

    fn has_main(&self, file: &SourceFile) -> bool {
        !["__init__.py", "setup.py"].iter().any(|name| file.path.ends_with(name))
    }

    fn mentions(&self, text: &str) -> Mentions {
        Mentions::in_words(text, pattern!(r"(?m)^\s*(?:import|from)\s+(\w+)"))
    }

    fn imports(&self, file: &SourceFile, with_libraries: bool) -> Vec<PathBuf> {
        let (imports, further) =
            (imports::imports(file), with_libraries.then(libraries::search_path));
        let names = Vec::from_iter(imports.iter().filter_map(|it| it.module.iter().next()));
        let bases = further.into_iter().flatten().chain([file.folder().into()]);
        let modules = bases.flat_map(|base| names.iter().map(move |name| base.join(name)));
        modules.flat_map(|module| [module.clone(), module.with_extension("py")]).collect()
    }

    /// The interpreter itself reads any encoding that a coding line declares.
    fn staged(&self, bytes: &[u8], _: &Path, _: &[PathBuf], _: Option<&str>) -> Vec<u8> {
        match CODING.captures(bytes) {
            Some(line) if !line[2].to_ascii_lowercase().starts_with(b"utf") => bytes.to_vec(),
            // What was declared behind a byte-order mark is no longer so.
            _ => CODING.replace(text::decode_leniently(bytes).as_bytes(), &b"${1}utf-8"[..]).into(),
        }
    }

    fn build(
        &self,
        builder: &mut Builder,
        sources: &Sources,
        entries: &[&SourceFile],
        _: Option<&str>,
    ) -> Result<Vec<Built>> {
        build::build(builder, sources, entries, &|_| None)
    }

    fn driver(&self) -> Option<&'static dyn super::driver::Driver> {
        Some(&Python)
    }

    fn launch_script(&self, site: &Site, interpreter: &Path, path: &Path) -> Option<Launch> {
        Some(script::launch(site, &script::as_python(interpreter)?, path))
    }

    fn adopt(&self, site: &Site, command: &Command) -> Result<Option<Adopted>> {
        let Some(python) = script::as_python(command.program) else { return Ok(None) };
        let named = command.arguments.split_first().filter(|(path, _)| Path::new(path).is_file());
        let warm = named.and_then(|(path, rest)| {
            let warm = script::launch(site, &python, path.as_ref()).warm?;
            Some(Warm { arguments: words(rest), ..warm })
        });
        Ok(Some(Adopted { start: words([python]), is_wrapper: true, warm, ..Adopted::default() }))
    }

    fn variables(&self) -> Vec<(&'static str, OsString)> {
        let fixed = [("PYTHONHASHSEED", "0".into()), ("PYTHONDONTWRITEBYTECODE", "1".into())];
        let passed = installed::passed_on(&["PYENV_VERSION"]);
        fixed.into_iter().chain(passed).chain(libraries::environment()).collect()
    }

    fn allow_libraries(&self, access: &mut Access, secrets: &[PathBuf]) {
        libraries::allow(access, secrets);
    }

    fn crash_key<'a>(&self, stderr: &'a str) -> Option<&'a str> {
        let mut lines = stderr.lines().map(str::trim);
        lines.rfind(|line| line.starts_with("File \"") && !line.contains("/lib/python"))
    }

    fn exceptions<'a>(&self, stderr: &'a str) -> Vec<Exception<'a>> {
        super::exceptions_after(pattern!(r"Traceback \(most recent call last\):\n"), stderr)
    }

    fn frames(&self, _: &Launch, stacks: &[&str]) -> Vec<Vec<Frame>> {
        let frame = pattern!(r#"File "([^"]+)", line (\d+)|\[Previous line repeated"#);
        let read = |stack: &&str| {
            let mut frames = Vec::<Frame>::new();
            for found in frame.captures_iter(stack) {
                frames.extend(match found.get(1) {
                    Some(file) => found[2].parse().ok().map(|line| (file.as_str().into(), line)),
                    None => frames.last().cloned(),
                });
            }
            frames.into_iter().rev().collect()
        };
        stacks.iter().map(read).collect()
    }

    fn main_for(&self, entry: &Path) -> Option<(&'static str, String)> {
        let start = format!("runpy.run_module({:?}, run_name=\"__main__\")", super::dotted(entry));
        Some(("main.py", format!("import runpy\n\n{start}\n")))
    }
}
