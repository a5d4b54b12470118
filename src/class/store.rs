//! The results folder's store: each student's report and sources, and writing that survives a kill.

use std::fs::{self, File, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::result::{FORMAT, Report, Student};
use crate::text;

/// Holds the locks, and copies of what we wrote.
pub(super) const OWN_FOLDER: &str = ".tritree-check";
const MAX_REPORT: usize = 1024 * text::MIB;

#[derive(Debug, Clone)]
pub struct Store {
    results: PathBuf,
    /// For a dry run: the real store, which is read where this one has nothing.
    under: Option<Box<Store>>,
}

impl Store {
    /// Opens `folder` for grading, making it if need be.
    pub fn create(folder: &Path) -> Result<Self> {
        let results = folder.join("results");
        fs::create_dir_all(&results)
            .with_context(|| format!("cannot create {}", results.display()))?;
        Ok(Self { results, under: None })
    }

    /// Opens a folder that was graded into before.
    pub fn open(folder: &Path) -> Result<Self> {
        let results = folder.join("results");
        ensure!(results.is_dir(), "{} holds no `results` folder", folder.display());
        Ok(Self { results, under: None })
    }

    /// A store that starts out like this one, and writes to `scratch` instead.
    pub fn draft(self, scratch: &Path) -> Result<Self> {
        Ok(Self { under: Some(Box::new(self)), ..Self::create(scratch)? })
    }

    /// The keys of the stored reports, sorted.
    pub fn keys(&self) -> Result<Vec<String>> {
        let failure = || format!("cannot list {}", self.results.display());
        let mut keys = self.under.as_deref().map_or(Ok(Vec::new()), Self::keys)?;
        for entry in fs::read_dir(&self.results).with_context(failure)? {
            let name = entry.with_context(failure)?.file_name();
            let key = name.to_str().and_then(|name| name.strip_suffix(".json"));
            keys.extend(key.filter(|key| is_key(key)).map(str::to_owned));
        }
        keys.sort();
        keys.dedup();
        Ok(keys)
    }

    pub fn write(&self, key: &str, report: &Report) -> Result<()> {
        let mut json = serde_json::to_vec_pretty(report)?;
        json.push(b'\n');
        write_atomically(&self.path(key)?, &json)
    }

    /// The report stored under `key`, if there is one.
    pub fn read(&self, key: &str) -> Result<Option<Report>> {
        let path = self.path(key)?;
        if matches!(path.symlink_metadata(), Err(error) if error.kind() == ErrorKind::NotFound) {
            return self.under.as_ref().map_or(Ok(None), |under| under.read(key));
        }
        let json = text::read_file(&path, MAX_REPORT)?;
        let damaged =
            || format!("{} is not a valid result; delete it and grade again", path.display());

        // The format is read first, since a newer one need not parse as a report.
        #[derive(Deserialize)]
        struct Head {
            format: u32,
        }
        let Head { format } = serde_json::from_slice(&json).with_context(damaged)?;
        ensure!(
            format <= FORMAT,
            "{} has format {format}, from a newer tritree-check; this one reads format {FORMAT}",
            path.display()
        );
        serde_json::from_slice(&json).map(Some).with_context(damaged)
    }

    /// The report of a student who is known to have one.
    pub fn report_of(&self, student: &Student) -> Result<Report> {
        let report = self.read(&student.key)?;
        let report =
            report.with_context(|| format!("the result of {} has vanished", student.key))?;
        Ok(Report { student: Some(student.clone()), ..report })
    }

    /// One report at a time, so that memory does not grow with the class.
    pub fn each(&self, mut visit: impl FnMut(&str, Report) -> Result<()>) -> Result<()> {
        let visit = |key: &String| self.read(key)?.map_or(Ok(()), |report| visit(key, report));
        self.keys()?.iter().try_for_each(visit)
    }

    pub fn write_sources(&self, key: &str, packed: &[u8]) -> Result<()> {
        write_atomically(&self.sources_path(key)?, packed)
    }

    pub fn read_sources(&self, key: &str) -> Result<Option<Vec<u8>>> {
        let path = self.sources_path(key)?;
        path.exists().then(|| text::read_file(&path, MAX_REPORT)).transpose()
    }

    fn sources_path(&self, key: &str) -> Result<PathBuf> {
        let name = self.path(key)?.with_extension("zip");
        Ok(self
            .results
            .with_file_name(OWN_FOLDER)
            .join("sources")
            .join(name.file_name().unwrap_or_default()))
    }

    pub fn path(&self, key: &str) -> Result<PathBuf> {
        ensure!(is_key(key), "{} cannot name a result", text::quote(key.as_bytes()));
        Ok(self.results.join(format!("{key}.json")))
    }
}

fn is_key(key: &str) -> bool {
    !key.is_empty() && !key.starts_with('.') && !key.contains(['/', '\\', '\0'])
}

/// Replaces `path` in one step, so that a kill leaves the old content or the new.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    // Most of a class's files stay the same from run to run, and waiting for the disk is slow.
    let has_the_size =
        path.metadata().is_ok_and(|found| found.is_file() && found.len() == bytes.len() as u64);
    if has_the_size && fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    let write = || -> std::io::Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        folder.map(fs::create_dir_all).transpose()?;
        // Temporary files are private by default; the umask should decide instead.
        let mut file = tempfile::Builder::new()
            .prefix(".unfinished-")
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder.unwrap_or(Path::new(".")))?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

pub(super) fn append(path: &Path, bytes: &[u8]) -> Result<()> {
    let file = File::options().append(true).create(true).open(path);
    file.and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()))
        .with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reports_come_back_as_written() {
        let folder = tempfile::tempdir().unwrap();
        assert!(Store::open(folder.path()).is_err());
        let store = Store::create(folder.path()).unwrap();
        let report = Report { format: FORMAT, score: Some(96.4), ..Report::default() };
        store.write("j.doe", &Report::default()).unwrap();
        store.write("j.doe", &report).unwrap();
        fs::write(folder.path().join("results/._j.doe.json"), "").unwrap();
        assert_eq!(store.keys().unwrap(), ["j.doe"]);
        assert_eq!(store.read("j.doe").unwrap(), Some(report.clone()));
        assert_eq!(store.read("ann").unwrap(), None);
        assert!(store.write("../out", &report).is_err());
    }

    #[test]
    fn a_bad_result_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::create(folder.path()).unwrap();
        for (json, cause) in [("{\"form", "not a valid result"), ("{\"format\":99}", "newer")] {
            fs::write(folder.path().join("results/ann.json"), json).unwrap();
            let error = store.read("ann").unwrap_err().to_string();
            assert!(error.contains("ann.json") && error.contains(cause), "{error}");
        }
    }

    #[test]
    fn atomic_files_have_ordinary_permissions() {
        let folder = tempfile::tempdir().unwrap();
        let [atomic, ordinary] = ["a", "b"].map(|name| folder.path().join(name));
        write_atomically(&atomic, b"x").unwrap();
        fs::write(&ordinary, b"x").unwrap();
        let permissions = |path: &Path| path.metadata().unwrap().permissions();
        assert_eq!(permissions(&atomic), permissions(&ordinary));
    }
}
