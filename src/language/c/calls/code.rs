//! The code for one call: it converts the arguments, calls the program's own function as that is
//! declared, and writes the result. All its names start with `tritree_`, or with `_t`.

use std::collections::{BTreeSet, HashMap};

use super::types::ADDRESS;
use crate::calls::{Function, Parameter, Role, Type, Value, wire};

/// The standard exceptions, each before those that it derives from.
#[rustfmt::skip]
const EXCEPTIONS: &[&[&str]] = &[
    &["out_of_range", "logic_error"], &["invalid_argument", "logic_error"], &["domain_error", "logic_error"],
    &["length_error", "logic_error"], &["logic_error"], &["range_error", "runtime_error"],
    &["overflow_error", "runtime_error"], &["underflow_error", "runtime_error"], &["runtime_error"],
];

pub struct Code<'a> {
    pub is_cpp: bool,
    /// What the program calls each class, with its namespace and type arguments.
    pub classes: &'a HashMap<String, String>,
    /// Those in the program's code. Its enums may lack names that only the reference needs.
    pub names: &'a BTreeSet<String>,
    /// Whether C++'s own output may lag behind C's.
    pub has_streams: bool,
}

pub fn words(value: &Value) -> String {
    let mut words = String::new();
    wire::write(value, &|_| 0, &mut words);
    words
}

fn say(value: &Value) -> String {
    format!("tritree_say(\"{}\");", words(value))
}

fn each(depth: usize, count: &str, body: &str) -> String {
    format!(
        "{{ long _t{depth}, _tn{depth} = {count}; for (_t{depth} = 0; _t{depth} < _tn{depth}; _t{depth}++) {{ {body} }} }}"
    )
}

impl Code<'_> {
    /// What comes before the calls' own code.
    pub fn opening(&self, functions: &[&Function]) -> String {
        let mut text = String::from(include_str!("runtime.h"));
        if !self.is_cpp {
            let errors =
                ["implicit-function-declaration", "int-conversion", "incompatible-pointer-types"];
            return text
                + &String::from_iter(
                    errors.map(|it| format!("#pragma GCC diagnostic error \"-W{it}\"\n")),
                );
        }
        let is_used = |name: &str| {
            functions.iter().flat_map(|it| &it.parameters).any(|it| it.spelling.contains(name))
        };
        let headers =
            super::LIBRARY.iter().filter(|it| is_used(&format!("std::{}", it.0))).map(|it| it.1);
        let headers = headers
            .chain(["stdexcept", "string", "tuple"])
            .chain(self.has_streams.then_some("iostream"));
        text.extend(headers.map(|header| format!("#include <{header}>\n")));
        let raise = |classes: &[&str]| {
            let names = classes.iter().chain(&["exception"]).map(|it| Value::text(it));
            format!(
                "tritree_restart(\"r {}\");",
                words(&Value::List([Value::Bool(true)].into_iter().chain(names).collect()))
            )
        };
        let handlers = EXCEPTIONS
            .iter()
            .map(|it| format!("catch (const std::{}&) {{ {} }}\n", it[0], raise(it)));
        text + &format!(
            "static void tritree_caught() {{ try {{ throw; }}\n{}catch (...) {{ {} }} }}\n",
            String::from_iter(handlers),
            raise(&[])
        )
    }

    /// Compilers and linkers name it by its number.
    pub fn call(&self, number: usize, function: &Function) -> String {
        let parameters = Vec::from_iter(
            function.parameters.iter().take_while(|it| it.kind.obstacle().is_none()),
        );
        let (declarations, arguments): (String, Vec<String>) =
            parameters.iter().enumerate().map(|(at, it)| self.argument(at, it)).unzip();
        let needed = parameters.iter().filter(|it| !it.is_optional).count();
        let with = |count: usize| {
            format!(
                "if (tritree_argument_count() == {count}) {{ {} }}\n",
                self.result(function, &arguments[..count])
            )
        };
        let calls = String::from_iter((needed..=arguments.len()).map(with));
        let watched = parameters
            .iter()
            .enumerate()
            .filter(|(_, it)| it.is_changeable && !it.kind.is_opaque());
        let watched = String::from_iter(watched.map(|(at, it)| {
            format!("if (tritree_watches({at})) {{ {} }}\n", self.left(at, &it.kind))
        }));
        let (name, body) = (
            format!("void tritree_call_{number}(void)"),
            format!("{declarations}{calls}{watched}"),
        );
        let flush = if self.has_streams { "std::cout.flush();" } else { "" };
        format!(
            "#line 1 \"tritree-call-{number}\"\n{}\n",
            match self.is_cpp {
                true => format!(
                    "extern \"C\" {name} {{ try {{\n{body}}} catch (...) {{ tritree_caught(); }} {flush} }}"
                ),
                false => format!("{name} {{\n{body}}}"),
            }
        )
    }

    fn class(&self, name: &str) -> String {
        self.classes.get(name).cloned().unwrap_or_else(|| name.into())
    }

    /// What sets the argument up, and the expression for it.
    fn argument(
        &self,
        at: usize,
        Parameter { kind, spelling, is_changeable, .. }: &Parameter,
    ) -> (String, String) {
        let (own, given) = (format!("_ta{at}"), format!("tritree_argument({at})"));
        let declared = format!("{spelling} {own}{};", if self.is_cpp { "{}" } else { " = {0}" });
        let (setup, expression) = match kind {
            Type::Handle(class) => {
                (String::new(), format!("*({}*)tritree_handle({given})", self.class(class)))
            }
            Type::Pointer(_) if spelling == ADDRESS => {
                let cast = kind
                    .class()
                    .filter(|_| self.is_cpp)
                    .map(|it| format!("({}**)", self.class(it)));
                (String::new(), format!("{}tritree_address({given})", cast.unwrap_or_default()))
            }
            Type::Pointer(_) if kind.is_opaque() => {
                let cast =
                    kind.class().filter(|_| self.is_cpp).map(|it| format!("({}*)", self.class(it)));
                (String::new(), format!("{}tritree_handle({given})", cast.unwrap_or_default()))
            }
            Type::Pointer(item) if **item == Type::Char => {
                (format!("char *{own} = tritree_text({given}, {});", u8::from(*is_changeable)), own)
            }
            Type::Pointer(row) if matches!(**row, Type::Array(_)) => {
                let item = row.inner()[0];
                let cell = self.read(
                    item,
                    &format!("{own}[_t0 * _tn1 + _t1]"),
                    &format!("tritree_item(tritree_item({given}, _t0), _t1)"),
                    2,
                );
                let (rows, columns) = (
                    format!("tritree_length({given})"),
                    format!("tritree_length(tritree_item({given}, 0))"),
                );
                let room =
                    format!("{own} = ({spelling})tritree_room({rows} * {columns}, sizeof *{own});");
                (
                    format!("{declared} {room} {}", each(0, &rows, &each(1, &columns, &cell))),
                    self.untyped(&own),
                )
            }
            Type::Pointer(item)
                if *is_changeable
                    && matches!(**item, Type::Int { .. } | Type::Float { .. } | Type::Bool) =>
            {
                let spare =
                    format!("{own} = ({spelling})tritree_spare({given}, {own}, sizeof *{own});");
                (declared + &self.read(kind, &own, &given, 0) + &spare, own)
            }
            // Neither language takes a `char **` for a `const char **`.
            Type::Pointer(item) if matches!(**item, Type::Pointer(_)) => {
                (declared + &self.read(kind, &own, &given, 0), self.untyped(&own))
            }
            _ => (declared + &self.read(kind, &own, &given, 0), own),
        };
        (setup + "\n", expression)
    }

    fn untyped(&self, pointer: &str) -> String {
        if self.is_cpp { pointer.into() } else { format!("(void *){pointer}") }
    }

    /// Statements that give the place this value of the script.
    fn read(&self, kind: &Type, place: &str, value: &str, depth: usize) -> String {
        let (index, cast) = (format!("_t{depth}"), format!("(__typeof__({place}))"));
        let (item, length) =
            (format!("tritree_item({value}, {index})"), format!("tritree_length({value})"));
        let inner =
            |kind: &Type, place: &str, value: &str| self.read(kind, place, value, depth + 1);
        let fresh = |name: &str, of: &str| {
            format!("typename std::decay<decltype({place})>::type::{of} {name}{{}};")
        };
        let (one, other) = (format!("_te{depth}"), format!("_tk{depth}"));
        match kind {
            Type::Char => format!("{place} = tritree_bytes({value})[0];"),
            Type::Text => format!("{place} = {{tritree_bytes({value}), (__SIZE_TYPE__){length}}};"),
            Type::Enum { scope, names } => {
                let named = names
                    .iter()
                    .filter(|it| self.names.contains(*it))
                    .map(|name| format!("tritree_is({value}, \"{name}\") ? {scope}{name} : "));
                format!("{place} = {}{cast}(int)tritree_number({value});", String::from_iter(named))
            }
            Type::Pointer(target) if **target == Type::Char => {
                format!("{place} = tritree_text({value}, 0);")
            }
            Type::Array(target) if **target == Type::Char => {
                format!("tritree_fill({place}, sizeof {place}, {value});")
            }
            Type::Pointer(target) => {
                let count = format!("(tritree_kind({value}) == 'd' ? 1 : {length})");
                let item = format!("(tritree_kind({value}) == 'd' ? {value} : {item})");
                let items =
                    each(depth, &count, &inner(target, &format!("{place}[{index}]"), &item));
                format!(
                    "if (tritree_kind({value}) == 'h' || tritree_kind({value}) == 'N') {place} = {cast}tritree_handle({value});\n\
                     else {{ {place} = {cast}tritree_room({count}, sizeof *{place}); {items} }}"
                )
            }
            Type::Array(target) => {
                let count = format!("(long)(sizeof {place} / sizeof *{place})");
                each(depth, &count, &inner(target, &format!("{place}[{index}]"), &item))
            }
            Type::Record(record) => {
                let fields = record.fields.iter().map(|field| {
                    let given = format!("tritree_field({value}, \"{}\")", field.name);
                    let own = format!("{place}.{}", field.name);
                    match (&field.kind, &field.count) {
                        // It may have no size of its own.
                        (Type::Array(target), Some(count)) => {
                            let room = format!("((char *)(&{place} + 1) - (char *){own}) / (long)sizeof *{own}");
                            let item = inner(target, &format!("{own}[{index}]"), &format!("tritree_item({given}, {index})"));
                            let counted = format!("{place}.{count} = tritree_length({given}) < {room} ? tritree_length({given}) : {room};");
                            counted + &each(depth, &format!("{place}.{count}"), &item)
                        }
                        (kind, Some(count)) => inner(kind, &own, &given) + &format!("{place}.{count} = tritree_length({given});"),
                        (kind, None) => inner(kind, &own, &given),
                    }
                });
                let whole = format!("{place} = *(__typeof__({place}) *)tritree_handle({value});");
                format!(
                    "if (tritree_kind({value}) == 'h') {whole} else {{ {} }}",
                    String::from_iter(fields)
                )
            }
            Type::List(target) | Type::Set(target) => each(
                depth,
                &length,
                &format!(
                    "{} {} {place}.insert({place}.end(), {one});",
                    fresh(&one, "value_type"),
                    inner(target, &one, &item)
                ),
            ),
            Type::Dict(keys, values) => {
                let [key, value] =
                    [0, 1].map(|side| format!("tritree_item({value}, 2 * {index} + {side})"));
                let body = format!(
                    "{} {} {}",
                    fresh(&other, "key_type"),
                    inner(keys, &other, &key),
                    inner(values, &format!("{place}[{other}]"), &value)
                );
                each(depth, &format!("{length} / 2"), &body)
            }
            Type::Tuple(kinds) => {
                let part = |(at, kind)| {
                    inner(
                        kind,
                        &format!("std::get<{at}>({place})"),
                        &format!("tritree_item({value}, {at})"),
                    )
                };
                kinds.iter().enumerate().map(part).collect()
            }
            Type::Optional(target) => {
                format!(
                    "if (tritree_kind({value}) != 'N') {{ {} {} {place} = {one}; }}",
                    fresh(&one, "value_type"),
                    inner(target, &one, value)
                )
            }
            _ => format!("{place} = tritree_number({value});"),
        }
    }

    /// The call, and what becomes of its result.
    fn result(&self, function: &Function, arguments: &[String]) -> String {
        let (class, name, arguments) =
            (self.class(&function.owner), &function.name, arguments.join(", "));
        let call = match function.role {
            Role::Constructor => format!("new {class}({arguments})"),
            Role::Method => format!("(({class}*)tritree_receiver())->{name}({arguments})"),
            Role::Field => format!("(({class}*)tritree_receiver())->{name}"),
            Role::Function if function.owner.is_empty() => {
                format!("{}({arguments})", function.spelling)
            }
            Role::Function => format!("{class}::{name}({arguments})"),
        };
        let (kind, nothing) = (&function.returns, say(&Value::None));
        let owned = |made: &str, class: &str| {
            format!(
                "tritree_assign({made}, [](void *_tp) {{ delete ({}*)_tp; }}); {nothing}",
                self.class(class)
            )
        };
        match kind {
            Type::Nothing => format!("{call}; {nothing}"),
            Type::Handle(class) if function.role == Role::Constructor && self.is_cpp => {
                owned(&call, class)
            }
            Type::Handle(class) if self.is_cpp => {
                owned(&format!("new {}({call})", self.class(class)), class)
            }
            Type::Record(_) if function.role == Role::Constructor => {
                format!(
                    "tritree_assign(tritree_room(1, sizeof({})), 0); {nothing}",
                    function.spelling
                )
            }
            Type::Pointer(_) if kind.is_opaque() => {
                format!("const void *_tr = {call}; tritree_assign(_tr, 0); {nothing}")
            }
            _ => {
                let (declared, kept) = match kind {
                    Type::Pointer(item) if **item == Type::Char => ("const char *", "tritree_forget(_tr);".into()),
                    Type::Pointer(_) => (self.inferred(), "tritree_assign(_tr, 0);".into()),
                    Type::Record(record) if self.is_cpp => (self.inferred(), owned(&format!("new {}(_tr)", self.class(&record.name)), &record.name).replace(&nothing, "")),
                    Type::Record(_) | Type::Handle(_) => {
                        (self.inferred(), "tritree_assign(__builtin_memcpy(tritree_room(1, sizeof _tr), &_tr, sizeof _tr), 0);".into())
                    }
                    _ => (self.inferred(), String::new()),
                };
                let count = super::count_place(function).map(|at| format!("*_ta{at}"));
                let written = if kind.is_opaque() {
                    nothing.clone()
                } else {
                    self.write(kind, "_tr", count.as_deref(), 0)
                };
                format!(
                    "{declared} _tr = {call}; {kept} if (tritree_gives_value()) {{ {written} }} else {nothing}"
                )
            }
        }
    }

    fn inferred(&self) -> &'static str {
        if self.is_cpp { "auto &&" } else { "__auto_type" }
    }

    /// An argument after the call. An array is as long as it was given.
    fn left(&self, at: usize, kind: &Type) -> String {
        let (own, given) = (format!("_ta{at}"), format!("tritree_argument({at})"));
        let list = |depth: usize, of: &str, body: &str| {
            each(depth, &format!("tritree_say_items('l', tritree_length({of}))"), body)
        };
        let row = format!("tritree_item({given}, _t0)");
        match kind {
            Type::Pointer(item) if **item != Type::Char => {
                let items = match &**item {
                    Type::Array(cell) if **cell == Type::Char => format!(
                        "tritree_say_text({own} + _t0 * tritree_length({row}), tritree_length({row}));"
                    ),
                    Type::Array(cell) => list(
                        1,
                        &row,
                        &self.write(cell, &format!("{own}[_t0 * _tn1 + _t1]"), None, 2),
                    ),
                    _ => self.write(
                        item,
                        &format!("{own}[_t0]"),
                        Some(&format!("tritree_length({row})")),
                        1,
                    ),
                };
                let is_single =
                    format!("tritree_kind({given}) != 'l' && tritree_kind({given}) != 't'");
                let written = format!("tritree_written({given}, {own}, sizeof *{own})");
                let all = each(0, &format!("tritree_say_items('l', {written} + 1) - 1"), &items)
                    + &say(&Value::More);
                let is_number =
                    matches!(**item, Type::Int { .. } | Type::Float { .. } | Type::Bool);
                let filled = if is_number {
                    format!("if ({written} > 1) {{ {all} }} else ")
                } else {
                    String::new()
                };
                format!(
                    "{filled}if ({is_single}) {{ long _t0 = 0; {items} }} else {}",
                    list(0, &given, &items)
                )
            }
            _ => self.write(kind, &own, None, 0),
        }
    }

    /// Statements that write the value. `count` is the number of items that a pointer leads to.
    fn write(&self, kind: &Type, value: &str, count: Option<&str>, depth: usize) -> String {
        let inner = |kind: &Type, value: &str| self.write(kind, value, None, depth + 1);
        let (item, nothing) = (format!("_te{depth}"), say(&Value::None));
        let items = |letter: char, body: String| {
            format!(
                "if (tritree_say_items('{letter}', {value}.size())) for (const auto &{item} : {value}) {{ {body} }}"
            )
        };
        match kind {
            Type::Bool => format!("tritree_say({value} ? \"T\" : \"F\");"),
            Type::Float { is_single } => {
                format!("tritree_say_real({value}, {});", u8::from(*is_single))
            }
            Type::Char => format!("{{ char _tc = {value}; tritree_say_text(&_tc, -1); }}"),
            Type::Text => format!(
                "{{ std::string _ts({value}); tritree_say_text(_ts.c_str(), -(long)_ts.size()); }}"
            ),
            Type::Enum { scope, names } => {
                let named = names.iter().filter(|it| self.names.contains(*it)).map(|name| {
                    format!("if ({value} == {scope}{name}) {} else ", say(&Value::text(name)))
                });
                format!("{}tritree_say_number((long){value});", String::from_iter(named))
            }
            Type::Pointer(target) if **target == Type::Char => {
                format!("tritree_forget({value}); tritree_say_text({value}, 1L << 30);")
            }
            Type::Array(target) if **target == Type::Char => {
                format!("tritree_say_text({value}, sizeof {value});")
            }
            Type::Pointer(target) | Type::Array(target) => {
                let whole = format!("sizeof {value} / sizeof *{value}");
                let count = count.or(matches!(kind, Type::Array(_)).then_some(&whole));
                let body = inner(
                    target,
                    &format!("{value}[{}]", count.map_or("0".into(), |_| format!("_t{depth}"))),
                );
                let (body, is_none) = match count {
                    Some(count) => (
                        each(depth, &format!("tritree_say_items('l', {count})"), &body),
                        format!("!{value} && {count}"),
                    ),
                    None => (body, format!("!{value}")),
                };
                format!("if ({is_none}) {nothing} else {{ tritree_forget({value}); {body} }}")
            }
            Type::Record(record) => {
                let fields = record.fields.iter().map(|field| {
                    let count = field.count.as_ref().map(|count| format!("{value}.{count}"));
                    say(&Value::text(&field.name))
                        + &self.write(
                            &field.kind,
                            &format!("{value}.{}", field.name),
                            count.as_deref(),
                            depth + 1,
                        )
                });
                format!("tritree_say(\"d{}\"); {}", record.fields.len(), String::from_iter(fields))
            }
            Type::List(target) => items('l', inner(target, &item)),
            Type::Set(target) => items('e', inner(target, &item)),
            Type::Dict(keys, values) => items(
                'd',
                inner(keys, &format!("{item}.first")) + &inner(values, &format!("{item}.second")),
            ),
            Type::Tuple(kinds) => {
                let parts = kinds
                    .iter()
                    .enumerate()
                    .map(|(at, kind)| inner(kind, &format!("std::get<{at}>({value})")));
                format!("tritree_say(\"t{}\"); {}", kinds.len(), String::from_iter(parts))
            }
            Type::Optional(target) => format!(
                "if (!{value}) {nothing} else {{ {} }}",
                inner(target, &format!("(*{value})"))
            ),
            _ => format!("tritree_say_number({value});"),
        }
    }
}
