//! Ancient Plates: exchanging and rotating the lines, words and characters of a text.

mod explain;
mod generator;
mod integer;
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
use syntax::Scenario;

const WIDE_INTEGERS: &str = "wide-integers";

const READINGS: &[Reading] = &[Reading {
    name: WIDE_INTEGERS,
    values: &["accept", "refuse"],
    open_by_default: true,
    question: "May a distance or an index lie outside 32 bits, signed?",
}];

/// The contest's bound on a scenario's lines, on its rules, and on a line's characters.
const BOUND: usize = 1000;

struct Plates {
    readings: Readings,
}

pub fn new(settings: &[String]) -> Result<Box<dyn Assignment>> {
    Ok(Box::new(Plates { readings: Readings::choose(READINGS, settings)? }))
}

impl Oracle for Plates {
    fn readings(&self) -> &Readings {
        &self.readings
    }

    fn solve(&self, input: &[u8]) -> Result<Answer> {
        let scenarios = syntax::parse(input)?;
        let mut depends_on = Vec::new();
        if let Some(line) = syntax::first_wide_line(&scenarios) {
            ensure!(
                !self.readings.is(WIDE_INTEGERS, "refuse"),
                "line {line}: a number does not fit in 32 bits (reading {WIDE_INTEGERS}=refuse)"
            );
            depends_on.push(WIDE_INTEGERS);
        }
        Ok(Answer { output: reference::solve(&scenarios)?.into_bytes(), depends_on, remark: None })
    }

    fn is_legal(&self, input: &[u8]) -> bool {
        // Printing undoes everything that the parser merely tolerates.
        syntax::parse(input).is_ok_and(|scenarios| {
            !scenarios.is_empty()
                && scenarios.iter().all(is_within_bounds)
                && syntax::print(&scenarios).as_bytes() == input
        })
    }

    fn optional_newlines(&self) -> usize {
        2
    }

    fn trace(&self, input: &str) -> Option<Trace> {
        syntax::parse(input.as_bytes()).ok().map(|scenarios| rules::trace(&scenarios))
    }
}

impl Generator for Plates {
    fn generate(&self, seed: u64, count: usize) -> Result<Vec<Draft>> {
        let wide =
            !self.readings.is_open(WIDE_INTEGERS) && self.readings.is(WIDE_INTEGERS, "accept");
        Ok((0..count).map(|index| generator::case(seed, index, wide)).collect())
    }

    fn compact_cases(&self) -> usize {
        60
    }

    fn probes(&self) -> &'static [&'static str] {
        &[
            "1\n1\nplate\n0\n",
            "1\n2\nstone\nclay\n1\nPERM L 1,2\n",
            "1\n2\nold new text\nsand\n1\nSHIFT W 1\n",
        ]
    }

    fn shrink(&self, shrinker: &mut Shrinker) {
        shrink::pass(shrinker);
    }
}

impl Assignment for Plates {
    fn name(&self) -> &str {
        "plates"
    }

    fn model(&self) -> Option<&dyn Model> {
        Some(&model::Literal)
    }

    fn rubric(&self) -> Rubric<'_> {
        Rubric { rules: rules::RULES, points: rules::POINTS }
    }
}

fn is_within_bounds(scenario: &Scenario) -> bool {
    let is_plain = |line: &String| {
        line.len() <= BOUND && line.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic())
    };
    scenario.lines.len() <= BOUND
        && scenario.operations.len() <= BOUND
        && scenario.lines.iter().all(is_plain)
}
