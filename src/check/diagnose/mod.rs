//! Findings that explain a mark. They have no bearing on it, except that a failure which does not
//! come again is taken back.
//!
//! The smallest failure that nothing explains is isolated as a new fault. A failure is explained if
//! known slips and mistakes predict it, or if its case passes once the known triggers are taken out.

mod describe;
mod flaws;
mod imitate;
mod isolate;
mod merge;
mod preview;
mod shrink;
mod slips;
mod trigger;

use std::borrow::Cow;
use std::collections::HashSet;

use anyhow::Result;

use super::form::Form;
use super::pattern::Pattern;
use super::runs::{Mode, RunId, Runs};
use super::screen::Screening;
use super::{Observer, Progress};
use crate::assignment::LARGE_INPUT;
use crate::mark::{RuleSet, Sheet};
use crate::parallel;
use crate::result::Kind;
use crate::suite::Case;
use isolate::Fault;
pub use preview::Previewed;

const MOST_FAULTS: usize = 48;
const MOST_HANGS: usize = 3;
/// Cases are steered this many at a time, around all the triggers that are known by then.
const BATCH: usize = 96;
/// The seconds of the program's time that a diagnosis may take; and those of a slow program.
const SECONDS: [f64; 2] = [25.0, 2.0];

pub struct Diagnosis<'a> {
    pub runs: Runs<'a>,
    faults: Vec<Fault>,
    /// Indices into the faults, in the order in which they were found.
    findings: Vec<Vec<usize>>,
    /// The rules that the mark sets aside.
    aside: Vec<&'static str>,
    /// How many of the faults the fixed cases show.
    marked: usize,
    /// The slips that the mark forgives, and the catalogued mistakes that fit the program.
    form: Form<'a>,
    mistakes: Vec<usize>,
    /// For each run, whether it passes or fails just as those two predict.
    is_predicted: Vec<bool>,
    /// Failures that did not come again in a fresh process.
    erratic: HashSet<RunId>,
    /// In the program's time.
    deadline: f64,
    steered: usize,
    pub unexamined: usize,
    observer: Observer<'a>,
}

impl<'a> Diagnosis<'a> {
    pub fn new(runs: Runs<'a>, observer: Observer<'a>) -> Self {
        let (faults, findings, aside, mistakes, is_predicted, erratic) = Default::default();
        let (form, deadline) = (Form::strict(runs.checker), f64::INFINITY);
        let (marked, steered, unexamined) = (usize::MAX, 0, 0);
        #[rustfmt::skip]
        return Self { runs, faults, findings, aside, marked, form, mistakes, is_predicted, erratic, deadline, steered, unexamined, observer };
    }

    /// Finds the faults behind the fixed cases' failures, beside the slips of this form.
    pub fn explain(&mut self, screening: &Screening<'a>, form: &Form<'a>) -> Result<()> {
        let seconds = SECONDS[usize::from(screening.slowness.is_some())];
        (self.deadline, self.unexamined) = (self.runs.seconds + seconds, 0);
        if form.slips != self.form.slips {
            (self.faults, self.findings, self.mistakes, self.is_predicted) = Default::default();
        }
        self.form = form.clone();
        self.catch_up(self.is_predicted.len())?;
        if self.faults.is_empty() {
            self.faults.extend(screening.slowness.map(|it| Fault::of_slowness(&self.runs, it)));
            self.add_slips(&screening.cases)?;
            self.add_fixed_answer(&screening.cases)?;
        }
        self.cover(screening, 0)
    }

    /// What only the seed's own cases show is told, but explains no part of the mark.
    pub fn explain_seeds(&mut self, screening: &Screening<'a>, is_marked: bool) -> Result<()> {
        self.catch_up(self.is_predicted.len())?;
        self.merge();
        self.marked = if is_marked { usize::MAX } else { self.marked.min(self.faults.len()) };
        self.deadline = self.deadline.min(self.runs.seconds + SECONDS[0]);
        self.cover(screening, screening.fixed).map(|()| self.merge())
    }

    pub fn suspected(&self, sheet: &Sheet) -> RuleSet {
        sheet.set_of(self.faults.iter().filter_map(|fault| sheet.place(fault.rule?)))
    }

    /// Looks for a fault behind each rule that is set aside, and that no known fault is about.
    pub fn account_for(
        &mut self,
        sheet: &Sheet,
        cases: &[&'a Case],
        aside: &RuleSet,
    ) -> Result<()> {
        self.aside = aside.ones().map(|at| sheet.rules[at].0.name).collect();
        for (at, rule) in aside.ones().zip(self.aside.clone()) {
            let is_own = |it: &RuleSet| it.contains(at) && it.intersection_count(aside) == 1;
            let own = cases.iter().zip(&sheet.cases).filter(|(_, it)| is_own(&it.exercised));
            let own = own.filter_map(|(case, _)| self.runs.result(case));
            let own = own.filter(|&id| self.is_open(id) && !self.runs.all[id].is_costly());
            let own = own.min_by_key(|&id| self.runs.all[id].case.bulk());
            let is_due = self.faults.len() < MOST_FAULTS
                && !self.is_blind()
                && self.faults.iter().all(|it| it.rule != Some(rule) || it.is_slip);
            if let Some(id) = own.filter(|_| is_due) {
                let others =
                    self.aside.iter().filter(|it| **it != rule).map(|it| Pattern::of_rule(it));
                self.isolate(id, &Vec::from_iter(others.chain(self.triggers(true))), &[])?;
            }
        }
        Ok(())
    }

    fn is_out_of_time(&self) -> bool {
        self.runs.seconds >= self.deadline
    }

    /// Hangs come first, so that no later run has to wait for them.
    fn cover(&mut self, screening: &Screening<'a>, first: usize) -> Result<()> {
        let trusts_warm = self.runs.trusts_warm();
        for hang in &screening.hangs {
            let smallest = hang.iter().copied().min_by_key(|&id| self.runs.all[id].case.bulk());
            let is_known =
                |id: &RunId| self.triggers(true).iter().any(|it| it.is_in(self.runs.trace(*id)));
            if let Some(id) = smallest.filter(|&id| self.is_open(id) && !hang.iter().any(is_known))
            {
                self.look_into(id, &self.triggers(true), hang)?;
            }
        }
        let mut cases = screening.cases[first..].to_vec();
        cases.retain(|case| self.runs.result(case).is_none_or(|id| self.is_open(id)));
        cases.sort_by_cached_key(|case| case.bulk());
        for batch in cases.chunks(BATCH) {
            let mut batch = Vec::from_iter(batch.iter().map(|case| Cow::Borrowed(*case)));
            // Once warm failures count for nothing, the cases have to be screened again.
            while !batch.is_empty() && trusts_warm == self.runs.trusts_warm() {
                batch = self.look_behind(batch)?;
            }
        }
        // A wrong output is no excuse for a crash, and shrinking keeps a crash what it is.
        for id in Vec::from_iter(cases.iter().filter_map(|case| self.runs.result(case))) {
            let (all, run) = (&self.runs.all, &self.runs.all[id]);
            let is_known = self.faults.iter().any(|it| run.fails_like(&all[it.run]) && !it.is_slip);
            if !is_known
                && self.is_open(id)
                && (self.is_blind() || run.failure == Some(Kind::Crash))
            {
                self.look_into(id, &self.triggers(true), &[])?;
            }
        }
        Ok(())
    }

    /// Isolates the failures that hold no trigger. Returns the others with the triggers taken out.
    fn look_behind(&mut self, batch: Vec<Cow<'a, Case>>) -> Result<Vec<Cow<'a, Case>>> {
        let (checker, mut held) = (self.runs.checker, Vec::new());
        for case in batch {
            let holds = |it: &Self| {
                it.triggers(false).iter().any(|it| it.is_in(case.trace(checker.assignment)))
            };
            if let Some(id) = self.runs.result(&case).filter(|&id| self.is_open(id) && !holds(self))
            {
                self.look_into(id, &self.triggers(false), &[])?;
            }
            held.extend(holds(self).then_some(case));
        }
        // What is left of a case that is too large to wait for says nothing new.
        let hangs = self.triggers(true);
        let is_too_large = |case: &Case| {
            hangs
                .iter()
                .any(|it| it.sizes().count() > 0 && it.is_in(case.trace(checker.assignment)))
        };
        let is_affordable = self.steered < checker.assignment.steering().cases;
        held.retain(|case| {
            self.runs.result(case).is_none_or(|id| self.is_open(id))
                && (is_affordable || case.input.len() >= LARGE_INPUT)
                && !is_too_large(case)
                && !self.is_out_of_time()
        });
        self.steered += held.len();
        let triggers = self.triggers(false);
        let steer = |case: &Cow<Case>| trigger::take_out(checker.assignment, case, &triggers);
        let steered = parallel::map(&held, checker.jobs, steer);
        let steered = Vec::from_iter(steered.into_iter().flatten().map(Cow::Owned));
        let mut done = 0;
        while done < steered.len() && !self.is_out_of_time() {
            done += self.runs.screen(&steered[done..], &|| {})?.len();
        }
        self.catch_up(self.is_predicted.len())?;
        Ok(steered.into_iter().take(done).collect())
    }

    fn look_into(&mut self, failure: RunId, avoided: &[Pattern], hang: &[RunId]) -> Result<()> {
        // Time that grows with size passes the short limit well before it passes the full one.
        let (run, trace) = (&self.runs.all[failure], self.runs.trace(failure));
        let is_growing = |it: &Fault| {
            self.runs.all[it.run].is_costly()
                && it
                    .trigger
                    .sizes()
                    .any(|size| trace.is_some_and(|trace| trace.exercises(size.rule)))
        };
        if self.faults.iter().any(|it| it.run == failure || run.is_in_doubt() && is_growing(it)) {
            return Ok(());
        }
        let is_too_dear =
            self.runs.all[failure].is_costly() && self.triggers(true).len() >= MOST_HANGS;
        let is_first = self.faults.iter().all(|fault| fault.is_slip);
        if !is_first && (is_too_dear || self.is_out_of_time() || self.faults.len() >= MOST_FAULTS) {
            self.unexamined += 1;
            return Ok(());
        }
        (self.observer)(Progress::Shrinking);
        self.isolate(failure, avoided, hang)
    }

    /// Of the faults that cannot be predicted, or of those among them that end at a limit.
    fn triggers(&self, only_costly: bool) -> Vec<Pattern> {
        let is_wanted =
            |it: &&Fault| it.is_avoided && (!only_costly || self.runs.all[it.run].is_costly());
        self.faults.iter().filter(is_wanted).map(|fault| fault.trigger.clone()).collect()
    }

    /// Whether some fault shows on every input, and so hides all others of its kind.
    fn is_blind(&self) -> bool {
        self.triggers(false).iter().any(|trigger| trigger.0.is_empty())
    }

    /// Whether the run is a failure that stands, and that nothing predicts.
    fn is_open(&self, id: RunId) -> bool {
        !self.is_predicted[id] && self.is_evidence(id)
    }

    fn is_evidence(&self, id: RunId) -> bool {
        self.runs.is_trusted(&self.runs.all[id]) && !self.erratic.contains(&id)
    }

    fn run(&mut self, case: Cow<'a, Case>, mode: Mode) -> Result<RunId> {
        let id = self.runs.run(case, mode)?;
        self.catch_up(self.is_predicted.len()).map(|()| id)
    }

    fn rerun(&mut self, id: RunId, mode: Mode) -> Result<RunId> {
        self.run(self.runs.all[id].case.clone(), mode)
    }

    /// Works out which runs are predicted, from the `first` on.
    fn catch_up(&mut self, first: RunId) -> Result<()> {
        let (all, form, mistakes) = (&self.runs.all, &self.form, &self.mistakes);
        self.is_predicted
            .extend(all[self.is_predicted.len()..].iter().map(|it| it.failure.is_none()));
        let is_due = |&id: &RunId| !self.is_predicted[id] && form.slips.len() + mistakes.len() > 0;
        let due = Vec::from_iter((first..all.len()).filter(is_due));
        let predict = |&id: &RunId| -> Result<bool> {
            Ok(form.accepts(&all[id], &[])?
                || !mistakes.is_empty() && form.accepts(&all[id], mistakes)?)
        };
        for (id, is_predicted) in
            due.iter().zip(parallel::map(&due, self.runs.checker.jobs, predict))
        {
            self.is_predicted[*id] = is_predicted?;
        }
        Ok(())
    }
}
