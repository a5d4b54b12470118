//! `audit`: a corpus's answers and its strength, or a teacher's assignment and its cases.

mod assignment;
mod corpus;

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::Outcome;
use super::flags::Plain;
use super::session::Session;
use super::terminal::{self, BOLD};
use crate::audit::corpus::audit;
use crate::compare::Compare;
use crate::settings::{Jobs, MAX_CASES, Settings, Topic};
use crate::suite::stored::Corpus;
use crate::text::{count, printable};

const SHOWN_LINES: usize = 8;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tritree-check audit tests --reading empty-line=skip
  tritree-check audit --assignment largest")]
pub struct Flags {
    /// The folder of inputs and answers; without one, your own assignment is audited
    corpus: Option<PathBuf>,
    /// How outputs are compared [default: lines]
    #[arg(long, value_enum)]
    compare: Option<Compare>,
    /// List everything, not just the first screen
    #[arg(long)]
    all: bool,
    /// How many cases of your own assignment to generate [default: as many as a check]
    #[arg(long, value_name = "N", conflicts_with = "corpus", value_parser = clap::value_parser!(u64).range(1..=MAX_CASES))]
    cases: Option<u64>,
    /// Accept the guessed description without being asked, so that a class can be graded by it
    #[arg(long, conflicts_with = "corpus")]
    accept: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Plain,
    #[command(flatten)]
    topic: Topic,
    #[command(flatten)]
    jobs: Jobs,
}

pub fn run(flags: Flags) -> Result<Outcome> {
    let mut settings = Settings::from(flags.topic);
    (settings.running.jobs, settings.running.compare) = (flags.jobs, flags.compare);
    let session = Session::new(settings)?;
    let tell = |json: serde_json::Value, text: String, is_clean: bool| {
        match flags.format {
            Plain::Text => terminal::print_styled(&text)?,
            Plain::Json => terminal::print_json(&json)?,
        }
        Ok(if is_clean { Outcome::Fine } else { Outcome::AtFault })
    };
    let Some(folder) = &flags.corpus else {
        let custom = session
            .custom()?
            .context("name a corpus to audit, or give your own assignment.toml as --assignment")?;
        let cases = flags.cases.or(session.flags.generating.cases).map(|cases| cases as usize);
        let found = custom.soundness(session.comparison()?, cases)?;
        let outcome = tell(
            serde_json::to_value(&found)?,
            assignment::as_text(&found, flags.all)?,
            found.is_clean(),
        )?;
        if found.guessed
            && found.is_usable
            && (flags.accept || terminal::ask("Accept this description?")?)
        {
            custom.accept()?;
            terminal::note("Accepted: a class can be graded by it now.");
        } else if found.guessed {
            terminal::note(
                "Not accepted. Put your statement's bounds into [input], and audit again; --accept takes it as it is.",
            );
        }
        return Ok(outcome);
    };
    let (assignment, comparison) = (session.load()?.assignment, session.comparison()?);
    let corpus = Corpus::read(folder, &*assignment, comparison, session.jobs())?;
    let found = audit(corpus, &*assignment, comparison.mode, session.jobs())?;
    tell(serde_json::to_value(&found)?, corpus::as_text(&found, flags.all)?, found.is_clean())
}

/// Writes the first few items under the title, if there are any. Returns whether it left some out.
fn section(text: &mut String, title: &str, items: &[String], most: usize) -> Result<bool> {
    if !items.is_empty() {
        let share = if items.len() > most {
            format!(" ({most} of {})", items.len())
        } else {
            String::new()
        };
        writeln!(text, "{BOLD}{title}{BOLD:#}{share}")?;
        items.iter().take(most).try_for_each(|item| writeln!(text, "  {}", printable(item)))?;
    }
    Ok(items.len() > most)
}

fn input_lines(input: &str) -> String {
    let line = |line: &str| {
        let shown: String = line.chars().take(70).collect();
        let end = if shown.len() < line.len() {
            "…"
        } else if line.ends_with(' ') {
            "⏎"
        } else {
            ""
        };
        format!("      │{}{end}\n", printable(&shown))
    };
    let all = input.lines().count();
    let more = (all > SHOWN_LINES)
        .then(|| format!("      … {} in all; --format json has them\n", count(all, "line")));
    input.lines().take(SHOWN_LINES).map(line).chain(more).collect()
}
