//! On a few stored cases, many edits fit by chance. Further cases like them tell those from a repair.

use std::collections::HashSet;

use anyhow::Result;

use super::hinter::Hinter;
use super::pool::Pool;
use crate::assignment::LARGE_INPUT;
use crate::suite::Case;

/// An edit that holds on this many cases hardly fits by chance.
pub const MANY: usize = 30;
const CASES: usize = 64;
const TELLING: usize = 16;

/// Each case with whether the unchanged program passes it. Empty if the suite is large enough.
#[derive(Default)]
pub struct Trial(Vec<(Case, bool)>);

/// How an edit has done in a trial.
#[derive(Debug, Clone, Copy, Default)]
pub struct Showing {
    mended: usize,
    failing: usize,
    broken: usize,
    passing: usize,
}

impl Trial {
    pub fn new(hinter: &Hinter, pool: &Pool) -> Result<Self> {
        let suite = &hinter.checker.suite.cases;
        if suite.len() >= MANY {
            return Ok(Self::default());
        }
        let small = suite.iter().filter(|it| it.input.len() < LARGE_INPUT);
        let stored = Vec::from_iter(small.filter_map(|it| str::from_utf8(&it.input).ok()));
        let mut seen = HashSet::<Vec<u8>>::from_iter(suite.iter().map(|it| it.input.clone()));
        let cases = hinter.checker.assignment.lookalikes(&stored, CASES).into_iter();
        let cases =
            cases.filter(|[input, _]| input.len() < LARGE_INPUT && seen.insert(input.clone()));
        let cases = Vec::from_iter(cases.map(|[input, due]| Case::new(String::new(), input, due)));
        let passed =
            pool.each(&cases, f64::INFINITY, |it| pool.with(None, |copy| copy.passes(it)))?;
        Ok(Self(cases.into_iter().zip(passed).collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// It ends early for an edit that is plainly no repair.
    pub fn put(&self, passes: &dyn Fn(&Case) -> Result<bool>) -> Result<Showing> {
        let mut showing = Showing::default();
        for (case, passed) in &self.0 {
            let passes = passes(case)?;
            showing.passing += usize::from(*passed);
            showing.broken += usize::from(*passed && !passes);
            showing.failing += usize::from(!passed);
            showing.mended += usize::from(!passed && passes);
            if showing.passing + showing.failing >= TELLING && showing.credit() < 0.1 {
                break;
            }
        }
        Ok(showing)
    }
}

impl Showing {
    pub fn kept(&self) -> usize {
        self.passing - self.broken
    }

    /// It breaks so many cases that illegal ones do not explain it.
    pub fn is_by_chance(&self) -> bool {
        self.broken > 1 + self.passing / 10
    }

    /// None if there were too few cases to tell.
    pub fn is_convincing(&self) -> Option<bool> {
        (self.passing + self.failing >= TELLING).then(|| self.credit() >= 0.6)
    }

    /// From 0 to 1. The program may have further faults, and a case may be illegal, so even a repair can fall short.
    pub fn credit(&self) -> f64 {
        let harmless = 1.0 - self.broken as f64 / (1 + self.passing) as f64;
        harmless.powi(4) * (1 + self.mended) as f64 / (1 + self.failing) as f64
    }
}
