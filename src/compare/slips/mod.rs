//! Ways in which an output can be right but for its form, and the comparison that forgives them.

mod admission;
mod fit;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::calls::Laxity;
use super::numbers::{NUMBER, around_numbers, numbers, places};
use super::{Compare, Comparison, tokens};
use crate::text::{self, quote};
pub use admission::Example;
pub use fit::fit;

#[derive(Debug, Clone, PartialEq)]
pub enum Slip {
    /// Under the exact comparison: CRLF, or no last newline.
    LineEnds,
    /// Blanks that end a line.
    TrailingBlanks,
    /// Those, and empty lines that end the output.
    TrailingSpace,
    /// Any blanks, and any empty lines.
    SpaceInLines,
    /// Line breaks too.
    Space,
    Case,
    /// All that is no letter and no part of a number.
    Punctuation,
    Separator {
        right: String,
        given: String,
    },
    /// What matches is removed from both outputs.
    Text {
        /// Examples of what only the program writes, and of what only the answer has.
        extra: Option<String>,
        missing: Option<String>,
        patterns: Vec<String>,
    },
    /// A decimal may be off by `units` of its last place, or of the `place`th if it has more.
    Rounding {
        place: usize,
        units: f64,
    },
    /// Of what a call returns or raises.
    Result(Laxity),
}

impl Slip {
    /// Completes "The output is right but for ...".
    pub fn what(&self) -> String {
        let shown =
            |text: &str| if text.is_empty() { "nothing".into() } else { quote(text.as_bytes()) };
        match self {
            Self::LineEnds => "its line ends".into(),
            Self::TrailingBlanks => "white space at the end of a line".into(),
            Self::TrailingSpace => "white space at the end of a line, or of the output".into(),
            Self::SpaceInLines | Self::Space => "white space".into(),
            Self::Case => "letter case".into(),
            Self::Punctuation => "its punctuation".into(),
            Self::Separator { right, given } => {
                format!("having {} in place of {}", shown(given), shown(right))
            }
            Self::Text { extra, missing, .. } => match (extra.as_deref(), missing.as_deref()) {
                (Some(own), Some(due)) => {
                    format!("having {} in place of {}", shown(own), shown(due))
                }
                (Some(own), None) => format!("extra text such as {}", shown(own)),
                (None, due) => format!("missing text such as {}", shown(due.unwrap_or_default())),
            },
            Self::Rounding { .. } => "the last digits of a rounded number".into(),
            Self::Result(laxity) => laxity.what().into(),
        }
    }

    /// Slips of one kind exclude each other.
    pub fn is_of_kind(&self, other: &Self) -> bool {
        let kind = |slip: &Self| match slip {
            Self::Case => 0,
            Self::Text { .. } => 1,
            Self::Rounding { .. } => 2,
            Self::Result(laxity) => 4 + *laxity as usize,
            _ => 3,
        };
        kind(self) == kind(other)
    }
}

/// A comparison, made kinder by some slips.
#[derive(Debug, Clone)]
pub struct Lenient {
    strict: Comparison,
    slips: Vec<Slip>,
    /// With all the slips that are settings.
    comparison: Comparison,
}

/// A number, or a word.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"(?:{})|\p{{Alphabetic}}+", NUMBER.as_str())).expect("a fixed pattern")
});

impl Lenient {
    pub fn new(strict: &Comparison) -> Self {
        Self { strict: strict.clone(), slips: Vec::new(), comparison: strict.clone() }
    }

    /// None if its patterns are too large to compile.
    pub fn and(&self, slip: &Slip) -> Option<Self> {
        let mut comparison = self.comparison.clone();
        match slip {
            Slip::Case => comparison.ignore_case = true,
            Slip::Result(laxity) => comparison.calls.get_or_insert_default().push(*laxity),
            Slip::LineEnds => comparison.mode = comparison.mode.max(Compare::Lines),
            Slip::Space => comparison.mode = comparison.mode.max(Compare::Tokens),
            Slip::Text { patterns, .. } => {
                let all = [comparison.ignored(), patterns].concat();
                comparison = comparison.ignoring(&all).ok()?;
            }
            _ => {}
        }
        let slips = [&self.slips[..], std::slice::from_ref(slip)].concat();
        Some(Self { strict: self.strict.clone(), slips, comparison })
    }

    pub fn equal(&self, expected: &[u8], actual: &[u8]) -> bool {
        if self.comparison.is_of_calls() {
            return self.comparison.equal(expected, actual);
        }
        self.comparison.agree_by(expected, actual, &|a, b| self.texts_agree(a, b))
    }

    fn texts_agree(&self, expected: &[u8], actual: &[u8]) -> bool {
        let mut forms = self.comparison.erased(expected).zip(self.comparison.erased(actual));
        forms.any(|(expected, actual)| {
            let expected = self.respelt(&expected, &actual);
            let (expected, actual) = (self.tidied(&expected), self.tidied(&actual));
            self.comparison.equal_as_is(&expected, &actual) || self.rounds_to(&expected, &actual)
        })
    }

    /// The output without the extra text, for a checker to judge.
    pub fn without_text<'t>(&self, output: &'t [u8]) -> Option<Cow<'t, [u8]>> {
        let has_text = self.slips.iter().any(|slip| matches!(slip, Slip::Text { .. }));
        self.comparison.erased(output).nth(1).filter(|erased| has_text && **erased != *output)
    }

    /// With the program's separator, except where `actual` has the right one.
    fn respelt<'t>(&self, expected: &'t [u8], actual: &[u8]) -> Cow<'t, [u8]> {
        let pair = self.slips.iter().find_map(|slip| match slip {
            Slip::Separator { right, given } => Some((right, given)),
            _ => None,
        });
        let (Some((right, given)), Ok(text)) = (pair, str::from_utf8(expected)) else {
            return expected.into();
        };
        // Signs that end a line end the last one too.
        let ends_line = right.ends_with('\n') && given.ends_with('\n') && !right.trim().is_empty();
        let body = if ends_line { text } else { text.trim_end_matches('\n') };
        let actual = text::unix_line_ends(actual);
        let mut respelt = Vec::new();
        for (index, piece) in body.split(right).enumerate() {
            let rest = actual.get(respelt.len()..).unwrap_or_default();
            let has = |text: &str| rest.starts_with(text.as_bytes());
            let is_kept = has(right) && !(has(given) && given.len() > right.len());
            respelt.extend(
                if index == 0 {
                    ""
                } else if is_kept {
                    right
                } else {
                    given
                }
                .bytes(),
            );
            respelt.extend(piece.bytes());
        }
        respelt.extend(text[body.len()..].bytes());
        respelt.into()
    }

    fn tidied<'t>(&self, text: &'t [u8]) -> Cow<'t, [u8]> {
        let rewritten = |words: fn(&[u8]) -> Vec<&[u8]>| {
            let lines = text::lines(text).map(words).filter(|words| !words.is_empty());
            Vec::from_iter(lines.map(|words| words.join(&b' '))).join(&b'\n')
        };
        let tidied = self.slips.iter().find_map(|slip| match slip {
            Slip::TrailingBlanks => {
                let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
                Some(Vec::from_iter(lines).join(&b'\n'))
            }
            Slip::TrailingSpace => {
                let lines = text::lines(text.trim_ascii_end()).map(<[u8]>::trim_ascii_end);
                Some(Vec::from_iter(lines).join(&b'\n'))
            }
            Slip::SpaceInLines => Some(rewritten(|line| tokens(line).collect())),
            Slip::Punctuation => {
                Some(rewritten(|line| WORD.find_iter(line).map(|it| it.as_bytes()).collect()))
            }
            _ => None,
        });
        tidied.map_or(text.into(), Cow::Owned)
    }

    fn rounding(&self) -> Option<(usize, f64)> {
        self.slips.iter().find_map(|slip| match *slip {
            Slip::Rounding { place, units } => Some((place, units)),
            _ => None,
        })
    }

    fn rounds_to(&self, expected: &[u8], actual: &[u8]) -> bool {
        let Some((place, units)) = self.rounding() else { return false };
        let is_near = |(right, given): (&str, &str)| {
            let allowed = match places(right).min(place) {
                0 => 0.0,
                place => units * 0.1f64.powi(place as i32),
            };
            super::Tolerance { absolute: allowed, ..Default::default() }.accepts(right, given)
        };
        self.comparison.equal_as_is(&around_numbers(expected), &around_numbers(actual))
            && numbers(expected).zip(numbers(actual)).all(is_near)
    }
}
