//! `new`: an assignment folder from a reference and any samples, with the description guessed.

mod calls;
mod command;
pub mod copies;
mod samples;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use toml::Value;

use crate::assignment::{Provided, Terms};
use crate::bundle::{self, ARGS, Bundle};
use crate::compare::{Compare, Comparison};
use crate::custom::answers::Answers;
use crate::custom::definition::FILE;
use crate::custom::reference::{Failure, Reference};
use crate::custom::terms::{self, Solution};
use crate::custom::tool::Tool;
use crate::custom::vetting;
use crate::description::infer::{self, Breadth, Guess, Guesses};
use crate::folder::Files;
use crate::folder::fresh_folder;
use crate::folder::write_file;
use crate::folder::write_files;
use crate::language;
use crate::parallel;
use crate::sandbox::Workspace;
use crate::submission::Start;
use crate::submission::sources::SourceFile;
use crate::text::{self, printable};
use samples::{Listed, Samples};

/// How many cases a guess at the bounds is tried on, and how long each may take the reference.
const TRIED: u64 = 150;
const SECONDS: f64 = 0.25;
const MOST_SAMPLES: usize = 60;

pub struct Started {
    pub guesses: Vec<Guess>,
    /// What the teacher should know, a sentence each.
    pub remarks: Vec<String>,
}

struct Trial<'a, 'r> {
    samples: Vec<&'a str>,
    reference: &'a Reference<'r>,
    constants: Vec<i128>,
    /// Whether the reference reads all of each sample, so that it should of any input.
    reads_all: bool,
    jobs: usize,
}

impl Trial<'_, '_> {
    fn guess(&self, breadths: &BTreeMap<String, Breadth>, otherwise: Breadth) -> Guesses {
        infer::guess(&self.samples, &self.constants, &|name| {
            breadths.get(name).copied().unwrap_or(otherwise)
        })
    }

    /// How the reference first fails within these bounds, if it does.
    fn failure(&self, guesses: &Guesses) -> Result<Option<String>> {
        let Some(mut description) = infer::describe(guesses) else {
            return Ok(Some("no input fits".into()));
        };
        description.constants.clone_from(&self.constants);
        for batch in Vec::from_iter(0..TRIED).chunks(4 * self.jobs) {
            let attempt = |&number: &u64| {
                let input = description.generate(0, number)?;
                let error = match self.reference.run(input.as_bytes(), Start::Warm, SECONDS) {
                    Ok(reply) if reply.has_left_unread && self.reads_all => {
                        return Some(Ok(format!(
                            "it reads only a part of {}",
                            text::quote(input.as_bytes())
                        )));
                    }
                    reply => reply.err()?,
                };
                Some(error.downcast::<Failure>().map(|failure| match failure.is_hang {
                    true => format!("it is slow on {}", text::quote(input.as_bytes())),
                    false => format!("{failure}, on {}", text::quote(input.as_bytes())),
                }))
            };
            if let Some(failure) =
                parallel::map(batch, self.jobs, attempt).into_iter().flatten().next()
            {
                return failure.map(Some);
            }
        }
        Ok(None)
    }

    /// The widest bounds that the reference survives; and how it fails, if it survives none.
    fn widest(&self) -> Result<(Guesses, Option<String>)> {
        let mut breadths = BTreeMap::new();
        let [wide, seen] =
            [Breadth::Wide, Breadth::Seen].map(|breadth| self.guess(&breadths, breadth));
        if self.failure(&wide)?.is_none() {
            return Ok((wide, None));
        } else if let Some(failure) = self.failure(&seen)? {
            return Ok((seen, Some(failure)));
        }
        for entry in seen.entries.iter().filter(|guess| guess.has_range) {
            for breadth in [Breadth::Wide, Breadth::Round, Breadth::Seen] {
                breadths.insert(entry.name.clone(), breadth);
                if breadth == Breadth::Seen
                    || self.failure(&self.guess(&breadths, Breadth::Seen))?.is_none()
                {
                    break;
                }
            }
        }
        Ok((self.guess(&breadths, Breadth::Seen), None))
    }
}

/// TOML's own writer would break a string that holds a newline over several lines.
pub fn one_line(value: &Value) -> String {
    match value {
        Value::String(text) if text.contains('\n') => serde_json::Value::from(&**text).to_string(),
        Value::Array(all) => format!("[{}]", Vec::from_iter(all.iter().map(one_line)).join(", ")),
        Value::Table(all) => {
            let pairs = all
                .iter()
                .map(|(key, value)| format!("{} = {}", Value::from(&**key), one_line(value)));
            format!("{{ {} }}", Vec::from_iter(pairs).join(", "))
        }
        other => other.to_string(),
    }
}

fn spell(guess: &Guess) -> String {
    let Guess { name, value, reason, .. } = guess;
    let value = match value {
        Value::String(text) if text.contains('\n') && !text.contains(['\\', '"']) => {
            format!("\"\"\"\n{text}\"\"\"")
        }
        Value::Table(arms) if arms.len() > 1 => {
            let arm = |(rule, arm): (&String, &Value)| {
                format!("{name}.{} = {}\n", Value::from(&**rule), one_line(arm))
            };
            return format!("# {}\n{}", printable(reason), String::from_iter(arms.iter().map(arm)));
        }
        other => one_line(other),
    };
    format!("# {}\n{name} = {value}\n", printable(reason))
}

/// What a teacher gives `new`.
pub struct Given<'a> {
    pub reference: &'a Path,
    pub samples: Option<&'a Path>,
    pub provided: Option<&'a Path>,
    /// Whether its functions are asked for, even if it is a program.
    pub calls: bool,
}

/// What is guessed of an assignment.
struct Draft {
    /// Lines of the file, on how it is run and compared.
    keys: String,
    may_fail: bool,
    guesses: Guesses,
    samples: Files,
}

pub fn write_assignment(
    folder: &Path,
    given: &Given,
    workspace: &Workspace,
    jobs: usize,
) -> Result<Started> {
    let reference = given.reference;
    let source =
        reference.canonicalize().with_context(|| format!("cannot read {}", reference.display()))?;
    let (home, name) = source
        .parent()
        .zip(source.file_name().and_then(|it| it.to_str()))
        .context("the reference has no name")?;
    let is_source = language::of_code(&source).is_some() || source.is_dir();
    let value = if is_source { name.into() } else { format!("./{name}") };
    let provided = given
        .provided
        .map(|it| it.canonicalize().with_context(|| format!("cannot read {}", it.display())))
        .transpose()?;
    let mut tool = Tool::new("reference", &value, home, workspace)?;
    let solution = Solution::of(&tool, provided.as_deref())?;
    let starts = solution.starts();
    let is_program =
        |file: &SourceFile| file.language.driver().is_none_or(|it| it.is_program(file));
    let has_entry = !is_source || !starts.is_empty() || solution.own.iter().any(is_program);
    let inside =
        |(file, bytes): (PathBuf, Vec<u8>)| Some((file.strip_prefix(home).ok()?.to_owned(), bytes));
    let mut files = Files::from_iter(tool.sources().into_iter().filter_map(inside));
    tool.terms.provided = provided.clone().map(|path| Provided::Folder { path, starts });
    let (mut draft, started) = match given.samples {
        _ if given.calls || !has_entry => calls::draft(tool, &solution, given.samples, jobs)?,
        Some(samples) => {
            let stays = folder.canonicalize().ok().as_deref() == Some(home);
            let listed = Listed::read(samples)?;
            tool.terms.command = listed.command_line(samples, |line| {
                let mut seeing = Tool::new("reference", &value, home, workspace)?;
                seeing.terms = Terms { command: Some(line), ..tool.terms.clone() };
                Ok(Reference::new(seeing, None, jobs))
            })?;
            from_samples(
                Reference::new(tool, None, jobs),
                (!stays).then_some((&value, &files)),
                (samples, listed),
                jobs,
            )?
        }
        None => bail!(
            "{name} is a program, so give --samples, a folder with a few of its inputs; --calls asks for its functions"
        ),
    };
    if let Some(provided) = &provided {
        draft.keys += "provided = \"provided\"\n";
        files.extend(
            terms::files_of(provided)?
                .into_iter()
                .map(|(name, bytes)| (Path::new("provided").join(name), bytes)),
        );
    }
    let title = std::path::absolute(folder)?
        .file_name()
        .map_or("assignment".into(), |it| it.to_string_lossy().into_owned());
    let text = file_text((&title, &value), &draft);
    write(folder, [draft.samples, files].concat(), home, &text)?;
    Ok(started)
}

/// `copied` is the reference's name and files, if the new folder gets a copy of it.
fn from_samples(
    reference: Reference,
    copied: Option<(&str, &Files)>,
    (samples, listed): (&Path, Listed),
    jobs: usize,
) -> Result<(Draft, Started)> {
    let answers = Answers::new(reference, None, false);
    let Samples { inputs, files, comparison } = Samples::read(samples, listed, &answers)?;
    if let Some((name, own)) = copied {
        let Tool { folder: home, workspace, terms, .. } = &answers.reference.tool;
        let draft = workspace.folder("draft-")?;
        write_files(draft.path(), own, home)?;
        let mut tool = Tool::new("reference", name, draft.path(), workspace)?;
        tool.terms = terms.clone();
        let copy = Reference::new(tool, None, jobs);
        for (path, input) in inputs.iter().take(MOST_SAMPLES) {
            let is_same = |run: &Reference| {
                run.run(input, Start::Warm, 10.0)
                    .is_ok_and(|it| answers.reply(input).is_ok_and(|own| own == it))
            };
            ensure!(
                is_same(&copy) || !is_same(&answers.reference),
                "a copy of {} answers {} in another way, so it needs files that its text does not name. Start the assignment where it lies: `new {}`",
                name.trim_start_matches("./"),
                path.display(),
                home.display()
            );
        }
    }
    let (guesses, may_fail, remarks) = guess(&answers, &inputs, jobs)?;
    let started = Started { guesses: guesses.entries.clone(), remarks };
    let keys = comparison_keys(&comparison)
        + &answers.reference.tool.terms.command.as_ref().map(command::keys).unwrap_or_default();
    Ok((Draft { keys, may_fail, guesses, samples: files }, started))
}

/// Also returns whether the reference fails within the guess, and what the teacher should know.
fn guess(
    answers: &Answers,
    inputs: &[(PathBuf, Vec<u8>)],
    jobs: usize,
) -> Result<(Guesses, bool, Vec<String>)> {
    let mut cases = Vec::from_iter(inputs.iter().filter_map(|(_, input)| Bundle::parse(input)));
    for (case, (_, input)) in cases.iter_mut().zip(inputs) {
        case.status = answers.reply(input)?.has_complained.then_some(1);
    }
    // With no sample that ends well, the status says nothing.
    if cases.iter().all(|case| case.status.is_some()) {
        cases.iter_mut().for_each(|case| case.status = None);
    }
    if !command::with_two_names(&mut cases) {
        command::with_common_names(&mut cases);
    }
    let written = Vec::from_iter(cases.iter().map(Bundle::write));
    let writes = |input: &[u8]| {
        answers.reply(input).is_ok_and(|it| !Bundle::read(&it.output).files.is_empty())
    };
    let writes_on_random = || {
        let texts = Vec::from_iter(written.iter().flat_map(|it| str::from_utf8(it)));
        let description = infer::describe(&infer::guess(&texts, &[], &|_| Breadth::Seen));
        let drawn = description
            .iter()
            .flat_map(|it| (0..TRIED).filter_map(|number| it.generate(0, 1000 + number)));
        !inputs.iter().any(|it| writes(&it.1))
            || drawn.filter(|it| writes(it.as_bytes())).count() as u64 > TRIED / 4
    };
    if let Some(name) = command::formatted_file(&cases, writes_on_random) {
        let remark = format!(
            "`{}` is a binary file with a format, so no input is guessed: programs are checked on the samples alone. Add more of them, or write [data] yourself.",
            printable(name)
        );
        return Ok((Guesses::default(), false, vec![remark]));
    }
    let all =
        written.iter().chain(inputs.iter().map(|it| &it.1).filter(|it| !bundle::is_bundle(it)));
    let texts = Vec::from_iter(all.map(|input| String::from_utf8_lossy(input)));
    let mut samples = Vec::from_iter(texts.iter().map(|text| &**text));
    samples.sort_by_key(|input| input.len());
    let (plain, sanitized) = (&answers.reference, answers.reference.sanitized(false));
    let replies = sanitized.as_ref().and_then(|it| {
        let reply = |input: &&str| it.run(input.as_bytes(), Start::Warm, 5.0).ok();
        samples.iter().take(MOST_SAMPLES).map(reply).collect::<Option<Vec<_>>>()
    });
    let reads_all = replies.iter().flatten().all(|reply| !reply.has_left_unread);
    let reference = sanitized.as_ref().filter(|_| replies.is_some()).unwrap_or(plain);
    let trial = Trial { samples, reference, constants: plain.constants(), reads_all, jobs };
    let (guesses, failure) = trial.widest()?;
    let description = infer::describe(&guesses)
        .context("no description fits the samples; write [input] yourself")?;
    let drawn = (0..TRIED)
        .filter_map(|number| description.generate(0, 1000 + number))
        .map(String::into_bytes);
    let given = inputs.iter().map(|(_, input)| input.clone());
    vetting::refuse_one_answer(answers, given.chain(drawn.filter(|_| failure.is_none())))?;
    let misfit = inputs.iter().zip(&texts).find_map(|((file, _), text)| {
        // A sample may lack a file, which no description can.
        let cause = description.validate(text).err().filter(|_| cases.is_empty())?;
        Some(format!(
            "The guess does not fit {}: {cause}. Edit [input] before you use it.",
            file.display()
        ))
    });
    let may_fail = failure.is_some();
    let failure = failure.map(|failure| {
        format!("Even within the samples' own bounds, {failure}. Inputs on which it fails are left out; a narrower [input] or a validator would be safer.")
    });
    Ok((guesses, may_fail, misfit.into_iter().chain(failure).collect()))
}

fn comparison_keys(comparison: &Comparison) -> String {
    let mut text = String::new();
    if comparison.mode == Compare::Tokens {
        text += "# The stored answers differ from the reference's in their white space.\ncompare = \"tokens\"\n";
    }
    if !comparison.ignored().is_empty() {
        let patterns = Value::from(comparison.ignored().to_vec());
        text += &format!("# The answers have white space that nobody sees.\nignore = {patterns}\n");
    }
    if comparison.rounding {
        text += "# The answers have decimals, whose last place depends on how they are worked out.\nrounding = true\n";
    }
    text
}

fn file_text(
    (title, reference): (&str, &str),
    Draft { keys, may_fail, guesses, samples }: &Draft,
) -> String {
    let mut text =
        format!("name = {}\nreference = {}\n", Value::from(title), Value::from(reference));
    text.extend((!samples.is_empty()).then_some("samples = \"samples\"\n"));
    if guesses.entries.is_empty() {
        return text + keys;
    }
    text += "guessed = true # No class is graded until `tritree-check audit` has shown you the oddest inputs.\n";
    text += keys;
    if *may_fail {
        text += "# The reference fails on some inputs that fit the guess. Those are left out.\nreference-may-fail = true\n";
    }
    text.extend(
        guesses
            .longest_line
            .map(|most| format!("# No sample has a longer line.\nlongest-line = {most}\n")),
    );
    let (own, frame) = (guesses.entries.iter(), &guesses.frame);
    let (args, own): (Vec<_>, Vec<_>) = own.partition(|it| frame.has_args && it.name == ARGS);
    let (data, own): (Vec<_>, Vec<_>) =
        own.into_iter().partition(|it| frame.files.contains(&it.name));
    text.extend(args.into_iter().map(spell));
    text.extend((!data.is_empty()).then_some("\n[data]\n"));
    text.extend(
        data.into_iter()
            .map(|it| spell(&Guess { name: Value::from(&*it.name).to_string(), ..it.clone() })),
    );
    text += "\n# A guess. Put in the bounds of your statement: a case outside them could fail a\n\
             # right program.\n[input]\n";
    text.extend(own.into_iter().map(spell));
    text.extend(guesses.entries.iter().rfind(|guess| guess.has_range).map(|guess| format!(
        "\n# Rules name what a finding breaks, and share the points. Without any, the score is by cases.\n\
         # [rules]\n# \"value.small\" = {{ text = \"Works for small values.\", input = {{ {} = \"1..5\" }} }}\n",
        guess.name
    )));
    text
}

/// The reference and the samples may well be in the folder already.
fn write(folder: &Path, mut files: Files, home: &Path, definition: &str) -> Result<()> {
    let differs = |(name, bytes): &&(PathBuf, Vec<u8>)| {
        std::fs::read(folder.join(name))
            .is_ok_and(|there| text::normalize(&there).ok() != text::normalize(bytes).ok())
    };
    let in_the_way = files.iter().find(differs).map(|it| folder.join(&it.0));
    if let Some(file) = in_the_way.or(Some(folder.join(FILE)).filter(|it| it.exists())) {
        bail!("{} is in the way; name a new folder", file.display());
    }
    if !folder.exists() {
        fresh_folder(folder)?;
    }
    files.retain(|(name, _)| !folder.join(name).exists());
    write_files(folder, &files, home)?;
    write_file(&folder.join(FILE), definition.as_bytes())
}
