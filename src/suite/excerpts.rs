//! Short parts of the crowded cases. A rare fault that only those show would otherwise be charged
//! to whichever cheap rule they have in common.

use std::collections::{HashMap, HashSet};

use super::bare::{Rules, Sparing};
use super::{Case, Origin};
use crate::assignment::dice::Dice;
use crate::assignment::trace::Fact;
use crate::{parallel, text};

/// A case with more narrow rules than this is crowded.
const FEW_RULES: usize = 3;
/// Every so-manieth line of those ends an excerpt, of which the most telling are kept.
const STEP: usize = 7;
/// With each further rule, a set of rules gets this many times fewer excerpts.
const THINNING: usize = 3;

/// Something in an input that a fault may hang on.
#[derive(PartialEq, Eq, Hash)]
enum Content {
    Fact(Fact),
    /// A line without its letters and digits.
    Signs(Vec<u8>),
}

/// At most two for every three small cases.
pub fn make(sparing: &Sparing, small: &[(&Case, Rules)], jobs: usize) -> Vec<Case> {
    let mut cut = cut(sparing, small, jobs);
    if cut.is_empty() {
        return Vec::new();
    }
    Dice::new(0, 0).shuffle(&mut cut);
    cut.sort_by_key(|(_, rules)| rules.len());
    let mut common = Common::default();
    small.iter().for_each(|(case, rules)| _ = common.narrow(contents(sparing, case), rules));
    let mut alike: HashMap<Rules, usize> = HashMap::new();
    let mut ranked = Vec::from_iter(cut.into_iter().map(|(case, rules)| {
        let is_needed = common.narrow(contents(sparing, &case), &rules);
        let rarity = THINNING.saturating_pow(rules.len() as u32);
        let turn = *alike.entry(rules).and_modify(|turn| *turn += 1).or_insert(2);
        (if is_needed { 0 } else { rarity.saturating_mul(turn) }, case)
    }));
    ranked.sort_by_key(|(rank, _)| *rank);
    let kept = ranked.into_iter().take(2 * small.len() / 3);
    kept.map(|(_, case)| Case { origin: Origin::Excerpt, ..case }).collect()
}

/// For each content, the rules that all its cases exercise.
#[derive(Default)]
struct Common(HashMap<Content, Rules>);

impl Common {
    /// Takes in one more case. Returns whether that frees some content of a rule.
    fn narrow(&mut self, contents: impl Iterator<Item = Content>, rules: &Rules) -> bool {
        let mut is_freed = false;
        for content in contents {
            let shared = self.0.entry(content).or_insert_with(|| rules.clone());
            is_freed |= !shared.is_subset(rules);
            shared.retain(|rule| rules.contains(rule));
        }
        is_freed
    }
}

fn cut(sparing: &Sparing, small: &[(&Case, Rules)], jobs: usize) -> Vec<(Case, Rules)> {
    let crowded = small.iter().filter(|(_, rules)| rules.len() > FEW_RULES);
    let ends = crowded.flat_map(|(case, _)| (0..case.bulk().1).map(move |line| (*case, line)));
    let ends = Vec::from_iter(ends.step_by(STEP).zip(0..));
    let cut = |&((case, line), turn): &((&Case, usize), u64)| {
        let input = str::from_utf8(&case.input).ok()?;
        let input = sparing.assignment.excerpt(input, line, &mut Dice::new(0, turn))?;
        let case = Case::graded(sparing.assignment, &input)?;
        let rules = sparing.narrow_rules(&case);
        Some((case, rules))
    };
    let mut known = HashSet::new();
    let cut = parallel::map(&ends, jobs, cut).into_iter().flatten();
    cut.filter(|(case, _)| known.insert(case.input.clone())).collect()
}

fn contents<'c>(sparing: &Sparing, case: &'c Case) -> impl Iterator<Item = Content> + use<'c> {
    let facts = case.trace(sparing.assignment).into_iter().flat_map(|trace| &trace.facts);
    let signs =
        |line: &[u8]| line.iter().copied().filter(|it| !it.is_ascii_alphanumeric()).collect();
    facts.copied().map(Content::Fact).chain(text::lines(&case.input).map(signs).map(Content::Signs))
}
