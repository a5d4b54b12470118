//! Every run of the subject so far, and the one budget that bounds them.
//!
//! The budget counts runs, and results are taken in the order asked for, so the outcome depends
//! neither on the number of jobs nor on the load.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Result;

use super::Checker;
use super::imitation::Imitation;
use super::result::Kind;
use super::subject::{Observation, Request, Start, Subject};
use crate::assignment::trace::Trace;
use crate::assignment::{Judgement, LARGE_INPUT};
use crate::parallel;
use crate::suite::Case;

/// In runs on small inputs.
const BUDGET: usize = 16_000;
/// What a run costs that is stopped at the short time limit, and one that is stopped at the full.
pub const SHORT_WAIT: usize = 100;
const FULL_WAIT: usize = 800;
const SHORTEST_LIMIT: f64 = 0.1;
/// After this many disagreements with a fresh process, warm runs count for nothing.
const MAX_DOUBTS: usize = 2;

pub type RunId = usize;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mode {
    /// A small input warm and under the short limit, a large one fresh.
    Screen,
    /// Warm, under this time limit.
    Within(f64),
    Fresh,
    /// A plain process under the full limits. Every finding rests on such a run.
    Confirm,
}

pub struct Run<'a> {
    pub case: Cow<'a, Case>,
    pub seen: Observation,
    /// None if the case passed.
    pub failure: Option<Kind>,
    pub judgement: Judgement,
    /// It failed just as the imitation predicts.
    pub is_imitated: bool,
    /// It failed, but the same input did not fail when it mattered.
    pub is_retracted: bool,
    /// A step of shrinking, or a repeat: it tells little that its neighbours do not.
    pub is_trial: bool,
}

impl Run<'_> {
    /// Right, or wrong only in ways that are already known.
    pub fn is_as_predicted(&self) -> bool {
        self.failure.is_none() || self.is_imitated
    }

    pub fn is_costly(&self) -> bool {
        self.failure.is_some_and(Kind::is_costly)
    }

    /// Which limit stops a runaway program first is a matter of chance.
    pub fn fails_like(&self, other: &Self) -> bool {
        let sites = self.seen.site.as_ref().zip(other.seen.site.as_ref());
        !self.is_as_predicted()
            && (self.is_costly() || sites.is_none_or(|(one, other)| one == other))
            && (self.failure == other.failure || self.is_costly() && other.is_costly())
    }
}

pub struct Runs<'a> {
    pub checker: &'a Checker<'a>,
    pub subject: &'a dyn Subject,
    pub all: Vec<Run<'a>>,
    pub imitation: Imitation<'a>,
    pub short_limit: f64,
    /// The screening's limit as a multiple of the short one. It grows for a slow program.
    pub patience: f64,
    pub doubts: usize,
    pub spent: usize,
    screened: HashMap<Vec<u8>, RunId>,
}

impl<'a> Runs<'a> {
    pub fn new(checker: &'a Checker<'a>, subject: &'a dyn Subject) -> Self {
        Self {
            checker,
            subject,
            all: Vec::new(),
            imitation: Imitation::new(checker),
            short_limit: SHORTEST_LIMIT.max(4.0 * subject.easy_seconds()),
            // Where single cases carry points, each gets the full limit.
            patience: if checker.assignment.scoring().is_some() { f64::MAX } else { 1.0 },
            doubts: 0,
            spent: 0,
            screened: HashMap::new(),
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.spent >= BUDGET
    }

    pub fn trusts_warm(&self) -> bool {
        self.doubts < MAX_DOUBTS
    }

    pub fn is_trusted(&self, run: &Run) -> bool {
        !run.is_retracted && (self.trusts_warm() || !run.seen.warm)
    }

    pub fn has_screened(&self, case: &Case) -> bool {
        self.screened.get(&case.input).is_some_and(|&id| self.is_trusted(&self.all[id]))
    }

    pub fn trace(&self, id: RunId) -> Option<&Trace> {
        self.all[id].case.trace(self.checker.assignment)
    }

    /// Traces are made when they are first needed, which would be on one core.
    pub fn trace_all(&self) {
        parallel::map(&self.all, self.checker.jobs, |run| {
            run.case.trace(self.checker.assignment).is_some()
        });
    }

    /// The trusted runs before `end`, with their traces.
    pub fn evidence(&self, end: RunId) -> impl Iterator<Item = (&Run<'a>, Option<&Trace>)> {
        let trusted = self.all[..end].iter().filter(|run| self.is_trusted(run));
        trusted.map(|run| (run, run.case.trace(self.checker.assignment)))
    }

    pub fn imitate(&mut self, imitation: Imitation<'a>) {
        let predicted = parallel::map(&self.all, self.checker.jobs, |run| imitation.explains(run));
        self.all.iter_mut().zip(predicted).for_each(|(run, is)| run.is_imitated = is);
        self.imitation = imitation;
    }

    pub fn run(&mut self, case: Cow<'a, Case>, mode: Mode) -> Result<RunId> {
        let run = self.observe(case, mode)?;
        Ok(self.record(run))
    }

    pub fn rerun(&mut self, id: RunId, mode: Mode) -> Result<RunId> {
        self.run(self.all[id].case.clone(), mode)
    }

    /// Runs the cases in parallel, but none that has been screened before. The results end with the
    /// first new run that is stopped at a limit, whatever later ones happened to be under way.
    pub fn screen(
        &mut self,
        cases: &[Cow<'a, Case>],
        on_each: &(dyn Fn() + Sync),
    ) -> Result<Vec<RunId>> {
        let (end, indices) = (AtomicUsize::new(cases.len()), Vec::from_iter(0..cases.len()));
        let observed = parallel::map(&indices, self.checker.jobs, |&index| {
            (index < end.load(Relaxed)).then(on_each)?;
            let run = (!self.has_screened(&cases[index]))
                .then(|| self.observe(cases[index].clone(), Mode::Screen))?;
            if run.as_ref().map_or(true, Run::is_costly) {
                end.fetch_min(index + 1, Relaxed);
            }
            Some(run)
        });
        let mut ids = Vec::new();
        for (case, run) in cases.iter().zip(observed).take(end.into_inner()) {
            let id = match run {
                Some(run) => self.record(Run { is_trial: false, ..run? }),
                None => self.screened[&case.input],
            };
            self.screened.insert(case.input.clone(), id);
            ids.push(id);
        }
        Ok(ids)
    }

    fn observe(&self, case: Cow<'a, Case>, mode: Mode) -> Result<Run<'a>> {
        let warm = if self.trusts_warm() { Start::Warm } else { Start::Fresh };
        let (start, seconds) = match mode {
            Mode::Screen if case.input.len() < LARGE_INPUT => {
                (warm, Some(self.short_limit * self.patience))
            }
            Mode::Within(seconds) => (warm, Some(seconds)),
            Mode::Screen | Mode::Fresh => (Start::Fresh, None),
            Mode::Confirm => (Start::Plain, None),
        };
        let keep = self.checker.worth_keeping(&case);
        let mut seen = self.subject.run(&Request { input: &case.input, keep, start, seconds })?;
        let (failure, judgement) = self.checker.judge_fully(&case, &seen)?;
        // Thousands of these are kept.
        let worth = 16 * (case.expected.len() + case.input.len()) + 4096;
        if seen.output.len() > worth {
            seen.output =
                if failure.is_some() { &seen.output[..worth] } else { &case.expected }.into();
            seen.cut = failure.is_some();
        }
        if failure.is_none() || mode != Mode::Confirm {
            seen.stderr = String::new();
        }
        let mut run = Run {
            case,
            seen,
            failure,
            judgement,
            is_imitated: false,
            is_retracted: false,
            is_trial: true,
        };
        run.is_imitated = self.imitation.explains(&run);
        Ok(run)
    }

    fn record(&mut self, run: Run<'a>) -> RunId {
        let input = String::from_utf8_lossy(&run.case.input[..run.case.input.len().min(200)]);
        tracing::trace!(?input, failure = ?run.failure, imitated = run.is_imitated, "run");
        if run.is_costly() {
            self.spent += if run.seen.is_provisional { SHORT_WAIT } else { FULL_WAIT };
        }
        self.all.push(run);
        self.all.len() - 1
    }
}
