//! What this machine withholds from a job: the caller's resource limits, disk space, and files on
//! a Windows drive. A run that fails for want of these says nothing about the program.

use std::path::Path;

use rustix::fs::Mode;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit, umask};

use super::{Limits, MAX_THREADS};

const KIB: u64 = 1 << 10;
/// Beside a program's own memory: libraries, and what an allocator reserves without using it.
const SPARE_ADDRESSES: u64 = 256 << 20;

/// Raises each soft limit that the caller may have lowered, for this process and so for its keepers.
pub(super) fn lift_soft_limits() {
    use Resource::{As, Cpu, Data, Fsize, Nofile, Nproc};
    for resource in [As, Cpu, Data, Fsize, Nofile, Nproc] {
        let maximum = getrlimit(resource).maximum;
        // macOS refuses an unlimited number of open files.
        let current = if resource == Nofile {
            Some(maximum.unwrap_or(u64::MAX).min(10_240))
        } else {
            maximum
        };
        let _ = setrlimit(resource, Rlimit { current, maximum });
    }
    // A mask may hide our files from others, but not from ourselves.
    umask(umask(Mode::RWXG | Mode::RWXO) - Mode::RWXU);
    // SAFETY: sets a disposition, not a handler. A write past a hard limit is then an error that we can report.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

/// `unit` is the one that `ulimit` counts in.
fn too_low(resource: Resource, flag: char, what: &str, needed: u64, unit: u64) -> Option<String> {
    let limit = getrlimit(resource).maximum.filter(|&limit| limit < needed)?;
    Some(format!(
        "the hard limit on {what} is too low: `ulimit -H{flag}` is {}, and {} are needed; start the checker from a shell without that limit",
        limit / unit,
        needed / unit
    ))
}

/// A hard limit that can make any run fail, in any way.
pub(super) fn low_limit(limits: &Limits, disk: u64) -> Option<String> {
    let addresses = limits.memory + limits.stack + SPARE_ADDRESSES;
    [
        (Resource::As, 'v', "virtual memory", addresses, KIB),
        (Resource::Data, 'd', "data", addresses, KIB),
        (Resource::Fsize, 'f', "file size", disk, KIB),
        (Resource::Cpu, 't', "CPU time", limits.cpu_seconds.ceil() as u64 + 1, 1),
        (Resource::Nofile, 'n', "open files", 256, 1),
        (Resource::Nproc, 'u', "processes", MAX_THREADS as u64, 1),
    ]
    .into_iter()
    .find_map(|(resource, flag, what, needed, unit)| too_low(resource, flag, what, needed, unit))
}

pub(super) fn low_stack(limits: &Limits) -> Option<String> {
    too_low(Resource::Stack, 's', "the stack", limits.stack, KIB)
        .map(|reason| reason + ", or lower --stack-limit")
}

/// Runtimes and sanitizers reserve far more addresses than they use, so no such limit is safe.
pub(super) fn bounded_addresses() -> Option<String> {
    let limits = [(Resource::As, 'v'), (Resource::Data, 'd')];
    let (_, flag) =
        limits.into_iter().find(|(resource, _)| getrlimit(*resource).maximum.is_some())?;
    Some(format!(
        "memory was refused under the hard limit `ulimit -H{flag}`; start the checker from a shell without that limit"
    ))
}

/// Whether the folder's file system has no room for this many bytes, or for a few more files.
pub(super) fn lacks_room(folder: &Path, bytes: u64) -> bool {
    rustix::fs::statvfs(folder).is_ok_and(|disk| {
        disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < bytes
            || disk.f_files > 0 && disk.f_favail < 16
    })
}

/// WSL mounts Windows drives with 9p, on which Landlock may deny what it was told to allow.
pub fn is_on_windows_drive(path: &Path) -> bool {
    const V9FS_MAGIC: i128 = 0x0102_1997;
    rustix::fs::statfs(path).is_ok_and(|found| i128::from(found.f_type) == V9FS_MAGIC)
}
