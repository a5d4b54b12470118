//! What the address and undefined-behaviour sanitizers find, in plain words.

use anyhow::Result;

use super::code::Place;
use super::evidence::Stop;
use super::hinter::Hinter;
use super::variant::Variant;
use super::{crash, stack};
use crate::submission::{Order, Start};
use crate::suite::Case;
use crate::text::pattern;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gravity {
    /// Memory is misused, or the program cannot go on.
    Fatal,
    /// The sanitizers' own frames are larger, so this may be their doing.
    StackOverflow,
    /// Often harmless, as in a hash function.
    Arithmetic,
}

/// By a sign in the report. `$verb` is "reads" or "writes", and `$1` is from the sign.
#[rustfmt::skip]
const PHRASES: &[(&str, Gravity, &str)] = &[
    (r"index (-?\d+) out of bounds for type '[^']*?\[(\d+)\]", Gravity::Fatal, "uses the index $1 in an array of $2 elements"),
    (r"index (-?\d+) out of bounds", Gravity::Fatal, "uses the index $1, which is outside its array"),
    (r"null pointer|points to the zero page", Gravity::Fatal, "uses a null pointer"),
    (r"heap-use-after-free", Gravity::Fatal, "$verb memory that has been freed"),
    (r"memory-leak", Gravity::Fatal, "allocates memory that is never freed"),
    (r"double-free", Gravity::Fatal, "frees memory that has been freed before"),
    (r"attempting free on address", Gravity::Fatal, "frees memory that `malloc` did not give"),
    (r"alloc-dealloc-mismatch \((.+?) vs (.+?)\)", Gravity::Fatal, "releases with `$2` what came from `$1`"),
    (r"(?s)heap-buffer-overflow.*?(\d+)-byte region", Gravity::Fatal, "$verb outside an allocated block of $1 bytes"),
    (r"(?s)stack-buffer-\w+flow.*?'(\w+)'[^\n]*<==", Gravity::Fatal, "$verb outside the variable `$1`"),
    (r"(?s)global-buffer-overflow.*?(?:right of|after) global variable '(\w+)'", Gravity::Fatal, "$verb outside the variable `$1`"),
    (r"buffer-\w+flow|container-overflow|insufficient space", Gravity::Fatal, "$verb outside an array"),
    (r"stack-use-after", Gravity::Fatal, "$verb a local variable that no longer exists"),
    (r"(\w+)-param-overlap", Gravity::Fatal, "gives `$1` areas that overlap"),
    (r"negative-size-param|allocation size|variable length array bound", Gravity::Fatal, "uses a size that is zero, negative or far too large"),
    (r"division by zero|: FPE", Gravity::Fatal, "divides by zero"),
    (r"end of a value-returning function", Gravity::Fatal, "starts a function that ends without a `return`"),
    (r"stack-overflow", Gravity::StackOverflow, "needs more stack than there is"),
    (r": SEGV|: BUS|misaligned address", Gravity::Fatal, "$verb through a pointer that is not valid"),
    (r": ABRT|: ILL", Gravity::Fatal, "aborts the program, as a failed assertion or an uncaught exception does"),
    (r"signed integer overflow: (.+) cannot be represented in type '(.+?)'", Gravity::Arithmetic, "computes $1, which does not fit into `$2`"),
    (r"runtime error: (.+)", Gravity::Arithmetic, "has undefined behaviour: $1"),
    (r"AddressSanitizer: ([\w-]+)", Gravity::Fatal, "misuses memory ($1)"),
];

/// The first of the gravest errors. `may_hang` shortens the wait.
pub fn site(
    hinter: &Hinter,
    copy: &Variant,
    case: &Case,
    may_hang: bool,
) -> Result<Option<(Stop, Gravity)>> {
    if !copy.is_built {
        return Ok(None);
    }
    let cpu_seconds = hinter.checker.limits.cpu_seconds * if may_hang { 0.1 } else { 2.0 };
    let order =
        Order { input: &case.input, keep: 0, start: Start::Plain, seconds: Some(cpu_seconds) };
    let (outcome, _) = hinter.start(copy).run(&order)?;
    hinter.budget.spend(0.0, outcome.seconds);
    let said = String::from_utf8_lossy(&outcome.stderr);
    let starts = pattern!(r"(?m)==\d+==ERROR: AddressSanitizer|^[^\n]*:\d+:\d+: runtime error: ");
    let mut bounds = Vec::from_iter(starts.find_iter(&said).map(|start| start.start()).take(20));
    bounds.push(said.len());
    let sites = bounds.windows(2).filter_map(|bounds| {
        let report = &said[bounds[0]..bounds[1]];
        // The stack of the error comes first; that of a `free` may follow.
        let stacks = Vec::from_iter(report.split("\n\n").take(2));
        let mut stacks = stack::read(&hinter.code, &copy.root, copy.launch(), &stacks).into_iter();
        let (stack, freed) = (stacks.next()?, stacks.next().and_then(|it| it.first().copied()));
        let (phrase, gravity) = phrase(report)?;
        let freed = freed.filter(|_| report.contains("freed by thread"));
        let at = |at: Place| format!(", at {}:{}", hinter.code.name(at), at.line);
        let why = format!("This line {phrase}{}.", freed.map(at).unwrap_or_default());
        let overflow = (gravity == Gravity::StackOverflow).then(|| crash::overflow(stack.clone()));
        Some((overflow.flatten().or_else(|| Stop::at_top(stack, why))?, gravity))
    });
    Ok(sites.min_by_key(|(_, gravity)| *gravity))
}

fn phrase(report: &str) -> Option<(String, Gravity)> {
    let verb =
        if report.contains("WRITE") || report.contains("store to") { "writes" } else { "reads" };
    PHRASES.iter().find_map(|(sign, gravity, template)| {
        let (sign, mut phrase) = (regex::Regex::new(sign).ok()?, String::new());
        sign.captures(report)?.expand(&template.replace("$verb", verb), &mut phrase);
        Some((phrase.chars().take(200).collect(), *gravity))
    })
}
