//! The model with the mistakes and slips found so far: our account of what the program does.

use super::Checker;
use super::layout::blur;
use super::observation::Observation;
use super::result::Kind;
use crate::assignment::LARGE_INPUT;
use crate::assignment::compare::Compare;
use crate::assignment::layout::Layout;
use crate::assignment::model::group_of;
use crate::suite::Case;
use crate::text;

#[derive(Clone)]
pub struct Theory<'a> {
    checker: &'a Checker<'a>,
    /// Indices into the catalogue.
    pub mistakes: Vec<usize>,
    /// None while it is the statement's.
    pub layout: Option<Layout>,
    pub blurred: bool,
    /// Under `--compare exact`: the program's line ends are off in a way that `lines` forgives.
    pub loose_line_ends: bool,
}

impl<'a> Theory<'a> {
    pub fn new(checker: &'a Checker<'a>) -> Self {
        Self { checker, mistakes: Vec::new(), layout: None, blurred: false, loose_line_ends: false }
    }

    pub fn with_mistakes(&self, mistakes: Vec<usize>) -> Self {
        Self { mistakes, ..self.clone() }
    }

    pub fn with(&self, mistake: usize) -> Self {
        self.with_mistakes([&self.mistakes[..], &[mistake]].concat())
    }

    pub fn without(&self, mistake: usize) -> Self {
        self.with_mistakes(
            self.mistakes.iter().copied().filter(|&other| other != mistake).collect(),
        )
    }

    pub fn predict(&self, case: &Case) -> Vec<u8> {
        match case
            .modelled(self.checker.assignment)
            .filter(|_| !self.mistakes.is_empty() || self.layout.is_some())
        {
            None => case.expected.clone(),
            Some((model, input)) => {
                let layout = self.layout.clone().unwrap_or_else(|| Layout::standard(model.slots()));
                model.predict(input, &self.mistakes, &layout).into_bytes()
            }
        }
    }

    pub fn foresees(&self, case: &Case, seen: &Observation) -> bool {
        if seen.cut && seen.failure == Some(Kind::WrongOutput) && self.layout.is_some() {
            return self.foresees_start(case, &seen.output);
        }
        if !seen.is_orderly() {
            return false;
        }
        let (predicted, optional) =
            (self.predict(case), self.checker.assignment.optional_newlines());
        let compare = if self.loose_line_ends { Compare::Lines } else { self.checker.compare };
        let blurred = |bytes| blur(&String::from_utf8_lossy(bytes)).into_bytes();
        compare.equal(&predicted, &seen.output, optional)
            || self.blurred && compare.equal(&blurred(&predicted), &blurred(&seen.output), optional)
    }

    /// A wordy layout can make an output longer than we keep.
    fn foresees_start(&self, case: &Case, kept: &[u8]) -> bool {
        let tidy = |bytes: &[u8]| {
            let text = String::from_utf8_lossy(&text::unix_line_ends(bytes)).into_owned();
            if self.blurred { blur(&text) } else { text }
        };
        tidy(&self.predict(case)).starts_with(tidy(kept).trim_end_matches('\r'))
    }

    /// The catalogued mistake that accounts for the minimal case, and best for all the others.
    /// A few cases may speak against it: a fault that is not found yet can hide it there.
    pub fn diagnose(
        &self,
        minimal: (&Case, &Observation),
        all: &[(&Case, &Observation)],
        ruled_out: &[usize],
    ) -> Option<usize> {
        let catalogue = self.checker.assignment.model()?.mistakes();
        let is_large = |case: &Case| case.input.len() >= LARGE_INPUT;
        let plausible =
            |&index: &usize| !is_large(minimal.0) || group_of(catalogue[index].rule) == "size";
        let candidates = (0..catalogue.len())
            .filter(|index| !self.mistakes.contains(index) && !ruled_out.contains(index))
            .filter(plausible);
        let candidates: Vec<usize> =
            candidates.filter(|&index| self.with(index).foresees(minimal.0, minimal.1)).collect();
        if candidates.is_empty() {
            return None;
        }
        let relevant = all
            .iter()
            .filter(|(case, seen)| seen.is_orderly() && (is_large(minimal.0) || !is_large(case)));
        let before: Vec<_> =
            relevant.map(|&(case, seen)| (case, seen, self.foresees(case, seen))).collect();
        let merit = |index: usize| {
            let (theory, mut gained, mut lost) = (self.with(index), 1, 0);
            for &(case, seen, foreseen) in &before {
                let now = theory.foresees(case, seen);
                (gained, lost) =
                    (gained + i64::from(now && !foreseen), lost + i64::from(foreseen && !now));
                if lost > gained + 8 {
                    return None;
                }
            }
            (5 * lost <= gained).then_some((gained - 2 * lost, std::cmp::Reverse(index)))
        };
        candidates.into_iter().filter_map(merit).max().map(|(_, index)| index.0)
    }

    /// What kind of line was due and what kind came, where the output first leaves the prediction.
    pub fn symptom(&self, case: &Case, seen: &Observation) -> String {
        if !seen.is_orderly() {
            return String::new();
        }
        let slots = self.checker.assignment.model().map_or(&[][..], |model| model.slots());
        let kind = |line: Option<&[u8]>| {
            let message = |slot: &&_| line.is_some_and(|line| is_message(slot, line));
            slots
                .iter()
                .find(message)
                .map_or(if line.is_some() { "text" } else { "nothing" }, |slot| slot.rule)
        };
        let (predicted, actual) = (self.predict(case), text::unix_line_ends(&seen.output));
        let same =
            text::lines(&predicted).zip(text::lines(&actual)).take_while(|(a, b)| a == b).count();
        format!(
            "{} for {}",
            kind(text::lines(&actual).nth(same)),
            kind(text::lines(&predicted).nth(same))
        )
    }
}

fn is_message(slot: &crate::assignment::layout::Slot, line: &[u8]) -> bool {
    slot.is_message && line.starts_with(slot.text.trim_end().as_bytes())
}
