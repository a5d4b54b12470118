//! A fault that has been isolated, and which other failures it accounts for.

use std::collections::BTreeSet;

use super::observation::{Observation, is_costly};
use super::result::{AlsoBroken, Kind};
use crate::assignment::model::{Fact, Size, Trace, group_of};
use crate::suite::Case;

#[derive(Debug, Clone, PartialEq)]
pub enum Cause {
    Unknown,
    /// An index into the catalogue.
    Mistake(usize),
    /// The slots whose text is off.
    Layout(Vec<usize>),
    LineEnds,
}

/// A size from which the program fails.
#[derive(Debug, Clone, Copy)]
pub struct Threshold {
    pub size: Size,
    /// Whether no case of that size or more came out right.
    pub is_sharp: bool,
}

pub struct Fault {
    pub kind: Kind,
    pub cause: Cause,
    pub rule: Option<&'static str>,
    /// The simplest failing case found, and the run that confirmed it.
    pub case: Case,
    pub seen: Observation,
    /// A run on the same case that came out differently.
    pub other: Option<Observation>,
    /// The name of the suite's case, if shrinking did not change it.
    pub unshrunk: Option<String>,
    pub out_of_budget: bool,
    pub threshold: Option<Threshold>,
    /// A case holds a trigger if it has all its facts.
    pub triggers: Vec<BTreeSet<Fact>>,
    /// None stands for any.
    pub symptoms: Option<BTreeSet<String>>,
    pub also: Vec<AlsoBroken>,
}

impl Fault {
    pub fn is_triggered_by(&self, trace: Option<&Trace>) -> bool {
        let Some(trace) = trace else { return self.triggers.iter().any(BTreeSet::is_empty) };
        let reaches = |limit: Size| {
            trace.sizes.iter().any(|size| size.unit == limit.unit && size.amount >= limit.amount)
        };
        match self.threshold {
            Some(threshold) if threshold.is_sharp => reaches(threshold.size),
            _ => self.triggers.iter().any(|trigger| trigger.is_subset(&trace.facts)),
        }
    }

    /// A size is worth telling only if it is the rule, or the input is too long to read.
    pub fn drop_idle_threshold(&mut self) {
        const READABLE_LINES: usize = 15;
        if self.rule.map(group_of) != Some("size") {
            let is_long = self.case.bulk().1 > READABLE_LINES;
            self.threshold = self
                .threshold
                .filter(|_| is_long)
                .map(|kept| Threshold { is_sharp: false, ..kept });
        }
    }

    pub fn fails_like(&self, seen: &Observation) -> bool {
        let kind = self.seen.failure.or(self.other.as_ref().and_then(|other| other.failure));
        kind == seen.failure || kind.is_some_and(is_costly) && seen.is_costly()
    }

    pub fn crashes_where(&self, seen: &Observation) -> bool {
        self.seen.crash_site().is_some_and(|site| Some(site) == seen.crash_site())
            && self.fails_like(seen)
    }

    /// A fault with a known cause accounts for just what the theory predicts, so it never does here.
    pub fn accounts_for(&self, trace: Option<&Trace>, seen: &Observation, symptom: &str) -> bool {
        let familiar = self.symptoms.as_ref().is_none_or(|symptoms| symptoms.contains(symptom));
        self.cause == Cause::Unknown
            && self.fails_like(seen)
            && familiar
            && self.is_triggered_by(trace)
    }

    /// Takes in a failure that turned out to be this same fault.
    pub fn absorb(&mut self, other: Fault) {
        let same_rule = other.rule == self.rule;
        if let (Some(ours), Some(theirs)) = (&mut self.symptoms, &other.symptoms) {
            ours.extend(theirs.iter().cloned());
        }
        match (self.triggers.first_mut(), other.triggers.first()) {
            // Two ways to break one rule: what they share is what matters.
            (Some(ours), Some(theirs)) if same_rule => ours.retain(|fact| theirs.contains(fact)),
            _ => self.triggers.extend(other.triggers),
        }
        if let Some(threshold) = &mut self.threshold {
            threshold.is_sharp &=
                other.threshold.is_some_and(|theirs| theirs.size.amount >= threshold.size.amount);
        }
        let is_short = other.case.input.len() < 400 && other.unshrunk.is_none();
        let input = if is_short {
            String::from_utf8_lossy(&other.case.input).into()
        } else {
            String::new()
        };
        let broken = other.rule.map(|rule| AlsoBroken { rule: rule.into(), input });
        for broken in broken.into_iter().chain(other.also) {
            if Some(&*broken.rule) != self.rule
                && self.also.iter().all(|known| known.rule != broken.rule)
            {
                self.also.push(broken);
            }
        }
    }
}
