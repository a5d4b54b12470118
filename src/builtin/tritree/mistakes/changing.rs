//! Mistakes in changing the tree.

use super::super::model::tree::{Id, ROOT, Tree};
use super::super::model::{Machine, Steps, output};
use super::Entry;

const RIGHT: Steps = Steps::RIGHT;

pub const ALL: &[Entry] = &[
    Entry::new("add-does-nothing", "add.child", "Add never adds a node; it must give the picked node a child.",
        |s| { s.attach = |_, _, _, _| {}; s.attach_dollar = [s.attach; 3] }),
    Entry::new("add-m-goes-right", "add.child", "AddM uses the right place; it must use the middle one.",
        |s| s.add_place = |_, _, side| [0, 2, 2][side]),
    Entry::new("add-m-goes-left", "add.child", "AddM uses the left place; it must use the middle one.",
        |s| s.add_place = |_, _, side| [0, 0, 2][side]),
    Entry::new("add-r-goes-middle", "add.child", "AddR uses the middle place; it must use the right one.",
        |s| s.add_place = |_, _, side| [0, 1, 1][side]),
    Entry::new("add-first-free-place", "add.child", "Add fills the first free place, whatever its letter; it must use the place that it names.",
        |s| s.add_place = |tree, parent, side| tree[parent].children.iter().position(Option::is_none).unwrap_or(side)),
    Entry::new("add-rejects-duplicates", "add.child", "Add ignores a payload that is in the tree already; payloads may repeat.",
        |s| s.attach = |tree, parent, side, b| if tree.find(b).is_empty() { tree.attach(parent, side, b) }),
    Entry::new("taken-is-silent", "add.occupied", "Add says nothing when the place is taken; it must write `Add operation not possible.`",
        |s| s.on_taken = [|_, _, _| {}; 3]),
    Entry::new("taken-m-is-silent", "add.occupied", "AddM says nothing when the place is taken; it must write `Add operation not possible.`",
        |s| s.on_taken[1] = |_, _, _| {}),
    Entry::new("taken-overwrites", "add.occupied", "Add overwrites a taken place; without `$` it must refuse.",
        |s| s.on_taken = RIGHT.overwrite),
    Entry::new("taken-replaces-subtree", "add.occupied", "Add replaces the subtree in a taken place; without `$` it must refuse.",
        |s| s.on_taken = [replace; 3]),
    Entry::new("taken-refuses-and-overwrites", "add.occupied", "Add writes its refusal but changes the child anyway; the tree must stay as it is.",
        |s| s.on_taken = [refuse_and_overwrite; 3]),
    Entry::new("taken-stops", "add.occupied", "The program stops after `Add operation not possible.`; it must go on with the next line.",
        |s| s.on_taken = [|machine, _, _| { refuse(machine); machine.stopped = true }; 3]),
    Entry::new("add-no-match-refuses", "add.no-match", "Add writes its refusal when no node matches; it must do nothing.",
        |s| s.add_no_match = refuse),
    Entry::new("add-no-match-is-error", "add.no-match", "Add gives `Input error.` when no node matches; it must do nothing.",
        |s| s.add_no_match = RIGHT.on_invalid),

    Entry::new("del-does-nothing", "del.child", "Del never removes anything; it must remove the child in that place.",
        |s| s.remove = [|_, _, _| {}; 3]),
    Entry::new("del-m-does-nothing", "del.child", "DelM never removes anything; it must remove the middle child.",
        |s| s.remove[1] = |_, _, _| {}),
    Entry::new("del-r-removes-left", "del.child", "DelR removes the left child; it must remove the right one.",
        |s| s.remove[2] = |tree, parent, _| tree.nodes[parent].children[0] = None),
    Entry::new("del-all-children", "del.child", "Del removes all the node's children; it must remove just the one that it names.",
        |s| s.remove = [|tree, parent, _| tree.nodes[parent].children = [None; 3]; 3]),
    Entry::new("del-keeps-child", "del.child", "Del removes what is below the child but keeps the child; both must go.",
        |s| s.remove = [|tree, parent, side| if let Some(child) = tree[parent].children[side] { tree.nodes[child].children = [None; 3] }; 3]),
    Entry::new("del-leaves-only", "del.subtree", "Del removes a child only if it is a leaf; it must remove the whole subtree.",
        |s| s.remove = [|tree, parent, side| if tree[parent].children[side].is_some_and(|child| tree.children(child).count() == 0) { tree.nodes[parent].children[side] = None }; 3]),
    Entry::new("del-promotes", "del.subtree", "Del moves a grandchild up into the place; the whole subtree must go.",
        |s| s.remove = [promote; 3]),
    Entry::new("del-no-match-is-error", "del.no-match", "Del gives `Input error.` when no node matches; it must do nothing.",
        |s| s.del_no_match = RIGHT.on_invalid),
    Entry::new("del-empty-is-error", "del.empty-place", "Del gives `Input error.` when the place is empty; it must do nothing.",
        |s| s.del_empty = RIGHT.on_invalid),
    Entry::new("del-empty-refuses", "del.empty-place", "Del writes Add's refusal when the place is empty; it must do nothing.",
        |s| s.del_empty = refuse),

    Entry::new("exchange-does-nothing", "exchange.rename", "Exchange changes nothing; it must rename every match.",
        |s| s.exchange_nodes = |_, _| Vec::new()),
    Entry::new("exchange-first-only", "exchange.all", "Exchange changes only the match nearest the root; it must change all of them.",
        |s| s.exchange_nodes = |_, matches| matches.into_iter().take(1).collect()),
    Entry::new("exchange-preorder-first-only", "exchange.all", "Exchange changes only the first match of a depth-first search; it must change all of them.",
        |s| s.exchange_nodes = |tree, matches| matches.into_iter().min_by_key(|&node| tree.path(node)).into_iter().collect()),
    Entry::new("exchange-last-only", "exchange.all", "Exchange changes only the node that Add would pick; it must change every match.",
        |s| s.exchange_nodes = |_, matches| matches.last().copied().into_iter().collect()),
    Entry::new("exchange-stops-at-match", "exchange.all", "Exchange does not look below a node that it changed; it must change every match.",
        |s| s.exchange_nodes = |tree, matches| matches.iter().copied().filter(|&node| matches.iter().all(|&other| other == node || !tree.path(node).starts_with(&tree.path(other)))).collect()),
    Entry::new("exchange-skips-middle", "exchange.rename", "Exchange does not look into middle subtrees; it must change every match.",
        |s| s.exchange_nodes = |tree, matches| matches.into_iter().filter(|&node| !tree.path(node).contains(&1)).collect()),
    Entry::new("exchange-skips-root", "exchange.root", "Exchange never changes the root; the root is a node like any other.",
        |s| s.exchange_nodes = |_, matches| matches.into_iter().filter(|&node| node != ROOT).collect()),
    Entry::new("exchange-no-match-is-error", "exchange.no-match", "Exchange gives `Input error.` when no node matches; it must do nothing.",
        |s| s.exchange_no_match = RIGHT.on_invalid),
    Entry::new("exchange-same-is-error", "exchange.same", "Exchange(a,a) gives `Input error.`; it is valid and changes nothing.",
        |s| s.split_exchange = |inside| (RIGHT.split_exchange)(inside).filter(|(a, b)| a != b)),
    Entry::new("exchange-swaps", "exchange.rename", "Exchange(a,b) also turns each b into a; it must change only the nodes that hold a.",
        |s| s.renamed_back = |tree, b| if b.starts_with('$') { Vec::new() } else { (RIGHT.search)(tree, b, RIGHT.same) }),
    Entry::new("exchange-always-appends", "exchange.rename", "Exchange always appends; without `$` it must replace the payload.",
        |s| s.renamed = |old, b| format!("{old}{}", b.strip_prefix('$').unwrap_or(b))),

    Entry::new("add-ignores-dollar", "dollar.overwrite", "Add treats a leading `$` as part of the payload; it asks to overwrite, and is removed.",
        |s| s.add_dollar = |_| None),
    Entry::new("dollar-refuses", "dollar.overwrite", "Add with `$` refuses a taken place; it must overwrite the child's payload.",
        |s| s.overwrite = RIGHT.on_taken),
    Entry::new("dollar-r-refuses", "dollar.overwrite", "AddR with `$` refuses a taken place; it must overwrite the child's payload.",
        |s| s.overwrite[2] = RIGHT.on_taken[2]),
    Entry::new("dollar-also-refuses", "dollar.overwrite", "Add with `$` overwrites but also writes the refusal; it must write nothing.",
        |s| s.overwrite = [refuse_and_overwrite; 3]),
    Entry::new("dollar-appends-in-add", "dollar.overwrite", "Add with `$` appends to the child's payload; it must replace it.",
        |s| s.overwrite = [|machine, child, b| machine.tree.nodes[child].payload.push_str(b); 3]),
    Entry::new("dollar-kept-on-overwrite", "dollar.overwrite", "The `$` stays in an overwritten payload; it must be removed.",
        |s| s.overwrite = [|machine, child, b| machine.tree.nodes[child].payload = format!("${b}"); 3]),
    Entry::new("dollar-drops-subtree", "dollar.keeps-subtree", "Add with `$` replaces the whole child; only its payload may change.",
        |s| s.overwrite = [replace; 3]),
    Entry::new("dollar-m-drops-subtree", "dollar.keeps-subtree", "AddM with `$` replaces the whole child; only its payload may change.",
        |s| s.overwrite[1] = replace),
    Entry::new("dollar-needs-child", "dollar.free-place", "Add with `$` does nothing if the place is free; it must add a child there.",
        |s| s.attach_dollar = [|_, _, _, _| {}; 3]),
    Entry::new("dollar-kept-on-free-place", "dollar.free-place", "The `$` stays in the payload of a new child; it must be removed.",
        |s| s.attach_dollar = [|tree, parent, side, b| tree.attach(parent, side, &format!("${b}")); 3]),
    Entry::new("add-strips-leading-dollars", "dollar.only-one", "Add removes every leading `$`; just one must go.",
        |s| s.add_dollar = |b| b.starts_with('$').then(|| b.trim_start_matches('$').into())),
    Entry::new("add-strips-all-dollars", "dollar.only-one", "Add removes every `$` from a payload that starts with one; just the first must go.",
        |s| s.add_dollar = |b| b.starts_with('$').then(|| b.replace('$', ""))),
    Entry::new("exchange-strips-leading-dollars", "dollar.only-one", "Exchange removes every leading `$`; just one must go.",
        |s| s.renamed = |old, b| if b.starts_with('$') { format!("{old}{}", b.trim_start_matches('$')) } else { b.into() }),
    Entry::new("dollar-anywhere", "dollar.elsewhere", "A `$` anywhere in the second argument makes Add overwrite; only a leading one does.",
        |s| s.add_dollar = |b| b.contains('$').then(|| b.replacen('$', "", 1))),
    Entry::new("exchange-ignores-dollar", "dollar.append", "Exchange treats a leading `$` as part of the new payload; it must append what follows it.",
        |s| s.renamed = |_, b| b.into()),
    Entry::new("exchange-dollar-replaces", "dollar.append", "Exchange with `$` replaces the payload; it must append to it.",
        |s| s.renamed = |_, b| b.strip_prefix('$').unwrap_or(b).into()),
    Entry::new("exchange-dollar-prepends", "dollar.append", "Exchange with `$` puts the text before the payload; it must go after it.",
        |s| s.renamed = |old, b| b.strip_prefix('$').map_or(b.into(), |text| format!("{text}{old}"))),
    Entry::new("exchange-appends-dollar", "dollar.append", "Exchange appends the `$` too; it must append only what follows it.",
        |s| s.renamed = |old, b| if b.starts_with('$') { format!("{old}{b}") } else { b.into() }),
];

fn refuse(machine: &mut Machine) {
    machine.write(output::REFUSAL);
}

fn replace(machine: &mut Machine, child: Id, payload: &str) {
    machine.tree.nodes[child].payload = payload.into();
    machine.tree.nodes[child].children = [None; 3];
}

fn refuse_and_overwrite(machine: &mut Machine, child: Id, payload: &str) {
    refuse(machine);
    machine.tree.nodes[child].payload = payload.into();
}

fn promote(tree: &mut Tree, parent: Id, side: usize) {
    let heir = tree[parent].children[side].and_then(|child| tree.children(child).next());
    tree.nodes[parent].children[side] = heir;
    if let Some(heir) = heir {
        tree.nodes[heir].parent = Some((parent, side));
        tree.below(heir).into_iter().for_each(|node| tree.nodes[node].depth -= 1);
    }
}
