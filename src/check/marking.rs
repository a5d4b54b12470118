//! Writes a mark into a report: the score, how it adds up, each rule's points and each finding's cost.

use std::path::Path;

use super::Checker;
use crate::assignment::rubric::{Rule, group_of};
use crate::mark::{
    self, FLAW, Loss, Mark, Outcome, Reading, SLIP, Sheet, Step, Tally, Term, UNRULED,
};
use crate::result::ledger::Ledger;
use crate::result::{
    Finding, GroupResult, Kind, MarkStep, Report, RuleResult, RuleStatus, Verdict,
};
use crate::suite::Case;
use crate::text::count;

/// Only a pass scores 100.
const BEST_FAILURE: f64 = 99.9;

pub fn by_group(rules: &[RuleResult]) -> Vec<GroupResult> {
    let mut groups: Vec<GroupResult> = Vec::new();
    for rule in rules {
        let name = group_of(&rule.rule);
        let at = groups.iter().position(|group| group.group == name).unwrap_or_else(|| {
            groups.push(GroupResult { group: name.into(), earned: 0.0, points: 0.0 });
            groups.len() - 1
        });
        groups[at].points += rule.weight;
        groups[at].earned += rule.earned();
    }
    for group in &mut groups {
        (group.earned, group.points) = (rounded(group.earned, 6), rounded(group.points, 6));
    }
    groups
}

/// Adding zero mends minus zero.
fn rounded(number: f64, places: i32) -> f64 {
    (number * 10f64.powi(places)).round() / 10f64.powi(places) + 0.0
}

impl<'a> Checker<'a> {
    /// Marks a new report, or a stored one by new points. Returns false if the report's findings
    /// do not explain the mark that these points give, so that the program should be run again.
    pub fn mark(&self, report: &mut Report) -> bool {
        let mut is_explained = true;
        let exact = match (report.verdict, report.own_score) {
            (Verdict::NoSubmission | Verdict::CheckerError, _) => None,
            (Verdict::BuildError, _) => Some(0.0),
            (Verdict::Pass, _) => Some(100.0),
            (Verdict::Fail, Some(own)) => Some(own.min(BEST_FAILURE)),
            (Verdict::Fail, None) => {
                let Some(marked) = self.mark_failure(report) else { return false };
                is_explained = marked.1;
                Some(marked.0)
            }
        };
        if report.verdict == Verdict::Pass {
            let shown = self.suite.shown_rules(self.assignment, self.jobs);
            let rules =
                self.assignment.rubric().rules.iter().filter(|rule| shown.contains(rule.name));
            report.rules = rules.map(|rule| self.holding(rule)).collect();
        }
        if report.own_score.is_none() {
            let by_folder = self.by_folder(report);
            report.groups = if by_folder.is_empty() { by_group(&report.rules) } else { by_folder };
        }
        (report.score, report.exact_score) =
            (exact.map(|it| rounded(it, 1)), exact.map(|it| rounded(it, 9)));
        is_explained
    }

    /// Of readings of the seed's own cases.
    pub(super) fn best_reading(&self, readings: &[Reading]) -> usize {
        let sheet = self.sheet(&self.seed_cases());
        mark::mark(&sheet, readings, &sheet.set_of([])).reading
    }

    fn holding(&self, rule: &Rule) -> RuleResult {
        let weight = self.scheme.points(rule.name);
        let (name, text) = (rule.name.into(), rule.sentence.into());
        RuleResult {
            rule: name,
            status: RuleStatus::Passed,
            weight,
            earned: Some(weight),
            text,
            ..RuleResult::default()
        }
    }

    fn marked_cases(&self, report: &Report, ledger: &Ledger) -> Vec<&'a Case> {
        // Only a program that fails a fixed case is given the bare ones.
        let has_bare = report.findings.iter().any(|it| !it.is_unmarked && it.flaw.is_none());
        if ledger.is_by_heart { self.seed_cases() } else { self.fixed_cases(has_bare) }
    }

    /// Slips of form aside. None if the report is not of this suite.
    pub fn failed_cases(&self, report: &Report) -> Option<Vec<&'a Case>> {
        let Some(ledger) = &report.ledger else { return report.findings.is_empty().then(Vec::new) };
        let cases = self.marked_cases(report, ledger);
        let outcomes = ledger.readings(cases.len())?.swap_remove(ledger.explained).outcomes;
        Some(
            cases
                .into_iter()
                .zip(outcomes)
                .filter(|it| it.1 == Outcome::Failed)
                .map(|it| it.0)
                .collect(),
        )
    }

    fn mark_failure(&self, report: &mut Report) -> Option<(f64, bool)> {
        let mut ledger = report.ledger.clone()?;
        let cases = self.marked_cases(report, &ledger);
        let (sheet, mut readings) = (self.sheet(&cases), ledger.readings(cases.len())?);
        let named =
            report.findings.iter().filter(|it| !it.is_slip).flat_map(|finding| finding.rules());
        let suspected = sheet.set_of(named.filter_map(|rule| sheet.place(rule)));
        readings.swap(0, ledger.explained);
        let mut mark = mark::mark(&sheet, &readings, &suspected);
        if let kinds @ 1.. = report.findings.iter().filter(|it| is_charged_flaw(it)).count() {
            mark.charge(Step::Flaws(kinds), FLAW * kinds as f64);
        }
        if report.findings.iter().any(|it| it.kind == Kind::Forbidden) {
            let price = self.assignment.terms().forbid_cost;
            mark.charge(Step::Forbidden(price), price);
        }
        let (score, mut owners) = (mark.score.min(BEST_FAILURE), ledger.owners());
        let costs = costs(report, &sheet, &mark, &owners);
        let mut order = Vec::from_iter(0..costs.len());
        order.sort_by(|&a, &b| costs[b].total_cmp(&costs[a]));
        let costs = in_tenths(
            &Vec::from_iter(order.iter().map(|&at| costs[at])),
            100.0 - rounded(score, 1),
        );
        let costed = order.iter().zip(costs).map(|(&at, cost)| {
            let finding = &report.findings[at];
            let failing = owners.iter().filter(|owner| **owner == Some(at)).count();
            let is_unruled = finding.rule.is_none() && failing > 0;
            let failing_share =
                is_unruled.then(|| rounded(failing as f64 / owners.len() as f64, 6));
            Finding { cost: Some(cost), failing_share, ..finding.clone() }
        });
        report.findings = costed.collect();
        owners
            .iter_mut()
            .for_each(|owner| *owner = order.iter().position(|at| Some(*at) == *owner));
        ledger.set_owners(&owners);
        report.rules = (0..sheet.rules.len())
            .map(|at| self.rule_result(report, (&sheet, &mark), at, &owners))
            .collect();
        (report.steps, report.ledger) = (mark.terms.iter().map(step).collect(), Some(ledger));
        Some((score, mark.reading == 0))
    }

    fn rule_result(
        &self,
        report: &Report,
        (sheet, mark): (&Sheet, &Mark),
        at: usize,
        owners: &[Option<usize>],
    ) -> RuleResult {
        let (rule, own) = (&sheet.rules[at].0, &mark.rules[at]);
        let naming = report.findings.iter().position(|it| it.rules().any(|name| name == rule.name));
        let status = match naming.is_some() {
            true => RuleStatus::Failed,
            false if own.holds || own.earned > 0.0 => RuleStatus::Passed,
            false => RuleStatus::Untested,
        };
        let is_short = !own.holds || own.earned < sheet.rules[at].1;
        let cases = (0..owners.len())
            .filter(|&case| sheet.cases[case].exercised.contains(own.lost_with.unwrap_or(at)));
        let loss = Loss { amount: 1.0, cases: cases.collect(), rule: own.lost_with };
        let shares = shares(report, sheet, &loss, owners);
        let dearest = (0..shares.len()).rev().max_by(|&a, &b| shares[a].total_cmp(&shares[b]));
        RuleResult {
            status,
            earned: Some(own.earned),
            is_set_aside: mark.aside.contains(at),
            finding: naming.or(dearest.filter(|_| is_short)).map(|index| index + 1),
            prerequisite: own
                .lacks
                .filter(|_| status == RuleStatus::Untested)
                .map(|it| sheet.rules[it].0.name.into()),
            cases: Some(own.tally.of),
            failed: Some(own.tally.failed),
            ..self.holding(rule)
        }
    }

    /// The subfolders of a corpus that have points, each earned by the share of its cases that pass.
    fn by_folder(&self, report: &Report) -> Vec<GroupResult> {
        let group = |(name, &points): (&String, &f64)| {
            let within = report.folders.iter().filter(|it| Path::new(&it.folder).starts_with(name));
            let (passed, total) =
                within.map(|it| (it.passed, it.total)).reduce(|a, b| (a.0 + b.0, a.1 + b.1))?;
            let step = report.steps.iter().find(|step| step.step == *name && step.most > 0.0);
            let share = step.map_or(passed as f64 / total as f64, |step| step.value / step.most);
            Some(GroupResult { group: name.clone(), earned: rounded(points * share, 4), points })
        };
        self.scheme.folders.iter().filter_map(group).collect()
    }
}

fn is_charged_flaw(finding: &Finding) -> bool {
    finding.flaw.is_some() && finding.kind != Kind::Forbidden && !finding.is_unmarked
}

/// What each finding takes off the score.
fn costs(report: &Report, sheet: &Sheet, mark: &Mark, owners: &[Option<usize>]) -> Vec<f64> {
    let mut costs = vec![0.0; report.findings.len()];
    let is_priced = |rule| {
        mark.terms.iter().any(|it| matches!(it.step, Step::SlipIn(own) if Some(own) == rule))
    };
    for term in &mark.terms {
        let is_charged = |&at: &usize| {
            let finding = &report.findings[at];
            match term.step {
                Step::SlipIn(own) => finding.is_slip && finding.rule.as_deref() == Some(own),
                Step::Slips(_) => finding.is_slip && !is_priced(finding.rule.as_deref()),
                Step::Flaws(_) => is_charged_flaw(finding),
                Step::Forbidden(_) => finding.kind == Kind::Forbidden,
                _ => false,
            }
        };
        let charged = Vec::from_iter((0..costs.len()).filter(is_charged));
        charged.iter().for_each(|&at| costs[at] -= term.value / charged.len() as f64);
    }
    for loss in &mark.losses {
        costs
            .iter_mut()
            .zip(shares(report, sheet, loss, owners))
            .for_each(|(cost, share)| *cost += share);
    }
    costs
}

/// Each finding's part of a loss: all for the one that names its rule, or else by their failed cases.
fn shares(report: &Report, sheet: &Sheet, loss: &Loss, owners: &[Option<usize>]) -> Vec<f64> {
    let rule = loss.rule.map(|at| sheet.rules[at].0.name);
    let naming = report
        .findings
        .iter()
        .position(|it| !it.is_slip && it.rules().any(|name| Some(name) == rule));
    let charged = |cases: &mut dyn Iterator<Item = usize>| {
        Vec::from_iter(
            cases.filter_map(|case| owners[case]).filter(|&at| at < report.findings.len()),
        )
    };
    let choices = [
        Vec::from_iter(naming),
        charged(&mut loss.cases.iter().copied()),
        charged(&mut (0..owners.len())),
    ];
    let charged = choices.into_iter().find(|it| !it.is_empty()).unwrap_or(vec![0]);
    let share =
        |finding| charged.iter().filter(|&&it| it == finding).count() as f64 / charged.len() as f64;
    (0..report.findings.len()).map(|finding| loss.amount * share(finding)).collect()
}

/// Rounded so that they still add up to the total, unless they are all nothing.
fn in_tenths(amounts: &[f64], total: f64) -> Vec<f64> {
    let mut tenths = Vec::from_iter(amounts.iter().map(|amount| (amount * 10.0 + 1e-6).floor()));
    let mut order = Vec::from_iter((0..amounts.len()).filter(|&at| amounts[at] > 0.0));
    order.sort_by(|&a, &b| {
        (amounts[b] * 10.0 - tenths[b]).total_cmp(&(amounts[a] * 10.0 - tenths[a]))
    });
    let lacking = ((total * 10.0).round() - tenths.iter().sum::<f64>()) as usize;
    order.into_iter().take(lacking).for_each(|at| tenths[at] += 1.0);
    tenths.into_iter().map(|it| it / 10.0).collect()
}

fn step(term: &Term) -> MarkStep {
    let (most, number) = (rounded(term.most, 2), |it: f64| rounded(it, 2));
    let fail = |tally: &Tally| format!("{} of {} fail", tally.failed, tally.of);
    let (step, how) = match &term.step {
        Step::Rules { earned, points, by_shares } => {
            let name = if *by_shares { "rules, by shares" } else { "rules" };
            (name, format!("{most} × {}/{} points", number(*earned), number(*points)))
        }
        Step::Unruled(tally) => (
            "cases without a rule",
            format!("{}: that share of the above, at least {}%", fail(tally), 100.0 * UNRULED),
        ),
        Step::Everyday(tally) => (
            "everyday use",
            format!("{}: {most} × (1 − √({}/{}))", fail(tally), tally.failed, tally.of),
        ),
        Step::Generated { tally, fixed } => {
            let against = (*fixed).max(tally.failed).max(1);
            let how = format!(
                "{}, and {fixed} with one fixed answer: {most} × (1 − √({}/{against}))",
                fail(tally),
                tally.failed
            );
            ("generated cases", how)
        }
        Step::Stored(tally) => {
            ("stored cases", format!("{most} × {}/{} pass", tally.of - tally.failed, tally.of))
        }
        Step::Folder { name, tally } => {
            (&**name, format!("{most} × {}/{} pass", tally.of - tally.failed, tally.of))
        }
        Step::OneAnswer => ("one answer", "all the cases that pass have the same answer".into()),
        Step::Slips(slips) => ("form", format!("{}, at {SLIP} each", count(*slips, "slip"))),
        Step::Flaws(kinds) => ("flaws", format!("{}, at {FLAW} each", count(*kinds, "kind"))),
        Step::Forbidden(price) => {
            ("forbidden", format!("the sources use what is not allowed, at {price}"))
        }
        Step::SlipIn(rule) => ("form", format!("a slip in {rule}, at that rule's points")),
    };
    MarkStep { step: step.into(), how, value: rounded(term.value, 6), most: rounded(term.most, 6) }
}
