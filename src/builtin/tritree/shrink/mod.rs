//! Ways to make a script simpler.

mod lines;
mod long;

use super::rules::RULES;
use super::syntax::SIDES;
use super::trace;
use crate::assignment::rubric::{Rule, Tier, group_of};
use crate::assignment::shrink::Shrinker;
pub use lines::plain_name;
use lines::{
    DEFAULTS, Line, mapped, payloads, renamed, render, script, unused_name, with_plain_names,
    with_unique_names,
};

/// Longer scripts are faults of size: only the cheap steps are worth their runs there.
const SMALL: usize = 15;

fn oddity(input: &str) -> usize {
    if input.lines().count() > SMALL {
        return 0;
    }
    let trace = trace::trace(input, &DEFAULTS);
    let weight = |rule: &Rule| match rule.tier {
        Tier::Special => 3,
        _ => usize::from(rule.prerequisite.is_some()),
    };
    // Size is no oddity: a fault of size has to be reached, however plain the way.
    let exercised =
        RULES.iter().filter(|rule| trace.exercises(rule.name) && group_of(rule.name) != "size");
    exercised.map(weight).sum()
}

pub fn pass(shrinker: &mut Shrinker) {
    shrinker.oddity = oddity;
    let is_small = |shrinker: &Shrinker| shrinker.best().lines().count() <= SMALL;
    if !is_small(shrinker) {
        long::pass(shrinker);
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
