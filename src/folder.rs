//! Writing a new folder for a user.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::sandbox::toolchains;

/// By their names within a folder.
pub type Files = Vec<(PathBuf, Vec<u8>)>;

/// Makes the folder, which must be new or empty.
pub fn fresh_folder(folder: &Path) -> Result<()> {
    let is_free =
        fs::read_dir(folder).map_or(!folder.exists(), |mut entries| entries.next().is_none());
    ensure!(is_free, "{} is not empty; name a new folder, or remove it first", folder.display());
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))
}

pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let write =
        || path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, bytes));
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// A file whose original in `home` may be run can be run too.
pub fn write_files(folder: &Path, files: &Files, home: &Path) -> Result<()> {
    for (name, bytes) in files {
        write_file(&folder.join(name), bytes)?;
        if toolchains::is_executable(&home.join(name)) {
            fs::set_permissions(folder.join(name), PermissionsExt::from_mode(0o755))?;
        }
    }
    Ok(())
}
