//! Entries for whole lines.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::shape::Token;
use super::{Writer, joined, lists, structure, texts, values};

pub static FIELD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"-?\d+(?:\.\d+)?\b|[^\s(),]+").expect("the pattern is valid"));

impl Writer<'_> {
    fn any_line(&mut self, records: &[&[Token]], size: Option<String>) -> String {
        let lines = Vec::from_iter(records.iter().map(|record| joined(record)));
        if let Some(found) = structure::find(&Vec::from_iter(lines.iter().map(String::as_str))) {
            return self.structured(found, None);
        }
        let words = texts(records, None);
        let order = lists::order_kept(&Vec::from_iter(records.iter().map(|it| texts(&[it], None))));
        self.has_free_text |= values::numbers(&words).is_none();
        let count =
            size.unwrap_or_else(|| self.free_count(records.iter().map(|record| record.len())));
        let (word, name) = (self.values(&["word"], &words, "A word"), self.name(&["line"]));
        self.add(name, format!("{{{count} words {order}{word}}}").into(), "A line of any words.")
    }

    /// Commands by their first word if these repeat, and else any words: `size` of them, if that is given.
    pub(super) fn line(&mut self, records: &[&[Token]], size: Option<String>) -> String {
        let lines = Vec::from_iter(records.iter().map(|record| joined(record)));
        let mut commands: BTreeMap<(&str, String), Vec<Vec<&str>>> = BTreeMap::new();
        for line in &lines {
            let (word, rest) = line.split_at(FIELD.find(line).map_or(0, |word| word.end()));
            let arguments = FIELD.find_iter(rest).map(|found| found.as_str()).collect();
            commands
                .entry((word, FIELD.replace_all(rest, "\0").into()))
                .or_default()
                .push(arguments);
        }
        let words = BTreeSet::from_iter(commands.keys().map(|key| key.0));
        let is_named = |word: &&str| word.starts_with(char::is_alphabetic);
        let has_keywords = words.iter().all(is_named) && commands.len() <= 2 * words.len()
            || words.len() <= 6 && commands.len() == words.len();
        if size.is_some()
            || !has_keywords
            || words.len() > 16
            || 4 * commands.len() > 3 * lines.len()
        {
            return self.any_line(records, size);
        }
        // Commands share their kinds of values, so that what one puts in another can ask for.
        let kind = |text: &str| values::numbers(&[text]).map(|it| it.1 > 0);
        let mut by_kind: BTreeMap<Option<bool>, Vec<&str>> = BTreeMap::new();
        let kind_of = |uses: &[Vec<&str>], at: usize| {
            uses.iter().map(|it| kind(it[at])).reduce(|a, b| a.zip(b).map(|(a, b)| a | b))?
        };
        for uses in commands.values() {
            (0..uses[0].len()).for_each(|at| {
                by_kind.entry(kind_of(uses, at)).or_default().extend(uses.iter().map(|it| it[at]))
            });
        }
        let entry = |(kind, seen): (Option<bool>, Vec<&str>)| {
            (
                kind,
                self.values(
                    if kind.is_some() { &["x", "y"] } else { &["word"] },
                    &seen,
                    "An argument",
                ),
            )
        };
        let fields = BTreeMap::from_iter(by_kind.into_iter().map(entry));
        let mut arms = toml::Table::new();
        for ((word, skeleton), uses) in &commands {
            let mut pieces = skeleton.split('\0').map(values::literal);
            let mut template = values::literal(word) + &pieces.next().unwrap_or_default();
            pieces.enumerate().for_each(|(at, piece)| {
                template += &format!("{{{}}}{piece}", fields[&kind_of(uses, at)])
            });
            let name = if is_named(word) {
                word.to_lowercase().replace('.', "-")
            } else {
                format!("command-{}", arms.len() + 1)
            };
            arms.insert(
                if arms.contains_key(&name) { format!("{name}-{}", arms.len() + 1) } else { name },
                template.into(),
            );
        }
        let name = self.name(&["command"]);
        self.add(name, arms.into(), "The commands that the samples use. Each name is a rule.")
    }
}
