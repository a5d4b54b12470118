//! The input as data. The statement's PERM and SHIFT "rules" are called operations in the code,
//! where a rule is something that a program is scored by.

use std::fmt::{self, Write as _};

use anyhow::{Result, anyhow, bail, ensure};

pub use super::integer::Integer;
use crate::text::{self, quote};

/// The most lines and pairs together that an input may hold, which bounds the memory it takes.
pub const MAX_ITEMS: usize = 20_000_000;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Scenario {
    pub lines: Vec<String>,
    pub operations: Vec<Operation>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Operation {
    pub target: Target,
    pub action: Action,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Lines,
    Words,
    Characters,
}

/// Two indices, counted from 1.
pub type Pair = [Integer; 2];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    Perm(Vec<Pair>),
    Shift(Integer),
}

impl Target {
    pub const ALL: [Self; 3] = [Self::Lines, Self::Words, Self::Characters];

    pub fn letter(self) -> &'static str {
        ["L", "W", "C"][self as usize]
    }

    pub fn noun(self) -> &'static str {
        ["line", "word", "character"][self as usize]
    }
}

impl Operation {
    pub fn shift(target: Target, distance: i64) -> Self {
        Self { target, action: Action::Shift(Integer::Small(distance)) }
    }

    pub fn perm(target: Target, pairs: impl IntoIterator<Item = [usize; 2]>) -> Self {
        let pairs = pairs.into_iter().map(|pair| pair.map(Integer::from));
        Self { target, action: Action::Perm(pairs.collect()) }
    }

    /// Empty for a SHIFT.
    pub fn pairs(&self) -> &[Pair] {
        match &self.action {
            Action::Perm(pairs) => pairs,
            Action::Shift(_) => &[],
        }
    }

    fn is_wide(&self) -> bool {
        match &self.action {
            Action::Perm(pairs) => pairs.iter().flatten().any(Integer::is_wide),
            Action::Shift(distance) => distance.is_wide(),
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let letter = self.target.letter();
        match &self.action {
            Action::Shift(distance) => write!(formatter, "SHIFT {letter} {distance}"),
            Action::Perm(pairs) => {
                write!(formatter, "PERM {letter}")?;
                pairs.iter().try_for_each(|[i, j]| write!(formatter, " {i},{j}"))
            }
        }
    }
}

impl Scenario {
    /// The distinct lengths, ascending, of the sequences that an operation on `target` works on.
    /// No operation changes them.
    pub fn lengths(&self, target: Target) -> Vec<usize> {
        let lines = self.lines.iter();
        let mut lengths: Vec<usize> = match target {
            Target::Lines => vec![lines.len()],
            Target::Words => lines.map(|line| words(line).count()).collect(),
            Target::Characters => {
                lines.flat_map(|line| words(line)).map(|word| word.chars().count()).collect()
            }
        };
        lengths.sort_unstable();
        lengths.dedup();
        lengths
    }

    pub fn longest(&self, target: Target) -> usize {
        self.lengths(target).pop().unwrap_or(0)
    }
}

pub fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split_terminator(' ')
}

/// The number of the first input line that holds an integer beyond 32 bits.
pub fn first_wide_line(scenarios: &[Scenario]) -> Option<usize> {
    let mut line = 1;
    for scenario in scenarios {
        line += scenario.lines.len() + 2;
        if let Some(at) = scenario.operations.iter().position(Operation::is_wide) {
            return Some(line + at + 1);
        }
        line += scenario.operations.len();
    }
    None
}

pub fn print(scenarios: &[Scenario]) -> String {
    let mut input = format!("{}\n", scenarios.len());
    for scenario in scenarios {
        let _ = writeln!(input, "{}", scenario.lines.len());
        input.extend(scenario.lines.iter().flat_map(|line| [line, "\n"]));
        let _ = writeln!(input, "{}", scenario.operations.len());
        for operation in &scenario.operations {
            let _ = writeln!(input, "{operation}");
        }
    }
    input
}

pub fn parse(input: &[u8]) -> Result<Vec<Scenario>> {
    let mut reader = Reader { lines: text::lines(input), number: 0, items: 0 };
    reader.scenarios().map_err(|cause| anyhow!("line {}: {cause}", reader.number))
}

struct Reader<Lines> {
    lines: Lines,
    /// Of the line being read.
    number: usize,
    items: usize,
}

impl<'a, Lines: Iterator<Item = &'a [u8]>> Reader<Lines> {
    fn scenarios(&mut self) -> Result<Vec<Scenario>> {
        let scenarios = self.counted("the number of scenarios", |reader| {
            Ok(Scenario {
                lines: reader.counted("the number of text lines", Self::text_line)?,
                operations: reader.counted("the number of rules", Self::operation)?,
            })
        })?;
        for line in self.lines.by_ref() {
            self.number += 1;
            ensure!(
                line.trim_ascii().is_empty(),
                "{} comes after the last scenario; is a count too low?",
                quote(line)
            );
        }
        Ok(scenarios)
    }

    fn counted<T>(&mut self, what: &str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let line = self.line(what)?;
        let Some(count) = Integer::parse(line.trim_ascii()).filter(|count| !count.is_negative())
        else {
            bail!("expected {what}, found {}", quote(line.as_bytes()));
        };
        // The count is unchecked, so room is made only for items that are really there.
        let mut items = Vec::new();
        while items.len() < count.magnitude() {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn line(&mut self, what: &str) -> Result<&'a str> {
        self.number += 1;
        let Some(line) = self.lines.next() else {
            bail!("expected {what}, found the end of the input");
        };
        self.admit_item()?;
        str::from_utf8(line).map_err(|_| anyhow!("{} is not UTF-8", quote(line)))
    }

    fn admit_item(&mut self) -> Result<()> {
        self.items += 1;
        ensure!(
            self.items <= MAX_ITEMS,
            "the input passes the limit of {MAX_ITEMS} lines and pairs"
        );
        Ok(())
    }

    fn text_line(&mut self) -> Result<String> {
        let line = self.line("a text line")?;
        let shown = || quote(line.as_bytes());
        ensure!(!line.starts_with(' '), "the text {} starts with a blank", shown());
        ensure!(!line.ends_with(' '), "the text {} ends with a blank", shown());
        ensure!(!line.contains("  "), "the text {} has two blanks in a row", shown());
        Ok(line.to_owned())
    }

    fn operation(&mut self) -> Result<Operation> {
        let line = self.line("a rule")?.trim_ascii_end();
        let mut parts = line.splitn(3, ' ');
        let [name, letter, arguments] = [(); 3].map(|()| parts.next().unwrap_or(""));
        ensure!(
            matches!(name, "PERM" | "SHIFT"),
            "expected a PERM or SHIFT rule, found {}",
            quote(line.as_bytes())
        );
        let Some(target) = Target::ALL.into_iter().find(|target| target.letter() == letter) else {
            bail!("expected one blank and L, W or C after {name} in {}", quote(line.as_bytes()));
        };
        let action = if name == "PERM" {
            Action::Perm(self.pairs(arguments)?)
        } else {
            Action::Shift(Integer::parse(arguments).ok_or_else(|| {
                anyhow!("SHIFT needs one integer, found {}", quote(arguments.as_bytes()))
            })?)
        };
        Ok(Operation { target, action })
    }

    fn pairs(&mut self, arguments: &str) -> Result<Vec<Pair>> {
        let mut pairs = Vec::new();
        for written in arguments.split(' ').filter(|written| !written.is_empty()) {
            self.admit_item()?;
            let shown = || quote(written.as_bytes());
            let read = |(i, j)| Some([Integer::parse(i)?, Integer::parse(j)?]);
            let Some(pair) = written.split_once(',').and_then(read) else {
                bail!("expected a pair of indices such as 1,2, found {}", shown());
            };
            ensure!(
                pair.iter().all(|index| index.clamped() > 0),
                "{} has an index below 1",
                shown()
            );
            pairs.push(pair);
        }
        ensure!(!pairs.is_empty(), "PERM needs at least one pair of indices");
        Ok(pairs)
    }
}
