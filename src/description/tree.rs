//! A parsed input, and writing it again with edits. Counts, ranges and order follow the edits.

use std::collections::HashMap;

use super::pattern::Manner;
use super::{Description, Entry, EntryId, LARGEST, Latest, List, MAX_DEPTH, Piece};
use crate::assignment::dice::Dice;

pub type NodeId = usize;

/// Stands for a list of no items, until the line end or blank that goes with it is removed.
pub const NO_LINES: char = '\u{fdd0}';
pub const NO_WORDS: char = '\u{fdd1}';

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Number(i128),
    Text(String),
    /// A line that does not fit the description.
    Broken(String),
    /// One child for each field.
    Template,
    /// The index of the alternative, which is its one child.
    Choice(usize),
    /// With the number that last set its length.
    List(Option<NodeId>),
}

#[derive(Debug, Clone)]
pub struct Node {
    /// For a list, that of its items.
    pub entry: EntryId,
    pub value: Value,
    pub children: Vec<NodeId>,
}

/// The first node is the whole input; all are in the order of the text.
#[derive(Debug, Clone, Default)]
pub struct Tree(pub Vec<Node>);

#[derive(Default, Clone)]
pub struct Edit {
    pub values: HashMap<NodeId, Value>,
    /// The items that a list has instead.
    pub items: HashMap<NodeId, Vec<NodeId>>,
    /// Another node of the same entry that is written instead.
    pub stand_ins: HashMap<NodeId, NodeId>,
    /// Nodes that are written, each once, where one of their entry is missing.
    pub spare: Vec<NodeId>,
}

pub fn spell(number: i128, places: u32) -> String {
    let (unit, sign) = (10u128.pow(places), if number < 0 { "-" } else { "" });
    let (whole, decimals) = (number.unsigned_abs() / unit, number.unsigned_abs() % unit);
    if places == 0 {
        number.to_string()
    } else {
        format!("{sign}{whole}.{decimals:00$}", places as usize)
    }
}

pub fn join(list: &List, items: &[String]) -> String {
    match (items.is_empty(), list.joiner) {
        (true, "\n") => NO_LINES.into(),
        (true, " ") => NO_WORDS.into(),
        _ => items.join(list.joiner),
    }
}

/// The whole input: empty lists leave nothing behind, and the last line is ended.
pub fn finish(text: &str) -> String {
    let mut whole = String::with_capacity(text.len() + 1);
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            NO_LINES if whole.is_empty() || whole.ends_with('\n') => {
                _ = characters.next_if_eq(&'\n')
            }
            NO_WORDS if whole.ends_with(' ') => _ = whole.pop(),
            NO_WORDS => _ = characters.next_if_eq(&' '),
            NO_LINES => {}
            other => whole.push(other),
        }
    }
    whole.extend((!whole.is_empty() && !whole.ends_with('\n')).then_some('\n'));
    whole
}

impl Description {
    /// What is missing is filled in with the plainest values. The result may still not be legal.
    pub(super) fn write(&self, tree: &Tree, edit: &Edit) -> String {
        let latest = vec![None; self.entries.len()];
        let mut writer = Writer {
            description: self,
            tree,
            edit,
            latest,
            room: LARGEST,
            spare: edit.spare.clone(),
        };
        finish(&writer.entry(self.start, (!tree.0.is_empty()).then_some(0), 0))
    }

    /// The alternative that ends soonest.
    pub(super) fn plainest_arm(&self, arms: &[(&str, EntryId)]) -> usize {
        (0..arms.len()).min_by_key(|&arm| self.least[arms[arm].1]).unwrap_or(0)
    }
}

struct Writer<'a> {
    description: &'a Description,
    tree: &'a Tree,
    edit: &'a Edit,
    latest: Latest,
    room: usize,
    spare: Vec<NodeId>,
}

impl<'a> Writer<'a> {
    fn entry(&mut self, id: EntryId, node: Option<NodeId>, depth: usize) -> String {
        if self.room == 0 || depth > 2 * MAX_DEPTH {
            return String::new();
        }
        self.room -= 1;
        let node = node.map(|node| self.edit.stand_ins.get(&node).copied().unwrap_or(node));
        let (tree, description) = (self.tree, self.description);
        let node = node.or_else(|| {
            Some(self.spare.remove(self.spare.iter().position(|&it| tree.0[it].entry == id)?))
        });
        let value = node.map(|node| self.edit.values.get(&node).unwrap_or(&tree.0[node].value));
        let mut children = node.into_iter().flat_map(|node| tree.0[node].children.iter().copied());
        match (&description.entries[id], value) {
            (_, Some(Value::Broken(text) | Value::Text(text))) => text.clone(),
            (Entry::Number { low, high, places }, _) => {
                let (low, high) = description.range(low, high, &self.latest);
                let wanted = if let Some(Value::Number(number)) = value { *number } else { 0 };
                spell(*self.latest[id].insert(wanted.min(high).max(low)), *places)
            }
            (Entry::Text(pattern), _) => pattern.draw(&mut Dice::new(0, 0), Manner::PLAINEST),
            (Entry::Choice(arms), _) => {
                let arm = if let Some(Value::Choice(arm)) = value {
                    *arm
                } else {
                    description.plainest_arm(arms)
                };
                let child = children.next().filter(|&child| tree.0[child].entry == arms[arm].1);
                let text = self.entry(arms[arm].1, child, depth + 1);
                self.latest[id] = text.parse().ok();
                text
            }
            (Entry::Template(pieces), _) => {
                let piece = |piece: &Piece| match piece {
                    Piece::Literal(text) => text.clone(),
                    Piece::Field(field) => self.entry(*field, children.next(), depth + 1),
                    Piece::Let(field) => {
                        self.entry(*field, children.next(), depth + 1);
                        String::new()
                    }
                    Piece::List(list) => self.list(list, children.next(), depth + 1),
                };
                pieces.iter().map(piece).collect()
            }
        }
    }

    fn list(&mut self, list: &List, node: Option<NodeId>, depth: usize) -> String {
        let own = |node| self.edit.items.get(&node).unwrap_or(&self.tree.0[node].children);
        let items: &'a [NodeId] = node.map_or(&[], |node| own(node));
        let (fewest, most) = self.description.counts(list, &self.latest);
        let count = items.len().min(most).max(fewest).min(self.room);
        let mut texts = Vec::from_iter(
            (0..count).map(|at| self.entry(list.item, items.get(at).copied(), depth)),
        );
        if list.is_sorted {
            self.description.sort(list, &mut texts);
        }
        list.shape_matrix(&mut texts);
        join(list, &texts)
    }
}
