//! Fields for lists, with the order and the bounds that all samples keep.

use std::collections::HashSet;
use std::hash::Hash;

use super::super::order::order;
use super::lines::FIELD;
use super::sequence::Place;
use super::shape::{Part, Taken};
use super::{Breadth, Writer, joined, texts, values};

/// How many neighbours have to be in order for that to be no chance.
const IN_ORDER: usize = 6;
/// How many repeats chance would have brought, for their lack to be meant.
const MISSED_REPEATS: f64 = 4.0;

/// The adjective, with a blank after it.
pub fn order_kept(lists: &[Vec<&str>]) -> &'static str {
    let steps = Vec::from_iter(
        lists.iter().flat_map(|it| it.windows(2)).map(|pair| order(pair[0], pair[1])),
    );
    match steps.iter().filter(|it| it.is_ne()).count() >= IN_ORDER {
        true if steps.iter().all(|it| it.is_le()) => "sorted ",
        true if steps.iter().all(|it| it.is_ge()) => "descending ",
        _ => "",
    }
}

/// Among at least so many `neighbours`.
fn has_no_repeat<T: Eq + Hash>(lists: &[Vec<T>], neighbours: usize) -> bool {
    lists.iter().all(|it| HashSet::<&T>::from_iter(it).len() == it.len())
        && lists.iter().map(|it| it.len().saturating_sub(1)).sum::<usize>() >= neighbours
}

/// A repeat among single values finds many faults, so only strong evidence rules it out.
fn are_distinct(lists: &[Vec<&str>]) -> bool {
    let missed = |list: &Vec<&str>| {
        let ((low, high), _) = values::numbers(list)?;
        Some((list.len() * (list.len() - 1) / 2) as f64 / (high - low + 1) as f64)
    };
    has_no_repeat(lists, 0) && lists.iter().filter_map(missed).sum::<f64>() >= MISSED_REPEATS
}

/// The adjectives for square grids, each with a blank after it.
fn matrix_shape(grids: &[&Taken]) -> String {
    let (mut diagonal, mut pairs) = (Vec::new(), Vec::new());
    for Taken { records, .. } in grids {
        if records.iter().any(|row| row.len() != records.len()) {
            return String::new();
        }
        for (at, row) in records.iter().enumerate() {
            diagonal.push(row[at].text);
            pairs.extend((0..at).map(|column| (row[column].text, records[column][at].text)));
        }
    }
    let is_varied = pairs.iter().any(|it| it.0 != pairs[0].0);
    let is_symmetric = pairs.len() >= IN_ORDER && pairs.iter().all(|it| it.0 == it.1);
    let is_hollow = diagonal.len() >= IN_ORDER && diagonal.iter().all(|it| *it == "0");
    let kept = [(is_symmetric, "symmetric "), (is_hollow, "hollow ")];
    kept.iter().filter(|it| it.0 && is_varied).map(|it| it.1).collect()
}

impl Writer<'_> {
    /// `width` names the number of values in a record, and `size` the length of its words or lines.
    pub(super) fn list(
        &mut self,
        count: &str,
        (width, size): (Option<String>, Option<String>),
        places: &[Place],
        at: usize,
    ) -> String {
        let by_sample = &places[at].by_sample;
        let records = Vec::from_iter(by_sample.iter().flat_map(|it| it.records.iter().copied()));
        let inner = by_sample.iter().flat_map(|it| it.records.iter().rev().skip(1));
        let ends =
            Vec::from_iter(inner.filter_map(|record| record.last()).map(|token| token.ends_line));
        let is_lines = matches!(places[at].part, Part::Lines(_));
        let joiner = if is_lines || 2 * ends.iter().filter(|&&ends| ends).count() > ends.len() {
            "lines"
        } else {
            "words"
        };
        let (all, columns) =
            (texts(&records, None), records.iter().map(|it| it.len()).max().unwrap_or(1));
        let lists = |column| Vec::from_iter(by_sample.iter().map(|it| texts(&it.records, column)));
        let starts_with_word = records.iter().all(|it| values::numbers(&[it[0].text]).is_none());
        let is_grid = width.is_some();
        let row = match (width, size) {
            (Some(width), _) => {
                format!("{{{width} words {}}}", self.values(&["x", "y", "z"], &all, "A cell"))
            }
            (_, Some(size)) if columns == 1 => format!("{{{}}}", self.letters(&size, &all)),
            (_, size) if is_lines || columns > 1 && starts_with_word && joiner == "lines" => {
                return format!("{count} lines {}", self.line(&records, size));
            }
            _ if columns > 1 => {
                let peers =
                    Vec::from_iter((0..columns).map(|column| texts(&records, Some(column))));
                let field = |column| {
                    format!("{{{}}}", self.cell(&lists(Some(column)), &peers, &places[..at]))
                };
                Vec::from_iter((0..columns).map(field)).join(" ")
            }
            _ if joiner == "lines" && FIELD.find_iter(&all.concat()).count() > all.len() => {
                return format!("{count} lines {}", self.line(&records, None));
            }
            _ => {
                self.has_free_text |= joiner == "words" && starts_with_word;
                return format!("{count} {joiner} {}", self.item(&lists(None), places, at));
            }
        };
        let name = self.name(&["row"]);
        let is_narrow = columns > 1 && (self.breadth)(&name) < Breadth::Any;
        let shape = if is_narrow && is_grid { matrix_shape(by_sample) } else { String::new() };
        let order = if is_narrow && !starts_with_word && shape.is_empty() {
            order_kept(&lists(Some(0)))
        } else {
            ""
        };
        let rows = Vec::from_iter(
            by_sample.iter().map(|it| Vec::from_iter(it.records.iter().map(|it| joined(it)))),
        );
        let keyed = match is_narrow && !is_grid {
            // The first column may be a number or a name that tells the records apart.
            true if has_no_repeat(&lists(Some(0)), 2 * IN_ORDER) => "keyed ",
            true if has_no_repeat(&rows, IN_ORDER) => "distinct ",
            _ => "",
        };
        format!(
            "{count} {joiner} {keyed}{order}{shape}{}",
            self.add(name, row.into(), "One record of the list.")
        )
    }

    /// The item of a list of single values, with its adjectives.
    fn item(&mut self, lists: &[Vec<&str>], places: &[Place], at: usize) -> String {
        let is_twin = |it: &&Place| {
            std::mem::discriminant(it.part) == std::mem::discriminant(places[at].part)
        };
        let all_of = |it: &Place<'_>| {
            Vec::from_iter(
                it.by_sample.iter().flat_map(|it| texts(&it.records, None)).map(String::from),
            )
        };
        let peers = Vec::from_iter(places.iter().filter(is_twin).map(all_of));
        let peers =
            Vec::from_iter(peers.iter().map(|it| Vec::from_iter(it.iter().map(String::as_str))));
        let name = self.cell(lists, &peers, &places[..at]);
        match (self.breadth)(&name) {
            Breadth::Any => name,
            _ => format!(
                "{}{}{name}",
                if are_distinct(lists) { "distinct " } else { "" },
                order_kept(lists)
            ),
        }
    }

    /// Values that name one of so many things, as the nodes of a graph do, stay within that number.
    fn cell(&mut self, lists: &[Vec<&str>], peers: &[Vec<&str>], earlier: &[Place]) -> String {
        let own = lists.concat();
        let (seen, wanted) = (values::pooled(&own, lists.len(), peers), &["x", "y", "z"]);
        let most = Vec::from_iter(lists.iter().map(|it| values::numbers(it).map(|it| it.0.1)));
        let least = values::numbers(&seen)
            .filter(|it| it.1 == 0)
            .map(|it| it.0.0)
            .filter(|it| (0..=1).contains(it));
        let bound = |place: &Place| {
            let (counts, least) = (place.integers()?, least?);
            let slack = Vec::from_iter(
                counts
                    .iter()
                    .zip(&most)
                    .filter_map(|(count, most)| Some(count - 1 + least - (*most)?)),
            );
            let is_kept = slack.len() > 1
                && slack.iter().all(|&it| it >= 0)
                && 2 * slack.iter().filter(|&&it| it <= 1).count() >= slack.len();
            (is_kept && most.iter().flatten().any(|&it| it > 2))
                .then(|| format!("{least}..{}{}", place.name, if least == 0 { "-1" } else { "" }))
        };
        match earlier.iter().find_map(bound).filter(|_| (self.breadth)("") < Breadth::Any) {
            Some(range) => {
                let name = self.name(wanted);
                self.add(name, range.into(), "Every sample stays within this bound.")
            }
            None => self.values(wanted, &seen, "An item"),
        }
    }
}
