//! The model's run, told one input line at a time.

use super::model::{self, SLOTS, Steps, Text};
use super::rules;
use super::syntax::{Action, Operation, Pair, Scenario, Target};
use crate::assignment::layout::Layout;
use crate::assignment::model::Step;
use crate::text::{count, quote};

/// More pairs or changed lines than this are summed up.
const LISTED: usize = 8;

pub fn steps(scenarios: &[Scenario]) -> Vec<Step> {
    let layout = Layout::standard(SLOTS);
    let mut steps = vec![Step {
        line: 1,
        source: scenarios.len().to_string(),
        remarks: vec![format!("The input has {}.", count(scenarios.len(), "scenario"))],
        ..Step::default()
    }];
    let mut line = 1;
    for (scenario, number) in scenarios.iter().zip(1..) {
        let (lines, operations) = (scenario.lines.len(), scenario.operations.len());
        let mut text: Text = scenario.lines.iter().map(|line| model::split(line)).collect();
        let lengths = Target::ALL.map(|target| scenario.lengths(target));
        let mut step = Step {
            line: line + 1,
            source: lines.to_string(),
            remarks: vec![format!(
                "Scenario {number} has {} of text and {}.",
                count(lines, "line"),
                count(operations, "rule")
            )],
            rules: vec![rules::FRAME],
            ..Step::default()
        };
        line += lines + 2;
        for operation in &scenario.operations {
            line += 1;
            steps.push(step);
            step = Step { line, ..carry_out(operation, &lengths, &mut text, &layout) };
        }
        step.output = format!("Scenario #{number}:\n{}\n", model::write(&text, &layout));
        steps.push(step);
    }
    steps
}

fn carry_out(
    operation: &Operation,
    lengths: &[Vec<usize>; 3],
    text: &mut Text,
    layout: &Layout,
) -> Step {
    let before = text.clone();
    Steps::CORRECT.apply(operation.clone(), text);
    let mut remarks = describe(operation, &lengths[operation.target as usize]);
    let changed: Vec<usize> = (0..text.len()).filter(|&at| text[at] != before[at]).collect();
    remarks.extend(changed.iter().take(LISTED).map(|&at| {
        let written = model::write(&vec![text[at].clone()], layout);
        let shown = quote(written.trim_end_matches('\n').as_bytes());
        format!("Line {} of the text is now {shown}.", at + 1)
    }));
    if changed.is_empty() {
        remarks.push("The text stays as it was.".into());
    } else if changed.len() > LISTED {
        remarks.push(format!("In all, {} lines change.", changed.len()));
    }
    let rules = rules::applied_by(operation, lengths);
    Step { source: operation.to_string(), remarks, rules, ..Step::default() }
}

fn describe(operation: &Operation, lengths: &[usize]) -> Vec<String> {
    let target = operation.target;
    let (noun, scope) = (target.noun(), ["the text", "each line", "each word"][target as usize]);
    match &operation.action {
        Action::Perm(pairs) => {
            let exchange = |[i, j]: &Pair| {
                let needed = i.magnitude().max(j.magnitude());
                let outcome = match lengths.iter().filter(|&&length| length >= needed).count() {
                    0 => "are not exchanged: one is always missing",
                    some if some < lengths.len() => "change places, except where one is missing",
                    _ => "change places",
                };
                format!("In {scope}, {noun}s {i} and {j} {outcome}.")
            };
            let mut remarks: Vec<String> = pairs.iter().take(LISTED).map(exchange).collect();
            if pairs.len() > LISTED {
                remarks.push(format!("And so on, for {} pairs in all.", pairs.len()));
            }
            remarks
        }
        Action::Shift(distance) => {
            let ways = if target == Target::Lines { ["up", "down"] } else { ["left", "right"] };
            let way = ways[usize::from(distance.is_negative())];
            let written = distance.to_string();
            let amount = written.trim_start_matches('-');
            let mut remarks = vec![format!("In {scope}, the {noun}s rotate {way} by {amount}.")];
            let wrapped =
                lengths.iter().filter(|length| (2..=distance.magnitude()).contains(length));
            remarks.extend(wrapped.take(LISTED).map(|&length| {
                let left = distance.modulo(length);
                let rest = if distance.is_negative() { (length - left) % length } else { left };
                format!("With {length} {noun}s, that comes to {way} by {rest}.")
            }));
            remarks
        }
    }
}
