//! Calls on one object, in phases: one that takes values fills it, another then works on that or
//! empties it, and so on. Calls that are drawn one by one hardly ever pass a capacity, or wrap around.

use super::{Description, Entry, EntryId, List, Piece};
use crate::assignment::dice::Dice;

/// Around the capacities that people start with.
const LENGTHS: [usize; 14] = [1, 2, 3, 3, 4, 5, 5, 6, 8, 9, 11, 17, 21, 33];
const COUNTS: [usize; 14] = [1, 2, 2, 3, 3, 4, 5, 6, 8, 12, 18, 28, 45, 80];

pub struct Phases {
    /// The alternatives that take no values, and those that do.
    kinds: [Vec<EntryId>; 2],
    is_filling: bool,
    favourite: EntryId,
    left: usize,
    /// One call in so many is left to chance.
    purity: usize,
    stretch: usize,
}

impl Description {
    pub fn with_phases(self, has_phases: bool) -> Self {
        Self { has_phases, ..self }
    }

    /// Also how many calls a small case has. None unless the list is one of calls.
    pub(super) fn phases(
        &self,
        list: &List,
        weights: &[usize],
        dice: &mut Dice,
    ) -> Option<(Option<Phases>, usize)> {
        let Entry::Choice(arms) = &self.entries[list.item] else { return None };
        (self.has_phases && list.joiner == "\n").then_some(())?;
        let takes_values = |id: &EntryId| match &self.entries[*id] {
            Entry::Template(pieces) => pieces.iter().any(|it| !matches!(it, Piece::Literal(_))),
            _ => true,
        };
        let is_choosy = dice.one_in(2);
        let allowed = arms.iter().map(|arm| arm.1).filter(|&arm| !is_choosy || weights[arm] > 0);
        let (filling, others): (Vec<_>, Vec<_>) = allowed.partition(takes_values);
        let phases = filling.first().filter(|_| !dice.one_in(3)).map(|&favourite| Phases {
            kinds: [if others.is_empty() { filling.clone() } else { others }, filling.clone()],
            is_filling: false,
            favourite,
            left: 0,
            purity: dice.pick(&[3, 6, 20]),
            stretch: 1,
        });
        Some((phases, dice.pick(&COUNTS)))
    }
}

impl Phases {
    pub fn for_count(self, count: usize) -> Self {
        Self { stretch: count / 60 + 1, ..self }
    }

    /// The entry of the next call, unless that is left to chance.
    pub fn next_call(&mut self, dice: &mut Dice) -> Option<EntryId> {
        if self.left == 0 {
            self.is_filling = !self.is_filling;
            let is_any = !self.is_filling && dice.one_in(4);
            self.favourite = dice.pick(&self.kinds[usize::from(self.is_filling || is_any)]);
            self.left = dice.pick(&LENGTHS) * self.stretch;
        }
        self.left -= 1;
        (!dice.one_in(self.purity)).then_some(self.favourite)
    }
}
