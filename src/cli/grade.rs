//! `grade`: a whole class.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use sha2::{Digest, Sha256};

use super::flags::{Marking, Seed};
use super::publish::{self, Publishing};
use super::session::{self, Session};
use super::terminal;
use crate::check::Checker;
use crate::check::result::{Report, Student, Verdict};
use crate::class::grading::Grading;
use crate::class::intake::{Class, Entry, Staged};
use crate::class::store::Store;
use crate::parallel;
use crate::sandbox::{Policy, Purpose, Runner};
use crate::submission::{self, MissingMain, Prepared, Request, Site};
use crate::suite::hex_digest;
use crate::text::{count, printable};

#[derive(clap::Args)]
#[command(after_help = "After an interruption or a resubmission, run the same command again.

Examples:
  tritree-check grade submissions.zip --out results
  tritree-check grade submissions.zip --dry-run
  tritree-check grade class/ --out results --gradebook export.csv --column 'Homework 3'")]
pub struct Flags {
    /// A folder with an entry for each student, or a course site's download
    class: PathBuf,
    /// The folder for the results, the pages and the gradebook
    #[arg(long, value_name = "DIR", required_unless_present = "dry_run")]
    out: Option<PathBuf>,
    /// Show who was found and what would be built, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Grade only the K-th of N parts of the class, counting from 1; needs --seed
    #[arg(long, value_name = "K/N", value_parser = shard, conflicts_with = "gradebook")]
    shard: Option<(usize, usize)>,
    #[command(flatten)]
    publishing: Publishing,
    #[command(flatten)]
    marking: Marking,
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
    let session = Session::new(flags.marking)?;
    let given_seed = session.flags.generating.seed;
    ensure!(
        flags.shard.is_none() || flags.dry_run || matches!(given_seed, Some(Seed::Fixed(_))),
        "--shard needs --seed N, so that every shard has the same cases"
    );
    flags.publishing.validate(flags.out.as_deref())?;
    let loaded = session.load()?;
    let staging = session.workspace()?.folder("class-")?;
    let skipped = [
        &flags.out,
        &session.flags.stored.corpus,
        &session.flags.topic.config,
        &flags.publishing.gradebook,
    ];
    let class = Class::open(
        &flags.class,
        staging.path(),
        &skipped.into_iter().flatten().cloned().collect::<Vec<_>>(),
    )?;
    class.warnings.iter().for_each(|warning| terminal::warn(warning));
    ensure!(!class.entries.is_empty(), "{} holds no submissions", flags.class.display());
    let (part, parts) = flags.shard.unwrap_or((1, 1));
    let entries: Vec<&Entry> = class.entries.iter().skip(part - 1).step_by(parts).collect();
    let Some(out) = flags.out.as_deref().filter(|_| !flags.dry_run) else {
        return dry_run(&session, &class, &entries);
    };

    ensure!(
        out.canonicalize().ok() != flags.class.canonicalize().ok(),
        "the results would be taken for submissions; give --out a folder of its own"
    );
    let earlier = Grading::read(out)?;
    if let Some(foreign) = ["index.html", "grades.csv"]
        .iter()
        .map(|name| out.join(name))
        .find(|path| path.exists() && !out.join("results").exists())
    {
        bail!(
            "{} is in the way, and is no result of ours; choose another --out",
            foreign.display()
        );
    }
    // `random` too keeps a stored seed: the same command has to resume.
    let seed = match given_seed {
        Some(Seed::Fixed(seed)) => seed,
        _ => earlier.map_or_else(|| Seed::Random.number(), |grading| grading.seed),
    };
    let suite = session::suite(&session.flags, &*loaded.assignment, seed, session.jobs())?;
    suite.warnings.iter().for_each(|warning| terminal::warn(warning));
    let checker = session.checker(&*loaded.assignment, &suite)?;
    require_confinement(&session.site(&[], &|_| false)?)?;
    let store = Store::create(out)?;
    let ignored =
        class.ignored.iter().map(|entry| (entry.name.clone(), entry.reason.into())).collect();
    Grading::new(
        seed,
        class.entries.iter().map(|entry| entry.student.key.clone()).collect(),
        ignored,
    )
    .write(out)?;
    let private: Vec<&Path> =
        [&*flags.class, out].into_iter().chain(flags.publishing.gradebook.as_deref()).collect();
    let site = session.site(&session.secrets(&loaded, &private, None), &|_| false)?;
    let site = Site { many_submissions: entries.len() > 3, ..site };

    terminal::note(&format!(
        "{}: {}, {} each{}",
        class.source.name(),
        count(entries.len(), "student"),
        count(suite.cases.len(), "case"),
        if session.flags.stored.is_given() { String::new() } else { format!(", seed {seed}") }
    ));
    let grader = Grader {
        checker: Checker { jobs: (session.jobs() / entries.len().max(1)).max(1), ..checker },
        site: &site,
        store: &store,
        flags: &session.flags,
        settings: settings_hash(&checker, &session.flags),
    };
    let bar = terminal::progress(entries.len(), "students");
    let regraded = parallel::map_on_own_cores(&entries, session.jobs(), |entry| {
        grader.bring_up_to_date(entry).inspect(|_| bar.inc(1))
    });
    drop(bar);
    let regraded = regraded
        .into_iter()
        .collect::<Result<Vec<bool>>>()?
        .into_iter()
        .filter(|&again| again)
        .count();
    terminal::note(&format!("Graded {regraded}; {} up to date.", entries.len() - regraded));
    match flags.shard {
        None => publish::publish(out, &flags.publishing, Some(&grader.settings)),
        Some(_) => {
            terminal::note(
                "When all shards are done, `tritree-check report` writes the pages and the gradebook.",
            );
            let failed = |entry: &&&Entry| !matches!(store.read(&entry.student.key), Ok(Some(report)) if report.verdict != Verdict::CheckerError);
            publish::require_all_graded(
                &entries
                    .iter()
                    .filter(failed)
                    .map(|entry| entry.student.key.clone())
                    .collect::<Vec<_>>(),
            )
        }
    }
}

fn require_confinement(site: &Site) -> Result<()> {
    if site.access.is_some() {
        let policy = Policy { access: site.access.clone(), disk: 1 << 20, ..Policy::default() };
        let protection = Runner::start(site.workspace, &policy, Purpose::Cases)?.protection();
        ensure!(
            protection.confines_files(),
            "this system cannot confine file access (that needs Linux 5.13 with Landlock), so submissions could read \
             each other and your files; grade on another machine, or accept that with `--sandbox off`"
        );
        super::check::warn_of_gaps(&protection.unprotected());
    }
    Ok(())
}

/// Two parts: what bears on the runs, and the weights, which only bear on the sum.
fn settings_hash(checker: &Checker, flags: &Marking) -> String {
    let running = &flags.running;
    let runs = serde_json::json!([
        env!("CARGO_PKG_VERSION"),
        checker.assignment.name(),
        checker.assignment.readings().settings(),
        checker.suite.hash(),
        running.bearing_on_results().unwrap_or_default(),
    ]);
    let hash = |value: serde_json::Value| {
        hex_digest(Sha256::new_with_prefix(value.to_string()))[..16].to_owned()
    };
    format!(
        "{}-{}",
        hash(runs),
        hash(serde_json::json!([checker.scheme.key(), checker.scheme.table()]))
    )
}

struct Grader<'a> {
    checker: Checker<'a>,
    site: &'a Site<'a>,
    store: &'a Store,
    flags: &'a Marking,
    settings: String,
}

impl Grader<'_> {
    /// Returns whether the submission had to be graded anew. It fails only if the result cannot be stored.
    fn bring_up_to_date(&self, entry: &Entry) -> Result<bool> {
        let mut student = Student { settings_hash: self.settings.clone(), ..entry.student.clone() };
        let stored = self.store.read(&student.key).ok().flatten();
        let graded = terminal::without_panic(|| self.grade(entry, &mut student, stored.as_ref()));
        let (mut report, is_anew) = graded.unwrap_or_else(|error| {
            (self.checker.report(Verdict::CheckerError, Some(format!("{error:#}"))), true)
        });
        self.checker.mark(&mut report);
        report.student = Some(student);
        if stored.as_ref() != Some(&report) {
            let _verdict = terminal::unless_interrupted();
            self.store.write(&entry.student.key, &report)?;
        }
        Ok(is_anew)
    }

    fn grade(
        &self,
        entry: &Entry,
        student: &mut Student,
        stored: Option<&Report>,
    ) -> Result<(Report, bool)> {
        let folder = self.site.workspace.folder("student-")?;
        match entry.stage(folder.path())? {
            Staged::Unusable { reason } => {
                let is_new = stored.is_none_or(|then| then.message.as_ref() != Some(&reason));
                return Ok((self.checker.report(Verdict::NoSubmission, Some(reason)), is_new));
            }
            Staged::Ready { hash, notes } => {
                student.submission_hash = hash;
                student.notes.extend(notes);
            }
        }
        let same_runs = |then: &Student| {
            then.submission_hash == student.submission_hash
                && then.settings_hash.split('-').next() == self.settings.split('-').next()
        };
        if let Some(report) = stored.filter(|report| {
            report.verdict != Verdict::CheckerError
                && report.student.as_ref().is_some_and(same_runs)
        }) {
            return Ok((report.clone(), false));
        }
        let (main, build) = (self.flags.running.main.clone(), self.flags.running.build.clone());
        let prepared = submission::prepare(
            &Request { path: Some(folder.path().into()), command: None, main, build },
            self.site,
        )
        .or_else(|error| {
            error.downcast::<MissingMain>().map(|missing| Prepared::Nothing(missing.to_string()))
        })?;
        Ok((self.checker.check(&prepared, &|_| {})?, true))
    }
}

fn dry_run(session: &Session, class: &Class, entries: &[&Entry]) -> Result<()> {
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
    terminal::print_styled(&text)
}
