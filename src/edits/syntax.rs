//! Syntax trees, and the few questions that read alike in every language.

use std::ops::RangeInclusive;

pub use tree_sitter::{Node, Tree};

use super::Idiom;

/// Larger sources are generated ones, and not worth the time.
const MAX_BYTES: usize = 512 << 10;
/// Finding a node's parent takes time in proportion to its depth.
const MAX_DEPTH: u32 = 300;

#[rustfmt::skip]
const FUNCTIONS: &[&str] = &[
    "function_definition", "method_declaration", "constructor_declaration", "function_item",
];
#[rustfmt::skip]
const LOOPS: &[&str] = &[
    "while_statement", "for_statement", "do_statement", "for_range_loop", "enhanced_for_statement",
    "while_expression", "for_expression", "loop_expression",
];
/// What one can be added to without parentheses.
#[rustfmt::skip]
const TERMS: &[&str] = &[
    "identifier", "field_expression", "field_access", "attribute", "call_expression", "method_invocation", "call",
    "subscript_expression", "array_access", "subscript", "parenthesized_expression",
];

/// None for a source past the limits of size and nesting.
pub fn parse(idiom: &Idiom, source: &str) -> Option<Tree> {
    let tree = (source.len() <= MAX_BYTES).then(|| parse_start(idiom, source))??;
    let is_shallow = with_depths(tree.root_node()).all(|(_, depth)| depth <= MAX_DEPTH);
    is_shallow.then_some(tree)
}

/// Of as much as is within the limit of size, however deep: for what a source declares and imports.
pub fn parse_start(idiom: &Idiom, source: &str) -> Option<Tree> {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&(idiom.grammar)()).ok()?;
    parser.parse(&source.as_bytes()[..source.len().min(MAX_BYTES)], None)
}

pub fn text<'s>(node: Node, source: &'s str) -> &'s str {
    source.get(node.byte_range()).unwrap_or_default()
}

/// The text of a field of the node, or nothing.
pub fn field<'s>(node: Node, field: &str, source: &'s str) -> &'s str {
    node.child_by_field_name(field).map_or("", |child| text(child, source))
}

fn with_depths(top: Node<'_>) -> impl Iterator<Item = (Node<'_>, u32)> {
    let mut waiting = vec![(top, 0)];
    std::iter::from_fn(move || {
        let (node, depth) = waiting.pop()?;
        let children = Vec::from_iter(node.children(&mut node.walk()));
        waiting.extend(children.into_iter().rev().map(|child| (child, depth + 1)));
        Some((node, depth))
    })
}

/// The node and all below it, in the order of the text.
pub fn descendants(top: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    with_depths(top).map(|(node, _)| node)
}

/// The node and all above it.
pub fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(node), Node::parent)
}

/// The named children, without comments.
pub fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

/// Whether the node is this field of its parent.
pub fn is_field(node: Node, field: &str) -> bool {
    node.parent().is_some_and(|parent| {
        parent.children_by_field_name(field, &mut parent.walk()).any(|child| child == node)
    })
}

/// Counted from 1.
pub fn line(node: Node) -> usize {
    node.start_position().row + 1
}

pub fn lines(node: Node) -> RangeInclusive<usize> {
    line(node)..=node.end_position().row + 1
}

pub fn is_function(node: Node) -> bool {
    FUNCTIONS.contains(&node.kind())
}

pub fn is_loop(node: Node) -> bool {
    LOOPS.contains(&node.kind())
}

pub fn is_term(node: Node) -> bool {
    TERMS.contains(&node.kind())
}

/// The two sides of `==` or `!=`, and that sign.
pub fn equality(node: Node<'_>) -> Option<(Node<'_>, &str, Node<'_>)> {
    let sign = node.child_by_field_name("operator")?.kind();
    let [left, right] = parts(node)[..] else { return None };
    ["==", "!="].contains(&sign).then_some((left, sign, right))
}

pub fn is_string(node: Node) -> bool {
    node.is_named() && matches!(node.kind(), "string_literal" | "string")
}

pub fn is_character(node: Node) -> bool {
    matches!(node.kind(), "char_literal" | "character_literal")
}

/// The name that a call uses, without what it is a member of.
pub fn callee(call: Node<'_>) -> Option<Node<'_>> {
    let field = match call.kind() {
        "call_expression" | "call" => "function",
        "method_invocation" => "name",
        _ => return None,
    };
    let called = call.child_by_field_name(field)?;
    let member = ["field", "attribute", "name"].map(|field| called.child_by_field_name(field));
    Some(member.into_iter().flatten().next().unwrap_or(called))
}

pub fn arguments(call: Node<'_>) -> Vec<Node<'_>> {
    call.child_by_field_name("arguments").map(parts).unwrap_or_default()
}

/// The test of an `if`, a loop or a choice, without its parentheses.
pub fn condition(node: Node<'_>) -> Option<Node<'_>> {
    let test = node.child_by_field_name("condition").filter(|_| !node.kind().contains("switch"))?;
    match (test.kind(), &parts(test)[..]) {
        ("parenthesized_expression" | "condition_clause", [inner]) => Some(*inner),
        ("condition_clause", _) => None,
        _ => Some(test),
    }
    .filter(|test| test.kind() != "declaration")
}

pub fn function_name(function: Node<'_>) -> Option<Node<'_>> {
    fn inner<'t>(node: &Node<'t>) -> Option<Node<'t>> {
        let field = ["name", "declarator"].map(|field| node.child_by_field_name(field));
        let is_reference = node.kind() == "reference_declarator";
        field.into_iter().flatten().next().or(node.named_child(0).filter(|_| is_reference))
    }
    std::iter::successors(Some(function), inner).skip(1).last()
}
