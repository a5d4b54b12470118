//! Which files a program may read.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::protocol::Grants;
use super::toolchains;

/// Not all of `/etc`, whose secrets root could read, and not `/opt` or `/srv`, where courses live.
#[rustfmt::skip]
const SYSTEM: &[&str] = &[
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/gnu/store", "/snap",
    "/dev/zero", "/dev/random", "/dev/urandom", "/sys/devices/system/cpu", "/sys/kernel/mm/transparent_hugepage",
    "/proc/cpuinfo", "/proc/meminfo", "/proc/stat",
];
const IN_ETC: &[&str] = &[
    "ld.so.",
    "ld-musl",
    "alternatives",
    "java",
    "python",
    "perl",
    "mono",
    "localtime",
    "timezone",
    "locale",
    "nsswitch.conf",
    "os-release",
    "debian_version",
    "crypto-policies",
];
const ETC_FILES: &[&str] = &["/etc/passwd", "/etc/group", "/etc/ssl/openssl.cnf", "/etc/ssl/certs"];

/// The checker, and every other copy of it that a program could call by name.
static CHECKERS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let mut folders = toolchains::search_path();
    folders.extend(["/usr/bin", "/usr/local/bin"].map(PathBuf::from));
    folders.extend(toolchains::home().map(|home| home.join(".cargo/bin")));
    let copies = folders.iter().map(|folder| folder.join(env!("CARGO_PKG_NAME")));
    copies.chain(super::own_executable()).filter_map(|path| path.canonicalize().ok()).collect()
});

/// Of a grant and a hidden path, the deeper one wins. A hidden file stays hidden regardless.
#[derive(Debug, Clone, Default)]
pub struct Access {
    allowed: Vec<PathBuf>,
    listable: Vec<PathBuf>,
    hidden: Vec<PathBuf>,
}

impl Access {
    /// The system, without the checker and the user's home.
    pub fn system() -> Self {
        let mut access = Self { hidden: CHECKERS.clone(), ..Self::default() };
        SYSTEM.iter().chain(ETC_FILES).for_each(|path| access.allow(path));
        for entry in fs::read_dir("/etc").into_iter().flatten().flatten() {
            if IN_ETC.iter().any(|start| entry.file_name().to_string_lossy().starts_with(start)) {
                access.allow(entry.path());
            }
        }
        toolchains::home().into_iter().for_each(|home| access.hide(home));
        access
    }

    pub fn is_checker(path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| CHECKERS.contains(&path))
    }

    /// Paths that do not exist are passed over.
    pub fn allow(&mut self, path: impl AsRef<Path>) {
        self.allowed.extend(path.as_ref().canonicalize());
    }

    pub fn allow_listing(&mut self, folder: &Path) {
        self.listable.extend(folder.canonicalize());
    }

    pub fn hide(&mut self, path: impl AsRef<Path>) {
        self.hidden.extend(path.as_ref().canonicalize());
    }

    /// Landlock can only allow, so a folder with something hidden in it is granted entry by entry.
    pub(super) fn grants(&self) -> Grants {
        let identity = |metadata: &fs::Metadata| (metadata.dev(), metadata.ino());
        let hidden_files: HashSet<_> = self
            .hidden
            .iter()
            .flat_map(fs::metadata)
            .filter(|found| found.is_file())
            .map(|found| identity(&found))
            .collect();
        let hidden: HashSet<&Path> = self.hidden.iter().map(PathBuf::as_path).collect();
        let above_hidden: HashSet<&Path> =
            hidden.iter().flat_map(|path| path.ancestors().skip(1)).collect();
        let mut grants = Grants {
            listable: self.listable.iter().map(Into::into).collect(),
            ..Grants::default()
        };
        let mut waiting = self.allowed.clone();
        waiting.sort();
        waiting.dedup();
        while let Some(path) = waiting.pop() {
            // A link is passed over: what it points to is granted, or not, in its own right.
            let Ok(metadata) = fs::symlink_metadata(&path) else { continue };
            if metadata.is_symlink() || hidden_files.contains(&identity(&metadata)) {
                continue;
            }
            if above_hidden.contains(&*path) {
                let entries =
                    fs::read_dir(&path).into_iter().flatten().flatten().map(|entry| entry.path());
                waiting.extend(entries.filter(|entry| !hidden.contains(&**entry)));
                grants.listable.push(path.into());
            } else {
                grants.readable.push(path.into());
            }
        }
        // Each rule adds to the cost of every process start.
        grants.readable.sort_by(|a, b| Path::new(a).cmp(Path::new(b)));
        grants.readable.dedup_by(|inner, outer| Path::new(inner).starts_with(outer));
        grants
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_granted_around_what_is_hidden_in_it() {
        let root = tempfile::tempdir().unwrap();
        let at = |name: &str| root.path().canonicalize().unwrap().join(name);
        fs::create_dir_all(at("class/me")).unwrap();
        for file in ["tool", "secret", "class/other"] {
            fs::write(at(file), "").unwrap();
        }
        fs::hard_link(at("secret"), at("twin")).unwrap();
        std::os::unix::fs::symlink(at("class"), at("link")).unwrap();
        let mut access = Access::default();
        ["", "class/me", "secret"].iter().for_each(|name| access.allow(at(name)));
        ["class", "secret"].iter().for_each(|name| access.hide(at(name)));
        let mut readable = access.grants().readable;
        readable.sort();
        assert_eq!(readable, [at("class/me"), at("tool")]);
    }
}
