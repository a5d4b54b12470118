//! Bare cases: for each rule, a few that exercise as little else as can be. Without them, a cheap
//! rule that happens to stand in all of a fault's cases would be charged in its place.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use sha2::{Digest, Sha256};

use super::compact::catches;
use super::{Case, Origin, Suite, excerpts};
use crate::assignment::rubric::{Rule, Tier};
use crate::assignment::shrink::{Shrinker, Trial};
use crate::assignment::trace::Fact;
use crate::assignment::{Assignment, LARGE_INPUT, Steering};
use crate::compare::Compare;
use crate::{cache, parallel, sandbox};

/// How many cases are made for one aim, each without the stray rules of those before it.
const ROUNDS: usize = 3;
/// Among how many cases one without those rules is looked for.
const SEARCHED: usize = 40;
/// A detail that fewer cases have is an accident of theirs, such as a payload.
const FEWEST: usize = 4;
/// How many simpler inputs are looked at for a case, for each that steering may trace.
const EFFORT: usize = 4;

pub type Rules = BTreeSet<&'static str>;

/// A built-in assignment's take seconds to make, and follow from this executable and the suite alone.
pub fn recalled(assignment: &dyn Assignment, suite: &Suite, jobs: usize) -> Vec<Case> {
    let place = || {
        let own = assignment.model().and(sandbox::own_executable().ok())?.metadata().ok()?;
        let fixed = suite.cases.iter().filter(|it| it.origin == Origin::Generated);
        let key = (
            (own.len(), own.modified().ok()?, assignment.name(), suite.is_full),
            (format!("{:?}", assignment.readings()), Vec::from_iter(fixed.map(|it| &it.input))),
        );
        cache::build_place(Sha256::new_with_prefix(postcard::to_stdvec(&key).ok()?))
    };
    let Some(place) = place() else { return make(assignment, suite, jobs) };
    if let Some(kept) = cache::read::<Vec<_>>(&place) {
        let case =
            |(name, input, expected, origin)| Case { origin, ..Case::new(name, input, expected) };
        return kept.into_iter().map(case).collect();
    }
    let cases = make(assignment, suite, jobs);
    let parts = cases.iter().map(|it| (&it.name, &it.input, &it.expected, it.origin));
    cache::write(&place, &Vec::from_iter(parts));
    cases
}

/// Each is named for its rule, and the most telling of a rule's comes first.
fn make(assignment: &dyn Assignment, suite: &Suite, jobs: usize) -> Vec<Case> {
    let rules = assignment.rubric().rules;
    let is_small =
        |case: &&Case| case.origin == Origin::Generated && case.input.len() < LARGE_INPUT;
    let own = Vec::from_iter(suite.cases.iter().filter(is_small));
    if rules.is_empty() || own.is_empty() || assignment.shrink_obstacle().is_some() {
        return Vec::new();
    }
    let narrow =
        Rules::from_iter(rules.iter().filter(|it| it.tier > Tier::Basic).map(|it| it.name));
    let sparing = Sparing { assignment, narrow };
    let excerpts = excerpts::make(&sparing, &sparing.ranked(&own, jobs), jobs);
    // A few cases may have no plain one for a rule, and a built-in assignment has more at little cost.
    let spare = assignment.model().into_iter().flat_map(|_| suite.spare_cases(assignment));
    let small = sparing.ranked(&Vec::from_iter(own.into_iter().chain(spare)), jobs);
    // Excerpts cover the details at less cost, and a teacher's program is too slow to trace them all.
    let with_details =
        excerpts.is_empty() && assignment.steering().proposals > Steering::DEAR.proposals;
    let bare = parallel::map(rules, jobs, |rule| sparing.for_rule(rule, &small, with_details));
    bare.into_iter().flatten().chain(excerpts).collect()
}

/// Makes cases that are sparing with rules.
pub struct Sparing<'a> {
    pub assignment: &'a dyn Assignment,
    /// The rules that are not basic. Only those are cheap enough to be charged in another's place.
    narrow: Rules,
}

impl Sparing<'_> {
    pub fn narrow_rules(&self, case: &Case) -> Rules {
        let rules = case.trace(self.assignment).into_iter().flat_map(|trace| trace.rules());
        rules.filter(|rule| self.narrow.contains(rule)).collect()
    }

    /// With their narrow rules, the barest first.
    fn ranked<'c>(&self, cases: &[&'c Case], jobs: usize) -> Vec<(&'c Case, Rules)> {
        let rules = parallel::map(cases, jobs, |case| self.narrow_rules(case));
        let mut ranked = Vec::from_iter(cases.iter().copied().zip(rules));
        ranked.sort_by_cached_key(|(case, rules)| (rules.len(), case.bulk()));
        ranked
    }

    /// The aims are each known way of breaking the rule, the rule itself, and each of its details.
    fn for_rule(&self, rule: &Rule, small: &[(&Case, Rules)], with_details: bool) -> Vec<Case> {
        let assignment = self.assignment;
        let has = |case: &Case, fact: &Fact| {
            case.trace(assignment)
                .is_some_and(|it| it.shown.contains(rule.name) && it.facts.contains(fact))
        };
        let whole = Fact { rule: rule.name, detail: "" };
        let own = Vec::from_iter(small.iter().filter(|(case, _)| has(case, &whole)));
        let catalogue = assignment.model().map(|model| model.mistakes()).unwrap_or_default();
        let mut bare = Vec::new();
        for mistake in (0..catalogue.len()).filter(|&at| catalogue[at].rule == rule.name) {
            let shows = |case: &Case| {
                has(case, &whole) && catches(assignment, Compare::Lines, case, mistake)
            };
            bare.extend(self.for_aim(rule, &own, ROUNDS, &shows));
        }
        bare.extend(self.for_aim(rule, &own, ROUNDS, &|case| has(case, &whole)));
        let is_due = with_details && rule.tier > Tier::Basic;
        let traces = own.iter().filter(|_| is_due).filter_map(|(case, _)| case.trace(assignment));
        let mut details: BTreeMap<&Fact, usize> = BTreeMap::new();
        for fact in traces.flat_map(|it| &it.facts).filter(|it| it.rule == rule.name) {
            *details.entry(fact).or_default() += 1;
        }
        for (fact, _) in details.into_iter().filter(|(_, cases)| *cases >= FEWEST) {
            let has_one = own.iter().any(|(case, rules)| rules.len() == 1 && has(case, fact));
            bare.extend(self.for_aim(rule, &own, usize::from(!has_one), &|case| has(case, fact)));
        }
        let mut known = HashSet::new();
        bare.retain(|case| known.insert(case.input.clone()));
        bare.into_iter()
            .map(|it| Case { name: rule.name.into(), origin: Origin::Bare, ..it })
            .collect()
    }

    fn for_aim(
        &self,
        rule: &Rule,
        own: &[&(&Case, Rules)],
        rounds: usize,
        shows: &dyn Fn(&Case) -> bool,
    ) -> Vec<Case> {
        let (mut bare, mut stray, mut left) = (Vec::new(), Rules::new(), own.iter());
        while bare.len() < rounds {
            let clear =
                left.clone().filter(|(_, rules)| !stray.is_empty() && rules.is_disjoint(&stray));
            let clear = clear.take(SEARCHED).find(|(case, _)| shows(case));
            let Some((start, _)) = clear.or_else(|| left.find(|(case, _)| shows(case))) else {
                break;
            };
            bare.push(self.strip(start, shows));
            let mut rules = self.narrow_rules(&bare[bare.len() - 1]);
            rules.remove(rule.name);
            if rules.is_empty() {
                break;
            }
            stray.extend(rules);
        }
        bare
    }

    /// The simplest form of the case that still `shows` its aim, has an answer, and gains no rule.
    fn strip(&self, case: &Case, shows: &dyn Fn(&Case) -> bool) -> Case {
        let (mut best, mut left) = (case.clone(), EFFORT * self.assignment.steering().proposals);
        let mut rules = self.narrow_rules(case);
        let mut test = |input: &str| {
            let Some(fewer) = left.checked_sub(1) else { return Trial::OutOfBudget };
            left = fewer;
            let is_barer = |new: &Case| {
                (!new.expected.is_empty() || case.expected.is_empty())
                    && self.narrow_rules(new).is_subset(&rules)
                    && shows(new)
            };
            let Some(new) = Case::graded(self.assignment, input).filter(is_barer) else {
                return Trial::Rejected;
            };
            (rules, best) = (self.narrow_rules(&new), new);
            Trial::Fails
        };
        let input = String::from_utf8_lossy(&case.input).into_owned();
        Shrinker::new(input, &mut test).settle(|shrinker| self.assignment.shrink(shrinker));
        best
    }
}
