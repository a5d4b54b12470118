//! What the keeper's descendants use, read from `/proc`.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::DirEntryExt;
use std::path::Path;

use super::super::{MAX_PROCESSES, MAX_THREADS};

#[derive(Debug, Default)]
pub struct Usage {
    pub pids: Vec<i32>,
    pub threads: usize,
    pub cpu_seconds: f64,
    pub memory: u64,
    /// Whether any thread is running, or waiting for a core or a disk.
    pub busy: bool,
}

impl Usage {
    pub fn has_too_many_processes(&self) -> bool {
        self.pids.len() > MAX_PROCESSES || self.threads > MAX_THREADS
    }
}

pub struct Census {
    /// As `/proc` numbers us, which may not be as our namespace does.
    own_pid: Option<i32>,
    /// Processes known not to be ours, with the inode that tells a reused number apart.
    strangers: HashSet<(i32, u64)>,
}

struct Stat {
    busy: bool,
    parent: i32,
    ticks: u64,
    threads: usize,
    pages: u64,
}

fn stat(folder: &Path) -> Option<Stat> {
    let bytes = fs::read(folder.join("stat")).ok()?;
    // The name, which the process chooses, ends at the last parenthesis.
    let after_name = bytes.rsplit(|&byte| byte == b')').next()?;
    let fields: Vec<&str> = str::from_utf8(after_name).ok()?.split_ascii_whitespace().collect();
    let number = |index: usize| fields.get(index)?.parse::<u64>().ok();
    Some(Stat {
        busy: matches!(*fields.first()?, "R" | "D"),
        parent: number(1)? as i32,
        ticks: (11..=14).map(number).sum::<Option<u64>>()?,
        threads: number(17)? as usize,
        pages: number(21)?,
    })
}

impl Census {
    pub fn new() -> Self {
        let own_pid = fs::read_link("/proc/self").ok().and_then(|link| link.to_str()?.parse().ok());
        Self { own_pid, strangers: HashSet::new() }
    }

    pub fn is_possible(&self) -> bool {
        self.own_pid.is_some()
    }

    pub fn take(&mut self) -> Usage {
        let mut usage = Usage::default();
        self.descendants().into_iter().for_each(|(pid, found)| add(&mut usage, pid, found));
        usage
    }

    /// Much cheaper than a whole census, which looks at each thread.
    pub fn pids(&mut self) -> Vec<i32> {
        self.descendants().into_iter().map(|(pid, _)| pid).collect()
    }

    fn descendants(&mut self) -> Vec<(i32, Stat)> {
        let mut ours: Vec<(i32, Stat)> = Vec::new();
        let Some(own_pid) = self.own_pid else { return ours };
        let (mut strangers, mut unplaced) = (HashSet::new(), Vec::new());
        let mut foreign = HashSet::from([0]);
        let is_ours = |ours: &[(i32, Stat)], parent| {
            parent == own_pid || ours.iter().any(|(pid, _)| *pid == parent)
        };
        for entry in fs::read_dir("/proc").into_iter().flatten().flatten() {
            let Some(pid) = entry.file_name().to_str().and_then(|name| name.parse().ok()) else {
                continue;
            };
            let known = pid == own_pid || self.strangers.contains(&(pid, entry.ino()));
            match if known { None } else { stat(&entry.path()) } {
                Some(found) if is_ours(&ours, found.parent) => ours.push((pid, found)),
                Some(found) if !foreign.contains(&found.parent) => unplaced.push((pid, found)),
                None if !known => {}
                _ => {
                    foreign.insert(pid);
                    strangers.insert((pid, entry.ino()));
                }
            }
            // A fork bomb must not keep us counting.
            if ours.len() > MAX_PROCESSES {
                return ours;
            }
        }
        // Numbers wrap around, so a child can be listed before its parent.
        while let Some(at) = unplaced.iter().position(|(_, found)| is_ours(&ours, found.parent)) {
            ours.push(unplaced.swap_remove(at));
        }
        self.strangers = strangers;
        ours
    }
}

fn add(usage: &mut Usage, pid: i32, mut process: Stat) {
    // The first thread may sleep, or be gone, while others work.
    if process.threads > 1 && !process.busy {
        let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
        for thread in threads.take(MAX_THREADS).filter_map(|entry| stat(&entry.path())) {
            (process.busy, process.pages) = (thread.busy, process.pages.max(thread.pages));
            if process.busy {
                break;
            }
        }
    }
    usage.pids.push(pid);
    usage.threads += process.threads;
    usage.cpu_seconds += process.ticks as f64 / rustix::param::clock_ticks_per_second() as f64;
    usage.memory += process.pages * rustix::param::page_size() as u64;
    usage.busy |= process.busy;
}
