//! The order of a list's items.

use std::cmp::Ordering;

use super::{Description, Entry, List};

/// A stretch of an item. A number counts units of the eighteenth place.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Stretch {
    Number(i128),
    Text(String),
}

/// Word by word, and numbers by their value.
pub fn order(one: &str, other: &str) -> Ordering {
    let by_value = |(a, b): (&str, &str)| match (a.parse::<i128>(), b.parse::<i128>()) {
        (Ok(a), Ok(b)) => a.cmp(&b),
        _ => {
            let decimal = |word: &str| word.parse::<f64>().ok().filter(|it| it.is_finite());
            decimal(a).zip(decimal(b)).map_or(a.cmp(b), |(a, b)| a.total_cmp(&b))
        }
    };
    let pairs = one.split_whitespace().zip(other.split_whitespace());
    let words = |text: &str| text.split_whitespace().count();
    pairs.map(by_value).find(|it| it.is_ne()).unwrap_or_else(|| words(one).cmp(&words(other)))
}

impl Description {
    /// What the description calls a number goes by its value, wherever in an item it stands.
    pub(super) fn sort(&self, list: &List, items: &mut [String]) {
        let is_number = |word: &str| word.parse::<f64>().is_ok_and(f64::is_finite);
        if items.iter().all(|item| item.split_whitespace().all(is_number)) {
            items.sort_by(|a, b| order(a, b));
        } else if let Entry::Text(_) = self.entries[list.item] {
            items.sort();
        } else {
            items.sort_by_cached_key(|item| self.stretches(list.item, item));
        }
        if list.is_descending {
            items.reverse();
        }
    }
}
