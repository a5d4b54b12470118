//! Reads the entries of `[input]`.

use std::sync::LazyLock;

use regex::Regex;
use toml::Value;

use super::expression::Expression;
use super::pattern::Pattern;
use super::{Description, Entry, EntryId, List, Piece};
use crate::assignment::trace::intern;
use crate::bundle::{self, ARGS, FILE, STREAM};
use crate::settings_file::closest;

const MAX_ENTRIES: usize = 2000;
const JOINERS: [(&str, &str); 4] =
    [("words", " "), ("commas", ", "), ("lines", "\n"), ("times", "")];
const FIELDS: &str = "write `{x}`, `{n words x}`, `{n commas x}`, `{n lines x}` or `{n times x}`";

const ADJECTIVES: [&str; 6] = ["distinct", "keyed", "sorted", "descending", "symmetric", "hollow"];

static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    let atom = r"(?:(?:min|max)\([^.{}]*\)|\w+)";
    let end = format!(r"[-+(]*{atom}(?:\.\d+)?\)*(?:\s*[-+*/^]\s*[-(]*{atom}\)*)*");
    Regex::new(&format!(r"^\s*({end})\s*\.\.=?\s*({end})\s*$")).expect("the pattern is valid")
});

/// The entries by name, as the file has them.
pub type Source = [(String, Value)];

/// What is wrong, and with which entry.
#[derive(Debug)]
pub struct Mistake {
    pub entry: String,
    pub cause: String,
}

/// Which entries, beside `start`, are parts of a case.
#[derive(Debug, Clone, Default)]
pub struct Frame {
    /// Whether the entry `args` is one.
    pub has_args: bool,
    pub files: Vec<String>,
}

impl Frame {
    pub fn is_empty(&self) -> bool {
        !self.has_args && self.files.is_empty()
    }
}

impl Description {
    pub fn new(source: &Source) -> Result<Self, Mistake> {
        Self::framed(source, &Frame::default())
    }

    /// Of bundles, unless the frame is empty.
    pub fn framed(source: &Source, frame: &Frame) -> Result<Self, Mistake> {
        let names: Vec<&str> = source.iter().map(|(name, _)| intern(name)).collect();
        let start = names.iter().position(|name| *name == "start").ok_or_else(|| Mistake {
            entry: String::new(),
            cause: "there is no entry `start`, which is the whole input".into(),
        })?;
        let entries = vec![Entry::Template(Vec::new()); names.len()];
        let mut reader = Reader {
            named: names.len(),
            names,
            entries,
            current: "",
            has_bytes: !frame.is_empty(),
        };
        for (id, (name, value)) in source.iter().enumerate() {
            reader.current = reader.names[id];
            let entry =
                reader.entry(value).map_err(|cause| Mistake { entry: name.clone(), cause })?;
            reader.entries[id] = entry;
        }
        let whole = (!frame.is_empty()).then(|| reader.whole(frame, start)).transpose();
        let start =
            whole.map_err(|cause| Mistake { entry: String::new(), cause })?.unwrap_or(start);
        let Reader { names, entries, .. } = reader;
        let (constants, least, is_count, is_drawn) = Default::default();
        Self {
            entries,
            names,
            start,
            is_malformed: false,
            has_phases: false,
            longest_line: None,
            constants,
            least,
            is_count,
            is_drawn,
        }
        .checked()
    }
}

struct Reader {
    names: Vec<&'static str>,
    entries: Vec<Entry>,
    /// How many of the first entries have a name of their own.
    named: usize,
    current: &'static str,
    /// Whether a case can hold bytes that are no text.
    has_bytes: bool,
}

impl Reader {
    fn whole(&mut self, frame: &Frame, start: EntryId) -> Result<EntryId, String> {
        let (heading, mut pieces) =
            (|label: &str| Piece::Literal(bundle::heading(label)), Vec::new());
        if frame.has_args {
            pieces.extend([
                heading(ARGS),
                Piece::Field(self.find(ARGS)?),
                Piece::Literal("\n".into()),
            ]);
        }
        for name in &frame.files {
            pieces.extend([heading(&format!("{FILE}{name}")), Piece::Field(self.find(name)?)]);
        }
        pieces.extend([heading(STREAM), Piece::Field(start)]);
        self.entries.push(Entry::Template(pieces));
        self.names.push(self.names[start]);
        Ok(self.entries.len() - 1)
    }

    fn find(&self, name: &str) -> Result<EntryId, String> {
        let known = &self.names[..self.named];
        known.iter().position(|known| *known == name).ok_or_else(|| {
            let advice = match closest(name, known.iter().copied()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("add one, such as {name} = \"1..100\""),
            };
            format!("there is no entry `{name}`; {advice}")
        })
    }

    fn unnamed(&mut self, value: &Value) -> Result<EntryId, String> {
        if self.entries.len() >= MAX_ENTRIES {
            return Err(format!("there are more than {MAX_ENTRIES} entries and alternatives"));
        }
        let entry = self.entry(value)?;
        self.entries.push(entry);
        self.names.push(self.current);
        Ok(self.entries.len() - 1)
    }

    fn entry(&mut self, value: &Value) -> Result<Entry, String> {
        let arms: Vec<(&str, &Value)> = match value {
            Value::String(text) => return self.string(text),
            Value::Integer(number) => return self.string(&format!("{number}..{number}")),
            Value::Array(arms) => arms.iter().map(|arm| ("", arm)).collect(),
            Value::Table(arms) => arms.iter().map(|(name, arm)| (&**name, arm)).collect(),
            other => return Err(format!("a {} is no entry; put it in quotes", other.type_str())),
        };
        if arms.is_empty() {
            return Err("there is nothing to choose from; list at least one alternative".into());
        }
        let arms = arms.into_iter().map(|(name, arm)| Ok((intern(name), self.unnamed(arm)?)));
        arms.collect::<Result<_, _>>().map(Entry::Choice)
    }

    fn string(&mut self, text: &str) -> Result<Entry, String> {
        if let Some(inner) = text.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
            return Pattern::new(inner, self.has_bytes).map(Entry::Text);
        }
        let Some((_, [low, high])) = RANGE.captures(text).map(|found| found.extract()) else {
            let is_half = text.matches('.').count() >= 2
                && text.contains(|c: char| c.is_ascii_digit())
                && text.contains("..")
                && text.chars().all(|c| c.is_ascii_digit() || "-.,' ".contains(c));
            return match is_half {
                true => Err(format!("`{text}` is no range; write both ends, as in \"1..1000\"")),
                false => self.template(&text.replace("\r\n", "\n")).map(Entry::Template),
            };
        };
        let places =
            [low, high].map(|end| end.split_once('.').map_or(0, |(_, it)| it.len() as u32));
        let places = places[0].max(places[1]);
        if places > 18 {
            return Err("a decimal may have at most 18 places".into());
        }
        let end = |end: &str| {
            let (whole, decimals) = end.split_once('.').unwrap_or((end, ""));
            let scale = Expression::Constant(10i128.pow(places - decimals.len().min(18) as u32));
            let value = self.expression(&format!("{whole}{decimals}"))?;
            Ok::<_, String>(if places == 0 {
                value
            } else {
                Expression::Binary(value.into(), '*', scale.into())
            })
        };
        let is_letter =
            |end: &str| end.len() == 1 && self.find(end).is_err() && end.parse::<u8>().is_err();
        if is_letter(low) && is_letter(high) {
            return Err(format!("a range is of numbers; for a letter, write \"/[{low}-{high}]/\""));
        }
        Ok(Entry::Number { low: end(low)?, high: end(high)?, places })
    }

    fn expression(&self, text: &str) -> Result<Expression, String> {
        Expression::parse(text, &|name| self.find(name))
    }

    fn template(&mut self, mut rest: &str) -> Result<Vec<Piece>, String> {
        let (mut pieces, mut literal) = (Vec::new(), String::new());
        while let Some(at) = rest.find(['{', '}']) {
            literal += &rest[..at];
            let (brace, after) = rest[at..].split_at(1);
            if let Some(after) = after.strip_prefix(brace) {
                (literal, rest) = (literal + brace, after);
                continue;
            }
            let field = after
                .split_once('}')
                .filter(|(field, _)| brace == "{" && !field.contains(['{', '\n']));
            let (field, after) = field.ok_or_else(|| {
                format!("a `{brace}` has no partner; write `{brace}{brace}` for the brace itself")
            })?;
            pieces.extend(
                (!literal.is_empty()).then(|| Piece::Literal(std::mem::take(&mut literal))),
            );
            pieces.push(self.field(field).map_err(|cause| format!("in `{{{field}}}`: {cause}"))?);
            rest = after;
        }
        literal += rest;
        pieces.extend((!literal.is_empty()).then_some(Piece::Literal(literal)));
        Ok(pieces)
    }

    fn item(&mut self, word: &str) -> Result<EntryId, String> {
        if RANGE.is_match(word) { self.unnamed(&word.into()) } else { self.find(word) }
    }

    fn field(&mut self, field: &str) -> Result<Piece, String> {
        let words: Vec<&str> = field.split_whitespace().collect();
        let joiner_of = |word: &str| JOINERS.iter().find(|(name, _)| *name == word);
        let found = (1..words.len()).find_map(|at| Some((at, joiner_of(words[at])?.1)));
        let (count, joiner, adjectives, item) = match (&words[..], found) {
            ([name], _) => return self.item(name).map(Piece::Field),
            (["let", name], _) => return self.find(name).map(Piece::Let),
            ([.., item], Some((at, joiner))) if at + 1 < words.len() => {
                (words[..at].join(" "), joiner, &words[at + 1..words.len() - 1], item)
            }
            ([_, word, _, ..], None) => {
                let meant = closest(word, JOINERS.iter().map(|(name, _)| *name));
                return Err(meant.map_or(FIELDS.into(), |it| {
                    format!("`{word}` is unknown; did you mean `{it}`?")
                }));
            }
            _ => return Err(FIELDS.into()),
        };
        if let Some(odd) = adjectives.iter().find(|word| !ADJECTIVES.contains(word)) {
            return Err(format!("`{odd}` is unknown; a list may be `{}`", ADJECTIVES.join("`, `")));
        }
        let (fewest, most) = count.split_once("..").unwrap_or((&count, &count));
        Ok(Piece::List(List {
            fewest: self.expression(fewest)?,
            most: self.expression(most.trim_start_matches('='))?,
            joiner,
            is_distinct: adjectives.contains(&"distinct") || adjectives.contains(&"keyed"),
            is_keyed: adjectives.contains(&"keyed"),
            is_sorted: adjectives.iter().any(|word| ["sorted", "descending"].contains(word)),
            is_descending: adjectives.contains(&"descending"),
            is_symmetric: adjectives.contains(&"symmetric"),
            is_hollow: adjectives.contains(&"hollow"),
            item: self.item(item)?,
        }))
    }
}
