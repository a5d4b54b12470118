//! The check against subjects that run in this process: the model, with mistakes and twists.

mod bounds;
mod faults;
mod marks;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::Result;

use super::subject::{Observation, Subject};
use super::{Checker, Io};
use crate::assignment::dice::Dice;
use crate::assignment::layout::Layout;
use crate::assignment::readings::Readings;
use crate::assignment::rubric::Rubric;
use crate::assignment::shrink::Shrinker;
use crate::assignment::trace::Trace;
use crate::assignment::{Answer, Assignment, Draft, Generator, Oracle};
use crate::builtin;
use crate::compare::{Compare, Comparison};
use crate::mark::Keys;
use crate::result::{Kind, Report, RuleStatus};
use crate::sandbox::{Limits, Workspace};
use crate::submission::Order;
use crate::suite::Suite;

struct Course {
    assignment: Box<dyn Assignment>,
    suite: Suite,
}

fn course(name: &str, seed: u64) -> Course {
    let assignment = builtin::named(name, &[]).unwrap();
    let suite = Suite::generate(&*assignment, seed, assignment.default_cases(), 2).unwrap();
    // Made now, so that they do not depend on whether the first check hides the catalogue.
    suite.bare_cases(&*assignment, 2);
    Course { assignment, suite }
}

static TRITREE: LazyLock<Course> = LazyLock::new(|| course("tritree", 0));

/// The assignment without its model, so that every mistake is one that the check has never heard of.
struct Uncatalogued<'a>(&'a dyn Assignment);

impl Oracle for Uncatalogued<'_> {
    fn readings(&self) -> &Readings {
        self.0.readings()
    }
    fn solve(&self, input: &[u8]) -> Result<Answer> {
        self.0.solve(input)
    }
    fn is_legal(&self, input: &[u8]) -> bool {
        self.0.is_legal(input)
    }
    fn trace(&self, input: &str) -> Option<Trace> {
        self.0.trace(input)
    }
    fn optional_newlines(&self) -> usize {
        self.0.optional_newlines()
    }
}

impl Generator for Uncatalogued<'_> {
    fn generate(&self, seed: u64, count: usize) -> Result<Vec<Draft>> {
        self.0.generate(seed, count)
    }
    fn shrink(&self, shrinker: &mut Shrinker) {
        self.0.shrink(shrinker);
    }
    fn excerpt(&self, input: &str, line: usize, dice: &mut Dice) -> Option<String> {
        self.0.excerpt(input, line, dice)
    }
    fn steering(&self) -> crate::assignment::Steering {
        self.0.steering()
    }
    fn without(&self, input: &str, unwanted: &dyn Fn(&Trace) -> usize) -> Option<String> {
        self.0.without(input, unwanted)
    }
}

impl Assignment for Uncatalogued<'_> {
    fn name(&self) -> &str {
        self.0.name()
    }
    fn rubric(&self) -> Rubric<'_> {
        self.0.rubric()
    }
}

type Twist<'a> = Box<dyn Fn(&Order, &mut Observation) + Sync + 'a>;

struct Program<'a> {
    course: &'a Course,
    mistakes: Vec<usize>,
    twists: Vec<Twist<'a>>,
    runs: AtomicUsize,
    easy_seconds: f64,
}

impl Course {
    fn program(&self, mistakes: &[&str]) -> Program<'_> {
        let catalogue = self.assignment.model().unwrap().mistakes();
        let index = |name: &&str| catalogue.iter().position(|it| it.name == *name).expect(name);
        let mistakes = mistakes.iter().map(index).collect();
        Program {
            course: self,
            mistakes,
            twists: Vec::new(),
            runs: AtomicUsize::new(0),
            easy_seconds: 0.0,
        }
    }

    fn check(&self, assignment: &dyn Assignment, subject: &dyn Subject, jobs: usize) -> Report {
        self.check_before(None, assignment, subject, jobs)
    }

    fn check_before(
        &self,
        show_first: super::ShowFirst,
        assignment: &dyn Assignment,
        subject: &dyn Subject,
        jobs: usize,
    ) -> Report {
        let checker = Checker {
            assignment,
            suite: &self.suite,
            workspace: &Workspace::new().unwrap(),
            limits: Limits::DEFAULT,
            comparison: &Comparison::new(Compare::Lines, assignment.optional_newlines()),
            io: Io::Auto,
            jobs,
            scheme: &Keys::default().scheme(&*self.assignment, &|_| false).unwrap(),
        };
        let (report, _) = checker.examine(subject, &|_| {}, show_first).unwrap();
        assert_adds_up(&report);
        let mut again = report.clone();
        assert!(checker.mark(&mut again));
        assert_eq!(again, report);
        report
    }
}

impl<'a> Program<'a> {
    fn with(mut self, twist: impl Fn(&Order, &mut Observation) + Sync + 'a) -> Self {
        self.twists.push(Box::new(twist));
        self
    }

    fn writing(self, change: fn(&str) -> String) -> Self {
        self.with(move |_, seen| seen.output = change(str::from_utf8(&seen.output).unwrap()).into())
    }

    fn failing(self, kind: Kind, when: impl Fn(&Trace) -> bool + Sync + 'a) -> Self {
        let assignment = &self.course.assignment;
        self.with(move |order, seen| {
            if when(&assignment.trace(str::from_utf8(order.input).unwrap()).unwrap()) {
                (seen.failure, seen.output) = (Some(kind), Vec::new());
            }
        })
    }

    fn output(&self, input: &str) -> Vec<u8> {
        let assignment = &self.course.assignment;
        let model = assignment.model().unwrap();
        match self.mistakes.is_empty() {
            true => assignment.solve(input.as_bytes()).unwrap().output,
            false => model.predict(input, &self.mistakes, &Layout::standard(model.slots())).into(),
        }
    }

    fn check(&self) -> Report {
        self.course.check(&*self.course.assignment, self, 1)
    }

    fn check_uncatalogued(&self) -> Report {
        self.course.check(&Uncatalogued(&*self.course.assignment), self, 1)
    }
}

impl Subject for Program<'_> {
    fn run(&self, order: &Order) -> Result<Observation> {
        self.runs.fetch_add(1, Relaxed);
        let (output, is_provisional) =
            (self.output(str::from_utf8(order.input)?), order.seconds.is_some());
        let mut seen = Observation { output, is_provisional, ..Observation::default() };
        self.twists.iter().for_each(|twist| twist(order, &mut seen));
        Ok(seen)
    }

    fn easy_seconds(&self) -> f64 {
        self.easy_seconds
    }
}

/// What holds of every report.
fn assert_adds_up(report: &Report) {
    let costs: f64 = report.findings.iter().filter_map(|finding| finding.cost).sum();
    let steps: f64 = report.steps.iter().map(|step| step.value).sum();
    if report.findings.iter().any(|finding| !finding.is_unmarked) {
        assert!((report.score.unwrap() + costs - 100.0).abs() < 1e-6, "{costs} {:?}", report.score);
        assert!((report.exact_score.unwrap() - steps).abs() < 1e-4, "{:?}", report.steps);
    }
    for rule in &report.rules {
        let is_named = report.findings.iter().any(|it| it.rules().any(|name| name == rule.rule));
        assert!(!is_named || rule.status == RuleStatus::Failed, "{rule:?}");
        assert!(rule.earned() == rule.weight || rule.finding.is_some(), "{rule:?}");
    }
}

fn lost(report: &Report) -> Vec<&str> {
    let lost = report.rules.iter().filter(|rule| rule.status != RuleStatus::Passed);
    lost.map(|rule| &*rule.rule).collect()
}

fn named(report: &Report) -> Vec<&str> {
    let mut rules = Vec::from_iter(report.findings.iter().filter_map(|it| it.rule.as_deref()));
    rules.sort_unstable();
    rules
}

fn amount(trace: &Trace, unit: &str) -> usize {
    trace.sizes.iter().find(|size| size.unit == unit).unwrap().amount
}
