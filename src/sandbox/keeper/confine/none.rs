//! The plain Unix path, for systems other than Linux: limits and a process group, no confinement.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::sandbox::Protection;
use crate::sandbox::protocol::Setup;

pub fn isolate(_: &Setup) -> Option<u8> {
    None
}

pub struct Confinement {
    pub protection: Protection,
    pub pass: Pass,
}

impl Confinement {
    pub fn new(_: &Setup) -> io::Result<Self> {
        Ok(Self { protection: Protection::default(), pass: Pass })
    }

    pub fn enter(&self, _takes_orphans: bool) -> Option<()> {
        rustix::process::setpgid(None, None).ok()
    }
}

#[derive(Clone, Copy)]
pub struct Pass;

impl Pass {
    pub fn kill(self, pid: libc::pid_t) {
        // SAFETY: takes no pointer; the caller names only the keeper's descendants.
        unsafe { libc::kill(pid, libc::SIGKILL) };
    }

    pub fn make_private(self, folder: &Path) {
        let _ = fs::set_permissions(folder, fs::Permissions::from_mode(0o700));
    }

    pub fn changeable_file_in_memory(self) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn file_in_memory(self, _: &[u8]) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
