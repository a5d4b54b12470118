//! From one failing case to a fault: shrunk, confirmed, and diagnosed or blamed on a rule.

use std::collections::BTreeSet;

use super::super::blame::{Record, blame};
use super::super::compare::Compare;
use super::super::fault::{Cause, Fault};
use super::super::lab::Mode;
use super::super::layout;
use super::super::minimise::Minimal;
use super::super::observation::Observation;
use super::super::result::Kind;
use super::{Inquiry, Stop};
use crate::assignment::LARGE_INPUT;
use crate::assignment::layout::Layout;
use crate::assignment::model::{Tier, Trace, group_of};
use crate::suite::Case;
use crate::text;

/// How often a program that is known to be erratic must repeat a failure before it is believed.
const REPEATS_IF_ERRATIC: usize = 6;

enum Confirmation {
    Same(Observation),
    /// Two fresh runs that differ, the failing one first.
    Differs(Observation, Observation),
    /// It was stopped at a limit, but does not always get that far.
    NearTheLimit(Observation),
}

impl Inquiry<'_, '_> {
    pub(super) fn isolate(&mut self, index: usize, seen: Observation) -> Result<(), Stop> {
        let case = self.cases[index];
        let is_large = case.input.len() >= LARGE_INPUT;
        let mut mode = Mode::Screen;
        // One more run shows whether there is anything to shrink. A full timeout is too dear for that.
        let repeats = if self.erratic > 0 {
            REPEATS_IF_ERRATIC
        } else {
            usize::from(seen.hurried || !seen.is_costly())
        };
        for _ in 0..repeats {
            let again = self.run(case, mode)?;
            if seen.is_costly() && !again.is_costly() {
                self.results[index] = Some(again);
                return Ok(());
            } else if again.failure != seen.failure && is_large && again.warm {
                mode = Mode::Decide;
            } else if again.failure != seen.failure && !seen.is_costly() {
                let unshrunk = Minimal {
                    case: case.clone(),
                    seen,
                    out_of_budget: false,
                    neighbours: Vec::new(),
                };
                return self.erratic_failure(index, unshrunk, again);
            }
        }
        let minimal = self.minimise(case, &seen, mode)?;
        let mut fault = self.describe(index, &minimal)?;
        if let Some(known) = self.same_fault(&fault, &minimal.neighbours) {
            self.merge_into(known, fault);
            return Ok(());
        }
        let mut confirmation = self.confirm(&minimal.case, &minimal.seen);
        if is_large
            && minimal.case.input != case.input
            && !matches!(confirmation, Ok(Confirmation::Same(_)) | Err(Stop::Failure(_)))
        {
            // Shrinking leads right up to the limit of a stack or a clock, where runs differ.
            let whole = Minimal {
                case: case.clone(),
                seen: seen.clone(),
                out_of_budget: true,
                neighbours: Vec::new(),
            };
            (fault, confirmation) = (self.describe(index, &whole)?, self.confirm(case, &seen));
        }
        match confirmation? {
            Confirmation::Same(confirmed) => {
                (fault.kind, fault.seen) = (confirmed.failure.unwrap_or(fault.kind), confirmed)
            }
            Confirmation::Differs(one, other) => {
                (fault.kind, fault.cause, fault.seen, fault.other) =
                    (Kind::Inconsistent, Cause::Unknown, one, Some(other));
            }
            Confirmation::NearTheLimit(finished) => {
                self.results[index] = Some(if fault.case.input == case.input {
                    finished
                } else {
                    self.run(case, Mode::Decide)?
                });
                return Ok(());
            }
        }
        self.adopt(&fault.cause);
        self.faults.push(fault);
        Ok(())
    }

    /// Runs the case in a fresh process under the full limits.
    fn confirm(&mut self, case: &Case, screened: &Observation) -> Result<Confirmation, Stop> {
        let decided = self.run(case, Mode::Decide)?;
        if screened.agrees_with(&decided) {
            return Ok(Confirmation::Same(decided));
        }
        match (screened.is_costly(), screened.warm) {
            (true, _) if screened.hurried => Err(Stop::ShortLimitMisled),
            (true, false) => Ok(Confirmation::NearTheLimit(decided)),
            (true, true) => Err(Stop::WarmMisled),
            (false, false) => Ok(Confirmation::Differs(screened.clone(), decided)),
            (false, true) => {
                let (one, other) = self.fresh_disagreement(case, decided)?;
                Ok(Confirmation::Differs(one, other))
            }
        }
    }

    /// If fresh runs all agree, the odd one out was the warm worker.
    fn fresh_disagreement(
        &mut self,
        case: &Case,
        first: Observation,
    ) -> Result<(Observation, Observation), Stop> {
        for _ in 0..3 {
            let next = self.run(case, Mode::Decide)?;
            if !first.agrees_with(&next) {
                return Ok(if first.failure.is_some() { (first, next) } else { (next, first) });
            }
        }
        Err(Stop::WarmMisled)
    }

    /// A failure that did not come again.
    fn erratic_failure(
        &mut self,
        index: usize,
        failure: Minimal,
        again: Observation,
    ) -> Result<(), Stop> {
        self.erratic += 1;
        if self.erratic > 1 {
            return Ok(());
        }
        let (seen, other) = if failure.seen.warm || again.warm {
            let first = self.run(&failure.case, Mode::Decide)?;
            self.fresh_disagreement(&failure.case, first)?
        } else {
            (failure.seen.clone(), again)
        };
        let fault = self.bare_fault(index, &failure);
        self.faults.push(Fault {
            kind: Kind::Inconsistent,
            seen,
            other: Some(other),
            triggers: Vec::new(),
            ..fault
        });
        Ok(())
    }

    fn bare_fault(&self, index: usize, minimal: &Minimal) -> Fault {
        let (origin, trace) = (self.cases[index], self.trace(&minimal.case));
        Fault {
            kind: minimal.seen.failure.unwrap_or_default(),
            cause: Cause::Unknown,
            rule: None,
            case: minimal.case.clone(),
            seen: minimal.seen.clone(),
            other: None,
            unshrunk: (origin.input == minimal.case.input).then(|| origin.name.clone()),
            out_of_budget: minimal.out_of_budget,
            threshold: None,
            triggers: vec![trace.map(|trace| trace.facts.clone()).unwrap_or_default()],
            symptoms: trace
                .map(|_| BTreeSet::from([self.theory.symptom(&minimal.case, &minimal.seen)])),
            also: Vec::new(),
        }
    }

    fn describe(&mut self, index: usize, minimal: &Minimal) -> Result<Fault, Stop> {
        let mut fault = self.bare_fault(index, minimal);
        let Some((model, trace)) = self.lab.exam.assignment.model().zip(self.trace(&minimal.case))
        else {
            return Ok(fault);
        };
        fault.cause = self.find_cause(&minimal.case, &minimal.seen)?;
        self.assign_blame(&mut fault);
        match &fault.cause {
            Cause::Mistake(mistake) => fault.rule = Some(model.mistakes()[*mistake].rule),
            Cause::Layout(slots) => fault.rule = Some(model.slots()[slots[0]].rule),
            Cause::LineEnds => fault.rule = Some(model.line_end_rule()),
            Cause::Unknown => {
                let special = model
                    .rules()
                    .iter()
                    .filter(|rule| rule.tier == Tier::Special && trace.exercises(rule.name));
                if special.count() <= 1 && self.fails_everything(&fault)? {
                    fault.rule = model
                        .rules()
                        .iter()
                        .find(|rule| rule.tier == Tier::Basic)
                        .map(|rule| rule.name);
                    (fault.triggers, fault.symptoms) = (vec![BTreeSet::new()], None);
                }
            }
        }
        fault.drop_idle_threshold();
Ok(fault)
    }

    pub(super) fn assign_blame(&self, fault: &mut Fault) {
        let Some((model, trace)) = self.lab.exam.assignment.model().zip(self.trace(&fault.case))
        else {
            return;
        };
        let record = |(case, seen): (&&'_ Case, &Option<Observation>)| {
            let trace = self.trace(case);
            match seen {
                Some(seen) if seen.failure.is_none() => Some(false),
                // A case with other, diagnosed mistakes says nothing about a hang that it lacks.
                Some(seen) if self.theory.foresees(case, seen) => Some(false),
                Some(seen) if fault.fails_like(seen) => {
                    self.fault_behind(case, seen).is_none().then_some(true)
                }
                Some(_) => None,
                None => (fault.seen.is_costly() && fault.is_triggered_by(trace)).then_some(true),
            }
        };
        let known =
            self.cases.iter().zip(&self.results).filter_map(|pair| {
                Some(Record { failed: record(pair)?, trace: self.trace(pair.0)? })
            });
        // An input that only grows is as good as minimal.
let is_plain = |trace: &Trace| {
let special = model.rules().iter().filter(|rule| rule.tier == Tier::Special && trace.exercises(rule.name));
special.filter(|rule| group_of(rule.name) != "size").count() <= 2
};
let blamed = blame(model, trace, !fault.out_of_budget || is_plain(trace), &known.collect::<Vec<_>>());
        (fault.rule, fault.threshold) =
            blamed.map_or((None, None), |(rule, threshold)| (Some(rule), threshold));
    }

    /// Whether even the easiest inputs all fail in this way.
    fn fails_everything(&mut self, fault: &Fault) -> Result<bool, Stop> {
        for probe in self.lab.exam.suite.probes(self.lab.exam.assignment)? {
            let seen = self.run(&probe, Mode::Screen)?;
            if !fault.fails_like(&seen) || self.theory.foresees(&probe, &seen) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn find_cause(&mut self, case: &Case, seen: &Observation) -> Result<Cause, Stop> {
        let Some(model) = self.lab.exam.assignment.model().filter(|_| seen.is_orderly()) else {
            return Ok(Cause::Unknown);
        };
        let mut lenient = self.theory.clone();
        lenient.loose_line_ends = true;
        if self.lab.exam.compare == Compare::Exact && lenient.foresees(case, seen) {
            return Ok(Cause::LineEnds);
        }
        if let Some(mistake) = self.theory.diagnose((case, seen), &self.observed()) {
            return Ok(Cause::Mistake(mistake));
        }
        self.calibrate()?;
        let Some(Some(fit)) = &self.fit else { return Ok(Cause::Unknown) };
        let slips = layout::slips(model, &fit.layout);
        let together = slips.concat();
        let explains = |slots: &Vec<usize>| {
            let mut theory = self.theory.clone();
            (theory.layout, theory.blurred) = (self.layout_with(slots), fit.blurred);
            theory.foresees(case, seen)
        };
        Ok(slips
            .into_iter()
            .chain([together])
            .filter(|slots| !slots.is_empty())
            .find(explains)
            .map_or(Cause::Unknown, Cause::Layout))
    }

    fn calibrate(&mut self) -> Result<(), Stop> {
        let assignment = self.lab.exam.assignment;
        let Some(model) = assignment.model().filter(|_| self.fit.is_none()) else { return Ok(()) };
        let mut outputs = Vec::new();
        for calibration in model.calibrations() {
            let mut texts = Vec::new();
            for case in
                calibration.inputs.iter().filter_map(|input| Case::graded(assignment, input))
            {
                let seen = if self.known_hang(&case).is_none() {
                    Some(self.run(&case, Mode::Screen)?)
                } else {
                    None
                };
                let text = |seen: Observation| {
                    String::from_utf8_lossy(&text::unix_line_ends(&seen.output)).into_owned()
                };
                texts.extend(seen.filter(Observation::is_orderly).map(text));
            }
            outputs.push((texts.len() == calibration.inputs.len()).then_some(texts));
        }
        self.fit = Some(layout::fit(
            model,
            &outputs,
            &self.theory.mistakes,
            assignment.optional_newlines(),
        ));
        Ok(())
    }

    /// The theory's layout with the program's own texts in these slots.
    fn layout_with(&self, slots: &[usize]) -> Option<Layout> {
        let (model, fit) = (self.lab.exam.assignment.model()?, self.fit.as_ref()?.as_ref()?);
        let mut layout =
            self.theory.layout.clone().unwrap_or_else(|| Layout::standard(model.slots()));
        slots.iter().for_each(|&slot| layout.0[slot] = fit.layout[slot].into());
        Some(layout)
    }

    fn adopt(&mut self, cause: &Cause) {
        match cause {
            Cause::Unknown => {}
            Cause::Mistake(mistake) => self.theory.mistakes.push(*mistake),
            Cause::LineEnds => self.theory.loose_line_ends = true,
            Cause::Layout(slots) => {
                self.theory.layout = self.layout_with(slots);
                self.theory.blurred = self.fit.iter().flatten().any(|fit| fit.blurred);
            }
        }
    }
}
