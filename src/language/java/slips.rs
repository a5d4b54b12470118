//! The slips that people make in Java.

use crate::edits::syntax::{self, Node};
use crate::edits::{Editor, Idiom, Kind};

pub const IDIOM: Idiom = Idiom {
    grammar: || tree_sitter_java::LANGUAGE.into(),
    null: "null",
    // The compiler refuses a statement that it knows cannot be reached.
    outcomes: ["Boolean.TRUE", "Boolean.FALSE"],
    long: "long",
    steps: &[" + 1", " - 1", ".substring(1)"],
    absolute: |_| "Math.abs(#)",
    emptiness,
    propose: compared_objects,
    ..Idiom::BRACES
};

fn emptiness(declared: &str) -> &'static [[&'static str; 2]] {
    match declared {
        "String" => &[["!#.isEmpty()", "#.isEmpty()"]],
        _ if declared.starts_with(char::is_uppercase) => &[["# != null", "# == null"]],
        _ => (Idiom::BRACES.emptiness)(declared),
    }
}

fn compared_objects(editor: &mut Editor, node: Node) {
    let Some((left, sign, right)) = syntax::equality(node) else { return };
    let (first, second) = (editor.text(left), editor.text(right));
    if second != "null" && syntax::is_term(left) && !syntax::is_character(right) {
        let not = if sign == "==" { "" } else { "!" };
        editor.replace(node, format!("{not}{first}.equals({second})"), Kind::Operator);
    }
}
