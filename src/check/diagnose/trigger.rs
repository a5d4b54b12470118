//! The one or two features of a minimal input that best separate failing runs from passing ones.

use super::Diagnosis;
use crate::assignment::Assignment;
use crate::assignment::rubric::{Rubric, Tier};
use crate::assignment::trace::{Fact, Trace};
use crate::check::pattern::{Feature, Pattern};
use crate::check::runs::{Mode, Run, RunId};
use crate::parallel;
use crate::suite::Case;

/// As if every trigger had this many runs that fail at the usual rate, so that a few prove little.
const PRIOR: f64 = 4.0;
/// What a step of shrinking weighs beside a case of its own.
const TRIAL: f64 = 0.15;
/// Past this share of failures, no feature is to blame.
const ALL_FAIL: f64 = 0.97;
const SHARP: f64 = 0.6;
/// From this lift on, a rule has a part in a fault.
const BOUND_UP: f64 = 0.25;
/// How much better a narrower trigger has to separate: one that is no whole rule, and one of two features.
const DETAIL: f64 = 0.8;
const PAIR: f64 = 0.65;
/// The minimal input would not exercise a special rule unless the fault needed it.
const TIERS: [f64; 3] = [0.85, 0.93, 1.0];
/// An input that could not be shrunk has many features, and only the best are paired.
const PAIRED: usize = 14;
/// Taking a feature out can bring another in, so it is done again, but not for ever.
const ROUNDS: usize = 6;

/// The case without any of the triggers, and with as many other features as can be kept.
pub fn take_out(assignment: &dyn Assignment, case: &Case, triggers: &[Pattern]) -> Option<Case> {
    let attempt = |which: usize| {
        let mut steered: Option<Case> = None;
        for _ in 0..ROUNDS {
            let now = steered.as_ref().unwrap_or(case);
            let held = triggers.iter().filter(|trigger| trigger.is_in(now.trace(assignment)));
            let unwanted = held.map(|trigger| trigger.0.get(which).or(trigger.0.first()));
            let unwanted: Vec<&Feature> = unwanted.collect::<Option<_>>()?;
            if unwanted.is_empty() {
                return steered;
            }
            let count = |trace: &Trace| unwanted.iter().filter(|it| it.is_in(trace)).count();
            let input = assignment.without(str::from_utf8(&now.input).ok()?, &count)?;
            let is_new = !input.is_empty() && input.as_bytes() != now.input;
            steered = Some(Case::graded(assignment, &input).filter(|_| is_new)?);
        }
        None
    };
    let held = triggers.iter().filter(|trigger| trigger.is_in(case.trace(assignment)));
    let ways = held.map(|trigger| trigger.0.len()).max()?;
    let kept =
        |case: &Case| case.trace(assignment).map(|trace| (trace.shown.len(), case.input.len()));
    (0..ways).filter_map(attempt).max_by_key(kept)
}

/// One run, as it bears on a trigger.
#[derive(Clone, Copy)]
pub struct Sample<'t> {
    pub failed: bool,
    pub trace: &'t Trace,
    weight: f64,
}

impl<'t> Sample<'t> {
    pub fn new(run: &Run, trace: &'t Trace, failed: bool) -> Self {
        Self {
            failed,
            trace,
            weight: if matches!(run.mode, Mode::Within(_)) { TRIAL } else { 1.0 },
        }
    }
}

/// The weight of the samples that failed, and of all.
fn tally<'s>(samples: impl Iterator<Item = &'s Sample<'s>>) -> (f64, f64) {
    samples.fold((0.0, 0.0), |(failed, all), sample| {
        (failed + if sample.failed { sample.weight } else { 0.0 }, all + sample.weight)
    })
}

/// Possible triggers, and the runs that bear on them.
pub struct Candidates<'a> {
    rubric: Rubric<'a>,
    samples: Vec<Sample<'a>>,
    /// The share of all samples that fail, mostly through faults that are not found yet.
    usual: f64,
    /// Each with the samples that have it, the best first.
    features: Vec<(Feature, Vec<bool>)>,
}

impl<'a> Candidates<'a> {
    /// From the features of a minimal failure. A run that holds a known trigger says nothing.
    pub fn of_failure(diagnosis: &'a Diagnosis, minimal: RunId, known: &[Pattern]) -> Self {
        let (runs, failure) = (&diagnosis.runs, &diagnosis.runs.all[minimal]);
        let ids = Vec::from_iter((0..runs.all.len()).filter(|&id| diagnosis.is_evidence(id)));
        let samples = parallel::map(&ids, runs.checker.jobs, |&id| {
            let (run, trace) = (&runs.all[id], runs.trace(id)?);
            // Any run that ends speaks against a hang.
            let passed = diagnosis.is_predicted[id] || failure.is_costly() && !run.is_costly();
            let is_clear = || !known.iter().any(|it| !it.0.is_empty() && it.is_in(Some(trace)));
            ((passed || run.fails_like(failure)) && is_clear())
                .then(|| Sample::new(run, trace, !passed))
        });
        let (traces, samples) =
            (Vec::from_iter(runs.trace(minimal)), samples.into_iter().flatten());
        Self::shared(runs.checker.assignment.rubric(), &traces, samples.collect())
    }

    /// From the features that all these traces have.
    pub fn shared(rubric: Rubric<'a>, traces: &[&Trace], samples: Vec<Sample<'a>>) -> Self {
        let (failed, all) = tally(samples.iter());
        let mut candidates =
            Self { rubric, samples, usual: failed / all.max(TRIAL), features: Vec::new() };
        let mut ranked: Vec<(f64, (Feature, Vec<bool>))> = Vec::new();
        for feature in traces.iter().flat_map(|trace| Pattern::of(Some(trace)).0) {
            let is_new = ranked.iter().all(|(_, (known, _))| *known != feature);
            if is_new && traces.iter().all(|trace| feature.is_in(trace)) {
                let holders = candidates.samples.iter().map(|sample| feature.is_in(sample.trace));
                let entry = (feature, holders.collect());
                ranked.push((candidates.merit(&[&entry]), entry));
            }
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        candidates.features = ranked.into_iter().map(|(_, entry)| entry).collect();
        candidates
    }

    /// How far these samples fail more than is usual: from 0 for no more, to 1 for always.
    pub fn lift(&self, is_counted: impl Fn(usize, &Sample) -> bool) -> f64 {
        let counted =
            self.samples.iter().enumerate().filter(|(at, sample)| is_counted(*at, sample));
        let (failed, all) = tally(counted.map(|(_, sample)| sample));
        ((failed - self.usual * all) / (all + PRIOR) / (1.0 - self.usual).max(0.01)).max(0.0)
    }

    fn lift_of(&self, chosen: &[&(Feature, Vec<bool>)]) -> f64 {
        self.lift(|at, _| chosen.iter().all(|(_, holders)| holders[at]))
    }

    /// The lift, less what narrowness costs.
    fn merit(&self, chosen: &[&(Feature, Vec<bool>)]) -> f64 {
        let tier = |feature: Feature| {
            self.rubric.rule(feature.rule()).map_or(Tier::Ordinary, |it| it.tier)
        };
        let is_detail =
            |feature| matches!(feature, Feature::Fact(Fact { detail, .. }) if !detail.is_empty());
        let tier = chosen.iter().map(|it| tier(it.0)).max().unwrap_or(Tier::Special);
        let details = chosen.iter().filter(|it| is_detail(it.0)).count();
        let narrowness = DETAIL.powi(details as i32) * PAIR.powi(chosen.len() as i32 - 1);
        (self.lift_of(chosen) + 1e-6) * TIERS[tier as usize] * narrowness
    }

    pub fn best(&self) -> Pattern {
        let ranked = &self.features[..self.features.len().min(PAIRED)];
        let pairs =
            (0..ranked.len()).flat_map(|b| (0..b).map(move |a| vec![&ranked[a], &ranked[b]]));
        let all = ranked.first().map(|single| vec![single]).into_iter().chain(pairs);
        let merits = all.map(|chosen| (self.merit(&chosen), chosen));
        let best = merits.reduce(|a, b| if b.0 > a.0 { b } else { a });
        let best = best.filter(|(merit, _)| self.usual < ALL_FAIL || *merit > 0.5);
        Pattern(
            best.into_iter().flat_map(|(_, chosen)| chosen).map(|(feature, _)| *feature).collect(),
        )
    }

    pub fn is_sharp(&self, trigger: &Pattern) -> bool {
        trigger.0.len() < 2 && self.lift(|_, sample| trigger.is_in(Some(sample.trace))) >= SHARP
    }

    /// The most specific rule of the trigger. A fault that needs a large input is one of size,
    /// whichever rule it then shows in.
    pub fn blame(&self, trigger: &Pattern) -> Option<&'static str> {
        let weight = |feature: &Feature| match (feature, self.rubric.rule(feature.rule())?.tier) {
            (Feature::Size(size), _) => Some(if size.amount >= 2 * size.notable { 6 } else { 3 }),
            (_, tier) => Some(2 * tier as u8),
        };
        let ruled = |feature: &Feature| weight(feature).is_some();
        if trigger.0.is_empty() {
            return self
                .rubric
                .rules
                .first()
                .filter(|rule| rule.tier == Tier::Basic)
                .map(|it| it.name);
        }
        // A teacher's rules need not cover every input, so one must go with the trigger to be blamed.
        let goes_with_trigger = |entry: &&(Feature, Vec<bool>)| {
            let failures = self
                .samples
                .iter()
                .zip(&entry.1)
                .filter(|(it, _)| it.failed && trigger.is_in(Some(it.trace)));
            let (with, all) =
                failures.fold((0, 0), |(with, all), (_, &has)| (with + usize::from(has), all + 1));
            let lift = self.lift_of(&[entry]);
            lift >= BOUND_UP
                || lift > 0.0 && 10 * with >= 9 * all
                || self.rubric.rules[0].tier == Tier::Basic
        };
        let best =
            self.features.iter().filter(|it| ruled(&it.0)).find(goes_with_trigger).map(|it| it.0);
        // A feature that several rules share stands for the likeliest of them.
        let suspects = trigger.0.iter().filter_map(|it| if ruled(it) { Some(*it) } else { best });
        suspects.rev().max_by_key(weight).map(Feature::rule)
    }
}
