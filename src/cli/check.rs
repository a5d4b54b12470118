//! `check`: one program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use super::session::{self, Session};
use super::{Outcome, terminal};
use crate::assignment::Assignment;
use crate::check::result::{FORMAT, Report, Verdict};
use crate::check::{Io, Progress};
use crate::report::{self, Format};
use crate::settings::{Sandbox, Seed, Settings};
use crate::submission::{self, Request};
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
    #[command(flatten)]
    settings: Settings,
}

pub fn run(flags: Flags, arguments: &[OsString]) -> Result<Outcome> {
    let session = Session::new(flags.settings.clone());
    let format = flags
        .format
        .or(session.as_ref().ok().and_then(|session| session.format))
        .unwrap_or(Format::Text);
    let mut failed =
        Report { format: FORMAT, version: env!("CARGO_PKG_VERSION").into(), ..Report::default() };
    let checked = session.and_then(|session| {
        (failed.assignment, failed.seed) = (
            session.flags.assignment_name().into(),
            session.flags.generating.seed.map_or(0, Seed::number),
        );
        crate::parallel::without_panic(|| check(&flags, &session, failed.seed, arguments))
    });
    let print = |report: &Report| {
        let rendered = report::render_with(report, format, flags.points, flags.reveal_corpus);
        if format == Format::Text {
            terminal::print_styled(&rendered)
        } else {
            terminal::print_bytes(rendered.as_bytes())
        }
    };
    match checked {
        Ok(report) => print(&report).map(|()| {
            if report.verdict == Verdict::Pass { Outcome::Fine } else { Outcome::AtFault }
        }),
        Err(error) if format == Format::Text => Err(error),
        // A script that reads our output gets a report whatever happens.
        Err(error) => {
            print(&Report { message: Some(format!("{error:#}")), ..failed }).and(Err(error))
        }
    }
}

fn check(flags: &Flags, session: &Session, seed: u64, arguments: &[OsString]) -> Result<Report> {
    let (settings, jobs) = (&session.flags, session.jobs());
    let (main, build) = (settings.running.main.clone(), settings.running.build.clone());
    ensure!(
        flags.submission.is_none() || flags.cmd.is_none() || build.is_some(),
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
    let request =
        Request { path: flags.submission.clone(), command: flags.cmd.clone(), main, build };
    let loaded = session.load()?;
    let assignment = &*loaded.assignment;
    let secrets = session.secrets(
        &loaded,
        &Vec::from_iter(flags.save_failures.as_deref()),
        flags.submission.as_deref(),
    );
    let is_secret = |path: &Path| session::is_secret(&secrets, path);
    let site = session.site(&secrets, &is_secret)?;

    let bar = terminal::progress(0, "cases").with_message("building");
    let (prepared, suite) = std::thread::scope(|scope| {
        let suite = scope.spawn(|| session::suite(settings, assignment, seed, jobs));
        (submission::prepare(&request, &site), suite.join())
    });
    let (prepared, suite) = (prepared?, suite.map_err(|_| anyhow!("the generator failed"))??);
    bar.suspend(|| suite.warnings.iter().for_each(|warning| terminal::warn(warning)));
    bar.set_length(suite.cases.len() as u64);
    bar.set_message("");
    let mut report =
        session.checker(assignment, &suite)?.check(&prepared, &|progress| match progress {
            Progress::Cases(done) => bar.set_position(done as u64),
            Progress::Shrinking => bar.set_message("shrinking what failed"),
        })?;
    drop(bar);

    if let Some(sandbox) =
        report.sandbox.as_ref().filter(|_| settings.running.sandbox != Some(Sandbox::Off))
    {
        warn_of_gaps(&sandbox.unprotected);
    }
    report.replay = Some(replay(arguments, (!settings.stored.is_given()).then_some(seed)));
    if let Some(folder) =
        flags.save_failures.as_ref().filter(|folder| !report.findings.is_empty() || folder.exists())
    {
        corpus::write(folder, assignment, report.seed, &failures(&report, assignment)?)?;
    }
    Ok(report)
}

pub fn warn_of_gaps(unprotected: &[String]) {
    if !unprotected.is_empty() {
        terminal::warn(&format!(
            "this system lacks a layer of the sandbox, so these are unprotected: {}",
            unprotected.join("; ")
        ));
    }
}

fn failures(report: &Report, assignment: &dyn Assignment) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (number, finding) in (1..).zip(&report.findings) {
        let name = finding.rule.as_deref().unwrap_or(finding.kind.name()).replace('.', "-");
        let input =
            finding.input_bytes.clone().unwrap_or_else(|| finding.input.clone().into_bytes());
        let expected = assignment.solve(&input)?.output;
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
            Some("--seed" | "--format" | "--save-failures") if word.contains('=') => {}
            Some("--seed" | "--format" | "--save-failures") => _ = given.next(),
            Some("--") => words.extend(seed.by_ref().chain([word])),
            _ => words.push(word),
        }
    }
    words.extend(seed);
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}
