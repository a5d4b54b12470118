//! A failed command or dialogue as a terminal would show it: arguments, files, output and status.

use super::Checker;
use super::subject::Observation;
use crate::bundle::{self, Bundle};
use crate::compare::parts::Difference;
use crate::result::{Finding, OutputFile};
use crate::suite::Case;
use crate::text;

const MOST_FILES: usize = 20;
/// Of a binary output file, around its first difference.
const BYTES_SHOWN: usize = 512;

impl Checker<'_> {
    pub(super) fn is_dialogue(&self) -> bool {
        self.assignment.interactor().is_some()
    }

    /// Of an answer that is wrong. It names no file, since it is shown where the case is withheld.
    pub(super) fn what_is_wrong(&self, case: &Case, output: &[u8]) -> String {
        if self.is_dialogue() {
            return "The interactor does not accept this dialogue.".into();
        }
        let (due, done) = (Bundle::parse(&case.expected).unwrap_or_default(), Bundle::read(output));
        let differences = self.comparison.differences(&due, &done);
        let said = |difference: &Difference| match difference {
            Difference::Output => "The output is wrong.".into(),
            Difference::File(_, _, None) => "An output file is missing.".into(),
            Difference::File(_, None, _) => "The program writes a file that it must not.".into(),
            Difference::File(..) => "An output file is wrong.".into(),
            Difference::Status => {
                let [due, done] = [due.status, done.status].map(Option::unwrap_or_default);
                format!("The exit status is {done}; it must be {due}.")
            }
        };
        let mut sentences = Vec::from_iter(
            differences.iter().filter(|_| bundle::is_bundle(&case.expected)).map(said),
        );
        sentences.dedup();
        sentences.truncate(3);
        if sentences.is_empty() { said(&Difference::Output) } else { sentences.join(" ") }
    }

    /// The program's standard output, or its dialogue.
    pub(super) fn stream_of(&self, output: &[u8]) -> Vec<u8> {
        match self.is_dialogue() || self.assignment.terms().has_answer_parts() {
            true => Bundle::read(output).stream,
            false => output.into(),
        }
    }

    /// Whether it is what a program leaves that does nothing.
    pub(super) fn is_silent(&self, answer: &[u8]) -> bool {
        let is_bare =
            |it: Bundle| it.files.is_empty() && it.stream.is_empty() && it.status.unwrap_or(0) == 0;
        match self.is_dialogue() {
            true => !text::lines(&self.stream_of(answer)).any(|line| line.starts_with(b">")),
            false => answer.is_empty() || Bundle::parse(answer).is_some_and(is_bare),
        }
    }

    pub(super) fn tell_in_parts(&self, case: &Case, seen: &Observation, finding: &mut Finding) {
        if let Some(input) = Bundle::parse(&case.input) {
            finding.args = input.args.as_ref().and(input.arguments());
            let shown = |(name, bytes): &(String, Vec<u8>)| (name.clone(), text::readable(bytes));
            finding.files = Some(input.files.iter().map(shown).collect());
            let binary = input.files.iter().filter(|file| !bundle::is_text(&file.1));
            finding.binary_files = binary.map(|file| file.0.clone()).collect();
            finding.input = text::escape_invalid(&input.stream);
            finding.whole_case = Some(case.input.clone());
        }
        if !self.assignment.shows_inputs() {
            (finding.input, finding.input_bytes) = Default::default();
            finding.whole_case = Some(case.input.clone());
        }
        if self.is_dialogue() {
            (finding.dialogue, finding.truncated) = (Some(finding.actual.clone()), false);
        } else if let Some(due) = Bundle::parse(&case.expected) {
            let done = Bundle::read(&seen.output);
            finding.expected = text::escape_invalid(&due.stream);
            (finding.expected_status, finding.actual_status) = (due.status, done.status);
            let differences = self.comparison.differences(&due, &done);
            let files = differences.iter().filter_map(|it| match *it {
                Difference::File(name, due, done) => Some(output_file(name, due, done)),
                _ => None,
            });
            finding.outputs = files.take(MOST_FILES).collect();
        }
    }
}

fn output_file(name: &str, due: Option<&[u8]>, done: Option<&[u8]>) -> OutputFile {
    let is_binary = !bundle::is_text(due.or(done).unwrap_or_default());
    let same = due
        .into_iter()
        .flatten()
        .zip(done.into_iter().flatten())
        .take_while(|(a, b)| a == b)
        .count();
    let start = same.saturating_sub(BYTES_SHOWN / 2) / 64 * 64;
    let shown = |bytes: &[u8]| match is_binary {
        true => text::hex_dump(&bytes[start..bytes.len().min(start + BYTES_SHOWN)], start),
        false => text::escape_invalid(bytes),
    };
    OutputFile { name: name.into(), expected: due.map(shown), actual: done.map(shown), is_binary }
}
