//! Reads a corpus, ours or a teacher's own, and holds its answers against the reference.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::corpus::{MANIFEST, Manifest};
use super::{Case, Origin, Suite, pairing};
use crate::assignment::compare::Compare;
use crate::assignment::{self, Assignment};
use crate::parallel;
use crate::text::{self, MAX_INPUT, MAX_OUTPUT};

const MAX_FILES: usize = 400_000;

pub struct StoredCase {
    pub file: PathBuf,
    /// With the reference's answer.
    pub case: Case,
    pub open_reading: Option<&'static str>,
    pub disagreements: Vec<Disagreement>,
    pub has_answer: bool,
}

pub struct Disagreement {
    pub file: PathBuf,
    /// Where the stored answer first differs from the reference's, and how.
    pub difference: String,
    /// The `NAME=VALUE` under which the reference gives the stored answer.
    pub reconciled_by: Option<String>,
}

pub struct Corpus {
    pub cases: Vec<StoredCase>,
    /// Inputs that the reference refuses, with the cause.
    pub refused: Vec<(PathBuf, String)>,
    pub unpaired_answers: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
    pub manifest: Option<Manifest>,
}

pub fn read_input(path: &Path) -> Result<Vec<u8>> {
    let bytes = text::read_file(path, MAX_INPUT)?;
    Ok(text::normalize(&bytes)
        .with_context(|| format!("cannot read {}", path.display()))?
        .into_owned())
}

/// All files below the folder, but hidden ones, relative to it.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    ensure!(
        folder.is_dir(),
        "the corpus {} {}",
        folder.display(),
        if folder.exists() {
            "is not a folder; `check --input` takes a single file"
        } else {
            "does not exist"
        }
    );
    let visible = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && name != "__MACOSX" && name != MANIFEST
    };
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).follow_links(true).into_iter().filter_entry(visible)
    {
        let entry = entry.with_context(|| format!("cannot read all of {}", folder.display()))?;
        if entry.file_type().is_file() {
            files.push(entry.path().strip_prefix(folder)?.to_owned());
        }
        ensure!(files.len() <= MAX_FILES, "{} holds more than {MAX_FILES} files", folder.display());
    }
    files.sort();
    Ok(files)
}

impl Corpus {
    pub fn read(
        folder: &Path,
        assignment: &dyn Assignment,
        compare: Compare,
        jobs: usize,
    ) -> Result<Self> {
        let pairing = pairing::pair(&list(folder)?);
        let manifest = Manifest::read(folder)?;
        if let Some(other) = manifest
            .as_ref()
            .map(|manifest| &manifest.assignment)
            .filter(|name| *name != assignment.name())
        {
            let other = text::printable(other);
            bail!(
                "{} is a corpus for `{other}`, not `{}`; give that as --assignment",
                folder.display(),
                assignment.name()
            );
        }
        let within = |files: Vec<PathBuf>| files.iter().map(|file| folder.join(file)).collect();
        let (unpaired_answers, others) = (within(pairing.unpaired_answers), within(pairing.others));
        let mut corpus =
            Self { cases: Vec::new(), refused: Vec::new(), unpaired_answers, others, manifest };
        let read = |(input, answers): &(PathBuf, Vec<PathBuf>)| {
            read_case(folder, input, answers, assignment, compare)
        };
        for (result, (input, _)) in
            parallel::map(&pairing.cases, jobs, read).into_iter().zip(&pairing.cases)
        {
            match result? {
                Ok(case) => corpus.cases.push(case),
                Err(cause) => corpus.refused.push((folder.join(input), cause)),
            }
        }
        ensure!(
            !pairing.cases.is_empty(),
            "{} holds no input files, such as NAME.in, NAME.txt or input/NAME{}",
            folder.display(),
            corpus
                .unpaired_answers
                .first()
                .map(|answer| format!("; {} looks like an answer", answer.display()))
                .unwrap_or_default()
        );
        Ok(corpus)
    }

    /// Fails if the corpus could fail a right program.
    pub fn into_suite(self) -> Result<Suite> {
        if let Some((file, cause)) = self.refused.first() {
            bail!("{}: {cause}", file.display());
        }
        let (open, settled): (Vec<_>, Vec<_>) =
            self.cases.into_iter().partition(|stored| stored.open_reading.is_some());
        let wrong: Vec<String> = settled
            .iter()
            .flat_map(|stored| &stored.disagreements)
            .map(Disagreement::to_string)
            .collect();
        if !wrong.is_empty() {
            let more = if wrong.len() > 5 {
                format!("\nand {} more; `audit` lists them all", wrong.len() - 5)
            } else {
                String::new()
            };
            bail!("{}{more}", wrong[..wrong.len().min(5)].join("\n"));
        }
        let skipped = |stored: &StoredCase| {
            let reading = stored.open_reading.unwrap_or_default();
            format!(
                "skipped {}: it depends on the open reading `{reading}`; `--reading {reading}=VALUE` grades it",
                stored.file.display()
            )
        };
        let mut warnings: Vec<String> = open.iter().map(skipped).collect();
        ensure!(!settled.is_empty(), "no case is left to run: {}", warnings.join("\n"));
        warnings.extend(self.unpaired_answers.iter().map(|file| {
            format!("{} looks like an answer, but no input goes with it", file.display())
        }));
        warnings.extend(self.others.iter().map(|file| {
            format!("{} is neither an input nor an answer by its name", file.display())
        }));
        let cases =
            settled.into_iter().map(|it| Case { origin: Origin::Stored, ..it.case }).collect();
        let seed = self.manifest.map_or(0, |manifest| manifest.seed);
        Ok(Suite { cases, seed, skipped: open.len(), warnings, ..Suite::default() })
    }
}

/// A suite of one case.
pub fn single(file: &Path, assignment: &dyn Assignment) -> Result<Suite> {
    let case = read_case(Path::new(""), file, &[], assignment, Compare::Lines)?
        .map_err(|cause| anyhow::anyhow!("{}: {cause}", file.display()))?;
    let corpus = Corpus {
        cases: vec![case],
        refused: Vec::new(),
        unpaired_answers: Vec::new(),
        others: Vec::new(),
        manifest: None,
    };
    corpus.into_suite()
}

/// The inner error is the reference's refusal.
fn read_case(
    folder: &Path,
    name: &Path,
    answers: &[PathBuf],
    assignment: &dyn Assignment,
    compare: Compare,
) -> Result<Result<StoredCase, String>> {
    let file = folder.join(name);
    let input = read_input(&file)?;
    // A teacher's reference may answer an illegal input, and a right program need not agree with it.
    let is_custom = assignment.model().is_none();
    if is_custom && !assignment.is_legal(&input) {
        return Ok(Err("the assignment's validator does not accept this input".into()));
    }
    let answer = match assignment.solve(&input) {
        Ok(answer) => answer,
        Err(cause) if is_custom => return Err(cause.context(file.display().to_string())),
        Err(cause) => return Ok(Err(format!("{cause:#}"))),
    };
    // How the answer file was saved is no part of the answer.
    let compare = if compare == Compare::Exact { Compare::Lines } else { compare };
    let mut disagreements = Vec::new();
    for path in answers.iter().map(|path| folder.join(path)) {
        let bytes = text::read_file(&path, MAX_OUTPUT)?;
        let stored =
            text::decode(&bytes).with_context(|| format!("cannot read {}", path.display()))?;
        let agrees = |output: &[u8]| compare.equal(output, &stored, assignment.optional_newlines());
        if !agrees(&answer.output) {
            let reconciled_by = reconcile(assignment, &input, &agrees);
            disagreements.push(Disagreement {
                file: path,
                difference: first_difference(&answer.output, &stored),
                reconciled_by,
            });
        }
    }
    let open_reading = assignment.readings().first_open(&answer.depends_on);
    let case = Case::new(name.to_string_lossy().into(), input, answer.output);
    Ok(Ok(StoredCase { file, case, open_reading, disagreements, has_answer: !answers.is_empty() }))
}

/// Tries each other value of each reading, then each two together.
fn reconcile(
    assignment: &dyn Assignment,
    input: &[u8],
    agrees: &dyn Fn(&[u8]) -> bool,
) -> Option<String> {
    let choices = assignment.readings().choices().iter();
    let others = choices.flat_map(|choice| {
        choice
            .reading
            .values
            .iter()
            .filter(|value| **value != choice.value)
            .map(|value| format!("{}={value}", choice.reading.name))
    });
    let singles: Vec<Vec<String>> = others.map(|setting| vec![setting]).collect();
    let pairs = singles.iter().enumerate().flat_map(|(at, one)| {
        singles[at + 1..].iter().map(move |other| [&one[..], other].concat())
    });
    let fits = |changes: &Vec<String>| {
        let other = assignment::builtin(
            assignment.name(),
            &[assignment.readings().settings(), changes.clone()].concat(),
        );
        other.and_then(|other| other.solve(input)).is_ok_and(|answer| agrees(&answer.output))
    };
    singles.iter().cloned().chain(pairs).find(fits).map(|changes| changes.join(" --reading "))
}

fn first_difference(right: &[u8], stored: &[u8]) -> String {
    let stored = text::unix_line_ends(stored);
    let same = text::lines(right).zip(text::lines(&stored)).take_while(|(a, b)| a == b).count();
    let line = |of| text::lines(of).nth(same).map_or("nothing".into(), text::quote);
    format!("line {} has {}, the reference writes {}", same + 1, line(&stored), line(right))
}

impl std::fmt::Display for Disagreement {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} disagrees with the reference: {}", self.file.display(), self.difference)?;
        self.reconciled_by
            .iter()
            .try_for_each(|settings| write!(out, "; they agree under --reading {settings}"))
    }
}
