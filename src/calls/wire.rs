//! Values as words that every driver can read and write without a parser.
//!
//! `N`, `T` and `F` are the constants, and `M` is `...`. `i` and `f` start a number; `s`, `b` and `o`
//! the hexadecimal bytes of a text, of bytes, and of what describes a result that is no value.
//! `l`, `t`, `e` and `d` start the number of items of a list, a tuple, a set and a dictionary, which
//! follow. `h` starts the number of a handle.

use std::fmt::Write;

use super::Value;
use super::reader::MAX_DEPTH;
use crate::text;

/// `handle` gives the number of a name.
pub fn write(value: &Value, handle: &dyn Fn(&str) -> usize, out: &mut String) {
    let mut word = |kind: char, rest: &dyn std::fmt::Display| _ = write!(out, "{kind}{rest} ");
    match value {
        Value::None => word('N', &""),
        Value::More => word('M', &""),
        Value::Bool(truth) => word(if *truth { 'T' } else { 'F' }, &""),
        Value::Int(digits) => word('i', digits),
        Value::Float(_) => word('f', value),
        Value::Text(text) => word('s', &hex::encode(text)),
        Value::Other(what) => word('o', &hex::encode(what)),
        Value::Bytes(bytes) => word('b', &hex::encode(bytes)),
        Value::Name(name) => word('h', &handle(name)),
        Value::List(items) => word('l', &items.len()),
        Value::Tuple(items) => word('t', &items.len()),
        Value::Set(items) => word('e', &items.len()),
        Value::Dict(pairs) => {
            word('d', &pairs.len());
            pairs
                .iter()
                .flat_map(|(key, value)| [key, value])
                .for_each(|it| write(it, handle, out));
        }
    }
    value.items().unwrap_or_default().iter().for_each(|item| write(item, handle, out));
}

/// None if the words are not those of a value.
pub fn read<'w>(words: &mut impl Iterator<Item = &'w str>, depth: usize) -> Option<Value> {
    let (kind, rest) = words.next().filter(|_| depth <= MAX_DEPTH)?.split_at_checked(1)?;
    let mut next = || read(words, depth + 1);
    let mut items = || (0..rest.parse::<usize>().ok()?).map(|_| next()).collect::<Option<Vec<_>>>();
    let text = || hex::decode(rest).ok().map(|bytes| text::escape_invalid(&bytes));
    let digits = rest.strip_prefix('-').unwrap_or(rest);
    Some(match kind {
        "N" => Value::None,
        "M" => Value::More,
        "T" | "F" => Value::Bool(kind == "T"),
        "i" if !digits.is_empty() && digits.bytes().all(|it| it.is_ascii_digit()) => {
            Value::Int(rest.into())
        }
        "f" => Value::Float(rest.parse().ok()?),
        "s" => Value::Text(text()?),
        "b" => Value::Bytes(hex::decode(rest).ok()?),
        "o" => Value::Other(
            text()?.chars().filter(|c| c.is_alphanumeric() || " _".contains(*c)).take(80).collect(),
        ),
        "l" => Value::List(items()?),
        "t" => Value::Tuple(items()?),
        "e" => Value::Set(items()?),
        "d" => Value::Dict(
            (0..rest.parse::<usize>().ok()?)
                .map(|_| Some((next()?, next()?)))
                .collect::<Option<_>>()?,
        ),
        _ => return None,
    })
}
