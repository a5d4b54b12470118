//! The slips that people make in Python.

use crate::edits::syntax::Node;
use crate::edits::{Editor, Idiom, Kind};

pub const IDIOM: Idiom = Idiom {
    grammar: || tree_sitter_python::LANGUAGE.into(),
    and: "and",
    or: "or",
    not: "not ",
    null: "None",
    outcomes: ["True", "False"],
    idle_statement: "pass",
    else_if: "elif",
    statement_end: "",
    steps: &[" + 1", " - 1", "[1:]", "[:-1]"],
    rivals: &[("/", &["//", "*", "%"]), ("%", &["//"])],
    as_decimal: None,
    absolute: |_| "abs(#)",
    emptiness: |_| &[["#", "not #"]],
    last_arguments: &[
        (&["strip", "rstrip"], 0, &[r#""\r\n""#]),
        (&["split", "rsplit"], 1, &[", 1"]),
        (&["replace"], 2, &[", 1"]),
        (&["pop"], 0, &["0"]),
        (&["print"], 1, &[r#", end="""#]),
    ],
    trims: (&["strip", "lstrip", "rstrip", "replace"], &["[1:]", "[:-1]"]),
    propose: turn_round,
    ..Idiom::BRACES
};

/// A loop that runs in another order.
fn turn_round(editor: &mut Editor, node: Node) {
    let is_loop = ["for_statement", "for_in_clause"].contains(&node.kind());
    let Some(items) = node.child_by_field_name("right").filter(|_| is_loop) else { return };
    for order in ["reversed", "sorted"] {
        editor.replace(items, format!("{order}({})", editor.text(items)), Kind::Expression);
    }
}
