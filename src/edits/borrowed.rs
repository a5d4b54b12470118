//! Edits that borrow from elsewhere in the source: what is missing on one line is often written on another.

use std::collections::HashSet;

use super::expressions::{is_access, is_value};
use super::names::Names;
use super::syntax::{self, Node};
use super::{Editor, Idiom, Kind};
use crate::text::identifiers;

/// Of each sort, the nearest in the text are tried.
const MOST_BORROWED: usize = 4;
const MOST_BYTES: usize = 80;

#[derive(Default)]
pub(super) struct Stock<'t> {
    texts: Vec<Node<'t>>,
    tests: Vec<Node<'t>>,
    accesses: Vec<Node<'t>>,
    statements: Vec<Node<'t>>,
    /// Variables, each with an access that is assigned to it.
    copies: Vec<(Node<'t>, Node<'t>)>,
    /// The right sides of remainders.
    moduli: Vec<Node<'t>>,
}

fn is_junction(source: &str, node: Node) -> bool {
    let sign = node.child_by_field_name("operator").map(|sign| &source[sign.byte_range()]);
    sign.is_some_and(|sign| ["&&", "||", "and", "or"].contains(&sign))
}

fn is_simple_statement(node: Node) -> bool {
    matches!(
        node.kind(),
        "expression_statement" | "return_statement" | "raise_statement" | "throw_statement"
    ) && !node
        .named_child(0)
        .is_some_and(|it| syntax::is_string(it) && node.kind().starts_with('e'))
}

fn is_text(node: Node) -> bool {
    (syntax::is_string(node) || syntax::is_character(node))
        && is_value(node)
        && node.parent().is_some_and(|above| above.kind() != "preproc_include")
}

/// The variable that this access is assigned to.
fn copied_to(node: Node<'_>) -> Option<Node<'_>> {
    is_access(node).then_some(())?;
    let is_stored = syntax::is_field(node, "value")
        || syntax::is_field(node, "right") && node.parent()?.kind().starts_with("assignment");
    node.prev_named_sibling().filter(|it| is_stored && it.kind() == "identifier")
}

impl<'t> Stock<'t> {
    pub fn new(source: &str, root: Node<'t>) -> Self {
        let mut stock = Self::default();
        let is_short = |node: &Node| {
            node.byte_range().len() <= MOST_BYTES && syntax::lines(*node).count() == 1
        };
        for node in syntax::descendants(root) {
            let mut tests = Vec::from_iter(syntax::condition(node));
            while let Some(test) = tests.pop() {
                match is_junction(source, test) {
                    true => tests.extend(syntax::parts(test)),
                    false => stock.tests.extend(Some(test).filter(is_short)),
                }
            }
            let is_remainder =
                node.child_by_field_name("operator").is_some_and(|it| it.kind() == "%");
            stock.moduli.extend(
                node.child_by_field_name("right").filter(|it| is_remainder && is_short(it)),
            );
            stock.copies.extend(copied_to(node).map(|variable| (variable, node)));
            let sort = match node {
                _ if !is_short(&node) => continue,
                _ if is_text(node) => &mut stock.texts,
                _ if is_access(node) && is_value(node) => &mut stock.accesses,
                _ if is_simple_statement(node) => &mut stock.statements,
                _ => continue,
            };
            sort.push(node);
        }
        stock
    }

    pub fn propose<'a>(&self, editor: &mut Editor<'a>, names: &Names<'a>, node: Node) {
        let (source, own) = (editor.source, editor.text(node));
        let nearest = |sort: &[Node], most: usize, fits: &dyn Fn(Node, &str) -> bool| {
            let mut near = sort.to_vec();
            near.sort_by_key(|other| other.start_byte().abs_diff(node.start_byte()));
            let mut seen = HashSet::from([own]);
            let texts =
                near.into_iter().take(200).map(|other| (other, &source[other.byte_range()]));
            let fitting = texts.filter(|&(other, text)| {
                fits(other, text) && seen.insert(text) && names.would_be_known(other, node)
            });
            Vec::from_iter(fitting.take(most).map(|(_, text)| text))
        };
        let mut rivals = Vec::new();
        if is_text(node) {
            let is_alike = |other: Node, text: &str| {
                other.kind() == node.kind() && text.len().abs_diff(own.len()) <= 2 + own.len() / 3
            };
            rivals = nearest(
                &self.texts,
                if own.len() <= 4 { 2 * MOST_BORROWED } else { MOST_BORROWED },
                &is_alike,
            );
            widen_list(editor, node, &rivals);
            // A few letters that are a set, where a longer set holds them all.
            let is_wider = |_: Node, text: &str| {
                own.len() > 3
                    && text.len() == own.len() + 1
                    && own.chars().all(|it| text.contains(it))
            };
            rivals.extend(nearest(&self.texts, 2, &is_wider));
        } else if is_simple_statement(node) {
            let words = identifiers(own);
            let is_related = |other: Node, text: &str| {
                other.kind() != "expression_statement" && node.kind() != "expression_statement"
                    || identifiers(text).iter().any(|word| words.contains(word))
            };
            rivals = nearest(&self.statements, MOST_BORROWED, &is_related);
        } else if is_access(node) && is_value(node) || names.is_read(node) {
            let first =
                |text: &'a str| text.split(|c: char| !c.is_alphanumeric() && c != '_').next();
            let is_whole = node.parent().is_some_and(|above| !is_access(above));
            let is_related_access =
                |other: Node, _: &str| first(&source[other.byte_range()]) == first(own);
            rivals =
                if is_whole { nearest(&self.accesses, 2, &is_related_access) } else { Vec::new() };
            // A value that was put aside in a variable, as for a swap.
            let copies = self.copies.iter().filter(|(_, value)| editor.text(*value) == own);
            let copies = Vec::from_iter(copies.filter(|it| it.1 != node).map(|it| it.0));
            rivals.extend(nearest(&copies, 1, &|_, _| is_whole));
        }
        let is_sum =
            node.child_by_field_name("operator").is_some_and(|it| ["+", "-"].contains(&it.kind()));
        let is_stored = ["right", "value", "index"].iter().any(|it| syntax::is_field(node, it));
        if is_sum && is_stored {
            for modulus in nearest(&self.moduli, 2, &|_, _| true) {
                editor.replace(node, format!("({own}) % {modulus}"), Kind::Borrowed);
            }
        }
        for rival in rivals {
            editor.replace(node, rival, Kind::Borrowed);
        }
        // A truth value that is returned may lack a part as well.
        let is_truth = |it: &Node| {
            let function = syntax::ancestors(node).find(|above| syntax::is_function(*above));
            let declared =
                ["type", "return_type"].map(|field| function?.child_by_field_name(field));
            node.kind() == "return_statement"
                && (declared.iter().flatten().any(|it| editor.text(*it).starts_with("bool"))
                    || ["comparison_operator", "boolean_operator", "not_operator"]
                        .contains(&it.kind()))
        };
        if let Some(test) = syntax::condition(node).or(node.named_child(0).filter(is_truth)) {
            let others = nearest(&self.tests, MOST_BORROWED, &|_, text| {
                !source[test.byte_range()].contains(text)
            });
            guard(editor, names, test, &others);
        }
    }
}

/// A list of texts that lacks one, at any place.
fn widen_list(editor: &mut Editor, item: Node, others: &[&str]) {
    let is_item = item
        .parent()
        .is_some_and(|above| ["array_initializer", "list", "tuple", "set"].contains(&above.kind()));
    let own = editor.text(item);
    for other in others.iter().filter(|_| is_item) {
        editor.replace(item, format!("{own}, {other}"), Kind::Borrowed);
        editor.replace(item, format!("{other}, {own}"), Kind::Borrowed);
    }
}

/// A test that lacks a part: another test, or that a variable is null or empty.
fn guard<'a>(editor: &mut Editor<'a>, names: &Names<'a>, test: Node, others: &[&str]) {
    let Idiom { and, or, not, emptiness, outcomes, .. } = *editor.idiom;
    let mut parts = Vec::new();
    for other in others {
        editor.replace(test, *other, Kind::Borrowed);
        parts.extend([other.to_string(), format!("{not}({other})")]);
    }
    for (name, declared) in names.variables_near(test, MOST_BORROWED) {
        let pairs = emptiness(declared.unwrap_or(""));
        parts.extend(pairs.iter().flatten().map(|form| form.replace('#', name)));
    }
    let own = editor.text(test);
    let is_loose = is_junction(editor.source, test) && own.contains(or);
    let tight = if is_loose { format!("({own})") } else { own.into() };
    for part in parts {
        editor.replace(test, format!("{part} {and} {tight}"), Kind::Guard);
        editor.replace(test, format!("{part} {or} {own}"), Kind::Guard);
    }
    outcomes.into_iter().for_each(|outcome| editor.replace(test, outcome, Kind::Forced));
}
