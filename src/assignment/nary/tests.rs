use std::collections::BTreeSet;

use super::*;
use crate::assignment::LARGE_INPUT;
use crate::assignment::dice::Dice;
use crate::assignment::layout::Layout;
use crate::assignment::model::group_of;
use crate::assignment::shrink::Trial;

/// The most bytes in a shrunk input, unless the fault is one of size.
const SMALL: usize = 32;
const DAMAGE: &[&[u8]] =
    &[b"", b" ", b"\n", b"-", b"+", b" #", b" 0", b"7", b"99999999999999999999", b"null", b"\xff"];

fn assignment() -> Box<dyn Assignment> {
    new(&[]).unwrap()
}

fn output(input: &str) -> String {
    String::from_utf8(assignment().solve(input.as_bytes()).unwrap().output).unwrap()
}

fn predict(input: &str, mistakes: &[usize]) -> String {
    let assignment = assignment();
    let model = assignment.model().unwrap();
    model.predict(input, mistakes, &Layout::standard(model.slots()))
}

fn inputs(seed: u64, count: usize) -> Vec<String> {
    let drafts = assignment().generate(seed, count).unwrap();
    drafts.into_iter().map(|draft| String::from_utf8(draft.input).unwrap()).collect()
}

/// Whether the checker, which forgives the last newlines, would see the mistake.
fn exposes(input: &str, mistake: usize) -> bool {
    let (expected, actual) = (output(input), predict(input, &[mistake]));
    let missing =
        expected.strip_prefix(&actual).filter(|rest| rest.bytes().all(|byte| byte == b'\n'));
    missing.is_none_or(|rest| rest.len() > assignment().optional_newlines())
}

/// The shrunk input, and how many runs it took.
fn shrunk(input: &str, fails: impl Fn(&str) -> bool) -> (String, usize) {
    let (assignment, mut runs) = (assignment(), 0);
    let mut test = |candidate: &str| {
        assert!(assignment.is_legal(candidate.as_bytes()), "{candidate:?}");
        runs += 1;
        if fails(candidate) { Trial::Fails } else { Trial::Rejected }
    };
    let mut shrinker = Shrinker::new(input.to_owned(), &mut test);
    shrinker.settle(|shrinker| assignment.shrink(shrinker));
    (shrinker.best().to_owned(), runs)
}

#[test]
fn generated_cases_are_legal_and_the_model_agrees() {
    let assignment = assignment();
    let inputs = inputs(1, 2000);
    for input in &inputs {
        assert!(assignment.is_legal(input.as_bytes()), "{input:?}");
        assert!(assignment.solve(input.as_bytes()).unwrap().depends_on.is_empty(), "{input:?}");
        assert!(assignment.model().unwrap().can_handle(input));
        assert!(predict(input, &[]) == output(input), "{input:?}");
    }
    let large =
        |inputs: &[String]| inputs.iter().filter(|input| input.len() >= LARGE_INPUT).count();
    assert!((6..=8).contains(&large(&inputs)));
    assert_eq!(large(&inputs[..100]), large(&inputs));
}

#[test]
fn a_seed_repeats_its_cases_whatever_the_count() {
    assert!(inputs(5, 40) == inputs(5, 90)[..40]);
    assert!(inputs(5, 40) != inputs(6, 40));
}

#[test]
fn damaged_inputs_are_refused_or_survive_a_round_trip() {
    let (originals, mut accepted) = (inputs(2, 12), 0);
    let mut dice = Dice::new(2, 0);
    for _ in 0..5000 {
        let mut bytes = dice.pick(&originals).into_bytes();
        for _ in 0..dice.within(1..=3) {
            let at = dice.below(bytes.len());
            bytes.splice(at..at + dice.below(2), dice.pick(DAMAGE).iter().copied());
        }
        let Ok(parsed) = syntax::parse(&bytes) else { continue };
        accepted += 1;
        assert_eq!(syntax::parse(syntax::print(&parsed).as_bytes()).unwrap(), parsed);
        let input = str::from_utf8(&bytes).unwrap();
        assert_eq!(predict(input, &[]), output(input), "{input:?}");
        let steps = assignment().model().unwrap().explain(input).unwrap();
        assert_eq!(String::from_iter(steps.into_iter().map(|step| step.output)), output(input));
    }
    assert!(accepted > 300, "{accepted}");
}

#[test]
fn the_first_cases_catch_every_mistake_and_show_every_rule() {
    let assignment = assignment();
    let model = assignment.model().unwrap();
    let rules = BTreeSet::from_iter(model.rules().iter().map(|rule| rule.name));
    assert_eq!(BTreeSet::from_iter(model.mistakes().iter().map(|mistake| mistake.rule)), rules);
    for seed in 0..6 {
        let mut inputs = inputs(seed, 150);
        inputs.sort_by_key(String::len);
        for (index, mistake) in model.mistakes().iter().enumerate() {
            assert!(inputs.iter().any(|input| exposes(input, index)), "{} {seed}", mistake.name);
        }
        assert_eq!(
            BTreeSet::from_iter(inputs.iter().flat_map(|input| model.trace(input).shown)),
            rules
        );
    }
}

#[test]
fn mistakes_combine_without_a_panic() {
    let (inputs, mut dice) = (inputs(3, 300), Dice::new(3, 0));
    let (catalogue, mut wrong) = (mistakes::CATALOGUE.len(), 0);
    for input in inputs.iter().filter(|input| input.len() < LARGE_INPUT) {
        for count in [2, 3, 3, 5, 9, catalogue] {
            let chosen = Vec::from_iter((0..count).map(|_| dice.below(catalogue)));
            wrong += usize::from(predict(input, &chosen) != output(input));
        }
    }
    assert!(wrong > inputs.len());
}

#[test]
fn each_mistake_shrinks_to_a_small_input_that_needs_its_rule() {
    let assignment = assignment();
    let model = assignment.model().unwrap();
    let inputs = inputs(4, 150);
    for (index, mistake) in model.mistakes().iter().enumerate() {
        for input in inputs.iter().filter(|input| exposes(input, index)).take(3) {
            let (least, runs) = shrunk(input, |candidate| exposes(candidate, index));
            let context = format!("{}: {runs} runs to {least:?}", mistake.name);
            assert!(runs <= 400, "{context}");
            assert!(group_of(mistake.rule) == "size" || least.len() <= SMALL, "{context}");
            let trace = model.trace(&least);
            assert!(
                trace.rules().any(|rule| group_of(rule) == group_of(mistake.rule)),
                "{context}"
            );
        }
    }
}

#[test]
fn calibrations_and_probes_are_legal_and_reach_every_slot() {
    let assignment = assignment();
    let model = assignment.model().unwrap();
    assert!(assignment.probes().iter().all(|probe| assignment.is_legal(probe.as_bytes())));
    let mut settled = Vec::new();
    for calibration in model.calibrations() {
        assert!(calibration.slots.len() <= 4);
        assert!(calibration.inputs.iter().all(|input| assignment.is_legal(input.as_bytes())));
        for &slot in calibration.slots {
            let mut layout = Layout::standard(model.slots());
            layout.0[slot] = "@".into();
            assert!(model.predict(calibration.inputs[0], &[], &layout).contains('@'));
            settled.push(slot);
        }
    }
    settled.sort_unstable();
    assert_eq!(settled, Vec::from_iter(0..model.slots().len()));
}

#[test]
fn wide_cases_come_only_with_a_graded_reading() {
    for (value, expected) in [("accept", true), ("refuse", false), ("open", false)] {
        let assignment = new(&[format!("wide-integers={value}")]).unwrap();
        let is_wide =
            |draft: &Draft| !assignment.solve(&draft.input).unwrap().depends_on.is_empty();
        assert_eq!(assignment.generate(0, 60).unwrap().iter().any(is_wide), expected);
    }
}

#[test]
fn the_examples_of_the_statement_are_reproduced() {
    for (input, expected) in [
        ("null\n", ""),
        ("1 #\n", "1\n"),
        ("1 2 3 4 # # # #\n", "1\n2 3 4\n"),
        ("1 3 2 4 # 5 6 # # # #\n", "1\n3 2 4\n5 6\n"),
        ("1 2 3 4 # 5 # 6 # # 7 # #\n", "1\n2 3 4\n5 6\n7\n"),
    ] {
        assert_eq!(output(input), expected);
        assert!(assignment().is_legal(input.as_bytes()));
    }
}

#[test]
fn errors_name_the_token_and_the_cause() {
    for (input, message) in [
        ("\n", "token 1: the input is empty"),
        ("# 1\n", "token 1: expected the root's value or `null`, found `#`"),
        ("1 2 # # 3\n", "token 5: `3` has no parent"),
        ("null 1\n", "token 2: `1` has no parent"),
        ("1 null #\n", "token 2: `null` is neither"),
        ("1 2# #\n", "token 2: `2#` is neither"),
        ("1 - #\n", "token 2: `-` is neither"),
    ] {
        let error = syntax::parse(input.as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn tolerated_inputs_are_not_legal() {
    for input in ["1 # #\n", "1 2\n", "1 2 3 #\n", "1  #\n", "1\n#\n", "1 #\n\n", "null #\n"] {
        assert!(assignment().solve(input.as_bytes()).is_ok(), "{input:?}");
        assert!(!assignment().is_legal(input.as_bytes()), "{input:?}");
    }
}

#[test]
fn the_reading_decides_how_wide_values_are_written() {
    let solve = |value: &str| {
        let assignment = new(&[format!("wide-integers={value}")]).unwrap();
        assignment.solve(b"1 2 # +5 007 -0 -01 2147483648\n")
    };
    assert_eq!(solve("accept").unwrap().output, b"1\n2\n5 7 0 -1 2147483648\n");
    assert_eq!(solve("verbatim").unwrap().output, b"1\n2\n+5 007 -0 -01 2147483648\n");
    assert!(solve("refuse").unwrap_err().to_string().starts_with("token 4: `+5`"));
    for (value, wide) in [
        ("+5", true),
        ("007", true),
        ("-0", true),
        ("2147483648", true),
        ("-2147483648", false),
        ("0", false),
    ] {
        assert_eq!(syntax::is_wide(value), wide, "{value}");
    }
}

#[test]
fn drawings_list_the_nodes_in_preorder() {
    let assignment = assignment();
    let model = assignment.model().unwrap();
    let drawing = model.draw("1 2 3 # 4 # 5 # # #\n").unwrap();
    let nodes = Vec::from_iter(drawing.nodes.iter().map(|node| (node.label.as_str(), node.parent)));
    assert_eq!(
        nodes,
        [("1", None), ("2", Some(0)), ("4", Some(1)), ("3", Some(0)), ("5", Some(3))]
    );
    assert_eq!(model.draw("null\n"), None);
}

#[test]
fn size_thresholds_come_out_exact() {
    let inputs = inputs(0, 100);
    for (unit, threshold) in [("nodes", 1001), ("levels", 257), ("nodes in a level", 101)] {
        let amount = |input: &str| {
            let sizes = assignment().model().unwrap().trace(input).sizes;
            sizes.iter().find(|size| size.unit == unit).unwrap().amount
        };
        for input in inputs.iter().filter(|input| amount(input) > threshold) {
            let (least, runs) = shrunk(input, |candidate| amount(candidate) >= threshold);
            assert_eq!(amount(&least), threshold, "{unit}");
            assert!(runs < 120, "{unit}: {runs}");
        }
    }
}

#[test]
fn a_million_nodes_are_solved_in_a_chain_and_in_a_star() {
    const NODES: usize = 1_000_000;
    assert!(output(&format!("1{}\n", " 1 #".repeat(NODES - 1))) == "1\n".repeat(NODES));
    assert!(output(&"1 ".repeat(NODES)) == format!("1\n{}1\n", "1 ".repeat(NODES - 2)));
}
