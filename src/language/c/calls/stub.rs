//! A file of the reference with its signatures, the types that those need, and nothing else.

use std::collections::HashSet;

use super::read::{self, Item};
use super::types::Declarator;
use crate::calls::{Function, Role, Type};
use crate::edits::syntax::Node;
use crate::language::driver::squeezed;
use crate::language::is_header;
use crate::submission::sources::SourceFile;
use crate::text::identifiers;

pub fn of(file: &SourceFile, functions: &[Function]) -> String {
    let Some(tree) = read::parse(file) else { return String::new() };
    let items = read::items(&tree, file);
    let signatures = Vec::from_iter(functions.iter().map(|it| &*it.signature)).join(" ");
    let opaque = functions
        .iter()
        .flat_map(Function::types)
        .filter(|it| it.is_opaque())
        .filter_map(Type::class);
    let stub = Stub { functions, opaque: opaque.collect(), is_header: is_header(&file.path) };
    // Each type comes before its uses, so going backwards finds all that are needed.
    let (mut needed, mut parts) = (signatures, Vec::new());
    for item in items.iter().rev() {
        let Some(text) = stub.part(item, &identifiers(&needed)) else { continue };
        needed += &text;
        let template = item.node.parent().filter(|it| it.kind() == "template_declaration");
        let template = template.map(|it| item.between(it.start_byte(), item.node.start_byte()));
        let text = template.unwrap_or_default() + text.trim_end() + "\n";
        parts.push(match item.namespace.trim_end_matches("::") {
            "" => text,
            namespace => format!("namespace {namespace} {{\n{text}}}\n"),
        });
    }
    parts.extend(stub.is_header.then(|| "#pragma once\n".into()));
    let gap = |text: &str| if text.starts_with('#') { "" } else { "\n" };
    String::from_iter(parts.iter().rev().flat_map(|text| [gap(text), text])).trim_start().into()
}

struct Stub<'a> {
    functions: &'a [Function],
    /// The classes whose insides are the solution's own.
    opaque: HashSet<&'a str>,
    is_header: bool,
}

impl Stub<'_> {
    fn part(&self, item: &Item, needed: &HashSet<&str>) -> Option<String> {
        let (node, whole) = (item.node, item.between(item.node.start_byte(), item.node.end_byte()));
        let (name, declarator) =
            (item.field(node, "name"), Declarator::of(node.child_by_field_name("declarator")));
        let declared = declarator.name.map_or(name, |it| item.text(it));
        match (node.kind(), item.defined_type()) {
            ("preproc_include" | "using_declaration", _) => Some(whole),
            // A header's constants are there for students, unlike its guard.
            ("preproc_def", _) => (needed.contains(name)
                || self.is_header && !item.field(node, "value").is_empty())
            .then_some(whole),
            ("function_definition" | "declaration", None) if declarator.parameters.is_some() => {
                self.function(item, node, "")
            }
            (_, Some(body)) => {
                let tag = item.field(body, "name");
                let is_named = needed.contains(tag) || needed.contains(declared);
                let alias = node
                    .child_by_field_name("declarator")
                    .map(|it| item.text(it))
                    .filter(|_| node.kind() == "type_definition");
                match alias {
                    _ if self
                        .functions
                        .iter()
                        .any(|it| it.owner == tag && !it.signature.is_empty()) =>
                    {
                        Some(self.class(item, body))
                    }
                    _ if !is_named => None,
                    Some(alias) if self.is_opaque(tag) || self.is_opaque(declared) => {
                        Some(format!(
                            "typedef struct {} {alias};",
                            if tag.is_empty() { declared } else { tag }
                        ))
                    }
                    None if self.is_opaque(tag) => Some(format!("struct {tag};")),
                    Some(_) => Some(whole),
                    None => Some(item.between(body.start_byte(), body.end_byte()) + ";"),
                }
            }
            ("type_definition" | "alias_declaration", None) => {
                needed.contains(declared).then_some(whole)
            }
            _ => None,
        }
    }

    fn is_opaque(&self, name: &str) -> bool {
        self.opaque.contains(name) || self.opaque.contains(&*format!("struct {name}"))
    }

    /// `owner` is the class that it stands in.
    fn function(&self, item: &Item, node: Node, owner: &str) -> Option<String> {
        let declarator = node.child_by_field_name("declarator")?;
        let named = item.text(Declarator::of(Some(declarator)).name?);
        let name = named.rsplit("::").next()?;
        let is_it = |it: &&Function| {
            it.name == name && (it.owner == owner || named.starts_with(&it.owner) && named != name)
        };
        let function = self.functions.iter().find(is_it)?;
        let head = squeezed(&item.between(node.start_byte(), declarator.end_byte()));
        let is_silent = function.returns == Type::Nothing || function.role == Role::Constructor;
        Some(match node.kind() {
            "function_definition" if is_silent => format!("{head} {{\n}}"),
            "function_definition" => format!("{head} {{\n    __builtin_abort();\n}}"),
            _ => format!("{head};"),
        })
    }

    fn class(&self, item: &Item, class: Node) -> String {
        let name = item.field(class, "name");
        let members =
            read::public_members(class).into_iter().filter_map(|it| self.function(item, it, name));
        let lines = Vec::from_iter(members).join("\n").replace('\n', "\n    ");
        format!("class {name} {{\npublic:\n    {lines}\n}};")
    }
}
