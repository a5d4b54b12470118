//! The seccomp filters: all that Landlock and the limits do not cover.

use std::collections::BTreeMap;

use anyhow::Result;
use libc::*;
use seccompiler::SeccompCmpOp::{self, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
    sock_filter,
};

use super::Pass;
use crate::sandbox::Protection;

#[rustfmt::skip]
const FORBIDDEN: &[c_long] = &[
    // Looking into other processes, or watching what they do.
    SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_pidfd_getfd, SYS_kcmp, SYS_perf_event_open,
    SYS_bpf, SYS_syslog, SYS_fanotify_init, SYS_inotify_add_watch,
    // Ways around the rules for files.
    SYS_open_by_handle_at, SYS_unshare, SYS_setns, SYS_mount, SYS_umount2, SYS_pivot_root, SYS_chroot,
    SYS_mount_setattr, SYS_open_tree, SYS_move_mount, SYS_fsopen, SYS_userfaultfd,
    // Storage that outlives a process, or that no limit counts.
    SYS_shmget, SYS_shmat, SYS_shmctl, SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_semget, SYS_semop,
    SYS_semtimedop, SYS_semctl, SYS_mq_open, SYS_mq_unlink, SYS_add_key, SYS_request_key, SYS_keyctl,
    // Slowing others down.
    SYS_ioprio_set, SYS_setpriority, SYS_sched_setattr, SYS_sched_setparam, SYS_sched_setscheduler,
];

/// Landlock lets a file's owner change these even where it may not write.
#[rustfmt::skip]
const FILE_ATTRIBUTES: &[c_long] = &[
    SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat, SYS_setxattr, SYS_lsetxattr,
    SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr, FCHMODAT2,
];
#[cfg(target_arch = "x86_64")]
const OLD_FILE_ATTRIBUTES: &[c_long] =
    &[SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat];
#[cfg(not(target_arch = "x86_64"))]
const OLD_FILE_ATTRIBUTES: &[c_long] = &[];

const SIGNALS: &[c_long] = &[
    SYS_kill,
    SYS_tkill,
    SYS_tgkill,
    SYS_rt_sigqueueinfo,
    SYS_rt_tgsigqueueinfo,
    SYS_pidfd_send_signal,
];

/// Libraries fall back to other calls when these seem not to exist. A filter cannot see into
/// `clone3` or io_uring, and the rest take memory or disk that no limit counts in time.
const ABSENT: &[c_long] = &[SYS_clone3, SYS_io_uring_setup, SYS_memfd_create, MEMFD_SECRET];

const MEMFD_SECRET: c_long = 447;
const FCHMODAT2: c_long = 452;
const FIRST_UNREVIEWED: u32 = 463;
const FS_IOC_FSSETXATTR: u64 = 0x401c_5820;
const FIOSETOWN: u64 = 0x8901;
const SIOCSPGRP: u64 = 0x8902;
const F_SETOWN_EX: u64 = 15;

/// The calls that get one answer, each under any of its rules.
struct Filter {
    pass: Pass,
    rules: BTreeMap<i64, Vec<SeccompRule>>,
}

impl Filter {
    fn new(pass: Pass) -> Self {
        Self { pass, rules: BTreeMap::new() }
    }

    fn rule(&mut self, call: c_long, condition: SeccompCondition) -> Result<()> {
        self.rules.entry(call).or_default().push(SeccompRule::new(vec![condition])?);
        Ok(())
    }

    /// Unless the keeper makes them.
    fn always(&mut self, calls: &[c_long]) -> Result<()> {
        let not_ours =
            SeccompCondition::new(Pass::ARGUMENT, SeccompCmpArgLen::Qword, Ne, self.pass.0)?;
        calls.iter().try_for_each(|&call| self.rule(call, not_ours.clone()))
    }

    fn when(&mut self, call: c_long, argument: u8, test: SeccompCmpOp, value: u64) -> Result<()> {
        self.rule(call, SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value)?)
    }

    fn answer(self, errno: c_int) -> Result<()> {
        self.apply(SeccompAction::Errno(errno as u32))
    }

    fn apply(self, action: SeccompAction) -> Result<()> {
        let architecture = std::env::consts::ARCH.try_into()?;
        let filter = SeccompFilter::new(self.rules, SeccompAction::Allow, action, architecture)?;
        Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
    }
}

pub fn install(pass: Pass, protection: &Protection, is_build: bool) -> Result<()> {
    let [mut denied, mut absent, mut unsupported, mut ignored] = [pass; 4].map(Filter::new);
    denied.always(FORBIDDEN)?;
    absent.always(ABSENT)?;
    unsupported.always(&[SYS_fallocate])?;
    // These seem to work, but everything stays in the one process group that we kill.
    ignored.always(&[SYS_setsid, SYS_setpgid])?;

    denied.when(SYS_clone, 0, MaskedEq(CLONE_NEWUSER as u64), CLONE_NEWUSER as u64)?;
    // One of a pair of datagram sockets could still send to any address.
    for kind in [SOCK_DGRAM, SOCK_RAW] {
        denied.when(SYS_socketpair, 1, MaskedEq(0xf), kind as u64)?;
    }
    if protection.has_own_sockets() {
        denied.when(SYS_socket, 0, Ne, AF_UNIX as u64)?;
        denied.when(SYS_socket, 1, MaskedEq(SOCK_DGRAM as u64), SOCK_DGRAM as u64)?;
    } else {
        denied.always(&[SYS_socket, SYS_connect, SYS_bind])?;
    }
    for on_another_process in [SYS_prlimit64, SYS_sched_setaffinity] {
        denied.when(on_another_process, 0, Ne, 0)?;
    }
    for request in [TIOCSTI as _, FS_IOC_SETFLAGS as _, FS_IOC_FSSETXATTR] {
        denied.when(SYS_ioctl, 1, SeccompCmpOp::Eq, request)?;
    }
    if !protection.namespaces {
        // Build tools give up if they cannot set a mode, and we set run bits ourselves.
        let filter = if is_build { &mut ignored } else { &mut denied };
        filter.always(&[FILE_ATTRIBUTES, OLD_FILE_ATTRIBUTES].concat())?;
    }
    if !protection.namespaces && protection.landlock < 3 {
        denied.always(&[SYS_truncate])?;
        denied.when(SYS_openat, 2, MaskedEq((O_TRUNC | O_ACCMODE) as u64), O_TRUNC as u64)?;
        #[cfg(target_arch = "x86_64")]
        denied.when(SYS_open, 1, MaskedEq((O_TRUNC | O_ACCMODE) as u64), O_TRUNC as u64)?;
        absent.always(&[SYS_openat2])?;
    }
    if !protection.namespaces && protection.landlock < 6 {
        // Nothing else tells a job's own processes from ours, so it may signal none.
        denied.always(SIGNALS)?;
        // Refused its own signal, `abort` would end in a segmentation fault. This ends it with SIGSYS.
        let mut aborts = Filter::new(pass);
        for (call, argument) in [(SYS_kill, 1), (SYS_tkill, 1), (SYS_tgkill, 2)] {
            aborts.when(call, argument, SeccompCmpOp::Eq, SIGABRT as u64)?;
        }
        aborts.apply(SeccompAction::KillProcess)?;
        for (call, request) in [
            (SYS_fcntl, F_SETOWN as u64),
            (SYS_fcntl, F_SETOWN_EX),
            (SYS_ioctl, FIOSETOWN),
            (SYS_ioctl, SIOCSPGRP),
        ] {
            denied.when(call, 1, SeccompCmpOp::Eq, request)?;
        }
    }
    seccompiler::apply_filter(&unreviewed_calls())?;
    absent.answer(ENOSYS)?;
    unsupported.answer(EOPNOTSUPP)?;
    ignored.answer(0)?;
    denied.answer(EPERM)
}

/// Calls newer than these lists, and the x32 numbers of all calls, do not exist. seccompiler has
/// no rule for a range of numbers.
fn unreviewed_calls() -> [sock_filter; 4] {
    let instruction = |code: u32, jf, k| sock_filter { code: code as u16, jt: 0, jf, k };
    [
        instruction(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        instruction(BPF_JMP | BPF_JGE | BPF_K, 1, FIRST_UNREVIEWED),
        instruction(BPF_RET | BPF_K, 0, SECCOMP_RET_ERRNO | ENOSYS as u32),
        instruction(BPF_RET | BPF_K, 0, SECCOMP_RET_ALLOW),
    ]
}
