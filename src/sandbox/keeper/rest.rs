//! What processes that are not at work are waiting for, by the system calls that they are in.

use super::super::protocol::Rest;

#[derive(PartialEq)]
enum Wait {
    Input,
    Child,
    Thread,
    Clock,
}

/// None if one of them is at work after all.
pub fn of(pids: &[i32]) -> Option<Rest> {
    let threads = pids.iter().flat_map(|pid| std::fs::read_dir(format!("/proc/{pid}/task")));
    let mut waits = Vec::new();
    for thread in threads.flatten().flatten() {
        let Ok(call) = std::fs::read_to_string(thread.path().join("syscall")) else {
            return Some(Rest::Unknown);
        };
        waits.push(wait(&call)?);
    }
    let count = |kind: Wait| waits.iter().filter(|it| **it == kind).count();
    Some(match (count(Wait::Input), count(Wait::Thread), count(Wait::Clock)) {
        _ if waits.is_empty() => Rest::Unknown,
        (1, 0, 0) => Rest::Reads,
        (1.., _, 0) => Rest::MayRead,
        _ => Rest::Sleeps,
    })
}

/// From a call's number and its arguments in hexadecimal.
#[cfg(target_os = "linux")]
fn wait(call: &str) -> Option<Wait> {
    let mut words = call.split_whitespace();
    let number: libc::c_long = words.next()?.parse().ok()?;
    let arguments =
        Vec::from_iter(words.flat_map(|it| u64::from_str_radix(it.trim_start_matches("0x"), 16)));
    // A time-out of -1 milliseconds, or no pointer to one.
    let is_negative = |at: usize| arguments.get(at).is_some_and(|it| (*it as i32) < 0);
    let is_null = |at: usize| arguments.get(at) == Some(&0);
    Some(match number {
        libc::SYS_read | libc::SYS_readv | libc::SYS_splice => Wait::Input,
        libc::SYS_epoll_pwait if is_negative(3) => Wait::Input,
        libc::SYS_ppoll if is_null(2) => Wait::Input,
        libc::SYS_pselect6 if is_null(4) => Wait::Input,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait if is_negative(3) => Wait::Input,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll if is_negative(2) => Wait::Input,
        // The number of a process that has ended.
        libc::SYS_wait4 | libc::SYS_waitid | -1 => Wait::Child,
        libc::SYS_futex => Wait::Thread,
        _ => Wait::Clock,
    })
}

#[cfg(not(target_os = "linux"))]
fn wait(_call: &str) -> Option<Wait> {
    Some(Wait::Clock)
}
