//! The catalogued mistake that fits a fault. A failure that the mistakes predict hides no other.

use std::borrow::Cow;

use anyhow::Result;

use super::Diagnosis;
use super::isolate::Fault;
use crate::assignment::LARGE_INPUT;
use crate::assignment::rubric::{Tier, group_of};
use crate::check::runs::RunId;
use crate::parallel;
use crate::result::Kind;
use crate::suite::Case;

/// A mistake must predict this many failures for each run that speaks against it. One may, since a
/// fault that is not found yet can hide it there.
const SUPPORT: usize = 60;
/// How many further cases a guess is tested on, where the suite is a small one.
const TESTS: usize = 6;

impl Diagnosis<'_> {
    pub(super) fn imitate(&mut self, fault: &mut Fault) -> Result<()> {
        let (checker, minimal) = (self.runs.checker, &self.runs.all[fault.run]);
        let is_due = minimal.failure == Some(Kind::WrongOutput) && !checker.assignment.has_judge();
        let Some(model) = checker.assignment.model().filter(|_| is_due) else { return Ok(()) };
        let (catalogue, is_large) = (model.mistakes(), minimal.case.input.len() >= LARGE_INPUT);
        let known = self.mistakes.clone();
        let with = |guess: usize| [&known[..], &[guess]].concat();
        let is_plausible = |&at: &usize| {
            !known.contains(&at) && (!is_large || group_of(catalogue[at].rule) == "size")
        };
        let fits =
            |&at: &usize| self.form.matches(&self.form.answer(&minimal.case, &with(at)), minimal);
        let guesses = Vec::from_iter((0..catalogue.len()).filter(is_plausible).filter(fits));
        for &guess in &guesses {
            self.test(&with(guess))?;
        }
        let support =
            parallel::map(&guesses, checker.jobs, |&guess| self.support(&with(guess), fault.run));
        let best = guesses.iter().zip(support).rev().filter(|it| it.1 > 0).max_by_key(|it| it.1);
        let Some((&best, _)) = best else {
            // Rules such as that of a line's order stand in many inputs whose fault is another's.
            let blamed = fault.rule.and_then(|rule| checker.assignment.rubric().rule(rule));
            let trace = self.runs.trace(fault.run);
            let shown = guesses.iter().map(|&guess| catalogue[guess].rule).filter(|&rule| {
                blamed.is_some_and(|it| {
                    rule == it.name
                        || it.tier != Tier::Special && group_of(rule) == group_of(it.name)
                }) && trace.is_some_and(|trace| trace.exercises(rule))
            });
            let shown = shown.min_by_key(|&rule| Some(rule) != fault.rule);
            (fault.rule, fault.is_rule_shown) = (shown.or(fault.rule), shown.is_some());
            return Ok(());
        };
        fault.is_rule_shown = true;
        (fault.mistake, fault.rule, fault.is_avoided) =
            (Some(best), Some(catalogue[best].rule), false);
        self.mistakes.push(best);
        self.catch_up(0)
    }

    /// Many mistakes fit one small case, so each has to predict others on which it would show.
    fn test(&mut self, mistakes: &[usize]) -> Result<()> {
        let (checker, triggers) = (self.runs.checker, self.triggers(false));
        let is_telling = |case: &&Case| {
            self.runs.result(case).is_none()
                && !triggers.iter().any(|it| it.is_in(case.trace(checker.assignment)))
                && self.form.answer(case, mistakes) != self.form.answer(case, &self.mistakes)
        };
        let cases = checker.suite.spare_cases(checker.assignment).filter(is_telling);
        let cases = Vec::from_iter(
            cases.take(if self.is_out_of_time() { 0 } else { TESTS }).map(Cow::Borrowed),
        );
        self.runs.screen(&cases, &|| {})?;
        self.catch_up(self.is_predicted.len())
    }

    /// How many more failures these mistakes predict; none if they predict what did not happen.
    fn support(&self, mistakes: &[usize], minimal: RunId) -> usize {
        let is_small = |id: RunId| self.runs.all[id].case.input.len() < LARGE_INPUT;
        let bears = |&id: &RunId| self.is_evidence(id) && (is_small(id) || id == minimal);
        let (mut gained, mut lost) = (0, 0);
        for id in (0..self.runs.all.len()).rev().filter(bears) {
            let run = &self.runs.all[id];
            let predicts =
                |mistakes| self.form.matches(&self.form.answer(&run.case, mistakes), run);
            match (self.is_predicted[id], predicts(mistakes)) {
                (false, true) => gained += 1,
                (true, false) if predicts(&self.mistakes) => lost += 1,
                _ => {}
            }
            if lost > 4 + gained / SUPPORT {
                return 0;
            }
        }
        if SUPPORT * lost <= gained { gained } else { 0 }
    }
}
