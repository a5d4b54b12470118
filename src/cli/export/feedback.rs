//! `export feedback`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::class::grades::Row;
use crate::class::intake::Class;
use crate::class::register::{Register, Silent};
use crate::class::returning::{self, Form};
use crate::class::store::write_atomically;
use crate::cli::report::{Results, Revealing};
use crate::cli::terminal;
use crate::report::html::handout;
use crate::text::count;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tritree-check export feedback results --out feedback.zip")]
pub struct Flags {
    /// The folder that `grade` wrote
    dir: PathBuf,
    /// The zip to write
    #[arg(long, value_name = "ZIP")]
    out: PathBuf,
    /// The download that was graded, for a folder that has not recorded its names
    #[arg(long, value_name = "DOWNLOAD")]
    class: Option<PathBuf>,
    #[command(flatten)]
    revealing: Revealing,
}

pub fn run(Flags { dir, out, class, revealing }: Flags) -> Result<()> {
    let results = Results::open(&dir)?;
    let mut downloads = class.iter().chain(&results.grading.class);
    ensure!(
        !downloads.any(|download| download
            .canonicalize()
            .is_ok_and(|path| out.canonicalize().ok() == Some(path))),
        "{} holds the submissions, and would be destroyed; name another zip",
        out.display()
    );
    // Students get no mark that the history and grades.csv lack.
    let mut rows = match Register::read(&dir, &results.store, &results.grading, &Silent)? {
        register if register.history.is_saved() => results.publisher().announced("changed")?.rows,
        _ => results.publish(&revealing)?,
    };
    let source = match class {
        Some(download) => {
            let class =
                Class::open(&download, terminal::workspace()?.path(), std::slice::from_ref(&dir))?;
            returning::take_addresses(&mut rows, &class);
            class.source
        }
        None => results
            .grading
            .source
            .or_else(|| returning::source_without_addresses(&rows))
            .with_context(|| {
                format!(
                    "{} has not recorded the site's names; give the download as --class",
                    dir.display()
                )
            })?,
    };
    let render = |row: &Row, form: Form| {
        let report = results.store.report_of(&row.student)?;
        Ok(handout(&report, &row.mark, form, revealing.reveal_corpus))
    };
    let parcel = returning::pack(source, &rows, &render)?;
    for (key, reason) in &parcel.unreached {
        terminal::warn(&format!(
            "{key} cannot be reached this way: {reason}. The page is feedback/{key}.html"
        ));
    }
    write_atomically(&out, &parcel.zip)?;
    terminal::print_styled(&format!(
        "Wrote {} for {}. {}\n",
        out.display(),
        count(parcel.reached, "student"),
        returning::destination(source)
    ))
}
