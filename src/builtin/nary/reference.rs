//! The fast interpreter. The values already come in level order, so it only finds the line breaks.

use anyhow::{Result, ensure};

use super::syntax::{Spelling, Tree};
use crate::text::{MAX_OUTPUT, MIB};

pub fn solve(tree: &Tree, spelling: Spelling) -> Result<String> {
    let size = tree.values.iter().map(|value| spelling.of(value).len() + 1).sum();
    ensure!(size <= MAX_OUTPUT, "the output would pass the limit of {} MiB", MAX_OUTPUT / MIB);
    let mut output = String::with_capacity(size);
    for level in tree.levels() {
        for node in level.clone() {
            output += &spelling.of(&tree.values[node]);
            output.push(if node + 1 == level.end { '\n' } else { ' ' });
        }
    }
    Ok(output)
}
