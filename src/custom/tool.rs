//! One of a teacher's programs: a command, or sources that are built as a submission is. They are
//! trusted, so they run unconfined, but within limits.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use sha2::{Digest, Sha256};

use super::needs::{self, Reach};
use crate::assignment::Terms;
use crate::harness::{Command, Interactor, Stdio};
use crate::language::{self, Sign, installed};
use crate::sandbox::{self, Ending, Limits, Outcome, Policy, Workspace, toolchains};
use crate::submission::{
    self, Found, Launch, Order, Prepared, Program, Request, Running, Site, Start,
};
use crate::suite::stored;
use crate::text::{self, MIB, decimal, hex_digest, pattern};

pub const LIMITS: Limits = Limits {
    cpu_seconds: 10.0,
    memory: 2048 * MIB as u64,
    output: 64 * MIB as u64,
    ..Limits::DEFAULT
};
const STDERR_PART: usize = 4 * MIB;
/// A folder with more entries is not mirrored for each run.
const MOST_NEIGHBOURS: usize = 100;

pub struct Tool<'a> {
    /// As in "the assignment's reference `solution.c`".
    pub title: String,
    /// The file or folder to build; none for a command.
    pub source: Option<PathBuf>,
    pub is_sanitized: bool,
    /// Whether a sanitizer's report names lines, which is slow.
    pub names_lines: bool,
    /// For each run.
    pub cpu_seconds: f64,
    /// For a solution: those on which a submission is built.
    pub terms: Terms,
    /// Whether its executable is worth a place in the cache.
    pub is_kept: bool,
    /// A command's words, or the arguments for a source.
    words: Vec<String>,
    pub folder: PathBuf,
    pub workspace: &'a Workspace,
    /// They last as long as the process, since warm workers borrow them.
    built: OnceLock<Result<&'a Program, String>>,
    running: OnceLock<Running<'a>>,
    on_cases: OnceLock<Running<'a>>,
}

impl<'a> Tool<'a> {
    /// Paths in `value` count from `folder`. A script that is named as `./NAME` and may be run is a command.
    pub fn new(role: &str, value: &str, folder: &Path, workspace: &'a Workspace) -> Result<Self> {
        let words = match folder.join(value).exists() {
            true => vec![value.into()],
            false => {
                shlex::split(value).with_context(|| format!("`{value}` has an unclosed quote"))?
            }
        };
        let name = words.first().with_context(|| format!("the {role} is empty"))?;
        let path = folder.join(name);
        let is_command = name.contains('/') && toolchains::is_executable(&path);
        let is_source =
            language::of_code(&path).is_some() && !is_command || path.is_dir() && words.len() == 1;
        ensure!(
            !is_source || path.exists(),
            "the {role} {name} does not exist in {}",
            folder.display()
        );
        let tool = Self {
            title: format!("the assignment's {role} `{value}`"),
            words: words[usize::from(is_source)..].into(),
            source: is_source.then(|| path.components().collect()),
            is_sanitized: false,
            names_lines: false,
            cpu_seconds: LIMITS.cpu_seconds,
            terms: Terms::default(),
            is_kept: true,
            folder: folder.into(),
            workspace,
            built: OnceLock::new(),
            running: OnceLock::new(),
            on_cases: OnceLock::new(),
        };
        if !is_source {
            tool.command()?;
        }
        Ok(tool)
    }

    /// The files that it names, unless they are an interpreter.
    pub fn files(&self) -> Vec<PathBuf> {
        let words = self
            .words
            .iter()
            .flat_map(|word| [shlex::split(word).unwrap_or_default(), vec![word.clone()]].concat());
        let places = words.flat_map(|word| {
            let on_path = toolchains::which(&word)
                .filter(|path| !path.starts_with("/usr/bin") && !path.starts_with("/bin"));
            // A command may name a program that was built from such a file.
            let compiled = language::ALL.iter().map(|it| it.profile()).filter(|it| !it.is_script);
            let endings =
                compiled.flat_map(|it| it.programs.iter().map(|own| &own.0).chain(it.sources));
            let names = [word.clone()].into_iter().chain(endings.map(|it| format!("{word}.{it}")));
            Vec::from_iter(names.map(|name| self.folder.join(name)).chain(on_path))
        });
        places
            .filter(|path| path.is_file() && !installed::is_tool(path))
            .chain(self.source.clone())
            .collect()
    }

    pub fn needs(&self, reach: Reach) -> Vec<PathBuf> {
        let roots = match &self.source {
            Some(folder) if folder.is_dir() => {
                stored::list(folder).unwrap_or_default().iter().map(|it| folder.join(it)).collect()
            }
            Some(file) if reach == Reach::Possible => {
                [submission::with_mentioned_neighbours(file, &|_| false), self.files()].concat()
            }
            _ => self.source.iter().cloned().chain(self.files()).collect(),
        };
        needs::closure(roots, &self.folder, reach)
    }

    /// The files that it is made of and reads, with their bytes.
    pub fn sources(&self) -> Vec<(PathBuf, Vec<u8>)> {
        let read = |file: PathBuf| Some((text::read_file(&file, needs::LARGEST_FILE).ok()?, file));
        self.needs(Reach::Certain)
            .into_iter()
            .filter_map(read)
            .map(|(bytes, file)| (file, bytes))
            .collect()
    }

    /// Changes with any file that it may need.
    pub fn fingerprint(&self) -> String {
        let mut hasher =
            Sha256::new_with_prefix(format!("{:?}", (env!("CARGO_PKG_VERSION"), &self.words)));
        hasher.update(super::terms::fingerprint(&self.terms));
        for file in self.needs(Reach::Possible) {
            let length = file.metadata().map_or(0, |found| found.len());
            hasher.update(format!("{:?} {length}", file.file_name()));
            hasher.update(text::read_file(&file, needs::LARGEST_FILE).unwrap_or_default());
        }
        hex_digest(hasher)
    }

    /// What lies beside it, which it may open by any name.
    pub fn neighbours(&self) -> Vec<PathBuf> {
        let home =
            self.source.as_deref().and_then(|it| if it.is_dir() { Some(it) } else { it.parent() });
        let homes = [&*self.folder].into_iter().chain(home.filter(|it| *it != self.folder));
        homes.flat_map(needs::entries).collect()
    }

    pub fn program(&self) -> Result<&'a Program> {
        let built = self.built.get_or_init(|| self.prepare().map_err(|error| format!("{error:#}")));
        built.clone().map_err(|cause| anyhow!("{} {cause}", self.title))
    }

    fn prepare(&self) -> Result<&'a Program> {
        let mut program = match &self.source {
            Some(source) => self.build(source)?,
            None => {
                let launch = Launch {
                    description: self.title.clone(),
                    argv: self.command()?,
                    ..Launch::default()
                };
                Program::new(
                    vec![launch],
                    Policy { environment: installed::environment(), ..Policy::default() },
                )
            }
        };
        // It is trusted with the teacher's variables, but its answers must not follow the locale.
        let Policy { environment, disk, .. } = &mut program.policy;
        let is_free = |(name, _): &(OsString, OsString)| {
            !name.as_encoded_bytes().starts_with(b"LC_")
                && environment.iter().all(|it| it.0 != *name)
        };
        let own = Vec::from_iter(std::env::vars_os().filter(is_free));
        environment.extend(own);
        *disk = 16 * LIMITS.output;
        Ok(Box::leak(Box::new(program)))
    }

    fn build(&self, source: &Path) -> Result<Program> {
        let site = Box::leak(Box::new(Site {
            workspace: self.workspace,
            access: None,
            limits: LIMITS,
            warm: true,
            keeps_builds: self.is_kept,
            many_submissions: false,
            is_secret: &|_| false,
            terms: self.terms.clone(),
            found: Found::default(),
        }));
        let sanitize = Some(self.is_sanitized);
        let request = Request {
            path: Some(source.into()),
            sanitize,
            tracks_leaks: self.terms.leaks,
            ..Request::default()
        };
        let mut program = match submission::prepare(&request, site).context("cannot be built")? {
            Prepared::Ready(Program { failed_build: Some(log), .. })
            | Prepared::BuildFailed { log, .. } => {
                bail!("does not build:\n{}", Vec::from_iter(log.lines().take(20)).join("\n"))
            }
            Prepared::Nothing(why) => bail!("cannot be built: {why}"),
            Prepared::Ready(program) => program,
        };
        let home = if source.is_dir() { source } else { source.parent().unwrap_or(source) };
        if !self.names_lines {
            submission::silence_lines(&mut program);
        }
        if self.terms.provided.is_none() {
            run_in_place(&mut program.launches[0], site, home);
        }
        Ok(program)
    }

    /// For about `jobs` threads. `has_files` says that it gets a case's files in its working folder.
    pub fn running(&self, jobs: usize, has_files: bool) -> Result<Running<'a>> {
        let mut running = Running::new(self.program()?, self.workspace, LIMITS, jobs);
        running.stderr_part = STDERR_PART;
        let mut neighbours = self.neighbours();
        // What an earlier run by hand has left there must not be written through a link.
        let outputs = self.terms.command.as_ref().map_or(&[][..], |it| &it.outputs);
        neighbours.retain(|it| !sandbox::may_hold_output(outputs, it));
        // Links to its neighbours keep the files that one run makes away from the next.
        let needs_own_folder = self.source.is_none()
            || neighbours.len() > MOST_NEIGHBOURS
            || needs::looks_upward(&self.needs(Reach::Certain));
        match needs_own_folder && !has_files && running.neighbours.is_empty() {
            true => running.folder = Some(self.folder.clone()),
            false => running.neighbours.extend(neighbours.into_iter().map(Into::into)),
        }
        Ok(running)
    }

    /// Those that the assignment gives it.
    pub fn arguments(&self) -> Vec<OsString> {
        self.words.iter().skip(usize::from(self.source.is_none())).map(Into::into).collect()
    }

    fn command(&self) -> Result<Vec<OsString>> {
        let name = &self.words[0];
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
        Ok(vec![program.into()])
    }

    /// A fresh run. `change` gets its arguments before it starts.
    pub fn run(&self, input: &[u8], change: impl FnOnce(&mut Vec<OsString>)) -> Result<Outcome> {
        let running = match self.running.get() {
            Some(running) => running,
            None => self.running(1, false).map(|made| self.running.get_or_init(|| made))?,
        };
        let (mut arguments, cpu_seconds) = (self.arguments(), self.cpu_seconds);
        change(&mut arguments);
        let order =
            Order { input, keep: usize::MAX, start: Start::Plain, seconds: Some(cpu_seconds) };
        Ok(running.run_with(&order, &arguments)?.0)
    }

    /// A fresh run with the case's arguments, files and input.
    pub fn run_on_case(&self, case: &[u8], interactor: Option<&dyn Interactor>) -> Result<Outcome> {
        if !crate::bundle::is_bundle(case) && interactor.is_none() {
            return self.run(case, |_| {});
        }
        let running = match self.on_cases.get() {
            Some(running) => running,
            None => {
                let mut running = self.running(1, true)?;
                running.choose(
                    0,
                    Arc::new(Command { stdio: Stdio::STREAMS, line: Default::default() }),
                );
                self.on_cases.get_or_init(|| running)
            }
        };
        let order = Order {
            input: case,
            keep: usize::MAX,
            start: Start::Plain,
            seconds: Some(self.cpu_seconds),
        };
        Ok(running.run_against(interactor, &order, &self.arguments())?.0)
    }

    /// A copy of it in a folder of its own, with another text for one of its sources.
    pub fn edited(&self, file: &Path, text: &[u8]) -> Result<Self> {
        let source = self.source.as_deref().context("a command has no sources")?;
        let (home, copy) =
            (source.parent().unwrap_or(source), self.workspace.folder("edited-")?.keep());
        for (own, bytes) in self.sources() {
            if let Ok(name) = own.strip_prefix(home) {
                crate::folder::write_file(
                    &copy.join(name),
                    if own == file { text } else { &bytes },
                )?;
            }
        }
        let name = source.strip_prefix(home)?;
        let words = self.words.clone();
        let tool = Self::new("reference", &name.to_string_lossy(), &copy, self.workspace)?;
        // A script may look for its data beside itself.
        for neighbour in needs::entries(home).into_iter().take(MOST_NEIGHBOURS) {
            let _ =
                std::os::unix::fs::symlink(&neighbour, copy.join(neighbour.strip_prefix(home)?));
        }
        let (title, folder, terms) = (self.title.clone(), self.folder.clone(), self.terms.clone());
        Ok(Self { words, title, folder, terms, ..tool })
    }

    /// Says how a run ended that should not have, with the program's last words.
    pub fn failure(&self, outcome: &Outcome) -> anyhow::Error {
        let how = match outcome.ending {
            Ending::Exited(status) => format!("exited with status {status}"),
            Ending::Signalled(signal) => format!("was ended by signal {signal}"),
            Ending::OutOfTime | Ending::Idle => {
                format!("did not end within {} s", decimal(self.cpu_seconds))
            }
            Ending::Deadlock => {
                "and the interactor wait for each other; does each flush its output?".into()
            }
            _ => "passed its limit of memory (2 GiB), output (64 MiB) or processes".into(),
        };
        let stderr = text::escape_invalid(&outcome.stderr);
        let own = || stderr.lines().filter(|line| !line.starts_with("rule "));
        let telling = own().find(|line| {
            ["runtime error:", "SUMMARY:", ": memory-leak"].iter().any(|it| line.contains(it))
        });
        let ours = pattern!(r"\(?/\S*/build-\w+/(?:submission/|out/\S*)");
        let headline = Sign::Headline.lines(&stderr).last().and_then(|at| stderr.lines().nth(at));
        let last_words =
            telling.or(headline).or(own().next_back()).map(|line| ours.replace_all(line, ""));
        let last_words = last_words.map(|line| format!(": {}", text::printable(line.trim_end())));
        anyhow!("{} {how}{}", self.title, last_words.unwrap_or_default())
    }
}

/// Has a script run from where it lies, and not from its copy, since it may look around itself.
fn run_in_place(launch: &mut Launch, site: &Site, home: &Path) {
    let Some(recipe) = &launch.recipe else { return };
    let is_unchanged = |file: &PathBuf| {
        std::fs::read(recipe.root.join(file)).ok() == std::fs::read(home.join(file)).ok()
    };
    let in_place = recipe.maker.launch_in_place(site, home);
    if let Some(in_place) = in_place.filter(|_| recipe.sources.iter().all(is_unchanged)) {
        *launch = launch.started_as(in_place);
    }
}
