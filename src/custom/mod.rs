//! A teacher's own commands as an assignment. They are trusted, so they run unconfined, but within limits.

mod shrink;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;

use crate::assignment::dice::Dice;
use crate::assignment::readings::Readings;
use crate::assignment::shrink::Shrinker;
use crate::assignment::{Answer, Assignment, Draft, Generator, Oracle};
use crate::sandbox::{
    Ending, Job, Limits, Outcome, Policy, Purpose, Runner, Workspace, toolchains,
};
use crate::text::{self, MIB};
use crate::{parallel, settings_file};

const LIMITS: Limits = Limits {
    cpu_seconds: 10.0,
    memory: 2048 * MIB as u64,
    output: 64 * MIB as u64,
    ..Limits::DEFAULT
};
/// The most that all generated inputs together may take.
const MAX_SUITE: usize = 1024 * MIB;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    name: String,
    reference: String,
    /// Without one, cases have to come from `--corpus` or `--input`.
    generator: Option<String>,
    validator: Option<String>,
}

pub struct Custom<'a> {
    definition: Definition,
    file: PathBuf,
    folder: PathBuf,
    workspace: &'a Workspace,
    jobs: usize,
    idle: Mutex<Vec<Runner>>,
    /// After one command has hung, the others are not waited for.
    hang: Mutex<Option<String>>,
    /// A hang on a shrunk input, which no generator would print, concerns just that input.
    is_shrinking: AtomicBool,
    readings: Readings,
}

impl<'a> Custom<'a> {
    pub fn load(file: &Path, workspace: &'a Workspace, jobs: usize) -> Result<Self> {
        let definition: Definition = settings_file::read(file)?;
        let file = std::path::absolute(file)?;
        let folder = file.parent().context("the assignment has no folder")?.canonicalize()?;
        let custom = Self {
            definition,
            file,
            folder,
            workspace,
            jobs,
            idle: Mutex::default(),
            hang: Mutex::default(),
            is_shrinking: AtomicBool::new(false),
            readings: Readings::default(),
        };
        for command in custom.commands() {
            custom.argv(command).with_context(|| format!("in {}", custom.file.display()))?;
        }
        if let Some(generator) = &custom.definition.generator {
            ensure!(
                generator.contains("{seed}"),
                "in {}: the generator needs {{seed}}, or all cases would be the same",
                custom.file.display()
            );
        }
        Ok(custom)
    }

    fn commands(&self) -> impl Iterator<Item = &String> {
        let Definition { reference, generator, validator, .. } = &self.definition;
        [reference].into_iter().chain(generator).chain(validator)
    }

    /// The file, its folder, and every file that a command names, unless that is an interpreter.
    pub fn secrets(&self) -> Vec<PathBuf> {
        let words = self.commands().flat_map(|command| shlex::split(command).unwrap_or_default());
        let words =
            words.flat_map(|word| [shlex::split(&word).unwrap_or_default(), vec![word]].concat());
        let places = words.flat_map(|word| {
            let installed = toolchains::which(&word)
                .filter(|path| !path.starts_with("/usr/bin") && !path.starts_with("/bin"));
            ["", ".class", ".java", ".c", ".cpp", ".rs"]
                .map(|ending| self.folder.join(word.clone() + ending))
                .into_iter()
                .chain(installed)
        });
        places
            .filter(|path| path.is_file() && !toolchains::is_tool(path))
            .chain([self.file.clone(), self.folder.clone()])
            .collect()
    }

    fn argv(&self, command: &str) -> Result<Vec<OsString>> {
        let words =
            shlex::split(command).with_context(|| format!("`{command}` has an unclosed quote"))?;
        let name = words.first().context("a command is empty")?;
        let program = match name.contains('/') {
            true => self.folder.join(name),
            false => toolchains::which(name).with_context(|| {
                format!("there is no `{name}` on the PATH; for a file beside it, write ./{name}")
            })?,
        };
        ensure!(
            program.exists(),
            "{name} does not exist in {}; does it have to be built first?",
            self.folder.display()
        );
        ensure!(
            toolchains::is_executable(&program),
            "{name} lacks its run bit; run `chmod +x {}`",
            program.display()
        );
        Ok([program.into()].into_iter().chain(words[1..].iter().map(OsString::from)).collect())
    }

    fn run(&self, role: &str, command: &str, input: &[u8]) -> Result<Outcome> {
        let poisoned = || anyhow!("a worker thread failed");
        if let Some(hang) = self
            .hang
            .lock()
            .map_err(|_| poisoned())?
            .as_ref()
            .filter(|_| !self.is_shrinking.load(Relaxed))
        {
            bail!("{hang}");
        }
        let idle = self.idle.lock().map_err(|_| poisoned())?.pop();
        let start = || {
            let mut environment: Vec<_> =
                std::env::vars_os().filter(|(name, _)| name != "PATH").collect();
            environment.push(("PATH".into(), std::env::join_paths(toolchains::search_path())?));
            Runner::start(
                self.workspace,
                &Policy { access: None, environment, disk: 16 * LIMITS.output },
                Purpose::Cases,
            )
        };
        let mut runner = idle.map_or_else(start, Ok)?;
        let outcome = runner.run(&Job {
            folder: Some(self.folder.clone().into()),
            ..Job::plain(self.argv(command)?, input, LIMITS)
        })?;
        self.idle.lock().map_err(|_| poisoned())?.push(runner);
        if matches!(outcome.ending, Ending::OutOfTime | Ending::Idle) {
            let hang = format!(
                "the assignment's {role} `{command}` did not end within {} s",
                LIMITS.cpu_seconds
            );
            bail!("{}", self.hang.lock().map_err(|_| poisoned())?.insert(hang));
        }
        Ok(outcome)
    }

    fn validate(&self, input: &[u8]) -> Result<bool> {
        let Some(validator) = &self.definition.validator else { return Ok(true) };
        Ok(matches!(self.run("validator", validator, input)?.ending, Ending::Exited(0 | 42)))
    }

    fn output(&self, role: &str, command: &str, input: &[u8]) -> Result<Vec<u8>> {
        let outcome = self.run(role, command, input)?;
        let how = match outcome.ending {
            Ending::Exited(0) => return Ok(outcome.output),
            Ending::Exited(status) => format!("exited with status {status}"),
            Ending::Signalled(signal) => format!("was ended by signal {signal}"),
            Ending::NotStarted(code) => {
                format!("could not be started: {}", std::io::Error::from_raw_os_error(code))
            }
            _ => "passed its limit of memory (2 GiB), output (64 MiB) or processes".into(),
        };
        let stderr = text::escape_invalid(&outcome.stderr);
        let last_words = stderr
            .lines()
            .next_back()
            .map(|line| format!(": {}", text::printable(line)))
            .unwrap_or_default();
        bail!("the assignment's {role} `{command}` {how}{last_words}")
    }
}

impl Oracle for Custom<'_> {
    fn readings(&self) -> &Readings {
        &self.readings
    }

    fn solve(&self, input: &[u8]) -> Result<Answer> {
        let mut output = self.output("reference", &self.definition.reference, input)?;
        // Otherwise a program that ends its last line would fail for the reference's omission.
        output.extend(output.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
        Ok(Answer { output, ..Answer::default() })
    }

    fn is_legal(&self, input: &[u8]) -> bool {
        self.validate(input).unwrap_or(false)
    }
}

impl Generator for Custom<'_> {
    fn generate(&self, seed: u64, count: usize) -> Result<Vec<Draft>> {
        let generator = self.definition.generator.as_ref().with_context(|| {
            format!("{} has no generator; give --corpus or --input", self.file.display())
        })?;
        // Consecutive numbers that fit the `int` of any language.
        let first = Dice::new(seed, 0).below(1 << 30);
        let total = AtomicUsize::new(0);
        let draft = |seed: &usize| {
            let command = generator.replace("{seed}", &seed.to_string());
            ensure!(
                total.load(Relaxed) <= MAX_SUITE,
                "the generated inputs take more than 1 GiB; ask for fewer --cases"
            );
            let input = text::normalize(&self.output("generator", &command, b"")?)?.into_owned();
            total.fetch_add(input.len(), Relaxed);
            ensure!(
                self.validate(&input)?,
                "the assignment's validator rejects what its generator `{command}` printed: {}",
                text::quote(&input)
            );
            Ok(Draft { aim: format!("seed-{seed}"), input })
        };
        parallel::map(&Vec::from_iter(first..first + count), self.jobs, draft).into_iter().collect()
    }

    fn default_cases(&self) -> usize {
        1000
    }

    fn shrink(&self, shrinker: &mut Shrinker) {
        self.is_shrinking.store(true, Relaxed);
        shrink::pass(shrinker);
    }

    fn shrink_obstacle(&self) -> Option<&'static str> {
        let why = "This is the smallest failing case, not a shrunk one: the assignment has no validator to say that a shrunk input is legal.";
        self.definition.validator.is_none().then_some(why)
    }

    fn fixed_cases(&self) -> usize {
        0
    }
}

impl Assignment for Custom<'_> {
    fn name(&self) -> &str {
        &self.definition.name
    }
}
