//! One build that holds many edits. Those that the compiler refuses are taken out again.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::candidate::Candidate;
use super::hinter::Hinter;
use super::instrument::{self, MARK, Switched};
use super::variant::Variant;
use crate::edits::{Kind, syntax};
use crate::language::Tracing;
use crate::language::recipe::Aim;
use crate::text::pattern;

const MOST_BUILDS: usize = 6;
/// A compiler may tell of a fault only once, so after this many builds a refusal takes its whole kind out.
const PATIENT_BUILDS: usize = 3;
const MOST_EDITS: usize = 2500;

/// A copy of the build for each thread, and the numbers of the edits that are left in it.
pub type Built = (Vec<Variant>, HashMap<Candidate, usize>);

/// `candidates` come the likeliest first.
pub fn build(hinter: &Hinter, candidates: &[&Candidate]) -> Result<Option<Built>> {
    if *hinter.code.tracing() == Tracing::Interpreted {
        return Ok(Some((Variant::build(hinter, Aim::Edit, &[])?.twins(hinter)?, HashMap::new())));
    }
    let numbered = (1..).zip(candidates).map(|(number, it)| (number, it.file, &it.edit));
    let fitting =
        numbered.filter(|(_, file, edit)| instrument::can_switch(&hinter.code, *file, edit));
    let mut edits = Vec::from_iter(fitting.take(MOST_EDITS));
    for turn in (0..MOST_BUILDS).take_while(|_| !hinter.budget.is_exhausted()) {
        let texts = instrument::texts(&hinter.code, &edits);
        let copy = Variant::build(hinter, Aim::Switch, &texts)?;
        if copy.is_built {
            let numbers =
                edits.iter().map(|&(number, ..)| (candidates[number - 1].clone(), number));
            return Ok(Some((copy.twins(hinter)?, numbers.collect())));
        }
        let refused = refused(hinter, &copy, &texts, &edits);
        let spent = hinter.budget.spent();
        tracing::debug!(
            edits = edits.len(),
            refused = refused.len(),
            spent,
            "some edits do not build"
        );
        if refused.is_empty() {
            break;
        }
        let spoilt = edits.iter().filter(|it| turn >= PATIENT_BUILDS && refused.contains(&it.0));
        let spoilt = HashSet::<Kind>::from_iter(spoilt.map(|(.., edit)| edit.kind));
        edits.retain(|(number, _, edit)| !refused.contains(number) && !spoilt.contains(&edit.kind));
    }
    Ok(None)
}

fn refused(
    hinter: &Hinter,
    copy: &Variant,
    texts: &[(usize, String)],
    edits: &[Switched],
) -> HashSet<usize> {
    let is_strict = matches!(hinter.code.tracing(), Tracing::Rewritten(how) if how.is_strict);
    let mut refused = HashSet::new();
    for missing in pattern!(r"undefined reference to .(\w+)").captures_iter(&copy.log) {
        let callers = edits.iter().filter(|(.., edit)| edit.replacement == missing[1]);
        refused.extend(callers.map(|(number, ..)| *number));
    }
    // An error within a macro or a template is traced back to its use.
    let errors = pattern!(
        r"(?m)^(.+?):(\d+):(?:\d+:)? +(error|note: in expansion of|note: previous implicit|required from here)"
    );
    for (file, text) in texts {
        let mut edit = 0;
        let edit_at = Vec::from_iter(text.lines().map(|line| {
            let number =
                line.strip_prefix(MARK).and_then(|rest| rest.split('*').next()?.parse().ok());
            edit = number.unwrap_or(edit);
            edit
        }));
        let own = errors
            .captures_iter(&copy.log)
            .filter(|it| hinter.code.file_named(&it[1], &copy.root) == Some(*file));
        let lines = own.filter_map(|error| error[2].parse::<usize>().ok()?.checked_sub(1));
        let (inside, outside): (Vec<usize>, Vec<usize>) =
            lines.partition(|line| edit_at.get(*line).is_some_and(|edit| *edit != 0));
        refused.extend(inside.iter().map(|line| edit_at[*line]));
        // An error in a chain of choices may be told at its start.
        let (beside, outside): (Vec<usize>, Vec<usize>) = outside
            .into_iter()
            .partition(|line| !is_strict && edit_at.get(line + 1).is_some_and(|edit| *edit != 0));
        refused.extend(
            beside.iter().flat_map(|line| edit_at[line + 1..].iter().take_while(|it| **it != 0)),
        );
        let idiom = hinter.code.language.profile().idiom.filter(|_| !outside.is_empty());
        let tree = idiom.and_then(|idiom| syntax::parse(idiom, text));
        // An edit can also spoil other lines of its function, as by leaving a variable without a value.
        let functions = tree.iter().flat_map(|tree| syntax::descendants(tree.root_node()));
        for lines in functions.filter(|node| syntax::is_function(*node)).map(syntax::lines) {
            if outside.iter().any(|line| lines.contains(&(line + 1))) {
                let within =
                    HashSet::<&usize>::from_iter(lines.filter_map(|line| edit_at.get(line - 1)));
                let within =
                    Vec::from_iter(edits.iter().filter(|(number, ..)| within.contains(number)));
                let bends_flow = |(_, file, edit): &&Switched| {
                    let after = hinter.code.files[*file].text[edit.range.end..].trim_start();
                    edit.kind == Kind::Statement
                        || after.starts_with("= ")
                        || edit.replacement == "+="
                        || edit.kind == Kind::Borrowed && edit.replacement.ends_with(';')
                };
                let mut likely = Vec::from_iter(within.iter().copied().filter(bends_flow));
                likely.retain(|_| is_strict);
                let is_explained = within.iter().any(|(number, ..)| refused.contains(number));
                // Else the function may have grown too large, so its less likely edits go.
                let blamed = if likely.is_empty() && !is_explained {
                    &within[within.len() / 2..]
                } else {
                    &likely
                };
                refused.extend(blamed.iter().map(|(number, ..)| *number));
            }
        }
    }
    refused
}
