//! An export, understood: its header, its students, and the column to fill.

use std::cmp::Reverse;

use anyhow::{Context, Result, ensure};

use super::headers::{self, Role};
use super::matching::{Id, Person};
use super::roles;
use crate::class::names::{listed, participant_id, words};
use crate::class::table::{Document, Row, number};
use crate::result::Student;
use crate::text;
use crate::text::pattern;

const MAX_TITLE_ROWS: usize = 30;

pub struct Sheet {
    pub document: Document,
    pub separator: u8,
    pub column: usize,
    /// The rows of students.
    pub rows: Vec<Row>,
    pub header: Row,
    points_row: Option<Row>,
    roles: Vec<Role>,
    /// The columns that together hold a name.
    names: Vec<usize>,
    is_canvas: bool,
    pub is_moodle: bool,
}

impl Sheet {
    /// `class` shows which columns hold names and ids where the headers do not.
    pub fn parse(bytes: Vec<u8>, wanted: &str, class: &[&Student]) -> Result<Self> {
        let document = Document::new(bytes)?;
        let (separator, header, mut rows) = find_header(&document, wanted)?;
        let column = headers::find_column(&header, wanted)?;
        let shown = text::quote(header.get(column).as_bytes());
        let mut roles: Vec<_> = header.texts().map(Role::of).collect();
        ensure!(!roles[column].identifies(), "the column {shown} says who the students are");
        ensure!(header.width() > 1, "line {} has no column of names or ids", header.line);

        let is_canvas = header.get(0) == "Student" && header.get(1) == "ID"
            || header.texts().any(|text| text == "SIS Login ID" || text == "SIS User ID");
        let is_moodle = rows.first().is_some_and(|row| participant_number(row.get(0)).is_some());
        if is_moodle {
            // A worksheet's columns are in this order in every language.
            roles[0] = Role::Id;
            if !roles.iter().any(|role| role.is_name()) && roles[1] == Role::Other && column > 1 {
                roles[1] = Role::FullName;
            }
            let has_maximum = rows.iter().all(|row| number(row.get(column + 1)).is_some());
            if has_maximum && !roles.contains(&Role::MaximumGrade) && column + 1 < roles.len() {
                roles[column + 1] = Role::MaximumGrade;
            }
        }
        let mut names = names_by_header(&roles);
        if !is_moodle && !is_canvas {
            let open: Vec<_> =
                (0..roles.len()).filter(|&at| roles[at] == Role::Other && at != column).collect();
            names = roles::name_columns(&header, &rows, &open, &names, class)?.unwrap_or(names);
            let name_of = |row: &Row| words(&joined(row, &names));
            for at in open {
                roles[at] = match names.contains(&at) {
                    true => Role::FullName,
                    false => roles::id_role(&rows, at, &name_of, class).unwrap_or(Role::Other),
                };
            }
        }
        if !roles.iter().any(|role| role.identifies()) {
            names = vec![usize::from(column == 0)];
            roles[names[0]] = Role::FullName;
        }

        let canvas_id = header.texts().position(|text| text == "ID").filter(|_| is_canvas);
        let is_points_row = |row: &Row| {
            const LABELS: &str = "pointspossible possiblepoints maxpoints maximumpoints points \
                maximum max outof maxscore totalpoints moglichepunkte punktemoglich \
                pointspossibles puntosposibles pontospossiveis";
            let identity = (0..roles.len()).filter(|&at| roles[at].identifies());
            let filled: Vec<_> = identity.map(|at| row.get(at)).filter(|c| !c.is_empty()).collect();
            let label = filled.first().copied().unwrap_or(row.get(0));
            let is_label = listed(LABELS, &words(label).concat());
            // Max is a first name too.
            filled.len() <= 1 && is_label && !label.eq_ignore_ascii_case("max")
                || canvas_id.is_some_and(|id| row.get(id).is_empty())
                    && row.line <= header.line + 2
                    && !row.get(0).is_empty()
                    && !row.get(0).contains(',')
                    && filled.len() <= 1
                    && number(row.get(column)).is_some()
        };
        let points_row = rows.iter().position(is_points_row).map(|at| rows.remove(at));
        let is_computed = points_row.as_ref().is_some_and(|row| row.get(column) == "(read only)");
        ensure!(!is_computed, "the column {shown} is computed by the site and cannot be imported");
        rows.retain(|row| {
            (0..roles.len()).any(|at| roles[at].identifies() && !row.get(at).is_empty())
        });
        ensure!(!rows.is_empty(), "it has no students below the header on line {}", header.line);
        Ok(Self {
            document,
            separator,
            column,
            rows,
            header,
            points_row,
            roles,
            names,
            is_canvas,
            is_moodle,
        })
    }

    pub fn title(&self) -> &str {
        self.header.get(self.column)
    }

    /// The column for remarks on this score: a worksheet's own, or one right beside it.
    pub fn feedback_column(&self) -> Option<usize> {
        let is_ours = |at: usize| self.is_moodle || at == self.column + 1;
        (self.column + 1..self.roles.len())
            .find(|&at| self.roles[at] == Role::Feedback && is_ours(at))
    }

    /// Whether a stray separator may have moved the row's cells out of their columns.
    pub fn is_misaligned(&self, row: &Row) -> bool {
        row.width() > self.header.width()
            && self.rows.iter().any(|other| other.width() < row.width())
    }

    /// The points that the file gives the column, which a Moodle worksheet does in each row.
    pub fn points(&self, row: &Row) -> Option<f64> {
        let stated = [
            self.points_row.as_ref().map(|points| points.get(self.column)),
            headers::stated_points(self.title()),
            self.maximum_column().map(|column| row.get(column)),
        ];
        stated.into_iter().flatten().filter_map(number).find(|&points| points > 0.0)
    }

    /// A column of maximum grades is about the column before it, unless there is only one.
    fn maximum_column(&self) -> Option<usize> {
        let all = (0..self.roles.len()).filter(|&at| self.roles[at] == Role::MaximumGrade);
        match all.collect::<Vec<_>>()[..] {
            [only] if self.is_moodle || only.abs_diff(self.column) == 1 => Some(only),
            ref all => all.iter().copied().find(|&at| at == self.column + 1),
        }
    }

    /// Goes by the column's own numbers, then by all numbers, then by the separator.
    pub fn has_decimal_comma(&self) -> bool {
        let evidence = |columns: &[usize]| {
            let rows = self.points_row.iter().chain(&self.rows);
            let cells = rows.flat_map(|row| columns.iter().map(|&column| row.get(column)));
            let marks = cells.chain(headers::stated_points(self.title())).filter_map(|cell| {
                let decimal = pattern!(r"^-?[\d.,]*\d([.,])(\d{1,2}|\d{4,})$");
                let is_number = number(cell).is_some();
                decimal.captures(cell).filter(|_| is_number).map(|parts| &parts[1] == ",")
            });
            let balance: i64 = marks.map(|is_comma| if is_comma { 1 } else { -1 }).sum();
            (balance != 0).then_some(balance > 0)
        };
        let all: Vec<_> =
            (0..self.roles.len()).filter(|&at| !self.roles[at].identifies()).collect();
        evidence(&[self.column]).or_else(|| evidence(&all)).unwrap_or(self.separator == b';')
    }

    pub fn person(&self, row: &Row) -> Person {
        let name = joined(row, &self.names);
        let group = self.roles.iter().position(|&role| role == Role::Group);
        let mut ids = Vec::new();
        for (column, &role) in self.roles.iter().enumerate().filter(|(_, role)| role.is_id()) {
            let cell = row.get(column);
            let participant = participant_number(cell).filter(|_| self.is_moodle && column == 0);
            let is_site_id =
                role == Role::UserName || self.is_canvas && self.header.get(column) == "ID";
            let text = participant.map_or(cell.into(), participant_id);
            ids.extend(Id::new(&text).map(|id| (id, column, is_site_id)));
        }
        let first_id = self.roles.iter().enumerate().filter(|(_, role)| role.is_id());
        let first_id = first_id.map(|(column, _)| row.get(column)).find(|id| !id.is_empty());
        let label = match first_id {
            Some(id) if name.is_empty() => id.into(),
            Some(id) => format!("{name} ({id})"),
            None => name.clone(),
        };
        Person {
            label: text::printable(&label),
            name: words(&name),
            ids,
            group: words(&joined(row, group.as_slice())),
            alias: if self.is_moodle { words(row.get(0)).concat() } else { String::new() },
        }
    }
}

fn names_by_header(roles: &[Role]) -> Vec<usize> {
    let has = |role| roles.contains(&role);
    let wanted: &[Role] = match (has(Role::FirstName), has(Role::LastName)) {
        (true, true) => &[Role::FirstName, Role::LastName],
        // Beside a first name, `Name` is the family name.
        (true, false) => &[Role::FirstName, Role::FullName],
        _ if has(Role::FullName) => &[Role::FullName],
        _ => &[Role::LastName],
    };
    wanted.iter().filter_map(|role| roles.iter().position(|other| other == role)).collect()
}

fn joined(row: &Row, columns: &[usize]) -> String {
    Vec::from_iter(columns.iter().map(|&column| row.get(column))).join(" ").trim().to_owned()
}

/// The separator, the header and the rows below it. Title rows above it are passed over.
fn find_header(document: &Document, wanted: &str) -> Result<(u8, Row, Vec<Row>)> {
    let mut readings = Vec::new();
    let mut failure = None;
    for separator in document.possible_separators() {
        let rows = match document.rows(separator) {
            Ok(rows) => rows,
            Err(error) => {
                failure.get_or_insert(error);
                continue;
            }
        };
        let rank = |at: usize| {
            let row = &rows[at];
            let identifying = row.texts().filter(|text| Role::of(text).identifies()).count();
            let has_column = !headers::candidates(row, wanted).is_empty();
            let filled = row.texts().filter(|text| !text.is_empty()).count();
            let is_table = row.width() > 1;
            let heads_column = has_column && filled > 1;
            (is_table, heads_column, identifying, has_column, filled, Reverse(at))
        };
        if let Some(best) = (0..rows.len().min(MAX_TITLE_ROWS)).map(rank).max() {
            readings.push((best, separator, rows));
        }
    }
    let best = readings.into_iter().rev().max_by_key(|(rank, ..)| *rank);
    match (best, failure) {
        (Some(((false, ..), ..)) | None, Some(error)) => Err(error),
        (best, _) => {
            let ((.., Reverse(at)), separator, mut rows) = best.context("it is empty")?;
            let mut rows = rows.split_off(at);
            Ok((separator, rows.remove(0), rows))
        }
    }
}

/// The number in a worksheet's `Participant 77`, in any language.
fn participant_number(cell: &str) -> Option<&str> {
    let parts = pattern!(r"^(\D+)(\d+)$").captures(cell)?;
    let word = words(&parts[1]).concat();
    let known = pattern!(
        r"^(part[ie]cip|teilnehm|deelnem|delta[gk]|uczestn|ucastn|osallist|resztvev|katilim|peserta|[^\x00-\x7f]{2})"
    );
    known.is_match(&word).then_some(parts.get(2)?.as_str())
}
