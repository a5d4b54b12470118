//! How each case came out, kept with a stored result so that new points need no new runs.

use serde::{Deserialize, Serialize};

use crate::mark::{Outcome, Reading};

const OUTCOMES: [(Outcome, char); 3] =
    [(Outcome::Failed, 'x'), (Outcome::TooSlow, 's'), (Outcome::Passed, '.')];
const FIRST_FINDING: u8 = b'A';

/// Each of its texts has a character for each case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    /// Each with the slips that it forgives.
    readings: Vec<(Vec<Option<String>>, String)>,
    /// The reading that the findings explain.
    pub explained: usize,
    owners: String,
    /// Whether the cases are the seed's own, and not the fixed ones.
    pub is_by_heart: bool,
}

impl Ledger {
    pub fn new(
        readings: &[Reading],
        explained: usize,
        owners: &[Option<usize>],
        is_by_heart: bool,
    ) -> Self {
        let text = |it: &Reading| it.outcomes.iter().map(|&it| OUTCOMES[it as usize].1).collect();
        let readings =
            readings.iter().map(|reading| (reading.slips.clone(), text(reading))).collect();
        let mut ledger = Self { readings, explained, owners: String::new(), is_by_heart };
        ledger.set_owners(owners);
        ledger
    }

    /// None unless it is of this many cases.
    pub fn readings(&self, cases: usize) -> Option<Vec<Reading>> {
        let outcome = |sign| OUTCOMES.iter().find(|it| it.1 == sign).map(|it| it.0);
        let reading = |(slips, text): &(Vec<_>, String)| {
            let outcomes = text.chars().map(outcome).collect::<Option<Vec<_>>>()?;
            (outcomes.len() == cases).then_some(Reading { slips: slips.clone(), outcomes })
        };
        let is_whole = self.explained < self.readings.len() && self.owners.len() == cases;
        self.readings.iter().map(reading).collect::<Option<_>>().filter(|_| is_whole)
    }

    /// For each case that did not pass, the index of the finding that it is due to.
    pub fn owners(&self) -> Vec<Option<usize>> {
        self.owners.bytes().map(|sign| sign.checked_sub(FIRST_FINDING).map(usize::from)).collect()
    }

    pub fn set_owners(&mut self, owners: &[Option<usize>]) {
        let sign = |at: usize| (FIRST_FINDING..=b'~').nth(at).map(char::from);
        self.owners = owners.iter().map(|owner| owner.and_then(sign).unwrap_or('.')).collect();
    }
}
