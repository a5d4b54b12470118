//! From C's and C++'s declarations to the types that scripts know.

use std::collections::HashMap;

use super::read::{Item, public_members};
use crate::calls::{Field, Parameter, Record, Type};
use crate::edits::syntax::{self, Node};
use crate::language::driver::{generic, squeezed};
use crate::language::is_header;
use crate::text::pattern;

const MOST_NESTING: usize = 6;
/// The spelling of a parameter that gets the address of a handle, as `struct node **head` does.
pub const ADDRESS: &str = "&";

/// What stands around a declared name.
#[derive(Default)]
pub struct Declarator<'a> {
    pub name: Option<Node<'a>>,
    /// From the base type outwards: whether each step makes an array, and not a pointer.
    steps: Vec<bool>,
    is_reference: bool,
    /// Of a function.
    pub parameters: Option<Node<'a>>,
    /// As a pointer to a function is.
    pub is_odd: bool,
}

impl<'a> Declarator<'a> {
    pub fn of(mut next: Option<Node<'a>>) -> Self {
        let mut found = Self::default();
        while let Some(node) = next {
            match node.kind().trim_start_matches("abstract_") {
                kind @ ("pointer_declarator" | "array_declarator") => {
                    found.is_odd |= found.parameters.is_some();
                    found.steps.push(kind == "array_declarator");
                }
                "reference_declarator" => found.is_reference = true,
                "function_declarator" => found.parameters = node.child_by_field_name("parameters"),
                "parenthesized_declarator" | "init_declarator" => {}
                _ => return Self { name: Some(node), ..found },
            }
            let has_no_field =
                node.kind().contains("reference") || node.kind().contains("parenthesized");
            next = node
                .child_by_field_name("declarator")
                .or(node.named_child(0).filter(|_| has_no_field));
        }
        found
    }

    fn around(&self, base: Type) -> Type {
        let step = |inner: Type, is_array: &bool| match inner {
            Type::Nothing => Type::Unpassable("void *".into()),
            _ if *is_array => Type::Array(inner.into()),
            _ => Type::Pointer(inner.into()),
        };
        self.steps.iter().fold(base, step)
    }
}

/// What the names of types stand for: a struct, class or enum with its body, or a typedef with one declarator.
pub struct Types<'a> {
    known: HashMap<String, (&'a Item<'a>, Node<'a>)>,
    has_header: bool,
}

impl<'a> Types<'a> {
    pub fn new(items: &'a [Item<'a>]) -> Self {
        let mut known = HashMap::new();
        for item in items {
            let (node, mut cursor) = (item.node, item.node.walk());
            if let Some(own) = item.defined_type() {
                let name = item.field(own, "name");
                known.insert(
                    format!("{} {name}", own.child(0).map_or("", |it| it.kind())),
                    (item, own),
                );
                known.entry(name.into()).or_insert((item, own));
            }
            known.extend(
                (node.kind() == "alias_declaration")
                    .then(|| (item.field(node, "name").into(), (item, node))),
            );
            for declarator in node
                .children_by_field_name("declarator", &mut cursor)
                .filter(|_| node.kind() == "type_definition")
            {
                let name = Declarator::of(Some(declarator)).name;
                known.extend(name.map(|name| (item.text(name).into(), (item, declarator))));
            }
        }
        Self { known, has_header: items.iter().any(|it| is_header(&it.file.path)) }
    }

    pub fn knows(&self, name: &str) -> bool {
        self.known.contains_key(name)
    }

    pub fn result(&self, item: &Item, function: Node, declarator: &Declarator) -> Type {
        declarator.around(self.named(item, item.field(function, "type"), &[]))
    }

    pub fn parameter(&self, item: &Item, node: Node) -> Parameter {
        let mut declarator = Declarator::of(node.child_by_field_name("declarator"));
        declarator.steps.last_mut().into_iter().for_each(|is_array| *is_array = false);
        let (base, whole) = (item.field(node, "type"), squeezed(item.text(node)));
        let kind = match declarator.around(self.named(item, base, &[])) {
            _ if declarator.parameters.is_some() || base.is_empty() => Type::Unpassable(whole),
            Type::Array(_) => Type::Unpassable(whole),
            kind => kind,
        };
        let (kind, is_address) = match kind {
            Type::Pointer(handle) if matches!(*handle, Type::Pointer(_)) && handle.is_opaque() => {
                (*handle, true)
            }
            kind => (kind, false),
        };
        let is_constant = syntax::parts(node).iter().any(|it| item.text(*it) == "const");
        let is_place = declarator.is_reference || matches!(kind, Type::Pointer(_));
        // The rows of an array of arrays lie end to end.
        let stars = if declarator.steps.contains(&true) { 1 } else { declarator.steps.len() };
        Parameter {
            name: declarator.name.map_or("", |name| item.text(name)).into(),
            kind,
            spelling: if is_address {
                ADDRESS.into()
            } else {
                self.spelled(item, base) + &"*".repeat(stars)
            },
            is_changeable: is_place && !is_constant,
            is_optional: node.child_by_field_name("default_value").is_some(),
        }
    }

    /// So that it means the same without the reference's includes and `using` lines.
    fn spelled(&self, item: &Item, base: &str) -> String {
        let word = |found: &regex::Captures| match (&found[1], self.known.get(&found[1])) {
            (name, _) if item.variables.contains(&name) => "int".into(),
            (name, Some((home, _))) => format!("{}{name}", home.namespace),
            ("bool", _) if item.file.language.name() == "C" => "_Bool".into(),
            ("ssize_t", _) => "__PTRDIFF_TYPE__".into(),
            (name, _) if pattern!(r"^(u?int(\d+|max|ptr|_\w+)|size|ptrdiff)_t$").is_match(name) => {
                format!("__{}YPE__", name.to_uppercase())
            }
            (name, _) if super::LIBRARY.iter().any(|it| it.0 == name) => format!("std::{name}"),
            (name, _) => name.to_owned(),
        };
        pattern!(r"(?:\w+::)*(\w+)").replace_all(&squeezed(base), word).into()
    }

    /// `above` are the types that are being read.
    fn named(&self, item: &Item, spelling: &str, above: &[usize]) -> Type {
        let spelling = squeezed(&spelling.replace("const ", ""));
        let (head, arguments) = generic(&spelling);
        let inner = |at: usize| {
            Box::new(self.named(item, arguments.get(at).unwrap_or(&"?"), &[above, &[0]].concat()))
        };
        match head {
            _ if above.len() > MOST_NESTING || spelling.ends_with('*') => {
                Type::Unpassable(spelling.clone())
            }
            _ if item.variables.contains(&head) => Type::integer(32, true),
            "void" => Type::Nothing,
            "bool" | "_Bool" => Type::Bool,
            "char" => Type::Char,
            "float" | "double" | "long double" => Type::Float { is_single: head == "float" },
            _ if self.knows(head) => self.own(self.known[head].0, self.known[head].1, head, above),
            "string" | "string_view" => Type::Text,
            "vector" | "list" | "deque" => Type::List(inner(0)),
            "set" | "unordered_set" => Type::Set(inner(0)),
            "map" | "unordered_map" => Type::Dict(inner(0), inner(1)),
            "pair" | "tuple" => Type::Tuple((0..arguments.len()).map(|at| *inner(at)).collect()),
            "optional" => Type::Optional(inner(0)),
            _ if head.starts_with("struct ") => Type::Handle(head.into()),
            _ => integer(head).unwrap_or_else(|| Type::Unpassable(spelling.clone())),
        }
    }

    fn own(&self, item: &Item, node: Node, name: &str, above: &[usize]) -> Type {
        let within = [above, &[node.id()]].concat();
        match node.kind() {
            "alias_declaration" => self.named(item, item.field(node, "type"), &within),
            "enum_specifier" => {
                let listed =
                    node.child_by_field_name("body").map(syntax::parts).unwrap_or_default();
                let is_scoped =
                    node.child(1).is_some_and(|it| ["class", "struct"].contains(&it.kind()));
                let scope = format!(
                    "{}{}",
                    item.namespace,
                    if is_scoped { format!("{name}::") } else { String::new() }
                );
                // A second name for a value, or their number, is the solution's own affair.
                let is_own = |it: &&Node| {
                    it.kind() == "enumerator"
                        && it
                            .child_by_field_name("value")
                            .is_none_or(|it| it.kind() != "identifier")
                };
                let names =
                    listed.iter().filter(is_own).map(|it| item.field(*it, "name").to_owned());
                Type::Enum {
                    scope,
                    names: names
                        .filter(|it| !pattern!(r"(?i)(^|_)(max|count|num)(_|$)").is_match(it))
                        .collect(),
                }
            }
            "struct_specifier" | "class_specifier" | "union_specifier" => {
                let tag = item.field(node, "name");
                let is_c = item.file.language.name() == "C";
                let name = if tag.is_empty() {
                    name.into()
                } else if is_c {
                    format!("struct {tag}")
                } else {
                    tag.into()
                };
                // What a header only names is the solution's own affair.
                let is_hidden = self.has_header && !is_header(&item.file.path);
                let is_open =
                    node.kind() == "struct_specifier" && !is_hidden && !above.contains(&node.id());
                let fields = is_open.then(|| self.fields(item, node, &within)).flatten();
                fields.map_or(Type::Handle(name.clone()), |fields| {
                    Type::Record(Record { name, fields })
                })
            }
            _ => {
                let declarator = Declarator::of(Some(node));
                let base = match item.defined_type() {
                    _ if declarator.parameters.is_some() => Type::Unpassable(name.into()),
                    Some(body) => self.own(item, body, name, above),
                    None => self.named(item, item.field(item.node, "type"), &within),
                };
                declarator.around(base)
            }
        }
    }

    /// None unless the struct is a plain value.
    fn fields(&self, item: &Item, class: Node, above: &[usize]) -> Option<Vec<Field>> {
        let mut fields = Vec::new();
        for member in public_members(class) {
            (member.kind() == "field_declaration").then_some(())?;
            for declarator in member.children_by_field_name("declarator", &mut member.walk()) {
                let declarator =
                    Some(Declarator::of(Some(declarator))).filter(|it| it.parameters.is_none())?;
                let kind = declarator.around(self.named(item, item.field(member, "type"), above));
                fields.push(Field { name: item.text(declarator.name?).into(), kind, count: None });
            }
        }
        let is_list = |it: &Field| matches!(&it.kind, Type::Pointer(inner) | Type::Array(inner) if **inner != Type::Char);
        let count = fields
            .iter()
            .position(|it| matches!(it.kind, Type::Int { .. }) && super::is_count(&it.name));
        if let (Some(count), 1) = (count, fields.iter().filter(|it| is_list(it)).count()) {
            let count = fields.remove(count).name;
            fields
                .iter_mut()
                .filter(|it| is_list(it))
                .for_each(|it| it.count = Some(count.clone()));
        }
        let is_value = |it: &Field| {
            it.kind.obstacle().is_none()
                && !it.kind.is_opaque()
                && !has_rows(&it.kind)
                && (it.count.is_some() || !is_list(it) || matches!(it.kind, Type::Array(_)))
        };
        (!fields.is_empty() && fields.iter().all(is_value)).then_some(fields)
    }
}

/// Whether it leads to rows of numbers, whose length nothing tells.
pub fn has_rows(kind: &Type) -> bool {
    let is_row = |it: &&Type| matches!(it, Type::Pointer(cell) if **cell != Type::Char && cell.class().is_none());
    matches!(kind, Type::Pointer(_) | Type::Array(_)) && kind.inner().iter().any(is_row)
}

fn integer(spelling: &str) -> Option<Type> {
    if let Some(found) = pattern!(r"^(u?)int(?:_\w+?)?(8|16|32|64)_t$").captures(spelling) {
        return Some(Type::integer(found[2].parse().ok()?, found[1].is_empty()));
    }
    let is_integer =
        pattern!(r"^((un)?signed|short|long|int|char|s?size_t|ptrdiff_t|u?int(max|ptr)_t| )+$")
            .is_match(spelling);
    let bits = [("char", 8), ("short", 16), ("long", 64), ("_t", 64)]
        .into_iter()
        .find(|it| spelling.contains(it.0));
    let is_signed =
        !spelling.contains("unsigned") && !spelling.starts_with(['u']) && spelling != "size_t";
    is_integer.then(|| Type::integer(bits.map_or(32, |it| it.1), is_signed))
}
