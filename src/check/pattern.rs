//! Features that an input may have, and sets of them that mark out a kind of input.

use std::fmt;

use crate::assignment::trace::{Fact, Size, Trace, UNUSUAL};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Feature {
    Fact(Fact),
    /// At least this size.
    Size(Size),
}

impl Feature {
    pub fn is_in(self, trace: &Trace) -> bool {
        self.shared_with(trace) == Some(self)
    }

    /// As much of it as the trace has too.
    fn shared_with(self, trace: &Trace) -> Option<Self> {
        match self {
            Self::Fact(fact) => trace.facts.contains(&fact).then_some(self),
            Self::Size(own) => {
                let other = trace.sizes.iter().find(|size| size.unit == own.unit)?;
                let amount = own.amount.min(other.amount);
                (amount >= own.notable).then_some(Self::Size(Size { amount, ..own }))
            }
        }
    }

    pub fn rule(self) -> &'static str {
        match self {
            Self::Fact(Fact { rule, .. }) | Self::Size(Size { rule, .. }) => rule,
        }
    }
}

/// An input holds a pattern if it has all its features; every input holds the empty one.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Pattern(pub Vec<Feature>);

impl Pattern {
    /// All features of an input.
    pub fn of(trace: Option<&Trace>) -> Self {
        let features = trace.into_iter().flat_map(|trace| {
            let is_measured = |fact: &Fact| {
                !fact.rule.is_empty() && trace.sizes.iter().any(|size| size.rule == fact.rule)
            };
            let facts = trace.facts.iter().filter(move |it| !is_measured(it) && **it != UNUSUAL);
            let sizes = trace.sizes.iter().filter(|size| size.amount >= size.notable);
            sizes.copied().map(Feature::Size).chain(facts.copied().map(Feature::Fact))
        });
        Self(features.collect())
    }

    pub fn of_rule(rule: &'static str) -> Self {
        Self(vec![Feature::Fact(Fact { rule, detail: "" })])
    }

    pub fn shared_with(&self, trace: Option<&Trace>) -> Self {
        Self(self.0.iter().filter_map(|feature| feature.shared_with(trace?)).collect())
    }

    pub fn is_in(&self, trace: Option<&Trace>) -> bool {
        self.0.iter().all(|feature| trace.is_some_and(|trace| feature.is_in(trace)))
    }

    pub fn details(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter_map(|feature| match feature {
            Feature::Fact(fact) => Some(fact.detail).filter(|it| !it.is_empty()),
            Feature::Size(_) => None,
        })
    }

    pub fn sizes(&self) -> impl Iterator<Item = Size> {
        self.0.iter().filter_map(|feature| match feature {
            Feature::Size(size) => Some(*size),
            Feature::Fact(_) => None,
        })
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = |feature: &Feature| match feature {
            Feature::Size(size) => format!("{} {} or more", size.amount, size.unit),
            Feature::Fact(Fact { rule, detail: "" }) => (*rule).into(),
            Feature::Fact(Fact { rule: "", detail }) => (*detail).into(),
            Feature::Fact(Fact { rule, detail }) => format!("{rule} ({detail})"),
        };
        out.write_str(&Vec::from_iter(self.0.iter().map(name)).join(" with "))
    }
}
