//! The literal model of a statement: its rules, its catalogue of mistakes, and its traces.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::layout::{Calibration, Layout, Slot};

/// How much a rule's presence in a minimal failing input says about the fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// Nearly every input needs it.
    Basic,
    /// Inputs often need it just to set a situation up or to show its effect.
    Ordinary,
    /// Shrinking removes it unless the fault depends on it.
    Special,
}

#[derive(Debug, Clone, Copy)]
pub struct Rule {
    /// `group.name`. Rules about size are in the group `size`.
    pub name: &'static str,
    pub sentence: &'static str,
    pub tier: Tier,
    /// For a rule that expects an error or no effect: the ordinary rule that has to hold too.
    pub counterpart: Option<&'static str>,
}

impl Rule {
    pub const fn new(name: &'static str, tier: Tier, sentence: &'static str) -> Self {
        Self { name, sentence, tier, counterpart: None }
    }

    pub const fn beside(mut self, counterpart: &'static str) -> Self {
        self.counterpart = Some(counterpart);
        self
    }
}

pub fn group_of(rule: &str) -> &str {
    rule.split_once('.').map_or(rule, |(group, _)| group)
}

#[derive(Debug, Clone, Copy)]
pub struct Mistake {
    pub name: &'static str,
    pub rule: &'static str,
    /// What the program does, then what it must do.
    pub message: &'static str,
}

/// A mistake, and how it overrides the steps `S` of a model.
pub struct Catalogued<S> {
    pub mistake: Mistake,
    pub apply: fn(&mut S),
}

impl<S> Catalogued<S> {
    pub const fn new(
        name: &'static str,
        rule: &'static str,
        message: &'static str,
        apply: fn(&mut S),
    ) -> Self {
        Self { mistake: Mistake { name, rule, message }, apply }
    }
}

/// A rule that an input exercises. `detail` is empty, or narrows it down, say to one side.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fact {
    pub rule: &'static str,
    pub detail: &'static str,
}

/// One measure of an input's size.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size {
    pub rule: &'static str,
    /// As in "fails from 101 levels on".
    pub unit: &'static str,
    pub amount: usize,
}

/// What an input exercises when no mistake is made.
#[derive(Debug, Clone, Default)]
pub struct Trace {
    pub facts: BTreeSet<Fact>,
    /// The rules whose effect can reach the output. Only these earn marks.
    pub shown: BTreeSet<&'static str>,
    /// The same measures for every input, the most general first (lines before levels).
    pub sizes: Vec<Size>,
}

impl Trace {
    /// Records the rule, and the rule with its detail.
    pub fn note(&mut self, rule: &'static str, detail: &'static str) {
        if self.facts.insert(Fact { rule, detail }) && !detail.is_empty() {
            self.facts.insert(Fact { rule, detail: "" });
        }
    }

    /// Marks every rule so far as able to reach the output.
    pub fn show(&mut self) {
        self.shown
            .extend(self.facts.iter().filter(|fact| fact.detail.is_empty()).map(|fact| fact.rule));
    }

    /// Records a size. Its rule counts as exercised from `notable` on.
    pub fn measure(&mut self, size: Size, notable: usize) {
        if size.amount >= notable {
            self.note(size.rule, "");
            self.shown.insert(size.rule);
        }
        self.sizes.push(size);
    }

    pub fn exercises(&self, rule: &'static str) -> bool {
        self.facts.contains(&Fact { rule, detail: "" })
    }

    pub fn rules(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.facts.iter().filter(|fact| fact.detail.is_empty()).map(|fact| fact.rule)
    }
}

/// A tree as data: its nodes in preorder.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Drawing {
    pub nodes: Vec<DrawnNode>,
}

impl Drawing {
    /// Larger trees are not drawn.
    pub const MAX_NODES: usize = 60;
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct DrawnNode {
    pub label: String,
    /// An index into the nodes; none for the root.
    pub parent: Option<usize>,
    /// `L`, `M`, `R`, or empty where children have no named places.
    pub edge: String,
}

/// One step of `explain`.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Step {
    /// Counted from 1.
    pub line: usize,
    /// The part of the input that this step carries out.
    pub source: String,
    /// How it was read, what was picked and why: a sentence each.
    pub remarks: Vec<String>,
    pub rules: Vec<&'static str>,
    pub output: String,
    /// The tree afterwards, if the step changed it.
    pub drawing: Option<Drawing>,
}

/// Inputs are normalised, and accepted by the reference.
pub trait Model: Sync {
    fn rules(&self) -> &'static [Rule];

    fn mistakes(&self) -> Vec<Mistake>;

    /// The bounds that graded cases stay within, as a sentence.
    fn bounds(&self) -> &'static str;

    /// The fixed texts of the output.
    fn slots(&self) -> &'static [Slot];

    /// Inputs from which a program's own texts for the slots can be read off.
    fn calibrations(&self) -> &'static [Calibration];

    /// The rule that a wrong line end breaks.
    fn line_end_rule(&self) -> &'static str;

    /// Whether the model, which is slow, finishes this input within about a second.
    fn can_handle(&self, input: &str) -> bool;

    /// The output with these `mistakes` (indices into the catalogue) and these fixed texts.
    fn predict(&self, input: &str, mistakes: &[usize], layout: &Layout) -> String;

    fn trace(&self, input: &str) -> Trace;

    fn explain(&self, input: &str) -> Result<Vec<Step>>;

    /// The tree that the input ends with, if there is one and it is small.
    fn draw(&self, _input: &str) -> Option<Drawing> {
        None
    }
}
