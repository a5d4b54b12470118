//! Which of a submission's programs is graded: the one that does best.

use std::cmp::Reverse;

use anyhow::Result;

use super::Process;
use super::probe::{self, Probed};
use crate::assignment::LARGE_INPUT;
use crate::parallel;
use crate::result::Kind;
use crate::submission::Start;
use crate::suite::Case;
use crate::text::{count, printable};

/// For programs whose every run takes a fresh runtime or a wrapper.
const SMALL_SAMPLE: usize = 300;
/// A trial ends once this many runs were stopped at a limit.
const MAX_STOPS: usize = 6;
const CASES_AT_ONCE: usize = 8;
const NAMES_SHOWN: usize = 5;

pub struct Choice {
    pub probed: Probed,
    /// Which program was graded and why, if there was another.
    pub note: Option<String>,
}

#[derive(Clone, Copy, Default)]
struct Trial {
    run: usize,
    passed: usize,
}

impl Trial {
    fn beats(self, other: Self) -> bool {
        self.passed * other.run > other.passed * self.run
    }
}

/// Leaves the process set to the best launch and convention.
pub fn choose(process: &mut Process) -> Result<Choice> {
    let mut programs = probe::each_program(process)?;
    let is_contest = programs.iter().filter(|probed| probed.answers()).count() > 1;
    let choice = if is_contest {
        programs.retain(Probed::answers);
        programs.sort_by_key(|probed| Reverse(probed.evidence.right));
        by_trial(process, &programs)?
    } else {
        by_probes(process, &programs)
    };
    choice.probed.apply(process);
    tracing::info!(
        program = process.running.launch().description,
        note = choice.note,
        "chose a program"
    );
    Ok(choice)
}

fn name(process: &Process, probed: &Probed) -> String {
    printable(&process.running.program.launches[probed.launch].name)
}

fn listed(mut names: Vec<String>) -> String {
    let mut seen = std::collections::HashSet::new();
    names.retain(|name| seen.insert(name.clone()));
    if names.len() > NAMES_SHOWN {
        names.splice(NAMES_SHOWN.., ["and more".into()]);
    }
    names.join(", ")
}

/// At most one program answers, so the probes are enough.
fn by_probes(process: &Process, programs: &[Probed]) -> Choice {
    let better = |best: Probed, other: &Probed| if other.beats(&best) { *other } else { best };
    let probed = programs.iter().fold(programs[0], better);
    let graded = name(process, &probed);
    // A module that does nothing when it is run is no other program.
    let others = programs.iter().filter(|other| !other.is_inert).map(|other| name(process, other));
    let others = listed(others.filter(|other| *other != graded).collect());
    let why = match probed.answers() {
        true => "only it answers a few easy cases",
        false => "none answers a few easy cases, and it is the likeliest",
    };
    let note = format!(
        "{graded} was graded, as {why}. Other entry points: {others}. --main names another."
    );
    Choice { probed, note: (!others.is_empty()).then_some(note) }
}

/// Two versions of a program often agree on the probes, and differ on one case in a thousand.
fn by_trial(process: &mut Process, programs: &[Probed]) -> Result<Choice> {
    let is_quick = |probed: &Probed| {
        let launch = &process.running.program.launches[probed.launch];
        launch.warm.is_some() || !launch.is_wrapper && launch.overhead == 0
    };
    let size = if programs.iter().all(is_quick) { usize::MAX } else { SMALL_SAMPLE };
    let cases = sample(&process.checker.suite.cases, size);
    let (mut trials, mut best) = (Vec::<Trial>::new(), 0);
    for probed in programs {
        if trials.get(best).is_some_and(|trial| trial.passed == cases.len()) {
            break;
        }
        probed.apply(process);
        let trial = try_out(process, &cases)?;
        if trials.get(best).is_some_and(|&other| trial.beats(other)) {
            best = trials.len();
        }
        trials.push(trial);
    }
    Ok(Choice { probed: programs[best], note: account_of_trials(process, programs, &trials, best) })
}

fn account_of_trials(
    process: &Process,
    programs: &[Probed],
    trials: &[Trial],
    best: usize,
) -> Option<String> {
    let (graded, Trial { run, passed }) = (name(process, &programs[best]), trials[best]);
    let result = format!("it passed {passed} of {}", count(run, "trial case"));
    let others = programs.iter().enumerate().filter(|(_, other)| name(process, other) != graded);
    let with_result = |(index, other): (usize, &Probed)| {
        let result = trials.get(index).map(|trial| format!(" ({} of {})", trial.passed, trial.run));
        name(process, other) + &result.unwrap_or_default()
    };
    let others = listed(others.map(with_result).collect());
    if !others.is_empty() {
        return Some(format!(
            "Of several programs, {graded} was graded: {result}, and no other did better. Not graded: {others}. --main names another."
        ));
    }
    let first = printable(&process.running.program.launches[programs[0].launch].description);
    (best > 0).then(|| {
        format!("Another build of {graded} was graded, as {result}, more than the first ({first}).")
    })
}

/// In an order whose every beginning is a fair sample, but with the large cases last.
fn sample(cases: &[Case], size: usize) -> Vec<&Case> {
    let mut order: Vec<usize> = (0..cases.len()).collect();
    order.sort_by_key(|index| index.reverse_bits());
    let mut sample: Vec<&Case> = order.into_iter().take(size).map(|index| &cases[index]).collect();
    sample.sort_by_key(|case| case.input.len() >= LARGE_INPUT);
    sample
}

fn try_out(process: &Process, cases: &[&Case]) -> Result<Trial> {
    let short = (process.checker.limits.cpu_seconds / 8.0).max(8.0 * process.easy_seconds);
    let failure = |case: &&Case| {
        let run = match case.input.len() >= LARGE_INPUT {
            true => process.try_case(case, Start::Fresh, None),
            false => process.try_case(case, Start::Warm, Some(short)),
        };
        run.map(|(_, failure)| failure)
    };
    let (mut trial, mut stops) = (Trial::default(), 0);
    for chunk in cases.chunks(CASES_AT_ONCE) {
        for failure in parallel::map(chunk, process.checker.jobs, failure) {
            let failure = failure?;
            trial.run += 1;
            trial.passed += usize::from(failure.is_none());
            stops += usize::from(failure.is_some_and(Kind::is_costly));
        }
        if stops >= MAX_STOPS {
            break;
        }
    }
    Ok(trial)
}
