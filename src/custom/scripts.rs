//! What is particular to the cases of an assignment of functions and classes.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::reference::{Accident, Failure, Reply};
use super::{Answers, Custom};
use crate::assignment::Draft;
use crate::assignment::shrink::{Shrinker, join_lines};
use crate::calls::answer::{self, Event};
use crate::calls::{Call, Interface, Value};
use crate::description::Description;
use crate::text;

/// Taking one call out may make a later one fail.
const ROUNDS: usize = 5;
const TRIED: u64 = 40;
const MOST_EXCERPTS: usize = 200;

/// Fails if the description writes what is no script for these functions.
pub fn try_out(description: &Description, interface: &Interface) -> Result<()> {
    for script in (0..TRIED).filter_map(|number| description.generate(0, 1000 + number)) {
        // A name that is used before it has a value spoils just that case.
        let Some(mistake) = interface
            .calls(script.as_bytes())
            .err()
            .filter(|it| !it.cause.starts_with("no earlier"))
        else {
            continue;
        };
        let line = script.lines().nth(mistake.line - 1).unwrap_or_default();
        bail!("[input] writes {}: {}", text::quote(line.as_bytes()), mistake.cause);
    }
    Ok(())
}

/// Why the reference's answer to a script is none to grade by.
pub fn defect(output: &[u8], title: &str) -> Option<Failure> {
    let is_suspect = output.contains(&b'<') || output.contains(&b'#');
    let defect = |entry: answer::Entry| {
        let failure = |cause: String| Failure {
            cause: format!("{title} {cause}"),
            line: entry.line,
            ..Failure::default()
        };
        let (value, is_whole) = match &entry.event {
            Event::Uncallable(reason) => {
                return Some(Failure {
                    line: None,
                    ..failure(format!("cannot be called so. {reason}"))
                });
            }
            Event::Stops => return Some(failure("ends the program within a call".into())),
            Event::Returns(value) => (value, true),
            Event::Leaves(_, value) => (value, false),
            _ => return None,
        };
        value.parts().into_iter().find_map(|part| match part {
            Value::Other(what) if !what.ends_with(" object") => {
                Some(Failure { is_flood: true, ..failure(format!("returns {what}")) })
            }
            Value::Other(what) if is_whole && !std::ptr::eq(part, value) => Some(failure(format!(
                "returns a value with a `{}` in it, which no answer can hold",
                what.trim_end_matches(" object")
            ))),
            _ => None,
        })
    };
    is_suspect.then(|| answer::parse_output(output))?.into_iter().find_map(defect)
}

impl Custom<'_> {
    /// Those that no sample has too.
    pub(super) fn accidents<'r>(&self, reply: &'r Reply) -> Vec<&'r Accident> {
        let samples = self.samples.iter().filter(|_| !reply.accidents.is_empty());
        let sampled =
            samples.flat_map(|sample| self.answers().and_then(|it| it.reply(&sample.input)));
        let sampled =
            BTreeSet::from_iter(sampled.flat_map(|reply| reply.accidents).map(|it| it.what));
        reply.accidents.iter().filter(|it| !sampled.contains(&it.what)).collect()
    }

    /// The script without the calls on which the reference fails by accident, if it is then still one.
    pub(super) fn pruned(&self, draft: &Draft) -> Draft {
        let mut input = draft.input.clone();
        let is_sequence = text::lines(&input).count() > 1 && self.validate(&input).is_ok();
        for _ in (0..ROUNDS).take_while(|_| is_sequence && self.hang.get().is_none()) {
            let lines = match self
                .answers()
                .and_then(|it| it.reply(&input))
                .map_err(|it| it.downcast::<Failure>())
            {
                Ok(reply) => Vec::from_iter(self.accidents(&reply).iter().map(|it| it.line)),
                Err(Ok(it)) if self.definition.keys.reference_may_fail && !it.is_hang => {
                    Vec::from_iter(it.line)
                }
                // A reference that hangs is waited for just once.
                Err(Ok(it)) if it.is_hang && !self.definition.keys.reference_may_fail => {
                    let _ = self.hang.set(it.cause);
                    Vec::new()
                }
                Err(_) => Vec::new(),
            };
            let kept = (1..)
                .zip(input.split_inclusive(|&it| it == b'\n'))
                .filter(|(line, _)| !lines.contains(line));
            let shorter = Vec::from_iter(kept.flat_map(|(_, text)| text).copied());
            if lines.is_empty() || shorter.is_empty() || self.validate(&shorter).is_err() {
                break;
            }
            input = shorter;
        }
        Draft { input, aim: draft.aim.clone() }
    }

    /// Each statement with what the reference makes of it.
    fn course(&self, script: &[u8]) -> Option<Vec<(String, Vec<Event>)>> {
        let calls = self.terms.calls.as_ref()?.calls(script).ok()?;
        let output = self.answers.as_ref()?.reply(script).ok()?.output;
        let entries = answer::by_call(answer::parse_output(&output), &calls);
        let events = entries.into_iter().map(|own| own.into_iter().map(|it| it.event).collect());
        Some(calls.iter().map(|it| it.statement.to_string()).zip(events).collect())
    }

    /// Whether these are calls of a sample, which do just what they do there. A sample need not
    /// fit the description.
    pub(super) fn is_excerpt(&self, script: &[u8]) -> bool {
        let is_within = |whole: &[u8]| {
            let mut lines = text::lines(whole);
            text::lines(script).all(|own| lines.any(|it| it == own))
                && self.course(script).zip(self.course(whole)).is_some_and(|(own, whole)| {
                    let mut whole = whole.iter();
                    !own.is_empty() && own.iter().all(|own| whole.any(|it| it == own))
                })
        };
        self.terms.calls.is_some() && self.samples.iter().any(|it| is_within(&it.input))
    }

    /// Of a script that the description does not know: each call by itself, with the lines that
    /// name its objects.
    pub(super) fn propose_excerpts(&self, shrinker: &mut Shrinker) {
        let Some((interface, description)) = self.terms.calls.as_ref().zip(self.describes()) else {
            return;
        };
        if description.validate(shrinker.best()).is_ok() {
            return;
        }
        let calls = interface.calls(shrinker.best().as_bytes()).unwrap_or_default();
        let lines = shrinker.best_lines();
        for last in (0..calls.len()).take(MOST_EXCERPTS) {
            let (mut names, mut kept) = (BTreeSet::new(), Vec::new());
            for call in calls[..=last].iter().rev() {
                let own = Vec::from_iter(call.statement.names());
                if kept.is_empty() || own.iter().any(|it| names.contains(it)) {
                    names.extend(own);
                    kept.insert(0, &lines[call.statement.line - 1]);
                }
            }
            if shrinker.attempt(join_lines(&kept)) {
                break;
            }
        }
    }

    /// Calls show what they have done only if one of them has a result.
    pub(super) fn shows_effect(&self, input: &str, calls: &[Call]) -> bool {
        let has_output = |answers: &Answers| {
            answers.reply(input.as_bytes()).is_ok_and(|it| !it.output.is_empty())
        };
        calls.iter().any(|it| it.gives_value) || self.answers.as_ref().is_none_or(has_output)
    }

    /// The rules that are named after the functions of these calls.
    pub(super) fn rules_called(&self, calls: &[Call]) -> Vec<String> {
        let rules =
            BTreeSet::from_iter(calls.iter().filter_map(|call| Some(call.function?.1.rule())));
        rules
            .into_iter()
            .filter(|name| self.definition.rules.iter().any(|rule| rule.name == name))
            .collect()
    }
}
