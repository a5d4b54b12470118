//! Finds compilers and interpreters, wherever they are installed, and the variables they need.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::Access;

/// What a wrapper script is likely to call.
const TOOLS: &[&str] = &[
    "python3", "python", "pypy3", "java", "javac", "cc", "c++", "rustc", "node", "ruby", "perl",
    "bash", "make", "cmake",
];

/// Version managers: the variable that names each one's folder, its default, and the parts to grant.
const MANAGERS: &[(&str, &str, &[&str])] = &[
    ("PYENV_ROOT", ".pyenv", &[""]),
    ("RUSTUP_HOME", ".rustup", &[""]),
    ("CARGO_HOME", ".cargo", &["bin"]),
    ("SDKMAN_DIR", ".sdkman", &["candidates"]),
    ("ASDF_DATA_DIR", ".asdf", &[""]),
    ("RBENV_ROOT", ".rbenv", &[""]),
];
const PREFIX_VARIABLES: &[&str] = &["JAVA_HOME", "CONDA_PREFIX", "VIRTUAL_ENV"];
const PASSED_VARIABLES: &[&str] =
    &["PYENV_VERSION", "RUSTUP_TOOLCHAIN", "LD_LIBRARY_PATH", "SDKROOT", "DEVELOPER_DIR"];

/// Fresh memory is filled with a pattern, so that reading it shows. Our forking library loads first.
pub const ASAN_OPTIONS: &str = "abort_on_error=1:detect_leaks=0:print_legend=0:detect_odr_violation=0:\
                            max_malloc_fill_size=1048576:verify_asan_link_order=0";

pub fn home() -> Option<PathBuf> {
    env::home_dir().and_then(|home| home.canonicalize().ok()).filter(|home| home.parent().is_some())
}

pub fn search_path() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into());
    env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

pub fn which(name: impl AsRef<OsStr>) -> Option<PathBuf> {
    search_path()
        .into_iter()
        .map(|folder| folder.join(name.as_ref()))
        .find(|path| is_executable(path))
}

pub fn is_tool(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    [&*name, unversioned].iter().any(|name| TOOLS.contains(name) || ["sh", "env"].contains(name))
}

fn manager_folders() -> impl Iterator<Item = (&'static str, PathBuf, &'static [&'static str])> {
    MANAGERS.iter().filter_map(|&(variable, default, parts)| {
        let folder =
            env::var_os(variable).map(PathBuf::from).or_else(|| Some(home()?.join(default)))?;
        folder.is_dir().then_some((variable, folder, parts))
    })
}

/// All that a program gets of the environment. The keeper adds `HOME` and `TMPDIR`.
pub fn environment() -> Vec<(OsString, OsString)> {
    let passed = PREFIX_VARIABLES
        .iter()
        .chain(PASSED_VARIABLES)
        .filter_map(|name| Some((*name, env::var_os(name)?)));
    let fixed = [
        ("LANG", "C.UTF-8"),
        ("PYTHONHASHSEED", "0"),
        ("PYTHONDONTWRITEBYTECODE", "1"),
        // A sanitizer's report ends the run. The leak check needs tracing, which the sandbox refuses.
        ("ASAN_OPTIONS", ASAN_OPTIONS),
        ("LSAN_OPTIONS", "detect_leaks=0"),
        ("UBSAN_OPTIONS", "halt_on_error=1:abort_on_error=1"),
        ("TSAN_OPTIONS", "halt_on_error=1:abort_on_error=1"),
    ];
    (passed.chain(fixed.map(|(name, value)| (name, value.into()))))
        .chain([("PATH", env::join_paths(search_path()).unwrap_or_default())])
        .chain(manager_folders().map(|(variable, folder, _)| (variable, folder.into())))
        .chain(super::python_libraries::environment())
        .map(|(name, value)| (name.into(), value))
        .collect()
}

/// Grants the usual toolchains.
pub fn allow_all(access: &mut Access) {
    for (_, folder, parts) in manager_folders() {
        parts.iter().for_each(|part| access.allow(folder.join(part)));
    }
    for prefix in PREFIX_VARIABLES.iter().filter_map(env::var_os) {
        allow_prefix(access, Path::new(&prefix));
    }
    TOOLS.iter().filter_map(which).for_each(|tool| allow_tool(access, &tool));
}

/// Grants an installed program, and the installation around it and around what it links to.
pub fn allow_tool(access: &mut Access, program: &Path) {
    let places = [Some(program.to_owned()), program.canonicalize().ok()];
    for place in places.iter().flatten().filter(|place| !place.starts_with("/usr")) {
        access.allow(place);
        let folder = place.parent().filter(|folder| folder.ends_with("bin"));
        folder.and_then(Path::parent).into_iter().for_each(|prefix| allow_prefix(access, prefix));
    }
}

/// Only the parts that installations have: the prefix may be a home or a course's folder.
pub fn allow_prefix(access: &mut Access, prefix: &Path) {
    if prefix.join("lib").is_dir() && prefix.parent().is_some() && prefix != Path::new("/usr") {
        let parts =
            ["bin", "lib", "lib64", "libexec", "include", "conf", "jre", "release", "pyvenv.cfg"];
        parts.iter().for_each(|part| access.allow(prefix.join(part)));
        // CMake's modules are the only part of `share` that a build needs.
        let shared = std::fs::read_dir(prefix.join("share")).into_iter().flatten().flatten();
        shared
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("cmake"))
            .for_each(|entry| access.allow(entry.path()));
        // A conda compiler keeps its system root under the target's name.
        access.allow(prefix.join(format!("{}-conda-linux-gnu", env::consts::ARCH)));
    }
}
