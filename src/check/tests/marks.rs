use super::*;

fn both_ways(program: &Program) -> [Report; 2] {
    [program.check(), program.check_uncatalogued()]
}

#[test]
fn a_right_program_earns_the_default_points() {
    let report = TRITREE.program(&[]).check();
    let earned = Vec::from_iter(report.groups.iter().map(|it| (&*it.group, it.earned)));
    #[rustfmt::skip]
    assert_eq!(earned, [("syntax", 10.0), ("comma", 8.0), ("add", 20.0), ("del", 20.0), ("exchange", 15.0), ("dollar", 12.0), ("print", 10.0), ("size", 5.0)]);
    assert_eq!(report.score, Some(100.0));
}

#[test]
fn a_command_that_does_nothing_earns_none_of_its_rules() {
    for (mistakes, range) in [
        (&["exchange-does-nothing"][..], 70.0..=85.0),
        (&["exchange-does-nothing", "del-does-nothing"], 45.0..=65.0),
    ] {
        for report in both_ways(&TRITREE.program(mistakes)) {
            assert_eq!(report.groups.iter().find(|it| it.group == "exchange").unwrap().earned, 0.0);
            assert!(range.contains(&report.score.unwrap()), "{:?}", lost(&report));
            assert_eq!(report.findings.len(), mistakes.len(), "{:?}", named(&report));
            let same = report.rules.iter().find(|it| it.rule == "exchange.same").unwrap();
            assert_eq!(same.prerequisite.as_deref(), Some("exchange.rename"));
            let root = &report.findings[same.finding.unwrap() - 1];
            assert_eq!(root.rule.as_deref(), Some("exchange.rename"));
            assert!(report.findings.is_sorted_by(|a, b| a.cost >= b.cost));
        }
    }
}

#[test]
fn a_slip_of_form_is_one_finding_and_hides_no_other() {
    let slips: [fn(&str) -> String; 5] = [
        |output| format!("Welcome to my tree!\n{output}"),
        |output| format!("{output}Done.\n"),
        |output| output.replace(" ; ", " , "),
        |output| output.lines().map(|line| line.replacen(" ; ", "", 1) + "\n").collect(),
        |output| output.lines().map(|line| format!("{line} \n")).collect(),
    ];
    for slip in slips {
        let report = TRITREE.program(&[]).writing(slip).check();
        assert!(report.findings.len() == 1 && report.score == Some(95.0), "{:#?}", report.findings);
        let report = TRITREE.program(&["del-leaves-only"]).writing(slip).check();
        assert!(
            report.findings.len() == 2 && named(&report)[0] == "del.subtree",
            "{:#?}",
            report.findings
        );
    }
}

#[test]
fn a_program_that_passes_only_by_chance_scores_nothing() {
    for answer in ["", "root\n", "Input error.\n"] {
        let program = TRITREE.program(&[]).with(move |_, seen| seen.output = answer.into());
        let report = program.check();
        assert_eq!((report.score, report.findings.len()), (Some(0.0), 1), "{answer}");
    }
    let echo = TRITREE.program(&[]).with(|order, seen| seen.output = order.input.into()).check();
    assert!(echo.score == Some(0.0) && echo.findings.iter().all(|it| !it.is_slip));
}

#[test]
fn a_fault_of_everyday_use_costs_more_than_an_odd_one() {
    let [everyday, odd] =
        ["add-leftmost", "add-m-leftmost"].map(|name| TRITREE.program(&[name]).check());
    assert_eq!(lost(&everyday), lost(&odd));
    assert!(everyday.score < odd.score, "{:?}", everyday.steps);
}

#[test]
fn the_seed_has_no_bearing_on_the_marks() {
    let marks = |course: &Course| {
        let report = course
            .program(&["dollar-r-refuses", "add-tie-newest", "first-close"])
            .check_uncatalogued();
        (report.score, report.rules, report.suite_hash)
    };
    let (one, other) = (marks(&TRITREE), marks(&course("tritree", 7)));
    assert_eq!((one.0, one.1), (other.0, other.1));
    assert_ne!(one.2, other.2);
}

#[test]
fn answers_learnt_by_heart_earn_little() {
    let is_public = |input: &[u8]| TRITREE.suite.cases.iter().any(|case| case.input == input);
    let course = course("tritree", 3);
    let program = course.program(&[]).with(|order, seen| {
        seen.output.retain(|_| is_public(order.input));
    });
    let report = program.check();
    assert!(report.score < Some(90.0), "{:?}", lost(&report));
}
