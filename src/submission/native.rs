//! C, C++ and Rust: an executable for each file that has a `main`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::build::{Builder, Built, argument, tool, words};
use super::sources::{Language, SourceFile, Sources, capture};
use super::{Launch, MAX_LAUNCHES, is_named, prebuilt, unlikeliness};

/// Compiler calls that have to succeed one after the other.
type Recipe = Vec<Vec<OsString>>;

pub fn build(
    builder: &mut Builder,
    sources: &Sources,
    language: Language,
    main: Option<&str>,
) -> Result<Built> {
    let (compiler, trial) = match language {
        Language::C => (tool(&["cc", "gcc", "clang"], "C", "gcc or clang")?, "trial.c"),
        Language::Cpp => (tool(&["c++", "g++", "clang++"], "C++", "g++ or clang")?, "trial.cpp"),
        _ => (tool(&["rustc"], "Rust", "it with rustup")?, "trial.rs"),
    };
    let files = sources.of(language);
    let (mut mains, parts): (Vec<&SourceFile>, Vec<&SourceFile>) =
        files.iter().partition(|file| file.has_main());
    if mains.is_empty() {
        mains.extend(files.first());
    }
    mains.retain(|file| is_named(main, &file.path) && !file.path.ends_with("build.rs"));
    mains.sort_by_key(|file| unlikeliness(&file.path.to_string_lossy()));
    let (mut launches, mut first_log) = (Vec::new(), None);
    for (index, entry) in mains.iter().take(MAX_LAUNCHES).enumerate() {
        let program = builder.folder.join(format!("program-{}-{index}", language as usize));
        let recipes = match language {
            Language::Rust => rust_recipes(&compiler, sources, entry, &program),
            _ => c_recipes(&compiler, sources, entry, &parts, &program),
        };
        match first_that_works(builder, recipes, &sources.root)? {
            Ok(()) => {
                prebuilt::mark_if_runnable(&program)?;
                let description = format!("{}, {}", language.name(), entry.path.display());
                launches.push(Launch {
                    description,
                    argv: vec![program.into()],
                    bare_names: true,
                    ..Launch::default()
                });
            }
            Err(log) => {
                _ = first_log.get_or_insert((
                    log,
                    unlikeliness(&entry.path.to_string_lossy()),
                    launches.is_empty(),
                ))
            }
        }
    }
    match first_log {
        // A test that builds does not make up for a solution that does not.
        Some((log, rank, true))
            if launches.is_empty()
                || mains[1..]
                    .iter()
                    .all(|file| unlikeliness(&file.path.to_string_lossy()) / 2 > rank / 2) =>
        {
            let empty = if language == Language::Rust {
                "fn main() {}"
            } else {
                "int main(void) { return 0; }"
            };
            builder.vouch_for_tool(words([compiler]), trial, empty)?;
            Ok(Err(log))
        }
        _ => Ok(Ok(launches)),
    }
}

/// Fails with the first recipe's log.
fn first_that_works(
    builder: &mut Builder,
    mut recipes: Vec<Recipe>,
    root: &Path,
) -> Result<Result<(), String>> {
    recipes.dedup();
    let mut first_log = None;
    'recipes: for recipe in recipes {
        for call in recipe {
            if let Err(log) = builder.run(call, root)? {
                first_log.get_or_insert(log);
                continue 'recipes;
            }
        }
        return Ok(Ok(()));
    }
    Ok(Err(first_log.unwrap_or_default()))
}

/// With all the other files; with those that it does not include; with its neighbours; alone.
fn c_recipes(
    compiler: &Path,
    sources: &Sources,
    entry: &SourceFile,
    parts: &[&SourceFile],
    program: &Path,
) -> Vec<Recipe> {
    // A header may be named from any folder above it, as by `-I include` and `"tree/node.h"`.
    let included_files = sources.headers.iter().chain(sources.files.iter().map(|file| &file.path));
    let mut folders: Vec<PathBuf> = included_files
        .flat_map(|path| path.ancestors().skip(1))
        .map(|folder| Path::new(".").join(folder))
        .collect();
    folders
        .sort_by_cached_key(|folder| (unlikeliness(&folder.to_string_lossy()) / 2, folder.clone()));
    folders.dedup();
    let call = |standard: &str, keep: &dyn Fn(&SourceFile) -> bool| {
        let language = if entry.language == Language::C { "c" } else { "c++" };
        let mut call = words([compiler.as_os_str(), "-o".as_ref(), program.as_ref()]);
        // Older compilers let a header define a global variable, as `-fcommon` does.
        call.extend(words(["-O2", "-w", "-pthread", "-fcommon", standard, "-x", language]));
        for option in ["-iquote", "-idirafter"] {
            call.extend(folders.iter().flat_map(|folder| [option.into(), folder.into()]));
        }
        call.push(argument(&entry.path).into());
        call.extend(
            parts
                .iter()
                .filter(|part| part.path != entry.path && keep(part))
                .map(|part| argument(&part.path).into()),
        );
        call.push("-lm".into());
        vec![call]
    };
    let included = |part: &SourceFile| {
        let name = part.path.file_name().unwrap_or_default().to_string_lossy();
        sources.files.iter().any(|file| file.text.contains(&format!("{name}\"")))
    };
    let [usual, newer] = if entry.language == Language::C {
        ["-std=gnu17", "-std=gnu2x"]
    } else {
        ["-std=gnu++17", "-std=gnu++2b"]
    };
    vec![
        call(usual, &|_| true),
        call(usual, &|part| !included(part)),
        call(usual, &|part| part.path.parent() == entry.path.parent()),
        call(usual, &|_| false),
        call(newer, &|part| !included(part)),
    ]
}

/// Follows a Cargo.toml as far as the edition and a library beside the program; crates cannot be fetched.
fn rust_recipes(
    rustc: &Path,
    sources: &Sources,
    entry: &SourceFile,
    program: &Path,
) -> Vec<Recipe> {
    let read =
        |folder: &Path| std::fs::read_to_string(sources.root.join(folder).join("Cargo.toml")).ok();
    let project = entry.path.ancestors().skip(1).find_map(|folder| Some((folder, read(folder)?)));
    let setting =
        |key: &str| capture(&format!(r#"(?m)^\s*{key}\s*=\s*"([\w-]+)""#), &project.as_ref()?.1);
    let library = project
        .as_ref()
        .map(|(folder, _)| folder.join("src/lib.rs"))
        .filter(|path| sources.root.join(path).exists());
    let recipe = |edition: String| {
        let call = |name: &str, file: &Path, output: &Path| {
            let mut call =
                words([rustc.as_os_str(), argument(file).as_ref(), "-o".as_ref(), output.as_ref()]);
            call.extend(words([
                "-O",
                "--cap-lints=allow",
                "--edition",
                &edition,
                "--crate-name",
                name,
            ]));
            call
        };
        let mut last = call("program", &entry.path, program);
        let Some((library, name)) = library.as_ref().zip(setting("name")) else {
            return vec![last];
        };
        let (name, archive) =
            (name.replace('-', "_"), program.with_file_name("libsubmission.rlib"));
        last.extend(words(["--extern", &format!("{name}={}", archive.display())]));
        vec![[call(&name, library, &archive), words(["--crate-type=rlib"])].concat(), last]
    };
    setting("edition")
        .map_or(vec!["2021".into(), "2024".into()], |edition| vec![edition])
        .into_iter()
        .map(recipe)
        .collect()
}
