//! Rewrites sources so that a probe learns of each step, and so that one build holds many
//! edits, of which the probe switches one on. Without edits, every line keeps its number.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::code::{Code, Place};
use super::probe::Step;
use crate::edits::Edit;
use crate::edits::syntax::{self, Node};
use crate::language::{Rewriting, Tracing};

/// With its number and `*/`, it starts the lines of an edit. The number 0 ends them.
pub const MARK: &str = "/*edit ";

#[rustfmt::skip]
const LISTS: &[&str] = &[
    "compound_statement", "block", "constructor_body", "case_statement", "switch_block_statement_group",
];

/// An edit under its number, which is not 0, and with its file.
pub type Switched<'a> = (usize, usize, &'a Edit);

struct Wrap {
    range: Range<usize>,
    before: String,
    after: String,
}

/// What is written once for each of its edits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Host {
    Statement,
    Test,
    Value,
    /// A block, where a chain of choices would hide which of them has the wrong type.
    Initial,
}

/// The files that change, by their index.
pub fn texts(code: &Code, edits: &[Switched]) -> Vec<(usize, String)> {
    let Tracing::Rewritten(how) = code.tracing() else { return Vec::new() };
    let text = |file: usize| {
        let mut wraps =
            Vec::from_iter(code.nodes(file).flat_map(|node| steps(code, how, file, node)));
        wraps.extend(switches(code, how, file, edits));
        (file, wrapped(&code.files[file].text, wraps))
    };
    (0..code.files.len()).map(text).collect()
}

fn wrapped(text: &str, mut wraps: Vec<Wrap>) -> String {
    wraps.sort_by_key(|wrap| (wrap.range.start, Reverse(wrap.range.end)));
    let mut pieces = Vec::new();
    for (depth, wrap) in (1_isize..).zip(&wraps) {
        pieces.extend([
            (wrap.range.start, depth, &wrap.before),
            (wrap.range.end, -depth, &wrap.after),
        ]);
    }
    pieces.sort();
    let (mut result, mut copied) = (String::new(), 0);
    for (at, _, piece) in pieces {
        result.extend([&text[copied..at], piece]);
        copied = at;
    }
    result + &text[copied..]
}

fn is_statement(node: Node) -> bool {
    let kind = node.kind();
    let is_bare_switch = kind == "switch_expression"
        && node.parent().is_some_and(|above| LISTS.contains(&above.kind()));
    (kind.ends_with("_statement") || kind == "for_range_loop" || is_bare_switch)
        && !LISTS.contains(&kind)
}

fn is_declaration(node: Node) -> bool {
    matches!(node.kind(), "declaration" | "local_variable_declaration")
}

/// Whether it is code that runs, and was understood. A macro can confuse the parser.
fn is_open(code: &Code, file: usize, node: Node) -> bool {
    let is_constant = |function: Node| {
        let head = code.text(file, function).split('(').next().unwrap_or("");
        head.contains("constexpr") || head.contains("consteval")
    };
    !node.prev_sibling().is_some_and(|before| before.has_error())
        && syntax::ancestors(node).any(|above| LISTS.contains(&above.kind()))
        && !syntax::ancestors(node)
            .any(|it| it.is_error() || syntax::is_function(it) && is_constant(it))
}

fn steps(code: &Code, how: &Rewriting, file: usize, node: Node) -> Vec<Wrap> {
    let step = |node: Node, branch: usize| {
        let place = Place { file, line: syntax::line(node) };
        format!("{}({});", how.step, Step::new(place, branch).number())
    };
    let body = node.child_by_field_name("body");
    if syntax::is_function(node) && node.kind() != "constructor_declaration" {
        let body = body.filter(|body| LISTS.contains(&body.kind()) && is_open(code, file, *body));
        let inside = body.map(|body| body.start_byte() + 1..body.end_byte() - 1);
        let inside = inside.filter(|inside| inside.start < inside.end);
        return Vec::from_iter(inside.map(|range| Wrap {
            range,
            before: step(node, 3),
            after: String::new(),
        }));
    }
    if !(is_statement(node) || is_declaration(node)) || !is_open(code, file, node) {
        return Vec::new();
    }
    let mut wraps = Vec::new();
    if node.parent().is_some_and(|above| LISTS.contains(&above.kind())) {
        wraps.push(Wrap { range: node.byte_range(), before: step(node, 0), after: String::new() });
    }
    let otherwise = node.child_by_field_name("alternative");
    let otherwise = otherwise
        .and_then(|it| if it.kind() == "else_clause" { syntax::parts(it).pop() } else { Some(it) });
    let then = node.child_by_field_name("consequence").or(body.filter(|_| syntax::is_loop(node)));
    for (branch, part) in [(1, then), (2, otherwise)] {
        let Some(part) = part.filter(|part| !part.has_error() && !part.byte_range().is_empty())
        else {
            continue;
        };
        let own = if LISTS.contains(&part.kind()) { String::new() } else { step(part, 0) };
        let after = match node.kind() == "if_statement" && otherwise.is_none() {
            true => format!("}}else{{{}}}", step(node, 2)),
            false => "}".into(),
        };
        wraps.push(Wrap {
            range: part.byte_range(),
            before: format!("{{{}{own}", step(node, branch)),
            after,
        });
    }
    wraps
}

/// Whether the edit can share a build with others.
pub fn can_switch(code: &Code, file: usize, edit: &Edit) -> bool {
    host(code, file, edit).is_some()
}

fn host(code: &Code, file: usize, edit: &Edit) -> Option<(Range<usize>, Host)> {
    let Tracing::Rewritten(how) = code.tracing() else { return None };
    let root = code.files[file].tree.as_ref()?.root_node();
    let edited = root.descendant_for_byte_range(edit.range.start, edit.range.end)?;
    // Without its stray semicolon, a test takes in the next statement, and an `else` joins two.
    (code.text(file, edited) != ";" && !edit.replacement.starts_with("else ")).then_some(())?;
    for node in syntax::ancestors(edited) {
        let above = node.parent()?;
        let is_value = syntax::is_field(node, "value");
        let host = if syntax::condition(above) == Some(node) {
            // A strict compiler knows that such a loop does not end.
            (code.text(file, node) != "true").then_some(Host::Test)?
        } else if is_value && above.kind().ends_with("_declarator") {
            let declared = code.text(file, above.parent()?);
            let is_fixed = ["static ", "constexpr ", "const int ", "final int "]
                .iter()
                .any(|it| declared.starts_with(it));
            // Such a field is computed at run time, wherever it stands.
            if above.parent()?.kind() == "field_declaration" && how.is_strict {
                let is_computed =
                    ["method_invocation", "object_creation_expression"].contains(&node.kind());
                return is_computed.then(|| (node.byte_range(), Host::Value));
            }
            let is_list = node.kind().ends_with("_list") || node.kind() == "array_initializer";
            let is_array = above
                .child_by_field_name("declarator")
                .is_some_and(|it| it.kind() == "array_declarator");
            let is_assignable =
                how.has_block_values && (!declared.starts_with("const ") || declared.contains('*'));
            (!is_fixed && !is_list && !is_array && !node.kind().starts_with("lambda"))
                .then_some(if is_assignable { Host::Initial } else { Host::Value })?
        } else if is_declaration(node) && !above.kind().starts_with("for_") {
            return None;
        } else if is_statement(node) {
            Host::Statement
        } else {
            continue;
        };
        return (!node.has_error() && is_open(code, file, node)).then(|| (node.byte_range(), host));
    }
    None
}

fn switches(code: &Code, how: &Rewriting, file: usize, edits: &[Switched]) -> Vec<Wrap> {
    let (text, chosen) = (&code.files[file].text, how.edit);
    let mut hosts: BTreeMap<(Host, usize, usize), String> = BTreeMap::new();
    for &(number, _, edit) in edits.iter().filter(|(_, own, _)| *own == file) {
        let Some((Range { start, end }, host)) = host(code, file, edit) else { continue };
        let edited =
            [&text[start..edit.range.start], &edit.replacement, &text[edit.range.end..end]]
                .concat();
        let choice = match host {
            Host::Statement => format!("if({chosen}=={number}){{{edited}}}else"),
            Host::Initial => format!("if({chosen}=={number})tritree_value=({edited});else"),
            Host::Test if !how.is_strict => format!("{chosen}=={number}?!!({edited}):"),
            Host::Test | Host::Value => format!("{chosen}=={number}?({edited}):"),
        };
        hosts
            .entry((host, start, end))
            .or_default()
            .push_str(&format!("\n{MARK}{number}*/{choice}"));
    }
    let wrap = |((host, start, end), choices): ((Host, usize, usize), String)| {
        let declared = text[..start].trim_end().trim_end_matches('=').trim_end();
        let name =
            declared.rsplit(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or("");
        let variable = format!("({{__typeof__({name}) tritree_value;");
        let (open, last, close) = match host {
            Host::Initial => (&*variable, "tritree_value=(", ");tritree_value;})"),
            Host::Statement => ("{", "{", "}}"),
            Host::Test if !how.is_strict => ("(", "!!(", "))"),
            Host::Test | Host::Value => ("(", "(", "))"),
        };
        Wrap {
            range: start..end,
            before: format!("{open}{choices}\n{MARK}0*/{last}"),
            after: close.into(),
        }
    };
    hosts.into_iter().map(wrap).collect()
}
