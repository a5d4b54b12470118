//! Puts a finished cover into words, as a report.

use anyhow::Result;

use super::cover::{Cover, Item};
use super::isolate::Fault;
use super::result::{AlsoBroken, CaseCounts, Finding, Kind, ProgramInfo, Report, Verdict};
use super::scheme::Scheme;
use super::{finding, tally};
use crate::assignment::LARGE_INPUT;
use crate::assignment::rubric::group_of;
use crate::suite::Origin;
use crate::text::{self, count};

/// A size is worth telling only if it is the rule, or the input is too long to read.
const READABLE_LINES: usize = 15;
const SEED_ONLY: &str = "Only this seed's own cases show this, so it costs no points: a mark must not depend on the seed.";

pub fn report(cover: Cover) -> Result<Report> {
    let checker = cover.runs.checker;
    let rubric = checker.assignment.rubric();
    let mut findings = finding::group(&cover);
    // A finding is charged for the dearest rule of its group, so that a further fault never makes it cheaper.
    for faults in &mut findings {
        let group = cover.faults[faults[0]].rule.map(group_of);
        let worth = |at: usize| {
            let rule = cover.faults[at].rule.filter(|_| at < cover.marked.0);
            let rule = rule.filter(|rule| group.is_none_or(|group| group == group_of(rule)));
            rule.map_or(0.0, |rule| Scheme::default().worth(rubric, rule))
        };
        faults.sort_by(|&a, &b| worth(b).total_cmp(&worth(a)));
    }
    let verdict = if findings.is_empty() { Verdict::Pass } else { Verdict::Fail };
    let (blank, rules) = (checker.report(verdict, None), cover.rules(&findings));
    let results = cover.items.iter().filter_map(|item| Some(&cover.runs.all[item.result?]));
    let (total, run) = (blank.cases.total, results.clone().count());
    let passes = results.filter(|run| run.failure.is_none());
    let mut notes = notes(&cover);
    notes.extend(passes.clone().find_map(|run| run.seen.remark.clone()));
    if verdict == Verdict::Pass && rules.len() < rubric.rules.len() {
        let (some, all) = (rules.len(), rubric.rules.len());
        notes.push(format!("These cases exercise only {some} of the {all} rules."));
    }
    let in_full = |faults: &Vec<usize>| Finding {
        failing_share: failing_share(&cover, faults),
        ..describe(&cover, faults)
    };
    let mut report = Report {
        cases: CaseCounts { total, run, passed: passes.count(), skipped: total - run },
        findings: findings.iter().map(in_full).collect(),
        rules,
        notes,
        program: Some(ProgramInfo { warm: cover.runs.trusts_warm(), ..ProgramInfo::default() }),
        ..blank
    };
    tally::fill_in(&mut report, &cover).map(|()| report)
}

/// What was left out, and why.
fn notes(cover: &Cover) -> Vec<String> {
    let skipped = cover.items.iter().filter(|item| item.result.is_none());
    let (foreseen, cut): (Vec<&Item>, Vec<&Item>) =
        skipped.partition(|it| cover.would_hang(it.case));
    let mut notes = Vec::new();
    if !foreseen.is_empty() {
        let cases = count(foreseen.len(), "case");
        notes.push(format!("Skipped {cases} that would end at a limit in the same way."));
    }
    if cover.is_cut_short() {
        let large = cut.iter().filter(|item| item.case.input.len() >= LARGE_INPUT).count();
        let has_rules = !cover.runs.checker.assignment.rubric().rules.is_empty();
        notes.push(format!(
            "The check used up its budget of runs, so it stopped shrinking and left out {}, {large} \
             of them large. {}",
            count(cut.len(), "further case"),
            if has_rules { "Each rule's own small cases were still run." } else { "They count as failed." }
        ));
    }
    if cover.unexamined > 0 {
        let cases = count(cover.unexamined, "further failing case");
        notes.push(format!("Did not look into {cases}; mend these faults and check again."));
    }
    if !cover.runs.trusts_warm() {
        notes.push("A warm worker and a fresh process disagreed, so only fresh runs count against the program.".into());
    }
    notes
}

/// All that needs no look at the rest of the suite.
pub fn describe(cover: &Cover, faults: &[usize]) -> Finding {
    let (checker, fault) = (cover.runs.checker, &cover.faults[faults[0]]);
    let (run, origin) = (&cover.runs.all[fault.run], &cover.runs.all[fault.origin].case);
    let (case, is_unmarked) = (&*run.case, faults[0] >= cover.marked.0);
    let kind = fault.other.map_or(run.failure.unwrap_or_default(), |_| Kind::Inconsistent);
    let size = size(cover, fault);
    let message = message(cover, fault, kind);
    let mut notes = Vec::from_iter(checker.assignment.shrink_obstacle().map(String::from));
    notes.extend(
        (!fault.is_minimal)
            .then(|| "Shrinking was cut short, so a simpler input may exist.".into()),
    );
    notes.extend(
        run.judgement.message.as_ref().map(|said| format!("The assignment's checker says: {said}")),
    );
    notes.extend(cover.runs.subject.advice(&run.seen));
    notes.extend(is_unmarked.then(|| SEED_ONLY.into()));
    let shown = 2 * case.expected.len() + 4096;
    let actual = |output: &[u8]| text::escape_invalid(&output[..output.len().min(shown)]);
    let is_stored = origin.origin == Origin::Stored && origin.input == case.input;
    Finding {
        kind,
        rule: fault.rule.filter(|_| !is_unmarked).map(String::from),
        message: size.as_ref().map_or(message.clone(), |size| format!("It {size}. {message}")),
        input: text::escape_invalid(&case.input),
        input_bytes: str::from_utf8(&case.input).is_err().then(|| case.input.clone()),
        expected: text::escape_invalid(&case.expected),
        actual: actual(&run.seen.output),
        truncated: run.seen.cut || run.seen.output.len() > shown,
        mistake: fault
            .cause
            .as_ref()
            .and_then(|cause| cause.mistake)
            .filter(|_| faults.len() == 1)
            .map(String::from),
        size,
        stderr: run.seen.stderr.clone(),
        other_actual: fault.other.map(|other| actual(&cover.runs.all[other].seen.output)),
        also: also(cover, faults),
        notes,
        corpus_case: is_stored.then(|| origin.name.clone()),
        drawing: case.modelled(checker.assignment).and_then(|(model, input)| model.draw(input)),
        trigger: (!fault.trigger.is_empty()).then(|| fault.trigger.to_string()),
        accepted_by: fault.cause.iter().flat_map(|cause| cause.accepted_by.clone()).collect(),
        is_unmarked,
        ..Finding::default()
    }
}

/// For a fault that no rule is about, and that is more than a slip of form.
fn failing_share(cover: &Cover, faults: &[usize]) -> Option<f64> {
    let first = &cover.faults[faults[0]];
    let fixed = Vec::from_iter(cover.items.iter().filter(|item| item.case.origin != Origin::Seed));
    let is_theirs = |item: &&&Item| {
        let trace = item.case.trace(cover.runs.checker.assignment);
        item.result.is_none_or(|id| !cover.runs.all[id].is_as_predicted())
            && faults.iter().any(|&at| cover.faults[at].trigger.is_in(trace))
    };
    match first.is_erratic() {
        true => Some(cover.erratic as f64 / cover.items.len() as f64),
        false if first.rule.is_some() || first.cause.is_some() || faults[0] >= cover.marked.0 => {
            None
        }
        false => Some(fixed.iter().filter(is_theirs).count() as f64 / fixed.len().max(1) as f64),
    }
}

fn message(cover: &Cover, fault: &Fault, kind: Kind) -> String {
    let what = match (&fault.cause, kind) {
        (Some(cause), _) => return cause.message.clone(),
        (_, Kind::Inconsistent) => {
            "The program answers the same input differently from one run to the next."
        }
        (_, Kind::WrongOutput) => "The output is wrong.",
        _ => &cover.runs.all[fault.run].seen.account,
    };
    match fault.rule.and_then(|rule| cover.runs.checker.assignment.rubric().rule(rule)) {
        Some(rule) => format!("{what} This input needs the rule: {}", rule.sentence),
        None => what.into(),
    }
}

fn size(cover: &Cover, fault: &Fault) -> Option<String> {
    let (least, run) = (fault.trigger.size()?, &cover.runs.all[fault.run]);
    let is_of_size = fault.rule.map(group_of) == Some("size");
    let own = cover.runs.trace(fault.run)?.sizes.iter().find(|size| size.unit == least.unit)?;
    let mut larger =
        cover.runs.evidence(cover.runs.all.len()).filter(|it| fault.trigger.is_in(it.1));
    let is_sharp = own.amount == least.amount && larger.all(|(run, _)| run.failure.is_some());
    let is_exact = is_sharp && is_of_size && (fault.is_minimal || !run.is_costly());
    let (amount, unit) = (own.amount, own.unit);
    (is_of_size || run.case.bulk().1 > READABLE_LINES).then(|| match is_exact {
        true => format!("fails from {amount} {unit} on"),
        false => format!("fails with {amount} {unit}"),
    })
}

fn also(cover: &Cover, faults: &[usize]) -> Vec<AlsoBroken> {
    let mut also: Vec<AlsoBroken> = Vec::new();
    for fault in faults[1..].iter().map(|&at| &cover.faults[at]) {
        let (case, origin) = (&cover.runs.all[fault.run].case, &cover.runs.all[fault.origin].case);
        let is_secret = origin.origin == Origin::Stored && origin.input == case.input;
        let is_shown = case.input.len() < 400 && !is_secret;
        let input = if is_shown { text::escape_invalid(&case.input) } else { String::new() };
        let is_new = |rule: &&str| also.iter().all(|known| known.rule != *rule);
        let rule = fault.rule.filter(is_new).filter(|_| fault.rule != cover.faults[faults[0]].rule);
        also.extend(rule.map(|rule| AlsoBroken { rule: rule.into(), input }));
    }
    also
}
