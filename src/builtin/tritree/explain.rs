//! The model step by step, in words.

use super::model::tree::{Id, ROOT, Tree};
use super::syntax::{self, Command, SIDES, Side};
use super::trace::{Tracer, piece};
use crate::assignment::model::{Drawing, DrawnNode, Step};
use crate::assignment::readings::Readings;
use crate::text::{count, quote};

const PLACES: [&str; 3] = ["left", "middle", "right"];

pub fn explain(input: &str, readings: &Readings) -> Vec<Step> {
    let mut tracer = Tracer::new(readings);
    let mut steps = Vec::new();
    for (line, source) in (1..).zip(input.split_terminator('\n')) {
        let machine = &tracer.machine;
        let (written, before, stopped) =
            (machine.output.len(), draw(&machine.tree), machine.stopped);
        let remarks = match stopped {
            true => vec!["The run has ended: this line and any after it are not read.".into()],
            false => remarks(source, &machine.tree, readings),
        };
        let mut rules: Vec<_> = tracer.observe(source).iter().map(|fact| fact.rule).collect();
        rules.retain(|rule| !["", "syntax.valid"].contains(rule) && !rule.ends_with("exact-match"));
        rules.dedup();
        let output = tracer.machine.output[written..].to_owned();
        let drawing = draw(&tracer.machine.tree).filter(|after| Some(after) != before.as_ref());
        steps.push(Step { line, source: source.into(), remarks, rules, output, drawing });
        if stopped {
            break;
        }
    }
    steps
}

pub fn draw(tree: &Tree) -> Option<Drawing> {
    let order = tree.preorder();
    let drawn = |&node: &Id| DrawnNode {
        label: tree[node].payload.clone(),
        parent: tree[node].parent.and_then(|(parent, _)| order.iter().position(|&id| id == parent)),
        edge: tree[node].parent.map_or("", |(_, side)| SIDES[side]).into(),
    };
    (order.len() <= Drawing::MAX_NODES)
        .then(|| Drawing { nodes: order.iter().map(drawn).collect() })
}

fn remarks(line: &str, tree: &Tree, readings: &Readings) -> Vec<String> {
    let mut consulted = Vec::new();
    let split = |a, b| format!("Splits into a = {} and b = {}.", quote(a), quote(b));
    let mut remarks = match syntax::parse(line.as_bytes(), readings, &mut consulted) {
        Err(invalid) => vec![format!("Invalid at column {}: {}.", invalid.at + 1, invalid.why)],
        Ok(None) => vec!["Skipped.".into()],
        Ok(Some(Command::Print)) => {
            vec![format!("Writes {}.", count(tree.levels().len(), "level"))]
        }
        Ok(Some(Command::Add { side, first, second })) => {
            let (parent, why) = pick(tree, piece(first), true);
            let effect = parent.map(|parent| add_effect(tree, parent, side, second));
            [split(first, second), why].into_iter().chain(effect).collect()
        }
        Ok(Some(Command::Del { side, first })) => {
            let (parent, why) = pick(tree, piece(first), false);
            let effect = parent.map(|parent| del_effect(tree, parent, side));
            [format!("The one argument is a = {}.", quote(first)), why]
                .into_iter()
                .chain(effect)
                .collect()
        }
        Ok(Some(Command::Exchange { first, second })) => {
            let nodes = count(tree.find(piece(first)).len(), "matching node");
            let effect = match second.strip_prefix(b"$") {
                Some(suffix) => format!("Appends {} to {nodes}.", quote(suffix)),
                None => format!("Renames {nodes}."),
            };
            vec![split(first, second), effect]
        }
    };
    remarks.extend(consulted.iter().map(|name| format!("This depends on the reading `{name}`.")));
    remarks
}

fn pick(tree: &Tree, payload: &str, rightmost: bool) -> (Option<Id>, String) {
    let matches = tree.find(payload);
    let deepest = tree.deepest(&matches);
    let Some(&node) = (if rightmost { deepest.last() } else { deepest.first() }) else {
        return (None, "No node has the payload a, so nothing happens.".into());
    };
    let path: Vec<_> = tree.path(node).iter().map(|&side| SIDES[side]).collect();
    let place =
        if node == ROOT { "the root".into() } else { format!("the node at {}", path.join("-")) };
    let end = if rightmost { "rightmost" } else { "leftmost" };
    let why = match (matches.len(), deepest.len()) {
        (1, _) => "the only match".into(),
        (all, 1) => format!("the deepest of {all} matches"),
        (all, tied) => format!("of {all} matches, the {end} of the {tied} deepest"),
    };
    (Some(node), format!("Picks {place}: {why}."))
}

fn add_effect(tree: &Tree, parent: Id, side: Side, second: &[u8]) -> String {
    let place = PLACES[side];
    let after_dollar = second.strip_prefix(b"$");
    let payload = quote(after_dollar.unwrap_or(second));
    match (tree[parent].children[side], after_dollar) {
        (None, _) => format!("Its {place} place is free, and gets the new node {payload}."),
        (Some(_), None) => format!("Its {place} place is taken, so the Add is refused."),
        (Some(_), Some(_)) => {
            format!("Its {place} place is taken, so `$` makes that payload {payload}.")
        }
    }
}

fn del_effect(tree: &Tree, parent: Id, side: Side) -> String {
    let place = PLACES[side];
    match tree[parent].children[side] {
        None => format!("Its {place} place is empty, so nothing happens."),
        Some(child) => {
            format!("Removes its {place} subtree of {}.", count(tree.below(child).len(), "node"))
        }
    }
}
