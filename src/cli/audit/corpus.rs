//! An audit of a corpus in one screen, with what matters most first.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::Result;

use super::{input_lines, section};
use crate::audit::corpus::{Audit, Flaw, Missed};
use crate::cli::terminal::BOLD;
use crate::text::count;

/// How many items of each kind are shown; `--format json` and `--all` have the rest.
const WRONG: usize = 6;
const OTHERS: usize = 2;

pub fn as_text(audit: &Audit, is_all: bool) -> Result<String> {
    let most = |usual| if is_all { usize::MAX } else { usual };
    let (cases, wrong) =
        (count(audit.cases, "case"), count(audit.disagreements.len(), "wrong answer"));
    let mut text =
        format!("{BOLD}{wrong}{BOLD:#} in {cases}, {} without an answer.", audit.without_answer);
    if audit.mistakes > 0 {
        write!(
            text,
            " Catches {} of {} catalogued mistakes.",
            audit.mistakes - audit.missed.len(),
            audit.mistakes
        )?;
    }
    text.push('\n');
    let messages = |flaws: &[Flaw]| Vec::from_iter(flaws.iter().map(|flaw| flaw.message.clone()));
    let mut is_cut = false;
    for (title, items, usual) in [
        ("Answers that disagree with the reference", messages(&audit.disagreements), WRONG),
        ("Inputs that the reference refuses", messages(&audit.refused), OTHERS),
        ("Cases that depend on an open reading", messages(&audit.open), OTHERS),
        ("Answers that no input goes with", audit.unpaired_answers.clone(), 1),
        ("Files that are neither inputs nor answers by their names", audit.ignored.clone(), 1),
    ] {
        is_cut |= section(&mut text, title, &items, most(usual))?;
    }
    let listed = |names: Vec<String>| {
        let more = names.len().saturating_sub(most(6));
        let tail = if more > 0 { format!(" and {more} more") } else { String::new() };
        Vec::from_iter((!names.is_empty()).then(|| names[..names.len() - more].join(", ") + &tail))
    };
    let unexercised = listed(audit.unexercised_rules.iter().map(|&rule| rule.into()).collect());
    section(&mut text, "Rules that no case exercises", &unexercised, 1)?;
    let mut by_rule: BTreeMap<&str, usize> = BTreeMap::new();
    audit.missed.iter().for_each(|missed| *by_rule.entry(missed.rule).or_default() += 1);
    let missed = listed(by_rule.iter().map(|(rule, times)| format!("{rule} ({times})")).collect());
    section(&mut text, "Mistakes that this corpus would miss, by rule", &missed, 1)?;
    for Missed { rule, message, input, .. } in audit.missed.iter().filter(|_| is_all) {
        writeln!(text, "\n  {BOLD}{rule}{BOLD:#}  {message}\n{}", input_lines(input).trim_end())?;
    }
    if !is_all && (is_cut || !audit.missed.is_empty()) {
        writeln!(text, "`--all` lists everything, with a case that catches each missed mistake.")?;
    }
    Ok(text)
}
