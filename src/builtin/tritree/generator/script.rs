//! A script under construction, with the tree that it has built so far.

use super::super::model::Machine;
use super::super::model::tree::{Id, ROOT, Tree};
use super::super::shrink::plain_name;
use super::super::syntax::{self, SIDES, Side};
use crate::assignment::dice::Dice;
use crate::assignment::readings::Readings;

pub struct Script<'a> {
    pub dice: Dice,
    /// Overrides the family's aim.
    pub aim: Option<&'static str>,
    machine: Machine<'a>,
    readings: &'a Readings,
    text: String,
    names_used: usize,
    /// Shifts the fresh names, so that their order says nothing about the nodes' order.
    name_offset: usize,
}

impl<'a> Script<'a> {
    pub fn new(mut dice: Dice, readings: &'a Readings) -> Self {
        let (machine, name_offset) = (Machine::right(readings), dice.below(23));
        Self { dice, aim: None, machine, readings, text: String::new(), names_used: 0, name_offset }
    }

    pub fn tree(&self) -> &Tree {
        &self.machine.tree
    }

    pub fn nodes(&self) -> Vec<Id> {
        self.tree().below(ROOT)
    }

    pub fn name(&self, node: Id) -> String {
        self.tree()[node].payload.clone()
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn is_valid(&self, line: &str) -> bool {
        syntax::parse(line.as_bytes(), self.readings, &mut Vec::new()).is_ok()
    }

    /// Appends the line, unless it depends on an open reading.
    pub fn line(&mut self, line: &str) {
        let mut consulted = Vec::new();
        let _ = syntax::parse(line.as_bytes(), self.readings, &mut consulted);
        if self.readings.first_open(&consulted).is_none() {
            self.text.extend([line, "\n"]);
            self.machine.carry_out(line);
        }
    }

    /// Appends the line if it is valid: odd payloads must not end a case by accident.
    pub fn command(&mut self, line: &str) {
        if self.is_valid(line) {
            self.line(line);
        }
    }

    /// Returns the new node, if the command made one.
    pub fn add(&mut self, side: Side, a: &str, b: &str) -> Option<Id> {
        let next = self.tree().nodes.len();
        self.command(&format!("Add{}({a},{b})", SIDES[side]));
        (self.tree().nodes.len() > next).then_some(next)
    }

    pub fn del(&mut self, side: Side, a: &str) {
        self.command(&format!("Del{}({a})", SIDES[side]));
    }

    pub fn exchange(&mut self, a: &str, b: &str) {
        self.command(&format!("Exchange({a},{b})"));
    }

    pub fn print(&mut self) {
        self.line("Print()");
    }

    pub fn print_one_in(&mut self, odds: usize) {
        if self.dice.one_in(odds) {
            self.print();
        }
    }

    pub fn side(&mut self) -> Side {
        self.dice.below(3)
    }

    pub fn fresh(&mut self) -> String {
        let (round, place) = (self.names_used / 23, self.names_used % 23);
        self.names_used += 1;
        plain_name(round * 23 + (place * 7 + self.name_offset) % 23)
    }

    pub fn any_node(&mut self) -> Id {
        let nodes = self.nodes();
        self.dice.pick(&nodes)
    }

    pub fn free_side(&mut self, node: Id) -> Option<Side> {
        let free: Vec<Side> =
            (0..3).filter(|&side| self.tree()[node].children[side].is_none()).collect();
        (!free.is_empty()).then(|| self.dice.pick(&free))
    }

    /// The child in that place, added with a fresh name if there is none. The parent's name must
    /// lead Add to it.
    pub fn child(&mut self, parent: Id, side: Side) -> Id {
        self.tree()[parent].children[side].unwrap_or_else(|| {
            let name = self.fresh();
            self.add(side, &self.name(parent), &name).unwrap_or(parent)
        })
    }

    /// The node at the end of the path, adding what is missing on the way.
    pub fn reach(&mut self, from: Id, path: &[Side]) -> Id {
        path.iter().fold(from, |node, &side| self.child(node, side))
    }

    pub fn path(&mut self, length: usize) -> Vec<Side> {
        (0..length).map(|_| self.side()).collect()
    }

    /// Adds a node with this payload in some free place.
    pub fn plant(&mut self, payload: &str) -> Option<Id> {
        let mut nodes = self.nodes();
        self.dice.shuffle(&mut nodes);
        nodes.into_iter().find_map(|parent| {
            let name = self.name(parent);
            let reachable = !name.trim_end_matches(',').contains(',')
                && self.tree().find(&name).last() == Some(&parent);
            let side = self.free_side(parent).filter(|_| reachable)?;
            // A payload that starts with `$` or a comma can only be written after a `$`.
            let shield = if payload.starts_with(['$', ',']) { "$" } else { "" };
            self.add(side, &name, &format!("{shield}{payload}"))
        })
    }

    /// Adds between `least` and `most` nodes with fresh names.
    pub fn grow(&mut self, least: usize, most: usize) {
        for _ in 0..self.dice.within(least..=most) {
            let name = self.fresh();
            self.plant(&name);
        }
    }

    /// Overwrites the node's payload through its parent.
    pub fn overwrite(&mut self, node: Id, payload: &str) {
        if let Some((parent, side)) = self.tree()[node].parent {
            self.add(side, &self.name(parent), &format!("${payload}"));
        }
    }

    /// Makes the tree's shape visible. Print shows levels but neither parents nor places, and a
    /// program's Print may be broken, so some ways do without it.
    pub fn reveal(&mut self) {
        let mut nodes = self.nodes();
        nodes.reverse();
        nodes.truncate(8);
        match self.dice.below(6) {
            0 | 1 => {
                for node in nodes {
                    let (side, marker) = (self.side(), self.fresh());
                    self.add(side, &self.name(node), &marker);
                }
                self.print_one_in(2);
            }
            2 => {
                self.print();
                let (side, node) = (self.side(), self.any_node());
                self.del(side, &self.name(node));
                self.print();
            }
            _ => self.print(),
        }
    }

    pub fn finish(mut self) -> String {
        if self.machine.output.is_empty() {
            self.print();
        }
        self.text
    }
}
