//! An edited program, built as the check builds it, on the whole suite.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Result;

use super::candidate::Candidate;
use super::search::Search;
use super::trial::MANY;
use super::variant::Variant;
use crate::assignment::LARGE_INPUT;
use crate::edits::{Edit, Kind};
use crate::parallel;
use crate::submission::Start;
use crate::suite::Case;
use crate::text::pattern;

/// Where runs differ, any edit may pass by chance.
const REPEATS: usize = 6;
const CASES_AT_ONCE: usize = 32;
/// An edit hardly fits by chance if it holds on this many cases, and mends this many with different answers.
const CONVINCING: (usize, usize) = (4, 2);

pub enum Verdict<'a> {
    Holds {
        /// Whether every case passes.
        is_whole: bool,
        is_convincing: bool,
    },
    /// It does not build soundly, does not mend the finding's input, or fits by chance.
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
    let (mut is_whole, mut held, mut mended) = (true, 0, HashSet::from([&search.failing.expected]));
    for chunk in order.chunks(CASES_AT_ONCE) {
        // One case that still fails is enough to know that not all pass.
        let is_due =
            |&&index: &&usize| is_whole || hinter.checked.passed.get(index) == Some(&Some(true));
        let chunk =
            Vec::from_iter(chunk.iter().filter(is_due).map(|&index| (index, &cases[index])));
        let run = |(index, case): &(usize, &Case)| -> Result<(bool, bool)> {
            let (passes, known) = (
                hinter.passes(&running, case, None)?,
                hinter.checked.passed.get(*index).copied().flatten(),
            );
            Ok((
                passes,
                known.map_or_else(
                    || {
                        Ok::<_, anyhow::Error>(
                            !passes && hinter.passes(&hinter.original, case, None)?,
                        )
                    },
                    Ok,
                )?,
            ))
        };
        // A hang takes long, and may well come in every case.
        let first_failure = AtomicUsize::new(usize::MAX);
        let results = parallel::map(
            &Vec::from_iter(chunk.iter().enumerate()),
            hinter.checker.jobs,
            |&(at, it)| {
                let has_passed = hinter.checked.passed.get(it.0) == Some(&Some(true));
                let is_needed = at < first_failure.load(Relaxed) || has_passed && !search.is_alone;
                is_needed.then(|| {
                    run(it).inspect(|(passes, _)| {
                        _ = (!passes).then(|| first_failure.fetch_min(at, Relaxed))
                    })
                })
            },
        );
        for ((_, case), result) in chunk.into_iter().zip(results) {
            let Some((passes, passed)) = result.transpose()? else { continue };
            if !passes && (passed || search.is_alone) {
                return Ok(Verdict::Fails { case, passed });
            }
            held += usize::from(passes && (passed || is_whole));
            mended.extend((passes && !passed && is_whole).then_some(&case.expected));
            is_whole &= passes;
        }
        if hinter.budget.is_exhausted() {
            return Ok(Verdict::OutOfTime);
        }
    }
    let limit = Some(hinter.checked.short_limit());
    let showing = search.trial.put(&|case| hinter.passes(&running, case, limit))?;
    if showing.is_by_chance() {
        return Ok(Verdict::Useless);
    }
    // Among generated cases, a rare fault may have just the one.
    let is_enough = held >= CONVINCING.0 && mended.len() >= CONVINCING.1 || held >= MANY;
    let is_convincing = showing.is_convincing().unwrap_or(is_enough);
    Ok(Verdict::Holds { is_whole, is_convincing })
}
