//! Java: sources are filed under their own package and class, whatever they were called.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::build::{Builder, Built, tool, words};
use super::sources::{self, SourceFile, Sources, capture};
use super::{Launch, MAX_LAUNCHES, Site, class_file, is_named, unlikeliness, warm};
use crate::sandbox::toolchains;
use crate::text::{self, MIB};

/// What a JVM needs beside its heap.
pub const OVERHEAD: u64 = 160 * MIB as u64;

/// No second compiler, few fresh pages, and the shared classes left where they were mapped.
pub const BRISK_OPTIONS: &[&str] = &[
    "-XX:TieredStopAtLevel=1",
    "-XX:MaxNewSize=4m",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:ArchiveRelocationMode=0",
];

pub fn javac() -> Result<Vec<OsString>> {
    let in_java_home = std::env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin/javac"));
    let javac =
        tool(&["javac"], "Java", "a JDK, such as the package default-jdk").or_else(|missing| {
            in_java_home.filter(|path| toolchains::is_executable(path)).ok_or(missing)
        })?;
    let mut call = words([javac]);
    // Inline concatenation spares each freshly loaded class a slow bootstrap.
    call.extend(words([
        "-J-XX:+IgnoreUnrecognizedVMOptions",
        "-J-XX:+UseSerialGC",
        "-J-XX:TieredStopAtLevel=1",
        "-J-XX:+UnlockDiagnosticVMOptions",
        "-J-XX:ArchiveRelocationMode=0",
        "-J-XX:-UsePerfData",
        "-J-Xmx768m",
    ]));
    call.extend(words(["-encoding", "UTF-8", "-proc:none", "-nowarn", "-XDstringConcat=inline"]));
    Ok(call)
}

/// The `java` that belongs to the compiler, since another may be too old for its classes.
pub fn java() -> Result<PathBuf> {
    let beside_javac = javac()
        .ok()
        .and_then(|call| Some(Path::new(&call[0]).canonicalize().ok()?.with_file_name("java")));
    beside_javac.filter(|path| path.exists()).map_or_else(|| tool(&["java"], "Java", "a JDK"), Ok)
}

/// The heap is the memory limit. A JVM does not start under a limit on its address space.
pub fn options(site: &Site) -> Vec<String> {
    let heap = format!("-Xmx{}m", (site.limits.memory / MIB as u64).max(8));
    let fixed = [
        "-XX:+IgnoreUnrecognizedVMOptions",
        // The JVM's own warnings would go to standard output, and spoil a right answer.
        "-Xlog:disable",
        "-XX:+ExitOnOutOfMemoryError",
        "-XX:+DisplayVMOutputToStderr",
        "-XX:-UsePerfData",
        "-Dfile.encoding=UTF-8",
        "-Djava.io.tmpdir=.",
    ];
    fixed.map(String::from).into_iter().chain([heap]).collect()
}

pub fn jvm(site: &Site) -> Result<Vec<OsString>> {
    Ok([words([java()?]), words(options(site)), words(["-XX:+UseSerialGC"])].concat())
}

pub fn build(
    builder: &mut Builder,
    sources: &Sources,
    files: &[&SourceFile],
    main: Option<&str>,
) -> Result<Built> {
    let site = builder.site;
    std::thread::scope(|scope| {
        scope.spawn(|| warm::java_worker(site));
        compile(builder, sources, files, main)
    })
}

fn compile(
    builder: &mut Builder,
    sources: &Sources,
    files: &[&SourceFile],
    main: Option<&str>,
) -> Result<Built> {
    let (mut javac, tree) = (javac()?, builder.folder.join("java"));
    javac.extend(warm::compiler_archive(builder.site));
    let filed = file_by_class(files, main);
    for (path, file) in &filed {
        fs::create_dir_all(tree.join(path).parent().unwrap_or(&tree))?;
        fs::write(tree.join(path), &file.text)?;
    }
    fs::create_dir_all(&tree)?;
    // A file's name may be no class's, so a named file stands for whichever classes it declares.
    let named = filed.iter().find(|(_, file)| main.is_some() && is_named(main, &file.path));
    let wanted = |class: &str| match (named, main) {
        (Some((_, file)), _) => {
            file.mentions(Path::new(class.rsplit(['.', '$']).next().unwrap_or(class)))
        }
        (None, main) => main.is_none_or(|main| is_class(main, class)),
    };
    let mut attempts = 0;
    let mut attempt = |paths: Vec<&PathBuf>| -> Result<Built> {
        attempts += 1;
        let classes = builder.folder.join(format!("classes-{attempts}"));
        fs::create_dir(&classes)?;
        let class_path: Vec<PathBuf> =
            [classes.clone()].into_iter().chain(sources.jars.iter().cloned()).collect();
        let mut call = javac.clone();
        call.extend([
            "-d".into(),
            classes.clone().into(),
            "-sourcepath".into(),
            ".".into(),
            "-cp".into(),
            joined(&class_path),
        ]);
        call.extend(words(paths));
        Ok(match builder.run(call, &tree)? {
            Ok(()) => Ok(launches(
                builder.site,
                &class_path,
                entry_points(&classes)?.into_iter().filter(|class| wanted(class)),
            )?),
            Err(log) => Err(log),
        })
    };
    let log = match attempt(filed.keys().collect())? {
        Ok(launches) if launches.is_empty() && (main.is_none() || named.is_some()) => {
            return Ok(Err("No class has a `public static void main(String[] args)`.".into()));
        }
        Ok(launches) => return Ok(Ok(launches)),
        Err(log) => log,
    };
    // What does not compile may be a unit test or a leftover that the program never uses.
    let mut mains: Vec<&PathBuf> =
        filed.iter().filter(|(_, file)| file.has_main()).map(|(path, _)| path).collect();
    let rank = |path: &&PathBuf| unlikeliness(&path.to_string_lossy()) / 2;
    let best = mains.iter().map(rank).min();
    mains.retain(|path| named.map_or(Some(rank(path)) == best, |(named, _)| named == *path));
    let mut found = Vec::new();
    for &entry in mains.iter().take(MAX_LAUNCHES).filter(|_| filed.len() > 1) {
        found.extend(attempt(vec![entry])?.unwrap_or_default());
    }
    // javac finds by itself only a class that is named after its file.
    let is_blamed =
        |path: &PathBuf| log.lines().any(|line| line.starts_with(&format!("{}:", path.display())));
    let sound: Vec<&PathBuf> = filed.keys().filter(|path| !is_blamed(path)).collect();
    if found.is_empty() && sound.len() < filed.len() && mains.iter().any(|main| !is_blamed(main)) {
        found = attempt(sound)?.unwrap_or_default();
    }
    if found.is_empty() {
        builder.vouch_for_tool(javac, "Trial.java", "class Trial {}")?;
        return Ok(Err(log));
    }
    Ok(Ok(found))
}

pub fn is_class(main: &str, class: &str) -> bool {
    let main = main.trim_end_matches(".class");
    class == main || class.ends_with(&format!(".{main}"))
}

/// Where each file belongs. Of two copies of a class, the one that looks less like a backup wins,
/// then the nearer, the latest resubmission, and the one that is named after the class.
fn file_by_class<'f>(
    files: &[&'f SourceFile],
    main: Option<&str>,
) -> BTreeMap<PathBuf, &'f SourceFile> {
    let stem = |file: &SourceFile| {
        file.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    };
    let resubmission = |file: &SourceFile| {
        capture(r"(?:-| ?\()(\d+)\)?$", &stem(file)).and_then(|number| number.parse::<u32>().ok())
    };
    let mut files = files.to_vec();
    files.retain(|file| stem(file) != "module-info");
    files.sort_by_cached_key(|file| {
        let aside = unlikeliness(&file.path.to_string_lossy()) / 2;
        (
            main.is_some() && is_named(main, &file.path),
            std::cmp::Reverse((aside, file.path.components().count())),
            resubmission(file),
            sources::mentions(&top_level(&file.code()), &file.path),
        )
    });
    let place = |file: &&'f SourceFile| {
        let outline = top_level(&file.code());
        let package = capture(r"\bpackage\s+([\w.\s]+);", &outline).unwrap_or_default();
        let declaration = r"(?:class|interface|enum|record)\s+([^\s<({/.]{1,200})";
        let own_name = capture(r"^([\w$]+)", &stem(file))
            .filter(|name| sources::mentions(&outline, Path::new(name)));
        let class = capture(&format!(r"\bpublic\s+(?:[\w-]+\s+)*?{declaration}"), &outline)
            .or(own_name)
            .or_else(|| capture(&format!(r"\b{declaration}"), &outline))
            .unwrap_or_else(|| stem(file).replace(|c: char| !c.is_alphanumeric(), "_"));
        let folder: PathBuf =
            package.split('.').map(str::trim).filter(|part| part.len() < 200).take(30).collect();
        (super::build::argument(&folder.join(format!("{class}.java"))), *file)
    };
    files.iter().map(place).collect()
}

/// The code outside all braces.
pub fn top_level(code: &str) -> String {
    let mut depth = 0;
    let outside = |c: char| {
        depth += i64::from(c == '{') - i64::from(c == '}');
        (depth <= 0).then_some(if c == '}' { ' ' } else { c })
    };
    code.chars().filter_map(outside).collect()
}

fn joined(class_path: &[PathBuf]) -> OsString {
    words(class_path).join(":".as_ref() as &std::ffi::OsStr)
}

/// The classes under this folder that have a `main`.
pub fn entry_points(classes: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for path in sources::walk(classes, &|_| false)?
        .iter()
        .filter(|path| sources::extension(path) == "class")
    {
        names.extend(class_file::main_class(&text::read_file(path, 64 * MIB)?));
    }
    names.sort_by_key(|name| unlikeliness(name));
    Ok(names)
}

pub fn launches(
    site: &Site,
    class_path: &[PathBuf],
    classes: impl Iterator<Item = String>,
) -> Result<Vec<Launch>> {
    let launch = |class: String| {
        let argv =
            [jvm(site)?, vec!["-cp".into(), joined(class_path), class.clone().into()]].concat();
        let folder = class_path.first().context("an empty class path")?;
        let warm = if class_path.len() == 1 { warm::java(site, folder, &class) } else { None };
        Ok(Launch {
            description: format!("Java, class {class}"),
            argv,
            bare_names: true,
            overhead: OVERHEAD,
            brisk_options: BRISK_OPTIONS,
            warm,
            folder: None,
        })
    };
    // The launcher would take such a name for an option.
    classes.filter(|class| !class.starts_with(['-', '@'])).map(launch).collect()
}
