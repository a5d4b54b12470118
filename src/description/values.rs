//! Draws the numbers and texts of one case so that they collide, nearly collide, and reach ends.

use super::pattern::{Manner, Pattern};
use crate::assignment::dice::Dice;

/// Where types and buffers end.
const POWERS: [u32; 12] = [3, 4, 6, 7, 8, 10, 15, 16, 24, 31, 32, 53];
/// Groups of texts that libraries take for more than text, or for each other.
const TREACHEROUS: [&str; 7] =
    ["%s %d %% a", r"\ \n a", ". * a b", "null None ; \" a", "0 1", "Aa BB", "abcdefgh a b"];
const REMEMBERED: usize = 24;

/// How the values of one entry are drawn throughout one case.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Habit {
    /// Within this distance of zero, or of the end nearest to it.
    Small(i128),
    Anywhere,
    /// Each number of digits as often.
    AnyMagnitude,
    Highest,
    Lowest,
    Negative,
    Ends,
    Notable,
    /// Earlier values of any entry come back: whole, slightly changed, or combined.
    Echo,
    /// A few values, drawn once.
    Pool(usize),
    /// Close around one value.
    Cluster,
    Mixed,
}

impl Habit {
    pub fn draw(dice: &mut Dice) -> Self {
        use Habit::*;
        #[rustfmt::skip]
        const HABITS: [Habit; 20] = [
            Small(2), Small(4), Small(10), Small(10), Small(30), Small(200), Anywhere, AnyMagnitude, Highest, Lowest,
            Negative, Ends, Notable, Echo, Echo, Pool(1), Pool(2), Pool(3), Cluster, Mixed,
        ];
        dice.pick(&HABITS)
    }
}

pub fn between(dice: &mut Dice, low: i128, high: i128) -> i128 {
    let roll = (dice.below(usize::MAX) as u128) << 62 | dice.below(1 << 62) as u128;
    low + (roll % (high.abs_diff(low) + 1)) as i128
}

pub struct Values<'a> {
    pub dice: Dice,
    constants: &'a [i128],
    /// Each with its entry. The first few and the latest are kept.
    pub numbers: Vec<(usize, i128)>,
    texts: Vec<(usize, String)>,
    /// What this case's texts are made of, where their patterns allow it.
    syllables: Vec<String>,
}

fn remember<T>(memory: &mut Vec<T>, value: T) {
    if memory.len() == REMEMBERED {
        memory.remove(REMEMBERED / 2);
    }
    memory.push(value);
}

impl<'a> Values<'a> {
    pub fn new(dice: Dice, constants: &'a [i128]) -> Self {
        Self { dice, constants, numbers: Vec::new(), texts: Vec::new(), syllables: Vec::new() }
    }

    /// A parser stumbles over the format's own `signs` within a value.
    pub fn draw_syllables(&mut self, signs: &[char]) {
        let dice = &mut self.dice;
        self.syllables = match signs.is_empty() || dice.one_in(3) {
            true => dice.pick(&TREACHEROUS).split(' ').map(String::from).collect(),
            false => ['a', dice.pick(signs), dice.pick(signs)].map(String::from).into(),
        };
    }

    fn of_syllables(&mut self) -> Option<String> {
        let count = (!self.syllables.is_empty()).then(|| self.dice.pick(&[1, 1, 2, 2, 3, 5]))?;
        let syllable = |_| self.syllables[self.dice.below(self.syllables.len())].as_str();
        Some((0..count).map(syllable).collect())
    }

    /// `unit` is what 1 is for a decimal. The range must not be empty.
    pub fn number(&mut self, entry: usize, habit: Habit, range: (i128, i128), unit: i128) -> i128 {
        let habit =
            if self.dice.one_in(24) && habit != Habit::Pool(1) { Habit::Mixed } else { habit };
        let value = self.by_habit(entry, habit, range, unit).clamp(range.0, range.1);
        remember(&mut self.numbers, (entry, value));
        value
    }

    fn by_habit(
        &mut self,
        entry: usize,
        habit: Habit,
        (low, high): (i128, i128),
        unit: i128,
    ) -> i128 {
        let own = Vec::from_iter(self.numbers.iter().filter(|it| it.0 == entry).map(|it| it.1));
        let dice = &mut self.dice;
        let (nudge, zero) = (dice.pick(&[0, 0, 1, -1]), 0.clamp(low, high));
        let around = |dice: &mut Dice, reach: i128| {
            between(dice, low.max(zero - reach), high.min(zero + reach))
        };
        let candidate = match habit {
            Habit::Small(reach) => around(dice, reach * unit) / unit * unit,
            Habit::Anywhere => between(dice, low, high),
            Habit::AnyMagnitude => {
                let bits = dice.within(1..=(high.abs_diff(low) + 1).ilog2() as usize + 1);
                around(dice, 1 << bits)
            }
            Habit::Highest => high - dice.pick(&[0, 0, 0, 1, 2, 3]),
            Habit::Lowest => low + dice.pick(&[0, 0, 0, 1, 2, 3]),
            Habit::Negative if low < 0 => {
                let reach = dice.pick(&[3 * unit, 20 * unit, -low]);
                between(dice, low.max(-reach).min(high), high.min(-1))
            }
            Habit::Ends => dice.pick(&[low, low, low + 1, high - 1, high, high, zero, unit, -unit]),
            Habit::Notable => self.notable(high.max(-low) / unit) * unit + nudge,
            Habit::Pool(size) if own.len() >= size => dice.pick(&own[..size]),
            Habit::Cluster if !own.is_empty() => own[0] + between(dice, -2, 2),
            Habit::Echo if !self.numbers.is_empty() => {
                let recent =
                    &self.numbers[self.numbers.len().saturating_sub(dice.pick(&[2, 4, 24]))..];
                let (a, b) = (dice.pick(recent).1, dice.pick(recent).1);
                let hypotenuse = a.saturating_mul(a).saturating_add(b.saturating_mul(b)).isqrt();
                let (product, half) = (a.saturating_mul(b) / unit, unit / 2);
                dice.pick(&[
                    a,
                    a,
                    a,
                    a,
                    a + 1,
                    a - 1,
                    -a,
                    a + b,
                    a - b,
                    product,
                    2 * a,
                    a / 2,
                    a + half,
                    hypotenuse,
                ])
            }
            _ => high + 1,
        };
        if (low..=high).contains(&candidate) {
            return candidate;
        }
        // What does not fit gives way to another habit, so that the ends do not take all.
        let other = [
            Habit::Small(10),
            Habit::Anywhere,
            Habit::AnyMagnitude,
            Habit::Ends,
            Habit::Notable,
            Habit::Echo,
        ];
        match self.dice.pick(&other) {
            _ if low == high => low,
            other => self.by_habit(entry, other, (low, high), unit),
        }
    }

    fn notable(&mut self, most: i128) -> i128 {
        let dice = &mut self.dice;
        let digits = most.clamp(1, 1 << 64).ilog10() as usize + 1;
        let (round, root) = (
            10i128.pow(dice.below(digits) as u32),
            between(dice, 0, most.clamp(0, 1 << 64).isqrt()),
        );
        let value = match dice.below(8) {
            0 => 1 << dice.pick(&POWERS),
            1 => round,
            2 => round * between(dice, 1, 40),
            3 => root * root,
            // Factors of one that just overflow 32 bits, and a prime.
            4 => dice.pick(&[46_341, 65_536, 97]),
            _ if self.constants.is_empty() => round * between(dice, 1, 9),
            5 => dice.pick(self.constants).saturating_mul(between(dice, 1, 24)),
            _ => dice.pick(self.constants),
        };
        if dice.one_in(4) { -value } else { value }
    }

    pub fn text(
        &mut self,
        entry: usize,
        habit: Habit,
        pattern: &Pattern,
        manner: Manner,
    ) -> String {
        let own = Vec::from_iter(self.texts.iter().filter(|it| it.0 == entry).map(|it| &it.1));
        let again = match habit {
            Habit::Pool(size) if own.len() >= size => Some(self.dice.pick(&own[..size]).clone()),
            Habit::Anywhere | Habit::Highest => None,
            _ if self.texts.is_empty() || self.dice.one_in(3) => None,
            _ => {
                let earlier = self.dice.pick(&self.texts).1;
                let is_changed = self.dice.one_in(if habit == Habit::Cluster { 1 } else { 3 });
                Some(if is_changed {
                    change(&mut self.dice, &earlier, pattern, manner)
                } else {
                    earlier
                })
            }
        };
        let fits = |text: &String| pattern.matches(text);
        let again = again.filter(fits).or_else(|| self.of_syllables().filter(fits));
        let text = again.unwrap_or_else(|| {
            let fresh = pattern.draw(&mut self.dice, manner);
            let changed =
                (habit == Habit::Notable).then(|| change(&mut self.dice, &fresh, pattern, manner));
            changed.filter(|text| pattern.matches(text)).unwrap_or(fresh)
        });
        remember(&mut self.texts, (entry, text.clone()));
        text
    }
}

/// A text that a sloppy program could take for this one, or that is built from it.
pub fn change(dice: &mut Dice, text: &str, pattern: &Pattern, manner: Manner) -> String {
    let mut letters: Vec<char> = text.chars().collect();
    let other = pattern.draw(dice, manner).chars().next().unwrap_or('a');
    let (at, backwards) = (dice.below(letters.len().max(1)), Vec::from_iter(text.chars().rev()));
    match dice.below(10) {
        _ if letters.is_empty() => letters.push(other),
        0 => letters.truncate(at.max(1)),
        1 => _ = letters.drain(..at),
        2 => letters.push(other),
        3 => letters[at] = other,
        4 if letters[at].is_lowercase() => letters[at].make_ascii_uppercase(),
        4 => letters[at].make_ascii_lowercase(),
        5 => letters.reverse(),
        6 => letters.extend(&backwards[dice.below(2)..]),
        7 => letters.extend(text.chars()),
        8 => letters.rotate_left(at),
        _ => _ = letters.remove(at),
    }
    String::from_iter(letters)
}
