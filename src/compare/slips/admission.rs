//! Whether what a comparison forgives is mere form in this assignment, and so safe to advise.

use std::collections::{BTreeSet, HashMap};

use regex::bytes::Regex;

use super::super::numbers::{NUMBER, around_numbers, numbers};
use super::super::{Compare, tokens};
use super::{Lenient, Slip};

/// Sorted by their numbers, answers that a rounding confuses stand at most this far apart.
const NEIGHBOURS: usize = 8;
const VALUE: &[u8] = b"0";

/// An input and its answer.
pub type Example<'a> = (&'a [u8], &'a [u8]);

impl Lenient {
    pub fn is_admitted(&self, suite: &[Example]) -> bool {
        let answers = BTreeSet::from_iter(suite.iter().map(|(_, answer)| *answer));
        let has = |is_it: fn(&Slip) -> bool| self.slips.iter().any(is_it);
        // Values that are written side by side may look like another answer by chance.
        let joins = self.slips.iter().any(|slip| only_joins_values(slip, &answers));
        // Where answers quote their input, they differ whatever becomes of the sign that matters.
        let blurs_signs =
            has(|it| matches!(it, Slip::Space | Slip::Punctuation | Slip::Separator { .. }));
        let shapes = || BTreeSet::from_iter(suite.iter().map(shape));
        self.slips.iter().all(|slip| spares_the_answers(slip, &answers))
            && (joins || self.keeps_apart(answers.iter().copied()))
            && (!blurs_signs || self.keeps_apart(shapes().iter().map(Vec::as_slice)))
            && !self.lets_an_echo_pass(suite)
    }

    /// The lines of a configuration that accept `actual`, if safe ones do.
    pub fn advice(&self, suite: &[Example], expected: &[u8], actual: &[u8]) -> Vec<String> {
        let patterns = vec![r"[ \t]+$".into()];
        let mut spacings =
            [Slip::LineEnds, Slip::Space, Slip::Text { extra: None, missing: None, patterns }]
                .into_iter();
        let advised = spacings.find_map(|spacing| {
            let settings = self.slips.iter().map(|slip| match slip {
                Slip::Case | Slip::Text { .. } => slip,
                _ => &spacing,
            });
            let advised =
                settings.into_iter().try_fold(Self::new(&self.strict), |it, slip| it.and(slip))?;
            (advised.comparison.equal(expected, actual) && advised.is_admitted(suite))
                .then_some(advised)
        });
        let Some(Self { strict, comparison, .. }) = advised else { return Vec::new() };
        let ignored = toml::Value::from(comparison.ignored().to_vec());
        let keys = [
            (comparison.mode != strict.mode, format!("compare = \"{}\"", comparison.mode.name())),
            (comparison.ignore_case != strict.ignore_case, "ignore-case = true".into()),
            (comparison.ignored() != strict.ignored(), format!("ignore = {ignored}")),
        ];
        keys.into_iter().filter(|(differs, _)| *differs).map(|(_, key)| key).collect()
    }

    /// Whether answers that differ under the strict comparison still do.
    fn keeps_apart<'t>(&self, answers: impl Iterator<Item = &'t [u8]>) -> bool {
        let mut alike: HashMap<Vec<u8>, Vec<&[u8]>> = HashMap::new();
        answers.for_each(|answer| alike.entry(self.outline(answer)).or_default().push(answer));
        alike.into_values().all(|mut answers| {
            let values =
                |text: &&[u8]| Vec::from_iter(numbers(text).map(|it| it.parse().unwrap_or(0.0)));
            let mut valued = Vec::from_iter(answers.drain(..).map(|it| (values(&it), it)));
            valued.sort_by(|a, b| {
                a.0.iter()
                    .zip(&b.0)
                    .map(|(a, b): (&f64, _)| a.total_cmp(b))
                    .find(|it| it.is_ne())
                    .unwrap_or(a.1.cmp(b.1))
            });
            valued.iter().enumerate().all(|(at, (_, one))| {
                valued[at + 1..].iter().take(NEIGHBOURS).all(|(_, other)| {
                    let is_same = self.strict.equal(one, other) || self.strict.equal(other, one);
                    let written = |answer| self.respelt(answer, b"");
                    is_same
                        || !self.equal(one, &written(other)) && !self.equal(other, &written(one))
                })
            })
        })
    }

    /// The same for any two answers that this comparison could confuse.
    fn outline(&self, answer: &[u8]) -> Vec<u8> {
        if self.comparison.is_of_calls() {
            return super::super::calls::outline(answer);
        }
        let erased = self.comparison.erased(answer).last().unwrap_or_default();
        let respelt = self.respelt(&erased, b"");
        let mut text = self.tidied(&respelt).into_owned();
        if self.rounding().is_some() || self.comparison.mode == Compare::Numbers {
            text = around_numbers(&text).into_owned();
        }
        if self.comparison.ignore_case {
            text = String::from_utf8_lossy(&text).to_lowercase().into_bytes();
        }
        match self.comparison.mode {
            Compare::Exact | Compare::Lines => text.trim_ascii_end().into(),
            _ => Vec::from_iter(tokens(&text)).join(&b' '),
        }
    }

    /// Then the form is the very job, as in "write the text in capitals".
    fn lets_an_echo_pass(&self, suite: &[Example]) -> bool {
        [0, 1].into_iter().any(|counts| {
            let passing = |equal: &dyn Fn(&[u8], &[u8]) -> bool| {
                let echo = |input: &[u8]| {
                    input
                        .split_inclusive(|&it| it == b'\n')
                        .skip(counts)
                        .flatten()
                        .copied()
                        .collect::<Vec<_>>()
                };
                suite
                    .iter()
                    .filter(|(input, answer)| !answer.is_empty() && equal(answer, &echo(input)))
                    .count()
            };
            let kindly = passing(&|answer, echo| self.equal(answer, echo));
            2 * kindly > suite.len()
                && kindly > passing(&|answer, echo| self.strict.equal(answer, echo))
        })
    }
}

/// The answer with one value in place of every number, and of every word that it quotes.
fn shape((input, answer): &Example) -> Vec<u8> {
    let quoted = answer.split_inclusive(u8::is_ascii_whitespace).flat_map(|piece| {
        let word = piece.trim_ascii_end();
        let is_quoted = !word.is_empty() && memchr::memmem::find(input, word).is_some();
        [if is_quoted { VALUE } else { word }, &piece[word.len()..]]
    });
    around_numbers(&Vec::from_iter(quoted).concat()).into_owned()
}

/// Whether the slip leaves out a separator, which has a value on either side wherever it stands.
fn only_joins_values(slip: &Slip, answers: &BTreeSet<&[u8]>) -> bool {
    let Slip::Separator { right, given } = slip else { return false };
    let separates = |answer: &&[u8]| {
        let answer = String::from_utf8_lossy(answer);
        !answer.trim().contains(right) || answer.trim().split(right).all(|it| !it.trim().is_empty())
    };
    given.is_empty() && answers.iter().all(separates)
}

/// Text is fixed only if all answers have it or none does, and no slip may touch a number.
fn spares_the_answers(slip: &Slip, answers: &BTreeSet<&[u8]>) -> bool {
    let written = || answers.iter().filter(|answer| !answer.is_empty());
    match slip {
        Slip::Text { patterns, .. } => patterns.iter().all(|pattern| {
            Regex::new(&format!("(?mR){pattern}")).is_ok_and(|text| {
                let keeps_numbers = |it: &[u8]| numbers(&text.replace_all(it, b"")).eq(numbers(it));
                !written().any(|it| text.is_match(it))
                    || written().all(|it| text.is_match(it) && keeps_numbers(it))
            })
        }),
        Slip::Separator { right, given } => {
            let holds =
                |number: &[u8]| number.windows(right.len()).any(|it| it == right.as_bytes());
            (&**right, &**given) == (".", ",")
                || !written().any(|it| NUMBER.find_iter(it).any(|it| holds(it.as_bytes())))
        }
        _ => true,
    }
}
