//! The teacher's overview of a class.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use sha2::{Digest, Sha256};

use super::mistakes::{Mistake, Mistakes};
use super::{finding, status_word};
use crate::check::by_group;
use crate::class::dissent::Dissent;
use crate::class::grader::LOW_SCORE;
use crate::class::grades;
use crate::class::history::Change;
use crate::class::mark::{self, Mark};
use crate::report::{points, summary, visible};
use crate::result::{GroupResult, Report, RuleStatus, Verdict};
use crate::text::count;

const SCRIPT: &str = include_str!("../../../templates/class.js");
/// Beyond these, only mistakes that several students share are shown.
const MISTAKES_SHOWN: usize = 8;
const REVISIONS_SHOWN: usize = 200;
const RULES_RANKED: usize = 10;
/// Widths on paper, in pixels: of a sheet on its side; of the name, the score and the verdict; of any other column.
const SHEET: f64 = 960.0;
const FIRST_COLUMNS: f64 = 300.0;
const COLUMN: f64 = 14.0;

/// Why a student may need a person, as a heading and a test.
type Concern = (&'static str, fn(&Report, &Mark) -> bool);
const CONCERNS: [Concern; 7] = [
    ("No score", |_, mark| mark.score.is_none()),
    ("Adjustment to review", |_, mark| !mark.doubts.is_empty()),
    ("Build error", |report, _| report.verdict == Verdict::BuildError),
    ("One edit from passing", |report, _| one_edit(report).is_some()),
    ("Several versions", |report, _| grades::has_several_versions(report)),
    ("Late", |_, mark| mark.is_late),
    ("Adjusted", |_, mark| !mark.adjustments.is_empty()),
];

/// A low score for a program that is nearly right may be unfair.
fn one_edit(report: &Report) -> Option<String> {
    let edit =
        report.one_edit.as_ref().filter(|_| report.score.is_some_and(|it| it < LOW_SCORE))?;
    Some(format!(
        "Every case passes with `{}` as line {} of {}.",
        edit.after.trim(),
        edit.line,
        edit.file
    ))
}

/// Takes reports one at a time, and keeps a row for each and an example for each mistake.
#[derive(Default)]
pub struct ClassPage {
    assignment: String,
    rules: Vec<Rule>,
    /// With the points that all students together earned.
    totals: Vec<GroupResult>,
    students: Vec<Student>,
    mistakes: Mistakes,
    dissent: Dissent,
    pub(super) doubt: Option<String>,
    /// Where there are no rules: how many students fail each stored case.
    failed_cases: BTreeMap<String, usize>,
    ignored: Vec<(String, String)>,
    /// The latest first.
    revisions: Vec<Change>,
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
    /// By index into [`CONCERNS`].
    concerns: Vec<usize>,
    /// Its place in the order of arrival.
    number: usize,
    ids: Vec<String>,
    findings: usize,
    /// By group.
    earned: BTreeMap<String, f64>,
    verdict: Verdict,
    score: Option<f64>,
    /// By index into the page's rules, as far as they were known.
    statuses: Vec<Option<RuleStatus>>,
}

impl ClassPage {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, report: &Report) {
        self.add_marked(report, &Mark::plain(report));
    }

    pub fn add_marked(&mut self, report: &Report, mark: &Mark) {
        if self.assignment.is_empty() {
            self.assignment = visible::name(&report.assignment);
        }
        let who = report.student.clone().unwrap_or_default();
        let name = [&who.name, &who.key].into_iter().find(|name| !name.is_empty());
        let name = visible::name(name.map_or("Unnamed", |name| name));
        let edit = Vec::from_iter(one_edit(report));
        let remarks =
            [mark.doubts.clone(), edit, grades::remarks(report), vec![mark.remark()]].concat();
        let remarks = remarks.iter().filter(|remark| !remark.is_empty());

        let (mut statuses, mut earned) = Default::default();
        if was_run(report.verdict) {
            statuses = self.count_rules(report);
            earned = self.count_points(report);
            self.mistakes.add(report, (self.students.len(), &name));
            self.dissent.add(report);
            for case in &report.failed_cases {
                *self.failed_cases.entry(visible::name(case)).or_default() += 1;
            }
        }
        self.students.push(Student {
            key: Some(who.key).filter(|key| !key.is_empty()),
            name,
            remark: Vec::from_iter(
                remarks.map(|remark| visible::clipped(&remark.replace('\n', " "), 240)),
            )
            .join(" · "),
            late: mark.is_late,
            concerns: (0..CONCERNS.len())
                .filter(|&which| CONCERNS[which].1(report, mark))
                .collect(),
            number: self.students.len(),
            ids: who.ids.iter().map(|id| visible::name(id)).collect(),
            findings: report.findings.len(),
            earned,
            verdict: report.verdict,
            score: mark.score,
            statuses,
        });
    }

    /// Lists an entry of the download that belongs to no student.
    pub fn ignored(&mut self, name: &str, reason: &str) {
        self.ignored.push((visible::clipped(name, 200), visible::prose(reason)));
    }

    pub fn revised(&mut self, revisions: &[Change]) {
        self.revisions = revisions.iter().rev().take(REVISIONS_SHOWN).cloned().collect();
    }

    /// Reasons to check the assignment before the marks are believed.
    fn warnings(&self) -> Vec<String> {
        self.doubt.iter().cloned().chain(self.dissent.warnings()).collect()
    }

    pub fn render(&self) -> String {
        let mut students: Vec<_> = self.students.iter().collect();
        students.sort_by_cached_key(|student| {
            (deunicode::deunicode(&student.name).to_lowercase(), &student.key)
        });
        let mut scores: Vec<_> = students.iter().filter_map(|student| student.score).collect();
        scores.sort_by(f64::total_cmp);
        let programs = students.iter().filter(|student| was_run(student.verdict)).count();

        let mut mistakes = self.mistakes.grouped();
        mistakes.truncate(mistakes.partition_point(|it| it.students.len() > 1).max(MISTAKES_SHOWN));
        let makers = |mistake: &Mistake| {
            Vec::from_iter(
                students.iter().copied().filter(|it| mistake.students.contains(&it.number)),
            )
        };
        let mistakes = mistakes
            .into_iter()
            .map(|mistake| (makers(&mistake), mistake))
            .map(|(makers, it)| (it, makers))
            .collect();
        let mut names = BTreeSet::new();
        let shared_names =
            students.iter().map(|it| &*it.name).filter(|name| !names.insert(*name)).collect();

        let concerns = CONCERNS.iter().enumerate().map(|(which, (heading, _))| {
            let concerned =
                students.iter().copied().filter(|student| student.concerns.contains(&which));
            (which, *heading, Vec::from_iter(concerned))
        });
        let concerns = concerns.filter(|(.., concerned)| !concerned.is_empty()).collect();
        let mut ranked: Vec<_> = self.rules.iter().filter(|rule| rule.failures > 0).collect();
        ranked.sort_by_key(|rule| Reverse(rule.failures));
        ranked.truncate(RULES_RANKED);
        let mut hardest =
            Vec::from_iter(self.failed_cases.iter().map(|(case, &failures)| (&**case, failures)));
        hardest.sort_by_key(|(_, failures)| Reverse(*failures));
        hardest.truncate(RULES_RANKED);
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
            shared_names,
            concerns,
            ranked,
            hardest,
            means: (self.totals.iter())
                .map(|total| GroupResult {
                    earned: total.earned / programs as f64,
                    ..total.clone()
                })
                .collect(),
        })
    }

    fn count_points(&mut self, report: &Report) -> BTreeMap<String, f64> {
        let mut earned = BTreeMap::new();
        for own in
            if report.groups.is_empty() { by_group(&report.rules) } else { report.groups.clone() }
        {
            let group = visible::name(&own.group);
            earned.insert(group.clone(), own.earned);
            match self.totals.iter_mut().find(|total| total.group == group) {
                Some(total) => total.earned += own.earned,
                None => self.totals.push(GroupResult { group, ..own }),
            }
        }
        earned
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

fn earned_percent(group: &GroupResult) -> usize {
    (100.0 * group.earned / group.points).round() as usize
}

fn was_run(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::Pass | Verdict::Fail)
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
    means: Vec<GroupResult>,
    /// The rules that fail most.
    ranked: Vec<&'a Rule>,
    hardest: Vec<(&'a str, usize)>,
    mistakes: Vec<(Mistake<'a>, Vec<&'a Student>)>,
    /// Those that several students have.
    shared_names: BTreeSet<&'a str>,
    concerns: Vec<(usize, &'static str, Vec<&'a Student>)>,
}

impl Page<'_> {
    fn percent(&self, students: &usize) -> usize {
        (*students as f64 * 100.0 / self.programs.max(1) as f64).round() as usize
    }

    fn label(&self, student: &Student) -> String {
        let key = student.key.as_ref().filter(|_| self.shared_names.contains(&*student.name));
        student.name.clone()
            + &key.map(|key| format!(" ({})", visible::name(key))).unwrap_or_default()
    }

    /// How far the table must shrink for all its columns to fit a sheet.
    fn print_zoom(&self) -> f64 {
        (SHEET / (FIRST_COLUMNS + COLUMN * (self.columns.len() + self.means.len()) as f64)).min(1.0)
    }

    /// The values of the filter under which the student is shown.
    fn tags(&self, student: &Student) -> String {
        let concerns = student.concerns.iter().map(|which| format!("concern-{which}"));
        let numbers = (0..self.mistakes.len())
            .filter(|&at| self.mistakes[at].0.students.contains(&student.number));
        let any = (!student.concerns.is_empty()).then(|| "concern".to_owned());
        Vec::from_iter(
            any.into_iter()
                .chain(concerns)
                .chain(numbers.map(|number| format!("mistake-{number}"))),
        )
        .join(" ")
    }

    fn checker_errors(&self) -> usize {
        self.students.iter().filter(|student| student.verdict == Verdict::CheckerError).count()
    }
}

impl Student {
    /// What Find looks at, beside the rules that fail.
    fn findable(&self) -> String {
        Vec::from_iter(
            [&self.name].into_iter().chain(&self.key).chain(&self.ids).map(|it| visible::name(it)),
        )
        .join(" ")
    }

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
