//! A first failure to look at while the check goes on. It has no bearing on the check, which gets
//! the results of its runs, and so does not wait for them twice.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use super::cover::Cover;
use super::isolate::Fault;
use super::result::Finding;
use super::subject::{Observation, Request, Start, Subject};
use super::{Checker, Observer, Progress, describe};
use crate::assignment::LARGE_INPUT;

const CASES_AT_ONCE: usize = 48;

type Key = (Vec<u8>, Start, Option<u64>);

/// A subject that answers a request from its store, once, if it has seen it before.
pub struct Stocked<'a> {
    subject: &'a dyn Subject,
    store: Mutex<HashMap<Key, Observation>>,
    is_filling: bool,
}

impl<'a> Stocked<'a> {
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
        let finding = first_failure(Cover::new(checker, self, observer), observer);
        self.is_filling = false;
        finding
    }
}

fn first_failure(mut cover: Cover, observer: Observer) -> Result<Option<Finding>> {
    let small = cover.runs.checker.suite.cases.iter().filter(|it| it.input.len() < LARGE_INPUT);
    for cases in Vec::from_iter(small.map(Cow::Borrowed)).chunks(CASES_AT_ONCE) {
        let (ids, all) = (cover.runs.screen(cases, &|| {})?, &cover.runs.all);
        observer(Progress::Cases(all.len()));
        let failed = ids.iter().copied().filter(|&id| !all[id].is_as_predicted());
        let cheap = failed.clone().filter(|&id| !all[id].is_costly());
        if let Some(origin) = cheap.min_by_key(|&id| all[id].case.bulk()) {
            let path = cover.shrink(origin, &|_, _| true)?.path;
            let confirmed = cover.confirm(&path)?.ok();
            cover.faults.extend(confirmed.map(|(_, run)| Fault {
                run,
                origin,
                is_minimal: true,
                ..Fault::default()
            }));
            cover.marked.0 = 1;
            return Ok(confirmed.map(|_| describe::describe(&cover, &[0])));
        }
        // Waiting for a limit is too dear to do twice.
        if failed.count() > 0 {
            break;
        }
    }
    Ok(None)
}

impl Subject for Stocked<'_> {
    fn run(&self, request: &Request) -> Result<Observation> {
        let key = (request.input.to_vec(), request.start, request.seconds.map(f64::to_bits));
        let stored = if self.is_filling { None } else { self.store().remove(&key) };
        let seen = stored.map_or_else(|| self.subject.run(request), Ok)?;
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

    fn advice(&self, seen: &Observation) -> Vec<String> {
        self.subject.advice(seen)
    }
}
