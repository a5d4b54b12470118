//! A class folder or archive as one tree, whose files are read only when asked for.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Seek};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};

use super::archive::{self, Format, Kind, SharedFile, Zip};
use super::limits::{MAX_BYTES, Refusal, read_failure};
use super::{Ignored, file_names};
use crate::text;

#[derive(Debug, Clone)]
pub struct Node {
    pub name: String,
    pub content: Content,
}

#[derive(Debug, Clone)]
pub enum Content {
    DiskFolder {
        path: PathBuf,
        skip: Arc<[PathBuf]>,
    },
    /// Everything below a folder of an archive, each named by its path from there.
    ArchiveFolder(Arc<[Node]>),
    File {
        data: Data,
        runnable: bool,
    },
    Special,
    Refused(Refusal),
}

#[derive(Debug, Clone)]
pub enum Data {
    Disk(PathBuf),
    Zip(Zip, usize),
    /// A deflate stream in the copy of a tar archive.
    Spooled(SharedFile),
}

impl Data {
    pub fn read<T>(
        &self,
        name: &str,
        consume: impl FnOnce(&mut dyn Read) -> Result<T>,
    ) -> Result<T> {
        match self {
            Self::Disk(path) => {
                // The file may have become a link or a pipe since it was listed.
                let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
                let file = File::options().read(true).custom_flags(flags).open(path);
                consume(&mut file.map_err(|error| read_failure(name, error))?)
            }
            Self::Zip(zip, index) => zip.read(*index, name, consume),
            Self::Spooled(file) => consume(&mut DeflateDecoder::new(file.clone())),
        }
    }
}

impl Node {
    pub fn is_folder(&self) -> bool {
        matches!(self.content, Content::DiskFolder { .. } | Content::ArchiveFolder(_))
    }

    pub fn is_archive(&self) -> bool {
        !self.is_folder() && file_names::is_archive(&self.name)
    }

    /// The name, without the extension if it is a file's.
    pub fn stem(&self) -> &str {
        if self.is_folder() { &self.name } else { file_names::split(&self.name).0 }
    }

    pub fn renamed(&self, name: &str) -> Self {
        Self { name: name.into(), content: self.content.clone() }
    }

    /// What a folder holds, sorted by name.
    pub fn children(&self) -> Result<Vec<Node>> {
        let mut children = match &self.content {
            Content::DiskFolder { path, skip } => {
                list_folder(path, skip).map_err(|error| read_failure(&self.name, error))?
            }
            Content::ArchiveFolder(members) => first_level(members),
            _ => Vec::new(),
        };
        children.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(children)
    }

    /// The first `limit` bytes of a file, as text.
    pub fn text(&self, limit: usize) -> Result<String> {
        let Content::File { data, .. } = &self.content else {
            bail!("{} is not an ordinary file", text::printable(&self.name));
        };
        let mut bytes = Vec::new();
        data.read(&self.name, |reader| {
            archive::copy(&self.name, &mut reader.take(limit as u64), &mut bytes, u64::MAX)
        })?;
        Ok(text::decode_leniently(&bytes))
    }
}

fn list_folder(folder: &Path, skip: &Arc<[PathBuf]>) -> std::io::Result<Vec<Node>> {
    let mut nodes = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        if is_skipped(&path, skip) {
            continue;
        }
        let metadata = entry.metadata()?;
        let content = if metadata.is_dir() {
            Content::DiskFolder { path, skip: skip.clone() }
        } else if metadata.is_file() {
            let runnable = metadata.permissions().mode() & 0o111 != 0;
            Content::File { data: Data::Disk(path), runnable }
        } else {
            Content::Special
        };
        let name = text::decode_leniently(entry.file_name().as_encoded_bytes());
        nodes.push(Node { name, content });
    }
    Ok(nodes)
}

/// Whether `path` is to be skipped, or is a folder that only leads to such paths.
fn is_skipped(path: &Path, skip: &[PathBuf]) -> bool {
    let holds_nothing_else = || {
        fs::read_dir(path).is_ok_and(|mut entries| {
            entries.all(|entry| entry.is_ok_and(|entry| is_skipped(&entry.path(), skip)))
        })
    };
    skip.iter().any(|skipped| skipped == path)
        || skip.iter().any(|skipped| skipped.starts_with(path)) && holds_nothing_else()
}

fn first_level(members: &[Node]) -> Vec<Node> {
    let mut nodes = Vec::new();
    let mut folders = BTreeMap::<&str, Vec<Node>>::new();
    for member in members {
        match member.name.split_once('/') {
            Some((folder, rest)) => folders.entry(folder).or_default().push(member.renamed(rest)),
            None if member.is_folder() => _ = folders.entry(&member.name).or_default(),
            None => nodes.push(member.clone()),
        }
    }
    nodes.extend(folders.into_iter().map(|(name, members)| Node {
        name: name.into(),
        content: Content::ArchiveFolder(members.into()),
    }));
    nodes
}

/// Opens the class, and collects what is to be said about it.
#[derive(Debug)]
pub struct Download {
    staging: PathBuf,
    pub ignored: Vec<Ignored>,
    pub warnings: Vec<String>,
}

impl Download {
    pub fn new(staging: &Path) -> Self {
        Self { staging: staging.into(), ignored: Vec::new(), warnings: Vec::new() }
    }

    /// A download for looking ahead, whose remarks can be dropped.
    pub fn trial(&self) -> Self {
        Self::new(&self.staging)
    }

    pub fn ignore(&mut self, name: &str, reason: &'static str) {
        self.ignored.push(Ignored { name: name.into(), reason });
    }

    /// The top level of the folder or archive at `path`.
    pub fn open(&mut self, path: &Path, skip: &[PathBuf]) -> Result<Vec<Node>> {
        let path = path.canonicalize()?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if !path.is_dir() {
            ensure!(path.is_file(), "it is neither a folder nor an ordinary file");
            return self.list_archive(&name, &SharedFile::new(File::open(&path)?));
        }
        let skip = skip.iter().chain([&self.staging]).filter_map(|path| path.canonicalize().ok());
        let mut skip: Vec<_> = skip.collect();
        if skip.contains(&path) {
            skip.extend(["results", "feedback"].map(|output| path.join(output)));
        }
        Node { name, content: Content::DiskFolder { path, skip: skip.into() } }.children()
    }

    /// The top level of a folder or archive inside the download.
    pub fn enter(&mut self, node: &Node) -> Result<Vec<Node>> {
        let Content::File { data, .. } = &node.content else { return node.children() };
        let file = match data {
            Data::Disk(path) => {
                File::open(path).map_err(|error| read_failure(&node.name, error))?
            }
            _ => {
                let mut copy = self.scratch_file()?;
                data.read(&node.name, |from| {
                    archive::copy(&node.name, from, &mut copy, MAX_BYTES)
                })?;
                copy
            }
        };
        self.list_archive(&node.name, &SharedFile::new(file))
    }

    fn list_archive(&mut self, name: &str, file: &SharedFile) -> Result<Vec<Node>> {
        let mut members = match Format::of(file)? {
            Some(Format::Zip) => self.list_zip(name, file)?,
            Some(format @ (Format::Tar | Format::TarGzip)) => self.spool_tar(name, format, file)?,
            Some(Format::Unsupported(format)) => return Err(archive::unsupported(name, format)),
            Some(Format::Gzip) | None => {
                bail!(Refusal::of(name, "is neither a folder nor a zip, tar or tar.gz archive"))
            }
        };
        let is_absolute = |member: &Node| member.name.starts_with(['/', '\\']);
        let all_absolute = members.iter().all(is_absolute);
        members.retain_mut(|member| {
            let path = file_names::components(&member.name);
            let Some(first) = path.first() else { return false };
            if first == ".." || is_absolute(member) && !all_absolute {
                self.ignore(&member.name, "its path leads outside the download");
                return false;
            }
            member.name = path.join("/");
            true
        });
        Node { name: name.into(), content: Content::ArchiveFolder(members.into()) }.children()
    }

    fn list_zip(&mut self, name: &str, file: &SharedFile) -> Result<Vec<Node>> {
        let zip = Zip::open(name, file)?;
        if zip.has_duplicate_names() {
            self.warnings.push(format!(
                "`{}` holds several files of one name, and only one of each can be read: \
                 check that no student is missing.",
                text::printable(name)
            ));
        }
        let member = |index| {
            let (name, kind) = zip.describe(index)?;
            Ok(Node { name, content: content(kind, || Data::Zip(zip.clone(), index)) })
        };
        (0..zip.member_count()).map(member).collect()
    }

    /// Tar has no index, so members are copied to where each can be read alone. They are
    /// compressed again so that no student can fill the disk.
    fn spool_tar(&self, name: &str, format: Format, file: &SharedFile) -> Result<Vec<Node>> {
        let mut spool = self.scratch_file()?;
        let shared = SharedFile::new(spool.try_clone()?);
        let mut members = Vec::new();
        archive::walk_tar(name, &mut format.stream(file), |path, kind, reader| {
            let start = spool.stream_position()?;
            let mut content = content(kind, || Data::Spooled(shared.at(start)));
            let mut encoder = DeflateEncoder::new(&spool, Compression::fast());
            match archive::copy(name, reader, &mut encoder, MAX_BYTES) {
                Err(error) if matches!(error.downcast_ref(), Some(Refusal::PastLimit(_))) => {
                    content = Content::Refused(Refusal::too_large());
                }
                copied => _ = copied?,
            }
            encoder.finish()?;
            members.push(Node { name: path.into(), content });
            Ok(())
        })?;
        Ok(members)
    }

    fn scratch_file(&self) -> Result<File> {
        fs::create_dir_all(&self.staging)
            .and_then(|()| tempfile::tempfile_in(&self.staging))
            .with_context(|| format!("cannot write in {}", self.staging.display()))
    }
}

fn content(kind: Kind, data: impl FnOnce() -> Data) -> Content {
    match kind {
        Kind::File { runnable } => Content::File { data: data(), runnable },
        Kind::Folder => Content::ArchiveFolder(Arc::default()),
        Kind::Special => Content::Special,
    }
}
