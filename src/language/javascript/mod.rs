//! JavaScript, under Node.

mod node;

use std::path::{Path, PathBuf};

use anyhow::Result;
use regex::Regex;

use super::{Exception, Frame, Language, Mentions, Profile, Sign};
use crate::submission::Launch;
use crate::submission::build::{Builder, Built};
use crate::submission::files::{extension, stem};
use crate::submission::sources::{SourceFile, Sources};
use crate::text::pattern;

const PROFILE: Profile = Profile {
    name: "JavaScript",
    sources: &["js", "mjs", "cjs"],
    build_files: &["package.json"],
    kattis: "javascript",
    is_script: true,
    imports_by_string: true,
    tools: &["node", "nodejs"],
    debian_setup: "command -v node >/dev/null || missing+=(nodejs)",
    signs: &[
        // Node ends the report with its version.
        (Sign::Uncaught, r"^Node\.js v\d"),
        (Sign::Headline, r"^(?:\w*Error(?: \[\w+\])?|FATAL ERROR): "),
        (Sign::Noise, r"^    at (?:.*[( ])?node:\S+(?: \{)?$|^ ?\d+: 0x[0-9a-f]+ "),
        (Sign::OutOfMemory, "JavaScript heap out of memory"),
        (Sign::StackOverflow, "^RangeError: Maximum call stack"),
        (Sign::UnevenOverflow, "RangeError: Maximum call stack"),
    ],
    ..Profile::BARE
};

pub struct JavaScript;

impl Language for JavaScript {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn inert(&self) -> &'static Regex {
        pattern!(r#"(?s)/\*.*?\*/|//[^\r\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#)
    }

    /// Generated documentation comes with scripts for a browser.
    fn has_main(&self, file: &SourceFile) -> bool {
        let for_browser = pattern!(r"\bdocument\s*\.|\bwindow\s*\.\s*(location|on|add)|\bjQuery\b");
        let reads = pattern!(r"process\s*\.\s*(stdin|argv)|readFile|readline").is_match(&file.text);
        let for_node = pattern!(r"\brequire\s*\(|\bimport\b|\bprocess\s*\.|\bconsole\s*\.");
        reads || for_node.is_match(&file.text) && !for_browser.is_match(&file.text)
    }

    fn mentions(&self, text: &str) -> Mentions {
        let first = |path: &str| Some(stem(Path::new(path).iter().find(|it| *it != ".")?.as_ref()));
        let names = specifiers(text).filter_map(first);
        // It says whether the sources are ES modules.
        let files = std::collections::HashSet::from_iter(names.chain(["package".into()]));
        Mentions { folders: files.clone(), files }
    }

    fn loads(&self, file: &Path) -> bool {
        extension(file) == "json"
    }

    fn imports(&self, file: &SourceFile, _: bool) -> Vec<PathBuf> {
        let strings = self.inert().find_iter(&file.text).map(|found| found.as_str());
        let named = strings.filter(|it| !it.starts_with('/')).flat_map(specifiers);
        let endings = ["", ".js", ".json", "/index.js"];
        let files = named.flat_map(|name| endings.map(|ending| format!("{name}{ending}")));
        let files = files.chain(["package.json".into()]).map(|name| file.folder().join(name));
        files.flat_map(|path| path.canonicalize()).filter(|path| path.is_file()).collect()
    }

    fn build(
        &self,
        builder: &mut Builder,
        sources: &Sources,
        entries: &[&SourceFile],
        _: Option<&str>,
    ) -> Result<Vec<Built>> {
        node::build(builder, sources, entries)
    }

    fn crash_key<'a>(&self, stderr: &'a str) -> Option<&'a str> {
        let frames = stderr.contains("js:").then(|| frame().captures_iter(stderr))?;
        let mut places = frames.filter_map(|found| Some(found.name("place")?.as_str()));
        places.find(|place| !place.contains(node::WORKER))
    }

    fn exceptions<'a>(&self, stderr: &'a str) -> Vec<Exception<'a>> {
        // A place and its line come before what was thrown, mostly with a caret.
        let Some(place) = pattern!(r"(?m)^\S.*:\d+\n.*\n").find_iter(stderr).last() else {
            return Vec::new();
        };
        let mut lines = stderr[place.end()..].lines();
        let name = lines.find(|line| line.contains(|it: char| it != '^' && !it.is_whitespace()));
        Vec::from_iter(name.map(|name| Exception { name, stack: &stderr[place.start()..] }))
    }

    fn frames(&self, _: &Launch, stacks: &[&str]) -> Vec<Vec<Frame>> {
        let read = |found: regex::Captures| {
            let (file, line) = found["place"].rsplit_once(':')?;
            let is_url = found[0].contains("file://");
            let file = if is_url { unescaped(file) } else { file.into() };
            Some((file, line.parse().ok()?))
        };
        stacks.iter().map(|stack| frame().captures_iter(stack).filter_map(read).collect()).collect()
    }

    fn main_for(&self, entry: &Path) -> Option<(&'static str, String)> {
        let name = serde_json::Value::from(format!("./{}", entry.display()));
        Some(("main.js", format!("import({name});\n")))
    }
}

/// The strings that are paths from a source's own folder.
fn specifiers(text: &str) -> impl Iterator<Item = &str> {
    let relative = pattern!(r#"["'`](\.\.?/[^"'`\n]+)"#);
    relative.captures_iter(text).map(|found| found.extract::<1>().1[0])
}

/// A call on the stack, or the place of a `throw`, which is all there is for a value that is no error.
fn frame() -> &'static Regex {
    pattern!(r"(?m)^(?: +at (?:[^/\n]*[( ])?)?(?:file://)?(?<place>/.+?:\d+)(?::\d+\)?(?: \{)?)?$")
}

/// The path in a URL.
fn unescaped(path: &str) -> String {
    let escapes = pattern!("(?:%[0-9A-F]{2})+");
    let text = |found: &regex::Captures| {
        let bytes = found[0].split('%').flat_map(|pair| u8::from_str_radix(pair, 16));
        String::from_utf8_lossy(&Vec::from_iter(bytes)).into_owned()
    };
    escapes.replace_all(path, text).into()
}
