//! Starts a program at the cost of a bare `vfork`.

use std::ffi::{CStr, CString, OsStr, OsString};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::os::unix::ffi::OsStrExt;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::super::protocol::Setup;
use super::confine::Confinement;

const MAX_OPEN_FILES: u64 = 4096;

pub struct Spawner {
    pub confinement: Confinement,
    environment: Vec<CString>,
    scratch: OsString,
    pub disk: u64,
}

pub struct Launch<'a> {
    pub argv: &'a [OsString],
    pub folder: Option<&'a OsStr>,
    /// They become descriptors 0, 1, 2 and so on.
    pub files: &'a [BorrowedFd<'a>],
    /// A backstop for the watchdog.
    pub cpu_seconds: Option<u64>,
    pub stack: u64,
    /// For the environment, as `NAME=value`.
    pub variable: Option<&'a CStr>,
    /// Whether its descendants' orphans become its own children, and not ours.
    pub takes_orphans: bool,
}

/// All that the child needs, prepared beforehand: it shares our memory and must not allocate.
struct Child<'a> {
    argv: Vec<*const libc::c_char>,
    environment: Vec<*const libc::c_char>,
    folder: CString,
    files: Vec<RawFd>,
    limits: [(Resource, Option<u64>); 2],
    stack: Rlimit,
    takes_orphans: bool,
    confinement: &'a Confinement,
    failure: Option<Failure>,
}

#[derive(Clone, Copy)]
enum Failure {
    Setup(i32),
    Exec(i32),
}

pub fn close_inherited_files() {
    let listed = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let open: Vec<RawFd> =
        listed.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for fd in open.into_iter().filter(|&fd| fd > 2) {
        // SAFETY: this runs before the keeper opens anything, so no value owns the descriptor.
        unsafe { libc::close(fd) };
    }
}

/// What `nohup`, a shell's `trap` or its `umask` set for the checker must not reach a program.
pub fn forget_inherited_state() {
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
    for signal in (1..32).filter(|&signal| signal != libc::SIGPIPE) {
        // SAFETY: sets the default disposition, which runs none of our code.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
}

/// Stray memory then holds the same in every run, and older sanitizers start where the kernel
/// spreads addresses widely. A container may refuse it.
pub fn fix_addresses() {
    // SAFETY: takes no pointer, and bears only on the programs that this process starts.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::personality(libc::ADDR_NO_RANDOMIZE as libc::c_ulong)
    };
}

/// The hard limit stays, as some programs raise their own stack and fail if they cannot.
fn stack_limit(wanted: u64) -> Rlimit {
    let maximum = getrlimit(Resource::Stack).maximum;
    Rlimit { current: Some(maximum.map_or(wanted, |most| most.min(wanted))), maximum }
}

/// Lowers a limit for good. A limit that is lower already stays.
pub fn lower_limit(resource: Resource, value: u64) -> rustix::io::Result<()> {
    let value = Some(getrlimit(resource).maximum.map_or(value, |most| most.min(value)));
    setrlimit(resource, Rlimit { current: value, maximum: value })
}

fn c_string(text: &OsStr) -> io::Result<CString> {
    Ok(CString::new(text.as_bytes())?)
}

fn pointers(strings: &[CString]) -> Vec<*const libc::c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
}

fn errno() -> i32 {
    io::Error::last_os_error().raw_os_error().unwrap_or(0)
}

impl Spawner {
    pub fn new(setup: &Setup, confinement: Confinement) -> io::Result<Self> {
        lower_limit(Resource::Core, 0)?;
        lower_limit(Resource::Nofile, MAX_OPEN_FILES)?;
        let own = ["HOME", "TMPDIR"].map(|name| (OsString::from(name), setup.scratch.clone()));
        let unset =
            own.iter().filter(|(name, _)| setup.environment.iter().all(|(set, _)| set != name));
        let assignment = |(name, value): &(OsString, OsString)| {
            c_string(&[&**name, value].join(OsStr::new("=")))
        };
        let environment =
            setup.environment.iter().chain(unset).map(assignment).collect::<io::Result<_>>()?;
        Ok(Self { confinement, environment, scratch: setup.scratch.clone(), disk: setup.disk })
    }

    /// The outer error is ours. The inner one is the error number of a program that cannot be executed.
    pub fn spawn(&self, launch: &Launch) -> io::Result<Result<libc::pid_t, i32>> {
        let argv = launch.argv.iter().map(|word| c_string(word)).collect::<io::Result<Vec<_>>>()?;
        // No `dup2` may overwrite a file that a later one needs.
        let clear =
            |file: &BorrowedFd| rustix::io::fcntl_dupfd_cloexec(file, launch.files.len() as RawFd);
        let files = launch.files.iter().map(clear).collect::<Result<Vec<_>, _>>()?;
        let mut child = Child {
            argv: pointers(&argv),
            environment: (launch.variable.map(CStr::as_ptr).into_iter())
                .chain(pointers(&self.environment))
                .collect(),
            folder: c_string(launch.folder.unwrap_or(&self.scratch))?,
            files: files.iter().map(AsRawFd::as_raw_fd).collect(),
            takes_orphans: launch.takes_orphans,
            limits: [(Resource::Fsize, Some(self.disk)), (Resource::Cpu, launch.cpu_seconds)],
            stack: stack_limit(launch.stack),
            confinement: &self.confinement,
            failure: None,
        };
        let pid = start(&mut child)?;
        match child.failure {
            None => Ok(Ok(pid)),
            Some(Failure::Exec(code)) if ![libc::EAGAIN, libc::ENOMEM].contains(&code) => {
                Ok(Err(code))
            }
            Some(Failure::Setup(code) | Failure::Exec(code)) => {
                Err(io::Error::from_raw_os_error(code))
            }
        }
    }
}

impl Child<'_> {
    fn exec(&mut self) -> ! {
        self.failure = Some(match self.prepare() {
            None => Failure::Setup(errno()),
            Some(()) => {
                // SAFETY: both lists end in a null pointer, and their strings outlive this call.
                unsafe {
                    libc::execve(self.argv[0], self.argv.as_ptr(), self.environment.as_ptr())
                };
                Failure::Exec(errno())
            }
        });
        // SAFETY: `_exit` runs no destructor, so it leaves the shared memory alone.
        unsafe { libc::_exit(127) }
    }

    fn prepare(&self) -> Option<()> {
        self.confinement.enter(self.takes_orphans)?;
        for (resource, value) in self.limits {
            value.map_or(Ok(()), |value| lower_limit(resource, value)).ok()?;
        }
        setrlimit(Resource::Stack, self.stack).ok()?;
        // SAFETY: plain system calls on the child's own descriptor table, folder and signal
        // dispositions.
        unsafe {
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            for (target, &source) in (0..).zip(&self.files) {
                (libc::dup2(source, target) >= 0).then_some(())?;
            }
            (libc::chdir(self.folder.as_ptr()) == 0).then_some(())
        }
    }
}

#[cfg(target_os = "linux")]
fn start(child: &mut Child) -> io::Result<libc::pid_t> {
    extern "C" fn entry(child: *mut libc::c_void) -> libc::c_int {
        // SAFETY: `start` passes its exclusive reference, and is suspended until we exec or exit.
        unsafe { &mut *child.cast::<Child>() }.exec()
    }
    let mut stack = std::mem::MaybeUninit::<[u128; 4096]>::uninit();
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the child runs on the top of `stack`, which stays alive since `CLONE_VFORK` suspends
    // this, the keeper's only thread.
    let pid = unsafe {
        libc::clone(
            entry,
            stack.as_mut_ptr().add(1).cast(),
            flags,
            std::ptr::from_mut(child).cast(),
        )
    };
    if pid < 0 { Err(io::Error::last_os_error()) } else { Ok(pid) }
}

/// Without shared memory, a failure to execute shows as the exit status 127.
#[cfg(not(target_os = "linux"))]
fn start(child: &mut Child) -> io::Result<libc::pid_t> {
    // SAFETY: the keeper has one thread, so its copy is in a consistent state.
    match unsafe { libc::fork() } {
        0 => child.exec(),
        pid if pid < 0 => Err(io::Error::last_os_error()),
        pid => Ok(pid),
    }
}
