//! Runs the suite, and traces its failures back to as few faults as will account for them.
//!
//! Every budget counts runs, and cases are taken in one order, so the outcome depends neither on
//! the number of jobs nor on the load.

mod cause;
mod isolate;
mod merge;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Result;

use super::fault::Fault;
use super::lab::{Lab, Mode};
use super::layout::Fit;
use super::observation::Observation;
use super::theory::Theory;
use super::{Observer, Progress};
use crate::assignment::LARGE_INPUT;
use crate::assignment::model::Trace;
use crate::suite::Case;

const MAX_ISOLATIONS: usize = 60;
/// How many runs may end at a limit, counting one under the full time limit as several.
const MAX_WAITING: usize = 80;
const FULL_WAIT: usize = 8;
/// How many of a warm worker's passes are run again in a fresh process.
const SAMPLE: usize = 6;

/// Why an inquiry has to be given up.
pub enum Stop {
    /// A run that was cut off by the short time limit would have ended.
    ShortLimitMisled,
    /// A warm worker and a fresh process disagree.
    WarmMisled,
    Failure(anyhow::Error),
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Self {
        Self::Failure(error)
    }
}

pub struct Inquiry<'l, 'a> {
    pub lab: &'l mut Lab<'a>,
    /// In the order in which they run.
    pub cases: Vec<&'a Case>,
    /// None for a case that was skipped.
    pub results: Vec<Option<Observation>>,
    pub faults: Vec<Fault>,
    pub theory: Theory<'a>,
    /// Runs on spare cases. They bear on diagnoses, and never on the verdict.
    witnesses: Vec<(&'a Case, Observation)>,
    /// The program's outputs on each calibration, once they are needed.
    calibrated: Vec<Option<Vec<String>>>,
    /// Its own fixed texts, as read off those.
    fit: Option<Fit>,
    isolations: usize,
    waited: usize,
    /// How many failing cases were put down to the program's inconsistency.
    pub erratic: usize,
    /// How many were never looked into.
    pub unexamined: usize,
}

impl<'l, 'a> Inquiry<'l, 'a> {
    pub fn new(lab: &'l mut Lab<'a>) -> Self {
        let checker = lab.checker;
        let mut cases: Vec<&Case> = checker.suite.cases.iter().collect();
        // Without rules the score is the share of cases passed, which a stop must not bias.
        if checker.assignment.model().is_some() {
            cases.sort_by_cached_key(|case| case.bulk());
        }
        let (results, theory) = (vec![None; cases.len()], Theory::new(checker));
        Self {
            lab,
            cases,
            results,
            faults: Vec::new(),
            theory,
            witnesses: Vec::new(),
            calibrated: Vec::new(),
            fit: None,
            isolations: 0,
            waited: 0,
            erratic: 0,
            unexamined: 0,
        }
    }

    pub fn pursue(&mut self, observer: Observer) -> Result<(), Stop> {
        self.run_suite(observer)?;
        self.sample_passes()?;
        let mut failing: Vec<usize> =
            (0..self.cases.len()).filter(|&index| self.has_failed(index)).collect();
        failing.sort_by_cached_key(|&index| self.cases[index].bulk());
        for index in failing {
            observer(Progress::Shrinking);
            self.account_for(index)?;
        }
        self.drop_chance_faults()?;
        self.settle();
        Ok(())
    }

    /// A hang is isolated at once, so that the cases which hold its trigger can be skipped.
    fn run_suite(&mut self, observer: Observer) -> Result<(), Stop> {
        let mut from = 0;
        while from < self.cases.len() && (self.faults.is_empty() || !self.has_waited_enough()) {
            let pending: Vec<usize> = (from..self.cases.len())
                .filter(|&index| self.known_hang(self.cases[index]).is_none())
                .collect();
            let mode = |case: &Case| {
                if case.input.len() < LARGE_INPUT { Mode::Screen } else { Mode::Fresh }
            };
            let jobs: Vec<_> =
                pending.iter().map(|&index| (self.cases[index], mode(self.cases[index]))).collect();
            let done = AtomicUsize::new(self.cases.len() - pending.len());
            let results = self
                .lab
                .run_all(&jobs, &|| observer(Progress::Cases(done.fetch_add(1, Relaxed) + 1)))?;
            let Some(&last) = pending[..results.len()].last() else { break };
            for (&index, seen) in pending.iter().zip(results) {
                self.count_waiting(&seen);
                self.results[index] = Some(seen);
            }
            if self.results[last].as_ref().is_some_and(Observation::is_costly) {
                observer(Progress::Shrinking);
                self.account_for(last)?;
            }
            from = last + 1;
        }
        Ok(())
    }

    fn sample_passes(&mut self) -> Result<(), Stop> {
        let warm_pass = |index: &usize| {
            self.results[*index].as_ref().is_some_and(|seen| seen.warm && seen.failure.is_none())
        };
        let passes: Vec<usize> = (0..self.cases.len()).filter(warm_pass).collect();
        let step = passes.len().div_ceil(SAMPLE).max(1);
        let sample: Vec<_> =
            passes.iter().step_by(step).map(|&index| (self.cases[index], Mode::Fresh)).collect();
        match self.lab.run_all(&sample, &|| {})?.iter().all(|seen| seen.failure.is_none()) {
            true => Ok(()),
            false => Err(Stop::WarmMisled),
        }
    }

    fn account_for(&mut self, index: usize) -> Result<(), Stop> {
        let case = self.cases[index];
        let Some(seen) = self.results[index].clone().filter(|seen| seen.failure.is_some()) else {
            return Ok(());
        };
        if self.theory.foresees(case, &seen) || self.fault_behind(case, &seen).is_some() {
            return Ok(());
        }
        if seen.is_costly() && self.widen_known_hang(case) {
            return Ok(());
        }
        // A failure is never left without a finding.
        if self.isolations >= MAX_ISOLATIONS && !self.faults.is_empty() {
            self.unexamined += 1;
            return Ok(());
        }
        self.isolations += 1;
        self.isolate(index, seen)
    }

    pub fn run(&mut self, case: &Case, mode: Mode) -> Result<Observation> {
        let seen = self.lab.run(case, mode)?;
        self.count_waiting(&seen);
        Ok(seen)
    }

    fn count_waiting(&mut self, seen: &Observation) {
        if seen.is_costly() {
            self.waited += if seen.hurried { 1 } else { FULL_WAIT };
        }
    }

    pub fn has_waited_enough(&self) -> bool {
        self.waited >= MAX_WAITING
    }

    pub fn has_failed(&self, index: usize) -> bool {
        self.results[index].as_ref().is_some_and(|seen| seen.failure.is_some())
    }

    pub fn trace<'c>(&self, case: &'c Case) -> Option<&'c Trace> {
        case.trace(self.lab.checker.assignment)
    }

    pub fn observed(&self) -> Vec<(&Case, &Observation)> {
        self.cases
            .iter()
            .zip(&self.results)
            .filter_map(|(&case, seen)| Some((case, seen.as_ref()?)))
            .collect()
    }

    /// The costly fault whose trigger the case holds.
    pub fn known_hang(&self, case: &Case) -> Option<usize> {
        self.faults.iter().position(|fault| {
            fault.seen.is_costly()
                && self.trace(case).is_some_and(|trace| fault.is_triggered_by(Some(trace)))
        })
    }

    /// The fault of unknown cause that accounts for this failure.
    pub fn fault_behind(&self, case: &Case, seen: &Observation) -> Option<usize> {
        let symptom = self.theory.symptom(case, seen);
        self.faults.iter().position(|fault| fault.accounts_for(self.trace(case), seen, &symptom))
    }
}
