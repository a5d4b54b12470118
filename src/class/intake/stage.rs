//! Putting one student's files into a folder of their own, unpacked and within the limits.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::archive::{self, Format, Kind, SharedFile, Zip};
use super::download::{Content, Node};
use super::limits::{MAX_BYTES, MAX_DEPTH, MAX_FILES, MAX_NAME, MAX_NESTING, MAX_PATH, Refusal};
use super::{Source, Staged, file_names, keys};
use crate::text::{self, MIB};

const MAX_NOTES: usize = 10;

pub fn stage(uploads: &[Node], source: Source, root: &Path) -> Result<Staged> {
    fs::create_dir_all(root)?;
    ensure!(list(root)?.is_empty(), "the folder is not empty");
    let mut stager = Stager {
        root,
        bytes: 0,
        count: 0,
        notes: Vec::new(),
        has_special: false,
        several_versions: false,
        environments: BTreeSet::new(),
    };
    for upload in uploads {
        stager.place(upload, root)?;
    }
    stager.restore_names(source)?;
    stager.unpack_all(root, 1)?;
    remove_wrappers(root)?;
    let files = files_below(root)?;
    if files.iter().all(|file| file.metadata().is_ok_and(|metadata| metadata.len() == 0)) {
        bail!(Refusal::Unreadable(match stager.has_special {
            true => "the submission holds only links or special files, which are not read".into(),
            false => "the submission is empty".into(),
        }));
    }
    let mut notes = stager.notes;
    if notes.len() > MAX_NOTES {
        let more = notes.drain(MAX_NOTES..).count();
        notes.push(format!("Omitted {} of this kind.", text::count(more, "more note")));
    }
    Ok(Staged::Ready {
        hash: hash(root, &files)?,
        notes,
        several_versions: stager.several_versions,
    })
}

struct Stager<'a> {
    root: &'a Path,
    bytes: u64,
    count: usize,
    notes: Vec<String>,
    has_special: bool,
    several_versions: bool,
    /// The folders that are Python environments.
    environments: BTreeSet<PathBuf>,
}

impl Stager<'_> {
    fn place(&mut self, node: &Node, folder: &Path) -> Result<()> {
        match &node.content {
            Content::Refused(refusal) => bail!(refusal.clone()),
            Content::Special => self.add(folder, &node.name, Kind::Special, &mut io::empty()),
            Content::File { data, runnable } => {
                if file_names::is_litter(&node.name) {
                    return Ok(());
                }
                let kind = Kind::File { runnable: *runnable };
                data.read(&node.name, |reader| self.add(folder, &node.name, kind, reader))
            }
            Content::DiskFolder { .. } | Content::ArchiveFolder(_) => {
                let Some(inside) = self.destination(folder, &node.name)? else { return Ok(()) };
                let children = node.children()?;
                children.iter().for_each(|child| self.notice_environment(&inside, &child.name));
                children.iter().try_for_each(|child| self.place(child, &inside))
            }
        }
    }

    fn notice_environment(&mut self, folder: &Path, name: &str) {
        let parts = file_names::components(name);
        if let Some(at) = parts.iter().position(|part| part == "pyvenv.cfg" || part == "conda-meta")
        {
            self.environments.insert(folder.join(parts[..at].join("/")));
        }
    }

    /// Where `name` goes below `folder`; nowhere if it is litter. Every path passes through here.
    fn destination(&mut self, folder: &Path, name: &str) -> Result<Option<PathBuf>> {
        let parts = file_names::components(name);
        if parts.iter().any(|part| part == "..") {
            bail!(Refusal::of(name, "has a path that leads out of its folder"));
        }
        if parts.iter().any(|part| file_names::is_litter(part)) {
            return Ok(None);
        }
        let mut path = folder.to_owned();
        for part in &parts {
            if file_names::is_part_of_environment(part) && self.environments.contains(&path) {
                return Ok(None);
            }
            path.push(shortened(part));
        }
        if let Some(long) = parts.last().filter(|last| last.len() > MAX_NAME) {
            self.notes.push(format!("Shortened the name {}.", text::quote(long.as_bytes())));
        }
        let relative = path.strip_prefix(self.root)?;
        self.count += 1;
        if self.count > MAX_FILES {
            bail!(Refusal::past(format_args!("{MAX_FILES} files and folders")));
        }
        if relative.components().count() > MAX_DEPTH {
            bail!(Refusal::past(format_args!("{MAX_DEPTH} levels of folders")));
        }
        if relative.as_os_str().len() > MAX_PATH {
            bail!(Refusal::past(format_args!("{MAX_PATH} bytes a path")));
        }
        Ok(Some(path))
    }

    fn add(&mut self, folder: &Path, name: &str, kind: Kind, content: &mut dyn Read) -> Result<()> {
        let Some(path) = self.destination(folder, name)? else { return Ok(()) };
        let runnable = match kind {
            Kind::File { runnable } if path != folder => runnable,
            Kind::Special => {
                self.has_special = true;
                self.notes.push(format!("Left out {}, a link or special file.", shown(name)));
                return Ok(());
            }
            _ => return Ok(()),
        };
        let parent = path.parent().unwrap_or(folder);
        // Folders that a path only implies count too.
        self.count += parent.ancestors().skip(1).take_while(|above| !above.exists()).count();
        let mode = if runnable { 0o755 } else { 0o644 };
        let created = fs::create_dir_all(parent).and_then(|()| {
            File::options().write(true).create(true).truncate(true).mode(mode).open(&path)
        });
        let mut file = match created.as_ref().map_err(io::Error::kind) {
            Err(ErrorKind::AlreadyExists | ErrorKind::IsADirectory | ErrorKind::NotADirectory) => {
                bail!(Refusal::of(name, "needs one name for both a file and a folder"))
            }
            _ => created?,
        };
        let copied = archive::copy(name, content, &mut file, MAX_BYTES - self.bytes);
        // What was written before a failure counts too, or damaged archives would be free.
        self.bytes += file.metadata()?.len();
        copied.map(drop)
    }

    /// Undoes the numbering of files that were uploaded again. Those that are filed by class are left to the builder.
    fn restore_names(&mut self, source: Source) -> Result<()> {
        let files: Vec<_> = list(self.root)?.into_iter().filter(|path| path.is_file()).collect();
        // Only Canvas numbers files itself. Elsewhere a number may be the student's own.
        let by_site = source == Source::Canvas;
        if !by_site && files.len() < 2 {
            return Ok(());
        }
        let mut versions = BTreeMap::<_, BTreeSet<_>>::new();
        for name in files.iter().map(|path| name_of(path)) {
            let is_code = file_names::is_source(name) || file_names::is_header(name);
            if !crate::language::is_filed_by_class(name.as_ref()) && (by_site || is_code) {
                let restored = file_names::without_resubmission_suffix(name);
                let (original, number) = restored.unwrap_or((name.into(), 0));
                versions.entry(original).or_default().insert((number, name));
            }
        }
        versions.retain(|original, names| names.iter().any(|(_, name)| name != original));
        let mut code = String::new();
        for path in files.iter().filter(|path| !versions.is_empty() && names_other_files(path)) {
            let mut head = Vec::new();
            File::open(path)?.take(16 * 1024).read_to_end(&mut head)?;
            let head = String::from_utf8_lossy(&head);
            let is_makefile = name_of(path).eq_ignore_ascii_case("makefile");
            let is_use =
                |line: &&str| is_makefile || line.contains("include") || line.contains("./");
            code.extend(head.lines().filter(is_use));
        }
        for (original, mut names) in versions {
            let is_meant = names.iter().any(|(_, name)| *name != original && code.contains(name));
            let target = self.root.join(&original);
            if is_meant || target.is_dir() || !by_site && names.len() > 1 {
                continue;
            }
            let Some((_, newest)) = names.pop_last() else { continue };
            for (_, older) in names {
                self.several_versions = true;
                fs::remove_file(self.root.join(older))?;
                self.notes.push(format!(
                    "Left out {}, older than {}.",
                    shown(older),
                    shown(newest)
                ));
            }
            fs::rename(self.root.join(newest), target)?;
            self.notes.push(format!("Renamed {} to {}.", shown(newest), shown(&original)));
        }
        Ok(())
    }

    /// Replaces each archive below `folder` by a folder of what it holds.
    fn unpack_all(&mut self, folder: &Path, nesting: usize) -> Result<()> {
        let files = files_below(folder)?;
        let sources = files.iter().map(|path| name_of(path));
        let sources: BTreeSet<_> =
            sources.filter(|name| file_names::is_source(name) && !name.ends_with(".jar")).collect();
        let mut failure = None;
        for path in &files {
            let name = name_of(path);
            let (stem, extension) = file_names::split(name);
            if !file_names::is_archive(name) && !extension.is_empty() {
                continue;
            }
            let file = SharedFile::new(File::open(path)?);
            let format = Format::of(&file)?;
            if format.is_none() && extension.is_empty() {
                continue;
            }
            if nesting > MAX_NESTING {
                bail!(Refusal::past(format_args!("{MAX_NESTING} archives inside one another")));
            }
            fs::remove_file(path)?;
            let target = unused_path(path.parent().unwrap_or(folder), stem);
            fs::create_dir(&target)?;
            let unpacked = self
                .unpack(name, format, &file, &target)
                .and_then(|()| self.unpack_all(&target, nesting + 1));
            let why = match unpacked {
                Ok(()) => {
                    let inside = files_below(&target)?;
                    let inside = inside.iter().map(|path| name_of(path));
                    let (repeated, new): (Vec<_>, Vec<_>) = inside
                        .filter(|name| file_names::is_source(name))
                        .partition(|name| sources.contains(name));
                    if repeated.is_empty() {
                        continue;
                    }
                    // Dropping an archive that has more than the loose files could lose the program.
                    if !new.is_empty() {
                        self.drop_loose_copies(&files, &target, name)?;
                        continue;
                    }
                    "it holds another copy of the sources beside it".into()
                }
                Err(error) => match error.downcast_ref() {
                    Some(Refusal::Unreadable(cause)) => {
                        let cause = cause.clone();
                        let place = if cause.starts_with(&shown(name)) { "" } else { name };
                        failure.get_or_insert(within(place, &cause));
                        cause
                    }
                    _ => return Err(error),
                },
            };
            fs::remove_dir_all(&target)?;
            self.notes.push(format!("Left out {}: {why}.", shown(name)));
        }
        // A bad archive beside the sources is taken for test data or a backup.
        match failure {
            Some(refusal) if sources.is_empty() => Err(refusal.into()),
            _ => Ok(()),
        }
    }

    /// Removes the sources among `loose` if `unpacked` has each of them, byte for byte.
    fn drop_loose_copies(
        &mut self,
        loose: &[PathBuf],
        unpacked: &Path,
        archive: &str,
    ) -> Result<()> {
        let inside = files_below(unpacked)?;
        let is_code = |path: &&PathBuf| file_names::is_source(name_of(path)) && path.exists();
        let loose: Vec<_> = loose.iter().filter(is_code).collect();
        let small = |path: &Path| text::read_file(path, MIB).ok();
        let has_twin = |path: &&PathBuf| {
            let mut namesakes = inside.iter().filter(|other| name_of(other) == name_of(path));
            small(path)
                .is_some_and(|bytes| namesakes.any(|other| small(other).as_ref() == Some(&bytes)))
        };
        if loose.iter().all(has_twin) {
            loose.into_iter().try_for_each(fs::remove_file)?;
        } else {
            self.several_versions = true;
            self.notes.push(format!("Some sources are both in {} and beside it.", shown(archive)));
        }
        Ok(())
    }

    fn unpack(
        &mut self,
        name: &str,
        format: Option<Format>,
        file: &SharedFile,
        target: &Path,
    ) -> Result<()> {
        let (stem, extension) = file_names::split(name);
        match format {
            Some(Format::Unsupported(format)) => Err(archive::unsupported(name, format)),
            Some(format @ Format::Gzip) => {
                self.add(target, stem, Kind::File { runnable: false }, &mut format.stream(file))
            }
            Some(format @ (Format::Tar | Format::TarGzip)) => {
                // Members that are left out must be read past, so the stream has a limit too.
                let mut stream = format.stream(file).take(MAX_BYTES - self.bytes + 16 * MIB as u64);
                let walked = archive::walk_tar(name, &mut stream, |path, kind, content| {
                    self.add(target, path, kind, content)
                });
                if stream.limit() == 0 { Err(Refusal::too_large().into()) } else { walked }
            }
            None if matches!(&*extension.to_lowercase(), "rar" | "7z") => {
                Err(archive::unsupported(name, extension))
            }
            Some(Format::Zip) | None => {
                let zip = Zip::open(name, file)?;
                for index in 0..zip.member_count() {
                    self.notice_environment(target, &zip.describe(index)?.0);
                }
                for index in 0..zip.member_count() {
                    let (path, kind) = zip.describe(index)?;
                    let is_litter = file_names::components(&path)
                        .iter()
                        .any(|part| file_names::is_litter(part));
                    if matches!(kind, Kind::File { .. }) && !is_litter {
                        zip.read(index, &path, |content| self.add(target, &path, kind, content))?;
                    } else {
                        self.add(target, &path, kind, &mut io::empty())?;
                    }
                }
                Ok(())
            }
        }
    }
}

/// Windows and macOS count a name's length in characters, so theirs can be too long for Linux.
fn shortened(name: &str) -> String {
    if name.len() <= MAX_NAME {
        return name.into();
    }
    let (stem, _) = file_names::split(name);
    let start: String = stem.chars().take(MAX_NAME / 8).collect();
    format!("{start}_{}{}", keys::hex(&Sha256::digest(name)[..4]), &name[stem.len()..])
}

fn within(archive: &str, cause: &str) -> Refusal {
    Refusal::Unreadable(match archive {
        "" => cause.into(),
        _ => format!("in {}, {cause}", shown(archive)),
    })
}

fn names_other_files(path: &Path) -> bool {
    let name = name_of(path);
    file_names::is_source(name)
        || file_names::is_header(name)
        || name.eq_ignore_ascii_case("makefile")
}

/// While `root` holds one folder and nothing else, moves that folder's content up.
fn remove_wrappers(root: &Path) -> Result<()> {
    while let [only] = &list(root)?[..] {
        // A Python package is imported by its folder's name.
        if !only.is_dir() || only.join("__init__.py").exists() {
            break;
        }
        // Set aside first, since it may hold something of its own name.
        let mut aside = root.join(".wrapper");
        while aside == *only || only.join(name_of(&aside)).exists() {
            aside.as_mut_os_string().push("_");
        }
        fs::rename(only, &aside)?;
        for child in list(&aside)? {
            fs::rename(&child, root.join(name_of(&child)))?;
        }
        fs::remove_dir(aside)?;
    }
    Ok(())
}

fn hash(root: &Path, files: &[PathBuf]) -> Result<String> {
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 64 * 1024];
    for path in files {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        hasher.update(path.strip_prefix(root)?.as_os_str().as_encoded_bytes());
        hasher.update([0, u8::from(metadata.permissions().mode() & 0o100 != 0)]);
        hasher.update(metadata.len().to_le_bytes());
        while let count @ 1.. = file.read(&mut buffer)? {
            hasher.update(&buffer[..count]);
        }
    }
    Ok(keys::hex(&hasher.finalize()))
}

fn unused_path(folder: &Path, stem: &str) -> PathBuf {
    let stem = if stem.len() > MAX_NAME / 2 || stem.starts_with('.') { "archive" } else { stem };
    let mut path = folder.join(stem);
    let mut number = 0;
    while path.exists() {
        number += 1;
        path = folder.join(format!("{stem}_{number}"));
    }
    path
}

fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder) {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    files.sort();
    Ok(files)
}

/// The name of a staged file, which is always UTF-8.
fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn shown(name: &str) -> String {
    format!("`{}`", text::printable(name))
}
