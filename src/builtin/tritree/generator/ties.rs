//! Several nodes with one payload, and an Add or a Del that has to choose.

use super::super::model::tree::{Id, ROOT};
use super::super::syntax::Side;
use super::script::Script;

#[derive(Clone, Copy, PartialEq)]
pub enum Verb {
    Add,
    Del,
}

/// How the rivals come by their common payload.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    Added,
    Exchanged,
    Overwritten,
    Mixed,
}

const ROUTES: [Route; 4] = [Route::Added, Route::Exchanged, Route::Overwritten, Route::Mixed];

/// Two siblings in each order, then a node and its sibling's child: for each verb and side.
pub const SMALLEST: usize = 72;

pub fn smallest(script: &mut Script, number: usize) {
    let (side, verb) = (number % 3, [Verb::Add, Verb::Del][number / 3 % 2]);
    let (first, step) = (number / 6 % 3, number / 18 % 2 + 1);
    let (second, cousins) = ((first + step) % 3, number >= 36);
    script.aim = Some(
        [["add.rightmost", "add.deepest"], ["del.leftmost", "del.deepest"]][number / 3 % 2]
            [usize::from(cousins)],
    );
    // The first rival gets its child while its name is still unique.
    script.add(first, "root", "a");
    script.add(side, "a", "b");
    if cousins {
        script.add(second, "root", "c");
        script.add(first, "c", "a");
    } else {
        script.add(second, "root", "a");
    }
    match verb {
        Verb::Add => _ = script.add(side, "a", "d"),
        Verb::Del => script.del(side, "a"),
    }
    script.print();
}

pub fn add_tie(script: &mut Script, number: usize) {
    tie(script, number, Verb::Add);
}

pub fn del_tie(script: &mut Script, number: usize) {
    tie(script, number, Verb::Del);
}

fn tie(script: &mut Script, number: usize, verb: Verb) {
    let depth = [1, 2, 2, 3, 3, 4, 6][number / 12 % 7];
    let rivals = if number < 84 { 2 } else { script.dice.within(3..=5) };
    let mut paths = Vec::new();
    if depth > 1 && script.dice.one_in(2) {
        paths.extend(crossing(script, depth));
    }
    while paths.len() < rivals.min(3 * depth) {
        let path = script.path(depth);
        if !paths.contains(&path) {
            paths.push(path);
        }
    }
    let shared = script.dice.pick(&[0, 0, 0, 1, 3]);
    let stem = script.path(shared);
    let mut paths: Vec<_> = paths.iter().map(|path| [&stem[..], path].concat()).collect();
    if depth > 1 && script.dice.one_in(3) {
        paths.push(script.path(depth - 1));
    }
    contest(script, paths, verb, number % 3, ROUTES[number / 3 % 4]);
}

/// Two cousins whose later steps point the other way than the step that decides their order.
pub fn crossing(script: &mut Script, depth: usize) -> [Vec<Side>; 2] {
    let (left, right) = script.dice.pick(&[(0, 1), (0, 2), (1, 2)]);
    [(left, 2), (right, 0)].map(|(first, rest)| [vec![first], vec![rest; depth - 1]].concat())
}

/// Rivals on different levels, above each other or not.
pub fn depths(script: &mut Script, number: usize) {
    let verb = [Verb::Add, Verb::Del][number / 12 % 2];
    script.aim = Some(if verb == Verb::Add { "add.deepest" } else { "del.deepest" });
    let depth = script.dice.within(2..=5);
    let mut paths = vec![script.path(depth)];
    for _ in 0..script.dice.within(1..=3) {
        let above = script.dice.within(1..=depth - 1);
        let path = if number / 24 == 0 { paths[0][..above].to_vec() } else { script.path(above) };
        if !paths.contains(&path) {
            paths.push(path);
        }
    }
    contest(script, paths, verb, number % 3, ROUTES[number / 3 % 4]);
}

/// Ties where a position no longer fits an int, a long or a double.
pub fn far_down(script: &mut Script, number: usize) {
    let depth = [7, 9, 13, 18, 21, 22, 33, 36, 42, 43, 44, 45][number / 6];
    let paths = match script.dice.below(3) {
        0 => crossing(script, depth).to_vec(),
        1 => vec![script.path(depth), script.path(depth)],
        _ => {
            let stem = script.path(depth - 2);
            crossing(script, 2).map(|path| [&stem[..], &path].concat()).to_vec()
        }
    };
    contest(script, paths, [Verb::Add, Verb::Del][number / 3 % 2], number % 3, Route::Added);
}

/// Gives the nodes at these paths one payload, in any order, and lets the verb choose among them.
pub fn contest(
    script: &mut Script,
    mut paths: Vec<Vec<Side>>,
    verb: Verb,
    side: Side,
    route: Route,
) {
    let shared = if script.dice.one_in(10) { "root".into() } else { script.fresh() };
    // Which rivals have a child in the contested place: all, none or some.
    let odds = script.dice.pick(if verb == Verb::Add { &[0, 0, 2] } else { &[1, 1, 2] });
    let ancestors_alike = script.dice.one_in(4) && paths.iter().all(|path| path.len() < 10);
    script.dice.shuffle(&mut paths);
    let mut waiting: Vec<(Id, Route)> = Vec::new();
    for path in &paths {
        let route = if route == Route::Mixed { script.dice.pick(&ROUTES[..3]) } else { route };
        let (stem, last) = (&path[..path.len() - 1], path[path.len() - 1]);
        let parent = script.reach(ROOT, stem);
        let is_stem = paths.iter().any(|other| other != path && other.starts_with(path));
        let direct = route == Route::Added && !is_stem && shared != "root";
        let node = match script.tree()[parent].children[last] {
            None if direct => script.add(last, &script.name(parent), &shared).unwrap_or(parent),
            _ => script.child(parent, last),
        };
        let reachable = script.tree().find(&script.name(node)).last() == Some(&node);
        if reachable && odds > 0 && script.dice.one_in(odds) {
            script.child(node, side);
        } else if reachable && (ancestors_alike || script.dice.one_in(2)) {
            script.child(node, (side + 1) % 3);
        }
        waiting.push((node, route));
    }
    script.dice.shuffle(&mut waiting);
    for &(node, route) in &waiting {
        if script.name(node) != shared && route == Route::Overwritten {
            script.overwrite(node, &shared);
        } else if script.name(node) != shared {
            script.exchange(&script.name(node), &shared);
        }
    }
    if ancestors_alike {
        name_ancestors_alike(script, &shared);
    }
    for _ in 0..script.dice.pick(&[1, 1, 2]) {
        match verb {
            Verb::Add => choose_by_add(script, &shared, side),
            Verb::Del => {
                script.del(side, &shared);
                script.print();
                if let Some(&picked) = script.tree().deepest(&script.tree().find(&shared)).first() {
                    cut_off(script, picked);
                }
            }
        }
    }
}

/// For programs that tell nodes apart by their payloads, and so take cousins for siblings.
fn name_ancestors_alike(script: &mut Script, shared: &str) {
    let common = script.fresh();
    for rival in script.tree().find(shared) {
        let mut above = script.tree()[rival].parent;
        while let Some((node, _)) = above.filter(|&(node, _)| node != ROOT) {
            if ![shared, &common].contains(&script.name(node).as_str()) {
                script.exchange(&script.name(node), &common);
            }
            above = script.tree()[node].parent;
        }
    }
}

fn choose_by_add(script: &mut Script, shared: &str, side: Side) {
    let picked = script.tree().find(shared).last().copied();
    let marker = format!("{}{}", script.dice.pick(&["", "", "", "$"]), script.fresh());
    script.add(side, shared, &marker);
    script.print();
    // The new node goes with its parent only if it has the right one.
    if let Some(picked) = picked {
        cut_off(script, picked);
        script.print();
    }
}

fn cut_off(script: &mut Script, node: Id) {
    if let Some((parent, side)) = script.tree()[node].parent {
        script.del(side, &script.name(parent));
    }
}
