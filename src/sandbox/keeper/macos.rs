//! The memory of a job on macOS, which has no `/proc` and ignores limits on address space.

use super::super::MAX_PROCESSES;

/// The resident memory of all the processes in a group.
pub fn memory_of_group(leader: libc::pid_t) -> u64 {
    let mut pids = [0 as libc::pid_t; MAX_PROCESSES];
    // SAFETY: the size is that of the buffer. Places that are not filled stay 0.
    unsafe { libc::proc_listpgrppids(leader, pids.as_mut_ptr().cast(), size_of_val(&pids) as i32) };
    let resident = |pid: libc::pid_t| {
        // SAFETY: all zeros is a valid `proc_taskinfo`, and the size is its own.
        unsafe {
            let mut task: libc::proc_taskinfo = std::mem::zeroed();
            let size = size_of_val(&task) as i32;
            libc::proc_pidinfo(pid, libc::PROC_PIDTASKINFO, 0, (&raw mut task).cast(), size);
            task.pti_resident_size
        }
    };
    pids.into_iter().filter(|&pid| pid > 0).map(resident).sum()
}
