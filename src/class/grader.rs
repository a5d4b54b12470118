//! Bringing each student's stored result up to date.

use std::collections::HashSet;
use std::sync::MutexGuard;

use anyhow::{Result, ensure};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::intake::{Entry, Staged};
use super::sources;
use super::store::Store;
use crate::check::Checker;
use crate::hint::{self, Level};
use crate::parallel;
use crate::result::{Report, Student, Verdict};
use crate::sandbox::{Policy, Purpose, Runner};
use crate::settings::Running;
use crate::submission::{self, MissingMain, Prepared, Site};
use crate::text::hex_digest;

/// Below this, the teacher is told if one edit makes every case pass.
pub const LOW_SCORE: f64 = 50.0;

/// Two parts: what bears on the runs, and the points, which only bear on the sum.
pub fn settings_hash(checker: &Checker, running: &Running) -> Result<String> {
    let runs = json!([
        env!("CARGO_PKG_VERSION"),
        checker.assignment.name(),
        checker.assignment.readings().settings(),
        checker.assignment.fingerprint(),
        checker.suite.hash(),
        running.bearing_on_results()?,
    ]);
    let points = json!(checker.scheme);
    let hash = |value: serde_json::Value| {
        hex_digest(Sha256::new_with_prefix(value.to_string()))[..16].to_owned()
    };
    Ok(format!("{}-{}", hash(runs), hash(points)))
}

/// Whether two settings hashes differ in the points at most.
pub(super) fn same_runs(one: &str, other: &str) -> bool {
    one.split('-').next() == other.split('-').next()
}

/// Fails unless submissions can be kept from each other's files. Returns what else is unprotected.
pub fn require_confinement(site: &Site) -> Result<Vec<String>> {
    if site.access.is_none() {
        return Ok(Vec::new());
    }
    let policy = Policy { access: site.access.clone(), disk: 1 << 20, ..Policy::default() };
    let protection = Runner::start(site.workspace, &policy, Purpose::Cases)?.protection();
    ensure!(
        protection.confines_files(),
        "this system cannot confine file access (that needs Linux 5.13 with Landlock), so submissions could read \
         each other and your files; grade on another machine, or accept that with `--sandbox off`"
    );
    Ok(protection.unprotected())
}

pub struct Grader<'a> {
    pub checker: Checker<'a>,
    pub site: &'a Site<'a>,
    pub store: &'a Store,
    pub running: &'a Running,
    pub settings_hash: &'a str,
    /// Blocks for good after Ctrl-C, so that no disturbed run is stored.
    pub unless_interrupted: fn() -> MutexGuard<'static, ()>,
}

impl Grader<'_> {
    /// Returns how many had to be graded anew. It fails only if a result cannot be stored.
    pub fn grade(&self, entries: &[&Entry], on_each: &(dyn Fn() + Sync)) -> Result<usize> {
        let jobs = (self.checker.jobs / entries.len().max(1)).max(1);
        let each = Grader { checker: Checker { jobs, ..self.checker }, ..*self };
        let anew = parallel::map_on_own_cores(entries, self.checker.jobs, |entry| {
            each.bring_up_to_date(entry).inspect(|_| on_each()).map(usize::from)
        });
        anew.into_iter().sum()
    }

    /// Applies new points to students who are missing from this download, and so cannot be run.
    pub fn mark_absent_again(&self, present: &[String]) -> Result<()> {
        let present: HashSet<&String> = present.iter().collect();
        for key in self.store.keys()?.iter().filter(|key| !present.contains(key)) {
            let Ok(Some(mut report)) = self.store.read(key) else { continue };
            let hash = &mut report.student.get_or_insert_default().settings_hash;
            if hash != self.settings_hash && same_runs(hash, self.settings_hash) {
                *hash = self.settings_hash.into();
                self.checker.mark(&mut report);
                self.store.write(key, &report)?;
            }
        }
        Ok(())
    }

    fn bring_up_to_date(&self, entry: &Entry) -> Result<bool> {
        let mut student =
            Student { settings_hash: self.settings_hash.into(), ..entry.student.clone() };
        let stored = self.store.read(&student.key).ok().flatten();
        let graded = parallel::without_panic(|| self.report(entry, &mut student, stored.as_ref()));
        let (mut report, is_anew) = graded.unwrap_or_else(|error| {
            (self.checker.report(Verdict::CheckerError, Some(format!("{error:#}"))), true)
        });
        report.student = Some(student);
        if stored.as_ref() != Some(&report) {
            let _verdict = (self.unless_interrupted)();
            self.store.write(&entry.student.key, &report)?;
        }
        Ok(is_anew)
    }

    fn report(
        &self,
        entry: &Entry,
        student: &mut Student,
        stored: Option<&Report>,
    ) -> Result<(Report, bool)> {
        let folder = self.site.workspace.folder("student-")?;
        match entry.stage(folder.path())? {
            Staged::Unusable { reason } => {
                self.store.write_sources(&student.key, &sources::pack(&[])?)?;
                let is_new = stored.is_none_or(|then| then.message.as_ref() != Some(&reason));
                return Ok((self.checker.report(Verdict::NoSubmission, Some(reason)), is_new));
            }
            Staged::Ready { hash, notes, several_versions } => {
                student.submission_hash = hash;
                student.notes.extend(notes);
                student.several_versions |= several_versions;
            }
        }
        self.store
            .write_sources(&student.key, &sources::pack(&sources::cleaned(folder.path())?)?)?;
        let is_current = |then: &Student| {
            then.submission_hash == student.submission_hash
                && same_runs(&then.settings_hash, self.settings_hash)
        };
        if let Some(report) = stored.filter(|report| {
            report.verdict != Verdict::CheckerError
                && report.student.as_ref().is_some_and(is_current)
        }) {
            let (mut report, then) = (report.clone(), report.student.as_ref());
            let is_marked = then.is_some_and(|then| then.settings_hash == self.settings_hash);
            if is_marked || self.checker.mark(&mut report) {
                return Ok((report, false));
            }
        }
        let request = self.running.request(Some(folder.path()));
        let prepared = submission::prepare(&request, self.site).or_else(|error| {
            error.downcast::<MissingMain>().map(|missing| Prepared::Nothing(missing.to_string()))
        })?;
        let (mut report, checked) =
            self.checker.check(&prepared, (&request, self.site), &|_| {}, None)?;
        if let (Prepared::Ready(program), Some(checked)) = (&prepared, &checked) {
            let level = self.running.hints.unwrap_or(Level::FOR_MARKING);
            let site = (&self.checker, self.site);
            let mut whole = hint::add(&mut report, level, site, (program, checked));
            let is_low = report.score.is_some_and(|score| score < LOW_SCORE);
            if is_low && level < Level::Line {
                whole = hint::one_edit(&report, site, (program, checked));
            }
            report.one_edit = whole;
        }
        Ok((report, true))
    }
}
