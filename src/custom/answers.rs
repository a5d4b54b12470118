//! The reference's answers, which come from the cache or a warm worker, and are held against fresh runs.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, bail, ensure};
use sha2::{Digest, Sha256};

use super::reference::{Failure, Reference, Reply};
use super::tool::LIMITS;
use crate::assignment::LARGE_INPUT;
use crate::cache::{self, Memo};
use crate::compare::Comparison;
use crate::submission::Start;
use crate::text;

/// Of the small inputs, in the order in which they are first asked for.
const CONFIRMED: [usize; 7] = [1, 2, 3, 9, 27, 140, 600];
/// In seconds, for a small input on which the reference may well hang.
const IMPATIENT: f64 = 0.5;

/// By the reference's fingerprint: what has proved false in this process.
static DISTRUSTED: Mutex<BTreeMap<String, Distrust>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Distrust {
    Cache,
    WarmWorker,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does the work anew if it fails because answers that it rested on were taken back.
pub fn until_settled<T>(mut work: impl FnMut() -> Result<T>) -> Result<T> {
    loop {
        let before = lock(&DISTRUSTED).clone();
        let result = work();
        if result.is_ok() || *lock(&DISTRUSTED) == before {
            return result;
        }
    }
}

pub struct Answers<'a> {
    pub reference: Reference<'a>,
    /// None if several answers may be right.
    pub comparison: Option<Comparison>,
    pub fingerprint: String,
    /// Changes with the files beside the reference.
    pub stamp: String,
    replies: Memo<Reply>,
    /// Kept only where they are expected, and then not waited for long.
    failures: Option<Memo<Failure>>,
    start: Start,
    /// The inputs that were asked for, and those whose reply has come from a fresh process.
    asked: Mutex<HashSet<Vec<u8>>>,
    confirmed: Mutex<HashSet<Vec<u8>>>,
    has_read_cache: bool,
    is_void: AtomicBool,
    has_reported: AtomicBool,
}

impl<'a> Answers<'a> {
    pub fn new(reference: Reference<'a>, comparison: Option<Comparison>, may_fail: bool) -> Self {
        let mut fingerprint = reference.tool.fingerprint();
        if let Some(interactor) = &reference.interactor {
            fingerprint = text::hex_digest(Sha256::new_with_prefix(
                fingerprint + &interactor.tool.fingerprint(),
            ));
        }
        let is_data = |file: &PathBuf| file.extension().is_none_or(|ending| ending != "toml");
        let dated = |file: PathBuf| {
            let found = file.metadata().ok().filter(|found| found.is_file())?;
            Some((file, found.len(), found.modified().ok()))
        };
        let beside = reference.tool.neighbours().into_iter().filter(is_data).filter_map(dated);
        let stamp = format!("{:?}", (&reference.files, Vec::from_iter(beside)));
        let distrust = lock(&DISTRUSTED).get(&fingerprint).copied();
        let is_spoiled = distrust == Some(Distrust::WarmWorker)
            || spoiled_mark(&fingerprint).is_some_and(|mark| mark.exists());
        // What a command depends on cannot be known, so its answers last for one run only.
        let file =
            reference.tool.source.as_ref().and_then(|_| cache::place(&fingerprint, "answers"));
        let failures = may_fail
            .then(|| Memo::new(file.as_ref().map(|it| it.with_file_name("failures")), &stamp));
        let replies = Memo::new(file, &stamp);
        distrust.inspect(|_| replies.void());
        let has_read_cache = !replies.is_empty();
        let (asked, confirmed, is_void, has_reported) = Default::default();
        let start = if is_spoiled { Start::Fresh } else { Start::Warm };
        #[rustfmt::skip]
        return Self { reference, comparison, fingerprint, stamp, replies, failures, start, asked, confirmed, has_read_cache, is_void, has_reported };
    }

    pub fn reply(&self, input: &[u8]) -> Result<Reply> {
        self.ensure_standing()?;
        let is_sampled = input.len() < LARGE_INPUT && {
            let mut asked = lock(&self.asked);
            asked.len() < CONFIRMED[6]
                && asked.insert(input.into())
                && CONFIRMED.contains(&asked.len())
        };
        let reply = match self.replies.known(input) {
            Some(reply) => reply,
            None => {
                if let Some(failure) = self.failures.as_ref().and_then(|it| it.known(input)) {
                    return Err(failure.into());
                }
                let reply = self.work_out(input).inspect_err(|error| {
                    let expected = self.failures.iter().zip(error.downcast_ref::<Failure>());
                    expected.for_each(|(failures, it)| failures.insert(input, it.clone()));
                })?;
                self.replies.insert(input, reply.clone());
                reply
            }
        };
        if is_sampled {
            self.confirm(input)?;
        }
        self.has_reported.fetch_or(!reply.reported.is_empty(), Relaxed);
        Ok(reply)
    }

    /// A failure counts only in a fresh process. So does the first answer, for which no worker is started.
    fn work_out(&self, input: &[u8]) -> Result<Reply> {
        let is_first = lock(&self.confirmed).is_empty() && lock(&self.asked).len() <= 1;
        if self.start == Start::Warm && !is_first {
            match self.reference.run(input, Start::Warm, self.seconds(input)) {
                Err(error) if error.downcast_ref::<Failure>().is_some_and(|it| !it.is_hang) => {}
                reply => return reply,
            }
        }
        self.fresh(input).inspect(|_| _ = lock(&self.confirmed).insert(input.into()))
    }

    fn seconds(&self, input: &[u8]) -> f64 {
        if self.failures.is_some() && input.len() < LARGE_INPUT {
            IMPATIENT
        } else {
            LIMITS.cpu_seconds
        }
    }

    fn fresh(&self, input: &[u8]) -> Result<Reply> {
        self.reference.run(input, Start::Fresh, LIMITS.cpu_seconds)
    }

    /// Fails if a fresh process does not give the answers that these inputs have been given, or has
    /// not given some other.
    pub fn confirm_all(&self, inputs: &[&[u8]]) -> Result<()> {
        self.ensure_standing()?;
        inputs.iter().try_for_each(|input| self.confirm(input))
    }

    fn confirm(&self, input: &[u8]) -> Result<()> {
        let is_due = self.reference.tool.source.is_some() && !lock(&self.confirmed).contains(input);
        let Some(given) = self.replies.known(input).filter(|_| is_due) else { return Ok(()) };
        let fresh = self.fresh(input)?;
        if !self.agree(&given, &fresh) {
            if !self.agree(&fresh, &self.fresh(input)?) {
                ensure!(
                    self.comparison.is_none(),
                    "{} answers {} differently from run to run; mend it, or add a checker",
                    self.reference.tool.title,
                    text::quote(input)
                );
            } else {
                self.take_back(input, &fresh);
            }
        }
        lock(&self.confirmed).insert(input.into());
        self.ensure_standing()
    }

    pub fn agree(&self, one: &Reply, other: &Reply) -> bool {
        let is_equal = |it: &Comparison| it.equal(&one.output, &other.output);
        one.output == other.output || self.comparison.as_ref().is_some_and(is_equal)
    }

    fn take_back(&self, input: &[u8], fresh: &Reply) {
        let mut distrusted = lock(&DISTRUSTED);
        if self.is_void.swap(true, Relaxed) {
            return;
        }
        let is_workers = !self.has_read_cache;
        tracing::info!(
            input = text::quote(input),
            fresh = text::quote(&fresh.output),
            is_workers,
            "an answer was false"
        );
        distrusted.insert(
            self.fingerprint.clone(),
            if is_workers { Distrust::WarmWorker } else { Distrust::Cache },
        );
        spoiled_mark(&self.fingerprint)
            .iter()
            .filter(|_| is_workers)
            .for_each(|it| cache::write(it, &()));
    }

    fn ensure_standing(&self) -> Result<()> {
        if self.is_void.load(Relaxed) {
            bail!("{} no longer answers as it did; run this again", self.reference.tool.title);
        }
        Ok(())
    }

    pub fn forget(&self, input: &[u8]) {
        self.replies.forget(input);
    }

    /// Whether any reply so far has named a rule. All of a suite is answered before any is traced.
    pub fn reports_rules(&self) -> bool {
        self.has_reported.load(Relaxed)
    }
}

/// It exists for a reference that a warm worker gets wrong.
fn spoiled_mark(fingerprint: &str) -> Option<PathBuf> {
    cache::place(fingerprint, "fresh-only")
}

impl Drop for Answers<'_> {
    fn drop(&mut self) {
        if self.is_void.load(Relaxed) {
            self.replies.void();
        }
    }
}
