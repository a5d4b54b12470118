//! Confinement on Linux. All that can be is done once, in the keeper; each child then only starts
//! a process group and applies a Landlock ruleset that is ready made.

mod files;
mod namespaces;
mod pass;
mod syscalls;
mod user;

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};

use rustix::process::{DumpableBehavior, Signal};
use rustix::thread::{CapabilitiesSecureBits, CapabilitySet, CapabilitySets};

use crate::sandbox::Protection;
use crate::sandbox::protocol::Setup;
pub use namespaces::isolate;
pub use pass::Pass;

pub struct Confinement {
    pub protection: Protection,
    pub pass: Pass,
    ruleset: Option<OwnedFd>,
}

impl Confinement {
    pub fn new(setup: &Setup) -> io::Result<Self> {
        // Orphans, even after `setsid`, become our children, where we can find them.
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        let mut this =
            Self { protection: Protection::default(), pass: Pass::draw(), ruleset: None };
        let Some(grants) = &setup.grants else { return Ok(this) };

        let mounts = namespaces::mount_private(setup);
        this.protection.namespaces = mounts.is_some();
        // If memory runs out before the watchdog looks, the kernel should pick from among us.
        let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
        let own_proc = mounts.is_some_and(|mounts| mounts.own_proc);
        this.ruleset =
            files::ruleset(grants, &setup.scratch, own_proc).map_err(io::Error::other)?;
        this.protection.landlock = if this.ruleset.is_some() { files::version() } else { 0 };

        if let Some(user) = setup.user.filter(|_| this.ruleset.is_none()) {
            user::become_user(user, setup)?;
        }
        rustix::process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
        rustix::thread::set_no_new_privs(true)?;
        disarm_root()?;
        this.protection.seccomp =
            syscalls::install(this.pass, &this.protection, setup.is_build).is_ok();
        Ok(this)
    }

    /// Runs in the child, between `vfork` and `exec`.
    pub fn enter(&self, takes_orphans: bool) -> Option<()> {
        if takes_orphans {
            rustix::process::set_child_subreaper(Some(rustix::process::Pid::INIT)).ok()?;
        }
        self.pass.start_process_group()?;
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL)).ok()?;
        let Some(ruleset) = &self.ruleset else { return Some(()) };
        // SAFETY: takes an open descriptor and no pointer. The crate's own call would consume the ruleset.
        (unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) } == 0)
            .then_some(())
    }
}

/// Leaves root's children one capability: to read whatever Landlock allows them, whoever owns it.
fn disarm_root() -> io::Result<()> {
    if !rustix::process::geteuid().is_root() {
        return Ok(());
    }
    let held = rustix::thread::capabilities(None)?.permitted;
    let readers = [CapabilitySet::DAC_READ_SEARCH, CapabilitySet::DAC_OVERRIDE];
    let reader =
        readers.into_iter().find(|&one| held.contains(one)).unwrap_or(CapabilitySet::empty());
    let no_root = CapabilitiesSecureBits::NO_ROOT | CapabilitiesSecureBits::NO_ROOT_LOCKED;
    // If root stays special, `no_new_privs` still keeps a child from having more than we keep.
    let kept =
        if rustix::thread::set_capabilities_secure_bits(no_root).is_ok() { held } else { reader };
    rustix::thread::set_capabilities(
        None,
        CapabilitySets { effective: kept, permitted: kept, inheritable: reader },
    )?;
    let _ = rustix::thread::configure_capability_in_ambient_set(reader, true);
    Ok(())
}
