//! A teacher's samples, and what their answers say of how outputs are to be compared.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::compare::{Compare, Comparison};
use crate::custom::answers::Answers;
use crate::folder::Files;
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

impl Samples {
    /// Fails if the reference contradicts a stored answer.
    pub fn read(folder: &Path, answers: &Answers) -> Result<Self> {
        let pairs = pairing::pair(&stored::list(folder)?).cases;
        ensure!(
            !pairs.is_empty(),
            "{} holds no input files, such as 1.in or input1.txt",
            folder.display()
        );
        let (mut inputs, mut files, mut outputs) = (Vec::new(), Vec::new(), String::new());
        // The reference's answer, the stored one, and its file.
        let mut twins = Vec::new();
        let mut has_unseen = false;
        for (name, stored) in pairs {
            let path = folder.join(&name);
            let input = stored::read_input(&path)?;
            let reply = answers
                .reply(&input)
                .with_context(|| format!("on the sample {}", path.display()))?;
            answers.confirm_all(&[&input])?;
            let output = text::normalize(&reply.output)?.to_vec();
            let written = String::from_utf8_lossy(&output);
            has_unseen |= written.contains(" \n") || written.ends_with("\n\n");
            outputs += &written;
            for name in stored {
                let bytes = text::read_file(&folder.join(&name), MAX_OUTPUT)?;
                twins.push((output.clone(), text::normalize(&bytes)?.to_vec(), folder.join(&name)));
                files.push((Path::new("samples").join(name), bytes));
            }
            files.push((Path::new("samples").join(name), input.clone()));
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
