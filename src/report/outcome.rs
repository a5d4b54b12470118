//! A report as a list of named tests, which is how JUnit and Gradescope see it.

use std::collections::HashSet;

use super::finding::kind_phrase;
use super::{points, text, visible};
use crate::result::{Report, RuleStatus};

/// The name that each format gives to its own test of the whole check.
pub const VERDICT: &str = "verdict";

pub struct Outcome {
    /// Unique, since GitLab drops tests that share a name.
    pub name: String,
    pub status: RuleStatus,
    pub message: String,
    pub details: String,
    /// The file and the line to look at first.
    pub place: Option<(String, usize)>,
}

/// A test per rule, and one for each finding that belongs to no rule in the table.
pub fn outcomes(report: &Report, reveal_corpus: bool) -> Vec<Outcome> {
    let details = |index| text::plain_finding(report, index, reveal_corpus);
    let place = |index: usize| {
        let finding = &report.findings[index];
        let first =
            finding.locations.first().filter(|_| reveal_corpus || finding.corpus_case.is_none());
        first.map(|at| (visible::clipped(&at.file, 300), at.line))
    };
    let mut unplaced: Vec<usize> = (0..report.findings.len()).collect();
    let mut outcomes = Vec::new();
    for rule in &report.rules {
        let is_own = |index: &mut usize| report.findings[*index].rule.as_ref() == Some(&rule.rule);
        let own: Vec<_> = match rule.status {
            RuleStatus::Failed => unplaced.extract_if(.., is_own).collect(),
            _ => Vec::new(),
        };
        let sentence = visible::prose(&rule.text);
        let loss = points::loss(report, rule).map(|loss| {
            format!(
                "{} of {} points: {loss}.",
                points::number(rule.earned()),
                points::number(rule.weight)
            )
        });
        let evidence = match (rule.status, points::finding_for(report, rule)) {
            (RuleStatus::Failed, Some(number)) if own.is_empty() => vec![details(number - 1)],
            _ => own.iter().map(|&index| details(index)).collect(),
        };
        let explanation =
            format!("{}\n\n{}", loss.as_deref().unwrap_or_default(), evidence.join("\n"));
        outcomes.push(Outcome {
            name: visible::name(&rule.rule),
            status: rule.status,
            place: own.iter().find_map(|&index| place(index)),
            details: format!("{sentence}\n\n{explanation}").trim().into(),
            message: match (own.first(), rule.status) {
                (Some(&index), _) => visible::prose(&report.findings[index].message),
                (None, RuleStatus::Untested) => loss.unwrap_or_default(),
                (None, _) => sentence,
            },
        });
    }
    outcomes.extend(unplaced.into_iter().map(|index| Outcome {
        name: format!("finding {}: {}", index + 1, kind_phrase(&report.findings[index])),
        status: RuleStatus::Failed,
        message: visible::prose(&report.findings[index].message),
        details: details(index),
        place: place(index),
    }));
    let mut taken = HashSet::from([VERDICT.to_owned()]);
    for outcome in &mut outcomes {
        let wanted = outcome.name.clone();
        let mut copy = 1;
        while !taken.insert(outcome.name.clone()) {
            copy += 1;
            outcome.name = format!("{wanted} ({copy})");
        }
    }
    outcomes
}
