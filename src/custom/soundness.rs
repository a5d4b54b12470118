//! Is a teacher's assignment sound, and how strong are its cases?

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::Custom;
use super::reference::{Failure, Reference};
use super::tool::Tool;
use crate::assignment::compare::Comparison;
use crate::assignment::dice::Dice;
use crate::assignment::shrink::{Shrinker, Trial};
use crate::assignment::{Assignment, Generator, Judged, Oracle};
use crate::edits::Kind;
use crate::submission::Warmth;
use crate::submission::sources::Language;
use crate::suite::{Case, Suite};
use crate::{edits, parallel, text};

const TRIED: usize = 400;
/// A reference that takes longer leaves students no room under the default limit.
const SECONDS: f64 = 2.0;
const SHRINKING_HANG: f64 = 0.25;
const SHRINKING: usize = 400;
const MUTANTS: usize = 40;
const SLIPS: [Kind; 4] = [Kind::Operator, Kind::Constant, Kind::Bound, Kind::Condition];

/// Its JSON form is a contract: add keys, never rename.
#[derive(Debug, Default, Serialize)]
pub struct Soundness {
    pub format: u32,
    pub assignment: String,
    pub cases: usize,
    pub reference_faults: Vec<ReferenceFault>,
    pub unexercised_rules: Vec<&'static str>,
    /// How many changes to the reference were built and run.
    pub mutants: usize,
    pub unnoticed: Vec<Unnoticed>,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct ReferenceFault {
    /// `crash`, `timeout`, `inconsistent` or `sanitizer`.
    pub kind: &'static str,
    pub message: String,
    /// The smallest that was found.
    pub input: String,
}

#[derive(Debug, Serialize)]
pub struct Unnoticed {
    pub file: String,
    pub line: usize,
    pub before: String,
    pub after: String,
}

impl Soundness {
    /// A change that no case notices may well be no fault, so it does not count.
    pub fn is_clean(&self) -> bool {
        self.reference_faults.is_empty() && self.unexercised_rules.is_empty()
    }
}

type Fault = Option<(&'static str, String)>;

fn fault(reference: &Reference, input: &[u8], seconds: f64) -> Result<Fault> {
    let first = match reference
        .run(input, Warmth::Brisk, seconds)
        .map_err(|error| error.downcast::<Failure>())
    {
        Ok(reply) => reply,
        Err(Err(ours)) => return Err(ours),
        Err(Ok(Failure { is_hang: true, .. })) => {
            return Ok(Some((
                "timeout",
                format!("{} takes more than {SECONDS} s", reference.tool.title),
            )));
        }
        Err(Ok(failure)) => {
            return Ok(Some((
                if reference.tool.build.is_some() { "sanitizer" } else { "crash" },
                failure.cause,
            )));
        }
    };
    let differs = reference.tool.build.is_none()
        && reference.run(input, Warmth::Warm, seconds).is_ok_and(|it| it.output != first.output);
    Ok(differs.then(|| {
        (
            "inconsistent",
            format!("{} answers the same input differently from run to run", reference.tool.title),
        )
    }))
}

impl Custom<'_> {
    pub fn soundness(&self, comparison: &Comparison) -> Result<Soundness> {
        let mut found =
            Soundness { format: 1, assignment: self.name().into(), ..Soundness::default() };
        if let Some(reference) = &self.reference {
            let (inputs, sanitized) = (self.unanswered_inputs()?, reference.sanitized());
            for reference in [reference].into_iter().chain(&sanitized) {
                self.find_faults(reference, &inputs, &mut found.reference_faults)?;
            }
        }
        let stops = |fault: &ReferenceFault| {
            fault.kind != "sanitizer" && !self.definition.keys.reference_may_fail
        };
        if found.reference_faults.iter().any(stops) {
            found.notes.push("Mend the reference, or narrow [input], and audit again to see how strong the cases are.".into());
            return Ok(found);
        }
        let mut suite = Suite::generate(self, 0, self.default_cases(), self.jobs)?.with_given(self);
        suite.cases.sort_by_cached_key(Case::bulk);
        let shown = suite.shown_rules(self, self.jobs);
        found.unexercised_rules = self
            .rubric()
            .rules
            .iter()
            .map(|rule| rule.name)
            .filter(|it| !shown.contains(it))
            .collect();
        found.cases = suite.cases.len();
        let replies =
            suite.cases.iter().filter_map(|case| self.reference.as_ref()?.reply(&case.input).ok());
        let names = replies
            .flat_map(|reply| reply.reported)
            .filter_map(|line| Some(line.split(' ').next()?.to_owned()));
        let unlisted = std::collections::BTreeSet::from_iter(
            names.filter(|name| self.rubric().rule(name).is_none()),
        );
        found.notes.extend(
            unlisted.iter().take(10).map(|name| {
                format!("The reference reports `{name}`, which [rules] does not list.")
            }),
        );
        self.mutate(&suite.cases, comparison, &mut found)?;
        Ok(found)
    }

    /// Small ones first. The reference has not seen them, so it may fail on them.
    fn unanswered_inputs(&self) -> Result<Vec<Vec<u8>>> {
        let numbers = Vec::from_iter(0..TRIED as u64);
        let described = self
            .describes()
            .map(|it| parallel::map(&numbers, self.jobs, |&number| self.described(it, 0, number)));
        let generated =
            self.generator.as_ref().map(|it| self.by_generator(it, 0, TRIED / 2)).transpose()?;
        let drafts =
            described.into_iter().flatten().flatten().chain(generated.into_iter().flatten());
        let mut inputs = Vec::from_iter(
            drafts.map(|it| it.input).chain(self.samples.iter().map(|it| it.input.clone())),
        );
        inputs.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        inputs.dedup();
        inputs.retain(|input| !input.is_empty() && self.is_legal(input));
        Ok(inputs)
    }

    /// The smallest input for each kind of fault. After a hang, no more time is spent.
    fn find_faults(
        &self,
        reference: &Reference,
        inputs: &[Vec<u8>],
        faults: &mut Vec<ReferenceFault>,
    ) -> Result<()> {
        let seconds = if reference.tool.build.is_some() { 5.0 * SECONDS } else { SECONDS };
        for batch in inputs.chunks(2 * self.jobs) {
            if faults.iter().any(|known| known.kind == "timeout") {
                break;
            }
            for (input, found) in batch
                .iter()
                .zip(parallel::map(batch, self.jobs, |it| fault(reference, it, seconds)))
            {
                let Some((kind, mut message)) =
                    found?.filter(|new| faults.iter().all(|known| known.kind != new.0))
                else {
                    continue;
                };
                let (mut spent, seconds) =
                    (0, if kind == "timeout" { SHRINKING_HANG } else { seconds });
                let mut test = |candidate: &str| {
                    spent += 1;
                    let now = (spent < SHRINKING && self.is_legal(candidate.as_bytes()))
                        .then(|| fault(reference, candidate.as_bytes(), seconds));
                    match now.and_then(Result::ok).flatten() {
                        _ if spent >= SHRINKING => Trial::OutOfBudget,
                        Some(now) if now.0 == kind => {
                            (message, spent) =
                                (now.1, spent + if kind == "timeout" { 15 } else { 0 });
                            Trial::Fails
                        }
                        _ => Trial::Rejected,
                    }
                };
                let mut shrinker = Shrinker::new(text::escape_invalid(input), &mut test);
                shrinker.settle(|shrinker| self.shrink(shrinker));
                let input = shrinker.best().to_owned();
                faults.push(ReferenceFault { kind, message, input });
            }
        }
        Ok(())
    }

    fn mutate(&self, cases: &[Case], comparison: &Comparison, found: &mut Soundness) -> Result<()> {
        let Some((reference, source)) =
            self.reference.as_ref().and_then(|it| Some((it, it.tool.source.as_ref()?)))
        else {
            found.notes.push("The strength of the cases is measured only for a reference that is given as source.".into());
            return Ok(());
        };
        let (files, home) = (reference.tool.sources(), source.parent().unwrap_or(Path::new("")));
        let mut all = Vec::new();
        for (file, bytes) in files.iter().filter(|(file, _)| file.starts_with(source)) {
            let Some((language, text)) = Language::of(file).zip(str::from_utf8(bytes).ok()) else {
                continue;
            };
            // What only reports a rule has no bearing on an answer.
            let reports = |line: usize| {
                text.lines().nth(line - 1).is_some_and(|it| {
                    ["rule(", "rule ", "stderr", "System.err"].iter().any(|sign| it.contains(sign))
                })
            };
            all.extend(
                edits::edits(language, text)
                    .into_iter()
                    .filter(|edit| SLIPS.contains(&edit.kind) && !reports(edit.line))
                    .map(|edit| (file, text, edit)),
            );
        }
        Dice::new(0, 0).shuffle(&mut all);
        all.truncate(MUTANTS);
        all.sort_by_key(|(file, _, edit)| (*file, edit.line));
        let try_out = |(changed, text, edit): &(&std::path::PathBuf, &str, edits::Edit)| -> Result<Option<Option<Unnoticed>>> {
            let (folder, mutated) = (reference.tool.workspace.folder("mutant-")?, edit.apply(text));
            for (file, bytes) in &files {
                let copy = folder.path().join(file.strip_prefix(home)?);
                fs::create_dir_all(copy.parent().unwrap_or(folder.path()))?;
                fs::write(copy, if file == *changed { mutated.as_bytes() } else { bytes })?;
            }
            let name = source.strip_prefix(home)?.to_string_lossy();
            let mut tool = Tool::new("reference", &name, folder.path(), reference.tool.workspace)?;
            tool.is_kept = false;
            let mutant = reference.variant(tool);
            if mutant.tool.program().is_err() {
                return Ok(None);
            }
            let passes = |case: &Case| {
                let seconds = if case.bulk().0 { SECONDS } else { SHRINKING_HANG };
                mutant.run(&case.input, Warmth::Warm, seconds).is_ok_and(|reply| {
                    let judged = Judged { name: &case.name, input: &case.input, expected: &case.expected, output: &reply.output };
                    self.accepts(&judged, comparison).is_ok_and(|it| it.is_right)
                })
            };
            let line = |text: &str| text.lines().nth(edit.line - 1).unwrap_or_default().trim().to_owned();
            let file = changed.strip_prefix(home)?.display().to_string();
            Ok(Some(cases.iter().all(passes).then(|| Unnoticed { file, line: edit.line, before: line(text), after: line(&mutated) })))
        };
        for tried in parallel::map(&all, self.jobs, try_out) {
            let Some(unnoticed) = tried? else { continue };
            found.mutants += 1;
            found.unnoticed.extend(unnoticed);
        }
        Ok(())
    }
}
