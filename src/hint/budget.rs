//! How much work the hints may take. It is counted, not timed, so that load changes no hint.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// In seconds of a usual machine: a small case in a warm worker, and each byte beside.
pub const RUN: f64 = 0.0005;
pub const BYTE: f64 = 2e-7;
/// An interpreter compiles the edited source anew.
pub const REWRITE: f64 = 0.0015;
pub const STOPPED_RUN: f64 = 0.03;
pub const BUILD: f64 = 0.3;
/// Of the program's real time. Only one that is slow on every input gets this far.
const MOST_SECONDS: f64 = 60.0;

#[derive(Default)]
pub struct Budget {
    counted: AtomicU64,
    real: AtomicU64,
}

impl Budget {
    pub fn spend(&self, counted: f64, real_seconds: f64) {
        self.counted.fetch_add((counted * 1e6) as u64, Relaxed);
        self.real.fetch_add((real_seconds * 1e6) as u64, Relaxed);
    }

    pub fn spent(&self) -> f64 {
        if self.is_exhausted() { f64::INFINITY } else { self.counted.load(Relaxed) as f64 / 1e6 }
    }

    pub fn is_exhausted(&self) -> bool {
        self.real.load(Relaxed) as f64 / 1e6 > MOST_SECONDS
    }
}
