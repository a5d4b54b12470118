//! One operation at a time, for each side, in each situation that the statement tells apart.

use super::super::model::tree::ROOT;
use super::script::Script;

/// Every set of children under one node, in varied order, then wider trees.
pub fn shapes(script: &mut Script, number: usize) {
    let path = script.path(number / 7 % 3);
    let parent = script.reach(ROOT, &path);
    let mut sides: Vec<usize> = (0..3).filter(|side| (number % 7 + 1) >> side & 1 == 1).collect();
    script.dice.shuffle(&mut sides);
    for side in sides {
        script.child(parent, side);
        script.print_one_in(5);
    }
    if number >= 21 {
        script.grow(3, 18);
    }
    script.print();
    script.print_one_in(4);
}

/// A taken place and a free one, beside every set of other children.
pub fn taken_places(script: &mut Script, number: usize) {
    let (side, filled) = (number % 3, number / 3 % 7 + 1);
    let path = script.path(number / 21);
    let parent = script.reach(ROOT, &path);
    for side in (0..3).filter(|side| filled >> side & 1 == 1) {
        script.child(parent, side);
    }
    script.grow(0, 2);
    for _ in 0..script.dice.within(1..=3) {
        let same = script.tree()[parent].children[side].filter(|_| script.dice.one_in(3));
        let name = same.map(|child| script.name(child)).unwrap_or_else(|| script.fresh());
        script.add(side, &script.name(parent), &name);
        if script.dice.one_in(3) {
            script.add(side, &name, "z");
        }
    }
    script.print_one_in(2);
}

pub fn deletions(script: &mut Script, number: usize) {
    let (side, filled) = (number % 3, number / 3 % 8);
    let path = script.path(number / 24 * 2);
    let parent = script.reach(ROOT, &path);
    for side in (0..3).filter(|side| filled >> side & 1 == 1) {
        let depth = script.dice.below(4);
        let below = [vec![side], script.path(depth)].concat();
        script.reach(parent, &below);
    }
    script.print_one_in(4);
    for _ in 0..script.dice.within(1..=2) {
        script.del(side, &script.name(parent));
    }
    script.print();
    for side in 0..3 {
        let name = script.fresh();
        script.add(side, &script.name(parent), &name);
    }
    script.print();
}

pub fn no_match(script: &mut Script, number: usize) {
    script.grow(0, number / 14 * 5);
    let (absent, dollar) = (script.fresh(), if number % 14 < 7 { "" } else { "$" });
    let node = script.any_node();
    let present = script.name(node);
    let b = format!("{dollar}{}", script.dice.pick(&["z", &present, &absent]));
    match number % 7 {
        side @ 0..3 => _ = script.add(side, &absent, &b),
        6 => script.exchange(&absent, &b),
        side => script.del(side - 3, &absent),
    }
    script.add(0, b.trim_start_matches('$'), "y");
    script.print();
}

pub fn exchanges(script: &mut Script, number: usize) {
    script.grow(0, 5);
    let old = if number.is_multiple_of(3) { "root".into() } else { script.fresh() };
    for _ in 0..number % 5 + usize::from(old != "root") {
        script.plant(&old);
        script.grow(0, 1);
    }
    let node = script.any_node();
    let new = match number / 15 {
        0 => script.fresh(),
        1 => script.name(node),
        2 => format!("${}", script.fresh()),
        _ => [old.clone(), format!("{old}{old}"), format!("${old}"), "root".into()][number % 4]
            .clone(),
    };
    script.print_one_in(4);
    script.exchange(&old, &new);
    if script.dice.one_in(3) {
        script.print();
        let (a, b) = script.dice.pick(&[(&old, &new), (&new, &old)]);
        script.exchange(a, b);
    }
    script.print();
}

pub fn dollars(script: &mut Script, number: usize) {
    const FORMS: [&str; 8] = ["$y", "$$y", "$$", "$$$y", "y$", "y$z", "$y$z", "$root"];
    let (side, b, below) = (number % 3, FORMS[number / 3 % 8], number / 24);
    let depth = script.dice.below(3);
    let path = script.path(depth);
    let parent = script.reach(ROOT, &path);
    if below > 0 {
        let child = script.child(parent, side);
        for side in (0..3).filter(|_| below > 1) {
            script.child(child, side);
        }
    }
    if script.dice.one_in(2) {
        script.child(parent, (side + 1) % 3);
    }
    script.print_one_in(4);
    script.add(side, &script.name(parent), b);
    script.print();
    let stored = b.strip_prefix('$').unwrap_or(b);
    script.add(side, stored, "v");
    script.exchange(stored, b);
    script.print();
}

/// A name is used, then lost or moved, then used again: stale indexes and caches show here.
pub fn reused_names(script: &mut Script, number: usize) {
    let (side, way, verb) = (number % 3, number / 3 % 6, number / 18);
    let depth = script.dice.within(2..=4);
    let path = [vec![side], script.path(depth - 1)].concat();
    let leaf = script.reach(ROOT, &path);
    let node = if way == 5 { ROOT } else { script.reach(ROOT, &path[..depth - 1]) };
    let (old, new) = (script.name(node), script.fresh());
    if script.dice.one_in(2) {
        script.add((side + 1) % 3, "root", &old);
    }
    script.grow(0, 2);
    if script.dice.one_in(2) {
        let (side, name) = (script.side(), script.fresh());
        script.add(side, &old, &name);
    }
    script.print_one_in(4);
    script.aim = Some(
        [
            "del.gone",
            "del.gone",
            "exchange.new-name",
            "dollar.new-name",
            "dollar.new-name",
            "add.root-name",
        ][way],
    );
    let mut names = vec![old.clone(), new.clone()];
    match way {
        0 | 1 => {
            let above = script.reach(ROOT, &path[..way * (depth - 2)]);
            names[1] = script.name(leaf);
            script.del(path[way * (depth - 2)], &script.name(above));
        }
        3 => script.overwrite(node, &new),
        4 => {
            names[1] = format!("{old}{new}");
            script.exchange(&old, &format!("${new}"));
        }
        _ => script.exchange(&old, &new),
    }
    if verb == 4 {
        script.plant(&old);
    }
    for name in names {
        let (side, marker) = (script.side(), script.fresh());
        match verb {
            1 => (0..3).for_each(|side| script.del(side, &name)),
            2 => script.exchange(&name, &marker),
            _ => (0..=verb / 3).for_each(|_| _ = script.add(side, &name, &marker)),
        }
        script.print();
    }
}
