//! Where a program crashes.

use anyhow::Result;

use super::code::{Code, Place};
use super::evidence::Stop;
use super::hinter::Hinter;
use super::probe::{DETAILED, Mode, Recording};
use super::stack;
use crate::edits::syntax;
use crate::language::{Exception, Sign, Tracing};
use crate::suite::Case;
use crate::text::pattern;

const MOST_CHARACTERS: usize = 160;

pub fn site(hinter: &Hinter, case: &Case) -> Result<Option<Stop>> {
    if hinter.code.language.profile().is_native {
        signal(hinter, case)
    } else {
        exception(hinter, case)
    }
}

/// The stack has run out, so the place to show is the call that fills it.
pub fn overflow(stack: Vec<Place>) -> Option<Stop> {
    let why = "The stack overflows: this call repeats without end, or goes too deep.";
    Some(Stop { place: stack::recursion(&stack)?, why: why.into(), callers: stack })
}

fn quoted(said: &str) -> String {
    format!("`{}`", String::from_iter(said.trim().replace('`', "'").chars().take(MOST_CHARACTERS)))
}

fn exception(hinter: &Hinter, case: &Case) -> Result<Option<Stop>> {
    let stderr = hinter.run_fresh(&hinter.original, case)?.stderr;
    let stderr = String::from_utf8_lossy(&stderr);
    let thrown = hinter.code.language.exceptions(&stderr);
    let told = Vec::from_iter(thrown.iter().map(|exception| exception.stack));
    let stacks = stack::read(&hinter.code, &hinter.recipe.root, hinter.original.launch(), &told);
    let mut own =
        thrown.iter().zip(stacks).filter(|(_, stack)| !stack.is_empty()).collect::<Vec<_>>();
    // A trace that is written first is the cause of the next, or the other way round.
    if hinter.code.language.profile().is_script {
        own.reverse();
    }
    let is_thrown = |stack: &[Place]| throws(&hinter.code, stack[0]);
    let first = own.iter().position(|(_, stack)| !is_thrown(stack)).or(own.len().checked_sub(1));
    let Some((Exception { name, .. }, stack)) = first.map(|at| own.swap_remove(at)) else {
        return Ok(None);
    };
    if let Some(site) = before_rethrow(hinter, case, stack[0])? {
        return Ok(Some(site));
    }
    let is_overflow = Sign::StackOverflow.is_in(name);
    let why = format!("The program stops here, with {}.", quoted(name));
    Ok(is_overflow.then(|| overflow(stack.clone())).flatten().or_else(|| Stop::at_top(stack, why)))
}

fn throws(code: &Code, place: Place) -> bool {
    code.line(place).is_some_and(|line| pattern!(r"\b(raise|throw)\b").is_match(line))
}

/// If this line throws within a handler, the last one that ran before that handler.
pub fn before_rethrow(hinter: &Hinter, case: &Case, place: Place) -> Result<Option<Stop>> {
    let code = &hinter.code;
    let handler = code.around(place).filter(|node| node.kind() == "catch_clause").last();
    let Some(handler) =
        handler.filter(|_| throws(code, place) && matches!(code.tracing(), Tracing::Rewritten(_)))
    else {
        return Ok(None);
    };
    let copy = hinter.traced()?;
    if !copy.is_built {
        return Ok(None);
    }
    copy.order(Mode::Trace, 0, DETAILED)?;
    let trace = Recording::read(&hinter.run_fresh(&hinter.start(copy), case)?.stderr);
    let is_within = |it: &Place| it.file == place.file && syntax::lines(handler).contains(&it.line);
    let path =
        Vec::from_iter(trace.until(usize::MAX).into_iter().flatten().map(|(step, _)| step.place()));
    let entered = path
        .iter()
        .rposition(is_within)
        .and_then(|last| path[..last].iter().rfind(|it| !is_within(it)));
    let why = format!(
        "An exception starts here. Line {} catches it, and throws another.",
        syntax::line(handler)
    );
    Ok(entered.map(|&place| Stop { place, why, callers: Vec::new() }))
}

fn signal(hinter: &Hinter, case: &Case) -> Result<Option<Stop>> {
    const DEEP: usize = 40;
    let copy = hinter.sampled()?;
    if !copy.is_built {
        return Ok(None);
    }
    copy.order(Mode::Crash, 0, 0)?;
    let trace = Recording::read(&hinter.run_fresh(&hinter.start(copy), case)?.stderr);
    let stacks = stack::read(&hinter.code, &copy.root, copy.launch(), &trace.stacks);
    let stack = stacks.into_iter().next().unwrap_or_default();
    let said = String::from_utf8_lossy(&trace.output);
    let why = match Sign::Panic.pattern().and_then(|panic| panic.captures(&said)) {
        Some(panic) => format!("The program panics here, with {}.", quoted(&panic[1])),
        None if stack.len() >= DEEP => return Ok(overflow(stack)),
        None => "The program crashes here.".into(),
    };
    Ok(Stop::at_top(stack, why))
}
