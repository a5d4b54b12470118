//! What one student may hand in, and the error that blames a submission instead of us.

use std::{fmt, io};

use crate::text::{self, MIB};

pub const MAX_BYTES: u64 = 256 * MIB as u64;
pub const MAX_FILES: usize = 10_000;
pub const MAX_NESTING: usize = 4;
pub const MAX_DEPTH: usize = 32;
pub const MAX_NAME: usize = 255;
pub const MAX_PATH: usize = 768;

#[derive(Debug, Clone)]
pub enum Refusal {
    /// One file or archive cannot be used; the student's other files may still do.
    Unreadable(String),
    PastLimit(String),
}

impl Refusal {
    pub fn of(name: &str, cause: impl fmt::Display) -> Self {
        let cause = text::printable(&cause.to_string());
        Self::Unreadable(format!("`{}` {cause}", text::printable(name)))
    }

    pub fn corrupt(name: &str, cause: impl fmt::Display) -> Self {
        Self::of(name, format_args!("is corrupt ({cause})"))
    }

    pub fn past(limit: impl fmt::Display) -> Self {
        Self::PastLimit(format!("the submission is past the limit of {limit}"))
    }

    pub fn too_large() -> Self {
        Self::past(format_args!("{} MiB unpacked", MAX_BYTES / MIB as u64))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Unreadable(reason) | Self::PastLimit(reason)) = self;
        formatter.write_str(reason)
    }
}

impl std::error::Error for Refusal {}

/// Sorts a failure to read `name`: bad data is the submission's, a failing system is ours.
pub fn read_failure(name: &str, error: io::Error) -> anyhow::Error {
    match (error.raw_os_error(), error.kind()) {
        (_, io::ErrorKind::PermissionDenied) => Refusal::of(name, "may not be read").into(),
        (None, io::ErrorKind::Unsupported) => {
            Refusal::of(name, format_args!("uses an unsupported feature ({error})")).into()
        }
        (None, _) | (_, io::ErrorKind::InvalidInput) => Refusal::corrupt(name, error).into(),
        _ => anyhow::Error::new(error).context(format!("cannot read {}", text::printable(name))),
    }
}
