//! More inputs like the stored ones. They may be illegal, so they are never shown and never marked.

use super::Custom;
use super::cases::SMALL_NUMBERS;
use crate::assignment::Assignment;
use crate::description::infer::{self, Breadth};
use crate::parallel;
use crate::submission::Start;

/// What the reference may take for one.
const SECONDS: f64 = 0.25;
const AT_ONCE: usize = 8;

impl Custom<'_> {
    pub(super) fn answered_like(&self, stored: &[&str], count: usize) -> Vec<[Vec<u8>; 2]> {
        let Some(answers) = self.answers.as_ref().filter(|_| self.interactor.is_none()) else {
            return Vec::new();
        };
        let guessed = (self.describes().is_none() && self.terms().calls.is_none())
            .then(|| infer::describe(&infer::guess(stored, &[], &|_| Breadth::Seen)))
            .flatten();
        let Some(description) = self.describes().or(guessed.as_ref()) else { return Vec::new() };
        let answered = |number: &u64| {
            let input = self.described(description, 0, SMALL_NUMBERS + number)?.input;
            self.validate(&input).ok()?;
            let reply = answers.reference.run(&input, Start::Warm, SECONDS).ok()?;
            (!reply.is_skipped).then(|| [input, self.as_answer(reply.output)])
        };
        let mut cases = Vec::new();
        for (done, batch) in Vec::from_iter(0..count as u64).chunks(AT_ONCE).enumerate() {
            // A guess that the reference mostly cannot answer is a bad one, and may be slow.
            if 2 * cases.len() < done * AT_ONCE {
                return Vec::new();
            }
            cases.extend(parallel::map(batch, self.jobs, answered).into_iter().flatten());
        }
        cases
    }
}
