//! Runs compilers in the sandbox, and tells a student's build error from the machine's doing.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use tempfile::TempDir;

use super::flavour::{self, Options};
use super::listing;
use super::program::Launch;
use super::site::Site;
use super::step::{self, Compiler};
use crate::language::Sign;
use crate::sandbox::{Ending, Job, Limits, Outcome, Policy, Purpose, Runner, Sink, toolchains};
use crate::text::{self, MIB};

/// Where compilers leave their work, seen from the staged submission.
pub const OUT: &str = "../out";

pub const LIMITS: Limits = Limits {
    cpu_seconds: 30.0,
    memory: 1536 * MIB as u64,
    output: 4 * MIB as u64,
    stack: 32 * MIB as u64,
    strict_exit: false,
};
/// For all the steps of a submission together.
const TOTAL_SECONDS: f64 = 120.0;
/// What is left of that once a step has run out of time: enough for another candidate, if it is ordinary.
const SECONDS_AFTER_A_STOP: f64 = 8.0;
pub const DISK: u64 = 512 * MIB as u64;
const LOG_BYTES: usize = 16 << 10;

/// A build that failed through its own fault.
#[derive(Debug, Clone)]
pub struct Failure {
    pub log: String,
    /// Whether it passed a limit, so that trying it in another way would only cost as much again.
    pub was_stopped: bool,
}

impl From<String> for Failure {
    fn from(log: String) -> Self {
        Self { log, was_stopped: false }
    }
}

/// The ways to start what was built from one entry point.
pub type Built = Result<Vec<Launch>, Failure>;

/// A compiler or interpreter that is not installed.
#[derive(Debug)]
pub struct MissingTool(pub String);

impl fmt::Display for MissingTool {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// The first of these programs that is installed.
pub fn tool(names: &[&str], needed_for: &str, package: &str) -> Result<PathBuf> {
    match names.iter().find_map(toolchains::which) {
        Some(tool) => Ok(tool),
        None => bail!(MissingTool(format!(
            "{needed_for} needs `{}`, which is not on the PATH; install {package}",
            names[0]
        ))),
    }
}

pub fn words<S: AsRef<OsStr>>(words: impl IntoIterator<Item = S>) -> Vec<OsString> {
    words.into_iter().map(|word| word.as_ref().to_owned()).collect()
}

/// A relative path that no compiler can take for an option or a file of options.
pub fn argument(path: &Path) -> PathBuf {
    if path.to_string_lossy().starts_with(['-', '@']) {
        Path::new(".").join(path)
    } else {
        path.into()
    }
}

pub struct Builder<'a> {
    pub site: &'a Site<'a>,
    /// For every call of a C or C++ compiler.
    pub options: Options,
    /// Whether a build with the sanitizers reports memory that is never freed.
    pub tracks_leaks: bool,
    /// Whether there may have been such a call.
    pub has_built_c: bool,
    /// A folder that comes first on the `PATH`.
    stand_ins: Option<TempDir>,
    pub may_be_warm: bool,
    /// With the one folder that it may write to.
    runner: Option<(PathBuf, Runner)>,
    folders: Vec<TempDir>,
    seconds_left: f64,
    /// Tools that have built an empty program.
    vouched: Vec<OsString>,
    outputs: usize,
}

impl<'a> Builder<'a> {
    pub fn new(site: &'a Site<'a>) -> Self {
        let (folders, vouched) = Default::default();
        Self {
            site,
            options: &[],
            tracks_leaks: false,
            has_built_c: false,
            stand_ins: None,
            may_be_warm: site.many_submissions,
            runner: None,
            folders,
            seconds_left: TOTAL_SECONDS,
            vouched,
            outputs: 0,
        }
    }

    /// A step may write only to the one of these folders that it runs in. Once a student's own
    /// command has run in one, we write nothing more there: it could lead us through a link.
    pub fn new_folder(&mut self) -> Result<PathBuf> {
        let folder = self.site.workspace.folder("build-")?;
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755))?;
        fs::create_dir(folder.path().join("out"))?;
        let path = folder.path().to_owned();
        self.folders.push(folder);
        Ok(path)
    }

    /// Gets ready for a build of C or C++ that calls the compilers by itself.
    pub fn intercept_compilers(&mut self) -> Result<()> {
        self.has_built_c = true;
        if !self.options.is_empty() && self.stand_ins.is_none() {
            let folder = self.site.workspace.folder("compilers-")?;
            fs::set_permissions(&folder, fs::Permissions::from_mode(0o755))?;
            flavour::write_stand_ins(folder.path(), self)?;
            (self.stand_ins, self.runner) = (Some(folder), None);
        }
        Ok(())
    }

    pub fn into_folders(self) -> Vec<TempDir> {
        self.folders
    }

    /// A path below [`OUT`] that no other step uses.
    pub fn output(&mut self, name: &str) -> PathBuf {
        self.outputs += 1;
        Path::new(OUT).join(format!("{}-{name}", self.outputs))
    }

    /// Runs one step. The outer error is ours or the machine's.
    pub fn run(&mut self, argv: &[OsString], within: &Path) -> Result<Result<(), Failure>> {
        self.step(argv, within, Self::attempt)
    }

    /// As `run`, for a compiler, whose work depends on its files alone and need not be done twice.
    pub fn compile(&mut self, argv: &[OsString], within: &Path) -> Result<Result<(), Failure>> {
        self.step(argv, within, |this, job, within| {
            let compiler =
                if this.may_be_warm { Compiler::WarmUnlessItFails } else { Compiler::Fresh };
            step::run(this.site, job, &this.folder_of(within), compiler, || {
                this.attempt(job, within)
            })
        })
    }

    fn step(
        &mut self,
        argv: &[OsString],
        within: &Path,
        attempt: fn(&mut Self, &Job, &Path) -> Result<Outcome>,
    ) -> Result<Result<(), Failure>> {
        if self.seconds_left <= 0.0 {
            let log = "The builds before this one used up the time for building.\n".into();
            return Ok(Err(Failure { log, was_stopped: true }));
        }
        let cpu_seconds = LIMITS.cpu_seconds.min(self.seconds_left).ceil();
        let job = Job {
            sink: Sink::Merged,
            keep: LOG_BYTES,
            folder: Some(within.into()),
            ..Job::plain(argv.to_vec(), b"", Limits { cpu_seconds, ..LIMITS })
        };
        let mut outcome = attempt(self, &job, within)?;
        if self.machine_sign(&outcome).is_some() {
            outcome = attempt(self, &job, within)?;
        }
        let log =
            text::escape_invalid(&outcome.output).replace(&format!("{}/", within.display()), "");
        if let Some(sign) = self.machine_sign(&outcome) {
            bail!(
                "{} failed twice through no fault of the sources ({sign})\n{log}",
                argv[0].display()
            );
        }
        let limit = match outcome.ending {
            Ending::Exited(0) => return Ok(Ok(())),
            Ending::Exited(_) | Ending::Signalled(_) if !outcome.filled_scratch => {
                return Ok(Err(log.into()));
            }
            Ending::NotStarted(code) => {
                bail!(
                    "cannot start {}: {}",
                    argv[0].display(),
                    std::io::Error::from_raw_os_error(code)
                )
            }
            Ending::OutOfTime | Ending::Idle => {
                self.seconds_left = self.seconds_left.min(SECONDS_AFTER_A_STOP);
                format!("{cpu_seconds} s")
            }
            Ending::OutOfMemory => format!("{} MiB of memory", LIMITS.memory / MIB as u64),
            Ending::TooMuchOutput => format!("{} MiB of messages", LIMITS.output / MIB as u64),
            Ending::TooManyProcesses => "processes and threads".into(),
            _ => format!("{} MiB of files", DISK / MIB as u64),
        };
        // What the tools say of being stopped would only hide the cause.
        let said = log.split_inclusive('\n').filter(|line| !line.contains("Killed"));
        let log = format!(
            "The build passed its limit of {limit} and was stopped.\n{}",
            String::from_iter(said)
        );
        Ok(Err(Failure { log, was_stopped: true }))
    }

    fn folder_of(&self, within: &Path) -> PathBuf {
        let own = self.folders.iter().map(TempDir::path).find(|folder| within.starts_with(folder));
        own.unwrap_or(within).into()
    }

    fn attempt(&mut self, job: &Job, within: &Path) -> Result<Outcome> {
        let folder = &*self.folder_of(within);
        let runner = match &mut self.runner {
            Some((known, runner)) if known == folder => runner,
            other => {
                let stand_ins = self.stand_ins.as_ref().map(TempDir::path);
                let policy =
                    self.site.policy(|access| stand_ins.iter().for_each(|it| access.allow(it)));
                let mut policy = Policy { disk: DISK, ..policy };
                let path =
                    stand_ins.map(PathBuf::from).into_iter().chain(toolchains::search_path());
                policy.environment.retain(|(name, _)| name != "PATH");
                policy.environment.push(("PATH".into(), std::env::join_paths(path)?));
                let runner = Runner::start(self.site.workspace, &policy, Purpose::Build(folder))?;
                &mut other.insert((folder.into(), runner)).1
            }
        };
        let outcome = runner.run(job)?;
        self.seconds_left -= outcome.seconds;
        if outcome.ending != Ending::Exited(0) {
            runner.rule_out_host(job, &outcome)?;
        }
        Ok(outcome)
    }

    /// Compilers quote their sources, so words that the submission itself holds are no sign.
    fn machine_sign(&self, outcome: &Outcome) -> Option<String> {
        matches!(outcome.ending, Ending::Exited(1..) | Ending::Signalled(_)).then_some(())?;
        let is_quoted = |sign: &str| {
            let files = self
                .folders
                .first()
                .and_then(|folder| listing::walk(folder.path(), &|_| false).ok());
            let texts = files.into_iter().flatten().flat_map(|file| text::read_file(&file, MIB));
            texts.flat_map(String::from_utf8).any(|text| text.contains(sign))
        };
        let log = String::from_utf8_lossy(&outcome.output);
        let mut signs = Sign::BuildStopped.matches(&log).map(|it| it.as_str());
        signs.find(|sign| !is_quoted(sign)).map(String::from)
    }

    /// Tries each way in turn, and returns the first that works, or else the first failure.
    pub fn first_that_works<T>(
        &mut self,
        ways: impl IntoIterator<Item = T>,
        call: impl Fn(&T) -> Result<Vec<OsString>>,
        within: &Path,
    ) -> Result<Result<T, Failure>> {
        let mut first = None;
        for way in ways {
            match self.compile(&call(&way)?, within)? {
                Ok(()) => return Ok(Ok(way)),
                Err(failure) if failure.was_stopped => return Ok(Err(first.unwrap_or(failure))),
                Err(failure) => _ = first.get_or_insert(failure),
            }
        }
        Ok(Err(first.unwrap_or_else(|| String::new().into())))
    }

    /// Before a failed build counts against a student, the same tool has to build this file.
    pub fn vouch_for_tool(&mut self, call: &[OsString], name: &str, content: &str) -> Result<()> {
        if self.vouched.contains(&call[0]) {
            return Ok(());
        }
        let mut trial = Builder::new(self.site);
        let folder = trial.new_folder()?;
        fs::write(folder.join(name), content)?;
        if let Err(Failure { log, .. }) = trial.run(&[call, &[name.into()]].concat(), &folder)? {
            bail!(
                "{} cannot build even an empty program here; if the sandbox hides part of it, add --allow-read PATH\n{log}",
                call[0].display()
            );
        }
        self.vouched.push(call[0].clone());
        Ok(())
    }
}
