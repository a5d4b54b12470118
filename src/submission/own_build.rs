//! Builds that run someone else's commands: the student's Makefile or CMake project, and `--build`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::build::{Builder, Built, Failure, MissingTool, tool, words};
use super::files::{is_build_file, is_compiled, is_makefile};
use super::program::Launch;
use super::rank::{Rank, nearness};
use super::sources::{SourceFile, Sources};
use super::{Site, attempts, objects, prebuilt, stage};
use crate::language::recipe::{Copy, Debugging, Maker, Recipe};
use crate::language::{self, Language, native};
use crate::sandbox::toolchains;
use crate::text::{self, MIB, pattern};

/// How many projects of one submission are built.
const MAX_PROJECTS: usize = 4;
/// Beside the languages' own.
const TOOLS: &[&str] = &["gcc", "g++", "clang", "clang++", "make", "cmake"];

/// The likeliest of the topmost folders that hold these files, less those of earlier attempts.
fn project_folders<'a>(files: &[&'a Path]) -> Vec<&'a Path> {
    let earlier = attempts::superseded(files.iter().copied());
    let current = files.iter().filter(|file| !earlier.contains_key(**file));
    let mut folders: Vec<&Path> = current.filter_map(|file| file.parent()).collect();
    folders.sort();
    folders.dedup_by(|inner, outer| inner.starts_with(outer));
    folders.sort_by_key(|folder| Rank::of_name(folder));
    folders.truncate(MAX_PROJECTS);
    folders
}

/// A tool that the log says was not found, and that is indeed not installed.
fn missing_tool<'c>(tools: impl IntoIterator<Item = &'c str>, log: &str) -> Option<&'c str> {
    tools.into_iter().find(|word| {
        let said = |complaint| log.contains(&format!(": {word}: {complaint}"));
        !word.contains('/')
            && ["not found", "command not found", "Command not found", "No such file"]
                .into_iter()
                .any(said)
            && toolchains::which(word).is_none()
    })
}

/// What a build left behind.
struct Made {
    /// The files that are new or changed.
    files: Vec<PathBuf>,
    failure: Option<Failure>,
}

fn run(builder: &mut Builder, steps: &[Vec<OsString>], root: &Path, folder: &Path) -> Result<Made> {
    let dated = |path: PathBuf| (path.metadata().and_then(|found| found.modified()).ok(), path);
    let listed = || prebuilt::files_below(root).into_iter().map(dated);
    let before: std::collections::HashSet<_> = listed().collect();
    let mut failure = None;
    for step in steps {
        failure = builder.run(step, &root.join(folder))?.err();
        if failure.is_some() {
            break;
        }
    }
    Ok(Made {
        files: listed().filter(|file| !before.contains(file)).map(|(_, path)| path).collect(),
        failure,
    })
}

/// Someone else's commands, which take no options of ours, whatever the aim.
struct Commands {
    steps: Vec<Vec<OsString>>,
    executable: PathBuf,
}

impl Maker for Commands {
    fn steps(&self, _: &Copy) -> Result<Vec<Vec<OsString>>> {
        Ok(self.steps.clone())
    }

    fn launch(&self, site: &Site, copy: &Copy) -> Result<Launch> {
        Ok(native::launch(site, &copy.root.join(&self.executable)))
    }

    fn debugger(&self, debugging: &Debugging) -> Result<Vec<OsString>> {
        native::debugger(&self.executable, debugging)
    }
}

/// How an executable below `root` was built, if it records its sources.
fn recipe(
    (root, executable): (&Path, &Path),
    sources: &Sources,
    folder: &Path,
    steps: &[Vec<OsString>],
) -> Option<Recipe> {
    let files = sources.for_cc();
    let nearest = |name: &PathBuf| {
        let namesakes = files.iter().filter(|file| file.path.ends_with(name));
        let rank = |file: &&&SourceFile| {
            (nearness(&folder.join(name), &file.path), std::cmp::Reverse(Rank::of_name(&file.path)))
        };
        namesakes.max_by_key(rank).copied()
    };
    let mut used: Vec<&SourceFile> =
        objects::recorded_sources(executable).iter().filter_map(nearest).collect();
    used.sort_by_key(|file| !file.has_main());
    // Of the languages that link, a later one in the list takes in the earlier.
    let is_used =
        |language: &&&dyn Language| used.iter().any(|it| it.language.name() == language.name());
    let language = *language::ALL.iter().rfind(is_used)?;
    let used = used.iter().map(|file| file.path.clone()).collect();
    let maker =
        Commands { steps: steps.into(), executable: executable.strip_prefix(root).ok()?.into() };
    Some(Recipe { folder: folder.into(), ..Recipe::new(language, &sources.root, used, maker) })
}

/// What each Makefile or CMake project of C or C++ makes, with the build file's path. `is_current`
/// tells the entry points of the latest attempt.
pub fn by_build_files(
    builder: &mut Builder,
    sources: &Sources,
    is_current: impl Fn(&Path) -> bool,
) -> Result<Vec<(PathBuf, Built)>> {
    let code = sources.for_cc();
    let mut files: Vec<&Path> = sources.others.iter().map(PathBuf::as_path).collect();
    files.retain(|file| {
        let builds = |source: &&SourceFile| {
            file.parent().is_some_and(|folder| source.path.starts_with(folder))
                && is_current(&source.path)
        };
        (is_makefile(file) || file.ends_with("CMakeLists.txt")) && code.iter().any(builds)
    });
    let mut results = Vec::new();
    for folder in project_folders(&files) {
        let mut here: Vec<&Path> =
            files.iter().copied().filter(|file| file.parent() == Some(folder)).collect();
        // Beside a CMake project, the Makefile is CMake's, and names the student's own folders.
        here.sort_by_key(|file| is_makefile(file));
        for file in here {
            let built = by_build_file(builder, sources, file, folder)?;
            let is_built = built.is_ok();
            results.push((file.to_owned(), built));
            if is_built {
                break;
            }
        }
    }
    Ok(results)
}

fn build_tool(file: &Path) -> Result<PathBuf> {
    let program = if is_makefile(file) { "make" } else { "cmake" };
    tool(&[program], &text::printable(&file.to_string_lossy()), program)
}

/// Sources that do not build without the flags in a build file are not at fault if its tool is missing.
pub fn ensure_dispensable(sources: &Sources, file: &Path) -> Result<()> {
    let text = text::decode_leniently(&text::read_file(&sources.root.join(file), 16 * MIB)?);
    let flags =
        pattern!(r"(?i)definitions|configure_file|link_libraries|(?-i)[\s=(]-(D|l|include)");
    if flags.is_match(&text) { build_tool(file).map(drop) } else { Ok(()) }
}

fn by_build_file(
    builder: &mut Builder,
    sources: &Sources,
    file: &Path,
    folder: &Path,
) -> Result<Built> {
    let name = file.file_name().unwrap_or_default();
    let program = match build_tool(file) {
        Ok(program) => words([program]),
        Err(missing) => return Ok(Err(format!("{missing}\n").into())),
    };
    let call = |arguments: &[&str]| [program.clone(), words(arguments)].concat();
    let mut steps = match is_makefile(file) {
        // The first target may go on to run the program or its tests, and fail there.
        true => vec![[call(&["-k", "-f"]), words([name])].concat()],
        false => vec![call(&["-S", ".", "-B", "cmake-out"]), call(&["--build", "cmake-out"])],
    };
    builder.intercept_compilers()?;
    let root = builder.new_folder()?.join(stage::ROOT);
    stage::copy(&sources.root, &root)?;
    let mut made = run(builder, &steps, &root, folder)?;
    let lacks_compiler = |failure: &Failure| {
        ["not found", "No such file"].iter().any(|sign| failure.log.contains(sign))
    };
    if is_makefile(file) && made.failure.as_ref().is_some_and(lacks_compiler) {
        steps[0].extend(words(["CC=cc", "CXX=c++"]));
        made.files.extend(run(builder, &steps, &root, folder)?.files);
    }
    made.files.retain(|path| is_compiled(path));
    let mut launches = Vec::new();
    for (path, launch) in prebuilt::find(builder.site, &root, &made.files, None)? {
        let recipe = recipe((&root, &path), sources, folder, &steps);
        let name = recipe
            .as_ref()
            .map_or(launch.name.clone(), |recipe| recipe.sources[0].to_string_lossy().into());
        let language = recipe.as_ref().map_or("C or C++", |recipe| recipe.language.name());
        let description = format!("{language}, {name}, built by {}", file.display());
        launches.push(Launch { description, name, recipe, bare_names: true, ..launch });
    }
    Ok(match made.failure {
        _ if !launches.is_empty() => Ok(launches),
        Some(failure) => Err(failure),
        None => Err(format!("{} ended well, but made no program.\n", file.display()).into()),
    })
}

/// What `--build` made, and a folder in which it ended well.
pub struct Commanded {
    pub launches: Vec<Launch>,
    pub folder: PathBuf,
}

/// Runs `--build` at the top of the submission, or else on the way down to each project in it.
pub fn by_command(
    builder: &mut Builder,
    sources: &Sources,
    command: &str,
    main: Option<&str>,
) -> Result<Result<Commanded, Failure>> {
    let (root, steps) = (&sources.root, [words(["/bin/sh", "-c", command])]);
    if !sources.for_cc().is_empty() || !sources.headers.is_empty() {
        builder.intercept_compilers()?;
    }
    let build_files = sources.others.iter().filter(|file| is_build_file(file));
    let mut files: Vec<&Path> = sources
        .files
        .iter()
        .map(|file| &file.path)
        .chain(build_files)
        .map(PathBuf::as_path)
        .collect();
    if files.is_empty() {
        files = sources.others.iter().map(PathBuf::as_path).collect();
    }
    let projects = if files.is_empty() { vec![Path::new("")] } else { project_folders(&files) };
    let (mut tried, mut worked) = (Vec::new(), Vec::<&Path>::new());
    let (mut launches, mut failure) = (Vec::new(), None);
    for (rank, project) in projects.into_iter().enumerate() {
        for folder in Vec::from_iter(project.ancestors()).into_iter().rev() {
            if tried.contains(&folder) || worked.iter().any(|above| folder.starts_with(above)) {
                continue;
            }
            tried.push(folder);
            let made = run(builder, &steps, root, folder)?;
            let Some(mut failed) = made.failure else {
                worked.push(folder);
                let files = if main.is_some() {
                    prebuilt::files_below(&root.join(folder))
                } else {
                    made.files
                };
                for (path, launch) in prebuilt::find(builder.site, root, &files, main)? {
                    launches.push(Launch {
                        recipe: recipe((root, &path), sources, folder, &steps),
                        ..launch
                    });
                }
                continue;
            };
            let compiled = language::ALL.iter().map(|it| it.profile()).filter(|it| !it.is_script);
            let tools = compiled.flat_map(|it| it.tools).chain(TOOLS).copied();
            let named = command.split([' ', ';', '&', '|', '(', '\n']).chain(tools);
            if let Some(tool) = missing_tool(named, &failed.log) {
                bail!(MissingTool(format!(
                    "--build needs `{tool}`, which is not on the PATH; install it"
                )));
            }
            if failed.log.is_empty() {
                failed.log = format!("`{command}` failed without a message.\n");
            }
            // Where the command got as far as a source, its log tells the most.
            let reached = |log: &str| {
                sources.files.iter().any(|file| {
                    log.contains(&format!(
                        "{}:",
                        file.path.file_name().unwrap_or_default().display()
                    ))
                })
            };
            let worth = (failed.was_stopped, reached(&failed.log), rank == 0);
            if failure
                .as_ref()
                .is_none_or(|(best, _)| worth > *best || worth == *best && !worth.1 && !worth.0)
            {
                failure = Some((worth, failed));
            }
        }
    }
    Ok(match worked.first() {
        Some(folder) => Ok(Commanded { launches, folder: root.join(folder) }),
        None => Err(failure.map_or_else(|| String::new().into(), |(_, failure)| failure)),
    })
}
