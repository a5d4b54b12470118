//! A package's own programs: validators, graders, and the accepted submissions that set its time limit.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use super::Package;
use super::format::Format;
use super::scalar;
use crate::assignment::{Assignment, Oracle, Provided, Terms};
use crate::cache::{self, Memo};
use crate::custom::tool::Tool;
use crate::sandbox::{Ending, Workspace};
use crate::suite::stored;
use crate::text::{hex_digest, pattern};

/// The largest cases are the ones that take time.
const TIMED: usize = 12;

fn members(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths = Vec::from_iter(
        entries
            .filter(|it| !it.file_name().to_string_lossy().starts_with(['.', '-']))
            .map(|it| it.path()),
    );
    paths.sort();
    paths
}

pub fn all<'a>(role: &str, folder: &Path, workspace: &'a Workspace) -> Result<Vec<Tool<'a>>> {
    members(folder).iter().map(|path| tool(role, path, workspace)).collect()
}

/// One file or one folder. A folder may have the scripts `build` and `run`.
pub fn tool<'a>(role: &str, path: &Path, workspace: &'a Workspace) -> Result<Tool<'a>> {
    let (home, name) = path
        .parent()
        .zip(path.file_name().and_then(|it| it.to_str()))
        .context("a program has no name")?;
    if !path.join("run").exists() && !path.join("build").exists() {
        let is_source = path.is_dir() || crate::language::of(path).is_some();
        return Tool::new(
            role,
            &if is_source { name.into() } else { format!("./{name}") },
            home,
            workspace,
        );
    }
    let copy = workspace.folder("program-")?.keep();
    for file in stored::list(path)? {
        crate::folder::write_file(&copy.join(&file), &std::fs::read(path.join(&file))?)?;
        std::fs::set_permissions(
            copy.join(&file),
            std::os::unix::fs::PermissionsExt::from_mode(0o700),
        )?;
    }
    if copy.join("build").exists() {
        let mut build = Tool::new(role, "./build", &copy, workspace)?;
        build.cpu_seconds = 60.0;
        let outcome = build.run(b"", |_| {})?;
        ensure!(outcome.ending == Ending::Exited(0), build.failure(&outcome));
    }
    Tool::new(role, "./run", &copy, workspace)
}

impl Package<'_> {
    /// The slowest accepted submission's time by the package's multiplier, rounded up; none if
    /// none of them runs here. It is measured once, and then kept.
    pub(super) fn derive_time_limit(&self) -> Result<Option<f64>> {
        let accepted = members(&self.submissions()?.join("accepted"));
        let accepted = accepted
            .iter()
            .filter_map(|path| tool("submission", path, self.workspace).ok())
            .filter(|it| it.source.is_some());
        let mut accepted = Vec::from_iter(accepted);
        let terms = self.terms()?;
        accepted.iter_mut().for_each(|tool| tool.terms = terms.clone());
        let mut largest = Vec::from_iter(&self.cases);
        largest.sort_by_key(|case| std::cmp::Reverse(case.input.len()));
        let timed =
            Vec::from_iter(largest.iter().take(TIMED).chain(largest.iter().skip(TIMED).step_by(4)));
        let mut hasher = Sha256::new_with_prefix(self.fingerprint());
        accepted.iter().for_each(|tool| hasher.update(tool.fingerprint()));
        timed.iter().for_each(|case| hasher.update(&case.input));
        let slowest = || {
            let time = |tool: &Tool| {
                let run = |case: &&&crate::assignment::Given| {
                    tool.run_on_case(&case.input, self.interactor())
                        .ok()
                        .filter(|it| it.ending == Ending::Exited(0))
                };
                timed
                    .iter()
                    .map(|case| Some(run(case)?.seconds))
                    .try_fold(0.0, |most: f64, it: Option<f64>| Some(most.max(it?)))
            };
            Ok(accepted.iter().filter_map(time).reduce(f64::max))
        };
        let seconds = Memo::new(cache::place(&hex_digest(hasher), "time"), "").get(b"", slowest)?;
        let stated = scalar(&self.problem["limits"]["time_multipliers"]["ac_to_time_limit"]);
        let (factor, step) = match self.format {
            Format::Legacy => (self.number("time_multiplier").unwrap_or(5.0), 1.0),
            _ => (
                stated.and_then(|it| it.parse().ok()).unwrap_or(2.0),
                self.number("time_resolution").filter(|it| *it > 0.0).unwrap_or(1.0),
            ),
        };
        Ok(seconds.map(|seconds| (seconds * factor / step).ceil().max(1.0) * step))
    }

    /// Its example submissions, with the constants filled in.
    pub fn submissions(&self) -> Result<PathBuf> {
        self.constants.filled(self.folder.join("submissions"), self.workspace)
    }

    pub fn terms(&self) -> Result<Terms> {
        let included = Some(self.constants.filled(self.folder.join("include"), self.workspace)?);
        let named = scalar(&self.problem["languages"]).filter(|it| it != "all").unwrap_or_default();
        // A library does not make another language.
        let languages = named
            .split_whitespace()
            .map(|it| pattern!("(gmp|algs4|numpy)$").replace(it, "").into());
        Ok(Terms {
            provided: included.filter(|folder| folder.is_dir()).map(Provided::ByLanguage),
            languages: languages.collect(),
            most_code: self.number("code").map(|kib| (kib * 1024.0) as u64),
            ..Terms::default()
        })
    }
}
