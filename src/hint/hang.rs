//! The loop or the recursion that does not end.

use std::collections::BTreeSet;

use anyhow::Result;

use super::code::{Code, Place};
use super::evidence::Stop;
use super::hinter::Hinter;
use super::probe::{Mode, Recording, Step};
use super::stack;
use super::variant::Variant;
use crate::edits::syntax::{self, Node};
use crate::language::Tracing;
use crate::suite::Case;

/// The fewer steps are for a program that runs out of memory or output before the many.
const STEPS: [usize; 2] = [2_000_000, 40_000];

pub fn site(hinter: &Hinter, case: &Case) -> Result<Option<Stop>> {
    let profile = hinter.code.language.profile();
    for steps in STEPS.into_iter().filter(|_| profile.tracing != Tracing::None) {
        if let Some(site) = stop(hinter, hinter.traced()?, case, steps)? {
            return Ok(Some(site));
        }
    }
    if profile.is_native { stop(hinter, hinter.sampled()?, case, 0) } else { Ok(None) }
}

fn stop(hinter: &Hinter, copy: &Variant, case: &Case, steps: usize) -> Result<Option<Stop>> {
    if !copy.is_built {
        return Ok(None);
    }
    copy.order(Mode::Hang, 0, steps)?;
    let trace = Recording::read(&hinter.run_fresh(&hinter.start(copy), case)?.stderr);
    let mut stacks = stack::read(&hinter.code, &copy.root, copy.launch(), &trace.stacks);
    stacks.retain(|stack| !stack.is_empty());
    let Some(whole) = stacks.last().cloned() else { return Ok(None) };
    let mut busy = Vec::from_iter(trace.steps.iter().map(|(step, _)| step.place()));
    let mut stack = &whole[..];
    if busy.is_empty() && stacks.len() > 1 {
        // With samples alone, the calls that all of them share have not returned.
        let at = |stack: &Vec<Place>, depth| stack.iter().rev().nth(depth).copied();
        let is_shared =
            |depth: &usize| stacks.iter().all(|it| at(it, *depth) == at(&whole, *depth));
        let depth = (0..whole.len()).take_while(is_shared).count().min(whole.len() - 1);
        busy.extend(stacks.iter().filter_map(|stack| at(stack, depth)));
        stack = &whole[whole.len() - 1 - depth..];
    }
    let (code, covered) = (&hinter.code, trace.covered());
    let spinning = innermost_loop(code, stack, |frame, it| is_never_left(code, frame, it, &busy))
        .or_else(|| innermost_loop(code, stack, |frame, it| is_never_begun(frame, it, &covered)));
    Ok(match (spinning, stack::recursion(&whole)) {
        (Some((at, place)), _) => Some(Stop {
            place,
            why: "This loop does not end in time: it was still going round when the program was stopped.".into(),
            callers: stack[at + 1..].into(),
        }),
        (None, Some(place)) => Some(Stop {
            place,
            why: "This recursion does not end in time: it was still going on when the program was stopped.".into(),
            callers: whole,
        }),
        (None, None) => Stop::at_top(whole, "The program was still here when it was stopped.".into()),
    })
}

/// The head of the innermost endless loop on the stack, with the index of its frame.
fn innermost_loop(
    code: &Code,
    stack: &[Place],
    is_endless: impl Fn(Place, Node) -> bool,
) -> Option<(usize, Place)> {
    stack.iter().enumerate().find_map(|(at, &frame)| {
        let loops = code.around(frame).filter(|node| syntax::is_loop(*node));
        let endless = loops.filter(|node| is_endless(frame, *node)).last()?;
        Some((at, Place { line: syntax::line(endless), ..frame }))
    })
}

/// Whether the frame's function never left this loop while it was watched.
fn is_never_left(code: &Code, frame: Place, node: Node, busy: &[Place]) -> bool {
    let function = code.function(frame);
    let is_own = |place: &&Place| place.file == frame.file && code.function(**place) == function;
    let own = Vec::from_iter(busy.iter().filter(is_own).map(|place| place.line));
    !own.is_empty() && own.iter().all(|line| syntax::lines(node).contains(line))
}

/// Whether this loop went round while it was watched, but never began anew. A recursive function
/// takes steps outside its endless loop too, in the calls that the loop makes.
fn is_never_begun(frame: Place, node: Node, steps: &BTreeSet<Step>) -> bool {
    let is_within = |it: Place| it.file == frame.file && syntax::lines(node).contains(&it.line);
    let start = Step::new(Place { line: syntax::line(node), ..frame }, 0);
    steps.iter().any(|step| is_within(step.place())) && !steps.contains(&start)
}
