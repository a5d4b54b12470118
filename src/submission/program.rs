//! A submission that is ready to run, and how it came to be.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::language::recipe::Recipe;
use crate::sandbox::{Policy, Worker};

#[allow(clippy::large_enum_variant, reason = "there is one for each submission")]
pub enum Prepared {
    Ready(Program),
    BuildFailed {
        log: String,
        notes: Vec<String>,
    },
    /// With the reason.
    Nothing(String),
}

pub struct Program {
    /// Never empty; the likeliest first.
    pub launches: Vec<Launch>,
    pub policy: Policy,
    /// The log of likelier sources that did not build. It is the result unless a launch works.
    pub failed_build: Option<String>,
    /// What was left out before anything ran, and why.
    pub notes: Vec<String>,
    /// The assignment's own files among the sources, which no hint may show.
    pub provided: Vec<PathBuf>,
    /// The assignment's data, which each run's folder gets links to.
    pub data: Vec<OsString>,
    /// Whether C or C++ sources were built for it, so that other flavours differ from it.
    pub has_flavours: bool,
    pub(super) _folders: Vec<TempDir>,
}

impl Program {
    pub fn new(launches: Vec<Launch>, policy: Policy) -> Self {
        let (notes, provided, data, _folders) = Default::default();
        Self {
            launches,
            policy,
            failed_build: None,
            notes,
            provided,
            data,
            has_flavours: false,
            _folders,
        }
    }
}

/// One way to start a program. Trying them decides between several.
#[derive(Clone, Default)]
pub struct Launch {
    pub description: String,
    /// What tells it from the submission's other programs, such as the path of its entry point.
    /// Launches of one name are ways to build or start the same program.
    pub name: String,
    /// Words may hold `{input}` and `{output}`.
    pub argv: Vec<OsString>,
    /// The working folder, if not the scratch folder.
    pub folder: Option<PathBuf>,
    /// Whether files go by their bare names. A wrapper may change folders, and gets whole paths.
    pub bare_names: bool,
    /// Whether it may only start the real program, whose crash we then learn of at second hand.
    pub is_wrapper: bool,
    /// Whether its sources show no way of reading input, as those of a generator of tests do.
    pub reads_nothing: bool,
    /// Memory that the runtime takes beside the program's own.
    pub overhead: u64,
    pub is_sanitized: bool,
    /// In place of `argv`: it makes a short run cheaper, and may make a long one slower.
    pub for_short_run: Option<Vec<OsString>>,
    pub warm: Option<Warm>,
    /// None for what was handed in ready to run.
    pub recipe: Option<Recipe>,
}

#[derive(Debug, Clone)]
pub struct Warm {
    pub worker: Worker,
    /// For an interpreter: the program's own arguments, before any that name its files.
    pub arguments: Vec<OsString>,
    /// Whether the program gets its input as it comes, and not all at once.
    pub can_converse: bool,
}

impl Launch {
    /// For a program that names its neighbours as if it ran beside them.
    pub fn in_folder(&self, folder: &Path) -> Self {
        Self { folder: Some(folder.into()), warm: None, bare_names: false, ..self.clone() }
    }

    /// The same, but started as `other` is.
    pub fn started_as(&self, other: Self) -> Self {
        let Self { argv, for_short_run, warm, .. } = other;
        Self { argv, for_short_run, warm: warm.filter(|_| self.warm.is_some()), ..self.clone() }
    }

    /// Whether a fresh start costs little more than a warm one.
    pub fn is_forked(&self) -> bool {
        self.warm.as_ref().is_some_and(|warm| warm.worker == Worker::Fork)
    }
}
