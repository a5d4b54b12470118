//! The case is an interactor's secret, and the answer is what that one makes of the program.

use std::collections::VecDeque;

use anyhow::Result;

use crate::bundle::{Bundle, NamedFiles};
use crate::sandbox::{Job, Listener, Outcome, Runner, Side};
use crate::text::{self, MIB};

pub const RIGHT: i32 = 42;
pub const WRONG: i32 = 43;
/// Of a long dialogue, so many lines are kept from the start, and so many from the end.
const KEPT: (usize, usize) = (12, 28);
const LONGEST_LINE: usize = 200;
/// No feedback file has such a name.
const FAILURE: &str = "ours/failure";
const WAS_FIRST: &str = "ours/first";
const TOLD: &str = "ours/told";

pub trait Interactor: Send + Sync {
    /// Runs the program's job against it. The outcome's output is a [`Hearing`].
    fn converse(&self, case: &[u8], runner: &mut Runner, job: &Job) -> Result<Outcome>;
}

#[derive(Debug, Default, PartialEq)]
pub struct Hearing {
    /// None if it was not heard out.
    pub is_right: Option<bool>,
    /// How the interactor itself failed.
    pub failure: Option<String>,
    /// Whether the interactor ended the dialogue, after which nothing that the program does counts.
    pub was_broken_off: bool,
    pub feedback: NamedFiles,
    /// As a Kattis `.interaction` file: `>` before the program's lines, and `<` before the interactor's.
    pub transcript: Vec<u8>,
    /// The start of all that the program was told.
    pub told: Vec<u8>,
}

impl Hearing {
    pub fn write(self) -> Vec<u8> {
        let mut files = self.feedback;
        files.extend(self.failure.map(|cause| (FAILURE.into(), cause.into())));
        files.extend(self.was_broken_off.then(|| (WAS_FIRST.into(), Vec::new())));
        files.push((TOLD.into(), self.told));
        let status = self.is_right.map(|is_right| if is_right { RIGHT } else { WRONG });
        Bundle { status, files, stream: self.transcript, ..Bundle::default() }.write()
    }

    /// None for a bare transcript, as a case's stored answer is.
    pub fn read(output: &[u8]) -> Option<Self> {
        let bundle = Bundle::parse(output)?;
        Some(Self {
            is_right: bundle.status.map(|status| status == RIGHT),
            failure: bundle.file(FAILURE).map(text::escape_invalid),
            was_broken_off: bundle.file(WAS_FIRST).is_some(),
            told: bundle.file(TOLD).unwrap_or_default().into(),
            transcript: bundle.stream,
            feedback: bundle.files,
        })
    }
}

/// A dialogue's first and last lines.
#[derive(Default)]
pub struct Transcript {
    lines: VecDeque<(Side, Vec<u8>)>,
    left_out: usize,
    is_open: bool,
    pub told: Vec<u8>,
}

impl Listener for Transcript {
    fn hear(&mut self, side: Side, bytes: &[u8]) {
        if side == Side::Interactor && self.told.len() < MIB {
            self.told.extend(bytes);
        }
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            if !self.is_open || self.lines.back().is_none_or(|last| last.0 != side) {
                self.lines.push_back((side, Vec::new()));
            }
            self.is_open = !piece.ends_with(b"\n");
            if let Some((_, line)) = self.lines.back_mut() {
                let room = LONGEST_LINE - line.len();
                line.extend(piece.strip_suffix(b"\n").unwrap_or(piece).iter().take(room));
            }
            if self.lines.len() > KEPT.0 + KEPT.1 {
                self.lines.remove(KEPT.0);
                self.left_out += 1;
            }
        }
    }
}

impl Transcript {
    pub fn text(&self) -> Vec<u8> {
        let line = |(at, (side, line)): (usize, &(Side, Vec<u8>))| {
            let has_gap = at == KEPT.0 && self.left_out > 0;
            let gap = has_gap.then(|| format!("… {}\n", text::count(self.left_out, "more line")));
            let sign = if *side == Side::Program { '>' } else { '<' };
            format!("{}{sign}{}\n", gap.unwrap_or_default(), text::escape_invalid(line))
        };
        String::from_iter(self.lines.iter().enumerate().map(line)).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transcript_joins_pieces_and_keeps_both_ends() {
        let mut heard = Transcript::default();
        for (side, bytes) in
            [(Side::Program, "5"), (Side::Program, "0\n7"), (Side::Interactor, "no\n")]
        {
            heard.hear(side, bytes.as_bytes());
        }
        assert_eq!(heard.text(), b">50\n>7\n<no\n");
        (0..100).for_each(|number| heard.hear(Side::Program, format!("{number}\n").as_bytes()));
        let text = String::from_utf8(heard.text()).unwrap();
        assert!(
            text.starts_with(">50\n")
                && text.contains(">8\n… 63 more lines\n>72\n")
                && text.ends_with(">99\n")
        );
    }
}
