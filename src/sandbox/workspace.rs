//! The one temporary folder that holds every build and scratch folder of this process.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

/// Names, by number, the user that root's programs run as where there is no Landlock.
const USER_VARIABLE: &str = "TRITREE_CHECK_USER";

pub struct Workspace {
    /// Canonical, as the sandbox compares paths.
    path: PathBuf,
    user: Option<u32>,
    _guard: TempDir,
}

/// No dot in the name: some programs split a path at its first dot.
fn new_folder(prefix: &str, parent: &Path, mode: u32) -> Result<TempDir> {
    let mode = std::os::unix::fs::PermissionsExt::from_mode(mode);
    let made = tempfile::Builder::new().prefix(prefix).permissions(mode).tempdir_in(parent);
    made.with_context(|| {
        format!("cannot make a scratch folder in {}; TMPDIR picks another", parent.display())
    })
}

impl Workspace {
    /// From here on, this process is also free of the caller's soft limits.
    pub fn new() -> Result<Self> {
        super::host::lift_soft_limits();
        let user = std::env::var(USER_VARIABLE).ok().map(|user| user.parse()).transpose();
        let user = user
            .with_context(|| format!("{USER_VARIABLE} must be a user's number, such as 65534"))?
            .filter(|_| rustix::process::geteuid().is_root());
        // That user has to get through to the folders that its keepers take over.
        let mode = if user.is_some() { 0o711 } else { 0o700 };
        let guard = new_folder("tritree-", &std::env::temp_dir(), mode)?;
        Ok(Self { path: guard.path().canonicalize()?, user, _guard: guard })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn user(&self) -> Option<u32> {
        self.user
    }

    /// A new, empty folder that goes when the result is dropped.
    pub fn folder(&self, prefix: &str) -> Result<TempDir> {
        new_folder(prefix, &self.path, 0o700)
    }
}
