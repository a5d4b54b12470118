//! A value as Python's literals write it, whatever the language that it came from.

use std::cmp::Ordering;
use std::fmt::{self, Display, Write};

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    None,
    Bool(bool),
    /// In decimal, of any length.
    Int(String),
    Float(f64),
    Text(String),
    Bytes(Vec<u8>),
    List(Vec<Value>),
    Tuple(Vec<Value>),
    Set(Vec<Value>),
    Dict(Vec<(Value, Value)>),
    /// A handle, in a script.
    Name(String),
    /// `...`, which ends the first items of an iterator that goes on.
    More,
    /// A result that is no value, as in `<Node object>`.
    Other(String),
}

impl Value {
    pub fn integer(number: impl Display) -> Self {
        Self::Int(number.to_string())
    }

    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn items(&self) -> Option<&[Self]> {
        match self {
            Self::List(items) | Self::Tuple(items) | Self::Set(items) => Some(items),
            _ => None,
        }
    }

    pub fn is_changeable(&self) -> bool {
        matches!(self, Self::List(_) | Self::Set(_) | Self::Dict(_))
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Bool(truth) => Some(f64::from(*truth)),
            Self::Int(digits) => digits.parse().ok(),
            Self::Float(number) => Some(*number),
            _ => None,
        }
    }

    /// The value and all within it.
    pub fn parts(&self) -> Vec<&Self> {
        let (mut parts, mut read) = (vec![self], 0);
        while let Some(&part) = parts.get(read) {
            parts.extend(part.items().unwrap_or_default());
            if let Self::Dict(pairs) = part {
                parts.extend(pairs.iter().flat_map(|(key, value)| [key, value]));
            }
            read += 1;
        }
        parts
    }

    /// With each set and dictionary in order.
    pub fn sorted(self) -> Self {
        let each = |items: Vec<Self>| Vec::from_iter(items.into_iter().map(Self::sorted));
        match self {
            Self::List(items) => Self::List(each(items)),
            Self::Tuple(items) => Self::Tuple(each(items)),
            Self::Set(items) => {
                let mut items = each(items);
                items.sort_by(Self::order);
                Self::Set(items)
            }
            Self::Dict(pairs) => {
                let mut pairs =
                    Vec::from_iter(pairs.into_iter().map(|(a, b)| (a.sorted(), b.sorted())));
                pairs.sort_by(|one, other| one.0.order(&other.0));
                Self::Dict(pairs)
            }
            other => other,
        }
    }

    /// Blind to the kind of a number or a collection.
    pub fn order(&self, other: &Self) -> Ordering {
        let rank = |value: &Self| match value {
            Self::None => 0,
            Self::Bool(_) | Self::Int(_) | Self::Float(_) => 1,
            Self::List(_) | Self::Tuple(_) | Self::Set(_) => 2,
            Self::Dict(_) => 3,
            Self::Text(_) => 4,
            _ => 5,
        };
        let first_unequal = |orders: &mut dyn Iterator<Item = Ordering>, lengths: [usize; 2]| {
            orders.fold(Ordering::Equal, Ordering::then).then(lengths[0].cmp(&lengths[1]))
        };
        // Past 2^53, a float cannot tell integers apart.
        let digits = |value: &Self| match value {
            Self::Int(digits) if digits.len() > 15 => digits.clone(),
            _ => String::new(),
        };
        rank(self).cmp(&rank(other)).then_with(|| match (self, other) {
            (Self::Text(one), Self::Text(other)) => one.cmp(other),
            (Self::Dict(one), Self::Dict(other)) => first_unequal(
                &mut one.iter().zip(other).map(|(a, b)| a.0.order(&b.0).then(a.1.order(&b.1))),
                [one.len(), other.len()],
            ),
            _ => match (self.number().zip(other.number()), self.items().zip(other.items())) {
                (Some((a, b)), _) => {
                    (a + 0.0).total_cmp(&(b + 0.0)).then_with(|| digits(self).cmp(&digits(other)))
                }
                (_, Some((a, b))) => {
                    first_unequal(&mut a.iter().zip(b).map(|(a, b)| a.order(b)), [a.len(), b.len()])
                }
                _ => self.to_string().cmp(&other.to_string()),
            },
        })
    }
}

/// As it stands between the quotes of a literal.
pub fn escaped(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let _ = match character {
            '"' | '\\' | '\n' | '\t' | '\r' => write!(shown, "{}", character.escape_default()),
            '\0'..='\x1f' | '\x7f'..='\u{a0}' => write!(shown, "\\x{:02x}", u32::from(character)),
            '\u{2028}' | '\u{2029}' | '\u{feff}' => {
                write!(shown, "\\u{:04x}", u32::from(character))
            }
            _ => shown.write_char(character),
        };
    }
    shown
}

fn listed(out: &mut fmt::Formatter, [open, close]: [&str; 2], items: &[Value]) -> fmt::Result {
    out.write_str(open)?;
    for (at, item) in items.iter().enumerate() {
        write!(out, "{}{item}", if at > 0 { ", " } else { "" })?;
    }
    out.write_str(close)
}

impl Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::None => out.write_str("None"),
            Self::Bool(truth) => out.write_str(if *truth { "True" } else { "False" }),
            Self::Int(text) | Self::Name(text) => out.write_str(text),
            Self::Float(number) => out.write_str(&format!("{number:?}").to_lowercase()),
            Self::Text(text) => write!(out, "\"{}\"", escaped(text)),
            Self::Bytes(bytes) => write!(out, "b\"{}\"", bytes.escape_ascii()),
            Self::List(items) => listed(out, ["[", "]"], items),
            Self::Tuple(items) => {
                listed(out, ["(", if items.len() == 1 { ",)" } else { ")" }], items)
            }
            Self::Set(items) if items.is_empty() => out.write_str("set()"),
            Self::Set(items) => listed(out, ["{", "}"], items),
            Self::Dict(pairs) => {
                let pairs =
                    Vec::from_iter(pairs.iter().map(|(key, value)| format!("{key}: {value}")));
                write!(out, "{{{}}}", pairs.join(", "))
            }
            Self::More => out.write_str("..."),
            Self::Other(what) => write!(out, "<{what}>"),
        }
    }
}
