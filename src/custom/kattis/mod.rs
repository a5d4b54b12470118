//! A Kattis problem package, graded as it is.

pub mod export;
mod groups;
mod programs;
mod validator;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};
use yaml_rust2::{Yaml, YamlLoader};

use super::definition::Protocol;
use super::judge;
use super::tool::Tool;
use crate::assignment::readings::Readings;
use crate::assignment::shrink::Shrinker;
use crate::assignment::{
    Answer, Assignment, CaseResult, Draft, Generator, Given, Judged, Judgement, Oracle, Scored,
    Scoring,
};
use crate::sandbox::{Ending, Workspace};
use crate::text::hex_digest;
use crate::text::{self, MIB};
use groups::{Grade, Group, Keys};

const MAX_ARCHIVE: u64 = 4096 * MIB as u64;

/// A file that does not exist holds nothing.
fn read_yaml(file: &Path) -> Result<Yaml> {
    if !file.exists() {
        return Ok(Yaml::Null);
    }
    let documents =
        YamlLoader::load_from_str(&text::decode_leniently(&text::read_file(file, MIB)?));
    Ok(documents
        .with_context(|| format!("cannot read {}", file.display()))?
        .into_iter()
        .next()
        .unwrap_or(Yaml::Null))
}

fn scalar(value: &Yaml) -> Option<String> {
    match value {
        Yaml::String(text) | Yaml::Real(text) => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        Yaml::Array(items) => Some(Vec::from_iter(items.iter().filter_map(scalar)).join(" ")),
        _ => None,
    }
}

pub struct Package<'a> {
    pub folder: PathBuf,
    name: String,
    problem: Yaml,
    root: Group,
    cases: Vec<Given>,
    validators: Vec<Tool<'a>>,
    grader: Option<Tool<'a>>,
    workspace: &'a Workspace,
    readings: Readings,
}

fn unpack(archive: &Path, workspace: &Workspace) -> Result<PathBuf> {
    let mut zip = zip::ZipArchive::new(std::fs::File::open(archive)?)?;
    ensure!(
        zip.decompressed_size().is_none_or(|bytes| bytes <= MAX_ARCHIVE.into()),
        "it unpacks to more than 4 GiB"
    );
    let folder = workspace.folder("package-")?.keep();
    zip.extract_unwrapped_root_dir(&folder, zip::read::root_dir_common_filter)?;
    Ok(folder)
}

impl<'a> Package<'a> {
    pub fn load(path: &Path, workspace: &'a Workspace) -> Result<Self> {
        Self::read(path, workspace).with_context(|| format!("in the package {}", path.display()))
    }

    fn read(path: &Path, workspace: &'a Workspace) -> Result<Self> {
        let folder = if path.is_dir() { path.canonicalize()? } else { unpack(path, workspace)? };
        let name =
            path.canonicalize()?.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let problem = read_yaml(&folder.join("problem.yaml"))?;
        let kind = [&problem["validation"], &problem["type"]]
            .map(|it| scalar(it).unwrap_or_default())
            .join(" ");
        if let Some(odd) = ["interactive", "multi-pass", "submit-answer"]
            .into_iter()
            .find(|odd| kind.contains(odd))
        {
            bail!(
                "`{name}` is an {odd} problem, and only those that read one input and write one output can be checked"
            );
        }
        let mut cases = Vec::new();
        let root = Group::read(&folder.join("data"), "", Keys::default(), &mut cases)?;
        ensure!(!cases.is_empty(), "data/ holds no cases; they may have to be generated first");
        let own = folder.join("output_validator");
        let validators = match own.is_dir() {
            true => vec![programs::tool("output validator", &own, workspace)?],
            false if kind.contains("custom") => {
                programs::all("output validator", &folder.join("output_validators"), workspace)?
            }
            false => Vec::new(),
        };
        ensure!(
            !kind.contains("custom") || !validators.is_empty(),
            "validation is custom, but output_validators/ holds no program"
        );
        let grader = programs::all("grader", &folder.join("graders"), workspace)?.pop();
        Ok(Self {
            folder,
            name,
            problem,
            root,
            cases,
            validators,
            grader,
            workspace,
            readings: Readings::default(),
        })
    }

    fn number(&self, limit: &str) -> Option<f64> {
        scalar(&self.problem["limits"][limit])?.parse().ok()
    }

    /// Its limits, as the keys of a configuration.
    pub fn settings(&self, needs_time_limit: bool) -> Result<toml::Table> {
        let mut keys = toml::Table::new();
        let mut set = |key: &str, value: toml::Value| _ = keys.insert(key.into(), value);
        set("memory-limit", self.number("memory").unwrap_or(2048.0).into());
        set("output-limit", self.number("output").unwrap_or(8.0).into());
        set("stack-limit", self.number("memory").unwrap_or(1024.0).clamp(1.0, 1024.0).into());
        set("strict-exit", true.into());
        set("compare", "tokens".into());
        set("io", "stdio".into());
        let stated =
            || std::fs::read_to_string(self.folder.join(".timelimit")).ok()?.trim().parse().ok();
        match self.number("time_limit").or_else(stated) {
            Some(seconds) => set("time-limit", seconds.into()),
            None if needs_time_limit => {
                self.derive_time_limit()?.into_iter().for_each(|it| set("time-limit", it.into()))
            }
            None => {}
        }
        Ok(keys)
    }

    fn custom_grade(&self, grades: &[Grade], flags: &[String]) -> Result<Grade> {
        let grader = self
            .grader
            .as_ref()
            .context("a group's grading is custom, but graders/ holds no program")?;
        let lines =
            String::from_iter(grades.iter().map(|(verdict, score)| format!("{verdict} {score}\n")));
        let outcome =
            grader.run(lines.as_bytes(), |job| job.argv.extend(flags.iter().map(Into::into)))?;
        ensure!(outcome.ending == Ending::Exited(0), grader.failure(&outcome));
        let said = String::from_utf8_lossy(&outcome.output);
        let grade = said.trim().split_once(' ').and_then(|(verdict, score)| {
            Some((
                ["AC", "WA", "RTE", "TLE"].into_iter().find(|it| *it == verdict)?,
                score.trim().parse().ok()?,
            ))
        });
        grade.with_context(|| {
            format!(
                "{} printed {}, which is no verdict and score",
                grader.title,
                text::quote(&outcome.output)
            )
        })
    }
}

impl Oracle for Package<'_> {
    fn readings(&self) -> &Readings {
        &self.readings
    }

    fn solve(&self, _input: &[u8]) -> Result<Answer> {
        bail!("a Kattis package has answers for its own cases only")
    }

    fn has_reference(&self) -> bool {
        false
    }

    fn judge(&self, judged: &Judged) -> Result<Option<Judgement>> {
        let general = scalar(&self.problem["validator_flags"]).unwrap_or_default();
        let mut flags = Vec::from_iter(general.split_whitespace().map(String::from));
        flags.extend(self.root.of(judged.name).keys.words("output_validator_flags"));
        if self.validators.is_empty() {
            let is_right = validator::Flags::parse(&flags)?.accepts(judged.expected, judged.output);
            return Ok(Some(Judgement { is_right, ..Judgement::default() }));
        }
        let mut judgement = Judgement::default();
        for validator in &self.validators {
            judgement = judge::ask(validator, Protocol::Kattis, judged, &flags)?;
            if !judgement.is_right {
                break;
            }
        }
        Ok(Some(judgement))
    }

    fn has_judge(&self) -> bool {
        true
    }
}

impl Generator for Package<'_> {
    fn generate(&self, _seed: u64, count: usize) -> Result<Vec<Draft>> {
        ensure!(count == 0, "a Kattis package is graded by its own cases, and generates none");
        Ok(Vec::new())
    }

    fn fixed_cases(&self) -> usize {
        0
    }

    fn given_cases(&self) -> &[Given] {
        &self.cases
    }

    fn shrink(&self, _shrinker: &mut Shrinker) {}

    fn shrink_obstacle(&self) -> Option<&'static str> {
        Some("This is the package's smallest failing case, as it is.")
    }
}

impl Scoring for Package<'_> {
    fn falls_with(&self, case: &str) -> Option<&str> {
        Some(self.root.of(case)).filter(|group| group.falls_with_one()).map(|group| &*group.name)
    }

    fn score(&self, result: &dyn Fn(&str) -> CaseResult) -> Result<Scored> {
        let custom = |grades: &[Grade], flags: &[String]| self.custom_grade(grades, flags);
        let (verdict, score) = self.root.grade(result, &custom)?;
        let best = |group: &Group| {
            group.best().map_or_else(
                || Ok(group.grade(&|_| CaseResult::Right(None), &custom)?.1),
                Ok::<_, anyhow::Error>,
            )
        };
        if !scalar(&self.problem["type"]).is_some_and(|kind| kind.contains("scoring")) {
            return Ok(Scored { share: f64::from(verdict == "AC"), groups: Vec::new() });
        }
        let secret = self.root.of("secret/");
        let shown = if secret.subgroups().next().is_some() { secret } else { &self.root };
        let group =
            |group: &Group| Ok((group.name.clone(), group.grade(result, &custom)?.1, best(group)?));
        let groups = shown.subgroups().map(group).collect::<Result<_>>()?;
        Ok(Scored {
            share: (score / best(&self.root)?.max(f64::MIN_POSITIVE)).clamp(0.0, 1.0),
            groups,
        })
    }
}

impl Assignment for Package<'_> {
    fn name(&self) -> &str {
        &self.name
    }

    fn scoring(&self) -> Option<&dyn Scoring> {
        Some(self)
    }

    fn fingerprint(&self) -> String {
        let mut hasher = Sha256::new();
        let is_setting = |file: &PathBuf| {
            file.extension().is_some_and(|it| it == "yaml") || file.starts_with("include")
        };
        for file in crate::suite::stored::list(&self.folder)
            .unwrap_or_default()
            .into_iter()
            .filter(is_setting)
        {
            hasher.update(std::fs::read(self.folder.join(file)).unwrap_or_default());
        }
        self.validators
            .iter()
            .chain(&self.grader)
            .for_each(|tool| hasher.update(tool.fingerprint()));
        hex_digest(hasher)
    }
}
