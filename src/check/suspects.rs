//! A second look behind the triggers, for faults that steering takes out along with them.
//!
//! A wrong output is no excuse for a crash. And most cases that hold a blunt trigger may pass, so
//! it is a poor excuse for a feature whose cases all fail.

use std::collections::BTreeMap;

use anyhow::Result;

use super::cover::Cover;
use super::isolate::Fault;
use super::result::Kind;
use super::runs::RunId;
use crate::assignment::LARGE_INPUT;
use crate::assignment::rubric::{Tier, group_of};
use crate::assignment::trace::{Fact, Trace};

const MAX_SUSPECTS: usize = 8;
const FEWEST_FAILURES: usize = 3;

impl Cover<'_> {
    pub fn try_suspects(&mut self) -> Result<()> {
        self.try_other_crashes()?;
        self.set_aside_those(|fault| !fault.is_sharp);
        if !self.set_aside.is_empty() {
            self.try_failing_features()?;
        }
        self.set_aside.clear();
        Ok(())
    }

    /// A fault that ends at a limit is too dear to meet again.
    fn set_aside_those(&mut self, is_chosen: impl Fn(&Fault) -> bool) {
        let is_chosen = |fault: &Fault| {
            fault.is_avoided() && !self.runs.all[fault.run].is_costly() && is_chosen(fault)
        };
        self.set_aside = (0..self.faults.len()).filter(|&at| is_chosen(&self.faults[at])).collect();
    }

    /// Shrinking keeps a crash what it is, so it cannot slide into a fault that fails otherwise.
    fn try_other_crashes(&mut self) -> Result<()> {
        let is_crash = |&id: &RunId| self.runs.all[id].failure == Some(Kind::Crash);
        let crashes = Vec::from_iter(self.items.iter().filter_map(|it| it.result).filter(is_crash));
        let mut tried = 0;
        for id in crashes {
            let (all, crash) = (&self.runs.all, &self.runs.all[id]);
            let is_known =
                self.faults.iter().any(|it| crash.fails_like(&all[it.run]) || it.is_erratic());
            if !is_known
                && self.runs.is_trusted(crash)
                && tried < MAX_SUSPECTS
                && !self.runs.is_exhausted()
            {
                self.set_aside_those(|_| true);
                self.isolate(id)?;
                tried += 1;
            }
        }
        Ok(())
    }

    fn try_failing_features(&mut self) -> Result<()> {
        let mut tried = Vec::new();
        while let Some((fact, failure)) =
            self.suspect(&tried).filter(|_| tried.len() < MAX_SUSPECTS)
        {
            tried.push(fact);
            let has_fact = |trace: Option<&Trace>| trace.is_some_and(|it| it.facts.contains(&fact));
            let kept =
                self.shrink(failure, &|cover, trace| has_fact(trace) && cover.is_clear(trace))?;
            let free = self.shrink(kept.last, &Cover::is_clear)?;
            let is_needed = free.is_finished && has_fact(self.runs.trace(free.last));
            tracing::debug!(fact.rule, fact.detail, is_needed, "suspect");
            if is_needed {
                self.isolate(free.last)?;
            }
        }
        Ok(())
    }

    /// The feature with the most failures and next to no passes, and its smallest failure.
    fn suspect(&self, tried: &[Fact]) -> Option<(Fact, RunId)> {
        let rubric = self.runs.checker.assignment.rubric();
        let mut tallies: BTreeMap<Fact, (usize, usize, Option<RunId>)> = BTreeMap::new();
        for (id, run) in self.runs.all.iter().enumerate() {
            let is_small = run.case.input.len() < LARGE_INPUT;
            let bears = is_small && !run.is_trial && !run.is_costly() && self.runs.is_trusted(run);
            let Some(trace) = self.runs.trace(id).filter(|it| bears && self.is_clear(Some(it)))
            else {
                continue;
            };
            for fact in trace.facts.iter().filter(|fact| trace.shown.contains(fact.rule)) {
                let (failed, passed, first) = tallies.entry(*fact).or_default();
                *(if run.is_as_predicted() { passed } else { failed }) += 1;
                *first = first.or((!run.is_as_predicted()).then_some(id));
            }
        }
        let is_open = |fact: &Fact| {
            let is_narrow = rubric.rule(fact.rule).is_some_and(|rule| rule.tier > Tier::Basic);
            let mut known = self.faults.iter().filter_map(|fault| self.runs.trace(fault.run));
            is_narrow
                && group_of(fact.rule) != "size"
                && !tried.contains(fact)
                && !known.any(|trace| trace.exercises(fact.rule))
        };
        let damning = tallies.into_iter().filter(|(fact, (failed, passed, _))| {
            *failed >= FEWEST_FAILURES && *failed >= 4 * passed && is_open(fact)
        });
        let (fact, (.., first)) =
            damning.max_by_key(|(_, (failed, passed, _))| 8 * failed / (passed + 1))?;
        Some((fact, first?)).filter(|_| !self.runs.is_exhausted())
    }
}
