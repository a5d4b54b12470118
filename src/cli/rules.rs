//! `rules`: the assignment's rules, readings and bounds.

use std::fmt::Write;

use anyhow::Result;
use serde_json::json;

use super::flags::Plain;
use super::session::Session;
use super::terminal::{self, BOLD};
use crate::assignment::Assignment;
use crate::assignment::readings::Choice;
use crate::assignment::rubric::group_of;
use crate::mark::Scheme;
use crate::report::points;
use crate::settings::Topic;
use crate::text::printable;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tritree-check rules --assignment plates")]
pub struct Flags {
    #[arg(long, value_enum, default_value_t)]
    format: Plain,
    #[command(flatten)]
    topic: Topic,
}

pub fn run(flags: Flags) -> Result<()> {
    let session = Session::new(flags.topic)?;
    let (assignment, scheme) = (session.load()?.assignment, session.scheme()?);
    match flags.format {
        Plain::Text => terminal::print_styled(&as_text(&*assignment, scheme)?),
        Plain::Json => terminal::print_json(&as_json(&*assignment, scheme)),
    }
}

fn as_text(assignment: &dyn Assignment, scheme: &Scheme) -> Result<String> {
    let rubric = assignment.rubric();
    if rubric.rules.is_empty() {
        return Ok("This assignment has no named rules, so it is scored by its cases.\n".into());
    }
    let mut text =
        format!("{BOLD}Rules of {}, with their points{BOLD:#}\n", printable(assignment.name()));
    let width = rubric.rules.iter().map(|rule| rule.name.len()).max().unwrap_or(0);
    for group in rubric.rules.chunk_by(|a, b| group_of(a.name) == group_of(b.name)) {
        text.push('\n');
        for rule in group {
            let (name, worth) = (printable(rule.name), points::number(scheme.points(rule.name)));
            writeln!(
                text,
                "  {BOLD}{name:width$}{BOLD:#}  {worth:>5}  {}",
                printable(rule.sentence)
            )?;
        }
    }
    if scheme.everyday > 0.0 {
        let (everyday, rules) =
            (points::number(scheme.everyday), points::number(100.0 - scheme.everyday));
        writeln!(
            text,
            "\nThe rules give {rules}% of the mark, and everyday use gives {everyday}%."
        )?;
    }
    let Some(model) = assignment.model() else { return Ok(text) };
    writeln!(
        text,
        "\n{BOLD}Readings{BOLD:#} (--reading NAME=VALUE grades one, --reading NAME=open stops that)\n"
    )?;
    for Choice { reading, value, open } in assignment.readings().choices() {
        writeln!(
            text,
            "  {BOLD}{}={value}{BOLD:#}, {}",
            reading.name,
            if *open { "open" } else { "graded" }
        )?;
        writeln!(text, "      {} Values: {}.", reading.question, reading.values.join(", "))?;
    }
    writeln!(text, "\n{}", model.bounds())?;
    Ok(text)
}

fn as_json(assignment: &dyn Assignment, scheme: &Scheme) -> serde_json::Value {
    let model = assignment.model();
    let rules = assignment
        .rubric()
        .rules
        .iter()
        .map(|rule| json!({ "rule": rule.name, "text": rule.sentence, "points": scheme.points(rule.name), "prerequisite": rule.prerequisite }));
    let mistakes = model.iter().flat_map(|model| model.mistakes());
    let mistakes = mistakes.map(|mistake| json!({ "mistake": mistake.name, "rule": mistake.rule, "message": mistake.message }));
    let readings = assignment.readings().choices().iter().map(|Choice { reading, value, open }| {
        json!({ "name": reading.name, "value": value, "open": open, "values": reading.values, "question": reading.question })
    });
    json!({
        "format": 1,
        "assignment": assignment.name(),
        "rules": Vec::from_iter(rules),
        "everyday": scheme.everyday,
        "readings": Vec::from_iter(readings),
        "mistakes": Vec::from_iter(mistakes),
        "bounds": model.map(|model| model.bounds()),
    })
}
