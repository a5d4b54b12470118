//! All that a mark knows before any program runs: the rules' points, and what each case exercises.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use fixedbitset::FixedBitSet;

use super::Scheme;
use crate::assignment::rubric::{Rule, Tier};
use crate::assignment::trace::{Trace, UNUSUAL};
use crate::assignment::{Assignment, LARGE_INPUT};
use crate::suite::{Case, Origin};

/// How many cases stand for everyday use, and how many special rules one of them may exercise.
const EVERYDAY_CASES: usize = 100;
const FEW_SPECIAL: usize = 1;

/// Indices into a sheet's rules.
pub type RuleSet = FixedBitSet;

#[derive(Debug, Clone)]
pub struct Sheet {
    /// Those that some case shows, each with its points.
    pub rules: Vec<(Rule, f64)>,
    pub cases: Vec<Entry>,
    /// A slip of form in one of these costs the rule's points.
    pub singled_out: RuleSet,
    /// The share of the mark that goes to the everyday cases, from 0 to 1.
    pub everyday: f64,
    /// Each subfolder that has points, with those and its cases.
    pub folders: Vec<(String, f64, Vec<usize>)>,
}

#[derive(Debug, Clone, Default)]
pub struct Entry {
    pub exercised: RuleSet,
    /// The exercised rules whose effect can reach the answer.
    pub shown: RuleSet,
    /// Equal for cases with the same answer.
    pub answer: usize,
    pub is_generated: bool,
    pub is_everyday: bool,
}

impl Sheet {
    pub fn new(assignment: &dyn Assignment, cases: &[&Case], scheme: &Scheme) -> Self {
        let all = assignment.rubric().rules;
        let traces = Vec::from_iter(
            cases.iter().map(|case| all.first().and_then(|_| case.trace(assignment))),
        );
        let is_shown =
            |rule: &&Rule| traces.iter().flatten().any(|it| it.shown.contains(rule.name));
        let rules =
            Vec::from_iter(all.iter().filter(is_shown).map(|it| (*it, scheme.points(it.name))));
        let places: HashMap<&str, usize> = rules.iter().map(|it| it.0.name).zip(0..).collect();
        let set = |names: &mut dyn Iterator<Item = &str>| {
            let mut set = RuleSet::with_capacity(rules.len());
            set.extend(names.filter_map(|name| places.get(name).copied()));
            set
        };
        let mut answers = HashMap::new();
        let entries = cases.iter().zip(&traces).map(|(case, trace)| {
            let next = answers.len();
            Entry {
                exercised: set(&mut trace.iter().flat_map(|it| it.rules())),
                shown: set(&mut trace.iter().flat_map(|it| it.shown.iter().copied())),
                answer: *answers.entry(case.expected.trim_ascii_end()).or_insert(next),
                is_generated: case.origin.is_generated(),
                is_everyday: false,
            }
        });
        let folder = |(name, &points): (&String, &f64)| {
            let is_within = |&at: &usize| {
                let folder = Path::new(&cases[at].name).parent();
                folder.is_some_and(|folder| folder.starts_with(name))
            };
            let within = Vec::from_iter((0..cases.len()).filter(is_within));
            (!within.is_empty()).then(|| (name.clone(), points, within))
        };
        let (entries, folders) = (entries.collect(), scheme.folders.iter().filter_map(folder));
        let singled_out = set(&mut scheme.singled_out.iter().map(String::as_str));
        let mut sheet =
            Self { rules, cases: entries, singled_out, everyday: 0.0, folders: folders.collect() };
        for at in sheet.everyday_sample(cases, &traces) {
            (sheet.cases[at].is_everyday, sheet.everyday) = (true, scheme.everyday / 100.0);
        }
        sheet
    }

    /// One plain case for each combination of rules, so that no family of cases outweighs another.
    fn everyday_sample(&self, cases: &[&Case], traces: &[Option<&Trace>]) -> Vec<usize> {
        let mut by_rules = BTreeMap::new();
        for (at, (case, entry)) in cases.iter().zip(&self.cases).enumerate() {
            let special =
                entry.exercised.ones().filter(|&it| self.rules[it].0.tier == Tier::Special);
            let is_usual = traces[at].is_some_and(|trace| !trace.facts.contains(&UNUSUAL));
            let is_plain = case.input.len() < LARGE_INPUT && !case.expected.is_empty();
            let special = special.count();
            let is_added = matches!(case.origin, Origin::Bare | Origin::Excerpt);
            if is_usual && is_plain && special <= FEW_SPECIAL && !is_added {
                by_rules.entry((special, Vec::from_iter(entry.exercised.ones()))).or_insert(at);
            }
        }
        let (plain, special): (Vec<_>, Vec<_>) = by_rules.into_iter().partition(|it| it.0.0 == 0);
        // Half of the sample is plain, if there are that many.
        let spread = |list: Vec<(_, usize)>, most: usize| {
            let taken = most.min(list.len());
            (0..taken).map(move |turn| list[turn * list.len() / taken].1)
        };
        spread(plain, EVERYDAY_CASES / 2).chain(spread(special, EVERYDAY_CASES / 2)).collect()
    }

    pub fn place(&self, rule: &str) -> Option<usize> {
        self.rules.iter().position(|(it, _)| it.name == rule)
    }

    pub fn set_of(&self, rules: impl IntoIterator<Item = usize>) -> RuleSet {
        let mut set = RuleSet::with_capacity(self.rules.len());
        set.extend(rules);
        set
    }

    pub fn size_rules(&self) -> RuleSet {
        self.set_of((0..self.rules.len()).filter(|&at| self.rules[at].0.is_of_size()))
    }
}
