//! `grade`: a whole class.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::report::Publishing;
use super::session::{self, Session};
use super::terminal::{self, Terminal};
use crate::class::doubt;
use crate::class::grader::{self, Grader};
use crate::class::grades::{GRADES_FILE, Row};
use crate::class::grading::{GRADING_FILE, Grading};
use crate::class::history::HISTORY_FILE;
use crate::class::intake::{Class, Entry, Staged};
use crate::class::publish::{OVERVIEW_FILE, Publisher, require_all_graded};
use crate::class::register;
use crate::class::remembered::{self, Remembered};
use crate::class::store::Store;
use crate::report::html::ClassPages;
use crate::settings::{Seed, Settings};
use crate::submission::{self, Site};
use crate::text::{count, printable};

#[derive(clap::Args)]
#[command(after_help = "The results folder remembers the download and the settings.

Examples:
  tritree-check grade submissions.zip --out results --config course.toml
  tritree-check grade results                                after an interruption or a resubmission
  tritree-check grade results --config new.toml --dry-run    whose marks would change
  tritree-check grade class/ --out results --gradebook export.csv --column 'Homework 3'")]
pub struct Flags {
    /// A folder with an entry for each student, a course site's download, or a results folder to bring up to date
    #[arg(required_unless_present = "out")]
    class: Option<PathBuf>,
    /// The folder for the results, the pages and the gradebook
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Show who was found, what would be built and which marks would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Start from the defaults, not from what the results folder remembers; its seed stays
    #[arg(long)]
    forget_settings: bool,
    /// Grade only the K-th of N parts of the class, counting from 1; needs --seed
    #[arg(long, value_name = "K/N", value_parser = shard, conflicts_with = "gradebook")]
    shard: Option<(usize, usize)>,
    #[command(flatten)]
    publishing: Publishing,
    #[command(flatten)]
    settings: Settings,
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text
        .split_once('/')
        .and_then(|(part, parts)| Some((part.parse().ok()?, parts.parse().ok()?)));
    numbers
        .filter(|(part, parts)| (1..=*parts).contains(part))
        .ok_or("write K/N with K from 1 to N, such as 2/4")
}

pub fn run(flags: Flags) -> Result<()> {
    let (download, out) = places(&flags)?;
    let earlier = out.map(Grading::read).transpose()?.flatten();
    let (mut grading, settings) = recall(&flags, out, earlier.clone())?;
    let session = Session::with(settings)?;
    grading.seed = match (session.flags.generating.seed, &earlier) {
        (Some(Seed::Fixed(seed)), _) => seed,
        // `random` too keeps a stored seed: the same command has to resume.
        (_, Some(earlier)) => earlier.seed,
        _ if flags.shard.is_some() && !flags.dry_run => {
            bail!("--shard needs --seed N, so that every shard has the same cases")
        }
        _ => Seed::Random.number(),
    };
    grading.gradebook = flags.publishing.export(out, grading.gradebook.take())?;
    let hint =
        |error: anyhow::Error| match out.filter(|_| earlier.is_some() && !flags.forget_settings) {
            Some(out) => error.context(format!(
                "with the settings that {} remembers, which --forget-settings drops",
                out.display()
            )),
            None => error,
        };
    let loaded = session.load().map_err(hint)?;
    session::refuse_guess(&session.flags, &*loaded.assignment)?;
    let download = download.map(Path::to_owned).or(grading.class.clone());
    let download = download.context("name the folder or download with the submissions")?;

    let gradebook = grading.gradebook.as_ref().map(|export| export.file.clone());
    let mut not_submissions: Vec<PathBuf> =
        out.map(Path::to_owned).into_iter().chain(gradebook).collect();
    let private: Vec<&Path> =
        not_submissions.iter().chain([&download]).map(PathBuf::as_path).collect();
    let secrets = session.secrets(&loaded, &private, None);
    not_submissions.extend(session.own_files().map(Path::to_owned));
    let staging = session.workspace()?.folder("class-")?;
    let class = Class::open(&download, staging.path(), &not_submissions)?;
    class.warnings.iter().for_each(|warning| terminal::warn(warning));
    ensure!(!class.entries.is_empty(), "{} holds no submissions", download.display());
    grading.enrol(&download, &class);
    let (part, parts) = flags.shard.unwrap_or((1, 1));
    let entries: Vec<&Entry> = class.entries.iter().skip(part - 1).step_by(parts).collect();
    if flags.dry_run {
        terminal::print_styled(&plan(&session, &class, &entries)?)?;
    }
    let has_results = |out: &&Path| {
        Store::open(out).and_then(|store| store.keys()).is_ok_and(|keys| !keys.is_empty())
    };
    let Some(out) = out.filter(|out| !flags.dry_run || has_results(out)) else { return Ok(()) };

    refuse_foreign_folder(out, &download)?;
    register::validate_adjustments(
        out,
        class.entries.iter().map(|entry| &entry.student),
        &grading,
    )?;
    let suite = session::suite(&session.flags, &*loaded.assignment, grading.seed, session.jobs())
        .map_err(hint)?;
    suite.warnings.iter().for_each(|warning| terminal::warn(warning));
    let checker = session.checker(&*loaded.assignment, &suite)?;
    let settings_hash = grader::settings_hash(&checker, &session.flags.running)?;
    // A run that resumes another has that one's reasons.
    if let Some(resumed) =
        earlier.as_ref().filter(|then| then.settings_hash.as_ref() == Some(&settings_hash))
    {
        grading.changed.clone_from(&resumed.changed);
    }
    grading.settings_hash = Some(settings_hash.clone());
    super::check::warn_of_gaps(&grader::require_confinement(&session.site(&[], &|_| false)?)?);

    let drafts = session.workspace()?.folder("draft-")?;
    let (store, _lock) = match flags.dry_run {
        true => (Store::open(out)?.draft(drafts.path())?, None),
        false => {
            let lock = grading.begin(out, earlier.as_ref(), flags.shard.is_some())?;
            (Store::create(out)?, Some(lock))
        }
    };
    // The folder may only now have come to be.
    let secrets = [secrets, vec![out.canonicalize()?]].concat();
    let site = Site { many_submissions: entries.len() > 3, ..session.site(&secrets, &|_| false)? };
    terminal::note(&format!(
        "{}: {}, {} each{}",
        class.source.name(),
        count(entries.len(), "student"),
        count(suite.cases.len(), "case"),
        if session.flags.stored.is_given() {
            String::new()
        } else {
            format!(", seed {}", grading.seed)
        }
    ));
    let grader = Grader {
        checker,
        site: &site,
        store: &store,
        running: &session.flags.running,
        settings_hash: &settings_hash,
        unless_interrupted: terminal::unless_interrupted,
    };
    let bar = terminal::progress(entries.len(), "students");
    let anew = grader.grade(&entries, &|| bar.inc(1))?;
    drop(bar);
    checker.assignment.confirm(&[])?;
    if flags.shard.is_none() {
        grading.doubt = doubt::warning(&checker, &store, &grading.students);
        grading.doubt.iter().for_each(|warning| terminal::warn(warning));
        if !flags.dry_run {
            grading.write(out)?;
        }
    }
    let verb = if flags.dry_run { "Tried" } else { "Graded" };
    terminal::note(&format!("{verb} {anew}; {} up to date.", entries.len() - anew));
    if flags.shard.is_some() {
        terminal::note(
            "When all shards are done, `tritree-check report` writes the pages and the gradebook.",
        );
        let row =
            |entry: &&Entry| Ok(Row::new(&entry.student.key, &store.report_of(&entry.student)?));
        return require_all_graded(&entries.iter().map(row).collect::<Result<Vec<_>>>()?);
    }
    grader.mark_absent_again(&grading.students)?;
    let publisher = Publisher { folder: out, store: &store, grading: &grading, voice: &Terminal };
    if flags.dry_run {
        return publisher.preview();
    }
    require_all_graded(
        &publisher.publish(&mut ClassPages::new(flags.publishing.revealing.reveal_corpus))?,
    )
}

/// The download and the results folder, as far as the flags name them.
fn places(flags: &Flags) -> Result<(Option<&Path>, Option<&Path>)> {
    match (flags.class.as_deref(), flags.out.as_deref()) {
        (Some(results), None)
            if results.join(GRADING_FILE).is_file() && Store::open(results).is_ok() =>
        {
            Ok((None, Some(results)))
        }
        (_, None) if !flags.dry_run => bail!("give --out DIR, the folder for the results"),
        places => Ok(places),
    }
}

/// Lays the flags over what the folder remembers, and says what that changes.
fn recall(
    flags: &Flags,
    out: Option<&Path>,
    earlier: Option<Grading>,
) -> Result<(Grading, Settings)> {
    let was_graded = earlier.is_some();
    let mut grading = earlier.unwrap_or_default();
    let unrecorded = out.filter(|_| was_graded && grading.settings.is_none());
    let example = unrecorded.map(remembered::telling_result).transpose()?.flatten();
    let then =
        grading.settings.take().or(example.as_ref().map(Remembered::shown_by)).unwrap_or_default();
    let mut now = if flags.forget_settings { Remembered::default() } else { then.clone() };
    let settings = now.update(flags.settings.clone())?;
    let changed = then.keys_changed_by(&settings);
    if let Some((out, example)) = unrecorded.zip(example) {
        ensure!(
            settings.topic.assignment.is_some() || flags.forget_settings,
            "{} holds results for `{}`, and has not recorded its file; give --assignment and the other settings once more",
            out.display(),
            example.assignment
        );
        terminal::warn(&format!(
            "{} was graded by an earlier version, which recorded no settings. Everyone is graded again, so \
             scores may change; the earlier ones go to {HISTORY_FILE}. The results show the assignment, \
             `compare` and the weights; give any other setting once more",
            out.display()
        ));
    } else if was_graded && !changed.is_empty() {
        terminal::note(&format!("Settings that differ from the last run: {}.", changed.join(", ")));
    }
    grading.changed = changed;
    grading.settings = Some(now);
    grading.gradebook.take_if(|_| flags.forget_settings);
    warn_of_edited_config(&grading);
    Ok((grading, settings))
}

pub fn warn_of_edited_config(grading: &Grading) {
    if let Some(file) = grading.settings.as_ref().and_then(Remembered::edited_config) {
        terminal::warn(&format!(
            "{} has changed, but the remembered settings apply until you give it to `grade --config` again",
            file.display()
        ));
    }
}

fn refuse_foreign_folder(out: &Path, download: &Path) -> Result<()> {
    ensure!(
        out.canonicalize().ok() != download.canonicalize().ok(),
        "the results would be taken for submissions; give --out a folder of its own"
    );
    let ours = [OVERVIEW_FILE, GRADES_FILE].map(|name| out.join(name));
    if let Some(foreign) = ours.iter().find(|path| path.exists() && Store::open(out).is_err()) {
        bail!(
            "{} is in the way, and is no result of ours; choose another --out",
            foreign.display()
        );
    }
    Ok(())
}

/// Who was found, and what would be built.
fn plan(session: &Session, class: &Class, entries: &[&Entry]) -> Result<String> {
    let mut text = format!("{}: {}\n", class.source.name(), count(entries.len(), "student"));
    for entry in entries {
        let (student, folder) = (&entry.student, session.workspace()?.folder("student-")?);
        let (plan, notes) = match entry.stage(folder.path())? {
            Staged::Unusable { reason } => (reason, Vec::new()),
            Staged::Ready { notes, .. } => {
                let plan = match &session.flags.running.build {
                    Some(command) => format!("built by `{command}`"),
                    None => submission::preview(folder.path(), session.workspace()?)?,
                };
                (plan, notes)
            }
        };
        let name = if student.name == student.key {
            String::new()
        } else {
            format!(" ({})", student.name)
        };
        text += &printable(&format!(
            "  {}{name}{}: {plan}",
            student.key,
            if student.late { ", late" } else { "" }
        ));
        text.extend(
            student.notes.iter().chain(&notes).map(|note| format!("\n      {}", printable(note))),
        );
        text.push('\n');
    }
    text.extend(
        class
            .ignored
            .iter()
            .map(|entry| format!("  ignored {}: {}\n", printable(&entry.name), entry.reason)),
    );
    Ok(text)
}
