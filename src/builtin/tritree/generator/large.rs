//! Cases near the bounds on size. Each grows in one way, step by step, with plain payloads: other
//! faults then leave them alone, and any start of one is a smaller case of its kind.

use super::super::model::tree::ROOT;
use super::script::Script;
use super::ties::{Route, Verb, contest, crossing};

type Write = fn(&mut Script);

const KINDS: &[(&str, Write)] = &[
    ("size.depth", deep),
    ("size.depth", deep_on_each_side),
    ("size.depth", deep_ties),
    ("size.depth", deep_rivals),
    ("size.width", wide),
    ("size.nodes", one_payload_everywhere),
    ("size.lines", long),
    ("size.nodes", churn),
    ("size.payload", long_payloads),
    ("size.output", much_output),
    ("size.payload", every_size),
];

pub const CASES: usize = KINDS.len();

pub fn write(script: &mut Script, number: usize) {
    let (aim, write) = KINDS[number];
    script.aim = Some(aim);
    write(script);
    script.print();
}

fn deep(script: &mut Script) {
    let path = script.path(248);
    let bottom = script.reach(ROOT, &path);
    let name = script.name(bottom);
    (0..3).for_each(|side| _ = script.child(bottom, side));
    script.print();
    script.del(1, &name);
    script.add(0, &name, "$overwritten");
    script.exchange(&name, "bottom");
    script.print();
    script.del(path[0], "root");
    script.add(1, "bottom", "lost");
}

fn deep_on_each_side(script: &mut Script) {
    for side in 0..3 {
        script.reach(ROOT, &[side; 249]);
        script.print();
        if side < 2 {
            script.del(side, "root");
        }
    }
}

fn deep_ties(script: &mut Script) {
    for verb in [Verb::Add, Verb::Del] {
        let stem = script.path(236);
        // Crossing paths lead to neighbours, whose positions stay in order even when they overflow.
        let [scattered, again] = [(); 2].map(|()| (0..4).map(|_| script.path(50)).collect());
        let forks = [
            scattered,
            again,
            crossing(script, 240).to_vec(),
            crossing(script, 2).map(|path| [&stem[..], &path].concat()).to_vec(),
        ];
        for paths in forks {
            (0..3).for_each(|side| script.del(side, "root"));
            let side = script.side();
            contest(script, paths, verb, side, Route::Exchanged);
        }
    }
}

/// One payload at many depths along a chain. Each takes its turn as the deepest.
fn deep_rivals(script: &mut Script) {
    let path = script.path(246);
    script.reach(ROOT, &path);
    let depths = [1, 14, 17, 30, 33, 62, 65, 98, 101, 126, 129, 199, 245];
    let places = depths.map(|depth| (script.name(depth), (path[depth] + 1) % 3));
    for (parent, side) in &places {
        script.add(*side, parent, "rival");
    }
    for (parent, side) in places.iter().rev() {
        for side in 0..3 {
            let name = script.fresh();
            script.add(side, "rival", &name);
        }
        script.print();
        (0..3).for_each(|side| script.del(side, "rival"));
        script.print();
        script.del(*side, parent);
    }
}

/// Fills the tree level by level, until it has this many nodes.
pub fn fill(script: &mut Script, nodes: usize) {
    for node in 1..nodes {
        script.child((node - 1) / 3, (node - 1) % 3);
    }
}

fn wide(script: &mut Script) {
    fill(script, 1180);
    script.print();
    for node in [364, 700, 1092] {
        script.add(node % 3, &script.name(node), "$far");
        script.del(node % 3, &script.name(node / 3));
    }
    script.exchange("far", "near");
}

fn one_payload_everywhere(script: &mut Script) {
    fill(script, 364);
    // Each leaf's name is used for the last time when it gets its children.
    for node in 121..364 {
        let name = script.name(node);
        (0..3).for_each(|side| _ = script.add(side, &name, "same"));
    }
    script.add(1, "same", "last");
    script.del(2, &script.name(363));
    script.print();
    script.exchange("same", "$too");
    script.add(0, "sametoo", "next");
}

fn long(script: &mut Script) {
    fill(script, 5);
    for line in 4..2490 {
        let (side, name) = (script.side(), script.fresh());
        match line % 5 {
            0 => script.print(),
            1 => script.exchange(&script.name(side + 1), &name),
            2 => script.del(side, &script.name(4)),
            _ => _ = script.add(side, "root", &name),
        }
    }
    script.print();
    script.line("end");
}

/// Many nodes made, but few at any time.
fn churn(script: &mut Script) {
    for round in 0..225 {
        let path = [vec![round % 3], script.path(9)].concat();
        script.reach(ROOT, &path);
        if round % 25 == 24 {
            script.print();
        }
        script.del(round % 3, "root");
    }
    script.child(ROOT, 1);
}

pub fn letters(script: &mut Script, length: usize) -> String {
    (0..length).map(|_| char::from(b'a' + script.dice.below(26) as u8)).collect()
}

fn long_payloads(script: &mut Script) {
    let stem = letters(script, 999);
    let [one, other, half] = [format!("{stem}a"), format!("{stem}b"), letters(script, 500)];
    for side in 0..3 {
        let [second, third] = [1, 2].map(|step| (side + step) % 3);
        script.add(side, "root", &one);
        script.print();
        script.add(second, &one, &other);
        script.add(third, &one, &half);
        script.print();
        script.exchange(&half, &format!("${half}"));
        script.del(second, &one);
        script.add(side, "root", &format!("${other}"));
        script.print();
        script.exchange(&other, &one);
        script.print();
        script.del(side, "root");
    }
}

/// A buffer that grows, or is read in pieces, can go wrong at just one size.
fn every_size(script: &mut Script) {
    for (name_length, lengths) in [(4, 1..=270), (4, 490..=520), (500, 500..=530)] {
        let name = letters(script, name_length);
        script.exchange("root", &name);
        for length in lengths {
            let payload = letters(script, length);
            script.add(1, &name, &payload);
            script.print();
            script.del(1, &name);
        }
        script.exchange(&name, "root");
    }
    let mut nodes = vec![ROOT];
    for made in 0..110 {
        nodes.push(script.child(nodes[made / 3], made % 3));
        script.print();
    }
    (0..3).for_each(|side| script.del(side, "root"));
    let mut bottom = ROOT;
    for depth in 0..35 {
        bottom = script.child(bottom, depth % 3);
        script.print();
    }
}

/// Few pieces, so that a program which gathers its output by concatenation is still quick.
fn much_output(script: &mut Script) {
    fill(script, 13);
    for place in 0..27 {
        let payload = letters(script, 990);
        script.add(place % 3, &script.name(4 + place / 3), &payload);
    }
    (0..36).for_each(|_| script.print());
}
