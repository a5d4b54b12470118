//! The functions and classes that C and C++ files declare.

use std::collections::HashMap;

use super::types::{Declarator, Types, has_rows};
use crate::calls::{Function, Openness, Role, Type};
use crate::edits::syntax::{self, Node, Tree};
use crate::language::driver::squeezed;
use crate::language::is_header;
use crate::submission::sources::SourceFile;

/// A declaration outside any class or function.
#[derive(Clone)]
pub struct Item<'a> {
    pub node: Node<'a>,
    pub file: &'a SourceFile,
    /// As in `shapes::`.
    pub namespace: String,
    /// The parameters of the template that it is.
    pub variables: Vec<&'a str>,
}

pub fn parse(file: &SourceFile) -> Option<Tree> {
    syntax::parse_start(file.language.profile().idiom?, &file.text)
}

pub fn items<'a>(tree: &'a Tree, file: &'a SourceFile) -> Vec<Item<'a>> {
    let top =
        Item { node: tree.root_node(), file, namespace: String::new(), variables: Vec::new() };
    let (mut waiting, mut items) = (vec![top], Vec::new());
    while let Some(mut item) = waiting.pop() {
        match item.node.kind() {
            "namespace_definition" => {
                item.namespace += &format!("{}::", item.field(item.node, "name"))
            }
            "template_declaration" => {
                let listed = item
                    .node
                    .child_by_field_name("parameters")
                    .map(syntax::parts)
                    .unwrap_or_default();
                item.variables = listed
                    .iter()
                    .filter_map(|it| it.named_child(0))
                    .map(|it| item.text(it))
                    .collect();
            }
            "translation_unit"
            | "declaration_list"
            | "linkage_specification"
            | "preproc_ifdef"
            | "preproc_if"
            | "preproc_else"
            | "ERROR" => {}
            _ => {
                items.push(item);
                continue;
            }
        }
        waiting.extend(
            syntax::parts(item.node).into_iter().rev().map(|node| Item { node, ..item.clone() }),
        );
    }
    items
}

impl<'a> Item<'a> {
    pub fn text(&self, node: Node) -> &'a str {
        syntax::text(node, &self.file.text)
    }

    pub fn field(&self, node: Node, field: &str) -> &'a str {
        syntax::field(node, field, &self.file.text)
    }

    /// The struct, class or enum that it gives a body.
    pub fn defined_type(&self) -> Option<Node<'a>> {
        let own = self.node.child_by_field_name("type").unwrap_or(self.node);
        Some(own).filter(|it| {
            it.kind().ends_with("_specifier") && it.child_by_field_name("body").is_some()
        })
    }

    /// Without comments.
    pub fn between(&self, from: usize, to: usize) -> String {
        let text = self.file.text.get(from..to).unwrap_or_default();
        crate::text::pattern!(r"(?s)[ \t]*(?:/\*.*?\*/|//[^\n]*)").replace_all(text, "").into()
    }
}

/// The members of a class that others may use.
pub fn public_members(class: Node<'_>) -> Vec<Node<'_>> {
    let mut is_public = class.kind() != "class_specifier";
    let mut members = class.child_by_field_name("body").map(syntax::parts).unwrap_or_default();
    members.retain(|member| {
        let access = member.child(0).filter(|_| member.kind() == "access_specifier");
        is_public = access.map_or(is_public, |it| it.kind() == "public");
        is_public
    });
    members
}

pub fn functions(files: &[&SourceFile]) -> Vec<Function> {
    let trees = Vec::from_iter(files.iter().filter_map(|file| Some((parse(file)?, *file))));
    let items = Vec::from_iter(trees.iter().flat_map(|(tree, file)| items(tree, file)));
    let types = Types::new(&items);
    let mut all = Vec::new();
    for item in &items {
        all.extend(function(&types, item, item.node, None));
        let Some(class) = item.defined_type() else { continue };
        let members = public_members(class).into_iter();
        let own = Vec::from_iter(
            members.filter_map(|member| function(&types, item, member, Some(class))),
        );
        if let Some(first) =
            own.first().filter(|_| own.iter().all(|it| it.role != Role::Constructor))
        {
            let (spelling, openness, file) =
                (first.spelling.clone(), first.openness, first.file.clone());
            all.push(Function {
                spelling,
                openness,
                file,
                ..Function::new(Role::Constructor, &first.owner, &first.owner)
            });
        }
        all.extend(own);
    }
    merged(all)
}

/// Each function once, as it is first declared and where it is defined.
fn merged(all: Vec<Function>) -> Vec<Function> {
    let (mut merged, mut places) = (Vec::<Function>::new(), HashMap::new());
    // A definition outside its class says nothing of who may call it.
    let (outside, within): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|it| it.openness == Openness::Unlikely);
    for function in within.into_iter().chain(outside) {
        let kinds = format!("{:?}", Vec::from_iter(function.parameters.iter().map(|it| &it.kind)));
        let at = *places
            .entry((function.owner.clone(), function.name.clone(), kinds))
            .or_insert(merged.len());
        let Some(known) = merged.get_mut(at) else {
            merged.push(function);
            continue;
        };
        known.openness = known.openness.max(function.openness);
        known.file = known.file.take().or(function.file);
        for (own, other) in
            known.parameters.iter_mut().zip(function.parameters).filter(|it| it.0.name.is_empty())
        {
            own.name = other.name;
        }
    }
    let has_header = merged.iter().any(|it| it.openness == Openness::Declared);
    for function in merged.iter_mut().filter(|it| has_header && it.openness == Openness::Likely) {
        function.openness = Openness::Unlikely;
    }
    merged
}

fn function(types: &Types, item: &Item, node: Node, class: Option<Node>) -> Option<Function> {
    matches!(node.kind(), "function_definition" | "declaration" | "field_declaration")
        .then_some(())?;
    let declarator = Declarator::of(node.child_by_field_name("declarator"));
    let (list, named) =
        (declarator.parameters.filter(|_| !declarator.is_odd)?, item.text(declarator.name?));
    let (scope, name) = named.rsplit_once("::").unwrap_or(("", named));
    let owner = class
        .map_or(scope.split('<').next()?.rsplit("::").next()?, |class| item.field(class, "name"));
    let owner = if class.is_some() || scope.starts_with(char::is_uppercase) || types.knows(owner) {
        owner
    } else {
        ""
    };
    let has = |word: &str| syntax::parts(node).iter().any(|it| item.text(*it) == word);
    let is_name =
        name.chars().all(|c| c.is_alphanumeric() || c == '_') && !["main", ""].contains(&name);
    is_name.then_some(())?;
    let role = match has("static") {
        _ if name == owner => Role::Constructor,
        false if !owner.is_empty() => Role::Method,
        _ => Role::Function,
    };
    let listed = syntax::parts(list).into_iter().filter(|it| item.text(*it) != "void");
    let (function, end) =
        (Function::new(role, owner, name), node.child_by_field_name("declarator")?.end_byte());
    let arguments = if item.variables.is_empty() {
        String::new()
    } else {
        format!("<{}>", vec!["int"; item.variables.len()].join(", "))
    };
    Some(counted(Function {
        parameters: listed.map(|it| types.parameter(item, it)).collect(),
        returns: if role == Role::Constructor {
            function.returns.clone()
        } else {
            types.result(item, node, &declarator)
        },
        openness: match is_header(&item.file.path) {
            _ if class.is_none() && (!owner.is_empty() || has("static")) => Openness::Unlikely,
            true => Openness::Declared,
            false => Openness::Likely,
        },
        signature: squeezed(&item.between(node.start_byte(), end)),
        spelling: match owner {
            "" => format!("{}{named}", item.namespace),
            _ => format!("{}{owner}{arguments}", item.namespace),
        },
        file: (node.kind() == "function_definition").then(|| item.file.path.clone()),
        ..function
    }))
}

/// A pointer that is returned leads to as many items as a parameter is told, or to one record.
fn counted(function: Function) -> Function {
    let Type::Pointer(item) = &function.returns else { return function };
    let is_known = **item == Type::Char
        || item.class().is_some() && !matches!(**item, Type::Pointer(_))
        || super::count_place(&function).is_some() && !has_rows(&function.returns);
    let unknown = || Type::Unpassable("a pointer to items whose number it does not tell".into());
    if is_known { function } else { Function { returns: unknown(), ..function } }
}
