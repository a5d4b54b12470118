//! Generates a teacher's assignment's cases: from its description, steered into each rule, then
//! around the cases on which the reference did something rare.

use std::collections::{BTreeMap, HashSet};
use std::sync::OnceLock;

use anyhow::{Result, bail, ensure};

use super::Custom;
use super::reference::Failure;
use super::tool::Tool;
use super::vetting::Objection;
use crate::assignment::dice::Dice;
use crate::assignment::{Draft, LARGE_INPUT, Oracle};
use crate::description::Description;
use crate::parallel;
use crate::sandbox::Ending;
use crate::text::{self, MIB};

/// The most that all inputs of a generator may take together.
const MAX_SUITE: usize = 1024 * MIB;
/// How many inputs may be tried for each that is wanted.
const PATIENCE: usize = 12;
const ROUNDS: usize = 6;
/// No case from this number on is a large one.
pub(super) const SMALL_NUMBERS: u64 = 1000;
/// A short input with an answer of this many bytes is as dear as a large case, and as few are kept.
const LONG_ANSWER: usize = 64 << 10;
const LONG_ANSWERS: usize = 16;
const ANSWERED_AT_ONCE: usize = 128;
/// Where the reference may fail: after so many hangs, the suite does with the cases that it has.
const HANGS: usize = 60;

/// The cases so far, and the small ones by what they make the reference do.
#[derive(Default)]
struct Pool {
    drafts: Vec<Draft>,
    seen: HashSet<Vec<u8>>,
    by_behaviour: BTreeMap<String, Vec<Vec<u8>>>,
    long_answers: usize,
    hangs: usize,
}

enum Behaviour {
    /// The `parts` are the rules that the reference reports, and the shape of its answer.
    Answers {
        parts: Vec<String>,
        answer_bytes: usize,
    },
    Hangs,
    LeftOut,
}

impl Custom<'_> {
    pub fn cases(&self, seed: u64, count: usize) -> Result<Vec<Draft>> {
        let Some(description) = &self.definition.description else {
            return match &self.generator {
                Some(generator) => {
                    let mut pool = Pool::default();
                    self.admit(
                        &mut pool,
                        self.by_generator(generator, seed, count)?,
                        count,
                        usize::MAX,
                    )?;
                    Ok(pool.drafts)
                }
                None if count == 0 => Ok(Vec::new()),
                None => bail!(
                    "{} has no [input] and no generator; give --corpus or --input",
                    self.file.display()
                ),
            };
        };
        let mut pool = Pool::default();
        let samples =
            self.samples.iter().map(|it| Draft { aim: String::new(), input: it.input.clone() });
        self.admit(&mut pool, samples.collect(), 0, usize::MAX)?;
        if let Some(generator) = &self.generator {
            self.admit(
                &mut pool,
                self.by_generator(generator, seed, count / 4)?,
                count,
                usize::MAX,
            )?;
        }
        let mut numbers = 0..(PATIENCE * count + 200) as u64;
        let mut draw = |pool: &mut Pool, wanted: usize| {
            while pool.drafts.len() < wanted && pool.hangs < HANGS && !numbers.is_empty() {
                let batch =
                    Vec::from_iter(numbers.by_ref().take((wanted - pool.drafts.len()).max(16)));
                let drafts = parallel::map(&batch, self.jobs, |&number| {
                    self.described(description, seed, number)
                });
                self.admit(pool, drafts.into_iter().flatten().collect(), wanted, usize::MAX)?;
            }
            Ok::<_, anyhow::Error>(())
        };
        let blind = count - count / 3;
        draw(&mut pool, blind)?;
        for round in 1..=ROUNDS {
            let wanted = blind + (count - blind) * round / ROUNDS;
            let mutants =
                self.mutants(description, &pool, seed, round, 2 * (wanted - blind) / round);
            let common = pool.drafts.len() / 8;
            self.admit(&mut pool, mutants, wanted, common)?;
        }
        draw(&mut pool, count)?;
        ensure!(
            !pool.drafts.is_empty() || !self.samples.is_empty() || count == 0,
            "no input was found that fits the [input] of {}{}",
            self.file.display(),
            match self.vetting.remarks().first() {
                Some(remark) => format!(". {remark}"),
                None if self.validator.is_some() => {
                    " and that its validator accepts; narrow the description, or add a generator"
                        .into()
                }
                None => {
                    let drawn = self
                        .described(description, seed, 2)
                        .filter(|_| !self.definition.frame.is_empty());
                    match drawn.and_then(|it| self.validate(&it.input).err()) {
                        Some(cause) => format!(": {cause}"),
                        None => "; its counts and ranges contradict each other".into(),
                    }
                }
            }
        );
        Ok(pool.drafts)
    }

    /// Every fourth case is aimed at a rule with an input of its own, the first of each a large one.
    pub fn described(&self, description: &Description, seed: u64, number: u64) -> Option<Draft> {
        let rules = self.definition.narrowed.len() as u64;
        let (aim, input) = match number {
            0 => ("least", description.plainest()),
            _ if rules > 0 && number % 4 == 1 => {
                let (rule, narrowed) = &self.definition.narrowed[(number / 4 % rules) as usize];
                let is_large = number / 4 < rules.min(12);
                (*rule, narrowed.generate(seed, if is_large { 3 } else { SMALL_NUMBERS + number })?)
            }
            _ => ("mixed", description.generate(seed, number)?),
        };
        Some(Draft { aim: aim.into(), input: self.with_usual_end(input.as_bytes()).into() })
    }

    /// Changes of the cases with the rarest behaviours.
    fn mutants(
        &self,
        description: &Description,
        pool: &Pool,
        seed: u64,
        round: usize,
        count: usize,
    ) -> Vec<Draft> {
        let mut rarest = Vec::from_iter(pool.by_behaviour.values());
        rarest.sort_by_key(|inputs| inputs.len());
        let numbers = Vec::from_iter((0..count as u64).filter(|_| !rarest.is_empty()));
        let mutant = |&number: &u64| {
            let mut dice = Dice::new(seed, (1 << 40) * round as u64 + number);
            let rank = dice
                .below(rarest.len())
                .min(dice.below(rarest.len()))
                .min(dice.below(rarest.len()));
            let parent = &rarest[rank][dice.below(rarest[rank].len())];
            let input = description.mutate(str::from_utf8(parent).ok()?, dice)?;
            Some(Draft { aim: "near".into(), input: self.with_usual_end(input.as_bytes()).into() })
        };
        parallel::map(&numbers, self.jobs, mutant).into_iter().flatten().collect()
    }

    /// Adds the new, legal drafts that do something which fewer than `common` cases do, up to `wanted`.
    fn admit(
        &self,
        pool: &mut Pool,
        mut drafts: Vec<Draft>,
        wanted: usize,
        common: usize,
    ) -> Result<()> {
        if self.terms.calls.is_some() && pool.hangs < HANGS {
            drafts = parallel::map(&drafts, self.jobs, |draft| self.pruned(draft));
        }
        drafts.retain(|draft| !draft.input.is_empty() && pool.seen.insert(draft.input.clone()));
        let at_once =
            if self.definition.keys.reference_may_fail { HANGS / 3 } else { ANSWERED_AT_ONCE };
        for drafts in drafts.chunks(at_once) {
            if pool.hangs >= HANGS {
                break;
            }
            let stop = OnceLock::new();
            let behaviours = parallel::map(drafts, self.jobs, |draft| match stop.get() {
                None => self.behaviour(&draft.input).inspect_err(|_| _ = stop.set(())),
                Some(()) => Ok(Behaviour::LeftOut),
            });
            for (draft, behaviour) in
                drafts.iter().zip(behaviours.into_iter().collect::<Result<Vec<_>>>()?)
            {
                pool.hangs += usize::from(matches!(behaviour, Behaviour::Hangs));
                let Behaviour::Answers { parts, answer_bytes } = behaviour else { continue };
                let is_small = draft.input.len() < LARGE_INPUT;
                pool.long_answers += usize::from(is_small && answer_bytes > LONG_ANSWER);
                if is_small && answer_bytes > LONG_ANSWER && pool.long_answers > LONG_ANSWERS {
                    self.answers()?.forget(&draft.input);
                    continue;
                }
                let is_rare =
                    parts.iter().any(|it| pool.by_behaviour.get(it).map_or(0, Vec::len) < common);
                for part in parts.into_iter().filter(|_| is_small) {
                    pool.by_behaviour.entry(part).or_default().push(draft.input.clone());
                }
                pool.drafts.extend((is_rare && pool.drafts.len() < wanted).then(|| draft.clone()));
            }
        }
        Ok(())
    }

    fn behaviour(&self, input: &[u8]) -> Result<Behaviour> {
        let answers = self.answers()?;
        if self.validate(input).is_err() {
            return Ok(Behaviour::LeftOut);
        }
        let leave_out = |objection| {
            if objection == Objection::TooLong {
                answers.forget(input);
            }
            self.vetting.leave_out(objection, input);
            Ok(if objection == Objection::TooSlow { Behaviour::Hangs } else { Behaviour::LeftOut })
        };
        let reply = match answers.reply(input) {
            Err(error) if error.downcast_ref::<Failure>().is_some_and(|it| it.is_flood) => {
                return leave_out(Objection::TooLong);
            }
            Err(error) if error.is::<Failure>() && self.definition.keys.reference_may_fail => {
                let is_hang = error.downcast_ref::<Failure>().is_some_and(|it| it.is_hang);
                return if is_hang {
                    leave_out(Objection::TooSlow)
                } else {
                    Ok(Behaviour::LeftOut)
                };
            }
            Err(error) if error.is::<Failure>() => bail!(
                "{error}, on the input {}; `tritree-check audit --assignment {}` finds the smallest such input",
                text::quote(input),
                self.file.display()
            ),
            Ok(reply) if reply.is_skipped => return Ok(Behaviour::LeftOut),
            reply => reply?,
        };
        if let Some(objection) = self.objection(input, &reply)? {
            return leave_out(objection);
        }
        let output = crate::bundle::plain(&reply.output);
        let start = String::from_utf8_lossy(&output[..output.len().min(48)]);
        let is_own =
            |word: &str| !input.windows(word.len()).take(2000).any(|it| it == word.as_bytes());
        let shape = |word: &str| {
            match word.parse::<f64>() {
                Ok(0.0) => "0",
                Ok(..0.0) => "-1",
                Ok(_) => "1",
                Err(_) if is_own(word) => word,
                Err(_) => "_",
            }
            .to_owned()
        };
        let mut words = Vec::from_iter(start.split_whitespace().map(shape));
        words.dedup();
        words.truncate(6);
        let parts = reply.reported.into_iter().chain([words.join(" ")]).collect();
        Ok(Behaviour::Answers { parts, answer_bytes: reply.output.len() })
    }

    pub fn by_generator(&self, generator: &Tool, seed: u64, count: usize) -> Result<Vec<Draft>> {
        // Consecutive numbers that fit the `int` of any language.
        let first = Dice::new(seed, 0).below(1 << 30);
        let draft = |seed: &usize| {
            let fill = |word: &mut std::ffi::OsString| {
                *word = word.to_string_lossy().replace("{seed}", &seed.to_string()).into()
            };
            let outcome = generator.run(b"", |arguments| arguments.iter_mut().for_each(fill))?;
            ensure!(
                outcome.ending == Ending::Exited(0),
                "{}, for the seed {seed}",
                generator.failure(&outcome)
            );
            let input = self.with_usual_end(&text::normalize(&outcome.output)?).to_vec();
            if let Err(cause) = self.validate(&input) {
                bail!(
                    "{cause:#}, which {} printed for the seed {seed}: {}",
                    generator.title,
                    text::quote(&input)
                );
            }
            Ok(Draft { aim: format!("seed-{seed}"), input })
        };
        let (mut drafts, mut bytes) = (Vec::new(), 0);
        // In batches, so that a generator that hangs or floods is not waited for a thousand times.
        let batch = |&start: &usize| {
            start..(start + if start == first { 1 } else { 8 * self.jobs }).min(first + count)
        };
        let mut seeds = batch(&first);
        while !seeds.is_empty() {
            for made in parallel::map(&Vec::from_iter(seeds.clone()), self.jobs, draft) {
                drafts.push(made.inspect(|draft: &Draft| bytes += draft.input.len())?);
            }
            ensure!(
                bytes <= MAX_SUITE,
                "the generated inputs take more than 1 GiB; ask for fewer --cases"
            );
            seeds = batch(&seeds.end);
        }
        Ok(drafts)
    }
}
