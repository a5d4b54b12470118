//! Which rules hold. A rule is lost only to a finding or a prerequisite, and earned only by a
//! witness: a run that came out as predicted, where the rule makes a difference.

use std::borrow::Cow;
use std::collections::HashMap;

use anyhow::Result;

use super::cover::Cover;
use super::result::{RuleResult, RuleStatus};
use super::runs::Run;
use super::trigger::{self, Trigger};
use crate::assignment::LARGE_INPUT;
use crate::assignment::rubric::{Rule, Tier};
use crate::suite::Case;

/// How many of a rule's runs are searched for a witness, and how many of its own cases are tried.
const SEARCHED: usize = 60;
const TRIED: usize = 4;

impl Cover<'_> {
    fn shows(&self, case: &Case, rule: &Rule) -> bool {
        let trace = case.trace(self.runs.checker.assignment);
        trace.is_some_and(|trace| trace.shown.contains(rule.name))
    }

    /// Whether the program would answer otherwise if what exercises the rule did nothing.
    fn hinges_on(&self, case: &Case, rule: &Rule) -> bool {
        let (assignment, imitation) = (self.runs.checker.assignment, &self.runs.imitation);
        let without = trigger::take_out(assignment, case, &[&Trigger::of_rule(rule.name)]);
        let output = imitation.predict(case);
        without.map_or(!output.is_empty() || case.expected.is_empty(), |without| {
            imitation.predict(&without) != output
        })
    }

    fn has_witness(&self, rule: &Rule, end: usize) -> bool {
        let runs = self.runs.evidence(end).map(|(run, _)| run);
        let runs = runs.filter(|run| run.is_as_predicted() && self.shows(&run.case, rule));
        let (small, large): (Vec<&Run>, Vec<&Run>) =
            runs.partition(|run| run.case.input.len() < LARGE_INPUT);
        // Where only large inputs exercise a rule, getting through one is all that it asks.
        if small.is_empty() {
            return large.iter().any(|run| !run.case.expected.is_empty());
        }
        let (right, imitated): (Vec<&Run>, Vec<&Run>) =
            small.into_iter().partition(|run| !run.is_imitated);
        let spread = |runs: Vec<_>| {
            let step = runs.len().div_ceil(SEARCHED).max(1);
            runs.into_iter().step_by(step)
        };
        let is_relevant = |run: &Run| rule.is_idle || self.hinges_on(&run.case, rule);
        spread(right).chain(spread(imitated)).any(is_relevant)
    }

    /// One fixed answer is right now and then, as a stopped clock is, and witnesses nothing.
    fn answers_vary(&self, end: usize) -> bool {
        let mut outputs = self.runs.evidence(end).map(|(run, _)| &run.seen.output);
        let first = outputs.next();
        outputs.any(|output| Some(output) != first)
    }

    /// Gives each rule without a witness a few small cases of its own, whatever the budget says.
    pub fn try_hidden_rules(&mut self) -> Result<()> {
        let checker = self.runs.checker;
        if self.faults.is_empty() {
            return Ok(());
        }
        let (rubric, shown) = (
            checker.assignment.rubric(),
            checker.suite.shown_rules(checker.assignment, checker.jobs),
        );
        let is_needed = |rule: &&Rule| {
            let is_needed_by = |name: &&str| {
                rubric.rule(name).is_some_and(|it| it.prerequisite == Some(rule.name))
            };
            shown.contains(rule.name) || shown.iter().any(is_needed_by)
        };
        for rule in rubric.rules.iter().filter(is_needed) {
            if self.has_witness(rule, self.runs.all.len()) {
                continue;
            }
            let triggers = self.triggers();
            let is_clear = |case: &Case| self.is_clear(case.trace(checker.assignment));
            let own =
                checker.suite.test_cases(checker.assignment).filter(|case| self.shows(case, rule));
            let steered = own.take(SEARCHED).filter_map(|case| match is_clear(case) {
                true => Some(Cow::Borrowed(case)),
                false => trigger::take_out(checker.assignment, case, &triggers).map(Cow::Owned),
            });
            let relevant = steered.filter(|case| {
                self.shows(case, rule) && (rule.is_idle || self.hinges_on(case, rule))
            });
            let cases: Vec<Cow<Case>> = relevant.take(TRIED).collect();
            self.runs.screen(&cases, &|| {})?;
        }
        Ok(())
    }

    /// `findings` are groups of faults, each with the one that is shown first.
    pub fn rules(&self, findings: &[Vec<usize>]) -> Vec<RuleResult> {
        let checker = self.runs.checker;
        let shown = checker.suite.shown_rules(checker.assignment, checker.jobs);
        let naming = |rule: &Rule, is_main: bool| {
            findings.iter().position(|faults| {
                let faults = if is_main { &faults[..1] } else { &faults[..] };
                faults
                    .iter()
                    .any(|&at| at < self.marked.0 && self.faults[at].rule == Some(rule.name))
            })
        };
        let mut judged: HashMap<&str, (RuleResult, bool)> = HashMap::new();
        let mut results = Vec::new();
        let rubric = checker.assignment.rubric();
        let answers_vary = self.answers_vary(self.marked.1);
        for rule in rubric.rules {
            let is_witnessed =
                self.marked.0 == 0 || answers_vary && self.has_witness(rule, self.marked.1);
            let prerequisite = rule.prerequisite.and_then(|name| judged.get(name));
            let unmet = prerequisite.filter(|(result, works)| {
                let is_basic = rubric.rule(&result.rule).is_some_and(|it| it.tier == Tier::Basic);
                result.status != RuleStatus::Passed && (rule.is_idle && is_basic || !works)
            });
            let lost = |status, finding: Option<usize>| (status, finding.map(|index| index + 1));
            let (status, finding) = match (naming(rule, true), unmet) {
                (Some(finding), _) => lost(RuleStatus::Failed, Some(finding)),
                (None, Some((result, _))) => (RuleStatus::Untested, result.finding),
                _ if is_witnessed || naming(rule, false).is_some() => (RuleStatus::Passed, None),
                _ => match self.hidden_by(rule, findings) {
                    None => (RuleStatus::Passed, None),
                    hiding => lost(RuleStatus::Untested, hiding),
                },
            };
            let needed = unmet.filter(|_| status == RuleStatus::Untested);
            let result = RuleResult {
                rule: rule.name.into(),
                status,
                weight: 1.0,
                text: rule.sentence.into(),
                finding,
                prerequisite: needed.map(|(result, _)| result.rule.clone()),
            };
            if status != RuleStatus::Passed {
                tracing::debug!(rule = rule.name, ?status, finding, result.prerequisite, "lost");
            }
            if shown.contains(rule.name) || status == RuleStatus::Failed {
                results.push(result.clone());
            }
            let works = is_witnessed && unmet.is_none();
            judged.insert(rule.name, (result, works));
        }
        results
    }

    /// The finding whose triggers are in most of the rule's cases; none if they all passed.
    fn hidden_by(&self, rule: &Rule, findings: &[Vec<usize>]) -> Option<usize> {
        let assignment = self.runs.checker.assignment;
        let own = self.items.iter().filter(|item| self.shows(item.case, rule));
        let failing =
            own.filter(|item| item.result.is_none_or(|id| self.runs.all[id].failure.is_some()));
        let failing: Vec<_> = failing.map(|item| item.case.trace(assignment)).collect();
        let hits = |faults: &Vec<usize>| {
            let is_hit = |trace| faults.iter().any(|&at| self.faults[at].trigger.is_in(trace));
            failing.iter().filter(|&&trace| is_hit(trace)).count()
        };
        let marked = findings.iter().enumerate().filter(|(_, faults)| faults[0] < self.marked.0);
        let most = marked.rev().max_by_key(|(_, faults)| hits(faults));
        most.filter(|_| !failing.is_empty()).map(|(index, _)| index)
    }
}
