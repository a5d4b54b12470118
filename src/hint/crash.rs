//! Where a program crashes.

use anyhow::Result;

use super::code::Place;
use super::evidence::Site;
use super::probe::{Mode, Trace};
use super::stack;
use super::workshop::Workshop;
use crate::language::{Exception, Sign};
use crate::suite::Case;

const MOST_CHARACTERS: usize = 160;

pub fn site(shop: &Workshop, case: &Case) -> Result<Option<Site>> {
    if shop.code.language.profile().is_native { signal(shop, case) } else { exception(shop, case) }
}

/// The stack has run out, so the place to show is the call that fills it.
pub fn overflow(stack: Vec<Place>) -> Option<Site> {
    let why = "The stack overflows: this call repeats without end, or goes too deep.";
    Some(Site { place: stack::recursion(&stack)?, why: why.into(), callers: stack })
}

fn quoted(said: &str) -> String {
    format!("`{}`", String::from_iter(said.trim().replace('`', "'").chars().take(MOST_CHARACTERS)))
}

fn exception(shop: &Workshop, case: &Case) -> Result<Option<Site>> {
    let stderr = shop.run_fresh(&shop.original, case)?.stderr;
    let stderr = String::from_utf8_lossy(&stderr);
    let thrown = shop.code.language.exceptions(&stderr);
    let told = Vec::from_iter(thrown.iter().map(|exception| exception.stack));
    let stacks = stack::read(&shop.code, &shop.recipe.root, shop.original.launch(), &told);
    let Some((Exception { name, .. }, stack)) =
        thrown.iter().zip(stacks).rfind(|(_, stack)| !stack.is_empty())
    else {
        return Ok(None);
    };
    let is_overflow = Sign::StackOverflow.is_in(name);
    let why = format!("The program stops here, with {}.", quoted(name));
    Ok(is_overflow.then(|| overflow(stack.clone())).flatten().or_else(|| Site::at_top(stack, why)))
}

fn signal(shop: &Workshop, case: &Case) -> Result<Option<Site>> {
    const DEEP: usize = 40;
    let copy = shop.sampled()?;
    if !copy.is_built {
        return Ok(None);
    }
    copy.order(Mode::Crash, 0, 0)?;
    let trace = Trace::read(&shop.run_fresh(&shop.start(copy), case)?.stderr);
    let stacks = stack::read(&shop.code, &copy.root, copy.launch(), &trace.stacks);
    let stack = stacks.into_iter().next().unwrap_or_default();
    let said = String::from_utf8_lossy(&trace.output);
    let why = match Sign::Panic.pattern().and_then(|panic| panic.captures(&said)) {
        Some(panic) => format!("The program panics here, with {}.", quoted(&panic[1])),
        None if stack.len() >= DEEP => return Ok(overflow(stack)),
        None => "The program crashes here.".into(),
    };
    Ok(Site::at_top(stack, why))
}
