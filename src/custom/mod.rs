//! A teacher's own assignment: a solution, and a few lines that describe its input.

pub mod answers;
mod cases;
pub mod definition;
pub mod interactor;
pub mod judge;
mod lookalikes;
mod needs;
mod parts;
pub mod reference;
mod samples;
mod scripts;
pub mod terms;
pub mod tool;
pub mod vetting;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use sha2::{Digest, Sha256};

use crate::assignment::readings::Readings;
use crate::assignment::rubric::Rubric;
use crate::assignment::shrink::Shrinker;
use crate::assignment::trace::{Trace, intern};
use crate::assignment::{
    Answer, Assignment, Draft, FileNames, Generator, Given, Judged, Judgement, Oracle, Steering,
    Terms,
};
use crate::bundle::{self, Bundle};
use crate::cache::{self, Memo};
use crate::calls::Role;
use crate::compare::{Compare, Comparison};
use crate::description::{Description, infer};
use crate::harness::Interactor;
use crate::sandbox::{Ending, Workspace};
use crate::text::hex_digest;
use crate::text::pattern;
use answers::Answers;
pub use answers::until_settled;
use definition::Definition;
use interactor::Host;
use reference::{Failure, Reference, Reply};
use tool::Tool;
use vetting::Vetting;

const CASES: usize = 1000;

/// What `--assignment` names, if it is no built-in one.
pub enum Place {
    File(PathBuf),
    Package(PathBuf),
}

impl Place {
    pub fn of(path: &Path) -> Result<Self> {
        if !path.exists() && path.extension().is_none() {
            crate::builtin::named(&path.file_name().unwrap_or_default().to_string_lossy(), &[])?;
        }
        let is_archive = path.extension().is_some_and(|ending| ending == "zip" || ending == "kpp");
        Ok(match (path.join(definition::FILE), path.is_dir()) {
            (_, false) if is_archive => Self::Package(path.into()),
            (_, false) => Self::File(path.into()),
            (file, true) if file.exists() => Self::File(file),
            _ if path.join("problem.yaml").exists() || path.join("data/secret").is_dir() => {
                Self::Package(path.into())
            }
            _ => bail!(
                "{} holds neither an {} nor a Kattis package; `tritree-check new` writes the former",
                path.display(),
                definition::FILE
            ),
        })
    }
}

pub struct Custom<'a> {
    pub definition: Definition,
    pub file: PathBuf,
    pub folder: PathBuf,
    pub jobs: usize,
    pub answers: Option<Answers<'a>>,
    pub vetting: Vetting<'a>,
    pub generator: Option<Tool<'a>>,
    validator: Option<Tool<'a>>,
    pub checker: Option<Tool<'a>>,
    pub interactor: Option<Arc<Host<'a>>>,
    verdicts: Memo<bool>,
    pub samples: Vec<Given>,
    /// What each sample of a pack exercises, as its reference would have reported it.
    recorded: HashMap<Vec<u8>, Vec<String>>,
    /// After the reference has hung, it is not waited for again.
    hang: OnceLock<String>,
    /// A hang on a shrunk input, which no generator would print, concerns just that input.
    is_shrinking: AtomicBool,
    pub terms: Terms,
    pub comparison: Comparison,
    output_limit: u64,
    readings: Readings,
}

impl<'a> Custom<'a> {
    pub fn load(
        file: &Path,
        comparison: &Comparison,
        output_limit: u64,
        workspace: &'a Workspace,
        jobs: usize,
    ) -> Result<Self> {
        let mut definition = Definition::read(file)?;
        let folder = std::path::absolute(file)?
            .parent()
            .context("the assignment has no folder")?
            .canonicalize()?;
        let within = || format!("in {}", file.display());
        let tool = |role, value: &Option<String>| {
            value
                .as_ref()
                .map(|value| Tool::new(role, value, &folder, workspace))
                .transpose()
                .with_context(within)
        };
        let keys = &definition.keys;
        ensure!(
            keys.generator.as_ref().is_none_or(|generator| generator.contains("{seed}")),
            "{}: the generator needs {{seed}}, or all cases would be the same",
            within()
        );
        let reference = tool("reference", &keys.reference)?;
        let terms = terms::read(&definition, reference.as_ref(), &folder).with_context(within)?;
        let interactor =
            tool("interactor", &keys.interactor)?.map(|it| Arc::new(Host::new(it, jobs)));
        let reference = reference.map(|mut tool| {
            tool.terms = terms.clone();
            let mut reference = Reference::new(tool, keys.files.clone(), jobs);
            reference.interactor.clone_from(&interactor);
            reference
        });
        let comparison = comparison.clone().of_calls(keys.calls);
        let (generator, validator) =
            (tool("generator", &keys.generator)?, tool("validator", &keys.validator)?);
        let checker = tool("checker", &keys.checker)?;
        let built = validator.as_ref().filter(|tool| tool.source.is_some());
        let verdicts =
            Memo::new(built.and_then(|tool| cache::place(&tool.fingerprint(), "verdicts")), "");
        if let Some(interface) = &terms.calls {
            definition
                .description
                .iter()
                .try_for_each(|it| scripts::try_out(it, interface))
                .with_context(within)?;
            if definition.rules.is_empty() && definition.description.is_some() {
                let called = interface.functions.iter().filter(|it| it.role != Role::Constructor);
                let names = BTreeSet::from_iter(called.map(|it| intern(&it.rule())));
                definition.rules = names.into_iter().map(definition::plain_rule).collect();
            }
        }
        let constants = reference.as_ref().map(Reference::constants).unwrap_or_default();
        let narrowed = definition.narrowed.iter_mut().map(|(_, description)| description);
        narrowed
            .chain(&mut definition.description)
            .for_each(|it| it.constants.clone_from(&constants));
        let unique = (checker.is_none() && interactor.is_none()).then(|| comparison.clone());
        let answers = reference
            .map(|reference| Answers::new(reference, unique, definition.keys.reference_may_fail));
        Ok(Self {
            definition,
            file: file.into(),
            folder,
            jobs,
            vetting: Vetting::new(answers.as_ref()),
            answers,
            generator,
            validator,
            checker,
            interactor,
            verdicts,
            samples: Vec::new(),
            recorded: HashMap::new(),
            hang: OnceLock::new(),
            is_shrinking: AtomicBool::new(false),
            terms,
            comparison,
            output_limit,
            readings: Readings::default(),
        })
    }

    fn tools(&self) -> impl Iterator<Item = &Tool<'a>> {
        let reference = self.answers.as_ref().map(|answers| &answers.reference.tool);
        reference
            .into_iter()
            .chain(&self.generator)
            .chain(&self.validator)
            .chain(self.judging_tool())
    }

    /// The checker or the interactor.
    pub fn judging_tool(&self) -> Option<&Tool<'a>> {
        self.checker.as_ref().or(self.interactor.as_ref().map(|it| &it.tool))
    }

    /// The file, its folder, its programs, and the answers that are kept.
    pub fn secrets(&self) -> Vec<PathBuf> {
        let own = [self.file.clone(), self.folder.clone()].into_iter().chain(cache::folder());
        own.chain(self.tools().flat_map(Tool::files)).collect()
    }

    pub fn answers(&self) -> Result<&Answers<'a>> {
        self.answers.as_ref().with_context(|| {
            format!("{} has no reference to answer this input", self.file.display())
        })
    }

    /// The error says what does not accept the input.
    pub fn validate(&self, input: &[u8]) -> Result<()> {
        if let Some(description) = &self.definition.description {
            let fits = description.validate(&String::from_utf8_lossy(input));
            fits.map_err(|cause| anyhow!("this does not fit the assignment's [input]: {cause}"))?;
        }
        if !self.definition.frame.is_empty() || bundle::is_bundle(input) {
            parts::validate(input, self.describes().map(|_| &self.definition.frame))?;
        }
        self.ask_validator(input)
    }

    /// Of a script, also whether it is one.
    fn ask_validator(&self, input: &[u8]) -> Result<()> {
        self.terms.calls.iter().try_for_each(|it| it.calls(input).map(drop))?;
        let Some(validator) = &self.validator else { return Ok(()) };
        let ask = || match validator.run_on_case(input, None)? {
            outcome if matches!(outcome.ending, Ending::Exited(_) | Ending::Signalled(_)) => {
                Ok(matches!(outcome.ending, Ending::Exited(0 | 42)))
            }
            outcome => Err(validator.failure(&outcome)),
        };
        ensure!(self.verdicts.get(input, ask)?, "the assignment's validator rejects this input");
        Ok(())
    }

    /// Whether a trace takes a run of the reference.
    fn asks_for_rules(&self) -> bool {
        !self.definition.rules.is_empty()
            && self.answers.as_ref().is_some_and(Answers::reports_rules)
    }

    /// Otherwise a program that ends its last line would fail for the reference's omission.
    pub fn as_answer(&self, mut output: Vec<u8>) -> Vec<u8> {
        // The output is the last part of a bundle.
        let is_open = self.comparison.mode != Compare::Exact
            && output.last().is_some_and(|&last| last != b'\n');
        output.extend(is_open.then_some(b'\n'));
        output
    }

    pub fn can_generate(&self) -> bool {
        self.has_reference() && (self.describes().is_some() || self.generator.is_some())
    }

    pub fn describes(&self) -> Option<&Description> {
        self.definition.description.as_ref()
    }
}

impl Oracle for Custom<'_> {
    fn readings(&self) -> &Readings {
        &self.readings
    }

    fn solve(&self, input: &[u8]) -> Result<Answer> {
        if let Some(hang) = self.hang.get().filter(|_| !self.is_shrinking.load(Relaxed)) {
            bail!("{hang}");
        }
        self.terms.calls.iter().try_for_each(|it| it.calls(input).map(drop))?;
        let reply = self.answers()?.reply(input).inspect_err(|error| {
            let hang = error.downcast_ref::<Failure>().filter(|failure| failure.is_hang);
            hang.into_iter().for_each(|hang| _ = self.hang.set(hang.to_string()));
        });
        let Reply { output, is_skipped, .. } = reply?;
        ensure!(!is_skipped, "the assignment's reference says to skip this input");
        Ok(Answer { output: self.as_answer(output), ..Answer::default() })
    }

    fn has_reference(&self) -> bool {
        self.answers.is_some()
    }

    fn is_legal(&self, input: &[u8]) -> bool {
        self.validate(input).is_ok() || self.is_excerpt(input)
    }

    fn vouches_for(&self, input: &[u8]) -> bool {
        let reply = self.answers().and_then(|answers| answers.reply(input));
        reply.and_then(|reply| self.objection(input, &reply)).is_ok_and(|it| it.is_none())
    }

    fn confirm(&self, inputs: &[&[u8]]) -> Result<()> {
        self.answers.iter().try_for_each(|answers| answers.confirm_all(inputs))
    }

    fn review(&self, inputs: &[&[u8]], are_generated: bool) -> Result<Vec<String>> {
        self.refuse_one_answer(inputs)?;
        self.confirm(&[])?;
        let unreached = self.describes().filter(|_| are_generated).and_then(Description::unreached);
        Ok(unreached.into_iter().chain(self.vetting.remarks()).collect())
    }

    fn is_guessed(&self) -> bool {
        self.definition.keys.guessed
    }

    fn takes_stored_as_is(&self) -> bool {
        true
    }

    fn with_usual_end<'i>(&self, input: &'i [u8]) -> &'i [u8] {
        let open = self.samples.iter().filter(|it| !it.input.ends_with(b"\n")).count();
        let without =
            input.strip_suffix(b"\n").filter(|rest| !rest.is_empty() && !rest.ends_with(b"\n"));
        let without =
            without.filter(|_| bundle::contents(input).last().is_some_and(|it| !it.is_empty()));
        without.filter(|_| 2 * open > self.samples.len()).unwrap_or(input)
    }

    fn ends_in_error(&self, input: &[u8], answer: &[u8]) -> bool {
        // An uncaught exception has a status too, which is no way to give the one that is asked for.
        if self.terms.calls.is_some() || self.terms.has_status() {
            return false;
        }
        let last_line =
            String::from_utf8_lossy(crate::text::lines(answer).last().unwrap_or_default());
        let is_broken = |it: &Description| !it.fits(&String::from_utf8_lossy(input));
        pattern!(r"(?i)\b(error|invalid|illegal|malformed|bad input|wrong input)")
            .is_match(&last_line)
            || self.definition.keys.malformed && self.describes().is_some_and(is_broken)
            || self.answers().and_then(|it| it.reply(input)).is_ok_and(|reply| reply.has_complained)
    }

    fn refusal(&self, input: &[u8]) -> Option<String> {
        // A teacher's own case knows better than a guess, and a script says itself what it means.
        // No description can say that a file is absent, or what a binary one holds.
        let verdict = if self.is_guessed() || self.terms.calls.is_some() || bundle::is_bundle(input)
        {
            self.ask_validator(input)
        } else {
            self.validate(input)
        };
        verdict.err().map(|cause| format!("{cause:#}"))
    }

    fn trace(&self, input: &str) -> Option<Trace> {
        let described = self.describes().and_then(|description| description.features(input));
        let reported: Vec<String> = match &self.answers {
            Some(answers) if self.asks_for_rules() => {
                answers.reply(input.as_bytes()).ok()?.reported.into_iter().collect()
            }
            _ => self.recorded.get(input.as_bytes()).cloned().unwrap_or_default(),
        };
        if described.is_none() && self.definition.rules.is_empty() {
            return None;
        }
        let (mut trace, alternatives) = described.unwrap_or_default();
        let fitting = self.definition.narrowed.iter().filter(|(_, narrowed)| narrowed.fits(input));
        let calls =
            self.terms.calls.as_ref().map(|it| it.calls(input.as_bytes()).unwrap_or_default());
        let called = self.rules_called(calls.as_deref().unwrap_or_default());
        let names = alternatives.into_iter().chain(fitting.map(|(rule, _)| *rule));
        for line in names.chain(reported.iter().chain(&called).map(String::as_str)) {
            let (name, detail) = line.split_once(' ').unwrap_or((line, ""));
            match self.rubric().rule(name) {
                Some(rule) => trace.note(rule.name, intern(detail)),
                None => trace.note("", intern(line)),
            }
        }
        if calls.is_none_or(|calls| self.shows_effect(input, &calls)) {
            trace.show();
        }
        Some(trace)
    }

    fn judge(&self, judged: &Judged) -> Result<Option<Judgement>> {
        if let Some(interactor) = &self.interactor {
            return interactor.judge(judged, true).map(Some);
        }
        // The reference's own answer needs no second opinion.
        let is_due = judged.output != judged.expected || !self.has_reference();
        let Some(checker) = self.checker.as_ref().filter(|_| is_due) else { return Ok(None) };
        let ask =
            |judged| judge::ask(checker, self.definition.keys.checker_protocol, judged, &[], true);
        let Some(due) = Bundle::parse(judged.expected) else { return ask(judged).map(Some) };
        // It judges the output, and the other parts are compared.
        let done = Bundle::read(judged.output);
        let rest = Bundle { stream: due.stream.clone(), ..done.clone() };
        if !self.comparison.differences(&due, &rest).is_empty() {
            return Ok(Some(Judgement::default()));
        }
        ask(&Judged { expected: &due.stream, output: &done.stream, ..*judged }).map(Some)
    }

    fn has_judge(&self) -> bool {
        self.judging_tool().is_some()
    }

    fn interactor(&self) -> Option<&dyn Interactor> {
        self.interactor.as_deref().map(|it| it as _)
    }

    fn file_names(&self) -> Option<&FileNames> {
        self.definition.keys.files.as_ref()
    }
}

impl Generator for Custom<'_> {
    fn generate(&self, seed: u64, count: usize) -> Result<Vec<Draft>> {
        ensure!(
            count == 0 || self.has_reference(),
            "{} has no reference, so no case can be generated; give it samples, or give --corpus",
            self.file.display()
        );
        if count == 0 { Ok(Vec::new()) } else { self.cases(seed, count) }
    }

    fn fixed_cases(&self) -> usize {
        if self.has_reference() && self.describes().is_some() { CASES } else { 0 }
    }

    fn default_cases(&self) -> usize {
        match self.fixed_cases() {
            0 if self.samples.is_empty() || self.has_reference() && self.generator.is_some() => {
                CASES
            }
            fixed => fixed + fixed / 10,
        }
    }

    fn given_cases(&self) -> &[Given] {
        &self.samples
    }

    fn lookalikes(&self, stored: &[&str], count: usize) -> Vec<[Vec<u8>; 2]> {
        self.answered_like(stored, count)
    }

    fn shrink(&self, shrinker: &mut Shrinker) {
        self.is_shrinking.store(true, Relaxed);
        self.propose_excerpts(shrinker);
        match self.describes() {
            Some(description) => description.shrink(shrinker),
            None if self.shrink_obstacle().is_none() => infer::shrink(shrinker),
            None => {}
        }
    }

    fn steering(&self) -> Steering {
        if self.asks_for_rules() || self.validator.is_some() || self.terms.calls.is_some() {
            Steering::DEAR
        } else {
            Steering::BY_PROPOSALS
        }
    }

    fn shrink_obstacle(&self) -> Option<&'static str> {
        match (self.has_reference(), self.describes().is_some() || self.validator.is_some()) {
            (false, _) => Some(
                "This is the smallest failing case, not a shrunk one: the assignment has no reference to answer a shrunk input.",
            ),
            (_, false) => Some(
                "This is the smallest failing case, not a shrunk one: the assignment has no [input] and no validator to say that a shrunk input is legal.",
            ),
            _ => None,
        }
    }
}

impl Assignment for Custom<'_> {
    fn name(&self) -> &str {
        self.definition.keys.name.as_deref().unwrap_or_default()
    }

    fn terms(&self) -> &Terms {
        &self.terms
    }

    fn rubric(&self) -> Rubric<'_> {
        Rubric { rules: &self.definition.rules, points: &self.definition.points }
    }

    fn fingerprint(&self) -> String {
        let narrowed =
            Vec::from_iter(self.definition.narrowed.iter().map(|(rule, it)| (rule, it.plainest())));
        let rules = Vec::from_iter(
            self.definition.rules.iter().map(|it| (it.name, it.tier, it.prerequisite, it.is_idle)),
        );
        let checker =
            self.judging_tool().map(|it| (it.fingerprint(), self.definition.keys.checker_protocol));
        let reference =
            self.answers.as_ref().filter(|_| !rules.is_empty()).map(|it| &it.fingerprint);
        hex_digest(Sha256::new_with_prefix(format!(
            "{:?}",
            (
                rules,
                narrowed,
                checker,
                reference,
                self.file_names(),
                terms::fingerprint(&self.terms)
            )
        )))
    }
}
