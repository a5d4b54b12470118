//! The keeper's descendants: waiting for them, and ending them all.

use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, IntoRawFd};
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::super::Ending;
use super::census::{Census, Usage};
use super::confine::Pass;

static WAKE_UP: AtomicI32 = AtomicI32::new(-1);

extern "C" fn on_child_exit(_: libc::c_int) {
    // SAFETY: `write` is safe in a signal handler. The pipe never closes, and is drained too often to fill.
    unsafe { libc::write(WAKE_UP.load(Ordering::Relaxed), [0u8].as_ptr().cast(), 1) };
}

/// Whether this process is the first of a process namespace, which only a keeper's own can be.
pub fn is_namespace_init() -> bool {
    std::process::id() == 1
}

pub fn never_block(file: impl AsFd) -> io::Result<()> {
    Ok(rustix::io::ioctl_fionbio(file, true)?)
}

pub struct Processes {
    census: Census,
    pass: Pass,
    exits: io::PipeReader,
    /// The job's first process, which leads the process group of all the others.
    leader: Option<libc::pid_t>,
    pub ending: Option<Ending>,
    /// Of the processes that have been waited for.
    pub finished: Usage,
}

impl Processes {
    pub fn new(pass: Pass) -> io::Result<Self> {
        let (exits, wake_up) = io::pipe()?;
        never_block(&wake_up)?;
        WAKE_UP.store(wake_up.into_raw_fd(), Ordering::Relaxed);
        // SAFETY: the handler makes one system call, and `signal` makes interrupted calls restart.
        unsafe { libc::signal(libc::SIGCHLD, on_child_exit as *const () as libc::sighandler_t) };
        Ok(Self {
            census: Census::new(),
            pass,
            exits,
            leader: None,
            ending: None,
            finished: Usage::default(),
        })
    }

    pub fn are_visible(&self) -> bool {
        self.census.is_possible()
    }

    pub fn adopt(&mut self, leader: libc::pid_t) {
        (self.leader, self.ending, self.finished) = (Some(leader), None, Usage::default());
    }

    pub fn count(&mut self) -> Usage {
        #[cfg(target_os = "macos")]
        if let Some(leader) = self.leader {
            return Usage { memory: super::macos::memory_of_group(leader), ..Usage::default() };
        }
        self.census.take()
    }

    pub fn number_alive(&mut self) -> usize {
        self.census.pids().len()
    }

    /// Waits until a file has data, a child ends or the time is up, and says which files have data.
    /// It fails if the checker is gone.
    pub fn wait<const N: usize>(
        &mut self,
        files: [BorrowedFd; N],
        most: Duration,
    ) -> io::Result<[bool; N]> {
        let mut watched: Vec<_> =
            files.iter().map(|file| PollFd::new(file, PollFlags::IN)).collect();
        watched.push(PollFd::new(&self.exits, PollFlags::IN));
        // The next job may be waiting there already, and must not wake us.
        watched.push(PollFd::from_borrowed_fd(rustix::stdio::stdin(), PollFlags::HUP));
        match poll(&mut watched, Timespec::try_from(most).ok().as_ref()) {
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let events: Vec<PollFlags> = watched.iter().map(PollFd::revents).collect();
        if events[N + 1].contains(PollFlags::HUP) {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        if !events[N].is_empty() {
            let _ = self.exits.read(&mut [0; 4096])?;
            self.reap();
        }
        Ok(std::array::from_fn(|index| !events[index].is_empty()))
    }

    /// Collects the children that have ended, and says whether any is left.
    fn reap(&mut self) -> bool {
        loop {
            let mut status = 0;
            // SAFETY: all zeros is a valid `rusage`, and both pointers are to live locals.
            let (pid, usage) = unsafe {
                let mut usage: libc::rusage = std::mem::zeroed();
                (libc::wait4(-1, &mut status, libc::WNOHANG, &mut usage), usage)
            };
            if pid <= 0 {
                return pid == 0;
            }
            let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
            let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
            self.finished.cpu_seconds += seconds(usage.ru_utime) + seconds(usage.ru_stime);
            self.finished.memory = self.finished.memory.max(usage.ru_maxrss as u64 * unit);
            if Some(pid) == self.leader {
                self.ending = Some(match libc::WIFSIGNALED(status) {
                    true => Ending::Signalled(libc::WTERMSIG(status)),
                    false => Ending::Exited(libc::WEXITSTATUS(status)),
                });
            }
        }
    }

    /// Orphans fall to the keeper, so it has descendants for as long as it has children.
    pub fn end_all(&mut self) {
        let mut group = self.leader;
        while self.reap() || !self.are_visible() && group.is_some() {
            if is_namespace_init() {
                self.pass.kill(-1);
            } else {
                // The group goes in one step, however fast it forks. Under seccomp none can leave it.
                group.take().into_iter().for_each(|leader| self.pass.kill(-leader));
                self.census.pids().into_iter().for_each(|pid| self.pass.kill(pid));
            }
            std::thread::sleep(Duration::from_micros(200));
        }
        self.leader = None;
    }
}
