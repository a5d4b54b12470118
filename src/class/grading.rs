//! `DIR/grading.json`: what a results folder knows beyond each student's result.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::store::write_atomically;
use crate::text;

pub const GRADING_FILE: &str = "grading.json";
const FORMAT: u32 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Grading {
    format: u32,
    /// Kept, so that the same command resumes with the same cases.
    pub seed: u64,
    /// The whole class, also when only a shard of it was graded here.
    pub students: Vec<String>,
    /// Entries of the download that belong to nobody, each with the reason.
    pub ignored: Vec<(String, String)>,
}

impl Grading {
    pub fn new(seed: u64, students: Vec<String>, ignored: Vec<(String, String)>) -> Self {
        Self { format: FORMAT, seed, students, ignored }
    }

    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(GRADING_FILE);
        let parse = || -> Result<Self> {
            let json: serde_json::Value = serde_json::from_str(&text::decode_leniently(
                &text::read_file(&path, 64 * text::MIB)?,
            ))?;
            ensure!(
                json["format"].as_u64().is_some_and(|format| format <= FORMAT.into()),
                "its format needs a newer tritree-check"
            );
            Ok(serde_json::from_value(json)?)
        };
        path.exists()
            .then(parse)
            .transpose()
            .with_context(|| format!("cannot use {}", path.display()))
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        write_atomically(
            &folder.join(GRADING_FILE),
            (serde_json::to_string_pretty(self)? + "\n").as_bytes(),
        )
    }
}
