use std::collections::BTreeSet;

use super::*;
use crate::assignment::LARGE_INPUT;
use crate::assignment::dice::Dice;
use crate::assignment::layout::Layout;
use crate::assignment::model::group_of;
use crate::assignment::shrink::Trial;

/// The most bytes in a shrunk input, unless the fault is one of size.
const SMALL: usize = 64;
const DAMAGE: &[&[u8]] = &[
    b"",
    b" ",
    b"\n",
    b"\r",
    b"-",
    b"+",
    b",",
    b"0",
    b"7",
    b"99999999999999999999",
    b"\xff",
    "é".as_bytes(),
];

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
fn the_contest_sample_is_reproduced_where_it_is_at_hand() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/samples/plates");
    let read = |name| std::fs::read_to_string(folder.join(name));
    if let (Ok(input), Ok(answer)) = (read("sample.in"), read("sample.ans")) {
        assert_eq!(output(&input), answer + "\n");
    }
}

#[test]
fn each_operation_does_what_it_says() {
    for (operation, text) in [
        ("SHIFT L 1", "\nf gh\nabc d e"),
        ("SHIFT W -1", "e abc d\n\ngh f"),
        ("SHIFT C 4", "bca d e\n\nf gh"),
        ("SHIFT C -100000000000000000000000", "cab d e\n\nf gh"),
        ("PERM L 3,1 2,4", "f gh\n\nabc d e"),
        ("PERM W 1,2 2,3", "d e abc\n\ngh f"),
        ("PERM C 1,18446744073709551618 1,3", "cba d e\n\nf gh"),
    ] {
        let input = format!("1\n3\nabc d e\n\nf gh\n1\n{operation}\n");
        assert_eq!(output(&input), format!("Scenario #1:\n{text}\n\n"), "{operation}");
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (input, message) in [
        ("", "line 1: expected the number of scenarios, found the end"),
        ("1\n-1\n", "line 2: expected the number of text lines, found `-1`"),
        ("1\n99999999999999999999999\na\n", "line 4: expected a text line, found the end"),
        ("1\n1\na  b\n0\n", "line 3: the text `a  b` has two blanks"),
        ("1\n1\na \n0\n", "line 3: the text `a ` ends with a blank"),
        ("1\n0\n1\nperm L 1,2\n", "line 4: expected a PERM or SHIFT rule"),
        ("1\n0\n1\nPERM X 1,2\n", "line 4: expected one blank and L, W or C"),
        ("1\n0\n1\nPERM L\n", "line 4: PERM needs at least one pair"),
        ("1\n0\n1\nPERM L 0,2\n", "line 4: `0,2` has an index below 1"),
        ("1\n0\n1\nPERM L 1, 2\n", "line 4: expected a pair of indices"),
        ("1\n0\n1\nSHIFT L 1 2\n", "line 4: SHIFT needs one integer, found `1 2`"),
        ("1\n0\n0\n\nx\n", "line 5: `x` comes after the last scenario"),
    ] {
        let error = syntax::parse(input.as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
    let strict = new(&["wide-integers=refuse".into()]).unwrap();
    let error = strict.solve(b"1\n1\na\n2\nSHIFT L -2147483648\nSHIFT L 2147483648\n").unwrap_err();
    assert!(error.to_string().starts_with("line 6: "), "{error}");
}

#[test]
fn tolerated_inputs_are_not_legal() {
    let long = format!("1\n1\n{}\n0\n", "a".repeat(BOUND + 1));
    let tolerated =
        ["0\n", "1\n0\n0\n\n", "1 \n0\n0\n", "1\n1\né\n0\n", "1\n0\n1\nSHIFT L +1\n", &long];
    for input in tolerated {
        assert!(assignment().solve(input.as_bytes()).is_ok(), "{input:?}");
        assert!(!assignment().is_legal(input.as_bytes()), "{input:?}");
    }
}

#[test]
fn size_thresholds_come_out_exact() {
    let inputs = inputs(0, 100);
    for (unit, threshold) in
        [("lines of text", 101), ("rules", 257), ("characters in a word", 81), ("scenarios", 100)]
    {
        let amount = |input: &str| {
            let sizes = assignment().model().unwrap().trace(input).sizes;
            sizes.iter().find(|size| size.unit == unit).unwrap().amount
        };
        let input = inputs.iter().find(|input| amount(input) > threshold).unwrap();
        let (least, runs) = shrunk(input, |candidate| amount(candidate) >= threshold);
        assert_eq!(amount(&least), threshold, "{unit}");
        assert!(runs < 200, "{unit}: {runs}");
    }
}

#[test]
fn the_stated_maximum_is_solved_with_every_length_and_many_pairs() {
    let mut dice = Dice::new(0, 0);
    let line = |length: usize| "a".repeat(length) + &" b".repeat((BOUND - length) / 2);
    let operation = |index: usize| {
        let target = syntax::Target::ALL[1 + index % 2];
        let pairs = (0..200).map(|_| [(); 2].map(|()| dice.within(1..=BOUND)));
        match index % 5 {
            0 => syntax::Operation::shift(target, i64::MAX),
            _ => syntax::Operation::perm(target, pairs),
        }
    };
    let scenario = Scenario {
        lines: (1..=BOUND).map(line).collect(),
        operations: (0..BOUND).map(operation).collect(),
    };
    let expected =
        "Scenario #1:\n\n".len() + scenario.lines.iter().map(|line| line.len() + 1).sum::<usize>();
    assert_eq!(output(&syntax::print(&[scenario])).len(), expected);
}
