//! Cases: generated, read from a corpus, written to one, audited. It knows nothing of submissions.

mod bare;
pub mod compact;
pub mod corpus;
mod excerpts;
pub mod pairing;
pub mod parts;
pub mod stored;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::assignment::model::Model;
use crate::assignment::trace::Trace;
use crate::assignment::{Assignment, Draft, Given, LARGE_INPUT};
use crate::{parallel, text};

const TRACED_AT_ONCE: usize = 128;
/// Of the cases that every seed has. No seed that users can give repeats them.
const FIXED_SEED: u64 = 0;
const OWN_SEEDS: u64 = 1 << 53;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Origin {
    #[default]
    Generated,
    /// Generated beside the cases that every seed has.
    Seed,
    /// A teacher's, and public.
    Sample,
    /// A teacher's, which feedback must not give away.
    Stored,
    /// Made for a rule, with as little else in it as can be.
    Bare,
    /// Cut from a generated case, for the same end.
    Excerpt,
}

impl Origin {
    pub fn is_generated(self) -> bool {
        !matches!(self, Self::Sample | Self::Stored)
    }
}

#[derive(Debug, Clone)]
pub struct Case {
    pub name: String,
    pub input: Vec<u8>,
    pub expected: Vec<u8>,
    pub origin: Origin,
    trace: OnceLock<Option<Trace>>,
}

impl Case {
    pub fn new(name: String, input: Vec<u8>, expected: Vec<u8>) -> Self {
        Self { name, input, expected, origin: Origin::default(), trace: OnceLock::new() }
    }

    /// The input as a case, if it is legal, soundly answered and depends on no open reading.
    pub fn graded(assignment: &dyn Assignment, input: &str) -> Option<Self> {
        let input = assignment.with_usual_end(input.as_bytes());
        let answer = assignment.is_legal(input).then(|| assignment.solve(input))?.ok()?;
        let is_settled = assignment.readings().first_open(&answer.depends_on).is_none();
        (is_settled && assignment.vouches_for(input))
            .then(|| Self::new(String::new(), input.into(), answer.output))
    }

    /// Orders cases from small to large: whether it is a size case, its lines, its bytes.
    pub fn bulk(&self) -> (bool, usize, usize) {
        (self.input.len() >= LARGE_INPUT, text::lines(&self.input).count(), self.input.len())
    }

    /// Whether this text holds half of the input or more, by pairs of characters and blanks aside.
    pub fn is_given_away_by(&self, shown: &[u8]) -> bool {
        let pairs = |text: &[u8]| {
            let marks = crate::bundle::contents(text)
                .concat()
                .into_iter()
                .filter(|byte| !byte.is_ascii_whitespace());
            Vec::from_iter([0].into_iter().chain(marks.clone()).zip(marks.chain([0])))
        };
        let mut unused = BTreeMap::<_, usize>::new();
        pairs(shown).into_iter().for_each(|pair| *unused.entry(pair).or_default() += 1);
        let own = pairs(&self.input);
        let is_shown =
            |pair: &&_| unused.get_mut(*pair).filter(|it| **it > 0).map(|it| *it -= 1).is_some();
        2 * own.iter().filter(is_shown).count() >= own.len()
    }

    /// The model and the input as text, if there is a model that can take it.
    pub fn modelled<'a>(&self, assignment: &'a dyn Assignment) -> Option<(&'a dyn Model, &str)> {
        let (model, input) = (assignment.model()?, str::from_utf8(&self.input).ok()?);
        model.can_handle(input).then_some((model, input))
    }

    pub fn trace(&self, assignment: &dyn Assignment) -> Option<&Trace> {
        self.trace.get_or_init(|| assignment.trace(str::from_utf8(&self.input).ok()?)).as_ref()
    }
}

#[derive(Default)]
pub struct Suite {
    pub cases: Vec<Case>,
    pub seed: u64,
    /// Whether it has all the cases that every seed has.
    is_full: bool,
    /// Cases that were left out, since they depend on an open reading.
    pub skipped: usize,
    pub warnings: Vec<String>,
    hash: OnceLock<String>,
    shown: OnceLock<BTreeSet<&'static str>>,
    spare: OnceLock<Vec<Case>>,
    bare: OnceLock<Vec<Case>>,
}

impl Suite {
    /// The cases for a check: those that every seed has, and then small ones of the seed's own.
    /// With too few cases for that, all are the seed's.
    pub fn generate(
        assignment: &dyn Assignment,
        seed: u64,
        count: usize,
        jobs: usize,
    ) -> Result<Self> {
        let fixed = assignment.fixed_cases();
        if fixed == 0 || count <= fixed {
            return Self::draw(assignment, seed, count, jobs);
        }
        let (mut drafts, own) = (assignment.generate(FIXED_SEED, fixed)?, count - fixed);
        let fixed = drafts.len();
        let mut more = assignment.generate(OWN_SEEDS + seed, own + own / 8 + 16)?;
        more.sort_by_key(|draft| draft.input.len() >= LARGE_INPUT);
        drafts.extend(more.into_iter().take(own));
        let mut suite = Self::answer(assignment, seed, drafts, jobs)?;
        suite.cases[fixed..].iter_mut().for_each(|case| case.origin = Origin::Seed);
        Ok(Self { is_full: true, ..suite })
    }

    /// Cases that are all the seed's own.
    pub fn draw(assignment: &dyn Assignment, seed: u64, count: usize, jobs: usize) -> Result<Self> {
        Self::answer(assignment, seed, assignment.generate(seed, count)?, jobs)
    }

    /// With the cases that come with the assignment, unless these have their inputs.
    pub fn with_given(mut self, assignment: &dyn Assignment) -> Self {
        let case = |given: &Given| {
            let origin = if given.is_public { Origin::Sample } else { Origin::Stored };
            Case {
                origin,
                ..Case::new(given.name.clone(), given.input.clone(), given.expected.clone())
            }
        };
        let is_new = |given: &&Given| {
            assignment.scoring().is_some() || !self.cases.iter().any(|it| it.input == given.input)
        };
        let cases = Vec::from_iter(assignment.given_cases().iter().filter(is_new).map(case));
        self.cases.extend(cases);
        self
    }

    /// With a teacher's own cases beside these.
    pub fn with_extra(self, extra: Self) -> Self {
        Self {
            cases: [self.cases, extra.cases].concat(),
            skipped: self.skipped + extra.skipped,
            warnings: [self.warnings, extra.warnings].concat(),
            seed: self.seed,
            is_full: self.is_full,
            ..Self::default()
        }
    }

    fn answer(
        assignment: &dyn Assignment,
        seed: u64,
        drafts: Vec<Draft>,
        jobs: usize,
    ) -> Result<Self> {
        let width = drafts.len().to_string().len().max(3);
        let drafts: Vec<_> = (1..).zip(drafts).collect();
        let answer = |(number, draft): &(usize, Draft)| {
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
            text::hex_digest(hasher)
        })
    }

    /// The rules that the suite exercises so that they can show in an output.
    pub fn shown_rules(&self, assignment: &dyn Assignment, jobs: usize) -> &BTreeSet<&'static str> {
        self.shown.get_or_init(|| {
            let shown = |case: &&Case| {
                case.trace(assignment).map(|trace| trace.shown.clone()).unwrap_or_default()
            };
            let all = assignment.rubric().rules.len();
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

    /// A few further cases for each rule, unless all cases are a teacher's. They take time to make,
    /// and only a program that fails needs them.
    pub fn bare_cases(&self, assignment: &dyn Assignment, jobs: usize) -> &[Case] {
        self.bare.get_or_init(|| bare::recalled(assignment, self, jobs))
    }

    /// The cases, and then the bare ones if they have been made.
    pub fn with_bare(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().chain(self.bare.get().into_iter().flatten())
    }

    /// Small cases to test a guess on, unless the suite has them all.
    pub fn spare_cases(
        &self,
        assignment: &dyn Assignment,
    ) -> impl Iterator<Item = &Case> + use<'_> {
        let spare = self.spare.get_or_init(|| {
            let spare = (!self.is_full)
                .then(|| Self::draw(assignment, FIXED_SEED, assignment.fixed_cases(), 1).ok());
            spare.flatten().map(|suite| suite.cases).unwrap_or_default()
        });
        spare.iter().filter(|case| case.input.len() < LARGE_INPUT)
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
