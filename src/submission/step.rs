//! One call of a compiler, at the least cost: from the cache, in a warm compiler, or as it stands.
//!
//! Only what succeeded is kept, since a failure may be mended by installing something.

use std::path::{Path, PathBuf};

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::site::Site;
use super::snapshot::Snapshot;
use crate::cache;
use crate::language::{self, installed};
use crate::sandbox::{Ending, Job, Outcome};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compiler {
    Fresh,
    /// Errors that count against a student come from a fresh compiler.
    WarmUnlessItFails,
    Warm,
}

/// `folder` is all that the job may write to. `fresh` runs it in a process of its own.
pub fn run(
    site: &Site,
    job: &Job,
    folder: &Path,
    compiler: Compiler,
    fresh: impl FnOnce() -> Result<Outcome>,
) -> Result<Outcome> {
    let Ok(before) = Snapshot::take(folder) else { return fresh() };
    let place = site.keeps_builds.then(|| place(job, folder, &before)).flatten();
    if let Some((outcome, made)) = place.as_deref().and_then(cache::read::<(Outcome, Snapshot)>)
        && made.write(folder).is_ok()
    {
        tracing::debug!(tool = ?job.argv[0], "took a build step from the cache");
        return Ok(Outcome { seconds: 0.0, ..outcome });
    }
    let mut languages = language::ALL.iter().filter(|_| compiler != Compiler::Fresh);
    let warm = languages.find_map(|language| language.compile_warm(site, job, &before));
    let warm = warm.filter(|(it, _)| compiler == Compiler::Warm || it.ending == Ending::Exited(0));
    tracing::debug!(tool = ?job.argv[0], is_warm = warm.is_some(), "ran a build step");
    let outcome = match warm {
        Some((outcome, made)) if made.write(folder).is_ok() => outcome,
        _ => fresh()?,
    };
    if let Some(place) = place.filter(|_| outcome.ending == Ending::Exited(0))
        && let Ok(after) = Snapshot::take(folder)
    {
        cache::write(&place, &(&outcome, after.since(&before)));
    }
    Ok(outcome)
}

/// It differs if the files, the command, the compiler or its environment do.
fn place(job: &Job, folder: &Path, files: &Snapshot) -> Option<PathBuf> {
    let tool = Path::new(&job.argv[0]).canonicalize().ok()?;
    let tool = tool.metadata().ok().and_then(|it| Some((&tool, it.len(), it.modified().ok()?)))?;
    let within = Path::new(job.folder.as_ref()?).strip_prefix(folder).ok()?;
    let key = (env!("CARGO_PKG_VERSION"), tool, installed::environment(), &job.argv, within, files);
    cache::build_place(Sha256::new_with_prefix(postcard::to_stdvec(&key).ok()?))
}
