//! The one temporary folder that holds every build and scratch folder of this process.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

pub struct Workspace {
    /// Canonical, as the sandbox compares paths.
    path: PathBuf,
    _guard: TempDir,
}

/// No dot in the name: some programs split a path at its first dot.
fn private_folder(prefix: &str, parent: &Path) -> Result<TempDir> {
    let mode = std::os::unix::fs::PermissionsExt::from_mode(0o700);
    let made = tempfile::Builder::new().prefix(prefix).permissions(mode).tempdir_in(parent);
    made.with_context(|| {
        format!("cannot make a scratch folder in {}; TMPDIR picks another", parent.display())
    })
}

impl Workspace {
    pub fn new() -> Result<Self> {
        let guard = private_folder("tritree-", &std::env::temp_dir())?;
        Ok(Self { path: guard.path().canonicalize()?, _guard: guard })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A new, empty folder that goes when the result is dropped.
    pub fn folder(&self, prefix: &str) -> Result<TempDir> {
        private_folder(prefix, &self.path)
    }
}
