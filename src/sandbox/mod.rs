//! Runs one program on one input within limits. It knows nothing of right and wrong.
//!
//! Each [`Runner`] talks over pipes to a *keeper*: a small process, started once, that confines
//! itself as far as it can and then starts, watches and cleans up after every job. The keeper
//! ends all that it started when those pipes close, so nothing outlives the checker.
#![allow(unsafe_code)]

mod access;
mod dialogue;
mod host;
pub mod keeper;
mod protocol;
mod runner;
pub mod toolchains;
mod workspace;

use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::bundle::NamedFiles;
pub use access::Access;
pub use dialogue::{Conversation, Listener, Side, converse};
pub use host::is_on_windows_drive;
pub use runner::{Purpose, Runner};
pub use workspace::Workspace;

/// Of standard error, a job usually keeps this much from the start, where Java names an exception,
/// and as much from the end, where Python does.
pub const STDERR_PART: usize = 1024;
pub const MAX_PROCESSES: usize = 64;
pub const MAX_THREADS: usize = 256;
pub const MAX_OUTPUT_FILES: usize = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    pub cpu_seconds: f64,
    pub memory: u64,
    pub output: u64,
    pub stack: u64,
    /// Whether a run that gives the right answer must also end with the status 0.
    pub strict_exit: bool,
}

impl Limits {
    pub const DEFAULT: Self = Self {
        cpu_seconds: 2.0,
        memory: 512 << 20,
        output: 8 << 20,
        // macOS allows no process quite 64 MiB.
        stack: if cfg!(target_os = "macos") { 63 << 20 } else { 128 << 20 },
        strict_exit: false,
    };

    /// How long a program may sleep or block. Time spent waiting for a core does not count, so a
    /// loaded machine fails nobody.
    pub fn idle_seconds(&self) -> f64 {
        self.cpu_seconds * 1.5
    }
}

/// The files of a job, in its scratch folder.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FileNames {
    pub input: String,
    pub output: String,
}

impl FileNames {
    /// The usual name for one that is not given.
    pub fn or_usual(input: Option<&str>, output: Option<&str>) -> Self {
        let usual = Self::default();
        Self {
            input: input.map_or(usual.input, String::from),
            output: output.map_or(usual.output, String::from),
        }
    }
}

impl Default for FileNames {
    /// Not `input.txt` and `output.txt`, which a program might open whatever its arguments say.
    fn default() -> Self {
        Self { input: "case-in.txt".into(), output: "case-out.txt".into() }
    }
}

/// Where a program leaves its answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Sink {
    Stdout,
    /// Standard output and standard error together, as a build's log.
    Merged,
    /// The output file, which does not exist beforehand.
    NewFile,
    /// The output file, which exists and is empty.
    EmptyFile,
    /// Another job, which also writes this one's input; see [`converse`].
    Partner(Side),
}

/// What stays from one job to the next, to spare each the start of a process.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Worker {
    /// The command that starts it.
    Interpreter(Vec<OsString>),
    /// The job's own native program, which is forked once it is loaded.
    Fork,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job<'a> {
    /// Starts with the program's absolute path; for an interpreter, just the words to pass on.
    pub argv: Vec<OsString>,
    /// After those. Unlike them, they may differ from job to job at no cost to a warm worker.
    pub arguments: Option<Vec<OsString>>,
    /// It carries the job out, in place of a fresh process.
    pub worker: Option<Worker>,
    /// The working folder, if not the scratch folder.
    pub folder: Option<OsString>,
    /// Files and folders that the scratch folder gets links to.
    pub neighbours: Vec<OsString>,
    /// What the scratch folder holds at the start.
    pub data: NamedFiles,
    /// Patterns of the files in the scratch folder that are part of the answer.
    pub outputs: Vec<String>,
    #[serde(with = "serde_bytes")]
    pub input: &'a [u8],
    /// In the input file, not on standard input.
    pub input_in_file: bool,
    pub sink: Sink,
    pub files: FileNames,
    pub limits: Limits,
    /// How many bytes of the answer are worth keeping.
    pub keep: usize,
    /// How many bytes to keep of each end of standard error.
    pub stderr_part: usize,
}

impl<'a> Job<'a> {
    /// A job on standard input and output that keeps its whole answer.
    pub fn plain(argv: Vec<OsString>, input: &'a [u8], limits: Limits) -> Self {
        let (worker, folder, keep) = (None, None, usize::MAX);
        Self {
            argv,
            arguments: None,
            worker,
            folder,
            neighbours: Vec::new(),
            data: Vec::new(),
            outputs: Vec::new(),
            input,
            input_in_file: false,
            sink: Sink::Stdout,
            limits,
            keep,
            files: FileNames::default(),
            stderr_part: STDERR_PART,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    OutOfTime,
    Idle,
    /// It waits for its partner, which waits for it.
    Deadlock,
    OutOfMemory,
    TooMuchOutput,
    ScratchFull,
    TooManyProcesses,
    /// It or its worker could not be started; this is the system's error number, if there is one.
    NotStarted(i32),
    /// A warm worker cannot tell what a fresh process would do.
    Undecided,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outcome {
    pub ending: Ending,
    #[serde(with = "serde_bytes")]
    pub output: Vec<u8>,
    /// Those that match the job's `outputs`, sorted by name.
    pub files: NamedFiles,
    /// Whether there was more output than the job kept.
    pub cut: bool,
    /// The start and the end of standard error.
    #[serde(with = "serde_bytes")]
    pub stderr: Vec<u8>,
    /// Whether the job left no room in its scratch folder, which may be why it failed.
    pub filled_scratch: bool,
    /// On a core, plus asleep.
    pub seconds: f64,
    /// Whether a warm worker had to be started for this job.
    pub cold: bool,
}

/// The layers that a keeper managed to set up.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Protection {
    /// Landlock's version, or 0.
    pub landlock: i32,
    pub seccomp: bool,
    pub namespaces: bool,
    /// Whether the watchdog can see processes.
    pub watchdog: bool,
}

impl Protection {
    pub fn confines_files(&self) -> bool {
        self.landlock > 0
    }

    /// Whether local sockets can be allowed, since none outside the job is within reach.
    fn has_own_sockets(&self) -> bool {
        self.namespaces && self.landlock >= 9
    }

    pub fn enforced(&self) -> Vec<String> {
        let layers = [
            (self.confines_files(), "landlock"),
            (self.seccomp, "seccomp"),
            (self.namespaces, "namespaces"),
            (true, "rlimits"),
            (self.watchdog, "watchdog"),
        ];
        named(&layers)
    }

    pub fn unprotected(&self) -> Vec<String> {
        let unwatched = match cfg!(target_os = "macos") {
            true => "the number of processes",
            false => "memory and the number of processes, while a program runs",
        };
        named(&[
            (!self.confines_files(), "files"),
            (!self.seccomp && !self.namespaces, "the network"),
            (!self.seccomp && !self.namespaces && self.landlock < 6, "other processes"),
            (!self.seccomp && !self.namespaces, "file permissions"),
            (!self.seccomp && self.namespaces, "local sockets"),
            (!self.watchdog, unwatched),
        ])
    }
}

fn named(flags: &[(bool, &str)]) -> Vec<String> {
    flags.iter().filter(|(set, _)| *set).map(|(_, name)| name.to_string()).collect()
}

/// What all the jobs of a runner share.
#[derive(Debug, Clone, Default)]
pub struct Policy {
    /// None runs without confinement, though within the limits.
    pub access: Option<Access>,
    pub environment: Vec<(OsString, OsString)>,
    /// The most that the scratch folder may hold.
    pub disk: u64,
}

/// The checker's own executable.
pub fn own_executable() -> std::io::Result<PathBuf> {
    let live = PathBuf::from("/proc/self/exe");
    if live.exists() { Ok(live) } else { std::env::current_exe() }
}

/// Whether a link to this file or folder, under its own name, would stand in the way of an output file.
pub fn may_hold_output(patterns: &[String], path: &std::path::Path) -> bool {
    let starts = patterns.iter().map(|it| it.split('/').next().unwrap_or_default().to_owned());
    is_output(&Vec::from_iter(starts), &path.file_name().unwrap_or_default().to_string_lossy())
}

/// Whether a file's name matches one of these patterns, as it would in a shell.
pub fn is_output(patterns: &[String], name: &str) -> bool {
    let as_shell = glob::MatchOptions {
        case_sensitive: true,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    let matches = |it: glob::Pattern| it.matches_with(name, as_shell);
    patterns.iter().any(|pattern| glob::Pattern::new(pattern).is_ok_and(matches))
}
