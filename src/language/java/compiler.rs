//! A Java compiler that stays warm from one build to the next.
//!
//! It is confined to a folder of its own, which holds one submission's sources at a time. Nothing
//! of a submission runs in it: annotation processing is off, and a build with a jar never comes here.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::sync::PoisonError;

use anyhow::Result;
use tempfile::TempDir;

use super::jvm;
use crate::sandbox::{Ending, Job, Outcome, Policy, Purpose, Runner, Sink, Worker};
use crate::submission::Site;
use crate::submission::build::{DISK, LIMITS};
use crate::submission::snapshot::Snapshot;
use crate::submission::stage::ROOT;

pub struct Compiler {
    runner: Runner,
    worker: Worker,
    folder: TempDir,
}

/// Carries out a call of javac on a copy of the build folder, and returns what it made. None if
/// it is no such call, or if anything happens but a build or errors in the sources.
pub fn run(site: &Site, job: &Job, files: &Snapshot) -> Option<(Outcome, Snapshot)> {
    let (javac, options) = job.argv.split_first()?;
    let is_plain = |word: &OsString| {
        word.to_str().is_some_and(|it| !it.contains(['\t', '\n', '\r']) && !it.contains(".jar"))
    };
    let is_in_root = Path::new(job.folder.as_ref()?).ends_with(ROOT);
    (Path::new(javac).ends_with("javac") && is_in_root && options.iter().all(is_plain))
        .then_some(())?;
    let found = site.found.get::<jvm::Found>();
    let idle = || found.compilers.lock().unwrap_or_else(PoisonError::into_inner);
    let known = idle().pop();
    let mut compiler = known.or_else(|| Compiler::start(site).ok().flatten())?;
    let for_javac = options.iter().filter(|word| !word.as_encoded_bytes().starts_with(b"-J"));
    let (outcome, made) = compiler.compile(for_javac.cloned().collect(), job.keep, files).ok()?;
    idle().push(compiler);
    matches!(outcome.ending, Ending::Exited(0 | 1)).then_some((outcome, made))
}

impl Compiler {
    fn start(site: &Site) -> Result<Option<Self>> {
        let classes = jvm::worker_classes(site);
        let warm = classes.and_then(|it| jvm::warm(site, it.as_ref(), "tritree.Compiler"));
        let Some(warm) = warm else { return Ok(None) };
        let folder = site.workspace.folder("compiler-")?;
        fs::create_dir(folder.path().join(ROOT))?;
        let policy = Policy { disk: DISK, ..site.policy(|_| {}) };
        let runner = Runner::start(site.workspace, &policy, Purpose::Build(folder.path()))?;
        Ok(Some(Self { runner, worker: warm.worker, folder }))
    }

    fn compile(
        &mut self,
        options: Vec<OsString>,
        keep: usize,
        files: &Snapshot,
    ) -> Result<(Outcome, Snapshot)> {
        let (folder, root) = (self.folder.path(), self.folder.path().join(ROOT));
        let sources = files.outside(Path::new(ROOT));
        sources.write(folder)?;
        let outcome = self.runner.run(&Job {
            worker: Some(self.worker.clone()),
            folder: Some(root.clone().into()),
            sink: Sink::Merged,
            keep,
            ..Job::plain(options, b"", LIMITS)
        })?;
        let made = Snapshot::take(folder)?.since(&sources);
        // The JVM's own folder has to stay.
        for entry in fs::read_dir(folder)? {
            match entry?.path() {
                path if path == root => {}
                path if path.is_dir() => fs::remove_dir_all(path)?,
                path => fs::remove_file(path)?,
            }
        }
        Ok((outcome, made))
    }
}
