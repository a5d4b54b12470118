//! What all the hints for one program share: its sources, its copies, and its budget.

use std::sync::OnceLock;

use anyhow::Result;

use super::budget::{self, Budget};
use super::code::Code;
use super::instrument;
use super::pool::Replica;
use super::probe::{Mode, Recording, STACK};
use super::variant::Variant;
use crate::assignment::LARGE_INPUT;
use crate::check::{Checked, Checker};
use crate::language::Tracing;
use crate::language::recipe::{Aim, Recipe};
use crate::result::Kind;
use crate::sandbox::Outcome;
use crate::submission::{Order, Program, Running, Site, Start};
use crate::suite::Case;
use crate::text::MIB;

const MOST_COPIES: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Wrong,
    /// The letters and digits are right.
    ButForForm,
    Right,
}

pub struct Hinter<'a> {
    pub checker: &'a Checker<'a>,
    pub site: &'a Site<'a>,
    pub program: &'a Program,
    pub checked: &'a Checked,
    pub recipe: &'a Recipe,
    pub code: Code,
    pub budget: Budget,
    /// Whether edits are going to be tried.
    pub builds_many: bool,
    /// The program as it was checked.
    pub original: Running<'a>,
    sanitized: OnceLock<Variant>,
    traced: OnceLock<Variant>,
    sampled: OnceLock<Variant>,
}

fn once(cell: &OnceLock<Variant>, build: impl Fn() -> Result<Variant>) -> Result<&Variant> {
    cell.get().map_or_else(|| build().map(|built| cell.get_or_init(|| built)), Ok)
}

impl<'a> Hinter<'a> {
    /// None if the program was not built from sources by us.
    pub fn new(
        (checker, site): (&'a Checker<'a>, &'a Site<'a>),
        program: &'a Program,
        checked: &'a Checked,
    ) -> Result<Option<Self>> {
        let program = checked.steady.as_deref().unwrap_or(program);
        let Some(recipe) = &checked.launch(program).recipe else { return Ok(None) };
        let mut original = checked.running(checker, program);
        original.stderr_part = 64 << 10;
        Ok(Some(Self {
            checker,
            site,
            program,
            checked,
            recipe,
            code: Code::read(recipe, &program.provided)?,
            budget: Budget::default(),
            builds_many: false,
            original,
            sanitized: OnceLock::new(),
            traced: OnceLock::new(),
            sampled: OnceLock::new(),
        }))
    }

    pub fn sanitized(&self) -> Result<&Variant> {
        once(&self.sanitized, || match Variant::build(self, Aim::Sanitize, &[])? {
            guarded if guarded.is_built => Ok(guarded),
            _ => Variant::build(self, Aim::SanitizeWithCommons, &[]),
        })
    }

    /// A copy that tells its steps.
    pub fn traced(&self) -> Result<&Variant> {
        once(&self.traced, || Variant::build(self, Aim::Trace, &instrument::texts(&self.code, &[])))
    }

    /// A copy of compiled code that tells only its stack.
    pub fn sampled(&self) -> Result<&Variant> {
        once(&self.sampled, || Variant::build(self, Aim::Sample, &[]))
    }

    /// A sentence for each copy that was needed and did not build.
    pub fn gaps(&self) -> impl Iterator<Item = String> {
        let gaps = [
            (
                &self.sanitized,
                "Memory errors were not looked for: the program does not build with the compiler's sanitizers (libasan and libubsan).",
            ),
            (
                &self.traced,
                "Some findings may lack a line: the checker could not make its own copy of the program to follow it.",
            ),
        ];
        let is_broken = |cell: &OnceLock<Variant>| cell.get().is_some_and(|copy| !copy.is_built);
        gaps.into_iter().filter(move |(cell, _)| is_broken(cell)).map(|(_, note)| note.into())
    }

    pub fn start<'v>(&'v self, variant: &'v Variant) -> Running<'v> {
        let mut running = self.checked.of_copy().running(self.checker, &variant.program);
        running.stderr_part = MIB;
        running
    }

    /// Under the full time limit, and a little more for a slower copy.
    pub fn run_fresh(&self, running: &Running, case: &Case) -> Result<Outcome> {
        let cpu_seconds = self.checker.limits.cpu_seconds + 1.0;
        let order =
            Order { input: &case.input, keep: 0, start: Start::Plain, seconds: Some(cpu_seconds) };
        let (outcome, _) = running.run(&order)?;
        self.budget.spend(0.0, outcome.seconds);
        Ok(outcome)
    }

    /// What a copy's probe tells of this case.
    pub fn trace(&self, replica: &Replica, mode: Mode, case: &Case) -> Result<Recording> {
        const STEPS: usize = 2_000_000;
        replica.copy.order(mode, 0, STEPS)?;
        Ok(Recording::read(&self.run(&replica.running, case, None)?.0.stderr))
    }

    /// How many copies are run side by side.
    pub fn copies(&self) -> usize {
        self.checker.jobs.min(MOST_COPIES)
    }

    /// As the check runs a case. `seconds` is a lower time limit for a small one.
    fn run(&self, running: &Running, case: &Case, seconds: Option<f64>) -> Result<(Outcome, bool)> {
        let is_small = case.input.len() < LARGE_INPUT;
        let start = if is_small { Start::Warm } else { Start::Fresh };
        let (outcome, failure) =
            self.checker.try_again(running, case, start, seconds.filter(|_| is_small))?;
        let is_interpreted = *self.code.tracing() == Tracing::Interpreted;
        let counted = match failure.is_some_and(Kind::is_costly) {
            true => budget::STOPPED_RUN,
            false => {
                budget::RUN
                    + budget::BYTE * case.input.len() as f64
                    + if is_interpreted { budget::REWRITE } else { 0.0 }
            }
        };
        self.budget.spend(counted, outcome.seconds);
        Ok((outcome, failure.is_none()))
    }

    pub fn passes(&self, running: &Running, case: &Case, seconds: Option<f64>) -> Result<bool> {
        Ok(self.fit(running, case, seconds)? == Fit::Right)
    }

    pub fn fit(&self, running: &Running, case: &Case, seconds: Option<f64>) -> Result<Fit> {
        let (outcome, is_right) = self.run(running, case, seconds)?;
        let words = |text: &[u8]| {
            Vec::from_iter(
                text.iter().filter(|byte| byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase),
            )
        };
        // An answer without words would be met by any edit that silences the program.
        let due = words(&case.expected);
        Ok(match is_right {
            _ if String::from_utf8_lossy(&outcome.stderr).contains(STACK) => Fit::Wrong,
            true => Fit::Right,
            false if !due.is_empty() && words(&outcome.output) == due => Fit::ButForForm,
            false => Fit::Wrong,
        })
    }
}
