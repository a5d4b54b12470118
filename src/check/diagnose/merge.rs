//! Which faults are told as one finding, so that one slip in the source is told once. No failure
//! goes unexplained because two faults look alike.

use std::cmp::Reverse;

use anyhow::Result;

use super::Diagnosis;
use super::isolate::Fault;
use super::trigger::{Candidates, Sample};
use crate::assignment::rubric::{Tier, group_of};
use crate::assignment::trace::Trace;
use crate::check::runs::{Mode, RunId};
use crate::suite::Case;
use crate::suite::compact::catches;

/// How well a feature that faults share has to separate, as a share of how well their triggers do.
const AS_WELL: f64 = 0.62;
const FEW_LINES: usize = 12;
/// Among faults that cost this many rules, a faint likeness to one of them is likely to be chance.
const CROWD: usize = 3;

impl Diagnosis<'_> {
    /// Places each fault that is in no finding yet.
    pub(super) fn merge(&mut self) {
        let is_named = |rule: &&&str| self.faults.iter().any(|it| it.rule == Some(**rule));
        let is_crowded = self.aside.iter().filter(is_named).count() >= CROWD;
        for index in self.findings.iter().map(Vec::len).sum()..self.faults.len() {
            let fault = &self.faults[index];
            let is_same = |&at: &usize| {
                fault.same_as == Some(at) || self.are_one(&self.faults[at], fault, is_crowded)
            };
            let likeness = |finding: &Vec<usize>| {
                self.likeness(&Vec::from_iter(
                    finding.iter().map(|&at| &self.faults[at]).chain([fault]),
                ))
            };
            let is_near = |finding: &Vec<usize>| {
                fault.slides_to.is_some_and(|at| finding.contains(&at))
                    || self.covers(finding, fault)
            };
            let known = (self.findings.iter().position(|it| it.iter().any(is_same)))
                .or_else(|| self.findings.iter().position(|it| !is_crowded && is_near(it)))
                .or_else(|| {
                    let scored = self.findings.iter().map(likeness).enumerate();
                    let alike = scored.filter(|it| it.1 >= AS_WELL);
                    alike.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
                });
            match known {
                Some(at) => self.findings[at].push(index),
                None => self.findings.push(vec![index]),
            }
        }
    }

    fn are_one(&self, one: &Fault, other: &Fault, is_crowded: bool) -> bool {
        let both = |is_so: &dyn Fn(&Fault) -> bool| is_so(one) && is_so(other);
        let is_alike = self.runs.all[one.run].fails_like(&self.runs.all[other.run]);
        // Where answers change from run to run, shrinking ends anywhere.
        both(&|it| it.other.is_some() && it.rule.is_none())
            || both(&|it| it.is_avoided) && !both(&|it| it.is_sharp) && self.look_alike(one, other)
            // Shrinking a hang is too dear to tell two of them apart.
            || both(&|it| self.runs.all[it.run].is_costly()) && is_of_size(one) == is_of_size(other)
            || both(&|it| it.rule.is_some() && !it.is_slip)
                && one.rule == other.rule
                && !both(&|it| it.mistake.is_some())
                && (is_alike
                    || one.trigger == other.trigger
                    || !is_crowded && !both(&|it| it.is_sharp || it.mistake.is_some()))
    }

    /// Whether the same goes wrong on the same detail, though of different rules.
    fn look_alike(&self, one: &Fault, other: &Fault) -> bool {
        let [first, second] = [one, other].map(|it| &self.runs.all[it.run]);
        first.fails_like(second)
            && (&first.case.expected, &first.seen.output)
                == (&second.case.expected, &second.seen.output)
            && one.trigger.details().any(|own| other.trigger.details().any(|it| it == own))
    }

    /// Whether the fault costs no rule of its own, and cannot do without one that the finding costs.
    fn covers(&self, finding: &[usize], fault: &Fault) -> bool {
        let (known, rubric) = (&self.faults[finding[0]], self.runs.checker.assignment.rubric());
        let is_named = |rule| self.faults.iter().any(|it| it.rule == Some(rule));
        let exercises =
            |it: &Fault, rule| self.runs.trace(it.run).is_some_and(|it| it.exercises(rule));
        let is_shared = |&rule: &&'static str| {
            rubric.rule(rule).is_some_and(|it| it.tier == Tier::Special)
                && (known.rule == Some(rule) || !is_named(rule))
                && exercises(known, rule)
                && exercises(fault, rule)
        };
        [known, fault].iter().all(|it| it.is_avoided)
            && !(known.is_sharp && fault.is_sharp)
            && self.runs.all[known.run].fails_like(&self.runs.all[fault.run])
            && fault.rule.is_none_or(|rule| !self.aside.contains(&rule))
            && self.aside.iter().any(is_shared)
    }

    /// Notes the earlier fault that this one is a further showing of. Where no features fit a fault well,
    /// shrinking dodges its trigger and finds it again, with whatever it took to dodge as a trigger.
    pub(super) fn trace_back(&mut self, fault: &mut Fault, minimal: RunId) -> Result<()> {
        let is_alike =
            |it: &Self, known: &Fault| known.is_avoided && it.fails_as(minimal, known.run);
        let held = |it: &Self, id: RunId| {
            let trace = it.runs.trace(id);
            let distance = |&at: &usize| {
                let facts = it.runs.trace(it.faults[at].run).zip(trace);
                Reverse(
                    facts.map(|(one, other)| one.facts.symmetric_difference(&other.facts).count()),
                )
            };
            let is_held =
                |&at: &usize| is_alike(it, &it.faults[at]) && it.faults[at].trigger.is_in(trace);
            (0..it.faults.len()).filter(is_held).max_by_key(distance)
        };
        let known = held(self, minimal).filter(|&at| self.faults[at].is_sharp || !fault.is_sharp);
        fault.same_as = known.or_else(|| self.rests_on(minimal));
        let is_doubtful = !fault.is_sharp && !self.runs.all[minimal].is_costly();
        if fault.same_as.is_some()
            || !is_doubtful
            || !self.faults.iter().any(|it| is_alike(self, it))
        {
            return Ok(());
        }
        let free =
            self.shrink(minimal, &self.triggers(true), &|it, id| it.fails_as(id, minimal))?.path;
        let last = free[free.len() - 1];
        // Without a rule, and with no feature that fits it, it has nothing of its own to tell.
        let is_input =
            |known: &Fault| self.runs.all[known.run].case.input == self.runs.all[last].case.input;
        if let Some(at) = self.faults.iter().position(is_input).filter(|_| fault.rule.is_none()) {
            fault.same_as = Some(at);
            return Ok(());
        }
        let Some(at) = held(self, last).filter(|_| !fault.trigger.is_in(self.runs.trace(last)))
        else {
            return Ok(());
        };
        // Shrinking may as well slide into a fault that has nothing to do with this one.
        let (known, is_pair) = (&self.faults[at], fault.trigger.0.len() == 2);
        if self.runs.all[minimal].case.bulk().1 > FEW_LINES || is_pair && !known.is_sharp {
            fault.same_as = Some(at);
        } else if !is_pair && known.rule.map(group_of) == fault.rule.map(group_of) {
            fault.slides_to = Some(at);
        }
        Ok(())
    }

    /// The known mistake that shrinking could not take out of this input, though only a special
    /// case shows it. The failure is then that fault's, which the mistake has only nearly right.
    fn rests_on(&self, minimal: RunId) -> Option<usize> {
        let (checker, case) = (self.runs.checker, &*self.runs.all[minimal].case);
        // A later line may undo what the mistake does in the model, and not in the program.
        let lines = Vec::from_iter(str::from_utf8(&case.input).ok()?.split_inclusive('\n'));
        let without = |at: usize| {
            Case::graded(checker.assignment, &[&lines[..at], &lines[at + 1..]].concat().concat())
        };
        let is_due = lines.len() <= FEW_LINES && !self.mistakes.is_empty();
        let shorter = (0..lines.len()).filter(|_| is_due).filter_map(without);
        let near = Vec::from_iter(shorter.chain([case.clone()]));
        self.faults.iter().position(|known| {
            let rule = known.rule.and_then(|rule| checker.assignment.rubric().rule(rule));
            known.mistake.filter(|_| rule.is_some_and(|it| it.tier == Tier::Special)).is_some_and(
                |mistake| {
                    near.iter().any(|case| {
                        catches(checker.assignment, checker.comparison.mode, case, mistake)
                    })
                },
            )
        })
    }

    /// How well one trigger would do for all these faults, against their own: about 1 if as well.
    fn likeness(&self, faults: &[&Fault]) -> f64 {
        let runs = &self.runs;
        let (first, last) = (&runs.all[faults[0].run], &runs.all[faults[faults.len() - 1].run]);
        let is_unlike = |it: &&Fault| !it.is_avoided || is_of_size(it) != is_of_size(faults[0]);
        // A cause that is known says all that there is to say of its fault.
        if faults.iter().any(is_unlike) {
            return 0.0;
        }
        if let (Some(one), Some(other)) = (&first.seen.site, &last.seen.site) {
            return f64::from(one == other);
        }
        let traces = faults.iter().map(|fault| runs.trace(fault.run));
        let Some(traces) = traces.collect::<Option<Vec<&Trace>>>() else { return 0.0 };
        let is_theirs = |trace: &Trace| faults.iter().any(|fault| fault.trigger.is_in(Some(trace)));
        let is_other =
            |it: &&Fault| it.is_avoided && !traces.iter().any(|own| it.trigger.is_in(Some(own)));
        let others = Vec::from_iter(self.faults.iter().filter(is_other));
        let bears =
            |&id: &RunId| self.is_evidence(id) && !matches!(runs.all[id].mode, Mode::Within(_));
        let samples = (0..runs.all.len()).filter(bears).filter_map(|id| {
            let trace = runs
                .trace(id)
                .filter(|it| !others.iter().any(|other| other.trigger.is_in(Some(it))))?;
            Some(Sample::new(&runs.all[id], trace, !self.is_predicted[id] && is_theirs(trace)))
        });
        let candidates =
            Candidates::shared(runs.checker.assignment.rubric(), &traces, samples.collect());
        let shared = candidates.best();
        let apart = candidates.lift(|_, sample| is_theirs(sample.trace));
        let together = candidates.lift(|_, sample| shared.is_in(Some(sample.trace)));
        let likeness = if apart > 0.0 && !shared.0.is_empty() { together / apart } else { 0.0 };
        let triggers = Vec::from_iter(faults.iter().map(|fault| fault.trigger.to_string()));
        tracing::debug!(?triggers, shared = ?shared.to_string(), likeness, "one fault?");
        likeness
    }
}

fn is_of_size(fault: &Fault) -> bool {
    fault.rule.map(group_of) == Some("size")
}
