//! The rules to set aside: those that account for every failed case and leave the most points.
//!
//! The search is exact, by branch and bound. A greedy choice could make one more pass lower a mark.

use std::cmp::Ordering;

use super::Outcome;
use super::sheet::{RuleSet, Sheet};
use crate::assignment::rubric::Tier;

/// Sums of points that differ by less are equal.
const EPSILON: f64 = 1e-9;

pub struct Cover {
    pub aside: RuleSet,
    /// With the rules that then have no case, or lack their prerequisite.
    pub lost: RuleSet,
}

pub struct Search<'a> {
    sheet: &'a Sheet,
    /// The rules of failed cases, without the sets that hold another.
    failed: Vec<&'a RuleSet>,
    /// For each rule, the same of the passed cases that show it.
    witnesses: Vec<Vec<&'a RuleSet>>,
    /// For each rule, its prerequisite's place.
    needs: Vec<Option<usize>>,
    suspected: &'a RuleSet,
}

/// Of two sets of rules, the one that ranks lower is set aside.
#[derive(Clone, Copy)]
struct Rank {
    points: f64,
    rules: usize,
    unsuspected: usize,
    generality: usize,
}

impl Rank {
    fn order(self, other: Self) -> Ordering {
        let rest = |it: Self| (it.rules, it.unsuspected, it.generality);
        match (self.points - other.points).abs() < EPSILON {
            true => rest(self).cmp(&rest(other)),
            false => self.points.total_cmp(&other.points),
        }
    }
}

fn minimal(mut sets: Vec<&RuleSet>) -> Vec<&RuleSet> {
    sets.sort_by_cached_key(|set| set.count_ones(..));
    let mut kept: Vec<&RuleSet> = Vec::new();
    for set in sets {
        if !kept.iter().any(|smaller| smaller.is_subset(set)) {
            kept.push(set);
        }
    }
    kept
}

impl<'a> Search<'a> {
    /// `suspected` only decides between sets that leave the same points.
    pub fn new(sheet: &'a Sheet, outcomes: &[Outcome], suspected: &'a RuleSet) -> Self {
        let with = |outcome| sheet.cases.iter().zip(outcomes).filter(move |it| *it.1 == outcome);
        let failed = with(Outcome::Failed).map(|(case, _)| &case.exercised);
        let witnesses = |rule| {
            let showing = with(Outcome::Passed).filter(|(case, _)| case.shown.contains(rule));
            minimal(showing.map(|(case, _)| &case.exercised).collect())
        };
        Self {
            sheet,
            failed: minimal(failed.filter(|rules| !rules.is_clear()).collect()),
            witnesses: (0..sheet.rules.len()).map(witnesses).collect(),
            needs: sheet.rules.iter().map(|(it, _)| sheet.place(it.prerequisite?)).collect(),
            suspected,
        }
    }

    /// The best set that holds these rules.
    pub fn best(&self, forced: RuleSet) -> Cover {
        let mut best = None;
        self.descend(forced, self.sheet.set_of([]), &self.failed, &mut best);
        let (_, aside) = best.expect("setting every rule aside accounts for every failure");
        Cover { lost: self.lost(&aside), aside }
    }

    /// The prerequisite for want of which the rule is not earned. One that is not basic only has to
    /// be seen at work.
    pub fn unmet(&self, rule: usize, lost: &RuleSet) -> Option<usize> {
        self.needs[rule].filter(|&needed| match self.sheet.rules[needed].0.tier {
            Tier::Basic => lost.contains(needed),
            _ => self.witnesses[needed].is_empty(),
        })
    }

    /// It can only grow with `aside`, which is what makes it a bound.
    pub fn lost(&self, aside: &RuleSet) -> RuleSet {
        let mut lost = aside.clone();
        for (rule, witnesses) in self.witnesses.iter().enumerate() {
            let has_case = witnesses.iter().any(|case| case.is_disjoint(aside));
            if !has_case || self.unmet(rule, &lost).is_some() {
                lost.insert(rule);
            }
        }
        lost
    }

    fn descend(
        &self,
        aside: RuleSet,
        mut barred: RuleSet,
        open: &[&'a RuleSet],
        best: &mut Option<(Rank, RuleSet)>,
    ) {
        let open = Vec::from_iter(open.iter().copied().filter(|set| set.is_disjoint(&aside)));
        let (lost, rules) = (self.lost(&aside), &self.sheet.rules);
        let further = |rule: usize| if lost.contains(rule) { 0.0 } else { rules[rule].1 };
        let mut rank = Rank {
            points: lost.ones().map(|rule| rules[rule].1).sum(),
            rules: aside.count_ones(..),
            unsuspected: aside.difference_count(self.suspected),
            generality: aside
                .ones()
                .map(|it| Tier::Special as usize - rules[it].0.tier as usize)
                .sum(),
        };
        // Failures that share no rule each take one more.
        let mut taken = self.sheet.set_of([]);
        for set in &open {
            if set.difference(&barred).all(|rule| !taken.contains(rule)) {
                rank.points += set.difference(&barred).map(further).fold(f64::INFINITY, f64::min);
                rank.rules += 1;
                taken.union_with(set);
            }
        }
        if rank.points.is_infinite() || best.as_ref().is_some_and(|it| rank.order(it.0).is_ge()) {
            return;
        }
        let Some(smallest) = open.iter().min_by_key(|set| set.difference_count(&barred)) else {
            *best = Some((rank, aside));
            return;
        };
        let mut choices = Vec::from_iter(smallest.difference(&barred));
        choices.sort_by(|&a, &b| further(a).total_cmp(&further(b)));
        for rule in choices {
            let mut more = aside.clone();
            more.insert(rule);
            self.descend(more, barred.clone(), &open, best);
            barred.insert(rule);
        }
    }
}
