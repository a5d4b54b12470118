//! From one failing case to a fault: shrunk, confirmed, and diagnosed or blamed on a rule.

use std::collections::BTreeSet;

use super::super::blame::{Record, blame};

use super::super::fault::{Cause, Fault};
use super::super::lab::Mode;

use super::super::minimise::Minimal;
use super::super::observation::Observation;
use super::super::result::Kind;
use super::{Inquiry, Stop};
use crate::assignment::LARGE_INPUT;

use crate::assignment::model::{Tier, Trace, group_of};
use crate::suite::Case;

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
        let known = self.same_fault(&fault, &minimal.neighbours);
        if let Some(known) = known.filter(|&known| !self.supersedes(&fault, known)) {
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
                self.erratic += 1;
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
        if let Some(known) = known {
            fault.absorb(Fault { rule: None, also: Vec::new(), ..self.faults.remove(known) });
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

    /// A fault that was found before the program proved erratic may have repeated by chance.
    pub(super) fn drop_chance_faults(&mut self) -> Result<(), Stop> {
        let is_erratic = |fault: &Fault| fault.kind == Kind::Inconsistent;
        for index in (0..self.faults.iter().position(is_erratic).unwrap_or(0)).rev() {
            let (case, seen) = (self.faults[index].case.clone(), self.faults[index].seen.clone());
            for _ in 0..if seen.is_costly() { 0 } else { REPEATS_IF_ERRATIC } {
                if self.run(&case, Mode::Screen)?.failure.is_none() {
                    self.faults.remove(index);
                    break;
                }
            }
        }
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
        let Some((model, trace)) =
            self.lab.checker.assignment.model().zip(self.trace(&minimal.case))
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
        let Some((model, trace)) = self.lab.checker.assignment.model().zip(self.trace(&fault.case))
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
            let special = model
                .rules()
                .iter()
                .filter(|rule| rule.tier == Tier::Special && trace.exercises(rule.name));
            special.filter(|rule| group_of(rule.name) != "size").count() <= 2
        };
        let blamed = blame(
            model,
            trace,
            !fault.out_of_budget || is_plain(trace),
            &known.collect::<Vec<_>>(),
        );
        (fault.rule, fault.threshold) =
            blamed.map_or((None, None), |(rule, threshold)| (Some(rule), threshold));
    }

    /// Whether even the easiest inputs all fail in this way.
    fn fails_everything(&mut self, fault: &Fault) -> Result<bool, Stop> {
        for probe in self.lab.checker.suite.probes(self.lab.checker.assignment)? {
            let seen = self.run(&probe, Mode::Screen)?;
            if !fault.fails_like(&seen) || self.theory.foresees(&probe, &seen) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
