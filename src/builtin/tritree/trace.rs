//! Which rules each line of an input exercises.

use std::collections::HashMap;

use super::model::Machine;
use super::model::tree::{Id, ROOT};
use super::rules::SHARED_FEATURES;
use super::syntax::{self, Command, Invalid, SIDES, Side};
use crate::assignment::readings::Readings;
use crate::assignment::trace::{Fact, Size, Trace, UNUSUAL, intern};

/// The rule, the unit, and the amount from which on the rule is exercised.
const MEASURES: [(&str, &str, usize); 12] = [
    ("size.lines", "lines", 16),
    ("size.nodes", "nodes made", 10),
    ("size.nodes", "nodes", 10),
    ("size.depth", "levels", 6),
    ("size.width", "nodes on a level", 6),
    ("size.nodes", "matching nodes", 5),
    ("size.nodes", "nodes deleted at once", 8),
    ("size.payload", "characters in a payload", 8),
    ("size.payload", "characters in a line", 32),
    ("size.output", "bytes of output", 1000),
    ("size.output", "lines of output", 50),
    ("size.output", "characters in a line of output", 80),
];

/// What one line reaches of each measure.
#[derive(Clone, Default)]
struct Amounts {
    lines: usize,
    nodes_made: usize,
    nodes: usize,
    levels: usize,
    on_a_level: usize,
    matches: usize,
    deleted: usize,
    payload: usize,
    line: usize,
    output_bytes: usize,
    output_lines: usize,
    output_width: usize,
}

impl Amounts {
    #[rustfmt::skip]
    fn listed(&self) -> [usize; MEASURES.len()] {
        [self.lines, self.nodes_made, self.nodes, self.levels, self.on_a_level, self.matches,
         self.deleted, self.payload, self.line, self.output_bytes, self.output_lines, self.output_width]
    }
}

fn finish(mut trace: Trace, amounts: [usize; MEASURES.len()]) -> Trace {
    for ((rule, unit, notable), amount) in MEASURES.into_iter().zip(amounts) {
        trace.measure(Size { rule, unit, amount, notable });
    }
    trace.note_shared(SHARED_FEATURES);
    trace
}

pub fn trace(input: &str, readings: &Readings) -> Trace {
    let mut tracer = Tracer::new(readings);
    let (mut trace, mut most, mut shown_facts) = (Trace::default(), [0; MEASURES.len()], 0);
    for line in input.split_terminator('\n') {
        let written = tracer.machine.output.len();
        let facts = tracer.observe(line);
        // A line has the same fact once for each similar name.
        let unlike = facts.chunk_by(|one, other| one == other).map(|it| it[0]);
        unlike.for_each(|fact| trace.note(fact.rule, fact.detail));
        if tracer.machine.stopped {
            // An error shows how its line was read, but nothing of the tree.
            trace.shown.extend(facts.iter().map(|fact| fact.rule).filter(|rule| !rule.is_empty()));
        } else if tracer.machine.output.len() > written && trace.facts.len() > shown_facts {
            shown_facts = trace.facts.len();
            trace.show();
        }
        most.iter_mut().zip(tracer.amounts.listed()).for_each(|(most, now)| *most = now.max(*most));
    }
    finish(trace, most)
}

/// Leaves out each line whose own trace is unwanted. That may change what the others exercise.
pub fn without(input: &str, readings: &Readings, is_unwanted: &dyn Fn(&Trace) -> bool) -> String {
    let mut tracer = Tracer::new(readings);
    let is_kept = |line: &&str| !is_unwanted(&tracer.trace_of(line.trim_end_matches('\n')));
    input.split_inclusive('\n').filter(is_kept).collect()
}

/// Runs the model and watches each line beforehand.
#[derive(Clone)]
pub struct Tracer<'a> {
    pub machine: Machine<'a>,
    readings: &'a Readings,
    facts: Vec<Fact>,
    /// Payloads that nodes have lost or gained, with the rule that a later search for them tests.
    changed: HashMap<String, &'static str>,
    emptied: Vec<(Id, Side)>,
    printed: bool,
    lines: usize,
    output_lines: usize,
    amounts: Amounts,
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
            output_lines: 0,
            amounts: Amounts::default(),
        }
    }

    /// Carries the line out, and returns the trace of that line alone.
    pub fn trace_of(&mut self, line: &str) -> Trace {
        let mut trace = Trace::default();
        self.observe(line).iter().for_each(|fact| trace.note(fact.rule, fact.detail));
        finish(trace, self.amounts.listed())
    }

    /// Carries the line out, and returns what it exercised.
    pub fn observe(&mut self, line: &str) -> Vec<Fact> {
        self.amounts = Amounts::default();
        if self.machine.stopped {
            return vec![Fact { rule: "syntax.stop", detail: "" }];
        }
        self.lines += 1;
        (self.amounts.lines, self.amounts.line) = (self.lines, line.len());
        match syntax::parse(line.as_bytes(), self.readings, &mut Vec::new()) {
            Err(invalid) => self.invalid(line, invalid),
            Ok(command) => {
                self.when(line.starts_with(' ') || line.ends_with(' '), "syntax.outer-blank", "");
                self.when(line.is_empty(), "syntax.empty-line", "");
                command.into_iter().for_each(|command| self.command(command));
            }
        }
        let (made, written) = (self.machine.tree.nodes.len(), self.machine.output.len());
        self.machine.carry_out(line);
        if self.machine.tree.nodes.len() > made {
            self.measure_tree();
        }
        if self.machine.output.len() > written {
            self.measure_output(written);
        }
        std::mem::take(&mut self.facts)
    }

    fn measure_tree(&mut self) {
        let tree = &self.machine.tree;
        let (order, depth) = (tree.below(ROOT), tree[tree.nodes.len() - 1].depth);
        let beside = order.iter().filter(|&&node| tree[node].depth == depth).count();
        (self.amounts.nodes_made, self.amounts.nodes) = (tree.nodes.len(), order.len());
        (self.amounts.levels, self.amounts.on_a_level) = (depth + 1, beside);
    }

    fn measure_output(&mut self, from: usize) {
        let output = &self.machine.output;
        self.output_lines += output[from..].lines().count();
        (self.amounts.output_bytes, self.amounts.output_lines) = (output.len(), self.output_lines);
        self.amounts.output_width = output[from..].lines().map(str::len).max().unwrap_or(0);
    }

    fn when(&mut self, applies: bool, rule: &'static str, detail: &'static str) {
        if applies {
            self.facts.push(Fact { rule, detail });
        }
    }

    fn invalid(&mut self, line: &str, invalid: Invalid) {
        let verb = ["Add", "Del", "Exchange", "Print"].into_iter().find(|verb| line.contains(verb));
        self.when(true, "", "an invalid line");
        self.facts.push(UNUSUAL);
        self.when(true, invalid.rule, invalid.why);
        near_misses(line).for_each(|way| self.when(true, invalid.rule, way));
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
        self.amounts.payload = self.amounts.payload.max(payload.len());
        self.when(payload.contains('('), "syntax.inner-parenthesis", "(");
        self.when(payload.contains(')'), "syntax.inner-parenthesis", ")");
        if payload.contains(|sign| PUNCTUATION.contains(sign)) {
            self.facts.push(UNUSUAL);
        }
        for kind in peculiarities(payload) {
            self.when(true, "syntax.payload", kind);
        }
    }

    /// The matches, noting what makes the search for them tricky.
    fn search(&mut self, a: &str, exact_match: &'static str) -> Vec<Id> {
        let tree = &self.machine.tree;
        let nodes = tree.below(ROOT);
        let matches = Vec::from_iter(nodes.iter().copied().filter(|&it| tree[it].payload == a));
        self.amounts.matches = matches.len();
        let is_nested = |&node: &Id| {
            let mut above = std::iter::successors(tree[node].parent, |&(up, _)| tree[up].parent);
            above.any(|(up, _)| tree[up].payload == a)
        };
        if matches.iter().rev().take(8).any(is_nested) {
            self.facts.push(Fact { rule: "", detail: "a match below a match" });
        }
        // A large tree cannot help having similar names, so the ways say nothing of it.
        let is_small = tree.nodes.len() <= 150;
        let kind = unusual(a);
        let near = nodes.into_iter().flat_map(|node| likeness(&tree[node].payload, (a, kind)));
        let near = near.take(if is_small { usize::MAX } else { 1 });
        self.facts.extend(
            near.map(|way| Fact { rule: exact_match, detail: if is_small { way } else { "" } }),
        );
        if let Some(&rule) = self.changed.get(a) {
            self.when(true, rule, if matches.is_empty() { "absent" } else { "present" });
        }
        matches
    }

    fn root_name(&mut self, a: &str, matches: &[Id], rule: &'static str) {
        self.when(a == "root" && matches != [ROOT], rule, "another node");
        self.when(a != "root" && matches.contains(&ROOT), rule, "another name");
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
        self.when(true, "", ["AddL", "AddM", "AddR"][side]);
        self.root_name(a, &matches, "add.root-name");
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
        self.when(true, "", "Del");
        self.when(true, "", ["DelL", "DelM", "DelR"][side]);
        self.root_name(a, &matches, "del.root-name");
        let tree = &self.machine.tree;
        let Some(&parent) = tree.deepest(&matches).first() else {
            return self.when(true, "del.no-match", letter);
        };
        let child_elsewhere = matches.iter().any(|&node| tree[node].children[side].is_some());
        let doomed = tree[parent].children[side].map(|child| tree.below(child)).unwrap_or_default();
        self.changed.extend(doomed.iter().map(|&node| (tree[node].payload.clone(), "del.gone")));
        self.amounts.deleted = doomed.len();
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
        self.when(true, "", "Exchange");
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
        self.amounts.payload = self.amounts.payload.max(new.len());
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
        let odd: Vec<_> =
            payloads.iter().take(50).flat_map(|payload| peculiarities(payload)).collect();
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

const PUNCTUATION: &str = "!\"#%&'*+-./:;<=>?@[\\]^_`{|}~";

/// Each sign that the payload holds, its kind, and the payload itself if it could be a keyword.
fn peculiarities(payload: &str) -> Vec<&'static str> {
    let Some(kind) = unusual(payload) else { return Vec::new() };
    let signs = payload.chars().filter(char::is_ascii_punctuation).take(8);
    let mut found: Vec<_> =
        signs.filter_map(|sign| PUNCTUATION.find(sign)).map(|at| &PUNCTUATION[at..=at]).collect();
    found.push(if found.is_empty() { kind } else { "punctuation" });
    let codes =
        [("%s", "`%s`"), ("%d", "`%d`"), ("%%", "`%%`"), ("\\n", "`\\n`"), ("\\t", "`\\t`")];
    found.extend(codes.into_iter().filter(|(code, _)| payload.contains(code)).map(|it| it.1));
    if payload.len() <= 8 && payload.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        found.push(intern(&format!("`{}`", payload.to_ascii_lowercase())));
    }
    found
}

/// The ways in which a lenient parser would take an invalid line for a command.
fn near_misses(line: &str) -> impl Iterator<Item = &'static str> + use<> {
    const NAMES: [&str; 8] = ["AddL", "AddM", "AddR", "DelL", "DelM", "DelR", "Exchange", "Print"];
    let is_valid = |line: &str| syntax::parse_bare(line.as_bytes()).is_ok();
    let (name, rest) = line.split_at(line.find('(').unwrap_or(0));
    let meant = NAMES.into_iter().find(|it| it.eq_ignore_ascii_case(name) && *it != name);
    let is_recased = meant.is_some_and(|meant| is_valid(&format!("{meant}{rest}")));
    let starts_valid = line.find(')').is_some_and(|at| is_valid(&line[..=at]));
    let ways = [
        (is_recased && name.starts_with(char::is_lowercase), "a name in lower case"),
        (is_recased && !name.contains(char::is_lowercase), "a name in capitals"),
        (
            is_recased && name.ends_with(['l', 'm', 'r']) && name.starts_with(char::is_uppercase),
            "a side in lower case",
        ),
        (line.starts_with(' ') && is_valid(line.trim_start()), "a leading blank"),
        (line.ends_with(' ') && is_valid(line.trim_end()), "a trailing blank"),
        (starts_valid && line.ends_with(')'), "more after a command, up to a `)`"),
    ];
    ways.into_iter().filter(|way| way.0).map(|way| way.1)
}

/// What sets a payload apart from a letter or two, other than commas, `$` and parentheses.
fn unusual(payload: &str) -> Option<&'static str> {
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

/// The ways in which a sloppy comparison could take one for the other.
fn likeness(
    payload: &str,
    (wanted, kind): (&str, Option<&str>),
) -> impl Iterator<Item = &'static str> + use<> {
    let is_pattern = kind.is_some_and(|kind| kind.len() == 1);
    let ways = [
        (payload.eq_ignore_ascii_case(wanted), "case"),
        (payload.starts_with(wanted), "longer"),
        (wanted.starts_with(payload), "shorter"),
        (payload.contains(wanted) || wanted.contains(payload), "within"),
        (payload.len() > 4 && payload.get(..4) == wanted.get(..4), "same start"),
        (payload.len() == wanted.len() && payload.len() > 1, "as long"),
        (is_pattern || kind == Some("digit") && unusual(payload).is_some(), "pattern"),
    ];
    let differs = payload != wanted;
    ways.into_iter().filter(move |(applies, _)| *applies && differs).map(|(_, way)| way)
}
