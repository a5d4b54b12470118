//! From the values seen in one place to an entry for them.

use std::collections::BTreeSet;

use toml::Value;

use super::super::tree::spell;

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

/// The ends as text. A count is never negative.
pub fn range(seen: &[&str], breadth: Breadth, is_count: bool) -> Option<[String; 2]> {
    let (ends, places) = numbers(seen)?;
    let (low, high) = widen(ends, 10i128.pow(places), breadth);
    Some([if is_count { low.max(0) } else { low }, high].map(|end| spell(end, places)))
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
    if let Some([low, high]) = range(seen, breadth, false) {
        return format!("{low}..{high}").into();
    }
    let words = BTreeSet::from_iter(seen);
    let is_keyword = |word: &&&str| !word.contains(['/', '.']);
    if words.len() <= 6
        && seen.len() >= 3 * words.len()
        && words.iter().all(is_keyword)
        && breadth < Breadth::Any
    {
        return Value::from(Vec::from_iter(words.into_iter().map(|word| literal(word))));
    }
    let lengths = seen.iter().map(|text| text.chars().count() as i128);
    let (shortest, longest) = (lengths.clone().min().unwrap_or(1), lengths.max().unwrap_or(1));
    let times = match widen((shortest, longest), 1, breadth) {
        _ if breadth == Breadth::Any || longest > 1000 => "+".into(),
        _ if longest == 1 => String::new(),
        _ if shortest == longest && seen.len() > 3 => format!("{{{longest}}}"),
        // A buffer for this many characters must hold the end of the string too.
        (low, high) => format!("{{{},{}}}", low.min(shortest), (high - 1).max(longest)),
    };
    format!("/{}{times}/", class(seen)).into()
}
