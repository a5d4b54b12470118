//! The cause of a minimal failure: line ends, a catalogued mistake, or the program's own fixed texts.

use super::super::fault::Cause;
use super::super::lab::Mode;
use super::super::layout::{self, Fit};
use super::super::observation::Observation;
use super::super::theory::Theory;
use super::{Inquiry, Stop};
use crate::assignment::LARGE_INPUT;
use crate::assignment::compare::Compare;
use crate::assignment::layout::Layout;
use crate::assignment::model::Model;
use crate::suite::Case;
use crate::text;

const MAX_CANDIDATES: usize = 8;
const WITNESSES: usize = 12;

impl<'a> Inquiry<'_, 'a> {
    pub(super) fn find_cause(&mut self, case: &Case, seen: &Observation) -> Result<Cause, Stop> {
        let Some(model) = self.lab.checker.assignment.model().filter(|_| seen.is_orderly()) else {
            return Ok(Cause::Unknown);
        };
        let mut lenient = self.theory.clone();
        lenient.loose_line_ends = true;
        if self.lab.checker.compare == Compare::Exact && lenient.foresees(case, seen) {
            return Ok(Cause::LineEnds);
        }
        let mistake = self.diagnose(case, seen)?;
        self.fit = self.fit_layout(model)?;
        let slips = self.fit.iter().flat_map(|fit| layout::slips(model, &fit.layout));
        let slips: Vec<Vec<usize>> = slips.collect();
        let together = slips.concat();
        let explains = |slots: &&Vec<usize>| {
            !slots.is_empty() && self.theory_with(model, slots).foresees(case, seen)
        };
        Ok(match (mistake, slips.iter().chain([&together]).find(explains)) {
            (Some(mistake), None) => Cause::Mistake(mistake),
            // A mistake can fit just one corner of a slip, as an empty line after the last level does.
            (Some(mistake), Some(slots))
                if self.reach(&self.theory.with(mistake))
                    >= self.reach(&self.theory_with(model, slots)) =>
            {
                Cause::Mistake(mistake)
            }
            (_, Some(slots)) => Cause::Layout(slots.clone()),
            (None, None) => Cause::Unknown,
        })
    }

    pub(super) fn adopt(&mut self, cause: &Cause) {
        match (cause, self.lab.checker.assignment.model()) {
            (Cause::Mistake(mistake), _) => self.theory.mistakes.push(*mistake),
            (Cause::LineEnds, _) => self.theory.loose_line_ends = true,
            (Cause::Layout(slots), Some(model)) => self.theory = self.theory_with(model, slots),
            _ => {}
        }
    }

    /// Many mistakes fit one small case. Where the suite is too thin to tell them apart, each
    /// candidate has to predict further cases, on which it would show.
    fn diagnose(&mut self, case: &Case, seen: &Observation) -> Result<Option<usize>, Stop> {
        let (mut examined, mut ruled_out) = (Vec::new(), Vec::new());
        loop {
            let witnessed = self.witnesses.iter().map(|(case, seen)| (*case, seen));
            let evidence: Vec<_> = self.observed().into_iter().chain(witnessed).collect();
            let best = self.theory.diagnose((case, seen), &evidence, &ruled_out);
            let Some(candidate) = best.filter(|best| !examined.contains(best)) else {
                return Ok(best);
            };
            if examined.len() == MAX_CANDIDATES {
                return Ok(None);
            }
            examined.push(candidate);
            if !self.survives_witnesses(candidate)? {
                ruled_out.push(candidate);
            }
        }
    }

    /// False if there are spare cases that would show the mistake, and none does.
    fn survives_witnesses(&mut self, mistake: usize) -> Result<bool, Stop> {
        let (checker, theory) = (self.lab.checker, self.theory.with(mistake));
        let would_show = |case: &&Case| {
            self.known_hang(case).is_none() && theory.predict(case) != self.theory.predict(case)
        };
        let spare = checker.suite.spare_cases(checker.assignment).iter();
        let chosen: Vec<&'a Case> = spare.filter(would_show).take(WITNESSES).collect();
        let mut is_supported = chosen.is_empty();
        for case in chosen {
            let known = self.witnesses.iter().find(|(known, _)| known.input == case.input);
            let seen = match known {
                Some((_, seen)) => seen.clone(),
                None if self.has_waited_enough() => break,
                None => self
                    .run(case, Mode::Screen)
                    .inspect(|seen| self.witnesses.push((case, seen.clone())))?,
            };
            is_supported |= theory.foresees(case, &seen);
        }
        Ok(is_supported)
    }

    /// How many of the small cases the theory foresees.
    fn reach(&self, theory: &Theory) -> usize {
        let small = self.observed().into_iter().filter(|(case, _)| case.input.len() < LARGE_INPUT);
        small.filter(|(case, seen)| theory.foresees(case, seen)).count()
    }

    /// Fitted anew each time, since each diagnosed mistake changes what there is to explain.
    fn fit_layout(&mut self, model: &dyn Model) -> Result<Option<Fit>, Stop> {
        if self.calibrated.is_empty() {
            for calibration in model.calibrations() {
                let outputs = self.outputs_on(calibration.inputs)?;
                self.calibrated.push(outputs);
            }
        }
        let optional_newlines = self.lab.checker.assignment.optional_newlines();
        Ok(layout::fit(model, &self.calibrated, &self.theory.mistakes, optional_newlines))
    }

    /// None unless every run ends in the ordinary way.
    fn outputs_on(&mut self, inputs: &[&str]) -> Result<Option<Vec<String>>, Stop> {
        let mut outputs = Vec::new();
        for input in inputs {
            let case = Case::graded(self.lab.checker.assignment, input);
            let Some(case) = case.filter(|case| self.known_hang(case).is_none()) else {
                return Ok(None);
            };
            let seen = self.run(&case, Mode::Screen)?;
            if !seen.is_orderly() {
                return Ok(None);
            }
            outputs.push(String::from_utf8_lossy(&text::unix_line_ends(&seen.output)).into_owned());
        }
        Ok(Some(outputs))
    }

    /// The theory with the program's own texts in these slots.
    fn theory_with(&self, model: &dyn Model, slots: &[usize]) -> Theory<'a> {
        let mut theory = self.theory.clone();
        if let Some(fit) = &self.fit {
            let layout = theory.layout.get_or_insert_with(|| Layout::standard(model.slots()));
            slots.iter().for_each(|&slot| layout.0[slot] = fit.layout[slot].into());
            theory.blurred |= fit.blurred;
        }
        theory
    }
}
