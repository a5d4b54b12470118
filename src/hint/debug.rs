//! A folder with all that a debugger needs to run the program on one input.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::hinter::Hinter;
use super::variant::Variant;
use crate::bundle::Bundle;
use crate::check::{Checked, Checker};
use crate::folder::write_file;
use crate::harness::Invocation;
use crate::harness::dialogue::Hearing;
use crate::language::recipe::{Aim, Debugging, quoted};
use crate::result::Finding;
use crate::sandbox::FileNames;
use crate::submission::{Program, Site};

/// It tells a folder of ours, which may be replaced, from any other.
const SIGN: &str = "command.txt";

/// Fills `folder`, and returns the command that starts the debugger. `submission` is the folder
/// of the student's own files, which the debugger shows.
pub fn prepare(
    (checker, site): (&Checker, &Site),
    (program, checked): (&Program, &Checked),
    finding: &Finding,
    submission: &Path,
    folder: &Path,
) -> Result<String> {
    let hinter = Hinter::new((checker, site), program, checked)?
        .context("`debug` needs sources that the checker builds itself, not a ready program")?;
    let copy = Variant::build(&hinter, Aim::Debug, &[])?;
    ensure!(copy.is_built, "the program does not build with symbols:\n{}", copy.log);
    ensure!(
        folder.join(SIGN).exists() || !fs::read_dir(folder).is_ok_and(|mut it| it.next().is_some()),
        "{} holds other files; name an empty folder with --out",
        folder.display()
    );
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let case = checker.case_of(finding)?;
    let Invocation { data, outputs, .. } = checked.invocation(&case, &|name| name.into());
    // The program then has to start among its files.
    let home = (!data.is_empty() || !outputs.is_empty()).then(|| folder.join("files"));
    let whole =
        |path: &Path| if home.is_some() { std::path::absolute(path) } else { Ok(path.into()) };
    let (folder, submission) = (&whole(folder)?, &whole(submission)?);
    let (input, answer) = (folder.join("input.txt"), Bundle::read(&case.expected));
    fs::write(&input, Bundle::read(&case.input).stream)?;
    fs::write(folder.join("expected.txt"), &answer.stream)?;
    for (inner, files) in [("files", &data), ("expected", &answer.files)] {
        let _ = fs::remove_dir_all(folder.join(inner));
        files
            .iter()
            .try_for_each(|(name, bytes)| write_file(&folder.join(inner).join(name), bytes))?;
    }
    home.iter().try_for_each(fs::create_dir_all)?;
    let locate = |name: &str| match name == FileNames::default().input {
        true => input.clone().into(),
        false => folder.join("output.txt").into(),
    };
    let Invocation { argv, arguments, input_in_file, .. } = checked.invocation(&case, &locate);
    let arguments = [argv, arguments.unwrap_or_default()].concat();
    // The interactor's side of a dialogue is played back.
    let run =
        finding.dialogue.as_ref().map(|_| hinter.run_fresh(&hinter.original, &case)).transpose()?;
    let told = run
        .and_then(|it| Hearing::read(&it.output))
        .map(|it| (folder.join("replies.txt"), it.told));
    let encoded =
        told.or(checked.debugger_input(&case).map(|bytes| (folder.join("input.encoded"), bytes)));
    encoded.iter().try_for_each(|(file, bytes)| fs::write(file, bytes))?;
    let stdin = if input_in_file {
        Path::new("/dev/null")
    } else {
        encoded.as_ref().map_or(&input, |it| &it.0)
    };
    let stop = finding.locations.first().map(|at| (&*at.file, at.line));
    let debugging =
        Debugging { copy: copy.as_copy(&hinter), folder, submission, stdin, arguments, stop };
    let command = quoted(&hinter.recipe.maker.debugger(&debugging)?)?;
    let command = match home {
        Some(home) => {
            format!("({} && {command})", quoted(&["cd".into(), std::path::absolute(home)?.into()])?)
        }
        None => command,
    };
    fs::write(folder.join(SIGN), format!("{command}\n"))?;
    Ok(command)
}
