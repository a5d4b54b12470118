//! The ternary-tree command language.

mod excerpt;
mod explain;
mod generator;
mod mistakes;
mod model;
mod reference;
mod rules;
mod shrink;
pub mod syntax;
#[cfg(test)]
mod tests;
mod trace;

use anyhow::Result;

use crate::assignment::dice::Dice;
use crate::assignment::layout::{Calibration, Layout, Slot};
use crate::assignment::model::{Drawing, Mistake, Model, Step};
use crate::assignment::readings::Readings;
use crate::assignment::rubric::Rubric;
use crate::assignment::shrink::Shrinker;
use crate::assignment::trace::Trace;
use crate::assignment::{Answer, Assignment, Draft, Generator, Oracle, Steering};
use model::{Machine, Steps};

struct Tritree {
    readings: Readings,
}

pub fn new(settings: &[String]) -> Result<Box<dyn Assignment>> {
    Ok(Box::new(Tritree { readings: Readings::choose(rules::READINGS, settings)? }))
}

impl Oracle for Tritree {
    fn readings(&self) -> &Readings {
        &self.readings
    }

    fn solve(&self, input: &[u8]) -> Result<Answer> {
        reference::solve(input, &self.readings)
    }

    fn trace(&self, input: &str) -> Option<Trace> {
        self.can_handle(input).then(|| trace::trace(input, &self.readings))
    }
}

impl Generator for Tritree {
    fn generate(&self, seed: u64, count: usize) -> Result<Vec<Draft>> {
        Ok(generator::generate(seed, count, &self.readings))
    }

    fn compact_cases(&self) -> usize {
        320
    }

    fn fixed_cases(&self) -> usize {
        generator::round()
    }

    fn undo(&self, input: &str) -> Option<String> {
        let output = |more: &str| {
            String::from_utf8(self.solve([input, more].concat().as_bytes()).ok()?.output).ok()
        };
        let (before, printed) = (output("")?, output("Print()\n")?);
        let top = printed.strip_prefix(&before)?.lines().next()?;
        let lines = format!("DelL({top})\nDelM({top})\nDelR({top})\nExchange({top},root)\n");
        // They miss the root if a deeper node has its payload.
        (output(&format!("{lines}Print()\n"))? == before + "root\n").then_some(lines)
    }

    fn probes(&self) -> &'static [&'static str] {
        &[
            "Print()\n",
            "AddL(root,a)\nAddL(root,b)\n",
            "AddM(root,left)\nAddR(left,deep)\nPrint()\n",
            "AddL(root,one)\nAddR(root,two)\nPrint()\n",
        ]
    }

    fn shrink(&self, shrinker: &mut Shrinker) {
        shrink::pass(shrinker);
    }

    fn excerpt(&self, input: &str, line: usize, dice: &mut Dice) -> Option<String> {
        excerpt::excerpt(input, line, &self.readings, dice)
    }

    fn steering(&self) -> Steering {
        Steering::CHEAP
    }

    fn without(&self, input: &str, unwanted: &dyn Fn(&Trace) -> usize) -> Option<String> {
        Some(trace::without(input, &self.readings, &|line| unwanted(line) > 0))
    }
}

impl Assignment for Tritree {
    fn name(&self) -> &str {
        "tritree"
    }

    fn model(&self) -> Option<&dyn Model> {
        Some(self)
    }

    fn rubric(&self) -> Rubric<'_> {
        Rubric { rules: rules::RULES, points: rules::POINTS }
    }
}

impl Model for Tritree {
    fn mistakes(&self) -> Vec<Mistake> {
        mistakes::catalogue().map(|entry| entry.mistake).collect()
    }

    fn bounds(&self) -> &'static str {
        "Graded cases stay within 250 levels, 2,500 lines, 1,000 characters in a payload, \
         nodes times commands under 1.5 million, and 1 MiB of output."
    }

    fn slots(&self) -> &'static [Slot] {
        model::output::SLOTS
    }

    fn calibrations(&self) -> &'static [Calibration] {
        model::output::CALIBRATIONS
    }

    fn line_end_rule(&self) -> &'static str {
        "print.line-end"
    }

    fn can_handle(&self, input: &str) -> bool {
        input.len() <= 1 << 20 && input.lines().count() <= 5000
    }

    fn predict(&self, input: &str, mistakes: &[usize], layout: &Layout) -> String {
        let mut steps = Steps::RIGHT;
        for entry in mistakes.iter().filter_map(|&index| mistakes::catalogue().nth(index)) {
            (entry.apply)(&mut steps);
        }
        Machine::new(steps, &self.readings, layout).run(input)
    }

    fn explain(&self, input: &str) -> Result<Vec<Step>> {
        Ok(explain::explain(input, &self.readings))
    }

    fn draw(&self, input: &str) -> Option<Drawing> {
        let mut machine = Machine::right(&self.readings);
        input.split_terminator('\n').for_each(|line| machine.carry_out(line));
        explain::draw(&machine.tree)
    }
}
