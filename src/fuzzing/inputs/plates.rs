//! Scenarios of short texts, with indices and distances around their lengths and far beyond.

use arbitrary::{Arbitrary, Result, Unstructured};

use super::{Input, pick};
use crate::builtin::plates::syntax::{self, Action, Integer, Operation, Scenario, Target};

const WORDS: &[&str] = &[
    "a",
    "ab",
    "abc",
    "ba",
    "aab",
    "stone",
    "1",
    "1,2",
    "PERM",
    "é€x",
    "abcdefghijklmnopqrstuvwx",
];
const FAR: &[&str] = &[
    "24",
    "1000",
    "65537",
    "2147483647",
    "2147483648",
    "4294967297",
    "9223372036854775807",
    "9223372036854775808",
    "340282366920938463463374607431768211457",
];

#[derive(Debug)]
pub struct Scenarios(Vec<Scenario>);

impl<'a> Arbitrary<'a> for Scenarios {
    fn arbitrary(source: &mut Unstructured<'a>) -> Result<Self> {
        several(source, 1, 3, |source| {
            let lines = several(source, 0, 9, line)?;
            Ok(Scenario { lines, operations: several(source, 0, 12, operation)? })
        })
        .map(Self)
    }
}

impl Input for Scenarios {
    const ASSIGNMENT: &'static str = "plates";

    fn text(&self) -> String {
        syntax::print(&self.0)
    }
}

fn several<T>(
    source: &mut Unstructured,
    least: usize,
    most: usize,
    item: impl Fn(&mut Unstructured) -> Result<T>,
) -> Result<Vec<T>> {
    (0..source.int_in_range(least..=most)?).map(|_| item(source)).collect()
}

fn line(source: &mut Unstructured) -> Result<String> {
    Ok(several(source, 0, 6, |source| source.choose(WORDS).copied())?.join(" "))
}

fn operation(source: &mut Unstructured) -> Result<Operation> {
    let target = *source.choose(&Target::ALL)?;
    let action = if source.arbitrary()? {
        let sign = *source.choose(&["", "-"])?;
        Action::Shift(integer(sign, 0, source.arbitrary()?))
    } else {
        Action::Perm(several(source, 1, 4, |source| {
            Ok(source.arbitrary::<[u8; 2]>()?.map(|choice| integer("", 1, choice)))
        })?)
    };
    Ok(Operation { target, action })
}

fn integer(sign: &str, least: u8, choice: u8) -> Integer {
    let text = match choice {
        ..240 => format!("{sign}{}", least + choice % 8),
        _ => format!("{sign}{}", pick(FAR, choice)),
    };
    Integer::parse(&text).expect("these are digits")
}
