//! The tree with an index from payloads to nodes.
//!
//! A node wears a *label*, and labels with one payload form a *group*. Exchange renames or merges
//! whole groups. Each group keeps its labels in two heaps, for Add and for Del; a label that was
//! deleted or overwritten leaves a heap when it comes to the top.

use std::borrow::Cow;

use super::super::syntax::Side;
use super::heap::Heaps;
use super::index::Index;
use super::shape::{Id, NONE, Shape};

const LEFTMOST: usize = 0;
const RIGHTMOST: usize = 1;

struct Node {
    children: [Id; 3],
    /// `NONE` once deleted.
    label: Id,
}

struct Label {
    node: Id,
    group: Id,
}

struct Group<'a> {
    payload: Cow<'a, [u8]>,
    /// Itself, until Exchange merges it into another.
    merged_into: Id,
    tops: [Id; 2],
}

pub struct Tree<'a> {
    shape: Shape,
    nodes: Vec<Node>,
    labels: Vec<Label>,
    groups: Vec<Group<'a>>,
    by_payload: Index,
    heaps: [Heaps; 2],
}

fn order<'t>(
    shape: &'t Shape,
    labels: &'t [Label],
    end: usize,
) -> impl Fn(Id, Id) -> bool + Copy + 't {
    move |a, b| shape.wins(labels[a as usize].node, labels[b as usize].node, end == RIGHTMOST)
}

fn having(groups: &[Group], payload: &[u8]) -> impl Fn(Id) -> bool {
    move |group| *groups[group as usize].payload == *payload
}

impl<'a> Tree<'a> {
    pub fn new() -> Self {
        let mut tree = Self {
            shape: Shape::new(),
            nodes: vec![Node { children: [NONE; 3], label: NONE }],
            labels: Vec::new(),
            groups: Vec::new(),
            by_payload: Index::default(),
            heaps: Default::default(),
        };
        tree.label(0, b"root");
        tree
    }

    /// Returns false if the place is taken and may not be overwritten.
    pub fn add(&mut self, side: Side, first: &[u8], second: &'a [u8]) -> bool {
        let Some(parent) = self.pick(first, RIGHTMOST) else { return true };
        let after_dollar = second.strip_prefix(b"$");
        let mut child = self.nodes[parent].children[side];
        if child == NONE {
            child = self.shape.push(parent as Id, side);
            self.nodes.push(Node { children: [NONE; 3], label: NONE });
            self.nodes[parent].children[side] = child;
        } else if after_dollar.is_none() {
            return false;
        }
        self.label(child, after_dollar.unwrap_or(second));
        true
    }

    pub fn delete(&mut self, side: Side, first: &[u8]) {
        let Some(parent) = self.pick(first, LEFTMOST) else { return };
        let mut doomed = vec![std::mem::replace(&mut self.nodes[parent].children[side], NONE)];
        while let Some(node) = doomed.pop() {
            if let Some(node) = self.nodes.get_mut(node as usize) {
                node.label = NONE;
                doomed.extend(node.children);
            }
        }
    }

    pub fn exchange(&mut self, first: &[u8], second: &'a [u8]) {
        let Some(old) = self.by_payload.remove(first, having(&self.groups, first)) else { return };
        let payload = match second.strip_prefix(b"$") {
            Some(suffix) => Cow::Owned([first, suffix].concat()),
            None => Cow::Borrowed(second),
        };
        let new = self.by_payload.get_or_insert(&payload, having(&self.groups, &payload), old);
        if new == old {
            self.groups[old as usize].payload = payload;
        } else {
            self.groups[old as usize].merged_into = new;
            self.join(new, self.groups[old as usize].tops);
        }
    }

    /// Stops early once `output` is longer than `limit`.
    pub fn print(&mut self, output: &mut Vec<u8>, limit: usize) {
        let (mut level, mut below) = (vec![0], Vec::new());
        while !level.is_empty() {
            for (index, node) in level.drain(..).enumerate() {
                if output.len() > limit {
                    return;
                }
                if index > 0 {
                    output.extend_from_slice(b" ; ");
                }
                let group = self.group_of(node);
                output.extend_from_slice(&self.groups[group].payload);
                below.extend(self.nodes[node as usize].children.iter().filter(|&&id| id != NONE));
            }
            output.push(b'\n');
            std::mem::swap(&mut level, &mut below);
        }
    }

    fn label(&mut self, node: Id, payload: &'a [u8]) {
        let fresh = self.groups.len() as Id;
        let group = self.by_payload.get_or_insert(payload, having(&self.groups, payload), fresh);
        if group == fresh {
            self.groups.push(Group {
                payload: payload.into(),
                merged_into: fresh,
                tops: [NONE; 2],
            });
        }
        let label = self.labels.len() as Id;
        self.labels.push(Label { node, group });
        self.heaps.iter_mut().for_each(Heaps::add_item);
        self.nodes[node as usize].label = label;
        self.join(group, [label; 2]);
    }

    fn join(&mut self, group: Id, tops: [Id; 2]) {
        for end in [LEFTMOST, RIGHTMOST] {
            let top = &mut self.groups[group as usize].tops[end];
            *top = self.heaps[end].merge(*top, tops[end], order(&self.shape, &self.labels, end));
        }
    }

    fn pick(&mut self, payload: &[u8], end: usize) -> Option<usize> {
        let group = self.by_payload.get(payload, having(&self.groups, payload))?;
        let top = &mut self.groups[group as usize].tops[end];
        loop {
            let node = self.labels.get(*top as usize)?.node as usize;
            if self.nodes[node].label == *top {
                return Some(node);
            }
            *top = self.heaps[end].pop(*top, order(&self.shape, &self.labels, end));
        }
    }

    fn group_of(&mut self, node: Id) -> usize {
        let mut group = self.labels[self.nodes[node as usize].label as usize].group as usize;
        while self.groups[group].merged_into as usize != group {
            let next = self.groups[self.groups[group].merged_into as usize].merged_into;
            self.groups[group].merged_into = next;
            group = next as usize;
        }
        group
    }
}
