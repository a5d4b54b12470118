//! How strong an assignment's cases are: which small changes to the reference they would not notice.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::soundness::{SECONDS, SHRINKING_HANG, Soundness};
use crate::assignment::dice::Dice;
use crate::assignment::{Judged, Oracle};
use crate::compare::Comparison;
use crate::custom::Custom;
use crate::custom::reference::Reference;
use crate::edits::{self, Edit, Kind};
use crate::submission::Start;
use crate::suite::Case;
use crate::{language, parallel};

const MUTANTS: usize = 40;
/// How many of a mutant's own answers a checker is asked about, since each takes a process.
const JUDGED: usize = 40;
const SLIPS: [Kind; 4] = [Kind::Operator, Kind::Constant, Kind::Bound, Kind::Condition];

#[derive(Debug, Serialize)]
pub struct Unnoticed {
    pub file: String,
    pub line: usize,
    pub before: String,
    pub after: String,
}

/// A source, its text, and a change to that.
type Mutant<'a> = (&'a PathBuf, &'a str, Edit);

/// What reports a rule, or decides only whether to, has no bearing on an answer.
fn only_reports(text: &str, line: usize) -> bool {
    let reports =
        |line: &str| ["rule(", "rule ", "stderr", "System.err"].iter().any(|it| line.contains(it));
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = text.lines().skip(line - 1);
    let own = lines.next().unwrap_or_default();
    let body = Vec::from_iter(lines.take_while(|it| indent(it) > indent(own)));
    reports(own) || !body.is_empty() && body.into_iter().all(reports)
}

fn mutants<'a>(files: &'a [(PathBuf, Vec<u8>)], source: &Path) -> Vec<Mutant<'a>> {
    let mut all = Vec::new();
    for (file, bytes) in files.iter().filter(|(file, _)| file.starts_with(source)) {
        let idiom = language::of(file).and_then(|it| it.idiom_for_edits());
        let Some((idiom, text)) = idiom.zip(str::from_utf8(bytes).ok()) else {
            continue;
        };
        let slips = edits::edits(idiom, text)
            .into_iter()
            .filter(|edit| SLIPS.contains(&edit.kind) && !only_reports(text, edit.line));
        all.extend(slips.map(|edit| (file, text, edit)));
    }
    Dice::new(0, 0).shuffle(&mut all);
    all.truncate(MUTANTS);
    all.sort_by_key(|(file, _, edit)| (*file, edit.line));
    all
}

impl Custom<'_> {
    pub(super) fn measure_strength(
        &self,
        cases: &[Case],
        comparison: &Comparison,
        found: &mut Soundness,
    ) -> Result<()> {
        let reference = self.answers.as_ref().map(|it| &it.reference);
        let Some((reference, source)) =
            reference.and_then(|it| Some((it, it.tool.source.as_ref()?)))
        else {
            found.notes.push("The strength of the cases is measured only for a reference that is given as source.".into());
            return Ok(());
        };
        let (files, home) = (reference.tool.sources(), source.parent().unwrap_or(Path::new("")));
        // None for a change that does not build.
        let try_out = |(changed, text, edit): &Mutant| -> Result<Option<Option<Unnoticed>>> {
            let mutated = edit.apply(text);
            let mutant = reference.variant(reference.tool.edited(changed, mutated.as_bytes())?);
            let line =
                |text: &str| text.lines().nth(edit.line - 1).unwrap_or_default().trim().to_owned();
            let file = changed.strip_prefix(home)?.display().to_string();
            let unnoticed =
                Unnoticed { file, line: edit.line, before: line(text), after: line(&mutated) };
            Ok(mutant
                .tool
                .program()
                .is_ok()
                .then(|| self.passes(&mutant, cases, comparison).then_some(unnoticed)))
        };
        for tried in parallel::map(&mutants(&files, source), self.jobs, try_out) {
            let Some(unnoticed) = tried? else { continue };
            found.mutants += 1;
            found.unnoticed.extend(unnoticed);
        }
        Ok(())
    }

    fn passes(&self, mutant: &Reference, cases: &[Case], comparison: &Comparison) -> bool {
        // The smallest cases are much alike, so the first few come from all over.
        let spread =
            cases.iter().filter(|case| !case.bulk().0).step_by(cases.len().div_ceil(24).max(1));
        let mut judged = 0;
        spread.chain(cases).all(|case| {
            let Case { name, input, expected, .. } = case;
            let seconds = if case.bulk().0 { SECONDS } else { SHRINKING_HANG };
            mutant.run(input, Start::Warm, seconds).is_ok_and(|reply| {
                let output = &self.as_answer(reply.output);
                judged +=
                    usize::from(self.checker.is_some() && !comparison.equal(expected, output));
                let answer = Judged { name, input, expected, output };
                judged > JUDGED || self.accepts(&answer, comparison).is_ok_and(|it| it.is_right)
            })
        })
    }
}
