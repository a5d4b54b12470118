//! Flags that several subcommands share. Each is optional here, so that `--config` can fill it in.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde::Deserialize;

use crate::assignment::compare::Compare;
use crate::check::Io;

pub const MAX_CASES: u64 = 200_000;

#[derive(Args, Default, Clone)]
pub struct Topic {
    /// tritree, plates, nary, or a teacher's own FILE.toml [default: tritree]
    #[arg(long, value_name = "NAME")]
    pub assignment: Option<String>,
    /// Settle a point that the statement leaves open, or stop grading it with NAME=open; `rules` lists them
    #[arg(long, value_name = "NAME=VALUE")]
    pub reading: Vec<String>,
    /// Settings and rule weights in TOML; flags win over it
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Seed {
    Fixed(u64),
    Random,
}

impl Seed {
    /// Every JSON reader holds numbers below this exactly.
    const END: u64 = 1 << 53;

    pub fn parse(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(seed) if seed < Self::END => Ok(Self::Fixed(seed)),
            _ if text == "random" => Ok(Self::Random),
            _ => Err("a seed is `random` or a whole number below 2^53".into()),
        }
    }

    pub fn number(self) -> u64 {
        match self {
            Self::Fixed(seed) => seed,
            Self::Random => rand::random::<u64>() % Self::END,
        }
    }
}

#[derive(Args, Default, Clone)]
pub struct Generating {
    /// How many cases to generate
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_CASES))]
    pub cases: Option<u64>,
    /// The generator's seed [default: 0; `grade` and `export` draw one]
    #[arg(long, value_name = "N|random", value_parser = Seed::parse)]
    pub seed: Option<Seed>,
}

#[derive(Args, Default, Clone)]
pub struct Stored {
    /// Run the cases in this folder instead of generated ones
    #[arg(long, value_name = "DIR", conflicts_with_all = ["cases", "input"])]
    pub corpus: Option<PathBuf>,
    /// Run just this input
    #[arg(long, value_name = "FILE", conflicts_with = "cases")]
    pub input: Option<PathBuf>,
}

impl Stored {
    pub fn is_given(&self) -> bool {
        self.corpus.is_some() || self.input.is_some()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sandbox {
    /// Every layer that this system has
    #[default]
    Auto,
    /// No confinement; the limits stay
    Off,
}

#[derive(Args, Default, Clone)]
pub struct Jobs {
    /// How many programs run at once [default: all cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=256))]
    pub jobs: Option<u64>,
}

#[derive(Args, Default, Clone)]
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
    /// CPU time for each case [default: 2]
    #[arg(long, value_name = "SECONDS")]
    pub time_limit: Option<f64>,
    /// Memory for each case [default: 512]
    #[arg(long, value_name = "MIB")]
    pub memory_limit: Option<f64>,
    /// Output for each case [default: 8]
    #[arg(long, value_name = "MIB")]
    pub output_limit: Option<f64>,
    /// Whether submissions are confined [default: auto]
    #[arg(long, value_enum)]
    pub sandbox: Option<Sandbox>,
    /// Let submissions read this path too
    #[arg(long, value_name = "PATH")]
    pub allow_read: Vec<PathBuf>,
    /// Start a fresh JVM or Python for every case, instead of screening in a warm one
    #[arg(long, alias = "no-warm")]
    pub fresh: bool,
    #[command(flatten)]
    pub jobs: Jobs,
}

/// All that decides how a program is marked.
#[derive(Args, Default, Clone)]
pub struct Marking {
    #[command(flatten)]
    pub topic: Topic,
    #[command(flatten)]
    pub generating: Generating,
    #[command(flatten)]
    pub stored: Stored,
    #[command(flatten)]
    pub running: Running,
}

impl From<Topic> for Marking {
    fn from(topic: Topic) -> Self {
        Self { topic, ..Self::default() }
    }
}

/// For subcommands that have no JUnit or Gradescope form.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Plain {
    #[default]
    Text,
    Json,
}
