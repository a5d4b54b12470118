//! Cases aimed at each rule in turn, among enumerated, mixed and large ones.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::syntax::{self, Tree};
use super::{MOST_LEVELS, MOST_NODES, WIDE_INTEGERS, rules};
use crate::assignment::dice::Dice;
use crate::assignment::{Draft, LARGE_INPUT};

type Recipe = fn(&mut Dice) -> Tree;

const AIMS: &[(&str, Recipe)] = &[
    (rules::LINES, |dice| sized(dice, 2..=5, star)),
    (rules::DEPTH, |dice| sized(dice, 3..=7, chain)),
    (rules::ORDER, unsorted),
    (rules::COUSINS, |dice| sized(dice, 7..=15, complete)),
    (rules::LEAF, |dice| sized(dice, 6..=15, spine)),
    (rules::LEAF, |dice| sized(dice, 8..=15, gaps)),
    (rules::LAST_MARKER, without_last_marker),
    (rules::SIGN, |dice| planted(dice, 0, Place::Root)),
    (rules::SIGN, |dice| planted(dice, 0, Place::Below)),
    (rules::SIGN, |dice| planted(dice, -1, Place::Root)),
    (rules::SIGN, |dice| planted(dice, -1, Place::Below)),
    (rules::SIGN, |dice| valued(dice, |dice| -(dice.within(1..=999) as i64))),
    (rules::REPEATED, |dice| valued(dice, |dice| dice.pick(&[11, 22, 33]))),
    (rules::REPEATED, all_equal),
    (rules::DIGITS, |dice| valued(dice, any_digits)),
    (rules::DIGITS, |dice| valued(dice, |dice| dice.pick(NOTORIOUS))),
    (rules::DIGITS, |dice| planted(dice, i32::MAX.into(), Place::Anywhere)),
    (rules::DIGITS, |dice| planted(dice, i32::MIN.into(), Place::Anywhere)),
    (rules::DIGITS, one_notorious),
    (rules::NODES, |dice| sized(dice, 12..=140, star)),
    (rules::NODES, |dice| sized(dice, 16..=200, random)),
    (rules::LEVELS, |dice| sized(dice, 8..=140, chain)),
    (rules::LEVELS, |dice| sized(dice, 30..=200, spine)),
];

const LARGE: [(&str, Recipe); 7] = [
    (rules::LEVELS, |dice| sized(dice, MOST_LEVELS..=MOST_LEVELS, chain)),
    (rules::NODES, |dice| sized(dice, 1100..=1300, star)),
    (rules::NODES, |dice| sized(dice, 2100..=2500, complete)),
    (rules::LEVELS, |dice| numbered(layers(dice, &[6; MOST_LEVELS - 1]))),
    (rules::NODES, |dice| {
        let mut tree = numbered(layers(dice, &[1500, 3, 1200, 1200]));
        tree.markers -= 1;
        tree
    }),
    (rules::NODES, |dice| sized(dice, MOST_NODES..=MOST_NODES, star)),
    (rules::NODES, |dice| {
        let tree = numbered(random(dice, MOST_NODES));
        with_values(dice, tree, any_value)
    }),
];

/// Values that programs use to mean "nothing", the code of `#`, and the edges of number types.
#[rustfmt::skip]
const NOTORIOUS: &[i64] = &[
    0, -1, -2, 35, 10, 99, 100, 127, 128, -128, -129, 255, 256, 999, -999, 1000, 9999, -9999, 32_767,
    32_768, -32_768, -32_769, 65_535, 65_536, 99_999, -99_999, 999_999, 1_000_000, -1_000_000,
    16_777_217, 999_999_999, 1_000_000_000, -1_000_000_000, 1_000_000_007, 0x3f3f_3f3f,
    i32::MAX as i64, i32::MAX as i64 - 1, i32::MIN as i64, i32::MIN as i64 + 1,
];

/// Inputs that no recipe makes: the empty tree, and lone roots.
const FIXED: &[(&str, &str)] = &[
    (rules::LINES, "1 #\n"),
    (rules::NULL, "null\n"),
    (rules::LAST_MARKER, "1234567890\n"),
    (rules::SIGN, "-1 #\n"),
    (rules::SIGN, "0 #\n"),
];

/// Of every four cases two are aimed, one is enumerated and one is fixed, mixed or large.
pub fn case(seed: u64, index: usize, wide: bool) -> Draft {
    let dice = &mut Dice::new(seed, index as u64);
    let round = index / 4;
    let draft = |aim: &str, input: String| Draft { aim: aim.to_owned(), input: input.into_bytes() };
    let (aim, recipe): (&str, Recipe) = match index % 4 {
        0 if round < FIXED.len() => return draft(FIXED[round].0, FIXED[round].1.to_owned()),
        0 => AIMS[(round * 2 - FIXED.len()) % AIMS.len()],
        1 if round < FIXED.len() => AIMS[round],
        1 => AIMS[(round * 2 + 1 - FIXED.len()) % AIMS.len()],
        2 => match SMALL_SHAPES.get(round) {
            Some(parents) => return draft("small", syntax::print(&numbered(parents.clone()))),
            None => ("mixed", mix),
        },
        _ if round.is_multiple_of(3) && (1..=LARGE.len()).contains(&(round / 3)) => {
            let (aim, recipe) = LARGE[round / 3 - 1];
            return draft(aim, syntax::print(&recipe(dice)));
        }
        _ if wide && round % 3 == 1 => (WIDE_INTEGERS, wide_values),
        _ => ("mixed", mix),
    };
    loop {
        let input = syntax::print(&recipe(dice));
        if input.len() < LARGE_INPUT {
            return draft(aim, input);
        }
    }
}

/// Each node's parent, an earlier node; the root counts as its own.
type Parents = Vec<usize>;
type Shape = fn(&mut Dice, usize) -> Parents;

/// Every shape of two to seven nodes, smallest first. In level order, parents never decrease.
static SMALL_SHAPES: LazyLock<Vec<Parents>> = LazyLock::new(|| {
    let mut shapes = vec![vec![0, 0]];
    let mut next = 0;
    while shapes[next].len() < 7 {
        let shape = shapes[next].clone();
        let parents = shape[shape.len() - 1]..shape.len();
        shapes.extend(parents.map(|parent| [&shape[..], &[parent]].concat()));
        next += 1;
    }
    shapes
});

const SHAPES: &[Shape] = &[random, random, gaps, gaps, spine, complete, chain, star];

fn star(_: &mut Dice, nodes: usize) -> Parents {
    vec![0; nodes]
}

fn chain(_: &mut Dice, nodes: usize) -> Parents {
    (0..nodes).map(|node| node.saturating_sub(1)).collect()
}

fn complete(dice: &mut Dice, nodes: usize) -> Parents {
    let degree = dice.within(2..=4);
    (0..nodes).map(|node| node.saturating_sub(1) / degree).collect()
}

fn random(dice: &mut Dice, nodes: usize) -> Parents {
    (0..nodes).map(|node| dice.below(node.max(1))).collect()
}

/// One node of each level has children: always the first, the middle or the last.
fn spine(dice: &mut Dice, nodes: usize) -> Parents {
    let degree = dice.within(2..=4);
    let carrier = dice.pick(&[0, degree / 2, degree - 1]);
    let parent = |node: usize| match node.saturating_sub(1) / degree {
        0 => 0,
        family => (family - 1) * degree + 1 + carrier,
    };
    (0..nodes).map(parent).collect()
}

/// Levels of uneven widths, so that runs of leaves lie between parents.
fn gaps(dice: &mut Dice, nodes: usize) -> Parents {
    let (mut widths, mut left) = (Vec::new(), nodes - 1);
    while left > 0 {
        let width = dice.within(1..=left.min(4 + nodes / 4));
        widths.push(width);
        left -= width;
    }
    layers(dice, &widths)
}

/// A root, and below it levels of these widths.
fn layers(dice: &mut Dice, widths: &[usize]) -> Parents {
    let (mut parents, mut above) = (vec![0], 0..=0);
    for &width in widths {
        let first = parents.len();
        parents.extend((0..width).map(|_| dice.within(above.clone())));
        above = first..=parents.len() - 1;
    }
    parents
}

/// Distinct, ascending values. Past nine nodes they start high, so that a program that cannot
/// read several digits fails only cases whose trace says so.
fn numbered(parents: Parents) -> Tree {
    let first = if parents.len() < 10 { 1 } else { 101 };
    let mut tree = Tree::from_parents(&vec![String::new(); parents.len()], &parents);
    tree.values = (first..first + parents.len()).map(|value| value.to_string()).collect();
    tree
}

fn sized(dice: &mut Dice, nodes: RangeInclusive<usize>, shape: Shape) -> Tree {
    let nodes = dice.within(nodes);
    numbered(shape(dice, nodes))
}

/// Large enough for shrinking to drop a node, which is its chance to make the values plain.
fn ordinary(dice: &mut Dice) -> Tree {
    let shape = dice.pick(&[random, gaps, complete]);
    sized(dice, 7..=9, shape)
}

fn with_values(dice: &mut Dice, mut tree: Tree, value: fn(&mut Dice) -> i64) -> Tree {
    tree.values.fill_with(|| value(dice).to_string());
    tree
}

fn valued(dice: &mut Dice, value: fn(&mut Dice) -> i64) -> Tree {
    let tree = ordinary(dice);
    with_values(dice, tree, value)
}

fn any_digits(dice: &mut Dice) -> i64 {
    let digits = dice.within(1..=9) as u32;
    dice.within(1..=2 * 10usize.pow(digits)) as i64
}

fn any_value(dice: &mut Dice) -> i64 {
    if dice.one_in(8) { dice.pick(NOTORIOUS) } else { any_digits(dice) * dice.pick(&[1, -1]) }
}

enum Place {
    Root,
    /// On an inner node, if there is one, and on the last leaf.
    Below,
    Anywhere,
}

fn planted(dice: &mut Dice, value: i64, place: Place) -> Tree {
    let mut tree = ordinary(dice);
    let last = tree.len() - 1;
    let nodes = match place {
        Place::Root => vec![0],
        Place::Below => vec![tree.parents()[last].max(1), last],
        Place::Anywhere => vec![dice.within(0..=last)],
    };
    nodes.into_iter().for_each(|node| tree.values[node] = value.to_string());
    tree
}

fn one_notorious(dice: &mut Dice) -> Tree {
    let value = dice.pick(NOTORIOUS);
    planted(dice, value, Place::Anywhere)
}

fn unsorted(dice: &mut Dice) -> Tree {
    let mut tree = ordinary(dice);
    dice.shuffle(&mut tree.values);
    tree
}

fn all_equal(dice: &mut Dice) -> Tree {
    let mut tree = ordinary(dice);
    tree.values.fill(dice.within(1..=99).to_string());
    tree
}

/// With long values, so that putting the `#` back and renumbering makes a simpler input.
fn without_last_marker(dice: &mut Dice) -> Tree {
    let shape = dice.pick(SHAPES);
    let mut tree = sized(dice, 2..=9, shape);
    tree.values.iter_mut().for_each(|value| value.push('0'));
    tree.markers -= 1;
    tree
}

fn wide_values(dice: &mut Dice) -> Tree {
    #[rustfmt::skip]
    const WIDE: &[&str] = &[
        "2147483648", "-2147483649", "4294967297", "9007199254740993", "9223372036854775808",
        "-123456789012345678901234567890", "+5", "007", "-0", "-010", "00",
    ];
    let mut tree = ordinary(dice);
    for _ in 0..2 {
        let node = dice.below(tree.len());
        tree.values[node] = dice.pick(WIDE).to_owned();
    }
    tree
}

fn mix(dice: &mut Dice) -> Tree {
    let (shape, most) = (dice.pick(SHAPES), dice.pick(&[9, 9, 15, 15, 30, 80]));
    let mut tree = sized(dice, 7..=most, shape);
    match dice.below(6) {
        0 => tree = with_values(dice, tree, any_value),
        1 => tree = with_values(dice, tree, |dice| dice.below(7) as i64 - 3),
        2 => tree = with_values(dice, tree, |dice| dice.below(100) as i64),
        3 => dice.shuffle(&mut tree.values),
        _ => {}
    }
    tree.markers -= usize::from(dice.one_in(5));
    tree
}
