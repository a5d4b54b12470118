use std::sync::Mutex;

use super::*;
use crate::result::Verdict;
use crate::submission::Start;
use crate::suite::{Case, Origin};

/// Adds the seconds that the program would take up in `total`, under a full limit of two.
fn taking<'a>(
    program: Program<'a>,
    total: &'a Mutex<f64>,
    seconds: fn(&Trace) -> f64,
) -> Program<'a> {
    program.with(move |order, seen| {
        let trace = TRITREE.assignment.trace(str::from_utf8(order.input).unwrap()).unwrap();
        let limit = order.seconds.map_or(2.0, |limit| limit.min(2.0));
        seen.seconds = seconds(&trace).min(limit);
        seen.failure = (seconds(&trace) > limit).then_some(Kind::Timeout);
        *total.lock().unwrap() += seen.seconds;
    })
}

#[test]
fn time_that_explodes_with_depth_costs_one_rule_of_size_and_little_waiting() {
    let total = Mutex::new(0.0);
    let exponential = |trace: &Trace| 1e-7 * 3f64.powi(amount(trace, "levels") as i32);
    let report = taking(TRITREE.program(&[]), &total, exponential).check();
    assert_eq!(lost(&report), ["size.depth"]);
    assert_eq!(report.findings.len(), 1);
    assert!(report.notes[0].starts_with("Skipped"), "{:?}", report.notes);
    assert!(*total.lock().unwrap() < 14.0, "{total:?}");
}

#[test]
fn a_check_ends_though_a_case_of_the_seed_raises_the_short_limit() {
    let cases = TRITREE.suite.cases.iter().filter(|case| case.origin == Origin::Seed);
    let is_new =
        |case: &&Case| TRITREE.suite.cases.iter().filter(|it| it.input == case.input).count() == 1;
    let slow = &cases.filter(is_new).min_by_key(|case| case.bulk()).unwrap().input;
    let program = TRITREE.program(&[]).with(|order, seen| {
        let trace = TRITREE.assignment.trace(str::from_utf8(order.input).unwrap()).unwrap();
        let hangs = trace.exercises("exchange.same");
        let limit = order.seconds.unwrap_or(2.0);
        seen.seconds = if hangs { limit } else { limit.min(0.5 * f64::from(order.input == slow)) };
        seen.failure = (seen.seconds >= limit).then_some(Kind::Timeout);
    });
    assert_eq!(lost(&program.check()), ["exchange.same"]);
}

#[test]
fn a_hang_that_breaks_several_rules_is_one_finding() {
    let program = TRITREE.program(&[]).with(|order, seen| {
        seen.failure = order.input.windows(2).any(|it| it == b",,").then_some(Kind::Timeout);
    });
    let report = program.check();
    assert_eq!(report.findings.len(), 1, "{:?}", named(&report));
}

#[test]
fn a_program_that_always_hangs_gets_one_finding_after_few_runs() {
    let total = Mutex::new(0.0);
    let report = taking(TRITREE.program(&[]), &total, |_| f64::INFINITY).check();
    assert_eq!((report.findings.len(), report.score), (1, Some(0.0)));
    assert!(report.rules.iter().all(|rule| rule.finding == Some(1)));
    assert!(*total.lock().unwrap() < 6.0, "{total:?}");
}

#[test]
fn a_program_that_is_slow_on_every_line_loses_the_rules_of_size_and_still_shows_its_fault() {
    let total = Mutex::new(0.0);
    let slow = |trace: &Trace| 0.1 * amount(trace, "lines") as f64;
    let program = Program { easy_seconds: 0.1, ..TRITREE.program(&["del-promotes"]) };
    let report = taking(program, &total, slow).check();
    assert_eq!(named(&report), ["del.subtree", "size.lines"]);
    let is_due = |rule: &&str| rule.starts_with("size.") || rule.starts_with("del.");
    assert!(lost(&report).iter().all(is_due), "{:?}", lost(&report));
    assert_eq!(report.groups.iter().find(|it| it.group == "size").unwrap().earned, 0.0);
    assert!(*total.lock().unwrap() < 35.0, "{total:?}");
}

#[test]
fn a_slow_program_that_ends_in_time_passes() {
    let total = Mutex::new(0.0);
    let slow = |trace: &Trace| if trace.exercises("dollar.only-one") { 0.7 } else { 0.0 };
    let report = taking(TRITREE.program(&[]), &total, slow).check();
    assert_eq!((report.verdict, report.cases.passed), (Verdict::Pass, report.cases.total));
}

#[test]
fn a_warm_run_that_a_fresh_one_contradicts_neither_decides_nor_restarts_the_check() {
    for (is_wrong_warm, verdict) in [(true, Verdict::Pass), (false, Verdict::Fail)] {
        let fresh = AtomicUsize::new(0);
        let program = TRITREE.program(&[]).with(|order, seen| {
            seen.warm = order.start == Start::Warm;
            fresh.fetch_add(usize::from(!seen.warm), Relaxed);
            if seen.warm == is_wrong_warm && (!seen.warm || order.input.starts_with(b"Del")) {
                seen.failure = Some(Kind::Crash);
            }
        });
        let report = program.check();
        assert_eq!(report.verdict, verdict);
        assert!(4 * fresh.load(Relaxed) < report.cases.total, "{fresh:?}");
    }
}

#[test]
fn a_spent_budget_is_told_and_spares_the_small_cases_of_the_other_rules() {
    // No feature tells these hangs from other cases, so they use the budget up.
    let program = TRITREE.program(&[]).with(|order, seen| {
        let is_hit = order.input.len() > 60 && order.input.len() % 5 == 0;
        seen.failure = is_hit.then_some(Kind::Timeout);
    });
    let report = program.check();
    assert!(
        report.notes.iter().any(|note| note.contains("takes too long to be given")),
        "{:?}",
        report.notes
    );
    assert!(report.score > Some(50.0), "{:?}", lost(&report));
}

#[test]
fn a_first_failure_is_shown_early_and_changes_neither_the_report_nor_much_of_its_cost() {
    for mistakes in [&[][..], &["del-promotes"]] {
        let (plain, watched) = (TRITREE.program(mistakes), TRITREE.program(mistakes));
        let shown = Mutex::new(Vec::new());
        let show = |finding| shown.lock().unwrap().push((finding, watched.runs.load(Relaxed)));
        assert_eq!(
            TRITREE.check_before(Some(&show), &*TRITREE.assignment, &watched, 1),
            plain.check()
        );
        let (shown, runs) = (shown.into_inner().unwrap(), plain.runs.load(Relaxed));
        assert_eq!(shown.len(), mistakes.len());
        assert!(watched.runs.load(Relaxed) <= runs + 300 * mistakes.len());
        for (finding, after) in shown {
            assert_eq!(finding.actual.as_bytes(), plain.output(&finding.input));
            assert!(finding.input.lines().count() <= 4 && 5 * after < runs, "{after} {finding:?}");
        }
    }
}
