//! Java.

mod build;
mod calls;
pub mod class_file;
mod classes;
mod compiler;
mod jvm;
pub mod outline;
mod slips;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Exception, Frame, Language, Mentions, Profile, Rewriting, Sign, Tracing};
use crate::sandbox::{Job, Outcome, Policy, Runner};
use crate::submission::Launch;
use crate::submission::Site;
use crate::submission::build::{Builder, Built};
use crate::submission::command::{Adopted, Command};
use crate::submission::files::{extension, stem};
use crate::submission::snapshot::Snapshot;
use crate::submission::sources::{SourceFile, Sources};
use crate::text::{self, MIB, identifiers, pattern};

/// The default JDK of Ubuntu 22.04 is 11, which has no records, text blocks or switch expressions.
const DEBIAN_SETUP: &str = r#"java=$(javac -version 2>&1 | sed -n 's/^javac \([0-9]*\).*/\1/p' || true)
if ((${java:-0} < 17)); then
    update
    newest=$(apt-cache search --names-only '^openjdk-[0-9]+-jdk-headless$' | cut -d' ' -f1 | sort -V | tail -n 1)
    missing+=("${newest:-openjdk-17-jdk-headless}")
fi"#;

const PROFILE: Profile = Profile {
    name: "Java",
    sources: &["java"],
    programs: &[("class", true), ("jar", false)],
    build_files: &["pom.xml", "build.gradle", "build.gradle.kts", "build.xml"],
    kattis: "java",
    is_filed_by_class: true,
    tools: &["java", "javac"],
    prefixes: &["JAVA_HOME"],
    managers: &[("SDKMAN_DIR", ".sdkman", &["candidates"])],
    debian_setup: DEBIAN_SETUP,
    signs: &[
        (Sign::Uncaught, "Exception in thread"),
        (Sign::ThreadDied, "Exception in thread"),
        (Sign::Headline, "^Exception in thread"),
        (Sign::OutOfMemory, r"java\.lang\.OutOfMemoryError"),
        (Sign::EndedForMemory, r"Terminating due to java\.lang\.OutOfMemoryError"),
        (Sign::StackOverflow, "^StackOverflowError"),
        (Sign::UnevenOverflow, "StackOverflowError"),
        (Sign::Denied, "AccessDenied|ClassNotFoundException"),
        (Sign::Noise, "^(?:NOTE: )?Picked up J"),
        (Sign::BuildStopped, "Error occurred during initialization of VM"),
        (Sign::BuildStopped, "insufficient memory for the Java Runtime"),
        (Sign::TooNew, "compiled by a more recent version of the Java Runtime"),
    ],
    idiom: Some(&slips::IDIOM),
    tracing: Tracing::Rewritten(Rewriting {
        step: "tritreehints.Probe.step",
        edit: "tritreehints.Probe.edit()",
        is_strict: true,
        has_block_values: false,
    }),
    // One run of javac takes about one.
    ..Profile::BARE
};

pub struct Java;

impl Language for Java {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn has_main(&self, file: &SourceFile) -> bool {
        pattern!(r"\bvoid\s+main\s*\(").is_match(&file.code())
    }

    fn declares(&self, file: &SourceFile, main: &str) -> bool {
        build::declares(file, main)
    }

    fn mentions(&self, text: &str) -> Mentions {
        Mentions::in_words(text, pattern!(r"\bimport\s+(?:static\s+)?(\w+)"))
    }

    /// A class is found whatever its file is called, so `Tree-1.java` serves as `Tree`.
    fn known_as(&self, path: &Path) -> String {
        stem(path).split(['-', ' ', '(']).next().unwrap_or_default().into()
    }

    fn imports(&self, file: &SourceFile, _: bool) -> Vec<PathBuf> {
        let (code, home) = (file.code(), file.folder());
        let classes = identifiers(&code).into_iter().map(|it| home.join(it).with_extension("java"));
        let packages = self.mentions(&code).folders.into_iter().map(|package| home.join(package));
        BTreeSet::from_iter(classes.chain(packages)).into_iter().collect()
    }

    /// What a Maven, Gradle or Ant file declares.
    fn declared_encoding(&self, file: &Path) -> Option<String> {
        let text = text::decode_leniently(&text::read_file(file, MIB).ok()?);
        let declared =
            pattern!(r#"(?:sourceEncoding>|<encoding>|[. ]encoding\s*=\s*["'])\s*([\w-]+)"#);
        // The first line declares the encoding of the build file itself.
        let mut lines = text.lines().filter(|line| !line.starts_with("<?xml"));
        lines.find_map(|line| Some(declared.captures(line)?[1].to_owned()))
    }

    fn staged(&self, bytes: &[u8], _: &Path, _: &[PathBuf], encoding: Option<&str>) -> Vec<u8> {
        text::decode_declared(bytes, encoding).into_bytes()
    }

    fn is_leftover(&self, file: &Path, _: &HashSet<String>) -> Option<bool> {
        (extension(file) == "class").then_some(true)
    }

    fn build(
        &self,
        builder: &mut Builder,
        sources: &Sources,
        entries: &[&SourceFile],
        main: Option<&str>,
    ) -> Result<Vec<Built>> {
        build::build(builder, sources, entries, main)
    }

    fn driver(&self) -> Option<&'static dyn super::driver::Driver> {
        Some(&Java)
    }

    fn compile_warm(
        &self,
        site: &Site,
        job: &Job,
        files: &Snapshot,
    ) -> Option<(Outcome, Snapshot)> {
        compiler::run(site, job, files)
    }

    fn launch_program(&self, site: &Site, program: &Path) -> Result<Option<Launch>> {
        if extension(program) == "jar" {
            return jvm::launch_jar(site, program).map(Some);
        }
        let class = class_file::main_class(&text::read_file(program, 64 * MIB)?);
        let root = class.as_ref().and_then(|it| program.ancestors().nth(it.split('.').count()));
        let Some((class, root)) = class.as_ref().zip(root) else { return Ok(None) };
        jvm::launch_class(site, &[root.into()], class)
    }

    fn adopt(&self, site: &Site, command: &Command) -> Result<Option<Adopted>> {
        command.program.ends_with("java").then(|| jvm::adopt(site, command)).transpose()
    }

    fn prepare_for_wrappers(&self, policy: &mut Policy, site: &Site) {
        jvm::prepare_for_wrappers(policy, site);
    }

    fn doubts_start(&self, outcome: &Outcome, runner: &mut Runner, job: &Job) -> Result<bool> {
        jvm::doubts_start(outcome, runner, job)
    }

    fn crash_key<'a>(&self, stderr: &'a str) -> Option<&'a str> {
        let frames = stderr.lines().filter_map(|line| line.trim().strip_prefix("at "));
        let mut own = frames.filter(|it| !it.starts_with("java") && !it.starts_with("jdk"));
        own.find(|frame| frame.split_once('(').is_some_and(|(method, _)| !method.contains(' ')))
    }

    fn exceptions<'a>(&self, stderr: &'a str) -> Vec<Exception<'a>> {
        let start =
            pattern!(r#"(?m)(?:Exception in thread "[^"]*" |^Caused by: )(?:java\.lang\.)?"#);
        super::exceptions_after(start, stderr)
    }

    fn frames(&self, _: &Launch, stacks: &[&str]) -> Vec<Vec<Frame>> {
        let frame = pattern!(r"(?m)^\s+at ((?:[^\s(/.]+\.)*)[^\s(/.]+\.[^\s(/.]+\((.+):(\d+)\)$");
        let read = |found: regex::Captures| {
            Some((found[1].replace('.', "/") + &found[2], found[3].parse().ok()?))
        };
        stacks.iter().map(|stack| frame.captures_iter(stack).filter_map(read).collect()).collect()
    }

    fn main_for(&self, entry: &Path) -> Option<(&'static str, String)> {
        let (class, head) = (super::dotted(entry), "main(String[] arguments) throws Exception");
        let body =
            format!("    public static void {head} {{\n        {class}.main(arguments);\n    }}");
        Some(("Main.java", format!("public class Main {{\n{body}\n}}\n")))
    }
}
