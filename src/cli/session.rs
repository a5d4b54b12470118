//! From flags to the things that a subcommand works with.

use std::cell::OnceCell;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueEnum;

use super::terminal;
use crate::assignment::{Assignment, Terms};
use crate::check::Checker;
use crate::class::grading::GRADING_FILE;
use crate::compare::Comparison;
use crate::custom::{Custom, Place, definition};
use crate::kattis::Package;
use crate::language::installed;
use crate::mark::Scheme;
use crate::report::Format;
use crate::sandbox::{Access, Workspace};
use crate::settings::{Sandbox, Settings};
use crate::submission::{Found, IsSecret, Site};
use crate::suite::Suite;
use crate::suite::corpus::Manifest;
use crate::suite::stored::{self, Corpus};

pub struct Session {
    /// With the configuration file filled in.
    pub flags: Settings,
    pub format: Option<Format>,
    scheme: OnceCell<Scheme>,
    place: Option<Place>,
    /// Known once the assignment is loaded.
    comparison: OnceCell<Comparison>,
    terms: OnceCell<Terms>,
    /// A package's own submissions, and where they lie with its constants filled in.
    examples: Option<(PathBuf, PathBuf)>,
    /// Made only when needed: `run` must work where nothing can be written.
    workspace: OnceCell<Workspace>,
}

pub struct Loaded<'a> {
    pub assignment: Box<dyn Assignment + 'a>,
    /// A custom assignment's own files.
    pub secrets: Vec<PathBuf>,
}

impl Session {
    pub fn new(flags: impl Into<Settings>) -> Result<Self> {
        let flags: Settings = flags.into();
        let file = flags.topic.config.as_deref().map(|path| Settings::read(path, &[]));
        Self::with(flags.over(file.transpose()?.unwrap_or_default()))
    }

    /// With settings whose layers are put together, but for the assignment's own defaults.
    pub fn with(mut settings: Settings) -> Result<Self> {
        let (place, workspace) =
            (settings.assignment_file().map(Place::of).transpose()?, OnceCell::new());
        let (terms, mut examples) = (OnceCell::new(), None);
        match &place {
            Some(Place::File(file)) => {
                settings = settings.over(Settings::read(file, definition::KEYS)?)
            }
            Some(Place::Package(path)) => {
                let made = terminal::workspace()?;
                let package = Package::load(path, workspace.get_or_init(|| made))?;
                let keys = package.settings(settings.running.time_limit.is_none())?;
                settings = settings.over(keys.try_into()?);
                let own = package.terms()?;
                terms.get_or_init(|| own);
                examples = Some((package.folder.join("submissions"), package.submissions()?));
            }
            None => {}
        }
        let format = settings.format.as_deref().map(|name| {
            Format::from_str(name, false).map_err(|_| {
                let file = settings.topic.config.clone().unwrap_or_default();
                anyhow!("in {}: format must be text, json, junit or gradescope", file.display())
            })
        });
        let format = format.transpose()?;
        Ok(Self {
            flags: settings,
            format,
            scheme: OnceCell::new(),
            place,
            comparison: OnceCell::new(),
            terms,
            examples,
            workspace,
        })
    }

    pub fn workspace(&self) -> Result<&Workspace> {
        match self.workspace.get() {
            Some(workspace) => Ok(workspace),
            None => terminal::workspace().map(|made| self.workspace.get_or_init(|| made)),
        }
    }

    /// What to build for the submission at this path.
    pub fn source_of(&self, path: &Path) -> PathBuf {
        let filled = self.examples.as_ref().filter(|it| it.0 != it.1).and_then(|(own, filled)| {
            Some(filled.join(path.canonicalize().ok()?.strip_prefix(own).ok()?))
        });
        filled.unwrap_or(path.into())
    }

    pub fn jobs(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.flags.running.jobs.jobs.map_or_else(cores, |jobs| jobs as usize)
    }

    /// The assignment, if it is a teacher's own file.
    pub fn custom(&self) -> Result<Option<Custom<'_>>> {
        let Some(Place::File(file)) = &self.place else { return Ok(None) };
        let comparison = self.flags.running.comparison(1)?;
        let output_limit = self.flags.running.limits()?.output;
        let custom = Custom::load(file, &comparison, output_limit, self.workspace()?, self.jobs())?;
        let custom = custom.with_samples()?;
        self.comparison.get_or_init(|| custom.comparison.clone());
        self.terms.get_or_init(|| custom.terms.clone());
        self.load_points(&custom).map(|()| Some(custom))
    }

    pub fn load(&self) -> Result<Loaded<'_>> {
        let (name, readings) = (self.flags.assignment_name(), &self.flags.topic.reading);
        ensure!(
            self.place.is_none() || readings.is_empty(),
            "{name} has no readings; its reference decides everything"
        );
        let loaded = match (self.custom()?, &self.place) {
            (Some(custom), _) => {
                return Ok(Loaded { secrets: custom.secrets(), assignment: Box::new(custom) });
            }
            (_, Some(Place::Package(path))) => Loaded {
                secrets: vec![path.clone()],
                assignment: Box::new(Package::load(path, self.workspace()?)?),
            },
            _ => Loaded {
                assignment: crate::builtin::named(name, readings).map_err(|error| {
                    match &self.flags.topic.config {
                        Some(file) => error.context(format!("in {} or the flags", file.display())),
                        None => error,
                    }
                })?,
                secrets: Vec::new(),
            },
        };
        let comparison = self.flags.running.comparison(loaded.assignment.optional_newlines())?;
        self.comparison.get_or_init(|| comparison);
        self.load_points(&*loaded.assignment).map(|()| loaded)
    }

    fn load_points(&self, assignment: &dyn Assignment) -> Result<()> {
        let is_folder = |name: &str| {
            self.own_files().any(|cases| cases.join(name).is_dir())
                || assignment
                    .given_cases()
                    .iter()
                    .any(|case| Path::new(&case.name).starts_with(name))
        };
        let file = self
            .flags
            .topic
            .config
            .as_deref()
            .or(self.flags.assignment_file())
            .unwrap_or(Path::new(""));
        let scheme = self.flags.points()?.scheme(assignment, &is_folder);
        let scheme = scheme.with_context(|| format!("in {}", file.display()))?;
        self.scheme.get_or_init(|| scheme);
        Ok(())
    }

    pub fn scheme(&self) -> Result<&Scheme> {
        self.scheme.get().context("the assignment is not loaded")
    }

    pub fn comparison(&self) -> Result<&Comparison> {
        self.comparison.get().context("the assignment is not loaded")
    }

    /// The folder of a teacher's own assignment, and its name there; a package is its own folder.
    pub fn assignment_home(&self) -> Option<(PathBuf, &OsStr)> {
        match self.place.as_ref()? {
            Place::Package(folder) if folder.is_dir() => Some((folder.clone(), OsStr::new(""))),
            Place::File(file) | Place::Package(file) => {
                Some((std::path::absolute(file).ok()?.parent()?.into(), file.file_name()?))
            }
        }
    }

    /// The teacher's cases and configuration.
    pub fn own_files(&self) -> impl Iterator<Item = &Path> {
        let Settings { stored, topic, .. } = &self.flags;
        [&stored.corpus, &stored.extra, &topic.config].into_iter().flatten().map(PathBuf::as_path)
    }

    /// Everything that no submission may read, canonical. `named` is exempt: a teacher may well
    /// check the reference itself.
    pub fn secrets(&self, loaded: &Loaded, more: &[&Path], named: Option<&Path>) -> Vec<PathBuf> {
        let all = self
            .own_files()
            .chain(loaded.secrets.iter().map(PathBuf::as_path))
            .chain(more.iter().copied());
        let named =
            named.filter(|path| !path.is_symlink()).and_then(|path| path.canonicalize().ok());
        all.flat_map(Path::canonicalize)
            .filter(|path| Some(path) != named.as_ref() || path.is_dir())
            .collect()
    }

    pub fn site<'a>(&'a self, secrets: &[PathBuf], is_secret: IsSecret<'a>) -> Result<Site<'a>> {
        let running = &self.flags.running;
        let mut access = Access::system();
        installed::allow(&mut access, secrets);
        for path in &running.allow_read {
            ensure!(path.exists(), "--allow-read names {}, which does not exist", path.display());
            access.allow(path);
        }
        secrets.iter().chain(&crate::cache::folder()).for_each(|path| access.hide(path));
        Ok(Site {
            workspace: self.workspace()?,
            access: (running.sandbox != Some(Sandbox::Off)).then_some(access),
            limits: running.limits()?,
            warm: running.fresh != Some(true),
            many_submissions: false,
            keeps_builds: running.sandbox != Some(Sandbox::Off) && running.allow_read.is_empty(),
            is_secret,
            terms: self.terms.get().cloned().unwrap_or_default(),
            found: Found::default(),
        })
    }

    pub fn checker<'a>(
        &'a self,
        assignment: &'a dyn Assignment,
        suite: &'a Suite,
    ) -> Result<Checker<'a>> {
        let (running, limits) = (&self.flags.running, self.flags.running.limits()?);
        // A limit that the right answer passes would fail every right program.
        if let Some(case) = suite
            .cases
            .iter()
            .find(|case| (case.expected.len() + case.bulk().1) as u64 > limits.output)
        {
            bail!(
                "the answer to the case {} takes {} bytes; raise --output-limit",
                case.name,
                case.expected.len()
            );
        }
        Ok(Checker {
            assignment,
            suite,
            workspace: self.workspace()?,
            limits,
            comparison: self.comparison()?,
            io: running.io.unwrap_or_default(),
            jobs: self.jobs(),
            scheme: self.scheme()?,
        })
    }
}

pub fn suite(
    flags: &Settings,
    assignment: &dyn Assignment,
    seed: u64,
    jobs: usize,
) -> Result<Suite> {
    let count = flags.generating.cases.map_or(assignment.default_cases(), |cases| cases as usize);
    let read = |folder: &Path| {
        Corpus::read(
            folder,
            assignment,
            &flags
                .running
                .comparison(assignment.optional_newlines())?
                .of_calls(assignment.terms().calls.is_some()),
            jobs,
        )?
        .into_suite()
    };
    let suite = match (&flags.stored.corpus, &flags.stored.input) {
        (Some(folder), _) => read(folder)?.with_given(assignment),
        (None, Some(file)) => stored::single(file, assignment)?,
        (None, None) => Suite::generate(assignment, seed, count, jobs)?.with_given(assignment),
    };
    let mut suite = match &flags.stored.extra {
        Some(folder) => suite.with_extra(read(folder)?),
        None => suite,
    };
    let inputs = Vec::from_iter(suite.cases.iter().map(|case| &case.input[..]));
    let warnings = assignment.review(&inputs, !flags.stored.is_given())?;
    suite.warnings.extend(warnings);
    Ok(suite)
}

/// Before marks, or cases for others, come of the assignment's description.
pub fn refuse_guess(flags: &Settings, assignment: &dyn Assignment) -> Result<()> {
    let name = flags.assignment_name();
    ensure!(
        !assignment.is_guessed(),
        "the [input] of {name} is a guess that nobody has looked at, and could fail right programs; \
         run `tritree-check audit --assignment {name}`, which shows its oddest inputs, and accept it there or with --accept"
    );
    Ok(())
}

/// One of the secrets, or a folder that some run of ours filled with answers or marks.
pub fn is_secret(secrets: &[PathBuf], path: &Path) -> bool {
    secrets.iter().any(|secret| secret == path)
        || path.join(GRADING_FILE).exists()
        || matches!(Manifest::read(path), Ok(Some(_)))
}
