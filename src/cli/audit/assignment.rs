//! An audit of a teacher's assignment, as text.

use std::fmt::Write;

use anyhow::Result;

use super::{input_lines, section};
use crate::audit::soundness::Soundness;
use crate::audit::strength::Unnoticed;
use crate::cli::terminal::BOLD;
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
        let is_vouched = found.reference_faults.is_empty() && !found.guessed;
        let soundness = if is_vouched { "The reference is sound on" } else { "There are" };
        write!(text, "{BOLD}{soundness} {}.{BOLD:#}", count(found.cases, "case"))?;
        let noticed = found.mutants - found.unnoticed.len();
        let strength =
            format!(" They notice {noticed} of {} to it.", count(found.mutants, "small change"));
        writeln!(text, "{}", if found.mutants > 0 { &strength } else { "" })?;
    }
    if !found.oddest.is_empty() {
        writeln!(
            text,
            "\n{BOLD}The inputs are guessed. Does your statement allow each of these, with this answer?{BOLD:#}"
        )?;
    }
    for (number, oddity) in (1..).zip(&found.oddest) {
        let unlike = Vec::from_iter(oddity.unlike_samples.iter().take(4).map(|it| printable(it)));
        let unlike = if unlike.is_empty() {
            "Input".into()
        } else {
            format!("Unlike the samples, it has {}", unlike.join(", "))
        };
        write!(
            text,
            "  {number}. {unlike}:\n{}     Answer:\n{}",
            input_lines(&oddity.input),
            input_lines(&oddity.answer)
        )?;
    }
    Ok(text)
}
