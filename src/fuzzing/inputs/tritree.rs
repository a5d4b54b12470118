//! Scripts of tree commands, a few of them damaged.

use arbitrary::{Arbitrary, Result, Unstructured};

use super::{Input, pick};
use crate::assignment::shrink::join_lines;
use crate::builtin::tritree::syntax::SIDES;

const MOST_LINES: usize = 80;
const COMMON: &[&str] = &["root", "a", "b", "a", "ab", "c"];
const ODD: &[&str] =
    &["a,", ",a", ",", "a,b", "$", "$a", "a$", "A", "(", ")", ";", "é", "\t", "aa", "1", "01"];
const DAMAGE: &[&str] = &[" ", ",", "(", ")", "$", "x", "\t", "é"];

#[derive(Debug)]
pub struct Script(Vec<String>);

impl<'a> Arbitrary<'a> for Script {
    fn arbitrary(source: &mut Unstructured<'a>) -> Result<Self> {
        let mut lines = Vec::new();
        while !source.is_empty() && lines.len() < MOST_LINES {
            lines.push(line(source)?);
        }
        lines.push("Print()".into());
        Ok(Self(lines))
    }
}

impl Input for Script {
    const ASSIGNMENT: &'static str = "tritree";

    fn text(&self) -> String {
        join_lines(&self.0)
    }
}

fn line(source: &mut Unstructured) -> Result<String> {
    // An invalid line ends the script, so those are rare.
    Ok(match source.arbitrary()? {
        kind @ ..=251u8 => command(kind, source)?,
        252 => String::new(),
        253 => format!(" {} ", command(source.arbitrary()?, source)?),
        kind => {
            let mut line = command(source.arbitrary()?, source)?;
            let places: Vec<_> = line.char_indices().map(|(at, _)| at).collect();
            let at = *source.choose(&places)?;
            match kind {
                254 => drop(line.remove(at)),
                _ => line.insert_str(at, source.choose(DAMAGE)?),
            }
            line
        }
    })
}

fn command(kind: u8, source: &mut Unstructured) -> Result<String> {
    let [first, second] = source.arbitrary::<[u8; 2]>()?.map(|choice| match choice {
        ..224 => pick(COMMON, choice),
        _ => pick(ODD, choice),
    });
    let side = pick(&SIDES, kind / 16);
    Ok(match kind % 16 {
        0..=8 => format!("Add{side}({first},{second})"),
        9 | 10 => format!("Add{side}({first},${second})"),
        11 => format!("Del{side}({first})"),
        12 | 13 => format!("Exchange({first},{second})"),
        14 => format!("Exchange({first},${second})"),
        _ => "Print()".into(),
    })
}
