//! The scripts that a teacher gives as examples.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::calls::{Interface, script};
use crate::compare::{Compare, Comparison};
use crate::custom::reference::Reference;
use crate::folder::Files;
use crate::submission::Start;
use crate::suite::{pairing, stored};
use crate::text::{self, MAX_OUTPUT, pattern};

/// A doctest may do more than a script can.
pub fn usable_lines(script: &str, interface: &Interface) -> String {
    let add = |kept: String, line: &str| {
        let line = pattern!(r"^print\((.*\))\)$").replace(line, "$1");
        Some(format!("{kept}{line}\n"))
            .filter(|it| interface.calls(it.as_bytes()).is_ok())
            .unwrap_or(kept)
    };
    script.lines().take(200).fold(String::new(), add)
}

/// The scripts, and their files with any answers as the new folder gets them. They lose the calls
/// of functions that are not `passable`.
pub fn read_samples(
    path: &Path,
    [all, passable]: [&Interface; 2],
    reference: &Reference,
) -> Result<(Vec<String>, Files)> {
    let (folder, pairs) = match path.is_file() {
        true => (
            path.parent().unwrap_or(path),
            vec![(path.file_name().unwrap_or_default().into(), Vec::new())],
        ),
        false => (path, pairing::pair(&stored::list(path)?).cases),
    };
    ensure!(!pairs.is_empty(), "{} holds no scripts, such as 1.in", path.display());
    let (mut scripts, mut files) = (Vec::new(), Files::new());
    for (name, mut answers) in pairs {
        let (file, comparison) =
            (folder.join(&name), Comparison::new(Compare::Lines, 1).of_calls(true));
        let mut script = stored::read_input(&file)?;
        let text = String::from_utf8_lossy(&script).into_owned();
        let has = |interface: &Interface, name: &str| {
            interface.functions.iter().any(|it| it.name == name)
        };
        let statements = script::parse(&text).with_context(|| file.display().to_string())?;
        if statements.iter().any(|it| has(all, &it.name) && !has(passable, &it.name)) {
            (script, answers) = (usable_lines(&text, passable).into(), Vec::new());
        }
        if passable.calls(&script).with_context(|| file.display().to_string())?.is_empty() {
            continue;
        }
        let reply = reference
            .run(&script, Start::Warm, 10.0)
            .with_context(|| format!("on the sample {}", file.display()))?;
        for name in answers {
            let (file, bytes) =
                (folder.join(&name), text::read_file(&folder.join(&name), MAX_OUTPUT)?);
            let stored = text::normalize(&bytes)?;
            ensure!(
                comparison
                    .stored_agrees(&reply.output, &stored)
                    .with_context(|| file.display().to_string())?,
                "{} disagrees with the reference: {}. Mend one of them",
                file.display(),
                stored::first_difference(&reply.output, &stored)
            );
            files.push((Path::new("samples").join(name), bytes));
        }
        scripts.push(String::from_utf8_lossy(&script).into());
        files.push((
            Path::new("samples").join(if path.is_file() {
                name.with_extension("in")
            } else {
                name
            }),
            script,
        ));
    }
    Ok((scripts, files))
}
