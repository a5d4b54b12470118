//! Edits to numbers, strings and formats.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::syntax::{self, Node};
use super::{Edit, Editor, Idiom, Kind};

/// A number from this size on may be the size of an array.
const CAPACITY: i64 = 8;
const MOST_PLACES: usize = 6;

static CONVERSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"%[-+0-9]*(?:\.\d+)?(?:ll|l|L|z)?[diufgsc]|\{[^{}]*\}").expect("a fixed pattern")
});
static PRECISION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:\.\d+)?(l?f\}?)$").expect("a fixed pattern"));
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"-?\d+(?:\.\d+)?").expect("a fixed pattern"));

pub(super) fn propose(editor: &mut Editor, node: Node) {
    let text = editor.text(node);
    match node.kind() {
        "number_literal" | "decimal_integer_literal" | "integer" | "preproc_arg" => {
            number(editor, node);
        }
        "true" | "false" => {
            let pairs =
                [("true", "false"), ("false", "true"), ("True", "False"), ("False", "True")];
            for (_, other) in pairs.into_iter().filter(|(word, _)| *word == text) {
                editor.replace(node, other, Kind::Constant);
            }
        }
        _ => {}
    }
    let Some(inside) = inside(editor, node) else { return };
    let content = &editor.source[inside.clone()];
    if let [letter] = content.as_bytes() {
        let near = [letter.wrapping_sub(1), letter.wrapping_add(1)].into_iter();
        let near = near.chain(letter.is_ascii_alphabetic().then_some(letter ^ 0x20));
        for other in near.filter(|other| (b' '..=b'~').contains(other) && !b"'\"\\".contains(other))
        {
            editor.splice(node, inside.clone(), char::from(other), Kind::Text);
        }
    }
    if syntax::is_character(node) {
        return;
    }
    pattern(editor, node, &inside);
    for ending in ["\\n", " "] {
        if let Some(rest) = content.strip_suffix(ending) {
            editor.splice(node, inside.clone(), rest, Kind::Text);
        }
    }
    for found in CONVERSION.find_iter(content) {
        let (old, start) = (found.as_str(), inside.start + found.start());
        let mut rivals = Vec::from_iter(
            match old {
                "%d" => &["%ld", "%lld", "%f", "%c", "%02d", "%2d", "%3d"][..],
                "%f" => &["%lf", "%d", "%g"],
                "%lf" => &["%f", "%d"],
                "%ld" | "%lld" => &["%d"],
                "%c" => &[" %c", "%d", "%s"],
                _ => &[],
            }
            .iter()
            .map(|rival| rival.to_string()),
        );
        if PRECISION.is_match(old) {
            let with = |places| PRECISION.replace(old, format!(".{places}${{1}}")).into_owned();
            rivals.extend((0..=MOST_PLACES).map(with));
        }
        for rival in rivals {
            editor.splice(node, start..start + old.len(), rival, Kind::Format);
        }
    }
}

/// Slips within a regular expression or a format for reading.
fn pattern(editor: &mut Editor, node: Node, inside: &Range<usize>) {
    const SLIPS: &[(&str, &[&str])] = &[
        (r"[\])\w.]\*", &["#+"]),
        (r"[\])\w.]\+", &["#*", "#+?"]),
        (r"[*+]\?", &["#"]),
        (r"\[\^?[^\]]+\]|\\\\?[wSd]", &[".", "[^ ]"]),
    ];
    static FOUND: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        SLIPS.iter().map(|(slip, _)| Regex::new(slip).expect("a fixed pattern")).collect()
    });
    let content = &editor.source[inside.clone()];
    if !content.contains(['[', '(', '\\']) || !content.contains(['*', '+', '[']) {
        return;
    }
    for (slip, (_, rivals)) in FOUND.iter().zip(SLIPS) {
        for (found, rival) in
            slip.find_iter(content).flat_map(|it| rivals.iter().map(move |rival| (it, rival)))
        {
            let kept = found
                .as_str()
                .trim_end_matches(|c| found.as_str().ends_with(c) && "*+?".contains(c));
            let range = inside.start + found.start()..inside.start + found.end();
            editor.splice(node, range, rival.replace('#', kept), Kind::Text);
        }
    }
}

fn number(editor: &mut Editor, node: Node) {
    let digits = editor.text(node).trim_end();
    let Ok(value) = digits.parse::<i32>().map(i64::from) else { return };
    let mut rivals = vec![value + 1, value - 1];
    rivals.extend((value.abs() < CAPACITY).then_some([0, 1]).into_iter().flatten());
    rivals.extend((value >= CAPACITY).then_some([value * 10, value * 1000]).into_iter().flatten());
    let start = node.start_byte();
    for rival in rivals.into_iter().filter(|rival| i32::try_from(*rival).is_ok()) {
        // `x-0` must not become `x--1`.
        if rival >= 0 || !editor.source[..start].ends_with('-') {
            editor.splice(node, start..start + digits.len(), rival.to_string(), Kind::Constant);
        }
    }
}

/// Between the quotes of a string or a character on one line, unless it names a file to include.
fn inside(editor: &Editor, node: Node) -> Option<Range<usize>> {
    (syntax::is_string(node) || syntax::is_character(node)).then_some(())?;
    let (text, above) = (editor.text(node), node.parent()?.kind());
    let open = text.find(['"', '\''])? + 1;
    let is_plain = open < text.len() && !text.ends_with("\"\"\"") && !text.ends_with("'''");
    (is_plain && !["preproc_include", "expression_statement"].contains(&above))
        .then(|| node.start_byte() + open..node.end_byte() - 1)
        .filter(|range| editor.source.is_char_boundary(range.end))
}

/// Edits to strings that could turn the first wrong line of `actual` into that of `expected`.
pub fn towards(idiom: &Idiom, source: &str, actual: &str, expected: &str) -> Vec<Edit> {
    let mut editor = Editor { idiom, source, edits: Vec::new() };
    let Some(tree) = syntax::parse(idiom, source) else { return Vec::new() };
    let lines = |text| str::split_inclusive(text, '\n').chain([""]);
    let differs = |(wrong, right): &(&str, &str)| wrong.trim_end() != right.trim_end();
    let pairs = || lines(actual).zip(lines(expected));
    let pair = pairs().find(differs).or_else(|| pairs().find(|(wrong, right)| wrong != right));
    let Some((wrong, right)) = pair else { return Vec::new() };
    let changes = changes(wrong, right);
    for node in syntax::descendants(tree.root_node()) {
        let Some(inside) = inside(&editor, node) else { continue };
        let (content, quote) = (&source[inside.clone()], &source[inside.end..=inside.end]);
        let escaped = |text: &str| {
            let text = text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}"));
            text.replace('\n', "\\n").replace('\t', "\\t")
        };
        let mut rivals = Vec::new();
        for Change { before, old, new, after } in &changes {
            let [before, old, new, after] = [before, old, new, after].map(|text| escaped(text));
            let places = (0..=content.len()).filter(|&at| content.is_char_boundary(at));
            for at in places.filter(|&at| content[at..].starts_with(&old)) {
                let (head, tail) = (&content[..at], &content[at + old.len()..]);
                // What stands between here and a conversion has to be in the output too.
                let near_head = CONVERSION.split(head).last().unwrap_or("");
                let near_head = near_head.rsplit("\\n").next().unwrap_or("");
                let near_tail = CONVERSION.split(tail).next().unwrap_or("");
                let near_tail = near_tail.split("\\n").next().unwrap_or("");
                if before.ends_with(near_head) && after.starts_with(near_tail) {
                    rivals.push(format!("{head}{new}{tail}"));
                }
            }
        }
        if is_in(content, &escaped(wrong)) {
            let ending = if content.ends_with("\\n") { "\\n" } else { "" };
            let whole = template(content, &escaped(right.trim_end_matches('\n')));
            rivals.extend(whole.map(|whole| whole + ending));
        }
        for rival in rivals {
            if !syntax::is_character(node) || rival.trim_start_matches('\\').len() == 1 {
                editor.splice(node, inside.clone(), rival, Kind::Text);
            }
        }
    }
    editor.finish()
}

/// Edits that put a letter of the input into a string that is a small set of letters.
pub fn from_input(idiom: &Idiom, source: &str, input: &str) -> Vec<Edit> {
    const MOST_LETTERS: usize = 20;
    let mut editor = Editor { idiom, source, edits: Vec::new() };
    let Some(tree) = syntax::parse(idiom, source) else { return Vec::new() };
    let letters = BTreeSet::from_iter(input.chars().filter(char::is_ascii_alphanumeric));
    for node in syntax::descendants(tree.root_node()) {
        let Some(inside) = inside(&editor, node) else { continue };
        let content = &source[inside.clone()];
        let is_alike = |letter: &&char| {
            content.chars().all(|it| {
                it != **letter
                    && it.is_ascii_alphanumeric()
                    && it.is_uppercase() == letter.is_uppercase()
            })
        };
        for letter in letters.iter().filter(is_alike).take(MOST_LETTERS) {
            match content.len() {
                1 => editor.splice(node, inside.clone(), *letter, Kind::Borrowed),
                2 | 3 => (0..=content.len()).for_each(|at| {
                    let wider = format!("{}{letter}{}", &content[..at], &content[at..]);
                    editor.splice(node, inside.clone(), wider, Kind::Borrowed);
                }),
                _ => {}
            }
        }
    }
    editor.finish()
}

/// Whether a string has words, and could have written a part of this line.
fn is_in(content: &str, line: &str) -> bool {
    let mut pieces = CONVERSION.split(content).flat_map(|piece| piece.split("\\n"));
    !content.is_empty() && pieces.all(|piece| line.contains(piece.trim()))
}

/// The right line, with the string's conversions in place of its numbers.
fn template(content: &str, right: &str) -> Option<String> {
    let mut conversions = CONVERSION.find_iter(content).map(|found| found.as_str());
    match CONVERSION.find_iter(content).count() {
        // A fixed answer is no repair for one that should be computed.
        0 => content.contains(char::is_alphabetic).then(|| right.into()),
        count if count == NUMBER.find_iter(right).count() => {
            let next = |_: &regex::Captures| conversions.next().unwrap_or_default();
            Some(NUMBER.replace_all(right, next).into())
        }
        _ => None,
    }
}

struct Change<'a> {
    before: &'a str,
    old: &'a str,
    new: &'a str,
    after: &'a str,
}

/// All that differs as one change; and the first difference alone, since it may repeat.
fn changes<'a>(wrong: &'a str, right: &'a str) -> Vec<Change<'a>> {
    const MOST_CHARACTERS: usize = 4;
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    };
    let start = shared(&mut wrong.chars().zip(right.chars()));
    let (before, wrong, right) = (&wrong[..start], &wrong[start..], &right[start..]);
    let change = |old: usize, new: usize| {
        let (old, after) = wrong.split_at_checked(old)?;
        Some(Change { before, old, new: right.get(..new)?, after })
    };
    let ends = |wrong: &str, right: &str| {
        let end = shared(&mut wrong.chars().rev().zip(right.chars().rev()));
        (wrong.len() - end, right.len() - end)
    };
    let mut lengths = vec![ends(wrong, right), ends(wrong.trim_end(), right.trim_end())];
    let short =
        (0..=MOST_CHARACTERS).flat_map(|old| (0..=MOST_CHARACTERS).map(move |new| (old, new)));
    let realigns = |&(old, new): &(usize, usize)| {
        let next = |text: &str, at: usize| Some(text.as_bytes().get(at..)?.first().copied());
        next(wrong, old).is_some_and(|next_wrong| Some(next_wrong) == next(right, new))
    };
    lengths.extend(short.filter(realigns).min_by_key(|(old, new)| old + new));
    // Outputs that ran together lack a line's end.
    lengths.extend(right.starts_with('\n').then_some((0, 1)));
    lengths.into_iter().filter_map(|(old, new)| change(old, new)).collect()
}
