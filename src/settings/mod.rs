//! Every setting, declared once. Flags, the configuration file, what a results folder remembers, the
//! exported configuration and the hash of a result all follow from these fields.
//!
//! A field is an `Option` or a `Vec`, so that a lower layer can fill it in. A `PathBuf` counts from
//! the folder of the file that names it. A change to a field of [`Running`] grades a class again.

mod file;
pub mod late;
mod layer;
#[cfg(test)]
mod tests;
mod values;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::builtin;
use crate::check::Io;
use crate::compare::{Compare, Comparison, Tolerance};
use crate::hint::Level;
use crate::mark::Keys;
use crate::sandbox::Limits;
use crate::submission::Request;
use crate::text::MIB;
use late::Late;
use layer::{Layer, PathVisitor, layered};
pub use values::{Sandbox, Seed};

pub const MAX_CASES: u64 = 200_000;
const MAX_JOBS: u64 = 256;

layered! {
    pub struct Settings {
        #[command(flatten)]
        #[serde(flatten)]
        pub topic: Topic,
        #[command(flatten)]
        #[serde(flatten)]
        pub generating: Generating,
        #[command(flatten)]
        #[serde(flatten)]
        pub stored: Stored,
        #[command(flatten)]
        #[serde(flatten)]
        pub running: Running,
        // `check` has the flag, and knows the names.
        #[arg(skip)]
        pub format: Option<String>,
        #[arg(skip)]
        pub points: Option<toml::Table>,
        #[arg(skip)]
        pub weights: Option<toml::Table>,
        #[arg(skip)]
        pub everyday: Option<f64>,
        #[arg(skip)]
        pub late: Option<Late>,
    }

    pub struct Topic {
        /// tritree, plates, nary, or a teacher's own: a folder, a FILE.toml or a Kattis package [default: tritree]
        #[arg(long, value_name = "NAME")]
        pub assignment: Option<String>,
        /// Settle a point that the statement leaves open, or stop grading it with NAME=open; `rules` lists them
        #[arg(long, value_name = "NAME=VALUE")]
        #[serde(deserialize_with = "values::readings")]
        pub reading: Vec<String>,
        /// Settings, points and the late policy in TOML; flags win over it
        #[arg(long, value_name = "FILE")]
        #[serde(skip)]
        pub config: Option<PathBuf>,
    }

    pub struct Generating {
        /// How many cases to generate
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_CASES))]
        pub cases: Option<u64>,
        /// The generator's seed [default: 0; `grade` and `export` draw one]
        #[arg(long, value_name = "N|random", value_parser = Seed::parse)]
        pub seed: Option<Seed>,
    }

    pub struct Stored {
        /// Run the cases in this folder instead of generated ones
        #[arg(long, value_name = "DIR", conflicts_with_all = ["cases", "input"])]
        pub corpus: Option<PathBuf>,
        /// Run just this input
        #[arg(long, value_name = "FILE", conflicts_with = "cases")]
        pub input: Option<PathBuf>,
        /// Run the cases in this folder too, beside the others
        #[arg(long, value_name = "DIR")]
        pub extra: Option<PathBuf>,
    }

    #[command(next_help_heading = "Running")]
    pub struct Running {
        /// The class or file to start [default: detected]
        #[arg(long, value_name = "CLASS_OR_FILE")]
        pub main: Option<String>,
        /// A shell command that builds the submission, run in a copy of it [default: detected]
        #[arg(long, value_name = "CMD")]
        pub build: Option<String>,
        /// How the program takes its input [default: auto]
        #[arg(long, value_enum)]
        pub io: Option<Io>,
        /// How outputs are compared [default: lines]
        #[arg(long, value_enum)]
        pub compare: Option<Compare>,
        /// Numbers agree within this absolute or relative error
        #[arg(long, value_name = "ERROR")]
        pub tolerance: Option<f64>,
        /// Let a decimal be off by one in its last place, as by another order of adding
        #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
        pub rounding: Option<bool>,
        /// Capital and small letters are the same
        #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
        pub ignore_case: Option<bool>,
        /// Remove what matches this regular expression from both outputs, such as a prompt
        #[arg(long, value_name = "REGEX")]
        #[serde(deserialize_with = "values::one_or_more")]
        pub ignore: Vec<String>,
        /// CPU time for each case [default: 2]
        #[arg(long, value_name = "SECONDS")]
        pub time_limit: Option<f64>,
        /// Memory for each case [default: 512]
        #[arg(long, value_name = "MIB")]
        pub memory_limit: Option<f64>,
        /// Output for each case [default: 8]
        #[arg(long, value_name = "MIB")]
        pub output_limit: Option<f64>,
        /// Stack for each case [default: 128]
        #[arg(long, value_name = "MIB")]
        pub stack_limit: Option<f64>,
        /// Fail a program that ends with an exception or a failing status, even after the right output
        #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
        pub strict_exit: Option<bool>,
        /// Run C and C++ under the sanitizers on all cases, or with =false on none [default: on a sample]
        #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
        pub sanitize: Option<bool>,
        /// How much a finding says of its place in the sources [default: repair; crash for `grade` and Gradescope]
        #[arg(long, value_enum)]
        pub hints: Option<Level>,
        /// Whether submissions are confined [default: auto]
        #[arg(long, value_enum)]
        pub sandbox: Option<Sandbox>,
        /// Let submissions read this path too
        #[arg(long, value_name = "PATH")]
        pub allow_read: Vec<PathBuf>,
        /// Start a fresh process for every case, instead of screening in a warm worker
        #[arg(long, alias = "no-warm", value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
        pub fresh: Option<bool>,
        #[command(flatten)]
        #[serde(flatten)]
        pub jobs: Jobs,
    }

    pub struct Jobs {
        /// How many programs run at once [default: all cores]
        #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_JOBS))]
        pub jobs: Option<u64>,
    }
}

impl From<Topic> for Settings {
    fn from(topic: Topic) -> Self {
        Self { topic, ..Self::default() }
    }
}

impl Settings {
    /// These settings, with `under` filling in what they leave unsaid.
    pub fn over(mut self, mut under: Self) -> Self {
        // Of keys that exclude each other, the upper layer's choice stands.
        if self.generating.cases.is_some() || self.stored.is_given() {
            (under.generating.cases, under.stored.corpus, under.stored.input) = (None, None, None);
        }
        if self.points.is_some() || self.weights.is_some() {
            (under.points, under.weights) = (None, None);
        }
        self.fill_from(under);
        self
    }

    /// Visits every path with its field's name, that of a teacher's own assignment too.
    pub fn each_path(&mut self, visit: PathVisitor) {
        if let Some(mut file) = self.assignment_file().map(Path::to_owned) {
            visit("assignment", &mut file);
            self.topic.assignment = Some(file.to_string_lossy().into());
        }
        self.visit_paths("", visit);
    }

    pub fn assignment_name(&self) -> &str {
        self.topic.assignment.as_deref().unwrap_or("tritree")
    }

    /// Where the assignment is, if it is a teacher's own.
    pub fn assignment_file(&self) -> Option<&Path> {
        let name = self.assignment_name();
        builtin::names().all(|known| known != name).then(|| Path::new(name))
    }

    pub fn points(&self) -> Result<Keys> {
        Keys::new(self.points.clone(), self.weights.clone(), self.everyday)
    }

    /// The keys that are set, as a file spells them.
    pub fn to_keys(&self) -> Result<Map<String, Value>> {
        keys_that_are_set(self)
    }

    /// What a file can get wrong, and flags cannot.
    fn validate(&self) -> Result<()> {
        let within =
            |value: Option<u64>, most| value.is_none_or(|value| (1..=most).contains(&value));
        ensure!(within(self.generating.cases, MAX_CASES), "cases must be from 1 to {MAX_CASES}");
        ensure!(within(self.running.jobs.jobs, MAX_JOBS), "jobs must be from 1 to {MAX_JOBS}");
        let Stored { corpus, input, .. } = &self.stored;
        let sources = [self.generating.cases.is_some(), corpus.is_some(), input.is_some()];
        ensure!(
            sources.into_iter().filter(|&is_given| is_given).count() <= 1,
            "give only one of cases, corpus and input"
        );
        self.running.comparison(1)?;
        self.late.iter().try_for_each(Late::validate)?;
        self.points().map(drop)
    }
}

impl Stored {
    /// Whether stored cases take the place of generated ones.
    pub fn is_given(&self) -> bool {
        self.corpus.is_some() || self.input.is_some()
    }
}

impl Running {
    fn with_defaults(&self) -> Self {
        let mut running = self.clone();
        running.fill_from(Self {
            io: Some(Io::default()),
            compare: Some(Compare::default()),
            time_limit: Some(2.0),
            memory_limit: Some(512.0),
            output_limit: Some(8.0),
            stack_limit: Some(Limits::DEFAULT.stack as f64 / MIB as f64),
            strict_exit: Some(Limits::DEFAULT.strict_exit),
            hints: Some(Level::FOR_MARKING),
            sandbox: Some(Sandbox::default()),
            fresh: Some(false),
            ..Self::default()
        });
        running
    }

    pub fn comparison(&self, optional_newlines: usize) -> Result<Comparison> {
        let is_sound = self.tolerance.is_none_or(|error| error.is_finite() && error >= 0.0);
        ensure!(is_sound, "tolerance must be a number from 0 up, such as 1e-6");
        let mut comparison = Comparison::new(self.compare.unwrap_or_default(), optional_newlines);
        comparison.tolerance = self.tolerance.map(Tolerance::either);
        comparison.rounding = self.rounding == Some(true);
        comparison.ignore_case = self.ignore_case == Some(true);
        comparison.ignoring(&self.ignore)
    }

    pub fn request(&self, submission: Option<&Path>) -> Request {
        Request {
            path: submission.map(PathBuf::from),
            command: None,
            main: self.main.clone(),
            build: self.build.clone(),
            sanitize: self.sanitize,
            tracks_leaks: false,
        }
    }

    pub fn limits(&self) -> Result<Limits> {
        let within = |flag: &str, value: Option<f64>, least: f64, most: f64| {
            let value = value.unwrap_or_default();
            ensure!((least..=most).contains(&value), "{flag} must be from {least} to {most}");
            Ok(value)
        };
        let bytes = |mebibytes: f64| (mebibytes * MIB as f64) as u64;
        let running = self.with_defaults();
        Ok(Limits {
            cpu_seconds: within("--time-limit", running.time_limit, 0.01, 3600.0)?,
            memory: bytes(within("--memory-limit", running.memory_limit, 16.0, 1_048_576.0)?),
            output: bytes(within("--output-limit", running.output_limit, 0.001, 4096.0)?),
            stack: bytes(within("--stack-limit", running.stack_limit, 1.0, 1024.0)?),
            strict_exit: running.strict_exit == Some(true),
        })
    }

    /// The keys that bear on a result. They are the same whether or not a default is spelled out,
    /// and wherever the course's folder lies.
    pub fn bearing_on_results(&self) -> Result<Map<String, Value>> {
        let mut running = Self { jobs: Jobs::default(), ..self.with_defaults() };
        running.visit_paths("", &mut |_, path| *path = path.file_name().unwrap_or_default().into());
        keys_that_are_set(&running)
    }
}

fn keys_that_are_set(settings: &impl Serialize) -> Result<Map<String, Value>> {
    let mut keys: Map<String, Value> = serde_json::from_value(serde_json::to_value(settings)?)?;
    keys.retain(|_, value| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty));
    Ok(keys)
}
