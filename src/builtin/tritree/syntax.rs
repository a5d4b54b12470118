//! The reference's parser: one line in, a command or the reason against it out.

use super::rules::{CONTROL_CHARS, EMPTY_LINE, NON_ASCII, OUTER_BLANKS};
use super::rules::{LONE_DOLLAR_ADD, LONE_DOLLAR_EXCHANGE};
use crate::assignment::readings::Readings;

/// Left, middle and right are 0, 1 and 2.
pub type Side = usize;
pub const SIDES: [&str; 3] = ["L", "M", "R"];

/// `second` is as written, with its `$` if it has one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command<'a> {
    Add { side: Side, first: &'a [u8], second: &'a [u8] },
    Del { side: Side, first: &'a [u8] },
    Exchange { first: &'a [u8], second: &'a [u8] },
    Print,
}

impl Command<'_> {
    pub fn to_line(self) -> Vec<u8> {
        match self {
            Self::Add { side, first, second } => {
                [b"Add", SIDES[side].as_bytes(), b"(", first, b",", second, b")"].concat()
            }
            Self::Del { side, first } => {
                [b"Del", SIDES[side].as_bytes(), b"(", first, b")"].concat()
            }
            Self::Exchange { first, second } => [b"Exchange(", first, b",", second, b")"].concat(),
            Self::Print => b"Print()".to_vec(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Invalid {
    /// The offset of the offending byte in the line.
    pub at: usize,
    pub why: &'static str,
    pub rule: &'static str,
    /// The reading that decided it, if one did.
    pub reading: Option<&'static str>,
}

/// Parses a line; `None` is a line that a reading skips. Adds the readings that it consults to
/// `depends_on`. A line that is invalid whatever they say consults none.
pub fn parse<'a>(
    line: &'a [u8],
    readings: &Readings,
    depends_on: &mut Vec<&'static str>,
) -> Result<Option<Command<'a>>, Invalid> {
    let start = line.iter().take_while(|&&byte| byte == b' ').count();
    let end = line.len() - line[start..].iter().rev().take_while(|&&byte| byte == b' ').count();
    let command = match &line[start..end] {
        [] => None,
        bare => Some(parse_bare(bare).map_err(|error| Invalid { at: error.at + start, ..error })?),
    };
    let mut consult = |reading, at, rule, why| {
        if !depends_on.contains(&reading) {
            depends_on.push(reading);
        }
        match readings.is(reading, "error") {
            true => Err(Invalid { at, why, rule, reading: Some(reading) }),
            false => Ok(()),
        }
    };
    if end - start < line.len() {
        let at = if start > 0 { 0 } else { end };
        consult(
            OUTER_BLANKS,
            at,
            "syntax.outer-blank",
            "a line may not start or end with a blank",
        )?;
    }
    if let Some(at) = line.iter().position(u8::is_ascii_control) {
        consult(CONTROL_CHARS, at, "syntax.payload", "a payload may not hold a control character")?;
    }
    if let Some(at) = line.iter().position(|byte| !byte.is_ascii()) {
        consult(NON_ASCII, at, "syntax.payload", "a payload may hold only ASCII")?;
    }
    match command {
        None => consult(EMPTY_LINE, 0, "syntax.empty-line", "the line is empty")?,
        Some(Command::Add { second: b"$", .. }) => {
            consult(LONE_DOLLAR_ADD, end - 2, "dollar.free-place", "no payload follows the `$`")?;
            if readings.is(LONE_DOLLAR_ADD, "ignore") {
                return Ok(None);
            }
        }
        Some(Command::Exchange { second: b"$", .. }) => {
            consult(LONE_DOLLAR_EXCHANGE, end - 2, "dollar.append", "nothing follows the `$`")?;
        }
        Some(_) => {}
    }
    Ok(command)
}

/// Parses a line without outer blanks, as far as the statement settles it.
pub fn parse_bare(line: &[u8]) -> Result<Command<'_>, Invalid> {
    let invalid = |at, rule, why| Invalid { at, why, rule, reading: None };
    let open = line.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    let name = &line[..open];
    let side = SIDES.iter().position(|side| name.get(3..) == Some(side.as_bytes()));
    let sided = side.is_some() && (name.starts_with(b"Add") || name.starts_with(b"Del"));
    if !sided && name != b"Exchange" && name != b"Print" {
        let why = "expected AddL, AddM, AddR, DelL, DelM, DelR, Exchange or Print";
        return Err(invalid(0, "syntax.name", why));
    }
    if line.get(open) != Some(&b'(') {
        return Err(invalid(open, "syntax.parentheses", "expected `(` right after the name"));
    }
    let from = open + 1;
    let Some(inside) = line[from..].strip_suffix(b")") else {
        let at = line.iter().rposition(|&byte| byte == b')').map_or(line.len(), |close| close + 1);
        return Err(invalid(at, "syntax.parentheses", "the line must end with `)`"));
    };
    if let Some(at) = inside.iter().position(|&byte| byte == b' ') {
        return Err(invalid(from + at, "syntax.inner-blank", "an argument may not hold a blank"));
    }
    match (name[0], side) {
        (b'P', _) if inside.is_empty() => return Ok(Command::Print),
        (b'P', _) => return Err(invalid(from, "syntax.arguments", "Print takes no argument")),
        _ if inside.is_empty() => {
            return Err(invalid(from, "syntax.arguments", "an argument is missing"));
        }
        (b'D', Some(side)) => return Ok(Command::Del { side, first: inside }),
        _ => {}
    }
    let Some(run) = inside.iter().position(|&byte| byte == b',') else {
        return Err(invalid(
            line.len() - 1,
            "syntax.arguments",
            "expected a comma and a second argument",
        ));
    };
    let separator = run + inside[run + 1..].iter().take_while(|&&byte| byte == b',').count();
    let (first, second) = (&inside[..separator], &inside[separator + 1..]);
    if first.is_empty() || second.is_empty() {
        let several = first.contains(&b',') || second.contains(&b',');
        let rule = if several { "comma.empty-argument" } else { "syntax.arguments" };
        let why = match first.is_empty() {
            true => "this comma separates the arguments, so the first is empty",
            false => "this comma separates the arguments, so the second is empty",
        };
        return Err(invalid(from + separator, rule, why));
    }
    Ok(match side {
        Some(side) => Command::Add { side, first, second },
        None => Command::Exchange { first, second },
    })
}
