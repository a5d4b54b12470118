//! The reading of an input, told one level at a time, and drawings of its tree.

use std::ops::Range;

use super::rules;
use super::syntax::{Spelling, Tree};
use crate::assignment::model::{Drawing, DrawnNode, Step};
use crate::text::{count, quote};

/// The lists of a level beyond this many are summed up.
const LISTED: usize = 12;

pub fn steps(tree: &Tree, spelling: Spelling) -> Vec<Step> {
    let step = |source: &str, remark: &str, rule| Step {
        line: 1,
        source: source.to_owned(),
        remarks: vec![remark.to_owned()],
        rules: vec![rule],
        ..Step::default()
    };
    let Some(root) = tree.values.first() else {
        return vec![step("null", "The tree is empty, so nothing is written.", rules::NULL)];
    };
    let written = |nodes: Range<usize>| {
        let values: Vec<_> = tree.values[nodes].iter().map(|value| spelling.of(value)).collect();
        values.join(" ") + "\n"
    };
    let mut steps = vec![Step {
        output: written(0..1),
        drawing: draw(tree, 1),
        ..step(root, "The first token is the root, alone on level 1.", rules::LINES)
    }];
    for (depth, level) in tree.levels().enumerate() {
        let below = level.end..level.end + tree.degrees[level.clone()].iter().sum::<usize>();
        let mut step = read_lists(tree, level.clone());
        if !below.is_empty() {
            step.remarks.push(format!("Level {} has {}.", depth + 2, count(below.len(), "node")));
            step.rules.extend(rules::applied_below(tree, depth, level));
            step.drawing = draw(tree, below.end);
            step.output = written(below);
        }
        steps.push(step);
    }
    steps
}

/// The step that reads the lists of one level's nodes.
fn read_lists(tree: &Tree, level: Range<usize>) -> Step {
    let mut step = Step { line: 1, ..Step::default() };
    let mut tokens = Vec::new();
    let mut unread = &tree.values[level.end..];
    for node in level.clone() {
        let children;
        (children, unread) = unread.split_at(tree.degrees[node]);
        tokens.extend(children.iter().map(String::as_str));
        tokens.extend((node < tree.markers).then_some("#"));
        if node - level.start < LISTED {
            let parent = quote(tree.values[node].as_bytes());
            step.remarks.push(match children {
                [] => format!("{parent} has no children."),
                _ => format!("Under {parent}: {}.", quote(children.join(" ").as_bytes())),
            });
        }
    }
    if level.len() > LISTED {
        step.remarks.push(format!("And so on, for {} lists in all.", level.len()));
    }
    if level.contains(&tree.markers) {
        step.remarks.push("The end of the input closes every list that is still open.".into());
        step.rules.push(rules::LAST_MARKER);
    }
    Step { source: tokens.join(" "), ..step }
}

/// The tree's first `nodes` nodes, unless they are none or too many.
pub fn draw(tree: &Tree, nodes: usize) -> Option<Drawing> {
    if !(1..=Drawing::MAX_NODES).contains(&nodes) {
        return None;
    }
    let parents = tree.parents();
    let mut drawing = Drawing::default();
    let mut pending = vec![(0, None)];
    while let Some((node, parent)) = pending.pop() {
        let children = (1..nodes).rev().filter(|&child| parents[child] == node);
        pending.extend(children.map(|child| (child, Some(drawing.nodes.len()))));
        drawing.nodes.push(DrawnNode {
            label: tree.values[node].clone(),
            parent,
            edge: String::new(),
        });
    }
    Some(drawing)
}
