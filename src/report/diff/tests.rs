use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::report::visible::columns;

const LINES: Options =
    Options { compare: Compare::Lines, actual_is_cut: false, rows: 9, width: 58 };
const EXACT: Options = Options { compare: Compare::Exact, ..LINES };
const TOKENS: Options = Options { compare: Compare::Tokens, ..LINES };
const CUT: Options = Options { actual_is_cut: true, ..LINES };

/// The rows that differ, with changed characters in brackets.
fn changes(expected: impl AsRef<[u8]>, actual: impl AsRef<[u8]>, options: Options) -> Vec<String> {
    let marked = |line: &Line| -> String {
        let spans = line.spans.iter();
        spans
            .map(|span| if span.changed { format!("[{}]", span.text) } else { span.text.clone() })
            .collect()
    };
    let rows = Diff::new(expected.as_ref(), actual.as_ref(), options).rows;
    let changes = rows.iter().filter_map(|row| match row {
        Row::Changed { expected, actual } => {
            Some(format!("{} | {}", marked(expected), marked(actual)))
        }
        Row::Missing(line) => Some(format!("missing {}", marked(line))),
        Row::Extra(line) => Some(format!("extra {}", marked(line))),
        Row::Same { .. } | Row::Gap(_) => None,
    });
    changes.collect()
}

#[test]
fn changed_characters_are_marked() {
    assert_eq!(changes("a ; b ; c\n", "a , b , c\n", LINES), ["a [;] b [;] c | a [,] b [,] c"]);
}

#[test]
fn an_empty_last_line_may_lack_its_newline() {
    assert!(changes("\n", "", LINES).is_empty());
    assert_eq!(changes("\n\n", "", LINES).len(), 2);
}

#[test]
fn invisible_characters_get_signs() {
    let cases: [(&[u8], &str); 10] = [
        (b"a\0\n", "«NUL»"),
        (b"a\t\n", "«TAB»"),
        (b"a\r\r\n", "«CR»"),
        (b"a\x1b\n", "«ESC»"),
        (b"a\xff\n", "«0xFF»"),
        ("a\u{a0}\n".as_bytes(), "«NBSP»"),
        ("a\u{200b}\n".as_bytes(), "«ZWSP»"),
        ("a\u{202e}\n".as_bytes(), "«U+202E»"),
        ("a\u{430}\n".as_bytes(), "«U+0430»"),
        ("a·\n".as_bytes(), "«U+00B7»"),
    ];
    for (actual, sign) in cases {
        assert_eq!(changes("a\n", actual, LINES), [format!("a | a[{sign}]")]);
    }
}

#[test]
fn a_blank_does_not_look_like_an_underscore() {
    assert_eq!(changes("a_\n", "a \n", LINES), ["a[_] | a[·]"]);
    assert_eq!(Diff::new(b"a\n", b"a \n", LINES).remarks, ["Each · stands for a blank."]);
}

#[test]
fn emptiness_is_named() {
    assert_eq!(changes("a\n", "a\n\n", LINES), ["extra «empty line»"]);
    assert_eq!(changes("a\nb\n", "", LINES), ["a | «no output»", "missing b"]);
    assert_eq!(changes("", "a\n", LINES), ["«no output» | a"]);
}

#[test]
fn only_exact_comparison_marks_line_ends() {
    assert_eq!(changes("a\nb\nc\n", "a\r\nx\r\nc", LINES), ["[b] | [x]"]);
    assert_eq!(changes("a\nb\n", "a\r\nb", EXACT), ["a | a[«CR»]", "b | b[«no newline»]"]);
}

#[test]
fn paragraphs_may_lack_the_last_empty_line() {
    let options = Options { compare: Compare::Paragraphs, ..LINES };
    for actual in ["x\nb", "x\nb\n", "x\nb\n\n"] {
        assert_eq!(changes("a\nb\n\n", actual, options), ["[a] | [x]"]);
    }
    assert_eq!(changes("a\n\n", "a\n\n\n", options), ["extra «empty line»"]);
}

#[test]
fn a_tree_on_one_line_differs() {
    assert_eq!(changes("root\na\n", "root a\n", LINES), ["root | root[·][a]", "missing a"]);
}

#[test]
fn the_first_wrong_token_is_shown() {
    assert_eq!(changes("a b\nc d\n", "a\n\n b  c e\n", TOKENS), ["c [d] | ·b  c [e]"]);
    assert_eq!(changes("a b\n", "a\n", TOKENS), ["missing a [b]"]);
    assert!(changes("a b\n", "a\n\tb  ", TOKENS).is_empty());
}

#[test]
fn a_difference_far_along_or_far_down_is_in_view() {
    let (above, long) = ("same\n".repeat(100_000), "x".repeat(100_000));
    let (right, wrong) = (format!("{long}1{long}\n"), format!("{long}2{long}\n"));
    let shown = changes(format!("{above}{right}{right}"), format!("{above}{wrong}{right}"), LINES);
    assert!(shown[0].contains("x[1]x") && shown[0].contains("x[2]x"), "{shown:?}");
}

#[test]
fn a_cut_output_lacks_no_lines() {
    assert!(changes("one\ntwo\nthree\n", "one\ntw", CUT).is_empty());
    assert_eq!(changes("one\ntwo\nthree\nfour\n", "onx\ntwo\nth", CUT), ["on[e] | on[x]"]);
    assert_eq!(changes("abcdef\ng\n", "axc", CUT), ["a[b]cdef | a[x]c"]);
    assert!(
        changes("one two three\n", "one  tw", Options { actual_is_cut: true, ..TOKENS }).is_empty()
    );
}

#[test]
fn endless_output_gives_a_small_diff() {
    let diff = Diff::new(b"a\n", &b"y\n".repeat(4 << 20), LINES);
    assert_eq!(diff.rows.len(), LINES.rows + 1);
    let last = Row::Gap(Line::remark("… in all, 1 line expected, 4194304 written"));
    assert_eq!(diff.rows.last(), Some(&last));
}

#[test]
fn any_bytes_give_a_bounded_and_visible_diff() {
    let pieces: [&[u8]; 10] =
        [b"a", b"b", b" ", b"\n", b"\n", b"\r", b"\xc3", b"\xa9", b"\x1b", &[b'x'; 40]];
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut text = || -> Vec<u8> {
        let length = random.random_range(0..12);
        (0..length).flat_map(|_| pieces[random.random_range(0..pieces.len())]).copied().collect()
    };
    for round in 0..20_000 {
        let start = text();
        let (expected, actual) = ([start.clone(), text()].concat(), [start, text()].concat());
        let compare =
            [Compare::Exact, Compare::Lines, Compare::Paragraphs, Compare::Tokens][round % 4];
        let options = Options { compare, actual_is_cut: round % 3 == 0, ..LINES };
        let diff = Diff::new(&expected, &actual, options);
        assert!(diff.rows.len() <= options.rows + 2);
        if compare == Compare::Exact && !options.actual_is_cut {
            assert_eq!(changes(&expected, &actual, options).is_empty(), expected == actual);
        }
        for row in &diff.rows {
            let lines = match row {
                Row::Same { expected, actual } | Row::Changed { expected, actual } => {
                    [expected, actual]
                }
                Row::Missing(line) | Row::Extra(line) | Row::Gap(line) => [line, line],
            };
            for text in lines.map(Line::text) {
                assert!(columns(&text) <= options.width && !text.contains(char::is_control));
            }
        }
    }
}
