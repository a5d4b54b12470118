//! Where no Landlock holds root's programs back, a keeper can become another user.

use std::io;

use rustix::process::{Gid, Signal, Uid};

use super::super::processes::is_namespace_init;
use crate::sandbox::protocol::Setup;

/// Takes the scratch folder along.
pub fn become_user(user: u32, setup: &Setup) -> io::Result<()> {
    for entry in walkdir::WalkDir::new(&setup.scratch) {
        std::os::unix::fs::lchown(entry?.path(), Some(user), Some(user))?;
    }
    let (uid, gid) = (Uid::from_raw(user), Gid::from_raw(user));
    // These change one thread, and the keeper has no other.
    rustix::thread::set_thread_groups(&[])?;
    rustix::thread::set_thread_res_gid(gid, gid, gid)?;
    rustix::thread::set_thread_res_uid(uid, uid, uid)?;
    if is_namespace_init() {
        // A change of user clears it.
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
    }
    Ok(())
}
