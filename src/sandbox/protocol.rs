//! The messages between a runner and its keeper: one `Setup`, then jobs, then `None`.

use std::ffi::OsString;
use std::io::{self, Read, Write};

use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub struct Setup {
    /// The keeper removes it if the checker dies.
    pub workspace: OsString,
    pub scratch: OsString,
    /// A build's folder is the result; any other is emptied after each job.
    pub is_build: bool,
    pub disk: u64,
    pub environment: Vec<(OsString, OsString)>,
    /// None: no confinement.
    pub grants: Option<Grants>,
    /// Whom a confined keeper of root's becomes if there is no Landlock.
    pub user: Option<u32>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Grants {
    /// Files, and folders with all below them.
    pub readable: Vec<OsString>,
    /// Folders whose names may be listed, though some files in them are hidden.
    pub listable: Vec<OsString>,
}

/// An error here is a failure of ours, never the program's.
pub type Reply<T> = Result<T, String>;

pub fn send(to: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut frame = postcard::to_extend(message, vec![0; 8]).map_err(io::Error::other)?;
    let length = frame.len() as u64 - 8;
    frame[..8].copy_from_slice(&length.to_le_bytes());
    to.write_all(&frame)
}

pub fn receive<'a, T: Deserialize<'a>>(
    from: &mut impl Read,
    buffer: &'a mut Vec<u8>,
) -> io::Result<T> {
    let mut length = [0; 8];
    from.read_exact(&mut length)?;
    buffer.clear();
    from.take(u64::from_le_bytes(length)).read_to_end(buffer)?;
    postcard::from_bytes(buffer).map_err(io::Error::other)
}
