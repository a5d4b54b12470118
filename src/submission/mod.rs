//! From a path or a command to a runnable program. It knows nothing of assignments.

mod build;
pub mod class_file;
mod command;
pub mod java;
mod native;
mod prebuilt;
mod python;
pub mod sources;
mod warm;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use crate::sandbox::{Access, Limits, Policy, Workspace, toolchains};
use crate::text::MIB;
use build::{Builder, Built};
use sources::{Language, Sources};
pub use warm::Warm;

/// More entry points than this are not probed.
const MAX_LAUNCHES: usize = 6;

/// What the user named.
#[derive(Debug, Clone, Default)]
pub struct Request {
    pub path: Option<PathBuf>,
    pub command: Option<String>,
    pub main: Option<String>,
    pub build: Option<String>,
}

/// Says whether a file or folder holds answers or marks, which a submission beside it must not get.
pub type IsSecret<'a> = &'a (dyn Fn(&Path) -> bool + Sync);

/// What all the submissions of one run share.
pub struct Site<'a> {
    pub workspace: &'a Workspace,
    /// What every submission may read; none with the sandbox off.
    pub access: Option<Access>,
    pub limits: Limits,
    pub warm: bool,
    /// Enough to repay speeding the compilers up.
    pub many_submissions: bool,
    pub is_secret: IsSecret<'a>,
    pub found: Found,
}

/// Looked up or built once, when first needed.
#[derive(Default)]
pub struct Found {
    python: OnceLock<Option<PathBuf>>,
    java_worker: OnceLock<Option<TempDir>>,
}

/// One way to start a program. Probing decides between several.
#[derive(Debug, Clone, Default)]
pub struct Launch {
    pub description: String,
    /// Words may hold `{input}` and `{output}`.
    pub argv: Vec<OsString>,
    /// The working folder, if not the scratch folder.
    pub folder: Option<PathBuf>,
    /// Whether files go by their bare names. A wrapper may change folders, and gets whole paths.
    pub bare_names: bool,
    /// Memory that the runtime takes beside the program's own.
    pub overhead: u64,
    /// For the runtime: they make a short run cheaper, and may make a long one slower.
    pub brisk_options: &'static [&'static str],
    pub warm: Option<Warm>,
}

pub struct Program {
    /// Never empty; the likeliest first.
    pub launches: Vec<Launch>,
    pub policy: Policy,
    /// The log of likelier sources that did not build. It is the result unless a launch works.
    pub failed_build: Option<String>,
    _folder: Option<TempDir>,
}

pub enum Prepared {
    Ready(Program),
    /// With the log.
    BuildFailed(String),
    /// With the reason.
    Nothing(String),
}

/// Wrong usage for one submission; in a class, that student's own lack.
#[derive(Debug)]
pub struct MissingMain(String);

impl std::fmt::Display for MissingMain {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            out,
            "--main {} names no class or file with an entry point in the submission",
            self.0
        )
    }
}

impl Site<'_> {
    /// The policy for running a program whose own files are `own`.
    fn policy(&self, own: impl FnOnce(&mut Access)) -> Policy {
        let mut access = self.access.clone();
        access.iter_mut().take(1).for_each(|access| access.hide(self.workspace.path()));
        access.as_mut().map(own);
        let disk = (64 * MIB as u64).max(4 * self.limits.output);
        Policy { access, environment: toolchains::environment(), disk }
    }
}

/// An error is the user's or ours: a missing path, run bit or compiler.
pub fn prepare(request: &Request, site: &Site) -> Result<Prepared> {
    let Some(path) = &request.path else {
        let command = request.command.as_deref().context("name a submission, or give --cmd")?;
        return command::prepare(command, &std::env::current_dir()?, site).map(Prepared::Ready);
    };
    if let Err(error) = path.metadata() {
        bail!(
            "cannot read {}: {error}; name an executable, a source file or a folder of sources",
            path.display()
        );
    }
    let is_script = toolchains::is_executable(path) && prebuilt::interpreter(path).is_some();
    if path.is_file() && request.build.is_none() && (is_script || Language::of(path).is_none()) {
        return prebuilt::prepare(&path.canonicalize()?, site).map(Prepared::Ready);
    }
    let folder = site.workspace.folder("build-")?;
    let sources =
        match Sources::stage(path, folder.path(), request.build.is_some(), site.is_secret)? {
            Ok(sources) => sources,
            Err(refusal) => return Ok(Prepared::Nothing(refusal)),
        };
    let mut builder = Builder::new(site, folder.path());
    // The shell completes a path from the current folder, not from the submission's.
    let within = |main: &String| {
        Path::new(main)
            .strip_prefix(path)
            .ok()
            .and_then(Path::to_str)
            .filter(|rest| !rest.is_empty())
            .unwrap_or(main)
            .to_owned()
    };
    let main = request.main.as_ref().map(within).or(sources.named.clone());
    let results = match &request.build {
        Some(command) => {
            vec![prebuilt::after_build(command, &mut builder, &sources, main.as_deref())?]
        }
        None => build_each_language(&mut builder, &sources, main.as_deref())?,
    };
    drop(builder);
    let failed_build = results.first().and_then(|first| first.as_ref().err()).cloned();
    if let (Some(command), None) = (&request.command, &failed_build) {
        let program = command::prepare(command, &sources.root, site)?;
        return Ok(Prepared::Ready(Program { _folder: Some(folder), ..program }));
    }
    let launches: Vec<Launch> =
        results.into_iter().flatten().flatten().take(MAX_LAUNCHES).collect();
    if launches.is_empty() {
        return Ok(match (failed_build, &request.main) {
            (Some(log), _) => Prepared::BuildFailed(log),
            (None, Some(main)) => bail!(MissingMain(main.clone())),
            (None, None) if request.build.is_some() && !sources.files.is_empty() => {
                Prepared::BuildFailed("The build ended well, but made no program.\n".into())
            }
            (None, None) => Prepared::Nothing(sources.why_nothing()),
        });
    }
    let mut policy = site.policy(|access| {
        access.allow(folder.path());
        warm::allow(access, site);
    });
    if sources.files.is_empty() || request.build.is_some() {
        command::prepare_for_wrappers(&mut policy, site);
    }
    Ok(Prepared::Ready(Program { launches, policy, failed_build, _folder: Some(folder) }))
}

/// The likeliest language comes first. The others may be helpers, such as a script that makes tests.
fn build_each_language(
    builder: &mut Builder,
    sources: &Sources,
    main: Option<&str>,
) -> Result<Vec<Built>> {
    let mut results = Vec::new();
    for language in sources.languages(main) {
        let files = sources.of(language);
        let built = match language {
            Language::Java => java::build(builder, sources, &files, main),
            Language::Python => python::build(builder, sources, &files, main),
            Language::C | Language::Cpp | Language::Rust => {
                native::build(builder, sources, language, main)
            }
        };
        match built {
            Ok(built) => results.push(built),
            Err(error) if results.is_empty() => return Err(error),
            Err(_) => {}
        }
    }
    if sources.files.is_empty()
        || main.is_some() && results.iter().all(|built| built.as_ref().is_ok_and(Vec::is_empty))
    {
        results.push(Ok(prebuilt::find(builder.site, &sources.root, main, |_| true)?));
    }
    Ok(results)
}

/// Whether `--main` names this file: by its path, its name or its stem.
fn is_named(main: Option<&str>, file: &Path) -> bool {
    main.is_none_or(|main| {
        file.ends_with(main.trim_start_matches("./"))
            || file.file_stem().is_some_and(|stem| stem == main)
    })
}

/// Tests, demos and old copies are probed after the rest.
fn unlikeliness(name: &str) -> usize {
    const ASIDE: &str =
        "test tester testing demo example old backup bak copy gen generate generator";
    // Whole words only: `latest`, `Arnold` and `Eugene` are no reason for doubt.
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    let name = spaced.to_lowercase();
    let words = name.split(|c: char| !c.is_alphabetic());
    let aside = words
        .filter(|word| ASIDE.split(' ').any(|aside| aside == word.trim_end_matches('s')))
        .count();
    2 * aside + usize::from(!name.contains("main"))
}

/// What would be built from this folder, without building it.
pub fn preview(path: &Path, workspace: &Workspace) -> Result<String> {
    let folder = workspace.folder("build-")?;
    let sources = match Sources::stage(path, folder.path(), false, &|_| false)? {
        Ok(sources) => sources,
        Err(refusal) => return Ok(format!("nothing to grade: {refusal}")),
    };
    let (kind, files): (_, Vec<PathBuf>) = match sources.languages(None).first() {
        Some(&language) => {
            (language.name(), sources.of(language).iter().map(|file| file.path.clone()).collect())
        }
        None => (
            "prebuilt",
            sources::walk(&sources.root, &|_| false)?
                .into_iter()
                .filter(|file| prebuilt::is_program(file))
                .collect(),
        ),
    };
    let mut names: Vec<_> = files
        .iter()
        .take(8)
        .map(|file| file.file_name().unwrap_or_default().to_string_lossy())
        .collect();
    names.extend((files.len() > 8).then(|| "and more".into()));
    Ok(if files.is_empty() {
        format!("nothing to grade: {}", sources.why_nothing())
    } else {
        format!("{kind}: {}", names.join(", "))
    })
}
