//! Separated text that remembers where each cell is, so that cells can be replaced in place.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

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

impl Row {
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
        let encoding = match bytes[..] {
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                bail!("it is a workbook or an archive; export or save the gradebook as CSV")
            }
            [0xff, 0xfe, ..] | [1..=255, 0, ..] => UTF_16LE,
            [0xfe, 0xff, ..] | [0, 1..=255, ..] => UTF_16BE,
            _ if bytes.starts_with(BYTE_ORDER_MARK) || str::from_utf8(&bytes).is_ok() => UTF_8,
            _ => WINDOWS_1252,
        };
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

    /// The file with ASCII values put into one column. `values` are in the order of the rows.
    pub fn splice(&self, separator: u8, column: usize, values: &[(&Row, String)]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.bytes.len());
        let mut copied = 0;
        for (row, value) in values {
            let last = &row.cells[row.width() - 1];
            let (span, quoted) = match row.cells.get(column) {
                Some(cell) => (cell.span.clone(), cell.quoted),
                None => (last.span.end..last.span.end, false),
            };
            bytes.extend(&self.bytes[copied..span.start]);
            bytes.extend(std::iter::repeat_n(separator, (column + 1).saturating_sub(row.width())));
            let quote = if quoted || value.as_bytes().contains(&separator) { "\"" } else { "" };
            bytes.extend(format!("{quote}{value}{quote}").bytes());
            copied = span.end;
        }
        bytes.extend(&self.bytes[copied..]);
        let encode = match self.encoding {
            encoding if encoding == UTF_16LE => u16::to_le_bytes,
            encoding if encoding == UTF_16BE => u16::to_be_bytes,
            _ => return bytes,
        };
        String::from_utf8_lossy(&bytes).encode_utf16().flat_map(encode).collect()
    }
}
