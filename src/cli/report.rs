//! `report`: from a folder's stored results to its pages and gradebooks.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::terminal::Terminal;
use crate::class::gradebook::Export;
use crate::class::grades::{GRADES_FILE, Row};
use crate::class::grading::Grading;
use crate::class::lock::Lock;
use crate::class::merge;
use crate::class::publish::{Publisher, require_all_graded};
use crate::class::store::Store;
use crate::report::html::ClassPages;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tritree-check report results
  tritree-check report results --gradebook export.csv --column 'Homework 3'
  tritree-check report merged shard-1 shard-2 shard-3")]
pub struct Flags {
    /// The folder that `grade` wrote
    dir: PathBuf,
    /// Other shards' folders, whose results are copied into DIR first
    more: Vec<PathBuf>,
    /// Show which marks would change, and write nothing
    #[arg(long, conflicts_with = "more")]
    dry_run: bool,
    #[command(flatten)]
    publishing: Publishing,
}

#[derive(clap::Args)]
pub struct Publishing {
    /// Fill the scores into a copy of this export of your gradebook, now and in later runs
    #[arg(long, value_name = "EXPORT.csv", requires = "column")]
    gradebook: Option<PathBuf>,
    /// The gradebook's column for this assignment
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
    /// The column's full marks, if the gradebook does not say
    #[arg(long, value_name = "N", requires = "gradebook", value_parser = super::flags::points)]
    points: Option<f64>,
    #[command(flatten)]
    pub revealing: Revealing,
}

#[derive(clap::Args)]
pub struct Revealing {
    /// Show students those of your own cases that could not be shrunk, in this run only
    #[arg(long)]
    pub reveal_corpus: bool,
}

impl Publishing {
    /// The gradebook that the flags name, or else the remembered one. It is tried at once, since a
    /// misspelled column should not cost a whole grading run.
    pub fn export(
        &self,
        folder: Option<&Path>,
        remembered: Option<Export>,
    ) -> Result<Option<Export>> {
        let Some((file, column)) = self.gradebook.clone().zip(self.column.clone()) else {
            remembered
                .iter()
                .filter(|export| export.file.exists())
                .try_for_each(Export::validate)?;
            return Ok(remembered);
        };
        let grades = folder.and_then(|folder| folder.join(GRADES_FILE).canonicalize().ok());
        ensure!(
            grades.is_none() || grades != file.canonicalize().ok(),
            "{} would be overwritten by the grades; give the export another name",
            file.display()
        );
        let same_column = remembered.filter(|export| export.column == column);
        let points = self.points.or(same_column.and_then(|export| export.points));
        let export = Export { file, column, points };
        export.validate().map(|()| Some(export))
    }
}

/// A folder that `grade` wrote, with no other run in it.
pub struct Results<'a> {
    pub folder: &'a Path,
    pub store: Store,
    pub grading: Grading,
    _lock: Option<Lock>,
}

impl<'a> Results<'a> {
    pub fn open(folder: &'a Path) -> Result<Self> {
        Store::open(folder)?;
        Self::with(folder, Some(Lock::alone(folder)?))
    }

    /// Only a run that writes nothing may come without a lock.
    pub fn with(folder: &'a Path, lock: Option<Lock>) -> Result<Self> {
        let (store, grading) = (Store::open(folder)?, Grading::read(folder)?.unwrap_or_default());
        Ok(Self { folder, store, grading, _lock: lock })
    }

    pub fn publisher(&self) -> Publisher<'_> {
        Publisher {
            folder: self.folder,
            store: &self.store,
            grading: &self.grading,
            voice: &Terminal,
        }
    }

    pub fn publish(&self, revealing: &Revealing) -> Result<Vec<Row>> {
        self.publisher().publish(&mut ClassPages::new(revealing.reveal_corpus))
    }
}

pub fn run(Flags { dir, more, dry_run, publishing }: Flags) -> Result<()> {
    let export =
        publishing.export(Some(&dir), Grading::read(&dir)?.and_then(|then| then.gradebook))?;
    if dry_run {
        return Results::with(&dir, None)?.publisher().preview();
    }
    let mut results = if more.is_empty() {
        Results::open(&dir)?
    } else {
        merge::validate(&dir, &more)?;
        let lock = Lock::alone(&dir)?;
        merge::merge(&dir, &more, &Terminal)?;
        Results::with(&dir, Some(lock))?
    };
    if results.grading.gradebook != export {
        results.grading.gradebook = export;
        results.grading.write(&dir)?;
    }
    super::grade::warn_of_edited_config(&results.grading);
    require_all_graded(&results.publish(&publishing.revealing)?)
}
