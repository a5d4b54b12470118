//! A module's functions and classes, with what their annotations and defaults say of the types.

use std::collections::BTreeMap;

use crate::calls::{Function, Openness, Parameter, Role, Type, Value, script};
use crate::edits::syntax::{self, Node};
use crate::language::driver::{generic, outer_parts, squeezed};
use crate::submission::sources::SourceFile;

const WHOLE: Type = Type::Int { low: i128::MIN, high: i128::MAX };
/// What a class may define for its own convenience.
const INCIDENTAL: &[&str] =
    &["__str__", "__repr__", "__eq__", "__ne__", "__lt__", "__gt__", "__le__", "__ge__"];
const NEVER_CALLED: &[&str] = &[
    "main",
    "__hash__",
    "__new__",
    "__del__",
    "__post_init__",
    "__dict__",
    "__getattr__",
    "__setattr__",
];

struct Module<'a> {
    file: &'a SourceFile,
    classes: BTreeMap<&'a str, Node<'a>>,
}

pub fn functions(file: &SourceFile) -> Vec<Function> {
    let Some(tree) = syntax::parse_start(&super::super::slips::IDIOM, &file.text) else {
        return Vec::new();
    };
    let top = definitions(tree.root_node());
    let classes = top.iter().filter(|node| node.kind() == "class_definition");
    let module = Module {
        file,
        classes: classes.map(|it| (syntax::field(*it, "name", &file.text), *it)).collect(),
    };
    let of = |node: Node| match node.kind() {
        "class_definition" => module.class(node),
        _ => Vec::from_iter(module.function(node, "")),
    };
    top.into_iter().flat_map(of).collect()
}

fn definitions(block: Node<'_>) -> Vec<Node<'_>> {
    let all = syntax::parts(block)
        .into_iter()
        .map(|it| it.child_by_field_name("definition").unwrap_or(it));
    all.filter(|node| matches!(node.kind(), "function_definition" | "class_definition")).collect()
}

/// The nodes of a function's own body, without those of the functions within it.
fn own_nodes(function: Node<'_>) -> Vec<Node<'_>> {
    let (mut nodes, mut read) = (Vec::from_iter(function.child_by_field_name("body")), 0);
    while let Some(&node) = nodes.get(read) {
        nodes.extend(
            syntax::parts(node)
                .into_iter()
                .filter(|it| !syntax::is_function(*it) && it.kind() != "lambda"),
        );
        read += 1;
    }
    nodes
}

impl<'a> Module<'a> {
    fn field(&self, node: Node, field: &str) -> &'a str {
        syntax::field(node, field, &self.file.text)
    }

    fn decorators(&self, node: Node) -> &'a str {
        let above = node.parent().filter(|it| it.kind() == "decorated_definition");
        above
            .and_then(|it| self.file.text.get(it.start_byte()..node.start_byte()))
            .unwrap_or_default()
    }

    /// The class, and then those of this file that it derives from.
    fn lineage(&self, class: Node<'a>) -> Vec<Node<'a>> {
        let base = |class: &Node<'a>| {
            let bases = self
                .field(*class, "superclasses")
                .split(|c: char| !c.is_alphanumeric() && c != '_');
            bases.filter_map(|name| self.classes.get(name).copied()).find(|base| base != class)
        };
        std::iter::successors(Some(class), base).take(8).collect()
    }

    /// What a class's body assigns or annotates.
    fn variables(&self, class: Node<'a>) -> Vec<Node<'a>> {
        let statements = class.child_by_field_name("body").map(syntax::parts).unwrap_or_default();
        statements
            .into_iter()
            .filter_map(|it| it.child(0))
            .filter(|it| it.kind() == "assignment")
            .collect()
    }

    fn class(&self, class: Node<'a>) -> Vec<Function> {
        let (name, lineage) = (self.field(class, "name"), self.lineage(class));
        let bases = self.field(lineage[lineage.len() - 1], "superclasses");
        if name.starts_with('_')
            || ["Error", "Exception", "Enum"].iter().any(|it| bases.contains(it))
        {
            return Vec::new();
        }
        let methods =
            lineage.iter().filter_map(|it| it.child_by_field_name("body")).flat_map(definitions);
        let methods = Vec::from_iter(methods.filter(|it| syntax::is_function(*it)));
        let assigned =
            methods.iter().flat_map(|it| own_nodes(*it)).filter(|it| it.kind() == "assignment");
        let attributes = assigned.filter_map(|it| self.field(it, "left").strip_prefix("self."));
        let variables = self.variables(class);
        let attributes = attributes.chain(variables.iter().map(|it| self.field(*it, "left")));
        let attributes =
            attributes.filter(|it| !it.starts_with('_') && !it.contains(['.', '[', ',']));
        let mut all =
            Vec::from_iter(methods.iter().filter_map(|method| self.function(*method, name)));
        all.extend(attributes.map(|attribute| Function {
            openness: Openness::Unlikely,
            signature: format!("{attribute}(self)"),
            ..Function::new(Role::Field, name, attribute)
        }));
        let is_data = self.decorators(class).contains("dataclass") || bases.contains("NamedTuple");
        let fields = variables.iter().filter(|it| is_data && !self.field(**it, "type").is_empty());
        let fields = fields
            .map(|it| self.parameter(["left", "type", "right"].map(|part| self.field(*it, part))));
        let (parameters, written): (_, Vec<_>) = fields.unzip();
        let signature =
            format!("__init__({}) -> None", [vec!["self".into()], written].concat().join(", "));
        all.push(Function {
            parameters,
            signature,
            ..Function::new(Role::Constructor, name, name)
        });
        let mut seen = std::collections::HashSet::new();
        all.retain(|function| seen.insert(function.name.clone()));
        all.sort_by_key(|function| function.role != Role::Constructor);
        let place =
            |it| Function { file: Some(self.file.path.clone()), spelling: name.into(), ..it };
        all.into_iter().map(place).collect()
    }

    fn function(&self, node: Node, owner: &str) -> Option<Function> {
        let (name, decorators) = (self.field(node, "name"), self.decorators(node));
        let is_special = !owner.is_empty() && name.starts_with("__") && name.ends_with("__");
        ((is_special || !name.starts_with('_')) && !NEVER_CALLED.contains(&name)).then_some(())?;
        let role = match name {
            _ if owner.is_empty()
                || decorators.contains("staticmethod")
                || decorators.contains("classmethod") =>
            {
                Role::Function
            }
            "__init__" => Role::Constructor,
            _ if decorators.contains("property") || decorators.contains(".setter") => Role::Field,
            _ => Role::Method,
        };
        let has_self = !owner.is_empty() && !decorators.contains("staticmethod");
        let listed = syntax::parts(node.child_by_field_name("parameters")?)
            .into_iter()
            .skip(usize::from(has_self));
        let listed = listed.map(|it| {
            let name = it
                .child_by_field_name("name")
                .or(it.named_child(0).filter(|_| it.kind() == "typed_parameter"));
            self.parameter([
                syntax::text(name.unwrap_or(it), &self.file.text),
                self.field(it, "type"),
                self.field(it, "value"),
            ])
        });
        let (mut parameters, mut written): (Vec<Parameter>, Vec<String>) = listed.unzip();
        parameters.retain(|it| !it.name.starts_with(['*', '/']));
        written.splice(..0, (role != Role::Function).then(|| "self".into()));
        let body = own_nodes(node);
        let gives = |it: &Node| {
            let value = it.named_child(0).filter(|it| it.kind() != "none");
            it.kind() == "yield" || it.kind() == "return_statement" && value.is_some()
        };
        let is_unwritten = body.get(1).is_some_and(|it| it.kind() == "raise_statement");
        let declared = match self.field(node, "return_type") {
            "" if !body.iter().any(gives) && !is_unwritten => "None",
            declared => declared,
        };
        let arrow =
            if declared.is_empty() { String::new() } else { format!(" -> {}", squeezed(declared)) };
        let function =
            Function::new(role, owner, if role == Role::Constructor { owner } else { name });
        Some(Function {
            parameters,
            returns: match declared {
                _ if role == Role::Constructor => function.returns.clone(),
                "None" => Type::Nothing,
                "Self" => Type::Handle(owner.into()),
                // What cannot be passed in may still be a value when it comes out.
                _ => Some(self.kind(declared, 0))
                    .filter(|it| it.obstacle().is_none())
                    .unwrap_or(Type::Any),
            },
            openness: if INCIDENTAL.contains(&name) {
                Openness::Unlikely
            } else {
                Openness::Likely
            },
            signature: format!("{name}({}){arrow}", written.join(", ")),
            file: Some(self.file.path.clone()),
            ..function
        })
    }

    /// Also as a stub has it.
    fn parameter(&self, [name, declared, default]: [&str; 3]) -> (Parameter, String) {
        let script = script::parse(&format!("f({})", squeezed(default))).unwrap_or_default();
        let value = script.first().and_then(|it| it.values().next());
        let value =
            value.filter(|it| !it.parts().iter().any(|part| matches!(part, Value::Name(_))));
        let kind = match value {
            Some(Value::Bool(_)) if declared.is_empty() => Type::Bool,
            _ => self.kind(declared, 0),
        };
        let mut written = name.to_owned();
        written.extend((!declared.is_empty()).then(|| format!(": {}", squeezed(declared))));
        written
            .extend((!default.is_empty()).then(|| format!("={}", value.unwrap_or(&Value::None))));
        let is_optional = !default.is_empty();
        (
            Parameter {
                name: name.into(),
                kind,
                spelling: String::new(),
                is_changeable: true,
                is_optional,
            },
            written,
        )
    }

    fn kind(&self, declared: &str, depth: usize) -> Type {
        let declared = declared.trim_matches(['"', '\'', ' ']);
        let (head, arguments) = generic(declared);
        let of = |text: &str| if depth < 8 { self.kind(text, depth + 1) } else { Type::Any };
        let inner = |at: usize| Box::new(arguments.get(at).map_or(Type::Any, |it| of(it)));
        let mut choices =
            if head == "Union" { arguments.clone() } else { outer_parts(declared, '|') };
        if choices.len() > 1 {
            let is_optional = choices.extract_if(.., |it| *it == "None").count() > 0;
            let first = of(choices.first().unwrap_or(&""));
            return if is_optional { Type::Optional(first.into()) } else { first };
        }
        match &*head.to_lowercase() {
            _ if self.classes.contains_key(head) => self.own_type(head),
            "int" => WHOLE,
            "float" => Type::Float { is_single: false },
            "bool" => Type::Bool,
            "str" => Type::Text,
            "list" | "sequence" | "iterable" | "collection" | "mutablesequence" => {
                Type::List(inner(0))
            }
            "set" | "frozenset" | "abstractset" => Type::Set(inner(0)),
            "dict" | "mapping" | "mutablemapping" => Type::Dict(inner(0), inner(1)),
            "tuple" if arguments.is_empty() || arguments.contains(&"...") => {
                Type::Tuple(vec![*inner(0); 3])
            }
            "tuple" => Type::Tuple(arguments.iter().map(|it| of(it)).collect()),
            "optional" => Type::Optional(inner(0)),
            "literal" if arguments.iter().all(|it| it.starts_with(['"', '\''])) => {
                let names =
                    arguments.iter().map(|it| it.trim_matches(['"', '\'']).into()).collect();
                Type::Enum { scope: String::new(), names }
            }
            "callable" | "iterator" | "generator" | "complex" | "textio" | "path" => {
                Type::Unpassable(declared.into())
            }
            _ => Type::Any,
        }
    }

    fn own_type(&self, class: &str) -> Type {
        match self.field(self.classes[class], "superclasses") {
            bases if bases.contains("Enum") => Type::Unpassable(class.into()),
            bases if bases.contains("NamedTuple") || bases.contains("TypedDict") => Type::Any,
            _ => Type::Handle(class.into()),
        }
    }
}
