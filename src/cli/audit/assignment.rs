//! An audit of a teacher's assignment, as text.

use std::fmt::Write;

use anyhow::Result;

use super::{input_lines, section};
use crate::cli::terminal::BOLD;
use crate::custom::soundness::{Soundness, Unnoticed};
use crate::text::{count, printable};

pub fn as_text(found: &Soundness, is_all: bool) -> Result<String> {
    let mut text = String::new();
    for fault in &found.reference_faults {
        writeln!(
            text,
            "{BOLD}The reference fails ({}){BOLD:#}\n  {}, on:",
            fault.kind,
            printable(&fault.message)
        )?;
        text += &input_lines(&fault.input);
    }
    let unexercised = Vec::from_iter(
        (!found.unexercised_rules.is_empty()).then(|| found.unexercised_rules.join(", ")),
    );
    section(&mut text, "Rules that no case reaches", &unexercised, 1)?;
    let change = |Unnoticed { file, line, before, after }: &Unnoticed| {
        format!("{file}:{line}: `{before}` to `{after}`")
    };
    let changes = Vec::from_iter(found.unnoticed.iter().map(change));
    let title = "Changes to the reference that no case would notice; some may change nothing";
    section(&mut text, title, &changes, if is_all { usize::MAX } else { 10 })?;
    found.notes.iter().try_for_each(|note| writeln!(text, "{}", printable(note)))?;
    if found.cases > 0 {
        let soundness = if found.reference_faults.is_empty() {
            "The reference is sound on"
        } else {
            "There are"
        };
        write!(text, "{BOLD}{soundness} {}.{BOLD:#}", count(found.cases, "case"))?;
        let noticed = found.mutants - found.unnoticed.len();
        let strength =
            format!(" They notice {noticed} of {} to it.", count(found.mutants, "small change"));
        writeln!(text, "{}", if found.mutants > 0 { &strength } else { "" })?;
    }
    Ok(text)
}
