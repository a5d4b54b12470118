//! Finds installed programs, and grants the installations around them.

use std::env;
use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::Access;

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
