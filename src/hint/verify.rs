//! An edited program, built as the check builds it, on the whole suite.

use anyhow::Result;

use super::candidate::Candidate;
use super::search::Search;
use super::variant::Variant;
use crate::assignment::LARGE_INPUT;
use crate::edits::{Edit, Kind};
use crate::parallel;
use crate::submission::Start;
use crate::suite::Case;
use crate::text::pattern;

/// Where runs differ, any edit may pass by chance.
const REPEATS: usize = 6;
const CASES_AT_ONCE: usize = 256;

pub enum Verdict<'a> {
    Holds {
        /// Whether every case passes.
        is_whole: bool,
    },
    /// It does not build soundly, or does not mend the finding's input.
    Useless,
    /// On a case that it must not fail. `passed` is of the unchanged program.
    Fails {
        case: &'a Case,
        passed: bool,
    },
    OutOfTime,
}

pub fn verify<'a>(
    search: &Search<'a>,
    candidate: &Candidate,
    copy: &Variant,
) -> Result<Verdict<'a>> {
    let hinter = search.hinter;
    // C lets one type stand for another, which may work by luck and is nothing to teach.
    let confusions = pattern!(
        r"(?m)^.+?:(\d+):\d+: warning: .*\[-W(int-conversion|incompatible-pointer-types|format)=?\]"
    );
    let Edit { line, kind, .. } = candidate.edit;
    let mut on_line = confusions.captures_iter(&copy.log).filter(|it| it[1].parse() == Ok(line));
    if on_line.any(|found| &found[2] != "format" || kind == Kind::Format) {
        return Ok(Verdict::Useless);
    }
    let running = hinter.start(copy);
    for _ in 0..if search.is_erratic { REPEATS } else { 1 } {
        if !copy.is_built
            || hinter.checker.try_again(&running, search.failing, Start::Plain, None)?.1.is_some()
        {
            return Ok(Verdict::Useless);
        }
    }
    let cases = &hinter.checker.suite.cases;
    // Every beginning of this order is a fair sample, so a wrong edit shows early.
    let mut order = Vec::from_iter(0..cases.len());
    order.sort_by_key(|&index| (cases[index].input.len() >= LARGE_INPUT, index.reverse_bits()));
    let (mut is_whole, is_alone) = (true, search.is_alone);
    let (budget, until) = (&hinter.budget, search.until.1);
    for chunk in order.chunks(CASES_AT_ONCE) {
        let refuted = std::sync::OnceLock::new();
        let results = parallel::map(chunk, hinter.checker.jobs, |&index| -> Result<Option<bool>> {
            let case = &cases[index];
            if refuted.get().is_some() || budget.spent() > until {
                return Ok(None);
            }
            if hinter.passes(&running, case, None)? {
                return Ok(Some(true));
            }
            let known = hinter.checked.passed.get(index).copied().flatten();
            let passed = known.map_or_else(|| hinter.passes(&hinter.original, case, None), Ok)?;
            if passed || is_alone {
                refuted.get_or_init(|| Verdict::Fails { case, passed });
            }
            Ok(Some(false))
        });
        let results: Option<Vec<bool>> =
            results.into_iter().collect::<Result<Vec<_>>>()?.into_iter().collect();
        match (refuted.into_inner(), results) {
            (Some(verdict), _) => return Ok(verdict),
            (None, None) => return Ok(Verdict::OutOfTime),
            (None, Some(results)) => is_whole &= !results.contains(&false),
        }
    }
    Ok(Verdict::Holds { is_whole })
}
