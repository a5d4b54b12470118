//! A stretch of a script, less the lines that would bring further rules into it.

use std::collections::BTreeSet;

use super::model::Machine;
use super::model::tree::ROOT;
use super::rules::RULES;
use super::trace::Tracer;
use crate::assignment::dice::Dice;
use crate::assignment::readings::Readings;
use crate::assignment::rubric::Tier;
use crate::assignment::shrink::join_lines;

const PRINT: &str = "Print()";
/// How many lines a stretch has at most; and how many are kept, to stay below `size.lines`.
const STRETCH: usize = 40;
const KEPT: usize = 14;
/// Beside the last line's rules, those of other lines are allowed while there are no more than this.
const FEW_RULES: usize = 3;

/// Only one Print is left, at the end.
pub fn excerpt(input: &str, last: usize, readings: &Readings, dice: &mut Dice) -> Option<String> {
    let lines = input.split_terminator('\n').take(last + 1).filter(|line| *line != PRINT);
    let lines = Vec::from_iter(lines);
    let stretch = &lines[fresh_start(&lines, readings).max(lines.len().saturating_sub(STRETCH))..];
    let mut tracer = Tracer::new(readings);
    let rules = Vec::from_iter(stretch.iter().map(|line| narrow_rules(&mut tracer, line)));
    let mut allowed = rules.last()?.clone();
    for other in (0..FEW_RULES).map(|_| dice.pick(&rules)) {
        if allowed.union(&other).count() <= FEW_RULES {
            allowed.extend(other);
        }
    }
    let (mut tracer, mut kept) = (Tracer::new(readings), Vec::new());
    for &line in stretch {
        let mut tried = tracer.clone();
        if kept.len() < KEPT && narrow_rules(&mut tried, line).is_subset(&allowed) {
            tracer = tried;
            kept.push(line);
        }
    }
    kept.extend((!tracer.machine.stopped).then_some(PRINT));
    Some(join_lines(&kept))
}

/// The last line before which the tree has been cleared to what a program starts with.
fn fresh_start(lines: &[&str], readings: &Readings) -> usize {
    let (mut machine, mut start) = (Machine::right(readings), 0);
    for (at, line) in lines.iter().enumerate() {
        let (root, has_grown) = (&machine.tree[ROOT], machine.tree.nodes.len() > 1);
        if has_grown && root.children == [None; 3] && root.payload == "root" {
            (machine, start) = (Machine::right(readings), at);
        }
        machine.carry_out(line);
    }
    start
}

fn narrow_rules(tracer: &mut Tracer, line: &str) -> BTreeSet<&'static str> {
    let is_narrow = |name: &&str| RULES.iter().any(|it| it.name == *name && it.tier > Tier::Basic);
    tracer.trace_of(line).rules().filter(is_narrow).collect()
}
