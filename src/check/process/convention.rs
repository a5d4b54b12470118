//! How a program takes its input and gives its output, and which of its entry points is the program.

use std::collections::HashSet;
use std::ffi::OsString;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Process;
use crate::check::result::Kind;
use crate::check::subject::{Observation, Request, Start, Subject};
use crate::sandbox::Sink;
use crate::suite::Case;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Io {
    /// Find out by trying a few small cases
    #[default]
    Auto,
    /// Standard input and standard output
    Stdio,
    /// The arguments INPUT OUTPUT
    Files,
    /// The argument INPUT, and standard output
    InputFile,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Convention {
    Stdio,
    /// Some programs insist that the output file exists, and others that it does not.
    Files(Sink),
    InputFile,
    /// A command with `{output}` but no `{input}`.
    OutputFile(Sink),
}

const FILE_SINKS: [Sink; 2] = [Sink::NewFile, Sink::EmptyFile];

fn names(words: &[OsString], placeholder: &str) -> bool {
    words.iter().any(|word| word.to_str().is_some_and(|word| word.contains(placeholder)))
}

impl Convention {
    pub fn name(self) -> &'static str {
        match self {
            Self::Stdio => "stdio",
            Self::Files(_) | Self::OutputFile(_) => "files",
            Self::InputFile => "input-file",
        }
    }

    pub fn reads_file(self) -> bool {
        matches!(self, Self::Files(_) | Self::InputFile)
    }

    pub fn sink(self) -> Sink {
        match self {
            Self::Files(sink) | Self::OutputFile(sink) => sink,
            Self::Stdio | Self::InputFile => Sink::Stdout,
        }
    }

    /// The words with the files in their placeholders, or else after them.
    pub fn arguments(self, words: &[OsString], input: OsString, output: OsString) -> Vec<OsString> {
        if names(words, "{input}") || names(words, "{output}") {
            let fill = |word: &str| {
                word.replace("{input}", &input.to_string_lossy())
                    .replace("{output}", &output.to_string_lossy())
            };
            return words
                .iter()
                .map(|word| word.to_str().map_or(word.clone(), |word| fill(word).into()))
                .collect();
        }
        let files =
            [self.reads_file().then_some(input), (self.sink() != Sink::Stdout).then_some(output)];
        words.iter().cloned().chain(files.into_iter().flatten()).collect()
    }
}

pub struct Detection {
    /// `detected`, `given` or `no-evidence`.
    pub source: &'static str,
    /// How many probes were answered rightly.
    pub right: usize,
}

/// Compared field by field: most right answers win, then any output.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Evidence {
    right: usize,
    /// A usage message is the same whatever the input.
    different_outputs: usize,
    wrote_file: bool,
    /// It crashes on standard input, but not for want of an argument: with no input it does not.
    crashes_on_input: bool,
    /// A hang at least got as far as the input; a crash may be for want of an argument.
    without_crash: usize,
}

/// Leaves the process set to the best launch and convention.
pub fn detect(process: &mut Process) -> Result<Detection> {
    let (conventions, given) = candidates(process);
    let probes = process.checker.suite.probes(process.checker.assignment)?;
    let mut limit = process.checker.limits.cpu_seconds;
    let mut best: Option<(Evidence, usize, Convention, f64)> = None;
    'launches: for launch in 0..process.program.launches.len() {
        for &convention in &conventions {
            (process.chosen, process.convention) = (launch, convention);
            let (evidence, seconds) = probe(process, &probes, &mut limit)?;
            if best.is_none_or(|(other, ..)| evidence > other) {
                best = Some((evidence, launch, convention, seconds));
            }
            if evidence.right == probes.len() {
                break 'launches;
            }
        }
    }
    let (mut evidence, mut launch, mut convention, mut seconds) =
        best.unwrap_or((Evidence::default(), 0, Convention::Stdio, 0.0));
    if let Some(&second) = conventions
        .get(1)
        .filter(|_| evidence.right == 0 && limit < process.checker.limits.cpu_seconds)
    {
        // It may hang for want of arguments, and be too slow a starter for the shortened limit.
        (process.chosen, process.convention) = (0, second);
        let (retried, failure) = run(process, &probes[0], None)?;
        if failure.is_none() {
            (evidence.right, launch, convention, seconds) = (1, 0, second, retried.seconds);
        }
    }
    (process.chosen, process.convention) = (launch, convention);
    process.easy_seconds = seconds;
    let seen = evidence.right + evidence.different_outputs > 0 || evidence.crashes_on_input;
    let source = if given {
        "given"
    } else if seen {
        "detected"
    } else {
        "no-evidence"
    };
    Ok(Detection { source, right: evidence.right })
}

/// The conventions to try, and whether the user has settled which it is.
fn candidates(process: &Process) -> (Vec<Convention>, bool) {
    let (words, files) =
        (&process.program.launches[0].argv, FILE_SINKS.map(Convention::Files).to_vec());
    match (names(words, "{input}"), names(words, "{output}"), process.checker.io) {
        (true, true, _) | (false, false, Io::Files) => (files, true),
        (true, false, _) | (false, false, Io::InputFile) => (vec![Convention::InputFile], true),
        (false, true, _) => (FILE_SINKS.map(Convention::OutputFile).to_vec(), true),
        (false, false, Io::Stdio) => (vec![Convention::Stdio], true),
        (false, false, Io::Auto) => {
            ([vec![Convention::Stdio], files, vec![Convention::InputFile]].concat(), false)
        }
    }
}

/// Warm if a limit is given, and else plain. Also returns how the run failed.
fn run(
    process: &Process,
    case: &Case,
    seconds: Option<f64>,
) -> Result<(Observation, Option<Kind>)> {
    let start = if seconds.is_some() { Start::Warm } else { Start::Plain };
    let keep = process.checker.worth_keeping(case);
    let seen = process.run(&Request { input: &case.input, keep, start, seconds })?;
    process.checker.judge(case, &seen).map(|failure| (seen, failure))
}

/// Also returns the time that a run which ends takes. After a hang, `limit` is shortened.
fn probe(process: &Process, probes: &[Case], limit: &mut f64) -> Result<(Evidence, f64)> {
    let (mut evidence, mut outputs, mut hangs, mut times) =
        (Evidence::default(), HashSet::new(), 0, Vec::new());
    for case in probes {
        let (seen, failure) = run(process, case, Some(*limit))?;
        evidence.right += usize::from(failure.is_none());
        evidence.without_crash += usize::from(failure != Some(Kind::Crash));
        if failure.is_some_and(Kind::is_costly) {
            (*limit, hangs) = (process.checker.limits.cpu_seconds / 8.0, hangs + 1);
        } else {
            times.push(seen.seconds);
        }
        if !seen.output.is_empty() && failure != Some(Kind::OutputLimit) {
            outputs.insert(seen.output);
        }
        if hangs == 2 {
            evidence.without_crash = probes.len();
            break;
        }
    }
    if process.convention == Convention::Stdio
        && outputs.is_empty()
        && evidence.without_crash < probes.len()
    {
        let (_, unfed) =
            run(process, &Case::new(String::new(), Vec::new(), Vec::new()), Some(*limit))?;
        evidence.crashes_on_input = unfed != Some(Kind::Crash);
    }
    evidence.different_outputs = outputs.len();
    evidence.wrote_file = !outputs.is_empty() && process.convention.sink() != Sink::Stdout;
    // The median, as the first run also pays for cold caches.
    times.sort_by(f64::total_cmp);
    Ok((evidence, times.get(times.len() / 2).copied().unwrap_or(0.0)))
}
