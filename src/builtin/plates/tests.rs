use super::*;
use crate::assignment::dice::Dice;
use crate::builtin::conformance::{Subject, conformance_tests};

const SUBJECT: Subject = Subject {
    new,
    reprint: |input| syntax::parse(input).ok().map(|parsed| syntax::print(&parsed)),
    damage: &[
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
    ],
    small: 64,
};

conformance_tests!(SUBJECT);

#[test]
fn the_contest_sample_is_reproduced_where_it_is_at_hand() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/samples/plates");
    let read = |name| std::fs::read_to_string(folder.join(name));
    if let (Ok(input), Ok(answer)) = (read("sample.in"), read("sample.ans")) {
        assert_eq!(SUBJECT.output(&input), answer + "\n");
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
        assert_eq!(SUBJECT.output(&input), format!("Scenario #1:\n{text}\n\n"), "{operation}");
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
        assert!(SUBJECT.assignment().solve(input.as_bytes()).is_ok(), "{input:?}");
        assert!(!SUBJECT.assignment().is_legal(input.as_bytes()), "{input:?}");
    }
}

#[test]
fn size_thresholds_come_out_exact() {
    let inputs = SUBJECT.inputs(0, 100);
    for (unit, threshold) in
        [("lines of text", 101), ("rules", 257), ("characters in a word", 81), ("scenarios", 100)]
    {
        let amount = |input: &str| {
            let sizes = SUBJECT.assignment().trace(input).unwrap().sizes;
            sizes.iter().find(|size| size.unit == unit).unwrap().amount
        };
        let input = inputs.iter().find(|input| amount(input) > threshold).unwrap();
        let (least, runs) = SUBJECT.shrunk(input, |candidate| amount(candidate) >= threshold);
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
    assert_eq!(SUBJECT.output(&syntax::print(&[scenario])).len(), expected);
}
