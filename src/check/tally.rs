//! Results by case, for assignments whose marks go by cases or by groups of them.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::runs::Runs;
use crate::assignment::CaseResult;
use crate::result::{FolderResult, GroupResult, Kind, Report, Verdict};
use crate::suite::Case;

const NAMED_FAILURES: usize = 200;

pub fn fill_in(report: &mut Report, runs: &Runs) -> Result<()> {
    let result = |case: &Case| match runs.result(case).map(|id| &runs.all[id]) {
        None => CaseResult::Slow,
        Some(run) => match run.failure {
            None => CaseResult::Right(run.judgement.score),
            Some(Kind::Timeout) => CaseResult::Slow,
            Some(Kind::WrongOutput | Kind::Inconsistent) => CaseResult::Wrong,
            Some(_) => CaseResult::Crashed,
        },
    };
    let stored = runs.checker.suite.cases.iter().filter(|case| !case.origin.is_generated());
    let results: HashMap<&str, CaseResult> =
        stored.map(|case| (&*case.name, result(case))).collect();
    let mut folders: BTreeMap<&str, FolderResult> = BTreeMap::new();
    for (name, result) in BTreeMap::from_iter(&results) {
        let is_right = matches!(result, CaseResult::Right(_));
        if let Some((folder, _)) = name.rsplit_once('/') {
            let tally = folders.entry(folder).or_insert_with(|| FolderResult {
                folder: folder.into(),
                passed: 0,
                total: 0,
            });
            (tally.passed, tally.total) = (tally.passed + usize::from(is_right), tally.total + 1);
        }
        if !is_right
            && runs.checker.assignment.rubric().rules.is_empty()
            && report.failed_cases.len() < NAMED_FAILURES
        {
            report.failed_cases.push((*name).into());
        }
    }
    report.folders = folders.into_values().collect();
    let Some(scoring) = runs.checker.assignment.scoring() else { return Ok(()) };
    let scored = scoring.score(&|name| results.get(name).copied().unwrap_or(CaseResult::Slow))?;
    report.groups = scored
        .groups
        .into_iter()
        .map(|(group, earned, points)| GroupResult { group, earned, points })
        .collect();
    report.own_score = Some(100.0 * scored.share);
    if report.verdict == Verdict::Pass && scored.share < 1.0 - 1e-9 {
        report.verdict = Verdict::Fail;
        report
            .notes
            .push("Every answer is accepted, but not all get the judge's full score.".into());
    }
    Ok(())
}
