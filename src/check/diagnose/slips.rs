//! Slips of form, each as a fault with an input that shows it.

use anyhow::Result;

use super::Diagnosis;
use super::isolate::Fault;
use crate::assignment::layout;
use crate::check::form::{Form, Slip};
use crate::check::runs::{Run, RunId};
use crate::compare::slips::fit;
use crate::result::Kind;
use crate::suite::Case;

impl Diagnosis<'_> {
    /// Those that the mark forgives.
    pub(super) fn add_slips(&mut self, cases: &[&Case]) -> Result<()> {
        let (form, strict) = (self.form.clone(), Form::strict(self.runs.checker));
        let results = Vec::from_iter(cases.iter().filter_map(|case| self.runs.result(case)));
        for slip in &form.slips {
            let [alone, rest] = [true, false].map(|is_it| {
                strict
                    .with(form.slips.iter().filter(|it| (*it == slip) == is_it))
                    .unwrap_or(strict.clone())
            });
            let accepts = |form: &Form, run: &Run| form.accepts(run, &[]).unwrap_or(false);
            let shows =
                |it: &Self, id: RunId| it.is_predicted[id] && !accepts(&rest, &it.runs.all[id]);
            let mut showing = Vec::from_iter(results.iter().copied().filter(|&id| shows(self, id)));
            showing.sort_by_cached_key(|&id| self.runs.all[id].case.bulk());
            let plainest = showing.iter().take(50).find(|&&id| accepts(&alone, &self.runs.all[id]));
            let Some(&origin) = plainest.or(showing.first()) else { continue };
            // An input with an answer shows a slip better than one without.
            let has_answer = |it: &Self, id: RunId| !it.runs.all[id].case.expected.is_empty();
            let is_as_plain =
                |it: &Self, id| shows(it, id) && has_answer(it, id) >= has_answer(it, origin);
            let path = self.shrink(origin, &[], &is_as_plain)?.path;
            let run =
                match self.confirm(&path, None, &|it, id| it.runs.all[id].failure.is_some())? {
                    Ok((_, run)) => run,
                    Err(passed) => {
                        self.retract(origin, passed)?;
                        continue;
                    }
                };
            let account = match (slip, self.runs.checker.assignment.model()) {
                (Slip::Layout { slots, layout, .. }, Some(model)) => {
                    layout::fit::describe(model, layout, slots)
                }
                (Slip::Compared(slip), _) => {
                    format!("The output is right but for {}.", slip.what())
                }
                _ => continue,
            };
            let rule = form.rule_of(slip).or_else(|| self.rule_of(&showing, &results));
            let (account, advice) = (Some(account), form.advice(&self.runs.all[run]));
            self.faults.push(Fault {
                run,
                origin,
                rule,
                account,
                advice,
                is_slip: true,
                ..Fault::default()
            });
        }
        Ok(())
    }

    /// The rule whose cases are just those that show a slip, unless all do.
    fn rule_of(&self, showing: &[RunId], all: &[RunId]) -> Option<&'static str> {
        let count = |ids: &[RunId], rule| {
            ids.iter()
                .filter(|&&id| self.runs.trace(id).is_some_and(|it| it.exercises(rule)))
                .count()
        };
        let rules = self.runs.checker.assignment.rubric().rules.iter().map(|rule| rule.name);
        let mut rules = rules.filter(|rule| count(showing, rule) == showing.len());
        rules.find(|rule| count(all, rule) == showing.len() && showing.len() < all.len())
    }

    /// A slip that costs less as the cases that it fails is still told as one.
    pub(super) fn tell_unforgiven_slip(&self, fault: &mut Fault) {
        let (checker, run) = (self.runs.checker, &self.runs.all[fault.run]);
        if run.failure != Some(Kind::WrongOutput) || fault.other.is_some() {
            return;
        }
        let is_alike = |&id: &RunId| {
            self.is_open(id)
                && self.fails_as(id, fault.run)
                && fault.trigger.is_in(self.runs.trace(id))
        };
        let alike = Vec::from_iter((0..self.runs.all.len()).filter(is_alike));
        for slips in fit(checker.comparison, &run.case.expected, &run.seen.output) {
            let what = Vec::from_iter(slips.iter().map(|slip| slip.what())).join(" and ");
            let Some(form) = self.form.with(&Vec::from_iter(slips.into_iter().map(Slip::Compared)))
            else {
                continue;
            };
            let accepted =
                alike.iter().filter(|&&id| form.accepts(&self.runs.all[id], &[]).unwrap_or(false));
            if 2 * accepted.count() > alike.len() && form.is_admitted() {
                fault.account = Some(format!("The output is right but for {what}."));
                fault.advice = form.advice(run);
                // Features cannot tell a separator from the order of what it separates.
                let general = checker.assignment.model().map(|model| model.line_end_rule());
                let own = form.slips.last().and_then(|slip| form.rule_of(slip));
                if own != general {
                    (fault.rule, fault.is_rule_shown) = (own, true);
                }
                return;
            }
        }
    }
}
