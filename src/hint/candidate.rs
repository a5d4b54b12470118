//! An edit that may be a repair, and how it has fared.

use std::collections::BTreeSet;

use super::code::{Code, Place};
use super::evidence::Evidence;
use super::trial::Showing;
use crate::edits::{self, Edit, syntax};
use crate::language::Tracing;
use crate::result::{Finding, Kind, Repair};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Candidate {
    pub file: usize,
    pub edit: Edit,
}

/// A candidate that makes a finding's input pass, with the other cases that it was tried on.
#[derive(Clone)]
pub struct Mender {
    pub candidate: Candidate,
    /// For each failing case in turn, whether it passes now.
    pub mends: Vec<bool>,
    pub broken: usize,
    pub kept: usize,
    pub showing: Option<Showing>,
}

impl Mender {
    pub fn new(candidate: Candidate) -> Self {
        Self { candidate, mends: Vec::new(), broken: 0, kept: 0, showing: None }
    }

    /// The share of failing cases, the finding's own among them.
    pub fn mended(&self) -> f64 {
        (1 + self.mends.iter().filter(|it| **it).count()) as f64 / (1 + self.mends.len()) as f64
    }

    pub fn is_harmless(&self) -> bool {
        self.broken == 0 && !self.showing.is_some_and(|it| it.is_by_chance())
    }

    pub fn is_flawless(&self) -> bool {
        self.is_harmless() && !self.mends.contains(&false)
    }

    /// From 0 to 1. Among equals, the commoner slip is the likelier.
    pub fn strength(&self) -> f64 {
        // A repair breaks a case only where two faults cancelled, and a few cases prove little.
        // A trial's cases may be illegal, so they count half.
        let kept = self.kept + self.showing.map_or(0, |it| it.kept() / 2);
        let harmless = (1 + kept) as f64 / (1 + self.broken + kept) as f64;
        let proven = (1 + self.kept) as f64 / (2 + self.kept) as f64;
        let whole = if self.is_flawless() { 1.0 } else { 0.75 };
        let credit = self.showing.map_or(1.0, |it| 0.15 + 0.85 * it.credit());
        whole
            * self.mended().powf(0.7)
            * harmless.powi(12)
            * proven.powi(2)
            * credit
            * self.candidate.commonness()
    }
}

impl Candidate {
    pub fn place(&self) -> Place {
        Place { file: self.file, line: self.edit.line }
    }

    pub fn commonness(&self) -> f64 {
        1.0 - 0.01 * f64::from(self.edit.kind as u8)
    }

    pub fn applied(&self, code: &Code) -> String {
        self.edit.apply(&code.files[self.file].text)
    }

    /// Whether it makes the same change to the same text, on another line of its file.
    pub fn is_twin_of(&self, other: &Self, code: &Code) -> bool {
        let old = |it: &Self| &code.files[it.file].text[it.edit.range.clone()];
        (self.file, &self.edit.replacement, old(self))
            == (other.file, &other.edit.replacement, old(other))
            && self.edit.line != other.edit.line
    }

    /// As in "Changing `>` to `>=` here".
    pub fn change(&self, code: &Code) -> String {
        let (old, new) =
            (&code.files[self.file].text[self.edit.range.clone()], &self.edit.replacement);
        match new.as_str() {
            "" | ";" | "pass" => format!("Taking `{}` out here", old.trim()),
            _ => format!("Changing `{old}` to `{new}` here"),
        }
    }

    pub fn repair(&self, code: &Code) -> Option<Repair> {
        Some(Repair {
            file: code.name(self.place()),
            line: self.edit.line,
            before: code.line(self.place())?.trim().into(),
            after: self.applied(code).lines().nth(self.edit.line - 1).unwrap_or("").trim().into(),
        })
    }
}

/// The edits of every line.
pub fn all(code: &Code) -> Vec<Candidate> {
    let of_file = |(file, source): (usize, &super::code::File)| {
        let edits = code.language.idiom_for_edits().map(|it| edits::edits(it, &source.text));
        edits.into_iter().flatten().map(move |edit| Candidate { file, edit })
    };
    code.files.iter().enumerate().flat_map(of_file).collect()
}

/// Those that could bear on a finding, the likeliest first. `ran` are its input's lines, if they are known.
/// Also returns those that are aimed at its output, on any line.
pub fn for_finding(
    code: &Code,
    all: &[Candidate],
    (finding, ran): (&Finding, &BTreeSet<Place>),
    evidence: &Evidence,
) -> (Vec<Candidate>, Vec<Candidate>) {
    let Some(idiom) = code.language.idiom_for_edits() else { return Default::default() };
    let mut aimed = Vec::new();
    for (file, source) in code
        .files
        .iter()
        .enumerate()
        .filter(|_| matches!(finding.kind, Kind::WrongOutput | Kind::Inconsistent))
    {
        let (actual, expected) = finding.wrong_text();
        let edits = edits::towards(idiom, &source.text, actual, expected);
        let edits = edits.into_iter().chain(edits::from_input(idiom, &source.text, &finding.input));
        aimed.extend(edits.map(|edit| Candidate { file, edit }));
    }
    let mut places = BTreeSet::from_iter(aimed.iter().chain(all).map(Candidate::place));
    places.retain(|&place| ran.is_empty() || is_run(code, place, ran));
    let lines = || finding.input.lines();
    let sizes = [finding.input.len(), lines().count(), lines().map(str::len).max().unwrap_or(0)];
    // A fixed capacity shows in the size of the smallest input that fails.
    let is_outgrown = |it: &Candidate| {
        let old = code.files[it.file].text[it.edit.range.clone()].parse::<usize>().unwrap_or(0);
        old >= 8
            && it.edit.replacement.parse().is_ok_and(|new: usize| new >= 1000 * old)
            && sizes.iter().any(|size| (old / 2..2 * old + 20).contains(size))
    };
    let usual = all.iter().map(|it| (if is_outgrown(it) { 10.0 } else { 0.0 }, it));
    let likelihood = |(bonus, it): (f64, &Candidate)| {
        // A crash's site must not crowd out every other line.
        let prior = bonus + 0.5 * evidence.score(it.place()).min(16.0)
            - 0.15 * f64::from(it.edit.kind as u8);
        places.contains(&it.place()).then(|| (prior, it.clone()))
    };
    let mut ranked =
        Vec::from_iter(aimed.iter().map(|it| (1.0, it)).chain(usual).filter_map(likelihood));
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    (ranked.into_iter().map(|(_, candidate)| candidate).collect(), aimed)
}

/// A statement's later lines have no step of their own, and nor has a declaration outside functions.
fn is_run(code: &Code, place: Place, ran: &BTreeSet<Place>) -> bool {
    let around = Vec::from_iter(code.around(place));
    let statement = around.iter().rfind(|it| {
        ["statement", "declaration"].iter().any(|end| it.kind().ends_with(end))
            && it.kind() != "compound_statement"
    });
    let switch =
        around.iter().rfind(|it| it.kind().starts_with("switch_") && it.kind() != "switch_label");
    let is_label = code.line(place).is_some_and(|it| it.trim_start().starts_with("case "));
    let switch = switch.filter(|_| is_label).and_then(|it| {
        syntax::ancestors(*it)
            .find(|it| ["switch_statement", "switch_expression"].contains(&it.kind()))
    });
    let starts =
        [Some(place.line), statement.map(|it| syntax::line(*it)), switch.map(syntax::line)];
    starts.into_iter().flatten().any(|line| ran.contains(&Place { line, ..place }))
        || *code.tracing() != Tracing::Interpreted
            && !around.iter().any(|it| syntax::is_function(*it))
}
