//! The report for a terminal of 80 columns. It holds colours: print it through `anstream`.

mod hints;
mod points;
mod steps;
mod wrap;

use std::path::Path;

use anstyle::{AnsiColor, Style};

use super::diff::{Compare, Diff, Row};
use super::finding::{ADVICE, Evidence, Room, Shown};
use super::summary;
use super::visible::{self, Line, columns};
use crate::result::{Report, Verdict};
pub use steps::steps;
use wrap::wrap;

const WIDTH: usize = 80;
const INDENT: &str = "   ";
/// A shrunk input has up to 15 lines, each of which matters.
const ROOM: Room = Room { input_rows: 15, diff_rows: 9, stderr_rows: 5, width: 58 };
const BUILD_LOG_ROWS: usize = 20;

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GREEN: Style = AnsiColor::Green.on_default();
const RED: Style = AnsiColor::Red.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const CYAN: Style = AnsiColor::Cyan.on_default();

pub fn render(report: &Report) -> String {
    render_from(report, "".as_ref())
}

/// `folder` is the submission's, which a hint's file is named from.
pub fn render_from(report: &Report, folder: &Path) -> String {
    let mut page = Page::default();
    page.heading(report);
    for (index, finding) in report.findings.iter().enumerate() {
        page.space();
        let shown = Shown::new(finding, Compare::of(report), ROOM, true);
        page.finding(index + 1, &Shown { hints: super::hint::hints(finding, folder), ..shown });
    }
    page.trouble(report);
    if report.verdict == Verdict::Fail && (!report.rules.is_empty() || !report.groups.is_empty()) {
        page.space();
        page.points_table(report);
    }
    page.sum(report);
    page.space();
    for note in &report.notes {
        page.labelled("Note", note);
    }
    page.verdict(report, Some(report.seed));
    if let Some(replay) = &report.replay {
        page.line(paint(DIM, "Replay   ") + &visible::clipped(replay, usize::MAX));
    }
    page.text
}

/// The findings of a check that is still under way.
pub fn preview(report: &Report) -> String {
    let mut page = Page::default();
    for (number, finding) in (1..).zip(&report.findings) {
        page.finding(number, &Shown::new(finding, Compare::of(report), ROOM, true));
        page.space();
    }
    page.text
}

/// The finding at `index` without colours, for formats that embed text.
pub(super) fn plain_finding(report: &Report, index: usize, reveal_corpus: bool) -> String {
    let shown = Shown::new(&report.findings[index], Compare::of(report), ROOM, reveal_corpus);
    let mut page = Page::default();
    page.finding(index + 1, &shown);
    page.without_colours()
}

/// All but the findings, the seed and the replay command, without colours.
pub(super) fn plain_summary(report: &Report) -> String {
    let mut page = Page::default();
    page.heading(report);
    page.trouble(report);
    if !report.rules.is_empty() || !report.groups.is_empty() {
        page.space();
        page.points_table(report);
    }
    page.sum(report);
    page.space();
    for note in &report.notes {
        page.labelled("Note", note);
    }
    page.verdict(report, None);
    page.without_colours()
}

fn paint(style: Style, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{style}{text}{style:#}") }
}

fn spans(line: &Line, style: Style) -> String {
    let painted = line.spans.iter().map(|span| match (span.changed, span.sign) {
        (true, _) => paint(style.bold().invert(), &span.text),
        (false, true) if line.number.is_none() => paint(DIM, &span.text),
        (false, true) => paint(CYAN, &span.text),
        (false, false) => paint(style, &span.text),
    });
    painted.collect()
}

fn carets(line: &Line) -> String {
    let under =
        |span: &visible::Span| if span.changed { "^" } else { " " }.repeat(columns(&span.text));
    line.spans.iter().map(under).collect::<String>().trim_end().into()
}

/// Whether the lower carets already point at every column that the upper ones would.
fn is_covered(upper: &str, lower: &str) -> bool {
    upper.match_indices('^').all(|(column, _)| lower.as_bytes().get(column) == Some(&b'^'))
}

/// A line beside a gutter.
struct Entry {
    label: &'static str,
    style: Style,
    number: Option<usize>,
    content: String,
}

impl Entry {
    fn new(label: &'static str, style: Style, line: &Line) -> Self {
        Self { label, style, number: line.number, content: spans(line, style) }
    }

    fn unnumbered(label: &'static str, content: String) -> Self {
        Self { label, style: PLAIN, number: None, content }
    }
}

fn diff_entries(diff: &Diff, title: &'static str) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mark = |style: Style, carets: &str| {
        (!carets.is_empty()).then(|| Entry::unnumbered("", paint(style.bold(), carets)))
    };
    // Set against the first line alone, "no output" would split the lines that it stands for.
    let mut silence = None;
    for (index, row) in diff.rows.iter().enumerate() {
        let title = if index == 0 { title } else { "" };
        match row {
            Row::Same { actual: line, .. } | Row::Gap(line) => {
                entries.push(Entry::new(title, PLAIN, line));
            }
            Row::Changed { expected, actual } if actual.number.is_none() => {
                entries.push(Entry::new("expected", GREEN, expected));
                silence = Some(Entry::new("actual", RED, actual));
            }
            Row::Changed { expected, actual } => {
                entries.push(Entry::new("expected", GREEN, expected));
                if !is_covered(&carets(expected), &carets(actual)) {
                    entries.extend(mark(GREEN, &carets(expected)));
                }
                entries.push(Entry::new("actual", RED, actual));
                entries.extend(mark(RED, &carets(actual)));
            }
            Row::Missing(line) if silence.is_some() => entries.push(Entry::new("", GREEN, line)),
            Row::Missing(line) => {
                entries.push(Entry::new("missing", GREEN, line));
                entries.extend(mark(GREEN, &carets(line)));
            }
            Row::Extra(line) => {
                entries.push(Entry::new("extra", RED, line));
                entries.extend(mark(RED, &carets(line)));
            }
        }
    }
    entries.extend(silence);
    entries
}

#[derive(Default)]
struct Page {
    text: String,
}

impl Page {
    fn without_colours(&self) -> String {
        anstream::adapter::strip_str(&self.text).to_string()
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text.push_str(line.as_ref().trim_end());
        self.text.push('\n');
    }

    fn space(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// `lead`, which is `indent` columns wide, starts the first line.
    fn hanging(&mut self, lead: &str, indent: usize, text: &str, style: Style) {
        let blanks = " ".repeat(indent);
        for (index, line) in wrap(text, WIDTH.saturating_sub(indent).max(20)).iter().enumerate() {
            self.line(format!("{}{}", if index == 0 { lead } else { &blanks }, paint(style, line)));
        }
    }

    fn wrapped(&mut self, indent: &str, text: &str, style: Style) {
        self.hanging(indent, indent.len(), text, style);
    }

    fn labelled(&mut self, label: &str, text: &str) {
        self.hanging(&paint(DIM, &format!("{label:9}")), 9, &visible::prose(text), PLAIN);
    }

    fn heading(&mut self, report: &Report) {
        let Some(program) = &report.program else { return };
        self.labelled(
            "Checked",
            &format!("{}, against {}", program.description, report.assignment),
        );
        self.labelled("I/O", &summary::io_convention(program));
        if matches!(Compare::of(report), Compare::Exact | Compare::Tokens) {
            self.labelled("Compare", &program.compare);
        }
    }

    fn finding(&mut self, number: usize, finding: &Shown) {
        let mut asides = Vec::from_iter(finding.rule.as_ref().map(|_| finding.kind));
        asides.extend(finding.cost.as_deref());
        let mut title = paint(BOLD, finding.rule.as_deref().unwrap_or(finding.kind));
        title
            .extend((!asides.is_empty()).then(|| paint(DIM, &format!(" ({})", asides.join(", ")))));
        self.line(format!("{} {title}", paint(RED.bold(), &format!("{number}."))));
        self.wrapped(INDENT, &finding.message, PLAIN);
        let mut afterwards = Vec::new();

        if let Some(evidence) = &finding.evidence {
            self.space();
            self.evidence(evidence);
            afterwards.extend(evidence.diff.remarks.iter().cloned());
            let files = evidence.parts.outputs.iter().flat_map(|(_, diff)| &diff.remarks);
            for remark in files.chain(&evidence.parts.remarks) {
                afterwards.extend((!afterwards.contains(remark)).then(|| remark.clone()));
            }
            let others = evidence.other_run.iter().filter(|diff| diff.differs());
            let others = others.flat_map(|diff| &diff.remarks);
            afterwards.extend(others.filter(|new| !evidence.diff.remarks.contains(new)).cloned());
            afterwards
                .extend(evidence.corpus_case.iter().map(|name| format!("Corpus case: {name}")));
        }
        afterwards.extend(finding.also.iter().chain(&finding.notes).cloned());
        if !afterwards.is_empty() {
            self.space();
        }
        for sentence in afterwards {
            self.wrapped(INDENT, &sentence, PLAIN);
        }
        if !finding.advice.is_empty() {
            self.space();
            self.wrapped(INDENT, ADVICE, PLAIN);
            finding.advice.iter().for_each(|line| self.line(format!("{INDENT}{INDENT}{line}")));
        }
        if !finding.hints.is_empty() {
            self.space();
            self.wrapped(INDENT, "Where to look:", BOLD);
            self.hints(&finding.hints);
        }
    }

    fn evidence(&mut self, evidence: &Evidence) {
        let first = |index: usize, label| if index == 0 { label } else { "" };
        let listed = |label, lines: &[Line]| {
            Vec::from_iter(
                lines
                    .iter()
                    .enumerate()
                    .map(|(index, line)| Entry::new(first(index, label), PLAIN, line)),
            )
        };
        let titled = |label, title: &str, rest: Vec<Entry>| {
            Vec::from_iter([Entry::unnumbered(label, paint(BOLD, title))].into_iter().chain(rest))
        };
        let (parts, mut blocks) = (&evidence.parts, Vec::new());
        blocks.extend(parts.command.iter().map(|it| {
            let lines = wrap(it, ROOM.width).into_iter().enumerate();
            Vec::from_iter(
                lines.map(|(index, line)| Entry::unnumbered(first(index, "command"), line)),
            )
        }));
        blocks.extend(
            parts.files.iter().map(|(title, lines)| titled("file", title, listed("", lines))),
        );
        blocks.extend([
            listed(evidence.input_title, &evidence.input),
            Vec::from_iter(
                parts.dialogue.iter().map(|(who, line)| Entry::unnumbered(who, line.clone())),
            ),
            listed("output", &parts.right_output),
            diff_entries(&evidence.diff, "output"),
        ]);
        blocks.extend(
            parts
                .outputs
                .iter()
                .map(|(title, diff)| titled("writes", title, diff_entries(diff, ""))),
        );
        blocks.extend(parts.status.iter().map(|it| vec![Entry::unnumbered("status", it.clone())]));
        if let Some(diff) = &evidence.other_run {
            let outcome = if diff.differs() { "wrote this instead:" } else { "was right" };
            let title = paint(YELLOW, &format!("another run on the same input {outcome}"));
            blocks.push(vec![Entry::unnumbered("rerun", title)]);
            blocks.extend(diff.differs().then(|| diff_entries(diff, "output")));
        }
        let stderr = evidence.stderr.iter().flat_map(|line| wrap(line, ROOM.width)).enumerate();
        blocks.push(
            stderr.map(|(index, line)| Entry::unnumbered(first(index, "stderr"), line)).collect(),
        );
        blocks.retain(|block: &Vec<Entry>| !block.is_empty());

        let numbers = blocks.iter().flatten().filter_map(|entry| entry.number);
        let digits = numbers.max().unwrap_or(0).to_string().len();
        for (index, block) in blocks.iter().enumerate() {
            if index > 0 {
                self.line(format!("{INDENT}{:1$}{2}", "", digits + 10, paint(DIM, "├─")));
            }
            for entry in block {
                let style = if entry.style == PLAIN { DIM } else { entry.style };
                let label = paint(style, &format!("{:8}", entry.label));
                let number = entry.number.map(|number| number.to_string()).unwrap_or_default();
                let gutter = paint(DIM, &format!("{number:>digits$} │"));
                self.line(format!("{INDENT}{label} {gutter} {}", entry.content));
            }
        }
    }

    /// Why there are no results, and any message on the whole check.
    fn trouble(&mut self, report: &Report) {
        self.space();
        if !matches!(report.verdict, Verdict::Pass | Verdict::Fail) {
            self.wrapped("", &summary::headline(report), BOLD);
        }
        for line in report.message.iter().flat_map(|message| message.lines()).take(BUILD_LOG_ROWS) {
            self.wrapped("", &visible::prose(line), PLAIN);
        }
        if let (Verdict::BuildError, Some(log)) = (report.verdict, &report.build_log) {
            self.space();
            // Not wrapped, so that the compiler's own carets stay in place.
            for line in visible::log_start(log, BUILD_LOG_ROWS) {
                self.line(format!("{INDENT}{} {line}", paint(DIM, "│")));
            }
        }
    }

    fn verdict(&mut self, report: &Report, seed: Option<u64>) {
        let style = match report.verdict {
            Verdict::Pass => GREEN,
            Verdict::Fail | Verdict::BuildError => RED,
            Verdict::NoSubmission | Verdict::CheckerError => YELLOW,
        };
        let mut facts = vec![match summary::score(report) {
            Some(score) => format!("score {}/100", summary::score_text(score)),
            None => "no score".into(),
        }];
        facts.extend(summary::cases(report));
        facts.extend(seed.map(|seed| format!("seed {seed}")));
        let verdict = format!("{:7}  ", summary::verdict_phrase(report.verdict).to_uppercase());
        self.hanging(&paint(style.bold(), &verdict), verdict.len(), &facts.join(" · "), PLAIN);
    }
}
