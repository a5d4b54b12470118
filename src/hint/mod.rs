//! From a finding to the lines of the source behind it. It runs after a check, in copies of the
//! program, and changes no verdict and no mark.

mod code;
mod coverage;
mod crash;
pub mod debug;
mod evidence;
mod hang;
mod instrument;
mod probe;
mod sanitizer;
mod search;
mod stack;
mod switchboard;
mod variant;
mod verify;
mod warnings;
mod workshop;
mod writer;

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::check::result::{Finding, Kind, Report};
use crate::check::{Checker, Way};
use crate::parallel;
use crate::submission::Program;
use crate::submission::sources::Language;
use crate::suite::Case;
use evidence::{Evidence, Source};
use probe::Mode;
use sanitizer::Gravity;
use search::Search;
use warnings::Warning;
use workshop::Workshop;

/// In units of the check's own time: for all the hints, and what verifying one repair needs of that.
const BUDGET: f64 = 2.8;
const FOR_VERIFYING: f64 = 1.3;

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

/// Gives the report's findings their locations and repairs. The check took `check`. The report
/// gets a note for each kind of hint that had to be dropped.
pub fn add(
    report: &mut Report,
    level: Level,
    checker: &Checker,
    (program, way): (&Program, &Way),
    check: Duration,
) {
    if level == Level::None || report.findings.is_empty() {
        return;
    }
    let notes = parallel::without_panic(|| {
        let Some(shop) = Workshop::new(checker, program, way, check)? else {
            return Ok(Vec::new());
        };
        for_each_finding(&shop, &mut report.findings, level)?;
        tracing::debug!(
            checks = shop.budget.spent(),
            check_seconds = check.as_secs_f64(),
            "time for hints"
        );
        Ok(shop.gaps().collect())
    });
    report.notes.extend(notes.unwrap_or_else(|error| {
        // The cause may quote a withheld case, so it is no part of the report.
        tracing::debug!(?error, "hints failed");
        vec!["Some hints are missing: a tool failed, and -v tells how.".into()]
    }));
}

fn for_each_finding(shop: &Workshop, findings: &mut [Finding], level: Level) -> Result<()> {
    let warnings = match shop.code.language.family() {
        Language::C => {
            shop.sanitized().map(|copy| warnings::read(&shop.code, &copy.root, &copy.log))?
        }
        _ => Vec::new(),
    };
    let mut gathered = Vec::new();
    for finding in findings.iter_mut() {
        let (case, mut evidence) = (shop.checker.case_of(finding)?, Evidence::default());
        if shop.budget.spent() < BUDGET || gathered.is_empty() {
            find_site(shop, finding, &case, &mut evidence)?;
        }
        finding.locations = evidence.locations(&shop.code, &warnings);
        gathered.push((case, evidence));
    }
    if level < Level::Line || shop.code.language == Language::Rust {
        return Ok(());
    }
    // A slip of form spoils the other findings' outputs too, so their first wrong byte is its.
    let has_slip = findings.iter().any(|finding| !finding.accepted_by.is_empty());
    let count = findings.len();
    for (index, (finding, (case, mut evidence))) in findings.iter_mut().zip(gathered).enumerate() {
        let spent = shop.budget.spent();
        if spent > BUDGET {
            continue;
        }
        let share =
            ((BUDGET - FOR_VERIFYING - spent) / (count - index) as f64).max((BUDGET - spent) / 4.0);
        let sample = coverage::sample(shop, &case, spent + share / 2.0)?;
        let is_own_output = matches!(finding.kind, Kind::WrongOutput | Kind::Inconsistent)
            && (!has_slip || !finding.accepted_by.is_empty());
        let ran = follow(shop, &case, &sample, is_own_output, &warnings, &mut evidence)?;
        let search = Search {
            shop,
            finding,
            failing: &case,
            sample: &sample,
            is_alone: count == 1,
            may_tell: level == Level::Repair,
            until: (shop.budget.spent().max(spent + share / 2.0) + share / 2.0, BUDGET),
        };
        // Where runs differ, any edit may pass by chance.
        if finding.kind != Kind::Inconsistent {
            finding.repair = search.run(&ran, &mut evidence)?;
        }
        finding.locations = evidence.locations(&shop.code, &warnings);
    }
    Ok(())
}

fn find_site(
    shop: &Workshop,
    finding: &Finding,
    case: &Case,
    evidence: &mut Evidence,
) -> Result<()> {
    let (is_crash, may_hang) = (finding.kind == Kind::Crash, finding.kind.is_costly());
    let is_c = shop.code.language.family() == Language::C;
    match is_c.then(|| sanitizer::site(shop, case, may_hang)).transpose()?.flatten() {
        Some((site, Gravity::Fatal | Gravity::StackOverflow)) if is_crash => {
            evidence.add_site(site, Source::Site, 1.0);
            return Ok(());
        }
        Some((site, Gravity::Fatal)) => evidence.add_site(site, Source::Sanitizer, 1.0),
        Some((site, Gravity::Arithmetic)) => evidence.add_site(site, Source::Sanitizer, 0.4),
        _ => {}
    }
    let site = match (is_crash, may_hang) {
        (true, _) => crash::site(shop, case)?,
        (_, true) => hang::site(shop, case)?,
        _ => None,
    };
    site.into_iter().for_each(|site| evidence.add_site(site, Source::Site, 1.0));
    Ok(())
}

/// Weighs what the failing input's run shows, and returns its lines.
fn follow(
    shop: &Workshop,
    case: &Case,
    sample: &coverage::Sample,
    is_own_output: bool,
    warnings: &[Warning],
    evidence: &mut Evidence,
) -> Result<BTreeSet<code::Place>> {
    let copy = shop.traced()?;
    if !copy.is_built {
        return Ok(BTreeSet::new());
    }
    let running = shop.start(copy);
    let trace =
        shop.trace(&running, copy, if is_own_output { Mode::Trace } else { Mode::Cover }, case)?;
    // Output that goes to a file, or past the probe, is not seen here.
    if is_own_output && shop.way.writes_to_stdout() {
        writer::weigh(&shop.code, &trace, &case.expected, evidence);
    }
    let covered = trace.covered();
    coverage::weigh(shop, &running, &covered, sample, evidence)?;
    let ran = BTreeSet::from_iter(covered.iter().map(|step| step.place()));
    for warning in warnings.iter().filter(|warning| warning.is_grave) {
        if ran.iter().any(|place| warning.touches(&shop.code, *place)) {
            let strength = if warning.is_of_function { 0.3 } else { 0.7 };
            evidence.add(warning.place, Source::Warning, strength, String::new());
        }
    }
    Ok(ran)
}
