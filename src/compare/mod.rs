//! When an output counts as the expected one.

pub mod calls;
mod numbers;
pub mod parts;
pub mod slips;

use std::borrow::Cow;

use anyhow::{Context, Result};
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use crate::text;
pub use numbers::Tolerance;
use numbers::{are_rounded_alike, around_numbers, numbers, places};

/// Each forgives more than the one before it.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    clap::ValueEnum,
    Serialize,
    Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum Compare {
    /// Byte for byte
    Exact,
    /// CRLF equals LF, and the last newline may be missing
    #[default]
    Lines,
    /// Differences in white space are ignored
    Tokens,
    /// Only the numbers in the output count
    Numbers,
}

impl Compare {
    pub fn name(self) -> &'static str {
        ["exact", "lines", "tokens", "numbers"][self as usize]
    }

    /// Under `Lines`, up to `optional_newlines` of the last newlines may be missing.
    pub fn equal(self, expected: &[u8], actual: &[u8], optional_newlines: usize) -> bool {
        match self {
            _ if expected == actual => true,
            Self::Exact => false,
            Self::Tokens => tokens(expected).eq(tokens(actual)),
            Self::Numbers => agree(expected, actual, Tolerance::default()),
            Self::Lines => {
                let (expected, actual) =
                    (text::unix_line_ends(expected), text::unix_line_ends(actual));
                let missing = expected.strip_prefix(&*actual);
                missing.is_some_and(|rest| {
                    rest.len() <= optional_newlines && rest.iter().all(|&byte| byte == b'\n')
                })
            }
        }
    }
}

/// A mode, and what is forgiven beyond it.
#[derive(Debug, Clone)]
pub struct Comparison {
    pub mode: Compare,
    pub tolerance: Option<Tolerance>,
    /// Whether a decimal may be off in its last place.
    pub rounding: bool,
    pub ignore_case: bool,
    /// For answers to scripts, with what is forgiven in them. The rest then bears on what calls print.
    calls: Option<Vec<calls::Laxity>>,
    ignored: Vec<String>,
    /// Of what is ignored: with the lines that hold nothing else, and without.
    erasers: Vec<Regex>,
    optional_newlines: usize,
}

impl Comparison {
    pub fn new(mode: Compare, optional_newlines: usize) -> Self {
        let (ignored, erasers) = (Vec::new(), Vec::new());
        Self {
            mode,
            tolerance: None,
            rounding: false,
            ignore_case: false,
            calls: None,
            ignored,
            erasers,
            optional_newlines,
        }
    }

    /// What matches one of these regular expressions is removed from both outputs.
    pub fn ignoring(mut self, patterns: &[String]) -> Result<Self> {
        for pattern in patterns {
            Regex::new(pattern)
                .with_context(|| format!("`{pattern}` in `ignore` is no regular expression"))?;
        }
        let any = Vec::from_iter(patterns.iter().map(|one| format!("(?:{one})"))).join("|");
        let forms = [format!(r"(?mR)^(?:{any})+\r?\n|{any}"), format!("(?mR){any}")];
        let forms = forms.iter().filter(|_| !patterns.is_empty());
        self.erasers = forms.map(|form| Regex::new(form)).collect::<Result<_, _>>()?;
        Ok(Self { ignored: patterns.into(), ..self })
    }

    pub fn of_calls(self, is_of_calls: bool) -> Self {
        Self { calls: is_of_calls.then(Vec::new), ..self }
    }

    pub fn is_of_calls(&self) -> bool {
        self.calls.is_some()
    }

    pub fn ignored(&self) -> &[String] {
        &self.ignored
    }

    /// Whether an output much longer than the answer can be right.
    pub fn allows_padding(&self) -> bool {
        self.mode > Compare::Lines || !self.ignored.is_empty() || self.is_of_calls()
    }

    pub fn equal(&self, expected: &[u8], actual: &[u8]) -> bool {
        if self.is_of_calls() {
            self.answers_agree(expected, actual)
        } else {
            self.agree_by(expected, actual, &|a, b| self.texts_agree(a, b))
        }
    }

    fn texts_agree(&self, expected: &[u8], actual: &[u8]) -> bool {
        let mut forms = self.erased(expected).zip(self.erased(actual));
        forms.any(|(expected, actual)| self.equal_as_is(&expected, &actual))
    }

    /// The text as it is, and then in each way without what is ignored.
    fn erased<'t>(&self, text: &'t [u8]) -> impl Iterator<Item = Cow<'t, [u8]>> {
        let erased = self.erasers.iter().map(|eraser| eraser.replace_all(text, b""));
        [Cow::Borrowed(text)].into_iter().chain(erased)
    }

    fn equal_as_is(&self, expected: &[u8], actual: &[u8]) -> bool {
        let [expected, actual] = [expected, actual].map(|text| match str::from_utf8(text) {
            _ if !self.ignore_case => Cow::Borrowed(text),
            Ok(text) => text.to_lowercase().into_bytes().into(),
            Err(_) => text.to_ascii_lowercase().into(),
        });
        let equal = |a: &[u8], b: &[u8]| self.mode.equal(a, b, self.optional_newlines);
        let are_near = || {
            self.tolerance.is_some_and(|tolerance| agree(&expected, &actual, tolerance))
                || self.rounding
                    && numbers(&expected).count() == numbers(&actual).count()
                    && numbers(&expected)
                        .zip(numbers(&actual))
                        .all(|(a, b)| are_rounded_alike(a, b))
        };
        equal(&expected, &actual)
            || are_near() && equal(&around_numbers(&expected), &around_numbers(&actual))
    }
}

fn agree(expected: &[u8], actual: &[u8], tolerance: Tolerance) -> bool {
    let mut given = numbers(actual);
    let agrees = |right: &str, given: &str| {
        // A count is never nearly right.
        let is_count = places(right) == 0 && !right.contains(['e', 'E']);
        let is_whole = given.parse::<f64>().is_ok_and(|it| it.fract() == 0.0);
        if is_count && is_whole { Tolerance::default() } else { tolerance }.accepts(right, given)
    };
    numbers(expected).all(|right| given.next().is_some_and(|it| agrees(right, it)))
        && given.next().is_none()
}

fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty())
}

#[cfg(test)]
mod tests {
    use super::Compare::*;
    use super::{Comparison, Tolerance};

    #[test]
    fn numbers_agree_by_value_and_within_the_tolerance() {
        let exact = Comparison::new(Numbers, 1);
        let tolerant =
            Comparison { tolerance: Some(Tolerance::either(1e-6)), ..Comparison::new(Lines, 1) };
        for (expected, actual, accepted_by) in [
            ("5\n", "The sum is 5.\n", [true, false]),
            ("x 0.5\n", "x 5e-1\n", [true, true]),
            ("0.3333333\n", "0.333333\n", [false, true]),
            ("1000000000.0\n", "1000000500\n", [false, true]),
            ("1000000000\n", "1000000000.5\n", [false, true]),
            ("1000000000\n", "1000000500\n", [false, false]),
            ("1000000000\n", "1000000001.0\n", [false, false]),
            ("9007199254740993\n", "9007199254740992\n", [false, false]),
            ("0.00\n", "-0.0\n", [true, true]),
            ("1.0\n", "1.00001\n", [false, false]),
            ("1 2\n", "1\n", [false, false]),
            ("inf\n", "1e308\n", [false, false]),
            ("inf\n", "-inf\n", [false, false]),
            ("1\n", "nan\n", [false, false]),
            ("nan\n", "NaN\n", [true, true]),
        ] {
            let verdicts =
                [&exact, &tolerant].map(|it| it.equal(expected.as_bytes(), actual.as_bytes()));
            assert_eq!(verdicts, accepted_by, "{actual}");
        }
    }

    #[test]
    fn rounding_forgives_the_last_place_and_no_other_form() {
        let comparison = Comparison { rounding: true, ..Comparison::new(Lines, 1) };
        for (expected, actual, is_right) in [
            ("4.8 kg", "4.7 kg", true),
            ("0.00", "-0.00", true),
            ("20000000.25", "20000002.00", true),
            ("4.8", "4.6", false),
            ("4.8", "4.80", false),
            ("5.0", "5", false),
            ("48", "47", false),
            ("4.8 kg", "4.7 g", false),
        ] {
            assert_eq!(
                comparison.equal(expected.as_bytes(), actual.as_bytes()),
                is_right,
                "{actual}"
            );
        }
    }

    #[test]
    fn an_ignored_banner_takes_its_line_with_it() {
        let patterns = ["Welcome.*".into(), "Number: ?".into()];
        let comparison = Comparison::new(Lines, 1).ignoring(&patterns).unwrap();
        assert!(comparison.equal(b"4\n", b"Welcome!\r\nNumber: Number: 4\n"));
        assert!(comparison.equal(b"\n4\n", b"Number: \n4\n"));
        assert!(!comparison.equal(b"4\n", b"Welcome!\nNumber: 5\n"));
    }

    #[test]
    fn each_mode_forgives_what_it_says_and_no_more() {
        for (actual, forgiven_by) in [
            ("a b\nc\n", [true, true, true]),
            ("a b\r\nc", [false, true, true]),
            ("a b \nc\n", [false, false, true]),
            ("a b\nc\n\n", [false, false, true]),
            ("a b\rc\r", [false, false, true]),
            ("a b c\n", [false, false, true]),
            ("ab\nc\n", [false, false, false]),
            ("a b\n", [false, false, false]),
            ("a b\nc\n\0", [false, false, false]),
        ] {
            assert_eq!(
                [Exact, Lines, Tokens].map(|mode| mode.equal(b"a b\nc\n", actual.as_bytes(), 1)),
                forgiven_by,
                "{actual:?}"
            );
        }
        assert!(Lines.equal(b"a\n\n", b"a", 2));
        assert!(!Lines.equal(b"a\n\n", b"a", 1));
    }
}
