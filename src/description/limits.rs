//! Refuses a description that no input, or none within the limits, can fit.

use super::expression::Expression;
use super::{Description, Entry, EntryId, MAX_BYTES, MAX_DEPTH, Mistake, Piece};
use crate::text::MIB;

const ENDLESS: (u128, usize) = (u128::MAX, usize::MAX);

impl Description {
    pub(super) fn checked(mut self) -> Result<Self, Mistake> {
        let blame = |own: &Self, id: EntryId, cause| Mistake { entry: own.names[id].into(), cause };
        for id in 0..self.entries.len() {
            self.check_numbers(id).map_err(|cause| blame(&self, id, cause))?;
        }
        self.is_drawn = vec![false; self.entries.len()];
        let drawn = self
            .pieces()
            .filter_map(|(_, it)| if let Piece::Let(id) = it { Some(*id) } else { None });
        for id in Vec::from_iter(drawn) {
            if !matches!(self.entries[id], Entry::Number { places: 0, .. }) {
                return Err(blame(
                    &self,
                    id,
                    "`let` needs a range of integers, such as \"1..100\"".into(),
                ));
            }
            self.is_drawn[id] = true;
        }
        self.is_count = vec![false; self.entries.len()];
        let counting =
            self.lists().flat_map(|(_, list)| [list.fewest.names(), list.most.names()].concat());
        Vec::from_iter(counting).into_iter().for_each(|id| self.is_count[id] = true);
        self.least = vec![ENDLESS; self.entries.len()];
        for _ in 0..MAX_DEPTH {
            let least = Vec::from_iter((0..self.entries.len()).map(|id| self.least_of(id)));
            if std::mem::replace(&mut self.least, least) == self.least {
                break;
            }
        }
        let deepest_first = (0..self.entries.len()).rev().filter(|&id| id != self.start);
        for id in deepest_first.chain([self.start]) {
            let cause = match self.least[id].0 {
                u128::MAX => format!(
                    "it never ends, or nests more than {MAX_DEPTH} deep; an entry that refers to \
                     itself needs an alternative that does not"
                ),
                bytes if bytes > MAX_BYTES as u128 => format!(
                    "its smallest input takes {bytes} bytes, and the limit is {} MiB; lower its counts",
                    MAX_BYTES / MIB
                ),
                _ => continue,
            };
            return Err(blame(&self, id, cause));
        }
        for (id, list) in self.lists().filter(|(_, list)| list.is_distinct) {
            let (fewest, variety) = (self.counts(list, &Vec::new()).0, self.variety(list.item, 0));
            if fewest as u128 > variety {
                let item = self.names[list.item];
                let cause = format!(
                    "it asks for {fewest} distinct values of `{item}`, which has only {variety}; \
                     lower the count, or widen `{item}`"
                );
                return Err(blame(&self, id, cause));
            }
        }
        Ok(self)
    }

    fn check_numbers(&self, id: EntryId) -> Result<(), String> {
        let lists = self.lists().filter(|(owner, _)| *owner == id);
        let mut ranges = Vec::from_iter(lists.map(|(_, list)| (&list.fewest, &list.most)));
        if let Entry::Number { low, high, .. } = &self.entries[id] {
            ranges.push((low, high));
        }
        for (low, high) in ranges {
            for name in [low, high].into_iter().flat_map(Expression::names) {
                if !self.is_integer(name) {
                    return Err(format!(
                        "`{}` is no integer; make it a range, such as \"1..100\"",
                        self.names[name]
                    ));
                }
            }
            let is_constant = low.names().is_empty() && high.names().is_empty();
            match self.range(low, high, &Vec::new()) {
                (low, high) if low > high => {
                    return Err(format!(
                        "the range is empty, since {low} is more than {high}; put the lower end first"
                    ));
                }
                (low, high) if is_constant && (low < i64::MIN.into() || high > u64::MAX.into()) => {
                    return Err("an end takes more than 64 bits; describe longer numbers as text, such as \"/[1-9][0-9]{0,99}/\"".into());
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// An integer's range, or a choice of those.
    fn is_integer(&self, id: EntryId) -> bool {
        match &self.entries[id] {
            Entry::Number { places, .. } => *places == 0,
            Entry::Choice(arms) => arms.iter().all(|&(_, arm)| self.is_integer(arm)),
            Entry::Template(pieces) => {
                matches!(&pieces[..], [Piece::Literal(it)] if it.parse::<i64>().is_ok())
            }
            Entry::Text(_) => false,
        }
    }

    fn least_of(&self, id: EntryId) -> (u128, usize) {
        let of_piece = |piece: &Piece| match piece {
            Piece::Literal(text) => (text.len() as u128, 0),
            Piece::Field(id) => self.least[*id],
            Piece::Let(_) => (0, 0),
            Piece::List(list) => {
                match (self.counts(list, &Vec::new()).0 as u128, self.least[list.item]) {
                    (0, _) => (0, 0),
                    (_, ENDLESS) => ENDLESS,
                    (count, (bytes, depth)) => {
                        ((count * (bytes + list.joiner.len() as u128).max(1)).min(1 << 80), depth)
                    }
                }
            }
        };
        let (bytes, depth) = match &self.entries[id] {
            Entry::Number { .. } => (1, 0),
            Entry::Text(pattern) => (pattern.fewest_bytes() as u128, 0),
            Entry::Choice(arms) => {
                arms.iter().map(|&(_, arm)| self.least[arm]).min().unwrap_or(ENDLESS)
            }
            Entry::Template(pieces) => pieces
                .iter()
                .map(of_piece)
                .fold((0, 0), |(bytes, depth), it| (it.0.saturating_add(bytes), depth.max(it.1))),
        };
        if bytes == u128::MAX { ENDLESS } else { (bytes.min(1 << 80), depth + 1) }
    }

    /// At least as many as the values that the entry has.
    fn variety(&self, id: EntryId, depth: usize) -> u128 {
        let of_piece = |piece: &Piece| match piece {
            Piece::Literal(_) | Piece::Let(_) => 1,
            Piece::Field(id) => self.variety(*id, depth + 1),
            Piece::List(_) => u128::MAX,
        };
        match &self.entries[id] {
            _ if depth > 3 => u128::MAX,
            Entry::Number { low, high, .. } => {
                let (low, high) = self.range(low, high, &Vec::new());
                high.abs_diff(low) + 1
            }
            Entry::Text(pattern) => pattern.variety(),
            Entry::Choice(arms) => arms
                .iter()
                .map(|&(_, arm)| self.variety(arm, depth + 1))
                .fold(0, u128::saturating_add),
            Entry::Template(pieces) => pieces.iter().map(of_piece).fold(1, u128::saturating_mul),
        }
    }
}
