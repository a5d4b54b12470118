//! From which cases pass to a mark, as docs/marks.md says. It knows nothing of programs or findings.
//!
//! Every step can only rise when one more case passes.

mod scheme;
mod search;
mod sheet;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub use scheme::{Keys, Scheme};
use search::{Cover, Search};
pub use sheet::{RuleSet, Sheet};

/// What each slip of form takes off.
pub const SLIP: f64 = 5.0;
/// What each kind of flaw beside the answer takes off.
pub const FLAW: f64 = 10.0;
/// The least share of the rules' points that failures cost which no rule is about.
pub const UNRULED: f64 = 0.1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// Or skipped, since it would have ended at a limit.
    Failed,
    /// The program is too slow to wait for. That fails the rules of size, and no others.
    TooSlow,
    Passed,
}

/// The cases' outcomes when some slips of form are forgiven.
#[derive(Debug, Clone)]
pub struct Reading {
    /// Each with the rule that it breaks, if that follows from the slip alone.
    pub slips: Vec<Option<String>>,
    pub outcomes: Vec<Outcome>,
}

/// How many of some cases fail.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tally {
    pub failed: usize,
    pub of: usize,
}

impl Tally {
    /// Where no case was run, none has passed.
    fn share(self) -> f64 {
        if self.of == 0 { 1.0 } else { self.failed as f64 / self.of as f64 }
    }

    /// The root makes the first failures the dearest.
    fn credit(self) -> f64 {
        1.0 - self.share().sqrt()
    }
}

/// One line of the sum that gives a mark.
#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    /// `earned` of `points`.
    Rules {
        earned: f64,
        points: f64,
        by_shares: bool,
    },
    Unruled(Tally),
    Everyday(Tally),
    /// The best fixed answer fails `fixed` of the cases.
    Generated {
        tally: Tally,
        fixed: usize,
    },
    Stored(Tally),
    Folder {
        name: String,
        tally: Tally,
    },
    OneAnswer,
    Slips(usize),
    /// In a rule that the teacher has singled out.
    SlipIn(&'static str),
    Flaws(usize),
    /// With what it costs.
    Forbidden(f64),
}

#[derive(Debug, Clone)]
pub struct Term {
    pub step: Step,
    /// What it adds to the mark; negative for what it takes off.
    pub value: f64,
    /// The most that it can add.
    pub most: f64,
}

/// A part of what the mark lacks to 100, and the failed cases that it is for.
#[derive(Debug, Clone)]
pub struct Loss {
    pub amount: f64,
    pub cases: Vec<usize>,
    /// The rule that is set aside, if the loss follows from that.
    pub rule: Option<usize>,
}

#[derive(Debug, Clone)]
pub struct RuleMark {
    pub earned: f64,
    pub tally: Tally,
    /// Unless it holds: the rule that is set aside and takes this one with it, which may be itself.
    pub lost_with: Option<usize>,
    pub holds: bool,
    /// The prerequisite that it lacks.
    pub lacks: Option<usize>,
}

#[derive(Debug, Clone, Default)]
pub struct Mark {
    /// From 0 to 100, and not rounded.
    pub score: f64,
    /// Which of the readings counts.
    pub reading: usize,
    pub terms: Vec<Term>,
    /// With what slips and flaws take off, they add up to what the score lacks.
    pub losses: Vec<Loss>,
    pub rules: Vec<RuleMark>,
    pub aside: RuleSet,
}

impl Mark {
    /// `step` is one of flaws, or of what is forbidden.
    pub fn charge(&mut self, step: Step, price: f64) {
        let value = -price.min(self.score);
        self.score += value;
        self.terms.push(Term { step, value, most: 0.0 });
    }
}

/// The best mark that any reading gives; of equal ones, the first. `suspected` has no bearing on the
/// score: it says which rules to set aside where several choices leave the same points.
pub fn mark(sheet: &Sheet, readings: &[Reading], suspected: &RuleSet) -> Mark {
    let marks = readings.iter().enumerate().map(|(index, reading)| {
        let has_size = !sheet.size_rules().is_clear();
        let counted = |&it| if it == Outcome::TooSlow && !has_size { Outcome::Failed } else { it };
        let outcomes = Vec::from_iter(reading.outcomes.iter().map(counted));
        let mark = Mark { reading: index, ..Mark::default() };
        Marking { sheet, outcomes, mark }.finish(&reading.slips, suspected)
    });
    marks
        .reduce(|best, it| if it.score > best.score + 1e-9 { it } else { best })
        .unwrap_or_default()
}

struct Marking<'a> {
    sheet: &'a Sheet,
    outcomes: Vec<Outcome>,
    mark: Mark,
}

impl Marking<'_> {
    fn finish(mut self, slips: &[Option<String>], suspected: &RuleSet) -> Mark {
        let points: f64 = self.sheet.rules.iter().map(|(_, points)| points).sum();
        let by_shares = self.judge_rules(suspected);
        match (self.sheet.folders.is_empty(), points > 0.0) {
            (false, _) => self.add_folders(),
            (_, true) => self.add_rules(points, by_shares),
            _ => self.add_cases(),
        }
        if self.has_one_answer() {
            self.mark.rules.iter_mut().for_each(|it| (it.earned, it.holds) = (0.0, false));
            self.take_off(Step::OneAnswer, self.mark.score, self.not_passed(|_| true));
        }
        self.charge_slips(slips, points);
        self.mark
    }

    fn charge_slips(&mut self, slips: &[Option<String>], points: f64) {
        let sheet = self.sheet;
        let priced = |rule: &Option<String>| {
            sheet.place(rule.as_ref()?).filter(|&at| sheet.singled_out.contains(at))
        };
        let plain = slips.iter().filter(|rule| priced(rule).is_none()).count();
        for at in sheet.set_of(slips.iter().filter_map(priced)).ones() {
            let (rule, worth) = sheet.rules[at];
            let amount = 100.0 * (1.0 - sheet.everyday) * worth / points.max(1e-9);
            self.add(Step::SlipIn(rule.name), -amount.min(self.mark.score), 0.0);
        }
        if plain > 0 {
            self.add(Step::Slips(plain), -(SLIP * plain as f64).min(self.mark.score), 0.0);
        }
    }

    fn add(&mut self, step: Step, value: f64, most: f64) {
        self.mark.score += value;
        self.mark.terms.push(Term { step, value, most });
    }

    /// Adds `credit` of `most`, and charges the rest to these cases.
    fn earn(&mut self, step: Step, credit: f64, most: f64, cases: Vec<usize>) {
        self.add(step, credit * most, most);
        self.mark.losses.push(Loss { amount: (1.0 - credit) * most, cases, rule: None });
    }

    fn take_off(&mut self, step: Step, amount: f64, cases: Vec<usize>) {
        self.add(step, -amount, 0.0);
        self.mark.losses.push(Loss { amount, cases, rule: None });
    }

    fn not_passed(&self, is_counted: impl Fn(usize) -> bool) -> Vec<usize> {
        let is_listed = |&at: &usize| self.outcomes[at] != Outcome::Passed && is_counted(at);
        (0..self.outcomes.len()).filter(is_listed).collect()
    }

    /// Of the cases that the program was not too slow for.
    fn tally(&self, is_counted: impl Fn(&sheet::Entry) -> bool) -> (Tally, Vec<usize>) {
        let is_counted = |at: usize| is_counted(&self.sheet.cases[at]);
        let is_run = |at: usize| self.outcomes[at] != Outcome::TooSlow && is_counted(at);
        let failed = self.not_passed(is_run);
        let of = (0..self.outcomes.len()).filter(|&at| is_run(at)).count();
        let tally = Tally { failed: failed.len(), of };
        (tally, if of == 0 { self.not_passed(is_counted) } else { failed })
    }

    /// Steps 1 and 2. Returns whether the shares leave more than setting rules aside does.
    fn judge_rules(&mut self, suspected: &RuleSet) -> bool {
        let sheet = self.sheet;
        let is_slow = self.outcomes.contains(&Outcome::TooSlow);
        let forced = if is_slow { sheet.size_rules() } else { sheet.set_of([]) };
        let search = Search::new(sheet, &self.outcomes, suspected);
        let Cover { aside, lost } = search.best(forced.clone());
        let alone = |rule| search.lost(&sheet.set_of([rule]));
        let taken_along = Vec::from_iter(aside.ones().map(|rule| (rule, alone(rule))));
        let mut credits: Vec<f64> = Vec::new();
        for (at, (rule, points)) in sheet.rules.iter().enumerate() {
            let (tally, _) = self.tally(|case| case.exercised.contains(at));
            // Doing nothing is no merit in a command that never does anything.
            let needed = rule.prerequisite.filter(|_| rule.is_idle).and_then(|it| sheet.place(it));
            let most = needed.map_or(1.0, |needed| credits[needed]);
            credits.push(if forced.contains(at) { 0.0 } else { tally.credit().min(most) });
            let (holds, is_aside) = (!lost.contains(at), aside.contains(at));
            let taker = taken_along.iter().find(|it| it.1.contains(at)).map(|it| it.0);
            self.mark.rules.push(RuleMark {
                earned: if holds { *points } else { 0.0 },
                tally,
                lost_with: if is_aside { Some(at) } else { taker.filter(|_| !holds) },
                holds,
                lacks: search.unmet(at, &lost).filter(|_| !is_aside),
            });
        }
        self.mark.aside = aside;
        let shares = Vec::from_iter(credits.iter().zip(&sheet.rules).map(|(it, rule)| it * rule.1));
        let by_rules: f64 = self.mark.rules.iter().map(|rule| rule.earned).sum();
        let by_shares = shares.iter().sum::<f64>() > by_rules + 1e-9;
        if by_shares {
            self.mark.rules.iter_mut().zip(shares).for_each(|(rule, share)| rule.earned = share);
        }
        by_shares
    }

    fn add_rules(&mut self, points: f64, by_shares: bool) {
        let (sheet, most) = (self.sheet, 100.0 * (1.0 - self.sheet.everyday));
        let earned: f64 = self.mark.rules.iter().map(|rule| rule.earned).sum();
        self.add(Step::Rules { earned, points, by_shares }, most * earned / points, most);
        for (at, (_, worth)) in sheet.rules.iter().enumerate() {
            let RuleMark { earned, lost_with, .. } = self.mark.rules[at];
            if earned < *worth {
                let rule = lost_with.filter(|_| !by_shares);
                let cases = self.tally(|case| case.exercised.contains(rule.unwrap_or(at))).1;
                self.mark.losses.push(Loss {
                    amount: most * (worth - earned) / points,
                    cases,
                    rule,
                });
            }
        }
        let failed = |at: usize| self.outcomes[at] == Outcome::Failed;
        let unruled = self.not_passed(|at| failed(at) && sheet.cases[at].exercised.is_clear());
        if !unruled.is_empty() {
            let tally = Tally { failed: unruled.len(), of: sheet.cases.len() };
            let amount = self.mark.score * tally.share().max(UNRULED);
            self.take_off(Step::Unruled(tally), amount, unruled);
        }
        if sheet.everyday > 0.0 {
            let (tally, cases) = self.tally(|case| case.is_everyday);
            self.earn(Step::Everyday(tally), tally.credit(), 100.0 * sheet.everyday, cases);
        }
    }

    /// Generated and stored cases share the mark by their numbers.
    fn add_cases(&mut self) {
        let cases = &self.sheet.cases;
        let mut by_answer: HashMap<usize, usize> = HashMap::new();
        for case in cases.iter().filter(|case| case.is_generated) {
            *by_answer.entry(case.answer).or_default() += 1;
        }
        for is_generated in [true, false] {
            let is_counted = |at: usize| cases[at].is_generated == is_generated;
            let (failed, of) =
                (self.not_passed(is_counted), (0..cases.len()).filter(|&at| is_counted(at)));
            let tally = Tally { failed: failed.len(), of: of.count() };
            let fixed = tally.of.saturating_sub(by_answer.values().copied().max().unwrap_or(0));
            let (step, credit) = match is_generated {
                true => {
                    let against = Tally { of: fixed.max(tally.failed).max(1), ..tally };
                    (Step::Generated { tally, fixed }, against.credit())
                }
                false => (Step::Stored(tally), 1.0 - tally.share()),
            };
            if tally.of > 0 {
                self.earn(step, credit, 100.0 * tally.of as f64 / cases.len() as f64, failed);
            }
        }
    }

    fn add_folders(&mut self) {
        let all: f64 = self.sheet.folders.iter().map(|(_, points, _)| points).sum();
        for (name, points, within) in &self.sheet.folders {
            let failed = self.not_passed(|at| within.binary_search(&at).is_ok());
            let tally = Tally { failed: failed.len(), of: within.len() };
            let step = Step::Folder { name: name.clone(), tally };
            self.earn(step, 1.0 - tally.share(), 100.0 * points / all.max(1e-9), failed);
        }
    }

    /// One fixed answer is right now and then, as a stopped clock is.
    fn has_one_answer(&self) -> bool {
        let cases = || self.sheet.cases.iter().zip(&self.outcomes);
        let mut passed = cases().filter(|it| *it.1 == Outcome::Passed).map(|(case, _)| case.answer);
        let first = passed.next();
        first.is_some()
            && passed.all(|answer| Some(answer) == first)
            && cases().any(|(case, outcome)| case.is_generated && *outcome != Outcome::Passed)
    }
}
