//! The rules that a program is scored by, and which of them an input exercises.

use std::collections::HashSet;
use std::ops::Range;

use super::syntax::{self, Tree};
use crate::assignment::rubric::Rule;
use crate::assignment::rubric::Tier::{Basic, Ordinary, Special};
use crate::assignment::trace::{SharedFeature, Size, Trace};

pub const LINES: &str = "output.lines";
pub const NULL: &str = "input.null";
pub const DEPTH: &str = "level.depth";
pub const ORDER: &str = "level.order";
pub const COUSINS: &str = "level.cousins";
pub const LEAF: &str = "marker.leaf";
pub const LAST_MARKER: &str = "marker.last";
pub const SIGN: &str = "value.sign";
pub const REPEATED: &str = "value.repeated";
pub const DIGITS: &str = "value.digits";
pub const NODES: &str = "size.nodes";
pub const LEVELS: &str = "size.levels";

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule::new(LINES, Basic, "Each level is one line, the root's first, with one blank between its values."),
    Rule::new(NULL, Special, "`null` is the empty tree, for which nothing is written.").needs(LINES),
    Rule::new(DEPTH, Ordinary, "The children of one level's nodes make up the next level, all the way down."),
    Rule::new(ORDER, Ordinary, "A level holds all of its nodes, in the order in which the input gives them."),
    Rule::new(COUSINS, Special, "Nodes of the same depth share a line even if their parents differ."),
    Rule::new(LEAF, Special, "A leaf has a list too: its lone `#` moves on to the next node."),
    Rule::new(LAST_MARKER, Special, "The last `#` may be left out.").needs(LINES),
    Rule::new(SIGN, Special, "Zero and negative values are values like any other."),
    Rule::new(REPEATED, Special, "Nodes with equal values are still different nodes."),
    Rule::new(DIGITS, Special, "A value may be any 32-bit integer."),
    Rule::new(NODES, Special, "A tree, a level or one node's list may hold thousands of nodes."),
    Rule::new(LEVELS, Special, "A tree may have hundreds of levels."),
];

pub const POINTS: &[(&str, f64)] = &[
    ("output", 10.0),
    ("input", 6.0),
    ("level", 40.0),
    ("marker", 16.0),
    ("value", 18.0),
    ("size", 10.0),
];

const SHARED_FEATURES: &[SharedFeature] = &[("a third level", &[DEPTH, COUSINS, LEAF])];

pub fn trace(tree: &Tree) -> Trace {
    let mut trace = Trace::default();
    trace.note(if tree.is_empty() { NULL } else { LINES }, "");
    if tree.markers < tree.len() {
        trace.note(LAST_MARKER, "");
    }
    for (depth, level) in tree.levels().enumerate() {
        note_below(tree, depth, level, &mut trace);
    }
    note_values(tree, &mut trace);
    trace.show();
    trace.note_shared(SHARED_FEATURES);
    let widest = tree.levels().map(|level| level.len()).max();
    let depth = tree.levels().count();
    // Shrinking leaves a chain only if the same nodes side by side pass.
    let many_nodes = if depth == tree.len() { usize::MAX } else { 16 };
    let sizes = [
        (NODES, "nodes", Some(tree.len()), many_nodes),
        (LEVELS, "levels", Some(depth), 8),
        (NODES, "nodes in a level", widest, 10),
        (NODES, "children of a node", tree.degrees.iter().copied().max(), 10),
    ];
    for (rule, unit, amount, notable) in sizes {
        trace.measure(Size { rule, unit, amount: amount.unwrap_or(0), notable });
    }
    trace
}

/// The rules that the lists of one level's nodes exercise.
pub fn applied_below(tree: &Tree, depth: usize, level: Range<usize>) -> Vec<&'static str> {
    let mut trace = Trace::default();
    note_below(tree, depth, level, &mut trace);
    trace.rules().collect()
}

fn note_below(tree: &Tree, depth: usize, level: Range<usize>, trace: &mut Trace) {
    let degrees = &tree.degrees[level.clone()];
    let width: usize = degrees.iter().sum();
    let below = &tree.values[level.end..level.end + width];
    let has_leaf_first = degrees.windows(2).any(|pair| pair[0] == 0 && pair[1] > 0);
    // A leaf that ends its level matters only if lists further down hold something.
    let has_leaf_above = degrees.contains(&0) && level.end + width < tree.len();
    let facts = [
        (LINES, "several", width > 0),
        (DEPTH, "", width > 0 && depth > 0),
        (ORDER, "", width > 1),
        (ORDER, "three", width > 2),
        (ORDER, "unsorted", !below.iter().map(|value| number(value)).is_sorted()),
        (COUSINS, "", degrees.iter().filter(|&&degree| degree > 0).count() > 1),
        (LEAF, "", has_leaf_first || has_leaf_above),
    ];
    for (rule, detail, holds) in facts {
        if holds {
            trace.note(rule, detail);
        }
    }
}

/// The value, or the nearest that 64 bits hold.
pub fn number(value: &str) -> i64 {
    value.parse().unwrap_or(if value.starts_with('-') { i64::MIN } else { i64::MAX })
}

fn note_values(tree: &Tree, trace: &mut Trace) {
    let mut seen = HashSet::new();
    for value in &tree.values {
        let (number, size) = (number(value), number(value).unsigned_abs());
        let facts = [
            (SIGN, "zero", number == 0),
            (SIGN, "negative", number < 0),
            (REPEATED, "", !seen.insert(value)),
            // Numbering the nodes of a big tree takes several digits, which says nothing.
            (DIGITS, "", size >= 10 && size > tree.len() as u64),
            (DIGITS, "huge", size > 30_000),
            (DIGITS, "wide", syntax::is_wide(value)),
        ];
        for (rule, detail, holds) in facts {
            if holds {
                trace.note(rule, detail);
            }
        }
    }
}
