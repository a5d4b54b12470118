//! The Landlock ruleset: what may be read, the scratch folder, and no reach beyond the job.

use std::ffi::OsStr;
use std::os::fd::OwnedFd;

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    Scope, path_beneath_rules,
};

use crate::sandbox::protocol::Grants;

/// The crate quietly leaves out what an older kernel lacks; [`version`] tells what that is.
const WANTED: ABI = ABI::V9;

/// The kernel's Landlock version, or 0.
pub fn version() -> i32 {
    const ASK_VERSION: libc::c_uint = 1;
    // SAFETY: with this flag the call reads no memory.
    let version =
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION) };
    version.max(0) as i32
}

/// None if the kernel has no Landlock.
pub fn ruleset(
    grants: &Grants,
    scratch: &OsStr,
    own_proc: bool,
) -> Result<Option<OwnedFd>, RulesetError> {
    let read = AccessFs::from_read(WANTED);
    let write = AccessFs::from_all(WANTED) & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    let ruleset = Ruleset::default()
        .handle_access(AccessFs::from_all(WANTED))?
        .handle_access(AccessNet::from_all(WANTED))?
        .scope(Scope::from_all(WANTED))?
        .create()?
        .add_rules(path_beneath_rules(&grants.readable, read))?
        .add_rules(path_beneath_rules(&grants.listable, AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(own_proc.then_some("/proc"), read))?
        .add_rules(path_beneath_rules([scratch, OsStr::new("/dev/null")], write))?;
    Ok(ruleset.into())
}
