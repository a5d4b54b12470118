//! Findings on which students who are otherwise right agree with each other, and not with the reference.

use std::collections::BTreeMap;

use crate::result::{Kind, Report, Verdict};
use crate::text::{count, quote};

/// Fewer may have made the same mistake, or shared their work.
const FEWEST: usize = 3;

#[derive(Default)]
pub struct Dissent {
    passed: usize,
    /// By the input, the reference's answer and theirs: the students who have no other finding.
    agreeing: BTreeMap<[String; 3], usize>,
}

impl Dissent {
    pub fn add(&mut self, report: &Report) {
        self.passed += usize::from(report.verdict == Verdict::Pass);
        if let [only] = &report.findings[..]
            && only.kind == Kind::WrongOutput
        {
            let texts = [&only.input, &only.expected, &only.actual];
            *self
                .agreeing
                .entry(texts.map(|text| quote(text.trim_end().as_bytes())))
                .or_default() += 1;
        }
    }

    /// A sentence for each finding that more such students have than pass.
    pub fn warnings(&self) -> Vec<String> {
        let many = self
            .agreeing
            .iter()
            .filter(|(_, students)| **students >= FEWEST && **students > self.passed);
        let sentence = |([input, expected, actual], &students): (&[String; 3], &usize)| {
            format!(
                "{} who are otherwise right agree against the reference, and {} with it: on {input} they \
                 write {actual}, and the reference writes {expected}. Check the reference and the statement.",
                count(students, "student"),
                self.passed
            )
        };
        many.map(sentence).collect()
    }
}
