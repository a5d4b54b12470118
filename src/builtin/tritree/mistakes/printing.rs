//! Mistakes in writing the tree, and fixed sizes.

use super::super::model::tree::{Id, ROOT, Tree};
use super::Entry;

pub const ALL: &[Entry] = &[
    Entry::new("writes-nothing", "print.levels", "The program writes nothing at all; it may never flush or close its output.",
        |s| s.finish = |machine| machine.output.clear()),
    Entry::new("print-skips-root", "print.levels", "Print leaves out the root; it must start with it.",
        |s| s.levels = |tree| tree.levels().split_off(1)),
    Entry::new("print-skips-last-level", "print.levels", "Print leaves out the deepest level; it must write every level.",
        |s| s.levels = |tree| { let mut levels = tree.levels(); levels.pop(); levels }),
    Entry::new("print-bottom-up", "print.levels", "Print starts with the deepest level; it must start with the root.",
        |s| s.levels = |tree| tree.levels().into_iter().rev().collect()),
    Entry::new("print-one-line", "print.levels", "Print writes the whole tree on one line; each level needs its own.",
        |s| s.levels = |tree| vec![tree.below(ROOT)]),
    Entry::new("print-line-per-parent", "print.levels", "Print starts a new line for each node's children; a whole level goes on one line.",
        |s| s.levels = |tree| tree.below(ROOT).chunk_by(|&a, &b| parent(tree, a) == parent(tree, b)).map(<[Id]>::to_vec).collect()),
    Entry::new("print-extra-level", "print.line-end", "Print writes an empty line after the deepest level; it must end with that level.",
        |s| s.levels = |tree| tree.levels().into_iter().chain([Vec::new()]).collect()),
    Entry::new("print-line-per-node", "print.separator", "Print writes each payload on its own line; a level's payloads are joined by ` ; `.",
        |s| s.levels = |tree| tree.below(ROOT).into_iter().map(|node| vec![node]).collect()),
    Entry::new("print-right-to-left", "print.order", "Print writes each level from right to left; it must go from left to right.",
        |s| s.levels = |tree| reordered(tree, |_, level| level.reverse())),
    Entry::new("print-middle-last", "print.order", "Print writes the middle child after the right one; the order is left, middle, right.",
        |s| s.levels = |tree| reordered(tree, |tree, level| level.sort_by_cached_key(|&node| tree.path(node).iter().map(|&side| [0, 2, 1][side]).collect::<Vec<_>>()))),
    Entry::new("print-in-order-added", "print.order", "Print writes a level in the order in which its nodes were added; it must go from left to right.",
        |s| s.levels = |tree| reordered(tree, |_, level| level.sort_unstable())),
    Entry::new("print-sorted", "print.order", "Print sorts the payloads of a level; it must go from left to right.",
        |s| s.levels = |tree| reordered(tree, |tree, level| level.sort_by_key(|&node| &tree[node].payload))),
    Entry::new("print-by-side", "print.order", "Print writes all left children of a level first; each parent's children stay together.",
        |s| s.levels = |tree| reordered(tree, |tree, level| level.sort_by_key(|&node| tree[node].parent.map(|(_, side)| side)))),
    Entry::new("print-drops-repeats", "print.verbatim", "Print writes a payload only once on each level; repeated ones must all appear.",
        |s| s.levels = |tree| reordered(tree, |tree, level| { let mut seen = std::collections::HashSet::new(); level.retain(|&node| seen.insert(&tree[node].payload)) })),
    Entry::new("print-root-literally", "exchange.root", "Print always writes `root` for the root; the root's payload can change.",
        |s| s.shown = |tree, node| if node == ROOT { "root" } else { &tree[node].payload }),
    Entry::new("print-ends-run", "print.repeat", "The program stops after the first Print; it must go on with the next line.",
        |s| s.after_print = |machine| machine.stopped = true),
    Entry::new("print-empties-tree", "print.repeat", "Print removes the root's children; it must leave the tree as it is.",
        |s| s.after_print = |machine| machine.tree.nodes[ROOT].children = [None; 3]),

    Entry::new("hundred-levels", "size.depth", "Print stops after 100 levels; the tree may be deeper.",
        |s| s.levels = |tree| tree.levels().into_iter().take(100).collect()),
    Entry::new("level-of-256", "size.width", "Print writes at most 256 nodes of a level; a level may hold more.",
        |s| s.levels = |tree| reordered(tree, |_, level| level.truncate(256))),
    Entry::new("thousand-nodes", "size.nodes", "No more than 1,000 nodes are ever made; the tree may have more.",
        |s| s.attach = |tree, parent, side, b| if tree.nodes.len() < 1000 { tree.attach(parent, side, b) }),
    Entry::new("two-thousand-lines", "size.lines", "Only the first 2,000 lines are read; the input may have more.",
        |s| s.lines = |input| input.split_terminator('\n').take(2000).collect()),
    Entry::new("payload-of-255", "size.payload", "Payloads are cut to 255 characters; they may be longer.",
        |s| s.attach = |tree, parent, side, b| tree.attach(parent, side, b.get(..255).unwrap_or(b))),
    Entry::new("output-of-64-kib", "size.output", "The output is cut at 64 KiB; it may be longer.",
        |s| s.finish = |machine| if machine.output.is_char_boundary(1 << 16) { machine.output.truncate(1 << 16) }),
];

fn parent(tree: &Tree, node: Id) -> Option<Id> {
    tree[node].parent.map(|(parent, _)| parent)
}

fn reordered(tree: &Tree, change: fn(&Tree, &mut Vec<Id>)) -> Vec<Vec<Id>> {
    let mut levels = tree.levels();
    levels.iter_mut().for_each(|level| change(tree, level));
    levels
}
