//! From a path or a command to programs that are ready to run. Of an assignment it knows only the terms.

pub mod attempts;
pub mod build;
mod candidates;
pub mod command;
pub mod files;
pub mod flavour;
pub mod forbidden;
mod functions;
pub mod listing;
pub mod objects;
mod overlay;
mod own_build;
pub mod parts;
mod prebuilt;
mod program;
pub mod rank;
mod running;
mod site;
pub mod snapshot;
pub mod sources;
pub mod stage;
pub mod step;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::assignment::Provided;
use crate::language;
use crate::sandbox::{Workspace, toolchains};
use build::Builder;
use candidates::Candidates;
pub use flavour::{Flavour, silence_lines};
pub use listing::{IsSecret, with_mentioned_neighbours};
use overlay::Overlaid;
pub use program::{Launch, Prepared, Program, Warm};
pub use running::{Order, Running, Start, Turn};
pub use site::{Found, Site};
use sources::Sources;

pub const NEEDS_SOURCES: &str =
    "this assignment looks at the sources, so it cannot check a ready program or a command";

/// What the user named.
#[derive(Debug, Clone, Default)]
pub struct Request {
    pub path: Option<PathBuf>,
    pub command: Option<String>,
    pub main: Option<String>,
    pub build: Option<String>,
    /// Whether C and C++ are built with the sanitizers; none leaves that to a second build.
    pub sanitize: Option<bool>,
    /// Whether a build with the sanitizers also reports memory that is never freed.
    pub tracks_leaks: bool,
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

/// An error is the user's or ours: a missing path, run bit or compiler, or a machine that fails.
pub fn prepare(request: &Request, site: &Site) -> Result<Prepared> {
    if request.sanitize != Some(true) {
        return prepare_with(request, site, &[]);
    }
    if let Some(program) = in_flavour(request, site, Flavour::Sanitized) {
        return Ok(Prepared::Ready(program));
    }
    let plain = prepare_with(request, site, &[])?;
    ensure!(
        !matches!(&plain, Prepared::Ready(program) if program.has_flavours),
        "--sanitize cannot be honoured: the program builds, but not with the sanitizers. Install libasan and \
         libubsan; a build of your own must call its compiler by name, not by path, and must not link statically"
    );
    Ok(plain)
}

/// None if it cannot be built so, for whatever reason.
pub fn in_flavour(request: &Request, site: &Site, flavour: Flavour) -> Option<Program> {
    let mut best = None;
    for options in flavour.options() {
        if let Ok(Prepared::Ready(mut program)) = prepare_with(request, site, options)
            && (!program.has_flavours || flavour.fit(&mut program, options, site.limits.memory))
        {
            // It may be these options that a part does not build with.
            if program.failed_build.is_none() {
                return Some(program);
            }
            best.get_or_insert(program);
        }
    }
    best
}

fn prepare_with(request: &Request, site: &Site, options: flavour::Options) -> Result<Prepared> {
    let existing = request.path.as_deref().filter(|path| path.exists());
    if let Some(why) = existing.map(|path| overlay::refusal(path, site)).transpose()?.flatten() {
        return Ok(Prepared::Nothing(why));
    }
    let is_code = |path: &PathBuf| path.is_dir() || language::of_code(path).is_some();
    if site.terms.need_sources()
        && (request.command.is_some()
            || request.path.as_ref().is_some_and(|it| it.exists() && !is_code(it)))
    {
        return Ok(Prepared::Nothing(NEEDS_SOURCES.into()));
    }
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
    let is_script = toolchains::is_executable(path) && files::shebang(path).is_some();
    let is_built = (site.terms.need_sources() || site.terms.provided.is_some()) && is_code(path);
    if path.is_file()
        && request.build.is_none()
        && !is_built
        && (is_script || language::of(path).is_none())
    {
        return prebuilt::prepare(&path.canonicalize()?, site).map(Prepared::Ready);
    }
    let overlaid = overlay::apply(path, site)?;
    let named =
        path.file_name().filter(|_| path.is_file()).map(|name| name.to_string_lossy().into_owned());
    let path = overlaid.as_ref().map_or(&**path, |it| it.folder.path());
    let mut builder = Builder::new(site);
    (builder.options, builder.tracks_leaks) = (options, request.tracks_leaks);
    let data = overlay::data(&mut builder, overlaid.as_ref())?;
    let mut sources = match stage::stage(
        path,
        &builder.new_folder()?,
        request.build.is_some(),
        site.is_secret,
    )? {
        Ok(sources) => sources,
        Err(refusal) => return Ok(Prepared::Nothing(refusal)),
    };
    if let Some(Overlaid { provided, starts, .. }) = &overlaid {
        (sources.provided, sources.starts) = (provided.clone(), starts.clone());
        if matches!(site.terms.provided, Some(Provided::Folder { .. })) {
            sources.libraries =
                provided.iter().filter(|it| !starts.contains(it)).cloned().collect();
            sources.named = named.filter(|_| starts.is_empty());
        }
    }
    // The shell completes a path from the current folder, not from the submission's.
    let main = request.main.as_deref().map(|main| {
        let rest = Path::new(main).strip_prefix(path).ok().and_then(Path::to_str);
        rest.filter(|rest| !rest.is_empty()).unwrap_or(main)
    });
    let mut candidates = Candidates::default();
    if let Some(build) = &request.build {
        let made = match own_build::by_command(&mut builder, &sources, build, main)? {
            Ok(made) => made,
            Err(failure) => {
                return Ok(Prepared::BuildFailed { log: failure.log, notes: Vec::new() });
            }
        };
        if let Some(command) = &request.command {
            let program = command::prepare(command, &sources.root, site)
                .or_else(|_| command::prepare(command, &made.folder, site))?;
            let (has_flavours, _folders) = (builder.has_built_c, builder.into_folders());
            return Ok(Prepared::Ready(Program { has_flavours, _folders, ..program }));
        }
        candidates.launches = made.launches;
        sources.add_new_scripts()?;
    }
    if let Some(interface) = &site.terms.calls {
        ensure!(
            request.build.is_none(),
            "`build` does not go with `calls`; `provided` gives a submission further files"
        );
        candidates = match functions::build(&mut builder, &mut sources, interface)? {
            Ok(candidates) => candidates,
            Err(why) => return Ok(Prepared::Nothing(why)),
        };
    } else if candidates.launches.is_empty() {
        let main = main.or(sources.named.as_deref());
        candidates = candidates::build(&mut builder, &sources, main, request.build.is_some())?;
    }
    if candidates.launches.is_empty() && candidates.failed_build.is_none() {
        candidates.launches = handed_in(&sources, main, site)?;
    }
    let Candidates { launches, failed_build, notes } = candidates;
    if launches.is_empty() {
        return Ok(match (failed_build, &request.main) {
            (Some(log), _) => Prepared::BuildFailed { log, notes },
            (None, Some(main)) => bail!(MissingMain(main.clone())),
            (None, None) if request.build.is_some() && !sources.files.is_empty() => {
                Prepared::BuildFailed {
                    log: "The build ended well, but made no program.\n".into(),
                    notes,
                }
            }
            (None, None) => Prepared::Nothing(sources.why_nothing()),
        });
    }
    let (has_flavours, folders) = (builder.has_built_c, builder.into_folders());
    let mut policy = site.policy(|access| folders.iter().for_each(|folder| access.allow(folder)));
    if launches.iter().any(|launch| launch.is_wrapper) {
        site.prepare_for_wrappers(&mut policy);
    }
    Ok(Prepared::Ready(Program {
        launches,
        policy,
        failed_build,
        notes,
        provided: sources.provided,
        data,
        has_flavours,
        _folders: folders,
    }))
}

/// The programs that came ready to run. Beside sources in its language, a runtime's file is a library
/// or an earlier build.
fn handed_in(sources: &Sources, main: Option<&str>, site: &Site) -> Result<Vec<Launch>> {
    let mut files = prebuilt::files_below(&sources.root);
    files.retain(|file| language::of_program(file).is_none_or(|it| sources.of(it).is_empty()));
    let found = prebuilt::find(site, &sources.root, &files, main)?;
    Ok(found.into_iter().map(|(_, launch)| launch).collect())
}

/// The files whose change can change what is built: the sources, or else the file that is named.
pub fn code_files(path: &Path) -> Vec<PathBuf> {
    let path = path.canonicalize().unwrap_or_default();
    if !path.is_dir() {
        return with_mentioned_neighbours(&path, &|_| false);
    }
    let mut files = listing::walk(&path, &|_| false).unwrap_or_default();
    files.retain(|file| {
        language::of_code(file).is_some() || files::is_build_file(file) || files::is_program(file)
    });
    files
}

/// What would be built from this folder, without building it.
pub fn preview(path: &Path, workspace: &Workspace) -> Result<String> {
    let folder = workspace.folder("build-")?;
    let sources = match stage::stage(path, folder.path(), false, &|_| false)? {
        Ok(sources) => sources,
        Err(refusal) => return Ok(format!("nothing to grade: {refusal}")),
    };
    let (kind, files): (_, Vec<PathBuf>) = match candidates::entries(&sources, None).0.first() {
        Some(entry) => {
            let files = sources.of(entry.file.language).into_iter().map(|file| file.path.clone());
            (entry.file.language.name(), files.collect())
        }
        None => {
            let files = prebuilt::files_below(&sources.root).into_iter();
            ("prebuilt", files.filter(|file| files::is_program(file)).collect())
        }
    };
    let names =
        files.iter().map(|file| file.file_name().unwrap_or_default().to_string_lossy().into());
    Ok(if files.is_empty() {
        format!("nothing to grade: {}", sources.why_nothing())
    } else {
        format!("{kind}: {}", sources::list(names, 8))
    })
}
