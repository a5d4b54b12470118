//! Finds the simplest sequence of counts, lists, grids and sentinels that all samples fit.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

const MAX_STEPS: usize = 20_000;
const MAX_PARTS: usize = 14;
/// For one of them to stand out, and for the search to stay quick.
const ENOUGH_SAMPLES: std::ops::RangeInclusive<usize> = 6..=20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Token<'a> {
    pub text: &'a str,
    pub ends_line: bool,
}

pub fn tokens(sample: &str) -> Vec<Token<'_>> {
    let of_line = |line| {
        let words = Vec::from_iter(str::split_whitespace(line));
        let last = words.len();
        (1..).zip(words).map(move |(place, text)| Token { text, ends_line: place == last })
    };
    sample.lines().flat_map(of_line).collect()
}

/// A length that follows from an earlier single value, named by its place among the parts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Length {
    Fixed(usize),
    Of { part: usize, times: usize, plus: isize },
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Single,
    /// One whole line that has a structure of its own.
    Line,
    /// So many records of so many values.
    Counted(Length, Length),
    /// Records of this width, up to a token that is not part of them.
    Until(String, usize),
    /// Records of this width, to the end.
    Rest(usize),
    /// Whole lines of any length: so many, or all that are left.
    Lines(Option<Length>),
    /// So many times these parts.
    Repeated(Length, Vec<Part>),
}

/// What a part took from one sample: records of tokens, or for a repeated part, what its parts took.
#[derive(Debug, Clone, Default)]
pub struct Taken<'a> {
    pub records: Vec<&'a [Token<'a>]>,
    pub rounds: Vec<Vec<Taken<'a>>>,
}

impl Length {
    const fn of(part: usize) -> Self {
        Self::Of { part, times: 1, plus: 0 }
    }

    fn value(self, earlier: &[Taken]) -> Option<usize> {
        match self {
            Self::Fixed(length) => Some(length),
            Self::Of { part, times, plus } => earlier[part].records[0][0]
                .text
                .parse::<usize>()
                .ok()?
                .checked_mul(times)?
                .checked_add_signed(plus),
        }
    }
}

/// What each part takes from the start of `rest`, which is left at what follows.
pub fn read<'a>(parts: &[Part], rest: &mut &'a [Token<'a>]) -> Option<Vec<Taken<'a>>> {
    let mut all: Vec<Taken> = Vec::new();
    for part in parts {
        let mut taken = Taken::default();
        let mut take = |rest: &mut &'a [Token<'a>], width: usize| {
            rest.split_off(..width).map(|record| taken.records.push(record))
        };
        match part {
            Part::Single => take(rest, 1)?,
            Part::Line => take(rest, rest.iter().position(|token| token.ends_line)? + 1)?,
            Part::Counted(count, width) => {
                let width = width.value(&all).filter(|&width| width > 0)?;
                (0..count.value(&all)?).try_for_each(|_| take(rest, width))?;
            }
            Part::Until(end, width) => {
                while rest.first()?.text != end {
                    take(rest, *width)?;
                }
                rest.split_off(..1)?;
            }
            Part::Rest(width) => {
                (0..rest.len().div_ceil(*width)).try_for_each(|_| take(rest, *width))?
            }
            Part::Lines(count) => {
                let left = rest.iter().filter(|token| token.ends_line).count();
                for _ in 0..count.map_or(Some(left), |count| count.value(&all))? {
                    take(rest, rest.iter().position(|token| token.ends_line)? + 1)?;
                }
            }
            Part::Repeated(count, body) => {
                taken.rounds =
                    (0..count.value(&all)?).map(|_| read(body, rest)).collect::<Option<_>>()?;
            }
        }
        all.push(taken);
    }
    Some(all)
}

fn is_likely_end(text: &str, samples: usize) -> bool {
    samples > 2 || ["0", "-1"].contains(&text) || text.parse::<f64>().is_err()
}

/// The line that ends every sample after other lines, such as `quit`.
pub fn closing_line<'t, 'a>(samples: &'t [Vec<Token<'a>>]) -> Option<&'t [Token<'a>]> {
    let last = |sample: &'t Vec<Token<'a>>| {
        let before = sample.split_last()?.1.iter().rposition(|token| token.ends_line)?;
        Some(&sample[before + 1..])
    };
    let line = last(samples.first().filter(|_| samples.len() > 1)?)?;
    let is_shared = samples.iter().all(|sample| last(sample) == Some(line));
    (is_shared && is_likely_end(&super::joined(line), samples.len())).then_some(line)
}

/// What could come next, each with how much it assumes.
fn continuations(parts: &[Part], samples: &[Vec<Token>]) -> Vec<(usize, Part)> {
    use Length::Fixed;
    use Part::{Counted, Single};
    let singles = Vec::from_iter((0..parts.len()).rev().filter(|&at| parts[at] == Single).take(4));
    let mut next = vec![(10, Single), (12, Part::Line), (95, Part::Lines(None))];
    next.extend((1..=4).map(|width| (75 + 4 * width, Part::Rest(width))));
    let last = |sample: &Vec<Token>| sample.last().map(|token| token.text.to_owned());
    let is_shared = |end: &String| samples.iter().all(|it| last(it).as_ref() == Some(end));
    let is_usual = |end: &String| is_likely_end(end, samples.len());
    if let Some(end) = samples.first().and_then(last).filter(is_shared).filter(is_usual) {
        next.extend((1..=3).map(|width| (40 + 4 * width, Part::Until(end.clone(), width))));
    }
    for &part in &singles {
        let count = Length::of(part);
        next.extend((1..=6).map(|width| (10 + 2 * width, Counted(count, Fixed(width)))));
        next.extend(
            singles
                .iter()
                .map(|&other| (13 + usize::from(other < part), Counted(count, Length::of(other)))),
        );
        for (times, plus) in [(1, -1), (1, 1), (2, 0)] {
            next.extend((1..=3).map(|width| {
                (26 + width, Counted(Length::Of { part, times, plus }, Fixed(width)))
            }));
        }
        next.push((45, Part::Lines(Some(count))));
        let [first, second] = [0, 1].map(Length::of);
        let bodies = [
            vec![Single, Counted(first, Fixed(1))],
            vec![Single, Counted(first, Fixed(2))],
            vec![Single, Counted(first, first)],
            vec![Single, Single, Counted(first, Fixed(1))],
            vec![Single, Single, Counted(first, second)],
            vec![Single, Single, Counted(second, Fixed(2))],
        ];
        next.extend(bodies.map(|body| (20 + 4 * body.len(), Part::Repeated(count, body))));
    }
    next
}

/// How badly the last part sits on the sample's lines, and in its kinds of values.
fn awkwardness(part: &Part, taken: &Taken) -> usize {
    let is_number = |token: &Token| token.text.parse::<f64>().is_ok();
    let ends_line = |record: &&[Token]| record.last().is_some_and(|token| token.ends_line);
    let records = &taken.records;
    let is_cut = *part != Part::Single
        && !matches!(part, Part::Until(..))
        && records.last().is_some_and(|it| !ends_line(it));
    let is_uneven = records.iter().rev().skip(1).any(ends_line) && !records.iter().all(ends_line);
    let is_split =
        records.iter().any(|record| record.iter().rev().skip(1).any(|token| token.ends_line));
    let is_mixed = !matches!(part, Part::Lines(_) | Part::Line)
        && records
            .iter()
            .any(|record| record.iter().zip(records[0]).any(|(a, b)| is_number(a) != is_number(b)));
    let is_run_on = records.len() > 1 && records[0].len() > 1 && !ends_line(&records[0]);
    [(is_cut, 25), (is_uneven, 30), (is_split, 25), (is_mixed, 45), (is_run_on, 12)]
        .iter()
        .map(|&(is, cost)| if is { cost } else { 0 })
        .sum()
}

/// Whether the last part is a single value that differs between samples both in kind and in place.
fn is_adrift(parts: &[Part], samples: &[Vec<Token>]) -> bool {
    let looks = |sample: &Vec<Token>| {
        let token = read(parts, &mut &sample[..])?.pop()?.records[0][0];
        Some((token.text.parse::<f64>().is_ok(), token.ends_line))
    };
    let singles = samples.iter().filter(|_| parts.last() == Some(&Part::Single));
    let all = Vec::from_iter(singles.filter_map(looks));
    all.iter().any(|it| it.0 != all[0].0) && all.iter().any(|it| it.1 != all[0].1)
}

fn starts_line(parts: &[Part], samples: &[Vec<Token>]) -> bool {
    samples.iter().all(|sample| {
        let mut rest = &sample[..];
        read(parts, &mut rest).is_some()
            && sample[..sample.len() - rest.len()].last().is_none_or(|it| it.ends_line)
    })
}

/// Whether some part takes whatever is left.
pub fn is_shapeless(parts: &[Part]) -> bool {
    parts.iter().any(|it| matches!(it, Part::Lines(None) | Part::Rest(_)))
}

/// One mistyped sample must not hide the shape of all the others. Returns which one that is.
pub fn find_for_most(samples: &[Vec<Token>]) -> (Vec<Part>, Option<usize>) {
    let (cost, parts) = find(samples);
    let is_shapeless = parts.iter().any(|it| matches!(it, Part::Lines(_) | Part::Rest(_)));
    let without = |odd: usize| {
        let (cost, parts) = find(&[&samples[..odd], &samples[odd + 1..]].concat());
        (cost, parts, Some(odd))
    };
    let suspects =
        (0..samples.len()).filter(|_| is_shapeless && ENOUGH_SAMPLES.contains(&samples.len()));
    let best = suspects.map(without).min().filter(|it| 2 * it.0 < cost);
    best.map_or((parts, None), |(_, parts, odd)| (parts, odd))
}

/// With how much it assumes.
fn find(samples: &[Vec<Token>]) -> (usize, Vec<Part>) {
    let mut open = BinaryHeap::from([Reverse((0, Vec::new(), false))]);
    let mut structured = HashMap::new();
    let has_closing_line = closing_line(samples).is_some();
    for _ in 0..MAX_STEPS {
        let Some(Reverse((cost, parts, is_complete))) = open.pop() else { break };
        if is_complete {
            return (cost, parts);
        }
        for (price, part) in
            continuations(&parts, samples).into_iter().filter(|_| parts.len() < MAX_PARTS)
        {
            let longer = [&parts[..], std::slice::from_ref(&part)].concat();
            let is_of_lines = matches!(part, Part::Line | Part::Lines(_));
            let fit = |sample: &'_ Vec<Token>| {
                let mut rest = &sample[..];
                let taken = read(&longer, &mut rest)?.pop()?;
                Some((
                    awkwardness(&part, &taken),
                    rest.is_empty(),
                    taken.records.len() + taken.rounds.len(),
                    Vec::from_iter(
                        taken.records.iter().filter(|_| is_of_lines).map(|it| super::joined(it)),
                    ),
                ))
            };
            let Some(fits) = samples.iter().map(fit).collect::<Option<Vec<_>>>() else { continue };
            let lines = Vec::from_iter(fits.iter().flat_map(|it| &it.3).map(String::as_str));
            let is_structured = !(has_closing_line && part == Part::Lines(None))
                && lines.iter().any(|line| line.contains(' '))
                && *structured.entry(lines.join("\n")).or_insert_with(|| {
                    super::structure::find(&lines).is_some_and(|it| it.is_open_ended())
                });
            // The words of such a line are no values of their own.
            let price = if is_structured && part != Part::Line { price / 2 } else { price };
            // A list that is never longer than one is as likely a single value.
            if part == Part::Single
                || part == Part::Line && is_structured && starts_line(&parts, samples)
                || fits.iter().any(|it| it.2 > usize::from(!matches!(part, Part::Lines(None))))
            {
                let awkward = fits.iter().map(|it| it.0).sum::<usize>() / samples.len().max(1);
                let awkward = awkward + 45 * usize::from(is_adrift(&longer, samples));
                open.push(Reverse((cost + price + awkward, longer, fits.iter().all(|it| it.1))));
            }
        }
    }
    (usize::MAX, vec![Part::Lines(None)])
}
