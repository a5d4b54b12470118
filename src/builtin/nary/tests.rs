use super::*;
use crate::builtin::conformance::{Subject, conformance_tests};

const SUBJECT: Subject = Subject {
    new,
    reprint: |input| syntax::parse(input).ok().map(|parsed| syntax::print(&parsed)),
    damage: &[
        b"",
        b" ",
        b"\n",
        b"-",
        b"+",
        b" #",
        b" 0",
        b"7",
        b"99999999999999999999",
        b"null",
        b"\xff",
    ],
    small: 32,
};

conformance_tests!(SUBJECT);

#[test]
fn the_examples_of_the_statement_are_reproduced() {
    for (input, expected) in [
        ("null\n", ""),
        ("1 #\n", "1\n"),
        ("1 2 3 4 # # # #\n", "1\n2 3 4\n"),
        ("1 3 2 4 # 5 6 # # # #\n", "1\n3 2 4\n5 6\n"),
        ("1 2 3 4 # 5 # 6 # # 7 # #\n", "1\n2 3 4\n5 6\n7\n"),
    ] {
        assert_eq!(SUBJECT.output(input), expected);
        assert!(SUBJECT.assignment().is_legal(input.as_bytes()));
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
        assert!(SUBJECT.assignment().solve(input.as_bytes()).is_ok(), "{input:?}");
        assert!(!SUBJECT.assignment().is_legal(input.as_bytes()), "{input:?}");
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
    let assignment = SUBJECT.assignment();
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
    let inputs = SUBJECT.inputs(0, 100);
    for (unit, threshold) in [("nodes", 1001), ("levels", 257), ("nodes in a level", 101)] {
        let amount = |input: &str| {
            let sizes = SUBJECT.assignment().trace(input).unwrap().sizes;
            sizes.iter().find(|size| size.unit == unit).unwrap().amount
        };
        for input in inputs.iter().filter(|input| amount(input) > threshold) {
            let (least, runs) = SUBJECT.shrunk(input, |candidate| amount(candidate) >= threshold);
            assert_eq!(amount(&least), threshold, "{unit}");
            assert!(runs < 120, "{unit}: {runs}");
        }
    }
}

#[test]
fn a_million_nodes_are_solved_in_a_chain_and_in_a_star() {
    const NODES: usize = 1_000_000;
    assert!(SUBJECT.output(&format!("1{}\n", " 1 #".repeat(NODES - 1))) == "1\n".repeat(NODES));
    assert!(SUBJECT.output(&"1 ".repeat(NODES)) == format!("1\n{}1\n", "1 ".repeat(NODES - 2)));
}
