//! A Kattis problem package, graded as it is.

mod constants;
mod data;
pub mod export;
mod format;
mod groups;
mod points;
mod programs;
mod python_pattern;
mod validator;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, bail, ensure};
use sha2::{Digest, Sha256};
use yaml_rust2::{Yaml, YamlLoader};

use crate::assignment::readings::Readings;
use crate::assignment::shrink::Shrinker;
use crate::assignment::{
    Answer, Assignment, CaseResult, Draft, Generator, Given, Judged, Judgement, Oracle, Scored,
    Scoring,
};
use crate::custom::definition::Protocol;
use crate::custom::interactor::Host;
use crate::custom::judge;
use crate::custom::tool::Tool;
use crate::harness::Interactor;
use crate::sandbox::{Ending, Workspace};
use crate::text::hex_digest;
use crate::text::{self, MIB};
use constants::Constants;
use format::Format;
use groups::{Grade, Group, Keys};
use points::{Aggregation, SECRET};

const MAX_ARCHIVE: u64 = 4096 * MIB as u64;
/// For how many warm workers an interactor may start before their number counts against them.
const SOME_JOBS: usize = 16;
const VALIDATION_SECONDS: f64 = 60.0;

/// A file that does not exist holds nothing.
fn read_yaml(file: &Path) -> Result<Yaml> {
    if !file.exists() {
        return Ok(Yaml::Null);
    }
    parse_yaml(&text::read_file(file, MIB)?, file)
}

fn parse_yaml(bytes: &[u8], file: &Path) -> Result<Yaml> {
    let documents = YamlLoader::load_from_str(&text::decode_leniently(bytes));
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
        Yaml::Boolean(truth) => Some(truth.to_string()),
        Yaml::Array(items) => Some(Vec::from_iter(items.iter().filter_map(scalar)).join(" ")),
        _ => None,
    }
}

fn says(value: &Yaml, word: &str) -> bool {
    scalar(value).is_some_and(|it| it.contains(word))
}

pub struct Package<'a> {
    pub folder: PathBuf,
    name: String,
    problem: Yaml,
    format: Format,
    constants: Constants,
    root: Group,
    cases: Vec<Given>,
    /// By case: the validator's arguments.
    flags: HashMap<String, Vec<String>>,
    validators: Vec<Tool<'a>>,
    interactor: Option<Host<'a>>,
    grader: Option<Tool<'a>>,
    /// What the validator gives each case's own answer; an error if it does not accept one.
    jury: OnceLock<Result<HashMap<String, Option<f64>>, String>>,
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
        let (format, is_interactive) =
            (Format::of(&problem, &folder)?, format::is(&problem, "interactive"));
        let constants =
            if format == Format::Legacy { Constants::default() } else { Constants::of(&problem) };
        let general = scalar(&problem["validator_flags"]).unwrap_or_default();
        let (cases, flags_of, firsts) = Default::default();
        let mut reader = data::Reader {
            data: &folder.join("data"),
            format,
            constants: &constants,
            is_interactive,
            flags: general.split_whitespace().map(String::from).collect(),
            cases,
            flags_of,
            firsts,
        };
        let root = reader.group("", Keys::default())?;
        let data::Reader { cases, flags_of: flags, .. } = reader;
        ensure!(!cases.is_empty(), "data/ holds no cases; they may have to be generated first");
        if format == Format::Current && format::is(&problem, "scoring") {
            root.named(SECRET).context("there is no data/secret")?.check_points(&root)?;
        }
        let is_custom = is_interactive || format::is(&problem, "custom");
        let own = constants.filled(folder.join("output_validator"), workspace)?;
        let mut validators = match own.is_dir() {
            true => vec![programs::tool("output validator", &own, workspace)?],
            false if is_custom => {
                programs::all("output validator", &folder.join("output_validators"), workspace)?
            }
            false => Vec::new(),
        };
        ensure!(
            !is_custom || !validators.is_empty(),
            "its validation is custom or interactive, but it has no output validator"
        );
        ensure!(
            !is_interactive || validators.len() == 1,
            "an interactive problem can have only one output validator"
        );
        let seconds = scalar(&problem["limits"]["validation_time"]).and_then(|it| it.parse().ok());
        validators.iter_mut().for_each(|it| it.cpu_seconds = seconds.unwrap_or(VALIDATION_SECONDS));
        let interactor =
            validators.pop_if(|_| is_interactive).map(|tool| Host::new(tool, SOME_JOBS));
        let grader = programs::all("grader", &folder.join("graders"), workspace)?.pop();
        Ok(Self {
            folder,
            name,
            problem,
            format,
            constants,
            root,
            cases,
            flags,
            validators,
            interactor,
            grader,
            jury: OnceLock::new(),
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
        set("sanitize", false.into());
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

    /// The best that a group can score: the end of its range, or else what the package's own answers get.
    fn best(&self, group: &Group, is_cost: bool) -> Result<f64> {
        let custom = |grades: &[Grade], flags: &[String]| self.custom_grade(grades, flags);
        let (stated, is_scored) =
            (group.bound(is_cost), says(&self.problem["validation"], "score"));
        if !is_scored || stated.is_some() && !is_cost {
            return stated
                .map_or_else(|| Ok(group.grade(&|_| CaseResult::Right(None), &custom)?.1), Ok);
        }
        match (self.jury(), stated) {
            (Ok(scores), _) => Ok(group.grade(&|name| CaseResult::Right(scores[name]), &custom)?.1),
            (_, Some(stated)) => Ok(stated),
            (Err(case), _) => bail!(
                "the best score of `{}` is unknown: data/{} has no finite `range`, and the validator does not accept the answer to {case}",
                self.name,
                group.name
            ),
        }
    }

    fn jury(&self) -> &Result<HashMap<String, Option<f64>>, String> {
        let score = |Given { name, input, expected, .. }: &Given| match self.judge(&Judged {
            name,
            input,
            expected,
            output: expected,
        }) {
            Ok(Some(it)) if it.is_right && self.interactor.is_none() => {
                Ok((name.clone(), it.score))
            }
            _ => Err(name.clone()),
        };
        self.jury.get_or_init(|| self.cases.iter().map(score).collect())
    }

    /// Whether `points.rs` adds its score up.
    fn has_points(&self) -> bool {
        self.format == Format::Current && format::is(&self.problem, "scoring")
    }

    fn add_points(&self, result: &dyn Fn(&str) -> CaseResult) -> Result<Scored> {
        let best = |group: &Group| match group.max_score() {
            // Its groups may leave some of that unreachable.
            Some(_) => Ok(group.points(&self.root, &|_| CaseResult::Right(None))),
            None => match self.jury() {
                Ok(scores) => Ok(group.points(&self.root, &|name| CaseResult::Right(scores[name]))),
                Err(case) => bail!(
                    "the best score of `{}` is unknown: data/{} is unbounded, and the validator gives none for the answer to {case}",
                    self.name,
                    group.name
                ),
            },
        };
        let secret = self.root.of("secret/");
        let group = |it: &Group| Ok((it.name.clone(), it.points(&self.root, result), best(it)?));
        let share = secret.points(&self.root, result) / best(secret)?.max(f64::MIN_POSITIVE);
        Ok(Scored {
            share: share.clamp(0.0, 1.0),
            groups: secret.subgroups().map(group).collect::<Result<_>>()?,
        })
    }

    fn ask_validators(&self, judged: &Judged) -> Result<Judgement> {
        let flags = self.flags.get(judged.name).cloned().unwrap_or_default();
        if let Some(interactor) = &self.interactor {
            return interactor.judge(judged, false);
        } else if self.validators.is_empty() {
            let is_right = validator::Flags::parse(&flags)?.accepts(judged.expected, judged.output);
            return Ok(Judgement { is_right, ..Judgement::default() });
        }
        let mut judgement = Judgement::default();
        for validator in &self.validators {
            judgement = judge::ask(validator, Protocol::Kattis, judged, &flags, false)?;
            if !judgement.is_right {
                break;
            }
        }
        Ok(judgement)
    }

    fn custom_grade(&self, grades: &[Grade], flags: &[String]) -> Result<Grade> {
        let grader = self
            .grader
            .as_ref()
            .context("a group's grading is custom, but graders/ holds no program")?;
        let lines =
            String::from_iter(grades.iter().map(|(verdict, score)| format!("{verdict} {score}\n")));
        let outcome = grader
            .run(lines.as_bytes(), |arguments| arguments.extend(flags.iter().map(Into::into)))?;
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

    fn takes_stored_as_is(&self) -> bool {
        true
    }

    fn judge(&self, judged: &Judged) -> Result<Option<Judgement>> {
        let mut judgement = self.ask_validators(judged)?;
        let blame = |cause| anyhow!("on {}, the package's output validator {cause}", judged.name);
        if judgement.is_right && self.has_points() {
            judgement.score = self.root.of(judged.name).case_score(&judgement).map_err(blame)?;
        } else if judgement.is_right && judgement.score.is_some_and(f64::is_nan) {
            return Err(blame(anyhow!("gives a score that is no number")));
        }
        Ok(Some(judgement))
    }

    fn interactor(&self) -> Option<&dyn Interactor> {
        self.interactor.as_ref().map(|it| it as _)
    }

    fn shows_inputs(&self) -> bool {
        self.interactor.is_none()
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
        let falls = |group: &&Group| match self.has_points() {
            true => group.aggregation() != Aggregation::Sum,
            false => group.falls_with_one(),
        };
        Some(self.root.of(case)).filter(falls).map(|group| &*group.name)
    }

    fn score(&self, result: &dyn Fn(&str) -> CaseResult) -> Result<Scored> {
        if self.has_points() {
            return self.add_points(result);
        }
        let custom = |grades: &[Grade], flags: &[String]| self.custom_grade(grades, flags);
        let (verdict, score) = self.root.grade(result, &custom)?;
        if !says(&self.problem["type"], "scoring") {
            return Ok(Scored { share: f64::from(verdict == "AC"), groups: Vec::new() });
        }
        if ["grading", "scoring"].iter().any(|key| says(&self.problem[*key]["objective"], "min")) {
            let (least, most) = (self.best(&self.root, true)?, self.root.bound(false));
            // A case that is rejected scores nothing, which must not pass for a low cost.
            let share = match most.filter(|_| least <= 0.0) {
                _ if !self
                    .cases
                    .iter()
                    .all(|it| matches!(result(&it.name), CaseResult::Right(_))) =>
                {
                    0.0
                }
                _ if score <= least => 1.0,
                Some(most) => (most - score) / (most - least),
                None => (least / score).min(score / least),
            };
            return Ok(Scored { share: share.clamp(0.0, 1.0), groups: Vec::new() });
        }
        let best = |group: &Group| self.best(group, false);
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
            .chain(self.interactor.as_ref().map(|it| &it.tool))
            .for_each(|tool| hasher.update(tool.fingerprint()));
        hex_digest(hasher)
    }
}
