//! Scripts of calls and their answers read back as they are written, and so does what a description
//! generates and shrinks.

use std::sync::LazyLock;

use crate::assignment::dice::Dice;
use crate::assignment::shrink::{Shrinker, Trial};
use crate::calls::script::{self, Statement};
use crate::calls::{answer, wire};
use crate::custom::definition::Definition;
use crate::description::Description;

const MOST_RUNS: usize = 40;

static DESCRIPTION: LazyLock<Description> = LazyLock::new(|| {
    let file = r#"
        name = "calls"
        reference = "calls.py"
        calls = true
        [input]
        start = "{let n}q = Queue([{n commas sorted x}], {n..n})\n{1..9 lines step}\n"
        step = { add = "q.add({x}, \"{word}\")", merge = "q.merge({{{0..3 commas keyed pair}}})" }
        pair = "{x}: ({x}, None)"
        word = "/[a-c ]{0,4}/"
        n = "0..5"
        x = "-99..99"
    "#;
    Definition::parse(file.as_bytes()).ok().and_then(|it| it.description).expect("a description")
});

/// Takes a script or an answer.
pub fn calls(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let write = |all: &[Statement]| String::from_iter(all.iter().map(|it| format!("{it}\n")));
    if let Ok(statements) = script::parse(&text) {
        let written = write(&statements);
        assert_eq!(script::parse(&written).map(|again| write(&again)), Ok(written));
        for value in statements.iter().flat_map(Statement::values) {
            let mut words = String::new();
            wire::write(value, &|_| 0, &mut words);
            let read = wire::read(&mut words.split_whitespace(), 0).map(|it| it.to_string());
            assert!(words.split(' ').any(|it| it == "h0") || read == Some(value.to_string()));
        }
    }
    if let Ok(entries) = answer::parse(data) {
        let written = answer::write(&entries);
        assert_eq!(answer::parse(&written).map(|again| answer::write(&again)), Ok(written));
    }
    wire::read(&mut text.split_whitespace(), 0);
    generated(data.iter().fold(0, |seed: u64, &byte| seed.wrapping_mul(31) ^ u64::from(byte)));
}

fn generated(seed: u64) {
    let Some(first) = DESCRIPTION.generate(seed, 1000) else { return };
    let is_script = |text: &str| assert!(script::parse(text).is_ok(), "{text:?}");
    DESCRIPTION
        .mutate(&first, Dice::new(seed, 0))
        .iter()
        .chain([&first])
        .for_each(|it| is_script(it));
    let mut runs = 0;
    let mut test = |candidate: &str| {
        runs += 1;
        match DESCRIPTION.validate(candidate) {
            _ if runs > MOST_RUNS => Trial::OutOfBudget,
            Ok(()) if runs % 3 > 0 => Trial::Fails,
            _ => Trial::Rejected,
        }
    };
    let mut shrinker = Shrinker::new(first, &mut test);
    shrinker.settle(|shrinker| DESCRIPTION.shrink(shrinker));
    is_script(shrinker.best());
    assert!(shrinker.best().starts_with("q = Queue("), "{:?}", shrinker.best());
}
