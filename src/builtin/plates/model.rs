//! The statement made literal, in steps that mistakes can replace.

use anyhow::Result;

use super::mistakes::CATALOGUE;
use super::syntax::{self, Action, Integer, Operation, Pair, Scenario};
use super::{explain, rules};
use crate::assignment::layout::{Calibration, Layout, Slot};
use crate::assignment::model::{Mistake, Model, Step};

pub type Word = Vec<char>;
pub type Line = Vec<Word>;
pub type Text = Vec<Line>;

/// The arrays hold one step for each target.
pub struct Steps {
    /// Picks what to carry out, before anything else happens.
    pub gather: fn(&mut Vec<Scenario>),
    pub read_lines: fn(&mut Scenario),
    pub read_line: fn(&str) -> String,
    pub order_operations: fn(&mut Vec<Operation>),
    pub order_pairs: fn(&mut Vec<Pair>),
    pub read_index: fn(&Integer) -> Integer,
    pub read_distance: fn(&Integer) -> Integer,
    /// Applies an operation to each sequence of its target.
    pub visit: [fn(&Steps, &Operation, &mut Text); 3],
    /// From an index to a place counted from 0.
    pub place: [fn(usize) -> usize; 3],
    /// What to exchange, given two places and the length.
    pub locate: fn([usize; 2], usize) -> Option<[usize; 2]>,
    pub goes_on_after_miss: bool,
    /// How many steps to the left a distance comes to, given a length above zero.
    pub reduce: fn(&Integer, usize) -> usize,
    pub turns_left: [bool; 3],
    pub number: fn(usize) -> usize,
}

impl Steps {
    pub const CORRECT: Self = Self {
        gather: |_| {},
        read_lines: |_| {},
        read_line: str::to_owned,
        order_operations: |_| {},
        order_pairs: |_| {},
        read_index: Integer::clone,
        read_distance: Integer::clone,
        visit: [
            |steps, operation, text| steps.rearrange(operation, text),
            |steps, operation, text| {
                text.iter_mut().for_each(|line| steps.rearrange(operation, line));
            },
            |steps, operation, text| {
                text.iter_mut().flatten().for_each(|word| steps.rearrange(operation, word));
            },
        ],
        place: [|index| index.wrapping_sub(1); 3],
        locate: |[i, j], length| (i < length && j < length).then_some([i, j]),
        goes_on_after_miss: true,
        reduce: Integer::modulo,
        turns_left: [true; 3],
        number: |index| index + 1,
    };

    fn run(&self, mut scenarios: Vec<Scenario>, layout: &Layout) -> String {
        (self.gather)(&mut scenarios);
        let mut output = layout[START].to_owned();
        for (index, mut scenario) in scenarios.into_iter().enumerate() {
            (self.read_lines)(&mut scenario);
            let mut text: Text =
                scenario.lines.iter().map(|line| split(&(self.read_line)(line))).collect();
            (self.order_operations)(&mut scenario.operations);
            for operation in scenario.operations {
                self.apply(operation, &mut text);
            }
            let number = (self.number)(index).to_string();
            output.extend([&layout[BEFORE_NUMBER], &number, &layout[AFTER_NUMBER]]);
            output += &write(&text, layout);
            output += &layout[SCENARIO_END];
        }
        output + &layout[END]
    }

    pub fn apply(&self, mut operation: Operation, text: &mut Text) {
        match &mut operation.action {
            Action::Perm(pairs) => {
                (self.order_pairs)(pairs);
                pairs.iter_mut().flatten().for_each(|index| *index = (self.read_index)(index));
            }
            Action::Shift(distance) => *distance = (self.read_distance)(distance),
        }
        (self.visit[operation.target as usize])(self, &operation, text);
    }

    pub fn rearrange<T>(&self, operation: &Operation, items: &mut [T]) {
        let (target, length) = (operation.target as usize, items.len());
        match &operation.action {
            _ if length == 0 => {}
            Action::Perm(pairs) => {
                for pair in pairs {
                    let places = pair.each_ref().map(|index| self.place[target](index.magnitude()));
                    match (self.locate)(places, length) {
                        Some([i, j]) => items.swap(i, j),
                        None if self.goes_on_after_miss => {}
                        None => break,
                    }
                }
            }
            Action::Shift(distance) => {
                let turns = (self.reduce)(distance, length);
                if self.turns_left[target] {
                    items.rotate_left(turns);
                } else {
                    items.rotate_right(turns);
                }
            }
        }
    }
}

pub fn split(line: &str) -> Line {
    line.split(' ').filter(|word| !word.is_empty()).map(|word| word.chars().collect()).collect()
}

pub fn write(text: &Text, layout: &Layout) -> String {
    let mut output = String::new();
    for line in text {
        let words: Vec<String> = line.iter().map(String::from_iter).collect();
        output += &words.join(&layout[WORD_GAP]);
        output += &layout[if line.is_empty() { EMPTY_LINE } else { LINE_END }];
    }
    output
}

const START: usize = 0;
const BEFORE_NUMBER: usize = 1;
const AFTER_NUMBER: usize = 2;
const WORD_GAP: usize = 3;
const LINE_END: usize = 4;
const EMPTY_LINE: usize = 5;
const SCENARIO_END: usize = 6;
const END: usize = 7;

const fn slot(place: &'static str, text: &'static str, rule: &'static str) -> Slot {
    Slot { place, text, rule, is_message: false }
}

pub const SLOTS: &[Slot] = &[
    slot("at the start of the output", "", rules::FRAME),
    slot("before a scenario's number", "Scenario #", rules::FRAME),
    slot("after a scenario's number", ":\n", rules::FRAME),
    slot("between the words of a line", " ", rules::TEXT),
    slot("after the last word of a line", "\n", rules::TEXT),
    // Leaving empty lines out changes what the operations count, so it is no slip of layout.
    Slot { is_message: true, ..slot("for an empty line of the text", "\n", rules::TEXT) },
    slot("after a scenario's last line", "\n", rules::FRAME),
    slot("at the end of the output", "", rules::FRAME),
];

const CALIBRATIONS: &[Calibration] = &[
    // Not essential: it does not fit a program whose only slip is at the very start or end.
    Calibration {
        slots: &[BEFORE_NUMBER, AFTER_NUMBER, LINE_END, SCENARIO_END],
        inputs: &["3\n2\nqzj\nxvq\n0\n1\njxz\n0\n3\nzqx\nvjq\nqxj\n0\n"],
        essential: false,
    },
    Calibration {
        slots: &[START, END],
        inputs: &["1\n1\nqzj\n0\n", "1\n3\nxvq\njxz\nzqx\n0\n"],
        essential: true,
    },
    Calibration {
        slots: &[WORD_GAP],
        inputs: &["1\n2\nqzj xvq jxz\nzqx vjq\n0\n"],
        essential: false,
    },
    Calibration {
        slots: &[EMPTY_LINE],
        inputs: &["1\n5\nqzj\n\nxvq\n\njxz\n0\n"],
        essential: false,
    },
];

/// About a second's worth of moves and digits.
const MAX_WORK: usize = 200_000_000;

pub struct Literal;

impl Model for Literal {
    fn mistakes(&self) -> Vec<Mistake> {
        CATALOGUE.iter().map(|entry| entry.mistake).collect()
    }

    fn bounds(&self) -> &'static str {
        "Graded cases have up to 300 scenarios, each with up to 1,000 lines of 1,000 characters \
         and 1,000 rules of up to 1,200 pairs, but never much text together with many rules on it."
    }

    fn slots(&self) -> &'static [Slot] {
        SLOTS
    }

    fn calibrations(&self) -> &'static [Calibration] {
        CALIBRATIONS
    }

    fn line_end_rule(&self) -> &'static str {
        rules::TEXT
    }

    fn can_handle(&self, input: &str) -> bool {
        let work = |scenario: &Scenario| {
            let text: usize = scenario.lines.iter().map(|line| line.len() + 1).sum();
            let operations: usize =
                scenario.operations.iter().map(|operation| operation.to_string().len()).sum();
            text.saturating_mul(20 + operations / 4)
        };
        syntax::parse(input.as_bytes()).is_ok_and(|scenarios| {
            scenarios.iter().map(work).fold(0, usize::saturating_add) <= MAX_WORK
        })
    }

    fn predict(&self, input: &str, mistakes: &[usize], layout: &Layout) -> String {
        let mut steps = Steps::CORRECT;
        mistakes.iter().for_each(|&index| (CATALOGUE[index].apply)(&mut steps));
        steps.run(syntax::parse(input.as_bytes()).unwrap_or_default(), layout)
    }

    fn explain(&self, input: &str) -> Result<Vec<Step>> {
        let scenarios = syntax::parse(input.as_bytes())?;
        anyhow::ensure!(self.can_handle(input), "the input is too large to explain step by step");
        Ok(explain::steps(&scenarios))
    }
}
