//! What a finding shows of a command or a dialogue, bounded and made visible.

use super::diff::{Compare, Diff, Options};
use super::finding::Room;
use super::visible::{self, Line};
use crate::result::{Finding, OutputFile};
use crate::text::count;

const MOST_FILES: usize = 4;
const LONGEST_COMMAND: usize = 400;

#[derive(Debug, Clone, Default)]
pub struct Parts {
    pub command: Option<String>,
    /// Each under its title.
    pub files: Vec<(String, Vec<Line>)>,
    /// The output, where it is right and something else is not.
    pub right_output: Vec<Line>,
    pub outputs: Vec<(String, Diff)>,
    pub status: Option<String>,
    /// Each line with who says it.
    pub dialogue: Vec<(&'static str, String)>,
    pub remarks: Vec<String>,
}

impl Parts {
    pub fn new(finding: &Finding, compare: Compare, room: Room, output_differs: bool) -> Self {
        let listing = |text: &str| match text {
            "" => Vec::new(),
            _ => visible::listing(text, room.input_rows, room.width),
        };
        let file = |(name, text): (&String, &String)| {
            let remarks = [
                (text.is_empty(), "empty"),
                (finding.binary_files.contains(name), "in hexadecimal"),
                (!text.ends_with('\n'), "with no newline at its end"),
            ];
            (title(name, remarks.iter().find(|it| it.0).map(|it| it.1)), listing(text))
        };
        let files = Vec::from_iter(finding.files.iter().flatten());
        let status = finding.expected_status.zip(finding.actual_status);
        let is_other_wrong = !finding.outputs.is_empty() || status.is_some_and(|it| it.0 != it.1);
        let left_out = [
            (files.len(), "further data file"),
            (finding.outputs.len(), "further wrong output file"),
        ];
        let left_out = left_out.into_iter().filter(|it| it.0 > MOST_FILES);
        Self {
            command: finding.args.as_ref().map(|words| {
                visible::clipped(
                    format!("./program {}", crate::bundle::join(words)).trim_end(),
                    LONGEST_COMMAND,
                )
            }),
            files: files.iter().copied().take(MOST_FILES).map(file).collect(),
            right_output: if is_other_wrong && !output_differs {
                listing(&finding.actual)
            } else {
                Vec::new()
            },
            outputs: finding
                .outputs
                .iter()
                .take(MOST_FILES)
                .map(|it| output(it, compare, room))
                .collect(),
            status: status.map(|(due, done)| {
                if due == done { done.to_string() } else { format!("{done}, but it must be {due}") }
            }),
            dialogue: finding.dialogue.as_deref().map(|it| dialogue(it, room)).unwrap_or_default(),
            remarks: left_out
                .map(|(all, what)| {
                    format!("The JSON report has {}.", count(all - MOST_FILES, what))
                })
                .collect(),
        }
    }
}

fn title(name: &str, remark: Option<&str>) -> String {
    visible::name(name) + &remark.map(|it| format!(" ({it})")).unwrap_or_default()
}

fn output(file: &OutputFile, compare: Compare, room: Room) -> (String, Diff) {
    let remark = match (&file.expected, &file.actual) {
        (_, None) => Some("is not written"),
        (None, _) => Some("must not be written"),
        _ => file.is_binary.then_some("in hexadecimal"),
    };
    let compare = if file.is_binary { Compare::Values } else { compare };
    let options =
        Options { compare, actual_is_cut: false, rows: room.diff_rows, width: room.width };
    let [expected, actual] =
        [&file.expected, &file.actual].map(|it| it.as_deref().unwrap_or_default().as_bytes());
    let mut diff = Diff::new(expected, actual, options);
    diff.remarks.retain(|_| !diff.rows.is_empty());
    (title(&file.name, remark), diff)
}

/// Its start and its end, where it goes wrong.
fn dialogue(transcript: &str, room: Room) -> Vec<(&'static str, String)> {
    let turn = |line: &str| match line.split_at_checked(1) {
        Some((">", said)) => ("program", visible::clipped(said, room.width)),
        Some(("<", said)) => ("judge", visible::clipped(said, room.width)),
        _ => ("", "…".into()),
    };
    let mut turns = Vec::from_iter(transcript.split_terminator('\n').map(turn));
    let most = room.input_rows + room.diff_rows;
    if turns.len() > most {
        turns.splice(most / 4..turns.len() - (most - most / 4 - 1), [turn("")]);
    }
    if turns.is_empty() { vec![("program", "(nothing has arrived)".into())] } else { turns }
}
