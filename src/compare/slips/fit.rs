//! Reads off one output which slips would make it right.

use std::sync::LazyLock;

use regex::bytes::Regex;
use similar::{Algorithm, DiffOp};

use super::super::calls::Laxity;
use super::super::numbers::{NUMBER, around_numbers, numbers, places};
use super::super::{Compare, Comparison};
use super::{Lenient, Slip, WORD};

/// Longer outputs are slow to align, and show nothing that short ones do not.
const LONGEST: usize = 4096;
const MOST_TEXTS: usize = 12;
const MOST_GAPS: usize = 4;

/// The pieces by which two outputs are aligned: each word and sign, or all between two numbers.
static WORDS: LazyLock<Regex> = LazyLock::new(|| either(&WORD, r"\S"));
static LABELS: LazyLock<Regex> =
    LazyLock::new(|| either(&NUMBER, r"[^\s\d-](?:[^\n\d-]*[^\s\d-])?"));

fn either(one: &Regex, other: &str) -> Regex {
    Regex::new(&format!("(?:{})|{other}", one.as_str())).expect("a fixed pattern")
}

/// The smallest sets of slips under which `actual` is right, those that forgive least first.
pub fn fit(strict: &Comparison, expected: &[u8], actual: &[u8]) -> Vec<Vec<Slip>> {
    if let Some([expected, actual]) = strict.first_texts(expected, actual) {
        return if expected == actual { Vec::new() } else { fit(strict, &expected, &actual) };
    }
    let (Ok(right), Ok(given)) = (str::from_utf8(expected), str::from_utf8(actual)) else {
        return Vec::new();
    };
    if right.len().max(given.len()) > LONGEST {
        return Vec::new();
    }
    if strict.is_of_calls() {
        return of_calls(strict, expected, actual);
    }
    let mut spacings = Vec::from_iter((strict.mode == Compare::Exact).then_some(Slip::LineEnds));
    spacings.extend([Slip::TrailingBlanks, Slip::TrailingSpace, Slip::SpaceInLines]);
    spacings.extend(separators(right, given).into_iter().chain([Slip::Space, Slip::Punctuation]));
    let mut all = vec![Lenient::new(strict)];
    // The texts come first, so that each of their patterns is compiled once.
    for kind in
        [texts(right, given, &WORDS), vec![Slip::Case], spacings, roundings(expected, actual)]
    {
        let kinder = kind.iter().flat_map(|slip| all.iter().filter_map(|it| it.and(slip)));
        all.extend(Vec::from_iter(kinder));
    }
    let fitting = |all: &[Lenient], count| {
        let fitting = all.iter().filter(|it| it.slips.len() == count && it.equal(expected, actual));
        Vec::from_iter(fitting.map(|it| it.slips.clone()))
    };
    let found =
        (1..=4).map(|count| fitting(&all, count)).find(|it| !it.is_empty()).unwrap_or_default();
    if found.first().is_some_and(|slips| slips.len() == 1) {
        return found;
    }
    // A label in other words is one slip, whatever else has changed in it.
    let labels = texts(right, given, &LABELS).into_iter().filter_map(|slip| all[0].and(&slip));
    [fitting(&Vec::from_iter(labels), 1), found].concat()
}

fn of_calls(strict: &Comparison, expected: &[u8], actual: &[u8]) -> Vec<Vec<Slip>> {
    let fits = |slips: &Vec<Slip>| {
        let lenient = slips.iter().try_fold(Lenient::new(strict), |it, slip| it.and(slip));
        lenient.is_some_and(|it| it.equal(expected, actual))
    };
    let all = Vec::from(Laxity::ALL.map(Slip::Result));
    let without = |slip: &Slip| Vec::from_iter(all.iter().filter(|it| *it != slip).cloned());
    let needed = Vec::from_iter(all.iter().filter(|slip| !fits(&without(slip))).cloned());
    Vec::from_iter(Some(needed).filter(|it| !it.is_empty() && fits(it)))
}

fn separators(right: &str, given: &str) -> Vec<Slip> {
    let gaps = |text: &str| {
        let text = around_numbers(text.trim_end().as_bytes());
        let mut gaps: Vec<String> = Vec::new();
        for gap in String::from_utf8_lossy(&text).split(char::is_alphanumeric) {
            let is_new = !gap.is_empty() && gaps.iter().all(|known| known != gap);
            gaps.extend((is_new && gaps.len() < MOST_GAPS).then(|| gap.into()));
        }
        gaps
    };
    let own = [gaps(given), vec![String::new()]].concat();
    let pairs = gaps(right)
        .into_iter()
        .flat_map(|right| own.iter().map(move |it| (right.clone(), it.clone())));
    let pairs = pairs.chain([(".".into(), ",".into())]).filter(|(right, given)| right != given);
    pairs.map(|(right, given)| Slip::Separator { right, given }).collect()
}

fn roundings(expected: &[u8], actual: &[u8]) -> Vec<Slip> {
    let most = |text| numbers(text).map(places).max().unwrap_or(0);
    let (right, given) = (most(expected), most(actual));
    let own = [(usize::MAX, 0.5), (usize::MAX, 1.0)].into_iter().filter(|_| right + given > 0);
    let coarser = (0 < given && given < right).then_some((given, 0.5));
    own.chain(coarser).map(|(place, units)| Slip::Rounding { place, units }).collect()
}

/// Prompts, labels and banners: the stretches that only one side has. They are offered without the
/// line breaks around them, and with those.
fn texts(right: &str, given: &str, token: &Regex) -> Vec<Slip> {
    let sides = [given, right].map(|text| {
        // From the end, since an answer follows its prompts, which may hold the same words.
        let mut spans = Vec::from_iter(token.find_iter(text.as_bytes()).map(|it| it.range()));
        spans.reverse();
        (text, Vec::from_iter(spans.iter().map(|it| text[it.clone()].to_lowercase())), spans)
    });
    let changes = similar::capture_diff_slices(Algorithm::Myers, &sides[0].1, &sides[1].1);
    // Each with whether it is missing, and whether it ends a line that holds more.
    let mut pieces: Vec<(&str, bool, bool)> = Vec::new();
    for (is_missing, (text, _, spans)) in [false, true].into_iter().zip(&sides) {
        for change in changes.iter().rev().filter(|it| !matches!(it, DiffOp::Equal { .. })) {
            let own = &spans[if is_missing { change.new_range() } else { change.old_range() }];
            let Some((last, first)) = own.first().zip(own.last()) else { continue };
            let follows = !text[..first.start].rsplit('\n').next().unwrap_or("").trim().is_empty();
            let lines = text[first.start..last.end].lines().enumerate();
            let cut = lines.flat_map(|(at, line)| {
                line.split_inclusive([':', '?']).map(move |it| (at, it.trim()))
            });
            let ends_line = text[last.end..].lines().next().unwrap_or("").trim().is_empty();
            for (line, piece) in cut.filter(|(_, piece)| is_text(piece)) {
                if pieces.iter().all(|known| pattern(known.0) != pattern(piece)) {
                    pieces.push((piece, is_missing, line == 0 && follows && ends_line));
                }
            }
        }
    }
    if !(1..=MOST_TEXTS).contains(&pieces.len()) {
        return Vec::new();
    }
    let [extra, missing] = [false, true]
        .map(|is_missing| pieces.iter().find(|it| it.1 == is_missing).map(|it| it.0.to_owned()));
    // A piece that starts another must not be tried first.
    pieces.sort_by_key(|(piece, ..)| std::cmp::Reverse(piece.len()));
    let slip = |space: &str| {
        let padded = |&(piece, _, is_suffix): &(&str, bool, bool)| {
            let before =
                if is_suffix || space != " " { format!("{space}*") } else { String::new() };
            // What follows a sign or a point at once may be the rest of a number.
            match piece.ends_with(['-', '+', '.']) {
                true => format!("{before}{}(?:{space}+|$)", pattern(piece)),
                false => format!("{before}{}{space}*", pattern(piece)),
            }
        };
        Slip::Text {
            extra: extra.clone(),
            missing: missing.clone(),
            patterns: pieces.iter().map(padded).collect(),
        }
    };
    vec![slip(" "), slip(r"\s")]
}

fn is_text(piece: &str) -> bool {
    let rest = NUMBER.replace_all(piece.as_bytes(), b"");
    String::from_utf8_lossy(&rest).contains(char::is_alphabetic)
        || rest.len() == piece.len() && (piece.len() > 2 || piece.starts_with('>'))
}

/// Matches the text with any numbers in place of its own.
fn pattern(text: &str) -> String {
    static DIGITS: LazyLock<regex::Regex> =
        LazyLock::new(|| regex::Regex::new(r"-?[0-9]+(\.[0-9]+)?").expect("a fixed pattern"));
    Vec::from_iter(DIGITS.split(text).map(regex::escape)).join(r"-?\d+(?:\.\d+)?")
}
