//! Finds out, from a few easy cases, how each of a submission's programs is started and does its I/O.

use std::collections::HashSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Process;
use crate::check::subject::Observation;
use crate::harness::Convention;
use crate::result::Kind;
use crate::sandbox::Sink;
use crate::submission::Start;
use crate::suite::Case;

const FILE_SINKS: [Sink; 2] = [Sink::NewFile, Sink::EmptyFile];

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

/// Compared field by field: most right answers win, then any output.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Evidence {
    pub right: usize,
    /// A usage message is the same whatever the input.
    different_outputs: usize,
    wrote_file: bool,
    /// It crashes on standard input, but not for want of an argument: with no input it does not.
    crashes_on_input: bool,
    /// A hang at least got as far as the input; a crash may be for want of an argument.
    without_crash: usize,
}

/// The best way found to run one program.
#[derive(Clone, Copy)]
pub struct Probed {
    pub launch: usize,
    pub evidence: Evidence,
    /// Whether it neither wrote anything nor crashed.
    pub is_inert: bool,
    reads_nothing: bool,
    convention: Convention,
    /// The time that a run which ends takes.
    seconds: f64,
}

impl Probed {
    pub fn apply(&self, process: &mut Process) {
        process.choose(self.launch, self.convention);
        process.easy_seconds = self.seconds;
    }

    /// Whether it is an attempt at the assignment: it writes a right answer, or one that depends on the input.
    pub fn answers(&self) -> bool {
        match self.evidence.right {
            0 => self.evidence.different_outputs > 1 && !self.reads_nothing,
            _ => self.evidence.different_outputs > 0,
        }
    }

    /// Between programs, a fixed text or a crash is no better than the likelier program's silence,
    /// unless that one does nothing at all.
    pub fn beats(&self, other: &Self) -> bool {
        let merit = |one: &Self| (one.answers(), one.evidence.right, !one.is_inert);
        merit(self) > merit(other)
    }

    /// `detected`, `given` or `no-evidence`.
    pub fn io_source(&self, process: &Process) -> &'static str {
        let Evidence { right, different_outputs, crashes_on_input, .. } = self.evidence;
        match conventions(process) {
            (_, true) => "given",
            _ if right + different_outputs > 0 || crashes_on_input => "detected",
            _ => "no-evidence",
        }
    }
}

/// One result for each build of each program, the likeliest first.
pub fn each_program(process: &mut Process) -> Result<Vec<Probed>> {
    let mut probes = process.checker.suite.probes(process.checker.assignment)?;
    // A program that never gets its input is silent too.
    let says_something = |case: &Case| !process.checker.is_silent(case.expected.trim_ascii());
    if probes.iter().any(says_something) {
        probes.retain(says_something);
    }
    let (launches, full) = (&process.running.program.launches, process.checker.limits.cpu_seconds);
    let (mut seen, mut programs) = (HashSet::new(), Vec::<Probed>::new());
    let builds: Vec<_> = launches.iter().map(|launch| (&launch.name, &launch.argv[0])).collect();
    for build in builds.iter().filter(|build| seen.insert(**build)) {
        let ways: Vec<usize> = (0..builds.len()).filter(|&way| builds[way] == *build).collect();
        // Once a program has answered, we know how long that takes.
        let known = programs.iter().find(|probed| probed.evidence.right == probes.len());
        let limit = known.map_or(full, |probed| (full / 4.0).max(8.0 * probed.seconds));
        programs.extend(best_way(process, &ways, &probes, limit)?);
    }
    Ok(programs)
}

fn best_way(
    process: &mut Process,
    ways: &[usize],
    probes: &[Case],
    first_limit: f64,
) -> Result<Option<Probed>> {
    let (conventions, _) = conventions(process);
    let (mut best, mut limit) = (None::<Probed>, first_limit);
    for &launch in ways {
        for &convention in &conventions {
            process.choose(launch, convention);
            let (evidence, seconds) = probe(process, probes, &mut limit)?;
            tracing::debug!(launch, ?convention, evidence.right, "probed");
            if best.is_none_or(|other| evidence > other.evidence) {
                let is_inert = evidence.different_outputs == 0
                    && evidence.without_crash == probes.len()
                    && !evidence.crashes_on_input
                    && limit == first_limit;
                let reads_nothing = process.running.launch().reads_nothing;
                best =
                    Some(Probed { launch, evidence, is_inert, reads_nothing, convention, seconds });
            }
            if evidence.right == probes.len() {
                return Ok(best);
            }
        }
    }
    let hung = best.as_mut().filter(|best| best.evidence.right == 0 && limit < first_limit);
    if let Some((best, &convention)) = hung.zip(conventions.get(1)) {
        // It may hang for want of arguments, and be too slow a starter for the shortened limit.
        process.choose(ways[0], convention);
        let seen = process.see(&probes[0], Start::Plain, None)?;
        if !seen.output.is_empty() && failure_of_guess(process, &probes[0], &seen).is_none() {
            let evidence = Evidence { right: 1, different_outputs: 1, ..best.evidence };
            *best = Probed {
                launch: ways[0],
                evidence,
                is_inert: false,
                convention,
                seconds: seen.seconds,
                ..*best
            };
        }
    }
    Ok(best)
}

/// The conventions to try, and whether the user has settled which it is.
fn conventions(process: &Process) -> (Vec<Convention>, bool) {
    if let Some(names) = process.checker.assignment.file_names() {
        return (vec![Convention::of_files(names.input.is_some(), names.output.is_some())], true);
    } else if process.checker.own_io().is_some() {
        return (vec![Convention::Stdio], true);
    }
    let (input, output) = Convention::placeholders(&process.running.program.launches[0].argv);
    let files = FILE_SINKS.map(Convention::Files).to_vec();
    match (input, output, process.checker.io) {
        (true, true, _) | (false, false, Io::Files) => (files, true),
        (true, false, _) | (false, false, Io::InputFile) => (vec![Convention::InputFile], true),
        (false, true, _) => (FILE_SINKS.map(Convention::OutputFile).to_vec(), true),
        (false, false, Io::Stdio) => (vec![Convention::Stdio], true),
        (false, false, Io::Auto) => {
            ([vec![Convention::Stdio], files, vec![Convention::InputFile]].concat(), false)
        }
    }
}

/// An output that the assignment's checker cannot take is no right one. If the guess is right all the
/// same, the check proper tells of that.
fn failure_of_guess(process: &Process, case: &Case, seen: &Observation) -> Option<Kind> {
    process.judge(case, Start::Warm, seen).unwrap_or(Some(Kind::WrongOutput))
}

/// Also returns the time that a run which ends takes. After a hang, `limit` is shortened.
fn probe(process: &Process, probes: &[Case], limit: &mut f64) -> Result<(Evidence, f64)> {
    let (mut evidence, mut outputs, mut hangs, mut times) =
        (Evidence::default(), HashSet::new(), 0, Vec::new());
    let nothing = Case::new(String::new(), Vec::new(), Vec::new());
    let is_guess = process.convention != Convention::Stdio && !conventions(process).1;
    let mut unfed = None;
    for case in probes {
        let mut seen = process.see(case, Start::Warm, Some(*limit))?;
        if is_guess && unfed.is_none() && seen.failure.is_none() && !seen.output.is_empty() {
            unfed = Some(process.see(&nothing, Start::Warm, Some(*limit / 8.0))?.output);
        }
        // What it writes without an input does not show that it has found this one.
        let is_unread =
            process.convention.sink() == Sink::Stdout && unfed.as_ref() == Some(&seen.output);
        let failure = match is_unread || is_guess && seen.output.is_empty() {
            true => {
                seen.output.clear();
                seen.failure.or(Some(seen.if_wrong))
            }
            false => failure_of_guess(process, case, &seen),
        };
        evidence.right += usize::from(failure.is_none());
        evidence.without_crash += usize::from(failure != Some(Kind::Crash));
        if failure.is_some_and(Kind::is_costly) {
            (*limit, hangs) = (process.checker.limits.cpu_seconds / 8.0, hangs + 1);
        } else {
            times.push(seen.seconds);
        }
        if !process.checker.is_silent(&seen.output) && failure != Some(Kind::OutputLimit) {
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
        let unfed = process.see(&nothing, Start::Warm, Some(*limit))?;
        evidence.crashes_on_input = unfed.failure.filter(|it| *it == Kind::Crash).is_none();
    }
    evidence.different_outputs = outputs.len();
    evidence.wrote_file = !outputs.is_empty() && process.convention.sink() != Sink::Stdout;
    // The median, as the first run also pays for cold caches.
    times.sort_by(f64::total_cmp);
    Ok((evidence, times.get(times.len() / 2).copied().unwrap_or(0.0)))
}
