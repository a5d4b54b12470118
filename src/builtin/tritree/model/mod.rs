//! The statement made literal: slow, short and plainly right. It shares no code with the reference.

pub mod output;
mod steps;
pub mod tree;

use std::sync::LazyLock;

use super::rules::{CONTROL_CHARS, EMPTY_LINE, NON_ASCII, OUTER_BLANKS};
use super::rules::{LONE_DOLLAR_ADD, LONE_DOLLAR_EXCHANGE};
use super::syntax::Side;
use crate::assignment::layout::Layout;
use crate::assignment::readings::Readings;
use crate::text::MIB;
pub use steps::{Pick, Steps, Verb, split_arguments};
use tree::{Id, ROOT, Tree};

static STANDARD_LAYOUT: LazyLock<Layout> = LazyLock::new(|| Layout::standard(output::SLOTS));

#[derive(Clone)]
pub struct Machine<'a> {
    pub tree: Tree,
    pub output: String,
    pub stopped: bool,
    pub steps: Steps,
    readings: &'a Readings,
    layout: &'a Layout,
}

impl<'a> Machine<'a> {
    pub fn new(steps: Steps, readings: &'a Readings, layout: &'a Layout) -> Self {
        Self { tree: Tree::new(), output: String::new(), stopped: false, steps, readings, layout }
    }

    pub fn right(readings: &'a Readings) -> Self {
        Self::new(Steps::RIGHT, readings, &STANDARD_LAYOUT)
    }

    pub fn run(mut self, input: &str) -> String {
        self.write(output::START);
        for line in (self.steps.lines)(input) {
            self.carry_out(line);
        }
        self.write(output::END);
        (self.steps.finish)(&mut self);
        self.output
    }

    pub fn write(&mut self, slot: usize) {
        self.output.push_str(&self.layout[slot]);
    }

    pub fn carry_out(&mut self, line: &str) {
        if !self.stopped && self.try_line(&(self.steps.tidy)(line)).is_none() {
            (self.steps.on_invalid)(self);
        }
    }

    /// Returns `None` for an invalid line.
    fn try_line(&mut self, line: &str) -> Option<()> {
        let (steps, readings) = (self.steps, self.readings);
        let line = if readings.is(OUTER_BLANKS, "trim") { line.trim_matches(' ') } else { line };
        if (steps.skips)(line) || line.is_empty() && readings.is(EMPTY_LINE, "skip") {
            return Some(());
        }
        if !line.is_ascii() && readings.is(NON_ASCII, "error")
            || line.contains(|c: char| c.is_ascii_control()) && readings.is(CONTROL_CHARS, "error")
        {
            return None;
        }
        let (name, inside) = (steps.frame)(line)?;
        let both_valid = |(a, b): &(&str, &str)| (steps.is_first)(a) && (steps.is_second)(b);
        match (steps.verb)(name)? {
            Verb::Add(side) => match (steps.split_add)(inside).filter(both_valid)? {
                (_, "$") if readings.is(LONE_DOLLAR_ADD, "error") => return None,
                (_, "$") if readings.is(LONE_DOLLAR_ADD, "ignore") => {}
                (a, b) => self.add(side, a, b),
            },
            Verb::Exchange => match (steps.split_exchange)(inside).filter(both_valid)? {
                (_, "$") if readings.is(LONE_DOLLAR_EXCHANGE, "error") => return None,
                (a, b) => self.exchange(a, b),
            },
            Verb::Del(side) => self.del(side, (steps.del_argument)(inside)?),
            Verb::Print if (steps.print_takes)(inside) => self.print(),
            Verb::Print => return None,
        }
        Some(())
    }

    fn matching(&self, a: &str) -> Vec<Id> {
        (self.steps.search)(&self.tree, (self.steps.wanted)(a), self.steps.same)
    }

    fn add(&mut self, side: Side, a: &str, b: &str) {
        let steps = self.steps;
        let Some(parent) = (steps.add_pick[side])(&self.tree, &self.matching(a), side) else {
            return (steps.add_no_match)(self);
        };
        let side = (steps.add_place)(&self.tree, parent, side);
        match (self.tree[parent].children[side], (steps.add_dollar)(b)) {
            (None, None) => (steps.attach)(&mut self.tree, parent, side, b),
            (Some(child), None) => (steps.on_taken[side])(self, child, b),
            (None, Some(rest)) => (steps.attach_dollar[side])(&mut self.tree, parent, side, &rest),
            (Some(child), Some(rest)) => (steps.overwrite[side])(self, child, &rest),
        }
    }

    fn del(&mut self, side: Side, a: &str) {
        let steps = self.steps;
        match (steps.del_pick[side])(&self.tree, &self.matching(a), side) {
            None => (steps.del_no_match)(self),
            Some(parent) if self.tree[parent].children[side].is_none() => (steps.del_empty)(self),
            Some(parent) => (steps.remove[side])(&mut self.tree, parent, side),
        }
    }

    fn exchange(&mut self, a: &str, b: &str) {
        let nodes = (self.steps.exchange_nodes)(&self.tree, self.matching(a));
        if nodes.is_empty() {
            (self.steps.exchange_no_match)(self);
        }
        for node in (self.steps.renamed_back)(&self.tree, b) {
            self.tree.nodes[node].payload = a.into();
        }
        for node in nodes {
            self.tree.nodes[node].payload = (self.steps.renamed)(&self.tree[node].payload, b);
        }
    }

    fn print(&mut self) {
        // A mistake must not turn a short input into an endless output.
        if self.output.len() > 64 * MIB {
            return;
        }
        self.write(output::TREE_START);
        for (depth, level) in (self.steps.levels)(&self.tree).iter().enumerate() {
            if depth > 0 {
                self.write(output::LEVEL_END);
            }
            let payloads: Vec<&str> =
                level.iter().map(|&node| (self.steps.shown)(&self.tree, node)).collect();
            self.output.push_str(&payloads.join(&self.layout[output::SEPARATOR]));
        }
        self.write(output::TREE_END);
        (self.steps.after_print)(self);
    }
}

fn search(tree: &Tree, wanted: &str, same: fn(&str, &str) -> bool) -> Vec<Id> {
    tree.below(ROOT).into_iter().filter(|&node| same(&tree[node].payload, wanted)).collect()
}
