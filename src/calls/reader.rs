//! Reads the names, signs and literals of one line.

use super::Value;
use crate::text::quote;

pub const MAX_DEPTH: usize = 100;

type Read<T> = Result<T, String>;

#[derive(Clone, Copy)]
pub struct Reader<'t> {
    pub rest: &'t str,
}

impl<'t> Reader<'t> {
    pub fn takes(&mut self, sign: &str) -> bool {
        self.rest.trim_start().strip_prefix(sign).inspect(|rest| self.rest = rest).is_some()
    }

    pub fn missing<T>(&self, what: &str) -> Read<T> {
        Err(match self.rest.trim_start() {
            "" => format!("{what} must follow, but the line ends"),
            rest => format!("{what} must follow, but there is {}", quote(rest.as_bytes())),
        })
    }

    pub fn name(&mut self) -> Option<&'t str> {
        let start = self.rest.trim_start();
        let rest = start.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '$');
        let name = &start[..start.len() - rest.len()];
        (!name.is_empty() && !name.starts_with(char::is_numeric)).then(|| self.rest = rest)?;
        Some(name)
    }

    /// A name and then this sign, or else nothing is read.
    pub fn name_before(&mut self, sign: &str) -> Option<&'t str> {
        let mut ahead = *self;
        ahead.name().filter(|_| ahead.takes(sign)).inspect(|_| *self = ahead)
    }

    /// What the line's comment says.
    pub fn end(mut self) -> Read<&'t str> {
        self.takes(";");
        match self.takes("#") || self.rest.trim().is_empty() {
            true => Ok(self.rest.trim()),
            false => self.missing("the end of the line"),
        }
    }

    /// Items up to the closing sign, and whether there was a comma.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Read<T>,
    ) -> Read<(Vec<T>, bool)> {
        let (mut items, mut has_comma) = (Vec::new(), false);
        while !self.takes(close) {
            items.push(item(self)?);
            if self.takes(close) {
                break;
            } else if !self.takes(",") {
                return self.missing(&format!("`,` or `{close}`"));
            }
            has_comma = true;
        }
        Ok((items, has_comma))
    }

    pub fn value(&mut self, depth: usize) -> Read<Value> {
        if depth > MAX_DEPTH {
            return Err(format!("the value nests more than {MAX_DEPTH} deep"));
        }
        let inner = |reader: &mut Self| reader.value(depth + 1);
        if self.takes("[") {
            return Ok(Value::List(self.list("]", inner)?.0));
        } else if self.takes("(") {
            let (mut items, has_comma) = self.list(")", inner)?;
            return Ok(if items.len() == 1 && !has_comma {
                items.remove(0)
            } else {
                Value::Tuple(items)
            });
        } else if self.takes("{") {
            return self.braces(depth);
        } else if self.takes("...") {
            return Ok(Value::More);
        } else if self.takes("<") {
            let Some((what, rest)) = self.rest.split_once('>') else { return self.missing("`>`") };
            self.rest = rest;
            return Ok(Value::Other(what.into()));
        }
        for mark in ['"', '\''] {
            if self.takes(&format!("b{mark}")) {
                return Ok(Value::Bytes(self.string(mark)?.chars().map(|it| it as u8).collect()));
            } else if self.takes(mark.encode_utf8(&mut [0; 1])) {
                return self.string(mark).map(Value::Text);
            }
        }
        self.name()
            .map_or_else(|| self.number(), |name| Ok(name_or_constant(name)))
            .and_then(|value| self.called(value))
    }

    fn called(&mut self, value: Value) -> Read<Value> {
        match value {
            Value::Name(name) if name == "set" && self.takes("()") => Ok(Value::Set(Vec::new())),
            Value::Name(name) if self.takes("(") || self.takes(".") => Err(format!(
                "`{name}…` is no literal; give a call's result a name on a line of its own, and pass that"
            )),
            value => Ok(value),
        }
    }

    fn braces(&mut self, depth: usize) -> Read<Value> {
        let pair = |reader: &mut Self| {
            let key = reader.value(depth + 1)?;
            Ok((key, reader.takes(":").then(|| reader.value(depth + 1)).transpose()?))
        };
        let pairs = self.list("}", pair)?.0;
        match pairs.iter().filter(|(_, value)| value.is_some()).count() {
            all if all == pairs.len() => Ok(Value::Dict(
                pairs.into_iter().filter_map(|(key, value)| Some((key, value?))).collect(),
            )),
            0 => Ok(Value::Set(pairs.into_iter().map(|(key, _)| key).collect())),
            _ => Err("some items between `{` and `}` have a `:`, and some do not".into()),
        }
    }

    fn number(&mut self) -> Read<Value> {
        let start = self.rest.trim_start();
        let is_part = |&(at, c): &(usize, char)| {
            c.is_ascii_alphanumeric()
                || "._".contains(c)
                || "+-".contains(c) && (at == 0 || start[..at].ends_with(['e', 'E']))
        };
        let (word, rest) = start.split_at(start.char_indices().take_while(is_part).count());
        let word = word.replace('_', "");
        let (sign, digits) =
            word.strip_prefix('-').map_or(("", word.trim_start_matches('+')), |it| ("-", it));
        let radix =
            [("0x", 16), ("0b", 2), ("0o", 8)].into_iter().find(|it| digits.starts_with(it.0));
        let value = match (radix, digits.trim_start_matches('0')) {
            (Some((_, radix)), _) => {
                i128::from_str_radix(&format!("{sign}{}", &digits[2..]), radix)
                    .ok()
                    .map(Value::integer)
            }
            (_, "") if !digits.is_empty() => Some(Value::integer(0)),
            (_, digits) if !digits.is_empty() && digits.bytes().all(|it| it.is_ascii_digit()) => {
                Some(Value::Int(format!("{sign}{digits}")))
            }
            _ => word.parse().ok().map(Value::Float),
        };
        value.inspect(|_| self.rest = rest).map_or_else(|| self.missing("a value"), Ok)
    }

    fn string(&mut self, mark: char) -> Read<String> {
        let (mut text, mut rest) = (String::new(), self.rest.chars());
        loop {
            match rest.next().ok_or_else(|| format!("a string lacks its closing {mark}"))? {
                '\\' => {
                    let letter = rest.next().unwrap_or('\\');
                    let width = "xuU".find(letter).map_or(0, |at| 2 << at);
                    let digits = String::from_iter(rest.by_ref().take(width));
                    let coded = u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32);
                    match "ntr0\\'\"".find(letter) {
                        Some(at) => text.push(char::from(b"\n\t\r\0\\'\""[at])),
                        None if width == 0 => text.extend(['\\', letter]),
                        None => text.push(coded.ok_or_else(|| {
                            format!("`\\{letter}` needs {width} hexadecimal digits")
                        })?),
                    }
                }
                character if character == mark => break,
                character => text.push(character),
            }
        }
        self.rest = rest.as_str();
        Ok(text)
    }
}

/// Teachers of Java and C write the constants in their own way.
pub fn name_or_constant(name: &str) -> Value {
    match name {
        "None" | "null" | "NULL" | "nullptr" => Value::None,
        "True" | "true" | "TRUE" => Value::Bool(true),
        "False" | "false" | "FALSE" => Value::Bool(false),
        "inf" => Value::Float(f64::INFINITY),
        "nan" => Value::Float(f64::NAN),
        _ => Value::Name(name.into()),
    }
}
