//! A teacher's samples, and what their answers say of how outputs are to be compared.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::command;
use crate::bundle::{self, Bundle};
use crate::compare::{Compare, Comparison};
use crate::custom::answers::Answers;
use crate::custom::reference::Reference;
use crate::custom::tool::LIMITS;
use crate::folder::Files;
use crate::harness::CommandLine;
use crate::submission::Start;
use crate::suite::parts::{self, Parts};
use crate::suite::{pairing, stored};
use crate::text::pattern;
use crate::text::{self, MAX_OUTPUT};

/// White space that nobody sees, so that no statement can ask for it.
const UNSEEN: [&str; 2] = [r"[ \t]+$", r"\s+\z"];

pub struct Samples {
    /// Each with its file.
    pub inputs: Vec<(PathBuf, Vec<u8>)>,
    /// With the stored answers, by their names in the new folder.
    pub files: Files,
    pub comparison: Comparison,
}

/// Each input's name with its answers' names, and the inputs themselves.
pub struct Listed {
    pairs: Vec<(PathBuf, Vec<PathBuf>)>,
    inputs: Vec<Vec<u8>>,
}

impl Listed {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut files = stored::list(folder)?;
        let parts = Parts::take(&mut files);
        let pairs = pairing::pair(&files).cases;
        ensure!(
            !pairs.is_empty(),
            "{} holds no input files, such as 1.in or input1.txt",
            folder.display()
        );
        let inputs: Vec<_> = pairs
            .iter()
            .map(|(name, _)| parts.read_input(&folder.join(name), &[]))
            .collect::<Result<_>>()?;
        let first_word = |input: &Vec<u8>| Bundle::parse(input)?.arguments()?.into_iter().next();
        let name = first_word(&inputs[0])
            .filter(|it| it.starts_with("./") && Bundle::read(&inputs[0]).file(&it[2..]).is_none());
        if let Some(name) =
            name.filter(|name| inputs.iter().all(|it| first_word(it).as_ref() == Some(name)))
        {
            bail!(
                "each NAME.args in {} starts with `{}`; leave the program's name out",
                folder.display(),
                text::printable(&name)
            );
        }
        Ok(Self { pairs, inputs })
    }

    /// What the reference leaves beside its output, if the samples are those of a command.
    pub fn command_line<'a>(
        &self,
        folder: &Path,
        reference: impl FnOnce(CommandLine) -> Result<Reference<'a>>,
    ) -> Result<Option<CommandLine>> {
        let has = |ending| {
            self.pairs.iter().any(|(name, _)| parts::beside(&folder.join(name), ending).is_some())
        };
        if !self.inputs.iter().any(|it| bundle::is_bundle(it))
            && !has(parts::STATUS)
            && !has(parts::OUTPUTS)
        {
            return Ok(None);
        }
        let reference = reference(command::all_seeing())?;
        let run = |(input, (name, _)): (&Vec<u8>, &(PathBuf, _))| {
            let reply = reference.run(input, Start::Warm, LIMITS.cpu_seconds);
            let reply = reply.with_context(|| {
                format!("on the sample {}", folder.join(name).with_extension("").display())
            })?;
            Ok((Bundle::read(input), Bundle::read(&reply.output)))
        };
        let runs = self.inputs.iter().zip(&self.pairs).map(run).collect::<Result<Vec<_>>>()?;
        Ok(Some(command::line(&runs, has(parts::STATUS))))
    }
}

impl Samples {
    /// Fails if the reference contradicts a stored answer.
    pub fn read(folder: &Path, listed: Listed, answers: &Answers) -> Result<Self> {
        let line = answers.reference.tool.terms.command.clone().unwrap_or_default();
        let (mut inputs, mut files, mut outputs) = (Vec::new(), Vec::new(), String::new());
        // The reference's answer, the stored one, and its file.
        let mut twins = Vec::new();
        let mut has_unseen = false;
        for ((name, stored), input) in listed.pairs.into_iter().zip(listed.inputs) {
            let (path, own) = (folder.join(&name), Path::new("samples").join(&name));
            let reply = answers
                .reply(&input)
                .with_context(|| format!("on the sample {}", path.display()))?;
            answers.confirm_all(&[&input])?;
            let output = text::normalize(&reply.output)?.to_vec();
            for written in bundle::contents(&output)
                .into_iter()
                .filter(|it| bundle::is_text(it))
                .map(String::from_utf8_lossy)
            {
                has_unseen |= written.contains(" \n") || written.ends_with("\n\n");
                outputs += &written;
            }
            let whole =
                |text| parts::read_answer((&path, &input), text, &line, Bundle::read(&output));
            twins.extend(
                whole(None)?.map(|answer| (output.clone(), answer, path.with_extension(""))),
            );
            for name in stored {
                let bytes = text::read_file(&folder.join(&name), MAX_OUTPUT)?;
                let answer = whole(Some(text::normalize(&bytes)?.into()))?;
                twins.extend(answer.map(|answer| (output.clone(), answer, folder.join(&name))));
                files.push((Path::new("samples").join(name), bytes));
            }
            for ending in [parts::ARGS, parts::STATUS, parts::FILES, parts::OUTPUTS] {
                let (Some(part), copy) = (parts::beside(&path, ending), own.with_extension(ending))
                else {
                    continue;
                };
                match part.is_dir() {
                    true => files.extend(
                        parts::read_folder(&part)?
                            .into_iter()
                            .map(|(name, bytes)| (copy.join(name), bytes)),
                    ),
                    false => files.push((copy, text::read_file(&part, MAX_OUTPUT)?)),
                }
            }
            files.extend(path.exists().then(|| (own, Bundle::read(&input).stream)));
            inputs.push((path, input));
        }
        let rounding = pattern!(r"(^|[^\d.])\d+\.\d+($|[^\d.]|\.\D)").is_match(&outputs);
        let lines = Comparison::new(Compare::Lines, 1);
        let trimmed = lines.clone().ignoring(&UNSEEN.map(String::from))?;
        let mut comparison = if has_unseen { trimmed.clone() } else { lines };
        // The strictest under which the stored answers are right.
        for kinder in [trimmed, Comparison::new(Compare::Tokens, 1)] {
            comparison.rounding = rounding;
            if twins.iter().any(|(output, answer, _)| !comparison.equal(output, answer)) {
                comparison = kinder;
            }
        }
        comparison.rounding = rounding;
        for (output, answer, file) in &twins {
            ensure!(
                comparison.equal(output, answer),
                "{} disagrees with the reference: {}. Mend one of them; if both are right, remove the file, and add a checker",
                file.display(),
                stored::first_difference(output, answer)
            );
        }
        Ok(Self { inputs, files, comparison })
    }
}
