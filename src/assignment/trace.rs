//! What an input exercises: rules, finer features, and sizes.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashSet};
use std::sync::{LazyLock, Mutex, PoisonError};

/// A feature of an input. `detail` is empty, or narrows the rule down, say to one side. A feature
/// that belongs to no rule, or to several, has only a `detail`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fact {
    pub rule: &'static str,
    pub detail: &'static str,
}

/// Of an input that does not stand for everyday use, whatever its rules: an invalid one, say.
pub const UNUSUAL: Fact = Fact { rule: "", detail: "an unusual input" };

/// By lengths first, which spares most comparisons of text.
impl Ord for Fact {
    fn cmp(&self, other: &Self) -> Ordering {
        let order = |a: &str, b: &str| match a.len().cmp(&b.len()) {
            Ordering::Equal if a.is_empty() || std::ptr::eq(a, b) => Ordering::Equal,
            Ordering::Equal => a.cmp(b),
            unequal => unequal,
        };
        order(self.rule, other.rule).then_with(|| order(self.detail, other.detail))
    }
}

impl PartialOrd for Fact {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// One measure of an input's size.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size {
    /// Empty if no rule is about it.
    pub rule: &'static str,
    /// As in "fails from 101 levels on".
    pub unit: &'static str,
    pub amount: usize,
    /// From this amount on, the rule counts as exercised.
    pub notable: usize,
}

/// Rules that programs tend to carry out with one piece of code, and the feature that they share.
pub type SharedFeature = (&'static str, &'static [&'static str]);

/// What an input exercises when no mistake is made.
#[derive(Debug, Clone, Default)]
pub struct Trace {
    pub facts: BTreeSet<Fact>,
    /// The rules whose effect can reach the output. Only these earn marks.
    pub shown: BTreeSet<&'static str>,
    /// The most general first: lines before levels.
    pub sizes: Vec<Size>,
}

impl Trace {
    /// Records the rule, and the rule with its detail.
    pub fn note(&mut self, rule: &'static str, detail: &'static str) {
        if self.facts.insert(Fact { rule, detail }) && !detail.is_empty() && !rule.is_empty() {
            self.facts.insert(Fact { rule, detail: "" });
        }
    }

    pub fn note_shared(&mut self, shared: &[SharedFeature]) {
        for (feature, rules) in shared {
            if rules.iter().any(|rule| self.exercises(rule)) {
                self.note("", feature);
            }
        }
    }

    /// Marks every rule so far as able to reach the output.
    pub fn show(&mut self) {
        self.shown
            .extend(self.facts.iter().filter(|fact| fact.detail.is_empty()).map(|fact| fact.rule));
    }

    pub fn measure(&mut self, size: Size) {
        if size.amount >= size.notable && !size.rule.is_empty() {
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

/// A name that is known only at run time, kept once for the life of the process.
pub fn intern(name: &str) -> &'static str {
    static NAMES: LazyLock<Mutex<HashSet<&'static str>>> = LazyLock::new(Mutex::default);
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    names.get(name).copied().unwrap_or_else(|| {
        let kept: &'static str = String::from(name).leak();
        names.insert(kept);
        kept
    })
}
