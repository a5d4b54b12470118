//! The compilers and runtimes on this machine: what of them a program may read, and the variables they need.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{ALL, Profile};
use crate::sandbox::{Access, toolchains};
use crate::submission::flavour;

/// What a wrapper script or a build is likely to call, beside the languages' own tools.
const OTHERS: Profile = Profile {
    tools: &["ruby", "perl", "bash", "make", "cmake"],
    prefixes: &["CONDA_PREFIX"],
    managers: &[("ASDF_DATA_DIR", ".asdf", &[""]), ("RBENV_ROOT", ".rbenv", &[""])],
    ..Profile::BARE
};

fn all<T>(part: fn(&Profile) -> &'static [T]) -> impl Iterator<Item = &'static T> {
    ALL.iter().map(|language| language.profile()).chain([&OTHERS]).flat_map(part)
}

pub fn is_tool(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    all(|it| it.tools).chain(&["sh", "env"]).any(|tool| [&*name, unversioned].contains(tool))
}

fn manager_folders() -> impl Iterator<Item = (&'static str, PathBuf, &'static [&'static str])> {
    all(|it| it.managers).filter_map(|&(variable, default, parts)| {
        let usual = || Some(toolchains::home()?.join(default));
        let folder = env::var_os(variable).map(PathBuf::from).or_else(usual)?;
        folder.is_dir().then_some((variable, folder, parts))
    })
}

/// Those of these variables that the user has set.
pub(super) fn passed_on(names: &[&'static str]) -> Vec<(&'static str, OsString)> {
    names.iter().filter_map(|name| Some((*name, env::var_os(name)?))).collect()
}

/// All that a program gets of the environment. The keeper adds `HOME` and `TMPDIR`.
pub fn environment() -> Vec<(OsString, OsString)> {
    let path = env::join_paths(toolchains::search_path()).unwrap_or_default();
    let mut variables = vec![("LANG", "C.UTF-8".into()), ("PATH", path)];
    variables.extend(passed_on(&["LD_LIBRARY_PATH", "SDKROOT", "DEVELOPER_DIR"]));
    variables.extend(passed_on(&Vec::from_iter(all(|it| it.prefixes).copied())));
    variables.extend(manager_folders().map(|(variable, folder, _)| (variable, folder.into())));
    variables.extend(flavour::VARIABLES.iter().map(|&(name, value)| (name, value.into())));
    variables.extend(ALL.iter().flat_map(|language| language.variables()));
    variables.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

/// Grants the usual toolchains and their libraries, but nothing within the `secrets`.
pub fn allow(access: &mut Access, secrets: &[PathBuf]) {
    for (_, folder, parts) in manager_folders() {
        parts.iter().for_each(|part| access.allow(folder.join(part)));
    }
    for prefix in all(|it| it.prefixes).filter_map(env::var_os) {
        toolchains::allow_prefix(access, Path::new(&prefix));
    }
    for tool in all(|it| it.tools).filter_map(toolchains::which) {
        toolchains::allow_tool(access, &tool);
    }
    ALL.iter().for_each(|language| language.allow_libraries(access, secrets));
}
