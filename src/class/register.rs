//! A results folder, read: every student's final mark, and how it differs from the last one given.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, ensure};

use super::edits::Published;
use super::grades::{self, GRADES_FILE, Row};
use super::grading::Grading;
use super::history::{Change, History};
use super::mark::shown;
use super::people::People;
use super::store::Store;
use super::{Voice, adjustments, late};
use crate::result::Student;
use crate::text::{count, printable};

pub struct Register {
    /// Sorted by key.
    pub rows: Vec<Row>,
    /// With the changes, not yet saved.
    pub history: History,
    pub changes: Vec<Change>,
}

impl Register {
    /// Writes nothing.
    pub fn read(
        folder: &Path,
        store: &Store,
        grading: &Grading,
        voice: &dyn Voice,
    ) -> Result<Self> {
        let mut rows = comparable_rows(store, grading, voice)?;
        let mut history = History::read(folder)?;
        if lacks_history(folder, &history) {
            history.start_with(&readable_rows(&Store::open(folder)?)?);
        }
        let people = people(rows.iter().map(|row| &row.student), grading);
        let mut adjustments = adjustments::read(folder, &people, voice)?;
        let late = grading.settings.as_ref().and_then(|remembered| remembered.settings().late);
        let scored = rows.iter().filter(|row| row.mark.computed.is_some()).map(|row| &row.student);
        let policy =
            late::Policy::new(late.unwrap_or_default(), &people, &Vec::from_iter(scored), voice);
        for Row { student, mark, .. } in &mut rows {
            let own = adjustments.remove(&student.key).unwrap_or_default();
            let own = history.date(&student.key, own, &student.submission_hash);
            *mark = mark.adjusted(policy.lateness(student)?, own, &student.submission_hash);
        }
        let changes = history.update(&rows, &grading.changed);
        Ok(Self { rows, history, changes })
    }

    /// `verb` is "changed" or "would change".
    pub fn announce(&self, verb: &str, voice: &dyn Voice) -> Result<()> {
        if !self.changes.is_empty() {
            let line = |Change { student, from, to, why, .. }: &Change| {
                printable(&format!("  {student}: {} -> {} ({why})", shown(*from), shown(*to)))
                    + "\n"
            };
            let lines: String = self.changes.iter().map(line).collect();
            voice.say(&format!("{} {verb}:\n{lines}", count(self.changes.len(), "mark")))?;
        }
        for row in &self.rows {
            row.mark
                .doubts
                .iter()
                .for_each(|doubt| voice.warn(&format!("{}: {doubt}", row.student.key)));
        }
        Ok(())
    }

    /// The key of the student that a teacher means.
    pub fn find(&self, written: &str, grading: &Grading) -> Result<String> {
        people(self.rows.iter().map(|row| &row.student), grading).find(written).map(String::from)
    }
}

/// Fails where [`Register::read`] would on the adjustments, so that a slip shows before a class is graded.
pub fn validate_adjustments<'s>(
    folder: &Path,
    class: impl Iterator<Item = &'s Student>,
    grading: &Grading,
) -> Result<()> {
    if !folder.join(adjustments::ADJUSTMENTS_FILE).exists() {
        return Ok(());
    }
    let stored = Store::open(folder).and_then(|store| readable_rows(&store)).unwrap_or_default();
    let mut people = people(stored.iter().map(|row| &row.student), grading);
    class.for_each(|student| people.add(student));
    adjustments::read(folder, &people, &Silent).map(drop)
}

/// For a reading whose warnings the next one repeats.
pub struct Silent;

impl Voice for Silent {
    fn say(&self, _lines: &str) -> Result<()> {
        Ok(())
    }

    fn warn(&self, _message: &str) {}
}

/// Puts marks that were published without a history into one, before any result is replaced.
pub fn keep_earlier_marks(folder: &Path) -> Result<()> {
    let mut history = History::read(folder)?;
    if lacks_history(folder, &history) {
        let rows = readable_rows(&Store::open(folder)?)?;
        Published::new(folder, folder.join(GRADES_FILE)).presume(&grades::to_csv(&rows)?)?;
        history.start_with(&rows);
        history.save()?;
    }
    Ok(())
}

fn lacks_history(folder: &Path, history: &History) -> bool {
    history.is_empty() && folder.join(GRADES_FILE).exists() && Store::open(folder).is_ok()
}

fn people<'s>(students: impl Iterator<Item = &'s Student>, grading: &Grading) -> People {
    let mut people = People::default();
    students.for_each(|student| people.add(student));
    grading.students.iter().for_each(|key| people.expect(key));
    people
}

fn readable_rows(store: &Store) -> Result<Vec<Row>> {
    let row = |key: &String| Some(Row::new(key, &store.read(key).ok()??));
    Ok(store.keys()?.iter().filter_map(row).collect())
}

fn comparable_rows(store: &Store, grading: &Grading, voice: &dyn Voice) -> Result<Vec<Row>> {
    let class: HashSet<&str> = grading.students.iter().map(String::as_str).collect();
    let mut rows = Vec::new();
    store.each(|key, report| {
        rows.push(Row::new(key, &report));
        Ok(())
    })?;
    let is_enrolled = |row: &Row| class.is_empty() || class.contains(row.student.key.as_str());
    let Some(first) = rows.iter().find(|row| is_enrolled(row)).or(rows.first()).cloned() else {
        return Ok(rows);
    };
    let first_file = store.path(&first.student.key)?;
    let mut kept = Vec::new();
    for row in rows {
        let key = &row.student.key;
        let alike = require_alike((&first_file, &first), (&store.path(key)?, &row));
        if !is_enrolled(&row) {
            let fate =
                if alike.is_ok() { "is kept" } else { "had other settings, and is left out" };
            voice.warn(&format!(
                "{key} is not in this class; the earlier result {fate}. To drop it, delete results/{key}.json"
            ));
        }
        match alike {
            Ok(()) => kept.push(row),
            Err(error) if is_enrolled(&row) => return Err(error),
            Err(_) => {}
        }
    }
    if grading.settings_hash.as_ref().is_some_and(|last| *last != first.student.settings_hash) {
        voice.warn(
            "the last `grade` did not finish, and these results are from before it; run it again",
        );
    }
    Ok(kept)
}

pub(super) fn require_alike(one: (&Path, &Row), other: (&Path, &Row)) -> Result<()> {
    let settings = |row: &Row| (row.student.settings_hash.clone(), row.suite_hash.clone());
    ensure!(
        settings(one.1) == settings(other.1),
        "{} and {} were made with different settings (seed, cases, limits, points or version); grade them alike, or run an interrupted `grade` again",
        one.0.display(),
        other.0.display()
    );
    Ok(())
}
