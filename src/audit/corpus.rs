//! Are a corpus's answers right, and which mistakes would it miss?

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use crate::assignment::Assignment;
use crate::assignment::shrink::{Shrinker, Trial};
use crate::compare::Compare;
use crate::suite::compact::catches;
use crate::suite::stored::Corpus;
use crate::suite::{Case, Suite};
use crate::{parallel, text};

const SHRINK_STEPS: usize = 400;

/// Its JSON form is a contract: add keys, never rename.
#[derive(Debug, Serialize)]
pub struct Audit {
    pub format: u32,
    pub assignment: String,
    pub cases: usize,
    pub without_answer: usize,
    pub disagreements: Vec<Flaw>,
    pub refused: Vec<Flaw>,
    pub open: Vec<Flaw>,
    pub unpaired_answers: Vec<String>,
    pub ignored: Vec<String>,
    pub unexercised_rules: Vec<&'static str>,
    /// How many mistakes were tried: those that the readings leave to be mistakes.
    pub mistakes: usize,
    pub missed: Vec<Missed>,
}

#[derive(Debug, Serialize)]
pub struct Flaw {
    pub file: String,
    pub message: String,
}

#[derive(Debug, Serialize)]
pub struct Missed {
    pub mistake: &'static str,
    pub rule: &'static str,
    pub message: &'static str,
    /// A case that catches it.
    pub input: String,
    pub expected: String,
}

impl Audit {
    pub fn is_clean(&self) -> bool {
        self.disagreements.is_empty()
            && self.refused.is_empty()
            && self.open.is_empty()
            && self.unpaired_answers.is_empty()
            && self.missed.is_empty()
    }
}

pub fn audit(
    corpus: Corpus,
    assignment: &dyn Assignment,
    compare: Compare,
    jobs: usize,
) -> Result<Audit> {
    let name = |file: &PathBuf| file.display().to_string();
    let wrong = corpus.cases.iter().flat_map(|stored| &stored.disagreements);
    let open = corpus.cases.iter().filter_map(|stored| {
        Some(Flaw { file: name(&stored.file), message: stored.open_remark()? })
    });
    let graded = corpus.cases.iter().filter_map(|it| {
        if it.open_reading.is_some() { it.start.clone() } else { Some(it.case.clone()) }
    });
    let mut suite = Suite::default();
    suite.cases.extend(graded);
    suite.cases.sort_by_cached_key(Case::bulk);
    let shown = suite.shown_rules(assignment, jobs);
    let rules = assignment.rubric().rules;
    let (mistakes, missed) = missed(&suite.cases, assignment, compare, jobs)?;
    Ok(Audit {
        format: 1,
        assignment: assignment.name().into(),
        cases: corpus.cases.len() + corpus.refused.len(),
        without_answer: corpus.cases.iter().filter(|stored| !stored.has_answer).count(),
        disagreements: wrong
            .map(|one| Flaw { file: name(&one.file), message: one.to_string() })
            .collect(),
        refused: corpus
            .refused
            .iter()
            .map(|(file, cause)| Flaw {
                file: name(file),
                message: format!("{}: {cause}", file.display()),
            })
            .collect(),
        open: open.collect(),
        unpaired_answers: corpus.unpaired_answers.iter().map(name).collect(),
        ignored: corpus.others.iter().map(name).collect(),
        unexercised_rules: rules
            .iter()
            .map(|rule| rule.name)
            .filter(|rule| !shown.contains(rule))
            .collect(),
        mistakes,
        missed,
    })
}

fn missed(
    cases: &[Case],
    assignment: &dyn Assignment,
    compare: Compare,
    jobs: usize,
) -> Result<(usize, Vec<Missed>)> {
    let Some(catalogue) = assignment.model().map(|model| model.mistakes()) else {
        return Ok((0, Vec::new()));
    };
    let all: Vec<usize> = (0..catalogue.len()).collect();
    let caught = parallel::map(&all, jobs, |&mistake| {
        cases.iter().any(|case| catches(assignment, compare, case, mistake))
    });
    let uncaught: Vec<usize> = all.into_iter().filter(|&mistake| !caught[mistake]).collect();
    let mut pool = Suite::draw(
        assignment,
        0,
        if uncaught.is_empty() { 0 } else { assignment.fixed_cases() },
        jobs,
    )?
    .cases;
    pool.sort_by_cached_key(Case::bulk);
    let example = |&index: &usize| {
        let case = pool.iter().find(|case| catches(assignment, compare, case, index))?;
        let (case, mistake) = (
            shrunk(case, assignment, |case| catches(assignment, compare, case, index)),
            catalogue[index],
        );
        let [input, expected] =
            [&case.input, &case.expected].map(|bytes| text::escape_invalid(bytes));
        Some(Missed {
            mistake: mistake.name,
            rule: mistake.rule,
            message: mistake.message,
            input,
            expected,
        })
    };
    let missed: Vec<Missed> =
        parallel::map(&uncaught, jobs, example).into_iter().flatten().collect();
    Ok((catalogue.len() - uncaught.len() + missed.len(), missed))
}

fn shrunk(case: &Case, assignment: &dyn Assignment, is_wanted: impl Fn(&Case) -> bool) -> Case {
    let (mut best, mut steps) = (case.clone(), 0);
    let mut test = |candidate: &str| {
        steps += 1 + (candidate.len() / 1000).min(9);
        match Case::graded(assignment, candidate).filter(&is_wanted) {
            _ if steps > SHRINK_STEPS => Trial::OutOfBudget,
            Some(simpler) => {
                best = simpler;
                Trial::Fails
            }
            None => Trial::Rejected,
        }
    };
    Shrinker::new(text::escape_invalid(&case.input), &mut test)
        .settle(|shrinker| assignment.shrink(shrinker));
    best
}
