//! A teacher's solution as an oracle: its answer, and the rules that it reports on standard error.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, OnceLock};

use anyhow::Result;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use super::interactor::Host;
use super::tool::Tool;
use crate::assignment::{FileNames, Judged};
use crate::bundle::{self, Bundle};
use crate::calls::answer;
use crate::harness::calls::ACCIDENT;
use crate::harness::{Calls, Command, Convention, Stdio};
use crate::language::{self, Sign};
use crate::sandbox::{self, Ending, Outcome, Sink};
use crate::submission::{Order, Running, Start};
use crate::text;

const CONVENTIONS: [Convention; 3] =
    [Convention::Stdio, Convention::Files(Sink::NewFile), Convention::InputFile];

const UNREAD: &str = "tritree: unread";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    #[serde(with = "serde_bytes")]
    pub output: Vec<u8>,
    /// What follows `rule` on each such line: a name, and perhaps a detail.
    pub reported: BTreeSet<String>,
    /// It wrote the line `skip`: this is no input to grade by.
    pub is_skipped: bool,
    /// Whether its status was not 0.
    pub has_complained: bool,
    /// Only a sanitized copy tells this.
    pub has_left_unread: bool,
    pub accidents: Vec<Accident>,
}

/// An exception that the reference's own code did not mean to raise.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Accident {
    /// Of the script.
    pub line: usize,
    /// The function and the exception's class.
    pub what: String,
}

/// The reference itself failed on an input, as against our running it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Failure {
    pub cause: String,
    pub is_hang: bool,
    /// It wrote more than any program may.
    pub is_flood: bool,
    /// Of a script: the call that it failed in.
    pub line: Option<usize>,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.cause)
    }
}

impl std::error::Error for Failure {}

pub struct Reference<'a> {
    pub tool: Tool<'a>,
    pub files: Option<FileNames>,
    pub interactor: Option<Arc<Host<'a>>>,
    jobs: usize,
    /// One for each way in which it might do its I/O, and the one that has proved right.
    ways: OnceLock<Vec<Running<'a>>>,
    settled: OnceLock<usize>,
}

impl<'a> Reference<'a> {
    pub fn new(tool: Tool<'a>, files: Option<FileNames>, jobs: usize) -> Self {
        Self {
            tool,
            files,
            interactor: None,
            jobs,
            ways: OnceLock::new(),
            settled: OnceLock::new(),
        }
    }

    /// The same from other sources or by another build.
    pub fn variant(&self, tool: Tool<'a>) -> Self {
        Self {
            settled: self.settled.clone(),
            interactor: self.interactor.clone(),
            ..Self::new(tool, self.files.clone(), self.jobs)
        }
    }

    /// Built with the address and undefined-behaviour sanitizers, if it is C or C++ and they work here.
    pub fn sanitized(&self, names_lines: bool) -> Option<Self> {
        let source = self.tool.source.as_ref()?;
        let recipe = self.tool.program().ok()?.launches[0].recipe.as_ref()?;
        let (entry, teller) = (&recipe.sources[0], recipe.language.profile().unread_teller?);
        // A driver, ours or the teacher's, does the reading.
        let is_driven = self.tool.terms.calls.is_some()
            || self.interactor.is_some()
            || self.tool.program().ok()?.provided.contains(entry);
        let teller = if is_driven { "" } else { teller };
        let entry = if source.is_dir() { source.join(entry) } else { source.clone() };
        let text = text::decode_leniently(&std::fs::read(&entry).unwrap_or_default()) + teller;
        let mut tool = self.tool.edited(&entry, text.as_bytes()).ok()?;
        tool.title += ", under the sanitizers,";
        (tool.is_sanitized, tool.names_lines) = (true, names_lines);
        tool.program().is_ok().then(|| self.variant(tool))
    }

    /// The numbers in its source, which it may treat specially.
    pub fn constants(&self) -> Vec<i128> {
        static NUMBER: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?-u)\b\d{1,18}\b").expect("the pattern is valid"));
        let sources =
            self.tool.sources().into_iter().filter(|(file, _)| language::of(file).is_some());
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

    /// A failure of its own is a [`Failure`].
    pub fn run(&self, input: &[u8], start: Start, cpu_seconds: f64) -> Result<Reply> {
        let mut outcome =
            self.outcome(&Order { input, keep: usize::MAX, start, seconds: Some(cpu_seconds) })?;
        if !self.is_orderly(&outcome) && !self.is_refusal(input, &outcome) {
            let is_hang =
                matches!(outcome.ending, Ending::OutOfTime | Ending::Idle | Ending::Deadlock);
            let (cause, is_flood) =
                (self.tool.failure(&outcome).to_string(), outcome.ending == Ending::TooMuchOutput);
            let line = answer::split_at_stop(&outcome.output).1;
            return Err(Failure { cause, is_hang, is_flood, line }.into());
        }
        if let Some(interactor) = &self.interactor {
            let judged = Judged { name: "", input, expected: b"", output: &outcome.output };
            let rejection = |said: Option<String>| {
                format!(
                    "the interactor rejects {}{}",
                    self.tool.title,
                    said.map(|it| format!(": {}", text::printable(&it))).unwrap_or_default()
                )
            };
            let cause = match interactor.judge(&judged, true) {
                Ok(judgement) => (!judgement.is_right).then(|| rejection(judgement.message)),
                Err(failure) => Some(failure.to_string()),
            };
            cause.map_or(Ok(()), |cause| Err(Failure { cause, ..Failure::default() }))?;
            outcome.output = Bundle::read(&outcome.output).stream;
        }
        let calls = self.tool.terms.calls.as_ref();
        calls
            .and_then(|_| super::scripts::defect(&outcome.output, &self.tool.title))
            .map_or(Ok(()), Err)?;
        let stderr = String::from_utf8_lossy(&outcome.stderr);
        let reported =
            stderr.lines().filter_map(|line| Some(line.strip_prefix("rule ")?.trim().to_owned()));
        let accident = |line: &str| {
            let (line, what) = line.strip_prefix(ACCIDENT)?.split_once(' ')?;
            Some(Accident { line: line.parse().ok()?, what: what.into() })
        };
        Ok(Reply {
            accidents: stderr.lines().filter_map(accident).collect(),
            reported: reported.collect(),
            is_skipped: stderr.lines().any(|line| line == "skip"),
            has_complained: outcome.ending != Ending::Exited(0),
            has_left_unread: stderr.lines().any(|line| line == UNREAD),
            output: outcome.output,
        })
    }

    /// A source may end with any status, as a `void main` does, but not with a crash.
    fn is_orderly(&self, outcome: &Outcome) -> bool {
        let stderr = String::from_utf8_lossy(&outcome.stderr);
        match outcome.ending {
            Ending::Exited(0) => true,
            Ending::Exited(_) if self.tool.source.is_some() && !outcome.output.is_empty() => {
                !Sign::Uncaught.is_in(&stderr) && !Sign::Sanitizer.is_in(&stderr)
            }
            _ => false,
        }
    }

    /// A command may refuse its arguments with a status alone, but not with a shell's for a crash.
    fn is_refusal(&self, input: &[u8], outcome: &Outcome) -> bool {
        let stderr = String::from_utf8_lossy(&outcome.stderr);
        (self.tool.terms.has_status() || bundle::is_bundle(input))
            && matches!(outcome.ending, Ending::Exited(..126 | 160..))
            && !Sign::Uncaught.is_in(&stderr)
            && !Sign::Sanitizer.is_in(&stderr)
    }

    /// One for each way in which it might do its I/O, and a last for cases with parts.
    fn make_ways(&self) -> Result<Vec<Running<'a>>> {
        if let Some(interface) = &self.tool.terms.calls {
            let mut running = self.tool.running(self.jobs, false)?;
            running.choose(0, Arc::new(Calls::new(interface, true)));
            return Ok(vec![running]);
        }
        let arguments = Regex::new(r"argv\s*\[|sys\.argv|args\s*[\[.(]|fileinput")?;
        let is_command = self.tool.terms.command.is_some() || self.interactor.is_some();
        let takes_files = self.tool.source.is_some()
            && !is_command
            && self.tool.arguments().is_empty()
            && self.tool.sources().iter().any(|(_, bytes)| arguments.is_match(bytes));
        let fixed = self
            .files
            .as_ref()
            .map(|files| [Convention::of_files(files.input.is_some(), files.output.is_some())]);
        let conventions =
            fixed.as_ref().map_or(&CONVENTIONS[..if takes_files { 3 } else { 1 }], |it| it);
        let running = |(&convention, has_files)| {
            let mut running = self.tool.running(self.jobs, has_files)?;
            let stdio = Stdio { convention, fixed_names: self.files.as_ref().map(names) };
            let line = self.tool.terms.command.clone().unwrap_or_default();
            running.choose(0, Arc::new(Command { stdio, line }));
            Ok(running)
        };
        let has_files = self.files.is_some() || self.tool.terms.has_answer_parts();
        conventions
            .iter()
            .map(|it| (it, has_files))
            .chain([(&conventions[0], true)])
            .map(running)
            .collect()
    }

    fn outcome(&self, order: &Order) -> Result<Outcome> {
        let ways = match self.ways.get() {
            Some(ways) => ways,
            None => self.make_ways().map(|made| self.ways.get_or_init(|| made))?,
        };
        let of_parts = bundle::is_bundle(order.input).then_some(ways.len() - 1);
        if let Some(way) =
            of_parts.or(self.settled.get().copied()).or((ways.len() <= 2).then_some(0))
        {
            let interactor = self.interactor.as_deref().map(|it| it as _);
            return Ok(ways[way].run_against(interactor, order, &self.tool.arguments())?.0);
        }
        // A file that it writes says most; what it prints without arguments may be its usage.
        let mut outcomes = Vec::new();
        for way in [1, 2, 0] {
            let order = Order {
                input: order.input,
                seconds: order.seconds.map(|it| if way == 0 { it } else { it / 5.0 }),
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
