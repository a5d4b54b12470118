//! Level-order traversal of an n-ary tree that is given as lists of children.

mod explain;
mod generator;
mod mistakes;
mod model;
pub mod reference;
mod rules;
mod shrink;
pub mod syntax;
#[cfg(test)]
mod tests;

use anyhow::{Result, ensure};

use crate::assignment::model::Model;
use crate::assignment::readings::{Reading, Readings};
use crate::assignment::rubric::Rubric;
use crate::assignment::shrink::Shrinker;
use crate::assignment::trace::Trace;
use crate::assignment::{Answer, Assignment, Draft, Generator, Oracle};
use crate::text::quote;
use syntax::Spelling;

const WIDE_INTEGERS: &str = "wide-integers";

const READINGS: &[Reading] = &[Reading {
    name: WIDE_INTEGERS,
    values: &["accept", "verbatim", "refuse"],
    open_by_default: true,
    question: "Is a value beyond 32 bits, or one spelt like +5, 007 or -0, written as the number \
               it is, copied as it stands, or refused?",
}];

/// The statement gives no sizes. These leave a plain recursive solution in Python room to spare.
const MOST_NODES: usize = 12_000;
const MOST_LEVELS: usize = 300;

struct Nary {
    readings: Readings,
    model: model::Literal,
}

pub fn new(settings: &[String]) -> Result<Box<dyn Assignment>> {
    let readings = Readings::choose(READINGS, settings)?;
    let verbatim = readings.is(WIDE_INTEGERS, "verbatim");
    let spelling = if verbatim { Spelling::Verbatim } else { Spelling::Plain };
    Ok(Box::new(Nary { readings, model: model::Literal { spelling } }))
}

impl Oracle for Nary {
    fn readings(&self) -> &Readings {
        &self.readings
    }

    fn solve(&self, input: &[u8]) -> Result<Answer> {
        let tree = syntax::parse(input)?;
        let mut depends_on = Vec::new();
        if let Some(node) = tree.values.iter().position(|value| syntax::is_wide(value)) {
            ensure!(
                !self.readings.is(WIDE_INTEGERS, "refuse"),
                "token {}: {} is not a 32-bit integer in plain spelling (reading {WIDE_INTEGERS}=refuse)",
                tree.position(node),
                quote(tree.values[node].as_bytes())
            );
            depends_on.push(WIDE_INTEGERS);
        }
        let output = reference::solve(&tree, self.model.spelling)?.into_bytes();
        Ok(Answer { output, depends_on, remark: None })
    }

    fn is_legal(&self, input: &[u8]) -> bool {
        syntax::parse(input).is_ok_and(|tree| {
            // With just one `#` missing it is the last node's, whose list is always empty.
            (tree.len().saturating_sub(1)..=tree.len()).contains(&tree.markers)
                && tree.len() <= MOST_NODES
                && tree.levels().count() <= MOST_LEVELS
                && syntax::print(&tree).as_bytes() == input
        })
    }

    fn trace(&self, input: &str) -> Option<Trace> {
        syntax::parse(input.as_bytes()).ok().map(|tree| rules::trace(&tree))
    }
}

impl Generator for Nary {
    fn generate(&self, seed: u64, count: usize) -> Result<Vec<Draft>> {
        let wide =
            !self.readings.is_open(WIDE_INTEGERS) && !self.readings.is(WIDE_INTEGERS, "refuse");
        Ok((0..count).map(|index| generator::case(seed, index, wide)).collect())
    }

    fn compact_cases(&self) -> usize {
        60
    }

    fn probes(&self) -> &'static [&'static str] {
        &["7 #\n", "4 8 # #\n", "1 2 3 4 # # # #\n"]
    }

    fn shrink(&self, shrinker: &mut Shrinker) {
        shrink::pass(shrinker);
    }
}

impl Assignment for Nary {
    fn name(&self) -> &str {
        "nary"
    }

    fn model(&self) -> Option<&dyn Model> {
        Some(&self.model)
    }

    fn rubric(&self) -> Rubric<'_> {
        Rubric { rules: rules::RULES, points: rules::POINTS }
    }
}
