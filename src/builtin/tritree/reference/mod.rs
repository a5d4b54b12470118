//! The fast interpreter. Each command but Print costs a logarithmic time, on any shape of tree.

mod heap;
mod index;
mod shape;
mod tree;

use anyhow::{Result, ensure};

use super::syntax::{self, Command, Invalid};
use crate::assignment::Answer;
use crate::assignment::readings::Readings;
use crate::text::{self, MAX_OUTPUT, MIB};
use tree::Tree;

pub fn solve(input: &[u8], readings: &Readings) -> Result<Answer> {
    let mut answer = Answer::default();
    let mut tree = Tree::new();
    for (number, line) in (1..).zip(text::lines(input)) {
        match syntax::parse(line, readings, &mut answer.depends_on) {
            Ok(None) => {}
            Ok(Some(Command::Add { side, first, second })) => {
                if !tree.add(side, first, second) {
                    answer.output.extend_from_slice(b"Add operation not possible.\n");
                }
            }
            Ok(Some(Command::Del { side, first })) => tree.delete(side, first),
            Ok(Some(Command::Exchange { first, second })) => tree.exchange(first, second),
            Ok(Some(Command::Print)) => tree.print(&mut answer.output, MAX_OUTPUT),
            Err(invalid) => {
                answer.output.extend_from_slice(b"Input error.\n");
                answer.remark = Some(point_at(number, line, invalid));
                break;
            }
        }
        ensure!(
            answer.output.len() <= MAX_OUTPUT,
            "line {number}: the output grows past the limit of {} MiB",
            MAX_OUTPUT / MIB
        );
    }
    Ok(answer)
}

/// The cause, then the line around the offending byte with a caret under it.
fn point_at(number: usize, line: &[u8], invalid: Invalid) -> String {
    const CONTEXT: usize = 36;
    let Invalid { at, why, reading, .. } = invalid;
    let shown = |bytes| text::printable(&text::escape_invalid(bytes));
    let cut = if at > CONTEXT { "…" } else { "" };
    let before = format!("{cut}{}", shown(&line[at.saturating_sub(CONTEXT)..at]));
    let after = shown(&line[at..line.len().min(at + CONTEXT)]);
    let column = String::from_utf8_lossy(&line[..at]).chars().count() + 1;
    let decided = reading.map(|name| format!(" (reading {name}=error)")).unwrap_or_default();
    let indent = " ".repeat(before.chars().count());
    format!("line {number}, column {column}: {why}{decided}\n  {before}{after}\n  {indent}^")
}
