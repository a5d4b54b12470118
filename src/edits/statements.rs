//! Edits to whole statements and declarations.

use super::names::Names;
use super::syntax::{self, Node};
use super::{Editor, Idiom, Kind};

pub(super) fn propose<'a>(editor: &mut Editor<'a>, names: &Names<'a>, node: Node) {
    let Idiom { idle_statement: nothing, statement_end: end, long, .. } = *editor.idiom;
    let (text, above) = (editor.text(node), node.parent());
    match node.kind() {
        "if_statement" => missing_else(editor, node),
        // A stray semicolon after a test.
        "expression_statement" | ";"
            if text == ";"
                && (syntax::is_field(node, "body") || syntax::is_field(node, "consequence")) =>
        {
            editor.replace(node, "", Kind::Statement);
        }
        "expression_statement" if !node.named_child(0).is_some_and(syntax::is_string) => {
            editor.replace(node, nothing, Kind::Statement);
            if syntax::ancestors(node).any(syntax::is_loop) && node.next_named_sibling().is_none() {
                let stop = if end.is_empty() {
                    format!("{text}; break")
                } else {
                    format!("{text} break;")
                };
                let is_in_block =
                    above.is_some_and(|it| ["block", "compound_statement"].contains(&it.kind()));
                is_in_block.then(|| editor.replace(node, stop, Kind::Statement));
            }
            // The result of a recursive call is lost.
            let called = node.named_child(0).and_then(syntax::callee).map(|name| editor.text(name));
            let own = syntax::ancestors(node).find(|above| syntax::is_function(*above));
            if called.is_some()
                && called == own.and_then(syntax::function_name).map(|name| editor.text(name))
            {
                editor.replace(node, format!("return {text}"), Kind::Statement);
            }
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
            // A search that stops at its first match, where it should remember it and go on.
            if let Some(value) = node.named_child(0).filter(|_| node.kind() == "return_statement") {
                let function = syntax::ancestors(node).find(|above| syntax::is_function(*above));
                let last = function.and_then(|it| {
                    syntax::descendants(it).filter(|it| it.kind() == "return_statement").last()
                });
                let result = last.and_then(|it| it.named_child(0)).filter(|it| names.is_read(*it));
                for result in result.into_iter().filter(|it| names.would_be_known(*it, node)) {
                    let kept = format!("{} = {}{end}", editor.text(result), editor.text(value));
                    editor.replace(node, kept, Kind::Statement);
                }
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
            let wider = match text {
                "int" if above.is_some_and(|above| is_counter(editor, above)) => &[long][..],
                "int" => &[long, "float", "double"],
                "float" => &["double", "int"],
                "char" if above.is_some_and(|above| !editor.text(above).contains(['[', '*'])) => {
                    &["int"]
                }
                _ => &[],
            };
            wider.iter().for_each(|wider| editor.replace(node, *wider, Kind::Type));
        }
        _ => {}
    }
}

/// A test that should be made only if those of the statement before it fail.
fn missing_else(editor: &mut Editor, test: Node) {
    let mut earlier = std::iter::successors(test.prev_named_sibling(), Node::prev_named_sibling);
    let before = earlier.find(|it| !it.is_extra()).filter(|it| it.kind() == "if_statement");
    if let Some(keyword) = test.child(0).filter(|_| before.is_some_and(lacks_else)) {
        editor.replace(keyword, editor.idiom.else_if, Kind::Statement);
    }
}

/// Whether a chain of tests may take none of its branches.
fn lacks_else(branch: Node) -> bool {
    let last = branch.children_by_field_name("alternative", &mut branch.walk()).last();
    let inner = |it: Node<'_>| match it.kind() {
        "else_clause" => syntax::parts(it).pop().is_some_and(lacks_else),
        _ => lacks_else(it),
    };
    syntax::condition(branch).is_some() && !syntax::is_loop(branch) && last.is_none_or(inner)
}

/// Whether one of its variables is an index or has a remainder taken, which only whole numbers can.
fn is_counter(editor: &Editor, declaration: Node) -> bool {
    let mut names = syntax::descendants(declaration).filter(|node| {
        node.kind() == "identifier"
            && (syntax::is_field(*node, "declarator") || syntax::is_field(*node, "name"))
    });
    names.any(|name| {
        editor.uses(name, declaration).flat_map(syntax::ancestors).any(|above| {
            syntax::is_field(above, "index")
                || syntax::is_field(above, "size")
                || above.child_by_field_name("operator").is_some_and(|sign| sign.kind() == "%")
        })
    })
}
