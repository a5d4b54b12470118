//! Guesses a description from sample inputs.

mod shape;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use toml::Value;

use super::Description;
use super::tree::order;
use crate::assignment::shrink::Shrinker;
use shape::{Length, Part, Taken, Token};
pub use values::Breadth;

static FIELD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"-?\d+(?:\.\d+)?\b|[^\s(),]+").expect("the pattern is valid"));

/// One entry, and why it is what it is.
#[derive(Debug, Clone)]
pub struct Guess {
    pub name: String,
    pub value: Value,
    pub reason: String,
    /// Whether its breadth bears on it.
    pub has_range: bool,
}

/// `start` comes first. `breadth` gives that of each entry, by its name.
pub fn guess(samples: &[&str], breadth: &dyn Fn(&str) -> Breadth) -> Vec<Guess> {
    let tokens = Vec::from_iter(samples.iter().map(|sample| shape::tokens(sample)));
    let parts = shape::find(&tokens);
    let taken = Vec::from_iter(tokens.iter().filter_map(|it| shape::read(&parts, &mut &it[..])));
    let mut writer = Writer { breadth, guesses: Vec::new(), reserved: BTreeSet::new() };
    let start = writer.sequence(&parts, &Vec::from_iter(&taken)) + "\n";
    writer.add("start".into(), start.into(), "The whole input.");
    writer.guesses.rotate_right(1);
    writer.guesses
}

pub fn describe(guesses: &[Guess]) -> Option<Description> {
    Description::new(&Vec::from_iter(guesses.iter().map(|it| (it.name.clone(), it.value.clone()))))
        .ok()
}

/// For an input of unknown format: by the shape that it seems to have, then by lines and words.
pub fn shrink(shrinker: &mut Shrinker) {
    const ANY: &str = r#"
        start = "{0..1e9 lines line}\n"
        line = "{0..1e9 words word}"
        word = ["-9223372036854775808..9223372036854775807", '/[^ \n]+/']"#;
    static BY_WORDS: LazyLock<Option<Description>> =
        LazyLock::new(|| Description::new(&Vec::from_iter(ANY.parse::<toml::Table>().ok()?)).ok());
    let guessed = describe(&guess(&[shrinker.best()], &|_| Breadth::Any));
    guessed.iter().chain(&*BY_WORDS).for_each(|description| description.shrink(shrinker));
}

struct Writer<'a> {
    breadth: &'a dyn Fn(&str) -> Breadth,
    guesses: Vec<Guess>,
    reserved: BTreeSet<String>,
}

fn texts<'a>(records: &[&[Token<'a>]], column: Option<usize>) -> Vec<&'a str> {
    let of = |record: &&[Token<'a>]| {
        Vec::from_iter(column.map_or(*record, |at| &record[at..=at]).iter().map(|it| it.text))
    };
    records.iter().flat_map(of).collect()
}

impl Writer<'_> {
    fn name(&mut self, wanted: &[&str]) -> String {
        let numbered = (2..).map(|number| format!("{}{number}", wanted[0]));
        let mut names = wanted.iter().map(|&name| name.to_owned()).chain(numbered);
        names.find(|name| self.reserved.insert(name.clone())).unwrap_or_default()
    }

    fn add(&mut self, name: String, value: Value, reason: &str) -> String {
        self.guesses.push(Guess {
            name: name.clone(),
            value,
            reason: reason.into(),
            has_range: false,
        });
        name
    }

    fn add_range(&mut self, name: String, value: Value, seen: &[&str], what: &str) -> String {
        let mut sorted = seen.to_vec();
        let reason = if values::numbers(seen).is_some() {
            sorted.sort_by(|a, b| order(a, b));
            format!("{what}; the samples have {} to {}.", sorted[0], sorted[sorted.len() - 1])
        } else {
            format!(
                "{what}; the samples have such as `{}`.",
                seen.first().unwrap_or(&"").chars().take(30).collect::<String>()
            )
        };
        self.guesses.push(Guess { name: name.clone(), value, reason, has_range: true });
        name
    }

    fn values(&mut self, wanted: &[&str], seen: &[&str], what: &str) -> String {
        let name = self.name(wanted);
        let value = values::entry(seen, (self.breadth)(&name));
        self.add_range(name, value, seen, what)
    }

    /// A count that the input does not state.
    fn free_count(&mut self, counts: impl Iterator<Item = usize>) -> String {
        let counts = Vec::from_iter(counts.map(|count| count.to_string()));
        let (name, seen) =
            (self.name(&["length"]), Vec::from_iter(counts.iter().map(String::as_str)));
        let ends = values::range(&seen, (self.breadth)(&name), true).unwrap_or_default();
        self.add_range(
            name,
            ends.join("..").into(),
            &seen,
            "How many there are, which the input does not say",
        )
    }

    /// A template for these parts, given what they took from each sample.
    fn sequence(&mut self, parts: &[Part], taken: &[&Vec<Taken>]) -> String {
        let lengths = parts.iter().flat_map(|part| match part {
            Part::Counted(count, width) => vec![*count, *width],
            Part::Lines(Some(count)) | Part::Repeated(count, _) => vec![*count],
            _ => Vec::new(),
        });
        let counting = Vec::from_iter(
            lengths
                .filter_map(|it| if let Length::Of { part, .. } = it { Some(part) } else { None }),
        );
        let records = |at: usize| {
            Vec::from_iter(taken.iter().flat_map(|sample| sample[at].records.iter().copied()))
        };
        let singles = |at: usize| {
            if parts[at] == Part::Single { texts(&records(at), None) } else { Vec::new() }
        };
        // A word that is as long as a number before it says.
        let measured_by = |at: usize| {
            let fits = |&count: &usize| {
                let mut pairs = singles(count).into_iter().zip(singles(at)).peekable();
                pairs.peek().is_some()
                    && pairs.all(|(count, word)| count.parse() == Ok(word.chars().count()))
            };
            (0..at).rev().find(fits).filter(|_| singles(at).iter().any(|word| word.len() > 2))
        };
        let (mut names, mut template) = (Vec::<String>::new(), String::new());
        for (at, part) in parts.iter().enumerate() {
            let length = |length: Length| match length {
                Length::Fixed(count) => count.to_string(),
                Length::Of { part, times: 1, plus: 0 } => names[part].clone(),
                Length::Of { part, times: 1, plus } => format!("{}{plus:+}", names[part]),
                Length::Of { part, times, .. } => format!("{times}*{}", names[part]),
            };
            let (own, by_sample) =
                (records(at), Vec::from_iter(taken.iter().map(|sample| &sample[at])));
            let counts = || by_sample.iter().map(|it| it.records.len());
            let field = match part {
                Part::Single => match measured_by(at) {
                    Some(count) => {
                        let (letter, class) = (self.name(&["letter"]), values::class(&singles(at)));
                        format!(
                            "{} times {}",
                            names[count],
                            self.add(
                                letter,
                                format!("/{class}/").into(),
                                "One character of a word whose length is given."
                            )
                        )
                    }
                    None => {
                        let is_count = counting.contains(&at)
                            || (at..parts.len()).any(|later| measured_by(later) == Some(at));
                        let earlier = Vec::from_iter((0..at).map(|other| {
                            (&*names[other], singles(other), counting.contains(&other))
                        }));
                        self.single(&singles(at), is_count, &earlier, parts.len() == 2)
                    }
                },
                Part::Counted(count, width) => {
                    let width = matches!(width, Length::Of { .. }).then(|| length(*width));
                    self.list(&length(*count), width, &by_sample)
                }
                Part::Until(..) | Part::Rest(_) => {
                    let count = self.free_count(counts());
                    self.list(&count, None, &by_sample)
                }
                Part::Lines(count) => {
                    let count = count.map(length).unwrap_or_else(|| self.free_count(counts()));
                    format!("{count} lines {}", self.line(&own))
                }
                Part::Repeated(count, body) => {
                    let body = self.sequence(
                        body,
                        &Vec::from_iter(by_sample.iter().flat_map(|it| &it.rounds)),
                    );
                    let name = self.name(&["group"]);
                    format!(
                        "{} lines {}",
                        length(*count),
                        self.add(name, body.into(), "What is repeated.")
                    )
                }
            };
            let ends = Vec::from_iter(
                by_sample.iter().filter_map(|it| Some(it.records.last()?.last()?.ends_line)),
            );
            let gap = if 2 * ends.iter().filter(|&&ends| ends).count() >= ends.len() {
                "\n"
            } else {
                " "
            };
            template += &format!("{{{field}}}{gap}");
            if let Part::Until(end, _) = part {
                template += &format!("{}\n", values::literal(end));
            }
            names.push(field);
        }
        template.trim_end().into()
    }

    /// `earlier` has the single values before it: their names, what they were, and whether they count.
    fn single(
        &mut self,
        seen: &[&str],
        is_count: bool,
        earlier: &[(&str, Vec<&str>, bool)],
        is_pair: bool,
    ) -> String {
        let name = self.name(if is_count {
            &["n", "m", "k"]
        } else {
            &["a", "b", "c", "d", "e", "f", "g", "h"]
        });
        let breadth = (self.breadth)(&name);
        let Some([mut low, mut high]) = values::range(seen, breadth, is_count) else {
            return self.add_range(name, values::entry(seen, breadth), seen, "A word");
        };
        let is_integer = |seen: &[&str]| values::numbers(seen).is_some_and(|it| it.1 == 0);
        let mut what = String::from(if is_count { "A count" } else { "A single value" });
        // A bound that all samples keep is likelier meant than not, and keeping it fails nobody.
        for (other, theirs, counts) in
            earlier.iter().rev().filter(|it| is_integer(&it.1) && is_integer(seen))
        {
            let orders =
                Vec::from_iter(seen.iter().zip(theirs).map(|(own, their)| order(own, their)));
            let is_evident = orders.len() >= 4 && !is_count && breadth < Breadth::Any;
            if is_evident && orders.iter().all(|it| it.is_le()) && (*counts || is_pair) {
                (high, what) = ((*other).into(), format!("{what}, never more than `{other}`"));
            } else if is_evident && orders.iter().all(|it| it.is_ge()) && !counts && is_pair {
                (low, what) = ((*other).into(), format!("{what}, never less than `{other}`"));
            } else {
                continue;
            }
            break;
        }
        self.add_range(name, format!("{low}..{high}").into(), seen, &what)
    }

    /// A field for a list of records. A grid's width has a name.
    fn list(&mut self, count: &str, width: Option<String>, by_sample: &[&Taken]) -> String {
        let records = Vec::from_iter(by_sample.iter().flat_map(|it| it.records.iter().copied()));
        let inner = by_sample.iter().flat_map(|it| it.records.iter().rev().skip(1));
        let ends =
            Vec::from_iter(inner.filter_map(|record| record.last()).map(|token| token.ends_line));
        let joiner = if 2 * ends.iter().filter(|&&ends| ends).count() > ends.len() {
            "lines"
        } else {
            "words"
        };
        let columns = records.first().map_or(1, |record| record.len());
        let row = match width {
            Some(width) => format!(
                "{{{width} words {}}}",
                self.values(&["x", "y", "z"], &texts(&records, None), "A cell")
            ),
            None if columns > 1
                && records.iter().all(|it| values::numbers(&[it[0].text]).is_none()) =>
            {
                return format!("{count} lines {}", self.line(&records));
            }
            None if columns > 1 => {
                let column = |at| {
                    format!(
                        "{{{}}}",
                        self.values(&["x", "y", "z"], &texts(&records, Some(at)), "A column")
                    )
                };
                Vec::from_iter((0..columns).map(column)).join(" ")
            }
            None => return format!("{count} {joiner} {}", self.item(count, by_sample)),
        };
        let name = self.name(&["row"]);
        format!("{count} {joiner} {}", self.add(name, row.into(), "One record of the list."))
    }

    /// The item of a list of single values, with the order that all samples keep.
    fn item(&mut self, count: &str, by_sample: &[&Taken]) -> String {
        let lists = Vec::from_iter(by_sample.iter().map(|it| texts(&it.records, None)));
        let (all, neighbours) =
            (lists.concat(), lists.iter().map(|it| it.len().saturating_sub(1)).sum::<usize>());
        if FIELD.find_iter(&all.concat()).count() > all.len() {
            return self
                .line(&Vec::from_iter(by_sample.iter().flat_map(|it| it.records.iter().copied())));
        }
        let is_sorted =
            neighbours >= 6 && lists.iter().all(|it| it.is_sorted_by(|a, b| order(a, b).is_le()));
        let is_permutation =
            |list: &Vec<&str>| (1..=list.len()).all(|it| list.contains(&&*it.to_string()));
        if lists.len() > 1
            && !is_sorted
            && lists.iter().all(|it| it.len() <= 1000 && is_permutation(it))
            && neighbours >= 6
        {
            let name = self.name(&["x", "y", "z"]);
            return format!(
                "distinct {}",
                self.add(
                    name,
                    format!("1..{count}").into(),
                    "Every sample has each of these once."
                )
            );
        }
        let name = self.values(&["x", "y", "z"], &all, "An item");
        if is_sorted && (self.breadth)(&name) < Breadth::Any {
            format!("sorted {name}")
        } else {
            name
        }
    }

    /// An entry for whole lines: commands by their first word if these repeat, and else any words.
    fn line(&mut self, records: &[&[Token]]) -> String {
        let lines = Vec::from_iter(records.iter().map(|record| texts(&[record], None).join(" ")));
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
        if !has_keywords || words.len() > 16 || 4 * commands.len() > 3 * lines.len() {
            let count = self.free_count(records.iter().map(|record| record.len()));
            let word = self.values(&["word"], &texts(records, None), "A word");
            let name = self.name(&["line"]);
            return self.add(
                name,
                format!("{{{count} words {word}}}").into(),
                "A line of any words.",
            );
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
