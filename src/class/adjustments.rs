//! `DIR/adjustments.csv`, which is the teacher's: we read it, and add rows to its end.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::Voice;
use super::names::words;
use super::people::People;
use super::store::append;
use super::table::{self, Document, Row};
use crate::settings_file::closest;
use crate::text::pattern;
use crate::text::{self, quote};

pub const ADJUSTMENTS_FILE: &str = "adjustments.csv";
const COLUMNS: [&str; 4] = ["student", "score", "change", "comment"];
const MAX_FILE: usize = 16 * text::MIB;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Adjustment {
    /// Replaces the mark.
    pub score: Option<f64>,
    /// Adds to it.
    pub change: Option<f64>,
    pub comment: String,
}

pub fn score(text: &str) -> Result<f64> {
    let score = points(text).filter(|score| (0.0..=100.0).contains(score));
    score
        .with_context(|| format!("the score {} is no number from 0 to 100", quote(text.as_bytes())))
}

pub fn change(text: &str) -> Result<f64> {
    let change = points(text).filter(|change| (-100.0..=100.0).contains(change));
    change.with_context(|| {
        format!("the change {} is no number from -100 to 100", quote(text.as_bytes()))
    })
}

fn points(text: &str) -> Option<f64> {
    let signed = String::from_iter(text.trim_start_matches('\'').nfkc()).replace(['−', '–'], "-");
    table::number(&pattern!(r"^([-+])\s+").replace(&signed, "$1"))
}

/// Each student's rows, in the file's order.
pub(super) fn read(
    folder: &Path,
    people: &People,
    voice: &dyn Voice,
) -> Result<BTreeMap<String, Vec<Adjustment>>> {
    let path = folder.join(ADJUSTMENTS_FILE);
    if !path.exists() {
        let names = std::fs::read_dir(folder).into_iter().flatten().flatten();
        for name in names.map(|entry| entry.file_name().to_string_lossy().into_owned()) {
            if name.to_lowercase().starts_with("adjust") {
                voice.warn(&format!("{name} is not read; save it as {}", path.display()));
            }
        }
        return Ok(BTreeMap::new());
    }
    let bytes = text::read_file(&path, MAX_FILE)?;
    let mut unread = Vec::new();
    let found =
        parse(bytes, people, &mut unread).with_context(|| format!("in {}", path.display()))?;
    for column in unread {
        voice.warn(&format!("the column {column} of {} is not read", path.display()));
    }
    Ok(found)
}

fn parse(
    bytes: Vec<u8>,
    people: &People,
    unread: &mut Vec<String>,
) -> Result<BTreeMap<String, Vec<Adjustment>>> {
    let mut by_student = BTreeMap::<_, Vec<_>>::new();
    let Some(sheet) = Sheet::new(&Document::new(bytes)?)? else { return Ok(by_student) };
    let others = (0..sheet.header.width()).filter(|at| !sheet.columns.contains(&Some(*at)));
    for at in others.filter(|&at| sheet.rows.iter().any(|row| !row.get(at).is_empty())) {
        let title = sheet.header.get(at);
        let missing = (0..COLUMNS.len()).filter(|&which| sheet.columns[which].is_none());
        if let Some(meant) = closest(title, missing.map(|which| COLUMNS[which])) {
            let line = sheet.header.line;
            bail!("line {line} has a column {}; did you mean `{meant}`?", quote(title.as_bytes()));
        }
        unread.push(if title.is_empty() { (at + 1).to_string() } else { quote(title.as_bytes()) });
    }
    for row in sheet.rows.iter().filter(|row| columns_of(row) != sheet.columns) {
        let mut add = || -> Result<()> {
            let (student, adjustment) = sheet.adjustment(row)?;
            if adjustment != Adjustment::default() {
                ensure!(!student.is_empty(), "it names no student");
                by_student.entry(people.find(student)?.to_owned()).or_default().push(adjustment);
            }
            Ok(())
        };
        add().with_context(|| format!("line {}", row.line))?;
    }
    Ok(by_student)
}

/// Adds a row in the file's own separator, encoding and order of columns.
pub fn add(folder: &Path, key: &str, adjustment: &Adjustment) -> Result<()> {
    let path = folder.join(ADJUSTMENTS_FILE);
    let bytes = if path.exists() { text::read_file(&path, MAX_FILE)? } else { Vec::new() };
    let addition =
        addition(bytes, key, adjustment).with_context(|| format!("in {}", path.display()))?;
    append(&path, &addition)
}

fn addition(bytes: Vec<u8>, key: &str, adjustment: &Adjustment) -> Result<Vec<u8>> {
    let is_new = bytes.is_empty();
    let document = Document::new(bytes)?;
    let (separator, columns, mut rows) = match Sheet::new(&document)? {
        Some(sheet) => {
            (sheet.separator, sheet.columns, vec![vec![String::new(); sheet.header.width()]])
        }
        None => (
            document.possible_separators()[0],
            [0, 1, 2, 3].map(Some),
            vec![COLUMNS.map(String::from).into(), vec![String::new(); COLUMNS.len()]],
        ),
    };
    let decimal_mark = if separator == b';' { "," } else { "." };
    let number =
        |value: Option<f64>| value.map(|value| value.to_string().replace('.', decimal_mark));
    let comment = Some(table::disarm(&adjustment.comment)).filter(|comment| !comment.is_empty());
    let cells = [Some(key.into()), number(adjustment.score), number(adjustment.change), comment];
    let last = rows.len() - 1;
    for ((cell, column), name) in cells.into_iter().zip(columns).zip(COLUMNS) {
        let Some(cell) = cell else { continue };
        rows[last][column.with_context(|| format!("there is no column `{name}`; add it"))?] = cell;
    }
    let addition = document.further_rows(separator, &rows);
    ensure!(
        rows.iter().flatten().all(|cell| document.can_hold(cell)),
        "its encoding lacks some of these characters; save it as UTF-8"
    );
    // Excel needs the mark to read accents.
    let mark = if is_new && !addition.is_ascii() { table::BYTE_ORDER_MARK } else { b"" };
    Ok([mark, &addition].concat())
}

struct Sheet {
    separator: u8,
    header: Row,
    /// Where each of [`COLUMNS`] is.
    columns: [Option<usize>; 4],
    rows: Vec<Row>,
}

fn column_name(title: &str) -> Option<&'static str> {
    let folded = words(title).concat();
    COLUMNS.into_iter().find(|name| folded.strip_suffix('s').unwrap_or(&folded) == *name)
}

fn columns_of(row: &Row) -> [Option<usize>; 4] {
    COLUMNS.map(|name| row.texts().position(|title| column_name(title) == Some(name)))
}

impl Sheet {
    /// None for a file with nothing in it.
    fn new(document: &Document) -> Result<Option<Self>> {
        let is_header = |row: &Row| {
            matches!(columns_of(row), [Some(_), ..])
                && row.texts().filter(|text| !text.is_empty()).count() > 1
        };
        let Some((separator, header, rows)) = document.table(is_header)? else {
            let is_blank =
                |&separator: &u8| document.rows(separator).is_ok_and(|rows| rows.is_empty());
            ensure!(
                document.possible_separators().iter().any(is_blank),
                "no line names the columns; start with `{}`",
                COLUMNS.join(",")
            );
            return Ok(None);
        };
        for name in COLUMNS {
            let times = header.texts().filter(|title| column_name(title) == Some(name)).count();
            ensure!(times <= 1, "line {} has the column `{name}` twice", header.line);
        }
        Ok(Some(Self { separator, columns: columns_of(&header), header, rows }))
    }

    fn adjustment<'r>(&self, row: &'r Row) -> Result<(&'r str, Adjustment)> {
        let cell = |which: usize| self.columns[which].map_or("", |at| row.get(at));
        let width = self.header.width();
        let mut comment = cell(3).to_owned();
        for extra in row.texts().skip(width).filter(|extra| !extra.is_empty()) {
            // A decimal comma moves cells along too, but then no words start the comment.
            let is_prose = comment.chars().any(char::is_alphabetic);
            ensure!(
                is_prose && self.columns[3] == Some(width - 1),
                "it has more cells than the header; put quotes around a cell that holds a `{}`",
                char::from(self.separator).escape_debug()
            );
            comment += &format!("{} {extra}", char::from(self.separator));
        }
        let filled = |which| Some(cell(which)).filter(|text| !["", "-", "–"].contains(text));
        let (score, change) =
            (filled(1).map(score).transpose()?, filled(2).map(change).transpose()?);
        Ok((cell(0), Adjustment { score, change, comment: table::rearm(&comment) }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(bytes: impl Into<Vec<u8>>) -> Result<Vec<Adjustment>> {
        let mut people = People::default();
        people.expect("annabel");
        Ok(parse(bytes.into(), &people, &mut Vec::new())?.remove("annabel").unwrap_or_default())
    }

    fn sample() -> Adjustment {
        Adjustment { score: Some(87.5), change: Some(-2.5), comment: "-Très bien, merci".into() }
    }

    #[test]
    fn every_way_of_saving_reads_alike_and_takes_another_row() {
        let german = "sep=;\r\nHomework 3;;;\r\n\r\nComment;STUDENT;Change;Score\r\n;;;\r\n-Très bien, merci; Annabel ;-2,5;87,5";
        let files: [Vec<u8>; 5] = [
            "student,score,change,comment\nannabel,87.5,-2.5,-Très bien, merci\n".into(),
            "\u{feff}Student\tScore\tChange\tComments\rannabel\t87.50\t− 2.5\t'-Très bien, merci\r"
                .into(),
            german.into(),
            encoding_rs::WINDOWS_1252.encode(german).0.into(),
            format!("\u{feff}{german}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ];
        for file in files {
            assert_eq!(parsed(file.clone()).unwrap(), [sample()]);
            let more = addition(file.clone(), "annabel", &sample()).unwrap();
            assert_eq!(parsed([file, more].concat()).unwrap(), [sample(), sample()]);
        }
        assert_eq!(
            parsed(addition(Vec::new(), "annabel", &sample()).unwrap()).unwrap(),
            [sample()]
        );
        assert_eq!(parsed(";;;\r\n").unwrap(), []);
    }

    #[test]
    fn a_doubtful_row_is_an_error_that_names_the_place() {
        let head = "student,score,change,comment\n";
        for (file, cause) in [
            (
                format!("{head}anabel,5,,"),
                "line 2: there is no student `anabel`; did you mean `annabel`?",
            ),
            (format!("{head}\nannabel,8/10,,"), "line 3: the score `8/10` is no number"),
            (format!("{head}annabel,101,,"), "from 0 to 100"),
            (format!("{head}annabel,,NaN,"), "the change `NaN`"),
            (format!("{head}annabel,7,5,,fine"), "more cells than the header"),
            (format!("{head}annabel,,-2,5,late"), "more cells than the header"),
            (format!("{head},5,,"), "names no student"),
            ("student,scor\nannabel,5".into(), "did you mean `score`?"),
            ("student,score,Score\nannabel,5,6".into(), "`score` twice"),
            ("annabel,5,,".into(), "no line names the columns"),
        ] {
            let error = format!("{:#}", parsed(file).unwrap_err());
            assert!(error.contains(cause), "{error}");
        }
    }
}
