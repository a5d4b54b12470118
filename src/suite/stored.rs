//! Reads a corpus, ours or a teacher's own, and holds its answers against the reference.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::corpus::{MANIFEST, Manifest};
use super::parts::{self, Parts};
use super::{Case, Origin, Suite, pairing};
use crate::assignment::{Answer, Assignment, Judged};
use crate::bundle::{self, Bundle};
use crate::compare::parts::Difference;
use crate::compare::{Compare, Comparison};
use crate::parallel;
use crate::text::{self, MAX_INPUT, MAX_OUTPUT};

const MAX_FILES: usize = 400_000;
/// Beside a case of a pack: what it exercises, a line each.
pub const RULES_ENDING: &str = "rules";

pub struct StoredCase {
    pub file: PathBuf,
    /// With the reference's answer.
    pub case: Case,
    pub open_reading: Option<&'static str>,
    /// With an open reading: the lines before the first that depends on it, if they print anything.
    pub start: Option<Case>,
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

/// Without a byte-order mark, UTF-16 or CRLF.
pub fn read_input(path: &Path) -> Result<Vec<u8>> {
    let bytes = text::read_file(path, MAX_INPUT)?;
    let text = text::decode(&bytes).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(text::unix_line_ends(&text).into_owned())
}

/// What programs get of an input that has been read.
pub fn as_fed(mut input: Vec<u8>, assignment: &dyn Assignment) -> Vec<u8> {
    let is_open = input.last().is_some_and(|&last| last != b'\n');
    input.extend((is_open && !assignment.takes_stored_as_is()).then_some(b'\n'));
    input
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

impl StoredCase {
    /// As much of it as depends on no open reading.
    pub fn graded(self) -> Option<Case> {
        if self.open_reading.is_some() { self.start } else { Some(self.case) }
    }

    pub fn open_remark(&self) -> Option<String> {
        let (file, reading) = (self.file.display(), self.open_reading?);
        let what = match self.start.as_ref().map(|start| start.bulk().1) {
            Some(lines) => {
                format!("used only the first {} of {file}: the next", text::count(lines, "line"))
            }
            None => format!("skipped {file}: it"),
        };
        Some(format!(
            "{what} depends on the open reading `{reading}`; `--reading {reading}=VALUE` grades it"
        ))
    }
}

impl Corpus {
    pub fn read(
        folder: &Path,
        assignment: &dyn Assignment,
        comparison: &Comparison,
        jobs: usize,
    ) -> Result<Self> {
        let mut files = list(folder)?;
        let parts =
            if takes_parts(assignment) { Parts::take(&mut files) } else { Parts::default() };
        files.retain(|file| file.extension().is_none_or(|ending| ending != RULES_ENDING));
        let pairing = pairing::pair(&files);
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
            read_case((folder, parts), input, answers, assignment, comparison)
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
        let wrong = Vec::from_iter(
            self.cases.iter().flat_map(|it| &it.disagreements).map(Disagreement::to_string),
        );
        if !wrong.is_empty() {
            let more = if wrong.len() > 5 {
                format!("\nand {} more; `audit` lists them all", wrong.len() - 5)
            } else {
                String::new()
            };
            bail!("{}{more}", wrong[..wrong.len().min(5)].join("\n"));
        }
        let mut warnings = Vec::from_iter(self.cases.iter().filter_map(StoredCase::open_remark));
        let all = self.cases.len();
        let graded = self.cases.into_iter().filter_map(StoredCase::graded);
        let cases = Vec::from_iter(graded.map(|case| Case { origin: Origin::Stored, ..case }));
        ensure!(!cases.is_empty(), "no case is left to run: {}", warnings.join("\n"));
        warnings.extend(self.unpaired_answers.iter().map(|file| {
            format!("{} looks like an answer, but no input goes with it", file.display())
        }));
        warnings.extend(self.others.iter().map(|file| {
            format!("{} is neither an input nor an answer by its name", file.display())
        }));
        let seed = self.manifest.map_or(0, |manifest| manifest.seed);
        Ok(Suite { skipped: all - cases.len(), cases, seed, warnings, ..Suite::default() })
    }
}

fn takes_parts(assignment: &dyn Assignment) -> bool {
    assignment.takes_stored_as_is() && assignment.terms().calls.is_none()
}

fn parts_of(file: &Path, assignment: &dyn Assignment) -> (Parts, PathBuf) {
    if takes_parts(assignment) { Parts::of(file) } else { (Parts::default(), file.into()) }
}

fn read_fed(parts: Parts, file: &Path, assignment: &dyn Assignment) -> Result<Vec<u8>> {
    let described = assignment.terms().command.as_ref().map_or(&[][..], |it| &it.data);
    Ok(as_fed(parts.read_input(file, described)?, assignment))
}

/// What programs get of the case that this file belongs to.
pub fn read_alone(file: &Path, assignment: &dyn Assignment) -> Result<Vec<u8>> {
    let (parts, input) = parts_of(file, assignment);
    read_fed(parts, &input, assignment)
}

/// A suite of one case.
pub fn single(file: &Path, assignment: &dyn Assignment) -> Result<Suite> {
    let (parts, input) = parts_of(file, assignment);
    let case = read_case(
        (Path::new(""), parts),
        &input,
        &[],
        assignment,
        &Comparison::new(Compare::Lines, 1),
    )?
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
    (folder, parts): (&Path, Parts),
    name: &Path,
    answers: &[PathBuf],
    assignment: &dyn Assignment,
    comparison: &Comparison,
) -> Result<Result<StoredCase, String>> {
    let file = folder.join(name);
    let mut input = read_fed(parts, &file, assignment)?;
    if let Some(cause) = assignment.refusal(&input) {
        return Ok(Err(cause));
    }
    let mut stored = Vec::new();
    for path in answers.iter().map(|path| folder.join(path)) {
        let bytes = text::read_file(&path, MAX_OUTPUT)?;
        let text = text::decode(&bytes)
            .with_context(|| format!("cannot read {}", path.display()))?
            .into_owned();
        if comparison.is_of_calls()
            && let Err(mistake) = crate::calls::answer::parse(&text)
        {
            bail!("{}: {mistake}", path.display());
        }
        stored.push((path, text));
    }
    let is_dialogue = assignment.interactor().is_some();
    // A dialogue's answer file is for the interactor to read.
    if let Some((_, text)) = is_dialogue.then(|| std::mem::take(&mut stored).pop()).flatten() {
        let for_judge = Some(Bundle::of_stream(&text).into());
        input = Bundle { for_judge, ..Bundle::read(&input) }.write();
    }
    let solved = match assignment.has_reference().then(|| assignment.solve(&input)).transpose() {
        Err(cause) if assignment.model().is_none() => {
            return Err(cause.context(file.display().to_string()));
        }
        Err(cause) => return Ok(Err(format!("{cause:#}"))),
        Ok(solved) => solved,
    };
    if solved.is_none() && comparison.mode != Compare::Exact {
        for (_, text) in &mut stored {
            *text = text::normalize(text)?.into();
        }
    }
    if takes_parts(assignment) && !is_dialogue {
        let line = assignment.terms().command.clone().unwrap_or_default();
        let known = solved.as_ref().filter(|_| line.has_parts()).map(|it| Bundle::read(&it.output));
        let whole = |output| {
            parts::read_answer((&file, &input), output, &line, known.clone().unwrap_or_default())
        };
        let outputs = Vec::from_iter(stored.drain(..).map(|(path, text)| (path, Some(text))));
        let alone = outputs.is_empty().then(|| (file.with_extension(""), None));
        for (path, output) in outputs.into_iter().chain(alone) {
            stored.extend(whole(output)?.map(|answer| (path, answer)));
        }
    }
    let has_answer = is_dialogue || !stored.is_empty();
    let answer = match (solved, stored.first()) {
        (Some(answer), _) => answer,
        (None, Some((_, text))) => Answer { output: text.clone(), ..Answer::default() },
        (None, None) if is_dialogue => {
            let shown =
                parts::beside(&file, parts::INTERACTION).map(|it| read_input(&it)).transpose()?;
            Answer { output: shown.unwrap_or_default(), ..Answer::default() }
        }
        (None, None) => {
            return Ok(Err("it has no answer file, and the assignment has no reference".into()));
        }
    };
    // How the answer file was saved is no part of the answer.
    let mut comparison = comparison.clone();
    comparison.mode = comparison.mode.max(Compare::Lines);
    let (name, open_reading) =
        (name.to_string_lossy(), assignment.readings().first_open(&answer.depends_on));
    let start = open_reading.and_then(|_| settled_start(assignment, &name, &input));
    let mut disagreements = Vec::new();
    for (path, stored) in stored.into_iter().filter(|_| assignment.has_reference()) {
        let judged =
            Judged { name: &name, input: &input, expected: &answer.output, output: &stored };
        let is_right = match (open_reading, &start) {
            _ if comparison.is_of_calls() && !assignment.has_judge() => {
                comparison.stored_agrees(&answer.output, &stored)?
            }
            (None, _) => assignment.accepts(&judged, &comparison)?.is_right,
            (_, start) => {
                start.iter().all(|start| starts_with(&stored, &start.expected, &comparison))
            }
        };
        if !is_right {
            assignment.confirm(&[&input])?;
            let reconciled_by =
                reconcile(assignment, &input, &|output| comparison.equal(output, &stored));
            disagreements.push(Disagreement {
                file: path,
                difference: first_difference(&answer.output, &stored),
                reconciled_by,
            });
        }
    }
    let case = Case::new(name.into(), input, answer.output);
    Ok(Ok(StoredCase { file, case, open_reading, start, disagreements, has_answer }))
}

/// The most lines from the input's start that are a graded case by themselves, if they print anything.
fn settled_start(assignment: &dyn Assignment, name: &str, input: &[u8]) -> Option<Case> {
    let ends = Vec::from_iter((1..=input.len()).filter(|&end| input[end - 1] == b'\n'));
    let graded = |&end: &usize| Case::graded(assignment, str::from_utf8(&input[..end]).ok()?);
    let lines = ends.partition_point(|end| graded(end).is_some());
    let case = graded(&ends[lines.checked_sub(1)?]).filter(|case| !case.expected.is_empty())?;
    Some(Case::new(name.into(), case.input, case.expected))
}

fn starts_with(stored: &[u8], start: &[u8], comparison: &Comparison) -> bool {
    let lines = stored.split_inclusive(|&byte| byte == b'\n').take(text::lines(start).count());
    comparison.equal(start, &stored[..lines.map(<[u8]>::len).sum()])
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
        let other = crate::builtin::named(
            assignment.name(),
            &[assignment.readings().settings(), changes.clone()].concat(),
        );
        other.and_then(|other| other.solve(input)).is_ok_and(|answer| agrees(&answer.output))
    };
    singles.iter().cloned().chain(pairs).find(fits).map(|changes| changes.join(" --reading "))
}

pub fn first_difference(right: &[u8], stored: &[u8]) -> String {
    if let Some((right, stored)) = Bundle::parse(right).zip(Bundle::parse(stored)) {
        let file = |name| format!("the output file `{}`", text::printable(name));
        return match Comparison::new(Compare::Lines, 1).differences(&right, &stored).first() {
            Some(Difference::Status) => {
                let [stored, right] = [stored.status, right.status].map(Option::unwrap_or_default);
                format!("its status is {stored}, and the reference's {right}")
            }
            Some(Difference::File(name, None, _)) => {
                format!("the reference does not write {}", file(name))
            }
            Some(Difference::File(name, _, None)) => format!("it lacks {}", file(name)),
            Some(Difference::File(name, Some(right), Some(stored))) => {
                let [right, stored] = [right, stored].map(|it| {
                    if bundle::is_text(right) { it.to_vec() } else { text::hex_dump(it, 0).into() }
                });
                format!("in {}, {}", file(name), first_difference(&right, &stored))
            }
            _ => first_difference(&right.stream, &stored.stream),
        };
    }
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
