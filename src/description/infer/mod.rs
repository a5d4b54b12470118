//! Guesses a description from sample inputs. It keeps what holds in all of them, and widens the rest.

mod command;
mod glue;
mod lines;
mod lists;
mod sequence;
mod shape;
mod structure;
mod values;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use toml::Value;

use super::order::order;
use super::{Description, Frame};
use crate::assignment::shrink::Shrinker;
use crate::bundle::{self, Bundle};
use shape::{Part, Token};
pub use values::Breadth;

/// One entry, and why it is what it is.
#[derive(Debug, Clone)]
pub struct Guess {
    pub name: String,
    pub value: Value,
    pub reason: String,
    /// Whether its breadth bears on it.
    pub has_range: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Guesses {
    /// `start` comes first.
    pub entries: Vec<Guess>,
    /// That of the samples, if lines are text that a program would keep in a buffer.
    pub longest_line: Option<usize>,
    /// Which of the entries are the arguments and the data files.
    pub frame: Frame,
}

/// `breadth` gives that of each entry, by its name. `constants` are the numbers in the reference's source.
pub fn guess(samples: &[&str], constants: &[i128], breadth: &dyn Fn(&str) -> Breadth) -> Guesses {
    let (guesses, reserved, has_free_text, counts) = Default::default();
    let mut writer = Writer { breadth, constants, guesses, reserved, has_free_text, counts };
    let cases =
        Vec::from_iter(samples.iter().filter_map(|sample| Bundle::parse(sample.as_bytes())));
    let frame = match cases.is_empty() {
        true => {
            writer.whole("start", samples, "input");
            writer.guesses.rotate_right(1);
            Frame::default()
        }
        false => writer.command(&cases),
    };
    let lines =
        samples.iter().flat_map(|it| bundle::contents(it.as_bytes())).flat_map(crate::text::lines);
    let longest = lines.map(|line| String::from_utf8_lossy(line).trim_end().chars().count()).max();
    Guesses {
        entries: writer.guesses,
        longest_line: longest.filter(|_| writer.has_free_text),
        frame,
    }
}

pub fn describe(guesses: &Guesses) -> Option<Description> {
    let entries =
        Vec::from_iter(guesses.entries.iter().map(|it| (it.name.clone(), it.value.clone())));
    Some(
        Description::framed(&entries, &guesses.frame).ok()?.with_longest_line(guesses.longest_line),
    )
}

/// For an input of unknown format: by the shape that it seems to have, then by lines and words.
pub fn shrink(shrinker: &mut Shrinker) {
    const ANY: &str = r#"
        start = "{0..1e9 lines line}\n"
        line = "{0..1e9 words word}"
        word = ["-9223372036854775808..9223372036854775807", '/[^ \n]+/']"#;
    static BY_WORDS: LazyLock<Option<Description>> =
        LazyLock::new(|| Description::new(&Vec::from_iter(ANY.parse::<toml::Table>().ok()?)).ok());
    let guessed = describe(&guess(&[shrinker.best()], &[], &|_| Breadth::Any));
    guessed.iter().chain(&*BY_WORDS).for_each(|description| description.shrink(shrinker));
}

struct Writer<'a> {
    breadth: &'a dyn Fn(&str) -> Breadth,
    constants: &'a [i128],
    guesses: Vec<Guess>,
    reserved: BTreeSet<String>,
    has_free_text: bool,
    /// Each that no input states, with its value in each sample.
    counts: Vec<(String, Vec<usize>)>,
}

fn joined(record: &[Token]) -> String {
    texts(&[record], None).join(" ")
}

fn texts<'a>(records: &[&[Token<'a>]], column: Option<usize>) -> Vec<&'a str> {
    let of = |record: &&[Token<'a>]| {
        Vec::from_iter(column.map_or(*record, |at| &record[at..=at]).iter().map(|it| it.text))
    };
    records.iter().flat_map(of).collect()
}

impl Writer<'_> {
    /// Adds the entry of this name, and before it those that it needs.
    fn whole(&mut self, name: &str, samples: &[&str], what: &str) {
        let mut tokens = Vec::from_iter(samples.iter().map(|sample| shape::tokens(sample)));
        let (mut parts, mut odd) = shape::find_for_most(&tokens);
        let mut closing = String::new();
        while let Some(line) = shape::closing_line(&tokens).filter(|_| shape::is_shapeless(&parts))
        {
            closing.insert_str(0, &(values::literal(&joined(line)) + "\n"));
            let length = line.len();
            tokens.iter_mut().for_each(|sample| sample.truncate(sample.len() - length));
            (parts, odd) = shape::find_for_most(&tokens);
        }
        // A program that is given a file often reads it by lines.
        let has_rows = |sample: &&str| sample.trim().contains('\n') && sample.trim().contains(' ');
        if name != "start" && parts == [Part::Rest(1)] && samples.iter().any(has_rows) {
            parts = vec![Part::Lines(None)];
        }
        let usual = tokens.iter().enumerate().filter(|(at, _)| Some(*at) != odd);
        let taken = Vec::from_iter(usual.filter_map(|(_, it)| shape::read(&parts, &mut &it[..])));
        let usual = self.sequence(&parts, &Vec::from_iter(&taken)) + "\n" + &closing;
        match odd {
            None => self.add(name.into(), usual.into(), &format!("The whole {what}.")),
            Some(odd) => {
                let own = values::literal(samples[odd].trim_end()) + "\n";
                let reason =
                    format!("The whole {what}, or the one sample that is unlike the others.");
                self.add(name.into(), vec![usual, own].into(), &reason)
            }
        };
    }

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
        if let Some(found) = structure::find(seen) {
            return self.structured(found, None);
        }
        let name = self.name(wanted);
        let value = values::entry(seen, (self.breadth)(&name));
        self.add_range(name, value, seen, what)
    }

    /// A count that the input does not state.
    fn free_count(&mut self, counts: impl Iterator<Item = usize>) -> String {
        let numbers = Vec::from_iter(counts);
        let counts = Vec::from_iter(numbers.iter().map(|count| count.to_string()));
        let (name, seen) =
            (self.name(&["length"]), Vec::from_iter(counts.iter().map(String::as_str)));
        self.counts.push((name.clone(), numbers));
        let ends =
            values::count_range(&seen, (self.breadth)(&name), self.constants).unwrap_or_default();
        self.add_range(
            name,
            ends.join("..").into(),
            &seen,
            "How many there are, which the input does not say",
        )
    }
}
