//! Filling scores into a copy of the teacher's own gradebook export.

mod headers;
mod matching;
mod sheet;
mod table;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Result, ensure};

use self::matching::{Matcher, Person};
use self::sheet::Sheet;
use super::names::{listed, words};
use crate::check::result::Student;
use crate::text;

const DEFAULT_POINTS: f64 = 100.0;
const EXCUSED: &str = "ex exc excused exempt exempted na entschuldigt befreit excuse dispense \
    exento eximido dispensado vrijgesteld";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filled {
    /// The export with the scores in it.
    pub bytes: Vec<u8>,
    /// How many cells were given a score.
    pub filled: usize,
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

/// Fails where [`fill`] would, so that a slip shows before a class is graded.
pub fn validate(export: &Path, column: &str, points: Option<f64>) -> Result<()> {
    open(export, column, points).map(drop)
}

fn open(export: &Path, column: &str, points: Option<f64>) -> Result<Sheet> {
    if let Some(points) = points {
        ensure!(points.is_finite() && points > 0.0, "the points must be above 0, not {points}");
    }
    Sheet::read(export, column)
}

/// Puts scores of 0 to 100 into `column`, scaled to the points that the file states, else to `points`.
pub fn fill(
    export: &Path,
    column: &str,
    points: Option<f64>,
    marks: &[(Student, Option<f64>)],
) -> Result<Filled> {
    let sheet = open(export, column, points)?;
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
    let mut replaced = 0;
    for ((row, person), score) in sheet.rows.iter().zip(&people).zip(scores) {
        let Some(score) = score else { continue };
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
        let value = scale(score, sheet.points(row).or(points).unwrap_or(DEFAULT_POINTS));
        replaced += usize::from(sheet::number(old).is_some_and(|old| old != value));
        values.push((row, value.to_string().replace('.', decimal_mark)));
    }
    if replaced > 0 {
        let scores = text::count(replaced, "earlier score");
        result.warnings.push(format!("Replaced {scores} in `{title}`."));
    }
    result.filled = values.len();
    result.bytes = sheet.document.splice(sheet.separator, sheet.column, &values);
    Ok(result)
}

/// A student or partner who seems to be the person of some row.
#[derive(Clone)]
struct Claim {
    who: String,
    score: Option<f64>,
    by_id: bool,
}

/// The score for each row. What stays unmatched goes into `result`.
fn assign(
    people: &[Person],
    marks: &[(Student, Option<f64>)],
    result: &mut Filled,
) -> Vec<Option<f64>> {
    let mut everyone = Vec::new();
    for (student, score) in marks {
        let score = score.filter(|score| score.is_finite());
        everyone.push((student, student.key.clone(), score));
        everyone.extend(student.partners.iter().map(|partner| {
            (partner, format!("{} (with {})", text::printable(&partner.name), student.key), score)
        }));
    }
    let matcher = Matcher::new(people, everyone.iter().map(|(student, ..)| *student));
    let mut claims = vec![Vec::new(); people.len()];
    for (student, who, score) in everyone {
        match matcher.find(student) {
            Err(reason) => result.unmatched_students.push(Unmatched { student: who, reason }),
            Ok(found) => {
                for row in found.rows {
                    if found.name_differs {
                        let label = &people[row].label;
                        result.warnings.push(format!("{who} was matched to {label} by id alone."));
                    }
                    claims[row].push(Claim { who: who.clone(), score, by_id: found.by_id });
                }
            }
        }
    }
    let settle = |(person, claims): (&Person, Vec<Claim>)| {
        let by_id: Vec<_> = claims.iter().filter(|claim| claim.by_id).collect();
        let winner = match (&by_id[..], &claims[..]) {
            ([first, rest @ ..], _) if rest.iter().all(|c| c.score == first.score) => Some(*first),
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
        winner.and_then(|winner| winner.score)
    };
    people.iter().zip(claims).map(settle).collect()
}

/// To two decimals. Only a score of 100 gets full points.
fn scale(score: f64, points: f64) -> f64 {
    if score >= 100.0 {
        return points;
    }
    let most_hundredths = (points * 100.0 - 1e-6).ceil() - 1.0;
    (score * points).round().min(most_hundredths).max(0.0) / 100.0
}
