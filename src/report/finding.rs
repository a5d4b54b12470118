//! A finding with every part bounded and made visible. Withholding happens here, once for all
//! formats.

use super::diff::{Compare, Diff, Options};
use super::hint::{self, Hint};
use super::parts::Parts;
use super::visible::{self, Line};
use crate::result::{AlsoBroken, CallResult, Drawing, Finding, Flaw, Kind};

const WITHHELD: &str = "This is one of the course's own test cases, so it is not shown.";

pub const ADVICE: &str = "A teacher can accept this with:";

const LONGEST_ADVICE: usize = 2000;
const LONGEST_CALL: usize = 30;
const MOST_ALSO: usize = 6;
const MOST_ALSO_LINES: usize = 6;

/// How much room a format has.
#[derive(Debug, Clone, Copy)]
pub struct Room {
    pub input_rows: usize,
    pub diff_rows: usize,
    pub stderr_rows: usize,
    pub width: usize,
}

#[derive(Debug, Clone)]
pub struct Shown {
    pub rule: Option<String>,
    pub kind: &'static str,
    pub message: String,
    pub cost: Option<String>,
    /// None if withheld.
    pub evidence: Option<Evidence>,
    /// A sentence for each further rule.
    pub also: Vec<String>,
    pub notes: Vec<String>,
    /// Lines of a configuration, to be copied as they are. They may quote the case too.
    pub advice: Vec<String>,
    /// None if withheld: a reason or a repair may quote the case, and a program can choose its line by it.
    pub hints: Vec<Hint>,
}

#[derive(Debug, Clone)]
pub struct Evidence {
    pub corpus_case: Option<String>,
    pub input: Vec<Line>,
    /// "input", or "secret" for one that only an interactor reads.
    pub input_title: &'static str,
    pub parts: Parts,
    pub diff: Diff,
    pub other_run: Option<Diff>,
    pub stderr: Vec<String>,
    pub drawing: Option<Drawing>,
}

impl Shown {
    pub fn new(finding: &Finding, compare: Compare, room: Room, reveal_corpus: bool) -> Self {
        let is_revealed = reveal_corpus || finding.corpus_case.is_none();
        Self {
            rule: finding.rule.as_deref().map(visible::name),
            kind: kind_phrase(finding),
            message: visible::prose(&finding.message),
            cost: super::points::cost(finding),
            evidence: (is_revealed && finding.has_input())
                .then(|| Evidence::new(finding, compare, room)),
            also: finding.also.iter().take(MOST_ALSO).map(also_broken).collect(),
            hints: if is_revealed { hint::hints(finding, "".as_ref()) } else { Vec::new() },
            advice: (finding.accepted_by.iter().filter(|_| is_revealed).take(MOST_ALSO))
                .map(|line| visible::clipped(line, LONGEST_ADVICE))
                .collect(),
            // Notes may quote the case.
            notes: match is_revealed {
                true => finding.notes.iter().map(|note| visible::prose(note)).collect(),
                false => vec![WITHHELD.into()],
            },
        }
    }
}

impl Evidence {
    fn new(finding: &Finding, compare: Compare, room: Room) -> Self {
        let diff = |actual: &str, actual_is_cut| {
            let options =
                Options { compare, actual_is_cut, rows: room.diff_rows, width: room.width };
            Diff::new(finding.expected.as_bytes(), &written_bytes(actual, finding), options)
        };
        let mut own = match finding.calls.is_empty() || finding.other_actual.is_some() {
            true => diff(&finding.actual, finding.truncated),
            false => {
                let options = Options {
                    compare: Compare::Values,
                    actual_is_cut: false,
                    rows: room.diff_rows,
                    width: room.width,
                };
                let [expected, actual] =
                    [true, false].map(|is_due| results(&finding.calls, is_due));
                Diff::new(expected.as_bytes(), actual.as_bytes(), options)
            }
        };
        // "As expected" is no news under a hang or a crash, and reads like a pass.
        if !own.differs() && finding.expected.is_empty() {
            own.remarks.clear();
        }
        let is_dialogue = finding.dialogue.is_some();
        let parts = Parts::new(finding, compare, room, own.differs());
        if is_dialogue || !parts.right_output.is_empty() || parts.status.is_some() && !own.differs()
        {
            own = Diff::default();
        }
        let lacks_input = finding.input.is_empty() && (is_dialogue || finding.files.is_some());
        Self {
            corpus_case: finding.corpus_case.as_deref().map(visible::name),
            input: if lacks_input {
                Vec::new()
            } else {
                visible::listing(&finding.input, room.input_rows, room.width)
            },
            input_title: if is_dialogue { "secret" } else { "input" },
            parts,
            diff: own,
            other_run: finding.other_actual.as_deref().filter(|_| !is_dialogue).map(|other| {
                // The other run has no flag of its own, but is cut at about the same length.
                diff(other, finding.truncated && 2 * other.len() >= finding.actual.len())
            }),
            stderr: visible::log_end(&finding.stderr, room.stderr_rows),
            drawing: finding.drawing.clone().filter(|drawing| !drawing.nodes.is_empty()),
        }
    }
}

/// Each call with what it must come to, or with what it came to.
fn results(calls: &[CallResult], is_due: bool) -> String {
    let line = |call: &CallResult| {
        let result =
            Some(if is_due { &call.expected } else { &call.actual }).filter(|it| !it.is_empty());
        let shown = if call.call.chars().count() > LONGEST_CALL {
            format!("line {}", call.line)
        } else {
            call.call.clone()
        };
        format!("{shown} → {}\n", result.map_or("returns", String::as_str))
    };
    calls.iter().map(line).collect()
}

fn also_broken(also: &AlsoBroken) -> String {
    let (rule, lines) = (visible::name(&also.rule), also.input.lines().count());
    if !(1..=MOST_ALSO_LINES).contains(&lines) {
        return format!("Also breaks {rule}.");
    }
    let lines = visible::listing(&also.input, MOST_ALSO_LINES, 40);
    let lines: Vec<String> = lines.iter().map(|line| format!("`{}`", line.text())).collect();
    format!("Also breaks {rule}, on {}.", lines.join(" / "))
}

pub fn kind_phrase(finding: &Finding) -> &'static str {
    match finding.kind {
        _ if finding.flaw == Some(Flaw::MemoryError) => "memory error",
        _ if finding.flaw == Some(Flaw::UncaughtException) => "uncaught exception",
        _ if finding.flaw == Some(Flaw::Leak) => "leak",
        Kind::Forbidden => "forbidden",
        Kind::WrongOutput if !finding.calls.is_empty() => "wrong result",
        Kind::WrongOutput if finding.dialogue.is_some() => "wrong answer",
        Kind::WrongOutput
            if finding.expected_status != finding.actual_status
                && finding.expected == finding.actual =>
        {
            "wrong status"
        }
        Kind::WrongOutput => "wrong output",
        Kind::Timeout => "timeout",
        Kind::Crash => "crash",
        Kind::MemoryLimit => "memory limit",
        Kind::OutputLimit => "output limit",
        Kind::Inconsistent => "inconsistent",
    }
}

/// Undoes the report's `\xNN` for invalid bytes, unless the case itself holds that very text.
fn written_bytes(actual: &str, finding: &Finding) -> Vec<u8> {
    let mut is_literal = [None; 256];
    let mut bytes = Vec::with_capacity(actual.len());
    let mut rest = actual;
    while let Some((before, after)) = rest.split_once("\\x") {
        bytes.extend(before.bytes());
        let byte = after.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        let byte = byte.filter(|&byte| {
            let escape = format!("\\x{byte:02x}");
            !byte.is_ascii()
                && after.starts_with(&escape[2..])
                && !*is_literal[usize::from(byte)].get_or_insert_with(|| {
                    finding.input.contains(&escape) || finding.expected.contains(&escape)
                })
        });
        match byte {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(b"\\x"),
        }
        rest = if byte.is_some() { &after[2..] } else { after };
    }
    bytes.extend(rest.bytes());
    bytes
}
