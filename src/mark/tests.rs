use super::sheet::Entry;
use super::*;
use crate::assignment::dice::Dice;
use crate::assignment::rubric::{Rule, Tier};
use crate::assignment::trace::intern;
use crate::builtin;
use crate::suite::Suite;

use Outcome::{Failed, Passed, TooSlow};

fn score(sheet: &Sheet, outcomes: &[Outcome]) -> f64 {
    mark(sheet, &[Reading { slips: Vec::new(), outcomes: outcomes.into() }], &sheet.set_of([]))
        .score
}

/// Each case exercises the rules at these places, and has an answer of its own.
fn sheet_of(rules: Vec<(Rule, f64)>, cases: &[&[usize]]) -> Sheet {
    let singled_out = RuleSet::with_capacity(rules.len());
    let mut sheet =
        Sheet { rules, cases: Vec::new(), singled_out, everyday: 0.0, folders: Vec::new() };
    for (answer, rules) in cases.iter().enumerate() {
        let (exercised, shown) = (sheet.set_of(rules.to_vec()), sheet.set_of(rules.to_vec()));
        sheet.cases.push(Entry {
            exercised,
            shown,
            answer,
            is_generated: true,
            is_everyday: false,
        });
    }
    sheet
}

fn random_sheet(dice: &mut Dice, rules: usize, cases: usize) -> Sheet {
    let mut listed: Vec<(Rule, f64)> = Vec::new();
    for at in 0..rules {
        let name = intern(&format!("{}.{at}", dice.pick(&["a", "a", "b", "b", "size"])));
        let rule = Rule::new(name, dice.pick(&[Tier::Basic, Tier::Ordinary, Tier::Special]), "");
        let rule = match (listed.is_empty(), dice.below(4)) {
            (false, 0) => rule.needs(dice.pick(&listed).0.name),
            (false, 1) => rule.idle_beside(dice.pick(&listed).0.name),
            _ => rule,
        };
        listed.push((rule, dice.below(6) as f64));
    }
    let own = |at: usize, dice: &mut Dice| match at < rules {
        true => vec![at],
        false => (0..dice.below(5).min(rules)).map(|_| dice.below(rules)).collect(),
    };
    let sets = Vec::from_iter((0..cases).map(|at| own(at, dice)));
    let mut sheet = sheet_of(listed, &Vec::from_iter(sets.iter().map(Vec::as_slice)));
    let answers = dice.pick(&[2, 5, 1000]);
    for case in &mut sheet.cases {
        (case.answer, case.is_generated, case.is_everyday) =
            (dice.below(answers), !dice.one_in(5), dice.one_in(3));
    }
    sheet.everyday = dice.pick(&[0.0, 0.3]);
    sheet.singled_out = sheet.set_of((0..rules).filter(|_| dice.one_in(2)));
    sheet
}

/// Failures that go by a few rules, failures at random, or both.
fn random_outcomes(dice: &mut Dice, sheet: &Sheet) -> Vec<Outcome> {
    let broken = sheet
        .set_of((0..dice.below(4).min(sheet.rules.len())).map(|_| dice.below(sheet.rules.len())));
    let (rarity, is_slow) = (dice.pick(&[1, 3, 20, 400]), dice.one_in(6));
    let outcome = |case: &Entry| match !case.exercised.is_disjoint(&broken) && !dice.one_in(3)
        || dice.one_in(rarity)
    {
        true => Failed,
        false if is_slow && dice.one_in(2) => TooSlow,
        false => Passed,
    };
    sheet.cases.iter().map(outcome).collect()
}

fn assert_steady(dice: &mut Dice, sheet: &Sheet, steps: usize) {
    let slip = sheet.rules.first().map(|(rule, _)| rule.name.to_owned());
    let mut readings =
        [vec![], vec![slip]].map(|slips| Reading { slips, outcomes: random_outcomes(dice, sheet) });
    let mut last = 0.0;
    for _ in 0..steps {
        let suspected = sheet.set_of((0..sheet.rules.len()).filter(|_| dice.one_in(3)));
        let now = mark(sheet, &readings, &suspected);
        assert!(last - 1e-9 <= now.score && now.score <= 100.0 + 1e-9, "{last}, then {now:?}");
        let slips = now
            .terms
            .iter()
            .filter(|it| matches!(it.step, Step::Slips(_) | Step::SlipIn(_)))
            .map(|it| -it.value);
        let lost: f64 = now.losses.iter().map(|loss| loss.amount).chain(slips).sum();
        assert!((now.score + lost - 100.0).abs() < 1e-6, "{now:?}");
        last = now.score;
        let outcomes = &mut readings[dice.below(2)].outcomes;
        let failed = Vec::from_iter((0..outcomes.len()).filter(|&at| outcomes[at] == Failed));
        if !failed.is_empty() {
            outcomes[dice.pick(&failed)] = Passed;
        }
    }
}

#[test]
fn one_more_pass_never_lowers_a_mark_and_every_point_lost_is_accounted_for() {
    for seed in 0..400 {
        let mut dice = Dice::new(seed, 0);
        let rules = dice.pick(&[0, 1, 3, 8, 14]);
        let mut sheet = random_sheet(&mut dice, rules, 40);
        if dice.one_in(8) {
            sheet.folders =
                vec![("a".into(), 3.0, (0..10).collect()), ("b".into(), 1.0, (5..40).collect())];
        }
        assert_steady(&mut dice, &sheet, 60);
    }
}

#[test]
fn one_more_pass_never_lowers_the_mark_of_a_built_in_assignment() {
    for name in ["tritree", "plates", "nary"] {
        let assignment = builtin::named(name, &[]).unwrap();
        let mut suite = Suite::draw(&*assignment, 0, 300, 1).unwrap();
        suite.cases.retain(|case| !case.bulk().0);
        let scheme = Keys::default().scheme(&*assignment, &|_| false).unwrap();
        let sheet = Sheet::new(&*assignment, &Vec::from_iter(&suite.cases), &scheme);
        assert!(sheet.everyday == 0.3 && sheet.cases.iter().any(|case| case.is_everyday));
        (0..12).for_each(|seed| assert_steady(&mut Dice::new(seed, 1), &sheet, 12));
    }
}

#[test]
fn the_rules_set_aside_leave_as_many_points_as_any_others() {
    for seed in 0..200 {
        let mut dice = Dice::new(seed, 2);
        let sheet = random_sheet(&mut dice, 9, 40);
        let (outcomes, none) = (random_outcomes(&mut dice, &sheet), sheet.set_of([]));
        let search = Search::new(&sheet, &outcomes, &none);
        let points = |lost: RuleSet| lost.ones().map(|rule| sheet.rules[rule].1).sum::<f64>();
        let covers = |aside: &RuleSet| {
            let mut failed = sheet.cases.iter().zip(&outcomes).filter(|it| *it.1 == Failed);
            failed.all(|(case, _)| case.exercised.is_clear() || !case.exercised.is_disjoint(aside))
        };
        let all =
            (0..1 << 9).map(|bits: usize| sheet.set_of((0..9).filter(|at| bits >> at & 1 == 1)));
        let least =
            all.filter(covers).map(|aside| points(search.lost(&aside))).fold(f64::MAX, f64::min);
        let best = search.best(none.clone());
        assert!(covers(&best.aside) && points(best.lost) == least, "seed {seed}");
    }
}

#[test]
fn a_large_rubric_with_failures_at_random_is_marked() {
    let mut dice = Dice::new(0, 3);
    let sheet = random_sheet(&mut dice, 200, 2000);
    for rarity in [2, 8, 30, 100] {
        let outcomes =
            Vec::from_iter((0..2000).map(|_| if dice.one_in(rarity) { Failed } else { Passed }));
        assert!((10.0..100.0).contains(&score(&sheet, &outcomes)));
    }
}

#[test]
fn each_step_gives_what_the_manual_says() {
    let rule = |name, points| (Rule::new(name, Tier::Basic, ""), points);
    let rules = vec![rule("a.x", 6.0), (rule("a.y", 0.0).0.needs("a.x"), 3.0), rule("size.z", 1.0)];
    let mut sheet = sheet_of(rules, &[&[0], &[0], &[0], &[0, 1], &[2], &[]]);
    let near = |one: f64, other: f64| assert!((one - other).abs() < 1e-9, "{one}, not {other}");
    near(score(&sheet, &[Passed, Passed, Passed, Failed, Passed, Passed]), 70.0);
    // By shares, since setting the basic rule aside would leave one point.
    near(score(&sheet, &[Failed, Passed, Passed, Passed, Passed, Passed]), 70.0);
    near(score(&sheet, &[Passed, Passed, Passed, Passed, Passed, Failed]), 100.0 * 5.0 / 6.0);
    near(score(&sheet, &[Passed, TooSlow, TooSlow, Passed, TooSlow, Passed]), 90.0);
    (0..4).for_each(|at| sheet.cases[at].is_everyday = true);
    sheet.everyday = 0.3;
    near(score(&sheet, &[Passed, Passed, Passed, Failed, Passed, Passed]), 49.0 + 15.0);
    let readings = [(0, Failed), (1, Passed)]
        .map(|(slips, all)| Reading { slips: vec![None; slips], outcomes: vec![all; 6] });
    near(mark(&sheet, &readings, &sheet.set_of([])).score, 95.0);

    let mut sheet = sheet_of(Vec::new(), &[&[][..]; 8]);
    (0..4).for_each(|at| sheet.cases[at].answer = 0);
    let failing = |failed: usize| {
        Vec::from_iter((0..8).map(|at| if at < 8 - failed { Passed } else { Failed }))
    };
    near(score(&sheet, &failing(1)), 50.0);
    near(score(&sheet, &failing(4)), 0.0);
    sheet.cases.iter_mut().for_each(|case| case.is_generated = false);
    near(score(&sheet, &failing(4)), 50.0);
}

#[test]
fn points_go_by_group_or_rule_and_weights_become_points() {
    let tritree = builtin::named("tritree", &[]).unwrap();
    let scheme = |points: Option<&str>, weights: Option<&str>, everyday| {
        let [points, weights] = [points, weights].map(|text| text.map(|it| it.parse().unwrap()));
        Keys::new(points, weights, everyday)?.scheme(&*tritree, &|_| false)
    };
    let default = scheme(None, None, None).unwrap();
    assert_eq!(default.everyday, 30.0);
    for (points, weights, rightmost) in [
        (Some(""), None, default.points("add.rightmost")),
        (Some("add = 120"), None, 6.0 * default.points("add.rightmost")),
        (Some("add.rightmost = 10\n[del]"), None, 10.0),
        (Some("\"add.rightmost\" = 10\nadd = 20"), None, 10.0),
        (None, Some(""), 1.0),
        (None, Some("add = 6"), 6.0),
    ] {
        let scheme = scheme(points, weights, None).unwrap();
        assert!(
            (scheme.points("add.rightmost") - rightmost).abs() < 1e-9 && scheme.everyday == 0.0
        );
    }
    assert_eq!(scheme(Some("add = 1"), None, Some(12.0)).unwrap().everyday, 12.0);
    let refusal = |table| scheme(Some(table), None, None).unwrap_err().to_string();
    assert!(refusal("add = 5\n\"add.child\" = 6").contains("its rules are given 6"));
    assert!(refusal("ad = 5").contains("no rule or group `ad`"));
    assert!(scheme(Some(""), Some(""), None).is_err() && scheme(None, None, Some(101.0)).is_err());
}
