//! `new`: an assignment folder from a reference and samples, with the description guessed.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use toml::Value;

use super::definition::FILE;
use super::pack::{fresh_folder, write_file};
use super::reference::{Failure, Reference};
use super::tool::Tool;
use crate::assignment::description::infer::{self, Breadth, Guess};
use crate::parallel;
use crate::sandbox::Workspace;
use crate::submission::Warmth;
use crate::suite::{pairing, stored};
use crate::text::{self, MAX_OUTPUT, printable};

/// How many cases a guess at the bounds is tried on, and how long each may take the reference.
const TRIED: u64 = 150;
const SECONDS: f64 = 0.25;
const MOST_SAMPLES: usize = 60;

pub struct Started {
    pub guesses: Vec<Guess>,
    /// What the teacher should know, a sentence each.
    pub remarks: Vec<String>,
}

struct Trial<'a> {
    samples: Vec<&'a str>,
    reference: &'a Reference<'a>,
    jobs: usize,
}

impl Trial<'_> {
    fn guess(&self, breadths: &BTreeMap<String, Breadth>, otherwise: Breadth) -> Vec<Guess> {
        infer::guess(&self.samples, &|name| breadths.get(name).copied().unwrap_or(otherwise))
    }

    /// How the reference first fails within these bounds, if it does.
    fn failure(&self, guesses: &[Guess]) -> Result<Option<String>> {
        let Some(mut description) = infer::describe(guesses) else {
            return Ok(Some("no input fits".into()));
        };
        description.constants = self.reference.constants();
        for batch in Vec::from_iter(0..TRIED).chunks(4 * self.jobs) {
            let attempt = |&number: &u64| {
                let input = description.generate(0, number)?;
                let error = self.reference.run(input.as_bytes(), Warmth::Warm, SECONDS).err()?;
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
    fn widest(&self) -> Result<(Vec<Guess>, Option<String>)> {
        let mut breadths = BTreeMap::new();
        let [wide, seen] =
            [Breadth::Wide, Breadth::Seen].map(|breadth| self.guess(&breadths, breadth));
        if self.failure(&wide)?.is_none() {
            return Ok((wide, None));
        } else if let Some(failure) = self.failure(&seen)? {
            return Ok((seen, Some(failure)));
        }
        for entry in seen.iter().filter(|guess| guess.has_range) {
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

fn spell(guess: &Guess) -> String {
    let Guess { name, value, reason, .. } = guess;
    let value = match value {
        Value::String(text) if text.contains('\n') && !text.contains(['\\', '"']) => {
            format!("\"\"\"\n{text}\"\"\"")
        }
        other => other.to_string(),
    };
    format!("# {}\n{name} = {value}\n", printable(reason))
}

pub fn from_samples(
    folder: &Path,
    reference: &Path,
    samples: &Path,
    workspace: &Workspace,
    jobs: usize,
) -> Result<Started> {
    let source =
        reference.canonicalize().with_context(|| format!("cannot read {}", reference.display()))?;
    let (home, name) = source
        .parent()
        .zip(source.file_name().and_then(|it| it.to_str()))
        .context("the reference has no name")?;
    let value = if crate::submission::sources::Language::of(&source).is_some() || source.is_dir() {
        name.into()
    } else {
        format!("./{name}")
    };
    let plain = Reference::new(Tool::new("reference", &value, home, workspace)?, None, jobs);
    let pairs = pairing::pair(&stored::list(samples)?).cases;
    ensure!(
        !pairs.is_empty(),
        "{} holds no input files, such as 1.in or input1.txt",
        samples.display()
    );
    let (mut files, mut inputs, mut remarks) = (Vec::new(), Vec::new(), Vec::new());
    for (input, answers) in &pairs {
        let bytes = stored::read_input(&samples.join(input))?;
        let reply = plain
            .reply(&bytes)
            .with_context(|| format!("on the sample {}", samples.join(input).display()))?;
        for answer in answers {
            let stored = text::read_file(&samples.join(answer), MAX_OUTPUT)?;
            match text::normalize(&stored)? == text::normalize(&reply.output)? {
                true => files.push((Path::new("samples").join(answer), stored)),
                false => remarks.push(format!(
                    "{} is not what the reference prints, and was left out.",
                    samples.join(answer).display()
                )),
            }
        }
        inputs.push(String::from_utf8_lossy(&bytes).into_owned());
        files.push((Path::new("samples").join(input), bytes));
    }
    let mut by_size = Vec::from_iter(inputs.iter().map(String::as_str));
    by_size.sort_by_key(|input| input.len());
    let sanitized = plain.sanitized().filter(|it| {
        by_size
            .iter()
            .take(MOST_SAMPLES)
            .all(|input| it.run(input.as_bytes(), Warmth::Plain, 5.0).is_ok())
    });
    let (guesses, failure) =
        Trial { samples: by_size, reference: sanitized.as_ref().unwrap_or(&plain), jobs }
            .widest()?;
    let description = infer::describe(&guesses)
        .context("no description fits the samples; write [input] yourself")?;
    let misfit = pairs
        .iter()
        .zip(&inputs)
        .find_map(|(pair, input)| Some((pair, description.validate(input).err()?)));
    remarks.extend(misfit.map(|((file, _), cause)| {
        format!(
            "The guess does not fit {}: {cause}. Edit [input] before you use it.",
            file.display()
        )
    }));

    let title = std::path::absolute(folder)?
        .file_name()
        .map_or("assignment".into(), |it| it.to_string_lossy().into_owned());
    let mut text = format!(
        "name = {}\nreference = {}\nsamples = \"samples\"\n",
        Value::from(title),
        Value::from(&*value)
    );
    if let Some(failure) = failure {
        remarks.push(format!("Even within the samples' own bounds, {failure}. Inputs on which it fails are left out; a narrower [input] or a validator would be safer."));
        text += "# The reference fails on some inputs that fit the guess. Those are left out.\nreference-may-fail = true\n";
    }
    text += "\n# Guessed from the samples, with ranges as wide as the reference survived. Put in the bounds of your\n\
             # statement: a case outside them could fail a right program.\n[input]\n";
    text.extend(guesses.iter().map(spell));
    text += &format!(
        "\n# Rules name what a finding breaks, and share the points. Without any, the score is by cases.\n\
         # [rules]\n# \"value.small\" = {{ text = \"Works for small values.\", input = {{ {} = \"1..5\" }} }}\n",
        guesses.iter().rfind(|guess| guess.has_range).map_or("x", |guess| &guess.name)
    );
    let copied = |(file, bytes): (std::path::PathBuf, Vec<u8>)| {
        Some((file.strip_prefix(home).ok()?.to_owned(), bytes))
    };
    files.extend(plain.tool.sources().into_iter().filter_map(copied));
    // The reference and the samples may well be in the folder already.
    let differs = |(name, bytes): &&(std::path::PathBuf, Vec<u8>)| {
        std::fs::read(folder.join(name))
            .is_ok_and(|there| text::normalize(&there).ok() != text::normalize(bytes).ok())
    };
    let in_the_way = files
        .iter()
        .find(differs)
        .map(|it| folder.join(&it.0))
        .or(Some(folder.join(FILE)).filter(|it| it.exists()));
    ensure!(
        in_the_way.is_none(),
        "{} is in the way; name a new folder",
        in_the_way.unwrap_or_default().display()
    );
    if !folder.exists() {
        fresh_folder(folder)?;
    }
    for (name, bytes) in
        files.iter().filter(|(name, _)| !folder.join(name).exists()).collect::<Vec<_>>()
    {
        write_file(&folder.join(name), bytes)?;
    }
    if source.is_file() {
        std::fs::set_permissions(folder.join(name), source.metadata()?.permissions())?;
    }
    write_file(&folder.join(FILE), text.as_bytes())?;
    Ok(Started { guesses, remarks })
}
