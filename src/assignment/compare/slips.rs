//! Ways in which an output can be right but for its form, each as a comparison that forgives it.

use similar::{DiffOp, TextDiff};

use super::numbers::{Tolerance, numbers};
use super::{Compare, Comparison};
use crate::text::quote;

/// Longer outputs are no minimal ones, and slow to align.
const LONGEST: usize = 4096;
const MOST_TEXTS: usize = 12;

#[derive(Debug, Clone)]
pub struct Slip {
    /// Completes "The output is right but for ...".
    pub what: String,
    /// What would accept it, as lines of a configuration.
    pub keys: Vec<String>,
    pub comparison: Comparison,
}

impl Slip {
    fn and(&self, what: &str, key: String, change: impl FnOnce(&mut Comparison)) -> Self {
        let mut wider = self.clone();
        wider.what += if self.what.is_empty() { "" } else { " and " };
        wider.what += what;
        wider.keys.push(key);
        change(&mut wider.comparison);
        wider
    }

    fn and_mode(&self, what: &str, mode: Compare) -> Self {
        self.and(what, format!("compare = \"{}\"", mode.name()), |wider| wider.mode = mode)
    }

    fn and_ignoring(&self, what: &str, patterns: Vec<String>) -> Option<Self> {
        let all = [self.comparison.ignored(), &patterns].concat();
        let wider = self.comparison.clone().ignoring(&all).ok().filter(|_| !patterns.is_empty())?;
        Some(self.and(what, format!("ignore = {}", toml::Value::from(all)), |own| *own = wider))
    }
}

/// The slips that make `actual` right, those that forgive least first.
pub fn slips(strict: &Comparison, expected: &[u8], actual: &[u8]) -> Vec<Slip> {
    if expected.len().max(actual.len()) > LONGEST {
        return Vec::new();
    }
    let (right, given) = (String::from_utf8_lossy(expected), String::from_utf8_lossy(actual));
    let none = Slip { what: String::new(), keys: Vec::new(), comparison: strict.clone() };
    let any_case =
        none.and("letter case", "ignore-case = true".into(), |wider| wider.ignore_case = true);
    let mut found = vec![none.clone(), any_case];
    let texts = extra_texts(&right.to_lowercase(), &given);
    let with_texts = |slip: &Slip| {
        let what = format!("extra text such as {}", quote(texts.first()?.trim().as_bytes()));
        slip.and_ignoring(&what, texts.iter().map(|text| pattern(text)).collect())
    };
    found.extend(found.iter().filter_map(with_texts).collect::<Vec<_>>());
    let spaced = found.iter().map(|slip| slip.and_mode("white space", Compare::Tokens));
    found.extend(spaced.collect::<Vec<_>>());
    found.splice(
        0..0,
        (strict.mode == Compare::Exact).then(|| none.and_mode("its line ends", Compare::Lines)),
    );
    found.extend(none.and_ignoring("what separates its parts", separators(&right, &given)));
    found.push(none.and_mode("the text around its numbers", Compare::Numbers));
    if let Some(error) = rounding_error(expected, actual) {
        let rounded = |slip: &Slip| {
            slip.and("rounding", format!("tolerance = {error:e}"), |wider| {
                wider.tolerance = Some(Tolerance::either(error));
            })
        };
        found.extend(found.iter().map(rounded).collect::<Vec<_>>());
    }
    found.retain(|slip| {
        !slip.keys.is_empty()
            && slip.comparison.mode >= strict.mode
            && slip.comparison.equal(expected, actual)
    });
    found
}

/// Prompts, labels and banners: the stretches with a letter in them that only `given` has.
fn extra_texts(right_in_lower_case: &str, given: &str) -> Vec<String> {
    let mut texts: Vec<String> = Vec::new();
    let mut rest = given;
    let mut stretches = Vec::new();
    // From the end, since an answer follows its prompts, which may hold the same words.
    for word in right_in_lower_case.split_whitespace().rev() {
        let lower = rest.to_ascii_lowercase();
        let stands_alone = |&(at, _): &(usize, &str)| {
            !lower[..at].ends_with(char::is_alphanumeric)
                && !lower[at + word.len()..].starts_with(char::is_alphanumeric)
        };
        let Some((at, _)) = lower.rmatch_indices(word).find(stands_alone) else { return texts };
        stretches.push(&rest[at + word.len()..]);
        rest = &rest[..at];
    }
    stretches.push(rest);
    let pieces = stretches.iter().rev().flat_map(|stretch| stretch.lines());
    for piece in pieces.flat_map(|line| line.split_inclusive([':', '?'])).map(str::trim) {
        let is_text = piece.contains(char::is_alphabetic) || piece.len() > 2 || piece == ">";
        if is_text && texts.iter().all(|known| pattern(known) != pattern(piece)) {
            texts.push(piece.into());
        }
    }
    if texts.len() > MOST_TEXTS { Vec::new() } else { texts }
}

/// Matches the text with any numbers in place of its own, and the blanks after it.
fn pattern(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let piece = |run: &[char]| match run[0].is_ascii_digit() {
        true => r"\d+".into(),
        false => regex::escape(&String::from_iter(run)),
    };
    let runs = characters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(piece).collect::<String>() + " *"
}

/// A class of the characters in which the two differ, unless a letter or a digit is among them.
fn separators(right: &str, given: &str) -> Vec<String> {
    let sides: [Vec<char>; 2] = [right.trim_end(), given.trim_end()].map(|it| it.chars().collect());
    let diff = TextDiff::from_chars(right.trim_end(), given.trim_end());
    let changes = diff.ops().iter().filter(|change| !matches!(change, DiffOp::Equal { .. }));
    let mut signs: Vec<char> = changes
        .flat_map(|change| [&sides[0][change.old_range()], &sides[1][change.new_range()]].concat())
        .chain([' '])
        .collect();
    signs.sort_unstable();
    signs.dedup();
    let class = format!("[{}]", regex::escape(&String::from_iter(&signs)));
    Vec::from_iter(
        (!signs.iter().any(|sign| sign.is_alphanumeric() || *sign == '-')).then_some(class),
    )
}

/// One unit in the last place of the coarser of two numbers that are spelt differently.
fn rounding_error(expected: &[u8], actual: &[u8]) -> Option<f64> {
    let places = |number: &str| number.split_once('.').map(|(_, decimals)| decimals.len() as i32);
    let pairs = Vec::from_iter(numbers(expected)).into_iter().rev();
    let mut pairs = pairs.zip(Vec::from_iter(numbers(actual)).into_iter().rev());
    let (right, given) = pairs.find(|(right, given)| right != given)?;
    let fewest = places(right).into_iter().chain(places(given)).min()?;
    format!("1e-{}", fewest.clamp(2, 6)).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(expected: &str, actual: &str) -> Option<String> {
        let strict = Comparison::new(Compare::Lines, 1);
        slips(&strict, expected.as_bytes(), actual.as_bytes()).first().map(|it| it.keys.join("; "))
    }

    #[test]
    fn each_slip_names_the_least_that_would_accept_it() {
        for (expected, actual, key) in [
            ("YES\n", "Yes\n", "ignore-case = true"),
            ("1 2\n", "1 2 \n", "compare = \"tokens\""),
            ("7\n", "Enter a number: 7\n", "ignore = [\"Enter a number: *\"]"),
            ("2\n", "Item 1: Item 2: 2\n", r"ignore = ['Item \d+: *']"),
            ("3.14\n", "3.141593\n", "tolerance = 1e-2"),
            ("a ; b ; c\n", "ab ; c\n", "ignore = [\"[ ;]\"]"),
            ("Sum is 4\n", "Total = 4\n", "compare = \"numbers\""),
        ] {
            assert_eq!(keys(expected, actual).as_deref(), Some(key), "{actual}");
        }
    }

    #[test]
    fn a_wrong_answer_is_no_slip() {
        for (expected, actual) in [("7\n", "8\n"), ("2.50\n", "2.00\n"), ("-1\n", "1\n")] {
            assert_eq!(keys(expected, actual), None, "{actual}");
        }
    }
}
