//! The literal model of a statement: its catalogue of mistakes, its layout, and its steps.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::layout::{Calibration, Layout, Slot};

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

    fn explain(&self, input: &str) -> Result<Vec<Step>>;

    /// The tree that the input ends with, if there is one and it is small.
    fn draw(&self, _input: &str) -> Option<Drawing> {
        None
    }
}
