//! A folder with all that a debugger needs to run the program on one input.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::variant::{Flavour, Variant};
use super::workshop::Workshop;
use crate::check::result::Finding;
use crate::check::{Checker, Way};
use crate::submission::sources::Language;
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
    let copy = Variant::build(&shop, Flavour::Debug, &[])?;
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
    let stop = finding.locations.first();
    let (argv, mut words) = (&copy.launch().argv, Vec::<OsString>::new());
    match shop.code.language {
        Language::Python => {
            let starter = folder.join("start_pdb.py");
            fs::write(&starter, super::probe::PDB_STARTER)?;
            let stop =
                stop.map(|at| format!("{}:{}", submission.join(&at.file).display(), at.line));
            words.extend([
                "python3".into(),
                starter.into(),
                stdin.into(),
                stop.unwrap_or_default().into(),
            ]);
            words.push(submission.join(&shop.recipe.sources[0]).into());
            words.extend(arguments);
        }
        Language::Java => {
            let [.., class_path, main] = &argv[..] else { anyhow::bail!("no class to start") };
            let mut places = Vec::new();
            for (index, place) in std::env::split_paths(class_path).enumerate() {
                let suffix = if place.is_file() { ".jar" } else { "" };
                places.push(folder.join(format!("classes-{index}{suffix}")));
                copy_tree(&place, &places[index])?;
            }
            // The compiler's copies are filed under their packages, as jdb wants them.
            for file in &shop.code.files {
                let filed = PathBuf::from_iter(file.compiled.components().skip(3));
                copy_tree(&copy.root.join(&file.compiled), &folder.join("sources").join(filed))?;
            }
            words.extend(["jdb".into(), "-sourcepath".into(), folder.join("sources").into()]);
            words.extend(["-classpath".into(), std::env::join_paths(places)?]);
            words.extend(["tritreehints.Start".into(), stdin.into(), main.clone()]);
            words.extend(arguments);
        }
        _ => {
            let executable = folder.join("program");
            fs::copy(&argv[0], &executable)?;
            words.extend(["gdb".into(), "-q".into(), "-d".into(), submission.into()]);
            for at in stop.into_iter().filter(|at| !at.file.contains(['\'', '\n'])) {
                words.extend(["-ex".into(), format!("break '{}':{}", at.file, at.line).into()]);
            }
            let run = format!("run {} < {}", joined(&arguments)?, joined(&[stdin.into()])?);
            words.extend(["-ex".into(), run.replace("run  <", "run <").into(), executable.into()]);
        }
    }
    let command = joined(&words)?;
    fs::write(folder.join(SIGN), format!("{command}\n"))?;
    Ok(command)
}

fn joined(words: &[OsString]) -> Result<String> {
    let words = Vec::from_iter(words.iter().map(|word| word.to_string_lossy()));
    Ok(shlex::try_join(words.iter().map(|word| &**word))?)
}

/// `from` may be a single file.
fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    for entry in walkdir::WalkDir::new(from) {
        let entry = entry?;
        let copy = PathBuf::from_iter(to.join(entry.path().strip_prefix(from)?).components());
        if entry.file_type().is_file() {
            fs::create_dir_all(copy.parent().unwrap_or(to))?;
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}
