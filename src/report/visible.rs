//! Untrusted text as bounded lines in which every character can be seen.
//!
//! Signs are built from `«`, `»`, `·` and `…`, which no ASCII payload holds. Where a program writes
//! one of these itself, it is shown by its code point.

use crate::language::Sign;

pub const BLANK: char = '·';
pub const EMPTY_LINE: &str = "«empty line»";
pub const NO_OUTPUT: &str = "«no output»";
const ELLIPSIS: &str = "…";

/// The smallest piece of a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Unit {
    Char(char),
    InvalidByte(u8),
    MissingNewline,
}

pub fn units(bytes: &[u8]) -> Vec<Unit> {
    let mut units = Vec::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        units.extend(chunk.valid().chars().map(Unit::Char));
        units.extend(chunk.invalid().iter().copied().map(Unit::InvalidByte));
    }
    units
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Span {
    pub text: String,
    pub changed: bool,
    /// Whether the text stands for something, and is not literal.
    pub sign: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    /// Counted from 1; none for a remark in place of lines.
    pub number: Option<usize>,
    pub spans: Vec<Span>,
}

impl Line {
    pub fn remark(text: impl Into<String>) -> Self {
        Self { number: None, spans: vec![Span { text: text.into(), changed: false, sign: true }] }
    }

    /// The start of a line, with nothing marked.
    pub fn plain(number: usize, bytes: &[u8], width: usize) -> Self {
        Excerpt {
            units: &units(bytes),
            changed: &[],
            focus: 0,
            ascii_expected: false,
            marks_blanks: false,
        }
        .line(number, width)
    }

    pub fn text(&self) -> String {
        self.spans.iter().map(|span| span.text.as_str()).collect()
    }

    pub fn shows_blank(&self) -> bool {
        self.spans.iter().any(|span| span.sign && span.text.contains(BLANK))
    }

    fn push(&mut self, span: Span) {
        match self.spans.last_mut() {
            Some(last) if (last.changed, last.sign) == (span.changed, span.sign) => {
                last.text.push_str(&span.text);
            }
            _ => self.spans.push(span),
        }
    }
}

/// A line of any length, and the place in it that has to stay in view.
pub struct Excerpt<'a> {
    pub units: &'a [Unit],
    /// By unit; may be shorter than `units`.
    pub changed: &'a [bool],
    pub focus: usize,
    /// If so, a changed letter of another script is likely a look-alike, and is spelled out.
    pub ascii_expected: bool,
    /// Whether a changed blank gets a sign.
    pub marks_blanks: bool,
}

impl Excerpt<'_> {
    /// Room for the widest sign and an ellipsis.
    const ROOM_AT_FOCUS: usize = 14;

    pub fn fits(&self, width: usize) -> bool {
        let blanks_from = self.trailing_blanks_from();
        self.units.len() <= width
            && (0..self.units.len())
                .map(|at| columns(&self.span(at, blanks_from).text))
                .sum::<usize>()
                <= width
    }

    pub fn line(&self, number: usize, width: usize) -> Line {
        let width = width.max(2 * Self::ROOM_AT_FOCUS);
        let sign = |text: &str| Span { text: text.into(), changed: false, sign: true };
        let mut line = Line { number: Some(number), spans: Vec::new() };
        if self.units.is_empty() {
            line.push(sign(EMPTY_LINE));
        }
        let blanks_from = self.trailing_blanks_from();
        let reach_back = |mut room: usize| {
            let mut start = self.focus.min(self.units.len());
            while start > 0 {
                match room.checked_sub(columns(&self.span(start - 1, blanks_from).text)) {
                    Some(left) => (room, start) = (left, start - 1),
                    None => break,
                }
            }
            start
        };
        let start =
            if reach_back(width - Self::ROOM_AT_FOCUS) == 0 { 0 } else { reach_back(width / 3) };
        let mut used = 0;
        if start > 0 {
            line.push(sign(ELLIPSIS));
            used += 1;
        }
        for at in start..self.units.len() {
            let span = self.span(at, blanks_from);
            used += columns(&span.text);
            if used + usize::from(at + 1 < self.units.len()) > width {
                line.push(sign(ELLIPSIS));
                break;
            }
            line.push(span);
        }
        line
    }

    fn trailing_blanks_from(&self) -> usize {
        let is_seen = |unit: &Unit| !matches!(unit, Unit::Char(' ' | '\r') | Unit::MissingNewline);
        self.units.iter().rposition(is_seen).map_or(0, |last| last + 1)
    }

    fn span(&self, at: usize, blanks_from: usize) -> Span {
        let changed = self.changed.get(at) == Some(&true);
        let sign = |text: String| Span { text, changed, sign: true };
        match self.units[at] {
            Unit::MissingNewline => sign("«no newline»".into()),
            Unit::InvalidByte(byte) => sign(format!("«0x{byte:02X}»")),
            Unit::Char(' ') if changed && self.marks_blanks || at == 0 || at >= blanks_from => {
                sign(BLANK.into())
            }
            Unit::Char(character)
                if is_invisible(character)
                    || matches!(character, '«' | '»' | '…' | BLANK)
                    || (changed && self.ascii_expected && character > 'ÿ') =>
            {
                sign(name_of(character))
            }
            Unit::Char(character) => Span { text: character.into(), changed, sign: false },
        }
    }
}

fn is_invisible(character: char) -> bool {
    match character {
        ' '..='~' => false,
        // Letters and symbols by category, but drawn as nothing.
        '\u{115f}' | '\u{1160}' | '\u{2800}' | '\u{3164}' | '\u{ffa0}' => true,
        _ => character.is_whitespace() || character.escape_debug().len() > 1,
    }
}

/// The standard library escapes a combining mark only at the start of a string.
fn is_combining(character: char) -> bool {
    character.escape_debug().len() > 1 && format!("a{character}").escape_debug().count() == 2
}

fn name_of(character: char) -> String {
    let name = match character {
        '\0' => "NUL",
        '\t' => "TAB",
        '\n' => "LF",
        '\r' => "CR",
        '\x1b' => "ESC",
        '\u{a0}' => "NBSP",
        '\u{200b}' => "ZWSP",
        '\u{feff}' => "BOM",
        _ => return format!("«U+{:04X}»", u32::from(character)),
    };
    format!("«{name}»")
}

/// In a terminal.
pub fn columns(text: &str) -> usize {
    unicode_width::UnicodeWidthStr::width(text)
}

/// A name or a sentence on one line of about `limit` characters at most. Accents stay accents.
pub fn clipped(text: &str, limit: usize) -> String {
    let mut shown = String::new();
    let mut length = 0;
    for character in text.chars() {
        if length >= limit {
            shown.push_str(ELLIPSIS);
            break;
        }
        if is_invisible(character) && !is_combining(character) {
            let name = name_of(character);
            length += name.chars().count();
            shown.push_str(&name);
        } else {
            length += 1;
            shown.push(character);
        }
    }
    shown
}

pub fn name(text: &str) -> String {
    clipped(text, 80)
}

pub fn prose(text: &str) -> String {
    clipped(&text.trim_end().replace('\n', " "), 1000)
}

fn log_line(line: &str) -> String {
    clipped(&line.trim_end().replace('\t', "    "), 200)
}

/// The first lines of a compiler's log, where the cause is.
pub fn log_start(log: &str, limit: usize) -> Vec<String> {
    let mut lines = log.trim_end().lines();
    let mut shown: Vec<_> = lines.by_ref().take(limit).map(log_line).collect();
    match lines.count() {
        0 => {}
        rest => shown.push(format!("… {}", crate::text::count(rest, "more line"))),
    }
    shown
}

/// The last lines of a standard error. Where a stack comes after the error that it is about, that
/// line stays.
pub fn log_end(log: &str, limit: usize) -> Vec<String> {
    let lines: Vec<_> = log.trim_end().lines().collect();
    if lines.len() <= limit + 1 {
        return lines.into_iter().map(log_line).collect();
    }
    let is_frame = |line: &&str| line.starts_with("\tat ") || line.starts_with("\t... ");
    let start = lines.len() - limit;
    let above_frames = lines.iter().rposition(|line| !is_frame(line));
    let headline = Sign::Headline.lines(log).last();
    match [above_frames, headline].into_iter().flatten().find(|&heading| heading < start) {
        Some(heading) => {
            let trace = lines[heading..].iter().take(limit).copied().map(log_line);
            trace.chain([ELLIPSIS.into()]).collect()
        }
        None => {
            let end = lines[start..].iter().copied().map(log_line);
            [ELLIPSIS.into()].into_iter().chain(end).collect()
        }
    }
}

/// An input in at most `rows` lines: all of it, or its start and its end.
pub fn listing(text: &str, rows: usize, width: usize) -> Vec<Line> {
    let lines: Vec<_> = crate::text::lines(text.as_bytes()).collect();
    let show = |at: usize| Line::plain(at + 1, lines[at], width);
    match lines.len() {
        0 => vec![Line::remark("«no input»")],
        length if length <= rows => (0..length).map(show).collect(),
        length => {
            let kept = (rows / 4).max(1);
            let gap = Line::remark(format!("… {} more lines", length - 2 * kept));
            (0..kept).map(show).chain([gap]).chain((length - kept..length).map(show)).collect()
        }
    }
}
