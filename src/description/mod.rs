//! One description of an assignment's inputs, which generates, parses and shrinks them.

mod expression;
mod features;
mod generate;
pub mod infer;
mod limits;
mod matrix;
mod mutate;
mod notation;
mod order;
mod parse;
mod pattern;
mod phases;
mod script;
mod shrink;
#[cfg(test)]
mod tests;
mod tree;
mod values;

use std::collections::BTreeSet;

use expression::Expression;
pub use notation::{Frame, Mistake};
use pattern::Pattern;

/// The most bytes in a generated input; and in the two that reach for the bounds of all counts.
pub const MAX_BYTES: usize = 4 * crate::text::MIB;
const LARGEST: usize = 16 * crate::text::MIB;
/// How deep entries may nest in an input.
pub const MAX_DEPTH: usize = 400;

type EntryId = usize;
/// The latest value of each entry that is an integer.
type Latest = Vec<Option<i128>>;

#[derive(Debug, Clone)]
enum Entry {
    /// With places, the ends count units of the last place.
    Number {
        low: Expression,
        high: Expression,
        places: u32,
    },
    Text(Pattern),
    Template(Vec<Piece>),
    /// Each with its name, which may be empty.
    Choice(Vec<(&'static str, EntryId)>),
}

#[derive(Debug, Clone)]
enum Piece {
    Literal(String),
    Field(EntryId),
    /// A number that is drawn, and not written.
    Let(EntryId),
    List(List),
}

#[derive(Debug, Clone)]
struct List {
    fewest: Expression,
    most: Expression,
    joiner: &'static str,
    is_distinct: bool,
    /// Only the items' first words have to differ.
    is_keyed: bool,
    is_sorted: bool,
    is_descending: bool,
    /// Of a matrix whose rows are the items. A hollow one has zeros on its diagonal.
    is_symmetric: bool,
    is_hollow: bool,
    item: EntryId,
}

#[derive(Debug, Clone)]
pub struct Description {
    entries: Vec<Entry>,
    /// An entry without a name of its own has that of the entry that it stands in.
    names: Vec<&'static str>,
    start: EntryId,
    /// Whether broken lines are inputs too.
    is_malformed: bool,
    /// Whether lists of lines are calls on an object.
    has_phases: bool,
    /// In characters.
    longest_line: Option<usize>,
    /// Numbers that the reference's source holds, and so may treat specially.
    pub constants: Vec<i128>,
    /// For each entry: the fewest bytes that it takes, and the least depth.
    least: Vec<(u128, usize)>,
    /// For each entry: whether some list's length follows from it.
    is_count: Vec<bool>,
    /// For each entry: whether some `let` draws it.
    is_drawn: Vec<bool>,
}

impl List {
    /// What no two items of a distinct list share.
    fn key<'t>(&self, item: &'t str) -> &'t str {
        item.split_whitespace().next().filter(|_| self.is_keyed).unwrap_or(item)
    }
}

impl Description {
    pub fn with_broken_lines(self, is_malformed: bool) -> Self {
        Self { is_malformed, ..self }
    }

    pub fn with_longest_line(self, longest_line: Option<usize>) -> Self {
        Self { longest_line, ..self }
    }

    /// A warning, if some list is longer than any generated input can be.
    pub fn unreached(&self) -> Option<String> {
        self.lists().find_map(|(owner, list)| {
            let (most, each) = (self.counts(list, &Vec::new()).1, self.least[list.item].0 + 1);
            (most as u128 * each > LARGEST as u128).then(|| {
                format!(
                    "`{}` allows {most} of `{}`, but no case reaches that bound: a generated input has at most {} MiB. Store such a case yourself, and give it as --extra",
                    self.names[owner], self.names[list.item], LARGEST / crate::text::MIB
                )
            })
        })
    }

    /// The names of the named alternatives, in their order.
    pub fn alternatives(&self) -> Vec<&'static str> {
        let mut names = Vec::new();
        for entry in &self.entries {
            let Entry::Choice(arms) = entry else { continue };
            for (name, _) in arms {
                if !name.is_empty() && !names.contains(name) {
                    names.push(*name);
                }
            }
        }
        names
    }

    /// The ends of a number's range, given the latest values.
    fn range(&self, low: &Expression, high: &Expression, latest: &Latest) -> (i128, i128) {
        (self.span(low, latest).0, self.span(high, latest).1)
    }

    /// The least and the most that an expression can be. A name without a value has its whole range.
    fn span(&self, expression: &Expression, latest: &Latest) -> (i128, i128) {
        self.span_within(expression, latest, 0)
    }

    fn span_within(&self, expression: &Expression, latest: &Latest, depth: usize) -> (i128, i128) {
        expression.span(&|id| match (latest.get(id).copied().flatten(), &self.entries[id]) {
            (Some(value), _) => (value, value),
            (None, Entry::Number { low, high, .. }) if depth < 6 => {
                let [low, high] = [low, high].map(|end| self.span_within(end, latest, depth + 1));
                (low.0, high.1)
            }
            _ => (0, 0),
        })
    }

    fn counts(&self, list: &List, latest: &Latest) -> (usize, usize) {
        let (fewest, most) = self.range(&list.fewest, &list.most, latest);
        (fewest.clamp(0, 1 << 40) as usize, most.clamp(0, 1 << 40) as usize)
    }

    /// Each with its entry.
    fn pieces(&self) -> impl Iterator<Item = (EntryId, &Piece)> {
        self.entries.iter().enumerate().flat_map(|(id, entry)| {
            let pieces = if let Entry::Template(pieces) = entry { &pieces[..] } else { &[] };
            pieces.iter().map(move |piece| (id, piece))
        })
    }

    /// The punctuation of the format itself.
    fn signs(&self) -> Vec<char> {
        let literals = self.pieces().filter_map(|(_, piece)| match piece {
            Piece::Literal(text) => Some(text.chars()),
            _ => None,
        });
        Vec::from_iter(BTreeSet::from_iter(literals.flatten().filter(char::is_ascii_punctuation)))
    }

    fn lists(&self) -> impl Iterator<Item = (EntryId, &List)> {
        self.pieces()
            .filter_map(|(id, it)| if let Piece::List(list) = it { Some((id, list)) } else { None })
    }
}
