//! Edits to operators, tests and bounds.

use super::syntax::{self, Node};
use super::{Editor, Idiom, Kind};

#[rustfmt::skip]
const OPERATIONS: &[&str] = &[
    "binary_expression", "binary_operator", "boolean_operator", "comparison_operator", "update_expression",
    "assignment_expression", "augmented_assignment", "assignment",
];
const ORDERINGS: &[&str] = &["<", "<=", ">", ">="];

fn rivals(operator: &str, idiom: &Idiom) -> &'static [&'static str] {
    if let Some((_, own)) = idiom.rivals.iter().find(|(sign, _)| *sign == operator) {
        return own;
    }
    match operator {
        "<" => &["<=", ">", ">=", "!=", "=="],
        "<=" => &["<", ">=", ">", "=="],
        ">" => &[">=", "<", "<=", "!=", "=="],
        ">=" => &[">", "<=", "<", "=="],
        "==" => &["!=", "<=", ">=", "<", ">"],
        "!=" => &["==", "<", ">"],
        "+" => &["-", "*"],
        "-" => &["+"],
        "*" => &["+", "/"],
        "/" => &["*", "%"],
        "//" => &["/", "%"],
        "%" => &["/"],
        "&&" => &["||"],
        "||" => &["&&"],
        "&" => &["&&", "|"],
        "|" => &["||", "&"],
        "and" => &["or"],
        "or" => &["and"],
        "is" => &["is not", "=="],
        "is not" => &["is", "!="],
        "in" => &["not in", "=="],
        "not in" => &["in", "!="],
        "++" => &["--"],
        "--" => &["++"],
        "+=" => &["=", "-="],
        "|=" | "&=" => &["="],
        "-=" => &["+=", "="],
        "*=" => &["+=", "="],
        "/=" => &["%=", "*="],
        _ => &[],
    }
}

pub(super) fn propose(editor: &mut Editor, node: Node) {
    if OPERATIONS.contains(&node.kind()) {
        for operator in node.children(&mut node.walk()).filter(|child| !child.is_named()) {
            operation(editor, node, operator);
        }
    }
    if let Some(test) = syntax::condition(node).filter(|_| !syntax::is_loop(node)) {
        let not = editor.idiom.not;
        if syntax::is_term(test) {
            editor.replace(test, format!("{not}{}", editor.text(test)), Kind::Condition);
        }
    }
    match (node.kind(), &syntax::parts(node)[..]) {
        ("unary_expression" | "unary_operator" | "not_operator", [operand]) => {
            editor.replace(node, editor.text(*operand), Kind::Condition);
        }
        ("subscript_expression" | "array_access" | "subscript", [_, index]) => {
            let is_list = index.kind() == "subscript_argument_list";
            // A shifted index can make up for a wrong bound, which is the commoner slip.
            let index = index.named_child(0).filter(|_| is_list).unwrap_or(*index);
            shift(editor, index, Kind::Expression);
        }
        ("init_declarator" | "variable_declarator", [_, value])
            if value.kind() == "binary_expression" =>
        {
            absolute(editor, *value);
        }
        // An array that is one short.
        ("array_declarator" | "dimensions_expr", [.., size])
            if !syntax::is_field(*size, "declarator") =>
        {
            editor.replace(*size, format!("{} + 1", editor.text(*size)), Kind::Expression);
        }
        ("binary_operator", [items, count])
            if items.kind() == "list" && syntax::is_term(*count) =>
        {
            editor.replace(*count, format!("({} + 1)", editor.text(*count)), Kind::Expression);
        }
        ("slice", ends) => ends.iter().for_each(|end| bound(editor, *end)),
        _ => {}
    }
    let takes_bounds =
        |name| ["range", "substring", "substr", "malloc"].contains(&editor.text(name));
    if syntax::callee(node).is_some_and(takes_bounds) {
        syntax::arguments(node).into_iter().for_each(|argument| bound(editor, argument));
    }
    // Where a loop starts.
    if node.kind() == "for_statement" {
        let start = ["initializer", "init"].map(|field| node.child_by_field_name(field));
        for part in start.into_iter().flatten().flat_map(syntax::descendants) {
            let value = ["value", "right"].map(|field| part.child_by_field_name(field));
            value.into_iter().flatten().for_each(|value| bound(editor, value));
        }
    }
}

fn operation(editor: &mut Editor, node: Node, operator: Node) {
    let sign = operator.kind();
    for rival in rivals(sign, editor.idiom) {
        editor.replace(operator, *rival, Kind::Operator);
    }
    let [left, right] = syntax::parts(node)[..] else { return };
    let is_statement = node.parent().is_some_and(|above| above.kind() == "expression_statement");
    let (first, second) = (editor.text(left), editor.text(right));
    let is_signed = right
        .child_by_field_name("operator")
        .is_some_and(|it| ["-", "*", "/"].contains(&it.kind()));
    if sign == "=" && is_signed {
        absolute(editor, right);
    }
    match sign {
        "=" if is_statement => {
            editor.replace(operator, "+=", Kind::Operator);
            if right.kind() == "identifier" || super::expressions::is_access(right) {
                editor.replace(node, format!("{second} = {first}"), Kind::Variable);
            }
        }
        "=" => editor.replace(operator, "==", Kind::Operator),
        "==" if is_statement => editor.replace(operator, "=", Kind::Operator),
        "in" | "not in" => {
            let not = if sign == "in" { "" } else { "not " };
            for test in ["startswith", "endswith"] {
                editor.replace(node, format!("{not}{second}.{test}({first})"), Kind::Call);
            }
        }
        "is" | "is not" if second == "None" => {
            let not = if sign == "is" { "not " } else { "" };
            editor.replace(node, format!("{not}{first}"), Kind::Condition);
        }
        "&&" | "||" | "and" | "or" => {
            editor.replace(node, first, Kind::Condition);
            editor.replace(node, second, Kind::Condition);
            // A whole chain with the wrong junction.
            if left.child_by_field_name("operator").is_some_and(|it| it.kind() == sign) {
                let rival = rivals(sign, editor.idiom)[0];
                editor.replace(node, rejoined(editor, node, sign, rival), Kind::Operator);
            }
        }
        "+" | "-" if is_statement => editor.replace(operator, format!("{sign}="), Kind::Operator),
        "+" | "-" => editor.replace(node, first, Kind::Bound),
        "/" => {
            if let Some(cast) = editor.idiom.as_decimal {
                editor.replace(left, format!("{cast}{first}"), Kind::Type);
            }
        }
        _ if ORDERINGS.contains(&sign) => bound(editor, right),
        _ => {}
    }
}

fn rejoined(editor: &Editor, node: Node, sign: &str, rival: &str) -> String {
    match (node.child_by_field_name("operator"), &syntax::parts(node)[..]) {
        (Some(own), [left, right]) if own.kind() == sign => {
            format!("{} {rival} {}", rejoined(editor, *left, sign, rival), editor.text(*right))
        }
        _ => editor.text(node).into(),
    }
}

fn bound(editor: &mut Editor, node: Node) {
    shift(editor, node, Kind::Bound);
}

fn shift(editor: &mut Editor, node: Node, kind: Kind) {
    let is_arithmetic = node
        .child_by_field_name("operator")
        .is_some_and(|operator| ["+", "-", "*", "/", "//", "%"].contains(&operator.kind()));
    if syntax::is_term(node) || is_arithmetic {
        for step in ["+ 1", "- 1"] {
            editor.replace(node, format!("{} {step}", editor.text(node)), kind);
        }
    }
}

fn absolute(editor: &mut Editor, value: Node) {
    let form = (editor.idiom.absolute)(editor.source);
    editor.replace(value, form.replace('#', editor.text(value)), Kind::Call);
}
