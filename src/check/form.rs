//! The slips of form that a program's outputs show, each set of them as a kinder way to judge.

use std::borrow::Cow;
use std::cmp::Reverse;

use anyhow::Result;

use super::Checker;
use super::runs::{Run, RunId, Runs};
use crate::assignment::layout::Layout;
use crate::assignment::layout::fit::{self, blur};
use crate::assignment::model::Model;
use crate::assignment::{Judged, LARGE_INPUT};
use crate::bundle::Bundle;
use crate::compare::slips::{self, Example, Lenient};
use crate::result::Kind;
use crate::suite::Case;
use crate::{bundle, parallel, text};

/// How many wrong outputs slips are read off, and how many of the sets found are tried on all.
const SAMPLE: usize = 48;
const TRIED: usize = 6;

#[derive(Debug, Clone, PartialEq)]
pub enum Slip {
    Compared(slips::Slip),
    /// A built-in assignment's fixed texts in these slots, as the program writes them.
    Layout {
        slots: Vec<usize>,
        layout: Layout,
        is_blurred: bool,
    },
}

#[derive(Clone)]
pub struct Form<'a> {
    checker: &'a Checker<'a>,
    pub slips: Vec<Slip>,
    lenient: Lenient,
    /// None while it is the statement's.
    layout: Option<Layout>,
    is_blurred: bool,
}

impl<'a> Form<'a> {
    pub fn strict(checker: &'a Checker<'a>) -> Self {
        let lenient = Lenient::new(checker.comparison);
        Self { checker, slips: Vec::new(), lenient, layout: None, is_blurred: false }
    }

    /// None if two of them exclude each other.
    pub fn with<'s>(&self, slips: impl IntoIterator<Item = &'s Slip>) -> Option<Self> {
        let mut form = self.clone();
        for slip in slips.into_iter().filter(|slip| !self.slips.contains(slip)) {
            match slip {
                Slip::Compared(new) => {
                    let is_rival =
                        |it: &Slip| matches!(it, Slip::Compared(old) if old.is_of_kind(new));
                    form.lenient =
                        form.lenient.and(new).filter(|_| !form.slips.iter().any(is_rival))?;
                }
                Slip::Layout { slots, layout, is_blurred } => {
                    let standard = Layout::standard(self.checker.assignment.model()?.slots());
                    let own = form.layout.get_or_insert(standard);
                    slots.iter().for_each(|&slot| own.0[slot] = layout[slot].into());
                    form.is_blurred |= is_blurred;
                }
            }
            form.slips.push(slip.clone());
        }
        Some(form)
    }

    /// The rule of a built-in assignment that the slip breaks.
    pub fn rule_of(&self, slip: &Slip) -> Option<&'static str> {
        let model = self.checker.assignment.model()?;
        let slot = match slip {
            Slip::Layout { slots, .. } => model.slots().get(slots[0]),
            Slip::Compared(slips::Slip::Separator { right, .. }) => {
                model.slots().iter().find(|slot| slot.text == right)
            }
            Slip::Compared(_) => None,
        };
        Some(slot.map_or(model.line_end_rule(), |slot| slot.rule))
    }

    /// The answer in this layout, with these catalogued mistakes.
    pub fn answer<'c>(&self, case: &'c Case, mistakes: &[usize]) -> Cow<'c, [u8]> {
        let differs = !mistakes.is_empty() || self.layout.is_some();
        match differs.then(|| case.modelled(self.checker.assignment)).flatten() {
            None => Cow::Borrowed(&case.expected),
            Some((model, input)) => {
                let layout = self.layout.clone().unwrap_or_else(|| Layout::standard(model.slots()));
                model.predict(input, mistakes, &layout).into_bytes().into()
            }
        }
    }

    /// Whether the run ended in order, and wrote this.
    pub fn matches(&self, answer: &[u8], run: &Run) -> bool {
        let blurred = |bytes| blur(&String::from_utf8_lossy(bytes)).into_bytes();
        run.failure.is_none_or(|kind| kind == Kind::WrongOutput)
            && !run.seen.cut
            && (self.lenient.equal(answer, &run.seen.output)
                || self.is_blurred
                    && self.lenient.equal(&blurred(answer), &blurred(&run.seen.output)))
    }

    /// Whether the run passes, or would without these slips and catalogued mistakes.
    pub fn accepts(&self, run: &Run, mistakes: &[usize]) -> Result<bool> {
        if run.failure != Some(Kind::WrongOutput) || self.slips.len() + mistakes.len() == 0 {
            return Ok(run.failure.is_none());
        }
        if self.matches(&self.answer(&run.case, mistakes), run) {
            return Ok(true);
        }
        let (assignment, Case { name, input, expected, .. }) =
            (self.checker.assignment, &*run.case);
        let is_asked = assignment.has_judge() && !run.seen.cut;
        let Some(output) = is_asked.then(|| self.lenient.without_text(&run.seen.output)).flatten()
        else {
            return Ok(false);
        };
        let judgement = assignment.judge(&Judged { name, input, expected, output: &output })?;
        Ok(judgement.is_some_and(|it| it.is_right))
    }

    /// The cases whose answers have to stay apart: all that the mark rests on. A few say too little
    /// of what is mere form, so a built-in assignment adds its own.
    fn witnesses(&self) -> Vec<&'a Case> {
        let Checker { assignment, suite, .. } = *self.checker;
        let spare = assignment.model().into_iter().flat_map(|_| suite.spare_cases(assignment));
        self.checker.fixed_cases(true).into_iter().chain(spare).collect()
    }

    pub fn is_admitted(&self) -> bool {
        let cases = &self.witnesses();
        // Where some files are binary, a byte more or less is no matter of form.
        let has_binary = |case: &&Case| {
            Bundle::parse(&case.expected)
                .is_some_and(|it| it.files.iter().any(|it| !bundle::is_text(&it.1)))
        };
        if cases.iter().any(has_binary) {
            return false;
        }
        let Some((model, own)) = self.checker.assignment.model().zip(self.layout.as_ref()) else {
            return self.lenient.is_admitted(&examples(cases));
        };
        // Values that are written side by side may look like another answer by chance.
        let kept = own
            .0
            .iter()
            .zip(model.slots())
            .map(|(own, slot)| if own.is_empty() { slot.text } else { own });
        let spelt = Self { layout: Some(Layout(kept.map(String::from).collect())), ..self.clone() };
        let small = cases.iter().filter(|case| case.input.len() < LARGE_INPUT);
        let mut answers =
            Vec::from_iter(small.map(|case| (spelt.answer(case, &[]), &case.expected)));
        answers.sort_unstable();
        answers.windows(2).all(|pair| pair[0].0 != pair[1].0 || pair[0].1 == pair[1].1)
            && (self.slips.iter().all(|it| matches!(it, Slip::Layout { .. }))
                || self.lenient.is_admitted(&examples(cases)))
    }

    /// The lines of a configuration that would accept this run, if safe ones do.
    pub fn advice(&self, run: &Run) -> Vec<String> {
        let (checker, expected, output) = (self.checker, &run.case.expected, &run.seen.output);
        let suite = examples(&self.witnesses());
        let fitted =
            slips::fit(checker.comparison, expected, output).into_iter().filter_map(|slips| {
                slips.iter().try_fold(Lenient::new(checker.comparison), |it, slip| it.and(slip))
            });
        // Beside a checker, the settings have no say.
        let all = [self.lenient.clone()]
            .into_iter()
            .chain(fitted)
            .filter(|_| !checker.assignment.has_judge());
        all.map(|it| it.advice(&suite, expected, output))
            .find(|it| !it.is_empty())
            .unwrap_or_default()
    }
}

fn examples<'c>(cases: &[&'c Case]) -> Vec<Example<'c>> {
    let small = cases.iter().filter(|case| case.input.len() < LARGE_INPUT || cases.len() < SAMPLE);
    // Each text of an answer is one example, beside the longest that it may be made from.
    let examples = small.flat_map(|case| {
        let input = bundle::contents(&case.input).into_iter().max_by_key(|it| it.len());
        let texts = bundle::contents(&case.expected)
            .into_iter()
            .filter(|it| it.len() == case.expected.len() || !it.is_empty());
        texts.map(move |answer| (input.unwrap_or_default(), answer))
    });
    examples.collect()
}

/// The strict form, and then the admitted ones that would let some of these cases pass.
pub fn candidates<'a>(runs: &mut Runs<'a>, cases: &[&Case]) -> Result<Vec<Form<'a>>> {
    let (checker, strict) = (runs.checker, Form::strict(runs.checker));
    let is_wrong = |&id: &RunId| runs.all[id].failure == Some(Kind::WrongOutput);
    let mut wrong = Vec::from_iter(cases.iter().filter_map(|it| runs.result(it)).filter(is_wrong));
    if wrong.is_empty() || checker.assignment.scoring().is_some() || checker.is_dialogue() {
        return Ok(vec![strict]);
    }
    wrong.sort_by_cached_key(|&id| runs.all[id].case.bulk());
    let mut sets =
        checker.assignment.model().map_or(Ok(Vec::new()), |model| layouts(runs, model))?;
    // Short outputs show a slip most plainly, so the sample leans towards them.
    let mut sample =
        Vec::from_iter((0..SAMPLE).map(|at| wrong[at * at * wrong.len() / SAMPLE.pow(2)]));
    sample.dedup();
    let sample = Vec::from_iter(sample.into_iter().map(|id| &runs.all[id]));
    let fit = |run: &&Run| slips::fit(checker.comparison, &run.case.expected, &run.seen.output);
    for set in parallel::map(&sample, checker.jobs, fit).into_iter().flatten() {
        let set = Vec::from_iter(set.into_iter().map(Slip::Compared));
        sets.extend((!sets.contains(&set)).then_some(set));
    }
    let support = |form: &Form| {
        sample.iter().filter(|it| form.matches(&form.answer(&it.case, &[]), it)).count()
    };
    let best = |forms: Vec<Form<'a>>| {
        let mut forms = Vec::from_iter(forms.into_iter().map(|form| (support(&form), form)));
        forms.sort_by_key(|(support, form)| (Reverse(*support), form.slips.len()));
        let supported = forms.into_iter().filter(|it| it.0 > 0 || it.1.layout.is_some());
        Vec::from_iter(supported.filter(|(_, form)| form.is_admitted()).take(TRIED))
    };
    let mut forms = best(sets.iter().filter_map(|set| strict.with(set)).collect());
    let pairs = (0..forms.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
    let joined = pairs.filter_map(|(a, b)| forms[a].1.with(&forms[b].1.slips));
    let joined = joined.filter(|both| support(both) > forms[0].0);
    forms.extend(best(joined.collect()));
    Ok([strict].into_iter().chain(forms.into_iter().map(|(_, form)| form)).collect())
}

/// Each slip in the program's fixed texts, and all of them together.
fn layouts(runs: &mut Runs, model: &dyn Model) -> Result<Vec<Vec<Slip>>> {
    let (assignment, mut all) = (runs.checker.assignment, Vec::new());
    for calibration in model.calibrations() {
        let cases = calibration.inputs.iter().filter_map(|input| Case::graded(assignment, input));
        let ids = runs.screen(&Vec::from_iter(cases.map(Cow::Owned)), &|| {})?;
        let orderly = ids.iter().map(|&id| &runs.all[id]).filter(|run| {
            run.failure.is_none_or(|kind| kind == Kind::WrongOutput) && !run.seen.cut
        });
        let output =
            |run: &Run| String::from_utf8_lossy(&text::unix_line_ends(&run.seen.output)).into();
        let outputs: Vec<String> = orderly.map(output).collect();
        all.push((outputs.len() == calibration.inputs.len()).then_some(outputs));
    }
    let Some(fit) = fit::fit(model, &all, assignment.optional_newlines()) else {
        return Ok(Vec::new());
    };
    let slip = |slots| Slip::Layout { slots, layout: fit.layout.clone(), is_blurred: fit.blurred };
    let slips = Vec::from_iter(fit::slips(model, &fit.layout).into_iter().map(slip));
    let together = Some(slips.clone()).filter(|slips| slips.len() > 1);
    Ok(slips.into_iter().map(|slip| vec![slip]).chain(together).collect())
}
