//! Is a teacher's assignment sound, and how strong are its cases?

use anyhow::Result;
use serde::Serialize;

use super::oddities::Oddity;
use super::strength::Unnoticed;
use crate::assignment::shrink::{Shrinker, Trial};
use crate::assignment::{Assignment, Generator, Oracle};
use crate::compare::Comparison;
use crate::custom::Custom;
use crate::custom::reference::{Failure, Reference};
use crate::submission::Start;
use crate::suite::{Case, Suite};
use crate::{parallel, text};

const TRIED: usize = 400;
/// A reference that takes longer leaves students no room under the default limit.
pub(super) const SECONDS: f64 = 2.0;
pub(super) const SHRINKING_HANG: f64 = 0.25;
const SHRINKING: usize = 400;
/// Every so many inputs get a fresh process, whose start takes most of the time.
const FRESH_EVERY: usize = 25;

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
    /// Whether the description is a guess that nobody has accepted.
    pub guessed: bool,
    /// Whether programs can be checked by it.
    #[serde(skip)]
    pub is_usable: bool,
    /// For such a guess: the inputs that are least like the samples.
    pub oddest: Vec<Oddity>,
}

#[derive(Debug, Serialize)]
pub struct ReferenceFault {
    /// `crash`, `timeout`, `inconsistent` or `sanitizer`.
    pub kind: &'static str,
    pub message: String,
    /// The smallest that was found.
    pub input: String,
}

impl Soundness {
    /// A change that no case notices may well be no fault, so it does not count.
    pub fn is_clean(&self) -> bool {
        self.reference_faults.is_empty() && self.unexercised_rules.is_empty()
    }
}

type Fault = Option<(&'static str, String)>;

/// What shows in a warm worker counts only if it does in fresh processes too.
fn fault(reference: &Reference, input: &[u8], seconds: f64, start: Start) -> Result<Fault> {
    match fault_by(reference, input, seconds, start)? {
        Some((kind, _)) if start == Start::Warm && kind != "timeout" => {
            fault_by(reference, input, seconds, Start::Fresh)
        }
        found => Ok(found),
    }
}

fn fault_by(reference: &Reference, input: &[u8], seconds: f64, start: Start) -> Result<Fault> {
    let first =
        match reference.run(input, start, seconds).map_err(|error| error.downcast::<Failure>()) {
            Ok(reply) => reply,
            Err(Ok(Failure { is_flood: true, .. })) => return Ok(None),
            Err(Err(ours)) => return Err(ours),
            Err(Ok(Failure { is_hang: true, .. })) => {
                return Ok(Some((
                    "timeout",
                    format!("{} takes more than {SECONDS} s", reference.tool.title),
                )));
            }
            Err(Ok(failure)) => {
                return Ok(Some((
                    if reference.tool.is_sanitized { "sanitizer" } else { "crash" },
                    failure.cause,
                )));
            }
        };
    let differs = !reference.tool.is_sanitized
        && reference.run(input, start, seconds).is_ok_and(|it| it.output != first.output);
    Ok(differs.then(|| {
        (
            "inconsistent",
            format!("{} answers the same input differently from run to run", reference.tool.title),
        )
    }))
}

impl Custom<'_> {
    pub fn soundness(&self, comparison: &Comparison, cases: Option<usize>) -> Result<Soundness> {
        let (assignment, guessed) = (self.name().into(), self.is_guessed());
        let mut found = Soundness { format: 1, assignment, guessed, ..Soundness::default() };
        if let Some(reference) = self.answers.as_ref().map(|it| &it.reference) {
            let inputs = self.unanswered_inputs(cases.unwrap_or(TRIED).min(TRIED))?;
            for reference in [reference].into_iter().chain(self.vetting.sanitized(reference)) {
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
        found.is_usable = true;
        let mut suite = Suite::generate(self, 0, cases.unwrap_or(self.default_cases()), self.jobs)?
            .with_given(self);
        found.notes.extend(
            self.review(&Vec::from_iter(suite.cases.iter().map(|it| &it.input[..])), true)?,
        );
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
            suite.cases.iter().filter_map(|case| self.answers.as_ref()?.reply(&case.input).ok());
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
        self.measure_strength(&suite.cases, comparison, &mut found)?;
        found.oddest.extend(self.oddest(&suite.cases).into_iter().filter(|_| guessed));
        Ok(found)
    }

    /// Small ones first. The reference has not seen them, so it may fail on them.
    fn unanswered_inputs(&self, count: usize) -> Result<Vec<Vec<u8>>> {
        let numbers = Vec::from_iter(0..count as u64);
        let described = self
            .describes()
            .map(|it| parallel::map(&numbers, self.jobs, |&number| self.described(it, 0, number)));
        let generated = self
            .generator
            .as_ref()
            .map(|it| self.by_generator(it, 0, count.div_ceil(2)))
            .transpose()?;
        let drafts =
            described.into_iter().flatten().flatten().chain(generated.into_iter().flatten());
        let mut inputs = Vec::from_iter(
            drafts.map(|it| it.input).chain(self.samples.iter().map(|it| it.input.clone())),
        );
        inputs.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        inputs.dedup();
        inputs.retain(|input| !input.is_empty() && self.validate(input).is_ok());
        Ok(inputs)
    }

    /// The smallest input for each kind of fault. After a hang, no more time is spent.
    fn find_faults(
        &self,
        reference: &Reference,
        inputs: &[Vec<u8>],
        faults: &mut Vec<ReferenceFault>,
    ) -> Result<()> {
        let seconds = if reference.tool.is_sanitized { 5.0 * SECONDS } else { SECONDS };
        let start =
            |at: usize| if at.is_multiple_of(FRESH_EVERY) { Start::Fresh } else { Start::Warm };
        for batch in Vec::from_iter(inputs.iter().enumerate()).chunks(2 * self.jobs) {
            if faults.iter().any(|known| known.kind == "timeout") {
                break;
            }
            for ((_, input), found) in
                batch.iter().zip(parallel::map(batch, self.jobs, |(at, it)| {
                    fault(reference, it, seconds, start(*at))
                }))
            {
                let Some((kind, mut message)) =
                    found?.filter(|new| faults.iter().all(|known| known.kind != new.0))
                else {
                    continue;
                };
                let (mut spent, seconds) =
                    (0, if kind == "timeout" { SHRINKING_HANG } else { seconds });
                let mut test = |candidate: &str| {
                    let candidate = self.with_usual_end(candidate.as_bytes());
                    spent += 1;
                    let now = (spent < SHRINKING && self.validate(candidate).is_ok())
                        .then(|| fault(reference, candidate, seconds, Start::Warm));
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
                let telling =
                    (kind == "sanitizer").then(|| self.answers.as_ref()?.reference.sanitized(true));
                if let Some(telling) = telling.flatten() {
                    let input = self.with_usual_end(input.as_bytes());
                    message = fault_by(&telling, input, seconds, Start::Fresh)?
                        .map_or(message, |it| it.1);
                }
                faults.push(ReferenceFault { kind, message, input });
            }
        }
        Ok(())
    }
}
