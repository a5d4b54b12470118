//! Ways to make a script simpler.

use std::sync::LazyLock;

use super::model::Machine;
use super::model::tree::ROOT;
use super::rules::{READINGS, RULES};
use super::syntax::{self, Command, SIDES};
use super::trace::{self, piece};
use crate::assignment::model::{Tier, group_of};
use crate::assignment::readings::Readings;
use crate::assignment::shrink::{Shrinker, join_lines};

/// Longer scripts are faults of size: only the cheap steps are worth their runs there.
const SMALL: usize = 15;

/// Proposals need not keep a script's meaning, so they can assume the default readings.
static DEFAULTS: LazyLock<Readings> =
    LazyLock::new(|| Readings::choose(READINGS, &[]).unwrap_or_default());

/// A command's name and arguments. An invalid line is all name.
#[derive(Clone, PartialEq)]
struct Line {
    name: String,
    arguments: Option<Vec<String>>,
}

impl Line {
    fn parse(text: &str) -> Self {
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

    fn text(&self) -> String {
        match &self.arguments {
            Some(arguments) => format!("{}({})", self.name, arguments.join(",")),
            None => self.name.clone(),
        }
    }

    /// The arguments, without the `$` that modifies the command.
    fn payloads(&self) -> Vec<String> {
        let arguments = self.arguments.iter().flatten().enumerate();
        arguments.map(|(index, text)| text[modifier_length(index, text)..].to_owned()).collect()
    }

    fn with_payloads(&self, mut change: impl FnMut(usize, &str) -> String) -> Self {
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

fn script(shrinker: &Shrinker) -> Vec<Line> {
    shrinker.best().split_terminator('\n').map(Line::parse).collect()
}

fn render(lines: &[Line]) -> String {
    join_lines(&lines.iter().map(Line::text).collect::<Vec<_>>())
}

fn mapped(lines: &[Line], change: impl Fn(&str) -> String) -> Vec<Line> {
    lines.iter().map(|line| line.with_payloads(|_, payload| change(payload))).collect()
}

fn renamed(lines: &[Line], old: &str, new: &str) -> Vec<Line> {
    mapped(lines, |payload| if payload == old { new } else { payload }.into())
}

/// In order of first appearance, and without `root`.
fn payloads(lines: &[Line]) -> Vec<String> {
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

fn unused_name(lines: &[Line]) -> String {
    let used = payloads(lines);
    (0..).map(plain_name).find(|name| !used.contains(name)).unwrap_or_default()
}

fn oddity(input: &str) -> usize {
    if input.lines().count() > SMALL {
        return 0;
    }
    let trace = trace::trace(input, &DEFAULTS);
    let weight = |tier| if tier == Tier::Special { 3 } else { usize::from(tier == Tier::Ordinary) };
    // Size is no oddity: a fault of size has to be reached, however plain the way.
    let exercised =
        RULES.iter().filter(|rule| trace.exercises(rule.name) && group_of(rule.name) != "size");
    exercised.map(|rule| weight(rule.tier)).sum()
}

pub fn pass(shrinker: &mut Shrinker) {
    shrinker.oddity = oddity;
    let is_small = |shrinker: &Shrinker| shrinker.best().lines().count() <= SMALL;
    if !is_small(shrinker) {
        cut_short(shrinker);
        shrinker.attempt(render(&with_unique_names(&script(shrinker))));
        shrinker.attempt(render(&with_plain_names(&script(shrinker))));
    }
    shrinker.drop_lines();
    shorten_long_payloads(shrinker);
    for_each_line(shrinker, splices);
    shrinker.attempt(render(&with_plain_names(&script(shrinker))));
    if is_small(shrinker) {
        shrinker.attempt(render(&with_unique_names(&script(shrinker))));
        simplify_payloads(shrinker);
        for_each_line(shrinker, rewrites);
        simplify_sides(shrinker);
        for_each_line(shrinker, pair_drops);
    }
}

/// Bisects for the shortest start that fails, with a Print after it and without.
fn cut_short(shrinker: &mut Shrinker) {
    for ending in ["Print()\n", ""] {
        let lines = shrinker.best_lines();
        shrinker.bisect(lines.len(), |kept| join_lines(&lines[..kept]) + ending);
    }
}

/// Offers each line's variants, from the last line to the first.
fn for_each_line(shrinker: &mut Shrinker, variants: fn(&[Line], usize) -> Vec<Vec<Line>>) {
    let mut lines = script(shrinker);
    let mut at = lines.len();
    while at > 0 && !shrinker.is_exhausted() {
        at -= 1;
        if variants(&lines, at).iter().any(|variant| shrinker.attempt(render(variant))) {
            lines = script(shrinker);
            at = at.min(lines.len());
        }
    }
}

/// Removes an Add or an Exchange, and lets one of its two payloads stand in for the other.
fn splices(lines: &[Line], at: usize) -> Vec<Vec<Line>> {
    let [a, b] = &lines[at].payloads()[..] else { return Vec::new() };
    let (before, after) = (&lines[..at], &lines[at + 1..]);
    let mut variants = vec![[before, &renamed(after, b, a)].concat()];
    if lines.len() <= SMALL {
        let appended = format!("{a}{b}");
        variants.push([&renamed(before, a, b), after].concat());
        variants.push([&renamed(before, a, &appended), after].concat());
        variants.push([before, &renamed(after, &appended, a)].concat());
        // An overwritten child may as well have had its new payload from the start.
        let same_place =
            |line: &&Line| line.name == lines[at].name && line.payloads().first() == Some(a);
        if let Some(old) = before.iter().rfind(same_place).and_then(|line| line.payloads().pop()) {
            variants.push([&renamed(before, &old, b), after].concat());
        }
    }
    variants
}

fn pair_drops(lines: &[Line], at: usize) -> Vec<Vec<Line>> {
    let without = |other| [&lines[..other], &lines[other + 1..at], &lines[at + 1..]].concat();
    let print = Line::parse("Print()");
    (0..at).map(without).chain([[&lines[..at], &[print]].concat()]).collect()
}

/// Simpler lines in this one's place.
fn rewrites(lines: &[Line], at: usize) -> Vec<Vec<Line>> {
    let (line, fresh) = (&lines[at], unused_name(lines));
    let text = line.text();
    let mut texts = Vec::new();
    if line.arguments.is_none() {
        texts.push("a".into());
        for run in [4, 2, 1] {
            let cut =
                |from: usize| Some(format!("{}{}", text.get(..from)?, text.get(from + run..)?));
            texts.extend((0..text.len().min(80)).filter_map(cut));
        }
        texts.extend(text.get(..text.len() / 2).map(String::from));
        let inside = text.find('(').map_or(0, |open| open + 1);
        let letters = text[inside..].matches(char::is_alphanumeric).take(8);
        texts.extend(
            letters.map(|letter| {
                format!("{}{}", &text[..inside], text[inside..].replace(letter, "a"))
            }),
        );
    }
    let payloads = line.payloads();
    if !payloads.is_empty() {
        texts.push("Print()".into());
    }
    if let [a, b] = &payloads[..] {
        texts.push(format!("{}({a},{b})", line.name));
        texts.push(format!("AddL({a},{b})"));
    }
    for changed in 0..payloads.len() {
        for name in [&fresh, "root"] {
            let change =
                |index, payload: &str| if index == changed { name } else { payload }.into();
            texts.push(line.with_payloads(change).text());
        }
    }
    if text.get(3..4).is_some_and(|side| SIDES.contains(&side)) {
        texts.extend(SIDES.map(|side| format!("{}{side}{}", &text[..3], &text[4..])));
    }
    let replaced = |text: &String| [&lines[..at], &[Line::parse(text)], &lines[at + 1..]].concat();
    let mut variants: Vec<_> = texts.iter().map(replaced).collect();
    if let [_, b] = &payloads[..] {
        let made =
            line.with_payloads(|index, payload| if index == 1 { &fresh } else { payload }.into());
        variants.push([&lines[..at], &[made], &renamed(&lines[at + 1..], b, &fresh)].concat());
    }
    variants
}

fn simplify_sides(shrinker: &mut Shrinker) {
    for (one, other) in [("L", "R"), ("L", "M"), ("M", "R")] {
        for swap in [false, true] {
            let mut lines = script(shrinker);
            for line in lines.iter_mut().filter(|line| line.name.len() == 4) {
                match line.name.get(3..) {
                    Some(side) if side == other => line.name.replace_range(3.., one),
                    Some(side) if side == one && swap => line.name.replace_range(3.., other),
                    _ => {}
                }
            }
            shrinker.attempt(render(&lines));
        }
    }
}

fn shorten_long_payloads(shrinker: &mut Shrinker) {
    for long in payloads(&script(shrinker)).iter().filter(|payload| payload.len() > 8) {
        if shrinker.is_exhausted() {
            return;
        }
        let lines = script(shrinker);
        let with = |payload: &str| render(&renamed(&lines, long, payload));
        if !shrinker.attempt(with(&unused_name(&lines))) {
            let plain = "a".repeat(long.len());
            let kept = if plain == *long || shrinker.attempt(with(&plain)) { &plain } else { long };
            shrinker.bisect(long.len(), |length| with(kept.get(..length).unwrap_or(kept)));
        }
    }
}

fn simplify_payloads(shrinker: &mut Shrinker) {
    for payload in payloads(&script(shrinker)) {
        let lines = script(shrinker);
        if !shrinker.attempt(render(&renamed(&lines, &payload, &unused_name(&lines))))
            && payload.len() <= 24
        {
            let with = |kept: &[char]| render(&renamed(&lines, &payload, &String::from_iter(kept)));
            shrinker.drop_items(payload.chars().collect(), with);
        }
    }
    // Payloads that depend on each other, such as a name and its prefix, have to change together.
    let mut characters: Vec<char> = payloads(&script(shrinker)).concat().chars().collect();
    characters.sort_unstable();
    characters.dedup();
    for old in characters {
        let lines = script(shrinker);
        let used = payloads(&lines).concat();
        let letter =
            (0..23).map(plain_name).find(|letter| !used.contains(letter)).unwrap_or_default();
        for new in ["", &letter] {
            let change = |payload: &str| {
                if payload == "root" { payload.into() } else { payload.replace(old, new) }
            };
            if shrinker.attempt(render(&mapped(&lines, change))) {
                break;
            }
        }
    }
}

fn with_plain_names(lines: &[Line]) -> Vec<Line> {
    let names: std::collections::HashMap<String, usize> =
        payloads(lines).into_iter().zip(0..).collect();
    mapped(lines, |payload| names.get(payload).map_or(payload.into(), |&index| plain_name(index)))
}

/// A script that gives the tree the same shapes, with no repeated payload, `$` or Exchange.
fn with_unique_names(lines: &[Line]) -> Vec<Line> {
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
