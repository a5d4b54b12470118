//! The search for small edits that make a failing input pass.
//!
//! Every candidate gets that input. Those that mend it get a few other cases, the best of them
//! many, and the very best a true build and the whole suite.

use std::collections::HashMap;

use anyhow::Result;

use super::budget;
use super::candidate::{Candidate, Mender};
use super::code::Code;
use super::evidence::{Evidence, Source};
use super::hinter::{Fit, Hinter};
use super::instrument;
use super::pool::Pool;
use super::sample::Sample;
use super::trial::Trial;
use super::variant::Variant;
use super::verify::{self, Verdict};
use crate::edits::Kind;
use crate::language::recipe::Aim;
use crate::parallel;
use crate::suite::Case;

/// For each round: how many menders take part, and on how many failing and passing cases.
const ROUNDS: [(usize, usize, usize); 2] = [(BATCH, 6, 20), (5, usize::MAX, usize::MAX)];
/// An edit that breaks this many cases is tried on no more.
const MOST_BROKEN: usize = 4;
const MOST_BUILT_ALONE: usize = 12;
/// After this many candidates, the search stops if one has held up.
const BATCH: usize = 300;
/// How many edits a true build may refute.
const MOST_VERIFIED: usize = 4;
/// Of one finding's cases among several, an edit must mend the first share, and the second ends the search.
/// The rest may have other faults too.
const OWN_SHARE: (f64, f64) = (0.25, 0.6);
/// How many menders are put on trial: in all, and of one line.
const ON_TRIAL: (usize, usize) = (24, 6);
const MOST_TWINS: usize = 8;
/// How many kinds of edit are tried on several lines at once.
const MOST_FAMILIES: usize = 3;

pub struct Search<'a> {
    pub hinter: &'a Hinter<'a>,
    /// None if the edits cannot share a build.
    pub pool: Option<&'a Pool<'a>>,
    pub failing: &'a Case,
    pub sample: &'a Sample,
    pub trial: &'a Trial,
    /// Whether the program has no other finding, so that a repair has to make every case pass.
    pub is_alone: bool,
    /// Whether the program answers the failing input differently from run to run.
    pub is_erratic: bool,
    /// What may have been spent when edits are last tried.
    pub until: f64,
}

#[derive(Clone)]
pub struct Verified {
    pub candidate: Candidate,
    /// The same edit on other lines, which it needs beside it.
    pub others: Vec<Candidate>,
    /// Whether every case passes.
    pub is_whole: bool,
    /// Whether it holds on so many cases that it hardly fits by chance.
    pub is_convincing: bool,
}

impl<'a> Search<'a> {
    /// `candidates` come the likeliest first. `all` has also those on lines that the input does not run.
    pub fn run(
        &self,
        (candidates, all): (Vec<Candidate>, &[Candidate]),
        evidence: &mut Evidence,
    ) -> Result<Option<Verified>> {
        let likeliest = Vec::from_iter(candidates.iter().take(BATCH / 10).cloned());
        // An unoptimised build may not have the fault.
        let unedited =
            self.pool.map(|it| it.with(None, |replica| replica.fit(self.failing))).transpose()?;
        let pool = self.pool.zip(unedited).filter(|(_, fit)| *fit != Fit::Right);
        let (switched, mut alone): (Vec<_>, Vec<_>) =
            candidates.into_iter().partition(|it| pool.is_some_and(|(pool, _)| pool.holds(it)));
        let code = &self.hinter.code;
        // What the compiler refused in the shared build, it would refuse again.
        alone.retain(|it| pool.is_none() || !instrument::can_switch(code, it.file, &it.edit));
        // Several findings share the waiting, and a build costs as much as hundreds of runs.
        alone.truncate(if self.is_alone || pool.is_none() { MOST_BUILT_ALONE } else { 0 });
        let passing = pool.map(|(pool, _)| self.passing_on(pool)).transpose()?.unwrap_or_default();
        let (mut menders, mut verified, mut refuters) = (Vec::new(), None, Vec::new());
        let batches = switched.chunks(BATCH).map(|batch| (batch, pool));
        for (batch, pool) in batches.chain(alone.chunks(2).map(|batch| (batch, None))) {
            let is_settled = verified.as_ref().is_some_and(|it: &Verified| it.is_convincing);
            if is_settled || self.hinter.budget.spent() > self.until {
                break;
            }
            match pool {
                Some((pool, unedited)) => {
                    let mut new = self.try_on_input(pool, batch, unedited, evidence)?;
                    self.try_on_sample(pool, &mut new, &passing, evidence)?;
                    menders.extend(new);
                }
                None => {
                    for tried in parallel::map(batch, self.hinter.copies(), |it| self.try_alone(it))
                    {
                        menders.extend(tried?);
                    }
                }
            }
            rank(&mut menders, evidence);
            let is_good = |it: &Mender| it.is_harmless() && it.mended() >= OWN_SHARE.1;
            let may_hold = if self.is_alone { Mender::is_flawless } else { is_good };
            // One that may fit by chance stands only until a better one is found.
            let convinces =
                |it: &Mender| it.showing.and_then(|it| it.is_convincing()) == Some(true);
            let is_due = |it: &Mender| may_hold(it) && (verified.is_none() || convinces(it));
            verified = self.verify(&mut menders, is_due, &mut refuters)?.or(verified);
        }
        if verified.is_none() {
            verified = self.try_everywhere(&menders, &likeliest, all)?;
        }
        // The cases that still fail may be another finding's.
        if verified.is_none() && !self.is_alone {
            verified = self.verify(
                &mut menders,
                |it| it.is_harmless() && it.mended() >= OWN_SHARE.0,
                &mut refuters,
            )?;
        }
        tracing::debug!(input = ?String::from_utf8_lossy(&self.failing.input), "searched");
        weigh(&menders, evidence);
        Ok(verified)
    }

    /// An earlier finding's edit, if it mends this one too.
    pub fn earlier<'v>(&self, known: &'v [Verified]) -> Result<Option<&'v Verified>> {
        let Some(pool) = self.pool.filter(|_| !self.is_erratic) else { return Ok(None) };
        let passes = |edit| pool.with(edit, |replica| replica.passes(self.failing));
        for it in known.iter().filter(|it| it.others.is_empty() && pool.holds(&it.candidate)) {
            if passes(Some(&it.candidate))? && !passes(None)? {
                return Ok(Some(it));
            }
        }
        Ok(None)
    }

    /// A case that the shared build gets otherwise, as by taking too many steps, tells nothing.
    fn passing_on(&self, pool: &Pool) -> Result<Vec<&'a Case>> {
        let holds = |case: &Case| pool.with(None, |replica| replica.passes(case));
        let held = pool.each(&self.sample.passing, f64::INFINITY, holds)?;
        Ok(self.sample.passing.iter().zip(held).filter(|it| it.1).map(|it| it.0).collect())
    }

    fn try_on_input(
        &self,
        pool: &Pool,
        candidates: &[Candidate],
        unedited: Fit,
        evidence: &mut Evidence,
    ) -> Result<Vec<Mender>> {
        let (spent, until) = (self.hinter.budget.spent(), self.until);
        let fits = pool.each(candidates, until, |it| {
            pool.with(Some(it), |replica| replica.fit(self.failing))
        })?;
        tracing::debug!(
            edits = candidates.len(),
            tried = fits.len(),
            from = spent,
            to = self.hinter.budget.spent(),
            "tried edits"
        );
        let mut menders = Vec::new();
        for (candidate, fit) in candidates.iter().zip(fits) {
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
            menders.extend((fit == Fit::Right).then(|| Mender::new(candidate.clone())));
        }
        Ok(menders)
    }

    fn try_on_sample(
        &self,
        pool: &Pool,
        menders: &mut Vec<Mender>,
        passing: &[&Case],
        evidence: &Evidence,
    ) -> Result<()> {
        for (round, (count, failing, most)) in ROUNDS.into_iter().enumerate() {
            let passing = &passing[..passing.len().min(most)];
            let further = |mender: &Mender| {
                pool.with(Some(&mender.candidate), |replica| {
                    self.go_on(mender, failing, passing, &|it| replica.passes(it))
                })
            };
            // An edit that has broken several cases is worth no more.
            menders.sort_by_key(|it| it.broken > 1);
            let count = count.min(menders.partition_point(|it| it.broken <= 1));
            let tried = pool.each(&menders[..count], self.until + 0.5, further)?;
            // An edit that was tried on nothing else says nothing.
            menders.splice(..if round == 0 { menders.len() } else { tried.len() }, tried);
            rank(menders, evidence);
        }
        if self.trial.is_empty() {
            return Ok(());
        }
        let mut on_line = HashMap::<_, usize>::new();
        menders.retain(|it| {
            *on_line.entry(it.candidate.place()).and_modify(|it| *it += 1).or_default() < ON_TRIAL.1
        });
        menders.truncate(ON_TRIAL.0);
        let put = |it: &Mender| {
            pool.with(Some(&it.candidate), |copy| self.trial.put(&|it| copy.passes(it)))
        };
        for (at, showing) in pool.each(menders, f64::INFINITY, put)?.into_iter().enumerate() {
            menders[at].showing = Some(showing);
        }
        Ok(())
    }

    /// Tries the cases that the mender has not had yet.
    fn go_on(
        &self,
        mender: &Mender,
        failing: usize,
        passing: &[&Case],
        passes: &dyn Fn(&Case) -> Result<bool>,
    ) -> Result<Mender> {
        let mut mender = mender.clone();
        for case in self.sample.failing.iter().take(failing).skip(mender.mends.len()) {
            mender.mends.push(passes(case)?);
        }
        // Most edits that mend no other case just happen to fit the one.
        let most_broken = if mender.mended() < 0.2 { 1 } else { MOST_BROKEN };
        for case in passing.iter().skip(mender.broken + mender.kept) {
            if mender.broken < most_broken {
                *(if passes(case)? { &mut mender.kept } else { &mut mender.broken }) += 1;
            }
        }
        Ok(mender)
    }

    fn build(&self, candidate: &Candidate) -> Result<Variant> {
        let changed = [(candidate.file, candidate.applied(&self.hinter.code))];
        Variant::build(self.hinter, Aim::Edit, &changed)
    }

    /// The same slip may stand in several branches. Then its edit mends only some cases, or none, until all have it.
    fn try_everywhere(
        &self,
        menders: &[Mender],
        likeliest: &[Candidate],
        all: &[Candidate],
    ) -> Result<Option<Verified>> {
        let code = &self.hinter.code;
        let harmless = menders.iter().filter(|it| it.is_harmless()).map(|it| &it.candidate);
        let of_texts = likeliest.iter().filter(|it| it.edit.kind <= Kind::Format);
        let mut families = Vec::<Vec<Candidate>>::new();
        for first in harmless.filter(|it| it.edit.kind <= Kind::Bound).chain(of_texts) {
            let twins = code_twins(code, first, all);
            if (1..=MOST_TWINS).contains(&twins.len())
                && !families.iter().any(|it| it.contains(first))
            {
                families.push([first.clone()].into_iter().chain(twins).collect());
            }
        }
        for mut family in families.into_iter().take(MOST_FAMILIES).filter(|_| self.is_alone) {
            let mut edits = Vec::from_iter(family.iter().map(|it| &it.edit));
            edits.sort_by_key(|edit| std::cmp::Reverse(edit.range.start));
            let text = edits
                .iter()
                .fold(code.files[family[0].file].text.clone(), |text, edit| edit.apply(&text));
            let copy = Variant::build(self.hinter, Aim::Edit, &[(family[0].file, text)])?;
            if let Verdict::Holds { is_whole, is_convincing } =
                verify::verify(self, &family[0], &copy)?
            {
                return Ok(Some(Verified {
                    candidate: family.remove(0),
                    others: family,
                    is_whole,
                    is_convincing,
                }));
            }
        }
        Ok(None)
    }

    fn try_alone(&self, candidate: &Candidate) -> Result<Option<Mender>> {
        let (hinter, copy) = (self.hinter, self.build(candidate)?);
        hinter.budget.spend(budget::BUILD, 0.0);
        let running = hinter.start(&copy);
        let passes =
            |case: &Case| hinter.passes(&running, case, Some(hinter.checked.short_limit()));
        let (mender, passing) =
            (Mender::new(candidate.clone()), Vec::from_iter(&self.sample.passing));
        let is_mender = copy.is_built && passes(self.failing)?;
        if !is_mender {
            return Ok(None);
        }
        let showing = (!self.trial.is_empty()).then(|| self.trial.put(&passes)).transpose()?;
        Ok(Some(Mender { showing, ..self.go_on(&mender, usize::MAX, &passing, &passes)? }))
    }

    /// The first edit that holds up in a true build. The menders learn what refuted the others.
    fn verify(
        &self,
        menders: &mut [Mender],
        may_hold: impl Fn(&Mender) -> bool,
        refuters: &mut Vec<(&'a Case, bool)>,
    ) -> Result<Option<Verified>> {
        for mender in menders.iter_mut() {
            if !may_hold(mender)
                || refuters.len() >= MOST_VERIFIED
                || self.hinter.budget.is_exhausted()
            {
                continue;
            }
            // What refutes one edit tends to refute the next, and costs no build.
            let (candidate, mut refuted) = (&mender.candidate, None);
            if let Some(pool) = self.pool.filter(|pool| pool.holds(candidate)) {
                for &(case, passed) in refuters.iter() {
                    if refuted.is_none()
                        && !pool.with(Some(candidate), |replica| replica.passes(case))?
                    {
                        refuted = Some(Verdict::Fails { case, passed });
                    }
                }
            }
            // A test that always goes one way shows the line, but is no repair to teach.
            if refuted.is_none() && candidate.edit.kind == Kind::Forced {
                continue;
            }
            let is_new = refuted.is_none();
            match refuted
                .map_or_else(|| verify::verify(self, candidate, &self.build(candidate)?), Ok)?
            {
                Verdict::Holds { is_whole, is_convincing } => {
                    return Ok(Some(Verified {
                        candidate: candidate.clone(),
                        others: Vec::new(),
                        is_whole,
                        is_convincing,
                    }));
                }
                Verdict::OutOfTime => break,
                Verdict::Useless => mender.broken += MOST_BROKEN,
                Verdict::Fails { case, passed } => {
                    refuters.extend(is_new.then_some((case, passed)));
                    mender.broken += usize::from(passed);
                    mender.mends.extend((!passed).then_some(false));
                }
            }
        }
        Ok(None)
    }
}

/// One for each other line.
fn code_twins(code: &Code, first: &Candidate, all: &[Candidate]) -> Vec<Candidate> {
    let mut twins = Vec::from_iter(all.iter().filter(|it| it.is_twin_of(first, code)).cloned());
    twins.sort_by_key(|it| it.edit.line);
    twins.dedup_by_key(|it| it.edit.line);
    twins
}

fn rank(menders: &mut [Mender], evidence: &Evidence) {
    let merit =
        |it: &Mender| it.strength() + evidence.score(it.candidate.place()).min(10.0) / 400.0;
    menders.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
}

fn weigh(menders: &[Mender], evidence: &mut Evidence) {
    for mender in menders {
        let Mender { candidate: Candidate { edit, .. }, mends, broken, kept, showing } = mender;
        tracing::debug!(edit.line, ?edit.kind, ?mends, broken, kept, ?showing, ?edit.replacement, "mender");
        let why = match (mender.is_harmless(), mender.is_flawless()) {
            (_, true) => {
                "A small change to this line makes this input pass, and every other that it was tried on."
            }
            (true, _) => {
                "A small change to this line makes this input pass, though not every other."
            }
            _ => "A small change to this line makes this input pass, but makes others fail.",
        };
        let strength = 0.8 * mender.strength();
        evidence.add(mender.candidate.place(), Source::Edit, strength, why.into());
    }
}
