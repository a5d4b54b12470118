//! Simpler inputs that stay legal: when an item goes, its count follows.

use std::collections::BTreeSet;

use super::pattern::Manner;
use super::tree::{Edit, NodeId, Tree, Value};
use super::{Description, Entry};
use crate::assignment::dice::Dice;
use crate::assignment::shrink::Shrinker;

/// More values than this are worked on in bulk only.
const FEW: usize = 48;

impl Edit {
    /// Gives a list these items, and its count as many more or fewer. A list that has the same count
    /// and length, as another row of a grid has, keeps the same places.
    pub(super) fn with_items(&mut self, tree: &Tree, list: NodeId, items: Vec<NodeId>) {
        let own = &tree.0[list];
        if let Value::List(Some(count)) = own.value
            && let Value::Number(number) = tree.0[count].value
        {
            let more = items.len() as i128 - own.children.len() as i128;
            self.values.insert(count, Value::Number(number + more));
            let places = Vec::from_iter(
                items.iter().filter_map(|item| own.children.binary_search(item).ok()),
            );
            for (id, node) in tree.0.iter().enumerate() {
                if node.value == own.value && node.children.len() == own.children.len() {
                    self.items
                        .insert(id, places.iter().map(|&place| node.children[place]).collect());
                }
            }
        }
        self.items.insert(list, items);
    }
}

impl Description {
    /// Offers simpler variants of the shrinker's best input, once over.
    pub fn shrink(&self, shrinker: &mut Shrinker) {
        let Ok(tree) = self.parse(shrinker.best()) else { return shrinker.drop_lines() };
        shrinker.oddity = magnitude;
        let mut search = Search { description: self, shrinker, tree };
        search.attempt(&Edit::default());
        search.each_node(Search::drop_items);
        search.simplify_in_bulk();
        if search.tree.0.len() <= 6 * FEW {
            search.each_node(Search::take_plainer_form);
        }
        if search.leaves().len() <= FEW {
            search.each_node(Search::simplify_value);
            search.each_node(Search::fold_into_neighbour);
        }
    }
}

/// Fewer items first, however long they are.
fn magnitude(input: &str) -> usize {
    input.split_whitespace().count()
}

struct Search<'s, 'a> {
    description: &'s Description,
    shrinker: &'s mut Shrinker<'a>,
    /// The shrinker's best input, parsed.
    tree: Tree,
}

impl Search<'_, '_> {
    fn catch_up(&mut self) {
        if let Ok(tree) = self.description.parse(self.shrinker.best()) {
            self.tree = tree;
        }
    }

    fn attempt(&mut self, edit: &Edit) -> bool {
        let helped = !self.shrinker.is_exhausted()
            && self.shrinker.attempt(self.description.write(&self.tree, edit));
        if helped {
            self.catch_up();
        }
        helped
    }

    fn set(&mut self, nodes: &[NodeId], value: Value) -> bool {
        let values = nodes.iter().map(|&node| (node, value.clone())).collect();
        self.attempt(&Edit { values, ..Edit::default() })
    }

    fn each_node(&mut self, step: fn(&mut Self, NodeId)) {
        let mut id = 0;
        while id < self.tree.0.len() && !self.shrinker.is_exhausted() {
            step(self, id);
            id += 1;
        }
    }

    fn leaves(&self) -> Vec<NodeId> {
        let is_leaf = |&id: &NodeId| match self.tree.0[id].value {
            Value::Number(_) => !self.description.is_count[self.tree.0[id].entry],
            Value::Text(_) | Value::Broken(_) => true,
            _ => false,
        };
        (0..self.tree.0.len()).filter(is_leaf).collect()
    }

    fn drop_items(&mut self, list: NodeId) {
        let (description, tree) = (self.description, &self.tree);
        if !matches!(tree.0[list].value, Value::List(_)) {
            return;
        }
        let write = |kept: &[NodeId]| {
            let mut edit = Edit::default();
            edit.with_items(tree, list, kept.into());
            description.write(tree, &edit)
        };
        let mut items = tree.0[list].children.clone();
        let before = self.shrinker.best().len();
        if items.len() > FEW {
            // A fault of size needs so many items, and perhaps the first or the last of them.
            let fewest = self.shrinker.bisect(items.len(), |kept| write(&items[..kept]));
            items.truncate(fewest);
            let fewest = self.shrinker.bisect(fewest, |kept| write(&items[items.len() - kept..]));
            items.drain(..items.len() - fewest);
        }
        let run = if items.len() > FEW { items.len().div_ceil(8) } else { 1 };
        self.shrinker.drop_items(items.chunks(run).collect(), |runs| write(&runs.concat()));
        if self.shrinker.best().len() != before {
            self.catch_up();
        }
    }

    /// The plainest value for a leaf.
    fn plainest(&self, id: NodeId) -> Value {
        match &self.description.entries[self.tree.0[id].entry] {
            _ if matches!(self.tree.0[id].value, Value::Broken(_)) => Value::Broken("x".into()),
            Entry::Text(pattern) => {
                Value::Text(pattern.draw(&mut Dice::new(0, 0), Manner::PLAINEST))
            }
            _ => Value::Number(0),
        }
    }

    fn simplify_in_bulk(&mut self) {
        let leaves = self.leaves();
        let count = leaves.len();
        let runs = [
            0..count,
            0..count.saturating_sub(1),
            1.min(count)..count,
            0..count / 2,
            count / 2..count,
        ];
        for run in runs.into_iter().filter(|run| run.len() > 1) {
            let leaves = self.leaves();
            let plain =
                leaves.get(run).unwrap_or_default().iter().map(|&id| (id, self.plainest(id)));
            self.attempt(&Edit { values: plain.collect(), ..Edit::default() });
        }
        // Numbers by their rank keep their order and their ties.
        let number = |id: &NodeId| {
            if let Value::Number(it) = self.tree.0[*id].value { Some((*id, it)) } else { None }
        };
        let numbers = Vec::from_iter(self.leaves().iter().filter_map(number));
        let ranks = Vec::from_iter(BTreeSet::from_iter(numbers.iter().map(|it| it.1).chain([0])));
        let rank = |number| ranks.binary_search(&number).unwrap_or(0) as i128;
        let values =
            numbers.iter().map(|&(id, number)| (id, Value::Number(rank(number) - rank(0))));
        self.attempt(&Edit { values: values.collect(), ..Edit::default() });
    }

    /// An earlier alternative, or a part that stands for the whole, as a branch does for a tree.
    fn take_plainer_form(&mut self, id: NodeId) {
        let node = self.tree.0[id].clone();
        let (Value::Choice(own), Entry::Choice(arms)) =
            (&node.value, &self.description.entries[node.entry])
        else {
            return;
        };
        let mut inner = node.children.clone();
        while let Some(part) = inner.pop() {
            let part_node = self.tree.0[part].clone();
            if part_node.entry != node.entry || matches!(part_node.value, Value::List(_)) {
                inner.extend(part_node.children);
            } else if self.attempt(&Edit { stand_ins: [(id, part)].into(), ..Edit::default() }) {
                return;
            }
        }
        // Its values may be what the fault needs, so each other alternative is also tried with them.
        let end =
            std::iter::successors(Some(id), |&it| self.tree.0[it].children.last().copied()).last();
        let values =
            Vec::from_iter(self.leaves().into_iter().filter(|&it| id < it && Some(it) <= end));
        (0..arms.len()).filter(|arm| arm != own).take(12).any(|arm| {
            let edit = Edit { values: [(id, Value::Choice(arm))].into(), ..Edit::default() };
            self.attempt(&edit)
                || !values.is_empty() && self.attempt(&Edit { spare: values.clone(), ..edit })
        });
    }

    /// Together with its equals first, since a fault may need a tie.
    fn simplify_value(&mut self, id: NodeId) {
        let value = self.tree.0[id].value.clone();
        let equals =
            Vec::from_iter(self.leaves().into_iter().filter(|&it| self.tree.0[it].value == value));
        if equals.len() > 1 && equals[0] == id {
            self.simplify(&equals);
        }
        if self.leaves().contains(&id) {
            self.simplify(&[id]);
        }
    }

    fn simplify(&mut self, nodes: &[NodeId]) {
        if self.set(nodes, self.plainest(nodes[0])) {
            return;
        }
        let (description, tree) = (self.description, self.tree.clone());
        let write = |value: Value| {
            let values = nodes.iter().map(|&node| (node, value.clone())).collect();
            description.write(&tree, &Edit { values, ..Edit::default() })
        };
        match (&tree.0[nodes[0]].value, &description.entries[tree.0[nodes[0]].entry]) {
            (Value::Number(number), Entry::Number { places, .. }) => {
                let (unit, size) = (10i128.pow(*places), number.unsigned_abs());
                let small = [unit, 2 * unit, 3 * unit, -unit, number.abs(), number / unit * unit];
                if !small.into_iter().any(|it| self.shrinker.attempt(write(Value::Number(it)))) {
                    let failing = usize::try_from(size).unwrap_or(usize::MAX);
                    self.shrinker.bisect(failing, |size| {
                        write(Value::Number(size as i128 * number.signum()))
                    });
                }
            }
            (own @ (Value::Text(text) | Value::Broken(text)), _) => {
                let kind = if matches!(own, Value::Text(_)) { Value::Text } else { Value::Broken };
                let with = |letters: &[char]| write(kind(String::from_iter(letters)));
                let mut letters: Vec<char> = text.chars().collect();
                if letters.len() > FEW {
                    let length =
                        self.shrinker.bisect(letters.len(), |length| with(&letters[..length]));
                    letters.truncate(length);
                }
                if letters.len() <= FEW {
                    letters = self.shrinker.drop_items(letters, with);
                }
                for old in BTreeSet::from_iter(letters.clone()).into_iter().take(12) {
                    let renamed = |new| {
                        Vec::from_iter(letters.iter().map(|&it| if it == old { new } else { it }))
                    };
                    let kept =
                        "abc0A".chars().map(renamed).find(|new| self.shrinker.attempt(with(new)));
                    letters = kept.unwrap_or(letters);
                }
            }
            _ => {}
        }
        self.catch_up();
    }

    /// A sum that overflows may need fewer items if those that stay are larger.
    fn fold_into_neighbour(&mut self, list: NodeId) {
        let node = self.tree.0[list].clone();
        let number = |id: &NodeId| {
            if let Value::Number(it) = self.tree.0[*id].value { Some(it) } else { None }
        };
        let numbers: Option<Vec<i128>> = node.children.iter().map(number).collect();
        let Some(numbers) =
            numbers.filter(|it| it.len() > 1 && matches!(node.value, Value::List(_)))
        else {
            return;
        };
        for far in [numbers.iter().sum::<i128>().signum() << 100, 1 << 100, -1 << 100] {
            for kept in [1, 2, 3, numbers.len() / 2, numbers.len() - 1]
                .into_iter()
                .filter(|&it| it < numbers.len())
            {
                let items = &node.children[..kept];
                let mut edit = Edit {
                    values: items.iter().map(|&it| (it, Value::Number(far))).collect(),
                    ..Edit::default()
                };
                edit.with_items(&self.tree, list, items.into());
                if self.attempt(&edit) {
                    return;
                }
            }
        }
    }
}
