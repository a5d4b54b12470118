//! Warm workers: an interpreter that is started once and screens many cases.
//! `sandbox::keeper::resident` describes what they say to the keeper.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::Result;
use tempfile::TempDir;

use super::build::{Builder, words};
use super::program::Warm;
use super::runtimes;
use super::site::Site;

const COMPILER_ARCHIVE: &str = "javac.jsa";

/// The folder with the worker's classes. Without one, fresh JVMs do all the work.
pub fn java_worker<'s>(site: &'s Site) -> Option<&'s Path> {
    let compile = || -> Result<Option<TempDir>> {
        let folder = site.workspace.folder("worker-")?;
        let mut call = runtimes::javac()?;
        call.extend(words(["-d", "."]));
        call.extend(
            site.many_submissions
                .then(|| format!("-J-XX:ArchiveClassesAtExit={COMPILER_ARCHIVE}").into()),
        );
        for (name, source) in [
            ("Worker.java", include_str!("Worker.java")),
            ("Loader.java", include_str!("Loader.java")),
            ("Runtime.java", include_str!("Runtime.java")),
        ] {
            std::fs::write(folder.path().join(name), source)?;
            call.push(name.into());
        }
        let built = Builder::new(site).run(&call, folder.path())?;
        Ok(built.ok().map(|()| folder))
    };
    site.warm
        .then(|| site.found.java_worker.get_or_init(|| compile().ok().flatten()))?
        .as_ref()
        .map(TempDir::path)
}

/// The option that lets javac start from its own classes as it left them after building the worker,
/// which saves a third of its time.
pub fn compiler_archive(site: &Site) -> Option<OsString> {
    let archive = site.many_submissions.then(|| java_worker(site))??.join(COMPILER_ARCHIVE);
    archive.is_file().then(|| format!("-J-XX:SharedArchiveFile={}", archive.display()).into())
}

pub fn java(site: &Site, class_path: &OsStr, main_class: &str) -> Option<Warm> {
    let mut argv = runtimes::jvm(site).ok()?;
    argv.extend(words(runtimes::BRISK_OPTIONS));
    // The fresh runs verify the classes.
    argv.extend(words([
        "-XX:-BytecodeVerificationRemote",
        "-XX:MaxNewSize=16m",
        "-XX:MaxJavaStackTraceDepth=16",
        "-cp",
    ]));
    argv.extend([
        java_worker(site)?.into(),
        "tritree.Worker".into(),
        class_path.into(),
        main_class.into(),
    ]);
    Some(Warm { argv, arguments: Vec::new() })
}

pub fn python(site: &Site, python: &Path, script: &Path) -> Option<Warm> {
    let (source, memory) = (include_str!("worker.py"), site.limits.memory.to_string());
    let argv = vec![python.into(), "-c".into(), source.into(), script.into(), memory.into()];
    site.warm.then_some(Warm { argv, arguments: Vec::new() })
}
