//! Warm workers: a program or an interpreter that is started once and screens many cases.
//! `sandbox::keeper::resident` describes what they say to the keeper.

pub mod compiler;

use std::ffi::OsStr;
use std::path::Path;

use anyhow::Result;
use tempfile::TempDir;

use super::build::{Builder, words};
use super::program::Warm;
use super::runtimes;
use super::site::Site;
use crate::sandbox::Worker;

const JAVA_SOURCES: [(&str, &str); 5] = [
    ("Worker.java", include_str!("Worker.java")),
    ("Loader.java", include_str!("Loader.java")),
    ("ClassFile.java", include_str!("ClassFile.java")),
    ("Runtime.java", include_str!("Runtime.java")),
    ("Compiler.java", include_str!("Compiler.java")),
];

/// The folder with the worker's classes. Without one, fresh JVMs do all the work.
pub fn java_worker<'s>(site: &'s Site) -> Option<&'s Path> {
    let compile = || -> Result<Option<TempDir>> {
        let folder = site.workspace.folder("worker-")?;
        let mut call = runtimes::javac()?;
        call.extend(words(["-d", "."]));
        for (name, source) in JAVA_SOURCES {
            std::fs::write(folder.path().join(name), source)?;
            call.push(name.into());
        }
        let mut builder = Builder::new(site);
        builder.may_be_warm = false;
        Ok(builder.compile(&call, folder.path())?.ok().map(|()| folder))
    };
    site.warm
        .then(|| site.found.java_worker.get_or_init(|| compile().ok().flatten()))?
        .as_ref()
        .map(TempDir::path)
}

pub fn native(site: &Site) -> Option<Warm> {
    let warm = Warm { worker: Worker::Fork, arguments: Vec::new() };
    (site.warm && cfg!(target_os = "linux")).then_some(warm)
}

pub fn java(site: &Site, class_path: &OsStr, main_class: &str) -> Option<Warm> {
    let mut argv = runtimes::jvm(site).ok()?;
    argv.extend(words(runtimes::BRISK_OPTIONS));
    // The fresh runs verify the classes.
    argv.extend(words([
        "-XX:-BytecodeVerificationRemote",
        "-XX:MaxNewSize=16m",
        "-XX:MaxJavaStackTraceDepth=16",
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
        "-cp",
    ]));
    argv.extend([
        java_worker(site)?.into(),
        "tritree.Worker".into(),
        class_path.into(),
        main_class.into(),
    ]);
    Some(Warm { worker: Worker::Interpreter(argv), arguments: Vec::new() })
}

pub fn python(site: &Site, python: &Path, script: &Path) -> Option<Warm> {
    let argv = vec![python.into(), "-c".into(), include_str!("worker.py").into(), script.into()];
    site.warm.then_some(Warm { worker: Worker::Interpreter(argv), arguments: Vec::new() })
}
