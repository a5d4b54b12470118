//! The course of a check: the fixed cases, their mark, the findings that explain it, and the seed's cases.

use anyhow::Result;

use super::diagnose::Diagnosis;
use super::form::{self, Form};
use super::runs::Runs;
use super::screen::{Screening, Status};
use super::subject::Subject;
use super::{Checker, Observer, tally};
use crate::mark::{self, Outcome, Reading};
use crate::parallel;
use crate::result::ledger::Ledger;
use crate::result::{CaseCounts, Flaw, ProgramInfo, Report, Verdict};
use crate::suite::Case;
use crate::text::count;

/// Answers are learnt by heart if this many of the seed's own cases fail, and their share is more
/// than twice that of the fixed cases and this much beside.
const BY_HEART: (usize, f64) = (8, 0.1);

/// A report without a score. Also whether each of the suite's cases and bare cases passed, if it ran.
pub fn examine(
    checker: &Checker,
    subject: &dyn Subject,
    observer: Observer,
) -> Result<(Report, Vec<Option<bool>>)> {
    let mut diagnosis = Diagnosis::new(Runs::new(checker, subject), observer);
    let mut screening = Screening::new(&mut diagnosis.runs, observer)?;
    let (mut forms, mut reading) = mark_fixed_cases(&mut diagnosis, &mut screening)?;
    let is_by_heart = loop {
        screening.run_seeds(&mut diagnosis.runs)?;
        let is_by_heart = is_by_heart(&diagnosis.runs, &screening, &forms[reading])?;
        diagnosis.explain_seeds(&screening, is_by_heart)?;
        if screening.is_current(&diagnosis.runs) {
            break is_by_heart;
        }
        if !screening.are_current(0..screening.fixed, &diagnosis.runs) {
            (forms, reading) = mark_fixed_cases(&mut diagnosis, &mut screening)?;
        }
    };
    let flaws = diagnosis.flaws(&screening.cases, &forms[reading])?;
    let (runs, mut findings) = (
        &diagnosis.runs,
        [diagnosis.findings(), flaws, Vec::from_iter(subject.source_finding())].concat(),
    );
    let marked =
        if is_by_heart { screening.fixed..screening.cases.len() } else { 0..screening.fixed };
    let ledger = match findings.is_empty() {
        true => None,
        false => {
            let readings = readings(runs, &screening, &forms, marked.clone())?;
            let reading = if is_by_heart { checker.best_reading(&readings) } else { reading };
            let owner = |(case, outcome): (&&Case, &Outcome)| {
                (*outcome != Outcome::Passed).then(|| diagnosis.finding_of(case)).flatten()
            };
            let owners = screening.cases[marked].iter().zip(&readings[reading].outcomes).map(owner);
            Some(Ledger::new(&readings, reading, &Vec::from_iter(owners), is_by_heart))
        }
    };
    let result = |case: &Case| Some(&runs.all[runs.result(case)?]);
    let mut passed = Vec::new();
    for (at, case) in checker.suite.with_bare().enumerate() {
        passed.push(result(case).map(|run| run.failure.is_none()));
        if let Some(own) = (passed[at] == Some(false)).then(|| diagnosis.finding_of(case)).flatten()
        {
            findings[own].own_cases.push(at);
        }
    }
    let results = Vec::from_iter(checker.suite.cases.iter().map(result));
    let passes = results.iter().flatten().filter(|run| run.failure.is_none());
    let mut notes = notes(&diagnosis, &screening, is_by_heart);
    let is_told = findings.iter().any(|it| it.flaw == Some(Flaw::UncaughtException));
    notes.extend(passes.clone().filter(|_| !is_told).find_map(|run| run.seen.remark.clone()));
    let blank =
        checker.report(if findings.is_empty() { Verdict::Pass } else { Verdict::Fail }, None);
    let (total, run) = (blank.cases.total, results.iter().flatten().count());
    let mut report = Report {
        cases: CaseCounts { total, run, passed: passes.count(), skipped: total - run },
        findings,
        notes,
        ledger,
        program: Some(ProgramInfo { warm: runs.trusts_warm(), ..ProgramInfo::default() }),
        ..blank
    };
    tally::fill_in(&mut report, runs)?;
    Ok((report, passed))
}

/// Returns the ways to judge the outputs, and which of them gives the best mark.
fn mark_fixed_cases<'a>(
    diagnosis: &mut Diagnosis<'a>,
    screening: &mut Screening<'a>,
) -> Result<(Vec<Form<'a>>, usize)> {
    let checker = diagnosis.runs.checker;
    loop {
        screening.run_fixed(&mut diagnosis.runs)?;
        if !screening.has_failure(&diagnosis.runs) {
            return Ok((vec![Form::strict(checker)], 0));
        }
        let (sheet, forms) = (
            checker.sheet(&screening.cases),
            form::candidates(&mut diagnosis.runs, &screening.cases)?,
        );
        let readings = readings(&diagnosis.runs, screening, &forms, 0..screening.fixed)?;
        let reading = mark::mark(&sheet, &readings, &sheet.set_of([])).reading;
        diagnosis.explain(screening, &forms[reading])?;
        if screening.is_current(&diagnosis.runs) {
            let aside =
                mark::mark(&sheet, &readings[reading..=reading], &diagnosis.suspected(&sheet))
                    .aside;
            diagnosis.account_for(&sheet, &screening.cases, &aside)?;
        }
        if screening.is_current(&diagnosis.runs) {
            return Ok((forms, reading));
        }
    }
}

fn readings(
    runs: &Runs,
    screening: &Screening,
    forms: &[Form],
    range: std::ops::Range<usize>,
) -> Result<Vec<Reading>> {
    let reading = |form: &Form| {
        let outcome = |status: &Status| match *status {
            Status::Ran(id) if screening.slowness.is_some_and(|it| it.run == id) => {
                Ok(Outcome::TooSlow)
            }
            Status::Ran(id) => Ok(if form.accepts(&runs.all[id], &[])? {
                Outcome::Passed
            } else {
                Outcome::Failed
            }),
            Status::Foretold => Ok(Outcome::Failed),
            Status::Spared => Ok(Outcome::TooSlow),
        };
        let outcomes =
            parallel::map(&screening.statuses[range.clone()], runs.checker.jobs, outcome);
        Ok(Reading {
            slips: form.slips.iter().map(|slip| form.rule_of(slip).map(String::from)).collect(),
            outcomes: outcomes.into_iter().collect::<Result<_>>()?,
        })
    };
    forms.iter().map(reading).collect()
}

fn is_by_heart(runs: &Runs, screening: &Screening, form: &Form) -> Result<bool> {
    let outcomes = readings(runs, screening, std::slice::from_ref(form), 0..screening.cases.len())?
        .remove(0)
        .outcomes;
    let (fixed, own) = outcomes.split_at(screening.fixed);
    let failed =
        |outcomes: &[Outcome]| outcomes.iter().filter(|it| **it == Outcome::Failed).count();
    let share = |outcomes: &[Outcome]| failed(outcomes) as f64 / outcomes.len() as f64;
    Ok(failed(own) >= BY_HEART.0 && share(own) > 2.0 * share(fixed) + BY_HEART.1)
}

/// What was left out, and why.
fn notes(diagnosis: &Diagnosis, screening: &Screening, is_by_heart: bool) -> Vec<String> {
    let with = |status| screening.statuses.iter().filter(|it| **it == status).count();
    let (foretold, spared, unexamined) =
        (with(Status::Foretold), with(Status::Spared), diagnosis.unexamined);
    let has_size =
        diagnosis.runs.checker.assignment.rubric().rules.iter().any(|it| it.is_of_size());
    let charge = if has_size {
        "That costs the rules of size, and no others."
    } else {
        "They count as failed."
    };
    let notes = [
        (foretold > 0, format!("Skipped {} that would end at a limit in the same way.", count(foretold, "case"))),
        (spared > 0, format!("The program takes too long to be given {}. {charge}", count(spared, "further case"))),
        (unexamined > 0, format!("Did not look into {}; mend these faults and check again.", count(unexamined, "further failing case"))),
        (is_by_heart, "Far more of this seed's own cases fail than of those that every seed has, so the mark rests on the seed's.".into()),
        (!diagnosis.runs.trusts_warm(), "A warm worker and a fresh process disagreed, so only fresh runs count against the program.".into()),
    ];
    notes.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| note).collect()
}
