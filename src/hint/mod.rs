//! From a finding to the lines of the source behind it. It runs after a check, in copies of the
//! program, and changes no verdict and no mark.

mod budget;
mod candidate;
mod code;
mod coverage;
mod crash;
pub mod debug;
mod evidence;
mod hang;
mod hinter;
mod instrument;
mod pool;
mod probe;
mod sample;
mod sanitizer;
mod search;
mod slow;
mod stack;
mod switchboard;
mod trial;
mod variant;
mod verify;
mod warnings;
mod writer;
mod wrong_output;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::assignment::LARGE_INPUT;
use crate::check::{Checked, Checker, UNCALLABLE};
use crate::language::Tracing;
use crate::language::recipe::Aim;
use crate::parallel;
use crate::result::{Finding, Flaw, Kind, Repair, Report};
use crate::submission::{Program, Site};
use crate::suite::Case;
use crate::text::pattern;
use evidence::{Evidence, Source, Stop};
use hinter::Hinter;
use sanitizer::Gravity;
use wrong_output::Lead;

/// Any further findings get no hints.
const MOST_FINDINGS: usize = 10;

const NEEDS_SOURCES: &str =
    "To see the lines behind these findings, check the sources in place of a ready program.";

/// How much is given away.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum, Serialize, Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    /// No hints
    None,
    /// Where the program crashes, hangs or misuses memory
    Crash,
    /// Also the lines that wrong output points to
    Line,
    /// Also a small change that mends the fault
    Repair,
}

impl Level {
    /// The default where the teacher decides how much is given away.
    pub const FOR_MARKING: Self = Self::Crash;
}

/// Gives the report's findings their locations and repairs. The report
/// gets a note for each kind of hint that had to be dropped. Returns the edit that makes every case
/// pass, if one was found.
pub fn add(
    report: &mut Report,
    level: Level,
    (checker, site): (&Checker, &Site),
    (program, checked): (&Program, &Checked),
) -> Option<Repair> {
    if level == Level::None || !report.findings.iter().any(needs_line) {
        return None;
    }
    let (mut whole, started) = (None, std::time::Instant::now());
    let notes = parallel::without_panic(|| {
        let Some(mut hinter) = Hinter::new((checker, site), program, checked)? else {
            return Ok(Vec::from_iter((level > Level::Crash).then(|| NEEDS_SOURCES.into())));
        };
        hinter.builds_many = level >= Level::Line
            && *hinter.code.tracing() != Tracing::None
            && report.findings.iter().any(|finding| finding.flaw.is_none() && needs_line(finding));
        whole = for_each_finding(&hinter, &mut report.findings, level)?;
        tracing::debug!(
            work = hinter.budget.spent(),
            seconds = started.elapsed().as_secs_f64(),
            "time for hints"
        );
        Ok(hinter.gaps().collect())
    });
    report.notes.extend(notes.unwrap_or_else(|error| {
        // The cause may quote a withheld case, so it is no part of the report.
        tracing::debug!(?error, "hints failed");
        vec!["Some hints are missing: a tool failed, and -v tells how.".into()]
    }));
    whole
}

/// The edit that makes every case pass, if there is one. It has to mend the first finding too.
pub fn one_edit(
    report: &Report,
    within: (&Checker, &Site),
    checked: (&Program, &Checked),
) -> Option<Repair> {
    let first = report.findings.iter().find(|it| it.flaw.is_none() && needs_line(it))?;
    let mut alone = Report {
        findings: vec![Finding { own_cases: Vec::new(), ..first.clone() }],
        ..Report::default()
    };
    add(&mut alone, Level::Line, within, checked)
}

fn needs_line(finding: &Finding) -> bool {
    finding.has_input() && !finding.mistake.as_deref().is_some_and(|it| UNCALLABLE.contains(&it))
}

fn for_each_finding(
    hinter: &Hinter,
    findings: &mut [Finding],
    level: Level,
) -> Result<Option<Repair>> {
    let warnings = std::thread::scope(|scope| {
        if hinter.builds_many && hinter.copies() > 1 {
            scope.spawn(|| hinter.traced().is_ok());
        }
        match hinter.code.language.profile().uses_cc {
            true => {
                hinter.sanitized().map(|copy| warnings::read(&hinter.code, &copy.root, &copy.log))
            }
            false => Ok(Vec::new()),
        }
    })?;
    let mut leads = Vec::new();
    for finding in findings.iter_mut().filter(|it| needs_line(it)).take(MOST_FINDINGS) {
        let (case, mut evidence) = (hinter.checker.case_of(finding)?, Evidence::default());
        if !hinter.budget.is_exhausted() {
            find_site(hinter, finding, &case, &mut evidence)?;
        }
        if finding.flaw.is_none() {
            leads.push(Lead { finding, case, evidence });
            continue;
        }
        // Its answer is right, so no edit can be seen to mend it.
        for warning in warnings.iter().filter(|it| it.text.contains("uninitialized")) {
            evidence.add(warning.place, Source::Warning, 1.0, String::new());
        }
        finding.locations = evidence.locations(&hinter.code, &warnings);
    }
    let pursued = hinter
        .builds_many
        .then(|| wrong_output::pursue(hinter, &mut leads, &warnings, level == Level::Repair));
    for Lead { finding, evidence, .. } in leads {
        finding.locations = evidence.locations(&hinter.code, &warnings);
    }
    pursued.unwrap_or(Ok(None))
}

fn find_site(
    hinter: &Hinter,
    finding: &Finding,
    case: &Case,
    evidence: &mut Evidence,
) -> Result<()> {
    let (is_crash, may_hang) = (finding.kind == Kind::Crash, finding.kind.is_costly());
    let uses_cc = hinter.code.language.profile().uses_cc;
    let is_leak = finding.flaw == Some(Flaw::Leak);
    let tracked = is_leak.then(|| variant::Variant::build(hinter, Aim::Leaks, &[])).transpose()?;
    let copy =
        uses_cc.then(|| tracked.as_ref().map_or_else(|| hinter.sanitized(), Ok)).transpose()?;
    match copy.map(|copy| sanitizer::site(hinter, copy, case, may_hang)).transpose()?.flatten() {
        Some((site, Gravity::Fatal | Gravity::StackOverflow)) if is_crash => {
            let site = crash::before_rethrow(hinter, case, site.place)?.unwrap_or(site);
            evidence.add_site(site, Source::Site, 1.0);
            return Ok(());
        }
        Some((site, Gravity::Fatal)) => evidence.add_site(site, Source::Sanitizer, 1.0),
        Some((site, Gravity::Arithmetic)) => evidence.add_site(site, Source::Sanitizer, 0.4),
        _ => {}
    }
    let site = match (is_crash, may_hang) {
        (true, _) => crash::site(hinter, case)?,
        // A large input keeps even a sound loop going for longer than it is watched.
        (_, true) if case.input.len() >= LARGE_INPUT && finding.kind == Kind::Timeout => {
            slow::site(hinter, case)?
        }
        (_, true) => hang::site(hinter, case)?,
        _ => None,
    };
    // A function that raises on purpose has gone wrong before that line.
    let is_meant = |site: &Stop| {
        let line = hinter.code.line(site.place).unwrap_or_default();
        hinter.checker.comparison.is_of_calls() && pattern!(r"^\s*(raise|throw)\b").is_match(line)
    };
    if let Some(site) = site {
        let source = if is_meant(&site) { Source::Writer } else { Source::Site };
        evidence.add_site(site, source, 1.0);
    }
    Ok(())
}
