//! Steps for long scripts, where trying each line in turn would use the budget up.

use std::collections::HashMap;

use super::super::model::Machine;
use super::lines::{DEFAULTS, Line, render, script, with_plain_names, with_unique_names};
use crate::assignment::shrink::{Shrinker, join_lines};

/// A fault far down may need the fork at the top, and the last few levels.
const KEPT_AT_EACH_END: usize = 2;

pub fn pass(shrinker: &mut Shrinker) {
    cut_short(shrinker);
    shrinker.attempt(render(&with_unique_names(&script(shrinker))));
    shrinker.attempt(render(&with_plain_names(&script(shrinker))));
    if contract_levels(shrinker) {
        drop_loose_ends(shrinker);
        contract_levels(shrinker);
        shrinker.attempt(render(&with_plain_names(&script(shrinker))));
    }
}

/// Bisects for the shortest start that fails, with a Print after it and without.
fn cut_short(shrinker: &mut Shrinker) {
    for ending in ["Print()\n", ""] {
        let lines = shrinker.best_lines();
        shrinker.bisect(lines.len(), |kept| join_lines(&lines[..kept]) + ending);
    }
}

/// Bisects for the fewest levels that fail. Returns whether the tree is deep enough to try.
fn contract_levels(shrinker: &mut Shrinker) -> bool {
    const DEEP: usize = 12;
    let lines = script(shrinker);
    let depths = depths_made(&lines);
    let deepest = depths.iter().flatten().copied().max().unwrap_or(0);
    if deepest >= DEEP {
        let band = deepest - 2 * KEPT_AT_EACH_END;
        shrinker.bisect(band, |kept| {
            let dropped = KEPT_AT_EACH_END + 1..=KEPT_AT_EACH_END + band - kept;
            render(&without_nodes(&lines, |at| {
                depths[at].is_some_and(|depth| dropped.contains(&depth))
            }))
        });
    }
    deepest >= DEEP
}

/// For each line, the depth of the node that it makes.
fn depths_made(lines: &[Line]) -> Vec<Option<usize>> {
    let mut machine = Machine::right(&DEFAULTS);
    let depth = |line: &Line| {
        let made = machine.tree.nodes.len();
        machine.carry_out(&line.text());
        machine.tree.nodes.get(made).map(|node| node.depth)
    };
    lines.iter().map(depth).collect()
}

/// Leaves these Adds out. Each node's parent takes its part in the later lines.
fn without_nodes(lines: &[Line], is_dropped: impl Fn(usize) -> bool) -> Vec<Line> {
    let mut stand_ins: HashMap<String, String> = HashMap::new();
    let mut kept = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        let line = line.with_payloads(|index, payload| {
            stand_ins.get(payload).filter(|_| index == 0).map_or(payload, String::as_str).into()
        });
        match &line.payloads()[..] {
            [a, b] if is_dropped(at) => _ = stand_ins.insert(b.clone(), a.clone()),
            [_, b] => {
                stand_ins.remove(b);
                kept.push(line)
            }
            _ => kept.push(line),
        }
    }
    kept
}

/// Drops among the lines that no later Add builds on, which in a deep tree are few.
fn drop_loose_ends(shrinker: &mut Shrinker) {
    let lines = script(shrinker);
    let is_add = |line: &Line| line.name.starts_with("Add");
    let last_uses: HashMap<String, usize> = (0..lines.len())
        .filter(|&at| is_add(&lines[at]))
        .filter_map(|at| Some((lines[at].payloads().into_iter().next()?, at)))
        .collect();
    let is_built_on = |at: usize| {
        let last_use = lines[at].payloads().get(1).and_then(|b| last_uses.get(b).copied());
        is_add(&lines[at]) && last_use.is_some_and(|later| later > at)
    };
    let (stem, loose): (Vec<usize>, Vec<usize>) = (0..lines.len()).partition(|&at| is_built_on(at));
    shrinker.drop_items(loose, |loose| {
        let mut kept = [&stem[..], loose].concat();
        kept.sort_unstable();
        join_lines(&kept.iter().map(|&at| lines[at].text()).collect::<Vec<_>>())
    });
}
