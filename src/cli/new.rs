//! `new`: a folder for a teacher's own assignment.

use std::path::PathBuf;

use anyhow::Result;

use super::session::Session;
use super::terminal;
use crate::custom::definition;
use crate::settings::{Jobs, Settings};
use crate::start;
use crate::start::copies;
use crate::text::printable;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tritree-check new largest --reference solution.py --samples samples
  tritree-check new deque --reference ArrayDeque.java
  tritree-check new this-year --from tritree")]
pub struct Flags {
    /// The folder to write
    dir: PathBuf,
    /// Your solution: a program, or functions or a class; a source file or a folder of sources
    #[arg(long, value_name = "FILE", required_unless_present = "from")]
    reference: Option<PathBuf>,
    /// A few inputs or scripts of calls, with or without their answers, to guess from
    #[arg(long, value_name = "FOLDER", requires = "reference")]
    samples: Option<PathBuf>,
    /// Ask for the solution's functions and classes, even if it has an entry point
    #[arg(long, requires = "reference")]
    calls: bool,
    /// Headers, libraries, data or a driver that every submission gets
    #[arg(long, value_name = "FOLDER", requires = "reference")]
    provided: Option<PathBuf>,
    /// Copy tritree, plates or nary, to change it
    #[arg(long, value_name = "NAME", conflicts_with_all = ["reference", "samples"])]
    from: Option<String>,
    #[command(flatten)]
    jobs: Jobs,
}

pub fn run(flags: Flags) -> Result<()> {
    let mut text = String::new();
    if let Some(reference) = &flags.reference {
        let mut settings = Settings::default();
        settings.running.jobs = flags.jobs;
        let session = Session::new(settings)?;
        let (samples, provided) = (flags.samples.as_deref(), flags.provided.as_deref());
        let given = start::Given { reference, samples, provided, calls: flags.calls };
        let started =
            start::write_assignment(&flags.dir, &given, session.workspace()?, session.jobs())?;
        started.remarks.iter().for_each(|remark| terminal::warn(remark));
        let has_guessed = !started.guesses.is_empty();
        text.extend(has_guessed.then_some("Guessed this input:\n"));
        for guess in started.guesses {
            let value = guess
                .value
                .as_str()
                .map_or(start::one_line(&guess.value), |it| format!("\"{it}\""));
            text += &format!(
                "  {}\n",
                printable(&format!("{} = {value}  # {}", guess.name, guess.reason))
            );
        }
        text.extend(has_guessed.then_some("Hold the ranges against your statement. "));
    } else {
        copies::write(&flags.dir, &flags.from.unwrap_or_default())?;
    }
    let folder = printable(&flags.dir.to_string_lossy());
    terminal::print_styled(&format!(
        "{text}Wrote {folder}/{}.\nNext: tritree-check audit --assignment {folder}\n",
        definition::FILE
    ))
}
