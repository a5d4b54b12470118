//! One run at a time in a results folder, or else shards of one grading. A lock ends with its
//! process, so a kill leaves nothing to clean up.

use std::fs::{self, File, TryLockError};
use std::path::Path;

use anyhow::{Context, Result, bail};

pub struct Lock {
    held: File,
    /// Held while `held` changes hands, so that nobody slips in between.
    door: Option<File>,
    /// Whether other shards are at work.
    pub has_company: bool,
}

impl Lock {
    pub fn alone(folder: &Path) -> Result<Self> {
        Ok(Self { door: None, ..Self::take(folder, false)? })
    }

    /// Other shards wait until [`Lock::admit_shards`].
    pub fn for_shard(folder: &Path) -> Result<Self> {
        Self::take(folder, true)
    }

    pub fn admit_shards(&mut self) {
        if self.door.is_some() && !self.has_company {
            let _ = self.held.unlock().and_then(|()| self.held.lock_shared());
        }
        self.door = None;
    }

    fn take(folder: &Path, may_share: bool) -> Result<Self> {
        let open = |name: &str| {
            let own = folder.join(super::store::OWN_FOLDER);
            let options = File::options().read(true).append(true).create(true).clone();
            fs::create_dir_all(&own)
                .and_then(|()| options.open(own.join(name)))
                .with_context(|| format!("cannot write to {}", folder.display()))
        };
        let (door, held) = (open("door")?, open("lock")?);
        // Some network file systems have no locks. Grading there still works, unguarded.
        let _ = door.lock();
        let is_taken = |tried| matches!(tried, Err(TryLockError::WouldBlock));
        let has_company = is_taken(held.try_lock());
        if has_company && (!may_share || is_taken(held.try_lock_shared())) {
            bail!(
                "another tritree-check is at work in {}; try again when it has ended",
                folder.display()
            );
        }
        Ok(Self { held, door: Some(door), has_company })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_shards_share_a_folder() {
        let [shared, own] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let mut shards = Vec::new();
        for has_company in [false, true] {
            let mut shard = Lock::for_shard(shared.path()).unwrap();
            assert_eq!(shard.has_company, has_company);
            shard.admit_shards();
            assert!(Lock::alone(shared.path()).is_err());
            shards.push(shard);
        }
        let _whole_run = Lock::alone(own.path()).unwrap();
        assert!(Lock::for_shard(own.path()).is_err() && Lock::alone(own.path()).is_err());
    }
}
