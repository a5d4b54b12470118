//! Runs compilers in the sandbox.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{Launch, Site, warm};
use crate::sandbox::{Ending, Job, Limits, Policy, Purpose, Runner, Sink, toolchains};
use crate::text::{self, MIB};

const LIMITS: Limits = Limits {
    cpu_seconds: 30.0,
    memory: 1536 * MIB as u64,
    output: 4 * MIB as u64,
    ..Limits::DEFAULT
};
const DISK: u64 = 512 * MIB as u64;
const LOG_BYTES: usize = 16 << 10;

/// The ways to start the program, or the log of a build that failed through its own fault.
pub type Built = Result<Vec<Launch>, String>;

pub struct Builder<'a> {
    pub site: &'a Site<'a>,
    /// All that a build may write to.
    pub folder: &'a Path,
    runner: Option<Runner>,
    /// A build that passed a limit is not tried again in another way.
    breach: Option<String>,
}

/// The first of these programs that is installed.
pub fn tool(names: &[&str], needed_for: &str, package: &str) -> Result<PathBuf> {
    names.iter().find_map(toolchains::which).with_context(|| {
        format!("{needed_for} needs `{}`, which is not on the PATH; install {package}", names[0])
    })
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

impl<'a> Builder<'a> {
    pub fn new(site: &'a Site<'a>, folder: &'a Path) -> Self {
        Self { site, folder, runner: None, breach: None }
    }

    /// The inner error is the log.
    pub fn run(&mut self, argv: Vec<OsString>, within: &Path) -> Result<Result<(), String>> {
        if let Some(log) = &self.breach {
            return Ok(Err(log.clone()));
        }
        let runner = match &mut self.runner {
            Some(runner) => runner,
            empty => {
                let policy = Policy {
                    disk: DISK,
                    ..self.site.policy(|access| warm::allow(access, self.site))
                };
                empty.insert(Runner::start(
                    self.site.workspace,
                    &policy,
                    Purpose::Build(self.folder),
                )?)
            }
        };
        let job = Job {
            sink: Sink::Merged,
            keep: LOG_BYTES,
            folder: Some(within.into()),
            ..Job::plain(argv, b"", LIMITS)
        };
        let outcome = runner.run(&job)?;
        let log =
            text::escape_invalid(&outcome.output).replace(&format!("{}/", within.display()), "");
        let limit = match outcome.ending {
            Ending::Exited(0) => return Ok(Ok(())),
            Ending::Exited(_) | Ending::Signalled(_) => return Ok(Err(log)),
            Ending::NotStarted(code) => {
                bail!(
                    "cannot start {}: {}",
                    job.argv[0].display(),
                    std::io::Error::from_raw_os_error(code)
                )
            }
            Ending::OutOfTime | Ending::Idle => format!("{} s", LIMITS.cpu_seconds),
            Ending::OutOfMemory => format!("{} MiB of memory", LIMITS.memory / MIB as u64),
            _ => "output, files or processes".into(),
        };
        Ok(Err(self
            .breach
            .insert(format!("The build passed its limit of {limit} and was stopped.\n{log}"))
            .clone()))
    }

    /// Before a failed build counts against a student, the same tool has to build this file.
    pub fn vouch_for_tool(
        &mut self,
        mut argv: Vec<OsString>,
        name: &str,
        content: &str,
    ) -> Result<()> {
        let folder = self.site.workspace.folder("trial-")?;
        std::fs::write(folder.path().join(name), content)?;
        let tool = argv[0].clone();
        argv.push(name.into());
        if let Err(log) = Builder::new(self.site, folder.path()).run(argv, folder.path())? {
            bail!(
                "{} cannot build even an empty program here; if the sandbox hides part of it, add --allow-read PATH\n{log}",
                tool.display()
            );
        }
        Ok(())
    }
}
