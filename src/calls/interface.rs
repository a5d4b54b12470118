//! The functions that an assignment asks for, and which of them each statement of a script calls.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use super::script::{self, Statement};
use super::{Mistake, Type, Value};
use crate::folder::Files;
use crate::text::{pattern, quote};

/// What Python's built-in functions call on a handle, and what Java has for that.
const PROTOCOLS: [(&str, &[&str]); 6] = [
    ("len", &["__len__"]),
    ("str", &["__str__", "toString"]),
    ("repr", &["__repr__"]),
    ("bool", &["__bool__"]),
    ("next", &["__next__"]),
    ("list", &["__iter__", "iterator"]),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// With an owner, it is a static method.
    Function,
    Constructor,
    Method,
    Field,
}

/// How surely a function of a solution is one that students are asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Openness {
    /// As a `toString` or a field.
    Unlikely,
    /// Nothing hides it.
    Likely,
    /// By `public`, or by a header.
    Declared,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Function {
    pub role: Role,
    /// Its class, or nothing.
    pub owner: String,
    /// A constructor has that of its class.
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub returns: Type,
    pub openness: Openness,
    /// As the source has it.
    pub signature: String,
    /// What code writes for it, or for its class, with any namespace and type arguments.
    pub spelling: String,
    /// Where it is defined, if it is.
    pub file: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub kind: Type,
    /// The type, as its language's driver needs it.
    pub spelling: String,
    /// Whether the function can change what it is given.
    pub is_changeable: bool,
    pub is_optional: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Interface {
    /// Of the reference.
    pub language: &'static str,
    /// Whether the declared types bind, as they do in a compiled language.
    pub is_typed: bool,
    /// Whether each function has to be known before the build.
    pub is_closed: bool,
    pub functions: Vec<Function>,
    /// The names in the reference's code, among which are the exceptions that it means to raise.
    pub names: BTreeSet<String>,
    pub keeps_arguments: bool,
    /// Sources with the signatures and no more.
    pub stub: Files,
}

pub struct Call<'i> {
    pub statement: Statement,
    /// With its index. None for a member that the reference inherits, or of a library's object.
    pub function: Option<(usize, &'i Function)>,
    /// The handle that it is called on.
    pub receiver: Option<String>,
    pub arguments: Vec<Value>,
    /// Whether the answer has a line for it even if it does not raise.
    pub gives_value: bool,
}

impl Function {
    pub fn new(role: Role, owner: &str, name: &str) -> Self {
        let is_made = role == Role::Constructor;
        Self {
            role,
            owner: owner.into(),
            name: name.into(),
            parameters: Vec::new(),
            returns: if is_made { Type::Handle(owner.into()) } else { Type::Any },
            openness: Openness::Likely,
            signature: format!("{name}()"),
            spelling: name.into(),
            file: None,
        }
    }

    /// Rules of the group `size` are those of large inputs, so no function's may be called so.
    pub fn rule(&self) -> String {
        match (self.role, &*self.name) {
            (Role::Method | Role::Field, name) => format!("{}.{name}", self.owner),
            (_, "size") => "size()".into(),
            (_, name) => name.into(),
        }
    }

    /// The built-in function by which a script may call it.
    pub fn protocol(&self) -> Option<&'static str> {
        let own = PROTOCOLS.iter().find(|(_, methods)| methods[0] == self.name);
        own.filter(|_| self.role == Role::Method).map(|(name, _)| *name)
    }

    /// Whether it frees the object that it is given.
    pub fn is_ending(&self) -> bool {
        self.role == Role::Function
            && self.returns == Type::Nothing
            && matches!(&self.parameters[..], [one] if matches!(one.kind, Type::Pointer(_)))
            && pattern!("(?i)free|destr|delete|dispose|release|close").is_match(&self.name)
    }

    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.parameters.iter().map(|it| &it.kind).chain([&self.returns])
    }

    /// Why no script can call it.
    pub fn obstacle(&self) -> Option<String> {
        let taken =
            self.parameters.iter().filter(|it| !it.is_optional).find_map(|it| it.kind.obstacle());
        let taken = taken.map(|name| format!("takes `{name}`, which no script can pass"));
        taken.or(self
            .returns
            .obstacle()
            .map(|name| format!("returns `{name}`, which no answer can hold")))
    }

    /// Why a function of this name cannot be called, where the program has one.
    pub fn misfit(&self, detail: &str) -> String {
        format!("`{}` must have the signature `{}`; {detail}", self.name, self.signature)
    }

    fn takes(&self, arguments: &[Value]) -> bool {
        let needed = self.parameters.iter().filter(|it| !it.is_optional).count();
        (needed..=self.parameters.len()).contains(&arguments.len())
            && self.parameters.iter().zip(arguments).all(|(own, value)| own.kind.admits(value))
    }
}

impl Call<'_> {
    pub fn name(&self) -> &str {
        self.function.map_or(&self.statement.name, |(_, function)| &function.name)
    }

    pub fn is_procedure(&self) -> bool {
        self.function.is_some_and(|(_, function)| function.returns == Type::Nothing)
    }

    fn parameter(&self, at: usize) -> Option<&Parameter> {
        self.function?.1.parameters.get(at)
    }

    /// Whether the argument is only a place for a result, as `0` is for an `int *`.
    pub fn is_place(&self, at: usize) -> bool {
        let value = &self.arguments[at];
        self.parameter(at).is_some_and(|own| own.is_changeable && own.kind != Type::Any)
            && (value.number().is_some() || *value == Value::text(""))
    }
}

impl Interface {
    /// The built-in functions by which a script may call it.
    pub fn protocols_of(function: &Function) -> impl Iterator<Item = &'static str> {
        PROTOCOLS.iter().filter(|(_, methods)| methods.contains(&&*function.name)).map(|it| it.0)
    }

    /// The arguments whose values after the call may count.
    pub fn watched(&self, call: &Call) -> Vec<usize> {
        let is_watched = |&at: &usize| {
            let is_changeable = match (&call.arguments[at], call.parameter(at)) {
                (Value::Name(_) | Value::None, _) => false,
                (value, Some(own)) if self.is_typed => {
                    own.is_changeable && (own.kind != Type::Any || value.is_changeable())
                }
                (value, _) => value.is_changeable(),
            };
            is_changeable
                && (self.keeps_arguments
                    || call.is_procedure()
                    || self.is_typed && call.is_place(at))
        };
        (0..call.arguments.len()).filter(is_watched).collect()
    }

    pub fn calls(&self, script: &[u8]) -> Result<Vec<Call<'_>>, Mistake> {
        // Each handle's class, where that is known.
        let mut handles = HashMap::new();
        let resolve = |statement: Statement| {
            let line = statement.line;
            let call = self.call(statement, &handles).map_err(|cause| Mistake { line, cause })?;
            let class = call.function.and_then(|(_, function)| function.returns.class());
            handles.extend(call.statement.target.clone().map(|name| (name, class)));
            Ok(call)
        };
        script::parse(&String::from_utf8_lossy(script))?.into_iter().map(resolve).collect()
    }

    fn call(
        &self,
        statement: Statement,
        handles: &HashMap<String, Option<&str>>,
    ) -> Result<Call<'_>, String> {
        let (name, mut arguments) = (&*statement.name, Vec::from_iter(statement.values().cloned()));
        let is_class = |name: &str| self.functions.iter().any(|it| it.owner == name);
        let named = arguments.iter().flat_map(Value::parts).filter_map(|it| match it {
            Value::Name(name) => Some(name),
            _ => None,
        });
        let mut named = named.chain(statement.receiver.iter().filter(|it| !is_class(it)));
        if let Some(unknown) = named.find(|name| !handles.contains_key(*name)) {
            return Err(format!(
                "no earlier line gives `{unknown}` a value; a string needs quotes"
            ));
        } else if self.is_typed
            && statement.arguments.iter().flatten().any(|it| it.keyword.is_some())
        {
            return Err(format!("{} has no keyword arguments", self.language));
        }
        let (mut receiver, mut names) =
            (statement.receiver.clone().filter(|it| handles.contains_key(it)), &[name][..]);
        if let (None, [Value::Name(handle)], Some((_, methods))) =
            (&statement.receiver, &arguments[..], PROTOCOLS.iter().find(|it| it.0 == name))
            && !self.functions.iter().any(|it| it.name == name && it.role == Role::Function)
        {
            (receiver, names, arguments) = (Some(handle.clone()), methods, Vec::new());
        }
        let class = receiver.as_ref().map_or(statement.receiver.as_deref(), |it| handles[it]);
        let is_meant = |(_, it): &(usize, &Function)| {
            names.contains(&&*it.name)
                && class.is_none_or(|class| it.owner == class)
                && (it.role == Role::Field) == statement.arguments.is_none()
                && (receiver.is_some() || matches!(it.role, Role::Function | Role::Constructor))
        };
        let namesakes = Vec::from_iter(self.functions.iter().enumerate().filter(is_meant));
        let function =
            namesakes.iter().copied().find(|(_, it)| !self.is_typed || it.takes(&arguments));
        match (function, namesakes.first()) {
            (None, Some((_, first))) => {
                let cause = first.obstacle().map(|it| format!(", which {it}")).unwrap_or_default();
                return Err(format!(
                    "these arguments do not fit {}{cause}",
                    quote(first.signature.as_bytes())
                ));
            }
            (None, None) if (receiver.is_none() || self.is_closed) && !statement.is_null() => {
                let known = self.functions.iter().map(|it| &*it.name);
                let advice = crate::settings_file::closest(name, known)
                    .map(|it| format!("; did you mean `{it}`?"));
                return Err(format!(
                    "the assignment has no function `{name}`{}",
                    advice.unwrap_or_default()
                ));
            }
            _ => {}
        }
        let is_silent = |(_, it): (usize, &Function)| {
            it.returns == Type::Nothing
                || it.returns.is_opaque() && (self.is_typed || it.role == Role::Constructor)
        };
        let gives_value = statement.target.is_none() && !function.is_some_and(is_silent);
        Ok(Call { statement, function, receiver, arguments, gives_value })
    }

    /// The own name of each class that is asked for: that of the class with most of its members.
    pub fn classes_among<'f>(&self, own: &'f [Function]) -> Vec<(&str, &'f Function)> {
        let wanted = BTreeSet::from_iter(self.functions.iter().map(|it| &*it.owner));
        let best = |class: &str| {
            let members = Vec::from_iter(self.functions.iter().filter(|it| it.owner == class));
            let merit = |one: &&Function| {
                let has = |name: &str| {
                    own.iter().any(|it| it.spelling == one.spelling && it.name == name)
                };
                (one.owner == class, members.iter().filter(|it| has(&it.name)).count())
            };
            let is_free = |one: &&Function| {
                one.owner == class || !wanted.contains(&*one.owner) && !one.owner.is_empty()
            };
            own.iter().rev().filter(is_free).max_by_key(merit).filter(|it| merit(it) > (false, 0))
        };
        wanted.iter().filter_map(|&class| Some((class, best(class)?))).collect()
    }

    /// Why a function that the program lacks cannot be called. `own` are the names that it has.
    pub fn lack<'n>(
        &self,
        role: Role,
        name: &str,
        own: impl IntoIterator<Item = &'n str>,
    ) -> String {
        let folded = |name: &str| name.to_lowercase().replace('_', "");
        let likeness = |other: &str| strsim::jaro_winkler(&folded(name), &folded(other));
        let others = own.into_iter().filter(|own| self.functions.iter().all(|it| it.name != *own));
        let nearest = others
            .filter(|it| likeness(it) > 0.6)
            .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let noun = match role {
            Role::Function => "function",
            Role::Constructor => "class",
            Role::Method => "method",
            Role::Field => "field",
        };
        let advice = nearest.map(|it| format!(". The nearest name is {}", quote(it.as_bytes())));
        format!("There is no {noun} `{name}`{}", advice.unwrap_or_default())
    }
}
