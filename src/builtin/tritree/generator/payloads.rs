//! Payloads that look like syntax or trip up libraries, in every role.

use super::super::model::tree::ROOT;
use super::super::syntax::{self, Command, SIDES, Side};
use super::super::trace::piece;
use super::script::Script;

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "null", "NULL", "None", "nil", "true", "false", "undefined", "NaN", "empty", "deleted", "0", "-1", "007",
    "1e5", "99999999999", "Root", "rootroot", "exit", "quit", "end", "EOF", "Input", "error.", "L", "M", "R",
    "Print", "Print()", "AddL", "AddM(a", "AddR(a,b)", "DelL", "DelM(root)", "DelR", "Exchange", "Exchange(a,b)",
    "Add", "Del", "()", ")(", "((a))", "a)b", "a(b", "f(x)", "))", "((", ";;", "a;b", "%s", "%d", "%n", "%%", "100%",
    "{}", "{0}", "${a}", "a$1", "\\n", "\\t", "\\\\", "\\0", "\\u0041", ".*", "[a-z]", "a|b", "^a", "a+", "(?", "\"a\"",
    "'a'", "//", "/*", "#a", "<a>", "&amp;", "--", "__proto__", "constructor", "%41",
];

#[rustfmt::skip]
const PAIRS: &[[&str; 2]] = &[
    ["a", "A"], ["ab", "aB"], ["root", "Root"], ["root", "roo"], ["root", "rootx"], ["root", "xroot"], ["a", "ab"],
    ["b", "ab"], ["b", "abc"], ["a", "aa"], ["ab", "ba"], ["ab", "ac"], ["ab", "cb"], ["abc", "axc"], ["Aa", "BB"],
    ["AaAa", "BBBB"], ["Ez", "FY"], ["1", "01"], ["1", "1.0"], ["0", "-0"], ["1", "+1"], ["a", "a,"], ["a,", "a,,"], [",", ",,"],
    ["a", "$a"], ["a", "a$"], ["a", "a)"], ["a", "(a"], ["a", "\"a\""], ["a", "a;"], ["a.", "ab"], [".", "a"], ["a*", "aa"],
    ["[a]", "a"], ["?", "a"], ["a-b", "ab"], ["[", "{"], ["a", "a,b"], ["b", "a,b"], ["a", "(a)"],
];

const COMMON_PREFIXES: [usize; 4] = [8, 16, 32, 64];

pub const WORD_CASES: usize = WORDS.len();
pub const CHARACTER_CASES: usize = 94;
pub const PAIR_CASES: usize = 2 * (PAIRS.len() + COMMON_PREFIXES.len());
pub const PATTERN_CASES: usize = 7 * 14;

pub fn odd_payload(script: &mut Script) -> String {
    match script.dice.below(4) {
        0 => script.dice.pick(WORDS).into(),
        1 => script.dice.pick(PAIRS)[script.dice.below(2)].into(),
        2 => (0..script.dice.within(1..=4))
            .map(|_| script.dice.pick(&['a', ',', '$', '(', ')', ';']))
            .collect(),
        _ => (0..script.dice.within(1..=12))
            .map(|_| char::from(script.dice.within(0x21..=0x7e) as u8))
            .collect(),
    }
}

pub fn words(script: &mut Script, number: usize) {
    let side = script.side();
    for turn in 0..3 {
        every_role(script, WORDS[number], (side + turn) % 3);
    }
    every_place(script, WORDS[number]);
}

/// Each printable character alone, and at the start, in the middle and at the end of a payload.
pub fn characters(script: &mut Script, number: usize) {
    let (c, side) = (char::from(0x21 + number as u8), script.side());
    for (turn, payload) in
        [format!("{c}"), format!("{c}x"), format!("x{c}y"), format!("x{c}")].iter().enumerate()
    {
        every_role(script, payload, (side + turn) % 3);
    }
    every_place(script, &c.to_string());
}

/// Prints the payload as the first, the last, a middle and the only one of a level.
fn every_place(script: &mut Script, payload: &str) {
    for (side, a, b) in [(1, "root", "mm"), (0, "mm", "jj"), (2, "mm", "kk")] {
        script.add(side, a, b);
    }
    for (side, a) in [(0, "root"), (2, "root"), (1, "mm"), (1, "kk")] {
        script.add(side, a, &format!("${payload}"));
    }
    script.print();
}

/// Uses the payload as each argument of each command, and leaves the tree bare again.
fn every_role(script: &mut Script, payload: &str, side: Side) {
    let other = (side + script.dice.within(1..=2)) % 3;
    script.add(side, "root", payload);
    script.add(side, payload, "k");
    script.add(other, "root", "m");
    script.print();
    script.add(side, "root", payload);
    script.del(side, payload);
    script.exchange("m", &format!("${payload}"));
    script.exchange(payload, "n");
    script.print();
    script.exchange("n", payload);
    script.add(other, "root", &format!("${payload}"));
    script.print();
    // Both arguments alike, which is not always a command without effect.
    if payload.contains('$') {
        script.exchange(payload, payload);
        script.print();
    }
    script.del(side, "root");
    script.del(other, "root");
}

/// Looks for one of two similar payloads where the other would win, or is the only one there.
pub fn near_equal(script: &mut Script, number: usize) {
    let mut pair = match PAIRS.get(number / 2) {
        Some(pair) => pair.map(String::from),
        None => ["a", "b"].map(|last| "x".repeat(COMMON_PREFIXES[number / 2 - PAIRS.len()]) + last),
    };
    pair.rotate_left(number % 2);
    let [wanted, decoy] = pair;
    let shielded = |payload: &str| {
        format!("{}{payload}", if payload.starts_with(['$', ',']) { "$" } else { "" })
    };
    // Long payloads leave room for only one of the two.
    let is_long = wanted.len() > 16;
    for is_there in if is_long { vec![script.dice.one_in(2)] } else { vec![false, true] } {
        let (path, top) = (script.path(2), script.name(ROOT));
        let parent = script.reach(ROOT, &path);
        if is_there {
            script.add((path[0] + 1) % 3, &top, &shielded(&wanted));
        }
        script.add(0, &script.name(parent), &shielded(&decoy));
        for side in 0..3 {
            script.add(side, &wanted, "w");
            script.add(side, &decoy, "v");
        }
        script.print();
        (0..3).for_each(|side| script.del(side, &wanted));
        script.print();
        script.exchange(&wanted, "$u");
        script.exchange(&wanted, "u");
        script.print();
        (0..3).for_each(|side| script.del(side, &script.name(ROOT)));
        if script.name(ROOT) != top {
            script.exchange(&script.name(ROOT), &top);
        }
    }
}

/// Every valid way to put commas, `$` and letters between the parentheses, up to four
/// characters, for each command; and some longer ones.
pub fn patterns(script: &mut Script, number: usize) {
    let (verb, share) = (number % 7, number / 7);
    let name = match verb {
        0..3 => format!("Add{}", SIDES[verb]),
        3..6 => format!("Del{}", SIDES[verb - 3]),
        _ => "Exchange".into(),
    };
    let spell = |length: u32, code: usize| -> String {
        (0..length)
            .map(|place| [',', '$', char::from(b'a' + place as u8)][code / 3usize.pow(place) % 3])
            .collect()
    };
    let longest = if name.starts_with("Del") { 3 } else { 4 };
    let all = (1..=longest)
        .flat_map(|length| (0..3usize.pow(length)).map(move |code| spell(length, code)));
    let mut insides: Vec<String> = all
        .filter(|inside| script.is_valid(&format!("{name}({inside})")))
        .skip(share)
        .step_by(14)
        .collect();
    const LONGER: [&str; 14] = [
        "a,,,b",
        "a,b,c",
        "a,b,,c",
        "a,,b,c",
        "a,,b,,c",
        "a,,,,b",
        ",,,,a",
        "a,b,,",
        ",,a,,",
        "a,$,b",
        "a,,$b",
        "a,,,,,,,,,b",
        "a,b,c,,,d",
        "a,b,$c",
    ];
    insides.push(LONGER[share].into());
    script.dice.shuffle(&mut insides);
    for inside in insides {
        let line = format!("{name}({inside})");
        let Ok(
            Command::Add { first, .. }
            | Command::Del { first, .. }
            | Command::Exchange { first, .. },
        ) = syntax::parse_bare(line.as_bytes())
        else {
            continue;
        };
        // The target gets its child first: some payloads can be no Add's first argument.
        let first = piece(first);
        script.add(1, "root", "k");
        if name.starts_with("Del") {
            script.add(verb - 3, "k", "m");
        }
        match first.starts_with(['$', ',']) {
            true => _ = script.add(1, "root", &format!("${first}")),
            false => script.exchange("k", first),
        }
        script.command(&line);
        // The second time, the place is taken.
        if name.starts_with("Add") {
            script.command(&line);
        }
        script.print();
        script.del(1, "root");
    }
}

/// Lines that depend on readings which are open by default. They drop out unless those are graded.
pub fn unsettled(script: &mut Script, number: usize) {
    let letter = SIDES[number % 3];
    script.grow(0, 4);
    script.print();
    script.line(&match number {
        0..3 => format!("Add{letter}(root,$)"),
        3..6 => "Exchange(root,$)".into(),
        6..9 => format!("Add{letter}(root,$é→ß)"),
        _ => format!("Add{letter}(root,$a{}b)", ['\t', '\u{1}', '\u{7f}'][number % 3]),
    });
    script.print();
}
