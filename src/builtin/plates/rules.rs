//! The rules that a program is scored by, and which of them an input exercises.

use super::reference;
use super::syntax::{Action, Integer, Operation, Pair, Scenario, Target};
use crate::assignment::rubric::Rule;
use crate::assignment::rubric::Tier::{Basic, Ordinary, Special};
use crate::assignment::trace::{SharedFeature, Size, Trace};

pub const FRAME: &str = "output.frame";
pub const TEXT: &str = "output.text";
pub const EMPTY_LINE: &str = "text.empty-line";
pub const SYMBOLS: &str = "text.symbols";
pub const BARE: &str = "scenario.bare";
pub const SEVERAL: &str = "scenario.several";
pub const ORDER: &str = "scenario.order";
/// By target.
pub const PERM: [&str; 3] = ["perm.lines", "perm.words", "perm.characters"];
pub const MISSING: &str = "perm.missing";
pub const PAIRS: &str = "perm.pairs";
pub const INDICES: &str = "perm.indices";
/// By target.
pub const SHIFT: [&str; 3] = ["shift.lines", "shift.words", "shift.characters"];
pub const NEGATIVE: &str = "shift.negative";
pub const DISTANCE: &str = "shift.distance";
pub const NOTHING: &str = "shift.nothing";
pub const TEXT_SIZE: &str = "size.text";
pub const RULES_SIZE: &str = "size.rules";

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    Rule::new(FRAME, Basic, "A scenario's output opens with `Scenario #i:`, counted from 1, and closes with an empty line."),
    Rule::new(TEXT, Basic, "Every line of the text is written, with one blank between its words."),
    Rule::new(EMPTY_LINE, Ordinary, "An empty line counts as a line, has no words, and is written like any other."),
    Rule::new(SYMBOLS, Special, "Capitals, digits and punctuation are ordinary characters of a word, whatever they look like."),
    Rule::new(BARE, Ordinary, "A scenario may have no lines, or no rules.").needs(TEXT),
    Rule::new(SEVERAL, Special, "Each scenario has its own number, text and rules."),
    Rule::new(ORDER, Special, "Rules apply in the order given, each to the result of the one before."),
    Rule::new(PERM[0], Ordinary, "PERM L exchanges two lines, counted from 1."),
    Rule::new(PERM[1], Ordinary, "PERM W exchanges two words, counted from 1, within every line."),
    Rule::new(PERM[2], Ordinary, "PERM C exchanges two characters, counted from 1, within every word."),
    Rule::new(MISSING, Special, "A pair is skipped just where one of its two items is missing.").needs(TEXT),
    Rule::new(PAIRS, Special, "All pairs of a PERM apply, one after another, first to last."),
    Rule::new(INDICES, Special, "The indices of a pair may be equal, in either order, and of many digits."),
    Rule::new(SHIFT[0], Ordinary, "SHIFT L rotates the lines upwards."),
    Rule::new(SHIFT[1], Ordinary, "SHIFT W rotates the words of every line to the left."),
    Rule::new(SHIFT[2], Ordinary, "SHIFT C rotates the characters of every word to the left."),
    Rule::new(NEGATIVE, Special, "A negative distance rotates the other way."),
    Rule::new(DISTANCE, Special, "A distance may be zero or far beyond the length; only its remainder matters."),
    Rule::new(NOTHING, Special, "SHIFT passes over an empty line or an empty text.").needs(TEXT),
    Rule::new(TEXT_SIZE, Special, "A text may have 1,000 lines of 1,000 characters."),
    Rule::new(RULES_SIZE, Special, "There may be many scenarios, 1,000 rules in each, and many pairs in a rule."),
];

pub const POINTS: &[(&str, f64)] = &[
    ("output", 12.0),
    ("text", 8.0),
    ("scenario", 12.0),
    ("perm", 31.0),
    ("shift", 31.0),
    ("size", 6.0),
];

const SHARED_FEATURES: &[SharedFeature] = &[
    ("PERM", &PERM),
    ("SHIFT", &SHIFT),
    ("a rule for lines", &[PERM[0], SHIFT[0]]),
    ("a rule for words", &[PERM[1], SHIFT[1]]),
    ("a rule for characters", &[PERM[2], SHIFT[2]]),
    ("a distance to be reduced", &[NEGATIVE, DISTANCE]),
];

/// The distinct lengths of a scenario's sequences, by target.
type Lengths = [Vec<usize>; 3];

/// Facts of one input. Those without an effect on the output earn no marks, yet are kept: a
/// program can crash on merely reading a rule.
#[derive(Default)]
struct Notes {
    effective: Trace,
    idle: Trace,
    /// The operations of the current scenario leave its text as it was.
    unchanged: bool,
}

impl Notes {
    fn note(&mut self, rule: &'static str, detail: &'static str, has_effect: bool) {
        if has_effect { &mut self.effective } else { &mut self.idle }.note(rule, detail);
    }

    fn finish(self) -> Trace {
        let mut trace = self.effective;
        trace.show();
        trace.facts.extend(self.idle.facts);
        trace
    }
}

pub fn trace(scenarios: &[Scenario]) -> Trace {
    let mut notes = Notes::default();
    notes.effective.note(FRAME, "");
    if scenarios.len() > 1 {
        notes.effective.note(SEVERAL, "");
    }
    for scenario in scenarios {
        note_text(scenario, &mut notes.effective);
        note_operations(scenario, &mut notes);
    }
    let mut trace = notes.finish();
    measure(scenarios, &mut trace);
    note_bare(scenarios, &mut trace);
    trace.note_shared(SHARED_FEATURES);
    trace
}

/// The rules that one operation exercises.
pub fn applied_by(operation: &Operation, lengths: &Lengths) -> Vec<&'static str> {
    let mut notes = Notes::default();
    note_operation(operation, lengths, &mut notes);
    notes.finish().rules().collect()
}

fn note_text(scenario: &Scenario, trace: &mut Trace) {
    let has =
        |test: fn(&u8) -> bool| scenario.lines.iter().any(|line| line.as_bytes().iter().any(test));
    let facts = [
        (TEXT, "", !scenario.lines.is_empty()),
        (TEXT, "several lines", scenario.lines.len() > 1),
        (TEXT, "several words", has(|&byte| byte == b' ')),
        (EMPTY_LINE, "", scenario.lines.iter().any(String::is_empty)),
        (SYMBOLS, "capital", has(u8::is_ascii_uppercase)),
        (SYMBOLS, "digit", has(u8::is_ascii_digit)),
        (SYMBOLS, "punctuation", has(u8::is_ascii_punctuation)),
    ];
    for (rule, detail, holds) in facts {
        if holds {
            trace.note(rule, detail);
        }
    }
}

fn note_operations(scenario: &Scenario, notes: &mut Notes) {
    let mut result = String::new();
    reference::write_text(scenario, &mut result);
    notes.unchanged = result.split_terminator('\n').eq(&scenario.lines);
    let lengths = Target::ALL.map(|target| scenario.lengths(target));
    for operation in &scenario.operations {
        note_operation(operation, &lengths, notes);
    }
    if scenario.operations.len() > 1 {
        notes.note(ORDER, "", !notes.unchanged);
    }
}

fn note_operation(operation: &Operation, lengths: &Lengths, notes: &mut Notes) {
    let target = operation.target;
    match &operation.action {
        Action::Perm(pairs) => note_perm(target, pairs, &lengths[target as usize], notes),
        Action::Shift(distance) => note_shift(target, distance, lengths, notes),
    }
}

fn note_perm(target: Target, pairs: &[Pair], lengths: &[usize], notes: &mut Notes) {
    let mut exchanges = 0;
    for pair in pairs {
        let [i, j] = pair.each_ref().map(Integer::magnitude);
        let needed = i.max(j);
        let exists = lengths.last().is_some_and(|&longest| longest >= needed);
        let moves = exists && i != j && !notes.unchanged;
        exchanges += usize::from(moves);
        if lengths.first().is_some_and(|&shortest| shortest < needed) {
            notes.note(MISSING, "", true);
        }
        let facts = [
            ("equal", i == j),
            ("descending", i > j && exists),
            ("two digits", needed >= 10),
            ("huge", needed > 10_000),
            ("wide", pair.iter().any(Integer::is_wide)),
        ];
        for (detail, _) in facts.into_iter().filter(|fact| fact.1) {
            notes.note(INDICES, detail, moves);
        }
    }
    notes.note(PERM[target as usize], "", exchanges > 0);
    if pairs.len() > 1 {
        notes.note(PAIRS, "", exchanges > 1);
    }
}

fn note_shift(target: Target, distance: &Integer, lengths: &Lengths, notes: &mut Notes) {
    let own = &lengths[target as usize];
    let moves = !notes.unchanged && own.iter().any(|&n| n > 1 && distance.modulo(n) != 0);
    notes.note(SHIFT[target as usize], "", moves);
    if distance.is_negative() {
        notes.note(NEGATIVE, "", moves);
    }
    let size = distance.magnitude();
    let facts = [
        ("zero", size == 0),
        ("full turn", own.iter().any(|&length| size >= length.max(2))),
        ("two digits", size >= 10),
        ("huge", size > 10_000),
        ("wide", distance.is_wide()),
    ];
    for (detail, _) in facts.into_iter().filter(|fact| fact.1) {
        notes.note(DISTANCE, detail, moves);
    }
    // Many programs hold an empty line as one empty word, so SHIFT C meets it too.
    let holder = if target == Target::Lines { Target::Lines } else { Target::Words };
    if lengths[holder as usize].first() == Some(&0) {
        notes.note(NOTHING, "", true);
    }
}

/// Shrinking takes the lines or the rules away whenever a fault does not need them. So their
/// absence counts only next to a full scenario, or where the input has nothing else to blame.
fn note_bare(scenarios: &[Scenario], trace: &mut Trace) {
    let is_bare = |scenario: &Scenario| scenario.lines.is_empty() || scenario.operations.is_empty();
    let bare = scenarios.iter().filter(|scenario| is_bare(scenario)).count();
    let nothing_else =
        trace.facts.iter().all(|fact| [FRAME, TEXT].contains(&fact.rule) && fact.detail.is_empty());
    if bare > 0 && (bare < scenarios.len() || nothing_else) {
        trace.note(BARE, "");
        trace.shown.insert(BARE);
    }
}

fn measure(scenarios: &[Scenario], trace: &mut Trace) {
    let longest = |target| scenarios.iter().map(|scenario| scenario.longest(target)).max();
    let lines = scenarios.iter().flat_map(|scenario| &scenario.lines);
    let operations = scenarios.iter().map(|scenario| &scenario.operations);
    let pairs = operations.clone().flatten().map(|operation| operation.pairs().len());
    let sizes = [
        (RULES_SIZE, "scenarios", Some(scenarios.len()), 10),
        (TEXT_SIZE, "lines of text", longest(Target::Lines), 13),
        (RULES_SIZE, "rules", operations.map(Vec::len).max(), 10),
        (RULES_SIZE, "pairs in a rule", pairs.max(), 8),
        (TEXT_SIZE, "characters in a line", lines.map(|line| line.chars().count()).max(), 60),
        (TEXT_SIZE, "words in a line", longest(Target::Words), 16),
        (TEXT_SIZE, "characters in a word", longest(Target::Characters), 16),
    ];
    for (rule, unit, amount, notable) in sizes {
        trace.measure(Size { rule, unit, amount: amount.unwrap_or(0), notable });
    }
}
