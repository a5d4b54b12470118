//! Edits to whole statements and declarations.

use super::syntax::{self, Node};
use super::{Editor, Kind};
use crate::submission::sources::Language;

pub(super) fn propose(editor: &mut Editor, node: Node) {
    let (language, text) = (editor.language, editor.text(node));
    let (nothing, end) = if language == Language::Python { ("pass", "") } else { (";", ";") };
    let above = node.parent();
    match node.kind() {
        // A stray semicolon after a test.
        "expression_statement" | ";" if text == ";" => {
            if syntax::is_field(node, "body") || syntax::is_field(node, "consequence") {
                editor.replace(node, "", Kind::Statement);
            }
        }
        "expression_statement" if !node.named_child(0).is_some_and(syntax::is_string) => {
            editor.replace(node, nothing, Kind::Statement);
        }
        "break_statement" | "continue_statement" | "return_statement" => {
            let is_in_loop = syntax::ancestors(node).any(syntax::is_loop);
            let is_bare = node.named_child_count() == 0;
            for jump in ["break", "continue"].into_iter().filter(|_| is_in_loop && is_bare) {
                editor.replace(node, format!("{jump}{end}"), Kind::Statement);
            }
            if is_in_loop || is_bare {
                editor.replace(node, nothing, Kind::Statement);
            }
        }
        "if" if above.is_some_and(|above| {
            above.kind() == "if_statement" && above.child_by_field_name("alternative").is_none()
        }) =>
        {
            editor.replace(node, "while", Kind::Statement);
        }
        "while" if above.is_some_and(|above| above.kind() == "while_statement") => {
            editor.replace(node, "if", Kind::Statement);
        }
        "elif" => editor.replace(node, "if", Kind::Statement),
        "else" if editor.source[node.end_byte()..].starts_with(" if") => {
            editor.splice(node, node.start_byte()..node.end_byte() + 1, "", Kind::Statement);
        }
        "primitive_type" | "integral_type" | "floating_point_type"
            if above.is_some_and(|above| above.kind().ends_with("declaration")) =>
        {
            let long = if language == Language::Java { "long" } else { "long long" };
            let wider = match text {
                "int" => &[long, "float", "double"][..],
                "float" => &["double", "int"],
                "char" => &["int"],
                _ => &[],
            };
            wider.iter().for_each(|wider| editor.replace(node, *wider, Kind::Type));
        }
        "identifier" if language.family() == Language::C => {
            let Some(above) = above else { return };
            if above.kind() == "declaration" && syntax::is_field(node, "declarator") {
                editor.replace(node, format!("{text} = 0"), Kind::Constant);
                editor.replace(node, format!("{text} = 1"), Kind::Constant);
            }
            let call = above.parent().filter(|_| above.kind() == "argument_list");
            if call
                .and_then(syntax::callee)
                .is_some_and(|name| editor.text(name).ends_with("scanf"))
            {
                editor.replace(node, format!("&{text}"), Kind::Operator);
            }
        }
        "pointer_expression" if text.starts_with('&') => {
            editor.replace(node, &text[1..], Kind::Operator);
        }
        _ => {}
    }
}
