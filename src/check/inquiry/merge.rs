//! One finding for each fault: when two minimal failures are the same fault, and when a diagnosis
//! has to be taken back.

use super::super::fault::{Cause, Fault};
use super::super::observation::Observation;
use super::super::result::Kind;
use super::Inquiry;
use crate::assignment::LARGE_INPUT;
use crate::assignment::model::{Tier, group_of};
use crate::suite::Case;

/// This many undiagnosed faults of one group, with one symptom, are taken for one.
const A_PATTERN: usize = 3;

fn group(fault: &Fault) -> Option<&str> {
    fault.rule.map(group_of)
}

fn share_a_symptom(one: &Fault, other: &Fault) -> bool {
    let shared =
        one.symptoms.as_ref().zip(other.symptoms.as_ref()).is_none_or(|(a, b)| !a.is_disjoint(b));
    shared && one.fails_like(&other.seen)
}

impl Inquiry<'_, '_> {
    /// The earlier fault that `new` is another sighting of.
    pub(super) fn same_fault(&self, new: &Fault, neighbours: &[usize]) -> Option<usize> {
        let trace = self.trace(&new.case)?;
        let rules = self.lab.checker.assignment.model()?.rules();
        let is_special =
            |name| rules.iter().any(|rule| rule.name == name && rule.tier == Tier::Special);
        // Shrinking would have removed a rare mistake's effect if the new fault did not need it.
        let is_entangled_with = |old: &Fault| {
            let is_at_work = |mistake| {
                self.theory.without(mistake).predict(&new.case) != self.theory.predict(&new.case)
            };
            old.rule.is_some_and(is_special)
                && matches!(old.cause, Cause::Mistake(mistake) if is_at_work(mistake))
        };
        let is_same = |(index, old): (usize, &Fault)| {
            let (Some(old_rule), Some(new_rule)) = (old.rule, new.rule) else { return false };
            let alike = old.fails_like(&new.seen);
            // As `add.deepest` and `del.deepest`, which one shared search would both break.
            let twins =
                old_rule.split('.').nth(1) == new_rule.split('.').nth(1) && is_special(new_rule);
            if new.cause != Cause::Unknown {
                // A catalogued mistake can happen to fit a corner of a fault that is not catalogued.
                let is_corner =
                    is_special(old_rule) && trace.exercises(old_rule) && old.threshold.is_none();
                return alike
                    && is_corner
                    && old.cause == Cause::Unknown
                    && matches!(new.cause, Cause::Mistake(_));
            }
            if old.cause != Cause::Unknown {
                // A mistake in both twins can cancel out, where the program has it in only one.
                let half_true = twins && trace.exercises(old_rule);
                return alike && (old_rule == new_rule || is_entangled_with(old) || half_true);
            }
            let close = group(old) == group(new)
                && neighbours.contains(&index)
                && share_a_symptom(old, new);
            let contained = old.is_triggered_by(Some(trace))
                || is_special(old_rule) && trace.exercises(old_rule) && old.threshold.is_none();
            let one_size = group(old) == Some("size")
                && group(new) == Some("size")
                && self.are_of_a_size(old, new);
            // A mistake can lead the program to a known crash by a way that the statement lacks.
            let is_led_there = || {
                old.kind == Kind::Crash
                    && old.seen.crash_site().is_none()
                    && self.faults.iter().any(is_entangled_with)
            };
            old_rule == new_rule
                || old.crashes_where(&new.seen)
                || one_size
                || alike
                    && (twins
                        || close
                        || contained
                        || is_led_there()
                        || self.overlap(old, new)
                        || self.needs_group_of(old, new))
        };
        self.faults.iter().enumerate().position(is_same)
    }

    /// The rules above the basic ones that the case exercises, but for those of size.
    fn telling_rules(&self, case: &Case) -> Vec<&'static str> {
        let Some((model, trace)) = self.lab.checker.assignment.model().zip(self.trace(case)) else {
            return Vec::new();
        };
        let telling = model
            .rules()
            .iter()
            .filter(|rule| rule.tier > Tier::Basic && group_of(rule.name) != "size");
        telling.map(|rule| rule.name).filter(|rule| trace.exercises(rule)).collect()
    }

    /// Whether two faults of one group need a rule of that group in common.
    fn overlap(&self, old: &Fault, new: &Fault) -> bool {
        let theirs = self.telling_rules(&new.case);
        let is_shared = |rule: &&str| Some(group_of(rule)) == group(old) && theirs.contains(rule);
        group(old) == group(new) && self.telling_rules(&old.case).iter().any(is_shared)
    }

    /// Whether the new fault shows only where the old one's group is at work.
    fn needs_group_of(&self, old: &Fault, new: &Fault) -> bool {
        let involves = |case: &Case| {
            self.telling_rules(case).iter().any(|rule| Some(group_of(rule)) == group(old))
        };
        let Some(rule) = new.rule.filter(|_| group(old) != group(new) && involves(&new.case))
        else {
            return false;
        };
        let is_sighting = |(case, seen): &(&Case, &Observation)| {
            new.fails_like(seen)
                && self.trace(case).is_some_and(|trace| trace.exercises(rule))
                && !self.theory.foresees(case, seen)
        };
        let sightings = self
            .observed()
            .into_iter()
            .filter(|(case, _)| case.input.len() < LARGE_INPUT)
            .filter(is_sighting);
        let mut sightings = sightings.peekable();
        sightings.peek().is_some() && sightings.all(|(case, _)| involves(case))
    }

    /// Whether two faults of size set in at about the same value of some measure.
    fn are_of_a_size(&self, one: &Fault, other: &Fault) -> bool {
        let Some((ours, theirs)) = self.trace(&one.case).zip(self.trace(&other.case)) else {
            return false;
        };
        let mut pairs =
            ours.sizes.iter().zip(&theirs.sizes).filter(|(size, _)| ours.exercises(size.rule));
        pairs.any(|(a, b)| 4 * a.amount.abs_diff(b.amount) <= a.amount.max(b.amount))
    }

    /// A crash whose output is right passes, so the first input found may need an unrelated rule just to
    /// expect some output. A plainer input that crashes on the same line then tells the fault better.
    pub(super) fn supersedes(&self, new: &Fault, known: usize) -> bool {
        let rules = self.lab.checker.assignment.model().map_or(&[][..], |model| model.rules());
        let tier = |fault: &Fault| {
            rules.iter().find(|rule| Some(rule.name) == fault.rule).map(|rule| rule.tier)
        };
        let old = &self.faults[known];
        old.crashes_where(&new.seen)
            && tier(old) == Some(Tier::Special)
            && tier(new) < tier(old)
            && group(old) != Some("size")
    }

    pub(super) fn merge_into(&mut self, known: usize, mut new: Fault) {
        if self.faults[known].is_triggered_by(self.trace(&new.case)) {
            // Just another symptom: it is no evidence against any further rule.
            (new.rule, new.triggers) = (None, Vec::new());
        }
        // What else breaks its rule shows that the catalogued mistake was not the whole story.
        self.faults[known].cause = match &self.faults[known].cause {
            Cause::Layout(slots) => Cause::Layout(slots.clone()),
            _ => Cause::Unknown,
        };
        self.faults[known].absorb(new);
    }

    /// Shrinking a hang is dear. One that needs a known hang's special rule is taken for that hang,
    /// whose trigger then is what the two have in common.
    pub(super) fn widen_known_hang(&mut self, case: &Case) -> bool {
        let Some((model, trace)) = self.lab.checker.assignment.model().zip(self.trace(case)) else {
            return false;
        };
        let is_telling = |name| {
            model.rules().iter().any(|rule| rule.name == name && rule.tier == Tier::Special)
                && group_of(name) != "size"
        };
        let is_known = |fault: &&mut Fault| {
            fault.seen.is_costly()
                && !fault.out_of_budget
                && fault.threshold.is_none()
                && fault.rule.is_some_and(|rule| is_telling(rule) && trace.exercises(rule))
        };
        let trigger =
            self.faults.iter_mut().find(is_known).and_then(|fault| fault.triggers.first_mut());
        trigger.map(|trigger| trigger.retain(|fact| trace.facts.contains(fact))).is_some()
    }

    /// The last look, with all results in.
    pub(super) fn settle(&mut self) {
        for index in 0..self.faults.len() {
            if matches!(self.faults[index].cause, Cause::Mistake(mistake) if self.is_contradicted(mistake))
            {
                self.faults[index].cause = Cause::Unknown;
            }
            // A hang was blamed before most cases had run.
            let fault = &self.faults[index];
            if fault.seen.is_costly() && fault.also.is_empty() && fault.symptoms.is_some() {
                let mut fault = self.faults.remove(index);
                self.assign_blame(&mut fault);
                fault.drop_idle_threshold();
                self.faults.insert(index, fault);
            }
        }
        // Two sightings may have been kept apart only by a diagnosis that did not hold.
        for later in (0..self.faults.len()).rev() {
            let fault = &self.faults[later];
            let is_undiagnosed = |index: usize| {
                self.faults[index].cause == Cause::Unknown
                    && self.faults[index].kind != Kind::Inconsistent
            };
            let is_open = |&earlier: &usize| {
                earlier < later && is_undiagnosed(earlier) && is_undiagnosed(later)
            };
            if let Some(earlier) = self.same_fault(fault, &[]).filter(is_open) {
                let fault = self.faults.remove(later);
                self.merge_into(earlier, fault);
            }
        }
        self.merge_patterns();
    }

    fn merge_patterns(&mut self) {
        let mut index = 0;
        while index < self.faults.len() {
            let first = &self.faults[index];
            let undiagnosed = |fault: &Fault| fault.cause == Cause::Unknown && fault.rule.is_some();
            let kin = |other: &Fault| {
                undiagnosed(first) && undiagnosed(other) && group(first) == group(other)
            };
            let later = index + 1..self.faults.len();
            let mut same: Vec<usize> = later
                .clone()
                .filter(|&at| kin(&self.faults[at]) && share_a_symptom(first, &self.faults[at]))
                .collect();
            if 1 + first.also.len()
                + same.iter().map(|&at| 1 + self.faults[at].also.len()).sum::<usize>()
                < A_PATTERN
            {
                same = later
                    .filter(|&at| kin(&self.faults[at]) && self.faults[at].rule == first.rule)
                    .collect();
            }
            for at in same.into_iter().rev() {
                let other = self.faults.remove(at);
                self.faults[index].absorb(other);
            }
            index += 1;
        }
    }

    /// Whether the program does without the mistake somewhere that no undiagnosed fault can excuse.
    fn is_contradicted(&self, mistake: usize) -> bool {
        let without = self.theory.without(mistake);
        let excused = |case| {
            self.faults.iter().any(|fault| {
                fault.cause == Cause::Unknown && fault.is_triggered_by(self.trace(case))
            })
        };
        self.observed().into_iter().any(|(case, seen)| {
            !self.theory.foresees(case, seen) && without.foresees(case, seen) && !excused(case)
        })
    }
}
