//! The fast interpreter.
//!
//! Operations on different targets commute, and what they do to a sequence depends only on its
//! length. So they are composed once for each length that occurs, and the text is moved once.

use std::collections::HashMap;
use std::fmt::Write as _;

use anyhow::{Result, ensure};

use super::syntax::{Action, Integer, Scenario, Target, words};
use crate::text::{MAX_OUTPUT, MIB};

pub fn solve(scenarios: &[Scenario]) -> Result<String> {
    let size = output_size(scenarios);
    ensure!(size <= MAX_OUTPUT, "the output would pass the limit of {} MiB", MAX_OUTPUT / MIB);
    let mut output = String::with_capacity(size);
    for (index, scenario) in scenarios.iter().enumerate() {
        let _ = writeln!(output, "Scenario #{}:", index + 1);
        write_text(scenario, &mut output);
        output.push('\n');
    }
    Ok(output)
}

fn output_size(scenarios: &[Scenario]) -> usize {
    let size = |(scenario, number): (&Scenario, usize)| {
        let text: usize = scenario.lines.iter().map(|line| line.len() + 1).sum();
        "Scenario #:\n\n".len() + number.ilog10() as usize + 1 + text
    };
    scenarios.iter().zip(1..).map(size).sum()
}

/// Appends the scenario's lines as they stand after all its operations.
pub(super) fn write_text(scenario: &Scenario, output: &mut String) {
    let [line_orders, word_orders, character_orders] =
        Target::ALL.map(|target| orders(scenario, target));
    let (mut line_words, mut characters) = (Vec::new(), Vec::new());
    for &line in &line_orders[&scenario.lines.len()] {
        line_words.clear();
        line_words.extend(words(&scenario.lines[line as usize]));
        for (place, &word) in word_orders[&line_words.len()].iter().enumerate() {
            if place > 0 {
                output.push(' ');
            }
            characters.clear();
            characters.extend(line_words[word as usize].chars());
            let order = &character_orders[&characters.len()];
            output.extend(order.iter().map(|&source| characters[source as usize]));
        }
        output.push('\n');
    }
}

/// A rotation and the exchanges that follow it, whose places count from 0, the lower first.
struct Stage {
    distance: Integer,
    exchanges: Vec<[u32; 2]>,
}

fn stages(scenario: &Scenario, target: Target) -> Vec<Stage> {
    let place = |index: &Integer| u32::try_from(index.magnitude() - 1).unwrap_or(u32::MAX);
    let mut stages = Vec::new();
    let mut stage = Stage { distance: Integer::Small(0), exchanges: Vec::new() };
    for operation in scenario.operations.iter().filter(|operation| operation.target == target) {
        match (&operation.action, &mut stage.distance) {
            (Action::Perm(pairs), _) => stage.exchanges.extend(pairs.iter().map(|pair| {
                let [i, j] = pair.each_ref().map(place);
                [i.min(j), i.max(j)]
            })),
            (Action::Shift(Integer::Small(more)), Integer::Small(total))
                if stage.exchanges.is_empty() && total.checked_add(*more).is_some() =>
            {
                *total += more;
            }
            (Action::Shift(distance), _) => {
                stages.push(stage);
                stage = Stage { distance: distance.clone(), exchanges: Vec::new() };
            }
        }
    }
    stages.push(stage);
    stages
}

/// For each length: which item of a sequence ends up in each place.
fn orders(scenario: &Scenario, target: Target) -> HashMap<usize, Vec<u32>> {
    let mut stages = stages(scenario, target);
    // Longest first, so that an exchange that misses once can be dropped for good.
    let lengths = scenario.lengths(target).into_iter().rev();
    lengths.map(|length| (length, compose(&mut stages, length))).collect()
}

fn compose(stages: &mut [Stage], length: usize) -> Vec<u32> {
    let mut ring: Vec<u32> = (0..length as u32).collect();
    if length < 2 {
        return ring;
    }
    // Without a branch, which would be mispredicted half of the time.
    let wrap = |place: usize| place.min(place.wrapping_sub(length));
    let mut start = 0;
    for stage in stages {
        start = wrap(start + stage.distance.modulo(length));
        // Really turning the ring is a fast copy, which pays off before many exchanges.
        if stage.exchanges.len() >= length / 8 {
            ring.rotate_left(std::mem::take(&mut start));
            exchange(&mut stage.exchanges, &mut ring, |place| place);
        } else {
            exchange(&mut stage.exchanges, &mut ring, |place| wrap(start + place));
        }
    }
    ring.rotate_left(start);
    ring
}

/// Carries out the exchanges that fit the ring, and drops the others.
fn exchange(exchanges: &mut Vec<[u32; 2]>, ring: &mut [u32], locate: impl Fn(usize) -> usize) {
    let mut kept = 0;
    for at in 0..exchanges.len() {
        let [low, high] = exchanges[at];
        if (high as usize) < ring.len() {
            let (low_at, high_at) = (locate(low as usize), locate(high as usize));
            (ring[low_at], ring[high_at]) = (ring[high_at], ring[low_at]);
            exchanges[kept] = [low, high];
            kept += 1;
        }
    }
    exchanges.truncate(kept);
}
