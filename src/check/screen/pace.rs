//! Notices a program that is slow on every input, and picks the few cases that it is given.

use std::borrow::Cow;
use std::collections::HashSet;

use anyhow::Result;

use super::super::runs::{Mode, RunId, Runs};
use crate::assignment::LARGE_INPUT;
use crate::assignment::rubric::Tier;
use crate::mark::{RuleSet, Sheet};
use crate::suite::{Case, Origin};

/// In seconds of the program's time: all cases must take more for it to be slow, and the core at most.
const ALL_CASES: f64 = 60.0;
const CORE: f64 = 20.0;
const FEWEST_EVERYDAY: usize = 6;

#[derive(Clone, Copy)]
pub struct Slowness {
    /// It passed the full time limit.
    pub run: RunId,
    /// What a middling case takes.
    pub seconds: f64,
}

fn words(case: &Case) -> f64 {
    case.input.split(u8::is_ascii_whitespace).count() as f64
}

/// Only a program that also fails a case by its time is slow: any other has a right to all cases.
pub fn notice<'a>(runs: &mut Runs<'a>, cases: &[&'a Case]) -> Result<Option<Slowness>> {
    let (checker, easy) = (runs.checker, runs.subject.easy_seconds());
    let is_dear = |seconds: f64| seconds * cases.len() as f64 > ALL_CASES;
    let has_size = checker.assignment.rubric().rules.iter().any(|rule| rule.is_of_size());
    if !has_size || !is_dear(8.0 * easy) {
        return Ok(None);
    }
    let mut by_size = cases.to_vec();
    by_size.sort_by_cached_key(|case| words(case) as usize);
    let (mut case, full, mut seconds) =
        (by_size[cases.len() / 2], checker.limits.cpu_seconds, None);
    let middling = by_size[cases.len() / 2..].iter().filter(|it| it.input.len() < LARGE_INPUT);
    for &middling in middling.take(2) {
        let id = runs.run(Cow::Borrowed(middling), Mode::Within(16.0 * easy))?;
        // One that is stopped may hang, and says nothing of the others.
        if !runs.all[id].is_costly() || 16.0 * easy >= full {
            seconds = Some(runs.all[id].seen.seconds.min(seconds.unwrap_or(full)));
        }
        // That much is no hiccup, and is dear to measure twice.
        if seconds.is_some_and(|it| it > full / 8.0) {
            break;
        }
    }
    // A slow start, as of a fresh JVM, is not the program's doing.
    let is_slow = |&it: &f64| is_dear(it) && (it > 2.0 * easy || it > full / 8.0);
    let Some(seconds) = seconds.filter(is_slow) else { return Ok(None) };
    let mut taken = seconds;
    loop {
        let enough = words(case) * 2.0 * full / taken.min(full);
        let larger = by_size.iter().find(|it| words(it) >= enough);
        case = larger.unwrap_or(&by_size[cases.len() - 1]);
        let run = runs.run(Cow::Borrowed(case), Mode::Confirm)?;
        runs.settle(run);
        match (runs.all[run].is_costly(), larger) {
            (true, _) => return Ok(Some(Slowness { run, seconds })),
            (false, None) => return Ok(None),
            (false, Some(_)) => taken = runs.all[run].seen.seconds,
        }
    }
}

/// The cases that are run whatever it takes: the bare and the everyday ones, or if each takes too
/// many `seconds`, one for each rule and a few everyday ones.
pub fn core(sheet: &Sheet, cases: &[&Case], seconds: f64) -> HashSet<Vec<u8>> {
    let mut all = Vec::from_iter(cases.iter().zip(&sheet.cases));
    all.retain(|(case, _)| case.input.len() < LARGE_INPUT);
    let of_rule = |rule: usize| {
        let is_own = |it: &Case| it.origin == Origin::Bare && it.name == sheet.rules[rule].0.name;
        let narrow =
            |set: &RuleSet| set.ones().filter(|&it| sheet.rules[it].0.tier > Tier::Basic).count();
        let bare = all.iter().filter(|it| is_own(it.0)).min_by_key(|it| narrow(&it.1.exercised));
        let showing = all.iter().filter(|(_, entry)| entry.shown.contains(rule));
        bare.or(showing.min_by_key(|(case, _)| case.bulk()))
    };
    let rules = (0..sheet.rules.len()).filter(|&rule| !sheet.rules[rule].0.is_of_size());
    let mut everyday = Vec::from_iter(all.iter().filter(|(_, entry)| entry.is_everyday));
    everyday.sort_by_key(|(case, _)| case.bulk());
    let step = (everyday.len() / (2 * FEWEST_EVERYDAY)).max(1);
    let few = everyday.iter().copied().step_by(step).take(FEWEST_EVERYDAY);
    let (basic, narrow): (Vec<_>, Vec<_>) =
        rules.partition(|&it| sheet.rules[it].0.tier == Tier::Basic);
    let mut least = Vec::from_iter(narrow.into_iter().filter_map(of_rule).chain(few));
    // Most basic rules stand in several of those cases.
    let is_rare = |&rule: &usize| least.iter().filter(|it| it.1.shown.contains(rule)).count() < 3;
    least.extend(Vec::from_iter(basic.into_iter().filter(is_rare).filter_map(of_rule)));
    let more = all.iter().filter(|(case, entry)| entry.is_everyday || case.origin == Origin::Bare);
    let is_affordable = more.clone().count() as f64 * seconds <= CORE;
    let chosen = least.into_iter().chain(more.filter(|_| is_affordable));
    chosen.map(|(case, _)| case.input.clone()).collect()
}
