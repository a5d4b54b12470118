//! `grades.csv`: a line for each student.

use anyhow::Result;

use super::names::pattern;
use crate::check::result::{Report, RuleStatus, Student, Verdict};

const MAX_NOTE: usize = 200;

/// What `grades.csv` needs of a report, so that reports can be read one at a time.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    pub student: Student,
    pub score: Option<f64>,
    pub verdict: Verdict,
    pub note: String,
}

impl Row {
    pub fn new(key: &str, report: &Report) -> Self {
        let student = Student { key: key.into(), ..report.student.clone().unwrap_or_default() };
        let note = note(report, &student);
        Self { student, score: report.score, verdict: report.verdict, note }
    }
}

fn note(report: &Report, student: &Student) -> String {
    let mut parts = Vec::new();
    if !student.partners.is_empty() {
        let partners: Vec<_> = student.partners.iter().map(|partner| &*partner.name).collect();
        parts.push(format!("With {}.", partners.join(" and ")));
    }
    parts.extend(report.message.iter().filter_map(|text| text.lines().next()).map(String::from));
    let failed = report.rules.iter().filter(|rule| rule.status == RuleStatus::Failed);
    let failed: Vec<_> = failed.map(|rule| &*rule.rule).collect();
    if report.verdict == Verdict::Fail && !failed.is_empty() {
        parts.push(format!("Fails {}.", failed.join(", ")));
    }
    parts.extend(student.notes.iter().cloned());
    let note = parts.join(" ");
    match note.char_indices().nth(MAX_NOTE) {
        Some((end, _)) => format!("{}...", &note[..end]),
        None => note,
    }
}

/// The content of `grades.csv`.
pub fn to_csv(rows: &[Row]) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(["student", "score", "verdict", "name", "id", "late", "note"])?;
    for Row { student, score, verdict, note } in rows {
        let score = score.map(|score| score.to_string()).unwrap_or_default();
        let id = student.ids.first().map_or("", String::as_str);
        let late = if student.late { "yes" } else { "" };
        let cells = [&*student.key, &score, verdict.name(), &student.name, id, late, note];
        writer.write_record(cells.map(disarm))?;
    }
    let bytes = writer.into_inner()?;
    // Excel needs the mark to read accents, but it would hide the first header from scripts.
    Ok(if bytes.is_ascii() { bytes } else { ["\u{feff}".as_bytes(), &bytes].concat() })
}

/// Keeps a cell from being read as a formula, also where Excel splits lines at semicolons.
fn disarm(cell: &str) -> String {
    let one_line = cell.replace(char::is_control, " ");
    let formula = pattern!(r#"(^|;)([ "]*[-=+@＝＋－＠])"#);
    formula.replace_all(one_line.trim(), "$1'$2").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn csv_for(name: &str, score: Option<f64>, verdict: Verdict) -> String {
        let student = Some(Student { name: name.into(), ..Student::default() });
        let report = Report { student, score, verdict, ..Report::default() };
        String::from_utf8(to_csv(&[Row::new("ann", &report)]).unwrap()).unwrap()
    }

    #[test]
    fn a_byte_order_mark_is_written_only_when_needed() {
        assert_eq!(
            csv_for("Lee, Ann", None, Verdict::NoSubmission),
            "student,score,verdict,name,id,late,note\nann,,no-submission,\"Lee, Ann\",,,\n"
        );
        let accented = csv_for("Zoë", Some(100.0), Verdict::Pass);
        assert!(accented.starts_with("\u{feff}student,") && accented.contains("ann,100,pass,Zoë"));
    }

    #[test]
    fn no_cell_becomes_a_formula() {
        assert!(csv_for("=1+1", Some(9.5), Verdict::Fail).contains("9.5,fail,'=1+1"));
        assert_eq!(["\t@x", "a;=1", "a\n-b"].map(disarm), ["'@x", "a;'=1", "a -b"]);
    }
}
