//! Which version of the format a package is in, and what of it we do not read.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use yaml_rust2::Yaml;

use super::scalar;
use crate::suite::stored;
use crate::text::{printable, quote};

#[rustfmt::skip]
const PROBLEM_KEYS: &[&str] = &[
    "problem_format_version", "type", "name", "uuid", "version", "credits", "source", "license", "rights_owner",
    "embargo_until", "limits", "keywords", "languages", "allow_file_writing", "constants",
    // Of the drafts.
    "author", "source_url",
];
#[rustfmt::skip]
const LIMITS: &[&str] = &[
    "time_multipliers", "time_limit", "time_resolution", "memory", "output", "code", "compilation_time",
    "compilation_memory", "validation_time", "validation_memory", "validation_output", "validation_passes",
];
#[rustfmt::skip]
pub const CASE_KEYS: &[&str] = &[
    "args", "input_validator_args", "output_validator_args", "input_visualizer_args", "output_visualizer_args",
    "full_feedback", "hint", "description",
];
pub const SCORE_KEYS: &[&str] = &["max_score", "score_aggregation", "require_pass"];
/// What a validator gets here, in MiB.
const VALIDATION: [(&str, f64); 2] = [("validation_memory", 2048.0), ("validation_output", 64.0)];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    Legacy,
    /// 2023-07, with groups that are still configured as in the legacy format.
    Mixed,
    /// 2025-09, or a draft of it.
    Current,
}

pub fn refuse_unknown(map: &Yaml, known: &[&[&str]], file: &str) -> Result<()> {
    let mut keys = map.as_hash().into_iter().flatten().filter_map(|(key, _)| scalar(key));
    match keys.find(|key| !known.iter().any(|keys| keys.contains(&&**key))) {
        Some(key) => bail!(
            "{file} has the key `{}`, which is not read here, and could bear on the verdict",
            printable(&key)
        ),
        None => Ok(()),
    }
}

/// The words of `type`, and of the legacy `validation`.
pub fn is(problem: &Yaml, kind: &str) -> bool {
    ["type", "validation"]
        .iter()
        .filter_map(|key| scalar(&problem[*key]))
        .any(|it| it.split_whitespace().any(|word| word == kind))
}

impl Format {
    /// Fails for a package that would be graded by other rules than its own.
    pub fn of(problem: &Yaml, folder: &Path) -> Result<Self> {
        let version = scalar(&problem["problem_format_version"]).unwrap_or("legacy".into());
        let types = scalar(&problem["type"]).unwrap_or_default();
        let odd = ["multi-pass", "submit-answer"].into_iter().find(|odd| is(problem, odd));
        if let Some(odd) = odd.or(types
            .split_whitespace()
            .find(|it| !["pass-fail", "scoring", "interactive"].contains(it)))
        {
            bail!(
                "it is a {} problem; only pass-fail, scoring and interactive ones can be checked",
                printable(odd)
            );
        }
        for (key, most) in VALIDATION {
            let asked = scalar(&problem["limits"][key]).and_then(|it| it.parse().ok());
            ensure!(
                asked.is_none_or(|it: f64| it <= most),
                "its `{key}` is more than the {most} MiB that a validator gets here"
            );
        }
        let data = stored::list(&folder.join("data")).unwrap_or_default();
        let named = |name: &str| Vec::from_iter(data.iter().filter(|it| it.ends_with(name)));
        let has_groups = !named("test_group.yaml").is_empty();
        if version.starts_with("legacy") {
            ensure!(
                !has_groups,
                "it has a test_group.yaml, but problem.yaml lacks `problem_format_version: 2025-09`"
            );
            return Ok(Self::Legacy);
        }
        ensure!(
            ["2025-09", "2023-07"].contains(&version.trim_end_matches("-draft")),
            "it is in the format {}; only legacy, 2023-07 and 2025-09 can be graded",
            quote(version.as_bytes())
        );
        ensure!(
            !folder.join("static_validator").exists(),
            "it has a static_validator, which is not run here"
        );
        ensure!(
            !folder.join("output_validators").exists(),
            "it has output_validators/, which the format {version} calls output_validator/"
        );
        refuse_unknown(problem, &[PROBLEM_KEYS], "problem.yaml")?;
        refuse_unknown(&problem["limits"], &[LIMITS], "`limits` in problem.yaml")?;
        let mut is_mixed = false;
        for file in named("testdata.yaml")
            .into_iter()
            .filter(|_| version.starts_with("2023") && !has_groups)
        {
            let keys = super::read_yaml(&folder.join("data").join(file))?;
            is_mixed |= refuse_unknown(&keys, &[CASE_KEYS, SCORE_KEYS, &["scoring"]], "").is_err();
        }
        Ok(if is_mixed { Self::Mixed } else { Self::Current })
    }
}
