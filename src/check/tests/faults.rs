use super::*;
use crate::assignment::rubric::group_of;

/// The first small case that each mistake fails, for those that leave most of a program standing.
fn narrow_mistakes(course: &Course) -> Vec<(&'static str, &str)> {
    let small =
        Vec::from_iter(course.suite.cases.iter().filter(|case| case.input.len() < 200).take(300));
    let example = |name: &'static str| {
        let program = course.program(&[name]);
        let inputs =
            small.iter().map(|case| (str::from_utf8(&case.input).unwrap(), &case.expected));
        let failing =
            Vec::from_iter(inputs.filter(|(input, answer)| program.output(input) != **answer));
        failing.first().filter(|_| 6 * failing.len() < small.len()).map(|(input, _)| (name, *input))
    };
    course.assignment.model().unwrap().mistakes().iter().filter_map(|it| example(it.name)).collect()
}

#[test]
fn each_catalogued_mistake_is_one_finding_by_its_name() {
    for name in ["tritree", "plates", "nary"] {
        let assignment = builtin::named(name, &[]).unwrap();
        let mut course =
            Course { suite: Suite::draw(&*assignment, 0, 700, 1).unwrap(), assignment };
        course.suite.cases.retain(|case| !case.bulk().0);
        let catalogue = course.assignment.model().unwrap().mistakes();
        let (mut caught, mut exact) = (0, 0);
        let tried = Vec::from_iter(catalogue.iter().filter(|it| group_of(it.rule) != "size"));
        for mistake in &tried {
            let report = course.program(&[mistake.name]).check();
            caught += usize::from(!report.findings.is_empty());
            exact += usize::from(
                matches!(&report.findings[..], [one] if one.rule.as_deref() == Some(mistake.rule)),
            );
        }
        assert!(
            10 * caught >= 9 * tried.len() && 100 * exact >= 95 * caught,
            "{name}: {exact} of {caught}"
        );
    }
}

#[test]
fn mixtures_of_unknown_mistakes_are_covered_and_never_score_more_than_their_parts() {
    let (narrow, mut dice) = (narrow_mistakes(&TRITREE), Dice::new(1, 0));
    let (mut faults, mut exposed, mut findings) = (0, 0, 0);
    for _ in 0..8 {
        let mut chosen: Vec<(&str, &str)> = Vec::new();
        while chosen.len() < 6 {
            let more = [&chosen[..], &[dice.pick(&narrow)]].concat();
            let together = TRITREE.program(&Vec::from_iter(more.iter().map(|it| it.0)));
            // Two mistakes may replace the same step, and then only one of them is made.
            let is_made = |&(name, input): &(&str, &str)| {
                together.output(input) == TRITREE.program(&[name]).output(input)
            };
            if !chosen.contains(&more[chosen.len()]) && more.iter().all(is_made) {
                chosen = more;
            }
        }
        let names = Vec::from_iter(chosen.iter().map(|it| it.0));
        let report = TRITREE.program(&names).check_uncatalogued();
        let is_exposed = |name: &&&str| {
            let alone = TRITREE.program(&[name]);
            report.findings.iter().any(|it| alone.output(&it.input) != it.expected.as_bytes())
        };
        (faults, findings) = (faults + names.len(), findings + report.findings.len());
        exposed += names.iter().filter(is_exposed).count();
        let fewer = TRITREE.program(&names[1..]).check_uncatalogued();
        assert!(fewer.score >= report.score, "{names:?}: {:?}, {:?}", lost(&fewer), lost(&report));
    }
    assert!(
        10 * exposed >= 9 * faults && 4 * findings <= 5 * faults,
        "{exposed} and {findings} for {faults}"
    );
}

#[test]
fn a_crash_on_one_command_hides_no_other_fault_with_any_number_of_jobs() {
    let program = TRITREE.program(&["add-m-leftmost", "rejects-tilde", "del-promotes"]);
    let program = program.failing(Kind::Crash, |trace| trace.exercises("del.no-match"));
    let program = program.failing(Kind::Timeout, |trace| trace.exercises("exchange.same"));
    let [one, five] =
        [1, 5].map(|jobs| TRITREE.check(&Uncatalogued(&*TRITREE.assignment), &program, jobs));
    let due = ["add.rightmost", "del.no-match", "del.subtree", "exchange.same", "syntax.payload"];
    assert_eq!(named(&one), due);
    assert_eq!(lost(&one).len(), due.len());
    assert_eq!(one, five);
}

#[test]
fn a_program_that_fails_at_random_is_inconsistent() {
    let program = TRITREE.program(&[]);
    let turn = AtomicUsize::new(0);
    let program = program.with(|_, seen| {
        seen.output
            .extend(Dice::new(0, turn.fetch_add(1, Relaxed) as u64).one_in(8).then_some(b'?'));
    });
    let report = program.check();
    assert_eq!(Vec::from_iter(report.findings.iter().map(|it| it.kind)), [Kind::Inconsistent]);
    // By shares: 1 - sqrt(1/8).
    assert!((58.0..72.0).contains(&report.score.unwrap()), "{:?}", report.score);
}
