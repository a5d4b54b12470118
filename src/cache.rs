//! What compilers and a teacher's programs have made, kept by content in the user's cache folder.
//! It only saves time, so whatever cannot be read or written is done without.

use std::collections::HashMap;
use std::fs::DirBuilder;
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::text::{MIB, hex_digest};

/// A file that has grown past this starts anew.
const MAX_FILE: usize = 256 * MIB;
/// Past this, the oldest builds go.
const MAX_BUILDS: u64 = 256 * MIB as u64;

pub fn folder() -> Option<PathBuf> {
    let absolute =
        |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    Some(
        absolute("XDG_CACHE_HOME")
            .or_else(|| Some(absolute("HOME")?.join(".cache")))?
            .join(env!("CARGO_PKG_NAME")),
    )
}

pub fn place(fingerprint: &str, name: &str) -> Option<PathBuf> {
    Some(folder()?.join(&fingerprint[..32]).join(name))
}

pub fn build_place(key: Sha256) -> Option<PathBuf> {
    static TRIMMED: Once = Once::new();
    let builds = folder()?.join("builds");
    TRIMMED.call_once(|| trim(&builds, MAX_BUILDS));
    Some(builds.join(hex_digest(key)))
}

fn trim(folder: &Path, room: u64) {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let found = entries.filter_map(|entry| Some((entry.metadata().ok()?, entry.path())));
    let (mut files, mut bytes) = (Vec::from_iter(found), 0);
    files.sort_by_key(|(found, _)| std::cmp::Reverse(found.modified().ok()));
    for (found, path) in files {
        bytes += found.len();
        if bytes > room {
            let _ = std::fs::remove_file(path);
        }
    }
}

/// None for a file that is missing or damaged.
pub fn read<T: DeserializeOwned>(file: &Path) -> Option<T> {
    let bytes = crate::text::read_file(file, MAX_FILE).ok()?;
    let (digest, body) = bytes.split_at_checked(32)?;
    (Sha256::digest(body)[..] == *digest).then(|| postcard::from_bytes(body).ok())?
}

pub fn write(file: &Path, value: &impl Serialize) {
    if let Ok(body) = postcard::to_stdvec(value) {
        keep(file, &[&Sha256::digest(&body)[..], &body].concat());
    }
}

fn keep(path: &Path, bytes: &[u8]) {
    let write = |folder: &Path| -> Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        Ok(file.into_temp_path().persist(path)?)
    };
    if let Some(Err(error)) = path.parent().map(write) {
        tracing::debug!(?path, %error, "not cached");
    }
}

/// Results by their input. With a file, they are read from it, and written to it at the end.
pub struct Memo<T: Serialize> {
    file: Option<PathBuf>,
    stamp: String,
    results: Mutex<HashMap<[u8; 32], T>>,
    is_changed: AtomicBool,
}

impl<T: Clone + Serialize + DeserializeOwned> Memo<T> {
    /// What was kept under another stamp is void.
    pub fn new(file: Option<PathBuf>, stamp: &str) -> Self {
        let kept = file.as_deref().and_then(read::<(String, HashMap<[u8; 32], T>)>);
        let results = kept.filter(|(then, _)| then == stamp).unwrap_or_default().1;
        Self { file, stamp: stamp.into(), results: Mutex::new(results), is_changed: false.into() }
    }

    pub fn is_empty(&self) -> bool {
        self.results().is_empty()
    }

    pub fn known(&self, input: &[u8]) -> Option<T> {
        let key = key(input);
        self.results().get(&key).cloned()
    }

    pub fn insert(&self, input: &[u8], result: T) {
        let key = key(input);
        self.results().insert(key, result);
        self.is_changed.store(true, Relaxed);
    }

    /// An error is not kept.
    pub fn get(&self, input: &[u8], work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.known(input).map_or_else(|| work().inspect(|it| self.insert(input, it.clone())), Ok)
    }

    pub fn forget(&self, input: &[u8]) {
        self.results().remove(&key(input));
    }

    /// Nothing of it is kept, and its file goes.
    pub fn void(&self) {
        self.results().clear();
        self.is_changed.store(false, Relaxed);
        self.file.iter().for_each(|file| _ = std::fs::remove_file(file));
    }
}

fn key(input: &[u8]) -> [u8; 32] {
    Sha256::digest(input).into()
}

impl<T: Serialize> Memo<T> {
    fn results(&self) -> MutexGuard<'_, HashMap<[u8; 32], T>> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Serialize> Drop for Memo<T> {
    fn drop(&mut self) {
        if let Some(file) = self.file.as_ref().filter(|_| self.is_changed.load(Relaxed)) {
            write(file, &(&self.stamp, &*self.results()));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    #[test]
    fn the_oldest_files_go_first_and_a_damaged_one_is_not_read() {
        let folder = tempfile::tempdir().unwrap();
        let path = |age: u64| folder.path().join(age.to_string());
        for age in [2, 1, 3] {
            super::write(&path(age), &age);
            let file = std::fs::File::open(path(age)).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(60 * age)).unwrap();
        }
        super::trim(folder.path(), 70);
        assert_eq!([1, 2, 3].map(|age| super::read(&path(age))), [Some(1u64), Some(2), None]);
        std::fs::write(path(1), [1; 33]).unwrap();
        assert_eq!(super::read::<u64>(&path(1)), None);
    }
}
