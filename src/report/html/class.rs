//! The teacher's overview of a class.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use sha2::{Digest, Sha256};

use super::{finding, status_word};
use crate::check::result::{Finding, Report, RuleStatus, Verdict};
use crate::report::diff::Compare;
use crate::report::finding::{Shown, kind_phrase};
use crate::report::{summary, visible};
use crate::text::count;

const SCRIPT: &str = include_str!("../../../templates/class.js");
const MISTAKES_SHOWN: usize = 8;

/// Takes reports one at a time, and keeps a row for each and an example for each mistake.
#[derive(Default)]
pub struct ClassPage {
    assignment: String,
    rules: Vec<Rule>,
    students: Vec<Student>,
    mistakes: BTreeMap<Cause, Mistake>,
    ignored: Vec<(String, String)>,
}

struct Rule {
    name: String,
    text: String,
    failures: usize,
}

struct Student {
    /// None if there is no feedback page to link to.
    key: Option<String>,
    name: String,
    remark: String,
    late: bool,
    verdict: Verdict,
    score: Option<f64>,
    /// By index into the page's rules, as far as they were known.
    statuses: Vec<Option<RuleStatus>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    Catalogued(String),
    Unknown { rule: Option<String>, kind: &'static str },
}

struct Mistake {
    students: usize,
    /// The least is the example, whatever the order in which reports come.
    rank: (usize, String),
    example: Shown,
}

impl ClassPage {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, report: &Report) {
        if self.assignment.is_empty() {
            self.assignment = visible::name(&report.assignment);
        }
        let who = report.student.clone().unwrap_or_default();
        let name = [&who.name, &who.key].into_iter().find(|name| !name.is_empty());
        let name = visible::name(name.map_or("Unnamed", |name| name));
        let partners = who.partners.iter().map(|partner| format!("With {}.", partner.name));
        let remarks: Vec<_> = partners.chain(report.message.clone()).chain(who.notes).collect();

        let mut statuses = Vec::new();
        if was_run(report.verdict) {
            statuses = self.count_rules(report);
            self.count_mistakes(report, &name);
        }
        self.students.push(Student {
            key: Some(who.key).filter(|key| !key.is_empty()),
            name,
            remark: visible::clipped(&remarks.join(" ").replace('\n', " "), 240),
            late: who.late,
            verdict: report.verdict,
            score: summary::score(report),
            statuses,
        });
    }

    /// Lists an entry of the download that belongs to no student.
    pub fn ignored(&mut self, name: &str, reason: &str) {
        self.ignored.push((visible::clipped(name, 200), visible::prose(reason)));
    }

    pub fn render(&self) -> String {
        let mut students: Vec<_> = self.students.iter().collect();
        students.sort_by_cached_key(|student| (student.name.to_lowercase(), &student.key));
        let mut scores: Vec<_> = students.iter().filter_map(|student| student.score).collect();
        scores.sort_by(f64::total_cmp);
        let programs = students.iter().filter(|student| was_run(student.verdict)).count();

        let mut mistakes: Vec<_> = self.mistakes.values().collect();
        mistakes.sort_by_key(|mistake| Reverse(mistake.students));
        mistakes.truncate(MISTAKES_SHOWN);
        let groups = summary::by_group(0..self.rules.len(), |&index| &self.rules[index].name);
        let columns = groups.iter().flat_map(|(_, members)| {
            members.iter().map(|&index| Column {
                index,
                rule: &self.rules[index],
                starts_group: index == members[0],
                // One student is never most of a class.
                is_flagged: self.rules[index].failures > (programs / 2).max(1),
            })
        });
        let columns: Vec<_> = columns.collect();
        let mut flagged: Vec<_> =
            columns.iter().filter(|column| column.is_flagged).map(|column| column.rule).collect();
        flagged.sort_by_key(|rule| Reverse(rule.failures));
        super::to_html(&Page {
            class: self,
            script_hash: base64(&Sha256::digest(SCRIPT)),
            figures: self.figures(&scores),
            bars: histogram(&scores),
            verdicts: students.iter().map(|student| student.verdict.name()).collect(),
            students,
            programs,
            columns,
            flagged,
            groups,
            mistakes,
        })
    }

    fn count_rules(&mut self, report: &Report) -> Vec<Option<RuleStatus>> {
        let mut statuses = Vec::new();
        for result in &report.rules {
            let name = visible::name(&result.rule);
            let index = self.rules.iter().position(|rule| rule.name == name).unwrap_or_else(|| {
                self.rules.push(Rule { name, text: visible::prose(&result.text), failures: 0 });
                self.rules.len() - 1
            });
            statuses.resize(self.rules.len(), None);
            statuses[index] = Some(result.status);
        }
        for (rule, status) in self.rules.iter_mut().zip(&statuses) {
            rule.failures += usize::from(*status == Some(RuleStatus::Failed));
        }
        statuses
    }

    fn count_mistakes(&mut self, report: &Report, student: &str) {
        let mut counted = BTreeSet::new();
        for finding in &report.findings {
            let cause = cause_of(finding);
            let rank = (finding.input.len(), student.to_owned());
            let example = || Shown::new(finding, Compare::of(report), finding::ROOM, true);
            let mistake = self.mistakes.entry(cause.clone()).or_insert_with(|| Mistake {
                students: 0,
                rank: rank.clone(),
                example: example(),
            });
            mistake.students += usize::from(counted.insert(cause));
            if rank < mistake.rank {
                (mistake.rank, mistake.example) = (rank, example());
            }
        }
    }

    fn figures(&self, sorted_scores: &[f64]) -> Vec<(&'static str, String)> {
        let with = |verdict| self.students.iter().filter(|row| row.verdict == verdict).count();
        let scored = sorted_scores.len();
        let (median, mean) = match scored {
            0 => ("–".into(), "–".into()),
            _ => (
                summary::score_text(
                    sorted_scores[(scored - 1) / 2].midpoint(sorted_scores[scored / 2]),
                ),
                summary::score_text(sorted_scores.iter().sum::<f64>() / scored as f64),
            ),
        };
        vec![
            ("Students", self.students.len().to_string()),
            ("Median", median),
            ("Mean", mean),
            ("Pass", with(Verdict::Pass).to_string()),
            ("Build errors", with(Verdict::BuildError).to_string()),
            ("No score", (self.students.len() - scored).to_string()),
        ]
    }
}

fn was_run(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::Pass | Verdict::Fail)
}

fn cause_of(finding: &Finding) -> Cause {
    match &finding.mistake {
        Some(name) => Cause::Catalogued(name.clone()),
        None => Cause::Unknown { rule: finding.rule.clone(), kind: kind_phrase(finding.kind) },
    }
}

#[derive(Template)]
#[template(path = "class.html")]
struct Page<'a> {
    class: &'a ClassPage,
    script_hash: String,
    figures: Vec<(&'static str, String)>,
    bars: Vec<Bar>,
    students: Vec<&'a Student>,
    verdicts: BTreeSet<&'static str>,
    /// How many programs were run.
    programs: usize,
    groups: Vec<(&'a str, Vec<usize>)>,
    columns: Vec<Column<'a>>,
    flagged: Vec<&'a Rule>,
    mistakes: Vec<&'a Mistake>,
}

impl Page<'_> {
    fn percent(&self, students: &usize) -> usize {
        students * 100 / self.programs.max(1)
    }

    fn checker_errors(&self) -> usize {
        self.students.iter().filter(|student| student.verdict == Verdict::CheckerError).count()
    }
}

impl Student {
    fn status(&self, column: &Column) -> Option<RuleStatus> {
        self.statuses.get(column.index).copied().flatten()
    }
}

struct Column<'a> {
    index: usize,
    rule: &'a Rule,
    starts_group: bool,
    is_flagged: bool,
}

struct Bar {
    from: usize,
    students: usize,
    /// In percent of the tallest.
    height: usize,
}

/// Bars of ten points, and one for full marks alone.
fn histogram(scores: &[f64]) -> Vec<Bar> {
    let mut counts = [0; 11];
    for score in scores {
        counts[(score / 10.0) as usize] += 1;
    }
    let tallest = counts.into_iter().max().unwrap_or(0).max(1);
    let bar =
        |(index, students)| Bar { from: index * 10, students, height: students * 100 / tallest };
    counts.into_iter().enumerate().map(bar).collect()
}

/// The form in which a Content-Security-Policy names the hash of the one script that may run.
fn base64(bytes: &[u8]) -> String {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let mut text = String::new();
    for chunk in bytes.chunks(3) {
        let bits = (0..3).fold(0, |bits, at| bits << 8 | usize::from(*chunk.get(at).unwrap_or(&0)));
        for at in 0..4 {
            let digit = DIGITS[bits >> (18 - 6 * at) & 63];
            text.push(if at <= chunk.len() { digit.into() } else { '=' });
        }
    }
    text
}
