//! From the values seen in one place to an entry for them.

use std::collections::BTreeSet;

use toml::Value;

use super::super::tree::spell;

/// In so many samples.
const SIGN_IS_MEANT: usize = 6;

/// How far a range goes beyond the values seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breadth {
    Seen,
    /// Up to the next round number.
    Round,
    /// Also down to 1, and up to the next power of ten.
    Wide,
    /// Whatever fits in 64 bits.
    Any,
}

fn round_up(value: i128, steps: &[i128]) -> i128 {
    let rounds = (0..30).flat_map(|power| steps.iter().map(move |step| step * 10i128.pow(power)));
    rounds.into_iter().find(|&round| round >= value).unwrap_or(value)
}

fn widen((low, high): (i128, i128), unit: i128, breadth: Breadth) -> (i128, i128) {
    let steps: &[i128] = match breadth {
        Breadth::Seen => return (low, high),
        Breadth::Any => return (i64::MIN.into(), i64::MAX.into()),
        Breadth::Round => &[1, 2, 5],
        Breadth::Wide => &[1],
    };
    // Values that all lie between two round numbers, as years do, are taken to stay there.
    let floor = 10i128.pow(low.max(1).ilog10());
    let top = if high <= 0 { high } else { round_up(high, steps).min(u64::MAX.into()).max(high) };
    match low {
        ..0 if breadth == Breadth::Wide => {
            let far = round_up(high.max(-low), steps).min(i64::MAX.into());
            (-far, far)
        }
        ..0 => (-round_up(-low, steps).min(i64::MAX.into()), top),
        0 => (0, top),
        _ if breadth == Breadth::Wide && high >= 3 * low && low < 100 * unit => {
            (unit.min(low), top)
        }
        _ if floor >= 10 * unit => {
            (floor, if top == 10 * floor && high < top { top - 1 } else { top })
        }
        _ => (low, top),
    }
}

/// The ends in units of the last place, and the places; none unless all are numbers.
pub fn numbers(seen: &[&str]) -> Option<((i128, i128), u32)> {
    let places =
        seen.iter().map(|text| text.split_once('.').map_or(0, |it| it.1.len() as u32)).max()?;
    // Many leading zeros make a code or a string of bits.
    let is_padded = |text: &&&str| {
        text.starts_with('0') && text.as_bytes().get(1).is_some_and(u8::is_ascii_digit)
    };
    if 4 * seen.iter().filter(is_padded).count() > seen.len() {
        return None;
    }
    let value = |text: &&str| {
        let (whole, decimals) = text.split_once('.').unwrap_or((text, ""));
        let digits: i64 = format!("{whole}{decimals}").parse().ok().filter(|_| places <= 18)?;
        Some(i128::from(digits) * 10i128.pow(places - decimals.len() as u32))
    };
    let values: Vec<i128> = seen.iter().map(value).collect::<Option<_>>()?;
    let ends = (*values.iter().min()?, *values.iter().max()?);
    Some((ends, places)).filter(|_| ends.1.max(-ends.0) <= i64::MAX.into())
}

/// That of the least number.
pub fn sign(seen: &[&str]) -> Option<i128> {
    numbers(seen).map(|((low, _), _)| low.signum())
}

/// The ends as text.
pub fn range(seen: &[&str], breadth: Breadth) -> Option<[String; 2]> {
    let (ends, places) = numbers(seen)?;
    let (low, high) = widen(ends, 10i128.pow(places), breadth);
    Some([low, high].map(|end| spell(end, places)))
}

/// Programs size their arrays by the statement's bound on a count. That is likely the next round
/// number, or one that the reference holds.
pub fn count_range(seen: &[&str], breadth: Breadth, constants: &[i128]) -> Option<[String; 2]> {
    let (ends, _) = numbers(seen)?;
    let (low, high) = widen(ends, 1, breadth);
    let held = constants.iter().copied().filter(|&it| it >= ends.1).map(|it| (it - 1).max(ends.1));
    let most = held.chain([round_up(ends.1, &[1, 2, 5])]).min().filter(|_| breadth < Breadth::Any);
    Some([low.max(0), most.map_or(high, |most| most.min(high))].map(|end| end.to_string()))
}

/// Whether chance could account for how two places' numbers differ.
pub fn are_alike(one: &[&str], other: &[&str]) -> bool {
    let span = |seen: &[&str]| {
        numbers(seen).map(|((low, high), places)| {
            ([low, high].map(|end| end as f64 / 10f64.powi(places as i32)), places > 0)
        })
    };
    let Some((([a, b], is_decimal), ([c, d], is_other_decimal))) = span(one).zip(span(other))
    else {
        return false;
    };
    let (reach, other_reach) = (b.max(-a).max(1.0), d.max(-c).max(1.0));
    let negative = one.iter().chain(other).filter(|it| it.starts_with('-')).count() as f64;
    let unsigned = if a >= 0.0 {
        one.len()
    } else if c >= 0.0 {
        other.len()
    } else {
        0
    };
    let by_chance = (1.0 - negative / (one.len() + other.len()) as f64).powi(unsigned as i32);
    is_decimal == is_other_decimal
        && a <= d
        && c <= b
        && reach.max(other_reach) <= 10.0 * reach.min(other_reach)
        && by_chance > 0.1
}

/// The values of one place in so many samples, with those of the places that are like it. A sign
/// that many samples keep stays, as that of a radius among coordinates.
pub fn pooled<'a>(own: &[&'a str], samples: usize, peers: &[Vec<&'a str>]) -> Vec<&'a str> {
    let least = sign(own).filter(|_| samples >= SIGN_IS_MEANT);
    let alike = peers.iter().filter(|peer| **peer != own && are_alike(own, peer));
    own.iter().chain(alike.flatten().filter(|it| sign(&[it]) >= least)).copied().collect()
}

/// No wider than the samples, and with a leading zero where they have one.
pub fn as_seen(seen: &[&str]) -> Value {
    let values = || seen.iter().flat_map(|it| it.parse::<u8>());
    let is_padded = seen.iter().all(|it| it.len() == 2) && values().count() == seen.len();
    match (values().min(), values().max()) {
        (Some(low @ ..10), Some(high @ ..10)) if is_padded => format!("0{{{low}..{high}}}").into(),
        (Some(low @ ..10), Some(high)) if is_padded => {
            vec![format!("0{{{low}..9}}"), format!("10..{high}")].into()
        }
        _ => entry(seen, Breadth::Seen),
    }
}

pub fn class(seen: &[&str]) -> String {
    let characters = BTreeSet::from_iter(seen.iter().flat_map(|text| text.chars()));
    let is_tiny = characters.len() <= 3 && seen.concat().len() >= 12;
    let ranges = [('a', 'z'), ('A', 'Z'), ('0', '9')];
    let ranges = ranges
        .into_iter()
        .filter(|(from, to)| !is_tiny && characters.range(from..=to).next().is_some());
    let others = characters.iter().filter(|c| is_tiny || !c.is_ascii_alphanumeric());
    let others = regex::escape(&String::from_iter(others));
    format!("[{}{others}]", String::from_iter(ranges.flat_map(|(from, to)| [from, '-', to])))
}

pub fn literal(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

pub fn entry(seen: &[&str], breadth: Breadth) -> Value {
    if let Some([low, high]) = range(seen, breadth) {
        return format!("{low}..{high}").into();
    }
    let words = BTreeSet::from_iter(seen);
    let is_keyword = |word: &&&str| !word.contains(['/', '.']);
    if words.len() <= 6
        && (seen.len() >= 3 * words.len() || words.len() == 1 && seen.len() > 1)
        && words.iter().all(is_keyword)
        && breadth < Breadth::Any
    {
        return Value::from(Vec::from_iter(words.into_iter().map(|word| literal(word))));
    }
    let tails = seen.iter().map(|it| it.strip_prefix(|c: char| c.is_ascii_uppercase()));
    let tails: Option<Vec<&str>> = tails
        .map(|it| it.filter(|it| !it.is_empty() && !it.contains(char::is_uppercase)))
        .collect();
    let (capital, seen) = tails.as_ref().map_or(("", seen), |tails| ("[A-Z]", tails));
    let lengths = seen.iter().map(|text| text.chars().count() as i128);
    let (shortest, longest) = (lengths.clone().min().unwrap_or(1), lengths.max().unwrap_or(1));
    let times = match widen((shortest, longest), 1, breadth) {
        _ if breadth == Breadth::Any || longest > 1000 => "+".into(),
        _ if longest == 1 => String::new(),
        _ if shortest == longest && seen.len() > 3 => format!("{{{longest}}}"),
        // A longer word may not fit the buffer that the statement allows.
        (low, _) => format!("{{{},{longest}}}", low.min(shortest)),
    };
    format!("/{capital}{}{times}/", class(seen)).into()
}
