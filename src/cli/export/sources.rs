//! `export sources`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::class::intake::Class;
use crate::class::sources;
use crate::class::store::Store;
use crate::cli::terminal::{self, Terminal};
use crate::text::count;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tritree-check export sources results --out sources")]
pub struct Flags {
    /// The folder that `grade` wrote
    dir: PathBuf,
    /// A new or empty folder
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
    /// The download that was graded, for a folder that has not kept the sources
    #[arg(long, value_name = "DOWNLOAD")]
    class: Option<PathBuf>,
}

pub fn run(Flags { dir, out, class }: Flags) -> Result<()> {
    let store = Store::open(&dir)?;
    // Files of an earlier attempt would count as the student's too.
    ensure!(
        !out.exists() || out.read_dir().is_ok_and(|mut entries| entries.next().is_none()),
        "{} is in the way; name a new or empty folder",
        out.display()
    );
    let students = match class {
        None => sources::export_kept(&store, &out, &Terminal)?,
        Some(download) => {
            let workspace = terminal::workspace()?;
            let class = Class::open(&download, workspace.path(), &[dir, out.clone()])?;
            sources::export_downloaded(&class, &workspace, &out, &Terminal)?
        }
    };
    terminal::print_styled(&format!(
        "Wrote the sources of {} to {}.\n",
        count(students, "student"),
        out.display()
    ))
}
