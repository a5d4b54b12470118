//! The case is a script, which a driver within the program carries out.
//!
//! The driver reads words of [`wire`]: a mark, a list of callees and a list of statements. A callee
//! is `[role, function, owner, name, keywords, types]`, and a statement
//! `[callee, target, receiver, gives a value, arguments, watched arguments]`; -1 stands for none.
//!
//! It writes what the program prints, and between that a line for the loading and for each
//! statement: a newline, the mark, a letter, a value, and the number and value of each watched
//! argument. A program that does not know the mark can print no result. The letters are `v` for a
//! result, `r` for `[whether the program's own code raised it, its classes…]`, `m` for the names that
//! there are in place of a missing one, `s` for a wrong signature, and `x` for any other reason.
//! The script ends at an assignment that fails. With an empty mark, the driver writes nothing.

use std::collections::HashMap;
use std::ffi::OsString;
use std::sync::Arc;

use super::{Harness, Invocation, Locate};
use crate::calls::answer::{self, Entry, Event};
use crate::calls::{Call, Interface, Role, Value, wire};
use crate::sandbox::Outcome;
use crate::text;

/// On the reference's standard error, with a line, a function and an exception that it did not mean.
pub const ACCIDENT: &str = "tritree: accident ";
/// On a submission's, with why the function that frees an object cannot be called. Every script may
/// end with that one, so it is a flaw, and spoils no answer.
pub const UNENDED: &str = "\ntritree: unended ";

pub struct Calls {
    interface: Arc<Interface>,
    /// The reference's answer holds only what counts.
    is_reference: bool,
    mark: String,
}

/// One line of the driver, with what was printed before it.
struct Record {
    printed: String,
    letter: String,
    value: Value,
    arguments: Vec<(usize, Value)>,
}

impl Calls {
    pub fn new(interface: &Arc<Interface>, is_reference: bool) -> Self {
        let mark = format!("{:032x}", rand::random::<u128>());
        Self { interface: interface.clone(), is_reference, mark }
    }

    fn words(&self, case: &[u8], mark: &str) -> Vec<u8> {
        let calls = self.interface.calls(case).unwrap_or_default();
        let targets = calls.iter().filter_map(|call| call.statement.target.as_deref());
        let handles = HashMap::<&str, usize>::from_iter(targets.zip(0..));
        let number = |name: &Option<String>| {
            Value::integer(name.as_ref().map_or(-1, |it| handles[&**it] as isize))
        };
        let (mut callees, mut statements) = (Vec::new(), Vec::new());
        for call in &calls {
            let own = callee(call);
            let at = callees.iter().position(|known| *known == own).unwrap_or_else(|| {
                callees.push(own);
                callees.len() - 1
            });
            statements.push(Value::List(vec![
                Value::integer(at),
                number(&call.statement.target),
                number(&call.receiver),
                Value::Bool(call.gives_value),
                Value::List(call.arguments.clone()),
                Value::List(self.interface.watched(call).into_iter().map(Value::integer).collect()),
            ]));
        }
        let mut words = String::new();
        for value in [Value::text(mark), Value::List(callees), Value::List(statements)] {
            wire::write(&value, &|name| handles[name], &mut words);
        }
        words.into_bytes()
    }

    fn records(&self, output: &[u8]) -> Vec<Record> {
        let output = text::escape_invalid(output);
        let mark = format!("\n{} ", self.mark);
        let mut pieces = output.split(&mark);
        let mut printed = pieces.next().unwrap_or_default();
        let record = |piece| {
            let (line, later) = str::split_once(piece, '\n')?;
            let mut words = line.split_whitespace().peekable();
            let (letter, value) = (words.next()?.into(), wire::read(&mut words, 0)?.sorted());
            let mut arguments = Vec::new();
            while let Some(place) = words.next() {
                arguments.push((place.parse().ok()?, wire::read(&mut words, 0)?.sorted()));
            }
            Some(Record {
                printed: std::mem::replace(&mut printed, later).into(),
                letter,
                value,
                arguments,
            })
        };
        pieces.map_while(record).skip(1).collect()
    }

    fn result(&self, call: &Call, record: &Record) -> Event {
        let texts = || {
            let items = record.value.items().unwrap_or(std::slice::from_ref(&record.value));
            items
                .iter()
                .filter_map(|it| if let Value::Text(text) = it { Some(&**text) } else { None })
        };
        let said = || text::printable(&String::from_iter(texts().flat_map(str::chars).take(300)));
        match &*record.letter {
            "v" => Event::Returns(record.value.clone()),
            "r" => {
                let plain =
                    |name: &str| format!("_{name}").replace(|c: char| !c.is_alphanumeric(), "_");
                let class = |name: &str| {
                    plain(name)[usize::from(name.starts_with(char::is_alphabetic))..].into()
                };
                let classes =
                    texts().chain(["Exception"].into_iter().filter(|_| texts().count() == 0));
                Event::Raises(
                    classes.take(if self.is_reference { 1 } else { 12 }).map(class).collect(),
                )
            }
            "m" => Event::Uncallable(self.interface.lack(role(call), call.name(), texts())),
            "s" => Event::Uncallable(match call.function {
                Some((_, function)) => function.misfit(&said()),
                None => format!("`{}` has another signature: {}", call.name(), said()),
            }),
            _ => Event::Uncallable(said()),
        }
    }

    /// Of the reference: the watched arguments that it is the function's job to leave as it does.
    fn keep_what_counts(&self, call: &Call, record: &mut Record) {
        let is_changed = |(at, value): &(usize, Value)| {
            call.arguments.get(*at).is_some_and(|given| given.clone().sorted().order(value).is_ne())
        };
        // A sort that is given a sorted list must not spoil it.
        let has_other_job = !call.is_procedure()
            || call.receiver.is_some()
            || call.arguments.iter().any(|it| matches!(it, Value::Name(_)))
            || !record.printed.is_empty()
            || record.arguments.iter().any(is_changed);
        if record.letter != "v"
            || !self.interface.keeps_arguments && record.value == Value::Bool(false)
        {
            record.arguments.clear();
        } else if has_other_job && !self.interface.keeps_arguments {
            record.arguments.retain(is_changed);
        }
    }

    fn is_meant(&self, class: &str, record: &Record) -> bool {
        record.value.items().and_then(<[Value]>::first) == Some(&Value::Bool(true))
            && self.interface.names.contains(class)
    }
}

fn role(call: &Call) -> Role {
    let unknown = if call.statement.arguments.is_some() { Role::Method } else { Role::Field };
    call.function.map_or(unknown, |(_, function)| function.role)
}

fn callee(call: &Call) -> Value {
    let (index, function) = call.function.unzip();
    let role = match role(call) {
        _ if call.statement.is_null() => "null",
        Role::Function => "function",
        Role::Constructor => "constructor",
        Role::Method => "method",
        Role::Field => "field",
    };
    let given = call.statement.arguments.iter().flatten().take(call.arguments.len());
    let keywords = given.map(|it| Value::text(it.keyword.as_deref().unwrap_or_default()));
    let types = function.iter().flat_map(|it| &it.parameters).map(|it| Value::text(&it.spelling));
    let is_protocol =
        function.is_none() && call.receiver.is_some() && call.statement.receiver.is_none();
    Value::List(vec![
        Value::text(role),
        Value::integer(index.map_or(-1, |index| index as isize)),
        Value::text(function.map_or("", |it| &it.owner)),
        Value::Text(if is_protocol {
            format!("__{}__", call.name().replace("list", "iter"))
        } else {
            call.name().into()
        }),
        Value::List(keywords.collect()),
        Value::List(types.collect()),
    ])
}

impl Harness for Calls {
    fn invoke<'c>(&self, case: &'c [u8], words: &[OsString], _: Locate) -> Invocation<'c> {
        Invocation::plain(words.into(), self.words(case, &self.mark).into())
    }

    fn debugger_input(&self, case: &[u8]) -> Option<Vec<u8>> {
        Some(self.words(case, ""))
    }

    fn answer(&self, case: &[u8], outcome: &mut Outcome) {
        let (mut records, mut entries) = (self.records(&outcome.output).into_iter(), Vec::new());
        for call in self.interface.calls(case).unwrap_or_default() {
            let line = Some(call.statement.line);
            let Some(mut record) = records.next() else {
                entries.push(Entry { line, event: Event::Stops });
                break;
            };
            let event = self.result(&call, &record);
            if self.is_reference {
                self.keep_what_counts(&call, &mut record);
            } else if let Event::Uncallable(reason) = &event
                && call.function.is_some_and(|(_, it)| {
                    it.is_ending() && it.parameters[0].kind.class().is_some()
                })
            {
                outcome.stderr.extend(format!("{UNENDED}{reason}").bytes());
                continue;
            }
            if let Event::Raises(classes) = &event
                && self.is_reference
                && !self.is_meant(&classes[0], &record)
            {
                let (line, name) = (call.statement.line, call.name());
                outcome
                    .stderr
                    .extend(format!("\n{ACCIDENT}{line} {name} {}\n", classes[0]).bytes());
            }
            let (has_returned, Record { printed, arguments, .. }) = (record.letter == "v", record);
            entries.extend(
                (!printed.is_empty()).then_some(Entry { line, event: Event::Prints(printed) }),
            );
            let is_in_order = call.gives_value && !matches!(event, Event::Uncallable(_));
            entries.extend(
                (is_in_order || !has_returned)
                    .then(|| Entry { line: line.filter(|_| !is_in_order), event }),
            );
            let left =
                arguments.into_iter().map(|(at, value)| Event::Leaves(at.saturating_add(1), value));
            entries.extend(left.map(|event| Entry { line, event }));
            if !has_returned && call.statement.target.is_some() {
                break;
            }
        }
        outcome.output = answer::write(&entries);
    }
}
