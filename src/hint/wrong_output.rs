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
use super::trial::Trial;
use super::warnings::Warning;
use super::{switchboard, writer};
use crate::result::{Finding, Kind, Repair};
use crate::suite::Case;

/// The work that trying edits may take for a lone finding, and for each of several.
const ALLOWANCE: [f64; 2] = [4.0, 1.1];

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
    let (candidates, aimed): (Vec<_>, Vec<_>) = leads.iter().zip(&traces).map(likely).unzip();
    let is_traced = hinter.traced()?.is_built;
    let built =
        is_traced.then(|| switchboard::build(hinter, &in_turns(&candidates))).transpose()?;
    let (copies, numbers) = built.flatten().unwrap_or_default();
    let pool = (!copies.is_empty()).then(|| Pool::new(hinter, &copies, numbers));
    let trial = pool.as_ref().map(|it| Trial::new(hinter, it)).transpose()?.unwrap_or_default();
    let (count, mut known) = (leads.len(), Vec::<Verified>::new());
    for ((lead, (sample, _)), (candidates, aimed)) in
        leads.iter_mut().zip(&traces).zip(candidates.into_iter().zip(aimed))
    {
        let search = Search {
            hinter,
            pool: pool.as_ref(),
            failing: &lead.case,
            sample,
            trial: &trial,
            is_alone: count == 1,
            is_erratic: lead.finding.kind == Kind::Inconsistent,
            until: hinter.budget.spent() + ALLOWANCE[usize::from(count > 1)],
        };
        let verified = match known.iter().find(|it| it.is_whole).or(search.earlier(&known)?) {
            Some(earlier) => Some(earlier.clone()),
            None => search.run((candidates, &[&aimed[..], &all].concat()), &mut lead.evidence)?,
        };
        let Some(verified) = verified else { continue };
        tell(hinter, (lead.finding, &mut lead.evidence), &verified, may_tell);
        known.push(verified);
    }
    let whole = known.iter().find(|it| it.is_whole && it.others.is_empty());
    Ok(whole.and_then(|it| it.candidate.repair(&hinter.code)))
}

fn tell(
    hinter: &Hinter,
    (finding, evidence): (&mut Finding, &mut Evidence),
    verified: &Verified,
    may_tell: bool,
) {
    let Verified { candidate, others, is_whole, is_convincing } = verified;
    let effect = match is_whole {
        true => "makes every case pass",
        false => "makes this input pass, and breaks no case that passed",
    };
    let may_tell = may_tell && *is_convincing;
    let change = if may_tell {
        candidate.change(&hinter.code)
    } else {
        "A small change to this line".into()
    };
    let lines = Vec::from_iter(others.iter().map(|it| it.edit.line.to_string())).join(", ");
    let also = match others.len() {
        0 => String::new(),
        1 => format!(", and the same on line {lines},"),
        _ => format!(", and the same on the lines {lines},"),
    };
    let strength = if *is_convincing { 1.0 } else { 0.5 };
    evidence.add(
        candidate.place(),
        Source::Verified,
        strength,
        format!("{change}{also} {effect}."),
    );
    finding.repair = candidate.repair(&hinter.code).filter(|_| may_tell && others.is_empty());
}

/// Each finding's likeliest edit, then each one's second, and so on.
fn in_turns(lists: &[Vec<Candidate>]) -> Vec<&Candidate> {
    let (longest, mut seen) = (lists.iter().map(Vec::len).max().unwrap_or(0), HashSet::new());
    let turns = (0..longest).flat_map(|turn| lists.iter().filter_map(move |list| list.get(turn)));
    turns.filter(|candidate| seen.insert(*candidate)).collect()
}

/// Weighs what each finding's run shows. Returns its sample and its lines.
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
    let is_alone = leads.len() == 1;
    let (mut coverage, mut traces) = (Coverage::default(), Vec::new());
    for Lead { finding, case, evidence } in leads {
        let sample = Sample::around(hinter, case, if is_alone { &[] } else { &finding.own_cases })?;
        let Some(pool) = &pool else {
            traces.push((sample, BTreeSet::new()));
            continue;
        };
        let is_own_output = matches!(finding.kind, Kind::WrongOutput | Kind::Inconsistent)
            && (!has_slip || finding.is_slip)
            && !hinter.checker.comparison.is_of_calls()
            && finding.dialogue.is_none();
        let mode = if is_own_output { Mode::Trace } else { Mode::Cover };
        let trace = pool.with(None, |replica| hinter.trace(replica, mode, case))?;
        if is_own_output {
            writer::weigh(&hinter.code, &trace, finding.wrong_text(), evidence);
        }
        let covered = trace.covered();
        coverage.weigh((hinter, pool), &covered, &sample, evidence)?;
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
