//! A copy of the program, built again with other options or with changed sources.

use std::fs;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::hinter::Hinter;
use super::probe::Mode;
use crate::language::recipe::{Aim, Copy, ORDER};
use crate::sandbox::{Ending, Job, Policy, Purpose, Runner, Sink};
use crate::submission::step::{self, Compiler};
use crate::submission::{Launch, Program, build};
use crate::text::MIB;

const ASAN: &str = "symbolize=0:detect_leaks=0:print_legend=0:handle_abort=1:handle_sigill=1";
const UBSAN: &str = "symbolize=0:print_stacktrace=1";

pub struct Variant {
    pub program: Program,
    /// The copy of the submission.
    pub root: PathBuf,
    /// What the compiler said.
    pub log: String,
    pub is_built: bool,
    aim: Aim,
    folder: TempDir,
}

impl Variant {
    /// `changes` are whole texts, by the index of their file.
    pub fn build(hinter: &Hinter, aim: Aim, changes: &[(usize, String)]) -> Result<Self> {
        let mut variant = Self::copy(hinter, &hinter.recipe.root, aim)?;
        for (file, text) in changes {
            variant.write(hinter, *file, text)?;
        }
        variant.run_steps(hinter)?;
        variant.ready(hinter)
    }

    /// One for each thread, each with an order of its own.
    pub fn twins(&self, hinter: &Hinter) -> Result<Vec<Self>> {
        (0..hinter.copies())
            .map(|_| Self::copy(hinter, &self.root, self.aim)?.ready(hinter))
            .collect()
    }

    /// It has no launch yet.
    fn copy(hinter: &Hinter, root: &Path, aim: Aim) -> Result<Self> {
        let folder = hinter.checker.workspace.folder("hint-")?;
        let original = root.parent().context("the sources have no folder")?;
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755))?;
        for entry in walkdir::WalkDir::new(original).min_depth(1) {
            let entry = entry?;
            let copy = folder.path().join(entry.path().strip_prefix(original)?);
            if entry.file_type().is_dir() {
                fs::create_dir(&copy)?;
                fs::set_permissions(&copy, entry.path().metadata()?.permissions())?;
            } else if entry.file_type().is_file() {
                fs::copy(entry.path(), &copy)?;
            }
        }
        let mut policy = hinter.program.policy.clone();
        policy.environment.push((ORDER.into(), folder.path().join("order").into()));
        policy.access.iter_mut().for_each(|access| access.allow(&folder));
        let root = folder.path().join(root.strip_prefix(original)?);
        let mut program = Program::new(Vec::new(), policy);
        program.data.clone_from(&hinter.program.data);
        Ok(Self { program, root, log: String::new(), is_built: true, aim, folder })
    }

    fn ready(mut self, hinter: &Hinter) -> Result<Self> {
        let made = hinter.recipe.maker.launch(hinter.site, &self.as_copy(hinter))?;
        let mut launch = hinter.checked.launch(hinter.program).started_as(made);
        if self.aim.sanitizes() {
            let environment = &mut self.program.policy.environment;
            for (name, value) in [("ASAN_OPTIONS", ASAN), ("UBSAN_OPTIONS", UBSAN)] {
                environment.retain(|(other, _)| other != name);
                environment.push((name.into(), value.into()));
            }
            (launch.warm, launch.is_sanitized) = (None, true);
            launch.overhead += hinter.checker.limits.memory;
        }
        self.program.launches.push(launch);
        Ok(self)
    }

    pub fn as_copy<'a>(&'a self, hinter: &'a Hinter) -> Copy<'a> {
        let files = hinter.code.files.iter().map(|file| &*file.compiled).collect();
        Copy { folder: self.folder(), root: &self.root, files, aim: self.aim }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn launch(&self) -> &Launch {
        &self.program.launches[0]
    }

    pub fn write(&self, hinter: &Hinter, file: usize, text: &str) -> Result<()> {
        overwrite(&self.root.join(&hinter.code.files[file].compiled), text)
    }

    /// For the runs from now on. The edit 0 is none.
    pub fn order(&self, mode: Mode, edit: usize, steps: usize) -> Result<()> {
        let order = format!("{} {edit} {steps}", char::from(mode as u8));
        overwrite(&self.folder().join("order"), &order)
    }

    fn run_steps(&mut self, hinter: &Hinter) -> Result<()> {
        let steps = hinter.recipe.maker.steps(&self.as_copy(hinter))?;
        let policy = Policy { disk: build::DISK, ..self.program.policy.clone() };
        let (folder, mut runner) = (self.folder.path(), None);
        // A warm compiler pays from the second build on.
        let is_one_of_many = hinter.site.many_submissions || hinter.builds_many;
        let compiler = if is_one_of_many { Compiler::Warm } else { Compiler::Fresh };
        for step in steps {
            let job = Job {
                sink: Sink::Merged,
                keep: 2 * MIB,
                folder: Some(self.root.join(&hinter.recipe.folder).into()),
                ..Job::plain(step, b"", build::LIMITS)
            };
            let mut fresh = || {
                match &mut runner {
                    Some(runner) => runner,
                    none => none.insert(Runner::start(
                        hinter.checker.workspace,
                        &policy,
                        Purpose::Build(folder),
                    )?),
                }
                .run(&job)
            };
            // A debugger looks for the sources in the folder that the symbols name.
            let outcome = match self.aim == Aim::Debug {
                true => fresh()?,
                false => step::run(hinter.site, &job, folder, compiler, fresh)?,
            };
            hinter.budget.spend(0.0, outcome.seconds);
            self.log += &String::from_utf8_lossy(&outcome.output);
            if outcome.ending != Ending::Exited(0) {
                tracing::debug!(log = ?self.log.get(..600).unwrap_or(&self.log), "a copy did not build");
                self.is_built = false;
                break;
            }
        }
        Ok(())
    }
}

/// Some file systems write a file to the disk when it is emptied and filled again.
fn overwrite(path: &Path, text: &str) -> Result<()> {
    let file = fs::File::options().write(true).create(true).truncate(false).open(path)?;
    file.write_all_at(text.as_bytes(), 0)?;
    Ok(file.set_len(text.len() as u64)?)
}
