//! Look a name up, change who bears it, and look it up again with nothing in between. Whatever a
//! program remembers from one line to the next, such as its last hit or miss, goes stale here.

use super::super::model::tree::ROOT;
use super::super::syntax::Side;
use super::script::Script;

#[derive(Clone, Copy)]
enum Lookup {
    Add,
    Del,
    Exchange,
}

#[derive(Clone, Copy, PartialEq)]
enum Change {
    Added,
    AddedByDollar,
    GainsByOverwrite,
    GainsByExchange,
    GainsByAppend,
    LosesByOverwrite,
    LosesByExchange,
    LosesByAppend,
    Deleted,
    DeletedFromAbove,
    Replaced,
    ReplacedByDollar,
    ReplacedByNamesake,
}

use Change::*;

#[rustfmt::skip]
const CHANGES: [Change; 13] = [
    Added, AddedByDollar, GainsByOverwrite, GainsByExchange, GainsByAppend, LosesByOverwrite, LosesByExchange,
    LosesByAppend, Deleted, DeletedFromAbove, Replaced, ReplacedByDollar, ReplacedByNamesake,
];
const LOOKUPS: [[Lookup; 2]; 5] = [
    [Lookup::Add, Lookup::Add],
    [Lookup::Del, Lookup::Del],
    [Lookup::Add, Lookup::Del],
    [Lookup::Del, Lookup::Add],
    [Lookup::Exchange, Lookup::Exchange],
];
/// The path to another bearer of the name: none, above the changing node, to its left and to its right.
const RIVALS: [&[Side]; 4] = [&[], &[0], &[0, 2], &[2, 0]];

pub const CASES: usize = CHANGES.len() * LOOKUPS.len();

pub fn write(script: &mut Script, number: usize) {
    let (change, lookups) = (CHANGES[number % CHANGES.len()], LOOKUPS[number / CHANGES.len()]);
    // Without a rival a lookup misses, which is tried on each side.
    let first = script.side();
    for (turn, rival) in RIVALS.iter().chain(&[RIVALS[0]; 2]).enumerate() {
        history(script, change, lookups, rival, (first + turn) % 3);
        for side in 0..3 {
            if script.tree()[ROOT].children[side].is_some() {
                script.del(side, "root");
            }
        }
    }
}

fn history(script: &mut Script, change: Change, lookups: [Lookup; 2], rival: &[Side], side: Side) {
    let (stem, suffix, other) = (script.fresh(), script.fresh(), script.fresh());
    let name = format!("{stem}{suffix}");
    // Each bearer has one child: in `side` if the last lookup is to delete it, and else beside it.
    let held = if matches!(lookups[1], Lookup::Del) { side } else { (side + 1) % 3 };
    let (parent, place) = (script.child(ROOT, 1), script.side());
    let parent_name = script.name(parent);
    let mut plant = |path: &[Side], payload: &str| {
        let node = script.reach(ROOT, path);
        script.child(node, held);
        script.exchange(&script.name(node), payload);
    };
    if !rival.is_empty() {
        plant(rival, &name);
    }
    match change {
        Added | AddedByDollar => {}
        GainsByOverwrite | GainsByExchange | GainsByAppend => plant(&[1, place], &stem),
        _ => plant(&[1, place], &name),
    }

    match lookups[0] {
        lookup if script.tree().find(&name).is_empty() => look_up(script, lookup, side, &name),
        Lookup::Exchange => {
            script.exchange(&name, &other);
            script.exchange(&other, &name);
        }
        Lookup::Add if script.dice.one_in(2) => look_up(script, Lookup::Add, side, &name),
        lookup => look_up(script, lookup, (side + 2) % 3, &name),
    }
    script.print_one_in(4);

    if matches!(change, Deleted | Replaced | ReplacedByDollar | ReplacedByNamesake) {
        script.del(place, &parent_name);
    }
    match change {
        Added | ReplacedByNamesake => _ = script.add(place, &parent_name, &name),
        AddedByDollar | GainsByOverwrite => {
            _ = script.add(place, &parent_name, &format!("${name}"))
        }
        GainsByExchange => script.exchange(&stem, &name),
        GainsByAppend => script.exchange(&stem, &format!("${suffix}")),
        LosesByOverwrite | ReplacedByDollar => {
            _ = script.add(place, &parent_name, &format!("${other}"))
        }
        LosesByExchange => script.exchange(&name, &other),
        LosesByAppend => script.exchange(&name, &format!("${other}")),
        Deleted => {}
        DeletedFromAbove => script.del(1, "root"),
        Replaced => _ = script.add(place, &parent_name, &other),
    }
    look_up(script, lookups[1], side, &name);
    script.print();
}

fn look_up(script: &mut Script, lookup: Lookup, side: Side, name: &str) {
    let marker = script.fresh();
    match lookup {
        Lookup::Add => _ = script.add(side, name, &marker),
        Lookup::Del => script.del(side, name),
        Lookup::Exchange => script.exchange(name, &marker),
    }
}
