//! When the answer to a script counts as the expected one: by value.

use super::{Comparison, Tolerance};
use crate::calls::answer::{self, Entry, Event};
use crate::calls::{Call, Mistake, Value};

const TOLERANCE: f64 = 1e-9;

/// A way in which a result can be right but for its form.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Laxity {
    Collection,
    Truth,
    Exception,
    Spacing,
}

impl Laxity {
    pub const ALL: [Self; 4] = [Self::Collection, Self::Truth, Self::Exception, Self::Spacing];

    pub fn what(self) -> &'static str {
        match self {
            Self::Collection => "the kind of a collection, as a tuple for a list",
            Self::Truth => "having a number and a truth value for each other",
            Self::Exception => "the kind of an exception",
            Self::Spacing => "the white space in what is printed",
        }
    }
}

/// One call, with what it has to do and what counts of what it did.
pub struct Contrast<'c> {
    pub call: &'c Call<'c>,
    pub due: Vec<Entry>,
    pub done: Vec<Entry>,
}

/// The same for any two answers that a laxity could confuse.
pub(super) fn outline(answer: &[u8]) -> Vec<u8> {
    let mut text = String::from_utf8_lossy(answer)
        .replace("set()", "")
        .replace("\\n", "")
        .replace("\\t", "")
        .replace("True", "1")
        .replace("False", "0");
    text.retain(|sign| !"[](){},".contains(sign));
    crate::text::pattern!(r"(?m)^raises .*").replace_all(&text, "raises").replace(' ', "").into()
}

impl Comparison {
    fn is_lax(&self, laxity: Laxity) -> bool {
        self.calls.as_ref().is_some_and(|lax| lax.contains(&laxity))
    }

    pub(super) fn answers_agree(&self, expected: &[u8], actual: &[u8]) -> bool {
        expected == actual
            || answer::parse(expected)
                .is_ok_and(|due| self.entries_agree(&due, &answer::parse_output(actual)))
    }

    /// A stored answer may leave out `None`, and the effects.
    pub fn stored_agrees(&self, right: &[u8], stored: &[u8]) -> Result<bool, Mistake> {
        let mut both = [answer::parse(stored)?, answer::parse_output(right)];
        both.iter_mut().for_each(|all| all.retain(|it| it.event != Event::Returns(Value::None)));
        Ok(self.entries_agree(&both[0], &both[1]))
    }

    fn entries_agree(&self, due: &[Entry], done: &[Entry]) -> bool {
        let [results, given] =
            [due, done].map(|all| Vec::from_iter(all.iter().filter(|it| it.event.is_result())));
        // Effects are in the order of their lines.
        let effects = Vec::from_iter(done.iter().filter(|it| !it.event.is_result()));
        let is_there = |due: &Entry| {
            let own = effects[effects.partition_point(|it| it.line < due.line)..].iter();
            own.take_while(|it| it.line == due.line).any(|it| self.entry_agrees(due, it))
        };
        results.len() == given.len()
            && results.iter().zip(given).all(|(due, done)| self.entry_agrees(due, done))
            && due.iter().filter(|it| !it.event.is_result()).all(is_there)
    }

    fn entry_agrees(&self, due: &Entry, done: &Entry) -> bool {
        due.line.is_none_or(|line| done.line.is_none_or(|own| own == line))
            && match (&due.event, &done.event) {
                (Event::Returns(due), Event::Returns(done)) => self.values_agree(due, done),
                (Event::Raises(due), Event::Raises(done)) => {
                    done.contains(&due[0]) || self.is_lax(Laxity::Exception)
                }
                (Event::Prints(due), Event::Prints(done)) => {
                    self.texts_agree(due.as_bytes(), done.as_bytes())
                        || done.strip_suffix('\n') == Some(due)
                        || self.is_lax(Laxity::Spacing)
                            && due.split_whitespace().eq(done.split_whitespace())
                }
                (Event::Leaves(at, due), Event::Leaves(own, done)) => {
                    at == own && self.places_agree(due, done)
                }
                _ => false,
            }
    }

    /// What lies past the reference's results in a place that has room for many does not count.
    fn places_agree(&self, due: &Value, done: &Value) -> bool {
        fn filled(value: &Value) -> Option<&[Value]> {
            match value.items() {
                Some([items @ .., Value::More]) => Some(items),
                _ => value.number().map(|_| std::slice::from_ref(value)),
            }
        }
        let Some((due, done)) = filled(due).zip(filled(done)) else {
            return self.values_agree(due, done);
        };
        due.len() <= done.len()
            && due.iter().zip(done).all(|(due, done)| self.values_agree(due, done))
    }

    fn values_agree(&self, due: &Value, done: &Value) -> bool {
        use Value::*;
        let each = |due: &[Value], done: &[Value]| {
            due.len() == done.len()
                && due.iter().zip(done).all(|(due, done)| self.values_agree(due, done))
        };
        match (due, done) {
            (Float(_), Int(_) | Float(_)) => {
                let tolerance = self.tolerance.unwrap_or(Tolerance::either(TOLERANCE));
                tolerance.accepts(&due.to_string(), &done.to_string())
            }
            (Int(digits), Float(number)) => {
                let tolerance = self.tolerance.map_or(TOLERANCE, |it| it.absolute);
                format!("{:.0}", number.round() + 0.0) == *digits
                    && (number - number.round()).abs() <= tolerance
            }
            (Bool(_), Int(_)) | (Int(_), Bool(_)) => {
                self.is_lax(Laxity::Truth) && due.number() == done.number()
            }
            (Text(due), Text(done)) if self.ignore_case => {
                due.to_lowercase() == done.to_lowercase()
            }
            (List(due), List(done)) if due.last() == Some(&More) => {
                done.len() >= due.len() && each(&due[..due.len() - 1], &done[..due.len() - 1])
            }
            (List(due), List(done)) | (Tuple(due), Tuple(done)) | (Set(due), Set(done)) => {
                each(due, done)
            }
            (List(due) | Tuple(due), List(done) | Tuple(done)) => {
                self.is_lax(Laxity::Collection) && each(due, done)
            }
            (Set(due), List(done) | Tuple(done)) if self.is_lax(Laxity::Collection) => {
                self.values_agree(&Set(due.clone()), &Set(done.clone()).sorted())
            }
            (Dict(due), Dict(done)) => {
                let pairs = |((a, b), (c, d)): (&(Value, Value), &(Value, Value))| {
                    self.values_agree(a, c) && self.values_agree(b, d)
                };
                due.len() == done.len() && due.iter().zip(done).all(pairs)
            }
            (Other(due), Other(done)) => due.ends_with(" object") && done.ends_with(" object"),
            _ => due == done,
        }
    }

    /// What agrees is given as the expected answer has it, so that only the rest differs.
    pub fn contrast<'c>(
        &self,
        calls: &'c [Call<'c>],
        expected: &[u8],
        actual: &[u8],
    ) -> Vec<Contrast<'c>> {
        let [due, done] =
            [expected, actual].map(|text| answer::by_call(answer::parse_output(text), calls));
        let contrast = |((call, due), done): ((&'c Call<'c>, Vec<Entry>), Vec<Entry>)| {
            let gives = |all: &[Entry]| {
                all.iter().any(|it| matches!(&it.event, Event::Returns(it) if *it != Value::None))
            };
            // Printing in place of returning has to be seen.
            let prints_for_result =
                gives(&due) && done.iter().any(|it| it.event == Event::Returns(Value::None));
            let counts = |own: &Entry| match own.event {
                Event::Prints(_) => {
                    prints_for_result || due.iter().any(|it| matches!(it.event, Event::Prints(_)))
                }
                Event::Leaves(at, _) => {
                    due.iter().any(|it| matches!(it.event, Event::Leaves(due, _) if due == at))
                }
                _ => true,
            };
            let as_due = |own: Entry| {
                due.iter().find(|due| self.entry_agrees(due, &own)).cloned().unwrap_or(own)
            };
            let done = done.into_iter().filter(counts).map(as_due).collect();
            Contrast { call, due, done }
        };
        calls.iter().zip(due).zip(done).map(contrast).collect()
    }
}

impl Contrast<'_> {
    pub fn differs(&self) -> bool {
        self.due != self.done
    }

    pub fn ends_script(&self) -> bool {
        let is_assignment = self.call.statement.target.is_some();
        self.done.iter().any(|it| it.event == Event::Stops || is_assignment && it.event.is_result())
    }

    /// Whether the call raises where it should not at all.
    pub fn crashes(&self) -> bool {
        let raises = |all: &[Entry]| all.iter().any(|it| matches!(it.event, Event::Raises(_)));
        raises(&self.done) && !raises(&self.due)
    }
}
