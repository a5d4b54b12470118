//! `check --watch`: a check after each save, which first says what became of the earlier findings.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;

use super::checking::Checking;
use super::terminal::{self, BOLD};
use crate::result::{Finding, Report};
use crate::submission::{self, Prepared, Start};
use crate::text::printable;

const BETWEEN_LOOKS: Duration = Duration::from_millis(200);

pub type Stamps = Vec<(PathBuf, Option<(SystemTime, u64)>)>;

/// It differs once a source has been saved.
pub fn stamps(submission: &Path) -> Stamps {
    let stamp = |file: PathBuf| {
        let stamp = file.metadata().ok().and_then(|it| Some((it.modified().ok()?, it.len())));
        (file, stamp)
    };
    submission::code_files(submission).into_iter().map(stamp).collect()
}

/// Ends only with Ctrl-C. `first` was built from the files as they were `seen`.
pub fn run(
    checking: &Checking,
    submission: &Path,
    (first, mut seen): (Prepared, Stamps),
    check: impl Fn(&Prepared) -> Result<Report>,
) -> Result<Report> {
    let mut findings = check(&first)?.findings;
    drop(first);
    loop {
        terminal::print_styled("\nWaiting for a change; Ctrl-C ends.\n")?;
        let (checked, mut before) = (seen.clone(), seen.clone());
        // An editor may save in several steps.
        while seen == checked || seen != before {
            std::thread::sleep(BETWEEN_LOOKS);
            before = std::mem::replace(&mut seen, stamps(submission));
        }
        terminal::print_styled(&format!("\n{BOLD}{}{BOLD:#}\n", "─".repeat(80)))?;
        let round = checking.build().and_then(|prepared| {
            tell_of(checking, &prepared, &findings)?;
            check(&prepared)
        });
        match round {
            Ok(report) if report.program.is_some() => findings = report.findings,
            // Sources that do not build have mended nothing.
            Ok(_) => {}
            Err(error) => terminal::error(&error),
        }
    }
}

fn tell_of(checking: &Checking, prepared: &Prepared, findings: &[Finding]) -> Result<()> {
    let (Prepared::Ready(program), [_, ..]) = (prepared, findings) else { return Ok(()) };
    let checker = &checking.checker;
    let running = checker.chosen(program)?.running(checker, program);
    for (number, finding) in (1..).zip(findings).filter(|(_, it)| it.has_input()) {
        let (_, failure) =
            checker.try_again(&running, &checker.case_of(finding)?, Start::Fresh, None)?;
        let state = if failure.is_some() { "Still fails" } else { "Mended" };
        let name = printable(finding.rule.as_deref().unwrap_or(finding.kind.name()));
        terminal::print_styled(&format!("{BOLD}{state:12}{BOLD:#}{number}. {name}\n"))?;
    }
    terminal::print_styled("\n")
}
