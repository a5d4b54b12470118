//! `check`: one program.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::checking::with_checking;
use super::session::Session;
use super::{Outcome, terminal, watch};
use crate::check::{Checker, Io};
use crate::custom::until_settled;
use crate::hint::{self, Level};
use crate::report::{self, Format};
use crate::result::{FORMAT, Report, Verdict};
use crate::settings::{Sandbox, Seed, Settings};
use crate::submission::Prepared;
use crate::suite::{Case, corpus};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tritree-check ./a.out
  tritree-check check src/ --seed random --save-failures failing
  tritree-check check --cmd 'ruby tree.rb {input} {output}' --format json")]
pub struct Flags {
    /// An executable, a source file, or a folder of sources
    #[arg(required_unless_present = "cmd")]
    submission: Option<PathBuf>,
    /// Check this command; {input} and {output} each stand for a file
    #[arg(long, value_name = "CMD")]
    cmd: Option<String>,
    /// Write the findings to this folder, as a corpus
    #[arg(long, value_name = "DIR")]
    save_failures: Option<PathBuf>,
    /// The form of the report on standard output [default: text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// The full marks, with --format gradescope
    #[arg(long, value_name = "N", default_value_t = 100.0, value_parser = super::flags::points)]
    points: f64,
    /// Show unshrunk --corpus and --extra cases in JUnit and Gradescope reports too
    #[arg(long)]
    reveal_corpus: bool,
    /// Check again on each save, and say first which findings are mended
    #[arg(long, requires = "submission", conflicts_with = "format")]
    watch: bool,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(flags: Flags, arguments: &[OsString]) -> Result<Outcome> {
    let session = Session::new(flags.settings.clone());
    let format = flags
        .format
        .or(flags.watch.then_some(Format::Text))
        .or(session.as_ref().ok().and_then(|session| session.format))
        .unwrap_or(Format::Text);
    let mut failed =
        Report { format: FORMAT, version: env!("CARGO_PKG_VERSION").into(), ..Report::default() };
    let checked = session.and_then(|session| {
        (failed.assignment, failed.seed) = (
            session.flags.assignment_name().into(),
            session.flags.generating.seed.map_or(0, Seed::number),
        );
        let check = || check(&flags, &session, format, failed.seed, arguments);
        until_settled(|| crate::parallel::without_panic(check))
    });
    match checked {
        Ok(report) if report.verdict == Verdict::Pass => Ok(Outcome::Fine),
        Ok(_) => Ok(Outcome::AtFault),
        Err(error) if format == Format::Text => Err(error),
        // A script that reads our output gets a report whatever happens.
        Err(error) => {
            print(&flags, format, &Report { message: Some(format!("{error:#}")), ..failed })
                .and(Err(error))
        }
    }
}

fn print(flags: &Flags, format: Format, report: &Report) -> Result<()> {
    let rendered = report::render_with(report, format, flags.points, flags.reveal_corpus);
    match format {
        Format::Text => terminal::print_styled(&rendered),
        _ => terminal::print_bytes(rendered.as_bytes()),
    }
}

fn refuse_conflicts(flags: &Flags, settings: &Settings) -> Result<()> {
    ensure!(
        flags.submission.is_none() || flags.cmd.is_none() || settings.running.build.is_some(),
        "give a submission or --cmd, not both"
    );
    ensure!(
        flags.submission.is_some() || flags.settings.running.build.is_none(),
        "--build needs a submission to build"
    );
    let names_files =
        |command: &String| command.contains("{input}") || command.contains("{output}");
    if flags.cmd.as_ref().is_some_and(names_files) && settings.running.io == Some(Io::Stdio) {
        terminal::warn(
            "--io stdio is ignored: {input} and {output} in --cmd say how the program does its I/O",
        );
    }
    let place = |folder: &Option<PathBuf>| folder.as_ref()?.canonicalize().ok();
    ensure!(
        place(&flags.save_failures).is_none_or(|to| {
            ![&settings.stored.corpus, &settings.stored.extra].map(place).contains(&Some(to))
        }),
        "--save-failures would replace the cases of --corpus or --extra; name another folder"
    );
    Ok(())
}

/// Prints the report, and returns it.
fn check(
    flags: &Flags,
    session: &Session,
    format: Format,
    seed: u64,
    arguments: &[OsString],
) -> Result<Report> {
    let (settings, submission) = (&session.flags, flags.submission.as_deref());
    refuse_conflicts(flags, settings)?;
    let usual = if format == Format::Gradescope { Level::FOR_MARKING } else { Level::Repair };
    let level = settings.running.hints.unwrap_or(usual);
    let watched = submission.filter(|_| flags.watch).map(|path| (path, watch::stamps(path)));
    let hidden = Vec::from_iter(flags.save_failures.as_deref());
    with_checking(session, (submission, flags.cmd.as_deref()), seed, &hidden, |checking, first| {
        let check_and_print = |prepared: &Prepared| {
            let (mut report, checked) = checking.check(prepared)?;
            if let Some(sandbox) =
                report.sandbox.as_ref().filter(|_| settings.running.sandbox != Some(Sandbox::Off))
            {
                warn_of_gaps(&sandbox.unprotected);
            }
            // Only a stored result is ever marked again.
            report.ledger = None;
            report.replay = Some(replay(arguments, (!settings.stored.is_given()).then_some(seed)));
            if let Some(folder) = flags
                .save_failures
                .as_ref()
                .filter(|folder| !report.findings.is_empty() || folder.exists())
            {
                let assignment = checking.checker.assignment;
                corpus::write(
                    folder,
                    assignment,
                    report.seed,
                    &failures(&report, &checking.checker)?,
                )?;
            }
            if let (Prepared::Ready(program), Some(checked)) = (prepared, &checked) {
                let _bar = terminal::progress(report.findings.len(), "findings")
                    .with_message("looking for the lines");
                hint::add(
                    &mut report,
                    level,
                    (&checking.checker, checking.site),
                    (program, checked),
                );
            }
            match format {
                Format::Text => {
                    terminal::print_styled(&report::text::render_from(&report, checking.folder()))?
                }
                _ => print(flags, format, &report)?,
            }
            Ok(report)
        };
        match watched {
            Some((path, stamps)) => watch::run(checking, path, (first, stamps), check_and_print),
            None => check_and_print(&first),
        }
    })
}

pub fn warn_of_gaps(unprotected: &[String]) {
    if !unprotected.is_empty() {
        terminal::warn(&format!(
            "this system lacks a layer of the sandbox, so these are unprotected: {}",
            unprotected.join("; ")
        ));
    }
}

fn failures(report: &Report, checker: &Checker) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (number, finding) in (1..).zip(&report.findings).filter(|(_, it)| it.has_input()) {
        let name = finding.rule.as_deref().unwrap_or(finding.kind.name()).replace('.', "-");
        let Case { input, expected, .. } = checker.case_of(finding)?;
        cases.push(Case::new(format!("{number:02}-{name}"), input, expected));
    }
    Ok(cases)
}

/// The command as it was given, with the seed that it came to, and without what only shapes the output.
fn replay(arguments: &[OsString], seed: Option<u64>) -> String {
    let mut words = vec![env!("CARGO_PKG_NAME").to_owned(), "check".into()];
    let mut given = arguments.iter().map(|word| word.to_string_lossy().into_owned());
    let mut seed = seed.into_iter().flat_map(|seed| ["--seed".into(), seed.to_string()]);
    while let Some(word) = given.next() {
        match word.split('=').next() {
            Some("--seed" | "--format" | "--save-failures" | "--hints") if word.contains('=') => {}
            Some("--seed" | "--format" | "--save-failures" | "--hints") => _ = given.next(),
            Some("--watch") => {}
            Some("--") => words.extend(seed.by_ref().chain([word])),
            _ => words.push(word),
        }
    }
    words.extend(seed);
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}
