//! The program as far as it is known: the reference with its layout, its slips of form, and the
//! catalogued mistakes that fit it. A failure that this predicts hides no other.

use std::borrow::Cow;

use anyhow::Result;

use super::Checker;
use super::cover::Cover;
use super::isolate::Fault;
use super::result::Kind;
use super::runs::Run;
use crate::assignment::LARGE_INPUT;
use crate::assignment::compare::Comparison;
use crate::assignment::compare::slips::{Slip, slips};
use crate::assignment::layout::Layout;
use crate::assignment::layout::fit::{self, blur};
use crate::assignment::model::Model;
use crate::assignment::rubric::group_of;
use crate::suite::Case;
use crate::text;

/// A cause must predict this many failures for each run that speaks against it. A few may: a fault
/// that is not found yet can hide it there.
const SUPPORT: usize = 12;
/// A cause is tried on this many runs with the fault's trigger, with its own rule, and with neither.
const SAMPLED: usize = 150;
/// A slip of form is systematic, so it explains at least this many failures, or most runs.
const SYSTEMATIC: usize = 6;

#[derive(Debug, Clone, Default)]
pub struct Cause {
    pub message: String,
    pub rule: Option<&'static str>,
    /// Its name in the catalogue.
    pub mistake: Option<&'static str>,
    /// For a slip of form: the lines of a configuration that would accept it.
    pub accepted_by: Vec<String>,
}

pub type Guess<'a> = (Cause, Imitation<'a>);

#[derive(Clone)]
pub struct Imitation<'a> {
    checker: &'a Checker<'a>,
    /// Indices into the catalogue.
    mistakes: Vec<usize>,
    /// None while it is the statement's.
    layout: Option<Layout>,
    is_blurred: bool,
    comparison: Option<Comparison>,
}

impl<'a> Imitation<'a> {
    pub fn new(checker: &'a Checker<'a>) -> Self {
        Self { checker, mistakes: Vec::new(), layout: None, is_blurred: false, comparison: None }
    }

    pub fn predict<'c>(&self, case: &'c Case) -> Cow<'c, [u8]> {
        let differs = !self.mistakes.is_empty() || self.layout.is_some();
        match differs.then(|| case.modelled(self.checker.assignment)).flatten() {
            None => Cow::Borrowed(&case.expected),
            Some((model, input)) => {
                let layout = self.layout.clone().unwrap_or_else(|| Layout::standard(model.slots()));
                model.predict(input, &self.mistakes, &layout).into_bytes().into()
            }
        }
    }

    fn comparison(&self) -> &Comparison {
        self.comparison.as_ref().unwrap_or(self.checker.comparison)
    }

    fn predicts(&self, run: &Run) -> bool {
        let (predicted, comparison) = (self.predict(&run.case), self.comparison());
        let blurred = |bytes| blur(&String::from_utf8_lossy(bytes)).into_bytes();
        comparison.equal(&predicted, &run.seen.output)
            || self.is_blurred && comparison.equal(&blurred(&predicted), &blurred(&run.seen.output))
    }

    /// Whether the run failed, and just as predicted.
    pub fn explains(&self, run: &Run) -> bool {
        let is_plain =
            self.mistakes.is_empty() && self.layout.is_none() && self.comparison.is_none();
        !is_plain && run.failure == Some(Kind::WrongOutput) && !run.seen.cut && self.predicts(run)
    }

    fn with_mistake(&self, model: &dyn Model, index: usize) -> Guess<'a> {
        let mistake = model.mistakes()[index];
        let (rule, name) = (Some(mistake.rule), Some(mistake.name));
        let cause =
            Cause { message: mistake.message.into(), rule, mistake: name, ..Cause::default() };
        (cause, Self { mistakes: [&self.mistakes[..], &[index]].concat(), ..self.clone() })
    }

    fn with_texts(&self, model: &dyn Model, fit: &fit::Fit, slots: &[usize]) -> Guess<'a> {
        let mut layout = self.layout.clone().unwrap_or_else(|| Layout::standard(model.slots()));
        slots.iter().for_each(|&slot| layout.0[slot] = fit.layout[slot].into());
        let (message, rule) = (fit::describe(model, &layout, slots), model.slots()[slots[0]].rule);
        let (layout, is_blurred) = (Some(layout), self.is_blurred || fit.blurred);
        let cause = Cause { message, rule: Some(rule), ..Cause::default() };
        (cause, Self { layout, is_blurred, ..self.clone() })
    }

    fn with_slip(&self, slip: Slip, rule: Option<&'static str>) -> Guess<'a> {
        let message = format!("The output is right but for {}.", slip.what);
        let cause = Cause { message, rule, mistake: None, accepted_by: slip.keys };
        (cause, Self { comparison: Some(slip.comparison), ..self.clone() })
    }
}

impl<'a> Cover<'a> {
    /// Each way to imitate the fault's minimal failure, the most exact first.
    pub fn guess_causes(&mut self, fault: &Fault) -> Result<Vec<Guess<'a>>> {
        let (assignment, known) = (self.runs.checker.assignment, self.runs.imitation.clone());
        if self.runs.all[fault.run].failure != Some(Kind::WrongOutput) || assignment.has_judge() {
            return Ok(Vec::new());
        }
        let mut guesses = Vec::new();
        if let Some(model) = assignment.model() {
            let catalogue = model.mistakes();
            let is_large = self.runs.all[fault.run].case.input.len() >= LARGE_INPUT;
            let untried = (0..catalogue.len()).filter(|index| !known.mistakes.contains(index));
            let plausible =
                untried.filter(|&at| !is_large || group_of(catalogue[at].rule) == "size");
            guesses.extend(plausible.map(|index| known.with_mistake(model, index)));
            let outputs = self.calibrate(model)?;
            let fitted = fit::fit(model, &outputs, &known.mistakes, assignment.optional_newlines());
            if let Some(fit) = fitted {
                let apart = fit::slips(model, &fit.layout);
                let together = Some(apart.concat()).filter(|_| apart.len() > 1);
                guesses.extend(
                    apart.iter().chain(&together).map(|it| known.with_texts(model, &fit, it)),
                );
            }
        }
        let run = &self.runs.all[fault.run];
        // Forgiving blinds the check a little, so it is only for what there is no steering around.
        let is_of_output = |model: &dyn Model| {
            fault.rule.map(group_of) == Some(group_of(model.line_end_rule()))
                || model.slots().iter().any(|slot| fault.rule == Some(slot.rule))
        };
        let is_everywhere =
            self.items.iter().filter(|it| fault.trigger.is_in(it.case.trace(assignment))).count()
                * 2
                > self.items.len();
        if assignment.model().is_none_or(|model| is_everywhere || is_of_output(model)) {
            let own =
                fault.rule.filter(|_| assignment.model().map_or(fault.is_sharp, is_of_output));
            let found = slips(known.comparison(), &known.predict(&run.case), &run.seen.output);
            let rule = own.or(assignment.model().map(|model| model.line_end_rule()));
            guesses.extend(found.into_iter().map(|slip| known.with_slip(slip, rule)));
        }
        guesses.retain(|(_, imitation)| imitation.explains(run));
        Ok(guesses)
    }

    /// The program's outputs on each calibration, unless one of its runs does not end in order.
    fn calibrate(&mut self, model: &dyn Model) -> Result<Vec<Option<Vec<String>>>> {
        let mut all = Vec::new();
        for calibration in model.calibrations() {
            let inputs = calibration.inputs.iter();
            let cases =
                inputs.filter_map(|input| Case::graded(self.runs.checker.assignment, input));
            let cases = Vec::from_iter(cases.filter(|case| !self.would_hang(case)).map(Cow::Owned));
            let ids = self.runs.screen(&cases, &|| {})?;
            let orderly = ids.iter().map(|&id| &self.runs.all[id]).filter(|run| {
                run.failure.is_none_or(|kind| kind == Kind::WrongOutput) && !run.seen.cut
            });
            let output =
                |run: &Run| String::from_utf8_lossy(&text::unix_line_ends(&run.seen.output)).into();
            let outputs: Vec<String> = orderly.map(output).collect();
            all.push((outputs.len() == calibration.inputs.len()).then_some(outputs));
        }
        Ok(all)
    }

    /// The first guess that explains nearly as many failures as any does.
    pub fn best_cause<'g>(&self, fault: &Fault, guesses: &'g [Guess<'a>]) -> Option<&'g Guess<'a>> {
        let (minimal, known) = (&self.runs.all[fault.run], &self.runs.imitation);
        let is_large = |run: &Run| run.case.input.len() >= LARGE_INPUT;
        let runs = self.runs.evidence(self.runs.all.len());
        let runs = runs.filter(|(run, _)| is_large(minimal) || !is_large(run) && !run.is_trial);
        let all: Vec<_> = runs.collect();
        let sample = |cause: &Cause| {
            let mut strata = [Vec::new(), Vec::new(), Vec::new()];
            for &(run, trace) in &all {
                let has_rule = cause.rule.zip(trace).is_some_and(|(rule, it)| it.exercises(rule));
                strata[if fault.trigger.is_in(trace) { 0 } else { 2 - usize::from(has_rule) }]
                    .push((run, trace));
            }
            let sampled = strata.into_iter().flat_map(|runs| {
                let step = runs.len().div_ceil(SAMPLED).max(1);
                runs.into_iter().step_by(step)
            });
            Vec::from_iter([(minimal, self.runs.trace(fault.run))].into_iter().chain(sampled))
        };
        let triggers = self.triggers();
        let merit = |(cause, guess): &Guess| {
            let (mut gained, mut lost, mut missed) = (0, 0, 0);
            let (runs, is_slip) = (sample(cause), !cause.accepted_by.is_empty());
            for &(run, trace) in &runs {
                if run.is_as_predicted() {
                    lost += usize::from(!guess.predicts(run) && known.predicts(run));
                } else if guess.explains(run) {
                    gained += 1;
                } else if is_slip && run.fails_like(minimal) && fault.trigger.is_in(trace) {
                    missed += usize::from(!triggers.iter().any(|other| other.is_in(trace)));
                }
                if lost > gained + 8 {
                    return 0;
                }
            }
            let answers = runs.iter().map(|(run, _)| &run.case.expected[..]);
            let is_sound = !is_slip
                || 2 * gained > missed
                    && gained >= SYSTEMATIC.min(runs.len() / 2)
                    && tells_apart(guess.comparison(), answers);
            if is_sound && SUPPORT * lost <= gained { gained } else { 0 }
        };
        let merits = crate::parallel::map(guesses, self.runs.checker.jobs, merit);
        let enough = |(cause, _): &Guess, merit: usize| {
            let rivals = guesses.iter().zip(&merits);
            merit > 0
                && rivals.into_iter().all(|((rival, _), &other)| {
                    // What forgives more is bound to explain a little more.
                    if rival.accepted_by.is_empty() || rival.message == cause.message {
                        merit >= other
                    } else {
                        5 * merit >= 4 * other
                    }
                })
        };
        guesses.iter().zip(&merits).find(|(guess, merit)| enough(guess, **merit)).map(|it| it.0)
    }
}

/// Whether different answers still differ, as `YES` and `NO` do not where only numbers count.
fn tells_apart<'t>(comparison: &Comparison, answers: impl Iterator<Item = &'t [u8]>) -> bool {
    let mut answers: Vec<&[u8]> = answers.take(400).collect();
    answers.dedup();
    let confused = answers.windows(2).filter(|pair| comparison.equal(pair[0], pair[1])).count();
    5 * confused < answers.len()
}
