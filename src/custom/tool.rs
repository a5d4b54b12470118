//! One of a teacher's programs: a command, or sources that are built as a submission is. They are
//! trusted, so they run unconfined, but within limits.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, anyhow, bail, ensure};
use sha2::{Digest, Sha256};

use crate::sandbox::{
    Ending, Job, Limits, Outcome, Policy, Purpose, Runner, Workspace, toolchains,
};
use crate::submission::sources::Language;
use crate::submission::{self, Found, Prepared, Program, Request, Site};
use crate::suite::stored;
use crate::text::hex_digest;
use crate::text::{self, MIB};

pub const LIMITS: Limits = Limits {
    cpu_seconds: 10.0,
    memory: 2048 * MIB as u64,
    output: 64 * MIB as u64,
    ..Limits::DEFAULT
};
pub const STDERR_PART: usize = 4 * MIB;

pub struct Tool<'a> {
    /// As in "the assignment's reference `solution.c`".
    pub title: String,
    /// The file or folder to build; none for a command.
    pub source: Option<PathBuf>,
    /// A command that builds it in another way than the usual.
    pub build: Option<String>,
    /// See [`Site::overlay`].
    pub overlay: Option<PathBuf>,
    /// Whether its executable is worth a place in the cache.
    pub is_kept: bool,
    /// A command's words, or the arguments for a source.
    words: Vec<String>,
    folder: PathBuf,
    pub workspace: &'a Workspace,
    /// They last as long as the process, since warm workers borrow them.
    built: OnceLock<Result<&'a Program, String>>,
    idle: Mutex<Vec<Runner>>,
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
            Language::of(&path).is_some() && !is_command || path.is_dir() && words.len() == 1;
        ensure!(
            !is_source || path.exists(),
            "the {role} {name} does not exist in {}",
            folder.display()
        );
        let tool = Self {
            title: format!("the assignment's {role} `{value}`"),
            words: words[usize::from(is_source)..].into(),
            source: is_source.then(|| path.components().collect()),
            build: None,
            overlay: None,
            is_kept: true,
            folder: folder.into(),
            workspace,
            built: OnceLock::new(),
            idle: Mutex::default(),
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
            let installed = toolchains::which(&word)
                .filter(|path| !path.starts_with("/usr/bin") && !path.starts_with("/bin"));
            let endings = ["", ".class", ".java", ".c", ".cpp", ".rs"];
            endings
                .map(|ending| self.folder.join(word.clone() + ending))
                .into_iter()
                .chain(installed)
        });
        places
            .filter(|path| path.is_file() && !toolchains::is_tool(path))
            .chain(self.source.clone())
            .collect()
    }

    /// The source files that may go into it, with their bytes. Those beside a single file may be included.
    pub fn sources(&self) -> Vec<(PathBuf, Vec<u8>)> {
        let files = match &self.source {
            Some(folder) if folder.is_dir() => {
                stored::list(folder).unwrap_or_default().iter().map(|it| folder.join(it)).collect()
            }
            Some(file) => submission::with_mentioned_neighbours(file, &|_| false),
            None => self.files(),
        };
        files
            .into_iter()
            .filter_map(|file| text::read_file(&file, 16 * MIB).ok().map(|bytes| (file, bytes)))
            .collect()
    }

    pub fn fingerprint(&self) -> String {
        let mut hasher = Sha256::new_with_prefix(format!(
            "{:?}",
            (env!("CARGO_PKG_VERSION"), &self.words, &self.build)
        ));
        for (file, bytes) in self.sources() {
            hasher.update(format!("{:?} {}", file.file_name(), bytes.len()));
            hasher.update(bytes);
        }
        hex_digest(hasher)
    }

    /// The built sources.
    pub fn program(&self) -> Result<&'a Program> {
        let built = self.built.get_or_init(|| self.prepare().map_err(|error| format!("{error:#}")));
        built.clone().map_err(|cause| anyhow!("{} {cause}", self.title))
    }

    fn prepare(&self) -> Result<&'a Program> {
        let site = Box::leak(Box::new(Site {
            workspace: self.workspace,
            access: None,
            limits: LIMITS,
            warm: true,
            keeps_builds: self.is_kept,
            many_submissions: false,
            is_secret: &|_| false,
            overlay: self.overlay.clone(),
            found: Found::default(),
        }));
        let request =
            Request { path: self.source.clone(), build: self.build.clone(), ..Request::default() };
        let program = match submission::prepare(&request, site).context("cannot be built")? {
            Prepared::Ready(Program { failed_build: Some(log), .. })
            | Prepared::BuildFailed { log, .. } => {
                bail!("does not build:\n{}", Vec::from_iter(log.lines().take(20)).join("\n"))
            }
            Prepared::Nothing(why) => bail!("cannot be built: {why}"),
            Prepared::Ready(program) => program,
        };
        Ok(Box::leak(Box::new(program)))
    }

    fn command(&self) -> Result<Vec<OsString>> {
        let (name, arguments) = (&self.words[0], self.words[1..].iter().map(OsString::from));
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
        Ok([program.into()].into_iter().chain(arguments).collect())
    }

    /// A fresh run in the assignment's folder. `change` gets the job before it starts.
    pub fn run(&self, input: &[u8], change: impl FnOnce(&mut Job)) -> Result<Outcome> {
        let argv = match self.source {
            Some(_) => self.program()?.launches[0]
                .argv
                .iter()
                .cloned()
                .chain(self.words.iter().map(OsString::from))
                .collect(),
            None => self.command()?,
        };
        let mut job = Job {
            folder: Some(self.folder.clone().into()),
            stderr_part: STDERR_PART,
            ..Job::plain(argv, input, LIMITS)
        };
        change(&mut job);
        let start = || {
            let mut environment =
                Vec::from_iter(std::env::vars_os().filter(|(name, _)| name != "PATH"));
            environment.push(("PATH".into(), std::env::join_paths(toolchains::search_path())?));
            Runner::start(
                self.workspace,
                &Policy { access: None, environment, disk: 16 * LIMITS.output },
                Purpose::Cases,
            )
        };
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let waiting = idle().pop();
        let mut runner = waiting.map_or_else(start, Ok)?;
        let outcome = runner.run(&job);
        idle().push(runner);
        outcome
    }

    /// Says how a run ended that should not have, with the program's last words.
    pub fn failure(&self, outcome: &Outcome) -> anyhow::Error {
        let how = match outcome.ending {
            Ending::Exited(status) => format!("exited with status {status}"),
            Ending::Signalled(signal) => format!("was ended by signal {signal}"),
            Ending::OutOfTime | Ending::Idle => {
                format!("did not end within {} s", LIMITS.cpu_seconds)
            }
            Ending::NotStarted(code) => {
                format!("could not be started: {}", std::io::Error::from_raw_os_error(code))
            }
            _ => "passed its limit of memory (2 GiB), output (64 MiB) or processes".into(),
        };
        let stderr = text::escape_invalid(&outcome.stderr);
        let own = || stderr.lines().filter(|line| !line.starts_with("rule "));
        let telling = own().find(|line| {
            ["runtime error:", "SUMMARY:", "Exception in"].iter().any(|it| line.contains(it))
        });
        let last_words =
            telling.or(own().next_back()).map(|line| format!(": {}", text::printable(line)));
        anyhow!("{} {how}{}", self.title, last_words.unwrap_or_default())
    }
}
