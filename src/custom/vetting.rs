//! Which inputs a teacher's reference can be trusted on, and whether it can be trusted at all.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::Custom;
use super::answers::Answers;
use super::reference::{Failure, Reference, Reply};
use crate::assignment::LARGE_INPUT;
use crate::cache::{self, Memo};
use crate::submission::Start;
use crate::text::pattern;
use crate::text::{self, count};

/// How many further inputs are tried on a reference that seems to have one answer.
const SEARCHED: u64 = 300;
/// How long the sanitized copy is waited for: on a small input, and on a large one.
const SECONDS: [f64; 2] = [0.5, 5.0];
/// Fewer inputs may share their answer by chance.
const CONVINCING: usize = 8;

/// Why no program is graded on an input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Objection {
    Undefined,
    Unread,
    NotANumber,
    TooLong,
    TooSlow,
    Accident,
}

impl Objection {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Undefined => "the reference overflows, or misuses memory",
            Self::Unread => "the reference leaves a part unread, as it does of no sample",
            Self::NotANumber => "the reference answers `nan`, as it does to no sample",
            Self::TooLong => "the answer is past the output limit",
            Self::TooSlow => "the reference takes too long",
            Self::Accident => "the reference raises an exception that its own code does not mean",
        }
    }
}

pub struct Vetting<'a> {
    sanitized: OnceLock<Option<Reference<'a>>>,
    /// What the sanitized copy has shown.
    findings: Memo<Vec<Objection>>,
    /// Those that a sample would meet too, and so cannot be meant.
    waived: OnceLock<Vec<Objection>>,
    /// For each objection: how many generated inputs it has kept out, and the shortest of them.
    left_out: Mutex<BTreeMap<Objection, (usize, Vec<u8>)>>,
}

impl<'a> Vetting<'a> {
    pub fn new(answers: Option<&Answers>) -> Self {
        let file = answers.and_then(|it| cache::place(&it.fingerprint, "objections"));
        let findings = Memo::new(file, answers.map_or("", |it| &it.stamp));
        let (sanitized, waived, left_out) = Default::default();
        Self { sanitized, findings, waived, left_out }
    }

    pub fn sanitized(&self, reference: &Reference<'a>) -> Option<&Reference<'a>> {
        self.sanitized.get_or_init(|| reference.sanitized(false)).as_ref()
    }

    fn objections(
        &self,
        answers: &Answers<'a>,
        input: &[u8],
        reply: &Reply,
    ) -> Result<Vec<Objection>> {
        let seconds = SECONDS[usize::from(input.len() >= LARGE_INPUT)];
        let mut found = self.findings.get(input, || {
            let Some(sanitized) = self.sanitized(&answers.reference) else { return Ok(Vec::new()) };
            let (is_undefined, is_unread) = match sanitized.run(input, Start::Warm, seconds) {
                // With other contents in memory that was never set, the answer is another.
                Ok(own) => (
                    answers.comparison.is_some() && !answers.agree(reply, &own),
                    own.has_left_unread,
                ),
                Err(error) if error.to_string().contains("memory-leak") => bail!(
                    "the reference itself never frees some memory on {}, so `leaks = true` would fail right programs; \
                     mend it, or have each input end with the call that frees all",
                    text::quote(input)
                ),
                Err(error) => (is_reported(&error.downcast()?), false),
            };
            let found = [(is_undefined, Objection::Undefined), (is_unread, Objection::Unread)];
            Ok(found.into_iter().filter(|it| it.0).map(|it| it.1).collect())
        })?;
        let has_nan = |text: &[u8]| pattern!(r"\bnan\b").is_match(&String::from_utf8_lossy(text));
        found.extend((has_nan(&reply.output) && !has_nan(input)).then_some(Objection::NotANumber));
        Ok(found)
    }

    /// `samples` are the inputs that the teacher vouches for.
    pub fn objection(
        &self,
        answers: &Answers<'a>,
        samples: &[&[u8]],
        (input, reply): (&[u8], &Reply),
    ) -> Result<Option<Objection>> {
        let waived = self.waived.get_or_init(|| {
            let of = |sample: &&[u8]| self.objections(answers, sample, &answers.reply(sample)?);
            let unknown = [Objection::Unread, Objection::NotANumber].into_iter();
            samples
                .iter()
                .flat_map(of)
                .flatten()
                .chain(unknown.filter(|_| samples.is_empty()))
                .collect()
        });
        // A copy that stops at its first report has nothing more to tell.
        if waived.contains(&Objection::Undefined) {
            return Ok(None);
        }
        Ok(self.objections(answers, input, reply)?.into_iter().find(|it| !waived.contains(it)))
    }

    pub fn leave_out(&self, objection: Objection, input: &[u8]) {
        let mut left_out = self.left_out.lock().unwrap_or_else(PoisonError::into_inner);
        let (times, shortest) = left_out.entry(objection).or_insert_with(|| (0, input.into()));
        *times += 1;
        if (input.len(), input) < (shortest.len(), shortest) {
            *shortest = input.into();
        }
    }

    /// A sentence for each objection that has kept inputs out.
    pub fn remarks(&self) -> Vec<String> {
        let left_out = self.left_out.lock().unwrap_or_else(PoisonError::into_inner);
        let remark = |(objection, (times, shortest)): (&Objection, &(usize, Vec<u8>))| {
            let (inputs, example) = (count(*times, "generated input"), text::quote(shortest));
            format!("Left out {inputs} on which {}, such as {example}.", objection.phrase())
        };
        left_out.iter().map(remark).collect()
    }
}

/// The sanitizers' own need for time and stack is no fault of the reference.
fn is_reported(failure: &Failure) -> bool {
    ["runtime error:", "Sanitizer: "].iter().any(|sign| failure.cause.contains(sign))
        && !["stack-overflow", "out-of-memory", "allocation-size"]
            .iter()
            .any(|it| failure.cause.contains(it))
}

impl Custom<'_> {
    /// Of an input that the reference has answered so.
    pub fn objection(&self, input: &[u8], reply: &Reply) -> Result<Option<Objection>> {
        if (reply.output.len() + text::lines(&reply.output).count()) as u64 > self.output_limit {
            return Ok(Some(Objection::TooLong));
        }
        if !self.accidents(reply).is_empty() {
            return Ok(Some(Objection::Accident));
        }
        let samples = Vec::from_iter(self.samples.iter().map(|it| &it.input[..]));
        let objection = self.vetting.objection(self.answers()?, &samples, (input, reply))?;
        // A broken line is where reading may stop.
        Ok(objection.filter(|it| *it != Objection::Unread || !self.definition.keys.malformed))
    }

    /// Fails if all these inputs, and any others that can be found, get the same answer.
    pub fn refuse_one_answer(&self, inputs: &[&[u8]]) -> Result<()> {
        let Some(answers) = self.answers.as_ref().filter(|_| self.interactor.is_none()) else {
            return Ok(());
        };
        let given = inputs
            .iter()
            .map(|it| it.to_vec())
            .chain(self.samples.iter().map(|it| it.input.clone()));
        let drawn = self.describes().into_iter().flat_map(|description| {
            (0..SEARCHED).filter_map(|number| self.described(description, 0, 1000 + number))
        });
        let drawn = drawn.map(|draft| draft.input).filter(|input| self.validate(input).is_ok());
        refuse_one_answer(answers, given.chain(drawn))
    }
}

pub fn refuse_one_answer(answers: &Answers, inputs: impl Iterator<Item = Vec<u8>>) -> Result<()> {
    let (mut only, mut seen) = (None::<Reply>, HashSet::new());
    for input in inputs {
        let Ok(reply) = answers.reply(&input) else { continue };
        if only.get_or_insert_with(|| reply.clone()).output != reply.output {
            return Ok(());
        }
        seen.insert(input);
    }
    let Some(Reply { output, has_complained, .. }) = only else { return Ok(()) };
    let is_no_answer = has_complained
        || output.trim_ascii().is_empty()
        || output.to_ascii_lowercase().starts_with(b"usage");
    if seen.len() >= if is_no_answer { 2 } else { CONVINCING } {
        let said = if crate::bundle::plain(&output).is_empty() {
            format!(
                "nothing{}",
                if output.is_empty() { "" } else { ", and no file that matches `outputs`," }
            )
        } else {
            text::quote(&output)
        };
        bail!(
            "{} writes {said} for each of {}, so it would let wrong programs pass. Arguments, output files and a status count only \
             with the keys `args`, `outputs` and `exit-status`; if it is right, add a sample with another answer",
            answers.reference.tool.title,
            count(seen.len(), "input")
        );
    }
    Ok(())
}
