//! A first failure to look at while the check goes on. It has no bearing on the check, which gets
//! the results of its runs, and so does not wait for them twice.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use super::Diagnosis;
use super::isolate::Fault;
use crate::assignment::LARGE_INPUT;
use crate::check::runs::Runs;
use crate::check::subject::{Misuse, Observation, Subject};
use crate::check::{Checker, Observer, Progress};
use crate::result::Finding;
use crate::submission::{Order, Start};
use crate::suite::Case;

const CASES_AT_ONCE: usize = 48;
/// A program that takes longer for that many easy cases may never get the others, and is not kept waiting.
const SECONDS: f64 = 4.0;

type Key = (Vec<u8>, Start, Option<u64>);

/// A subject that answers a request from its store, once, if it has seen it before.
pub struct Previewed<'a> {
    subject: &'a dyn Subject,
    store: Mutex<HashMap<Key, Observation>>,
    is_filling: bool,
}

impl<'a> Previewed<'a> {
    pub fn new(subject: &'a dyn Subject) -> Self {
        Self { subject, store: Mutex::default(), is_filling: false }
    }

    fn store(&self) -> MutexGuard<'_, HashMap<Key, Observation>> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The first failure among the small cases, shrunk and confirmed. The generators interleave
    /// their kinds of case, so the suite's own order meets most faults early.
    pub fn preview(&mut self, checker: &Checker, observer: Observer) -> Result<Option<Finding>> {
        self.is_filling = true;
        let finding = first_failure(Diagnosis::new(Runs::new(checker, self), observer));
        self.is_filling = false;
        finding
    }
}

fn first_failure(mut diagnosis: Diagnosis) -> Result<Option<Finding>> {
    let checker = diagnosis.runs.checker;
    let small = checker.suite.cases.iter().filter(|it| it.input.len() < LARGE_INPUT);
    let is_quick = diagnosis.runs.subject.easy_seconds() * (CASES_AT_ONCE as f64) < SECONDS;
    for cases in Vec::from_iter(small.filter(|_| is_quick).map(Cow::Borrowed)).chunks(CASES_AT_ONCE)
    {
        let (ids, all) = (diagnosis.runs.screen(cases, &|| {})?, &diagnosis.runs.all);
        (diagnosis.observer)(Progress::Cases(all.len()));
        let failed = ids.iter().copied().filter(|&id| all[id].failure.is_some());
        let cheap = failed.clone().filter(|&id| !all[id].is_costly());
        if let Some(origin) = cheap.min_by_key(|&id| all[id].case.bulk()) {
            diagnosis.catch_up(0)?;
            let path = diagnosis.shrink(origin, &[], &|it, id| it.fails_as(id, origin))?.path;
            let confirmed = diagnosis.confirm(&path, None, &|it, id| !it.is_predicted[id])?.ok();
            return Ok(confirmed
                .map(|(_, run)| diagnosis.describe(&Fault { run, origin, ..Fault::default() })));
        }
        // Waiting for a limit is too dear to do twice.
        if failed.count() > 0 {
            break;
        }
    }
    Ok(None)
}

impl Subject for Previewed<'_> {
    fn run(&self, order: &Order) -> Result<Observation> {
        let key = (order.input.to_vec(), order.start, order.seconds.map(f64::to_bits));
        let stored = if self.is_filling { None } else { self.store().remove(&key) };
        let seen = stored.map_or_else(|| self.subject.run(order), Ok)?;
        if self.is_filling {
            self.store().entry(key).or_insert_with(|| seen.clone());
        }
        Ok(seen)
    }

    fn easy_seconds(&self) -> f64 {
        self.subject.easy_seconds()
    }

    fn starts_cheaply(&self) -> bool {
        self.subject.starts_cheaply()
    }

    fn replay(&self, seen: &Observation, order: &Order) -> Result<Option<Observation>> {
        self.subject.replay(seen, order)
    }

    fn known_misuses(&self) -> &[(&Case, Misuse)] {
        self.subject.known_misuses()
    }

    fn misuse(&self, case: &Case, seen: &Observation) -> Result<Option<Misuse>> {
        self.subject.misuse(case, seen)
    }

    fn source_finding(&self) -> Option<Finding> {
        self.subject.source_finding()
    }

    fn advice(&self, seen: &Observation) -> Vec<String> {
        self.subject.advice(seen)
    }
}
