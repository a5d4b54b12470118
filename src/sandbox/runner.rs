//! The checker's end of a keeper.

use std::borrow::Cow;
use std::io::{self, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail};
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use super::protocol::{self, Reply, Report, Request, Setup};
use super::{Ending, Job, Outcome, Policy, Protection, Sink, Workspace, host, keeper};

/// How often a job is started before a kill from outside is given up on.
pub(super) const TRIES: usize = 3;
pub(super) const GONE: &str = "the sandbox failed: its helper process ended unexpectedly";
/// With less than this free, a failure may be for want of space.
const LEAST_ROOM: u64 = 16 << 20;
#[rustfmt::skip]
const REFUSED_MEMORY: &[&str] = &[
    "Cannot allocate memory", "insufficient memory", "Could not reserve", "Could not allocate", "failed to allocate",
    "out of memory", "unable to create native thread", "can't start new thread", "Resource temporarily unavailable",
];

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// Each job starts in an empty scratch folder.
    Cases,
    /// Jobs work in this folder, and what they leave there stays.
    Build(&'a Path),
}

pub struct Runner {
    pub(super) keeper: Connection,
    setup: Setup,
    scratch: PathBuf,
    _own_folder: Option<TempDir>,
}

pub(super) struct Connection {
    process: Child,
    pub requests: ChildStdin,
    pub replies: BufReader<ChildStdout>,
    protection: Protection,
}

impl Runner {
    pub fn start(workspace: &Workspace, policy: &Policy, purpose: Purpose) -> Result<Self> {
        let (scratch, own_folder) = match purpose {
            Purpose::Build(folder) => (folder.to_owned(), None),
            Purpose::Cases => {
                workspace.folder("case-").map(|made| (made.path().to_owned(), Some(made)))?
            }
        };
        let setup = Setup {
            workspace: workspace.path().into(),
            scratch: scratch.clone().into(),
            is_build: own_folder.is_none(),
            disk: policy.disk,
            environment: policy.environment.clone(),
            grants: policy.access.as_ref().map(|access| access.grants()),
            user: workspace.user(),
        };
        Ok(Self { keeper: Connection::open(&setup)?, setup, scratch, _own_folder: own_folder })
    }

    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    pub fn protection(&self) -> Protection {
        self.keeper.protection
    }

    /// An error is a failure of the sandbox or the machine. All that the program does wrong is in
    /// the outcome. A job is run again if something outside kills it or its keeper.
    pub fn run(&mut self, job: &Job) -> Result<Outcome> {
        let mut tries = 0;
        loop {
            tries += 1;
            match self.keeper.ask(&Request::Run(Cow::Borrowed(job))) {
                Err(_) if tries < TRIES => self.reconnect()?,
                Ok(Report::Ended(Err(error))) => bail!("the sandbox failed: {error}"),
                Err(_) | Ok(Report::Output(_) | Report::EndOfOutput | Report::Rests { .. }) => {
                    bail!(GONE)
                }
                Ok(Report::Ended(Ok(outcome))) => match stopped_by(&outcome) {
                    Some(signal) if tries < TRIES => tracing::info!(signal, "a run was killed"),
                    Some(libc::SIGKILL) => bail!(
                        "the program was killed {TRIES} times in a row, not by the checker; the machine may be out of memory"
                    ),
                    // A gentler signal that comes every time is the program's own.
                    _ => return Ok(outcome),
                },
            }
        }
    }

    pub(super) fn reconnect(&mut self) -> Result<()> {
        // A keeper that is in the middle of a job may be waiting to be heard.
        self.keeper.ask_to_stop();
        self.keeper = Connection::open(&self.setup)?;
        Ok(())
    }

    /// An error says how this machine may have made the job fail, if it did fail.
    pub fn rule_out_host(&self, job: &Job, outcome: &Outcome) -> Result<()> {
        let log = if job.sink == Sink::Merged { &outcome.output } else { &outcome.stderr };
        let log = String::from_utf8_lossy(log);
        let overflowed = matches!(outcome.ending, Ending::Signalled(libc::SIGSEGV | libc::SIGBUS))
            || outcome.ending == Ending::Exited(128 + libc::SIGSEGV)
            || ["Segmentation fault", "stack overflow", "stack-overflow"]
                .iter()
                .any(|sign| log.contains(sign));
        let refused = REFUSED_MEMORY.iter().any(|sign| log.contains(sign));
        let reason = host::low_limit(&job.limits, self.setup.disk)
            .or_else(|| host::low_stack(&job.limits).filter(|_| overflowed))
            .or_else(|| host::bounded_addresses().filter(|_| refused))
            .or_else(|| self.full_disk())
            .or_else(|| self.denied_on_windows_drive(&log))
            .or_else(|| self.denied_cooperation(&log));
        reason.map_or(Ok(()), |reason| bail!(reason))
    }

    fn full_disk(&self) -> Option<String> {
        let in_memory = self.protection().namespaces && !self.setup.is_build;
        let folder = Path::new(&self.setup.workspace).parent()?;
        (!in_memory && host::lacks_room(folder, LEAST_ROOM)).then(|| {
            format!("{} is full, or nearly; make room, or set TMPDIR to another", folder.display())
        })
    }

    /// A program's processes may share memory and sockets only where those can be made private.
    fn denied_cooperation(&self, log: &str) -> Option<String> {
        let says = |signs: &[&str]| signs.iter().any(|sign| log.contains(sign));
        let lack = match self.protection() {
            _ if self.setup.grants.is_none() => return None,
            _ if !says(&["Permission denied", "not permitted", "Read-only file"]) => return None,
            it if !it.namespaces && says(&["SemLock", "sem_open", "shm_open", "/dev/shm"]) => {
                "shared memory, which needs user namespaces"
            }
            it if !it.has_own_sockets() && says(&["multiprocessing/forkserver", "SyncManager"]) => {
                "local sockets, which need user namespaces and version 9 of Landlock"
            }
            _ => return None,
        };
        Some(format!("the sandbox cannot give a program its own {lack}; add `--sandbox off`"))
    }

    fn denied_on_windows_drive(&self, log: &str) -> Option<String> {
        let grants = self.setup.grants.as_ref().filter(|_| log.contains("Permission denied"))?;
        let path =
            grants.readable.iter().map(Path::new).find(|path| host::is_on_windows_drive(path))?;
        Some(format!(
            "the sandbox cannot open {}, which is on a Windows drive; copy it to your home in WSL, or add `--sandbox off`",
            path.display()
        ))
    }
}

/// The signal, if the job or a child of its shell was ended by one that people and kernels send.
pub(super) fn stopped_by(outcome: &Outcome) -> Option<i32> {
    let shell_says = |word: &str| {
        // Bash puts the word between a process number and the command; dash, on a line of its own.
        let stderr = String::from_utf8_lossy(&outcome.stderr);
        stderr.lines().any(|line| line == word || line.contains(&format!(" {word}   ")))
    };
    match outcome.ending {
        Ending::Signalled(
            signal @ (libc::SIGKILL | libc::SIGTERM | libc::SIGINT | libc::SIGHUP),
        ) => Some(signal),
        Ending::Exited(137) if shell_says("Killed") => Some(libc::SIGKILL),
        Ending::Exited(137 | 143) => Some(libc::SIGTERM),
        Ending::Exited(_) if shell_says("Killed") || shell_says("Terminated") => {
            Some(libc::SIGTERM)
        }
        _ => None,
    }
}

impl Connection {
    fn open(setup: &Setup) -> Result<Self> {
        let mut process = Command::new(super::own_executable()?)
            .arg0(keeper::NAME)
            .arg(keeper::FLAG)
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot start the sandbox")?;
        let (requests, replies) =
            process.stdin.take().zip(process.stdout.take()).context("the sandbox has no pipes")?;
        let (replies, protection) = (BufReader::new(replies), Protection::default());
        let mut this = Self { process, requests, replies, protection };
        this.protection = this
            .ask::<Reply<Protection>>(setup)
            .unwrap_or_else(|_| Err("its helper process ended unexpectedly".into()))
            .map_err(anyhow::Error::msg)
            .context("cannot set the sandbox up; `--sandbox off` runs without it")?;
        Ok(this)
    }

    /// An error is a keeper that is gone.
    fn ask<T: DeserializeOwned>(&mut self, request: &impl serde::Serialize) -> io::Result<T> {
        protocol::send(&mut self.requests, request)?;
        protocol::receive(&mut self.replies, &mut Vec::new())
    }

    /// Returns once the keeper has ended.
    fn ask_to_stop(&mut self) {
        let Self { requests, replies, .. } = self;
        std::thread::scope(|scope| {
            scope.spawn(|| io::copy(replies, &mut io::sink()));
            let _ = protocol::send(requests, &Request::Cue(protocol::Cue::Stop));
            let _ = protocol::send(requests, &Request::Quit);
        });
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let _ = protocol::send(&mut self.requests, &Request::Quit);
        let _ = self.process.wait();
    }
}
