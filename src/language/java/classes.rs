//! Classes that were compiled together, and the one among them that starts a program.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::jvm;
use crate::language::recipe::{Aim, Copy, Debugging, Maker};
use crate::submission::build::words;
use crate::submission::{Launch, Site};

/// Its paths are seen from the staged submission.
#[derive(Clone, Default)]
pub struct Classes {
    /// The folder in which the sources are filed under their packages.
    pub tree: PathBuf,
    pub sources: Vec<PathBuf>,
    /// The classes' own folder, and the libraries.
    pub class_path: Vec<PathBuf>,
    pub is_of_release_8: bool,
    pub resources: Vec<PathBuf>,
    pub main: String,
    /// If our driver starts the program: its arguments.
    pub calls: Option<Vec<OsString>>,
    pub driver: Option<PathBuf>,
}

/// The name and the text of our own class that goes into a copy. jdb cannot give a program a file
/// as its standard input, so a starter does.
fn companion(aim: Aim) -> Option<(&'static str, &'static str)> {
    let probe = aim.has_probe().then_some(("../Probe.java", include_str!("Probe.java")));
    probe.or((aim == Aim::Debug).then_some(("../Start.java", include_str!("Start.java"))))
}

impl Classes {
    pub fn call(&self, aim: Aim) -> Result<Vec<OsString>> {
        let mut call = jvm::javac()?;
        call.extend(["-d".into(), self.class_path[0].clone().into()]);
        call.extend(["-cp".into(), jvm::joined(&self.class_path)]);
        call.extend(["-sourcepath".into(), self.tree.clone().into()]);
        call.extend(words(&self.sources));
        if self.is_of_release_8 {
            call.extend(words(["-source", "8"]));
        }
        if !matches!(aim, Aim::Check | Aim::Edit) {
            call.extend(words(["-g", "-Xmaxerrs", "5000"]));
        }
        call.extend(companion(aim).map(|(name, _)| name.into()));
        Ok(call)
    }

    /// All that the JVM looks in, for the submission at `root`.
    pub fn places(&self, root: &Path) -> Vec<PathBuf> {
        let all = self.class_path.iter().chain(&self.resources);
        all.flat_map(|place| root.join(place).canonicalize()).collect()
    }
}

impl Maker for Classes {
    fn steps(&self, copy: &Copy) -> Result<Vec<Vec<OsString>>> {
        if let Some((name, source)) = companion(copy.aim) {
            fs::write(copy.root.join(name), source)?;
        }
        Ok(vec![self.call(copy.aim)?])
    }

    fn launch(&self, site: &Site, copy: &Copy) -> Result<Launch> {
        match &self.calls {
            Some(names) => jvm::launch_calls(site, &self.places(copy.root), names),
            None => jvm::launch_class(site, &self.places(copy.root), &self.main)?
                .context("no class to start"),
        }
    }

    fn debugger(&self, debugging: &Debugging) -> Result<Vec<OsString>> {
        let Debugging { copy, folder, stdin, arguments, .. } = debugging;
        let mut places = Vec::new();
        for (index, place) in self.driver.iter().chain(&self.places(copy.root)).enumerate() {
            let suffix = if place.is_file() { ".jar" } else { "" };
            places.push(folder.join(format!("classes-{index}{suffix}")));
            copy_tree(place, &places[index])?;
        }
        // The compiler's copies are filed as jdb wants them.
        let sources = folder.join("sources");
        for file in &copy.files {
            copy_tree(&copy.root.join(file), &sources.join(file.strip_prefix(&self.tree)?))?;
        }
        let mut call = vec!["jdb".into(), "-sourcepath".into(), sources.into()];
        call.extend(["-classpath".into(), std::env::join_paths(places)?]);
        call.extend(["tritreehints.Start".into(), stdin.into(), self.main.clone().into()]);
        Ok([call, self.calls.clone().unwrap_or_default(), arguments.clone()].concat())
    }
}

/// `from` may be a single file.
fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    for entry in walkdir::WalkDir::new(from) {
        let entry = entry?;
        let copy = PathBuf::from_iter(to.join(entry.path().strip_prefix(from)?).components());
        if entry.file_type().is_file() {
            fs::create_dir_all(copy.parent().unwrap_or(to))?;
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}
