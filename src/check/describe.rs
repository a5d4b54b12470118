//! Puts an inquiry's outcome into words, as a report.

use super::fault::{Cause, Fault};
use super::inquiry::Inquiry;
use super::observation::denial_hint;
use super::result::{AlsoBroken, CaseCounts, Finding, Kind, Report, Verdict};
use super::score;
use crate::sandbox::{Ending, MAX_PROCESSES, MAX_THREADS};
use crate::text::{self, MIB, count};

const STDERR_LINES: usize = 8;

pub fn report(inquiry: &Inquiry) -> Report {
    let verdict = if inquiry.faults.is_empty() { Verdict::Pass } else { Verdict::Fail };
    let blank = inquiry.lab.checker.report(verdict, None);
    let (observed, rules) = (inquiry.observed(), score::rules(inquiry));
    let passed = observed.iter().filter(|(_, seen)| seen.failure.is_none()).count();
    let (total, run) = (blank.cases.total, observed.len());
    let mut notes = Vec::new();
    if run < inquiry.cases.len() {
        let why = if inquiry.has_waited_enough() {
            "too many runs had ended at a limit"
        } else {
            "they would end at a limit in the same way"
        };
        notes.push(format!("Skipped {}: {why}.", count(inquiry.cases.len() - run, "case")));
    }
    let all_rules = inquiry.lab.checker.assignment.model().map_or(0, |model| model.rules().len());
    if verdict == Verdict::Pass && rules.len() < all_rules {
        notes.push(format!("These cases exercise only {} of the {all_rules} rules; the default cases exercise all.", rules.len()));
    }
    if inquiry.unexamined > 0 && inquiry.erratic == 0 {
        notes.push(format!(
            "Did not look into {}; mend these faults and check again.",
            count(inquiry.unexamined, "further failing case")
        ));
    }
    Report {
        cases: CaseCounts { total, run, passed, skipped: total - run },
        findings: inquiry.faults.iter().map(|fault| finding(inquiry, fault)).collect(),
        rules,
        notes,
        ..blank
    }
}

fn finding(inquiry: &Inquiry, fault: &Fault) -> Finding {
    let (checker, case) = (inquiry.lab.checker, &fault.case);
    let model = checker.assignment.model();
    let mistake = match fault.cause {
        Cause::Mistake(index) => model.map(|model| model.mistakes()[index]),
        _ => None,
    };
    let sentence = model
        .and_then(|model| model.rules().iter().find(|rule| Some(rule.name) == fault.rule))
        .map(|rule| rule.sentence);
    let message = match (&fault.cause, mistake) {
        (_, Some(mistake)) => mistake.message.into(),
        (Cause::Layout(slots), _) => layout_message(inquiry, slots),
        (Cause::LineEnds, _) => {
            "Each line, the last one too, must end in a single LF under `--compare exact`.".into()
        }
        _ => {
            what_happened(inquiry, fault)
                + &sentence
                    .map(|rule| format!(" This input needs the rule: {rule}"))
                    .unwrap_or_default()
        }
    };
    let size = fault.threshold.map(|threshold| {
        let (amount, unit) = (threshold.size.amount, threshold.size.unit);
        let is_exact = threshold.is_sharp
            && fault.unshrunk.is_none()
            && !(fault.out_of_budget && fault.seen.is_costly());
        if is_exact {
            format!("fails from {amount} {unit} on")
        } else {
            format!("fails with {amount} {unit}")
        }
    });
    let mut notes: Vec<String> =
        checker.assignment.shrink_obstacle().map(String::from).into_iter().collect();
    notes.extend(
        fault
            .out_of_budget
            .then(|| "Shrinking used up its budget of runs, so a simpler input may exist.".into()),
    );
    notes.extend(
        denial_hint(&fault.seen.stderr).filter(|_| inquiry.lab.program.policy.access.is_some()),
    );
    let has_no_finding =
        |also: &&AlsoBroken| inquiry.faults.iter().all(|other| other.rule != Some(&also.rule));
    let shown = 2 * case.expected.len() + 4096;
    let actual = |output: &[u8]| text::escape_invalid(&output[..output.len().min(shown)]);
    Finding {
        kind: fault.kind,
        rule: fault.rule.map(String::from),
        message: size.as_ref().map_or(message.clone(), |size| format!("It {size}. {message}")),
        input: text::escape_invalid(&case.input),
        expected: text::escape_invalid(&case.expected),
        actual: actual(&fault.seen.output),
        truncated: fault.seen.cut || fault.seen.output.len() > shown,
        mistake: mistake.map(|mistake| mistake.name.into()),
        size,
        stderr: stderr_end(inquiry, &fault.seen.stderr),
        other_actual: fault.other.as_ref().map(|other| actual(&other.output)),
        also: fault.also.iter().filter(has_no_finding).cloned().collect(),
        notes,
        corpus_case: fault.unshrunk.clone().filter(|_| checker.suite.is_stored),
        drawing: case.modelled(checker.assignment).and_then(|(model, input)| model.draw(input)),
    }
}

fn what_happened(inquiry: &Inquiry, fault: &Fault) -> String {
    let limits = inquiry.lab.checker.limits;
    match (fault.kind, fault.seen.ending) {
        (Kind::Inconsistent, _) => {
            "The program answers the same input differently from one run to the next.".into()
        }
        (Kind::WrongOutput, _) => "The output is wrong.".into(),
        (Kind::MemoryLimit, _) => {
            format!("The program takes more than {} MiB of memory.", limits.memory / MIB as u64)
        }
        (_, Ending::Idle) => {
            format!("The program sleeps or waits for more than {} s.", limits.idle_seconds())
        }
        (Kind::Timeout, _) => {
            format!("The program does not end within {} s of CPU time.", limits.cpu_seconds)
        }
        (_, Ending::ScratchFull) => "The program fills its scratch folder.".into(),
        (Kind::OutputLimit, _) => {
            format!("The program writes more than {} MiB.", limits.output as f64 / MIB as f64)
        }
        (_, Ending::TooManyProcesses) => format!(
            "The program starts more than {MAX_PROCESSES} processes or {MAX_THREADS} threads."
        ),
        (_, Ending::Signalled(signal)) => {
            format!("The program is ended by {}.", signal_name(signal))
        }
        (_, Ending::Exited(status @ 132..=139)) => {
            format!("The program is ended by {}.", signal_name(status - 128))
        }
        _ => "The program ends with an uncaught exception.".into(),
    }
}

fn signal_name(signal: i32) -> String {
    match signal {
        libc::SIGSEGV => "a segmentation fault (SIGSEGV)".into(),
        libc::SIGABRT => "an abort (SIGABRT)".into(),
        libc::SIGFPE => "an arithmetic error (SIGFPE)".into(),
        _ => format!("signal {signal}"),
    }
}

fn layout_message(inquiry: &Inquiry, changed: &[usize]) -> String {
    let Some((model, layout)) =
        inquiry.lab.checker.assignment.model().zip(inquiry.theory.layout.as_ref())
    else {
        return String::new();
    };
    let shown =
        |text: &str| if text.is_empty() { "nothing".into() } else { text::quote(text.as_bytes()) };
    let sentence = |&index: &usize| {
        let slot = model.slots()[index];
        format!(
            "The program writes {} {}; it must write {}.",
            shown(&layout[index]),
            slot.place,
            shown(slot.text)
        )
    };
    changed.iter().take(2).map(sentence).collect::<Vec<_>>().join(" ")
}

/// Java names an exception before its trace, so that line is kept however long the trace is.
fn stderr_end(inquiry: &Inquiry, stderr: &str) -> String {
    let workspace = regex_lite::escape(&inquiry.lab.checker.workspace.path().to_string_lossy());
    let our_folders = regex_lite::Regex::new(&format!(r"{workspace}/[\w-]+/(submission/)?"));
    let stderr = our_folders.map_or(stderr.into(), |folders| folders.replace_all(stderr, ""));
    let lines: Vec<&str> = stderr.lines().collect();
    let end = lines.len().saturating_sub(STDERR_LINES);
    let from = lines
        .iter()
        .rposition(|line| line.starts_with("Exception in thread"))
        .map_or(end, |named| named.min(end));
    lines.iter().skip(from).take(STDERR_LINES).flat_map(|line| [line, "\n"]).collect()
}
