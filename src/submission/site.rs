//! What all the submissions of one run share.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use super::listing::IsSecret;
use crate::assignment::Terms;
use crate::language::{self, installed};
use crate::sandbox::{Access, Limits, Policy, Workspace};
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
    pub terms: Terms,
    pub found: Found,
}

/// What a language looks up or builds once, when it is first needed.
#[derive(Default)]
pub struct Found {
    kept: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
    shared: RwLock<Vec<PathBuf>>,
}

impl Found {
    /// The one value of this type.
    pub fn get<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.iter().find_map(|it| it.clone().downcast().ok()).unwrap_or_else(|| {
            let new = Arc::<T>::default();
            kept.push(new.clone());
            new
        })
    }

    /// Lets every program from now on read this folder of ours.
    pub fn share(&self, folder: &Path) {
        self.shared.write().unwrap_or_else(PoisonError::into_inner).push(folder.into());
    }
}

impl Site<'_> {
    /// The policy for running a program whose own files are `own`.
    pub fn policy(&self, own: impl FnOnce(&mut Access)) -> Policy {
        let mut access = self.access.clone();
        if let Some(access) = &mut access {
            access.hide(self.workspace.path());
            let shared = self.found.shared.read().unwrap_or_else(PoisonError::into_inner);
            shared.iter().for_each(|folder| access.allow(folder));
            own(access);
        }
        let disk = (64 * MIB as u64).max(4 * self.limits.output);
        Policy { access, environment: installed::environment(), disk }
    }

    pub(super) fn prepare_for_wrappers(&self, policy: &mut Policy) {
        language::ALL.iter().for_each(|language| language.prepare_for_wrappers(policy, self));
    }
}
