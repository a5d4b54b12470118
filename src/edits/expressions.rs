//! Edits that take a step out of an expression, or put one in.

use super::syntax::{self, Node};
use super::{Editor, Kind};
use crate::text::pattern;

#[rustfmt::skip]
const ACCESSES: &[&str] = &[
    "field_expression", "field_access", "attribute", "subscript_expression", "array_access", "subscript",
];
const LISTS: &[&str] = &["array_initializer", "initializer_list", "list", "tuple"];

pub(super) fn is_access(node: Node) -> bool {
    ACCESSES.contains(&node.kind())
}

/// What an access or a method's call is applied to.
fn receiver(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        "method_invocation" => node.child_by_field_name("object"),
        "call" | "call_expression" => receiver(node.child_by_field_name("function")?),
        _ => is_access(node).then(|| node.named_child(0))?,
    }
}

/// Whether it is computed and used, as opposed to called, assigned to, or left as a statement.
pub(super) fn is_value(node: Node) -> bool {
    let Some(above) = node.parent() else { return false };
    let is_target = above.kind().contains("assignment") || above.kind().starts_with("for_");
    !(above.kind() == "expression_statement"
        || syntax::is_field(node, "function")
        || is_target && syntax::is_field(node, "left")
        || syntax::ancestors(node).any(|it| it.kind() == "type" || it.kind().contains("import")))
}

pub(super) fn propose(editor: &mut Editor, node: Node) {
    if !node.is_named() {
        return;
    }
    if is_value(node) {
        leave_out(editor, node);
        regroup(editor, node);
    }
    if syntax::callee(node).is_some() {
        call(editor, node);
    }
    let is_passed_on = node.parent().is_some_and(|above| {
        ["argument_list", "return_statement"].contains(&above.kind())
            || syntax::is_field(node, "value") && above.kind().ends_with("_declarator")
            || syntax::is_field(node, "right") && above.kind().contains("assignment")
    });
    if is_passed_on {
        put_in(editor, node);
    }
    match (node.kind(), &syntax::parts(node)[..]) {
        ("for_statement", _) => turn_round(editor, node),
        ("if_clause", _) => editor.replace(node, "", Kind::Expression),
        ("subscript", [whole, index]) if ["0", "-1"].contains(&editor.text(*index)) => {
            editor.replace(
                *index,
                if editor.text(*index) == "0" { "-1" } else { "0" },
                Kind::Constant,
            );
            for pick in ["min", "max"] {
                editor.replace(node, format!("{pick}({})", editor.text(*whole)), Kind::Expression);
            }
        }
        ("augmented_assignment" | "assignment_expression", [left, right])
            if editor.source[left.end_byte()..right.start_byte()].trim() == "+="
                && editor.idiom.is_overloaded =>
        {
            let (left, right) = (editor.text(*left), editor.text(*right));
            editor.replace(node, format!("{left} = {right} + {left}"), Kind::Expression);
        }
        (kind, items @ [first, .., last]) if LISTS.contains(&kind) && items.len() <= 4 => {
            let reversed = Vec::from_iter(items.iter().rev().map(|it| editor.text(*it)));
            let range = first.start_byte()..last.end_byte();
            editor.splice(node, range, reversed.join(", "), Kind::Expression);
        }
        _ => {}
    }
}

fn leave_out(editor: &mut Editor, node: Node) {
    let mut cores =
        Vec::from_iter(std::iter::successors(receiver(node), |it| receiver(*it)).take(3));
    cores.retain(|core| !["self", "this", "sys", "System", "Math"].contains(&editor.text(*core)));
    let parts = syntax::parts(node);
    match (node.kind(), &parts[..]) {
        ("conditional_expression", [then, _, otherwise])
            if node.child(1).is_some_and(|it| it.kind() == "if") =>
        {
            cores.extend([then, otherwise]);
        }
        ("conditional_expression" | "ternary_expression", [_, then, otherwise]) => {
            cores.extend([then, otherwise]);
        }
        ("cast_expression" | "pointer_expression", [.., inner]) => cores.push(*inner),
        ("binary_expression" | "binary_operator", [left, right]) => {
            let sign = &editor.source[left.end_byte()..right.start_byte()];
            if ["+", "-", "*", "/", "//", "%"].contains(&sign.trim()) {
                cores.extend([left, right]);
                let turned = [editor.text(*right), sign, editor.text(*left)].concat();
                editor.replace(node, turned, Kind::Expression);
                if syntax::callee(*right).is_some() {
                    editor.replace(*right, "1", Kind::Expression);
                }
            }
        }
        _ => cores.extend(syntax::arguments(node).into_iter().take(2)),
    }
    // As in `1.trim()`, which would not parse, and so cost the shared build another try.
    let is_receiver = node.parent().and_then(receiver) == Some(node);
    cores.retain(|core| !is_receiver || syntax::is_term(*core));
    for core in cores.into_iter().filter(|core| core.kind() != "keyword_argument") {
        editor.replace(node, editor.text(core), Kind::Expression);
    }
}

/// Brackets that are missing, as in `a + b % n`.
fn regroup(editor: &mut Editor, node: Node) {
    fn operands(node: Node<'_>) -> Option<[Node<'_>; 2]> {
        let sign = node.child_by_field_name("operator")?.kind();
        let is_arithmetic = ["+", "-", "*", "/", "//", "%", "<<", ">>", "&"].contains(&sign);
        syntax::parts(node).try_into().ok().filter(|_| is_arithmetic)
    }
    let Some([left, right]) = operands(node) else { return };
    let spans = [
        operands(right).map(|[inner, _]| left.start_byte()..inner.end_byte()),
        operands(left).map(|[_, inner]| inner.start_byte()..right.end_byte()),
    ];
    for span in spans.into_iter().flatten() {
        let [before, within, after] =
            [node.start_byte()..span.start, span.clone(), span.end..node.end_byte()]
                .map(|range| &editor.source[range]);
        editor.replace(node, format!("{before}({within}){after}"), Kind::Expression);
    }
}

/// One more or less of a number, or of a text at either end.
fn put_in(editor: &mut Editor, node: Node) {
    let is_term = node.kind() == "identifier" || is_access(node) || syntax::callee(node).is_some();
    for ending in editor.idiom.steps.iter().filter(|_| is_term) {
        editor.replace(node, format!("{}{ending}", editor.text(node)), Kind::Expression);
    }
}

fn call(editor: &mut Editor, node: Node) {
    let Some(name) = syntax::callee(node) else { return };
    let (arguments, idiom) = (syntax::arguments(node), editor.idiom);
    if let [.., before, last] = arguments[..] {
        let shorter = [
            &editor.source[name.end_byte()..before.end_byte()],
            &editor.source[last.end_byte()..node.end_byte()],
        ]
        .concat();
        // `strncmp` without its length is `strcmp`.
        let unbounded = editor.text(name).replace("strn", "str").replace("mem", "str");
        if editor.idiom.is_overloaded || unbounded != editor.text(name) {
            editor.splice(
                name,
                name.start_byte()..node.end_byte(),
                unbounded + &shorter,
                Kind::Call,
            );
        }
    }
    // A text that is taken for a format.
    if let ("printf", [text]) = (editor.text(name), &arguments[..])
        && !syntax::is_string(*text)
    {
        editor.replace(*text, format!("\"%s\", {}", editor.text(*text)), Kind::Format);
    }
    let (whole, open) = (receiver(node).map(|it| editor.text(it)), node.end_byte() - 1);
    let is_closed = editor.text(node).ends_with(')');
    let lacking = idiom
        .last_arguments
        .iter()
        .find(|(names, count, _)| names.contains(&editor.text(name)) && *count == arguments.len());
    let more = lacking.map_or(&[][..], |(.., more)| more);
    for more in more.iter().filter(|_| is_closed) {
        editor.splice(node, open..open + 1, format!("{more})"), Kind::Call);
    }
    match (editor.text(name), whole, &arguments[..]) {
        ("startswith" | "endswith", Some(whole), [part]) => {
            editor.replace(node, format!("{whole} == {}", editor.text(*part)), Kind::Call);
        }
        (method, Some(whole), [_, ..]) if idiom.trims.0.contains(&method) => {
            for step in idiom.trims.1 {
                editor.replace(node, format!("{whole}{step}"), Kind::Call);
            }
        }
        ("strstr", _, [one, other]) => {
            let (one, other) = (editor.text(*one), editor.text(*other));
            let test = node.parent().filter(|it| it.kind() == "binary_expression").unwrap_or(node);
            editor.replace(test, format!("strcmp({one}, {other}) == 0"), Kind::Call);
        }
        _ => {}
    }
}

/// A loop that runs the other way.
fn turn_round(editor: &mut Editor, node: Node) {
    let Some(body) = node.child_by_field_name("body") else { return };
    let head = &editor.source[node.start_byte()..body.start_byte()];
    let counting =
        pattern!(r"^for\s*\((.*?)(\w+)\s*=\s*([^;,]+);\s*\w+\s*([<>]=?)\s*([^;&|]+);[^,)]+\)");
    let Some(found) = counting.captures(head) else { return };
    let (_, [declared, name, from, sign, to]) = found.extract();
    let turned = match (sign, from.strip_suffix(" - 1")) {
        ("<", _) => format!("{to} - 1; {name} >= {from}; {name}--"),
        ("<=", _) => format!("{to}; {name} >= {from}; {name}--"),
        (">=", Some(count)) => format!("{to}; {name} < {count}; {name}++"),
        (">=", None) => format!("{to}; {name} <= {from}; {name}++"),
        _ => format!("{to} + 1; {name} <= {from}; {name}++"),
    };
    let range = node.start_byte()..node.start_byte() + found[0].len();
    editor.splice(node, range, format!("for ({declared}{name} = {turned})"), Kind::Expression);
}
