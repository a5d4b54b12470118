//! The model's steps, as the statement has them. Mistakes replace single steps.

use super::super::syntax::Side;
use super::tree::{Id, Tree};
use super::{Machine, output, search};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    Add(Side),
    Del(Side),
    Exchange,
    Print,
}

/// Chooses among the matching nodes, which come in level order.
pub type Pick = fn(&Tree, &[Id], Side) -> Option<Id>;
type Split = fn(&str) -> Option<(&str, &str)>;
type Same = fn(&str, &str) -> bool;
type Attach = fn(&mut Tree, Id, Side, &str);
type OnChild = fn(&mut Machine, Id, &str);
type React = fn(&mut Machine);

/// Arrays hold one step for each side.
#[derive(Clone, Copy)]
pub struct Steps {
    pub lines: fn(&str) -> Vec<&str>,
    pub tidy: fn(&str) -> String,
    pub skips: fn(&str) -> bool,
    /// Into the name and what stands between the parentheses.
    pub frame: Split,
    pub verb: fn(&str) -> Option<Verb>,
    pub split_add: Split,
    pub split_exchange: Split,
    pub is_first: fn(&str) -> bool,
    pub is_second: fn(&str) -> bool,
    pub del_argument: fn(&str) -> Option<&str>,
    pub print_takes: fn(&str) -> bool,
    pub on_invalid: React,

    pub wanted: fn(&str) -> &str,
    pub same: Same,
    pub search: fn(&Tree, &str, Same) -> Vec<Id>,
    pub add_pick: [Pick; 3],
    pub del_pick: [Pick; 3],

    pub add_no_match: React,
    pub add_place: fn(&Tree, Id, Side) -> Side,
    /// The payload, if the second argument asks to overwrite.
    pub add_dollar: fn(&str) -> Option<String>,
    pub attach: Attach,
    pub on_taken: [OnChild; 3],
    pub attach_dollar: [Attach; 3],
    pub overwrite: [OnChild; 3],

    pub del_no_match: React,
    pub del_empty: React,
    pub remove: [fn(&mut Tree, Id, Side); 3],

    pub exchange_no_match: React,
    pub exchange_nodes: fn(&Tree, Vec<Id>) -> Vec<Id>,
    pub renamed: fn(&str, &str) -> String,
    /// The nodes that get the first argument in return, given the second.
    pub renamed_back: fn(&Tree, &str) -> Vec<Id>,

    pub levels: fn(&Tree) -> Vec<Vec<Id>>,
    pub shown: fn(&Tree, Id) -> &str,
    pub after_print: React,
    pub finish: React,
}

impl Steps {
    pub const RIGHT: Self = Self {
        lines: |input| input.split_terminator('\n').collect(),
        tidy: str::to_owned,
        skips: |_| false,
        frame: |line| line.strip_suffix(')')?.split_once('('),
        verb,
        split_add: split_arguments,
        split_exchange: split_arguments,
        is_first: is_payload,
        is_second: is_payload,
        del_argument: |inside| is_payload(inside).then_some(inside),
        print_takes: str::is_empty,
        on_invalid: |machine| {
            machine.write(output::ERROR);
            machine.stopped = true;
        },

        wanted: |a| a,
        same: |payload, wanted| payload == wanted,
        search,
        add_pick: [|tree, matches, _| tree.deepest(matches).last().copied(); 3],
        del_pick: [|tree, matches, _| tree.deepest(matches).first().copied(); 3],

        add_no_match: |_| {},
        add_place: |_, _, side| side,
        add_dollar: |b| b.strip_prefix('$').map(String::from),
        attach: Tree::attach,
        on_taken: [|machine, _, _| machine.write(output::REFUSAL); 3],
        attach_dollar: [Tree::attach; 3],
        overwrite: [|machine, child, payload| machine.tree.nodes[child].payload = payload.into();
            3],

        del_no_match: |_| {},
        del_empty: |_| {},
        remove: [|tree, parent, side| tree.nodes[parent].children[side] = None; 3],

        exchange_no_match: |_| {},
        exchange_nodes: |_, matches| matches,
        renamed: |old, b| b.strip_prefix('$').map_or(b.into(), |suffix| format!("{old}{suffix}")),
        renamed_back: |_, _| Vec::new(),

        levels: Tree::levels,
        shown: |tree, node| &tree[node].payload,
        after_print: |_| {},
        finish: |_| {},
    };
}

fn verb(name: &str) -> Option<Verb> {
    Some(match name {
        "AddL" => Verb::Add(0),
        "AddM" => Verb::Add(1),
        "AddR" => Verb::Add(2),
        "DelL" => Verb::Del(0),
        "DelM" => Verb::Del(1),
        "DelR" => Verb::Del(2),
        "Exchange" => Verb::Exchange,
        "Print" => Verb::Print,
        _ => return None,
    })
}

/// Splits at the first comma that no comma follows.
pub fn split_arguments(inside: &str) -> Option<(&str, &str)> {
    let mut commas = inside.match_indices(',').map(|(at, _)| at);
    let at = commas.find(|at| !inside[at + 1..].starts_with(','))?;
    Some((&inside[..at], &inside[at + 1..]))
}

fn is_payload(text: &str) -> bool {
    !text.is_empty() && !text.contains(' ')
}
