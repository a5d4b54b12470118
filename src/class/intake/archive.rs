//! Reading zip and tar archives. Nothing here writes under a name that an archive chose.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use anyhow::Result;
use flate2::read::MultiGzDecoder;
use zip::ZipArchive;
use zip::result::ZipError;

use super::limits::{Refusal, read_failure};
use crate::text;

/// An open file whose clones each have their own position, so that threads can share it.
#[derive(Debug, Clone)]
pub struct SharedFile {
    file: Arc<File>,
    position: u64,
}

impl SharedFile {
    pub fn new(file: File) -> Self {
        Self { file: Arc::new(file), position: 0 }
    }

    pub fn at(&self, position: u64) -> Self {
        Self { file: self.file.clone(), position }
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(buffer, self.position)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.file.metadata()?.len().checked_add_signed(offset),
        };
        self.position = position.ok_or_else(|| io::Error::other("an offset is out of range"))?;
        Ok(self.position)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Zip,
    Tar,
    TarGzip,
    /// One compressed file.
    Gzip,
    Unsupported(&'static str),
}

impl Format {
    /// Goes by content, since people rename archives to get them past upload filters.
    pub fn of(file: &SharedFile) -> io::Result<Option<Self>> {
        let mut head = Vec::new();
        file.at(0).take(512).read_to_end(&mut head)?;
        Ok(Some(match head[..] {
            _ if is_tar(&head) => Self::Tar,
            [b'P', b'K', 3 | 5 | 7, ..] => Self::Zip,
            [0x1f, 0x8b, ..] => {
                head.clear();
                // Damage is reported when the whole stream is read.
                let _ = MultiGzDecoder::new(file.at(0)).take(512).read_to_end(&mut head);
                if is_tar(&head) { Self::TarGzip } else { Self::Gzip }
            }
            [b'R', b'a', b'r', b'!', ..] => Self::Unsupported("rar"),
            [b'7', b'z', 0xbc, 0xaf, ..] => Self::Unsupported("7z"),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Self::Unsupported("bzip2"),
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Self::Unsupported("xz"),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Self::Unsupported("zstd"),
            _ => return Ok(None),
        }))
    }

    pub fn stream(self, file: &SharedFile) -> Box<dyn Read> {
        match self {
            Self::TarGzip | Self::Gzip => Box::new(MultiGzDecoder::new(file.at(0))),
            _ => Box::new(BufReader::new(file.at(0))),
        }
    }
}

/// The oldest tar format has no magic number, so this goes by the header's checksum.
fn is_tar(head: &[u8]) -> bool {
    if head.len() != 512 {
        return false;
    }
    let stated = tar::Header::from_byte_slice(head);
    let mut computed = stated.clone();
    computed.set_cksum();
    head.iter().all(|&byte| byte == 0)
        || stated.cksum().is_ok_and(|sum| computed.cksum().ok() == Some(sum))
}

pub fn unsupported(name: &str, format: &str) -> anyhow::Error {
    let cause = format_args!("is in {format} format, which is not supported (use zip or tar.gz)");
    Refusal::of(name, cause).into()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File {
        runnable: bool,
    },
    Folder,
    /// A link, device, pipe or socket.
    Special,
}

#[derive(Debug, Clone)]
pub struct Zip(ZipArchive<SharedFile>);

impl Zip {
    pub fn open(name: &str, file: &SharedFile) -> Result<Self> {
        ZipArchive::new(file.at(0)).map(Self).map_err(|error| zip_failure(name, error))
    }

    pub fn member_count(&self) -> usize {
        self.0.len()
    }

    pub fn has_duplicate_names(&self) -> bool {
        self.0.has_duplicate_names()
    }

    /// A member's path and kind, from the index alone, so that damaged members are listed too.
    pub fn describe(&self, index: usize) -> Result<(String, Kind)> {
        let member = self.0.by_index_data(index)?;
        let raw = member.name_raw();
        let mut path = text::decode_leniently(raw);
        // Old zip programs write the DOS or the Windows code page, and do not say which.
        if let (Err(_), Ok(dos)) = (str::from_utf8(raw), member.name()) {
            let letters = |name: &str| name.chars().filter(|c| ('À'..='ÿ').contains(c)).count();
            if letters(&dos) >= letters(&path) {
                path = dos.into_owned();
            }
        }
        let mode = member.unix_mode().unwrap_or(0);
        let kind = match mode & 0o170_000 {
            _ if path.ends_with(['/', '\\']) => Kind::Folder,
            0o040_000 => Kind::Folder,
            0 | 0o100_000 => Kind::File { runnable: mode & 0o111 != 0 },
            _ => Kind::Special,
        };
        Ok((path, kind))
    }

    pub fn read<T>(
        &self,
        index: usize,
        name: &str,
        consume: impl FnOnce(&mut dyn Read) -> Result<T>,
    ) -> Result<T> {
        if self.0.by_index_data(index)?.encrypted() {
            return Err(Refusal::of(name, "is encrypted with a password").into());
        }
        let mut archive = self.0.clone();
        let mut member = archive.by_index(index).map_err(|error| zip_failure(name, error))?;
        consume(&mut member)
    }
}

fn zip_failure(name: &str, error: ZipError) -> anyhow::Error {
    match error {
        ZipError::Io(error) => read_failure(name, error),
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            Refusal::of(name, format_args!("uses an unsupported zip feature ({error})")).into()
        }
        _ => Refusal::corrupt(name, error).into(),
    }
}

/// Calls `visit` with the path, kind and content of each member.
pub fn walk_tar(
    name: &str,
    stream: &mut dyn Read,
    mut visit: impl FnMut(&str, Kind, &mut dyn Read) -> Result<()>,
) -> Result<()> {
    let failure = |error| read_failure(name, error);
    let mut archive = tar::Archive::new(stream);
    for member in archive.entries().map_err(failure)? {
        let mut member = member.map_err(failure)?;
        let path = text::decode_leniently(&member.path_bytes());
        let runnable = member.header().mode().is_ok_and(|mode| mode & 0o111 != 0);
        let kind = match member.header().entry_type() {
            tar::EntryType::XGlobalHeader => continue,
            tar::EntryType::Directory => Kind::Folder,
            _ if path.ends_with('/') => Kind::Folder,
            tar::EntryType::Regular | tar::EntryType::Continuous | tar::EntryType::GNUSparse => {
                Kind::File { runnable }
            }
            _ => Kind::Special,
        };
        visit(&path, kind, &mut member)?;
    }
    // The checksum of a gzip stream comes last. Only padding should be left before it.
    let mut rest = archive.into_inner().take(text::MIB as u64);
    match io::copy(&mut rest, &mut io::sink()).map_err(failure)? {
        0 => Err(Refusal::corrupt(name, "it ends early").into()),
        _ => Ok(()),
    }
}

/// Copies at most `limit` bytes, keeping failures to read apart from failures to write.
pub fn copy(name: &str, from: &mut dyn Read, to: &mut dyn io::Write, limit: u64) -> Result<u64> {
    let mut buffer = [0; 32 * 1024];
    let mut copied = 0;
    loop {
        let count = match from.read(&mut buffer) {
            Ok(0) => return Ok(copied),
            Ok(count) => count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return Err(read_failure(name, error)),
        };
        copied += count as u64;
        if copied > limit {
            return Err(Refusal::too_large().into());
        }
        to.write_all(&buffer[..count])?;
    }
}
