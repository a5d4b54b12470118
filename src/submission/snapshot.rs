//! The contents of a build folder, in memory.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::text::MIB;

const MAX_BYTES: u64 = 32 * MIB as u64;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Entry {
    mode: u32,
    /// None for a folder.
    content: Option<ByteBuf>,
}

/// By the path within the folder; a folder comes before what it holds.
#[derive(Default, Serialize, Deserialize)]
pub struct Snapshot(BTreeMap<PathBuf, Entry>);

impl Snapshot {
    /// Fails for a folder that is too large, or holds anything but files and folders.
    pub fn take(folder: &Path) -> Result<Self> {
        let (mut entries, mut bytes) = (BTreeMap::new(), 0);
        for entry in walkdir::WalkDir::new(folder).min_depth(1) {
            let path = entry?.into_path();
            let found = path.symlink_metadata()?;
            bytes += found.len();
            ensure!(bytes <= MAX_BYTES && (found.is_file() || found.is_dir()), "no plain folder");
            let content = found.is_file().then(|| fs::read(&path)).transpose()?.map(ByteBuf::from);
            let mode = found.permissions().mode() & 0o777;
            entries.insert(path.strip_prefix(folder)?.into(), Entry { mode, content });
        }
        Ok(Self(entries))
    }

    /// What is new or changed.
    pub fn since(mut self, before: &Self) -> Self {
        self.0.retain(|path, entry| before.0.get(path) != Some(entry));
        self
    }

    pub fn outside(&self, folder: &Path) -> Self {
        let kept = self.0.iter().filter(|(path, _)| !path.starts_with(folder));
        Self(kept.map(|(path, entry)| (path.clone(), entry.clone())).collect())
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        for (path, Entry { mode, content }) in &self.0 {
            let path = folder.join(path);
            match content {
                Some(content) => fs::write(&path, content)?,
                None => fs::create_dir_all(&path)?,
            }
            fs::set_permissions(path, Permissions::from_mode(*mode))?;
        }
        Ok(())
    }
}
