//! `explain`: the model on one input, step by step.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::flags::Plain;
use super::session::Session;
use super::{run, terminal};
use crate::settings::Topic;
use crate::{report, text};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  printf 'AddL(root,a)\\nAddR(root,a)\\nAddM(a,b)\\n' | tritree-check explain"
)]
pub struct Flags {
    /// [default: standard input]
    input: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Plain,
    #[command(flatten)]
    topic: Topic,
}

pub fn run(flags: Flags) -> Result<()> {
    let session = Session::new(flags.topic)?;
    let assignment = session.load()?.assignment;
    let model = assignment
        .model()
        .context("a teacher's own assignment has no rules to explain by; `run` shows its output")?;
    let (input, name) = run::read(run::file(&flags.input), &*assignment)?;
    let input = text::decode_leniently(&input);
    ensure!(
        model.can_handle(&input),
        "{name} is too large to explain step by step; `run` shows its output"
    );
    let steps =
        assignment.solve(input.as_bytes()).and_then(|_| model.explain(&input)).context(name)?;
    match flags.format {
        Plain::Text => terminal::print_styled(&report::text::steps(&steps)),
        Plain::Json => terminal::print_json(&serde_json::json!({ "format": 1, "steps": steps })),
    }
}
