//! Which rules each line of an input exercises.

use std::collections::HashMap;

use super::model::Machine;
use super::model::tree::{Id, ROOT};
use super::syntax::{self, Command, Invalid, SIDES, Side};
use crate::assignment::model::{Fact, Size, Trace};
use crate::assignment::readings::Readings;

pub fn trace(input: &str, readings: &Readings) -> Trace {
    let mut tracer = Tracer::new(readings);
    let mut trace = Trace::default();
    for line in input.split_terminator('\n') {
        let written = tracer.machine.output.len();
        let facts = tracer.observe(line);
        facts.iter().for_each(|fact| trace.note(fact.rule, fact.detail));
        if tracer.machine.stopped {
            // An error shows how its line was read, but nothing of the tree.
            trace.shown.extend(facts.iter().map(|fact| fact.rule));
        } else if tracer.machine.output.len() > written {
            trace.show();
        }
    }
    let output = &tracer.machine.output;
    let widest = output.lines().map(str::len).max().unwrap_or(0);
    for (rule, unit, amount, notable) in [
        ("size.lines", "lines", tracer.lines, 16),
        ("size.nodes", "nodes made", tracer.machine.tree.nodes.len(), 10),
        ("size.nodes", "nodes", tracer.most_nodes, 10),
        ("size.depth", "levels", tracer.most_levels, 6),
        ("size.width", "nodes on a level", tracer.most_on_a_level, 6),
        ("size.payload", "characters in a payload", tracer.longest_payload, 8),
        ("size.payload", "characters in a line", tracer.longest_line, 32),
        ("size.output", "bytes of output", output.len(), 1000),
        ("size.output", "lines of output", output.lines().count(), 50),
        ("size.output", "characters in a line of output", widest, 80),
    ] {
        trace.measure(Size { rule, unit, amount }, notable);
    }
    trace
}

/// Runs the model and watches each line beforehand.
pub struct Tracer<'a> {
    pub machine: Machine<'a>,
    readings: &'a Readings,
    facts: Vec<Fact>,
    /// Payloads that nodes have lost or gained, with the rule that a later search for them tests.
    changed: HashMap<String, &'static str>,
    emptied: Vec<(Id, Side)>,
    printed: bool,
    lines: usize,
    most_nodes: usize,
    most_levels: usize,
    most_on_a_level: usize,
    longest_payload: usize,
    longest_line: usize,
}

/// The parser cuts only at ASCII characters, so the pieces of a string are strings.
pub fn piece(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or_default()
}

impl<'a> Tracer<'a> {
    pub fn new(readings: &'a Readings) -> Self {
        Self {
            machine: Machine::right(readings),
            readings,
            facts: Vec::new(),
            changed: HashMap::new(),
            emptied: Vec::new(),
            printed: false,
            lines: 0,
            most_nodes: 1,
            most_levels: 1,
            most_on_a_level: 1,
            longest_payload: 0,
            longest_line: 0,
        }
    }

    /// Carries the line out, and returns what it exercised.
    pub fn observe(&mut self, line: &str) -> Vec<Fact> {
        if self.machine.stopped {
            return vec![Fact { rule: "syntax.stop", detail: "" }];
        }
        self.lines += 1;
        self.longest_line = self.longest_line.max(line.len());
        match syntax::parse(line.as_bytes(), self.readings, &mut Vec::new()) {
            Err(invalid) => self.invalid(line, invalid),
            Ok(command) => {
                self.when(line.starts_with(' ') || line.ends_with(' '), "syntax.outer-blank", "");
                self.when(line.is_empty(), "syntax.empty-line", "");
                command.into_iter().for_each(|command| self.command(command));
            }
        }
        let made = self.machine.tree.nodes.len();
        self.machine.carry_out(line);
        if self.machine.tree.nodes.len() > made {
            self.measure_tree();
        }
        std::mem::take(&mut self.facts)
    }

    fn measure_tree(&mut self) {
        let tree = &self.machine.tree;
        let (order, depth) = (tree.below(ROOT), tree[tree.nodes.len() - 1].depth);
        let beside = order.iter().filter(|&&node| tree[node].depth == depth).count();
        self.most_nodes = self.most_nodes.max(order.len());
        self.most_levels = self.most_levels.max(depth + 1);
        self.most_on_a_level = self.most_on_a_level.max(beside);
    }

    fn when(&mut self, applies: bool, rule: &'static str, detail: &'static str) {
        if applies {
            self.facts.push(Fact { rule, detail });
        }
    }

    fn invalid(&mut self, line: &str, invalid: Invalid) {
        let verb = ["Add", "Del", "Exchange", "Print"].into_iter().find(|verb| line.contains(verb));
        self.when(true, invalid.rule, invalid.why);
        self.when(line.matches(',').count() > 1, "comma.first", "");
        self.when(true, invalid.rule, verb.unwrap_or(""));
        self.when(!self.machine.output.is_empty(), "syntax.earlier-output", "");
    }

    fn command(&mut self, command: Command) {
        self.when(true, "syntax.valid", "");
        match command {
            Command::Add { side, first, second } => {
                self.arguments("Add", piece(first), piece(second));
                self.add(side, piece(first), piece(second));
            }
            Command::Del { side, first } => {
                self.when(first.contains(&b','), "comma.del", SIDES[side]);
                self.when(first.contains(&b'$'), "dollar.elsewhere", "Del");
                self.characters(piece(first));
                self.del(side, piece(first));
            }
            Command::Exchange { first, second } => {
                self.arguments("Exchange", piece(first), piece(second));
                self.exchange(piece(first), piece(second));
            }
            Command::Print => self.print(),
        }
    }

    fn arguments(&mut self, verb: &'static str, a: &str, b: &str) {
        let bare = b.strip_prefix('$').unwrap_or(b);
        self.when(b.contains(','), "comma.first", verb);
        self.when(a.contains(','), "comma.first", "");
        self.when(
            a.ends_with(','),
            if a.starts_with(',') { "comma.only" } else { "comma.run" },
            verb,
        );
        self.when(b.starts_with("$$"), "dollar.only-one", verb);
        self.when(
            a.contains('$') || bare.trim_start_matches('$').contains('$'),
            "dollar.elsewhere",
            verb,
        );
        self.characters(a);
        self.characters(bare);
    }

    fn characters(&mut self, payload: &str) {
        self.longest_payload = self.longest_payload.max(payload.len());
        self.when(payload.contains('('), "syntax.inner-parenthesis", "(");
        self.when(payload.contains(')'), "syntax.inner-parenthesis", ")");
        if let Some(kind) = unusual(payload) {
            self.when(true, "syntax.payload", kind);
        }
    }

    /// The matches, noting what makes the search for them tricky.
    fn search(&mut self, a: &str, exact_match: &'static str) -> Vec<Id> {
        let tree = &self.machine.tree;
        let matches = tree.find(a);
        // A large tree cannot help having similar names.
        let others = if tree.nodes.len() <= 23 { tree.below(ROOT) } else { Vec::new() };
        let near = others.iter().filter_map(|&node| likeness(&tree[node].payload, a));
        self.facts.extend(near.map(|detail| Fact { rule: exact_match, detail }));
        if let Some(&rule) = self.changed.get(a) {
            self.when(true, rule, if matches.is_empty() { "absent" } else { "present" });
        }
        matches
    }

    fn ties(&mut self, matches: &[Id], [deepest, tie]: [&'static str; 2], side: Side) {
        let tied = self.machine.tree.deepest(matches).len();
        self.when(tied < matches.len(), deepest, SIDES[side]);
        self.when(tied > 1, tie, SIDES[side]);
        self.when(tied > 2, tie, "three");
    }

    fn add(&mut self, side: Side, a: &str, b: &str) {
        let (matches, letter) = (self.search(a, "add.exact-match"), SIDES[side]);
        let after_dollar = b.strip_prefix('$');
        self.when(a == "root" && matches != [ROOT], "add.root-name", "");
        let Some(&parent) = matches.last() else {
            self.when(after_dollar.is_some(), "dollar.no-match", "Add");
            return self.when(true, "add.no-match", letter);
        };
        self.ties(&matches, ["add.deepest", "add.rightmost"], side);
        let tree = &self.machine.tree;
        let room_elsewhere = matches.iter().any(|&node| tree[node].children[side].is_none());
        let child = tree[parent].children[side].map(|child| tree[child].clone());
        self.when(child.is_some() && room_elsewhere, "add.pick-first", letter);
        match (child, after_dollar) {
            (None, _) => {
                self.when(true, "add.child", letter);
                self.when(after_dollar.is_some(), "dollar.free-place", letter);
                self.when(self.emptied.contains(&(parent, side)), "del.gone", "place");
            }
            (Some(_), None) => self.when(true, "add.occupied", letter),
            (Some(child), Some(payload)) => {
                self.when(true, "dollar.overwrite", letter);
                self.when(true, "dollar.overwrite", unusual(payload).unwrap_or(""));
                self.when(child.children != [None; 3], "dollar.keeps-subtree", letter);
                self.changed
                    .extend([child.payload, payload.into()].map(|name| (name, "dollar.new-name")));
            }
        }
    }

    fn del(&mut self, side: Side, a: &str) {
        let (matches, letter) = (self.search(a, "del.exact-match"), SIDES[side]);
        let tree = &self.machine.tree;
        let Some(&parent) = tree.deepest(&matches).first() else {
            return self.when(true, "del.no-match", letter);
        };
        let child_elsewhere = matches.iter().any(|&node| tree[node].children[side].is_some());
        let doomed = tree[parent].children[side].map(|child| tree.below(child)).unwrap_or_default();
        self.changed.extend(doomed.iter().map(|&node| (tree[node].payload.clone(), "del.gone")));
        self.ties(&matches, ["del.deepest", "del.leftmost"], side);
        self.when(doomed.len() > 1, "del.subtree", letter);
        self.when(doomed.is_empty() && child_elsewhere, "del.pick-first", letter);
        self.when(true, if doomed.is_empty() { "del.empty-place" } else { "del.child" }, letter);
        if !doomed.is_empty() {
            self.when(true, "del.child", unusual(a).unwrap_or(""));
            self.emptied.push((parent, side));
        }
    }

    fn exchange(&mut self, a: &str, b: &str) {
        let matches = self.search(a, "exchange.exact-match");
        let appends = b.starts_with('$');
        self.when(a == b, "exchange.same", "");
        if matches.is_empty() {
            self.when(appends, "dollar.no-match", "Exchange");
            return self.when(true, "exchange.no-match", "");
        }
        let rule = if appends { "dollar.append" } else { "exchange.rename" };
        self.when(true, rule, unusual(b).or(unusual(a)).unwrap_or(""));
        self.when(matches.len() > 1, rule, "several");
        self.when(matches.len() > 1, "exchange.all", "");
        self.when(matches[0] == ROOT, "exchange.root", "");
        let new = (self.machine.steps.renamed)(a, b);
        self.longest_payload = self.longest_payload.max(new.len());
        let later = if appends { "dollar.new-name" } else { "exchange.new-name" };
        self.changed.extend([a.into(), new].map(|name| (name, later)));
    }

    fn print(&mut self) {
        let tree = &self.machine.tree;
        let order = tree.below(ROOT);
        let pairs = || order.windows(2).map(|pair| (&tree[pair[0]], &tree[pair[1]]));
        let beside = || pairs().filter(|(a, b)| a.depth == b.depth);
        let parent = |node: &super::model::tree::Node| node.parent.map(|(parent, _)| parent);
        let (wide, cousins) = (beside().count() > 0, beside().any(|(a, b)| parent(a) != parent(b)));
        let mut payloads: Vec<&str> = order.iter().map(|&node| &*tree[node].payload).collect();
        let odd: Vec<_> = payloads.iter().take(50).filter_map(|payload| unusual(payload)).collect();
        payloads.sort_unstable();
        let repeated = payloads.windows(2).any(|pair| pair[0] == pair[1]);
        self.when(true, "print.levels", if order.len() > 1 { "several" } else { "" });
        self.when(true, "print.line-end", "");
        self.when(wide, "print.separator", "");
        self.when(wide, "print.order", if cousins { "cousins" } else { "" });
        odd.into_iter().for_each(|kind| self.when(true, "print.verbatim", kind));
        self.when(repeated, "print.verbatim", "repeated");
        self.when(self.printed, "print.repeat", "");
        self.printed = true;
    }
}

/// What sets a payload apart from a letter or two, other than commas, `$` and parentheses.
fn unusual(payload: &str) -> Option<&'static str> {
    const PUNCTUATION: &str = "!\"#%&'*+-./:;<=>?@[\\]^_`{|}~";
    if let Some(at) =
        payload.chars().filter(char::is_ascii_punctuation).find_map(|c| PUNCTUATION.find(c))
    {
        Some(&PUNCTUATION[at..=at])
    } else if payload.contains(|c: char| !c.is_ascii_graphic()) {
        Some("unprintable")
    } else if payload.contains(|c: char| c.is_ascii_uppercase()) {
        Some("capital")
    } else if payload.contains(|c: char| c.is_ascii_digit()) {
        Some("digit")
    } else {
        let letters = payload.strip_prefix("root").unwrap_or(payload).matches(char::is_alphabetic);
        (3..8).contains(&letters.count()).then_some("word")
    }
}

/// How a sloppy comparison could take one for the other, if it could.
fn likeness(payload: &str, wanted: &str) -> Option<&'static str> {
    let kind = unusual(wanted);
    let is_pattern = kind.is_some_and(|kind| kind.len() == 1);
    let ways = [
        (payload.eq_ignore_ascii_case(wanted), "case"),
        (payload.starts_with(wanted), "longer"),
        (wanted.starts_with(payload), "shorter"),
        (payload.contains(wanted) || wanted.contains(payload), "within"),
        (payload.len() == wanted.len() && payload.len() > 1, "as long"),
        (is_pattern || kind == Some("digit") && unusual(payload).is_some(), "pattern"),
    ];
    ways.into_iter().find(|(applies, _)| *applies && payload != wanted).map(|(_, way)| way)
}
