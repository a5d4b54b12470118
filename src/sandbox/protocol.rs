//! The messages between a runner and its keeper: one `Setup`, and then requests.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::{self, Read, Write};

use serde::{Deserialize, Serialize};

use super::{Job, Outcome};

/// The most bytes that a partner's line is passed on in, so that one write to a pipe takes them.
pub const CHUNK: usize = libc::PIPE_BUF - 64;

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

#[derive(Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "there is one at a time")]
pub enum Request<'a> {
    Run(#[serde(borrow)] Cow<'a, Job<'a>>),
    /// For a job with a partner. One that comes after its job's end is dropped.
    Cue(Cue),
    Quit,
}

#[derive(Serialize, Deserialize)]
pub enum Cue {
    Input(#[serde(with = "serde_bytes")] Vec<u8>),
    EndOfInput,
    Stop,
}

/// Any job ends with `Ended`; only one with a partner has the others.
#[derive(Serialize, Deserialize)]
pub enum Report {
    Ended(Reply<Outcome>),
    Output(#[serde(with = "serde_bytes")] Vec<u8>),
    EndOfOutput,
    /// For `seconds`, with `heard` bytes of input behind it and all its output told.
    Rests {
        how: Rest,
        seconds: f64,
        heard: u64,
    },
}

/// What a job does while it is not at work.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Rest {
    /// Only input can wake it.
    Reads,
    /// One of its threads waits for input, and others for each other or for the clock.
    MayRead,
    Sleeps,
    /// This system does not tell.
    Unknown,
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
