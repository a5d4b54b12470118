//! Edits that put a sibling in a name's place: a variable, a field or a function of the same sort.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::syntax::{self, Node};
use super::{Editor, Idiom, Kind};

const MOST_SIBLINGS: usize = 5;
#[rustfmt::skip]
const BLOCKS: &[&str] = &[
    "compound_statement", "block", "class_body", "switch_block", "catch_clause", "function_declarator",
    "try_with_resources_statement",
];

/// Functions of the standard libraries that are mistaken for each other.
#[rustfmt::skip]
const FAMILIES: &[&[&str]] = &[
    &["min", "max"], &["fmin", "fmax"], &["floor", "ceil", "round"], &["abs", "fabs"], &["print", "println"],
    &["any", "all"], &["find", "rfind"], &["index", "rindex"], &["indexOf", "lastIndexOf"], &["strchr", "strrchr"],
    &["strip", "rstrip", "lstrip"], &["split", "rsplit"], &["partition", "rpartition"], &["lower", "upper"],
    &["match", "fullmatch", "search"], &["matches", "find", "lookingAt"], &["startswith", "endswith"],
    &["equals", "equalsIgnoreCase", "startsWith", "endsWith", "contains"], &["strcmp", "strcasecmp"],
    &["append", "appendleft", "extend"], &["pop", "popleft"], &["push", "add", "addFirst", "addLast"],
    &["poll", "pollFirst", "pollLast", "peek"], &["removeFirst", "removeLast"], &["getFirst", "getLast"],
    &["push_back", "push_front"], &["pop_back", "pop_front"], &["front", "back"], &["next", "nextLine"],
    &["tolower", "toupper"], &["toLowerCase", "toUpperCase"], &["sorted", "reversed", "list"],
    &["printf", "puts"], &["strcpy", "strcat"], &["replace", "replaceFirst"], &["isalpha", "isalnum", "isgraph", "isprint"],
    &["isspace", "isblank"], &["isEmpty", "isBlank"], &["hasNext", "hasNextLine"], &["insert", "append"],
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Variable,
    Field,
    /// With the number of arguments.
    Function(usize),
}

struct Mention<'a> {
    name: &'a str,
    at: usize,
    /// The bytes of the source in which the name is known.
    reach: Range<usize>,
    /// The function that it is in, if it is a variable.
    scope: Option<usize>,
}

pub(super) struct Names<'a> {
    mentions: HashMap<Role, Vec<Mention<'a>>>,
    /// As declared, by scope and name.
    types: HashMap<(Option<usize>, &'a str), String>,
    /// The source's own functions.
    defined: HashSet<&'a str>,
    /// Where each is first named, in a language that knows a function only from there on.
    known_from: HashMap<&'a str, usize>,
}

fn scope(node: Node) -> Option<usize> {
    syntax::ancestors(node).find(|above| syntax::is_function(*above)).map(|function| function.id())
}

/// Where a variable that is named here is known. Only a declaration tells for sure.
fn reach(node: Node, is_declared: bool) -> Range<usize> {
    // A prototype's parameters end with it, and a definition's do not.
    let is_defined = |head: Node| {
        head.kind() == "function_declarator"
            && syntax::ancestors(head).take(4).any(syntax::is_function)
    };
    let ends_it = |above: &Node| {
        let kind = above.kind();
        syntax::is_function(*above)
            || is_declared
                && (syntax::is_loop(*above)
                    || BLOCKS.contains(&kind) && !is_defined(*above)
                    || kind.starts_with("lambda"))
    };
    match syntax::ancestors(node).find(ends_it) {
        Some(above) if is_declared && above.kind() != "class_body" => {
            node.end_byte()..above.end_byte()
        }
        Some(above) => above.byte_range(),
        None => {
            if is_declared {
                node.end_byte()..usize::MAX
            } else {
                0..usize::MAX
            }
        }
    }
}

/// What a name is, and whether this is where it is declared.
fn role(node: Node) -> Option<(Role, bool)> {
    matches!(node.kind(), "identifier" | "field_identifier").then_some(())?;
    let above = node.parent()?;
    let mut calls = syntax::ancestors(above).take(2);
    if let Some(call) = calls.find(|call| syntax::callee(*call) == Some(node)) {
        return Some((Role::Function(syntax::arguments(call).len()), false));
    }
    let is_outside =
        |kind: &str| ["import", "package", "annotation"].iter().any(|it| kind.contains(it));
    if syntax::is_function(above)
        || above.kind() == "function_declarator"
        || above.kind().starts_with("class_")
        || above.kind() == "keyword_argument" && syntax::is_field(node, "name")
        || syntax::ancestors(above).any(|above| is_outside(above.kind()))
    {
        return None;
    }
    let is_declared = syntax::is_field(node, "declarator")
        || syntax::is_field(node, "name")
        || above.kind().contains("parameter");
    let is_member = node.kind() == "field_identifier"
        || syntax::is_field(node, "field")
        || syntax::is_field(node, "attribute");
    Some((if is_member { Role::Field } else { Role::Variable }, is_declared))
}

/// With a star for each level of pointer or array.
fn declared_type(source: &str, name: Node) -> Option<String> {
    let mut stars = String::new();
    for above in syntax::ancestors(name).skip(1).take(5) {
        if let Some(written) = above.child_by_field_name("type") {
            return Some(source[written.byte_range()].to_owned() + &stars);
        }
        stars.extend(
            matches!(above.kind(), "pointer_declarator" | "array_declarator").then_some('*'),
        );
    }
    None
}

impl<'a> Names<'a> {
    pub fn new(idiom: &Idiom, source: &'a str, root: Node) -> Self {
        let mut names = Self {
            mentions: HashMap::new(),
            types: HashMap::new(),
            defined: HashSet::new(),
            known_from: HashMap::new(),
        };
        for node in syntax::descendants(root) {
            if idiom.declares_first && node.kind() == "identifier" {
                names.known_from.entry(&source[node.byte_range()]).or_insert(node.start_byte());
            }
            let function = syntax::is_function(node).then(|| syntax::function_name(node)).flatten();
            names.defined.extend(function.map(|name| &source[name.byte_range()]));
            let Some((role, is_declared)) = role(node) else { continue };
            let name = &source[node.byte_range()];
            let scope = (role == Role::Variable).then(|| scope(node)).flatten();
            if let Some(written) = is_declared.then(|| declared_type(source, node)).flatten() {
                names.types.insert((scope, name), written);
            }
            let is_typed = names.types.contains_key(&(scope, name));
            let reach = match role {
                Role::Variable if is_typed && !is_declared => 0..0,
                Role::Variable => reach(node, is_declared && is_typed),
                _ => 0..usize::MAX,
            };
            let mention = Mention { name, at: node.start_byte(), reach, scope };
            names.mentions.entry(role).or_default().push(mention);
        }
        names
    }

    fn type_of(&self, scope: Option<usize>, name: &'a str) -> Option<&str> {
        self.types.get(&(scope, name)).or_else(|| self.types.get(&(None, name))).map(String::as_str)
    }

    /// Whether it is the use of a variable's value.
    pub fn is_read(&self, node: Node) -> bool {
        role(node) == Some((Role::Variable, false)) && super::expressions::is_value(node)
    }

    fn variables(&self) -> &[Mention<'a>] {
        self.mentions.get(&Role::Variable).map_or(&[], Vec::as_slice)
    }

    fn is_declared(&self, function: &str, at: usize) -> bool {
        !self.defined.contains(function)
            || self.known_from.get(function).is_none_or(|from| *from < at)
    }

    /// Whether the variables and functions that `borrowed` names are all known at the place of `node`.
    pub fn would_be_known(&self, borrowed: Node, node: Node) -> bool {
        let (all, at) = (self.variables(), node.start_byte());
        let from = all.partition_point(|it| it.at < borrowed.start_byte());
        let is_within = |it: &&Mention| borrowed.byte_range().contains(&it.at);
        let calls = self.mentions.iter().filter(|(role, _)| matches!(role, Role::Function(_)));
        calls.flat_map(|(_, calls)| calls).filter(is_within).all(|it| self.is_declared(it.name, at))
            && all[from..].iter().take_while(|it| it.at < borrowed.end_byte()).all(|named| {
                let is_local =
                    named.scope.is_some() && self.types.contains_key(&(named.scope, named.name));
                let is_constant = named.name.starts_with(char::is_uppercase) && !is_local;
                is_constant || all.iter().any(|it| it.name == named.name && it.reach.contains(&at))
            })
    }

    /// The nearest variables of the same function that are known at `node`, with their types.
    pub fn variables_near(&self, node: Node, most: usize) -> Vec<(&'a str, Option<&str>)> {
        let (at, scope, mut found) = (node.end_byte(), scope(node), Vec::new());
        let before = &self.variables()[..self.variables().partition_point(|it| it.at < at)];
        for mention in before.iter().rev().take_while(|it| it.scope == scope) {
            let entry = (mention.name, self.type_of(scope, mention.name));
            let is_known = || {
                before
                    .iter()
                    .any(|it| it.name == mention.name && it.reach.contains(&node.start_byte()))
            };
            let is_plain = mention.name.starts_with(char::is_lowercase) && mention.name != "self";
            if found.len() < most && is_plain && !found.contains(&entry) && is_known() {
                found.push(entry);
            }
        }
        found
    }

    pub fn propose(&self, editor: &mut Editor<'a>, node: Node) {
        if syntax::callee(node).is_some() {
            for pair in
                syntax::arguments(node).windows(2).filter(|pair| pair[0].kind() == pair[1].kind())
            {
                let swapped = format!("{}, {}", editor.text(pair[1]), editor.text(pair[0]));
                editor.splice(
                    node,
                    pair[0].start_byte()..pair[1].end_byte(),
                    swapped,
                    Kind::Variable,
                );
            }
        }
        // A fixed bound where a variable belongs.
        let is_bound = ["number_literal", "decimal_integer_literal", "integer"]
            .contains(&node.kind())
            && syntax::is_field(node, "right")
            && syntax::ancestors(node).nth(2).is_some_and(syntax::is_loop);
        let Some((role, false)) = role(node).or(is_bound.then_some((Role::Variable, false))) else {
            return;
        };
        let (name, at) = (editor.text(node), node.start_byte());
        let scope = (role == Role::Variable).then(|| scope(node)).flatten();
        let own_type = if is_bound { Some("int") } else { self.type_of(scope, name) };
        let is_constant = |name: &str| name.len() > 1 && name.starts_with(char::is_uppercase);
        let is_sibling = |other: &&Mention<'a>| match role {
            Role::Function(_) if !self.is_declared(other.name, at) => false,
            Role::Function(_) => {
                strsim::normalized_levenshtein(name, other.name) >= 0.5
                    || self.defined.contains(name) && self.defined.contains(other.name)
            }
            _ => {
                other.reach.contains(&at)
                    && is_constant(name) == is_constant(other.name)
                    && own_type == self.type_of(other.scope, other.name)
            }
        };
        // The nearest in the text come first.
        let Some(mentions) = self.mentions.get(&role) else { return };
        let here = mentions.partition_point(|other| other.at < at);
        let near = &mentions[here.saturating_sub(300)..mentions.len().min(here + 100)];
        let mut near =
            Vec::from_iter(near.iter().filter(|other| other.name != name).filter(is_sibling));
        near.sort_by_key(|other| other.at.abs_diff(at));
        let mut siblings: Vec<&str> = Vec::new();
        for other in near {
            if siblings.len() < MOST_SIBLINGS && !siblings.contains(&other.name) {
                siblings.push(other.name);
            }
        }
        if role == Role::Variable && super::expressions::is_value(node) && !is_bound {
            let is_stored = node.parent().is_some_and(|it| {
                it.kind().contains("assignment")
                    || it.kind().ends_with("_declarator")
                    || it.kind() == "return_statement"
            });
            is_stored.then(|| editor.replace(node, editor.idiom.null, Kind::Expression));
        }
        for pair in [["stderr", "stdout"], ["err", "out"], ["cerr", "cout"]]
            .iter()
            .filter(|it| it[0] == name)
        {
            editor.replace(node, pair[1], Kind::Variable);
        }
        let is_call = matches!(role, Role::Function(_));
        let families = FAMILIES.iter().filter(|family| is_call && family.contains(&name));
        for sibling in
            siblings.into_iter().chain(families.flat_map(|family| family.iter().copied()))
        {
            editor.replace(node, sibling, if is_call { Kind::Call } else { Kind::Variable });
        }
    }
}
