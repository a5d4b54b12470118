//! Putting shards' folders together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Voice;
use super::adjustments::ADJUSTMENTS_FILE;
use super::grades::Row;
use super::grading::Grading;
use super::register::{keep_earlier_marks, require_alike};
use super::store::Store;

/// Refuses results of different settings, and of different submissions by one student: a late
/// student moves others to another shard, whose old folder may keep a result from before a
/// resubmission. Only an older copy in `merged` is safe to replace.
pub fn validate(merged: &Path, shards: &[PathBuf]) -> Result<()> {
    let changed = |file: &Path| file.metadata().and_then(|found| found.modified()).ok();
    let own = Store::open(merged).is_ok().then_some(merged);
    let mut first = None;
    let mut seen: BTreeMap<String, (PathBuf, String, bool)> = BTreeMap::new();
    for folder in own.into_iter().chain(shards.iter().map(PathBuf::as_path)) {
        let store = Store::open(folder)?;
        store.each(|key, report| {
            let (file, row) = (store.path(key)?, Row::new(key, &report));
            let (first_file, first_row) = first.get_or_insert_with(|| (file.clone(), row.clone()));
            require_alike((first_file, first_row), (&file, &row))?;
            let graded = row.student.submission_hash;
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
    ensure!(first.is_some(), "{} holds no results", merged.display());
    let late = |folder: &Path| -> Result<_> {
        Ok(Grading::read(folder)?.and_then(|grading| grading.settings?.settings().late))
    };
    for pair in shards.windows(2) {
        ensure!(
            late(&pair[0])? == late(&pair[1])?,
            "{} and {} were graded with different settings for [late]; grade them alike",
            pair[0].display(),
            pair[1].display()
        );
    }
    Ok(())
}

pub fn merge(merged: &Path, shards: &[PathBuf], voice: &dyn Voice) -> Result<()> {
    keep_earlier_marks(merged)?;
    let store = Store::create(merged)?;
    let gradebook = Grading::read(merged)?.and_then(|grading| grading.gradebook);
    for folder in shards {
        let shard = Store::open(folder)?;
        shard.each(|key, report| {
            shard
                .read_sources(key)?
                .map_or(Ok(()), |sources| store.write_sources(key, &sources))?;
            store.write(key, &report)
        })?;
        if let Some(mut grading) = Grading::read(folder)? {
            grading.gradebook.clone_from(&gradebook);
            grading.write(merged)?;
        }
        let adjustments = folder.join(ADJUSTMENTS_FILE);
        if adjustments.exists() && folder != merged {
            let own = merged.join(ADJUSTMENTS_FILE);
            voice.warn(&format!(
                "{} is not read; put its rows into {}",
                adjustments.display(),
                own.display()
            ));
        }
    }
    Ok(())
}
