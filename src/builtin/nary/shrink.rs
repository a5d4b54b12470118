//! Simpler trees, always with the right number of markers.
//!
//! Zeros, repeated values and a missing last `#` are short, but they are special cases of their
//! own and would take the blame for the fault. So no step aims at them, and each smaller shape is
//! first tried without them.

use std::collections::HashMap;

use super::rules::number;
use super::syntax::{self, Tree};
use crate::assignment::shrink::Shrinker;

/// Larger trees are worked on in bulk only: once a size is at its threshold, trying each node
/// would spend the budget for nothing.
const FEW: usize = 24;

const MAGNITUDES: [i64; 9] =
    [10, 100, 1000, 10_000, 100_000, 1_000_000, 100_000_001, 1_000_000_001, 10_000_000_000];

pub fn pass(shrinker: &mut Shrinker) {
    let Ok(tree) = syntax::parse(shrinker.best().as_bytes()) else { return };
    if tree.is_empty() {
        return;
    }
    let mut search = Search { shrinker, tree };
    search.offer(search.tree.clone());
    search.reshape();
    if search.tree.len() > FEW {
        search.cut();
        search.drop_runs();
    }
    if search.tree.len() <= FEW {
        search.drop_nodes();
        search.simplify_values();
    }
}

struct Search<'s, 'a> {
    shrinker: &'s mut Shrinker<'a>,
    /// The shrinker's best input, parsed.
    tree: Tree,
}

impl Search<'_, '_> {
    fn attempt(&mut self, tree: Tree) -> bool {
        let helped = self.shrinker.attempt(syntax::print(&tree));
        if helped {
            self.tree = tree;
        }
        helped
    }

    /// Tries a tree with every marker, then without the last if the best input lacks it.
    fn attempt_closed_first(&mut self, tree: Tree) -> bool {
        let fewest = tree.len() - usize::from(self.tree.markers < self.tree.len());
        (fewest..=tree.len()).rev().any(|markers| self.attempt(Tree { markers, ..tree.clone() }))
    }

    /// Tries a shape with its nodes numbered, then with equal values kept equal, then as it is.
    fn offer(&mut self, shape: Tree) -> bool {
        let numbers = Vec::from_iter((1..=shape.len()).map(|value| value.to_string()));
        let mut names = HashMap::new();
        let renamed = Vec::from_iter(shape.values.iter().map(|value| {
            let fresh = names.len() + 1;
            names.entry(value).or_insert(fresh).to_string()
        }));
        [numbers, renamed, shape.values.clone()].into_iter().any(|values| {
            self.attempt_closed_first(Tree { values, degrees: shape.degrees.clone(), markers: 0 })
        })
    }

    /// Tries the pure forms of the tree's depth and width.
    fn reshape(&mut self) {
        let depth = self.tree.levels().count();
        let width = self.tree.levels().map(|level| level.len()).max().unwrap_or(0);
        let chain = Vec::from_iter((0..depth).map(|node| node.saturating_sub(1)));
        for parents in [chain, vec![0; width + 1], vec![0; self.tree.len()]] {
            if let Some(values) = self.tree.values.get(..parents.len())
                && self.offer(Tree::from_parents(values, &parents))
            {
                return;
            }
        }
    }

    /// Bisects for the fewest nodes, in level order, that still fail.
    fn cut(&mut self) {
        let tree = &self.tree;
        let missing = usize::from(tree.markers < tree.len());
        self.shrinker.bisect(tree.len(), |nodes| {
            let mut first = keep(tree, |node| node < nodes);
            first.markers -= missing;
            syntax::print(&first)
        });
        if let Ok(tree) = syntax::parse(self.shrinker.best().as_bytes()) {
            self.tree = tree;
        }
    }

    fn drop_runs(&mut self) {
        let parents = self.tree.parents();
        let last = self.tree.len() - 1;
        self.offer(subtree(&self.tree, last));
        if self.tree.len() == parents.len() {
            self.offer(subtree(&self.tree, parents[last]));
        }
        for parts in [2, 5] {
            let run = self.tree.len().div_ceil(parts);
            for part in (0..parts).rev() {
                if self.shrinker.is_exhausted() {
                    return;
                }
                self.offer(keep(&self.tree, |node| node / run != part));
            }
        }
    }

    fn drop_nodes(&mut self) {
        for node in (1..self.tree.len()).rev() {
            if node < self.tree.len() && !self.shrinker.is_exhausted() {
                let inside = descendants(&self.tree, node);
                let _ = self.offer(keep(&self.tree, |other| !inside[other]))
                    || self.offer(keep(&self.tree, |other| other != node))
                    || self.offer(subtree(&self.tree, node))
                    || self.offer(without_value(&self.tree, node));
            }
        }
    }

    fn simplify_values(&mut self) {
        for node in 0..self.tree.len() {
            let old = self.tree.values[node].clone();
            let is_unused = |value: &String| !self.tree.values.contains(value);
            let small = (1..=9).map(|value: i64| value.to_string()).filter(is_unused).take(1);
            let signs: &[i64] = if number(&old) < 0 { &[1, -1] } else { &[1] };
            let larger =
                signs.iter().flat_map(|sign| MAGNITUDES.map(|size| (sign * size).to_string()));
            let negative = ["-1", "-2"].map(String::from).into_iter().filter(|_| number(&old) < 0);
            let candidates: Vec<String> =
                small.chain(negative).chain(larger).filter(is_unused).collect();
            for new in candidates {
                let (mut alone, mut together) = (self.tree.clone(), self.tree.clone());
                alone.values[node].clone_from(&new);
                let equal = together.values.iter_mut().filter(|value| **value == old);
                equal.for_each(|value| value.clone_from(&new));
                if self.shrinker.is_exhausted()
                    || self.attempt_closed_first(alone)
                    || self.attempt_closed_first(together)
                {
                    break;
                }
            }
        }
    }
}

/// The root and the chosen nodes, each under its nearest ancestor that stays.
fn keep(tree: &Tree, stays: impl Fn(usize) -> bool) -> Tree {
    let (mut values, mut parents) = (vec![tree.values[0].clone()], vec![0]);
    // For each old node, the new number of itself or of that ancestor.
    let mut heirs = vec![0; tree.len()];
    for (node, parent) in tree.parents().into_iter().enumerate().skip(1) {
        heirs[node] = heirs[parent];
        if stays(node) {
            parents.push(heirs[parent]);
            heirs[node] = values.len();
            values.push(tree.values[node].clone());
        }
    }
    Tree::from_parents(&values, &parents)
}

/// For each node, whether it is `top` or lies below it.
fn descendants(tree: &Tree, top: usize) -> Vec<bool> {
    let mut inside = vec![false; tree.len()];
    for (node, parent) in tree.parents().into_iter().enumerate() {
        inside[node] = node == top || inside[parent];
    }
    inside
}

fn subtree(tree: &Tree, top: usize) -> Tree {
    let inside = descendants(tree, top);
    let mut below = keep(tree, |node| inside[node] && node != top);
    below.values[0].clone_from(&tree.values[top]);
    below
}

/// Moves a node's value up in place of its parent's, and drops the node.
fn without_value(tree: &Tree, node: usize) -> Tree {
    let mut moved = tree.clone();
    moved.values.swap(node, tree.parents()[node]);
    keep(&moved, |other| other != node)
}
