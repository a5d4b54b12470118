//! The shrinker's promises, with the model and some mistakes standing in for a faulty program.

use std::collections::HashSet;

use arbitrary::Unstructured;

use super::inputs::{Input, Scenarios, Script, Tree};
use super::setting::{Setting, predict};
use crate::assignment::shrink::{Shrinker, Trial, join_lines};
use crate::suite::Case;

const MOST_RUNS: usize = 1200;
/// Up to this many lines, each line of a shrunk script is needed.
const SMALL: usize = 15;

pub fn shrinker(data: &[u8]) {
    let Some((assignment, data)) = data.split_first() else { return };
    match assignment % 3 {
        0 => assert_promises::<Script>(data),
        1 => assert_promises::<Scenarios>(data),
        _ => assert_promises::<Tree>(data),
    }
}

fn assert_promises<I: Input>(data: &[u8]) {
    let Ok((setting, input)) = Unstructured::new(data).arbitrary::<(Setting, I)>() else { return };
    let (assignment, input) = (setting.assignment(I::ASSIGNMENT), input.text());
    let model = assignment.model().expect("built-in assignments have models");
    let mistakes = setting.mistakes(model);
    let fails = |input: &str| {
        Case::graded(&*assignment, input)
            .is_some_and(|case| predict(model, input, &mistakes).as_bytes() != case.expected)
    };
    if !fails(&input) {
        return;
    }

    let (mut runs, mut failures) = (0, vec![input.clone()]);
    let mut test = |candidate: &str| {
        runs += 1;
        if runs > MOST_RUNS {
            Trial::OutOfBudget
        } else if fails(candidate) {
            failures.push(candidate.into());
            Trial::Fails
        } else {
            Trial::Rejected
        }
    };
    let mut shrinker = Shrinker::new(input, &mut test);
    shrinker.settle(|shrinker| assignment.shrink(shrinker));
    let (result, lines) = (shrinker.best().to_owned(), shrinker.best_lines());
    let (oddity, is_finished) = (shrinker.oddity, !shrinker.is_exhausted());

    assert_strictly_simpler(&failures, oddity);
    assert_eq!(Some(&result), failures.last(), "the result is not the simplest failure seen");
    // These do not go through `Case::graded`, which is what has to ensure them.
    assert!(assignment.is_legal(result.as_bytes()), "{result:?} is not legal");
    let answer = assignment.solve(result.as_bytes()).expect("the reference takes the result");
    let open = assignment.readings().first_open(&answer.depends_on);
    assert_eq!(open, None, "{result:?} touches an open reading");

    if I::ASSIGNMENT == "tritree" && is_finished && (2..=SMALL).contains(&lines.len()) {
        for at in 0..lines.len() {
            let shorter = join_lines(&[&lines[..at], &lines[at + 1..]].concat());
            assert!(!fails(&shorter), "{result:?} fails without line {} too", at + 1);
        }
    }
}

fn assert_strictly_simpler(failures: &[String], oddity: fn(&str) -> usize) {
    let measure = |input: &String| (input.lines().count(), oddity(input), input.len());
    assert!(failures.iter().rev().map(measure).is_sorted(), "a step grew: {failures:?}");
    let distinct: HashSet<_> = failures.iter().collect();
    assert_eq!(distinct.len(), failures.len(), "a step was repeated: {failures:?}");
}
