//! The constructors and methods that Java sources declare, with their types.

use std::collections::HashMap;

use super::super::outline::{Outline, is};
use super::super::slips::IDIOM;
use crate::calls::{Field, Function, Openness, Parameter, Record, Role, Type};
use crate::edits::syntax::{self, Node};
use crate::language::driver::{generic, squeezed};
use crate::submission::sources::SourceFile;
use crate::text::{identifiers, pattern};

const INCIDENTAL: &[&str] = &["toString", "equals", "compareTo", "clone"];
const NEVER_CALLED: &[&str] = &["main", "hashCode", "finalize"];

/// A class, an interface, an enum or a record.
#[derive(Clone)]
struct Declared<'a> {
    node: Node<'a>,
    file: &'a SourceFile,
    /// As the JVM knows it.
    full_name: String,
}

struct Types<'a>(HashMap<&'a str, Declared<'a>>);

fn is_type(node: &Node) -> bool {
    ["class", "interface", "enum", "record"]
        .iter()
        .any(|it| node.kind() == format!("{it}_declaration"))
}

fn members(class: Node<'_>) -> Vec<Node<'_>> {
    let own = class.child_by_field_name("body").map(syntax::parts).unwrap_or_default();
    let inner = own
        .iter()
        .filter(|it| it.kind() == "enum_body_declarations")
        .flat_map(|it| syntax::parts(*it));
    inner.chain(own.iter().copied()).collect()
}

/// All before the body, without annotations and comments.
fn head(node: Node, file: &SourceFile) -> String {
    let end = node.child_by_field_name("body").map_or(node.end_byte(), |body| body.start_byte());
    let text = file
        .language
        .inert()
        .replace_all(file.text.get(node.start_byte()..end).unwrap_or_default(), " ");
    squeezed(pattern!(r"@\w+(\([^)]*\))?").replace_all(&text, "").trim_end_matches(';'))
}

pub fn functions(files: &[&SourceFile]) -> Vec<Function> {
    let trees = Vec::from_iter(
        files.iter().filter_map(|file| Some((*file, syntax::parse_start(&IDIOM, &file.text)?))),
    );
    let mut all = Vec::new();
    for (file, tree) in &trees {
        let (outline, mut read) = (Outline::new(file), all.len());
        let name = |node: Node| syntax::field(node, "name", &file.text);
        let top = syntax::parts(tree.root_node()).into_iter().filter(is_type);
        all.extend(top.map(|node| Declared {
            node,
            file,
            full_name: outline.full_name(name(node)),
        }));
        while let Some(outer) = all.get(read).cloned() {
            let nested =
                members(outer.node).into_iter().filter(|it| is_type(it) && !is(*it, "private"));
            all.extend(nested.map(|node| Declared {
                node,
                file,
                full_name: format!("{}${}", outer.full_name, name(node)),
            }));
            read += 1;
        }
    }
    let types = Types(all.iter().rev().map(|it| (it.field(it.node, "name"), it.clone())).collect());
    all.iter().flat_map(|class| types.functions(class)).collect()
}

impl<'a> Declared<'a> {
    fn field(&self, node: Node, field: &str) -> &'a str {
        syntax::field(node, field, &self.file.text)
    }

    fn base(&self) -> &'a str {
        generic(self.field(self.node, "superclass").trim_start_matches("extends")).0
    }

    fn is_exception(&self) -> bool {
        ["Exception", "Error", "Throwable"].iter().any(|it| self.base().ends_with(it))
    }
}

impl Types<'_> {
    fn functions(&self, class: &Declared) -> Vec<Function> {
        let (owner, kind) = (class.field(class.node, "name"), class.node.kind());
        let lineage = std::iter::successors(Some(class), |it| self.0.get(it.base())).take(8);
        let own = lineage.enumerate().flat_map(|(height, holder)| {
            let is_inherited = move |it: &Node| height == 0 || it.kind() == "method_declaration";
            members(holder.node)
                .into_iter()
                .filter(is_inherited)
                .map(move |member| (holder, member))
        });
        let own =
            Vec::from_iter(own.filter(|_| !class.is_exception() && kind != "enum_declaration"));
        let mut all = Vec::from_iter(
            own.iter().filter_map(|(holder, member)| self.function(holder, *member, owner)),
        );
        let is_plain =
            kind == "class_declaration" && !is(class.node, "abstract") && !class.is_exception();
        if is_plain && !own.iter().any(|(_, it)| it.kind() == "constructor_declaration") {
            let signature = format!("public {owner}()");
            all.insert(0, Function { signature, ..Function::new(Role::Constructor, owner, owner) });
        }
        let mut seen = std::collections::HashSet::new();
        all.retain(|it| {
            seen.insert((
                it.name.clone(),
                Vec::from_iter(it.parameters.iter().map(|it| it.spelling.clone())),
            ))
        });
        let place = |it| Function {
            spelling: class.full_name.clone(),
            file: Some(class.file.path.clone()),
            ..it
        };
        all.into_iter().map(place).collect()
    }

    fn function(&self, class: &Declared, node: Node, owner: &str) -> Option<Function> {
        let role = match node.kind() {
            "constructor_declaration" => Role::Constructor,
            "method_declaration" if is(node, "static") => Role::Function,
            "method_declaration" => Role::Method,
            "field_declaration" if !is(node, "static") => Role::Field,
            _ => return None,
        };
        let name = class.field(node.child_by_field_name("declarator").unwrap_or(node), "name");
        (!is(node, "private") && !is(node, "protected") && !NEVER_CALLED.contains(&name))
            .then_some(())?;
        let variables = [class.node, node].map(|it| class.field(it, "type_parameters")).concat();
        let variables = Vec::from_iter(
            pattern!(r"[<,]\s*(\w+)").captures_iter(&variables).map(|it| it.extract::<1>().1[0]),
        );
        let listed = node.child_by_field_name("parameters").map(syntax::parts).unwrap_or_default();
        let function = Function::new(role, owner, name);
        Some(Function {
            parameters: listed
                .into_iter()
                .map(|it| self.parameter(class, it, &variables, 0))
                .collect(),
            returns: match role {
                Role::Constructor => function.returns.clone(),
                _ => self.kind(class.field(node, "type"), &variables, true, 0),
            },
            openness: match is(node, "public") {
                _ if INCIDENTAL.contains(&name) || role == Role::Field => Openness::Unlikely,
                true => Openness::Declared,
                false => Openness::Likely,
            },
            signature: head(node, class.file).split('=').next()?.trim().into(),
            ..function
        })
    }

    fn parameter(
        &self,
        class: &Declared,
        node: Node,
        variables: &[&str],
        depth: usize,
    ) -> Parameter {
        let text = head(node, class.file).replace("final ", "").replace("...", "[] ");
        let found = pattern!(r"^(.*?)\s*([\w$]+)\s*((?:\[\s*\])*)$").captures(&text);
        let [declared, name, brackets] = found.map_or([""; 3], |it| it.extract().1);
        let declared = format!("{declared}{brackets}").replace(" [", "[");
        let (item, depth_of_arrays) =
            (declared.trim_end_matches("[]"), declared.matches("[]").count());
        let erased = Some(generic(item).0).filter(|it| !variables.contains(it)).unwrap_or("Object");
        let kind = self.kind(&declared, variables, false, depth);
        let is_changeable =
            erased == "StringBuilder" || depth_of_arrays > 0 || !kind.inner().is_empty();
        let spelling =
            format!("{erased}{}", "[]".repeat(if item == declared { 0 } else { depth_of_arrays }));
        Parameter { name: name.into(), kind, spelling, is_changeable, is_optional: false }
    }

    fn kind(&self, declared: &str, variables: &[&str], is_result: bool, depth: usize) -> Type {
        let of = |text: &str| {
            if depth < 8 {
                self.kind(text, variables, is_result, depth + 1)
            } else {
                Type::Handle(text.into())
            }
        };
        let declared =
            declared.trim().trim_start_matches("? extends ").trim_start_matches("? super ");
        if let Some(item) = declared.strip_suffix("[]") {
            return if item.trim() == "char" { Type::Text } else { Type::List(of(item).into()) };
        }
        let (head, arguments) = generic(declared);
        let inner = |at: usize| Box::new(arguments.get(at).map_or(Type::Any, |it| of(it)));
        match head {
            _ if variables.contains(&head) => Type::Any,
            _ if self.0.contains_key(head) => self.own_type(&self.0[head], depth),
            "void" => Type::Nothing,
            "?" | "Object" | "Comparable" | "Number" => Type::Any,
            "boolean" | "Boolean" => Type::Bool,
            "byte" | "Byte" => Type::integer(8, true),
            "short" | "Short" => Type::integer(16, true),
            "int" | "Integer" => Type::integer(32, true),
            "long" | "Long" => Type::integer(64, true),
            "BigInteger" => Type::Int { low: i128::MIN, high: i128::MAX },
            "float" | "Float" => Type::Float { is_single: true },
            "double" | "Double" | "BigDecimal" => Type::Float { is_single: false },
            "char" | "Character" => Type::Char,
            "String" | "CharSequence" | "StringBuilder" => Type::Text,
            "List" | "ArrayList" | "LinkedList" | "Collection" | "Iterable" | "Queue" | "Deque"
            | "ArrayDeque" | "Stack" => Type::List(inner(0)),
            "Set" | "HashSet" | "TreeSet" | "SortedSet" | "NavigableSet" | "LinkedHashSet" => {
                Type::Set(inner(0))
            }
            "Map" | "HashMap" | "TreeMap" | "SortedMap" | "NavigableMap" | "LinkedHashMap" => {
                Type::Dict(inner(0), inner(1))
            }
            "Optional" => Type::Optional(inner(0)),
            "Iterator" | "ListIterator" | "Stream" if is_result => Type::List(inner(0)),
            "Entry" if is_result => Type::Tuple(vec![*inner(0), *inner(1)]),
            "IntStream" | "LongStream" | "DoubleStream" | "OptionalInt" | "OptionalLong"
            | "OptionalDouble" | "LocalDate" | "LocalDateTime" | "LocalTime" | "EnumSet"
            | "EnumMap"
                if is_result =>
            {
                Type::Any
            }
            _ => Type::Unpassable(declared.into()),
        }
    }

    fn own_type(&self, class: &Declared, depth: usize) -> Type {
        let name = class.field(class.node, "name").to_owned();
        match class.node.kind() {
            "enum_declaration" => {
                Type::Enum { scope: String::new(), names: constants(class.node, class.file) }
            }
            "record_declaration" if depth < 4 => {
                let listed = class
                    .node
                    .child_by_field_name("parameters")
                    .map(syntax::parts)
                    .unwrap_or_default();
                let parameters =
                    listed.into_iter().map(|it| self.parameter(class, it, &[], depth + 1));
                let fields = parameters
                    .map(|it| Field { name: it.name, kind: it.kind, count: None })
                    .collect();
                Type::Record(Record { name, fields })
            }
            _ => Type::Handle(name),
        }
    }
}

fn constants(node: Node, file: &SourceFile) -> Vec<String> {
    let constants = members(node).into_iter().filter(|it| it.kind() == "enum_constant");
    constants.map(|it| syntax::field(it, "name", &file.text).into()).collect()
}

pub fn stub(file: &SourceFile, functions: &[Function]) -> String {
    let Some(tree) = syntax::parse_start(&IDIOM, &file.text) else { return String::new() };
    let (top, signatures) = (
        syntax::parts(tree.root_node()),
        Vec::from_iter(functions.iter().map(|it| &*it.signature)).join(" "),
    );
    let classes = top
        .iter()
        .copied()
        .filter(is_type)
        .map(|class| class_stub(class, file, functions, &signatures));
    let classes =
        String::from_iter(classes.filter(|text| !text.is_empty()).map(|text| format!("\n{text}")));
    let named = identifiers(&classes);
    let is_needed = |line: &&str| {
        line.starts_with("package")
            || line.contains('*')
            || named.contains(generic(line.trim_end_matches(';')).0)
    };
    let opening =
        top.iter().filter(|it| matches!(it.kind(), "package_declaration" | "import_declaration"));
    let opening = String::from_iter(
        opening.map(|it| syntax::text(*it, &file.text)).filter(is_needed).flat_map(|it| [it, "\n"]),
    );
    if classes.is_empty() { classes } else { (opening + &classes).trim_start().into() }
}

/// Empty for a class that no signature needs.
fn class_stub(class: Node, file: &SourceFile, functions: &[Function], signatures: &str) -> String {
    let name = syntax::field(class, "name", &file.text);
    let member = |function: &Function| match function.role {
        _ if function.role == Role::Field || class.kind() == "interface_declaration" => {
            format!("{};\n", function.signature)
        }
        _ => format!(
            "{} {{\n    throw new UnsupportedOperationException();\n}}\n",
            function.signature
        ),
    };
    let own = functions.iter().filter(|it| it.owner == name).map(member);
    let nested = members(class)
        .into_iter()
        .filter(is_type)
        .map(|it| class_stub(it, file, functions, signatures));
    let mut parts = Vec::from_iter(own.chain(nested).filter(|text| !text.is_empty()));
    if parts.is_empty() && !identifiers(signatures).contains(name) {
        return String::new();
    }
    parts.splice(
        ..0,
        (class.kind() == "enum_declaration").then(|| constants(class, file).join(", ") + ";\n"),
    );
    let indented = |line: &str| if line.is_empty() { "\n".into() } else { format!("    {line}\n") };
    format!(
        "{} {{\n{}}}\n",
        head(class, file),
        String::from_iter(parts.join("\n").lines().map(indented))
    )
}
