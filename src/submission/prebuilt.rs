//! Programs that need no compiler of ours: executables, scripts, jars, classes, and what `--build` leaves.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::build::{Builder, Built, words};
use super::sources::{self, Language, Sources, extension};
use super::{
    Launch, Program, Site, class_file, command, is_named, java, python, unlikeliness, warm,
};
use crate::sandbox::{Access, toolchains};

fn head(path: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(256).read_to_end(&mut head));
    head
}

/// The words of a `#!` line.
pub fn interpreter(script: &Path) -> Option<Vec<String>> {
    let head = head(script);
    let line =
        String::from_utf8_lossy(head.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?)
            .into_owned();
    let mut words: Vec<String> = line.split_whitespace().map(String::from).collect();
    if words.first()?.ends_with("/env")
        && words.get(1).is_some_and(|word| !word.contains(['-', '=']))
    {
        words.remove(0);
    }
    Some(words)
}

fn is_runnable(path: &Path) -> bool {
    let head = head(path);
    [&b"#!"[..], b"\x7fELF", b"\xcf\xfa\xed\xfe"].iter().any(|magic| head.starts_with(magic))
        && !["o", "so", "a"].contains(&extension(path).as_str())
}

pub fn is_program(path: &Path) -> bool {
    ["class", "jar"].contains(&&*extension(path)) || is_runnable(path)
}

/// Archives lose run bits, and a confined build cannot always set them. `path` must be our own copy.
pub fn mark_if_runnable(path: &Path) -> Result<()> {
    if !path.is_symlink() && path.is_file() && is_runnable(path) {
        fs::set_permissions(path, fs::Permissions::from_mode(0o755))?;
    }
    Ok(())
}

/// A file that the user named, run where it is.
pub fn prepare(path: &Path, site: &Site) -> Result<Program> {
    let shown = path.display();
    let is_java = ["jar", "class"].contains(&extension(path).as_str());
    ensure!(
        is_java || toolchains::is_executable(path) || !is_runnable(path),
        "{shown} lacks its run bit; run `chmod +x {}`",
        shlex::try_quote(&path.to_string_lossy())?
    );
    ensure!(
        is_java || toolchains::is_executable(path),
        "{shown} is neither executable nor a source in Java, C, C++, Python or Rust; run `chmod +x` on it, \
         unpack it if it is an archive, or name its interpreter with --cmd"
    );
    command::refuse_checker(path, site)?;
    let mut launches = launches(site, path)?;
    ensure!(!launches.is_empty(), "{shown} has no `main`; name the class that has one");
    let (script, folder) = (interpreter(path), path.parent().context("the program has no folder")?);
    let mut policy = site.policy(|access| {
        access.allow(path);
        if script.is_some() || extension(path) == "class" {
            allow_folder(access, folder, site);
        }
        launches
            .iter()
            .filter(|launch| launch.argv[0] != path)
            .for_each(|launch| toolchains::allow_tool(access, launch.argv[0].as_ref()));
        warm::allow(access, site);
    });
    command::prepare_for_wrappers(&mut policy, site);
    if script.is_some() {
        // A wrapper may name its neighbours as if it ran beside them.
        launches.push(Launch {
            folder: Some(folder.into()),
            warm: None,
            bare_names: false,
            ..launches[0].clone()
        });
    }
    Ok(Program { launches, policy, failed_build: None, _folder: None })
}

/// A script's folder, less any corpus or results. Of a home or a shared folder it gets only the
/// program files that lie directly in it.
pub fn allow_folder(access: &mut Access, folder: &Path, site: &Site) {
    let shared =
        [toolchains::home(), std::env::temp_dir().canonicalize().ok(), Some("/tmp".into())];
    if (site.is_secret)(folder) || shared.iter().flatten().any(|shared| shared.starts_with(folder))
    {
        access.allow_listing(folder);
        let is_code = |path: &PathBuf| {
            !path.is_symlink()
                && path.is_file()
                && (Language::of(path).is_some() || is_program(path))
        };
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .filter(is_code)
            .for_each(|path| access.allow(path));
        return;
    }
    access.allow(folder);
    for entry in walkdir::WalkDir::new(folder).max_depth(4).into_iter().take(20_000).flatten() {
        if entry.file_type().is_dir() && (site.is_secret)(entry.path())
            || entry.file_name() == env!("CARGO_PKG_NAME")
        {
            access.hide(entry.path());
        }
    }
}

fn launches(site: &Site, path: &Path) -> Result<Vec<Launch>> {
    let name = path.file_name().unwrap_or_default().display();
    let plain = |description, argv| Launch { description, argv, ..Launch::default() };
    if extension(path) == "class" {
        let class = class_file::main_class(&fs::read(path)?);
        let root = class.as_ref().and_then(|class| path.ancestors().nth(class.split('.').count()));
        return java::launches(
            site,
            &Vec::from_iter(root.map(PathBuf::from)),
            class.into_iter().filter(|_| root.is_some()),
        );
    }
    if extension(path) == "jar" {
        let argv = [java::jvm(site)?, vec!["-jar".into(), path.into()]].concat();
        return Ok(vec![Launch {
            overhead: java::OVERHEAD,
            bare_names: true,
            ..plain(format!("Java, {name}"), argv)
        }]);
    }
    let Some(line) = interpreter(path) else {
        return Ok(vec![plain(format!("the executable {name}"), words([path]))]);
    };
    let Some(program) = toolchains::which(&line[0]) else {
        bail!("{name} asks for `{}`, which is not installed", crate::text::printable(&line[0]));
    };
    Ok(vec![match python::resolve(site, &program).filter(|_| line.len() == 1) {
        Some(python) => Launch { bare_names: false, ..python::launch(site, &python, path) },
        None => plain(
            format!("the script {name}"),
            [words([program]), words(&line[1..]), words([path])].concat(),
        ),
    }])
}

/// The runnable files in our copy of a submission.
pub fn find(
    site: &Site,
    root: &Path,
    main: Option<&str>,
    wanted: impl Fn(&Path) -> bool,
) -> Result<Vec<Launch>> {
    let listed = walkdir::WalkDir::new(root).sort_by_file_name().into_iter().flatten();
    let mut files: Vec<PathBuf> =
        listed.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect();
    files.iter().try_for_each(|path| mark_if_runnable(path))?;
    files.retain(|path| wanted(path) && is_program(path));
    files.retain(|path| {
        is_named(main, path)
            || is_named(main.map(|main| main.replace('.', "/") + ".class").as_deref(), path)
    });
    files.sort_by_key(|path| {
        (
            unlikeliness(&path.strip_prefix(root).unwrap_or(path).to_string_lossy()),
            path.components().count(),
        )
    });
    let mut found = Vec::new();
    for path in &files {
        for launch in launches(site, path)? {
            let beside = interpreter(path).map(|_| Launch {
                folder: path.parent().map(Into::into),
                warm: None,
                ..launch.clone()
            });
            found.extend([launch].into_iter().chain(beside));
        }
    }
    Ok(found)
}

/// A program that the user's own command names and the shell did not find: no student's fault.
fn missing_tool<'c>(command: &'c str, log: &str) -> Option<&'c str> {
    command.split([' ', ';', '&', '|', '(', '\n']).find(|word| {
        let said = |complaint| log.contains(&format!(": {word}: {complaint}"));
        !word.contains('/')
            && (said("not found") || said("command not found"))
            && toolchains::which(word).is_none()
    })
}

/// Runs `--build` in the copy, and takes `--main`, or else whatever the build made.
pub fn after_build(
    command: &str,
    builder: &mut Builder,
    sources: &Sources,
    main: Option<&str>,
) -> Result<Built> {
    let modified = |path: &Path| path.metadata().and_then(|found| found.modified()).ok();
    let before: Vec<_> = sources::walk(&sources.root, &|_| false)?
        .into_iter()
        .map(|path| (modified(&path), path))
        .collect();
    let top =
        match &fs::read_dir(&sources.root)?.flatten().map(|entry| entry.path()).collect::<Vec<_>>()
            [..]
        {
            [wrapper]
                if wrapper.is_dir()
                    && !command
                        .contains(&*wrapper.file_name().unwrap_or_default().to_string_lossy()) =>
            {
                wrapper.clone()
            }
            _ => sources.root.clone(),
        };
    if let Err(log) = builder.run(words(["/bin/sh", "-c", command]), &top)? {
        if let Some(tool) = missing_tool(command, &log) {
            bail!("--build needs `{tool}`, which is not on the PATH; install it");
        }
        return Ok(Err(if log.is_empty() {
            format!("`{command}` failed without a message.\n")
        } else {
            log
        }));
    }
    let main = main.filter(|_| sources.named.as_deref() != main);
    let is_new = |path: &Path| !before.contains(&(modified(path), path.to_owned()));
    let mut launches =
        find(builder.site, &sources.root, main, |path| main.is_some() || is_new(path))?;
    let scripts = sources.of(Language::Python);
    if launches.is_empty() && !scripts.is_empty() {
        return python::build(builder, sources, &scripts, main);
    }
    if launches.is_empty() {
        launches = find(builder.site, &sources.root, main, |_| true)?;
    }
    Ok(Ok(launches))
}
