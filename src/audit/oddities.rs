//! What a teacher has to look at before a guessed description marks anybody.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::assignment::Oracle;
use crate::assignment::trace::Trace;
use crate::bundle;
use crate::custom::Custom;
use crate::suite::Case;
use crate::text::pattern;
use crate::text::{self, MIB};

const SHOWN: usize = 6;
const READABLE_BYTES: usize = 300;

#[derive(Debug, Serialize)]
pub struct Oddity {
    pub input: String,
    pub answer: String,
    /// What it has that no sample does.
    pub unlike_samples: Vec<String>,
}

fn features(trace: Option<&Trace>) -> BTreeSet<&'static str> {
    let facts = trace.into_iter().flat_map(|trace| &trace.facts);
    facts
        .filter(|fact| fact.rule.is_empty() && !fact.detail.is_empty())
        .map(|fact| fact.detail)
        .collect()
}

impl Custom<'_> {
    /// The smallest case, the largest, and those with most of what no sample has. `cases` are by size.
    pub(super) fn oddest(&self, cases: &[Case]) -> Vec<Oddity> {
        let traces = self.samples.iter().map(|it| self.trace(&String::from_utf8_lossy(&it.input)));
        let sampled = BTreeSet::from_iter(traces.flat_map(|trace| features(trace.as_ref())));
        let (mut known, mut oddest) = (sampled.clone(), Vec::from_iter(cases.first()));
        while oddest.len() < SHOWN - 1 {
            known.extend(oddest.last().into_iter().flat_map(|case| features(case.trace(self))));
            let news = |case: &&Case| features(case.trace(self)).difference(&known).count();
            let readable = cases.iter().rev().filter(|case| case.input.len() <= READABLE_BYTES);
            let Some(odd) = readable.max_by_key(news).filter(|case| news(case) > 0) else { break };
            oddest.push(odd);
        }
        oddest.extend(cases.last().filter(|last| oddest.iter().all(|it| it.input != last.input)));
        let oddity = |case: &Case| Oddity {
            input: text::escape_invalid(&bundle::plain(&case.input)),
            answer: text::escape_invalid(&bundle::plain(&case.expected)),
            unlike_samples: features(case.trace(self))
                .difference(&sampled)
                .map(|it| it.to_string())
                .collect(),
        };
        oddest.into_iter().map(oddity).collect()
    }

    /// Takes `guessed` out of the assignment's file.
    pub fn accept(&self) -> Result<()> {
        let before = text::decode_leniently(&text::read_file(&self.file, MIB)?);
        let after = pattern!(r#"(?m)^[ \t]*["']?guessed["']?[ \t]*=[ \t]*true\b.*\n?"#)
            .replace(&before, "");
        ensure!(
            after != before,
            "cannot find `guessed = true` in {}; remove it yourself",
            self.file.display()
        );
        std::fs::write(&self.file, &*after)
            .with_context(|| format!("cannot write {}", self.file.display()))
    }
}
