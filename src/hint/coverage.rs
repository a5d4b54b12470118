//! The lines that set a failing input apart from passing ones.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;

use super::code::Place;
use super::evidence::{Evidence, Source};
use super::hinter::Hinter;
use super::pool::Pool;
use super::probe::{Mode, Step};
use super::sample::Sample;
use crate::suite::Case;

const PASSING: usize = 32;
/// Failures may be slow, and a few tell enough.
const FAILING: usize = 10;

/// The steps that each input takes, as far as they are known.
#[derive(Default)]
pub struct Coverage(HashMap<Vec<u8>, BTreeSet<Step>>);

impl Coverage {
    /// `covered` are the finding's steps.
    pub fn weigh(
        &mut self,
        (hinter, pool): (&Hinter, &Pool),
        covered: &BTreeSet<Step>,
        sample: &Sample,
        evidence: &mut Evidence,
    ) -> Result<()> {
        let passing = sample.passing.iter().take(sample.neighbours + PASSING).map(|it| (it, true));
        let cases = Vec::from_iter(
            sample.failing.iter().take(FAILING).map(|it| (it, false)).chain(passing),
        );
        let new = Vec::from_iter(
            cases.iter().map(|it| it.0).filter(|it| !self.0.contains_key(&it.input)),
        );
        let trace =
            |case: &&Case| pool.with(None, |replica| hinter.trace(replica, Mode::Cover, case));
        let traces = pool.each(&new, f64::INFINITY, trace)?;
        self.0.extend(new.iter().zip(traces).map(|(case, it)| (case.input.clone(), it.covered())));

        // For each step, how many passing and how many failing runs take it.
        let mut counts = BTreeMap::from_iter(covered.iter().map(|step| (*step, [0.0, 1.0])));
        let mut totals = [0.0_f64, 1.0];
        for (steps, passed) in
            cases.iter().filter_map(|(it, passed)| Some((self.0.get(&it.input)?, passed)))
        {
            totals[usize::from(!passed)] += 1.0;
            for step in steps {
                counts.entry(*step).and_modify(|count| count[usize::from(!passed)] += 1.0);
            }
        }
        let [passing, failing] = totals;
        let is_own = |count: &[f64; 2]| count[0] == 0.0 && passing > 0.0;
        let own = counts.iter().filter(|(_, count)| is_own(count)).map(|(step, _)| step.place());
        let own = BTreeSet::<Place>::from_iter(own).len() as f64;
        for (step, count) in &counts {
            tracing::trace!(step = step.number(), ?count, ?totals, "coverage");
            // Ochiai's measure.
            let likeness = count[1] / (failing * (count[0] + count[1])).sqrt();
            let (strength, why) = if is_own(count) {
                let sureness = passing / (passing + 1.0) / own.powf(0.3);
                let why = format!(
                    "This input takes a way through this line that none of {passing} passing inputs takes."
                );
                (0.3 * likeness + 0.7 * sureness, if passing > 1.0 { why } else { String::new() })
            } else {
                let stands_out = count[1] / failing > 2.0 * count[0] / passing;
                let why = "Failing inputs run this line far more often than passing ones.";
                (0.3 * likeness, if stands_out { why.into() } else { String::new() })
            };
            evidence.add(step.place(), Source::Coverage, strength, why);
        }
        Ok(())
    }
}
