//! Cases that take one count past the sizes that people give to fixed buffers, within the bounds.

use super::super::model::tree::ROOT;
use super::large::{fill, letters};
use super::script::Script;

type Write = fn(&mut Script);

const KINDS: &[(&str, Write)] = &[
    ("size.nodes", many_matches),
    ("size.width", widest_level),
    ("size.output", longest_output_line),
    ("size.output", many_output_lines),
    ("size.lines", many_of_each_command),
    ("size.payload", many_signs),
];

pub const CASES: usize = KINDS.len();

pub fn write(script: &mut Script, number: usize) {
    let (aim, write) = KINDS[number];
    script.aim = Some(aim);
    write(script);
    script.print();
}

/// More than 1,024 nodes match one command, and then go with one Del.
fn many_matches(script: &mut Script) {
    const NODES: usize = 1036;
    let top = script.child(ROOT, 0);
    let inner = (NODES - 2) / 3 + 1;
    for place in 1..NODES {
        let name = if place < inner { script.fresh() } else { "same".into() };
        script.add((place - 1) % 3, &script.name(top + (place - 1) / 3), &name);
    }
    (0..inner).for_each(|place| script.exchange(&script.name(top + place), "same"));
    script.add(1, "same", "last");
    script.del(1, "same");
    script.exchange("same", "other");
    script.exchange("other", "$too");
    script.print();
    script.del(0, "root");
    script.add(0, "othertoo", "lost");
}

/// 810 nodes on one level, with as few as can be above them.
fn widest_level(script: &mut Script) {
    let mut level = vec![ROOT];
    for width in [2, 4, 10, 30, 90, 270, 810] {
        level = (0..width).map(|place| script.child(level[place / 3], place % 3)).collect();
    }
}

/// One line of more than 512 KiB.
fn longest_output_line(script: &mut Script) {
    fill(script, 364);
    for place in 0..560 {
        let payload = letters(script, 990);
        script.add(place % 3, &script.name(121 + place / 3), &payload);
    }
}

/// More than 65,536 lines.
fn many_output_lines(script: &mut Script) {
    script.reach(ROOT, &[1; 59]);
    (0..1100).for_each(|_| script.print());
}

fn many_of_each_command(script: &mut Script) {
    let child = script.child(ROOT, 0);
    for _ in 0..1100 {
        let name = script.fresh();
        script.exchange(&script.name(child), &name);
        script.add(0, "root", "refused");
    }
}

/// A line may be split at every comma or parenthesis, into an array of pieces.
fn many_signs(script: &mut Script) {
    for (side, sign) in [",", "(", "$"].into_iter().enumerate() {
        script.add(side, "root", &format!("a{sign}").repeat(499));
        script.print();
        script.add(side, "root", &format!("$b{}", sign.repeat(990)));
    }
    script.add(1, &format!("b{}", ",".repeat(990)), "below");
}
