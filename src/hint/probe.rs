//! The dialogue with the probes, which run inside a copy of the program.
//!
//! A probe reads `MODE EDIT STEPS` from the order file. It answers on standard error: `\x1eN\x1f`
//! for a step, and `\x1eS` before a stack in its runtime's own form. After `STEPS` steps it tells
//! the stack and ends the program.

use std::collections::BTreeSet;

use super::code::Place;

pub const STACK: &str = "\x1eS";
/// Past this many steps, a probe tells only those that are new.
pub const DETAILED: usize = 20_000;

#[derive(Debug, Clone, Copy)]
#[repr(u8)]
pub enum Mode {
    /// Runs as usual.
    Run = b'r',
    /// Tells each step once.
    Cover = b'c',
    /// Tells each step, with the output in between.
    Trace = b't',
    /// Tells the second half of the steps, once each, and the stack of a program that stalls.
    Hang = b'h',
    /// Tells the step that is under way, once in 5 ms, and ends the program after 250 of them.
    Profile = b'p',
    /// Tells the stack at a crash, after the program's own standard error.
    Crash = b'x',
}

/// A statement that starts, or a way that a test goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Step(usize);

impl Step {
    /// `branch` is below 16.
    pub fn new(place: Place, branch: usize) -> Self {
        Self(place.file << 22 | place.line << 4 | branch)
    }

    pub fn number(self) -> usize {
        self.0
    }

    pub fn place(self) -> Place {
        Place { file: self.0 >> 22, line: self.0 >> 4 & 0x3ffff }
    }
}

#[derive(Default)]
pub struct Recording {
    /// Each with the length of the output before it.
    pub steps: Vec<(Step, usize)>,
    pub output: Vec<u8>,
    pub stacks: Vec<String>,
}

impl Recording {
    pub fn read(said: &[u8]) -> Self {
        let mut pieces = said.split(|&byte| byte == 0x1e);
        let mut trace =
            Self { output: pieces.next().unwrap_or_default().into(), ..Self::default() };
        for piece in pieces {
            if let Some(stack) = piece.strip_prefix(b"S") {
                trace.stacks.push(String::from_utf8_lossy(stack).into());
            } else if let Some(end) = piece.iter().position(|&byte| byte == 0x1f) {
                let number = str::from_utf8(&piece[..end]).ok().and_then(|it| it.parse().ok());
                trace.steps.extend(number.map(|number| (Step(number), trace.output.len())));
                trace.output.extend(&piece[end + 1..]);
            }
        }
        trace
    }

    pub fn covered(&self) -> BTreeSet<Step> {
        self.steps.iter().map(|(step, _)| *step).collect()
    }

    /// The steps until this byte of the output was written, if all of them are known.
    pub fn until(&self, byte: usize) -> Option<&[(Step, usize)]> {
        let count = self.steps.partition_point(|(_, written)| *written <= byte);
        (count + 1 < DETAILED).then(|| &self.steps[..count])
    }
}
