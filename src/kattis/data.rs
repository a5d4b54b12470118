//! Reads a package's `data/`: its groups, their keys and their cases.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use yaml_rust2::Yaml;

use super::constants::Constants;
use super::format::{CASE_KEYS, Format, SCORE_KEYS, refuse_unknown};
use super::groups::{Group, Keys, Member};
use super::{parse_yaml, read_yaml, scalar};
use crate::assignment::Given;
use crate::bundle::{self, Bundle};
use crate::suite::{parts, stored};
use crate::text::{self, MAX_OUTPUT, MIB, pattern};

const MAX_DEPTH: usize = 20;

pub struct Reader<'a> {
    pub data: &'a Path,
    pub format: Format,
    pub constants: &'a Constants,
    pub is_interactive: bool,
    /// The validator's arguments for every case.
    pub flags: Vec<String>,
    pub cases: Vec<Given>,
    /// By case: all the validator's arguments.
    pub flags_of: HashMap<String, Vec<String>>,
    /// By the digest of an input: the first case with it.
    pub firsts: HashMap<Vec<u8>, usize>,
}

impl Reader<'_> {
    /// The root has an empty name.
    pub fn group(&mut self, name: &str, mut keys: Keys) -> Result<Group> {
        SCORE_KEYS.iter().for_each(|key| keys.forget(key));
        keys.take_in(&self.settings(name)?.unwrap_or(Yaml::Null));
        let members = self.members(name, &keys)?;
        Ok(Group { name: name.into(), keys, members })
    }

    /// None for a folder that has no file of settings.
    fn settings(&self, name: &str) -> Result<Option<Yaml>> {
        let names =
            ["test_group.yaml", "testdata.yaml"].map(|file| self.data.join(name).join(file));
        let Some(file) = names.iter().find(|file| file.exists()) else { return Ok(None) };
        let mut keys = parse_yaml(&self.constants.fill(&text::read_file(file, MIB)?), file)?;
        if self.format == Format::Current {
            let shown =
                file.strip_prefix(self.data.parent().unwrap_or(self.data))?.display().to_string();
            keys = without_draft_keys(keys, &shown)?;
            refuse_unknown(&keys, &[CASE_KEYS, SCORE_KEYS], &shown)?;
        }
        Ok(Some(keys))
    }

    fn members(&mut self, name: &str, keys: &Keys) -> Result<Vec<Member>> {
        let (folder, is_legacy) = (self.data.join(name), self.format == Format::Legacy);
        ensure!(
            name.matches('/').count() <= MAX_DEPTH,
            "{} is more than {MAX_DEPTH} folders deep",
            folder.display()
        );
        let entries = std::fs::read_dir(&folder)
            .with_context(|| format!("cannot read {}", folder.display()))?;
        let mut names = Vec::from_iter(
            entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned()),
        );
        names.retain(|name| {
            !name.starts_with(['.', '-'])
                && (is_legacy || pattern!(r"^[a-zA-Z0-9_.-]+$").is_match(name))
        });
        names.sort_by(|a, b| a.trim_end_matches(".in").cmp(b.trim_end_matches(".in")));
        let mut members = Vec::new();
        for own in names {
            let inner = if name.is_empty() { own.clone() } else { format!("{name}/{own}") };
            let is_folder = folder.join(&own).is_dir() && (is_legacy || !own.ends_with(".files"));
            if name.is_empty() {
                let is_run = is_folder && ["sample", "secret"].contains(&&*own);
                members.extend(
                    is_run
                        .then(|| self.group(&inner, keys.clone()))
                        .transpose()?
                        .map(Member::Group),
                );
            } else if is_folder
                && (self.format != Format::Current || self.settings(&inner)?.is_some())
            {
                members.push(Member::Group(self.group(&inner, keys.clone())?));
            } else if is_folder {
                members.extend(self.members(&inner, keys)?);
            } else if own.ends_with(".in") {
                self.case(&inner, keys.clone())?;
                members.push(Member::Case(inner));
            }
        }
        Ok(members)
    }

    fn case(&mut self, name: &str, mut keys: Keys) -> Result<()> {
        let (path, mut case) = (self.data.join(name), Bundle::default());
        let beside = |ending| Some(path.with_extension(ending)).filter(|it| it.exists());
        if self.format != Format::Legacy {
            let own = read_yaml(&path.with_extension("yaml"))?;
            refuse_unknown(
                &own,
                &[CASE_KEYS],
                &format!("data/{}.yaml", name.trim_end_matches(".in")),
            )?;
            keys.take_in(&own);
            case.args =
                Some(keys.words("args")).filter(|it| !it.is_empty()).map(|it| bundle::join(&it));
            case.files =
                beside("files").map(|it| parts::read_folder(&it)).transpose()?.unwrap_or_default();
        }
        let flags = [
            self.flags.clone(),
            keys.words("output_validator_flags"),
            keys.words("output_validator_args"),
        ]
        .concat();
        let answer = match beside("ans") {
            None if self.is_interactive => Vec::new(),
            _ => text::read_file(&path.with_extension("ans"), MAX_OUTPUT)?,
        };
        case.stream = stored::read_input(&path)?;
        // A run stands for all cases with its input, so those that are judged in another way must differ.
        let digest = Sha256::new_with_prefix(format!("{:?}", case.args))
            .chain_update(&case.stream)
            .finalize();
        let first = self.cases.get(*self.firsts.entry(digest.to_vec()).or_insert(self.cases.len()));
        let is_rival =
            first.is_some_and(|it| it.expected != answer || self.flags_of[&it.name] != flags);
        let own = Bundle { args: Some(bundle::join(&flags)), ..Bundle::of_stream(&answer) };
        case.for_judge = (self.is_interactive || is_rival).then(|| own.into());
        let is_plain = case.args.is_none() && case.files.is_empty() && case.for_judge.is_none();
        let shown = beside("interaction")
            .filter(|_| self.is_interactive)
            .map(|it| stored::read_input(&it))
            .transpose()?;
        self.cases.push(Given {
            name: name.into(),
            input: if is_plain { case.stream } else { case.write() },
            expected: if self.is_interactive { shown.unwrap_or_default() } else { answer },
            is_public: keys
                .words("full_feedback")
                .first()
                .map_or(name.starts_with("sample/"), |it| it == "true"),
        });
        self.flags_of.insert(name.into(), flags);
        Ok(())
    }
}

/// A draft had the keys on scores under `scoring`, and its `score` was each case's.
fn without_draft_keys(keys: Yaml, file: &str) -> Result<Yaml> {
    let Yaml::Hash(mut all) = keys else { return Ok(keys) };
    let Some(scoring) = all.remove(&Yaml::String("scoring".into())) else {
        return Ok(Yaml::Hash(all));
    };
    let renamed = [
        ("score", "max_score"),
        ("aggregation", "score_aggregation"),
        ("require_pass", "require_pass"),
    ];
    refuse_unknown(&scoring, &[&renamed.map(|it| it.0)], &format!("`scoring` in {file}"))?;
    ensure!(
        scoring["score"].is_badvalue()
            || scalar(&scoring["aggregation"]).is_none_or(|it| it != "sum"),
        "{file} has a draft's `score` with `aggregation: sum`; write `max_score` and `score_aggregation` in a test_group.yaml"
    );
    for (old, new) in renamed.into_iter().filter(|it| !scoring[it.0].is_badvalue()) {
        all.insert(Yaml::String(new.into()), scoring[old].clone());
    }
    Ok(Yaml::Hash(all))
}
