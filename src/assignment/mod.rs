//! What an assignment provides.

pub mod dice;
mod judging;
pub mod layout;
pub mod model;
pub mod readings;
pub mod rubric;
pub mod shrink;
mod terms;
pub mod trace;

use std::cmp::Reverse;

use anyhow::Result;

use crate::compare::Comparison;
use crate::harness::Interactor;
pub use judging::{CaseResult, FileNames, Given, Judged, Judgement, Scored, Scoring};
use model::Model;
use readings::Readings;
use rubric::Rubric;
use shrink::Shrinker;
pub use terms::{Provided, Terms};
use trace::Trace;

/// What the reference makes of one input.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Answer {
    pub output: Vec<u8>,
    /// The readings, open or graded, that the output depends on.
    pub depends_on: Vec<&'static str>,
    /// For standard error: where and why the statement's own error message was written.
    pub remark: Option<String>,
}

/// A generated input, before the reference has answered it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Draft {
    /// What it tests, usually a rule's name. Corpus files are named after it.
    pub aim: String,
    pub input: Vec<u8>,
}

/// Inputs of this many bytes are size cases: they always get the full limits and a fresh process.
pub const LARGE_INPUT: usize = 1500;

/// From an input to its answer, and to the rules that it exercises.
pub trait Oracle: Send + Sync {
    fn readings(&self) -> &Readings;

    /// The reference, on input without a byte-order mark or CRLF. It fails, naming the
    /// place and the cause, where the statement defines no output or a size limit is passed.
    fn solve(&self, input: &[u8]) -> Result<Answer>;

    /// Without a reference, stored cases supply the answers.
    fn has_reference(&self) -> bool {
        true
    }

    /// Why a stored input may not be graded, though the reference might answer it.
    fn refusal(&self, _input: &[u8]) -> Option<String> {
        None
    }

    /// For answers that are not unique; none leaves it to the comparison. An error is never a mark.
    fn judge(&self, _judged: &Judged) -> Result<Option<Judgement>> {
        Ok(None)
    }

    fn has_judge(&self) -> bool {
        false
    }

    /// With one, an input is its secret, and a case's answer is a right program's dialogue.
    fn interactor(&self) -> Option<&dyn Interactor> {
        None
    }

    /// Whether students may see an input at all.
    fn shows_inputs(&self) -> bool {
        true
    }

    fn accepts(&self, judged: &Judged, comparison: &Comparison) -> Result<Judgement> {
        let compared = || Judgement {
            is_right: comparison.equal(judged.expected, judged.output),
            ..Judgement::default()
        };
        Ok(self.judge(judged)?.unwrap_or_else(compared))
    }

    fn file_names(&self) -> Option<&FileNames> {
        None
    }

    /// Whether an input that the reference handles may be shown to a student as a legal one.
    fn is_legal(&self, _input: &[u8]) -> bool {
        true
    }

    /// Whether the reference's answer to a legal input of our making can be trusted.
    fn vouches_for(&self, _input: &[u8]) -> bool {
        true
    }

    /// Fails unless the answers that were given for these inputs, and for any others, still stand.
    fn confirm(&self, _inputs: &[&[u8]]) -> Result<()> {
        Ok(())
    }

    /// Fails if the answers to these inputs could not tell a right program. Returns warnings.
    fn review(&self, _inputs: &[&[u8]], _are_generated: bool) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Whether its inputs come from a guess that no teacher has looked at.
    fn is_guessed(&self) -> bool {
        false
    }

    /// Whether a stored input may lack its last newline. Otherwise the statement asks for one.
    fn takes_stored_as_is(&self) -> bool {
        false
    }

    /// An input of our making, without its last newline if the teacher's own have none.
    fn with_usual_end<'i>(&self, input: &'i [u8]) -> &'i [u8] {
        input
    }

    /// Whether this answer ends with the statement's own error message, after which a program may
    /// stop in any way.
    fn ends_in_error(&self, input: &[u8], _answer: &[u8]) -> bool {
        self.solve(input).is_ok_and(|answer| answer.remark.is_some())
    }

    /// None if nothing is known of this input's structure.
    fn trace(&self, _input: &str) -> Option<Trace> {
        None
    }

    /// How many of the answer's last newlines a program may leave out.
    fn optional_newlines(&self) -> usize {
        1
    }
}

/// How much taking features out of inputs may cost.
#[derive(Clone, Copy)]
pub struct Steering {
    /// How many variants of one input are traced.
    pub proposals: usize,
    /// How many of a check's cases are steered. Any further one that holds a trigger counts as explained.
    pub cases: usize,
}

impl Steering {
    pub const CHEAP: Self = Self { proposals: 48, cases: usize::MAX };
    pub const BY_PROPOSALS: Self = Self { proposals: 24, cases: 1500 };
    /// Where each trace takes a run of a teacher's program, or most inputs are long.
    pub const DEAR: Self = Self { proposals: 4, cases: 120 };
}

/// Makes inputs, and makes them simpler.
pub trait Generator: Oracle {
    /// `count` cases unless there are fewer inputs, the same for a seed everywhere. None depends on
    /// an open reading.
    fn generate(&self, seed: u64, count: usize) -> Result<Vec<Draft>>;

    /// How many of a check's cases are the same for every seed. The marks rest on these.
    fn fixed_cases(&self) -> usize {
        2000
    }

    /// How many cases a check runs unless told otherwise.
    fn default_cases(&self) -> usize {
        self.fixed_cases() + self.fixed_cases() / 10
    }

    /// How many cases are picked for a compact corpus.
    fn compact_cases(&self) -> usize {
        200
    }

    /// Lines that write nothing, and after this input restore the state that a program starts in.
    fn undo(&self, _input: &str) -> Option<String> {
        None
    }

    /// Cases that are run beside any others.
    fn given_cases(&self) -> &[Given] {
        &[]
    }

    /// A few of the easiest inputs, simplest first, with different answers that are no error
    /// messages. They tell how a program does its I/O, and whether it works at all.
    fn probes(&self) -> &'static [&'static str] {
        &[]
    }

    /// Up to `count` inputs like these, each with its answer. They serve the hints alone, and need not be legal.
    fn lookalikes(&self, _stored: &[&str], count: usize) -> Vec<[Vec<u8>; 2]> {
        let answered = |it: Draft| self.solve(&it.input).ok().map(|due| [it.input, due.output]);
        self.generate(0, count).into_iter().flatten().filter_map(answered).collect()
    }

    /// Offers simpler variants of the shrinker's best input, once over. It is called again for as
    /// long as that helps. Variants that the reference refuses are filtered out for it.
    fn shrink(&self, shrinker: &mut Shrinker);

    /// Why failing inputs cannot be shrunk, if they cannot.
    fn shrink_obstacle(&self) -> Option<&'static str> {
        None
    }

    /// The input with less of what is unwanted, and as much as can be of the rest. `unwanted`
    /// counts the unwanted features of a trace.
    fn without(&self, input: &str, unwanted: &dyn Fn(&Trace) -> usize) -> Option<String> {
        let mut proposals = shrink::proposals(input, |shrinker| self.shrink(shrinker));
        proposals.sort_by_key(|input| Reverse(input.len()));
        let step = proposals.len().div_ceil(self.steering().proposals).max(1);
        let mut best = None;
        for input in proposals.into_iter().step_by(step).filter(|it| self.is_legal(it.as_bytes())) {
            // Of those that are no clearer, the shortest is the nearest to being so.
            match self.trace(&input).map(|trace| unwanted(&trace)) {
                Some(0) => return Some(input),
                Some(left) if best.as_ref().is_none_or(|(least, _)| left <= *least) => {
                    best = Some((left, input))
                }
                _ => {}
            }
        }
        best.map(|(_, input)| input)
    }

    /// A short input that leads up to this line and exercises few rules, if one can be cut out cheaply.
    fn excerpt(&self, _input: &str, _line: usize, _dice: &mut dice::Dice) -> Option<String> {
        None
    }

    fn steering(&self) -> Steering {
        Steering::BY_PROPOSALS
    }
}

/// An oracle, a generator and a rubric. A model adds diagnoses by name.
pub trait Assignment: Generator {
    fn name(&self) -> &str;

    fn rubric(&self) -> Rubric<'_> {
        Rubric::default()
    }

    fn terms(&self) -> &Terms {
        Terms::NONE
    }

    fn model(&self) -> Option<&dyn Model> {
        None
    }

    fn scoring(&self) -> Option<&dyn Scoring> {
        None
    }

    /// Changes with whatever bears on a result and shows neither in the cases nor in the settings.
    fn fingerprint(&self) -> String {
        String::new()
    }
}
