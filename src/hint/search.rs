//! The search for small edits that make a failing input pass.

use std::collections::BTreeSet;

use anyhow::Result;

use super::code::{Code, Place};
use super::coverage::Sample;
use super::evidence::{Evidence, Source};
use super::probe::Mode;
use super::variant::{Flavour, Variant};
use super::verify::{self, Verdict};
use super::workshop::{Fit, Workshop};
use super::{instrument, switchboard};
use crate::check::result::{Finding, Kind, Repair};
use crate::edits::{self, Edit, syntax};
use crate::submission::Running;
use crate::submission::sources::Language;
use crate::suite::Case;

const MOST_SWITCHED: usize = 1200;
const MOST_BUILT_ALONE: usize = 12;
/// An edit that breaks this many cases is tried on no more.
const MOST_BROKEN: usize = 3;
/// What a small case may take of steps under an edit, which often makes a loop endless.
const STEPS: usize = 200_000;
/// Of the budget, for trying edits, however much their build took.
const LEAST_SHARE: f64 = 0.3;

#[derive(Clone)]
pub struct Candidate {
    pub file: usize,
    pub edit: Edit,
    /// Its number in the shared build, if it is in that.
    number: Option<usize>,
    /// Of the cases that it was tried on.
    mended: usize,
    unmended: usize,
    broken: usize,
    kept: usize,
}

impl Candidate {
    fn place(&self) -> Place {
        Place { file: self.file, line: self.edit.line }
    }

    fn count(&mut self, passed: bool, passes: bool) {
        *match (passed, passes) {
            (false, true) => &mut self.mended,
            (false, false) => &mut self.unmended,
            (true, false) => &mut self.broken,
            (true, true) => &mut self.kept,
        } += 1;
    }

    /// From 0 to 1. Among equals, the commoner slip is the likelier.
    fn strength(&self) -> f64 {
        let share = self.mended as f64 / (self.mended + self.unmended) as f64;
        let strength = match (self.broken, self.unmended) {
            (0, 0) => 0.6,
            (0, _) => 0.05 + 0.2 * share,
            _ => 0.06 * share * (1 + self.kept) as f64 / (1 + self.kept + self.broken) as f64,
        };
        strength * self.commonness()
    }

    fn commonness(&self) -> f64 {
        1.0 - 0.02 * f64::from(self.edit.kind as u8)
    }

    /// As in "Changing `>` to `>=` here".
    fn change(&self, code: &Code) -> String {
        let (old, new) =
            (&code.files[self.file].text[self.edit.range.clone()], &self.edit.replacement);
        match new.as_str() {
            "" | ";" | "pass" => format!("Taking `{}` out here", old.trim()),
            _ => format!("Changing `{old}` to `{new}` here"),
        }
    }

    fn repair(&self, code: &Code) -> Option<Repair> {
        let after = self.edit.apply(&code.files[self.file].text);
        Some(Repair {
            file: code.name(self.place()),
            line: self.edit.line,
            before: code.line(self.place())?.trim().into(),
            after: after.lines().nth(self.edit.line - 1).unwrap_or("").trim().into(),
        })
    }
}

pub struct Search<'a> {
    pub shop: &'a Workshop<'a>,
    pub finding: &'a Finding,
    pub failing: &'a Case,
    pub sample: &'a Sample,
    /// Whether the program has no other finding, so that a repair has to make every case pass.
    pub is_alone: bool,
    /// Whether an edit may be told, and not just its line.
    pub may_tell: bool,
    /// The budget for trying edits, and for verifying them.
    pub until: (f64, f64),
}

/// The shared build, started.
struct Board<'a> {
    copy: &'a Variant,
    running: Running<'a>,
}

impl Search<'_> {
    /// `ran` are the failing input's lines, if they are known.
    pub fn run(&self, ran: &BTreeSet<Place>, evidence: &mut Evidence) -> Result<Option<Repair>> {
        let (shop, code) = (self.shop, &self.shop.code);
        let (mut switched, mut alone): (Vec<_>, Vec<_>) = (self.edits(ran, evidence).into_iter())
            .partition(|it| !ran.is_empty() && instrument::can_switch(code, it.file, &it.edit));
        switched.truncate(MOST_SWITCHED);
        let numbered = (1..).zip(&switched).map(|(number, it)| (number, it.file, &it.edit));
        let built = (!switched.is_empty()).then(|| switchboard::build(shop, numbered.collect()));
        let built = built.transpose()?.flatten();
        let mut board = built.as_ref().map(|(copy, _)| Board { copy, running: shop.start(copy) });
        // An unoptimised build may not have the fault.
        if let Some(started) = &board
            && self.passes(started, None, self.failing)?
        {
            board = None;
        }
        let mut menders = Vec::new();
        if let Some((board, (_, left))) = board.as_ref().zip(built.as_ref()) {
            let candidates = left.iter().map(|(number, ..)| Candidate {
                number: Some(*number),
                ..switched[number - 1].clone()
            });
            menders = self.try_switched(board, candidates, evidence)?;
        } else {
            alone.extend(switched.iter().take(MOST_BUILT_ALONE).cloned());
            alone.sort_by(|a, b| evidence.score(b.place()).total_cmp(&evidence.score(a.place())));
        }
        for candidate in alone.into_iter().take(MOST_BUILT_ALONE) {
            let is_found = menders.iter().any(|it: &Candidate| it.broken + it.unmended == 0);
            if is_found || shop.budget.spent() > self.until.0 {
                break;
            }
            menders.extend(self.try_alone(candidate)?);
        }
        let rank = |it: &Candidate| it.strength() + evidence.score(it.place()).min(10.0) / 100.0;
        menders.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
        let verified =
            if self.may_tell { self.verify(board.as_ref(), &mut menders)? } else { None };
        for candidate in &menders {
            let why = match (candidate.broken, candidate.unmended) {
                (0, 0) => {
                    "A small change to this line makes this input pass, and every other that it was tried on."
                }
                (0, _) => {
                    "A small change to this line makes this input pass, though not every other."
                }
                _ => "A small change to this line makes this input pass, but makes others fail.",
            };
            evidence.add(candidate.place(), Source::Edit, candidate.strength(), why.into());
        }
        Ok(verified.and_then(|(candidate, is_whole)| {
            let effect = match is_whole {
                true => "makes every case pass",
                false => "makes this input pass, and breaks no case that passed",
            };
            evidence.add(
                candidate.place(),
                Source::Edit,
                1.0,
                format!("{} {effect}.", candidate.change(code)),
            );
            candidate.repair(code)
        }))
    }

    /// The likeliest first.
    fn edits(&self, ran: &BTreeSet<Place>, evidence: &Evidence) -> Vec<Candidate> {
        let (code, mut all) = (&self.shop.code, Vec::new());
        for (file, source) in code.files.iter().enumerate() {
            // A statement's later lines have no step of their own, and nor has a declaration outside functions.
            let mut is_run = vec![ran.is_empty(); source.text.lines().count() + 2];
            for (line, is_run) in is_run.iter_mut().enumerate().skip(1) {
                let around = Vec::from_iter(code.around(Place { file, line }));
                let statement = around.iter().rfind(|it| {
                    ["statement", "declaration"].iter().any(|end| it.kind().ends_with(end))
                        && it.kind() != "compound_statement"
                });
                let starts = [Some(line), statement.map(|it| syntax::line(*it))];
                *is_run |=
                    starts.into_iter().flatten().any(|line| ran.contains(&Place { file, line }))
                        || code.language != Language::Python
                            && !around.iter().any(|it| syntax::is_function(*it));
            }
            let (actual, expected) = (&self.finding.actual, &self.finding.expected);
            let aimed = (self.finding.kind == Kind::WrongOutput)
                .then(|| edits::towards(code.language, &source.text, actual, expected));
            let aimed = aimed.into_iter().flatten().map(|edit| (1.0, edit));
            for (bonus, edit) in aimed.chain(
                edits::edits(code.language, &source.text).into_iter().map(|edit| (0.0, edit)),
            ) {
                let prior = bonus + evidence.score(Place { file, line: edit.line })
                    - 0.08 * f64::from(edit.kind as u8);
                if is_run.get(edit.line) == Some(&true) {
                    all.push((
                        prior,
                        Candidate {
                            file,
                            edit,
                            number: None,
                            mended: 1,
                            unmended: 0,
                            broken: 0,
                            kept: 0,
                        },
                    ));
                }
            }
        }
        all.sort_by(|a, b| b.0.total_cmp(&a.0));
        all.into_iter().map(|(_, candidate)| candidate).collect()
    }

    fn passes(&self, board: &Board, candidate: Option<&Candidate>, case: &Case) -> Result<bool> {
        Ok(self.fit(board, candidate, case)? == Fit::Right)
    }

    fn fit(&self, board: &Board, candidate: Option<&Candidate>, case: &Case) -> Result<Fit> {
        let (shop, steps) = (self.shop, STEPS + 500 * (case.input.len() + case.expected.len()));
        board.copy.order(Mode::Run, candidate.and_then(|it| it.number).unwrap_or(0), steps)?;
        // Python needs no build, so its file is simply replaced.
        let written = candidate.filter(|_| shop.code.language == Language::Python);
        if let Some(Candidate { file, edit, .. }) = written {
            board.copy.write(shop, *file, &edit.apply(&shop.code.files[*file].text))?;
        }
        let fit = shop.judge().fit(&board.running, case, Some(shop.way.short_limit()));
        if let Some(Candidate { file, .. }) = written {
            board.copy.write(shop, *file, &shop.code.files[*file].text)?;
        }
        fit
    }

    fn try_switched(
        &self,
        board: &Board,
        candidates: impl Iterator<Item = Candidate>,
        evidence: &mut Evidence,
    ) -> Result<Vec<Candidate>> {
        // A case that the shared build gets otherwise, as by taking too many steps, tells nothing.
        let mut sample = Vec::new();
        for (case, passed) in self.sample {
            if !passed || self.passes(board, None, case)? {
                sample.push((case, *passed));
            }
        }
        let unedited = self.fit(board, None, self.failing)?;
        let (mut menders, mut tried) = (Vec::<Candidate>::new(), 0);
        let until = self.until.0.max(self.shop.budget.spent() + LEAST_SHARE).min(self.until.1);
        for mut candidate in candidates.take_while(|_| self.shop.budget.spent() < until) {
            tried += 1;
            let fit = self.fit(board, Some(&candidate), self.failing)?;
            // Another fault, of form, may keep every edit from making the input pass.
            if (unedited, fit) == (Fit::Wrong, Fit::ButForForm) {
                let why = "A small change to this line makes this input's output right, but for its form.";
                evidence.add(
                    candidate.place(),
                    Source::Edit,
                    0.1 * candidate.commonness(),
                    why.into(),
                );
            }
            if fit != Fit::Right {
                continue;
            }
            for at in 0..sample.len() {
                let (case, passed) = sample[at];
                let passes = self.passes(board, Some(&candidate), case)?;
                candidate.count(passed, passes);
                // What refutes one edit tends to refute the next.
                if passed && !passes {
                    sample[..=at].rotate_right(1);
                }
                if candidate.broken >= MOST_BROKEN
                    || self.is_alone && candidate.unmended > 2 * candidate.mended + 2
                {
                    break;
                }
            }
            menders.push(candidate);
        }
        tracing::debug!(
            tried,
            menders = menders.len(),
            spent = self.shop.budget.spent(),
            "tried edits"
        );
        Ok(menders)
    }

    fn build(&self, Candidate { file, edit, .. }: &Candidate) -> Result<Variant> {
        Variant::build(
            self.shop,
            Flavour::Plain,
            &[(*file, edit.apply(&self.shop.code.files[*file].text))],
        )
    }

    fn try_alone(&self, mut candidate: Candidate) -> Result<Option<Candidate>> {
        let (shop, copy) = (self.shop, self.build(&candidate)?);
        let running = shop.start(&copy);
        let passes = |case| shop.judge().passes(&running, case, Some(shop.way.short_limit()));
        if !copy.is_built || !passes(self.failing)? {
            return Ok(None);
        }
        for (case, passed) in self.sample {
            if candidate.broken < MOST_BROKEN {
                candidate.count(*passed, passes(case)?);
            }
        }
        Ok(Some(candidate))
    }

    /// The first edit that holds up in a true build, and whether every case then passes.
    fn verify(
        &self,
        board: Option<&Board>,
        menders: &mut [Candidate],
    ) -> Result<Option<(Candidate, bool)>> {
        for at in 0..menders.len() {
            let candidate = &menders[at];
            let is_refuted = candidate.broken > 0 || self.is_alone && candidate.unmended > 0;
            if is_refuted || self.shop.budget.spent() > self.until.1 {
                continue;
            }
            match verify::verify(self, &self.build(candidate)?)? {
                Verdict::Holds { is_whole } => return Ok(Some((candidate.clone(), is_whole))),
                Verdict::OutOfTime => break,
                Verdict::Useless => menders[at].mended = 0,
                Verdict::Fails { case, passed } => {
                    menders[at].count(passed, false);
                    for other in menders[at + 1..]
                        .iter_mut()
                        .filter(|it| it.broken == 0 && it.number.is_some())
                    {
                        if let Some(board) = board {
                            other.count(passed, self.passes(board, Some(other), case)?);
                        }
                    }
                }
            }
            menders[at].unmended += usize::from(menders[at].mended == 0);
        }
        Ok(None)
    }
}
