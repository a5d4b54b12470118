//! The settings that a results folder remembers. What was said last wins.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::grading::whole_path;
use super::store::Store;
use crate::builtin;
use crate::compare::Compare;
use crate::result::Report;
use crate::settings::{Sandbox, Settings};

/// The layers stay apart, so that a key which leaves the configuration file stops counting.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remembered {
    /// Given with the configuration or after it.
    flags: Settings,
    config_file: Option<PathBuf>,
    /// As the file was when it was last given.
    config: Settings,
    earlier_flags: Settings,
    /// What the last run asked for. It is only compared, never applied.
    last_sandbox: Option<Sandbox>,
}

impl Remembered {
    /// What a result shows of the settings, for a folder that recorded none.
    pub fn shown_by(report: &Report) -> Self {
        let (mut shown, mut earlier_flags) = (Settings::default(), Settings::default());
        // A configuration that names no assignment does not change it.
        earlier_flags.topic.assignment =
            builtin::names().find(|name| *name == report.assignment).map(String::from);
        shown.running.compare = report
            .program
            .as_ref()
            .and_then(|program| Compare::from_str(&program.compare, false).ok());
        let weighed = report.rules.iter().filter(|rule| rule.weight != 1.0);
        shown.weights = (!report.rules.is_empty())
            .then(|| weighed.map(|rule| (rule.rule.clone(), rule.weight.into())).collect());
        // As a configuration, since that is where weights came from, and the next one replaces it.
        Self { config: shown, earlier_flags, ..Self::default() }
    }

    /// Adds a command's flags, and returns the settings for that command.
    pub fn update(&mut self, mut flags: Settings) -> Result<Settings> {
        flags.each_path(&mut |_, path| *path = whole_path(path));
        if let Some(file) = flags.topic.config.take() {
            let config = read_config(&file)?;
            if config != self.config {
                let earlier = std::mem::take(&mut self.earlier_flags);
                self.earlier_flags = std::mem::take(&mut self.flags).over(earlier);
            }
            (self.config_file, self.config) = (Some(file), config);
        }
        let settings = flags.clone().over(self.settings());
        self.last_sandbox = settings.running.sandbox;
        // One is the machine's affair, and the other is a risk that must be asked for each time.
        (flags.running.jobs.jobs, flags.running.sandbox) = (None, None);
        self.flags = flags.over(std::mem::take(&mut self.flags));
        Ok(settings)
    }

    pub fn settings(&self) -> Settings {
        let mut settings =
            self.flags.clone().over(self.config.clone()).over(self.earlier_flags.clone());
        settings.topic.config.clone_from(&self.config_file);
        settings
    }

    /// The configuration file, if it no longer says what is remembered of it.
    pub fn edited_config(&self) -> Option<&Path> {
        let is_edited = |file: &&Path| read_config(file).ok().as_ref() != Some(&self.config);
        self.config_file.as_deref().filter(|file| file.exists()).filter(is_edited)
    }

    /// The keys that `settings` has otherwise, but for those that bear on no mark.
    pub fn keys_changed_by(&self, settings: &Settings) -> Vec<String> {
        let mut last = self.settings();
        last.running.sandbox = self.last_sandbox;
        let [then, now] = [&last, settings].map(|one| one.to_keys().unwrap_or_default());
        let keys: BTreeSet<&String> = then.keys().chain(now.keys()).collect();
        let counts = |key: &&String| !["jobs", "format"].contains(&key.as_str());
        keys.into_iter()
            .filter(counts)
            .filter(|key| then.get(*key) != now.get(*key))
            .cloned()
            .collect()
    }

    pub(super) fn each_path(&mut self, visit: &mut dyn FnMut(&mut PathBuf)) {
        for layer in [&mut self.flags, &mut self.config, &mut self.earlier_flags] {
            layer.each_path(&mut |_, path| visit(path));
        }
        self.config_file.iter_mut().for_each(visit);
    }
}

/// The stored result that shows most of the settings.
pub fn telling_result(folder: &Path) -> Result<Option<Report>> {
    let Ok(store) = Store::open(folder) else { return Ok(None) };
    let keys = store.keys()?;
    let reports = keys.iter().filter_map(|key| store.read(key).ok()?);
    Ok(reports.max_by_key(|report| (report.rules.len(), report.program.is_some())))
}

fn read_config(file: &Path) -> Result<Settings> {
    let mut config = Settings::read(file, &[])?;
    config.each_path(&mut |_, path| *path = whole_path(path));
    Ok(config)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_said_last_wins_and_a_removed_key_stops_counting() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("course.toml");
        let mut remembered = Remembered::default();
        let mut run = |flags: &str, config: Option<&str>| {
            let mut flags = Settings::parse(flags.as_bytes(), &[]).unwrap();
            config.inspect(|text| std::fs::write(&file, text).unwrap());
            flags.topic.config = config.map(|_| file.clone());
            remembered.update(flags).unwrap().to_toml().unwrap().replace('\n', " ")
        };
        let first = Some("cases = 7\nseed = 1");
        assert_eq!(run("cases = 5\njobs = 2", first), "cases = 5 jobs = 2 seed = 1 ");
        assert_eq!(run("", None), "cases = 5 seed = 1 ");
        assert_eq!(run("", first), "cases = 5 seed = 1 ");
        assert_eq!(run("", Some("cases = 8")), "cases = 8 ");
        assert_eq!(run("sandbox = 'off'", None), "cases = 8 sandbox = \"off\" ");
        assert_eq!(run("", None), "cases = 8 ");
    }
}
