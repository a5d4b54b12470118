//! Where the time goes, in a program that is too slow for a large input.

use std::collections::BTreeMap;

use anyhow::Result;

use super::code::Place;
use super::evidence::Stop;
use super::hinter::Hinter;
use super::probe::{Mode, Recording};
use crate::edits::syntax;
use crate::language::Tracing;
use crate::suite::Case;

const FEWEST_SAMPLES: usize = 20;
/// The share of the time that a line must take, or else a loop that holds no other.
const MOST_OF_IT: f64 = 0.5;

pub fn site(hinter: &Hinter, case: &Case) -> Result<Option<Stop>> {
    if *hinter.code.tracing() == Tracing::None {
        return super::hang::site(hinter, case);
    }
    let (copy, code) = (hinter.traced()?, &hinter.code);
    if !copy.is_built {
        return Ok(None);
    }
    copy.order(Mode::Profile, 0, usize::MAX >> 2)?;
    let samples = Recording::read(&hinter.run_fresh(&hinter.start(copy), case)?.stderr).steps;
    let busiest = |group: &dyn Fn(Place) -> Option<Place>| {
        let mut counts = BTreeMap::<Place, usize>::new();
        samples
            .iter()
            .filter_map(|(step, _)| group(step.place()))
            .for_each(|it| *counts.entry(it).or_default() += 1);
        let most =
            counts.into_iter().max_by_key(|it| it.1).filter(|_| samples.len() >= FEWEST_SAMPLES);
        most.filter(|it| it.1 as f64 > MOST_OF_IT * samples.len() as f64).map(|it| it.0)
    };
    let inner_loop = |place: Place| {
        let own = code.around(place).filter(|node| syntax::is_loop(*node)).last()?;
        let is_inner = !syntax::descendants(own).skip(1).any(syntax::is_loop);
        is_inner.then(|| Place { line: syntax::line(own), ..place })
    };
    let found = (busiest(&Some).map(|it| (it, "on this line")))
        .or_else(|| Some((busiest(&inner_loop)?, "in this loop")));
    Ok(found.map(|(place, whereabouts)| Stop {
        place,
        why: format!("On this input, most of the time is spent {whereabouts}."),
        callers: Vec::new(),
    }))
}
