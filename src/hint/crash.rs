//! Where a program crashes.

use anyhow::Result;

use super::code::Place;
use super::evidence::Stop;
use super::hinter::Hinter;
use super::probe::{Mode, Recording};
use super::stack;
use crate::language::{Exception, Sign};
use crate::suite::Case;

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
    let Some((Exception { name, .. }, stack)) =
        thrown.iter().zip(stacks).rfind(|(_, stack)| !stack.is_empty())
    else {
        return Ok(None);
    };
    let is_overflow = Sign::StackOverflow.is_in(name);
    let why = format!("The program stops here, with {}.", quoted(name));
    Ok(is_overflow.then(|| overflow(stack.clone())).flatten().or_else(|| Stop::at_top(stack, why)))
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
