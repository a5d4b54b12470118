//! What a teacher's programs have made, kept by content in the user's cache folder. It only saves
//! time, so whatever cannot be read or written is done without.

use std::collections::HashMap;
use std::fs::{DirBuilder, Permissions};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::text::MIB;

/// A file that has grown past this starts anew.
const MAX_FILE: usize = 256 * MIB;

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

pub fn keep(path: &Path, bytes: &[u8], mode: u32) {
    let write = |folder: &Path| -> Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let mut file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(folder)?;
        file.write_all(bytes)?;
        Ok(file.into_temp_path().persist(path)?)
    };
    if let Some(Err(error)) = path.parent().filter(|_| !bytes.is_empty()).map(write) {
        tracing::debug!(?path, %error, "not cached");
    }
}

/// Results by their input. With a file, they are read from it, and written to it at the end.
pub struct Memo<T: Serialize> {
    file: Option<PathBuf>,
    results: Mutex<HashMap<[u8; 32], T>>,
    read: usize,
}

impl<T: Clone + Serialize + DeserializeOwned> Memo<T> {
    pub fn new(file: Option<PathBuf>) -> Self {
        let stored = file.as_ref().and_then(|file| {
            let bytes = crate::text::read_file(file, MAX_FILE).ok()?;
            let (digest, body) = bytes.split_at_checked(32)?;
            postcard::from_bytes(body).ok().filter(|_| Sha256::digest(body)[..] == *digest)
        });
        let results: HashMap<[u8; 32], T> = stored.unwrap_or_default();
        Self { file, read: results.len(), results: Mutex::new(results) }
    }

    /// An error is not kept.
    pub fn get(&self, input: &[u8], work: impl FnOnce() -> Result<T>) -> Result<T> {
        let key: [u8; 32] = Sha256::digest(input).into();
        let known = self.results().get(&key).cloned();
        known.map_or_else(
            || work().inspect(|result| _ = self.results().insert(key, result.clone())),
            Ok,
        )
    }
}

impl<T: Serialize> Memo<T> {
    fn results(&self) -> MutexGuard<'_, HashMap<[u8; 32], T>> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Serialize> Drop for Memo<T> {
    fn drop(&mut self) {
        let results = self.results();
        if let Some(file) = self.file.as_ref().filter(|_| results.len() > self.read)
            && let Ok(body) = postcard::to_stdvec(&*results)
        {
            keep(file, &[&Sha256::digest(&body)[..], &body].concat(), 0o600);
        }
    }
}
