//! From each finding to suspected lines and a repair: what its run shows, and then which edits mend it.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;

use super::candidate::{self, Candidate};
use super::code::Place;
use super::coverage::Coverage;
use super::evidence::{Evidence, Source};
use super::hinter::Hinter;
use super::pool::Pool;
use super::probe::Mode;
use super::sample::Sample;
use super::search::{Search, Verified};
use super::warnings::Warning;
use super::{BUDGET, switchboard, writer};
use crate::bundle::Bundle;
use crate::result::{Finding, Kind, Repair};
use crate::sandbox::Sink;
use crate::suite::Case;

/// In units of the check's own time: by when coverage has to be known, and what verifying one repair needs.
const FOR_COVERAGE: f64 = 1.0;
const FOR_VERIFYING: f64 = 0.8;
/// Trying edits gets this much, however long their build took.
const LEAST_SHARE: f64 = 0.4;

/// What is known of one finding.
pub struct Lead<'f> {
    pub finding: &'f mut Finding,
    pub case: Case,
    pub evidence: Evidence,
}

/// `may_tell` says whether an edit may be told, and not just its line. Returns the edit that
/// makes every case pass, if there is one.
pub fn pursue(
    hinter: &Hinter,
    leads: &mut [Lead],
    warnings: &[Warning],
    may_tell: bool,
) -> Result<Option<Repair>> {
    let (traces, all) = std::thread::scope(|scope| {
        let all = scope.spawn(|| candidate::all(&hinter.code));
        (follow(hinter, leads, warnings), all.join().unwrap_or_default())
    });
    let traces = traces?;
    let likely = |(lead, (_, ran)): (&Lead, &(Sample, BTreeSet<Place>))| {
        candidate::for_finding(&hinter.code, &all, (lead.finding, ran), &lead.evidence)
    };
    let candidates = Vec::from_iter(leads.iter().zip(&traces).map(likely));
    let is_traced = hinter.traced()?.is_built;
    let built =
        is_traced.then(|| switchboard::build(hinter, &in_turns(&candidates))).transpose()?;
    let (copies, numbers) = built.flatten().unwrap_or_default();
    let pool = (!copies.is_empty()).then(|| Pool::new(hinter, &copies, numbers));
    let (count, mut whole) = (leads.len(), None::<Verified>);
    for (index, (lead, ((sample, _), candidates))) in
        leads.iter_mut().zip(traces.iter().zip(candidates)).enumerate()
    {
        let spent = hinter.budget.spent();
        let left = (BUDGET - FOR_VERIFYING - spent).max(LEAST_SHARE);
        let share = if index + 1 == count { left } else { left * 0.6 };
        let search = Search {
            hinter,
            pool: pool.as_ref(),
            failing: &lead.case,
            sample,
            is_alone: count == 1,
            is_erratic: lead.finding.kind == Kind::Inconsistent,
            until: ((spent + share).min(BUDGET), BUDGET),
        };
        let verified = match &whole {
            Some(whole) => Some(whole.clone()),
            None if spent > BUDGET => None,
            None => search.run(candidates, &mut lead.evidence)?,
        };
        let Some(verified) = verified else { continue };
        let effect = match verified.is_whole {
            true => "makes every case pass",
            false => "makes this input pass, and breaks no case that passed",
        };
        let change = match may_tell {
            true => verified.candidate.change(&hinter.code),
            false => "A small change to this line".into(),
        };
        let why = format!("{change} {effect}.");
        lead.evidence.add(verified.candidate.place(), Source::Edit, 1.0, why);
        lead.finding.repair = verified.candidate.repair(&hinter.code).filter(|_| may_tell);
        whole = whole.or(verified.is_whole.then_some(verified));
    }
    Ok(whole.and_then(|whole| whole.candidate.repair(&hinter.code)))
}

/// Each finding's likeliest edit, then each one's second, and so on.
fn in_turns(lists: &[Vec<Candidate>]) -> Vec<&Candidate> {
    let (longest, mut seen) = (lists.iter().map(Vec::len).max().unwrap_or(0), HashSet::new());
    let turns = (0..longest).flat_map(|turn| lists.iter().filter_map(move |list| list.get(turn)));
    turns.filter(|candidate| seen.insert(*candidate)).collect()
}

/// Weighs what each finding's run shows. Returns its sample and its lines, as far as there is time.
fn follow(
    hinter: &Hinter,
    leads: &mut [Lead],
    warnings: &[Warning],
) -> Result<Vec<(Sample, BTreeSet<Place>)>> {
    let copies =
        Some(hinter.traced()?).filter(|it| it.is_built).map(|it| it.twins(hinter)).transpose()?;
    let pool = copies.as_ref().map(|copies| Pool::new(hinter, copies, HashMap::new()));
    // A slip of form spoils the other findings' outputs too, so their first wrong byte is its.
    let has_slip = leads.iter().any(|lead| lead.finding.is_slip);
    let (mut coverage, mut traces) = (Coverage::default(), Vec::new());
    for Lead { finding, case, evidence } in leads {
        if !traces.is_empty() && hinter.budget.spent() > BUDGET / 2.0 {
            break;
        }
        let sample = Sample::around(hinter, case)?;
        let Some(pool) = &pool else {
            traces.push((sample, BTreeSet::new()));
            continue;
        };
        // Output that goes to a file, or past the probe, is not seen here.
        let is_own_output = matches!(finding.kind, Kind::WrongOutput | Kind::Inconsistent)
            && (!has_slip || finding.is_slip)
            && !hinter.checker.comparison.is_of_calls()
            && finding.dialogue.is_none()
            && hinter.checked.invocation(case, &|name| name.into()).answer == Sink::Stdout;
        let mode = if is_own_output { Mode::Trace } else { Mode::Cover };
        let trace = pool.with(None, |replica| hinter.trace(replica, mode, case))?;
        if is_own_output {
            writer::weigh(&hinter.code, &trace, &Bundle::read(&case.expected).stream, evidence);
        }
        let (covered, until) = (trace.covered(), FOR_COVERAGE.max(hinter.budget.spent() + 0.15));
        coverage.weigh((hinter, pool), &covered, &sample, until, evidence)?;
        let ran = BTreeSet::from_iter(covered.iter().map(|step| step.place()));
        for warning in warnings.iter().filter(|warning| warning.is_grave) {
            if ran.iter().any(|place| warning.touches(&hinter.code, *place)) {
                let strength = if warning.is_of_function { 0.3 } else { 0.7 };
                evidence.add(warning.place, Source::Warning, strength, String::new());
            }
        }
        traces.push((sample, ran));
    }
    Ok(traces)
}
