//! `new` for functions and classes: the description follows from the solution's declarations and
//! examples, as widely as the solution itself survives.

mod arguments;
mod entries;
mod families;
mod samples;
mod texts;
mod trial;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::{Draft, Started};
use crate::calls::{Interface, Role, Type};
use crate::custom::reference::Reference;
use crate::custom::terms::Solution;
use crate::custom::tool::Tool;
use crate::description::infer::{self, Breadth, Guesses};
use crate::text::pattern;
use entries::Entries;
use families::{Family, Known, Scripts};
use samples::{read_samples, usable_lines};
use texts::Vocabulary;

/// Of the choices of types for parameters of which nothing is known.
const MOST_CHOICES: usize = 27;

struct Guessing<'a, 'r> {
    known: Known,
    interface: &'a Interface,
    reference: &'a Reference<'r>,
    entries: Entries<'a>,
    jobs: usize,
    left_out: BTreeMap<usize, String>,
    remarks: Vec<String>,
}

type Arms = Vec<(Option<String>, Vec<String>)>;

/// `samples` is a script, or a folder of them.
pub fn draft(
    mut tool: Tool,
    solution: &Solution,
    samples: Option<&Path>,
    jobs: usize,
) -> Result<(Draft, Started)> {
    let all = solution.interface()?;
    let mut passable = all.clone();
    passable.functions.retain(|it| !all.is_typed || it.obstacle().is_none());
    let interface = Arc::new(passable);
    tool.terms.calls = Some(interface.clone());
    let reference = Reference::new(tool, None, jobs);
    let (mut scripts, files) = samples
        .map(|it| read_samples(it, [&all, &interface], &reference))
        .transpose()?
        .unwrap_or_default();
    let examples = solution
        .own
        .iter()
        .flat_map(|file| file.language.driver().map(|it| it.examples(file)))
        .flatten();
    scripts.extend(examples.map(|script| usable_lines(&script, &interface)));
    let code = String::from_iter(solution.own.iter().map(|file| file.code()));
    let uses = |name: &str| {
        code.match_indices(name).filter(|(at, _)| is_whole_word(&code, *at, name)).count()
    };
    let mut known = Known::new(&all, &scripts, &uses);
    let is_given = |file: &PathBuf| solution.given.iter().any(|it| it.path == *file);
    for (at, function) in
        known.functions.iter().enumerate().filter(|it| it.1.role != Role::Constructor)
    {
        known.is_asked[at] &=
            function.role == Role::Field || function.file.as_ref().is_some_and(|it| !is_given(it));
    }
    let vocabulary = Vocabulary::of(&solution.own);
    let entries = Entries { all: Vec::new(), vocabulary: &vocabulary, breadth: Breadth::Wide };
    let sanitized = reference.sanitized(false);
    let (left_out, remarks, reference) =
        (BTreeMap::new(), Vec::new(), sanitized.as_ref().unwrap_or(&reference));
    let mut guessing =
        Guessing { known, interface: &all, reference, entries, jobs, left_out, remarks };
    reference.tool.program()?;
    guessing.known.shares_state = guessing.shares_state()?;
    let arms = guessing
        .known
        .families()
        .iter()
        .map(|it| guessing.settle(it))
        .collect::<Result<Vec<_>>>()?
        .concat();
    let remarks = guessing.remarks();
    ensure!(
        !arms.is_empty(),
        "{} has no function that a script can call. {}",
        reference.tool.title,
        remarks.join(" ")
    );
    let is_single =
        |it: &Type| it.find(&|it| (*it == Type::Float { is_single: true }).then_some(())).is_some();
    let mut keys = String::from("calls = true\n");
    if guessing.known.asked().flat_map(|(_, it)| it.types()).any(is_single) {
        keys += "# A `float` has about seven digits.\ntolerance = 1e-5\n";
    }
    let guesses = with_start(&guessing.entries, &arms);
    let started = Started { guesses: guesses.entries.clone(), remarks };
    // A few trials cannot show every call that the solution was not written for.
    Ok((Draft { keys, may_fail: true, guesses, samples: files }, started))
}

fn is_whole_word(code: &str, at: usize, word: &str) -> bool {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let goes_on = word.ends_with(is_letter) && code[at + word.len()..].starts_with(is_letter);
    !code[..at].ends_with(is_letter) && !goes_on
}

fn with_start(entries: &Entries, arms: &Arms) -> Guesses {
    let (mut entries, mut named, mut plain) =
        (entries.clone(), BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for (rule, templates) in arms.iter().cloned() {
        match rule {
            Some(rule) => named.entry(rule).or_default().extend(templates),
            None => plain.extend(templates),
        }
    }
    let value = match (named.is_empty(), plain.len()) {
        (_, 0) => families::table(named),
        (true, 1) => plain.remove(0).into(),
        (true, _) => plain.into(),
        _ => [
            plain,
            vec![format!(
                "{{{}}}",
                entries.add("function", families::table(named), "Each is a rule.")
            )],
        ]
        .concat()
        .into(),
    };
    let reason = "A script, with one call on each line.".into();
    entries.all.insert(0, infer::Guess { name: "start".into(), value, reason, has_range: false });
    Guesses { entries: entries.all, ..Guesses::default() }
}

impl<'a> Guessing<'a, '_> {
    /// Whether some function shows nothing by itself, as `push` does on a stack in a global array.
    fn shares_state(&mut self) -> Result<bool> {
        let families = self.known.families();
        let alone = Vec::from_iter(families.iter().filter(|it| matches!(it, Family::Function(_))));
        for &family in alone.iter().filter(|_| alone.len() > 1) {
            let Family::Function(at) = *family else { continue };
            if matches!(self.known.functions[at].returns, Type::Nothing | Type::Any) {
                self.guess_types(family)?;
                let (entries, arms, _) = self.describe(family, Breadth::Seen);
                let trial = self.try_out(&entries, &arms)?;
                if trial.calls.contains_key(&at) && !trial.evident.contains(&at) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Adds the family's entries, and returns its scripts.
    fn settle(&mut self, family: &Family) -> Result<Arms> {
        self.guess_types(family)?;
        for at in self.random_functions(family)? {
            self.left_out.insert(at, "its results are random".into());
            self.known.is_asked[at] = false;
        }
        if matches!(family, Family::Function(at) if !self.known.is_asked[*at]) {
            return Ok(Vec::new());
        }
        let mut breadths = [Breadth::Wide, Breadth::Round, Breadth::Seen].into_iter().peekable();
        while let Some(&breadth) = breadths.peek() {
            let (entries, arms, left_out) = self.describe(family, breadth);
            let trial = self.try_out(&entries, &arms)?;
            let before = self.known.functions.clone();
            for (at, class) in trial.objects {
                self.known.functions[at].returns = Type::Handle(class);
            }
            let is_hopeless = |(_, (all, good)): &(&usize, &(usize, usize))| *good == 0 && *all > 2;
            let hopeless =
                Vec::from_iter(trial.calls.iter().filter(is_hopeless).map(|(at, _)| *at));
            // A failure that is rare, as on an empty list, only has those calls left out.
            let is_common = trial.failure.is_some()
                && trial.calls.values().any(|(all, good)| 3 * good < 2 * all);
            let is_too_wide =
                trial.is_strained || is_common || trial.calls.is_empty() || !hopeless.is_empty();
            if before != self.known.functions {
                let moved = self.known.families().into_iter().find(
                    |it| matches!(family, Family::Function(at) if self.known.family(*at) == *it),
                );
                return self.settle(&moved.unwrap_or(family.clone()));
            } else if breadth > Breadth::Seen && is_too_wide {
                breadths.next();
            } else if hopeless.is_empty() {
                self.remarks
                    .extend(trial.failure.map(|it| format!("Some calls are left out: {it}.")));
                self.left_out.extend(left_out);
                self.entries.all = entries.all;
                return Ok(arms);
            } else {
                let cause = trial
                    .failure
                    .map_or("it raises an exception on all values that were tried".into(), |it| {
                        format!("it always fails: {it}")
                    });
                self.left_out.extend(hopeless.iter().map(|at| (*at, cause.clone())));
                hopeless.into_iter().for_each(|at| self.known.is_asked[at] = false);
                return if !matches!(family, Family::Function(_)) {
                    self.settle(family)
                } else {
                    Ok(Vec::new())
                };
            }
        }
        Ok(Vec::new())
    }

    fn describe(
        &self,
        family: &Family,
        breadth: Breadth,
    ) -> (Entries<'a>, Arms, Vec<(usize, String)>) {
        let mut entries = Entries { breadth, ..self.entries.clone() };
        let mut scripts = Scripts {
            known: &self.known,
            entries: &mut entries,
            left_out: Vec::new(),
            others: Vec::new(),
        };
        let (arms, left_out) = (Vec::from_iter(scripts.of(family)), scripts.left_out);
        (entries, arms, left_out)
    }

    /// For parameters that have no type and no sample: the first types on which most calls go well.
    fn guess_types(&mut self, family: &Family) -> Result<()> {
        let known = &self.known;
        let own = (0..known.functions.len()).filter(|&at| {
            known.is_asked[at] && known.samples[at].is_empty() && known.family(at) == *family
        });
        let is_open = |it: &crate::calls::Parameter| {
            it.kind == Type::Any && !it.is_optional && !self.interface.is_typed
        };
        let open = own.flat_map(|at| {
            known.functions[at]
                .parameters
                .iter()
                .enumerate()
                .filter(|it| is_open(it.1))
                .map(move |(place, _)| (at, place))
        });
        let open = Vec::from_iter(open);
        let mut best = None;
        for choice in (0..3usize.saturating_pow(open.len() as u32).min(MOST_CHOICES))
            .filter(|_| !open.is_empty())
        {
            self.choose_types(&open, choice);
            let (entries, arms, _) = self.describe(family, Breadth::Seen);
            let shares = self
                .try_out(&entries, &arms)?
                .calls
                .into_values()
                .map(|(all, good)| 4 * good / all.max(1));
            let shares = Vec::from_iter(shares.map(|quarters| quarters.min(2)));
            let merit = shares.iter().sum::<usize>();
            best = best.filter(|(most, _)| *most >= merit).or(Some((merit, choice)));
            if shares.iter().all(|it| *it == 2) {
                break;
            }
        }
        let Some((_, choice)) = best else { return Ok(()) };
        self.choose_types(&open, choice);
        let names = open.iter().map(|&(at, place)| {
            format!(
                "`{}` of `{}`",
                self.known.functions[at].parameters[place].name, self.known.functions[at].name
            )
        });
        self.remarks.push(format!("Nothing says what {} takes, so its type is a guess by trying. An annotation or a sample would tell.", Vec::from_iter(names).join(", ")));
        Ok(())
    }

    fn choose_types(&mut self, open: &[(usize, usize)], mut choice: usize) {
        for &(at, place) in open {
            let parameter = &mut self.known.functions[at].parameters[place];
            let mut kinds =
                [Type::integer(64, true), Type::List(Type::integer(64, true).into()), Type::Text];
            if pattern!("(?i)^(s|t|str|string|text|word|name|key|line|sentence|phrase)[0-9]?$")
                .is_match(&parameter.name)
            {
                kinds.rotate_right(1);
            } else if pattern!("(?i)s$|^((?-i:A)|arr|array|lst|list|seq|data)$")
                .is_match(&parameter.name)
            {
                kinds.rotate_left(1);
            }
            (parameter.kind, choice) = (kinds[choice % 3].clone(), choice / 3);
        }
    }

    fn remarks(&self) -> Vec<String> {
        let functions = &self.known.functions;
        let left_out = self
            .left_out
            .iter()
            .map(|(at, cause)| format!("`{}` is left out: {cause}.", functions[*at].rule()));
        let is_helper = |at: &usize| {
            !self.known.is_asked[*at]
                && !self.left_out.contains_key(at)
                && functions[*at].openness > crate::calls::Openness::Unlikely
                && functions[*at].file.is_some()
        };
        let helpers = Vec::from_iter(
            (0..functions.len()).filter(is_helper).map(|at| format!("`{}`", functions[at].rule())),
        );
        let helpers = (!helpers.is_empty()).then(|| format!("Taken for the solution's own helpers, and left out: {}. A sample that calls one brings it in.", helpers.join(", ")));
        let unasked = (0..functions.len()).filter(|&at| {
            let own = &functions[at];
            !self.known.is_asked[at]
                && own.role == Role::Method
                && own.openness == crate::calls::Openness::Unlikely
                && !self.interface.is_closed
        });
        let optional = (0..functions.len())
            .filter(|&at| self.known.is_asked[at] && functions[at].role != Role::Constructor)
            .flat_map(|at| {
                let is_sampled =
                    move |place: usize| self.known.samples[at].iter().any(|it| it[place].is_some());
                let all = functions[at].parameters.iter().enumerate();
                all.filter(move |(place, it)| it.is_optional && !is_sampled(*place))
                    .map(move |(_, it)| format!("`{}` of `{}`", it.name, functions[at].name))
            });
        let unused =
            Vec::from_iter(unasked.map(|at| format!("`{}`", functions[at].rule())).chain(optional));
        let unused = (!unused.is_empty()).then(|| {
            format!(
                "Not tried, since the statement may not ask for it: {}. A sample brings it in.",
                unused.join(", ")
            )
        });
        left_out.chain(helpers).chain(unused).chain(self.remarks.iter().cloned()).collect()
    }
}
