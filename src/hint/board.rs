//! Running the program under one edit after another, on all cores, without a build for each.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use super::candidate::Candidate;
use super::probe::Mode;
use super::variant::Variant;
use super::workshop::{Fit, Workshop};
use crate::language::Tracing;
use crate::parallel;
use crate::submission::Running;
use crate::suite::Case;

/// What a small case may take of steps under an edit, which often makes a loop endless.
const STEPS: usize = 100_000;
/// An interpreter counts no steps, and its worker survives being stopped.
const INTERPRETED_SECONDS: f64 = 0.025;

/// A copy, started. One thread has it at a time, since a copy runs under one order.
pub struct Seat<'a> {
    shop: &'a Workshop<'a>,
    pub copy: &'a Variant,
    pub running: Running<'a>,
    number: usize,
}

pub struct Board<'a> {
    shop: &'a Workshop<'a>,
    seats: Mutex<Vec<Seat<'a>>>,
    /// The edits that the copies hold, with their numbers.
    numbers: HashMap<Candidate, usize>,
}

impl<'a> Board<'a> {
    pub fn new(
        shop: &'a Workshop<'a>,
        copies: &'a [Variant],
        numbers: HashMap<Candidate, usize>,
    ) -> Self {
        let seat = |copy| Seat { shop, copy, running: shop.start(copy), number: 0 };
        Self { shop, seats: Mutex::new(copies.iter().map(seat).collect()), numbers }
    }

    pub fn holds(&self, candidate: &Candidate) -> bool {
        *self.shop.code.tracing() == Tracing::Interpreted || self.numbers.contains_key(candidate)
    }

    /// `work` gets the program under the candidate's edit, or else as it is.
    pub fn with<R>(
        &self,
        candidate: Option<&Candidate>,
        work: impl FnOnce(&Seat) -> Result<R>,
    ) -> Result<R> {
        let (shop, seats) =
            (self.shop, || self.seats.lock().unwrap_or_else(PoisonError::into_inner));
        let mut seat = seats().pop().context("no copy is free")?;
        seat.number = candidate.and_then(|it| self.numbers.get(it)).copied().unwrap_or(0);
        // What needs no build has its file simply replaced.
        let written = candidate.filter(|_| *shop.code.tracing() == Tracing::Interpreted);
        written.map(|it| seat.copy.write(shop, it.file, &it.applied(&shop.code))).transpose()?;
        let result = work(&seat);
        written
            .map(|it| seat.copy.write(shop, it.file, &shop.code.files[it.file].text))
            .transpose()?;
        seats().push(seat);
        result
    }

    /// In the items' order, but without those whose turn comes after `until` of the budget.
    pub fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        until: f64,
        work: impl Fn(&T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let in_time = |item: &T| (self.shop.budget.spent() < until).then(|| work(item));
        parallel::map(items, self.shop.copies(), in_time).into_iter().map_while(|it| it).collect()
    }
}

impl Seat<'_> {
    pub fn fit(&self, case: &Case) -> Result<Fit> {
        let (bytes, usual) = (case.input.len() + case.expected.len(), self.shop.way.short_limit());
        let seconds = match self.shop.code.tracing() {
            Tracing::Interpreted => usual
                .min(INTERPRETED_SECONDS + 8.0 * self.shop.way.easy_seconds + bytes as f64 / 1e5),
            Tracing::Rewritten(_) | Tracing::None => {
                self.copy.order(Mode::Run, self.number, STEPS + 500 * bytes).map(|()| usual)?
            }
        };
        self.shop.fit(&self.running, case, Some(seconds))
    }

    pub fn passes(&self, case: &Case) -> Result<bool> {
        Ok(self.fit(case)? == Fit::Right)
    }
}
