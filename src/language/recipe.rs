//! How a program was built, so that a copy of it can be built for another aim.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::Language;
use crate::submission::{Launch, Site};

/// The variable that names the file from which a probe takes its orders.
pub const ORDER: &str = "TRITREE_ORDER";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    Check,
    /// Just as for the check, but that the compiler may warn.
    Edit,
    /// With symbols and unoptimised, for a debugger.
    Debug,
    /// As `Debug`, with the sanitizers and warnings.
    Sanitize,
    /// The same for a program whose files share a global by declaring it alike.
    SanitizeWithCommons,
    /// As `Sanitize`, and memory that is never freed is reported.
    Leaks,
    /// As `Debug`, with a probe.
    Trace,
    /// With a probe that only switches edits on.
    Switch,
    /// With symbols and a probe, for a fault that shows only when the code is optimised.
    Sample,
}

impl Aim {
    pub fn has_probe(self) -> bool {
        matches!(self, Self::Trace | Self::Switch | Self::Sample)
    }

    pub fn sanitizes(self) -> bool {
        matches!(self, Self::Sanitize | Self::SanitizeWithCommons | Self::Leaks)
    }
}

/// All paths but `root` are relative to the staged submission.
#[derive(Clone)]
pub struct Recipe {
    pub language: &'static dyn Language,
    /// The staged submission.
    pub root: PathBuf,
    /// The sources that went into the program, the entry point first; headers are not listed.
    pub sources: Vec<PathBuf>,
    /// Sources that the compiler needs under another name, each with the path of its copy.
    pub copies: Vec<(PathBuf, PathBuf)>,
    /// Where the steps run.
    pub folder: PathBuf,
    pub maker: Arc<dyn Maker>,
}

impl Recipe {
    pub fn new(
        language: &'static dyn Language,
        root: &Path,
        sources: Vec<PathBuf>,
        maker: impl Maker + 'static,
    ) -> Self {
        let (copies, folder, maker) = (Vec::new(), PathBuf::new(), Arc::new(maker));
        Self { language, root: root.into(), sources, copies, folder, maker }
    }

    /// Its sources and the headers that it may include, but for the assignment's own.
    pub fn own_files(&self, provided: &[PathBuf]) -> Vec<PathBuf> {
        let all = walkdir::WalkDir::new(&self.root).sort_by_file_name().into_iter().flatten();
        let headers = all
            .filter(|entry| entry.file_type().is_file() && super::is_header(entry.path()))
            .filter_map(|entry| Some(entry.path().strip_prefix(&self.root).ok()?.to_owned()))
            .filter(|path| super::of_code(path).is_some_and(|it| it.links_with(self.language)));
        let (all, mut seen) =
            (self.sources.iter().cloned().chain(headers), std::collections::HashSet::new());
        all.filter(|path| !provided.contains(path) && seen.insert(path.clone())).collect()
    }
}

/// A copy of a build folder.
pub struct Copy<'a> {
    pub folder: &'a Path,
    /// The staged submission within it.
    pub root: &'a Path,
    /// The sources as the compiler reads them, in the order in which a probe numbers them.
    pub files: Vec<&'a Path>,
    pub aim: Aim,
}

/// What a debugger is to run.
pub struct Debugging<'a> {
    /// Built for [`Aim::Debug`].
    pub copy: Copy<'a>,
    /// The user's, which gets all that must outlast the copy.
    pub folder: &'a Path,
    /// The folder of the student's own files, which the debugger shows.
    pub submission: &'a Path,
    pub stdin: &'a Path,
    pub arguments: Vec<OsString>,
    /// The file and the line to stop at.
    pub stop: Option<(&'a str, usize)>,
}

/// Puts together the commands that build and start one program.
pub trait Maker: Send + Sync {
    /// They have to succeed one after the other, and write only within the copy.
    fn steps(&self, _: &Copy) -> Result<Vec<Vec<OsString>>> {
        Ok(Vec::new())
    }

    fn launch(&self, site: &Site, copy: &Copy) -> Result<Launch>;

    /// From the folder of its original sources, for a program that can look around itself.
    fn launch_in_place(&self, _: &Site, _home: &Path) -> Option<Launch> {
        None
    }

    /// The command that starts the debugger.
    fn debugger(&self, debugging: &Debugging) -> Result<Vec<OsString>>;
}

/// A command as a shell takes it.
pub fn quoted(words: &[OsString]) -> Result<String> {
    let words = Vec::from_iter(words.iter().map(|word| word.to_string_lossy()));
    Ok(shlex::try_join(words.iter().map(|word| &**word))?)
}
