//! Cases that steer into each rule's situation and then make its effect visible.

mod basics;
mod buffers;
mod histories;
mod large;
mod near_misses;
mod payloads;
mod script;
mod spellings;
mod ties;
mod walks;

use crate::assignment::Draft;
use crate::assignment::dice::Dice;
use crate::assignment::readings::Readings;
use script::Script;

/// A kind of case. `write` gets a number below `size`; a default run meets each number once, so
/// whatever a family derives from it is covered outright, on every seed.
struct Family {
    aim: &'static str,
    size: usize,
    write: fn(&mut Script, usize),
}

const fn family(aim: &'static str, size: usize, write: fn(&mut Script, usize)) -> Family {
    Family { aim, size, write }
}

const EMPTY: &str = "empty-file";
const LARGE: &str = "size";
/// Too heavy for a short run, so they come after all others.
const LAST: &str = "buffers";

const FAMILIES: &[Family] = &[
    family("print.order", 42, basics::shapes),
    family("add.occupied", 42, basics::taken_places),
    family("del.child", 48, basics::deletions),
    family("no-match", 28, basics::no_match),
    family("exchange.all", 60, basics::exchanges),
    family("dollar.overwrite", 72, basics::dollars),
    family("reused-names", 90, basics::reused_names),
    family("looked-up-again", histories::CASES, histories::write),
    family("smallest", ties::SMALLEST, ties::smallest),
    family("add.rightmost", 168, ties::add_tie),
    family("del.leftmost", 168, ties::del_tie),
    family("deepest", 120, ties::depths),
    family("far-tie", 72, ties::far_down),
    family("comma", payloads::PATTERN_CASES, payloads::patterns),
    family("syntax.payload", payloads::CHARACTER_CASES, payloads::characters),
    family("syntax.payload", payloads::WORD_CASES, payloads::words),
    family("exact-match", payloads::PAIR_CASES, payloads::near_equal),
    family("spellings", spellings::CASES, spellings::write),
    family("readings", 12, payloads::unsettled),
    family("syntax", near_misses::CASES, near_misses::listed),
    family("syntax", near_misses::CROWDED_CASES, near_misses::crowded),
    family("syntax", near_misses::SHORT_CASES, near_misses::short),
    family("syntax", near_misses::PLACED_CASES, near_misses::placed),
    family("syntax", 96, near_misses::mutated),
    family("mixed", 100, walks::short),
    family("mixed", 110, walks::long),
    family("dense", 100, walks::dense),
    family(LARGE, large::CASES, large::write),
    family(LAST, buffers::CASES, buffers::write),
];
/// Each comes whole after all that is before it, so that a seed's earlier cases stay what they are.
const APPENDED: &[Family] = &[
    family("syntax", near_misses::CLOSED_AGAIN_CASES, near_misses::closed_again),
    family(EMPTY, 1, |_, _| {}),
];

/// The number of cases that meets every number of every family.
pub fn round() -> usize {
    FAMILIES.iter().chain(APPENDED).map(|family| family.size).sum()
}

pub fn generate(seed: u64, count: usize, readings: &Readings) -> Vec<Draft> {
    let plan = plan(seed);
    let draft = |(stream, &(family, number)): (u64, &(&Family, usize))| {
        let mut script = Script::new(Dice::new(seed, stream), readings);
        (family.write)(&mut script, number);
        let aim = script.aim.unwrap_or(family.aim).into();
        Draft { aim, input: if family.aim == EMPTY { Vec::new() } else { script.finish().into() } }
    };
    (1..).zip(plan.iter().cycle().take(count)).map(draft).collect()
}

/// Interleaves the families, so that a shorter run has its share of each.
fn plan(seed: u64) -> Vec<(&'static Family, usize)> {
    let mut dice = Dice::new(seed, 0);
    let mut plan = Vec::new();
    for family in FAMILIES {
        let mut numbers: Vec<usize> = (0..family.size).collect();
        dice.shuffle(&mut numbers);
        // No large case stands in for another, so they all come early.
        let span = if family.aim == LARGE { 80_000 } else { 1_000_000 };
        let start = if family.aim == LAST { 1_000_000 } else { 0 };
        let placed = numbers.into_iter().enumerate();
        plan.extend(
            placed.map(|(turn, number)| (start + turn * span / family.size, family, number)),
        );
    }
    plan.sort_by_key(|&(place, ..)| place);
    let appended = APPENDED.iter().flat_map(|it| (0..it.size).map(move |number| (it, number)));
    plan.into_iter().map(|(_, family, number)| (family, number)).chain(appended).collect()
}
