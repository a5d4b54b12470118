//! From a folder's stored results to its pages, grades and gradebook.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::Voice;
use super::dissent::Dissent;
use super::edits::Published;
use super::gradebook::{self, Export, Scored};
use super::grades::{self, GRADES_FILE, Row};
use super::grading::Grading;
use super::history::{Change, HISTORY_FILE, History};
use super::mark::Mark;
use super::register::{Register, keep_earlier_marks};
use super::store::{Store, write_atomically};
use super::table::Entered;
use crate::result::{Report, Verdict};
use crate::text::{count, printable, quote};

pub const OVERVIEW_FILE: &str = "index.html";

/// Renders the pages. It gets one report at a time, so that memory does not grow with the class.
pub trait Pages {
    fn feedback(&mut self, report: &Report, mark: &Mark) -> String;

    /// Of all the students that `feedback` has seen.
    fn overview(&mut self, grading: &Grading, revisions: &[Change]) -> String;
}

pub struct Publisher<'a> {
    pub folder: &'a Path,
    pub store: &'a Store,
    pub grading: &'a Grading,
    pub voice: &'a dyn Voice,
}

impl Publisher<'_> {
    /// Tells what [`Publisher::publish`] would change, and writes nothing.
    pub fn preview(&self) -> Result<()> {
        let register = self.announced("would change")?;
        if register.changes.is_empty() {
            self.voice.say("No mark would change.\n")?;
        }
        let grades = Published::new(self.folder, self.folder.join(GRADES_FILE));
        let edited = grades.edited(&grades::to_csv(&register.rows)?, grades::cells)?;
        for cell in edited.and_then(|edited| edited.cells).unwrap_or_default() {
            self.voice.warn(&format!("in {}, {cell} would be replaced", grades.path.display()));
        }
        Ok(())
    }

    /// Each step is told before it is recorded, and recorded before anything is replaced.
    pub fn publish(&self, pages: &mut dyn Pages) -> Result<Vec<Row>> {
        keep_earlier_marks(self.folder)?;
        let Register { rows, mut history, .. } = self.announced("changed")?;
        history.save()?;
        let grades = Published::new(self.folder, self.folder.join(GRADES_FILE));
        self.replace(&grades, &grades::to_csv(&rows)?, grades::cells, &mut history)?;
        let mut dissent = Dissent::default();
        for row in &rows {
            let report = self.store.report_of(&row.student)?;
            dissent.add(&report);
            let page = pages.feedback(&report, &row.mark);
            let name = format!("{}.html", row.student.key);
            write_atomically(&self.folder.join("feedback").join(name), page.as_bytes())?;
        }
        dissent.warnings().iter().for_each(|warning| self.voice.warn(warning));
        let overview = self.folder.join(OVERVIEW_FILE);
        write_atomically(&overview, pages.overview(self.grading, &history.revisions).as_bytes())?;
        self.voice.say(&format!(
            "{}Pages:     {}\nGrades:    {}\n",
            summary(&rows),
            overview.display(),
            grades.path.display()
        ))?;
        match &self.grading.gradebook {
            Some(export) if export.file.exists() => {
                self.fill_gradebook(export, &rows, &mut history)?
            }
            _ => self.warn_of_outdated_gradebooks(),
        }
        let graded: HashSet<&String> = rows.iter().map(|row| &row.student.key).collect();
        let missing = self.grading.students.iter().filter(|key| !graded.contains(key));
        let missing: Vec<&str> = missing.map(String::as_str).collect();
        if !missing.is_empty() {
            let students = count(missing.len(), "student");
            self.voice.warn(&format!("no result yet for {students}: {}", missing.join(", ")));
        }
        Ok(rows)
    }

    /// The marks, after telling which of them `verb`.
    pub fn announced(&self, verb: &str) -> Result<Register> {
        let register = Register::read(self.folder, self.store, self.grading, self.voice)?;
        ensure!(!register.rows.is_empty(), "{} holds no results", self.folder.display());
        register.announce(verb, self.voice).map(|()| register)
    }

    fn replace(
        &self,
        file: &Published,
        new: &[u8],
        cells: impl Fn(&[u8]) -> Result<Vec<Entered>>,
        history: &mut History,
    ) -> Result<()> {
        if let Some(edited) = file.edited(new, cells)? {
            let (kept, path) = (file.keep(&edited)?, file.path.display());
            for cell in edited.cells.iter().flatten() {
                self.voice.warn(&format!("in {path}, {cell} is replaced"));
                history.keep_cell(&file.path, cell);
            }
            if edited.cells.is_none_or(|cells| !cells.is_empty()) {
                self.voice.warn(&format!(
                    "{path} is written anew by every run, and yours is kept as {}; for a mark that lasts, \
                     use `tritree-check adjust`",
                    kept.display()
                ));
            }
            history.save()?;
        }
        file.write(new)
    }

    fn fill_gradebook(&self, export: &Export, rows: &[Row], history: &mut History) -> Result<()> {
        let marks: Vec<Scored> = (rows.iter())
            .map(|row| Scored {
                student: row.student.clone(),
                score: row.mark.exact,
                remark: row.mark.remark(),
            })
            .collect();
        let filled = export.fill(&marks)?;
        filled.warnings.iter().for_each(|warning| self.voice.warn(warning));
        for (cell, new) in &filled.replaced {
            self.voice.warn(&format!(
                "in the gradebook, {cell} is replaced by {}; your export and {HISTORY_FILE} keep it",
                quote(new.as_bytes())
            ));
            history.keep_cell(&export.file, cell);
        }
        history.save()?;
        let extension = export.file.extension().unwrap_or("csv".as_ref());
        let named = |stem: &str| self.folder.join(stem).with_extension(extension);
        let is_the_export =
            named("gradebook").canonicalize().ok() == export.file.canonicalize().ok();
        let copy = named(if is_the_export { "gradebook-filled" } else { "gradebook" });
        let copy = Published::new(self.folder, copy);
        self.replace(
            &copy,
            &filled.bytes,
            |bytes| gradebook::cells(bytes, &export.column),
            history,
        )?;

        let scores = count(filled.filled, "score");
        let mut text = format!("Gradebook: {} ({scores} filled in)\n", copy.path.display());
        for one in &filled.unmatched_students {
            text +=
                &(printable(&format!("  unmatched submission {}: {}", one.student, one.reason))
                    + "\n");
        }
        for row in &filled.unmatched_rows {
            text += &format!("  unmatched in the gradebook: {}\n", printable(row));
        }
        self.voice.say(&text)
    }

    fn warn_of_outdated_gradebooks(&self) {
        let changed = |file: &Path| file.metadata().and_then(|found| found.modified()).ok();
        let is_filled = |file: &PathBuf| {
            file.file_stem().is_some_and(|stem| stem == "gradebook" || stem == "gradebook-filled")
        };
        let last_mark = changed(&self.folder.join(HISTORY_FILE));
        let files = std::fs::read_dir(self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        for file in files.filter(is_filled).filter(|file| changed(file) < last_mark) {
            self.voice.warn(&format!(
                "{} is older than the results; give --gradebook and --column to fill it in again",
                file.display()
            ));
        }
    }
}

/// Fails if the checker did, for a student whom the teacher has not given a mark instead.
pub fn require_all_graded(rows: &[Row]) -> Result<()> {
    let failed =
        rows.iter().filter(|row| row.verdict == Verdict::CheckerError && row.mark.score.is_none());
    let failures: Vec<_> = failed.map(|row| format!("{}: {}", row.student.key, row.note)).collect();
    if !failures.is_empty() {
        bail!(
            "{} could not be graded, through no fault of theirs; `grade` tries again\n  {}",
            count(failures.len(), "student"),
            failures.join("\n  ")
        );
    }
    Ok(())
}

fn summary(rows: &[Row]) -> String {
    let mut verdicts = BTreeMap::new();
    rows.iter()
        .for_each(|row| *verdicts.entry((row.verdict as u8, row.verdict.name())).or_insert(0) += 1);
    let verdicts: Vec<String> =
        verdicts.iter().map(|((_, name), students)| format!("{students} {name}")).collect();
    format!("{}: {}\n", count(rows.len(), "student"), verdicts.join(", "))
}
