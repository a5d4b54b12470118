//! Feedback as a zip that the download's own site takes back.

use std::collections::HashMap;
use std::io::{Cursor, Write};

use anyhow::Result;
use zip::write::SimpleFileOptions;

use super::grades::Row;
use super::intake::{Class, Source};
use crate::result::Verdict;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Page,
    /// Canvas shows a file under the name of the student's own, such as `Main.java`.
    PlainText,
}

pub struct Parcel {
    pub zip: Vec<u8>,
    pub reached: usize,
    /// Each key, with the reason.
    pub unreached: Vec<(String, &'static str)>,
}

/// Where the teacher hands the zip in.
pub fn destination(source: Source) -> &'static str {
    match source {
        Source::Canvas => {
            "Give it to \"Re-Upload Submissions\" in Canvas, once: each upload adds a comment."
        }
        Source::Moodle => {
            "Give it to \"Upload multiple feedback files in a zip\" in Moodle. In a team assignment, try one team's folder first: some versions of Moodle take its number for a student's."
        }
        Source::Brightspace => {
            "Give it to \"Add Feedback Files\" in Brightspace, then publish the drafts."
        }
        Source::Plain | Source::Blackboard | Source::Gradescope => {
            "It holds a folder for each student."
        }
    }
}

/// For results that recorded no addresses: reads them from the download.
pub fn take_addresses(rows: &mut [Row], class: &Class) {
    let students: HashMap<_, _> =
        class.entries.iter().map(|entry| (&entry.student.key, &entry.student)).collect();
    for Row { student, .. } in rows {
        if let Some(found) = students.get(&student.key) {
            (student.site, student.return_to) = (found.site.clone(), found.return_to.clone());
        }
    }
}

/// Where results recorded no site: plain, unless the keys end in a site's numbers.
pub fn source_without_addresses(rows: &[Row]) -> Option<Source> {
    let is_plain = |Row { student, .. }: &Row| {
        student.key == student.name || student.ids.contains(&student.key)
    };
    (2 * rows.iter().filter(|row| is_plain(row)).count() > rows.len()).then_some(Source::Plain)
}

pub fn pack(
    source: Source,
    rows: &[Row],
    render: &dyn Fn(&Row, Form) -> Result<String>,
) -> Result<Parcel> {
    let form = if source == Source::Canvas { Form::PlainText } else { Form::Page };
    let file = if form == Form::PlainText { "feedback.txt" } else { "feedback.html" };
    let mut claims = HashMap::new();
    rows.iter()
        .flat_map(|row| address(source, row))
        .for_each(|to| *claims.entry(recipient(source, &to)).or_insert(0) += 1);
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut unreached = Vec::new();
    for row in rows {
        let sole = |to: String| match claims[&recipient(source, &to)] {
            1 => Ok(to),
            _ => Err("another submission has the same number on the site"),
        };
        match address(source, row).and_then(sole) {
            Ok(to) => {
                zip.start_file(to + file, SimpleFileOptions::default())?;
                zip.write_all(render(row, form)?.as_bytes())?;
            }
            Err(reason) => unreached.push((row.student.key.clone(), reason)),
        }
    }
    Ok(Parcel { zip: zip.finish()?.into_inner(), reached: rows.len() - unreached.len(), unreached })
}

/// How the path of the student's file starts.
fn address(source: Source, row: &Row) -> Result<String, &'static str> {
    if row.verdict == Verdict::CheckerError && row.mark.score.is_none() {
        return Err("the checker failed, so there is no mark yet");
    }
    let student = &row.student;
    let unreachable = match source {
        Source::Plain | Source::Blackboard | Source::Gradescope => {
            return Ok(format!("{}/", student.key));
        }
        _ if student.site.as_deref() != Some(source.name()) => {
            "the entry is not named as the site names them"
        }
        Source::Canvas => "Canvas attaches feedback to a file, and this is a text or link entry",
        Source::Moodle => "Moodle gives no number to those who are in no group",
        Source::Brightspace => "the entry has no number",
    };
    student
        .return_to
        .clone()
        .filter(|_| student.site.as_deref() == Some(source.name()))
        .ok_or(unreachable)
}

/// The part of an address that the site goes by. It disregards names, which can change.
fn recipient(source: Source, address: &str) -> String {
    let part = match source {
        Source::Canvas => address.rsplit('_').nth(2),
        Source::Moodle => address.split('_').nth(1),
        Source::Brightspace => address.split(|c: char| !c.is_ascii_digit() && c != '-').next(),
        Source::Plain | Source::Blackboard | Source::Gradescope => None,
    };
    part.unwrap_or(address).into()
}
