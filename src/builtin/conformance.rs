//! Tests that suit any assignment whose reference refuses invalid input.

use std::collections::BTreeSet;

use super::Constructor;
use crate::assignment::dice::Dice;
use crate::assignment::layout::Layout;
use crate::assignment::rubric::group_of;
use crate::assignment::shrink::{Shrinker, Trial};
use crate::assignment::{Assignment, Draft, LARGE_INPUT};

pub struct Subject {
    pub new: Constructor,
    /// Parses an input and prints it again.
    pub reprint: fn(&[u8]) -> Option<String>,
    /// Pieces that may turn a legal input into another one, or into an illegal one.
    pub damage: &'static [&'static [u8]],
    /// The most bytes in a shrunk input, unless the fault is one of size.
    pub small: usize,
}

/// Declares each of these tests for the subject.
macro_rules! conformance_tests {
    ($subject:ident) => {
        conformance_tests!($subject:
            generated_cases_are_legal_and_the_model_agrees
            a_seed_repeats_its_cases_whatever_the_count
            damaged_inputs_are_refused_or_survive_a_round_trip
            the_first_cases_catch_every_mistake_and_show_every_rule
            mistakes_combine_without_a_panic
            each_mistake_shrinks_to_a_small_input_that_needs_its_rule
            calibrations_and_probes_are_legal_and_reach_every_slot
            wide_cases_come_only_with_a_graded_reading
        );
    };
    ($subject:ident: $($name:ident)*) => {$(
        #[test]
        fn $name() {
            $subject.$name();
        }
    )*};
}
pub(super) use conformance_tests;

impl Subject {
    pub fn assignment(&self) -> Box<dyn Assignment> {
        (self.new)(&[]).unwrap()
    }

    pub fn output(&self, input: &str) -> String {
        String::from_utf8(self.assignment().solve(input.as_bytes()).unwrap().output).unwrap()
    }

    pub fn predict(&self, input: &str, mistakes: &[usize]) -> String {
        let assignment = self.assignment();
        let model = assignment.model().unwrap();
        model.predict(input, mistakes, &Layout::standard(model.slots()))
    }

    pub fn inputs(&self, seed: u64, count: usize) -> Vec<String> {
        let drafts = self.assignment().generate(seed, count).unwrap();
        drafts.into_iter().map(|draft| String::from_utf8(draft.input).unwrap()).collect()
    }

    /// Whether the checker, which forgives the last newlines, would see the mistake.
    pub fn exposes(&self, input: &str, mistake: usize) -> bool {
        let (expected, actual) = (self.output(input), self.predict(input, &[mistake]));
        let missing =
            expected.strip_prefix(&actual).filter(|rest| rest.bytes().all(|byte| byte == b'\n'));
        missing.is_none_or(|rest| rest.len() > self.assignment().optional_newlines())
    }

    /// The shrunk input, and how many runs it took.
    pub fn shrunk(&self, input: &str, fails: impl Fn(&str) -> bool) -> (String, usize) {
        let (assignment, mut runs) = (self.assignment(), 0);
        let mut test = |candidate: &str| {
            assert!(assignment.is_legal(candidate.as_bytes()), "{candidate:?}");
            runs += 1;
            if fails(candidate) { Trial::Fails } else { Trial::Rejected }
        };
        let mut shrinker = Shrinker::new(input.to_owned(), &mut test);
        shrinker.settle(|shrinker| assignment.shrink(shrinker));
        (shrinker.best().to_owned(), runs)
    }

    pub fn generated_cases_are_legal_and_the_model_agrees(&self) {
        let assignment = self.assignment();
        let inputs = self.inputs(1, 2000);
        for input in &inputs {
            assert!(assignment.is_legal(input.as_bytes()), "{input:?}");
            assert!(assignment.solve(input.as_bytes()).unwrap().depends_on.is_empty(), "{input:?}");
            assert!(assignment.model().unwrap().can_handle(input));
            assert!(self.predict(input, &[]) == self.output(input), "{input:?}");
        }
        let large =
            |inputs: &[String]| inputs.iter().filter(|input| input.len() >= LARGE_INPUT).count();
        assert!((6..=8).contains(&large(&inputs)));
        assert_eq!(large(&inputs[..100]), large(&inputs));
    }

    pub fn a_seed_repeats_its_cases_whatever_the_count(&self) {
        assert!(self.inputs(5, 40) == self.inputs(5, 90)[..40]);
        assert!(self.inputs(5, 40) != self.inputs(6, 40));
    }

    pub fn damaged_inputs_are_refused_or_survive_a_round_trip(&self) {
        let (originals, mut accepted) = (self.inputs(2, 12), 0);
        let mut dice = Dice::new(2, 0);
        for _ in 0..5000 {
            let mut bytes = dice.pick(&originals).into_bytes();
            for _ in 0..dice.within(1..=3) {
                let at = dice.below(bytes.len());
                bytes.splice(at..at + dice.below(2), dice.pick(self.damage).iter().copied());
            }
            let Some(printed) = (self.reprint)(&bytes) else { continue };
            accepted += 1;
            assert_eq!((self.reprint)(printed.as_bytes()).as_ref(), Some(&printed));
            let input = str::from_utf8(&bytes).unwrap();
            assert_eq!(self.output(&printed), self.output(input), "{input:?}");
            assert_eq!(self.predict(input, &[]), self.output(input), "{input:?}");
            let steps = self.assignment().model().unwrap().explain(input).unwrap();
            assert_eq!(
                String::from_iter(steps.into_iter().map(|step| step.output)),
                self.output(input)
            );
        }
        assert!(accepted > 300, "{accepted}");
    }

    pub fn the_first_cases_catch_every_mistake_and_show_every_rule(&self) {
        let assignment = self.assignment();
        let model = assignment.model().unwrap();
        let rules = BTreeSet::from_iter(assignment.rubric().rules.iter().map(|rule| rule.name));
        assert_eq!(BTreeSet::from_iter(model.mistakes().iter().map(|mistake| mistake.rule)), rules);
        for seed in 0..6 {
            let mut inputs = self.inputs(seed, 150);
            inputs.sort_by_key(String::len);
            for (index, mistake) in model.mistakes().iter().enumerate() {
                assert!(
                    inputs.iter().any(|input| self.exposes(input, index)),
                    "{} {seed}",
                    mistake.name
                );
            }
            assert_eq!(
                BTreeSet::from_iter(
                    inputs.iter().flat_map(|input| assignment.trace(input).unwrap().shown)
                ),
                rules
            );
        }
    }

    pub fn mistakes_combine_without_a_panic(&self) {
        let (inputs, mut dice) = (self.inputs(3, 300), Dice::new(3, 0));
        let (catalogue, mut wrong) = (self.assignment().model().unwrap().mistakes().len(), 0);
        for input in inputs.iter().filter(|input| input.len() < LARGE_INPUT) {
            for count in [2, 3, 3, 5, 9, catalogue] {
                let chosen = Vec::from_iter((0..count).map(|_| dice.below(catalogue)));
                wrong += usize::from(self.predict(input, &chosen) != self.output(input));
            }
        }
        assert!(wrong > inputs.len());
    }

    pub fn each_mistake_shrinks_to_a_small_input_that_needs_its_rule(&self) {
        let assignment = self.assignment();
        let model = assignment.model().unwrap();
        let inputs = self.inputs(4, 150);
        for (index, mistake) in model.mistakes().iter().enumerate() {
            for input in inputs.iter().filter(|input| self.exposes(input, index)).take(3) {
                let (least, runs) = self.shrunk(input, |candidate| self.exposes(candidate, index));
                let context = format!("{}: {runs} runs to {least:?}", mistake.name);
                assert!(runs <= 400, "{context}");
                assert!(group_of(mistake.rule) == "size" || least.len() <= self.small, "{context}");
                let trace = assignment.trace(&least).unwrap();
                assert!(
                    trace.rules().any(|rule| group_of(rule) == group_of(mistake.rule)),
                    "{context}"
                );
            }
        }
    }

    pub fn calibrations_and_probes_are_legal_and_reach_every_slot(&self) {
        let assignment = self.assignment();
        let model = assignment.model().unwrap();
        assert!(assignment.probes().iter().all(|probe| assignment.is_legal(probe.as_bytes())));
        let mut settled = Vec::new();
        for calibration in model.calibrations() {
            assert!(calibration.slots.len() <= 4);
            assert!(calibration.inputs.iter().all(|input| assignment.is_legal(input.as_bytes())));
            for &slot in calibration.slots {
                let mut layout = Layout::standard(model.slots());
                layout.0[slot] = "@".into();
                assert!(model.predict(calibration.inputs[0], &[], &layout).contains('@'));
                settled.push(slot);
            }
        }
        settled.sort_unstable();
        assert_eq!(settled, Vec::from_iter(0..model.slots().len()));
    }

    pub fn wide_cases_come_only_with_a_graded_reading(&self) {
        for (value, expected) in [("accept", true), ("refuse", false), ("open", false)] {
            let assignment = (self.new)(&[format!("wide-integers={value}")]).unwrap();
            let is_wide =
                |draft: &Draft| !assignment.solve(&draft.input).unwrap().depends_on.is_empty();
            assert_eq!(assignment.generate(0, 60).unwrap().iter().any(is_wide), expected);
        }
    }
}
