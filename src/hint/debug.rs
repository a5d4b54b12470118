//! A folder with all that a debugger needs to run the program on one input.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::variant::Variant;
use super::workshop::Workshop;
use crate::check::result::Finding;
use crate::check::{Checker, Way};
use crate::language::recipe::{Aim, Debugging, quoted};
use crate::submission::{Program, Site};

/// It tells a folder of ours, which may be replaced, from any other.
const SIGN: &str = "command.txt";

/// Fills `folder`, and returns the command that starts the debugger. `submission` is the folder
/// of the student's own files, which the debugger shows.
pub fn prepare(
    (checker, site): (&Checker, &Site),
    (program, way): (&Program, &Way),
    finding: &Finding,
    submission: &Path,
    folder: &Path,
) -> Result<String> {
    let shop = Workshop::new((checker, site), program, way, Duration::ZERO)?
        .context("`debug` needs sources that the checker builds itself, not a ready program")?;
    let copy = Variant::build(&shop, Aim::Debug, &[])?;
    ensure!(copy.is_built, "the program does not build with symbols:\n{}", copy.log);
    ensure!(
        folder.join(SIGN).exists() || !fs::read_dir(folder).is_ok_and(|mut it| it.next().is_some()),
        "{} holds other files; name an empty folder with --out",
        folder.display()
    );
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let (case, input) = (checker.case_of(finding)?, folder.join("input.txt"));
    fs::write(&input, &case.input)?;
    fs::write(folder.join("expected.txt"), &case.expected)?;
    let (arguments, reads_stdin) = way.arguments(&input, &folder.join("output.txt"));
    let stdin = if reads_stdin { &input } else { Path::new("/dev/null") };
    let stop = finding.locations.first().map(|at| (&*at.file, at.line));
    let debugging =
        Debugging { copy: copy.as_copy(&shop), folder, submission, stdin, arguments, stop };
    let command = quoted(&shop.recipe.maker.debugger(&debugging)?)?;
    fs::write(folder.join(SIGN), format!("{command}\n"))?;
    Ok(command)
}
