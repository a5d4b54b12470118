//! Valid lines that look invalid, or seem to split elsewhere: many to a case, each given to every command.

use super::super::syntax::{self, Command, SIDES};
use super::super::trace::piece;
use super::script::Script;
use crate::assignment::LARGE_INPUT;

/// A case mixes commas, `$` and parentheses with letters and one of these.
#[rustfmt::skip]
const GUESTS: &[&str] = &[
    "!", "\"", "#", "%", "&", "'", "*", "+", "-", ".", "/", ":", ";", "<", "=", ">", "?", "@", "[", "\\", "]", "^", "_", "`",
    "{", "|", "}", "~", "1", "A", "root", "()", ")AddL(", ")DelM(", ")Print(", ")Exchange(", "AddR(", "DelL(", "Print()",
    ",", ",", "$", "$", "(", ")", "x",
];

pub const CASES: usize = 3 * GUESTS.len();

pub fn write(script: &mut Script, number: usize) {
    let guest = GUESTS[number % GUESTS.len()];
    // The guest where it could be taken for an escape, or for quotes around a comma.
    let mut planned =
        Some(["a@,b,c", "@a,b@,c", "a@,@b"][number / GUESTS.len()].replace('@', guest));
    loop {
        let inside = planned.take().unwrap_or_else(|| inside(script, guest));
        // Room for this round, in which it appears up to nine times.
        if script.bytes() + 9 * inside.len() + 120 >= LARGE_INPUT {
            return;
        }
        let line = format!("Exchange({inside})");
        if let Ok(Command::Exchange { first, second }) = syntax::parse_bare(line.as_bytes()) {
            give_to_each_command(script, &inside, piece(first), piece(second));
        }
    }
}

fn inside(script: &mut Script, guest: &str) -> String {
    let mut pieces = |tokens: &[&str], most: usize| -> String {
        (0..script.dice.within(1..=most)).map(|_| script.dice.pick(tokens)).collect()
    };
    let first = pieces(&["a", "a", "$", "(", ")", guest, guest], 3);
    let separator = pieces(&["", "", "", "", ","], 2);
    let second = pieces(&["b", "b", ",", ",", "$", "(", ")", guest, guest], 4);
    format!("{first}{separator},{second}")
}

fn give_to_each_command(script: &mut Script, inside: &str, a: &str, b: &str) {
    let (side, other) = (script.side(), script.side());
    script.add(side, "root", &format!("${a}"));
    // One place is taken: by the second argument as it is written, or by something else.
    let earlier = script.dice.pick(&[format!("${b}"), "k".into(), "k".into()]);
    script.add(other, a, &earlier);
    SIDES.iter().for_each(|letter| script.command(&format!("Add{letter}({inside})")));
    script.print();
    script.del(other, a);
    script.command(&format!("Exchange({inside})"));
    script.print();
    // Del takes the whole of it as one payload.
    script.add(side, "root", &format!("${inside}"));
    script.del((other + 1) % 3, inside);
    script.print();
    script.del(side, "root");
}
