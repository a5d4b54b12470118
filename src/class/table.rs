//! Separated text that remembers where each cell is, so that cells can be replaced in place.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use serde::{Deserialize, Serialize};

use crate::text;
use crate::text::pattern;

pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct Document {
    /// The file itself, or for UTF-16 its exact translation to UTF-8.
    bytes: Vec<u8>,
    encoding: &'static Encoding,
    /// Where the rows start, after a byte-order mark and a `sep=` line.
    start: usize,
    stated_separator: Option<u8>,
}

pub struct Row {
    pub line: usize,
    /// Never empty.
    cells: Vec<Cell>,
}

struct Cell {
    text: String,
    span: Range<usize>,
    quoted: bool,
}

/// What a cell in some student's row says.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Entered {
    pub student: String,
    pub column: String,
    pub value: String,
}

impl Entered {
    /// The same after a spreadsheet has saved the cell in its own way.
    pub fn comparable(&self) -> Self {
        let plain =
            |text: &str| number(text).map_or_else(|| rearm(text), |number| number.to_string());
        Self {
            student: plain(&self.student),
            column: self.column.to_lowercase(),
            value: plain(&self.value),
        }
    }
}

impl std::fmt::Display for Entered {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [value, column] = [&self.value, &self.column].map(|text| text::quote(text.as_bytes()));
        write!(out, "the entry {value} for {} under {column}", self.student)
    }
}

impl Row {
    pub fn entered(&self, student: &str, header: &Row) -> Vec<Entered> {
        let cell = |at| Entered {
            student: student.into(),
            column: header.get(at).into(),
            value: self.get(at).into(),
        };
        (0..self.width().max(header.width())).map(cell).collect()
    }

    /// Empty past the end of a short row.
    pub fn get(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.text.trim())
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| cell.text.trim())
    }
}

impl Document {
    pub fn new(mut bytes: Vec<u8>) -> Result<Self> {
        if let [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] = bytes[..] {
            bail!("it is a workbook or an archive; export or save it as CSV")
        }
        let encoding = crate::text::encoding_of(&bytes, None);
        if encoding == UTF_16LE || encoding == UTF_16BE {
            let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes);
            bytes = text.context("it starts as UTF-16 but is not valid UTF-16")?.as_bytes().into();
        }
        let mut start = if bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let first_line = bytes[start..].split(|byte| b"\r\n".contains(byte)).next().unwrap_or(&[]);
        let stated_separator = match *first_line.strip_prefix(b"\"").unwrap_or(first_line) {
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] => Some(separator),
            _ => None,
        };
        if stated_separator.is_some() {
            start += first_line.len();
        }
        Ok(Self { bytes, encoding, start, stated_separator })
    }

    pub fn possible_separators(&self) -> Vec<u8> {
        self.stated_separator.map_or(b",;\t|".into(), |separator| vec![separator])
    }

    /// The rows that are not blank.
    pub fn rows(&self, separator: u8) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        let (mut at, mut line) = (self.start, 1);
        while at < self.bytes.len() {
            let mut row = Row { line, cells: Vec::new() };
            loop {
                let cell = self.cell(at, separator, line)?;
                line += cell.text.matches('\n').count();
                at = cell.span.end + 1;
                row.cells.push(cell);
                if self.bytes.get(at - 1) != Some(&separator) {
                    break;
                }
            }
            at += usize::from(self.bytes[at - 1..].starts_with(b"\r\n"));
            line += 1;
            if row.texts().any(|text| !text.is_empty()) {
                rows.push(row);
            }
        }
        Ok(rows)
    }

    /// The separator, the first row that is a header, and the rows below it.
    pub fn table(&self, is_header: impl Fn(&Row) -> bool) -> Result<Option<(u8, Row, Vec<Row>)>> {
        let mut failure = None;
        for separator in self.possible_separators() {
            match self.rows(separator) {
                Ok(rows) => {
                    let mut rows = rows.into_iter();
                    if let Some(header) = rows.find(&is_header) {
                        return Ok(Some((separator, header, rows.collect())));
                    }
                }
                Err(error) => _ = failure.get_or_insert(error),
            }
        }
        failure.map_or(Ok(None), Err)
    }

    fn cell(&self, start: usize, separator: u8, line: usize) -> Result<Cell> {
        let bytes = &self.bytes;
        let blanks = bytes[start..].iter().take_while(|&&byte| byte == b' ').count();
        let quoted = bytes.get(start + blanks) == Some(&b'"');
        let mut content = Vec::new();
        let mut at = start;
        if quoted {
            at += blanks + 1;
            loop {
                ensure!(at < bytes.len(), "line {line} opens a quote that is never closed");
                if bytes[at] == b'"' {
                    at += 1;
                    if bytes.get(at) != Some(&b'"') {
                        break;
                    }
                }
                content.push(bytes[at]);
                at += 1;
            }
        }
        while let Some(&byte) = bytes.get(at).filter(|b| ![separator, b'\r', b'\n'].contains(b)) {
            content.push(byte);
            at += 1;
        }
        let encoding = if self.encoding == WINDOWS_1252 { WINDOWS_1252 } else { UTF_8 };
        let text = encoding.decode_without_bom_handling(&content).0.into_owned();
        Ok(Cell { text, span: start..at, quoted })
    }

    /// The file with values put into cells, given by row and column in the file's order.
    pub fn splice(&self, separator: u8, values: &[(&Row, usize, String)]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.bytes.len());
        let (mut copied, mut widened) = (0, (0, 0));
        for (row, column, value) in values {
            let last = &row.cells[row.width() - 1];
            let (span, quoted) = match row.cells.get(*column) {
                Some(cell) => (cell.span.clone(), cell.quoted),
                None => (last.span.end..last.span.end, false),
            };
            let width = if widened.0 == row.line { widened.1 } else { row.width() };
            bytes.extend(&self.bytes[copied..span.start]);
            bytes.extend(std::iter::repeat_n(separator, (column + 1).saturating_sub(width)));
            bytes.extend(self.written(value, separator, quoted));
            (copied, widened) = (span.end, (row.line, width.max(column + 1)));
        }
        bytes.extend(&self.bytes[copied..]);
        self.encoded(bytes)
    }

    /// The bytes that add `rows` to the file's end.
    pub fn further_rows(&self, separator: u8, rows: &[Vec<String>]) -> Vec<u8> {
        let line_end: &[u8] = if self.bytes.contains(&b'\r') { b"\r\n" } else { b"\n" };
        let is_mid_line = self.bytes.last().is_some_and(|last| !b"\r\n".contains(last));
        let mut bytes = if is_mid_line { line_end.to_vec() } else { Vec::new() };
        for row in rows {
            let cells: Vec<_> =
                row.iter().map(|cell| self.written(cell, separator, false)).collect();
            bytes.extend(cells.join(&separator).iter().chain(line_end));
        }
        self.encoded(bytes)
    }

    /// Whether the file's encoding has every character of `text`.
    pub fn can_hold(&self, text: &str) -> bool {
        self.encoding != WINDOWS_1252 || !WINDOWS_1252.encode(text).2
    }

    fn written(&self, value: &str, separator: u8, quoted: bool) -> Vec<u8> {
        let cell = match quoted || value.bytes().any(|byte| [separator, b'"'].contains(&byte)) {
            true => format!("\"{}\"", value.replace('"', "\"\"")),
            false => value.into(),
        };
        if self.encoding == WINDOWS_1252 {
            WINDOWS_1252.encode(&cell).0.into()
        } else {
            cell.into()
        }
    }

    fn encoded(&self, bytes: Vec<u8>) -> Vec<u8> {
        let encode = match self.encoding {
            encoding if encoding == UTF_16LE => u16::to_le_bytes,
            encoding if encoding == UTF_16BE => u16::to_be_bytes,
            _ => return bytes,
        };
        String::from_utf8_lossy(&bytes).encode_utf16().flat_map(encode).collect()
    }
}

/// A number with either decimal mark, and perhaps with thousands set apart.
pub fn number(cell: &str) -> Option<f64> {
    let plain = match cell {
        _ if pattern!(r"^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$").is_match(cell) => cell.replace(',', ""),
        _ if pattern!(r"^-?\d{1,3}(\.\d{3})+,\d+$").is_match(cell) => {
            cell.replace('.', "").replace(',', ".")
        }
        _ => cell.replace(',', "."),
    };
    plain.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Keeps a cell on one line, in its own direction, and from being read as a formula, also where
/// Excel splits lines at semicolons.
pub fn disarm(cell: &str) -> String {
    let mut plain = String::with_capacity(cell.len());
    for character in cell.chars() {
        match character {
            '\u{61c}'
            | '\u{200e}'
            | '\u{200f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}' => {
                plain.extend(character.escape_unicode());
            }
            _ => plain.push(if character.is_control() { ' ' } else { character }),
        }
    }
    pattern!(r#"(^|;)([ "]*[-=+@＝＋－＠])"#).replace_all(plain.trim(), "$1'$2").into_owned()
}

/// Without the apostrophes that keep a spreadsheet from seeing a formula.
pub fn rearm(cell: &str) -> String {
    pattern!(r#"(^|;)'([ "]*[-=+@＝＋－＠])"#).replace_all(cell, "$1$2").into_owned()
}
