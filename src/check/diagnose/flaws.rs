//! Flaws beside the answer: what goes wrong on cases whose output is right.

use std::cell::RefCell;
use std::collections::HashMap;
use std::mem::discriminant;

use anyhow::Result;

use super::Diagnosis;
use super::describe::SEED_ONLY;
use super::isolate::Fault;
use crate::check::calls::mistake_of;
use crate::check::form::Form;
use crate::check::runs::{Mode, Run, RunId};
use crate::check::subject::Misuse::{Leak, Stray, Unset};
use crate::result::{Finding, Flaw, Kind};
use crate::suite::{Case, Origin};
use crate::text;

/// Of the program's time, for shrinking each flaw's input.
const SECONDS: f64 = 2.0;
/// How many warm runs that threw are tried in a fresh process.
const TRIED: usize = 3;

impl<'a> Diagnosis<'a> {
    /// At most one of each kind. `form` says which outputs count as right.
    pub fn flaws(&mut self, cases: &[&Case], form: &Form) -> Result<Vec<Finding>> {
        if self.runs.checker.assignment.scoring().is_some() {
            return Ok(Vec::new());
        }
        let unended = self.unended(form);
        let flaws = [
            self.memory_error(form, false)?,
            self.memory_error(form, true)?.filter(|_| unended.is_none()).or(unended),
            self.uncaught_exception(cases, form)?,
        ];
        Ok(flaws.into_iter().flatten().collect())
    }

    /// Nothing is freed if the function for that cannot be called.
    fn unended(&self, form: &Form) -> Option<Finding> {
        let all = self.runs.all.iter().enumerate().filter(|it| it.1.seen.unended.is_some());
        let (run, shown) = all.min_by_key(|(_, it)| (!is_right(form, it), it.case.bulk()))?;
        let reason = shown.seen.unended.as_ref()?;
        Some(Finding {
            kind: Kind::Crash,
            flaw: Some(Flaw::Leak),
            message: format!("{reason}."),
            mistake: Some(mistake_of(reason).into()),
            ..self.describe(&Fault { run, origin: run, ..Fault::default() })
        })
    }

    fn memory_error(&mut self, form: &Form, is_leak: bool) -> Result<Option<Finding>> {
        let subject = self.runs.subject;
        let beside_right = subject
            .known_misuses()
            .iter()
            .filter(|it| matches!(it.1, Leak) == is_leak)
            .filter_map(|(case, misuse)| {
                let id = self.runs.result(case).filter(|&id| is_right(form, &self.runs.all[id]))?;
                Some((id, misuse))
            });
        // A stray access can be traced to its line.
        let rank = |(id, misuse): &(RunId, &_)| {
            (matches!(misuse, Unset(_)), self.runs.all[*id].case.bulk())
        };
        let Some((origin, first)) = beside_right.min_by_key(rank) else { return Ok(None) };
        let shown = RefCell::new(HashMap::new());
        let (run, fault) = self.smallest(origin, &|run| {
            let misuse = is_right(form, run).then(|| subject.misuse(&run.case, &run.seen));
            let misuse = misuse.and_then(Result::ok).flatten();
            let alike = misuse.filter(|it| discriminant(it) == discriminant(first));
            alike.map(|it| shown.borrow_mut().insert(run.case.input.clone(), it)).is_some()
        })?;
        let misuse = shown.into_inner().remove(&self.runs.all[run].case.input);
        let finding = Finding { flaw: Some(Flaw::MemoryError), ..self.describe(&fault) };
        Ok(Some(match misuse.as_ref().unwrap_or(first) {
            Leak => Finding {
                kind: Kind::Crash,
                flaw: Some(Flaw::Leak),
                message: "The answer is right, but some memory is never freed.".into(),
                ..finding
            },
            Stray(name) => Finding {
                kind: Kind::Crash,
                message: format!(
                    "The answer is right by luck: the program uses memory that is not its own ({name})."
                ),
                ..finding
            },
            Unset(output) => Finding {
                kind: Kind::Inconsistent,
                message: "The answer is right by luck: it depends on a variable or on memory that was never set, or on other undefined behaviour.".into(),
                actual: text::escape_invalid(&self.runs.checker.stream_of(output)),
                other_actual: Some(finding.actual.clone()),
                ..finding
            },
        }))
    }

    fn uncaught_exception(&mut self, cases: &[&Case], form: &Form) -> Result<Option<Finding>> {
        let assignment = self.runs.checker.assignment;
        // Dying is one way to stop after the statement's own error message.
        let is_flawed = |run: &Run| {
            run.seen.threw
                && is_right(form, run)
                && !assignment.ends_in_error(&run.case.input, &run.case.expected)
        };
        let results = cases.iter().filter_map(|case| self.runs.result(case));
        let mut flawed = Vec::from_iter(results.filter(|&id| is_flawed(&self.runs.all[id])));
        let is_seeds = |id: RunId, runs: &[Run]| runs[id].case.origin == Origin::Seed;
        flawed.sort_by_key(|&id| (is_seeds(id, &self.runs.all), self.runs.all[id].case.bulk()));
        for origin in flawed.into_iter().take(TRIED) {
            let (smallest, fault) = self.smallest(origin, &is_flawed)?;
            let run = self.rerun(smallest, Mode::Confirm)?;
            if is_flawed(&self.runs.all[run]) {
                let is_unmarked = is_seeds(origin, &self.runs.all);
                let mut finding = self.describe(&Fault { run, ..fault });
                finding.notes.extend(is_unmarked.then(|| SEED_ONLY.into()));
                return Ok(Some(Finding {
                    kind: Kind::Crash,
                    flaw: Some(Flaw::UncaughtException),
                    message: match assignment.terms().calls {
                        Some(_) => "The file raises an exception when it is loaded, before any call. Its definitions were graded all the same; put the rest under `if __name__ == \"__main__\":`.",
                        None => "The answer is right, but then the program ends with an uncaught exception.",
                    }
                    .into(),
                    is_unmarked,
                    ..finding
                }));
            }
        }
        Ok(None)
    }

    fn smallest(&mut self, origin: RunId, shows: &dyn Fn(&Run) -> bool) -> Result<(RunId, Fault)> {
        self.catch_up(self.is_predicted.len())?;
        self.deadline = self.runs.seconds + SECONDS;
        let shrunk = self.shrink(origin, &[], &|it, id| shows(&it.runs.all[id]))?;
        let (run, is_cut_short) = (shrunk.path[shrunk.path.len() - 1], !shrunk.is_finished);
        Ok((run, Fault { run, origin, is_cut_short, ..Fault::default() }))
    }
}

fn is_right(form: &Form, run: &Run) -> bool {
    form.accepts(run, &[]).unwrap_or(false)
}
