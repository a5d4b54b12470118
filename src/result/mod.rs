//! The plain value that a check returns. Its JSON form is a contract: add keys, never rename.

pub mod ledger;
mod student;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use crate::assignment::model::Drawing;
use ledger::Ledger;
pub use student::Student;

pub const FORMAT: u32 = 1;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub format: u32,
    pub version: String,
    pub assignment: String,
    pub seed: u64,
    pub suite_hash: String,
    pub verdict: Verdict,
    /// 100 exactly with `pass`; none with `no-submission` and `checker-error`.
    pub score: Option<f64>,
    /// The score before it is rounded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exact_score: Option<f64>,
    /// How the score of a program that fails adds up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<MarkStep>,
    pub message: Option<String>,
    pub build_log: Option<String>,
    pub cases: CaseCounts,
    pub rules: Vec<RuleResult>,
    /// The costliest first.
    pub findings: Vec<Finding>,
    /// The rules' points, added up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupResult>,
    /// The cases in each subfolder of a corpus.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<FolderResult>,
    /// The score by the assignment's own way of adding up, as a Kattis package has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub own_score: Option<f64>,
    /// Where there are no rules: the names of the first few stored cases that failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed_cases: Vec<String>,
    /// How the program was run; none if it never was.
    #[serde(default)]
    pub program: Option<ProgramInfo>,
    #[serde(default)]
    pub sandbox: Option<SandboxInfo>,
    /// Remarks on the whole check, a sentence each.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The command that repeats this check.
    #[serde(default)]
    pub replay: Option<String>,
    /// Who handed it in; only from `grade`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub student: Option<Student>,
    /// For the teacher, beside a low score: an edit that makes every case pass. Only from `grade`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub one_edit: Option<Repair>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ledger: Option<Ledger>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MarkStep {
    pub step: String,
    /// The sum, with its numbers.
    pub how: String,
    /// What it adds to the score; negative for what it takes off.
    pub value: f64,
    /// The most that it can add.
    pub most: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Pass,
    Fail,
    BuildError,
    NoSubmission,
    /// The default, so that a report nobody finished is never a mark.
    #[default]
    CheckerError,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::BuildError => "build-error",
            Self::NoSubmission => "no-submission",
            Self::CheckerError => "checker-error",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CaseCounts {
    pub total: usize,
    pub run: usize,
    pub passed: usize,
    pub skipped: usize,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RuleResult {
    pub rule: String,
    pub status: RuleStatus,
    /// Its points.
    pub weight: f64,
    /// Read it through [`RuleResult::earned`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub earned: Option<f64>,
    /// The mark leaves out the cases that exercise it, since failures stand among them.
    #[serde(default, rename = "set_aside", skip_serializing_if = "std::ops::Not::not")]
    pub is_set_aside: bool,
    /// For a program that fails: how many cases exercise the rule, and how many of those fail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cases: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed: Option<usize>,
    /// The rule in one sentence.
    #[serde(default)]
    pub text: String,
    /// The number of the finding that lost it, counted from 1.
    #[serde(default)]
    pub finding: Option<usize>,
    /// The rule without which it cannot be earned, if that is how it was lost.
    #[serde(default)]
    pub prerequisite: Option<String>,
}

impl RuleResult {
    /// A report without the key gave a rule all of its points or none.
    pub fn earned(&self) -> f64 {
        self.earned.unwrap_or(if self.status == RuleStatus::Passed { self.weight } else { 0.0 })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FolderResult {
    pub folder: String,
    pub passed: usize,
    pub total: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GroupResult {
    pub group: String,
    pub earned: f64,
    pub points: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RuleStatus {
    Passed,
    Failed,
    /// It cannot be tested without a rule that fails. It earns nothing.
    #[default]
    Untested,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    #[default]
    WrongOutput,
    Timeout,
    Crash,
    MemoryLimit,
    OutputLimit,
    Inconsistent,
    Forbidden,
}

impl Kind {
    /// A failure that takes long to show, so that we must not see too many of them.
    pub fn is_costly(self) -> bool {
        matches!(self, Self::Timeout | Self::MemoryLimit | Self::OutputLimit)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::WrongOutput => "wrong-output",
            Self::Timeout => "timeout",
            Self::Crash => "crash",
            Self::MemoryLimit => "memory-limit",
            Self::OutputLimit => "output-limit",
            Self::Inconsistent => "inconsistent",
            Self::Forbidden => "forbidden",
        }
    }
}

/// What a program does wrong beside an answer that is right.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Flaw {
    MemoryError,
    UncaughtException,
    Leak,
    /// It lies in the sources, so the finding has no input.
    Forbidden,
}

/// One fault, with the simplest input found for it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: Kind,
    pub rule: Option<String>,
    /// The diagnosis if there is one; otherwise what happened, and the rule's sentence.
    pub message: String,
    pub input: String,
    pub expected: String,
    /// Bytes that are not UTF-8 are written as `\xNN`.
    pub actual: String,
    /// Whether `actual` was cut.
    pub truncated: bool,
    /// The name of the catalogued mistake that the program's outputs match.
    #[serde(default)]
    pub mistake: Option<String>,
    /// For a fault of size, as in "fails from 101 levels on".
    #[serde(default)]
    pub size: Option<String>,
    /// The end of the program's standard error.
    #[serde(default)]
    pub stderr: String,
    /// For `inconsistent`: what another run on the same input wrote.
    #[serde(default)]
    pub other_actual: Option<String>,
    /// Further rules that the same fault breaks.
    #[serde(default)]
    pub also: Vec<AlsoBroken>,
    /// Hints, and why shrinking stopped early: a sentence each.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The name of the `--corpus` case, if `input` is that case, or still shows half of it.
    #[serde(default)]
    pub corpus_case: Option<String>,
    /// The right tree at the end of `input`.
    #[serde(default)]
    pub drawing: Option<Drawing>,
    /// What it takes off the score; none where a package adds the score up in its own way.
    #[serde(default)]
    pub cost: Option<f64>,
    /// What the failing inputs have in common.
    #[serde(default)]
    pub trigger: Option<String>,
    /// It is a slip of form: the rest of the mark is given as if it were not there.
    #[serde(default, rename = "slip", skip_serializing_if = "std::ops::Not::not")]
    pub is_slip: bool,
    /// The answer to `input` is right, and the finding costs a flaw's fixed price.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flaw: Option<Flaw>,
    /// The lines of a configuration that would accept this output, if safe ones do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accepted_by: Vec<String>,
    /// For a fault that no rule is about: the share of the cases that it fails.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failing_share: Option<f64>,
    /// Only the seed's own cases show it, so it costs nothing.
    #[serde(default, rename = "unmarked", skip_serializing_if = "std::ops::Not::not")]
    pub is_unmarked: bool,
    /// The input itself, where it is not UTF-8.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input_bytes: Option<Vec<u8>>,
    /// For a script: each call that has a result or an effect.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<CallResult>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub args: Option<Vec<String>>,
    /// The case's data files, by name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub files: Option<BTreeMap<String, String>>,
    /// Those of them that are given in hexadecimal.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub binary_files: Vec<String>,
    /// The output files that are wrong, missing or unwanted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<OutputFile>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected_status: Option<i32>,
    /// None if the program did not exit by itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actual_status: Option<i32>,
    /// `>` starts each line of the program's, and `<` each of the interactor's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dialogue: Option<String>,
    /// To run it again, where `input` is not all of it.
    #[serde(skip)]
    pub whole_case: Option<Vec<u8>>,
    /// The places of the failed cases that it explains, among the suite's cases and bare cases.
    #[serde(skip)]
    pub own_cases: Vec<usize>,
    /// Where to look in the sources: one line, or two with equal evidence.
    #[serde(default)]
    pub locations: Vec<Location>,
    /// An edit that was verified on all the cases.
    #[serde(default)]
    pub repair: Option<Repair>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CallResult {
    /// Of the input.
    pub line: usize,
    pub call: String,
    pub expected: String,
    pub actual: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OutputFile {
    pub name: String,
    /// None for a file that must not be written, and for one that is not.
    pub expected: Option<String>,
    pub actual: Option<String>,
    /// Both are then in hexadecimal, and only around the first difference.
    #[serde(rename = "binary")]
    pub is_binary: bool,
}

impl Finding {
    pub fn has_input(&self) -> bool {
        self.kind != Kind::Forbidden
    }

    pub fn raw_input(&self) -> &[u8] {
        self.whole_case.as_deref().or(self.input_bytes.as_deref()).unwrap_or(self.input.as_bytes())
    }

    /// What the program wrote and what it had to: to its output, or else to the first file that differs.
    pub fn wrong_text(&self) -> (&str, &str) {
        let file = self.outputs.iter().filter(|it| !it.is_binary && self.actual == self.expected);
        let mut texts = file.filter_map(|it| it.actual.as_deref().zip(it.expected.as_deref()));
        texts.next().unwrap_or((&self.actual, &self.expected))
    }

    /// All the rules that it breaks.
    pub fn rules(&self) -> impl Iterator<Item = &str> {
        self.rule.as_deref().into_iter().chain(self.also.iter().map(|also| &*also.rule))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Location {
    /// Relative to the submission.
    pub file: String,
    pub line: usize,
    pub why: String,
    /// The line's text.
    #[serde(default)]
    pub code: String,
    /// For a crash or a hang: the calls that led there, the innermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Call>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub file: String,
    pub line: usize,
    /// The one that the call is made in.
    pub function: Option<String>,
    pub code: String,
}

/// A line as it is, and as it should be.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Repair {
    pub file: String,
    pub line: usize,
    pub before: String,
    pub after: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AlsoBroken {
    pub rule: String,
    /// Empty if it is long, or gives a `--corpus` case away.
    pub input: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ProgramInfo {
    /// As in "Java, class Main".
    pub description: String,
    /// `stdio`, `files`, `input-file`, `calls`, `command` or `dialogue`.
    pub io: String,
    /// `detected`, `given` or `no-evidence`.
    pub io_source: String,
    /// Whether small cases were screened in a warm interpreter.
    pub warm: bool,
    /// `lines`, `exact` or `tokens`.
    pub compare: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SandboxInfo {
    /// The layers in force, such as `landlock`, `seccomp` and `namespaces`.
    pub enforced: Vec<String>,
    /// What no layer protects, a phrase each.
    pub unprotected: Vec<String>,
}
