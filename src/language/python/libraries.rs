//! The libraries that Python finds for this user outside its installation.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::Access;

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Where `pip install --user` puts things. A program has another `HOME`, and so has to be told.
fn user_base() -> Option<PathBuf> {
    let given = env::var_os("PYTHONUSERBASE").map(PathBuf::from);
    given.or_else(|| Some(env::home_dir()?.join(".local")))?.canonicalize().ok()
}

fn user_sites() -> Vec<PathBuf> {
    let versions = user_base().into_iter().flat_map(|base| entries(&base.join("lib")));
    versions.map(|version| version.join("site-packages")).filter(|site| site.is_dir()).collect()
}

/// An empty entry stands for the working folder, which is not the program's.
pub fn search_path() -> Vec<PathBuf> {
    let path = env::var_os("PYTHONPATH").unwrap_or_default();
    env::split_paths(&path).flat_map(|folder| folder.canonicalize()).collect()
}

pub fn environment() -> impl Iterator<Item = (&'static str, OsString)> {
    let base = user_base().filter(|_| !user_sites().is_empty());
    let path = env::join_paths(search_path()).ok().filter(|path| !path.is_empty());
    let variables = [("PYTHONUSERBASE", base.map(Into::into)), ("PYTHONPATH", path)];
    variables.into_iter().filter_map(|(name, value)| Some((name, value?)))
}

fn is_module(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ["py", "pyc", "so"].iter().any(|it| ending == *it))
}

/// The folders that an editable install adds to the path.
fn linked_from(site: &Path) -> impl Iterator<Item = PathBuf> {
    let lists = entries(site).filter(|file| file.extension().is_some_and(|it| it == "pth"));
    let lines = lists.flat_map(fs::read_to_string);
    lines
        .flat_map(|text| Vec::from_iter(text.lines().map(PathBuf::from)))
        .filter(|it| it.is_absolute())
}

/// Of a folder on the path, which may be a whole course's, only what can be imported is granted,
/// and nothing within the `secrets`.
pub fn allow(access: &mut Access, secrets: &[PathBuf]) {
    let is_open = |path: &PathBuf| {
        path.canonicalize().is_ok_and(|real| !secrets.iter().any(|it| real.starts_with(it)))
    };
    let sites = Vec::from_iter(user_sites().into_iter().filter(is_open));
    sites.iter().for_each(|site| access.allow(site));
    let linked = sites.iter().flat_map(|site| linked_from(site));
    for folder in search_path().into_iter().chain(linked).filter(is_open) {
        if folder.is_file() {
            access.allow(&folder);
            continue;
        }
        access.allow_listing(&folder);
        let is_library = |path: &PathBuf| {
            let is_pips = path.extension().is_some_and(|it| it == "libs" || it == "dist-info");
            is_module(path) || is_pips || entries(path).any(|inner| is_module(&inner))
        };
        entries(&folder).filter(is_library).filter(is_open).for_each(|path| access.allow(path));
    }
}
