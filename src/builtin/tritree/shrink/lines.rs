//! A script as lines with payloads, and ways to rename those.

use std::sync::LazyLock;

use super::super::model::Machine;
use super::super::model::tree::ROOT;
use super::super::rules::READINGS;
use super::super::syntax::{self, Command};
use super::super::trace::piece;
use crate::assignment::readings::Readings;
use crate::assignment::shrink::{Shrinker, join_lines};

/// Proposals need not keep a script's meaning, so they can assume the default readings.
pub static DEFAULTS: LazyLock<Readings> =
    LazyLock::new(|| Readings::choose(READINGS, &[]).unwrap_or_default());

/// A command's name and arguments. An invalid line is all name.
#[derive(Clone, PartialEq)]
pub struct Line {
    pub name: String,
    pub arguments: Option<Vec<String>>,
}

impl Line {
    pub fn parse(text: &str) -> Self {
        let arguments = match syntax::parse_bare(text.as_bytes()) {
            Ok(Command::Add { first, second, .. } | Command::Exchange { first, second }) => {
                vec![first, second]
            }
            Ok(Command::Del { first, .. }) => vec![first],
            Ok(Command::Print) => Vec::new(),
            Err(_) => return Self { name: text.into(), arguments: None },
        };
        let name = text.split('(').next().unwrap_or(text).into();
        Self {
            name,
            arguments: Some(arguments.into_iter().map(|bytes| piece(bytes).into()).collect()),
        }
    }

    pub fn text(&self) -> String {
        match &self.arguments {
            Some(arguments) => format!("{}({})", self.name, arguments.join(",")),
            None => self.name.clone(),
        }
    }

    /// The arguments, without the `$` that modifies the command.
    pub fn payloads(&self) -> Vec<String> {
        let arguments = self.arguments.iter().flatten().enumerate();
        arguments.map(|(index, text)| text[modifier_length(index, text)..].to_owned()).collect()
    }

    pub fn with_payloads(&self, mut change: impl FnMut(usize, &str) -> String) -> Self {
        let mut line = self.clone();
        for (index, text) in line.arguments.iter_mut().flatten().enumerate() {
            let (modifier, payload) = text.split_at(modifier_length(index, text));
            *text = format!("{modifier}{}", change(index, payload));
        }
        line
    }
}

fn modifier_length(index: usize, argument: &str) -> usize {
    usize::from(index == 1 && argument.starts_with('$'))
}

pub fn script(shrinker: &Shrinker) -> Vec<Line> {
    shrinker.best().split_terminator('\n').map(Line::parse).collect()
}

pub fn render(lines: &[Line]) -> String {
    join_lines(&lines.iter().map(Line::text).collect::<Vec<_>>())
}

pub fn mapped(lines: &[Line], change: impl Fn(&str) -> String) -> Vec<Line> {
    lines.iter().map(|line| line.with_payloads(|_, payload| change(payload))).collect()
}

pub fn renamed(lines: &[Line], old: &str, new: &str) -> Vec<Line> {
    mapped(lines, |payload| if payload == old { new } else { payload }.into())
}

/// In order of first appearance, and without `root`.
pub fn payloads(lines: &[Line]) -> Vec<String> {
    let mut seen = std::collections::HashSet::from(["root".to_owned()]);
    lines.iter().flat_map(Line::payloads).filter(|payload| seen.insert(payload.clone())).collect()
}

/// `a`, `b`, ... without the letters of `root`, which a sloppy comparison would confuse with it.
pub fn plain_name(index: usize) -> String {
    const LETTERS: &[u8] = b"abcdefghijklmnpqsuvwxyz";
    let letter = char::from(LETTERS[index % LETTERS.len()]);
    match index / LETTERS.len() {
        0 => letter.into(),
        higher => format!("{}{letter}", plain_name(higher - 1)),
    }
}

pub fn unused_name(lines: &[Line]) -> String {
    let used = payloads(lines);
    (0..).map(plain_name).find(|name| !used.contains(name)).unwrap_or_default()
}

pub fn with_plain_names(lines: &[Line]) -> Vec<Line> {
    let names: std::collections::HashMap<String, usize> =
        payloads(lines).into_iter().zip(0..).collect();
    mapped(lines, |payload| names.get(payload).map_or(payload.into(), |&index| plain_name(index)))
}

/// A script that gives the tree the same shapes, with no repeated payload, `$` or Exchange.
pub fn with_unique_names(lines: &[Line]) -> Vec<Line> {
    let name = |node| if node == ROOT { "root".into() } else { plain_name(node - 1) };
    let mut machine = Machine::right(&DEFAULTS);
    let mut plain = Vec::new();
    for line in lines {
        let (tree, written) = (&machine.tree, machine.output.len());
        let matches = line.payloads().first().map(|a| tree.find(a)).unwrap_or_default();
        let (leftmost, made) = (tree.deepest(&matches).first().copied(), tree.nodes.len());
        machine.carry_out(&line.text());
        let had_effect = machine.tree.nodes.len() > made || machine.output.len() > written;
        match (line.payloads().len(), leftmost, matches.last()) {
            (0, ..) => plain.push(line.clone()),
            (1, Some(node), _) => {
                plain.push(Line::parse(&format!("{}({})", line.name, name(node))))
            }
            (2, _, Some(&node)) if had_effect => {
                plain.push(Line::parse(&format!("{}({},{})", line.name, name(node), name(made))));
            }
            _ => {}
        }
    }
    plain
}
