//! The checker's end of a keeper.

use std::io::BufReader;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use super::protocol::{self, Reply, Setup};
use super::{Job, Outcome, Policy, Protection, Workspace, keeper};

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// Each job starts in an empty scratch folder.
    Cases,
    /// Jobs work in this folder, and what they leave there stays.
    Build(&'a Path),
}

pub struct Runner {
    keeper: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
    scratch: PathBuf,
    protection: Protection,
    _own_folder: Option<TempDir>,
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
        };
        let mut keeper = Command::new(super::own_executable()?)
            .arg0(keeper::NAME)
            .arg(keeper::FLAG)
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot start the sandbox")?;
        let (requests, replies) =
            keeper.stdin.take().zip(keeper.stdout.take()).context("the sandbox has no pipes")?;
        let (replies, protection) = (BufReader::new(replies), Protection::default());
        let mut runner =
            Self { keeper, requests, replies, scratch, protection, _own_folder: own_folder };
        runner.protection = runner
            .ask(&setup)
            .context("cannot set the sandbox up; `--sandbox off` runs without it")?;
        Ok(runner)
    }

    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    pub fn protection(&self) -> Protection {
        self.protection
    }

    /// An error is a failure of the sandbox. All that the program does wrong is in the outcome.
    pub fn run(&mut self, job: &Job) -> Result<Outcome> {
        self.ask(&Some(job)).context("the sandbox failed")
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &impl serde::Serialize) -> Result<T> {
        let reply: Reply<T> = protocol::send(&mut self.requests, request)
            .and_then(|()| protocol::receive(&mut self.replies, &mut Vec::new()))
            .map_err(|_| anyhow!("its helper process ended unexpectedly"))?;
        reply.map_err(anyhow::Error::msg)
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        let _ = protocol::send(&mut self.requests, &None::<Job>);
        let _ = self.keeper.wait();
    }
}
