//! The one folder that a job may write to. All that a job leaves there is hostile.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, Mode, OFlags, openat};

use super::super::protocol::Setup;
use super::super::{Ending, Job, MAX_OUTPUT_FILES, Sink, host, is_output};
use super::confine::{Confinement, Pass};
use crate::bundle::{NamedFiles, is_inner_name};

pub const MAX_FILES: usize = 20_000;

pub struct Scratch {
    pub path: PathBuf,
    is_build: bool,
    /// None where the kernel bounds the folder.
    watched_size: Option<u64>,
    pass: Pass,
}

impl Scratch {
    pub fn new(setup: &Setup, confinement: &Confinement) -> Self {
        let bounded = confinement.protection.namespaces && !setup.is_build;
        let (path, watched_size) = (setup.scratch.clone().into(), (!bounded).then_some(setup.disk));
        Self { path, is_build: setup.is_build, watched_size, pass: confinement.pass }
    }

    /// Never writes through a link.
    fn create(&self, name: &str, content: &[u8]) -> io::Result<()> {
        io::Write::write_all(&mut File::create_new(self.path.join(name))?, content)
    }

    /// For systems that have no files in memory, such as macOS and WSL 1.
    pub fn nameless_file(&self, content: &[u8]) -> io::Result<File> {
        let file = tempfile::tempfile_in(&self.path)?;
        file.write_all_at(content, 0)?;
        Ok(file)
    }

    pub fn prepare(&self, job: &Job) -> io::Result<()> {
        if job.input_in_file {
            self.create(&job.files.input, job.input)?;
        }
        if job.sink == Sink::EmptyFile {
            self.create(&job.files.output, b"")?;
        }
        for (name, bytes) in &job.data {
            if !is_inner_name(name) {
                return Err(io::Error::other(format!("{name:?} is no name within a folder")));
            } else if let Some((folder, _)) = name.rsplit_once('/') {
                fs::create_dir_all(self.path.join(folder))?;
            }
            self.create(name, bytes)?;
        }
        for path in job.neighbours.iter().map(Path::new) {
            let name = path.file_name().filter(|it| **it != *job.files.output);
            if let Some(link) = name.map(|name| self.path.join(name)).filter(|it| !it.exists()) {
                std::os::unix::fs::symlink(path, link)?;
            }
        }
        Ok(())
    }

    /// The file with its length. A link, a pipe or anything else counts as no file, and so does
    /// what lies behind a link.
    fn open(&self, name: &str) -> Option<(File, u64)> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let mut parts = name.split('/');
        let first = openat(CWD, self.path.join(parts.next()?), flags, Mode::empty());
        let file =
            parts.try_fold(first.ok()?, |folder, part| openat(folder, part, flags, Mode::empty()));
        let file = File::from(file.ok()?);
        let length = file.metadata().ok().filter(|found| found.is_file())?.len();
        Some((file, length))
    }

    /// The files that match; none if they are too many, or take more than `room` bytes.
    pub fn outputs(&self, patterns: &[String], mut room: u64) -> io::Result<Option<NamedFiles>> {
        let mut files = Vec::new();
        if patterns.is_empty() {
            return Ok(Some(files));
        }
        let entries = walkdir::WalkDir::new(&self.path).into_iter().take(MAX_FILES).flatten();
        for entry in entries.filter(|entry| entry.file_type().is_file()) {
            let name = entry.path().strip_prefix(&self.path).ok().and_then(Path::to_str);
            let Some(name) = name.filter(|it| is_inner_name(it) && is_output(patterns, it)) else {
                continue;
            };
            let (bytes, length) = self.read(name, room as usize)?;
            if length > room || files.len() >= MAX_OUTPUT_FILES {
                return Ok(None);
            }
            room -= length;
            files.push((name.to_owned(), bytes));
        }
        files.sort();
        Ok(Some(files))
    }

    /// The start of a file, and its whole length.
    pub fn read(&self, name: &str, keep: usize) -> io::Result<(Vec<u8>, u64)> {
        let Some((file, length)) = self.open(name) else { return Ok((Vec::new(), 0)) };
        let wanted = length.min(keep as u64);
        let mut start = Vec::with_capacity(wanted as usize);
        file.take(wanted).read_to_end(&mut start)?;
        Ok((start, length))
    }

    pub fn overflow(&self, job: &Job, pids: &[i32]) -> Option<Ending> {
        let is_filed = matches!(job.sink, Sink::NewFile | Sink::EmptyFile);
        if is_filed
            && self.open(&job.files.output).is_some_and(|(_, length)| length > job.limits.output)
        {
            return Some(Ending::TooMuchOutput);
        }
        self.holds_too_much(pids).then_some(Ending::ScratchFull)
    }

    /// Whether a job that has ended left no room.
    pub fn is_full(&self) -> bool {
        match self.watched_size {
            Some(_) => self.holds_too_much(&[]),
            None => host::lacks_room(&self.path, 1),
        }
    }

    fn holds_too_much(&self, pids: &[i32]) -> bool {
        let Some(limit) = self.watched_size else { return false };
        let (mut files, mut bytes) = (0, 0);
        for entry in walkdir::WalkDir::new(&self.path).into_iter().take(MAX_FILES + 1) {
            files += 1;
            match entry
                .map_err(io::Error::from)
                .and_then(|entry| fs::symlink_metadata(entry.path()))
            {
                Ok(found) => bytes += found.blocks() * 512,
                // A folder that we may not read could hold anything.
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => files += MAX_FILES,
                Err(_) => {}
            }
        }
        files > MAX_FILES || bytes + deleted_but_open(pids) >= limit
    }

    pub fn clean(&self) {
        if !self.is_build {
            empty(&self.path, self.pass);
        }
    }
}

fn deleted_but_open(pids: &[i32]) -> u64 {
    let open =
        pids.iter().flat_map(|pid| fs::read_dir(format!("/proc/{pid}/fd"))).flatten().flatten();
    let files =
        open.filter(|entry| entry.file_name() != "0").flat_map(|entry| fs::metadata(entry.path()));
    let sizes: std::collections::HashMap<_, _> = files
        .filter(|file| file.is_file() && file.nlink() == 0)
        .map(|file| (file.ino(), file.blocks() * 512))
        .collect();
    sizes.values().sum()
}

pub fn remove(folder: &Path) {
    // Other keepers may be at it too.
    for _ in 0..20 {
        match fs::remove_dir_all(folder) {
            Err(_) if folder.exists() => std::thread::sleep(std::time::Duration::from_millis(50)),
            _ => break,
        }
    }
}

/// Moves nested folders up instead of descending, so that no depth is too deep.
fn empty(top: &Path, pass: Pass) {
    pass.make_private(top);
    let entries = |folder: &Path| {
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
    };
    let mut waiting: Vec<PathBuf> = entries(top).collect();
    let mut moved = 0u64;
    while let Some(path) = waiting.pop() {
        if fs::remove_file(&path).is_ok()
            || !fs::symlink_metadata(&path).is_ok_and(|found| found.is_dir())
        {
            continue;
        }
        pass.make_private(&path);
        for inner in entries(&path).filter(|inner| fs::remove_file(inner).is_err()) {
            pass.make_private(&inner);
            let raised = loop {
                moved += 1;
                let name = top.join(format!("raised-{moved}"));
                if fs::symlink_metadata(&name).is_err() {
                    break name;
                }
            };
            waiting.extend(fs::rename(&inner, &raised).map(|()| raised));
        }
        let _ = fs::remove_dir(&path);
    }
}
