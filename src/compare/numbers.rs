//! The numbers in an output, and when two of them agree.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::bytes::Regex;

pub static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(?i-u)[-+]?(?:(?:\d+(?:\.\d+)?|\B\.\d+)(?:e[-+]?\d+)?|\b(?:inf|infinity|nan)\b)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Meeting either suffices.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tolerance {
    pub absolute: f64,
    /// As a share of the right number.
    pub relative: f64,
}

impl Tolerance {
    pub fn either(error: f64) -> Self {
        Self { absolute: error, relative: error }
    }

    /// Without any tolerance, digits are compared, so integers may be of any length.
    pub fn accepts(self, right: &str, given: &str) -> bool {
        let (Ok(a), Ok(b)) = (right.parse::<f64>(), given.parse::<f64>()) else { return false };
        if a.is_nan() || b.is_nan() {
            return a.is_nan() && b.is_nan();
        }
        let allowed = self.absolute.max(self.relative * a.abs());
        if allowed > 0.0 && a.is_finite() && b.is_finite() {
            // The margin is for an error that is the tolerance itself, as decimals have it.
            return (a - b).abs() <= allowed * (1.0 + 1e-9);
        }
        a == b && digits(right) == digits(given)
    }
}

/// Whether two decimals may be one value, worked out in another order or in single precision: they have
/// the same places, and differ by one in the last, or by a millionth.
pub fn are_rounded_alike(right: &str, given: &str) -> bool {
    let error = Tolerance { absolute: 0.1f64.powi(places(right) as i32) * 1.001, relative: 1e-6 };
    let is_plain = |number: &str| !number.contains(['e', 'E', '+']);
    right == given
        || places(right) > 0
            && places(right) == places(given)
            && is_plain(right)
            && is_plain(given)
            && error.accepts(right, given)
}

fn digits(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or(number);
    mantissa.replace(|c: char| !c.is_ascii_digit(), "").trim_matches('0').into()
}

/// How many decimals it is written with.
pub fn places(number: &str) -> usize {
    let decimals = number.split_once('.').map_or("", |(_, decimals)| decimals);
    decimals.bytes().take_while(u8::is_ascii_digit).count()
}

pub fn numbers(text: &[u8]) -> impl Iterator<Item = &str> {
    NUMBER.find_iter(text).filter_map(|found| str::from_utf8(found.as_bytes()).ok())
}

/// The text with the same digit in place of every number.
pub fn around_numbers(text: &[u8]) -> Cow<'_, [u8]> {
    NUMBER.replace_all(text, b"0")
}
