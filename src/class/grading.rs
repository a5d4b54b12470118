//! `DIR/grading.json`: what a results folder knows beyond each student's result.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::gradebook::Export;
use super::intake::{Class, Source};
use super::lock::Lock;
use super::register::keep_earlier_marks;
use super::remembered::Remembered;
use super::store::write_atomically;
use crate::text;

pub const GRADING_FILE: &str = "grading.json";
const FORMAT: u32 = 1;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Grading {
    format: u32,
    /// Kept, so that the same command resumes with the same cases.
    pub seed: u64,
    /// The whole class, also when only a shard of it was graded here.
    pub students: Vec<String>,
    /// Entries of the download that belong to nobody, each with the reason.
    pub ignored: Vec<(String, String)>,
    /// None in a folder from a version that recorded neither this nor the keys below.
    pub settings: Option<Remembered>,
    /// That of an up-to-date result.
    pub settings_hash: Option<String>,
    /// The keys that differed when the settings last changed.
    #[serde(default)]
    pub changed: Vec<String>,
    /// What the last run found doubtful in the assignment itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
    pub class: Option<PathBuf>,
    pub source: Option<Source>,
    pub gradebook: Option<Export>,
    /// Where this folder was, to find the other paths again after a move.
    folder: Option<PathBuf>,
}

impl Grading {
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(GRADING_FILE);
        let parse = || -> Result<Self> {
            let json: serde_json::Value = serde_json::from_str(&text::decode_leniently(
                &text::read_file(&path, 64 * text::MIB)?,
            ))?;
            ensure!(
                json["format"].as_u64().is_some_and(|format| format <= FORMAT.into()),
                "its format needs a newer tritree-check"
            );
            let mut grading: Self = serde_json::from_value(json)?;
            let now = folder.canonicalize()?;
            if let Some(then) = grading.folder.take().filter(|then| *then != now) {
                grading.each_path(&mut |path| follow_move(path, &then, &now));
            }
            Ok(grading)
        };
        path.exists()
            .then(parse)
            .transpose()
            .with_context(|| format!("cannot use {}", path.display()))
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let mut stored =
            Self { format: FORMAT, folder: Some(folder.canonicalize()?), ..self.clone() };
        // JSON holds only Unicode.
        let as_text =
            &mut |path: &mut PathBuf| *path = (*whole_path(path).to_string_lossy()).into();
        stored.each_path(as_text);
        stored.folder.iter_mut().for_each(as_text);
        let json = serde_json::to_string_pretty(&stored)? + "\n";
        write_atomically(&folder.join(GRADING_FILE), json.as_bytes())
    }

    pub fn enrol(&mut self, path: &Path, class: &Class) {
        (self.class, self.source) = (Some(path.into()), Some(class.source));
        self.students = class.entries.iter().map(|entry| entry.student.key.clone()).collect();
        self.ignored =
            class.ignored.iter().map(|entry| (entry.name.clone(), entry.reason.into())).collect();
    }

    /// Takes the folder for a run, and records this as what the run is about. `earlier` is what the
    /// folder said when the run was planned.
    pub fn begin(&self, folder: &Path, earlier: Option<&Self>, is_shard: bool) -> Result<Lock> {
        let mut lock = if is_shard { Lock::for_shard(folder)? } else { Lock::alone(folder)? };
        let found = Self::read(folder)?;
        let is_alike =
            found.as_ref().is_some_and(|found| found.settings_hash == self.settings_hash);
        ensure!(
            is_alike || !lock.has_company && found.as_ref() == earlier,
            "another tritree-check has begun to grade into {} with different settings; try again when it has ended",
            folder.display()
        );
        keep_earlier_marks(folder)?;
        self.write(folder)?;
        lock.admit_shards();
        Ok(lock)
    }

    fn each_path(&mut self, visit: &mut dyn FnMut(&mut PathBuf)) {
        self.settings.iter_mut().for_each(|settings| settings.each_path(visit));
        let export = self.gradebook.as_mut().map(|export| &mut export.file);
        self.class.iter_mut().chain(export).for_each(visit);
    }
}

/// A path that means the same from any folder. If it is a link, it stays one.
pub(super) fn whole_path(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let resolved = match absolute.parent().zip(absolute.file_name()) {
        Some((folder, name)) => folder.canonicalize().map(|folder| folder.join(name)),
        None => absolute.canonicalize(),
    };
    resolved.unwrap_or(absolute)
}

/// Points `path` at the file that moved along with the results, if there is one.
fn follow_move(path: &mut PathBuf, then: &Path, now: &Path) {
    let mut shared = then.ancestors().zip(now.ancestors());
    let moved = shared.find_map(|(then, now)| Some(now.join(path.strip_prefix(then).ok()?)));
    if let Some(moved) = moved.filter(|moved| moved.exists()) {
        *path = moved;
    }
}
