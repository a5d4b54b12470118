//! Running the program under one edit after another, on all cores, without a build for each.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use super::candidate::Candidate;
use super::hinter::{Fit, Hinter};
use super::probe::Mode;
use super::variant::Variant;
use crate::language::Tracing;
use crate::parallel;
use crate::submission::Running;
use crate::suite::Case;

/// What a small case may take of steps under an edit, which often makes a loop endless.
const STEPS: usize = 100_000;
/// An interpreter counts no steps, and its worker survives being stopped.
const INTERPRETED_SECONDS: f64 = 0.025;

const CHUNK: usize = 32;

/// A copy, started. One thread has it at a time, since a copy runs under one order.
pub struct Replica<'a> {
    hinter: &'a Hinter<'a>,
    pub copy: &'a Variant,
    pub running: Running<'a>,
    number: usize,
}

pub struct Pool<'a> {
    hinter: &'a Hinter<'a>,
    replicas: Mutex<Vec<Replica<'a>>>,
    /// The edits that the copies hold, with their numbers.
    numbers: HashMap<Candidate, usize>,
}

impl<'a> Pool<'a> {
    pub fn new(
        hinter: &'a Hinter<'a>,
        copies: &'a [Variant],
        numbers: HashMap<Candidate, usize>,
    ) -> Self {
        let replica = |copy| Replica { hinter, copy, running: hinter.start(copy), number: 0 };
        Self { hinter, replicas: Mutex::new(copies.iter().map(replica).collect()), numbers }
    }

    pub fn holds(&self, candidate: &Candidate) -> bool {
        *self.hinter.code.tracing() == Tracing::Interpreted || self.numbers.contains_key(candidate)
    }

    /// `work` gets the program under the candidate's edit, or else as it is.
    pub fn with<R>(
        &self,
        candidate: Option<&Candidate>,
        work: impl FnOnce(&Replica) -> Result<R>,
    ) -> Result<R> {
        let (hinter, replicas) =
            (self.hinter, || self.replicas.lock().unwrap_or_else(PoisonError::into_inner));
        let mut replica = replicas().pop().context("no copy is free")?;
        replica.number = candidate.and_then(|it| self.numbers.get(it)).copied().unwrap_or(0);
        // What needs no build has its file simply replaced.
        let written = candidate.filter(|_| *hinter.code.tracing() == Tracing::Interpreted);
        written
            .map(|it| replica.copy.write(hinter, it.file, &it.applied(&hinter.code)))
            .transpose()?;
        let result = work(&replica);
        written
            .map(|it| replica.copy.write(hinter, it.file, &hinter.code.files[it.file].text))
            .transpose()?;
        replicas().push(replica);
        result
    }

    /// In the items' order, but without those whose turn comes after `until` of the budget.
    pub fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        until: f64,
        work: impl Fn(&T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let mut results = Vec::new();
        // Between whole chunks, what has been spent does not depend on which thread was the quicker.
        for chunk in items.chunks(CHUNK).take_while(|_| self.hinter.budget.spent() < until) {
            results.extend(parallel::map(chunk, self.hinter.copies(), &work));
        }
        results.into_iter().collect()
    }
}

impl Replica<'_> {
    pub fn fit(&self, case: &Case) -> Result<Fit> {
        let (bytes, usual) =
            (case.input.len() + case.expected.len(), self.hinter.checked.short_limit());
        let seconds = match self.hinter.code.tracing() {
            Tracing::Interpreted => usual.min(
                INTERPRETED_SECONDS + 8.0 * self.hinter.checked.easy_seconds + bytes as f64 / 1e5,
            ),
            Tracing::Rewritten(_) | Tracing::None => {
                self.copy.order(Mode::Run, self.number, STEPS + 500 * bytes).map(|()| usual)?
            }
        };
        self.hinter.fit(&self.running, case, Some(seconds))
    }

    pub fn passes(&self, case: &Case) -> Result<bool> {
        Ok(self.fit(case)? == Fit::Right)
    }
}
