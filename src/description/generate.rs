//! Makes one input. Each case has habits of its own: a size, the alternatives that it leaves out,
//! and a way to draw each entry's values. Uniform draws would hardly ever meet a tie or an end.

use std::collections::HashSet;

use super::pattern::Manner;
use super::script::Script;
use super::tree::{finish, join, spell};
use super::values::{Habit, Values, between};
use super::{Description, Entry, EntryId, LARGEST, Latest, List, MAX_BYTES, MAX_DEPTH, Piece};
use crate::assignment::dice::Dice;

const TRIES: u64 = 40;
/// How long a text may be in a case of few items.
const LONG_TEXT: usize = 1024;
const NEW_NAME_TRIES: usize = 8;
/// Of the first cases, every fourth is a large one.
const LARGE_CASES: u64 = 14;

/// How many items a list has beyond its fewest.
#[derive(Clone, Copy, PartialEq)]
enum Scale {
    UpTo(usize),
    /// The most that is allowed, within this many.
    Most(usize),
}

impl Description {
    /// The case of this number for the seed; none if no legal one was found.
    pub fn generate(&self, seed: u64, number: u64) -> Option<String> {
        let large = (number % 4 == 3 && number / 4 < LARGE_CASES).then_some(number / 4);
        let case =
            |attempt| Case::new(self, Dice::new(seed, number * TRIES + attempt), large, attempt);
        let reaching = [false, true].into_iter().filter(|_| matches!(large, Some(0 | 2)));
        let reaching = reaching.map(|is_terse| case(0).reaching(is_terse));
        reaching.chain((0..TRIES).map(case)).find_map(|mut case| {
            let input = finish(&case.entry(self.start, 0)?);
            self.parse_exactly(&input).ok()?;
            let is_broken = self.is_malformed && large.is_none() && case.values.dice.one_in(4);
            Some(if is_broken { self.break_line(&input, &mut case.values.dice) } else { input })
        })
    }

    /// The least input that the description allows.
    pub fn plainest(&self) -> String {
        self.write(&Default::default(), &Default::default())
    }
}

struct Case<'a> {
    description: &'a Description,
    values: Values<'a>,
    latest: Latest,
    habits: Vec<Habit>,
    scales: Vec<Scale>,
    manner: Manner,
    /// For each entry that is an alternative: how often it is taken.
    weights: Vec<usize>,
    /// The bytes that are left, and those after which recursion comes to an end.
    room: usize,
    ends_below: usize,
    is_large: bool,
    is_reaching: bool,
    /// The habits for lists of commands, and the same while such a list is being made.
    planned: Option<Script>,
    script: Option<Script>,
}

impl<'a> Case<'a> {
    fn new(description: &'a Description, mut dice: Dice, large: Option<u64>, attempt: u64) -> Self {
        let entries = description.entries.len();
        let shared = match large {
            Some(turn) => Some(
                [Habit::Highest, Habit::Anywhere, Habit::Lowest, Habit::Pool(3), Habit::Anywhere]
                    [turn as usize % 5],
            ),
            None => dice.one_in(2).then(|| Habit::draw(&mut dice)),
        };
        let habits =
            Vec::from_iter((0..entries).map(|_| shared.unwrap_or_else(|| Habit::draw(&mut dice))));
        let is_scripted =
            description.has_commands() && large.map_or_else(|| !dice.one_in(3), |turn| turn > 3);
        let extra = match is_scripted {
            true if dice.one_in(12) => dice.pick(&[64, 128, 128, 256, 256, 512, 1024, 4096]),
            true => dice.pick(&[4, 6, 8, 8, 10, 12, 12, 16, 24, 40]),
            false => dice.pick(&[0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 8, 8, 12, 20, 40]),
        };
        let planned = is_scripted.then(|| Script::draw(&mut dice, large.is_some() || extra > 256));
        // Not all counts can be at their most at once, so each try lets fewer be.
        let most = MAX_BYTES >> (attempt / 2 + 2).min(20);
        let scales = Vec::from_iter((0..entries).map(|_| match large {
            Some(_) if is_scripted => Scale::Most(most),
            Some(turn) if turn % 2 == 0 && attempt == 0 || dice.one_in(2) => Scale::Most(most),
            Some(_) => Scale::UpTo(2),
            None => Scale::UpTo(extra >> (attempt / 8)),
        }));
        let is_longest = large.is_some() && attempt < 6 && dice.one_in(2) || dice.one_in(16);
        // A script has long names or many commands, since both would leave no room.
        let is_unbounded = match is_scripted {
            true => large.is_none() && extra < 64 && dice.one_in(10),
            false => is_longest && large.is_some(),
        };
        let usual = if is_unbounded { usize::MAX } else { dice.pick(&[0, 1, 2, 3, 5, 8, 12]) };
        // The few large cases cannot try the longest texts with every alternative.
        let has_room = is_longest && !is_scripted && extra <= 3 && attempt < 6;
        let manner = Manner {
            extra: if has_room { usual.max(LONG_TEXT) } else { usual },
            is_longest,
            alphabet: if large.is_some() {
                dice.pick(&[2, 26, 200])
            } else {
                dice.pick(&[1, 2, 2, 3, 4, 8, 200, 200])
            },
            offset: if dice.one_in(3) { 0 } else { dice.below(200) },
        };
        let is_even = is_scripted && !dice.one_in(3);
        let weight = |_| if is_even { 1 } else { dice.pick(&[0, 0, 1, 2, 2, 6]) };
        let weights = Vec::from_iter((0..entries).map(weight));
        let ends_below = MAX_BYTES - if large.is_some() { 20_000 } else { 6 * extra };
        let mut values = Values::new(dice, &description.constants);
        if large.is_none() && description.has_commands() && values.dice.one_in(3) {
            values.draw_syllables(&description.signs());
        }
        let (latest, room, is_large) = (vec![None; entries], MAX_BYTES, large.is_some());
        Self {
            description,
            values,
            latest,
            habits,
            scales,
            manner,
            weights,
            room,
            ends_below,
            is_large,
            is_reaching: false,
            planned,
            script: None,
        }
    }

    /// With every count at its bound. Terse values leave more room for that.
    fn reaching(mut self, is_terse: bool) -> Self {
        self.scales.fill(Scale::Most(LARGEST));
        if is_terse {
            self.habits.fill(Habit::Small(4));
            (self.manner.extra, self.manner.is_longest) = (0, false);
        }
        let ends_below = self.ends_below + LARGEST - self.room;
        Self { room: LARGEST, ends_below, is_reaching: true, ..self }
    }

    fn entry(&mut self, id: EntryId, depth: usize) -> Option<String> {
        let description = self.description;
        if let Some(mut script) = self.script.take_if(|_| description.is_name(id)) {
            let name = self.name(&mut script, id, depth);
            self.script = Some(script);
            return name;
        }
        let text = match &description.entries[id] {
            Entry::Number { low, high, places } => {
                let range =
                    Some(description.range(low, high, &self.latest)).filter(|it| it.0 <= it.1)?;
                let value = match description.is_count[id] {
                    true => self.count(id, range),
                    false => self.values.number(id, self.habits[id], range, 10i128.pow(*places)),
                };
                spell(*self.latest[id].insert(value), *places)
            }
            Entry::Text(pattern) => self.values.text(id, self.habits[id], pattern, self.manner),
            Entry::Choice(arms) => {
                let arm = self.arm(arms, depth);
                let text = self.entry(arms[arm].1, depth + 1)?;
                self.latest[id] = text.parse().ok();
                return Some(text);
            }
            Entry::Template(pieces) => {
                let piece = |piece: &Piece| match piece {
                    Piece::Literal(text) => self.spend(text.clone()),
                    Piece::Field(field) => self.entry(*field, depth + 1),
                    Piece::Let(field) => self.entry(*field, depth + 1).map(|_| String::new()),
                    Piece::List(list) => self.list(id, list, depth + 1),
                };
                return (depth < MAX_DEPTH).then(|| pieces.iter().map(piece).collect())?;
            }
        };
        self.spend(text)
    }

    fn name(&mut self, script: &mut Script, id: EntryId, depth: usize) -> Option<String> {
        let description = self.description;
        let (earlier, is_new) = script.recall(&description.given_names(id), &mut self.values.dice);
        let name = match earlier.filter(|name| description.admits_name(id, name)) {
            Some(name) => self.spend(name)?,
            None => {
                let mut name = self.entry(id, depth)?;
                for _ in 0..NEW_NAME_TRIES {
                    if is_new && script.wants_another_than(&name) {
                        self.room += name.len() + 1;
                        name = self.entry(id, depth)?;
                    }
                }
                name
            }
        };
        if is_new {
            script.remember(&name);
        }
        Some(name)
    }

    fn spend(&mut self, text: String) -> Option<String> {
        self.room = self.room.checked_sub(text.len() + 1)?;
        Some(text)
    }

    fn must_end(&self, depth: usize) -> bool {
        depth > 4 && self.room < self.ends_below || depth > MAX_DEPTH / 2
    }

    fn arm(&mut self, arms: &[(&str, EntryId)], depth: usize) -> usize {
        let least = |arm: usize| self.description.least[arms[arm].1].1;
        let shallowest = (0..arms.len()).map(least).min().unwrap_or(0);
        // Only an alternative that nests deeper than the others can lead back to this entry.
        let allowed =
            (0..arms.len()).filter(|&arm| !self.must_end(depth) || least(arm) <= shallowest);
        let allowed: Vec<usize> = allowed.collect();
        let weighted =
            allowed.iter().flat_map(|&arm| std::iter::repeat_n(arm, self.weights[arms[arm].1]));
        let weighted: Vec<usize> = weighted.collect();
        let is_free = weighted.is_empty() || !self.is_large && self.values.dice.one_in(12);
        self.values.dice.pick(if is_free { &allowed } else { &weighted })
    }

    fn count(&mut self, id: EntryId, (low, high): (i128, i128)) -> i128 {
        let (dice, low) = (&mut self.values.dice, low.max(0.min(high)));
        match self.scales[id] {
            Scale::Most(most) => high.min(low + most as i128),
            Scale::UpTo(extra) => {
                let most = high.min(low + extra as i128);
                if dice.one_in(3) { most } else { between(dice, low, most) }
            }
        }
    }

    fn list(&mut self, owner: EntryId, list: &List, depth: usize) -> Option<String> {
        let (fewest, most) = self.description.counts(list, &self.latest);
        let most = if self.must_end(depth) && !list.joiner.is_empty() && depth > 12 {
            fewest
        } else {
            most
        };
        let count = self.count(owner, (fewest as i128, most.max(fewest) as i128)) as usize;
        let (phases, calls) =
            self.description.phases(list, &self.weights, &mut self.values.dice).unzip();
        let count =
            calls.filter(|_| !self.is_large).map_or(count, |it| it.clamp(fewest, most.max(fewest)));
        let mut phases = phases.flatten().map(|it| it.for_count(count));
        self.room = self.room.checked_sub(count)?;
        let (mut items, mut seen) = (Vec::with_capacity(count), HashSet::new());
        let mut misses = 0;
        let roles =
            self.planned.as_ref().and_then(|_| self.description.roles(list, &mut self.values.dice));
        if roles.is_some() {
            self.script = self.planned.take();
        }
        while items.len() < count {
            let command = self.script.as_mut().zip(roles.as_ref()).and_then(|(script, roles)| {
                script.next_command(roles, count - items.len(), &mut self.values.dice)
            });
            let command = command.or_else(|| phases.as_mut()?.next_call(&mut self.values.dice));
            let item = self.entry(command.unwrap_or(list.item), depth)?;
            // Finding out by trying would take seconds.
            if self.is_reaching && items.is_empty() && (item.len() + 1) * (count - 1) > self.room {
                return None;
            }
            if !list.is_distinct || seen.insert(list.key(&item).to_owned()) {
                items.push(item);
                continue;
            }
            self.room += item.len() + 1;
            misses += 1;
            if misses > 4 {
                self.habits.fill(Habit::Anywhere);
                (self.manner.alphabet, self.manner.extra) =
                    (200, self.manner.extra.max(misses.min(8)));
            }
            (misses < 200 + 30 * count).then_some(())?;
        }
        if roles.is_some() {
            self.planned = self.script.take();
        }
        self.arrange(list, &mut items);
        list.shape_matrix(&mut items);
        Some(join(list, &items))
    }

    /// Single values are put into orders that programs tend to get wrong.
    fn arrange(&mut self, list: &List, items: &mut [String]) {
        let is_single =
            matches!(self.description.entries[list.item], Entry::Number { .. } | Entry::Text(_));
        let (dice, last) = (&mut self.values.dice, items.len().saturating_sub(1));
        let way = dice.below(if self.is_large { 7 } else { 16 });
        if list.is_sorted || is_single && way < 5 {
            self.description.sort(list, items);
        }
        match way {
            _ if list.is_sorted || !is_single || items.len() < 2 => {}
            1 => items.reverse(),
            // The greatest last, the least last, and one pair out of order.
            2 => dice.shuffle(&mut items[..last]),
            3 => {
                items.reverse();
                dice.shuffle(&mut items[..last]);
            }
            4 => items.swap(dice.below(last), last),
            5 if !list.is_distinct => {
                (0..items.len() / 2).for_each(|at| items[last - at] = items[at].clone())
            }
            _ => {}
        }
    }
}
