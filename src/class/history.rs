//! `DIR/history.jsonl`: every mark that was given and every cell that was replaced. It only grows.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::adjustments::Adjustment;
use super::grader::same_runs;
use super::grades::Row;
use super::mark::Dated;
use super::store::append;
use super::table::Entered;
use crate::text;

pub const HISTORY_FILE: &str = "history.jsonl";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
enum Event {
    Mark(Change),
    Replaced {
        time: String,
        file: String,
        #[serde(flatten)]
        cell: Entered,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Change {
    pub time: String,
    pub student: String,
    pub from: Option<f64>,
    pub to: Option<f64>,
    pub why: String,
    /// None once the student has no result.
    basis: Option<Basis>,
}

/// All that a mark follows from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Basis {
    computed: Option<f64>,
    version: String,
    submission: String,
    cases: String,
    settings: String,
    late_penalty: f64,
    adjustments: Vec<Dated>,
}

#[derive(Default)]
pub struct History {
    path: PathBuf,
    latest: BTreeMap<String, Change>,
    /// Those that altered a mark which had been given before, oldest first.
    pub revisions: Vec<Change>,
    replaced: HashSet<(String, Entered)>,
    unsaved: Vec<Event>,
    ends_mid_line: bool,
}

fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}

impl History {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut history = Self { path: folder.join(HISTORY_FILE), ..Self::default() };
        if history.path.exists() {
            let lines = text::decode_leniently(&text::read_file(&history.path, 1024 * text::MIB)?);
            history.ends_mid_line = !lines.is_empty() && !lines.ends_with('\n');
            // A kill can cut a line short. What it said is still to be recorded, and will be.
            lines.lines().flat_map(serde_json::from_str).for_each(|event| history.note(event));
        }
        Ok(history)
    }

    pub fn is_empty(&self) -> bool {
        self.latest.is_empty()
    }

    /// Records marks that were given before this folder kept a history.
    pub fn start_with(&mut self, rows: &[Row]) {
        for row in rows {
            self.record(
                &row.student.key,
                row.mark.score,
                Some(basis(row)),
                "graded earlier".into(),
            );
        }
    }

    /// Records how `rows` differ from the latest marks, and returns the changes that a teacher
    /// should hear of. `changed_keys` are the settings that changed last.
    pub fn update(&mut self, rows: &[Row], changed_keys: &[String]) -> Vec<Change> {
        let is_first_grading = self.is_empty();
        let mut changes = Vec::new();
        for row in rows {
            let (key, now) = (&row.student.key, basis(row));
            let why = match self.basis(key) {
                Some(then) if *then == now => continue,
                Some(then) => why(then, &now, changed_keys),
                None => "first graded".into(),
            };
            changes.push(self.record(key, row.mark.score, Some(now), why));
        }
        let present: HashSet<&String> = rows.iter().map(|row| &row.student.key).collect();
        let gone =
            self.latest.keys().filter(|key| !present.contains(key) && self.basis(key).is_some());
        for key in Vec::from_iter(gone.cloned()) {
            changes.push(self.record(&key, None, None, "the result is missing or left out".into()));
        }
        changes.retain(|change| change.from != change.to && !is_first_grading);
        changes
    }

    /// Tells for each adjustment which submission it was made for. A new one was made for the
    /// submission that the teacher last saw marked, even if another has come in since.
    pub fn date(&self, key: &str, adjustments: Vec<Adjustment>, submission: &str) -> Vec<Dated> {
        let then = self.basis(key);
        let mut known = then.map_or(Vec::new(), |then| then.adjustments.clone());
        let last_seen = then.map_or(submission, |then| &then.submission);
        let date = |adjustment| match known.iter().position(|dated| dated.adjustment == adjustment)
        {
            Some(at) => known.remove(at),
            None => Dated { adjustment, submission: last_seen.into() },
        };
        adjustments.into_iter().map(date).collect()
    }

    pub fn keep_cell(&mut self, file: &Path, cell: &Entered) {
        let file = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if !self.replaced.contains(&(file.clone(), cell.clone())) {
            self.add(Event::Replaced { time: now(), file, cell: cell.clone() });
        }
    }

    pub fn is_saved(&self) -> bool {
        self.unsaved.is_empty()
    }

    pub fn save(&mut self) -> Result<()> {
        if self.is_saved() {
            return Ok(());
        }
        let mut lines =
            String::from(if std::mem::take(&mut self.ends_mid_line) { "\n" } else { "" });
        for event in self.unsaved.drain(..) {
            lines += &(serde_json::to_string(&event)? + "\n");
        }
        append(&self.path, lines.as_bytes())
    }

    fn basis(&self, key: &str) -> Option<&Basis> {
        self.latest.get(key)?.basis.as_ref()
    }

    fn record(&mut self, key: &str, to: Option<f64>, basis: Option<Basis>, why: String) -> Change {
        let from = self.latest.get(key).and_then(|change| change.to);
        let change = Change { time: now(), student: key.into(), from, to, why, basis };
        self.add(Event::Mark(change.clone()));
        change
    }

    fn add(&mut self, event: Event) {
        self.unsaved.push(event.clone());
        self.note(event);
    }

    fn note(&mut self, event: Event) {
        match event {
            Event::Replaced { file, cell, .. } => _ = self.replaced.insert((file, cell)),
            Event::Mark(change) => {
                let was_marked =
                    self.latest.insert(change.student.clone(), change.clone()).is_some();
                if was_marked && change.from != change.to {
                    self.revisions.push(change);
                }
            }
        }
    }
}

fn basis(row: &Row) -> Basis {
    Basis {
        computed: row.mark.computed,
        version: row.version.clone(),
        submission: row.student.submission_hash.clone(),
        cases: row.suite_hash.clone(),
        settings: row.student.settings_hash.clone(),
        late_penalty: row.mark.late_penalty,
        adjustments: row.mark.adjustments.clone(),
    }
}

fn why(then: &Basis, now: &Basis, changed_keys: &[String]) -> String {
    let keys = match changed_keys {
        [] => String::new(),
        keys => format!(" ({})", keys.join(", ")),
    };
    let is_rerun = !same_runs(&then.settings, &now.settings);
    let causes = [
        (then.submission != now.submission, "resubmitted".to_owned()),
        (then.version != now.version, format!("checked by version {}", now.version)),
        (then.cases != now.cases, "other cases".into()),
        (is_rerun, format!("changed settings{keys}")),
        (!is_rerun && then.settings != now.settings, format!("changed rubric{keys}")),
        (then.adjustments != now.adjustments, "changed adjustments".into()),
        (
            then.late_penalty != now.late_penalty,
            format!("late penalty {}, was {}", now.late_penalty, then.late_penalty),
        ),
    ];
    let causes: Vec<String> =
        causes.into_iter().filter(|(holds, _)| *holds).map(|(_, cause)| cause).collect();
    if causes.is_empty() { "graded again".into() } else { causes.join("; ") }
}
