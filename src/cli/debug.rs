//! `debug`: from a finding to a debugger.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::checking::with_checking;
use super::session::Session;
use super::{Outcome, terminal};
use crate::hint::{self, Level};
use crate::report::{self, Format};
use crate::result::Verdict;
use crate::settings::{Seed, Settings};
use crate::submission::Prepared;
use crate::text::{count, printable};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tritree-check debug src/ --finding 2")]
pub struct Flags {
    /// A source file, or a folder of sources
    submission: PathBuf,
    /// The finding's number in the report of `check`
    #[arg(long, value_name = "N", default_value_t = 1)]
    finding: usize,
    /// Where to put the input and the build
    #[arg(long, value_name = "DIR", default_value = ".tritree-debug")]
    out: PathBuf,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(flags: Flags) -> Result<Outcome> {
    let session = Session::new(flags.settings)?;
    let seed = session.flags.generating.seed.map_or(0, Seed::number);
    with_checking(
        &session,
        (Some(&flags.submission), None),
        seed,
        &[&flags.out],
        |checking, prepared| {
            let (mut report, checked) = checking.check(&prepared)?;
            let (Prepared::Ready(program), Some(checked), Verdict::Fail) =
                (&prepared, checked, report.verdict)
            else {
                terminal::print_styled(&report::render(&report, Format::Text, 100.0))?;
                return Ok(if report.verdict == Verdict::Pass {
                    Outcome::Fine
                } else {
                    Outcome::AtFault
                });
            };
            let total = report.findings.len();
            if !(1..=total).contains(&flags.finding) {
                bail!(
                    "there is no finding {}: the check has {}",
                    flags.finding,
                    count(total, "finding")
                );
            }
            let level = session.flags.running.hints.unwrap_or(Level::Line);
            hint::add(&mut report, level, (&checking.checker, checking.site), (program, &checked));
            let finding = report.findings.get(flags.finding - 1).context("no such finding")?;
            let folder =
                Some(checking.folder()).filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
            let command = hint::debug::prepare(
                (&checking.checker, checking.site),
                (program, &checked),
                finding,
                folder,
                &flags.out,
            )?;
            terminal::note(&format!(
                "Finding {} of {total}: {}\nIts input and the right output are in {}. This runs the program on it, outside the sandbox:",
                flags.finding,
                finding.message,
                flags.out.display()
            ));
            terminal::print_bytes(format!("{}\n", printable(&command)).as_bytes())?;
            Ok(Outcome::Fine)
        },
    )
}
