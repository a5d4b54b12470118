//! `audit`: a corpus's answers and its strength.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;
use super::flags::Plain;
use super::session::Session;
use super::terminal::{self, BOLD};
use crate::assignment::compare::Compare;
use crate::settings::{Jobs, Settings, Topic};
use crate::suite::audit::{Audit, Flaw, audit};
use crate::suite::stored::Corpus;
use crate::text::{count, printable};

const SHOWN_LINES: usize = 8;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tritree-check audit tests --reading empty-line=skip")]
pub struct Flags {
    /// The folder of inputs and answers
    corpus: PathBuf,
    /// How outputs are compared [default: lines]
    #[arg(long, value_enum)]
    compare: Option<Compare>,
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
    let (assignment, compare) =
        (session.load()?.assignment, session.flags.running.compare.unwrap_or_default());
    let corpus = Corpus::read(&flags.corpus, &*assignment, compare, session.jobs())?;
    let audit = audit(corpus, &*assignment, compare, session.jobs())?;
    match flags.format {
        Plain::Text => terminal::print_styled(&as_text(&audit)?)?,
        Plain::Json => terminal::print_json(&audit)?,
    }
    Ok(if audit.is_clean() { Outcome::Fine } else { Outcome::AtFault })
}

fn as_text(audit: &Audit) -> Result<String> {
    let mut text = String::new();
    if !audit.missed.is_empty() {
        writeln!(
            text,
            "{BOLD}Mistakes that this corpus would miss, each with a case that catches it{BOLD:#}"
        )?;
    }
    for missed in &audit.missed {
        writeln!(text, "\n  {BOLD}{}{BOLD:#}  {}", missed.rule, missed.message)?;
        for line in missed.input.lines().take(SHOWN_LINES) {
            let shown: String = line.chars().take(70).collect();
            writeln!(
                text,
                "      │{}{}",
                printable(&shown),
                if shown.len() < line.len() {
                    "…"
                } else if line.ends_with(' ') {
                    "⏎"
                } else {
                    ""
                }
            )?;
        }
        if missed.input.lines().count() > SHOWN_LINES {
            writeln!(
                text,
                "      … {} in all; --format json has them",
                count(missed.input.lines().count(), "line")
            )?;
        }
    }
    let messages =
        |flaws: &[Flaw]| flaws.iter().map(|flaw| flaw.message.clone()).collect::<Vec<_>>();
    let unexercised = Vec::from_iter(
        (!audit.unexercised_rules.is_empty()).then(|| audit.unexercised_rules.join(", ")),
    );
    for (title, items) in [
        ("Rules that no case exercises", unexercised),
        ("Files that are neither inputs nor answers by their names", audit.ignored.clone()),
        ("Answers that no input goes with", audit.unpaired_answers.clone()),
        ("Cases that depend on an open reading", messages(&audit.open)),
        ("Inputs that the reference refuses", messages(&audit.refused)),
        ("Answers that disagree with the reference", messages(&audit.disagreements)),
    ] {
        if !items.is_empty() {
            writeln!(text, "\n{BOLD}{title}{BOLD:#}")?;
            items.iter().try_for_each(|item| writeln!(text, "  {}", printable(item)))?;
        }
    }
    let (cases, wrong) =
        (count(audit.cases, "case"), count(audit.disagreements.len(), "wrong answer"));
    write!(text, "\n{BOLD}{cases}{BOLD:#}, {} without an answer, {wrong}.", audit.without_answer)?;
    if audit.mistakes > 0 {
        write!(
            text,
            " Catches {} of {} catalogued mistakes.",
            audit.mistakes - audit.missed.len(),
            audit.mistakes
        )?;
    }
    Ok(text.trim_start().to_owned() + "\n")
}
