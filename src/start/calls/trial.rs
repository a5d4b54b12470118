//! Tries a guess on the solution.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result};

use super::entries::Entries;
use super::families::Family;
use super::{Arms, Guessing, with_start};
use crate::calls::answer::{self, Event};
use crate::calls::{Type, Value};
use crate::custom::reference::Failure;
use crate::description::infer::{self, Breadth};
use crate::parallel;
use crate::submission::Start;
use crate::text::{self, pattern};

/// How many scripts a guess is tried on, and how long each may take the reference.
const TRIED: u64 = 48;
const SECONDS: f64 = 0.25;

/// What a family's scripts did to the reference.
#[derive(Default)]
pub struct Trial {
    pub failure: Option<String>,
    /// Whether it was slow, or a result grows so fast with `n` that a plainer solution would be.
    pub is_strained: bool,
    /// For each function: how often it was called, and how often that went well.
    pub calls: HashMap<usize, (usize, usize)>,
    /// The functions that have returned an object, with its class.
    pub objects: Vec<(usize, String)>,
    /// The functions that have been seen to give, print, raise or change something.
    pub evident: BTreeSet<usize>,
}

impl Guessing<'_, '_> {
    /// Those that give other results when a script is repeated, in a solution that draws numbers.
    pub(super) fn random_functions(&self, family: &Family) -> Result<BTreeSet<usize>> {
        let mut random = BTreeSet::new();
        let draws = self
            .interface
            .names
            .iter()
            .any(|it| pattern!("(?i)^[dl]?rand|random|uuid|^secrets$").is_match(it));
        if !draws || *family == Family::Module {
            return Ok(random);
        }
        let (entries, arms, _) = self.describe(family, Breadth::Seen);
        let description =
            infer::describe(&with_start(&entries, &arms)).filter(|_| !arms.is_empty());
        for script in (0..TRIED).filter_map(|it| description.as_ref()?.generate(0, 1000 + it)) {
            let twice = script.repeat(2);
            let calls = self.interface.calls(twice.as_bytes())?;
            let Ok(reply) = self.reference.run(twice.as_bytes(), Start::Warm, SECONDS) else {
                continue;
            };
            let results = answer::by_call(answer::parse_output(&reply.output), &calls);
            let (first, second) = results.split_at(calls.len() / 2);
            for (call, (one, other)) in calls.iter().zip(first.iter().zip(second)) {
                let differs = one.iter().zip(other).any(|(one, other)| one.event != other.event);
                random.extend(call.function.filter(|_| differs).map(|(at, _)| at));
            }
        }
        Ok(random)
    }

    pub(super) fn try_out(&self, entries: &Entries, arms: &Arms) -> Result<Trial> {
        let mut trial = Trial::default();
        let Some(description) =
            infer::describe(&with_start(entries, arms)).filter(|_| !arms.is_empty())
        else {
            return Ok(Trial { failure: arms.first().map(|_| "no script fits".into()), ..trial });
        };
        let description = description.with_phases(true);
        // The first few numbers are those of large cases.
        let scripts = Vec::from_iter(
            [3, 7]
                .into_iter()
                .chain(1000..1000 + TRIED)
                .filter_map(|it| description.generate(0, it)),
        );
        let mut hangs = 0;
        for batch in scripts.chunks(2 * self.jobs) {
            let replies = parallel::map(batch, self.jobs, |script| {
                self.reference.run(script.as_bytes(), Start::Warm, SECONDS)
            });
            for (script, reply) in batch.iter().zip(replies) {
                let calls = self.interface.calls(script.as_bytes()).with_context(|| {
                    format!("in the guessed script {}", text::quote(script.as_bytes()))
                })?;
                let (results, bad) = match reply.map_err(|error| error.downcast::<Failure>()) {
                    Ok(reply) => (
                        answer::by_call(answer::parse_output(&reply.output), &calls),
                        Vec::from_iter(reply.accidents.iter().map(|it| it.line)),
                    ),
                    Err(Err(ours)) => return Err(ours),
                    Err(Ok(failure)) => {
                        hangs += usize::from(failure.is_hang);
                        trial.is_strained |= failure.is_hang;
                        let line = failure.line.unwrap_or(calls.len());
                        let call = script.lines().nth(line.saturating_sub(1)).unwrap_or_default();
                        let what = if failure.is_hang {
                            "the reference is slow".into()
                        } else {
                            failure.cause
                        };
                        trial
                            .failure
                            .get_or_insert(format!("{what}, on {}", text::quote(call.as_bytes())));
                        (vec![Vec::new(); line.min(calls.len())], vec![line])
                    }
                };
                for (call, own) in calls.iter().zip(results) {
                    let Some((at, function)) = call.function else { continue };
                    let tally = trial.calls.entry(at).or_default();
                    *tally =
                        (tally.0 + 1, tally.1 + usize::from(!bad.contains(&call.statement.line)));
                    let is_huge = |it: &answer::Entry| {
                        let written = it.event.to_string();
                        pattern!(r"[^.\d]\d{16}|^\d{16}").is_match(&written) || written.len() > 4000
                    };
                    trial.is_strained |= self.known.samples[at].is_empty()
                        && function.parameters.iter().any(|it| it.name == "n")
                        && own.iter().any(is_huge);
                    let is_evident = own.iter().any(|it| it.event != Event::Returns(Value::None));
                    trial.evident.extend(is_evident.then_some(at));
                    for entry in own {
                        if let (Event::Returns(Value::Other(what)), Type::Any) =
                            (entry.event, &function.returns)
                        {
                            trial.objects.push((at, what.trim_end_matches(" object").into()));
                        }
                    }
                }
            }
            if hangs > 3 {
                break;
            }
        }
        Ok(trial)
    }
}
