//! Shows a C or C++ program's misuse of memory, by running a hostile build beside the plain one.

use std::collections::HashSet;

use anyhow::Result;

use super::Process;
use crate::assignment::LARGE_INPUT;
use crate::calls::answer;
use crate::check::Source;
use crate::check::subject::{Misuse, Observation};
use crate::parallel;
use crate::result::Kind;
use crate::submission::Start;
use crate::submission::{self, Flavour, Program};
use crate::suite::Case;
use crate::text::{self, pattern};

pub const STEADY: &str = "The program misuses memory, so its output may differ from run to run. It was marked as built with a fixed first value for every local variable.";
const NO_SANITIZER: &str = "Memory errors were not looked for: the compiler's sanitizers (libasan and libubsan) do not work for this program on this machine.";

const SMALL_CASES: usize = 300;
const LARGE_CASES: usize = 12;
const TRIAL_CASES: usize = 24;
const CASES_AT_ONCE: usize = 12;
/// The survey ends after this many misuses, or waits for a limit, or seconds of the two builds' time.
const ENOUGH: (usize, usize, f64) = (40, 3, 6.0);
/// How much slower a hostile build may be.
const SLOWDOWN: f64 = 5.0;
const SHORTEST_LIMIT: f64 = 0.1;
/// The sanitizer takes more stack and memory than the program would.
const OWN_DOING: &[&str] = &["stack-overflow", "allocator", "requested", "out", "out-of-memory"];

#[derive(Default)]
pub struct Exposure<'a> {
    /// The builds beside the one that is marked, the hostile one first.
    rivals: Vec<Process<'a>>,
    pub found: Vec<(&'a Case, Misuse)>,
}

pub fn applies_to(process: &Process) -> bool {
    let recipe = process.running.launch().recipe.as_ref();
    process.running.program.has_flavours && recipe.is_none_or(|it| it.language.profile().uses_cc)
}

/// One case in both builds.
#[derive(Default)]
struct Trial {
    misuse: Option<Misuse>,
    was_stopped: bool,
    /// Whether the hostile build did not end in order, where the plain one did.
    is_unfit: bool,
    seconds: f64,
}

impl<'a> Exposure<'a> {
    /// Also returns a note, if something could not be looked for.
    pub fn survey(
        plain: &Process<'a>,
        hostile: Option<Process<'a>>,
    ) -> Result<(Self, Option<String>)> {
        let Some(mut hostile) = hostile else {
            return Ok((Self::default(), Some(NO_SANITIZER.into())));
        };
        hostile.running.stderr_part = 16 << 10;
        let (mut found, mut is_unfit) = (Vec::new(), true);
        let (large, small): (Vec<_>, Vec<_>) =
            plain.checker.fixed_cases(false).into_iter().partition(|it| it.bulk().0);
        for cases in [sample(small, SMALL_CASES), sample(large, LARGE_CASES)] {
            let (mut stops, mut seconds) = (0, 0.0);
            let at_once = if cases.len() > LARGE_CASES { CASES_AT_ONCE } else { 2 };
            for batch in cases.chunks(at_once) {
                if found.iter().filter(|it| is_grave(it)).count() >= ENOUGH.0
                    || stops >= ENOUGH.1
                    || seconds >= ENOUGH.2
                {
                    break;
                }
                let trials =
                    parallel::map(batch, plain.checker.jobs, |it| compare(plain, &hostile, it));
                for (case, trial) in batch.iter().zip(trials) {
                    let trial = trial?;
                    is_unfit &= trial.is_unfit;
                    (stops, seconds) =
                        (stops + usize::from(trial.was_stopped), seconds + trial.seconds);
                    found.extend(trial.misuse.map(|misuse| (*case, misuse)));
                }
            }
        }
        let note =
            (is_unfit || !hostile.running.launch().is_sanitized).then(|| NO_SANITIZER.into());
        Ok((Self { rivals: vec![hostile], found }, note))
    }

    /// What stray memory holds must not decide the mark. Some programs get by with zeros there, and
    /// some with anything else, so the kinder of the two counts.
    pub fn steady_build(
        &self,
        plain: &Process,
        (request, site): Source,
    ) -> Result<Option<Program>> {
        let mut best = None::<(usize, Program)>;
        for flavour in [Flavour::Zeroed, Flavour::Patterned]
            .into_iter()
            .filter(|_| self.found.iter().any(is_grave))
        {
            let Some(program) = submission::in_flavour(request, site, flavour) else { continue };
            let failures = failures(plain, &program)?;
            if best.as_ref().is_none_or(|(fewest, _)| failures < *fewest) {
                best = Some((failures, program));
            }
            if failures == 0 {
                break;
            }
        }
        Ok(best.map(|(_, program)| program))
    }

    pub fn add_rival(&mut self, rival: Process<'a>) {
        self.rivals.push(rival);
    }

    pub fn misuse(&self, case: &Case, marked: &Observation) -> Result<Option<Misuse>> {
        for rival in &self.rivals {
            let seen = rival.see(case, Start::Warm, Some(SLOWDOWN * limit(rival, case)))?;
            if let Some(misuse) = reported(&seen) {
                return Ok(Some(misuse));
            } else if differs(&seen, marked) && rival.checker.judge(case, &seen)?.is_some() {
                return Ok(Some(Misuse::Unset(seen.output)));
            }
        }
        Ok(None)
    }
}

/// Of a few small cases, in another build of the plain program.
fn failures(plain: &Process, program: &Program) -> Result<usize> {
    let Some(other) = plain.sibling(program) else { return Ok(usize::MAX) };
    let mut small = plain.checker.fixed_cases(false);
    small.retain(|case| !case.bulk().0);
    let fails = |case: &&Case| {
        Ok(usize::from(other.try_case(case, Start::Warm, Some(limit(plain, case)))?.1.is_some()))
    };
    parallel::map(&sample(small, TRIAL_CASES), plain.checker.jobs, fails).into_iter().sum()
}

/// The extremes of size, which overrun arrays, and then others from all over the suite.
fn sample(mut cases: Vec<&Case>, size: usize) -> Vec<&Case> {
    let mut places = Vec::from_iter(0..cases.len());
    places.sort_by_key(|place| place.reverse_bits());
    let spread = Vec::from_iter(places.into_iter().map(|place| cases[place]));
    let measures: [fn(&Case) -> usize; 5] = [
        |case| usize::MAX - case.input.len(),
        |case| text::lines(&case.input).count(),
        |case| text::lines(&case.input).map(<[u8]>::len).max().unwrap_or(0),
        |case| case.input.split(u8::is_ascii_whitespace).map(<[u8]>::len).max().unwrap_or(0),
        |case| case.expected.len(),
    ];
    let mut chosen = Vec::new();
    for measure in measures {
        cases.sort_by_cached_key(|case| measure(case));
        chosen.extend(cases.iter().rev().take(size.div_ceil(20)));
    }
    let mut seen = HashSet::new();
    chosen.into_iter().chain(spread).filter(|case| seen.insert(&case.input)).take(size).collect()
}

/// For the plain build. A case that takes longer is left to the check proper.
fn limit(process: &Process, case: &Case) -> f64 {
    match case.input.len() < LARGE_INPUT {
        true => SHORTEST_LIMIT.max(4.0 * process.easy_seconds),
        false => process.checker.limits.cpu_seconds / SLOWDOWN,
    }
}

fn compare(plain: &Process, hostile: &Process, case: &Case) -> Result<Trial> {
    let seconds = limit(plain, case);
    let start = if case.input.len() < LARGE_INPUT { Start::Warm } else { Start::Fresh };
    let is_stopped = |seen: &Observation| seen.failure.is_some_and(Kind::is_costly);
    let (usual, failure) = plain.try_case(case, start, Some(seconds))?;
    if is_stopped(&usual) {
        return Ok(Trial { was_stopped: true, seconds: usual.seconds, ..Trial::default() });
    }
    let see_hostile = || hostile.see(case, start, Some(SLOWDOWN * seconds));
    let harsh = see_hostile()?;
    let mut misuse = reported(&harsh);
    let is_unfit = misuse.is_none() && usual.failure.is_none() && harsh.failure.is_some();
    if misuse.is_none()
        && differs(&harsh, &usual)
        && match (failure.is_some(), plain.checker.judge(case, &harsh)?.is_some()) {
            // Chance decides how far a failed dialogue gets.
            (true, true) => !plain.checker.is_dialogue(),
            (fails, fails_harsh) => fails || fails_harsh,
        }
        // Otherwise it is chance that makes the difference, and not the build.
        && see_hostile()?.output == harsh.output
        && differs(&harsh, &plain.see(case, start, Some(seconds))?)
    {
        misuse = Some(Misuse::Unset(failure.map_or(&harsh, |_| &usual).output.clone()));
    }
    let (was_stopped, seconds) = (is_stopped(&harsh), usual.seconds + harsh.seconds);
    Ok(Trial { misuse, was_stopped, is_unfit, seconds })
}

/// A run that did not come to its end differs only if what it wrote until then does.
fn differs(rival: &Observation, marked: &Observation) -> bool {
    match rival.failure {
        Some(_) => {
            !marked.output.starts_with(answer::split_at_stop(&rival.output).0)
                && marked.failure.is_none()
        }
        None => rival.output != marked.output,
    }
}

/// A leak has no bearing on an answer.
fn is_grave((_, misuse): &(&Case, Misuse)) -> bool {
    !matches!(misuse, Misuse::Leak)
}

fn reported(seen: &Observation) -> Option<Misuse> {
    let report = pattern!(
        r"==ERROR: AddressSanitizer: (?:attempting )?([\w-]+)|: runtime error: (index -?\d+ out of bounds)"
    );
    let found = report.captures(&seen.stderr).filter(|_| seen.failure.is_some())?;
    let name = found.get(1).or(found.get(2))?.as_str();
    (!OWN_DOING.contains(&name))
        .then(|| if name == "memory-leak" { Misuse::Leak } else { Misuse::Stray(name.into()) })
}
