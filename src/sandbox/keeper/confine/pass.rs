//! The keeper's way through its own seccomp filter.
//!
//! Children inherit the filter, since installing one costs more than a whole case. The few calls
//! that the keeper needs and they must not make are let through if a spare argument holds a random
//! number. A child cannot learn it: `exec` clears its memory and registers, and it cannot inspect us.

use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::fd::FromRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::Path;

use rustix::fs::SealFlags;

#[derive(Clone, Copy)]
pub struct Pass(pub(super) u64);

impl Pass {
    /// The sixth, which none of these calls uses.
    pub(super) const ARGUMENT: u8 = 5;

    pub(super) fn draw() -> Self {
        Self(rand::random())
    }

    /// # Safety
    /// The arguments must be valid for the system call.
    unsafe fn call(self, number: libc::c_long, [a, b, c]: [isize; 3]) -> libc::c_long {
        // SAFETY: the caller's promise.
        unsafe { libc::syscall(number, a, b, c, 0isize, 0isize, self.0) }
    }

    pub(super) fn start_process_group(self) -> Option<()> {
        // SAFETY: takes no pointer.
        (unsafe { self.call(libc::SYS_setpgid, [0; 3]) } == 0).then_some(())
    }

    pub fn kill(self, pid: libc::pid_t) {
        // SAFETY: takes no pointer; the caller names only the keeper's descendants.
        unsafe { self.call(libc::SYS_kill, [pid as isize, libc::SIGKILL as isize, 0]) };
    }

    pub fn make_private(self, folder: &Path) {
        if let Ok(path) = CString::new(folder.as_os_str().as_bytes()) {
            // SAFETY: the path is a live C string.
            unsafe {
                self.call(
                    libc::SYS_fchmodat,
                    [libc::AT_FDCWD as isize, path.as_ptr() as isize, 0o700],
                )
            };
        }
    }

    fn memory_file(self, flags: libc::c_uint) -> io::Result<File> {
        let flags = (libc::MFD_CLOEXEC | flags) as isize;
        // SAFETY: the name is a static C string, and a descriptor that comes back is new and ours.
        match unsafe { self.call(libc::SYS_memfd_create, [c"stream".as_ptr() as isize, flags, 0]) }
        {
            fd @ 0.. => Ok(unsafe { File::from_raw_fd(fd as i32) }),
            _ => Err(io::Error::last_os_error()),
        }
    }

    pub fn changeable_file_in_memory(self) -> io::Result<File> {
        self.memory_file(0)
    }

    /// A file in memory that nobody can change.
    pub fn file_in_memory(self, content: &[u8]) -> io::Result<File> {
        let file = self.memory_file(libc::MFD_ALLOW_SEALING)?;
        file.write_all_at(content, 0)?;
        rustix::fs::fcntl_add_seals(&file, SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK)?;
        Ok(file)
    }
}
