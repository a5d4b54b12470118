//! Programs that are ready to run: executables, scripts, jars and classes.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::attempts;
use super::build::{MissingTool, words};
use super::files::{
    extension, is_program, is_runnable, mark_if_runnable, needs_neighbours, shebang,
};
use super::program::{Launch, Program};
use super::rank::{Rank, is_named};
use super::site::Site;
use crate::language::{self, native};
use crate::sandbox::{self, Access, toolchains};
use crate::text;

pub fn refuse_checker(program: &Path, site: &Site) -> Result<()> {
    ensure!(
        site.access.is_none() || !Access::is_checker(program),
        "the sandbox hides the checker from submissions; add `--sandbox off` to check the reference itself"
    );
    Ok(())
}

/// A file that the user named, run where it is.
pub fn prepare(path: &Path, site: &Site) -> Result<Program> {
    let shown = path.display();
    let has_runtime = language::of_program(path).is_some();
    ensure!(
        has_runtime || toolchains::is_executable(path) || !is_runnable(path),
        "{shown} lacks its run bit; run `chmod +x {}`",
        shlex::try_quote(&path.to_string_lossy())?
    );
    ensure!(
        has_runtime || toolchains::is_executable(path),
        "{shown} is neither executable nor a source in {}; run `chmod +x` on it, \
         unpack it if it is an archive, or name its interpreter with --cmd",
        language::names()
    );
    refuse_checker(path, site)?;
    let needs_folder = needs_neighbours(path);
    if site.access.is_some() && !needs_folder && sandbox::is_on_windows_drive(path) {
        let folder = site.workspace.folder("copy-")?;
        let copy = folder.path().join(path.file_name().unwrap_or_default());
        fs::copy(path, &copy).with_context(|| format!("cannot copy {shown}"))?;
        return Ok(Program { _folders: vec![folder], ..in_place(&copy, false, site)? });
    }
    in_place(path, needs_folder, site)
}

/// None for a file that has nothing to start, as a class without a `main`.
fn launch_of(site: &Site, path: &Path) -> Result<Option<Launch>> {
    if let Some(language) = language::of_program(path) {
        return language.launch_program(site, path);
    }
    let name = path.file_name().unwrap_or_default().display();
    let plain = |description, argv| Launch { description, argv, ..Launch::default() };
    let Some(line) = shebang(path) else {
        let launch = plain(format!("the executable {name}"), words([path]));
        return Ok(Some(Launch { warm: native::warm(site), ..launch }));
    };
    let Some(program) = toolchains::which(&line[0]) else {
        let asked = text::printable(&line[0]);
        bail!(MissingTool(format!("{name} asks for `{asked}`, which is not installed")));
    };
    let mut known = language::ALL.iter().filter(|_| line.len() == 1);
    let launch = known.find_map(|it| it.launch_script(site, &program, path)).unwrap_or_else(|| {
        let argv = [words([&program]), words(&line[1..]), words([path])].concat();
        plain(format!("the script {name}"), argv)
    });
    Ok(Some(Launch { bare_names: false, is_wrapper: true, ..launch }))
}

fn in_place(path: &Path, needs_folder: bool, site: &Site) -> Result<Program> {
    let launch = launch_of(site, path)?.with_context(|| {
        format!("{} has no `main`; name the class that has one", path.display())
    })?;
    let folder = path.parent().context("the program has no folder")?;
    let mut policy = site.policy(|access| {
        access.allow(path);
        if needs_folder {
            allow_folder(access, folder, site);
        }
        if launch.argv[0] != path {
            toolchains::allow_tool(access, launch.argv[0].as_ref());
        }
    });
    site.prepare_for_wrappers(&mut policy);
    let beside = launch.is_wrapper.then(|| launch.in_folder(folder));
    Ok(Program::new([launch].into_iter().chain(beside).collect(), policy))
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
                && (language::of(path).is_some() || is_program(path))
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

/// The regular files in a folder of ours, where a build may have left links.
pub fn files_below(root: &Path) -> Vec<PathBuf> {
    let listed = walkdir::WalkDir::new(root).sort_by_file_name().into_iter();
    // CMake tries the compiler out in there.
    let entries = listed.filter_entry(|entry| entry.file_name() != "CMakeFiles").flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

/// The programs among these files in our copy of a submission, the likeliest first, each with its path.
pub fn find(
    site: &Site,
    root: &Path,
    files: &[PathBuf],
    main: Option<&str>,
) -> Result<Vec<(PathBuf, Launch)>> {
    files.iter().try_for_each(|path| mark_if_runnable(path))?;
    let programs = files.iter().filter(|path| is_program(path));
    let mut paths: Vec<&Path> = programs.flat_map(|path| path.strip_prefix(root)).collect();
    paths.retain(|path| {
        main.is_none_or(|main| {
            is_named(main, path)
                || is_named(&format!("{}.{}", main.replace('.', "/"), extension(path)), path)
        })
    });
    let earlier = attempts::superseded(paths.iter().copied());
    paths.retain(|path| !earlier.contains_key(*path));
    paths.sort_by_key(|path| Rank::of_name(path));
    let mut found = Vec::new();
    for relative in paths {
        let path = root.join(relative);
        let launch = match launch_of(site, &path) {
            Err(error) if error.is::<MissingTool>() && !found.is_empty() => None,
            launch => launch?,
        };
        let Some(launch) = launch else { continue };
        let launch = Launch { name: relative.to_string_lossy().into(), ..launch };
        let beside = path.parent().filter(|_| launch.is_wrapper).map(|to| launch.in_folder(to));
        found.extend([launch].into_iter().chain(beside).map(|launch| (path.clone(), launch)));
    }
    Ok(found)
}
