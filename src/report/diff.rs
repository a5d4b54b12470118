//! The difference between two outputs, bounded in size and ready for any format.

use std::borrow::Cow;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::visible::{BLANK, Excerpt, Line, NO_OUTPUT, Unit, units};
use crate::result::Report;
use crate::text::{count, unix_line_ends};

/// Past it, `similar` settles for a coarser alignment.
const DEADLINE: Duration = Duration::from_millis(500);
/// Only this much after the first difference is aligned; no more could be shown.
const LINES_ALIGNED: usize = 1000;
const UNITS_ALIGNED: usize = 400;
const CONTEXT: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compare {
    Exact,
    Lines,
    /// As `Lines`, and the last empty line may be missing too.
    Paragraphs,
    /// As `Lines`, of literals. Their blanks are ours, or stand within quotes.
    Values,
    Tokens,
}

impl Compare {
    pub fn of(report: &Report) -> Self {
        match report.program.as_ref().map(|program| program.compare.as_str()) {
            Some("exact") => Self::Exact,
            Some("tokens" | "numbers") => Self::Tokens,
            _ if report.assignment == "plates" => Self::Paragraphs,
            _ => Self::Lines,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Options {
    pub compare: Compare,
    /// Whether the actual output went on after the bytes given.
    pub actual_is_cut: bool,
    pub rows: usize,
    /// In columns; at least 28 are used.
    pub width: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Row {
    Same {
        expected: Line,
        actual: Line,
    },
    Changed {
        expected: Line,
        actual: Line,
    },
    Missing(Line),
    Extra(Line),
    /// Says what was left out.
    Gap(Line),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Diff {
    pub rows: Vec<Row>,
    /// What a reader needs to know besides, a sentence each.
    pub remarks: Vec<String>,
}

impl Diff {
    pub fn new(expected: &[u8], actual: &[u8], options: Options) -> Self {
        let (expected, actual) = forgive(expected, actual, options);
        let differ = Differ {
            options,
            ascii_expected: expected.is_ascii(),
            deadline: Instant::now() + DEADLINE,
        };
        let rows = match options.compare {
            Compare::Tokens if !actual.is_empty() => differ.by_tokens(&expected, &actual),
            _ => differ.by_lines(&expected, &actual),
        };
        let mut diff = Self { rows, remarks: Vec::new() };
        if options.compare == Compare::Tokens && expected.trim_ascii() == actual.trim_ascii() {
            diff.rows.clear();
        }
        diff.name_silence(expected.is_empty(), actual.is_empty() && !options.actual_is_cut);
        diff.remark(options);
        diff
    }

    pub fn differs(&self) -> bool {
        !self.rows.is_empty()
    }

    /// Sets "no output" against the other side's first line.
    fn name_silence(&mut self, none_expected: bool, none_written: bool) {
        let Some(first) = self.rows.first_mut() else { return };
        let silence = Line::remark(NO_OUTPUT);
        match first {
            Row::Missing(line) if none_written => {
                *first = Row::Changed { expected: line.clone(), actual: silence };
            }
            Row::Extra(line) if none_expected => {
                *first = Row::Changed { expected: silence, actual: line.clone() };
            }
            _ => {}
        }
    }

    fn remark(&mut self, options: Options) {
        let remark = match (self.differs(), options.actual_is_cut) {
            (false, false) => Some("The output is as expected."),
            (false, true) => Some("The output is right as far as it was kept; the rest was cut."),
            (true, true) => Some("The program wrote more than was kept."),
            (true, false) => None,
        };
        self.remarks.extend(remark.map(String::from));
        if self.differs() && options.compare == Compare::Tokens {
            self.remarks.push("White space is ignored: this is the first wrong token.".into());
        }
        let shows_blank = self.rows.iter().any(|row| match row {
            Row::Same { expected, actual } | Row::Changed { expected, actual } => {
                expected.shows_blank() || actual.shows_blank()
            }
            Row::Missing(line) | Row::Extra(line) | Row::Gap(line) => line.shows_blank(),
        });
        if shows_blank {
            self.remarks.push(format!("Each {BLANK} stands for a blank."));
        }
    }
}

/// Rewrites both outputs so that what the comparison forgives no longer differs.
fn forgive<'a>(
    expected: &'a [u8],
    actual: &'a [u8],
    options: Options,
) -> (Cow<'a, [u8]>, Cow<'a, [u8]>) {
    if options.compare == Compare::Exact {
        return (expected.into(), actual.into());
    }
    let end_last_line = |text: &mut Cow<[u8]>| {
        if text.last().is_some_and(|&last| last != b'\n') {
            text.to_mut().push(b'\n');
        }
    };
    let mut expected = unix_line_ends(expected);
    end_last_line(&mut expected);
    if options.actual_is_cut {
        // The cut may have fallen inside a CRLF.
        return (expected, unix_line_ends(actual.strip_suffix(b"\r").unwrap_or(actual)));
    }
    let mut actual = unix_line_ends(actual);
    // The newline that is left out may be all of an empty last line.
    let optional = if options.compare == Compare::Paragraphs { &b"\n\n"[..] } else { b"\n" };
    if expected.strip_prefix(&*actual).is_some_and(|rest| optional.starts_with(rest)) {
        return (expected.clone(), expected);
    }
    end_last_line(&mut actual);
    let last_empty_line_is_left_out = expected.ends_with(b"\n\n")
        && (!actual.ends_with(b"\n\n") || expected[..expected.len() - 1] == *actual);
    if options.compare == Compare::Paragraphs && last_empty_line_is_left_out {
        expected.to_mut().pop();
    }
    (expected, actual)
}

fn common_prefix<T: PartialEq>(left: &[T], right: &[T]) -> usize {
    left.iter().zip(right).take_while(|(left, right)| left == right).count()
}

fn line_start(text: &[u8], at: usize) -> usize {
    text[..at].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1)
}

/// Each with its newline, if it has one.
fn whole_lines(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

fn line_units(line: &[u8], is_cut: bool) -> Vec<Unit> {
    match line.strip_suffix(b"\n") {
        Some(content) => units(content),
        None if is_cut => units(line),
        None => units(line).into_iter().chain([Unit::MissingNewline]).collect(),
    }
}

fn tokens(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    let pieces = text.split(u8::is_ascii_whitespace).map(move |piece| {
        let range = start..start + piece.len();
        start = range.end + 1;
        range
    });
    pieces.filter(|range| !range.is_empty())
}

/// The indices of an expected and an actual line that share a row.
type Pair = (Option<usize>, Option<usize>);

struct Differ {
    options: Options,
    ascii_expected: bool,
    deadline: Instant,
}

impl Differ {
    fn by_lines(&self, expected: &[u8], actual: &[u8]) -> Vec<Row> {
        let agreed = common_prefix(expected, actual);
        if agreed == actual.len() && (self.options.actual_is_cut || agreed == expected.len()) {
            return Vec::new();
        }
        let start = line_start(expected, agreed);
        let lines_before = whole_lines(&expected[..start]).count();
        let hidden = if lines_before > CONTEXT + 1 { lines_before - CONTEXT } else { 0 };
        let mut rows = Vec::new();
        if hidden > 0 {
            rows.push(equal_gap(hidden));
        }
        for (index, line) in whole_lines(&expected[..start]).enumerate().skip(hidden) {
            let line = self.unmarked(index + 1, line, false);
            rows.push(Row::Same { expected: line.clone(), actual: line });
        }

        let old: Vec<_> = whole_lines(&expected[start..]).take(LINES_ALIGNED).collect();
        let mut new: Vec<_> = whole_lines(&actual[start..]).take(LINES_ALIGNED).collect();
        let is_partial = |line: &&[u8]| self.options.actual_is_cut && !line.ends_with(b"\n");
        if new.len() > 1 && new.last().is_some_and(is_partial) {
            new.pop();
        }
        let old_goes_on = whole_lines(&expected[start..]).nth(LINES_ALIGNED).is_some();
        let new_goes_on = whole_lines(&actual[start..]).nth(LINES_ALIGNED).is_some();
        let mut pairs = self.align(&old, &new, agreed - start);
        // A line is not missing or extra just because the other side was not read to its end.
        while pairs.len() > 1
            && pairs.last().is_some_and(|pair| match pair {
                (_, None) => new_goes_on || self.options.actual_is_cut,
                (None, _) => old_goes_on,
                _ => false,
            })
        {
            pairs.pop();
        }

        let is_same = |pair: &&Pair| matches!(**pair, (Some(o), Some(n)) if old[o] == new[n]);
        let number = |index: usize| lines_before + index + 1;
        let is_cut = self.options.actual_is_cut;
        let row = |pair: &Pair| match *pair {
            (Some(o), Some(n)) if old[o] == new[n] => Some(Row::Same {
                expected: self.unmarked(number(o), old[o], false),
                actual: self.unmarked(number(n), new[n], is_cut),
            }),
            (Some(o), Some(n)) => Some(self.changed((number(o), old[o]), (number(n), new[n]))),
            (Some(o), None) => Some(Row::Missing(self.unmarked(number(o), old[o], false))),
            (None, Some(n)) => Some(Row::Extra(self.unmarked(number(n), new[n], is_cut))),
            (None, None) => None,
        };
        let limit = self.options.rows.max(rows.len() + 1);
        let mut rest = pairs.as_slice();
        while !rest.is_empty() && rows.len() < limit {
            let same = rest.iter().take_while(is_same).count();
            let shown_after = usize::from(same < rest.len());
            rows.extend(row(&rest[0]));
            if same > 2 + shown_after {
                let hidden = same - 1 - shown_after;
                rows.push(equal_gap(hidden));
                rest = &rest[hidden..];
            }
            rest = &rest[1..];
        }

        if !rest.is_empty() || old_goes_on || new_goes_on {
            if matches!(rows.last(), Some(Row::Gap(_))) {
                rows.pop();
            }
            let lengths = format!(
                "{} expected, {}{} written",
                count(whole_lines(expected).count(), "line"),
                if is_cut { "at least " } else { "" },
                whole_lines(actual).count(),
            );
            rows.push(Row::Gap(Line::remark(format!("… in all, {lengths}"))));
        }
        rows
    }

    /// The first lines differ, after `agreed` equal bytes.
    fn align(&self, old: &[&[u8]], new: &[&[u8]], agreed: usize) -> Vec<Pair> {
        // Shown alone as extra or missing, such a line would be clipped before the difference.
        let paired = usize::from(
            agreed > 0 && {
                let shared = line_units(&old.first().unwrap_or(&&[][..])[..agreed], true);
                !self.excerpt(&shared, &[], 0).fits(self.options.width / 2)
            },
        );
        let mut pairs = vec![(Some(0), Some(0)); paired];
        let (old, new) = (&old[paired..], &new[paired..]);
        for step in capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(self.deadline)) {
            let (_, mut olds, mut news) = step.as_tag_tuple();
            for _ in 0..olds.len().max(news.len()) {
                pairs.push((olds.next().map(|o| o + paired), news.next().map(|n| n + paired)));
            }
        }
        pairs
    }

    fn excerpt<'a>(&self, units: &'a [Unit], changed: &'a [bool], focus: usize) -> Excerpt<'a> {
        let marks_blanks = self.options.compare != Compare::Values;
        Excerpt { units, changed, focus, ascii_expected: self.ascii_expected, marks_blanks }
    }

    fn unmarked(&self, number: usize, line: &[u8], is_cut: bool) -> Line {
        self.excerpt(&line_units(line, is_cut), &[], 0).line(number, self.options.width)
    }

    fn changed(&self, expected: (usize, &[u8]), actual: (usize, &[u8])) -> Row {
        let is_partial = self.options.actual_is_cut && !actual.1.ends_with(b"\n");
        let (old, new) = (line_units(expected.1, false), line_units(actual.1, is_partial));
        let focus = common_prefix(&old, &new);
        let compared = if is_partial { old.len().min(new.len()) } else { old.len() };
        let (old_marks, new_marks) = self.marks(&old[..compared], &new, focus);
        let mut old = self.excerpt(&old, &old_marks, focus);
        let mut new = self.excerpt(&new, &new_marks, focus);
        let width = self.options.width;
        if old.fits(width) && new.fits(width) {
            (old.focus, new.focus) = (0, 0);
        }
        Row::Changed { expected: old.line(expected.0, width), actual: new.line(actual.0, width) }
    }

    /// Which units changed on each side, given that the first `prefix` did not.
    fn marks(&self, old: &[Unit], new: &[Unit], prefix: usize) -> (Vec<bool>, Vec<bool>) {
        let ends = old[prefix..].iter().rev().zip(new[prefix..].iter().rev());
        let suffix = ends.take_while(|(old, new)| old == new).count();
        let middle = |units: &[Unit]| prefix..(units.len() - suffix).min(prefix + UNITS_ALIGNED);
        let (old, new) = (&old[middle(old)], &new[middle(new)]);
        let all_changed = |units: &[Unit]| [vec![false; prefix], vec![true; units.len()]].concat();
        let (mut old_marks, mut new_marks) = (all_changed(old), all_changed(new));
        let equal: Vec<_> =
            capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(self.deadline))
                .into_iter()
                .filter(|step| step.tag() == DiffTag::Equal)
                .collect();
        // Letters that unrelated lines share by chance would only scatter the marks.
        let shared: usize = equal.iter().map(|step| step.old_range().len()).sum();
        if 2 * shared >= old.len().max(new.len()) {
            for step in equal {
                old_marks[prefix..][step.old_range()].fill(false);
                new_marks[prefix..][step.new_range()].fill(false);
            }
        }
        (old_marks, new_marks)
    }

    /// Lines need not correspond here, so only the first wrong token is shown.
    fn by_tokens(&self, expected: &[u8], actual: &[u8]) -> Vec<Row> {
        let is_cut = self.options.actual_is_cut;
        let (mut olds, mut news) = (tokens(expected), tokens(actual));
        let row = loop {
            match (olds.next(), news.next()) {
                (Some(old), Some(new)) => {
                    let agreed = common_prefix(&expected[old.clone()], &actual[new.clone()]);
                    let may_go_on = is_cut && new.end == actual.len();
                    if agreed < new.len() || (agreed < old.len() && !may_go_on) {
                        break Row::Changed {
                            expected: self.token_line(expected, old, agreed),
                            actual: self.token_line(actual, new, agreed),
                        };
                    }
                }
                (Some(old), None) if !is_cut => {
                    break Row::Missing(self.token_line(expected, old, 0));
                }
                (None, Some(new)) => break Row::Extra(self.token_line(actual, new, 0)),
                (_, None) => return Vec::new(),
            }
        };
        vec![row]
    }

    fn token_line(&self, text: &[u8], token: Range<usize>, agreed: usize) -> Line {
        let start = line_start(text, token.start);
        let line = line_units(whole_lines(&text[start..]).next().unwrap_or_default(), true);
        let focus = common_prefix(&line, &units(&text[start..token.start + agreed]));
        let mut changed = vec![false; focus];
        changed.resize(units(&text[start..token.end]).len(), true);
        let mut excerpt = self.excerpt(&line, &changed, focus);
        if excerpt.fits(self.options.width) {
            excerpt.focus = 0;
        }
        excerpt.line(whole_lines(&text[..start]).count() + 1, self.options.width)
    }
}

fn equal_gap(lines: usize) -> Row {
    Row::Gap(Line::remark(format!("… {}", count(lines, "equal line"))))
}

#[cfg(test)]
mod tests;
