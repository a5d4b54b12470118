//! Mistakes that people make in this assignment, as changes to the model's steps.

use std::collections::{HashMap, HashSet};

use super::model::{Level, Node, Steps};
use super::rules::*;
use crate::assignment::model::Catalogued;

#[rustfmt::skip]
pub const CATALOGUE: &[Catalogued<Steps>] = &[
    Catalogued::new("root-left-out", LINES,
        "The program leaves out the root; it must write it as the first line.",
        |steps| steps.order_levels = |levels| levels.drain(..1).for_each(drop)),
    Catalogued::new("last-level-left-out", LINES,
        "The program leaves out the last level; it must write every level.",
        |steps| steps.order_levels = |levels| drop_last(levels)),
    Catalogued::new("bottom-up", LINES,
        "The program writes the deepest level first; it must start with the root.",
        |steps| steps.order_levels = |levels| levels.reverse()),
    Catalogued::new("null-as-value", NULL,
        "The program writes `null` for the empty tree; it must write nothing.",
        |steps| steps.empty_tree = || vec![vec!["null".into()]]),
    Catalogued::new("null-as-empty-line", NULL,
        "The program writes an empty line for the empty tree; it must write nothing.",
        |steps| steps.empty_tree = || vec![Vec::new()]),
    Catalogued::new("two-levels", DEPTH,
        "The program stops after the root's children; it must go on to the deepest level.",
        |steps| steps.order_levels = |levels| levels.truncate(2)),
    Catalogued::new("all-under-root", DEPTH,
        "The program ignores `#` and hangs every node under the root; it must move on to the next parent at each `#`.",
        |steps| steps.read_tokens = |tokens| tokens.retain(|&token| token != "#")),
    Catalogued::new("children-reversed", ORDER,
        "The program visits a node's children from right to left; it must go from left to right.",
        |steps| steps.order_children = |children| children.reverse()),
    Catalogued::new("two-children", ORDER,
        "The program keeps only two children of a node; it must keep them all.",
        |steps| steps.order_children = |children| children.truncate(2)),
    Catalogued::new("level-sorted", ORDER,
        "The program sorts the values of a level; it must keep the order of the input.",
        |steps| steps.order_level = |_, level| level.sort_by_key(|value| number(value))),
    Catalogued::new("zigzag", ORDER,
        "The program reverses every second level; it must write each from left to right.",
        |steps| steps.order_level = |depth, level| if depth % 2 == 1 { level.reverse() }),
    Catalogued::new("line-per-parent", COUSINS,
        "The program starts a new line for each node's children; it must put a whole level on one line.",
        |steps| steps.group = |families| families),
    Catalogued::new("parents-reversed", COUSINS,
        "The program takes the parents of a level from right to left; it must start with the leftmost.",
        |steps| steps.group = |families| vec![families.into_iter().rev().flatten().collect()]),
    Catalogued::new("depth-first-lists", COUSINS,
        "The program gives the next list to a node's own first child; it must give lists out in level order.",
        |steps| steps.link = link_depth_first),
    Catalogued::new("empty-lists-skipped", LEAF,
        "The program takes a run of `#` for one; it must pass over one node for each.",
        |steps| steps.read_lists = |lists| lists.retain(|list| !list.is_empty())),
    Catalogued::new("empty-list-ends-input", LEAF,
        "The program stops reading at the first leaf; it must go on with the next node's list.",
        |steps| steps.read_lists = |lists| lists.truncate(lists.iter().take_while(|list| !list.is_empty()).count())),
    Catalogued::new("needs-last-marker", LAST_MARKER,
        "The program loses the last level when the last `#` is left out; it must let the end of the input close the list.",
        |steps| steps.close = drop_last),
    Catalogued::new("short-input-refused", LAST_MARKER,
        "The program writes nothing when the last `#` is left out; it must let the end of the input close the list.",
        |steps| steps.close = Vec::clear),
    Catalogued::new("sign-dropped", SIGN,
        "The program drops the minus sign of a value; it must keep it.",
        |steps| steps.read_value = |value| value.replace('-', "")),
    Catalogued::new("negative-as-marker", SIGN,
        "The program takes every token that is not all digits for `#`; it must read negative values too.",
        |steps| steps.is_marker = |token| token.starts_with(['#', '-'])),
    Catalogued::new("minus-one-as-marker", SIGN,
        "The program takes the value -1 for `#`; it must treat it as a node.",
        |steps| steps.is_marker = |token| matches!(token, "#" | "-1")),
    Catalogued::new("zero-as-marker", SIGN,
        "The program takes the value 0 for `#`; it must treat it as a node.",
        |steps| steps.is_marker = |token| matches!(token, "#" | "0")),
    Catalogued::new("zero-root-as-empty", SIGN,
        "The program takes a root of 0 for the empty tree; it must write that tree like any other.",
        |steps| steps.read_tokens = |tokens| if tokens.first() == Some(&"0") { tokens.clear() }),
    Catalogued::new("level-as-set", REPEATED,
        "The program writes equal values of a level once; it must write every node.",
        |steps| steps.order_level = |_, level| drop_repeats(level)),
    Catalogued::new("visited-by-value", REPEATED,
        "The program skips a node whose value it has seen before; it must visit every node.",
        |steps| steps.link = skip_seen_values),
    Catalogued::new("parent-by-value", REPEATED,
        "The program hangs children under the first node with their parent's value; it must tell equal values apart.",
        |steps| steps.link = link_by_value),
    Catalogued::new("first-digit", DIGITS,
        "The program reads only the first digit of a value; it must read the whole number.",
        |steps| steps.read_value = |value| value.split_inclusive(|c: char| c.is_ascii_digit()).take(1).collect()),
    Catalogued::new("value-in-16-bits", DIGITS,
        "The program keeps a value in 16 bits; it must hold any 32-bit integer.",
        |steps| steps.read_value = |value| (number(value) as i16).to_string()),
    Catalogued::new("value-as-float", DIGITS,
        "The program keeps a value in a float, which loses digits; it must keep an integer.",
        |steps| steps.read_value = |value| (number(value) as f32 as i64).to_string()),
    Catalogued::new("line-of-4095", NODES,
        "The program reads only 4,095 characters; it must read a line of any length.",
        |steps| steps.read_line = |line| line.get(..4095).unwrap_or(line)),
    Catalogued::new("ten-children", NODES,
        "The program keeps only 10 children of a node; it must hold any number.",
        |steps| steps.order_children = |children| children.truncate(10)),
    Catalogued::new("level-of-1000", NODES,
        "The program keeps only 1,000 values of a level; it must hold any number.",
        |steps| steps.order_level = |_, level| level.truncate(1000)),
    Catalogued::new("hundred-levels", LEVELS,
        "The program keeps only 100 levels; it must hold any number.",
        |steps| steps.order_levels = |levels| levels.truncate(100)),
];

fn drop_last(levels: &mut Vec<Level>) {
    levels.pop();
}

fn drop_repeats(level: &mut Level) {
    let mut seen = HashSet::new();
    level.retain(|value| seen.insert(value.clone()));
}

fn skip_seen_values(nodes: &mut [Node]) {
    let mut seen = HashSet::new();
    let is_new: Vec<bool> = nodes.iter().map(|node| seen.insert(node.value.clone())).collect();
    nodes.iter_mut().for_each(|node| node.children.retain(|&child| is_new[child]));
}

fn link_by_value(nodes: &mut [Node]) {
    let mut first_with = HashMap::new();
    for node in 0..nodes.len() {
        let first = *first_with.entry(nodes[node].value.clone()).or_insert(node);
        let children = std::mem::take(&mut nodes[node].children);
        nodes[first].children.extend(children);
    }
}

fn link_depth_first(nodes: &mut [Node]) {
    let lists: Vec<_> = nodes.iter_mut().map(|node| std::mem::take(&mut node.children)).collect();
    let mut waiting = vec![0];
    for list in lists {
        let Some(parent) = waiting.pop() else { break };
        waiting.extend(list.iter().rev());
        nodes[parent].children = list;
    }
}
