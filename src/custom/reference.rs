//! A teacher's solution as an oracle: its answer, and the rules that it reports on standard error.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};

use anyhow::Result;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use super::tool::{LIMITS, STDERR_PART, Tool};
use crate::assignment::FileNames;
use crate::cache::{self, Memo};
use crate::sandbox::{self, Ending, Outcome, Sink};
use crate::submission::sources::Language;
use crate::submission::{Convention, Order, Running, Warmth};

const CRASH_SIGNS: &[&str] = &[
    "Traceback (most recent",
    "Exception in thread",
    " panicked at ",
    "runtime error:",
    "Sanitizer:",
];
const CONVENTIONS: [Convention; 3] =
    [Convention::Stdio, Convention::Files(Sink::NewFile), Convention::InputFile];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    #[serde(with = "serde_bytes")]
    pub output: Vec<u8>,
    /// What follows `rule` on each such line: a name, and perhaps a detail.
    pub reported: BTreeSet<String>,
    /// It wrote the line `skip`: this is no input to grade by.
    pub is_skipped: bool,
}

/// The reference itself failed on an input, as against our running it.
#[derive(Debug)]
pub struct Failure {
    pub cause: String,
    pub is_hang: bool,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.cause)
    }
}

impl std::error::Error for Failure {}

pub struct Reference<'a> {
    pub tool: Tool<'a>,
    files: Option<FileNames>,
    jobs: usize,
    /// One for each way in which it might do its I/O, and the one that has proved right.
    ways: OnceLock<Vec<Running<'a>>>,
    settled: OnceLock<usize>,
    replies: Memo<Reply>,
    has_reported: AtomicBool,
}

impl<'a> Reference<'a> {
    pub fn new(tool: Tool<'a>, files: Option<FileNames>, jobs: usize) -> Self {
        // What a command depends on cannot be known, so its answers last for one run only.
        let name = format!("answers{}", files.as_ref().map_or("", |_| "-in-files"));
        let file = tool.source.as_ref().and_then(|_| cache::place(&tool.fingerprint(), &name));
        Self {
            tool,
            files,
            jobs,
            ways: OnceLock::new(),
            settled: OnceLock::new(),
            replies: Memo::new(file),
            has_reported: AtomicBool::new(false),
        }
    }

    /// The same from other sources or by another build, with nothing kept.
    pub fn variant(&self, tool: Tool<'a>) -> Self {
        let (files, ways, replies) = (self.files.clone(), OnceLock::new(), Memo::new(None));
        Self {
            tool,
            files,
            jobs: self.jobs,
            ways,
            settled: self.settled.clone(),
            replies,
            has_reported: AtomicBool::new(false),
        }
    }

    /// Built with the address and undefined-behaviour sanitizers, if it is C or C++ and they work here.
    pub fn sanitized(&self) -> Option<Self> {
        let (source, recipe) = (self.tool.source.as_ref()?, self.tool.sources());
        let is_native = |file: &&std::path::PathBuf| {
            matches!(Language::of(file), Some(Language::C | Language::Cpp))
        };
        let files = Vec::from_iter(
            recipe
                .iter()
                .map(|(file, _)| file)
                .filter(is_native)
                .filter(|it| source.is_dir() || it.file_name() == source.file_name()),
        );
        let compiler = if Language::of(files.first()?) == Some(Language::C) { "cc" } else { "c++" };
        let folder = if source.is_dir() { source } else { source.parent()? };
        let names =
            files.iter().filter_map(|file| file.strip_prefix(folder).unwrap_or(file).to_str());
        let mut tool = Tool::new(
            "reference",
            source.file_name()?.to_str()?,
            source.parent()?,
            self.tool.workspace,
        )
        .ok()?;
        tool.title += ", under the sanitizers,";
        tool.build = Some(format!(
            "{compiler} -w -g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -o reference {} -lm",
            shlex::try_join(names).ok()?
        ));
        tool.program().is_ok().then(|| self.variant(tool))
    }

    /// The numbers in its source, which it may treat specially.
    pub fn constants(&self) -> Vec<i128> {
        static NUMBER: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?-u)\b\d{1,18}\b").expect("the pattern is valid"));
        let sources =
            self.tool.sources().into_iter().filter(|(file, _)| Language::of(file).is_some());
        let mut found = BTreeSet::new();
        for (_, bytes) in sources {
            found.extend(
                NUMBER
                    .find_iter(&bytes)
                    .filter_map(|it| str::from_utf8(it.as_bytes()).ok()?.parse::<i128>().ok()),
            );
        }
        found.into_iter().filter(|&number| number > 2).take(60).collect()
    }

    pub fn reply(&self, input: &[u8]) -> Result<Reply> {
        let reply =
            self.replies.get(input, || self.run(input, Warmth::Warm, LIMITS.cpu_seconds))?;
        self.has_reported.fetch_or(!reply.reported.is_empty(), Relaxed);
        Ok(reply)
    }

    /// Whether any reply so far has named a rule. All of a suite is answered before any is traced.
    pub fn reports_rules(&self) -> bool {
        self.has_reported.load(Relaxed)
    }

    /// Never from the cache. A failure of its own is a [`Failure`].
    pub fn run(&self, input: &[u8], warmth: Warmth, cpu_seconds: f64) -> Result<Reply> {
        let outcome = match self.tool.source {
            Some(_) => self.run_source(&Order { input, keep: usize::MAX, warmth, cpu_seconds })?,
            None => self.tool.run(input, |job| {
                job.limits.cpu_seconds = cpu_seconds;
                if let Some(files) = &self.files {
                    (job.folder, job.files, job.input_in_file) =
                        (None, names(files), files.input.is_some());
                    job.sink = if files.output.is_some() { Sink::NewFile } else { Sink::Stdout };
                }
            })?,
        };
        if !self.is_orderly(&outcome) {
            let is_hang = matches!(outcome.ending, Ending::OutOfTime | Ending::Idle);
            return Err(Failure { cause: self.tool.failure(&outcome).to_string(), is_hang }.into());
        }
        let stderr = String::from_utf8_lossy(&outcome.stderr);
        let reported =
            stderr.lines().filter_map(|line| Some(line.strip_prefix("rule ")?.trim().to_owned()));
        let is_skipped = stderr.lines().any(|line| line == "skip");
        Ok(Reply { reported: reported.collect(), is_skipped, output: outcome.output })
    }

    /// A source may end with any status, as a `void main` does, but not with a crash.
    fn is_orderly(&self, outcome: &Outcome) -> bool {
        let stderr = String::from_utf8_lossy(&outcome.stderr);
        match outcome.ending {
            Ending::Exited(0) => true,
            Ending::Exited(_) if self.tool.source.is_some() && !outcome.output.is_empty() => {
                !CRASH_SIGNS.iter().any(|sign| stderr.contains(sign))
            }
            _ => false,
        }
    }

    fn run_source(&self, order: &Order) -> Result<Outcome> {
        let program = self.tool.program()?;
        let ways = self.ways.get_or_init(|| {
            let arguments = Regex::new(r"argv\s*\[|sys\.argv|args\s*[\[.(]|fileinput")
                .expect("the pattern is valid");
            let takes_arguments =
                self.tool.sources().iter().any(|(_, bytes)| arguments.is_match(bytes));
            let fixed = self
                .files
                .as_ref()
                .map(|files| [Convention::of_files(files.input.is_some(), files.output.is_some())]);
            let conventions =
                fixed.as_ref().map_or(&CONVENTIONS[..if takes_arguments { 3 } else { 1 }], |it| it);
            let running = |&convention| {
                let mut running = Running::new(program, self.tool.workspace, LIMITS, self.jobs);
                (running.stderr_part, running.fixed_names) =
                    (STDERR_PART, self.files.as_ref().map(names));
                running.choose(0, convention);
                running
            };
            conventions.iter().map(running).collect()
        });
        if let Some(&way) = self.settled.get().or((ways.len() == 1).then_some(&0)) {
            return ways[way].run(order).map(|(outcome, _)| outcome);
        }
        // A file that it writes says most; what it prints without arguments may be its usage.
        let mut outcomes = Vec::new();
        for way in [1, 2, 0] {
            let order = Order {
                input: order.input,
                cpu_seconds: order.cpu_seconds / if way == 0 { 1.0 } else { 5.0 },
                ..*order
            };
            let (outcome, _) = ways[way].run(&order)?;
            let is_fed = || {
                Ok::<_, anyhow::Error>(
                    ways[way].run(&Order { input: b"", ..order })?.0.output != outcome.output,
                )
            };
            if self.is_orderly(&outcome) && !outcome.output.is_empty() && is_fed()? {
                let _ = self.settled.set(way);
                return Ok(outcome);
            }
            outcomes.push(outcome);
        }
        let orderly = [2, 0, 1].into_iter().find(|&at| outcomes[at].ending == Ending::Exited(0));
        Ok(outcomes.swap_remove(orderly.unwrap_or(2)))
    }
}

fn names(files: &FileNames) -> sandbox::FileNames {
    sandbox::FileNames::or_usual(files.input.as_deref(), files.output.as_deref())
}
