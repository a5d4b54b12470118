//! The slips that people make in C and C++.

use crate::edits::syntax::{self, Node};
use crate::edits::{Editor, Idiom, Kind};

pub const CPP_IDIOM: Idiom = Idiom {
    grammar: || tree_sitter_cpp::LANGUAGE.into(),
    declares_first: true,
    absolute: |source| {
        let known = [("math", "fabs(#)"), ("stdlib", "abs(#)")];
        let known = known.into_iter().find(|(header, _)| source.contains(header));
        known.map_or((Idiom::BRACES.absolute)(source), |it| it.1)
    },
    emptiness,
    propose: variables,
    ..Idiom::BRACES
};

pub const C_IDIOM: Idiom = Idiom {
    grammar: || tree_sitter_c::LANGUAGE.into(),
    is_overloaded: false,
    propose: |editor, node| {
        variables(editor, node);
        compared_texts(editor, node);
    },
    ..CPP_IDIOM
};

fn emptiness(declared: &str) -> &'static [[&'static str; 2]] {
    match declared {
        "char*" => &[["# != NULL", "# == NULL"], ["*# != '\\0'", "*# == '\\0'"]],
        "string" | "std::string" => &[["!#.empty()", "#.empty()"]],
        _ if declared.ends_with('*') => &[["# != NULL", "# == NULL"]],
        _ => (Idiom::BRACES.emptiness)(declared),
    }
}

/// One without a first value, or with an `&` too few or too many.
fn variables(editor: &mut Editor, node: Node) {
    let text = editor.text(node);
    if node.kind() == "pointer_expression" && text.starts_with('&') {
        editor.replace(node, &text[1..], Kind::Operator);
    }
    if node.kind() == "array_declarator"
        && node.parent().is_some_and(|it| it.kind() == "declaration")
    {
        editor.replace(node, format!("{text} = {{0}}"), Kind::Statement);
    }
    let Some(above) = (node.kind() == "identifier").then(|| node.parent()).flatten() else {
        return;
    };
    if above.kind() == "declaration"
        && syntax::is_field(node, "declarator")
        && !is_set_first(editor, node)
    {
        editor.replace(node, format!("{text} = 0"), Kind::Constant);
        editor.replace(node, format!("{text} = 1"), Kind::Constant);
    }
    let call = above.parent().filter(|_| above.kind() == "argument_list");
    if call.and_then(syntax::callee).is_some_and(|name| editor.text(name).ends_with("scanf")) {
        editor.replace(node, format!("&{text}"), Kind::Operator);
    }
}

/// Whether a variable gets a value, outside any branch, before anything else is done with it.
fn is_set_first(editor: &Editor, name: Node) -> bool {
    let Some(first) = name.parent().and_then(|above| editor.uses(name, above).next()) else {
        return true;
    };
    let above = first.parent().map_or("", |above| editor.text(above));
    let after = editor.source[first.end_byte()..].trim_start();
    let is_assigned = after.starts_with('=')
        && above.matches(editor.text(name)).count() == 1
        && !after.starts_with("==")
        && !syntax::ancestors(first).any(|above| above.kind() == "if_statement");
    above.starts_with('&') || is_assigned
}

/// Texts that are compared by their addresses, or by their first letters.
fn compared_texts(editor: &mut Editor, node: Node) {
    let Some((left, sign, right)) = syntax::equality(node) else { return };
    let (first, second) = (editor.text(left), editor.text(right));
    let [one, other] = [first, second].map(|it| it.trim_start_matches('*').trim_end_matches("[0]"));
    let are_texts = syntax::is_string(right)
        || one != first && other != second
        || editor.source.contains("strc") && second.starts_with(char::is_lowercase);
    if are_texts && !syntax::is_character(right) {
        editor.replace(node, format!("strcmp({one}, {other}) {sign} 0"), Kind::Call);
    }
}
