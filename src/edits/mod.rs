//! Small edits to a source: the slips that people make, which are also the repairs of those slips.
//! An edit keeps the syntax, but may not compile, and may change nothing.

mod borrowed;
mod expressions;
mod idiom;
mod literals;
mod names;
mod operators;
mod statements;
pub mod syntax;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

pub use idiom::Idiom;
pub use literals::{from_input, towards};
use syntax::Node;

/// The commonest slips first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// A string or a character.
    Text,
    /// A conversion such as `%.2f`.
    Format,
    Operator,
    Constant,
    /// One more or one less.
    Bound,
    /// A test that is reversed, or loses a part.
    Condition,
    /// A step more or less within an expression, or another order.
    Expression,
    /// Another variable or field, or arguments in another order.
    Variable,
    Call,
    Type,
    /// One that is left out, or another keyword.
    Statement,
    /// A text, test, access or statement from elsewhere in the source.
    Borrowed,
    /// A test that gains a part.
    Guard,
    /// A test that always goes one way.
    Forced,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Edit {
    /// Counted from 1. An edit stays within its line.
    pub line: usize,
    /// In bytes.
    pub range: Range<usize>,
    pub replacement: String,
    pub kind: Kind,
}

impl Edit {
    /// `source` must be the text that the edit was made for.
    pub fn apply(&self, source: &str) -> String {
        [&source[..self.range.start], &self.replacement, &source[self.range.end..]].concat()
    }
}

/// In the order of the text. There are none for a source that is too large to parse.
pub fn edits(idiom: &Idiom, source: &str) -> Vec<Edit> {
    let Some(tree) = syntax::parse(idiom, source) else {
        return Vec::new();
    };
    let mut editor = Editor { idiom, source, edits: Vec::new() };
    let names = names::Names::new(idiom, source, tree.root_node());
    let stock = borrowed::Stock::new(source, tree.root_node());
    for node in syntax::descendants(tree.root_node()) {
        operators::propose(&mut editor, node);
        literals::propose(&mut editor, node);
        names.propose(&mut editor, node);
        statements::propose(&mut editor, &names, node);
        expressions::propose(&mut editor, node);
        (idiom.propose)(&mut editor, node);
        stock.propose(&mut editor, &names, node);
    }
    editor.finish()
}

pub struct Editor<'a> {
    idiom: &'a Idiom,
    pub source: &'a str,
    edits: Vec<Edit>,
}

impl<'a> Editor<'a> {
    pub fn text(&self, node: Node) -> &'a str {
        &self.source[node.byte_range()]
    }

    /// The later mentions of a name that is declared here, within its block.
    pub fn uses<'t>(
        &self,
        name: Node<'t>,
        declaration: Node<'t>,
    ) -> impl Iterator<Item = Node<'t>> {
        declaration.parent().into_iter().flat_map(syntax::descendants).filter(move |other| {
            other.start_byte() > name.start_byte()
                && other.kind() == "identifier"
                && self.text(*other) == self.text(name)
        })
    }

    pub fn replace(&mut self, node: Node, replacement: impl Into<String>, kind: Kind) {
        self.splice(node, node.byte_range(), replacement, kind);
    }

    /// `range` starts within `node`.
    fn splice(&mut self, node: Node, range: Range<usize>, new: impl Into<String>, kind: Kind) {
        let (old, replacement) = (&self.source[range.clone()], new.into());
        if old != replacement && !old.contains('\n') && !replacement.contains('\n') {
            let above = self.source[node.start_byte()..range.start].matches('\n').count();
            self.edits.push(Edit { line: syntax::line(node) + above, range, replacement, kind });
        }
    }

    fn finish(mut self) -> Vec<Edit> {
        let mut seen = HashSet::new();
        self.edits.retain(|edit| seen.insert((edit.range.clone(), edit.replacement.clone())));
        self.edits.sort_by_key(|edit| edit.range.start);
        self.add_repeats();
        self.edits.sort_by_key(|edit| edit.range.start);
        self.edits
    }

    /// A slip may stand several times on its line.
    fn add_repeats(&mut self) {
        let mut alike = BTreeMap::<_, Vec<&Edit>>::new();
        for edit in self.edits.iter().filter(|it| {
            !it.range.is_empty()
                && (it.kind <= Kind::Constant || [Kind::Variable, Kind::Call].contains(&it.kind))
        }) {
            let same = alike
                .entry((edit.line, &self.source[edit.range.clone()], &edit.replacement))
                .or_default();
            same.extend(
                same.last().is_none_or(|last| last.range.end <= edit.range.start).then_some(edit),
            );
        }
        let join = |edits: Vec<&Edit>| {
            let range = edits[0].range.start..edits[edits.len() - 1].range.end;
            let gaps =
                edits.windows(2).map(|pair| &self.source[pair[0].range.end..pair[1].range.start]);
            let replacement =
                gaps.chain([""]).flat_map(|gap| [&edits[0].replacement, gap]).collect();
            Edit { range, replacement, ..edits[0].clone() }
        };
        let repeats = Vec::from_iter(alike.into_values().filter(|edits| edits.len() > 1).map(join));
        let new = Vec::from_iter(repeats.into_iter().filter(|it| !self.edits.contains(it)));
        self.edits.extend(new);
    }
}
