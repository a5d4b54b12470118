//! Namespaces, where the system allows them: own process numbers, no network, read-only mounts and
//! a scratch folder in memory. They are made once for each keeper.

use std::ffi::{CString, OsStr};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::mount::{MountFlags, MountPropagationFlags, mount, mount_bind, mount_change};
use rustix::process::{Pid, Resource, Signal, WaitOptions};

use super::super::processes::is_namespace_init;
use super::super::scratch::MAX_FILES;
use super::super::spawn::lower_limit;
use crate::sandbox::MAX_THREADS;
use crate::sandbox::protocol::Setup;

/// Above the watchdog's limit, so that the watchdog gets to name the fault.
const KERNEL_TASK_LIMIT: usize = 2 * MAX_THREADS;
const SHARED_MEMORY: &str = "/dev/shm";

fn unshare(flags: libc::c_int) -> bool {
    // SAFETY: takes no pointer, and the keeper has no other thread to share anything with.
    unsafe { libc::unshare(flags) == 0 }
}

/// Runs the closure in a copy of this process. Returns its exit status here, and None in the copy
/// if the closure returns.
fn in_child(work: impl FnOnce()) -> Option<u8> {
    // SAFETY: the keeper has one thread, so its copy is in a consistent state.
    match unsafe { libc::fork() } {
        0 => {
            work();
            None
        }
        pid => {
            let ended = Pid::from_raw(pid.max(0))
                .and_then(|pid| rustix::process::waitpid(Some(pid), WaitOptions::empty()).ok()?);
            Some(ended.and_then(|(_, status)| status.exit_status()).map_or(1, |code| code as u8))
        }
    }
}

fn enter() -> bool {
    let flags = libc::CLONE_NEWPID | libc::CLONE_NEWIPC;
    let (user, group) = (rustix::process::geteuid().as_raw(), rustix::process::getegid().as_raw());
    unshare(flags)
        || unshare(flags | libc::CLONE_NEWUSER)
            && fs::write("/proc/self/setgroups", "deny").is_ok()
            && fs::write("/proc/self/uid_map", format!("{user} {user} 1")).is_ok()
            && fs::write("/proc/self/gid_map", format!("{group} {group} 1")).is_ok()
            // From Linux 5.14 on this counts only the new namespace. It does nothing for root.
            && (!kernel_is_at_least([5, 14]) || lower_limit(Resource::Nproc, KERNEL_TASK_LIMIT as u64).is_ok())
}

/// Moves the keeper into a process namespace, as its first process: when that ends, the kernel
/// ends all the others. Returns that process's exit status in its parent; None means "go on".
pub fn isolate(setup: &Setup) -> Option<u8> {
    setup.grants.as_ref()?;
    // Some systems let us enter a user namespace but not finish it, and there is no way back out.
    let rehearsal =
        in_child(|| std::process::exit(i32::from(!(enter() && unshare(libc::CLONE_NEWNS)))));
    if rehearsal != Some(0) || !enter() {
        return None;
    }
    in_child(|| _ = rustix::process::set_parent_process_death_signal(Some(Signal::KILL)))
}

#[derive(Clone, Copy)]
pub struct Mounts {
    /// Whether `/proc` shows only this namespace.
    pub own_proc: bool,
}

/// None unless every step succeeds; the other layers then stand in.
pub fn mount_private(setup: &Setup) -> Option<Mounts> {
    (is_namespace_init() && unshare(libc::CLONE_NEWNS | libc::CLONE_NEWNET)).then_some(())?;
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC).ok()?;
    let plain = MountFlags::NOSUID | MountFlags::NODEV;
    let own_proc = mount("proc", "/proc", "proc", plain | MountFlags::NOEXEC, None).is_ok();
    // Before Linux 6.14 this file is the whole machine's. Reused numbers start from 300.
    if own_proc && kernel_is_at_least([6, 14]) {
        let _ = fs::write("/proc/sys/kernel/pid_max", (300 + KERNEL_TASK_LIMIT).to_string());
    }
    let _ = fs::write("/proc/self/oom_score_adj", "1000");
    if setup.is_build {
        mount_bind(&*setup.scratch, &*setup.scratch).ok()?;
    } else {
        let options =
            CString::new(format!("size={},nr_inodes={MAX_FILES},mode=700", setup.disk)).ok()?;
        mount("tmpfs", &*setup.scratch, "tmpfs", plain, &*options).ok()?;
    }
    set_read_only(OsStr::new("/"), true)?;
    set_read_only(&setup.scratch, false)?;
    share_memory_in_scratch(setup);
    Some(Mounts { own_proc })
}

/// Semaphores and shared memory are files in one folder. As the scratch folder, it is private,
/// bounded, and emptied after each job.
fn share_memory_in_scratch(setup: &Setup) {
    let needed = setup.grants.iter().flat_map(|grants| &grants.readable).chain([&setup.workspace]);
    if !needed.into_iter().any(|path| Path::new(path).starts_with(SHARED_MEMORY)) {
        let _ = mount_bind(&*setup.scratch, SHARED_MEMORY);
    }
}

fn set_read_only(path: &OsStr, read_only: bool) -> Option<()> {
    const READ_ONLY: u64 = 1;
    const RECURSIVE: libc::c_uint = 0x8000;
    let path = CString::new(path.as_bytes()).ok()?;
    // The kernel's `mount_attr`: what to set, what to clear, and two fields that we leave alone.
    let change: [u64; 4] = if read_only { [READ_ONLY, 0, 0, 0] } else { [0, READ_ONLY, 0, 0] };
    // SAFETY: both pointers are to live values, and the size is that of the second.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            RECURSIVE,
            change.as_ptr(),
            size_of_val(&change),
        )
    };
    (result == 0).then_some(())
}

fn kernel_is_at_least(wanted: [u32; 2]) -> bool {
    let system = rustix::system::uname();
    let release = system.release().to_string_lossy();
    let mut numbers =
        release.split(|c: char| !c.is_ascii_digit()).map(|part| part.parse().unwrap_or(0));
    [numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)] >= wanted
}
