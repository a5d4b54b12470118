//! `grades.csv`: a line for each student.

use anyhow::{Context, Result};

use super::mark::Mark;
use super::table::{self, Document, Entered, disarm};
use crate::result::{Report, RuleStatus, Student, Verdict};

pub const GRADES_FILE: &str = "grades.csv";
/// Scripts count on the places of these, so new ones go last.
const COLUMNS: [&str; 10] =
    ["student", "score", "verdict", "name", "id", "late", "note", "computed", "reasons", "comment"];
const MAX_NOTE: usize = 200;
const BETWEEN_NOTES: &str = " | ";

/// What a class needs of a report, so that reports can be read one at a time.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    pub student: Student,
    pub mark: Mark,
    pub verdict: Verdict,
    pub note: String,
    pub version: String,
    pub suite_hash: String,
}

impl Row {
    pub fn new(key: &str, report: &Report) -> Self {
        Self {
            student: Student { key: key.into(), ..report.student.clone().unwrap_or_default() },
            mark: Mark::plain(report),
            verdict: report.verdict,
            note: note(report),
            version: report.version.clone(),
            suite_hash: report.suite_hash.clone(),
        }
    }
}

/// The notes that say which of several programs or attempts was graded.
fn choices(report: &Report) -> impl Iterator<Item = &String> {
    report.notes.iter().filter(|note| note.starts_with("Of several "))
}

pub fn has_several_versions(report: &Report) -> bool {
    choices(report).next().is_some()
        || report.student.as_ref().is_some_and(|student| student.several_versions)
}

/// What staff should know of a submission, a sentence each.
pub fn remarks(report: &Report) -> Vec<String> {
    let student = report.student.clone().unwrap_or_default();
    let partners: Vec<_> = student.partners.iter().map(|partner| &*partner.name).collect();
    let partners = (!partners.is_empty()).then(|| format!("With {}.", partners.join(" and ")));
    let message = report.message.iter().filter_map(|text| text.lines().next()).map(String::from);
    partners
        .into_iter()
        .chain(message)
        .chain(student.notes)
        .chain(choices(report).cloned())
        .collect()
}

/// Each part is cut by itself, so that a long one hides no other.
fn note(report: &Report) -> String {
    let failed = report.rules.iter().filter(|rule| rule.status == RuleStatus::Failed);
    let failed: Vec<_> = failed.map(|rule| &*rule.rule).collect();
    let failed = (report.verdict == Verdict::Fail && !failed.is_empty())
        .then(|| format!("Fails {}.", failed.join(", ")));
    let cut = |part: String| match part.char_indices().nth(MAX_NOTE) {
        Some((end, _)) => format!("{}...", &part[..end]),
        None => part,
    };
    Vec::from_iter(remarks(report).into_iter().chain(failed).map(cut)).join(BETWEEN_NOTES)
}

/// The content of `grades.csv`.
pub fn to_csv(rows: &[Row]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(COLUMNS)?;
    for Row { student, mark, verdict, note, .. } in rows {
        let number = |score: Option<f64>| score.map(|score| score.to_string()).unwrap_or_default();
        let notes = mark.doubts.iter().chain([note]).filter(|note| !note.is_empty());
        let cells: [&str; COLUMNS.len()] = [
            &student.key,
            &number(mark.score),
            verdict.name(),
            &student.name,
            student.ids.first().map_or("", String::as_str),
            if mark.is_late { "yes" } else { "" },
            &Vec::from_iter(notes.cloned()).join(BETWEEN_NOTES),
            &number(mark.computed),
            &mark.reasons.join(" "),
            &mark.comments.join(BETWEEN_NOTES),
        ];
        writer.write_record(cells.map(disarm))?;
    }
    let bytes = writer.into_inner()?;
    // Excel needs the mark to read accents, but it would hide the first header from scripts.
    Ok(if bytes.is_ascii() { bytes } else { [table::BYTE_ORDER_MARK, &bytes].concat() })
}

/// The cells of a `grades.csv`, however a spreadsheet has saved it since.
pub(super) fn cells(bytes: &[u8]) -> Result<Vec<Entered>> {
    let column_of = |row: &table::Row, name: &str| {
        row.texts().position(|title| title.eq_ignore_ascii_case(name))
    };
    let found = Document::new(bytes.into())?.table(|row| column_of(row, "student").is_some())?;
    let (_, header, rows) = found.context("it has no header")?;
    let student = column_of(&header, "student").unwrap_or_default();
    let mut cells: Vec<Entered> =
        rows.iter().flat_map(|row| row.entered(row.get(student), &header)).collect();
    // The version without this column worded its notes otherwise, and kept no copy to compare them with.
    if column_of(&header, "computed").is_none() {
        cells.retain(|cell| cell.column != "note");
    }
    Ok(cells)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn csv_for(student: Student, score: Option<f64>, verdict: Verdict) -> String {
        let report = Report { student: Some(student), score, verdict, ..Report::default() };
        String::from_utf8(to_csv(&[Row::new("ann", &report)]).unwrap()).unwrap()
    }

    fn named(name: &str) -> Student {
        Student { name: name.into(), ..Student::default() }
    }

    #[test]
    fn a_byte_order_mark_is_written_only_when_needed() {
        assert_eq!(
            csv_for(named("Lee, Ann"), None, Verdict::NoSubmission),
            "student,score,verdict,name,id,late,note,computed,reasons,comment\nann,,no-submission,\"Lee, Ann\",,,,,,\n"
        );
        let accented = csv_for(named("Zoë"), Some(100.0), Verdict::Pass);
        assert!(accented.starts_with("\u{feff}student,") && accented.contains("ann,100,pass,Zoë"));
    }

    #[test]
    fn students_text_stays_text() {
        assert!(csv_for(named("=1+1"), Some(9.5), Verdict::Fail).contains("9.5,fail,'=1+1"));
        assert_eq!(["\t@x", "a;=1", "a\n-b"].map(disarm), ["'@x", "a;'=1", "a -b"]);
        assert_eq!(
            ["ada\u{202e}x", "\u{2067}=1", "नमस्ते"].map(disarm),
            ["ada\\u{202e}x", "\\u{2067}=1", "नमस्ते"]
        );
    }

    #[test]
    fn notes_stay_apart_and_a_long_one_hides_no_other() {
        let student = Student { notes: vec!["x".repeat(300), "Last.".into()], ..named("Ann") };
        assert!(csv_for(student, None, Verdict::NoSubmission).contains("xx... | Last."));
    }
}
