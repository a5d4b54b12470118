//! A copy of the program, built again with other options or with changed sources.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::probe::{self, Mode};
use super::workshop::Workshop;
use crate::sandbox::{Ending, Job, Policy, Purpose, Runner, Sink, toolchains};
use crate::submission::sources::Language;
use crate::submission::step::{self, Compiler};
use crate::submission::{BUILD_DISK, BUILD_LIMITS, GUARD_GLOBALS, Launch, Program, SANITIZERS};
use crate::text::MIB;

const ASAN: &str = "symbolize=0:detect_leaks=0:print_legend=0:handle_abort=1:handle_sigill=1";
const UBSAN: &str = "symbolize=0:print_stacktrace=1";
const UNOPTIMISED_RUST: &[&str] = &["-g", "-Cdebug-assertions=no", "-Coverflow-checks=no"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    /// Just as the check built it, but that the compiler may warn.
    Plain,
    /// With symbols and unoptimised, for a debugger.
    Debug,
    /// As `Debug`, with the sanitizers and warnings.
    Sanitized,
    /// The same for a program whose files share a global by declaring it alike.
    SanitizedWithCommons,
    /// As `Debug`, with a probe.
    Probed,
    /// With a probe that only switches edits on.
    Switched,
    /// With symbols and a probe, for a fault of C that shows only when it is optimised.
    ProbedAsChecked,
}

pub struct Variant {
    pub program: Program,
    /// The copy of the submission.
    pub root: PathBuf,
    /// What the compiler said.
    pub log: String,
    pub is_built: bool,
    folder: TempDir,
}

impl Variant {
    /// `changes` are whole texts, by the index of their file.
    pub fn build(shop: &Workshop, flavour: Flavour, changes: &[(usize, String)]) -> Result<Self> {
        let launch = shop.way.launch(shop.program);
        let mut variant = Self::copy(shop, &shop.recipe.root, launch, &shop.program.policy)?;
        for (file, text) in changes {
            variant.write(shop, *file, text)?;
        }
        let mut steps = Vec::from_iter(shop.recipe.steps.iter().cloned());
        let (language, last) = (shop.code.language, steps.len().saturating_sub(1));
        for (index, step) in steps.iter_mut().enumerate() {
            set_options(step, language, flavour, index == last);
        }
        match flavour {
            Flavour::Probed | Flavour::Switched | Flavour::ProbedAsChecked => {
                variant.add_probe(shop, &mut steps)?
            }
            Flavour::Sanitized | Flavour::SanitizedWithCommons => {
                let environment = &mut variant.program.policy.environment;
                for (name, value) in [("ASAN_OPTIONS", ASAN), ("UBSAN_OPTIONS", UBSAN)] {
                    environment.retain(|(other, _)| other != name);
                    environment.push((name.into(), value.into()));
                }
                variant.program.launches[0].warm = None;
                variant.program.launches[0].is_sanitized = true;
                variant.program.launches[0].overhead += shop.checker.limits.memory;
            }
            Flavour::Debug if language == Language::Java => {
                variant.add_class("Start.java", probe::JDB_STARTER, &mut steps)?;
            }
            _ => {}
        }
        variant.run_steps(shop, steps, flavour)?;
        Ok(variant)
    }

    /// One for each thread, each with an order of its own.
    pub fn twins(&self, shop: &Workshop) -> Result<Vec<Self>> {
        let twin = |_| Self::copy(shop, &self.root, self.launch(), &self.program.policy);
        (0..shop.copies()).map(twin).collect()
    }

    fn copy(shop: &Workshop, root: &Path, launch: &Launch, policy: &Policy) -> Result<Self> {
        let folder = shop.checker.workspace.folder("hint-")?;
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
        let (old, new) = (original.to_string_lossy(), folder.path().to_string_lossy());
        let mut launch = launch.clone();
        // A script that starts a Python package lies in a folder of its own.
        let own_starter = folder.path().join("start.py");
        let starter = launch.argv.get(1).map(PathBuf::from).filter(|script| {
            shop.code.language == Language::Python && !script.starts_with(original)
        });
        if let Ok(text) = fs::read_to_string(&own_starter) {
            fs::write(&own_starter, text.replace(&*old, &new))?;
        }
        if let Some(starter) = &starter {
            fs::write(&own_starter, fs::read_to_string(starter)?.replace(&*old, &new))?;
        }
        for word in launch.words_mut() {
            if starter.as_deref() == Some(word.as_ref()) {
                *word = own_starter.clone().into();
            } else if let Some(text) = word.to_str() {
                *word = text.replace(&*old, &new).into();
            }
        }
        let mut policy = policy.clone();
        policy.environment.retain(|(name, _)| name != probe::ORDER);
        policy.environment.push((probe::ORDER.into(), folder.path().join("order").into()));
        policy.access.iter_mut().for_each(|access| access.allow(&folder));
        Ok(Self {
            program: Program::new(vec![launch], policy),
            root: folder.path().join(root.strip_prefix(original)?),
            log: String::new(),
            is_built: true,
            folder,
        })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn launch(&self) -> &Launch {
        &self.program.launches[0]
    }

    pub fn write(&self, shop: &Workshop, file: usize, text: &str) -> Result<()> {
        overwrite(&self.root.join(&shop.code.files[file].compiled), text)
    }

    /// For the runs from now on. The edit 0 is none.
    pub fn order(&self, mode: Mode, edit: usize, steps: usize) -> Result<()> {
        let order = format!("{} {edit} {steps}", char::from(mode as u8));
        overwrite(&self.folder().join("order"), &order)
    }

    fn add_class(&self, name: &str, source: &str, steps: &mut [Vec<OsString>]) -> Result<()> {
        steps.iter_mut().for_each(|step| step.push(Path::new("..").join(name).into()));
        Ok(fs::write(self.folder().join(name), source)?)
    }

    fn add_probe(&mut self, shop: &Workshop, steps: &mut Vec<Vec<OsString>>) -> Result<()> {
        let folder = self.folder().to_owned();
        match shop.code.language {
            Language::Python => {
                let script = PathBuf::from(&self.launch().argv[1]);
                let starter = script.with_file_name("tritree-probe.py");
                let words = self.program.launches[0].words_mut();
                words
                    .filter(|word| **word == script)
                    .for_each(|word| *word = starter.clone().into());
                let files = shop.code.files.iter().map(|file| self.root.join(&file.compiled));
                let within = |path: PathBuf| {
                    path.strip_prefix(&folder).map(|it| it.to_string_lossy().into_owned())
                };
                let paths: Vec<String> =
                    [script].into_iter().chain(files).map(within).collect::<Result<_, _>>()?;
                fs::write(folder.join("files"), paths.join("\0"))?;
                fs::write(starter, probe::PYTHON)?;
            }
            Language::Java => self.add_class("Probe.java", probe::JAVA, steps)?,
            language => {
                fs::write(folder.join("probe.c"), probe::C)?;
                fs::write(folder.join("probe.h"), probe::C_HEADER)?;
                let compiler = ["cc", "gcc", "clang"].iter().find_map(toolchains::which);
                let mut step = vec![compiler.context("`cc` is not on the PATH")?.into()];
                step.extend(["-c", "-w", "../probe.c", "-o", "../probe.o"].map(OsString::from));
                let (last, earlier) = steps.split_last_mut().context("nothing was built")?;
                if language == Language::Rust {
                    last.push("-Clink-arg=../probe.o".into());
                } else {
                    last.push("../probe.o".into());
                    earlier.iter_mut().for_each(|step| step.push("-include../probe.h".into()));
                }
                steps.insert(0, step);
            }
        }
        Ok(())
    }

    fn run_steps(
        &mut self,
        shop: &Workshop,
        steps: Vec<Vec<OsString>>,
        flavour: Flavour,
    ) -> Result<()> {
        let policy = Policy { disk: BUILD_DISK, ..self.program.policy.clone() };
        let (folder, mut runner) = (self.folder.path(), None);
        // A warm compiler pays from the second build on.
        let is_one_of_many = shop.site.many_submissions || shop.builds_many;
        let compiler = if is_one_of_many { Compiler::Warm } else { Compiler::Fresh };
        for step in steps {
            let job = Job {
                sink: Sink::Merged,
                keep: 2 * MIB,
                folder: Some(self.root.join(&shop.recipe.folder).into()),
                ..Job::plain(step, b"", BUILD_LIMITS)
            };
            let mut fresh = || {
                match &mut runner {
                    Some(runner) => runner,
                    none => none.insert(Runner::start(
                        shop.checker.workspace,
                        &policy,
                        Purpose::Build(folder),
                    )?),
                }
                .run(&job)
            };
            // A debugger looks for the sources in the folder that the symbols name.
            let outcome = match flavour {
                Flavour::Debug => fresh()?,
                _ => step::run(shop.site, &job, folder, compiler, fresh)?,
            };
            shop.budget.spend(outcome.seconds);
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

fn set_options(step: &mut Vec<OsString>, language: Language, flavour: Flavour, is_last: bool) {
    let options: &[&str] = match (language.family(), flavour) {
        (Language::C, Flavour::Plain) => {
            step.retain(|word| word != "-w");
            &["-Wformat"]
        }
        (_, Flavour::Plain) | (Language::Python, _) => &[],
        (Language::Java, _) => &["-g", "-Xmaxerrs", "5000"],
        (Language::Rust, _) => {
            step.retain(|word| word != "-O");
            // A panic then reaches the probe with its stack whole.
            step.extend((is_last && flavour != Flavour::Debug).then(|| "-Cpanic=abort".into()));
            UNOPTIMISED_RUST
        }
        (_, Flavour::ProbedAsChecked) => &["-g"],
        (_, Flavour::Sanitized | Flavour::SanitizedWithCommons) => {
            step.retain(|word| word != "-w");
            step.extend((flavour == Flavour::Sanitized).then(|| GUARD_GLOBALS.into()));
            &["-g", "-O0", "-Wall", "-Wextra", SANITIZERS]
        }
        (_, Flavour::Switched) => &["-O0"],
        _ => &["-g", "-O0"],
    };
    step.extend(options.iter().map(OsString::from));
}
