//! What lateness costs each student.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::SignedDuration;
use jiff::tz::TimeZone;

use super::Voice;
use super::people::People;
use crate::result::Student;
use crate::settings::late::{Extension, Late, Moment};
use crate::text::count;

const DAY: f64 = 86_400.0;

pub struct Policy {
    late: Late,
    /// By key.
    extensions: BTreeMap<String, Extension>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Lateness {
    pub is_late: bool,
    /// Started days, where the times are known.
    pub days: Option<u32>,
    pub penalty: f64,
    /// Whether an extension spared the student some of it.
    pub is_extended: bool,
}

impl Policy {
    /// Warns of whatever the policy cannot do for these students.
    pub fn new(late: Late, people: &People, students: &[&Student], voice: &dyn Voice) -> Self {
        let mut extensions = BTreeMap::new();
        for (student, extension) in &late.extensions {
            // No error: whoever has an extension may well have handed in nothing yet.
            match people.find(student) {
                Ok(key) => _ = extensions.insert(key.to_owned(), extension.clone()),
                Err(error) => voice.warn(&format!("an extension in [late] is unused: {error}")),
            }
        }
        if let Some(due) = &late.due {
            let untimed = students.iter().filter(|one| one.submitted.is_none());
            let (marked, all) = (untimed.clone().filter(|one| one.late), untimed.count());
            let marked: Vec<&str> = marked.map(|one| one.key.as_str()).collect();
            if all > 0 {
                let whom = if marked.is_empty() { "nobody".into() } else { marked.join(", ") };
                voice.warn(&format!(
                    "the download has no time for {}, so `due` and `per-day` cannot apply; only `flat` does, \
                     to those that the site marks as late: {whom}",
                    count(all, "submission")
                ));
            }
            if due.offset.is_none()
                && students.iter().filter_map(|one| submitted(one)).any(|at| at.offset.is_some())
            {
                voice.warn(
                    "`due` in [late] has no offset from UTC, though the download's times do, so it is read \
                     in this computer's time zone; write it as in `2026-10-01 23:59 -07:00`",
                );
            }
        }
        Self { late, extensions }
    }

    pub fn lateness(&self, student: &Student) -> Result<Lateness> {
        let extension = self.extensions.get(&student.key);
        let (was_late, is_late, days) = match self.late.due.as_ref().zip(submitted(student)) {
            Some((due, at)) => {
                let overdue = days_after(due, &at)?;
                let left = match extension {
                    None | Some(Extension::Waived(false)) => overdue,
                    Some(Extension::Waived(true)) => 0.0,
                    Some(Extension::Days(days)) => overdue - days,
                    Some(Extension::Until(own)) => overdue.min(days_after(own, &at)?),
                };
                (overdue > 0.0, left > 0.0, Some(left.ceil() as u32))
            }
            None => {
                let is_excused = match (extension, submitted(student)) {
                    (None | Some(Extension::Waived(false)), _) => false,
                    (Some(Extension::Days(days)), _) => *days > 0.0,
                    (Some(Extension::Until(own)), Some(at)) => days_after(own, &at)? <= 0.0,
                    (Some(_), _) => true,
                };
                (student.late, student.late && !is_excused, None)
            }
        };
        let Late { flat, per_day, cap, .. } = self.late;
        let penalty = flat.unwrap_or(0.0) + per_day.unwrap_or(0.0) * f64::from(days.unwrap_or(0));
        Ok(Lateness {
            is_late,
            days,
            penalty: if is_late { penalty.min(cap.unwrap_or(100.0)) } else { 0.0 },
            is_extended: was_late && extension.is_some_and(|one| *one != Extension::Waived(false)),
        })
    }
}

fn submitted(student: &Student) -> Option<Moment> {
    student.submitted.clone()?.try_into().ok()
}

/// A site that names no offset shows the course's own clock, as the teacher does.
fn days_after(due: &Moment, at: &Moment) -> Result<f64> {
    let span: SignedDuration = match (due.offset, at.offset) {
        (_, None) => at.clock.duration_since(due.clock),
        (Some(own), Some(theirs)) => {
            theirs.to_timestamp(at.clock)?.duration_since(own.to_timestamp(due.clock)?)
        }
        (None, Some(theirs)) => {
            TimeZone::system().to_datetime(theirs.to_timestamp(at.clock)?).duration_since(due.clock)
        }
    };
    Ok(span.as_secs_f64() / DAY)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Settings;

    fn penalty(policy: &str, submitted: Option<&str>, late: bool) -> f64 {
        let settings = Settings::parse(format!("[late]\n{policy}").as_bytes(), &[]).unwrap();
        let submitted = submitted.map(String::from);
        let student = Student { key: "ann".into(), submitted, late, ..Student::default() };
        let late = settings.late.unwrap();
        Policy { extensions: late.extensions.clone(), late }.lateness(&student).unwrap().penalty
    }

    #[test]
    fn every_started_day_counts_up_to_the_cap() {
        let policy = "due = '2026-10-01 23:59'\nflat = 1\nper-day = 10\ncap = 35\n";
        for (extension, submitted, expected) in [
            ("", "2026-10-01T23:59:59", 0.0),
            ("", "2026-10-02T00:00:00", 11.0),
            ("", "2026-10-02T23:59:59", 11.0),
            ("", "2026-10-03T00:00:00", 21.0),
            ("", "2027-01-01T00:00:00", 35.0),
            ("extensions.ann = 1", "2026-10-02T23:59:59", 0.0),
            ("extensions.ann = 1", "2026-10-03T00:00:00", 11.0),
            ("extensions.ann = 2026-10-05", "2026-10-06T08:00:00", 11.0),
            ("extensions = ['ann']", "2027-01-01T00:00:00", 0.0),
        ] {
            let found = penalty(&format!("{policy}{extension}"), Some(submitted), false);
            assert_eq!(found, expected, "{extension} {submitted}");
        }
    }

    #[test]
    fn offsets_are_compared_as_instants() {
        let policy = "due = 2026-10-01T23:59:00-07:00\nper-day = 10";
        assert_eq!(penalty(policy, Some("2026-10-02T06:59:00Z"), false), 0.0);
        assert_eq!(penalty(policy, Some("2026-10-02T06:59:01Z"), false), 10.0);
    }

    #[test]
    fn without_times_the_sites_mark_decides() {
        assert_eq!(penalty("flat = 10", None, true), 10.0);
        assert_eq!(penalty("flat = 10", None, false), 0.0);
        assert_eq!(penalty("flat = 10\nextensions.ann = 2", None, true), 0.0);
    }
}
