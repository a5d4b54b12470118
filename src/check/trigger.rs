//! The one or two features of a minimal input that best separate failing runs from passing ones.

use std::fmt;

use super::runs::{RunId, Runs};
use crate::assignment::Assignment;
use crate::assignment::rubric::{Rubric, Tier, group_of};
use crate::assignment::trace::{Fact, Size, Trace};
use crate::suite::Case;

/// As if this many passing runs held every trigger, so that a few failures prove little.
const PRIOR: f64 = 2.0;
/// How much better a narrower trigger has to separate: one with a detail, and one of two features.
const DETAIL: f64 = 0.92;
const PAIR: f64 = 0.8;
/// The minimal input would not exercise a special rule unless the fault needed it.
const TIERS: [f64; 3] = [0.85, 0.93, 1.0];
/// An input that could not be shrunk has many features, and only the best are paired.
const PAIRED: usize = 14;
/// Taking a feature out can bring another in, so it is done again, but not for ever.
const ROUNDS: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Feature {
    Fact(Fact),
    /// At least this size.
    Size(Size),
}

impl Feature {
    fn all(trace: &Trace) -> impl Iterator<Item = Self> + '_ {
        let facts = trace.facts.iter().filter(|fact| {
            group_of(fact.rule) != "size" || !trace.sizes.iter().any(|size| size.rule == fact.rule)
        });
        let sizes = trace.sizes.iter().filter(|size| size.amount >= size.notable);
        sizes.map(|&size| Self::Size(size)).chain(facts.map(|&fact| Self::Fact(fact)))
    }

    fn is_in(self, trace: &Trace) -> bool {
        match self {
            Self::Fact(fact) => trace.facts.contains(&fact),
            Self::Size(least) => trace
                .sizes
                .iter()
                .any(|size| size.unit == least.unit && size.amount >= least.amount),
        }
    }

    fn rule(self) -> &'static str {
        match self {
            Self::Fact(Fact { rule, .. }) | Self::Size(Size { rule, .. }) => rule,
        }
    }
}

/// An input holds a trigger if it has all its features; every input holds the empty one.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Trigger(Vec<Feature>);

impl Trigger {
    pub fn of_rule(rule: &'static str) -> Self {
        Self(vec![Feature::Fact(Fact { rule, detail: "" })])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_in(&self, trace: Option<&Trace>) -> bool {
        self.0.iter().all(|feature| trace.is_some_and(|trace| feature.is_in(trace)))
    }

    pub fn size(&self) -> Option<Size> {
        self.0.iter().find_map(|feature| match feature {
            Feature::Size(size) => Some(*size),
            Feature::Fact(_) => None,
        })
    }

    /// Whether nearly every input holds it, so that there is no steering around it.
    pub fn is_basic(&self, rubric: Rubric) -> bool {
        let tier = |feature: &Feature| rubric.rule(feature.rule()).map(|rule| rule.tier);
        self.0.iter().all(|feature| tier(feature).is_some_and(|tier| tier < Tier::Special))
    }
}

impl fmt::Display for Trigger {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = |feature: &Feature| match feature {
            Feature::Size(size) => format!("{} {} or more", size.amount, size.unit),
            Feature::Fact(Fact { rule, detail: "" }) => (*rule).into(),
            Feature::Fact(Fact { rule: "", detail }) => (*detail).into(),
            Feature::Fact(Fact { rule, detail }) => format!("{rule} ({detail})"),
        };
        let names: Vec<String> = self.0.iter().map(name).collect();
        out.write_str(&if names.is_empty() { "any input".into() } else { names.join(" with ") })
    }
}

/// The case without any of the triggers, and with as many other features as can be kept.
pub fn take_out(assignment: &dyn Assignment, case: &Case, triggers: &[&Trigger]) -> Option<Case> {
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

/// Possible triggers, and the runs that bear on them.
pub struct Candidates<'a> {
    rubric: Rubric<'a>,
    features: Vec<Feature>,
    /// For each run: whether it failed, and which of the features it has.
    runs: Vec<(bool, Vec<bool>)>,
}

impl<'a> Candidates<'a> {
    /// From the features of a minimal failure. A run that holds a known trigger says nothing.
    pub fn new(runs: &Runs<'a>, minimal: RunId, known: &[&Trigger]) -> Self {
        let failure = &runs.all[minimal];
        let evidence = runs.evidence(runs.all.len()).filter_map(|(run, trace)| {
            let is_clear = || !known.iter().any(|trigger| trigger.is_in(trace));
            // Any run that ends speaks against a hang.
            let passed = run.is_as_predicted() || failure.is_costly() && !run.is_costly();
            (passed || run.fails_like(failure) && is_clear()).then_some((!passed, trace?))
        });
        let features = runs.trace(minimal).into_iter().flat_map(Feature::all).collect();
        Self::with(runs.checker.assignment.rubric(), features, evidence)
    }

    /// From the features that all these traces have.
    pub fn shared<'t>(
        rubric: Rubric<'a>,
        traces: &[&Trace],
        evidence: impl Iterator<Item = (bool, &'t Trace)>,
    ) -> Self {
        let mut features: Vec<Feature> = Vec::new();
        for feature in traces.iter().flat_map(|trace| Feature::all(trace)) {
            if traces.iter().all(|trace| feature.is_in(trace)) && !features.contains(&feature) {
                features.push(feature);
            }
        }
        Self::with(rubric, features, evidence)
    }

    fn with<'t>(
        rubric: Rubric<'a>,
        features: Vec<Feature>,
        evidence: impl Iterator<Item = (bool, &'t Trace)>,
    ) -> Self {
        let row = |trace| features.iter().map(|feature| feature.is_in(trace)).collect();
        let runs = evidence.map(|(failed, trace)| (failed, row(trace))).collect();
        Self { rubric, features, runs }
    }

    /// The share of failures among the runs that have these features, less what narrowness costs.
    fn merit(&self, chosen: &[usize]) -> f64 {
        let holders = self.runs.iter().filter(|(_, has)| chosen.iter().all(|&at| has[at]));
        let (failed, all) =
            holders.fold((0.0, PRIOR), |(failed, all), run| (failed + f64::from(run.0), all + 1.0));
        let worth = |&at: &usize| match self.features[at] {
            Feature::Size(_) => 1.0,
            Feature::Fact(Fact { rule, detail }) => {
                let tier = self.rubric.rule(rule).map_or(Tier::Ordinary, |rule| rule.tier);
                TIERS[tier as usize] * if detail.is_empty() { 1.0 } else { DETAIL }
            }
        };
        let worth = chosen.iter().map(worth).reduce(f64::max).unwrap_or(1.0);
        failed / all * worth * if chosen.len() > 1 { PAIR } else { 1.0 }
    }

    /// The features by their merit, the best first.
    fn ranked(&self) -> Vec<usize> {
        let mut merits = Vec::from_iter((0..self.features.len()).map(|at| (self.merit(&[at]), at)));
        merits.sort_by(|a, b| b.0.total_cmp(&a.0));
        merits.into_iter().map(|(_, at)| at).collect()
    }

    pub fn best_with_merit(&self) -> (Trigger, f64) {
        let mut ranked = self.ranked();
        ranked.truncate(PAIRED);
        let pairs = (0..ranked.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        let pairs = pairs.map(|pair| pair.map(|at| ranked[at]).to_vec());
        let all = [Vec::new()].into_iter().chain(ranked.first().map(|&at| vec![at])).chain(pairs);
        let merits = all.map(|chosen| (self.merit(&chosen), chosen));
        let (merit, best) = merits.reduce(|a, b| if b.0 > a.0 { b } else { a }).unwrap_or_default();
        (Trigger(best.into_iter().map(|at| self.features[at]).collect()), merit)
    }

    pub fn best(&self) -> Trigger {
        self.best_with_merit().0
    }

    /// The most specific rule of the trigger. A fault that needs a large input is one of size,
    /// whichever rule it then shows in.
    pub fn blame(&self, trigger: &Trigger) -> Option<&'static str> {
        let weight = |feature: &Feature| match (feature, self.rubric.rule(feature.rule())?.tier) {
            (Feature::Size(size), _) => Some(if size.amount >= 2 * size.notable { 6 } else { 3 }),
            (_, tier) => Some(2 * tier as u8),
        };
        let ruled = |feature: &Feature| weight(feature).is_some();
        if trigger.is_empty() {
            return self
                .rubric
                .rules
                .first()
                .filter(|rule| rule.tier == Tier::Basic)
                .map(|it| it.name);
        }
        let best = self.ranked().into_iter().map(|at| self.features[at]).find(ruled);
        // A feature that several rules share stands for the likeliest of them.
        let suspects = trigger.0.iter().filter_map(|it| if ruled(it) { Some(*it) } else { best });
        suspects.rev().max_by_key(weight).map(Feature::rule)
    }
}
