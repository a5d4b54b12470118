//! Writes cases as a corpus: NAME.in, NAME.out, their further parts, and a manifest.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Case;
use crate::assignment::Assignment;
use crate::bundle::is_inner_name;
use crate::folder::write_file;
use crate::text::hex_digest;
use crate::text::{self, MAX_OUTPUT};

pub const MANIFEST: &str = "manifest.json";
const FORMAT: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub version: String,
    pub assignment: String,
    pub seed: u64,
    /// Each reading's value, or `open`.
    pub readings: BTreeMap<String, String>,
    /// The start of each file's SHA-256, so that a file which somebody changed is never overwritten.
    pub files: BTreeMap<String, String>,
}

fn fingerprint(bytes: &[u8]) -> String {
    hex_digest(Sha256::new_with_prefix(bytes))[..16].into()
}

impl Manifest {
    /// None if the folder has no manifest of ours. A teacher may have another tool's under that name.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(MANIFEST);
        if !path.is_file() {
            return Ok(None);
        }
        Self::parse(&text::read_file(&path, 64 * text::MIB)?)
            .with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn parse(bytes: &[u8]) -> Result<Option<Self>> {
        let json: serde_json::Value = serde_json::from_str(&text::decode_leniently(bytes))?;
        let Some(format) = json["format"].as_u64().filter(|_| json.get("assignment").is_some())
        else {
            return Ok(None);
        };
        ensure!(
            format <= FORMAT.into(),
            "it has format {format}, which needs a newer tritree-check"
        );
        Ok(Some(serde_json::from_value(json)?))
    }
}

/// Replaces an earlier corpus of ours in the folder, and leaves every other file alone. If one is in
/// the way, nothing is written.
pub fn write(folder: &Path, assignment: &dyn Assignment, seed: u64, cases: &[Case]) -> Result<()> {
    let is_dialogue = assignment.interactor().is_some();
    let files = cases.iter().flat_map(|case| super::parts::files_of(&case.name, case, is_dialogue));
    let files = BTreeMap::from_iter(
        files.map(|(name, bytes)| (name.to_string_lossy().into_owned(), bytes)),
    );
    let earlier = Manifest::read(folder)?;
    let is_linked = |name: &str| {
        Path::new(name).ancestors().any(|it| it != Path::new("") && folder.join(it).is_symlink())
    };
    let is_ours = |name: &str| {
        let path = folder.join(name);
        let recorded = earlier
            .as_ref()
            .and_then(|manifest| manifest.files.get(name))
            .filter(|_| is_inner_name(name) && !is_linked(name));
        recorded.is_some_and(|recorded| {
            text::read_file(&path, MAX_OUTPUT).is_ok_and(|bytes| fingerprint(&bytes) == *recorded)
        })
    };
    for name in files.keys().map(String::as_str).chain(earlier.is_none().then_some(MANIFEST)) {
        let path = folder.join(name);
        ensure!(
            path.symlink_metadata().is_err() && !is_linked(name) || is_ours(name),
            "{} is in the way, and was not written by tritree-check or has been changed since; move it, or choose another folder",
            path.display()
        );
    }
    let setting =
        |setting: &String| setting.split_once('=').map(|(name, value)| (name.into(), value.into()));
    let manifest = Manifest {
        format: FORMAT,
        version: env!("CARGO_PKG_VERSION").into(),
        assignment: assignment.name().into(),
        seed,
        readings: assignment.readings().settings().iter().filter_map(setting).collect(),
        files: files.iter().map(|(name, bytes)| (name.clone(), fingerprint(bytes))).collect(),
    };
    let write_all = || -> Result<()> {
        fs::create_dir_all(folder)?;
        for name in
            earlier.iter().flat_map(|manifest| manifest.files.keys()).filter(|name| is_ours(name))
        {
            fs::remove_file(folder.join(name))?;
            // Only a folder that is now empty goes.
            for inner in Path::new(name).ancestors().skip(1).filter(|it| *it != Path::new("")) {
                let _ = fs::remove_dir(folder.join(inner));
            }
        }
        // The manifest goes first, so that the same command can finish an interrupted run.
        fs::write(folder.join(MANIFEST), serde_json::to_string_pretty(&manifest)? + "\n")?;
        files.iter().try_for_each(|(name, bytes)| write_file(&folder.join(name), bytes))
    };
    write_all().with_context(|| format!("cannot write the corpus {}", folder.display()))
}
