//! Which of a solution's functions are asked for, and how scripts call them: a function by itself,
//! and a class by a sequence of calls on one object.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::arguments::{Arguments, Sample};
use super::entries::Entries;
use crate::calls::{Function, Interface, Openness, Role, Type, Value};
use crate::text::pattern;

/// The most calls on an object that changes, and on one that does not.
const CALLS: [usize; 2] = [150, 3];
const SECOND: &str = "second";

/// The functions, and what the samples show of each.
pub struct Known {
    pub functions: Vec<Function>,
    pub samples: Vec<Vec<Sample>>,
    pub is_asked: Vec<bool>,
    /// Whether the functions that take no object work on one state all the same.
    pub shares_state: bool,
    is_closed: bool,
}

#[derive(Clone, PartialEq)]
pub enum Family {
    Function(usize),
    Class(String),
    /// All other functions, if they share a state.
    Module,
}

/// The templates for each rule.
type Alternatives = BTreeMap<String, Vec<String>>;

pub fn table(alternatives: Alternatives) -> toml::Value {
    let arm = |(rule, mut all): (String, Vec<String>)| {
        (rule, if all.len() == 1 { all.remove(0).into() } else { all.into() })
    };
    toml::Table::from_iter(alternatives.into_iter().map(arm)).into()
}

impl Known {
    /// `uses` says how often the solution's code names something.
    pub fn new(interface: &Interface, scripts: &[String], uses: &dyn Fn(&str) -> usize) -> Self {
        let (mut functions, mut samples) =
            (interface.functions.clone(), vec![Vec::new(); interface.functions.len()]);
        for script in scripts {
            let mut classes = HashMap::new();
            for call in interface.calls(script.as_bytes()).unwrap_or_default() {
                let Some((at, function)) = call.function else { continue };
                let mut sample: Sample = vec![None; function.parameters.len()];
                for (place, argument) in
                    call.statement.arguments.iter().flatten().take(call.arguments.len()).enumerate()
                {
                    let named = argument
                        .keyword
                        .as_ref()
                        .map(|name| function.parameters.iter().position(|it| it.name == *name));
                    let Some(place) = named.unwrap_or(Some(place)).filter(|&it| it < sample.len())
                    else {
                        continue;
                    };
                    sample[place] = Some((argument.value.clone(), argument.keyword.is_some()));
                    if let (Value::Name(name), Type::Any) =
                        (&argument.value, &function.parameters[place].kind)
                    {
                        functions[at].parameters[place].kind =
                            classes.get(name).cloned().unwrap_or(Type::Any);
                    }
                }
                samples[at].push(sample);
                classes.extend(call.statement.target.map(|name| (name, function.returns.clone())));
            }
        }
        let sampled = Vec::from_iter(
            functions.iter().zip(&samples).filter(|it| !it.1.is_empty()).map(|it| it.0),
        );
        let named = |all: &[&Function]| {
            BTreeSet::from_iter(
                all.iter()
                    .flat_map(|it| it.types().filter_map(Type::class).chain([&*it.owner]))
                    .map(String::from),
            )
        };
        let is_helper_class = |class: &str| match sampled.is_empty() {
            false => !named(&sampled).contains(class),
            true => {
                let others = Vec::from_iter(
                    functions
                        .iter()
                        .filter(|it| it.owner != class && it.openness > Openness::Unlikely),
                );
                !others.is_empty()
                    && uses(&format!("{class}(")) + uses(&format!("{class}<")) > 1
                    && !named(&others).contains(class)
                    && pattern!("(?i)node|entry|cell|iter").is_match(class)
            }
        };
        let is_asked = |(function, own): (&Function, &Vec<Sample>)| match function.openness {
            _ if !own.is_empty() => true,
            _ if !function.owner.is_empty() && is_helper_class(&function.owner) => false,
            Openness::Unlikely => false,
            // Another way to make an object may well be the solution's own.
            _ if function.role == Role::Constructor => {
                !sampled.iter().any(|it| it.name == function.name)
                    || function.openness == Openness::Declared
            }
            Openness::Likely => sampled.is_empty() || uses(&function.name) <= 1,
            Openness::Declared => true,
        };
        let is_asked = functions.iter().zip(&samples).map(is_asked).collect();
        Self { functions, samples, is_asked, shares_state: false, is_closed: interface.is_closed }
    }

    pub fn asked(&self) -> impl Iterator<Item = (usize, &Function)> + Clone {
        self.functions.iter().enumerate().filter(|(at, _)| self.is_asked[*at])
    }

    /// Whether a struct is worked on where it lies, and not passed as a value.
    fn is_object(&self, kind: &Type) -> bool {
        let is_changed = |it: &Function| {
            it.parameters.first().is_some_and(|it| {
                it.is_changeable
                    && it.kind.class() == kind.class()
                    && matches!(it.kind, Type::Pointer(_))
            })
        };
        let is_set_up = |it: &Function| {
            it.returns.class() == kind.class() || is_changed(it) && it.name.contains("init")
        };
        let asked = || self.asked().map(|it| it.1).filter(|it| !it.signature.is_empty());
        kind.is_opaque()
            || kind.class().is_some()
                && asked().any(|it| is_changed(it) && !it.is_ending())
                && asked().any(is_set_up)
    }

    /// The class of the object that it works on.
    fn subject<'f>(&self, function: &'f Function) -> Option<&'f str> {
        let handles = function.parameters.iter().filter(|it| self.is_object(&it.kind));
        let own = matches!(function.role, Role::Method | Role::Field).then_some(&*function.owner);
        own.or(handles.filter(|_| function.role == Role::Function).find_map(|it| it.kind.class()))
    }

    pub fn family(&self, at: usize) -> Family {
        let function = &self.functions[at];
        let made = function.returns.class().filter(|_| self.is_object(&function.returns));
        let alone = if self.shares_state { Family::Module } else { Family::Function(at) };
        self.subject(function).or(made).map_or(alone, |class| Family::Class(class.into()))
    }

    pub fn families(&self) -> Vec<Family> {
        let mut all = Vec::new();
        // A result that is a value is read at once, so nothing is left to free.
        for (at, _) in self.asked().filter(|(_, it)| !(self.is_closed && it.is_ending())) {
            all.extend(Some(self.family(at)).filter(|it| !all.contains(it)));
        }
        all
    }
}

/// Writes the entries for one family.
pub struct Scripts<'a, 'e> {
    pub known: &'a Known,
    pub entries: &'a mut Entries<'e>,
    /// The functions that it has had to leave out, with the cause.
    pub left_out: Vec<(usize, String)>,
    /// The further objects that calls need: the class, the name, and the lines that make it.
    pub others: Vec<(String, String, String)>,
}

impl Scripts<'_, '_> {
    /// Those of a function have its rule's name.
    pub fn of(&mut self, family: &Family) -> Option<(Option<String>, Vec<String>)> {
        let (rule, bodies) = match family {
            Family::Function(at) => {
                let (function, mut calls) =
                    (&self.known.functions[*at], self.calls(*at, "", "", 0)?);
                let calls = if calls.len() == 1 { calls.remove(0).into() } else { calls.into() };
                let reason = "It comes once or twice, to show any state that a call leaves behind.";
                let call = self.entries.add(&format!("{}_call", function.name), calls, reason);
                (Some(function.rule()), vec![format!("{{1..2 lines {call}}}")])
            }
            Family::Class(class) => (None, vec![self.sequence(class)?]),
            Family::Module => (None, vec![self.shared_sequence()?]),
        };
        let opening = String::from_iter(self.others.iter().map(|(.., lines)| &**lines));
        let closing =
            String::from_iter(self.others.iter().map(|(class, name, _)| self.closing(class, name)));
        Some((rule, bodies.into_iter().map(|body| format!("{opening}{body}\n{closing}")).collect()))
    }

    fn closing(&self, class: &str, name: &str) -> String {
        let mut own = self.known.asked().filter(|(_, it)| {
            self.known.is_closed && it.is_ending() && self.known.subject(it) == Some(class)
        });
        own.next().map(|(_, it)| format!("{}({name})\n", it.name)).unwrap_or_default()
    }

    /// `object` is the name of the one that it works on, and `target` what comes before the call.
    fn calls(
        &mut self,
        at: usize,
        object: &str,
        target: &str,
        depth: usize,
    ) -> Option<Vec<String>> {
        let (known, function) = (self.known, &self.known.functions[at]);
        let mut is_passed = object.is_empty() || function.role != Role::Function;
        let mut passed = Vec::new();
        let handle = |parameter: &crate::calls::Parameter| match parameter
            .kind
            .class()
            .filter(|_| known.is_object(&parameter.kind))
        {
            Some(_) if !std::mem::replace(&mut is_passed, true) => Ok(Some(object.to_owned())),
            Some(class) if !parameter.is_optional => self
                .other(class, &passed, depth)
                .inspect(|name| passed.push(name.clone()))
                .map(Some)
                .ok_or(format!("nothing makes the `{class}` that it takes")),
            _ => Ok(None),
        };
        let handles = function.obstacle().map_or(Ok(()), |cause| Err(format!("it {cause}")));
        let handles = handles
            .and_then(|()| function.parameters.iter().map(handle).collect::<Result<Vec<_>, _>>());
        let templates = handles.and_then(|handles| {
            let others = Vec::from_iter(known.functions.iter().zip(&known.samples));
            Arguments { function, samples: &known.samples[at], others: &others, handles: &handles }
                .templates(self.entries)
        });
        let name = &function.name;
        let call = |(drawn, arguments): (String, String)| match (function.role, function.protocol())
        {
            (_, Some(protocol)) => format!("{target}{protocol}({object})"),
            (Role::Field, _) => format!("{target}{object}.{name}"),
            (Role::Method, _) => format!("{drawn}{target}{object}.{name}({arguments})"),
            _ => format!("{drawn}{target}{name}({arguments})"),
        };
        templates
            .map(|all| all.into_iter().map(call).collect())
            .map_err(|cause| self.left_out.push((at, cause)))
            .ok()
    }

    /// An object that is none of those `passed` already.
    fn other(&mut self, class: &str, passed: &[String], depth: usize) -> Option<String> {
        if let Some((_, name, _)) =
            self.others.iter().find(|it| it.0 == class && !passed.contains(&it.1))
        {
            return Some(name.clone());
        }
        let name = format!("other{}", "_".repeat(self.others.len() + depth));
        let lines = (depth < 2).then(|| self.opening(class, &name, depth + 1))??;
        self.others.push((class.into(), name.clone(), lines));
        Some(name)
    }

    /// The lines that make an object.
    fn opening(&mut self, class: &str, object: &str, depth: usize) -> Option<String> {
        let known = self.known;
        let makes = |it: &Function| {
            it.returns.class() == Some(class)
                && known.subject(it).is_none()
                && it.parameters.iter().all(|it| it.kind.class() != Some(class) || it.is_optional)
        };
        let makers =
            Vec::from_iter(known.asked().filter(|it| makes(it.1) && !it.1.signature.is_empty()));
        let mut arms = Alternatives::new();
        for (at, maker) in &makers {
            arms.entry(maker.rule())
                .or_default()
                .extend(self.calls(*at, "", &format!("{object} = "), depth).into_iter().flatten());
        }
        arms.retain(|_, all| !all.is_empty());
        let mut plain = Vec::from_iter(arms.values().flatten().cloned());
        if makers.is_empty() && known.is_closed {
            let zeroed = known
                .functions
                .iter()
                .find(|it| makes(it))
                .map_or("None".into(), |it| format!("{}()", it.name));
            let init = known
                .asked()
                .find(|(_, it)| known.subject(it) == Some(class) && it.name.contains("init"));
            let init = init
                .and_then(|(at, _)| self.calls(at, object, "", depth))
                .map(|all| format!("\n{}", all[0]));
            plain.push(format!("{object} = {zeroed}{}", init.unwrap_or_default()));
        }
        let value = match plain.len() {
            0 => return None,
            1 => return Some(plain.remove(0) + "\n"),
            _ if arms.len() == 1 => plain.into(),
            _ => table(arms),
        };
        Some(format!(
            "{{{}}}\n",
            self.entries.add(&format!("new_{object}"), value, "Each way to make one.")
        ))
    }

    fn members(&self, class: &str) -> Vec<usize> {
        let known = self.known;
        let is_own = |(_, it): &(usize, &Function)| known.subject(it) == Some(class);
        let is_public = known.asked().any(|(_, it)| {
            matches!(&it.returns, Type::Record(own) if own.name == class)
                && known.subject(it).is_none()
                && !it.signature.is_empty()
        });
        // The fields of a struct that comes by value are there for all to read.
        let fields = known
            .functions
            .iter()
            .enumerate()
            .filter(|(at, it)| is_public && it.role == Role::Field && !known.is_asked[*at]);
        let steps = known.asked().chain(fields).filter(is_own);
        steps
            .filter(|(_, it)| !(known.is_closed && (it.is_ending() || it.name.contains("init"))))
            .map(|(at, _)| at)
            .collect()
    }

    fn sequence(&mut self, class: &str) -> Option<String> {
        let (known, members) = (self.known, self.members(class));
        let initial = class
            .trim_start_matches("struct ")
            .chars()
            .rev()
            .find(char::is_ascii_uppercase)
            .or(class.trim_start_matches("struct ").chars().next());
        let object = initial
            .filter(char::is_ascii_alphabetic)
            .unwrap_or('a')
            .to_ascii_lowercase()
            .to_string();
        let (opening, mut steps) = (self.opening(class, &object, 0), Alternatives::new());
        for &at in members.iter().filter(|_| opening.is_some()) {
            let function = &known.functions[at];
            let made = function.returns.class().filter(|_| function.returns.is_opaque());
            let calls = match made {
                Some(made) if made == class && replaces_its_object(function) => {
                    self.calls(at, &object, &format!("{object} = "), 0)
                }
                Some(made) => self.looked_at(at, &object, made),
                None => self.calls(at, &object, "", 0).map(|all| self.with_look_at_other(at, all)),
            };
            calls
                .into_iter()
                .for_each(|calls| steps.entry(function.rule()).or_default().extend(calls));
        }
        if steps.is_empty() {
            let cause = if opening.is_some() {
                "no call shows what the object holds"
            } else {
                "nothing makes its object"
            };
            // A class that only holds static methods has a constructor too.
            let has_statics =
                known.asked().any(|(_, it)| it.owner == class && it.role == Role::Function);
            let own = known.asked().filter(|(at, it)| {
                known.family(*at) == Family::Class(class.into())
                    && !(has_statics && it.role == Role::Constructor)
            });
            self.left_out.extend(own.map(|(at, _)| (at, cause.into())));
            return None;
        }
        let changes = |at: &usize| known.functions[*at].returns == Type::Nothing || known.is_closed;
        let most = CALLS[usize::from(!members.iter().any(changes) && members.len() < 3)];
        let filler = members.iter().copied().find(|&at| {
            let function = &known.functions[at];
            function.returns == Type::Nothing
                && function.parameters.iter().any(|it| it.kind.class().is_none())
        });
        let second = filler.and_then(|at| self.second_object(class, at));
        steps.extend(
            second.map(|lines| {
                (format!("{}.two-objects", class.trim_start_matches("struct ")), lines)
            }),
        );
        let step = self.entries.add(
            &format!("{}_call", class.trim_start_matches("struct ")),
            table(steps),
            "Each is a rule.",
        );
        let closing = self.closing(class, &object);
        Some(format!("{}{{1..{most} lines {step}}}\n{closing}", opening?).trim_end().into())
    }

    fn shared_sequence(&mut self) -> Option<String> {
        let (known, mut opening, mut steps) = (self.known, String::new(), Alternatives::new());
        for (at, function) in known.asked().filter(|it| known.family(it.0) == Family::Module) {
            let Some(calls) = self.calls(at, "", "", 0) else { continue };
            match pattern!("(?i)init|setup|create").is_match(&function.name) {
                true => opening += &format!("{}\n", calls[0]),
                false => steps.entry(function.rule()).or_default().extend(calls),
            }
        }
        (!steps.is_empty()).then_some(())?;
        let step = self.entries.add("call", table(steps), "Each is a rule.");
        Some(format!("{opening}{{1..{} lines {step}}}", CALLS[0]))
    }

    /// Work on another object shows a state that is static, and should be each object's own.
    fn second_object(&mut self, class: &str, filler: usize) -> Option<Vec<String>> {
        let (opening, closing) = (self.opening(class, SECOND, 0)?, self.closing(class, SECOND));
        let lines = |call: String| format!("{opening}{call}\n{closing}").trim_end().to_owned();
        Some(self.calls(filler, SECOND, "", 0)?.into_iter().map(lines).collect())
    }

    /// The entry for the calls that show what an object holds.
    fn look(&mut self, class: &str, object: &str) -> Option<String> {
        let shows = |it: &Function| {
            it.parameters.len() == usize::from(it.role == Role::Function)
                && it.returns != Type::Nothing
                && !it.returns.is_opaque()
        };
        let mut looks = Vec::new();
        for look in self.members(class).into_iter().filter(|&it| shows(&self.known.functions[it])) {
            looks.extend(self.calls(look, object, "", 0).into_iter().flatten());
        }
        (!looks.is_empty()).then(|| self.entries.add("look", looks.into(), "What shows an object."))
    }

    /// A call may change an object that it is given, as a transfer does.
    fn with_look_at_other(&mut self, at: usize, calls: Vec<String>) -> Vec<String> {
        let function = &self.known.functions[at];
        let passed = function.parameters.iter().filter_map(|it| it.kind.class());
        let class = passed.skip(usize::from(function.role == Role::Function)).last();
        let other = self.others.iter().find(|it| Some(&*it.0) == class).cloned();
        let look = other.and_then(|(class, name, _)| self.look(&class, &name));
        let look = look.map(|it| format!("\n{{{it}}}")).unwrap_or_default();
        calls.into_iter().map(|call| call + &look).collect()
    }

    /// A call that gives another object, and one that shows what is in that.
    fn looked_at(&mut self, at: usize, object: &str, class: &str) -> Option<Vec<String>> {
        let Some(look) = self.look(class, "result") else {
            let cause = format!("no call shows what the `{class}` holds that it returns");
            self.left_out.push((at, cause));
            return None;
        };
        let is_part = finds(&self.known.functions[at]);
        let closing = if is_part { String::new() } else { self.closing(class, "result") };
        let lines = |call: String| format!("{call}\n{{{look}}}\n{closing}").trim_end().to_owned();
        Some(self.calls(at, object, "result = ", 0)?.into_iter().map(lines).collect())
    }
}

/// Whether the object that it returns is a part of the one that it is given.
fn finds(function: &Function) -> bool {
    let name = function.name.to_lowercase();
    pattern!("find|search|lookup|get|min|max|next|succ|pred|middle|nth|last|first|ancestor")
        .is_match(&name)
        && !pattern!("insert|add|push|delete|remove").is_match(&name)
}

/// As in `tree = insert(tree, 3)`.
fn replaces_its_object(function: &Function) -> bool {
    matches!(function.returns, Type::Pointer(_))
        && function.role == Role::Function
        && function.parameters.iter().any(|it| it.kind.is_opaque() && it.is_changeable)
        && !finds(function)
        && !pattern!("(?i)copy|clone|dup($|licate$)").is_match(&function.name)
}
