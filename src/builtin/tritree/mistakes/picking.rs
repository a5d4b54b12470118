//! Mistakes in finding the node that a command names.

use super::super::model::tree::{Id, ROOT, Tree};
use super::super::model::{Pick, Steps};
use super::Entry;

const RIGHT: Steps = Steps::RIGHT;

const DEEPEST_LEFTMOST: Pick = RIGHT.del_pick[0];
const DEEPEST_RIGHTMOST: Pick = RIGHT.add_pick[0];
const SHALLOWEST_LEFTMOST: Pick = |_, matches, _| matches.first().copied();
const SHALLOWEST_RIGHTMOST: Pick = |tree, matches, _| matches.iter().copied().rfind(|&node| tree[node].depth == tree[matches[0]].depth);
const FIRST_IN_PREORDER: Pick = |tree, matches, _| matches.iter().copied().min_by_key(|&node| tree.path(node));
const LAST_IN_PREORDER: Pick = |tree, matches, _| matches.iter().copied().max_by_key(|&node| tree.path(node));
const NEWEST: Pick = |_, matches, _| matches.iter().copied().max();
const OLDEST: Pick = |_, matches, _| matches.iter().copied().min();
const DEEPEST_NEWEST: Pick = |tree, matches, _| tree.deepest(matches).iter().copied().max();
const DEEPEST_OLDEST: Pick = |tree, matches, _| tree.deepest(matches).iter().copied().min();

pub const ALL: &[Entry] = &[
    Entry::new("add-leftmost", "add.rightmost", "Add picks the leftmost of the deepest matches; it must pick the rightmost.",
        |s| s.add_pick = [DEEPEST_LEFTMOST; 3]),
    Entry::new("add-l-leftmost", "add.rightmost", "AddL picks the leftmost of the deepest matches; it must pick the rightmost.",
        |s| s.add_pick[0] = DEEPEST_LEFTMOST),
    Entry::new("add-m-leftmost", "add.rightmost", "AddM picks the leftmost of the deepest matches; it must pick the rightmost.",
        |s| s.add_pick[1] = DEEPEST_LEFTMOST),
    Entry::new("add-r-leftmost", "add.rightmost", "AddR picks the leftmost of the deepest matches; it must pick the rightmost.",
        |s| s.add_pick[2] = DEEPEST_LEFTMOST),
    Entry::new("add-tie-newest", "add.rightmost", "Add picks the newest of the deepest matches; it must pick the rightmost.",
        |s| s.add_pick = [DEEPEST_NEWEST; 3]),
    Entry::new("add-tie-oldest", "add.rightmost", "Add picks the oldest of the deepest matches; it must pick the rightmost.",
        |s| s.add_pick = [DEEPEST_OLDEST; 3]),
    Entry::new("add-tie-own-side", "add.rightmost", "Add breaks a tie by each node's place under its own parent; it must compare places in the whole level.",
        |s| s.add_pick = [|tree, matches, _| tree.deepest(matches).iter().copied().max_by_key(|&node| tree.path(node).pop()); 3]),
    Entry::new("add-tie-offset", "add.rightmost", "Add breaks a tie by counting steps to the left and right; it must follow the order in which Print lists the level.",
        |s| s.add_pick = [|tree, matches, _| tree.deepest(matches).iter().copied().max_by_key(|&node| offset(tree, node)); 3]),
    Entry::new("add-tie-second", "add.rightmost", "Of three or more deepest matches Add picks the second; it must pick the rightmost.",
        |s| s.add_pick = [|tree, matches, _| tree.deepest(matches).iter().copied().take(2).next_back(); 3]),
    Entry::new("add-tie-overflow", "add.rightmost", "Add compares positions that overflow 32 bits far down the tree; it must pick the rightmost at any depth.",
        |s| s.add_pick = [|tree, matches, _| tree.deepest(matches).iter().copied().max_by_key(|&node| position(tree, node)); 3]),
    Entry::new("add-first-in-level-order", "add.deepest", "Add picks the first match from the top; it must pick the deepest.",
        |s| s.add_pick = [SHALLOWEST_LEFTMOST; 3]),
    Entry::new("add-shallowest", "add.deepest", "Add picks a match on the level nearest the root; it must pick the deepest.",
        |s| s.add_pick = [SHALLOWEST_RIGHTMOST; 3]),
    Entry::new("add-first-in-preorder", "add.deepest", "Add picks the first match of a depth-first search; it must pick the deepest, then the rightmost.",
        |s| s.add_pick = [FIRST_IN_PREORDER; 3]),
    Entry::new("add-last-in-preorder", "add.deepest", "Add picks the last match of a depth-first search; depth must come before being further right.",
        |s| s.add_pick = [LAST_IN_PREORDER; 3]),
    Entry::new("add-newest", "add.deepest", "Add picks the match that was added last; it must pick the deepest, then the rightmost.",
        |s| s.add_pick = [NEWEST; 3]),
    Entry::new("add-oldest", "add.deepest", "Add picks the match that was added first; it must pick the deepest, then the rightmost.",
        |s| s.add_pick = [OLDEST; 3]),
    Entry::new("add-seeks-free-place", "add.pick-first", "Add looks for a match whose place is free; it must pick the node first, and refuse if its place is taken.",
        |s| s.add_pick = [|tree, matches, side| matches.iter().rfind(|&&node| tree[node].children[side].is_none()).or(matches.last()).copied(); 3]),
    Entry::new("root-names-the-root", "add.root-name", "`root` is taken to name the root always; it is a payload like any other.",
        |s| s.search = |tree, wanted, same| if wanted == "root" { vec![ROOT] } else { (RIGHT.search)(tree, wanted, same) }),
    Entry::new("search-stops-at-match", "add.deepest", "The search does not look below a matching node; deeper matches count too.",
        |s| s.search = |tree, wanted, same| { let all = (RIGHT.search)(tree, wanted, same); all.iter().copied().filter(|&node| !has_ancestor_in(tree, node, &all)).collect() }),
    Entry::new("match-ignores-case", "add.exact-match", "Payloads are compared without regard to case; they must be equal exactly.",
        |s| s.same = |payload, wanted| payload.eq_ignore_ascii_case(wanted)),
    Entry::new("match-by-prefix", "del.exact-match", "A payload matches if it starts with the argument; it must be equal to it.",
        |s| s.same = |payload, wanted| payload.starts_with(wanted)),
    Entry::new("match-by-substring", "exchange.exact-match", "A payload matches if it contains the argument; it must be equal to it.",
        |s| s.same = |payload, wanted| payload.contains(wanted)),
    Entry::new("match-by-hash", "add.exact-match", "Payloads are compared by their hash codes; different payloads can share one.",
        |s| s.same = |payload, wanted| java_hash(payload) == java_hash(wanted)),
    Entry::new("first-loses-dollar", "dollar.elsewhere", "A leading `$` is removed from the first argument; there it is an ordinary character.",
        |s| s.wanted = |a| a.strip_prefix('$').unwrap_or(a)),
    Entry::new("finds-deleted-nodes", "del.gone", "Deleted nodes are still found by later commands; they must be gone.",
        |s| s.search = |tree, wanted, same| { let mut all: Vec<Id> = (0..tree.nodes.len()).filter(|&node| same(&tree[node].payload, wanted)).collect(); all.sort_by_cached_key(|&node| (tree[node].depth, tree.path(node))); all }),

    Entry::new("del-rightmost", "del.leftmost", "Del picks the rightmost of the deepest matches; it must pick the leftmost.",
        |s| s.del_pick = [DEEPEST_RIGHTMOST; 3]),
    Entry::new("del-l-rightmost", "del.leftmost", "DelL picks the rightmost of the deepest matches; it must pick the leftmost.",
        |s| s.del_pick[0] = DEEPEST_RIGHTMOST),
    Entry::new("del-m-rightmost", "del.leftmost", "DelM picks the rightmost of the deepest matches; it must pick the leftmost.",
        |s| s.del_pick[1] = DEEPEST_RIGHTMOST),
    Entry::new("del-r-rightmost", "del.leftmost", "DelR picks the rightmost of the deepest matches; it must pick the leftmost.",
        |s| s.del_pick[2] = DEEPEST_RIGHTMOST),
    Entry::new("del-tie-newest", "del.leftmost", "Del picks the newest of the deepest matches; it must pick the leftmost.",
        |s| s.del_pick = [DEEPEST_NEWEST; 3]),
    Entry::new("del-tie-oldest", "del.leftmost", "Del picks the oldest of the deepest matches; it must pick the leftmost.",
        |s| s.del_pick = [DEEPEST_OLDEST; 3]),
    Entry::new("del-tie-offset", "del.leftmost", "Del breaks a tie by counting steps to the left and right; it must follow the order in which Print lists the level.",
        |s| s.del_pick = [|tree, matches, _| tree.deepest(matches).iter().copied().min_by_key(|&node| offset(tree, node)); 3]),
    Entry::new("del-shallowest", "del.deepest", "Del picks the first match from the top; it must pick the deepest.",
        |s| s.del_pick = [SHALLOWEST_LEFTMOST; 3]),
    Entry::new("del-first-in-preorder", "del.deepest", "Del picks the first match of a depth-first search; depth must come before being further left.",
        |s| s.del_pick = [FIRST_IN_PREORDER; 3]),
    Entry::new("del-seeks-child", "del.pick-first", "Del looks for a match that has such a child; it must pick the node first, and do nothing if the place is empty.",
        |s| s.del_pick = [|tree, matches, side| { let with: Vec<Id> = matches.iter().copied().filter(|&node| tree[node].children[side].is_some()).collect(); DEEPEST_LEFTMOST(tree, &with, side) }; 3]),
];

fn offset(tree: &Tree, node: Id) -> usize {
    tree.path(node).iter().sum()
}

fn position(tree: &Tree, node: Id) -> i32 {
    tree.path(node).iter().fold(0, |at: i32, &side| at.wrapping_mul(3).wrapping_add(side as i32))
}

fn java_hash(text: &str) -> u32 {
    text.bytes().fold(0, |hash: u32, byte| hash.wrapping_mul(31).wrapping_add(byte.into()))
}

fn has_ancestor_in(tree: &Tree, node: Id, nodes: &[Id]) -> bool {
    std::iter::successors(tree[node].parent, |&(above, _)| tree[above].parent).any(|(above, _)| nodes.contains(&above))
}
