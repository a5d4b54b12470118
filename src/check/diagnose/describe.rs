//! Puts faults into words, and says which of them a failed case is due to.

use super::Diagnosis;
use super::isolate::Fault;
use crate::assignment::rubric::group_of;
use crate::check::runs::RunId;
use crate::result::{AlsoBroken, Finding, Kind};
use crate::suite::{Case, Origin};
use crate::{bundle, text};

/// A size is worth telling only if it is the rule, or the input is too long to read.
const READABLE_LINES: usize = 15;
const SHORT_INPUT: usize = 400;
pub(super) const SEED_ONLY: &str = "Only this seed's own cases show this, so it costs no points: a mark must not depend on the seed.";

impl Diagnosis<'_> {
    pub fn findings(&self) -> Vec<Finding> {
        self.findings.iter().map(|faults| self.finding(faults)).collect()
    }

    /// Which of the findings a case that failed, or was skipped, is due to.
    pub fn finding_of(&self, case: &Case) -> Option<usize> {
        let fault = self.owner(case)?;
        self.findings.iter().position(|faults| faults.contains(&fault))
    }

    fn owner(&self, case: &Case) -> Option<usize> {
        let (result, trace) = (self.runs.result(case), case.trace(self.runs.checker.assignment));
        if result.is_some_and(|id| self.erratic.contains(&id)) {
            return self.erratic_fault();
        }
        let fit = |&at: &usize| {
            let (fault, own) = (&self.faults[at], &self.runs.all[self.faults[at].run]);
            let is_alike = result.map_or(own.is_costly(), |id| {
                self.runs.all[id].fails_like(own)
                    && self.is_predicted[id] == fault.mistake.is_some()
            });
            let has_rule = fault.rule.zip(trace).is_some_and(|(rule, it)| it.exercises(rule));
            let is_held =
                fault.trigger.is_in(trace) && (fault.is_avoided || fault.mistake.is_some());
            (!fault.is_slip, result == Some(fault.origin), is_held, is_alike, has_rule)
        };
        (0..self.faults.len().min(self.marked)).rev().max_by_key(fit)
    }

    /// It shows the fault of the dearest rule that it costs.
    fn finding(&self, faults: &[usize]) -> Finding {
        let (checker, first) = (self.runs.checker, &self.faults[faults[0]]);
        if faults[0] >= self.marked {
            let mut finding = Finding { is_unmarked: true, rule: None, ..self.describe(first) };
            finding.notes.push(SEED_ONLY.into());
            return finding;
        }
        let marked = Vec::from_iter(
            faults.iter().filter(|&&at| at < self.marked).map(|&at| &self.faults[at]),
        );
        let mut aside = self.aside.clone();
        aside.sort_by_key(|&rule| marked.iter().position(|it| it.rule == Some(rule)));
        aside.sort_by(|a, b| checker.scheme.points(b).total_cmp(&checker.scheme.points(a)));
        let own =
            |rule: &'static str| Some((*marked.iter().find(|it| it.rule == Some(rule))?, rule));
        let costed = Vec::from_iter(aside.iter().filter_map(|rule| own(rule)));
        // The features alone may leave a choice of rules, which the mark then makes.
        let is_free = |rule: &&&str| {
            self.faults[..self.faults.len().min(self.marked)]
                .iter()
                .all(|it| it.rule != Some(**rule))
        };
        let is_open = first.is_avoided && !first.is_rule_shown && !first.is_sharp;
        let in_input = aside.iter().filter(is_free).find(|rule| {
            is_open && self.runs.trace(first.run).is_some_and(|trace| trace.exercises(rule))
        });
        let named = costed.first().copied().or(in_input.map(|rule| (first, *rule)));
        let (shown, rule) = named.map_or((first, first.rule), |(fault, rule)| (fault, Some(rule)));
        // A mistake that leaves some of its finding unexplained is not what the program does.
        let mistake = shown.mistake.filter(|_| marked.len() == 1);
        let also = costed.iter().skip(1).map(|(fault, rule)| self.also(rule, fault));
        Finding { also: also.collect(), ..self.describe(&Fault { rule, mistake, ..shown.clone() }) }
    }

    fn also(&self, rule: &str, fault: &Fault) -> AlsoBroken {
        let case = &self.runs.all[fault.run].case;
        let is_shown = case.input.len() < SHORT_INPUT && self.given_away(fault).is_none();
        let input = if is_shown {
            text::escape_invalid(&bundle::plain(&case.input))
        } else {
            String::new()
        };
        AlsoBroken { rule: rule.into(), input }
    }

    /// The teacher's hidden case that the fault's input came from, and still shows half of.
    fn given_away(&self, fault: &Fault) -> Option<&Case> {
        let [origin, shown] = [fault.origin, fault.run].map(|id| &*self.runs.all[id].case);
        let hidden = self.runs.checker.suite.cases.iter().filter(|it| it.origin == Origin::Stored);
        // A case without a name was made from another, which is no longer known.
        let mut sources = hidden.filter(|it| origin.name.is_empty() || it.name == origin.name);
        sources.find(|it| it.is_given_away_by(&shown.input))
    }

    pub(super) fn describe(&self, fault: &Fault) -> Finding {
        let (assignment, run) = (self.runs.checker.assignment, &self.runs.all[fault.run]);
        let case = &*run.case;
        let kind = fault.other.map_or(run.failure.unwrap_or_default(), |_| Kind::Inconsistent);
        let mistake = fault.mistake.zip(assignment.model()).map(|(at, model)| model.mistakes()[at]);
        let (size, known) =
            (self.size(fault), mistake.map(|it| it.message.into()).or(fault.account.clone()));
        let message = known.unwrap_or_else(|| self.message(fault, kind));
        let judge = if self.runs.checker.is_dialogue() { "interactor" } else { "checker" };
        let mut notes = Vec::from_iter(assignment.shrink_obstacle().map(String::from));
        notes.extend(
            fault
                .is_cut_short
                .then(|| "Shrinking was cut short, so a simpler input may exist.".into()),
        );
        notes.extend(
            run.judgement
                .message
                .as_ref()
                .map(|said| format!("The assignment's {judge} says: {said}")),
        );
        notes.extend(self.runs.subject.advice(&run.seen));
        let shown =
            2 * case.expected.len() + if self.runs.checker.is_dialogue() { 1 << 16 } else { 4096 };
        let actual = |output: &[u8]| {
            let output = self.runs.checker.stream_of(output);
            text::escape_invalid(&output[..output.len().min(shown)])
        };
        let mut finding = Finding {
            kind,
            rule: fault.rule.map(String::from),
            message: size.as_ref().map_or(message.clone(), |size| format!("It {size}. {message}")),
            input: text::escape_invalid(&case.input),
            input_bytes: str::from_utf8(&case.input).is_err().then(|| case.input.clone()),
            expected: text::escape_invalid(&case.expected),
            actual: actual(&run.seen.output),
            truncated: run.seen.cut || self.runs.checker.stream_of(&run.seen.output).len() > shown,
            mistake: mistake.map(|it| it.name.into()),
            size,
            stderr: run.seen.stderr.clone(),
            other_actual: fault.other.map(|other| actual(&self.runs.all[other].seen.output)),
            notes,
            corpus_case: self.given_away(fault).map(|hidden| hidden.name.clone()),
            drawing: case.modelled(assignment).and_then(|(model, input)| model.draw(input)),
            trigger: (!fault.trigger.0.is_empty()).then(|| fault.trigger.to_string()),
            is_slip: fault.is_slip,
            accepted_by: fault.advice.clone(),
            ..Finding::default()
        };
        // A slip of form is named first, and so is a result that differs from run to run.
        let is_named = kind == Kind::Inconsistent || message.starts_with("The output is right");
        let lead =
            if is_named { message.replace("The output", "The result") } else { String::new() };
        self.runs.checker.tell_in_calls(case, &run.seen, &lead, &mut finding);
        self.runs.checker.tell_in_parts(case, &run.seen, &mut finding);
        finding
    }

    fn message(&self, fault: &Fault, kind: Kind) -> String {
        let run = &self.runs.all[fault.run];
        let what = match kind {
            Kind::Inconsistent => {
                "The program answers the same input differently from one run to the next."
            }
            Kind::WrongOutput => &self.runs.checker.what_is_wrong(&run.case, &run.seen.output),
            _ => &run.seen.account,
        };
        match fault.rule.and_then(|rule| self.runs.checker.assignment.rubric().rule(rule)) {
            Some(rule) => format!("{what} This input needs the rule: {}", rule.sentence),
            None => what.into(),
        }
    }

    fn size(&self, fault: &Fault) -> Option<String> {
        let (least, run) = (fault.trigger.sizes().next()?, &self.runs.all[fault.run]);
        let is_of_size = fault.rule.map(group_of) == Some("size");
        let own = self.runs.trace(fault.run)?.sizes.iter().find(|size| size.unit == least.unit)?;
        let is_larger =
            |&id: &RunId| self.is_evidence(id) && fault.trigger.is_in(self.runs.trace(id));
        let all_fail = (0..self.runs.all.len())
            .filter(is_larger)
            .all(|id| self.runs.all[id].failure.is_some());
        let is_exact = own.amount == least.amount
            && all_fail
            && is_of_size
            && !(fault.is_cut_short && run.is_costly());
        let (amount, unit) = (own.amount, own.unit);
        (is_of_size || run.case.bulk().1 > READABLE_LINES).then(|| match is_exact {
            true => format!("fails from {amount} {unit} on"),
            false => format!("fails with {amount} {unit}"),
        })
    }
}
