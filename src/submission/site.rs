//! What all the submissions of one run share.

use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use tempfile::TempDir;

use super::listing::IsSecret;
use super::warm::compiler::Compiler;
use crate::sandbox::{Access, Limits, Policy, Workspace, toolchains};
use crate::text::MIB;

pub struct Site<'a> {
    pub workspace: &'a Workspace,
    /// What every submission may read; none with the sandbox off.
    pub access: Option<Access>,
    pub limits: Limits,
    pub warm: bool,
    /// Enough to repay speeding the compilers up.
    pub many_submissions: bool,
    /// Whether a build reads only the submission and the toolchain, so that it may be cached.
    pub keeps_builds: bool,
    pub is_secret: IsSecret<'a>,
    /// A folder with a subfolder of sources for each language, as a Kattis package's `include/`.
    pub overlay: Option<PathBuf>,
    pub found: Found,
}

/// Looked up or built once, when first needed.
#[derive(Default)]
pub struct Found {
    pub(super) python: OnceLock<Option<PathBuf>>,
    pub(super) java_worker: OnceLock<Option<TempDir>>,
    /// Those that no build is using.
    pub(super) compilers: Mutex<Vec<Compiler>>,
    /// Set once a JVM has been seen to start.
    pub(super) jvm_starts: OnceLock<()>,
}

impl Site<'_> {
    /// The policy for running a program whose own files are `own`.
    pub(super) fn policy(&self, own: impl FnOnce(&mut Access)) -> Policy {
        let mut access = self.access.clone();
        if let Some(access) = &mut access {
            access.hide(self.workspace.path());
            self.found
                .java_worker
                .get()
                .into_iter()
                .flatten()
                .for_each(|folder| access.allow(folder));
            own(access);
        }
        let disk = (64 * MIB as u64).max(4 * self.limits.output);
        Policy { access, environment: toolchains::environment(), disk }
    }
}
