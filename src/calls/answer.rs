//! What a script's calls come to, as text: a line for each result, and for each further effect.
//!
//! The results of the calls that give a value stand in their order. All other lines end with the
//! number of their statement's line.

use std::fmt;

use super::reader::Reader;
use super::{Call, Mistake, Value};

const STOPS: &str = "does not return";

#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    Returns(Value),
    /// The exception's class, and then those that it derives from.
    Raises(Vec<String>),
    /// With the reason, as a sentence without its full stop.
    Uncallable(String),
    /// The program ended, or was ended, within the call.
    Stops,
    Prints(String),
    /// An argument, counted from 1, and its value after the call.
    Leaves(usize, Value),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub line: Option<usize>,
    pub event: Event,
}

impl Event {
    pub fn is_result(&self) -> bool {
        !matches!(self, Self::Prints(_) | Self::Leaves(..))
    }
}

pub fn parse(text: &[u8]) -> Result<Vec<Entry>, Mistake> {
    let read = |(line, text)| entry(text).map_err(|cause| Mistake { line, cause });
    super::filled_lines(&String::from_utf8_lossy(text)).map(read).collect()
}

/// As `parse`, of an output that may have been cut short.
pub fn parse_output(text: &[u8]) -> Vec<Entry> {
    let cut =
        || Entry { line: None, event: Event::Returns(Value::Other("too much to show".into())) };
    let read = |(_, text)| entry(text).unwrap_or_else(|_| cut());
    super::filled_lines(&String::from_utf8_lossy(text)).map(read).collect()
}

fn entry(text: &str) -> Result<Entry, String> {
    let mut reader = Reader { rest: text };
    let string = |reader: &mut Reader| match reader.value(0)? {
        Value::Text(text) => Ok(text),
        _ => Err("a string in quotes must follow".to_owned()),
    };
    let event = if reader.takes("raises ") {
        let class = |reader: &mut Reader| {
            while reader.name_before(".").or_else(|| reader.name_before("::")).is_some() {}
            reader
                .name()
                .map_or_else(|| reader.missing("the class of an exception"), |it| Ok(it.to_owned()))
        };
        let own = class(&mut reader)?;
        let bases =
            reader.takes("(").then(|| reader.list(")", class)).transpose()?.unwrap_or_default().0;
        Event::Raises([vec![own], bases].concat())
    } else if reader.takes("prints ") {
        Event::Prints(string(&mut reader)?)
    } else if reader.takes("cannot be called:") {
        Event::Uncallable(string(&mut reader)?)
    } else if reader.takes(STOPS) {
        Event::Stops
    } else if reader.takes("leaves argument ") {
        let place = reader.value(0)?.to_string().parse().ok().filter(|_| reader.takes("as "));
        Event::Leaves(
            place.ok_or("write it as `leaves argument 1 as [1, 2]`")?,
            literal(&mut reader)?,
        )
    } else {
        Event::Returns(literal(&mut reader)?)
    };
    let line = reader.end()?.strip_prefix("line ").and_then(|number| number.parse().ok());
    match line.is_some() || event.is_result() {
        true => Ok(Entry { line, event }),
        false => Err("this must end with the line of its call, as in `# line 1`".into()),
    }
}

fn literal(reader: &mut Reader) -> Result<Value, String> {
    let value = reader.value(0)?;
    match value.parts().into_iter().find(|part| matches!(part, Value::Name(_))) {
        Some(name) => Err(format!(
            "`{name}` is no literal; a string needs quotes, and an exception `raises` before it"
        )),
        None => Ok(value.sorted()),
    }
}

pub fn write(entries: &[Entry]) -> Vec<u8> {
    let line = |entry: &Entry| match entry.line {
        Some(line) => format!("{}  # line {line}\n", entry.event),
        None => format!("{}\n", entry.event),
    };
    String::from_iter(entries.iter().map(line)).into_bytes()
}

/// For each call, the entries that are its own.
pub fn by_call(entries: Vec<Entry>, calls: &[Call]) -> Vec<Vec<Entry>> {
    let (mut own, mut next) = (vec![Vec::new(); calls.len()], 0);
    for entry in entries {
        let at = match entry.line {
            Some(line) => calls.binary_search_by_key(&line, |call| call.statement.line).ok(),
            None => {
                (next..calls.len()).find(|&at| calls[at].gives_value).or(calls.len().checked_sub(1))
            }
        };
        let Some(at) = at else { continue };
        next = if entry.event.is_result() { at + 1 } else { next };
        own[at].push(entry);
    }
    own
}

/// An output as far as its calls returned, and the line of the one that did not.
pub fn split_at_stop(output: &[u8]) -> (&[u8], Option<usize>) {
    let last = crate::text::lines(output).last().unwrap_or_default();
    let line = str::from_utf8(last)
        .ok()
        .and_then(|it| it.strip_prefix(STOPS)?.rsplit(' ').next()?.parse().ok());
    (
        if line.is_some() {
            &output[..output.len().saturating_sub(last.len() + 1)]
        } else {
            output
        },
        line,
    )
}

impl fmt::Display for Event {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Returns(value) => value.fmt(out),
            Self::Raises(classes) if classes.len() == 1 => write!(out, "raises {}", classes[0]),
            Self::Raises(classes) => {
                write!(out, "raises {} ({})", classes[0], classes[1..].join(", "))
            }
            Self::Uncallable(reason) => write!(out, "cannot be called: {}", Value::text(reason)),
            Self::Stops => out.write_str(STOPS),
            Self::Prints(text) => write!(out, "prints {}", Value::text(text)),
            Self::Leaves(place, value) => write!(out, "leaves argument {place} as {value}"),
        }
    }
}
