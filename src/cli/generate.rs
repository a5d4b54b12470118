//! `gen`: a corpus on disk.

use std::path::PathBuf;

use anyhow::Result;

use super::session::Session;
use super::terminal;
use crate::settings::{Generating, Jobs, Seed, Settings, Topic};
use crate::suite::{Suite, compact, corpus};
use crate::text::count;

#[derive(clap::Args)]
#[command(
    after_help = "Without --cases, the corpus is a compact suite that covers every rule: at most 200 cases.

Examples:
  tritree-check gen --out tests
  tritree-check gen --out many --cases 5000 --seed random"
)]
pub struct Flags {
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    generating: Generating,
    #[command(flatten)]
    topic: Topic,
    #[command(flatten)]
    jobs: Jobs,
}

pub fn run(flags: Flags) -> Result<()> {
    let mut settings = Settings { generating: flags.generating, ..flags.topic.into() };
    settings.running.jobs = flags.jobs;
    let session = Session::new(settings)?;
    let (assignment, jobs) = (session.load()?.assignment, session.jobs());
    let seed = session.flags.generating.seed.map_or(0, Seed::number);
    let generate = |cases| Suite::draw(&*assignment, seed, cases, jobs).map(|suite| suite.cases);
    let cases = match session.flags.generating.cases {
        Some(cases) => generate(cases as usize)?,
        None if assignment.fixed_cases() == 0 => generate(assignment.compact_cases())?,
        None => compact::select(&*assignment, generate(assignment.fixed_cases())?, jobs),
    };
    let inputs = Vec::from_iter(cases.iter().map(|case| &case.input[..]));
    assignment.review(&inputs, true)?.iter().for_each(|warning| terminal::warn(warning));
    corpus::write(&flags.out, &*assignment, seed, &cases)?;
    terminal::print_styled(&format!(
        "Wrote {} to {} (seed {seed}).\n",
        count(cases.len(), "case"),
        flags.out.display()
    ))
}
