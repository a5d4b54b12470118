//! Cases: generated, read from a corpus, written to one, audited. It knows nothing of submissions.

pub mod audit;
pub mod compact;
pub mod corpus;
pub mod pairing;
pub mod stored;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::assignment::model::{Model, Trace};
use crate::assignment::{Assignment, LARGE_INPUT};
use crate::{parallel, text};

const TRACED_AT_ONCE: usize = 128;
/// Beyond the seeds that users can give, so that spare cases repeat no suite.
const SPARE_SEED: u64 = 1 << 53;

#[derive(Debug, Clone)]
pub struct Case {
    pub name: String,
    pub input: Vec<u8>,
    pub expected: Vec<u8>,
    trace: OnceLock<Option<Trace>>,
}

impl Case {
    pub fn new(name: String, input: Vec<u8>, expected: Vec<u8>) -> Self {
        Self { name, input, expected, trace: OnceLock::new() }
    }

    /// The input as a case, if it is legal and depends on no open reading.
    pub fn graded(assignment: &dyn Assignment, input: &str) -> Option<Self> {
        let input = input.as_bytes();
        let answer = assignment.is_legal(input).then(|| assignment.solve(input))?.ok()?;
        let is_settled = assignment.readings().first_open(&answer.depends_on).is_none();
        is_settled.then(|| Self::new(String::new(), input.into(), answer.output))
    }

    /// Orders cases from small to large: whether it is a size case, its lines, its bytes.
    pub fn bulk(&self) -> (bool, usize, usize) {
        (self.input.len() >= LARGE_INPUT, text::lines(&self.input).count(), self.input.len())
    }

    /// The model and the input as text, if there is a model that can take it.
    pub fn modelled<'a>(&self, assignment: &'a dyn Assignment) -> Option<(&'a dyn Model, &str)> {
        let (model, input) = (assignment.model()?, str::from_utf8(&self.input).ok()?);
        model.can_handle(input).then_some((model, input))
    }

    pub fn trace(&self, assignment: &dyn Assignment) -> Option<&Trace> {
        self.trace
            .get_or_init(|| self.modelled(assignment).map(|(model, input)| model.trace(input)))
            .as_ref()
    }
}

#[derive(Default)]
pub struct Suite {
    pub cases: Vec<Case>,
    pub seed: u64,
    /// Whether the cases are a teacher's, which feedback must not give away.
    pub is_stored: bool,
    /// Cases that were left out, since they depend on an open reading.
    pub skipped: usize,
    pub warnings: Vec<String>,
    hash: OnceLock<String>,
    shown: OnceLock<BTreeSet<&'static str>>,
    spare: OnceLock<Vec<Case>>,
}

pub fn hex_digest(hasher: Sha256) -> String {
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Suite {
    pub fn generate(
        assignment: &dyn Assignment,
        seed: u64,
        count: usize,
        jobs: usize,
    ) -> Result<Self> {
        let drafts: Vec<_> = (1..).zip(assignment.generate(seed, count)?).collect();
        let width = count.to_string().len().max(3);
        let answer = |(number, draft): &(usize, crate::assignment::Draft)| {
            let name = format!("{number:0width$}-{}", draft.aim.replace('.', "-"));
            let answer = assignment.solve(&draft.input);
            let answer = answer.with_context(|| {
                format!("the generated case {name}, {}, has no answer", text::quote(&draft.input))
            })?;
            let open = assignment.readings().first_open(&answer.depends_on);
            ensure!(
                open.is_none(),
                "the generated case {name} depends on an open reading; this is a bug in the checker"
            );
            Ok(Case::new(name, draft.input.clone(), answer.output))
        };
        let cases = parallel::map(&drafts, jobs, answer).into_iter().collect::<Result<_>>()?;
        Ok(Self { cases, seed, ..Self::default() })
    }

    /// Of the inputs and the answers, in their order.
    pub fn hash(&self) -> &str {
        self.hash.get_or_init(|| {
            let mut hasher = Sha256::new();
            for part in self.cases.iter().flat_map(|case| [&case.input, &case.expected]) {
                hasher.update((part.len() as u64).to_le_bytes());
                hasher.update(part);
            }
            hex_digest(hasher)
        })
    }

    /// The rules that the suite exercises so that they can show in an output.
    pub fn shown_rules(&self, assignment: &dyn Assignment, jobs: usize) -> &BTreeSet<&'static str> {
        self.shown.get_or_init(|| {
            let shown = |case: &&Case| {
                case.trace(assignment).map(|trace| trace.shown.clone()).unwrap_or_default()
            };
            let all = assignment.model().map_or(0, |model| model.rules().len());
            // Tracing is slow, and a few small cases usually show every rule.
            let (small, large): (Vec<&Case>, Vec<&Case>) =
                self.cases.iter().partition(|case| case.input.len() < LARGE_INPUT);
            let mut rules = BTreeSet::new();
            for batch in small.chunks(TRACED_AT_ONCE).chain(large.chunks(jobs.max(1))) {
                if rules.len() == all {
                    break;
                }
                rules.extend(parallel::map(batch, jobs, shown).into_iter().flatten());
            }
            rules
        })
    }

    /// Small generated cases to test a diagnosis on. A whole generated suite needs none.
    pub fn spare_cases(&self, assignment: &dyn Assignment) -> &[Case] {
        self.spare.get_or_init(|| {
            let count = assignment.default_cases();
            let is_thin = self.is_stored || self.cases.len() < count;
            let spare =
                is_thin.then(|| Self::generate(assignment, SPARE_SEED, count, 1).ok()).flatten();
            let cases = spare.into_iter().flat_map(|suite| suite.cases);
            cases.filter(|case| case.input.len() < LARGE_INPUT).collect()
        })
    }

    /// A few easy cases with different answers: the assignment's own, or else the suite's smallest.
    pub fn probes(&self, assignment: &dyn Assignment) -> Result<Vec<Case>> {
        let mut probes: Vec<Case> = assignment
            .probes()
            .iter()
            .filter_map(|input| Case::graded(assignment, input))
            .collect();
        if probes.is_empty() {
            let mut smallest: Vec<&Case> = self.cases.iter().collect();
            smallest.sort_by_key(|case| (case.expected.is_empty(), case.input.len()));
            let mut answers = BTreeSet::new();
            probes.extend(
                smallest.into_iter().filter(|case| answers.insert(&case.expected)).take(4).cloned(),
            );
        }
        ensure!(!probes.is_empty(), "there is no case to run");
        Ok(probes)
    }
}
