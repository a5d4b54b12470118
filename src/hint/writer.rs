//! The line that writes the first wrong byte, and the lines that it depends on.

use std::collections::BTreeSet;

use super::code::{Code, Place};
use super::evidence::{Evidence, Source};
use super::probe::Recording;
use crate::edits::syntax::{self, Node};
use crate::text::{identifiers, pattern};

/// How far back assignments are followed, and what is left of the evidence at each step.
const HOPS: usize = 3;
const FADING: f64 = 0.7;

/// Where the output goes wrong: the byte of `actual`, and the line there of each. Blanks count only
/// if nothing else differs, and those at the ends of lines never do.
fn first_difference<'a>(actual: &'a str, expected: &'a str) -> Option<(usize, &'a str, &'a str)> {
    let line = |text: &'a str, at: usize| {
        let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        text[start..].split_inclusive('\n').next().unwrap_or("")
    };
    let visible = |text: &'a str| {
        let letters = text.char_indices().filter(|(_, letter)| !letter.is_whitespace());
        letters.map(|(at, letter)| (at, Some(letter))).chain([(text.len(), None)])
    };
    if let Some(((at, _), (due, _))) =
        visible(actual).zip(visible(expected)).find(|(a, b)| a.1 != b.1)
    {
        // A line that ends too early went wrong there, and not where the next one starts.
        let last = actual[..at].trim_end().len();
        let is_cut = !line(expected, due).is_empty()
            && !expected[expected[..due].trim_end().len()..due].contains('\n')
            && last > 0
            && (at == actual.len() || actual[last..at].contains('\n'));
        let at = if is_cut { actual[..last].char_indices().last()?.0 } else { at };
        return Some((at, line(actual, at), line(expected, due)));
    }
    let lines = |text: &'a str| text.split_inclusive('\n').chain([""]);
    let mut start = 0;
    for (wrong, right) in lines(actual).zip(lines(expected)) {
        if wrong.trim_end() != right.trim_end() || wrong.is_empty() != right.is_empty() {
            let same = wrong.chars().zip(right.chars()).take_while(|(a, b)| a == b);
            let same: usize = same.map(|(letter, _)| letter.len_utf8()).sum();
            return Some((start + same, wrong, right));
        }
        start += wrong.len();
    }
    None
}

fn prints(code: &Code, place: Place) -> bool {
    let call = pattern!(r"\b(f?print(f|ln)?|f?put(s|c|char)|f?write(lines)?)\s*\(|\bcout\b");
    code.line(place).is_some_and(|line| call.is_match(line))
}

/// The words of a text, without its numbers and conversions.
fn wording(text: &str) -> String {
    pattern!(r#"%[-\d.]*l*[a-z]|\\[nt]|[-+]?\d+(\.\d+)?|["\s]"#).replace_all(text, "").into()
}

/// The run of letters that holds this byte, or else its character.
fn word_at(text: &str, byte: usize) -> &str {
    let mut words = pattern!(r"(?s)[[:alpha:]]+|.").find_iter(text);
    words.find(|word| word.range().contains(&byte)).map_or("", |word| word.as_str())
}

/// Whether the line's own strings hold the word. If not, the line only passes on a wrong value.
fn is_spelt_out(code: &Code, place: Place, word: &str) -> bool {
    let strings = code.around(place).filter(|node| syntax::is_string(*node));
    let own = String::from_iter(strings.map(|node| wording(code.text(place.file, node))));
    own.contains(&wording(word))
}

/// Whether this string could have written the character at `byte` of the line, with all its other words in their places.
fn spells(string: &str, line: &str, byte: usize) -> bool {
    let inner = string.trim_start_matches(char::is_alphabetic).trim_matches(['"', '\'']);
    let pieces = pattern!(r"%[-+\d.]*l*[a-z]|\{[^{}]*\}|\\[nt]")
        .split(inner)
        .filter(|piece| !piece.is_empty());
    let holds = |piece: &str| {
        line.match_indices(piece).any(|(at, _)| (at..at + piece.len()).contains(&byte))
    };
    let all = Vec::from_iter(pieces);
    all.iter().all(|piece| line.contains(piece.trim())) && all.into_iter().any(holds)
}

pub fn weigh(
    code: &Code,
    trace: &Recording,
    (actual, expected): (&str, &str),
    evidence: &mut Evidence,
) {
    let Some((byte, wrong, right)) = first_difference(actual, expected) else { return };
    // Output that goes to a file, or waits in a buffer, is not seen between the steps.
    let is_seen = trace.output == actual.as_bytes()
        && trace.steps.iter().any(|it| it.1 > 0 && it.1 < actual.len());
    let steps = trace.until(if is_seen { byte } else { usize::MAX }).unwrap_or(&trace.steps);
    let mut path = Vec::from_iter(steps.iter().map(|(step, _)| step.place()));
    path.dedup();
    let ran = BTreeSet::from_iter(path.iter().copied());
    let column = byte - actual[..byte].rfind('\n').map_or(0, |end| end + 1);
    let has = |place: Place, fits: &dyn Fn(&str) -> bool| {
        let mut strings = code
            .nodes(place.file)
            .filter(|it| syntax::is_string(*it) && syntax::line(*it) == place.line);
        strings.any(|node| fits(code.text(place.file, node)))
    };
    // A line's first wrong character may be a value's, and only its later ones the string's.
    let is_own = |string: &str| {
        spells(string, wrong, column)
            || (column..wrong.len()).any(|at| spells(string, wrong, at))
                && !(0..right.len()).any(|at| spells(string, right, at))
                && wording(string).len() > 3
    };
    let spelling = BTreeSet::from_iter(ran.iter().copied().filter(|&place| has(place, &is_own)));
    let printing = BTreeSet::from_iter(ran.iter().copied().filter(|&place| prints(code, place)));
    let last_of = |places: &BTreeSet<Place>| path.iter().rposition(|place| places.contains(place));
    let writer = match is_seen {
        true => last_of(&printing)
            .filter(|&at| spelling.contains(&path[at]))
            .or(last_of(&spelling))
            .or(last_of(&printing)),
        false => last_of(&spelling).or(last_of(&printing).filter(|_| printing.len() == 1)),
    };
    let writer = writer.filter(|_| byte < actual.len() || !wrong.is_empty());
    // A string elsewhere has the right words, so the program chose the wrong message.
    let due = wording(right);
    let strings =
        (0..code.files.len()).flat_map(|file| code.nodes(file).map(move |node| (file, node)));
    let mut right_strings = strings.filter(|(file, node)| {
        syntax::is_string(*node)
            && !due.is_empty()
            && due != wording(wrong)
            && wording(code.text(*file, *node)) == due
    });
    let right_place =
        right_strings.next().map(|(file, node)| Place { file, line: syntax::line(node) });
    let mut slice = Slice { code, ran: &ran, evidence };
    if let Some(place) = right_place {
        let why = format!("This test decides whether line {} writes the right text.", place.line);
        slice.tests_around(place, 1.0, &why);
    }
    let Some(writer) = writer.map(|at| path[at]) else { return };
    let places = |text: &str| {
        let numbers = pattern!(r"\d+(\.\d+)?").captures_iter(text);
        numbers.map(|number| number.get(1).map_or(0, |places| places.len())).max()
    };
    let is_wording = right_place.is_none()
        && !right.is_empty()
        && (due != wording(wrong) || places(wrong) != places(right))
        && (spelling.contains(&writer) || is_spelt_out(code, writer, word_at(actual, byte)))
        || wrong
            .split_whitespace()
            .flat_map(str::chars)
            .eq(right.split_whitespace().flat_map(str::chars));
    let has_string = code.line(writer).is_some_and(|line| line.contains(['"', '\'']));
    let strength = match (is_wording && has_string, right_place) {
        (true, _) => 1.0,
        (false, None) => 0.25,
        (false, Some(_)) => 0.1,
    };
    let why = "This line writes the first wrong character.";
    slice.evidence.add(writer, Source::Writer, strength, why.into());
    let why =
        format!("This test leads to line {}, which writes the first wrong character.", writer.line);
    slice.tests_around(
        writer,
        if right_place.is_some() || right.is_empty() { 1.0 } else { 0.6 },
        &why,
    );
    let line = code.line(writer).unwrap_or("");
    slice.assignments(
        writer.file,
        &pattern!(r#""(\\.|[^"\\])*""#).replace_all(line, ""),
        0.9,
        HOPS,
    );
}

struct Slice<'a> {
    code: &'a Code,
    ran: &'a BTreeSet<Place>,
    evidence: &'a mut Evidence,
}

impl Slice<'_> {
    /// The tests that ran and enclose this place, the innermost counting most.
    fn tests_around(&mut self, place: Place, mut strength: f64, why: &str) {
        let code = self.code;
        let tests = code.around(place).filter_map(|node| Some((node, head(node)?)));
        for (node, test) in Vec::from_iter(tests).into_iter().rev() {
            let at = Place { line: syntax::line(node), ..place };
            if self.ran.contains(&at) {
                self.evidence.add(at, Source::Dependence, strength, why.into());
                strength *= FADING;
                self.assignments(place.file, code.text(place.file, test), strength, HOPS - 1);
            }
        }
    }

    /// The lines that ran and give a value to a name in `text`, and so on backwards.
    fn assignments(&mut self, file: usize, text: &str, mut strength: f64, hops: usize) {
        let code = self.code;
        let mut names = BTreeSet::from_iter(identifiers(text).into_iter().map(String::from));
        let ran = |node: &Node| self.ran.contains(&Place { file, line: syntax::line(*node) });
        let mut left = Vec::from_iter(
            code.nodes(file).filter(ran).filter_map(|node| Some((node, target(code, file, node)?))),
        );
        for _ in 0..hops {
            let found = Vec::from_iter(left.extract_if(.., |(_, name)| names.contains(*name)));
            for (node, name) in found {
                let place = Place { file, line: syntax::line(node) };
                let why = format!("The wrong output depends on `{name}`, which gets a value here.");
                self.evidence.add(place, Source::Dependence, strength, why);
                names.extend(identifiers(code.text(file, node)).into_iter().map(String::from));
                if let Some((above, test)) =
                    syntax::ancestors(node).find_map(|it| Some((it, head(it)?)))
                {
                    let why = format!(
                        "The wrong output depends on `{name}`, and this test decides on its value."
                    );
                    self.evidence.add(
                        Place { file, line: syntax::line(above) },
                        Source::Dependence,
                        0.9 * strength,
                        why,
                    );
                    names.extend(identifiers(code.text(file, test)).into_iter().map(String::from));
                }
            }
            strength *= FADING;
        }
    }
}

/// What decides whether a branch or a loop runs.
fn head(node: Node<'_>) -> Option<Node<'_>> {
    syntax::condition(node).or(node.child_by_field_name("right").filter(|_| syntax::is_loop(node)))
}

/// The name that this node gives a value to: a variable's, or for a `return` its function's.
fn target<'c>(code: &'c Code, file: usize, node: Node) -> Option<&'c str> {
    let field = match node.kind() {
        "assignment_expression" | "assignment" | "augmented_assignment" => "left",
        "update_expression" => return identifiers(code.text(file, node)).into_iter().min(),
        "init_declarator" => "declarator",
        "variable_declarator" if node.child_by_field_name("value").is_some() => "name",
        "return_statement" => return code.function_name(Place { file, line: syntax::line(node) }),
        _ => return None,
    };
    let whole = code.text(file, node.child_by_field_name(field)?).split('[').next()?;
    whole.rsplit(|c: char| !c.is_alphanumeric() && c != '_').find(|name| !name.is_empty())
}
