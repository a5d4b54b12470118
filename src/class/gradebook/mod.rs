//! Filling scores into a copy of the teacher's own gradebook export.

mod headers;
mod matching;
mod roles;
mod sheet;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

pub(super) use self::matching::Id;
use self::matching::{Matcher, Person};
use self::sheet::Sheet;
use super::names::{listed, words};
use super::table::{self, Entered};
use crate::result::Student;
use crate::text;

const MAX_EXPORT: usize = 64 * text::MIB;
/// What sites write into a cell that waits for a score.
const AWAITING: &str = "needsgrading needsmarking inprogress notgraded ungraded";
const DEFAULT_POINTS: f64 = 100.0;
const EXCUSED: &str = "ex exc excused exempt exempted na entschuldigt befreit excuse dispense \
    exento eximido dispensado vrijgesteld";

/// A teacher's export, and where the scores go in it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub file: PathBuf,
    pub column: String,
    /// The full marks, if the file states none.
    pub points: Option<f64>,
}

#[derive(Debug, Clone)]
pub struct Scored {
    pub student: Student,
    /// From 0 to 100.
    pub score: Option<f64>,
    /// For the column of feedback, if there is one.
    pub remark: String,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filled {
    /// The export with the scores in it.
    pub bytes: Vec<u8>,
    /// How many cells were given a score.
    pub filled: usize,
    /// The cells that said something else, each with what it says now.
    pub replaced: Vec<(Entered, String)>,
    /// Students and partners for whom no row was certain.
    pub unmatched_students: Vec<Unmatched>,
    /// Rows that no submission was matched to, as in "Ann Lee (42)".
    pub unmatched_rows: Vec<String>,
    /// A sentence each.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unmatched {
    /// The key; for a partner, the partner's name and the group's key.
    pub student: String,
    pub reason: String,
}

impl Export {
    /// Fails where [`Export::fill`] would, so that a slip shows before a class is graded.
    pub fn validate(&self) -> Result<()> {
        self.open(&[]).map(drop)
    }

    /// Scores are scaled to the column's points.
    pub fn fill(&self, marks: &[Scored]) -> Result<Filled> {
        let groups = marks.iter().map(|mark| &mark.student);
        let class = groups.flat_map(|student| [student].into_iter().chain(&student.partners));
        Ok(fill(&self.open(&Vec::from_iter(class))?, self.points, marks))
    }

    fn open(&self, class: &[&Student]) -> Result<Sheet> {
        if let Some(points) = self.points {
            ensure!(points.is_finite() && points > 0.0, "the points must be above 0, not {points}");
        }
        Sheet::parse(text::read_file(&self.file, MAX_EXPORT)?, &self.column, class)
            .with_context(|| format!("cannot fill {}", self.file.display()))
    }
}

/// Every cell in the students' rows of a gradebook.
pub(super) fn cells(bytes: &[u8], column: &str) -> Result<Vec<Entered>> {
    let sheet = Sheet::parse(bytes.into(), column, &[])?;
    Ok(sheet
        .rows
        .iter()
        .flat_map(|row| row.entered(&sheet.person(row).label, &sheet.header))
        .collect())
}

fn fill(sheet: &Sheet, points: Option<f64>, marks: &[Scored]) -> Filled {
    let people: Vec<_> = sheet.rows.iter().map(|row| sheet.person(row)).collect();
    let mut result = Filled::default();
    let scores = assign(&people, marks, &mut result);

    let title = text::printable(sheet.title());
    match (sheet.rows.iter().find_map(|row| sheet.points(row)), points) {
        (None, None) => result.warnings.push(format!(
            "The gradebook does not say what `{title}` is worth, so scores are out of {DEFAULT_POINTS}."
        )),
        (Some(stated), Some(given)) if stated != given => result.warnings.push(format!(
            "The gradebook says that `{title}` is worth {stated}, which was used instead of {given}."
        )),
        _ => {}
    }
    let decimal_mark = if sheet.has_decimal_comma() { "," } else { "." };
    let mut values = Vec::new();
    for ((row, person), mark) in sheet.rows.iter().zip(&people).zip(scores) {
        let Some(Scored { score: Some(score), remark, .. }) = mark else { continue };
        if sheet.is_misaligned(row) {
            result.warnings.push(format!(
                "Line {} has more cells than the header, so {} got no score.",
                row.line, person.label
            ));
            continue;
        }
        let old = row.get(sheet.column);
        if listed(EXCUSED, &words(old).concat()) {
            result.warnings.push(format!(
                "{} is marked `{}`, which was kept.",
                person.label,
                text::printable(old)
            ));
            continue;
        }
        let value = scale(*score, sheet.points(row).or(points).unwrap_or(DEFAULT_POINTS));
        let written = value.to_string().replace('.', decimal_mark);
        let is_awaiting =
            old.trim_matches('-').is_empty() || listed(AWAITING, &words(old).concat());
        if !is_awaiting && table::number(old) != Some(value) {
            let cell = Entered {
                student: person.label.clone(),
                column: sheet.title().into(),
                value: old.into(),
            };
            result.replaced.push((cell, written.clone()));
        }
        values.push((row, sheet.column, written));
        result.filled += 1;

        let Some(column) = sheet.feedback_column().filter(|_| !remark.is_empty()) else { continue };
        let mut remark = table::disarm(remark);
        if sheet.is_moodle {
            // Moodle shows this cell as HTML.
            remark = remark.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        }
        match row.get(column) {
            "" => values.push((row, column, remark)),
            same if same == remark => {}
            own => result.warnings.push(format!(
                "{} has the comment {}, which was kept in place of the mark's reasons.",
                person.label,
                text::quote(own.as_bytes())
            )),
        }
    }
    result.bytes = sheet.document.splice(sheet.separator, &values);
    result
}

/// A student or partner who seems to be the person of some row.
#[derive(Clone)]
struct Claim<'a> {
    who: String,
    mark: &'a Scored,
    by_id: bool,
}

/// The mark for each row. What stays unmatched goes into `result`.
fn assign<'a>(
    people: &[Person],
    marks: &'a [Scored],
    result: &mut Filled,
) -> Vec<Option<&'a Scored>> {
    let mut everyone = Vec::new();
    for mark @ Scored { student, .. } in marks {
        everyone.push((student, student.key.clone(), mark));
        everyone.extend(student.partners.iter().map(|partner| {
            (partner, format!("{} (with {})", text::printable(&partner.name), student.key), mark)
        }));
    }
    let matcher = Matcher::new(people, everyone.iter().map(|(student, ..)| *student));
    let mut claims = vec![Vec::new(); people.len()];
    for (student, who, mark) in everyone {
        match matcher.find(student) {
            Err(reason) => result.unmatched_students.push(Unmatched { student: who, reason }),
            Ok(found) => {
                for row in found.rows {
                    if found.name_differs {
                        let label = &people[row].label;
                        result.warnings.push(format!("{who} was matched to {label} by id alone."));
                    }
                    claims[row].push(Claim { who: who.clone(), mark, by_id: found.by_id });
                }
            }
        }
    }
    let settle = |(person, claims): (&Person, Vec<Claim<'a>>)| {
        let by_id: Vec<_> = claims.iter().filter(|claim| claim.by_id).collect();
        let winner = match (&by_id[..], &claims[..]) {
            ([first, rest @ ..], _) if rest.iter().all(|c| c.mark.score == first.mark.score) => {
                Some(*first)
            }
            ([], [only]) => Some(only),
            _ => None,
        };
        for loser in claims.iter().filter(|c| winner.is_none_or(|winner| winner.by_id != c.by_id)) {
            let reason = format!("another submission also matches {}", person.label);
            result.unmatched_students.push(Unmatched { student: loser.who.clone(), reason });
        }
        if winner.is_none() {
            result.unmatched_rows.push(person.label.clone());
        }
        winner.map(|winner| winner.mark)
    };
    people.iter().zip(claims).map(settle).collect()
}

/// To two decimals. Only a score of 100 gets full points.
fn scale(score: f64, points: f64) -> f64 {
    if score >= 100.0 - 1e-9 {
        return points;
    }
    let most_hundredths = (points * 100.0 - 1e-6).ceil() - 1.0;
    (score * points).round().min(most_hundredths).max(0.0) / 100.0
}
