//! `report`: from a folder's stored results to its pages and gradebooks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::terminal;
use crate::check::result::{Report, Verdict};
use crate::class::gradebook;
use crate::class::grades::{self, Row};
use crate::class::grading::Grading;
use crate::class::store::{Store, write_atomically};
use crate::report::html::{ClassPage, feedback};
use crate::text::{count, printable};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tritree-check report results --gradebook export.csv --column 'Homework 3'
  tritree-check report merged shard-1 shard-2 shard-3")]
pub struct Flags {
    /// The folder that `grade` wrote
    dir: PathBuf,
    /// Other shards' folders, whose results are copied into DIR first
    more: Vec<PathBuf>,
    #[command(flatten)]
    publishing: Publishing,
}

#[derive(clap::Args)]
pub struct Publishing {
    /// Fill the scores into a copy of this export of your gradebook
    #[arg(long, value_name = "EXPORT.csv", requires = "column")]
    pub gradebook: Option<PathBuf>,
    /// The gradebook's column for this assignment
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
    /// The column's full marks, if the gradebook does not say
    #[arg(long, value_name = "N", requires = "gradebook", value_parser = super::flags::points)]
    points: Option<f64>,
    /// Show students the --corpus cases that could not be shrunk
    #[arg(long)]
    reveal_corpus: bool,
}

impl Publishing {
    fn export(&self) -> Option<(&Path, &str)> {
        self.gradebook.as_deref().zip(self.column.as_deref())
    }

    /// A misspelled column should not cost a whole grading run.
    pub fn validate(&self, folder: Option<&Path>) -> Result<()> {
        let Some((export, column)) = self.export() else { return Ok(()) };
        let grades = folder.and_then(|folder| folder.join("grades.csv").canonicalize().ok());
        ensure!(
            grades.is_none() || grades != export.canonicalize().ok(),
            "{} would be overwritten by the grades; give the export another name",
            export.display()
        );
        gradebook::validate(export, column, self.points)
    }
}

pub fn run(flags: Flags) -> Result<()> {
    flags.publishing.validate(Some(&flags.dir))?;
    let own = (flags.more.is_empty() || flags.dir.join("results").exists()).then_some(&flags.dir);
    let mut first: Option<(PathBuf, String)> = None;
    for folder in own.into_iter().chain(&flags.more) {
        let store = Store::open(folder)?;
        each_result(folder, |key, report| {
            let file = store.path(key)?;
            let (other, expected) =
                first.get_or_insert_with(|| (file.clone(), settings_of(&report)));
            ensure!(
                *expected == settings_of(&report),
                "{} and {} were made with different settings (seed, cases, limits, weights or version); grade them alike",
                other.display(),
                file.display()
            );
            Ok(())
        })?;
    }
    ensure!(first.is_some(), "{} holds no results", flags.dir.display());
    refuse_rival_results(&flags.dir, &flags.more)?;
    for folder in &flags.more {
        let store = Store::create(&flags.dir)?;
        each_result(folder, |key, report| store.write(key, &report))?;
        Grading::read(folder)?.map_or(Ok(()), |grading| grading.write(&flags.dir))?;
    }
    publish(&flags.dir, &flags.publishing, None)
}

/// A late student moves others to another shard, whose old folder may keep a result from before a
/// resubmission. Only an older copy in `merged` is safe to replace.
fn refuse_rival_results(merged: &Path, shards: &[PathBuf]) -> Result<()> {
    let changed = |file: &Path| file.metadata().and_then(|found| found.modified()).ok();
    let own = (!shards.is_empty() && merged.join("results").exists()).then_some(merged);
    let mut seen: BTreeMap<String, (PathBuf, String, bool)> = BTreeMap::new();
    for folder in own.into_iter().chain(shards.iter().map(PathBuf::as_path)) {
        let store = Store::open(folder)?;
        each_result(folder, |key, report| {
            let (file, graded) =
                (store.path(key)?, report.student.unwrap_or_default().submission_hash);
            if let Some((other, other_graded, is_merged)) = seen.get(key) {
                ensure!(
                    *other_graded == graded || *is_merged && changed(other) < changed(&file),
                    "{} and {} are results of different submissions; delete the outdated one",
                    other.display(),
                    file.display()
                );
            }
            seen.insert(key.into(), (file, graded, folder == merged));
            Ok(())
        })?;
    }
    Ok(())
}

fn settings_of(report: &Report) -> String {
    format!(
        "{} {} {}",
        report.student.as_ref().map_or("", |student| &student.settings_hash),
        report.suite_hash,
        report.seed
    )
}

/// One at a time, so that memory does not grow with the class.
fn each_result(folder: &Path, mut visit: impl FnMut(&str, Report) -> Result<()>) -> Result<()> {
    let store = Store::open(folder)?;
    store
        .keys()?
        .iter()
        .try_for_each(|key| store.read(key)?.map_or(Ok(()), |report| visit(key, report)))
}

/// With `settings`, results that were made with others are left out.
pub fn publish(folder: &Path, options: &Publishing, settings: Option<&str>) -> Result<()> {
    let grading = Grading::read(folder)?.unwrap_or_default();
    let (mut page, mut rows) = (ClassPage::new(), Vec::new());
    std::fs::create_dir_all(folder.join("feedback"))
        .with_context(|| format!("cannot write to {}", folder.display()))?;
    each_result(folder, |key, mut report| {
        let student = report.student.get_or_insert_default();
        student.key = key.into();
        if settings.is_some() && !grading.students.iter().any(|known| known == key) {
            let is_comparable = settings == Some(&student.settings_hash);
            let fate =
                if is_comparable { "is kept" } else { "had other settings, and is left out" };
            terminal::warn(&format!(
                "{key} is not in this class; the earlier result {fate}. To drop it, delete results/{key}.json"
            ));
            if !is_comparable {
                return Ok(());
            }
        }
        write_atomically(
            &folder.join("feedback").join(format!("{key}.html")),
            feedback(&report, options.reveal_corpus).as_bytes(),
        )?;
        page.add(&report);
        rows.push(Row::new(key, &report));
        Ok(())
    })?;
    grading.ignored.iter().for_each(|(name, reason)| page.ignored(name, reason));
    write_atomically(&folder.join("index.html"), page.render().as_bytes())?;
    write_atomically(&folder.join("grades.csv"), &grades::to_csv(&rows)?)?;
    let mut summary = summary(&rows)
        + &format!(
            "Pages:     {}\nGrades:    {}\n",
            folder.join("index.html").display(),
            folder.join("grades.csv").display()
        );
    if let Some((export, column)) = options.export() {
        summary += &fill_gradebook(folder, export, column, options.points, &rows)?;
    } else {
        warn_of_outdated_gradebooks(folder);
    }
    terminal::print_styled(&summary)?;
    let missing: Vec<&str> = grading
        .students
        .iter()
        .filter(|key| rows.iter().all(|row| row.student.key != **key))
        .map(String::as_str)
        .collect();
    if !missing.is_empty() {
        terminal::warn(&format!(
            "no result yet for {}: {}",
            count(missing.len(), "student"),
            missing.join(", ")
        ));
    }
    let failed = rows.iter().filter(|row| row.verdict == Verdict::CheckerError);
    require_all_graded(
        &failed.map(|row| format!("{}: {}", row.student.key, row.note)).collect::<Vec<_>>(),
    )
}

fn warn_of_outdated_gradebooks(folder: &Path) {
    let changed = |file: &Path| file.metadata().and_then(|found| found.modified()).ok();
    let files = |folder: &Path| {
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
    };
    let newest_result = files(&folder.join("results")).filter_map(|file| changed(&file)).max();
    let is_filled = |file: &PathBuf| {
        file.file_stem().is_some_and(|stem| stem == "gradebook" || stem == "gradebook-filled")
    };
    for file in files(folder).filter(is_filled).filter(|file| changed(file) < newest_result) {
        terminal::warn(&format!(
            "{} is older than the results; give --gradebook and --column to fill it in again",
            file.display()
        ));
    }
}

pub fn require_all_graded(failures: &[String]) -> Result<()> {
    if !failures.is_empty() {
        bail!(
            "{} could not be graded, through no fault of theirs; the same command tries again\n  {}",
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

fn fill_gradebook(
    folder: &Path,
    export: &Path,
    column: &str,
    points: Option<f64>,
    rows: &[Row],
) -> Result<String> {
    let marks: Vec<_> = rows.iter().map(|row| (row.student.clone(), row.score)).collect();
    let filled = gradebook::fill(export, column, points, &marks)?;
    let named =
        |stem: &str| folder.join(stem).with_extension(export.extension().unwrap_or("csv".as_ref()));
    let is_the_export = named("gradebook").canonicalize().ok() == export.canonicalize().ok();
    let copy = named(if is_the_export { "gradebook-filled" } else { "gradebook" });
    write_atomically(&copy, &filled.bytes)?;
    filled.warnings.iter().for_each(|warning| terminal::warn(warning));
    let mut text =
        format!("Gradebook: {} ({} filled in)\n", copy.display(), count(filled.filled, "score"));
    text.extend(filled.unmatched_students.iter().map(|one| {
        printable(&format!("  unmatched submission {}: {}", one.student, one.reason)) + "\n"
    }));
    text.extend(
        filled
            .unmatched_rows
            .iter()
            .map(|row| format!("  unmatched in the gradebook: {}\n", printable(row))),
    );
    Ok(text)
}
