//! `--config FILE`: the flags' settings in TOML, and rule weights.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;

use super::flags::{MAX_CASES, Marking, Sandbox, Seed};
use super::session;
use crate::assignment::compare::Compare;
use crate::check::{Io, Scheme};
use crate::report::Format;
use crate::settings_file;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    assignment: Option<String>,
    #[serde(alias = "readings")]
    reading: Option<ReadingList>,
    cases: Option<u64>,
    seed: Option<toml::Value>,
    corpus: Option<PathBuf>,
    input: Option<PathBuf>,
    main: Option<String>,
    build: Option<String>,
    io: Option<Io>,
    compare: Option<Compare>,
    #[serde(alias = "time_limit")]
    time_limit: Option<f64>,
    #[serde(alias = "memory_limit")]
    memory_limit: Option<f64>,
    #[serde(alias = "output_limit")]
    output_limit: Option<f64>,
    jobs: Option<u64>,
    sandbox: Option<Sandbox>,
    #[serde(alias = "allow_read")]
    allow_read: Vec<PathBuf>,
    fresh: bool,
    format: Option<Format>,
    points: Option<toml::Table>,
    weights: Option<toml::Table>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "a table of readings, or a list of \"NAME=VALUE\"")]
enum ReadingList {
    One(String),
    Several(Vec<String>),
    Table(BTreeMap<String, String>),
}

/// What a file says beyond the flags that it fills in.
#[derive(Default)]
pub struct Extras {
    pub scheme: Scheme,
    pub format: Option<Format>,
}

/// Fills in what the flags leave unsaid. Paths in the file count from its folder.
pub fn apply(flags: &mut Marking) -> Result<Extras> {
    let Some(path) = flags.topic.config.clone() else { return Ok(Extras::default()) };
    let config: Config = settings_file::read(&path)?;
    config
        .fill(flags, path.parent().unwrap_or(Path::new("")))
        .with_context(|| format!("in {}", path.display()))
}

impl Config {
    pub fn fill(self, flags: &mut Marking, folder: &Path) -> Result<Extras> {
        let Marking { topic, generating, stored, running } = flags;
        let anchored = |name: String| {
            if session::names_a_file(&name) {
                folder.join(name).to_string_lossy().into()
            } else {
                name
            }
        };
        topic.assignment = topic.assignment.take().or(self.assignment.map(anchored));
        let readings = match self.reading {
            None => Vec::new(),
            Some(ReadingList::One(setting)) => vec![setting],
            Some(ReadingList::Several(settings)) => settings,
            Some(ReadingList::Table(table)) => {
                table.iter().map(|(name, value)| format!("{name}={value}")).collect()
            }
        };
        topic.reading.splice(..0, readings);

        ensure!(
            self.cases.is_none_or(|cases| (1..=MAX_CASES).contains(&cases)),
            "cases must be from 1 to {MAX_CASES}"
        );
        ensure!(
            self.jobs.is_none_or(|jobs| (1..=256).contains(&jobs)),
            "jobs must be from 1 to 256"
        );
        let sources = [self.cases.is_some(), self.corpus.is_some(), self.input.is_some()];
        ensure!(
            sources.into_iter().filter(|&is_given| is_given).count() <= 1,
            "give only one of cases, corpus and input"
        );
        if generating.cases.is_none() && !stored.is_given() {
            generating.cases = self.cases;
            (stored.corpus, stored.input) = (
                self.corpus.map(|path| folder.join(path)),
                self.input.map(|path| folder.join(path)),
            );
        }
        let seed = self
            .seed
            .map(|seed| Seed::parse(seed.to_string().trim_matches('"')))
            .transpose()
            .map_err(|why| anyhow!(why))?;
        generating.seed = generating.seed.or(seed);

        running.main = running.main.take().or(self.main);
        running.build = running.build.take().or(self.build);
        running.io = running.io.or(self.io);
        running.compare = running.compare.or(self.compare);
        running.time_limit = running.time_limit.or(self.time_limit);
        running.memory_limit = running.memory_limit.or(self.memory_limit);
        running.output_limit = running.output_limit.or(self.output_limit);
        running.jobs.jobs = running.jobs.jobs.or(self.jobs);
        running.sandbox = running.sandbox.or(self.sandbox);
        running.allow_read.extend(self.allow_read.iter().map(|path| folder.join(path)));
        running.fresh |= self.fresh;
        Ok(Extras { scheme: Scheme::new(self.points, self.weights)?, format: self.format })
    }
}
