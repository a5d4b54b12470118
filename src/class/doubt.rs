//! An input that fails most of the students who pass the samples. It may lie outside the statement.

use std::collections::HashMap;

use super::store::Store;
use crate::check::Checker;
use crate::result::Verdict;
use crate::suite::Case;
use crate::text::{count, quote};

const FEWEST: usize = 2;

/// A warning that names the smallest such input. The built-in assignments' inputs are beyond doubt.
pub fn warning(checker: &Checker, store: &Store, students: &[String]) -> Option<String> {
    let samples = Vec::from_iter(checker.assignment.given_cases().iter().filter(|it| it.is_public));
    let (mut able, mut failing) = (0, HashMap::<&[u8], (&Case, usize)>::new());
    for key in students.iter().filter(|_| checker.assignment.model().is_none()) {
        let Ok(Some(report)) = store.read(key) else { continue };
        let Some(failed) = checker
            .failed_cases(&report)
            .filter(|_| matches!(report.verdict, Verdict::Pass | Verdict::Fail))
        else {
            continue;
        };
        let is_able = match samples.is_empty() {
            true => {
                10 * report.cases.passed >= report.cases.total
                    || 2 * failed.len() < report.cases.total
            }
            false => !failed.iter().any(|case| samples.iter().any(|it| it.input == case.input)),
        };
        able += usize::from(is_able);
        let failed = HashMap::<_, _>::from_iter(
            failed.into_iter().filter(|_| is_able).map(|it| (&it.input[..], it)),
        );
        failed
            .into_iter()
            .for_each(|(input, case)| failing.entry(input).or_insert((case, 0)).1 += 1);
    }
    failing.retain(|_, (_, students)| *students >= FEWEST && 2 * *students > able);
    let most = failing.values().map(|it| it.1).max();
    let widest = failing.values().filter(|it| Some(it.1) == most);
    let who = if samples.is_empty() { "other cases" } else { "the samples" };
    widest.min_by_key(|(case, _)| (case.bulk(), &case.input)).map(|(case, students)| {
        format!(
            "The input {} fails {students} of the {} who pass {who}; the answer is taken to be {}. Before you hand marks back, check that your statement allows that input, and asks for that answer.",
            quote(case.input.trim_ascii_end()),
            count(able, "student"),
            quote(case.expected.trim_ascii_end())
        )
    })
}
