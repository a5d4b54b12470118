//! How a language spells what the edits put in.

use super::Editor;
use super::syntax::Node;

type Words = &'static [&'static str];

pub struct Idiom {
    pub grammar: fn() -> tree_sitter::Language,
    pub and: &'static str,
    pub or: &'static str,
    pub not: &'static str,
    pub null: &'static str,
    /// A test that always holds, and one that never does.
    pub outcomes: [&'static str; 2],
    pub idle_statement: &'static str,
    /// What begins a test that is made only if the one before it fails.
    pub else_if: &'static str,
    pub statement_end: &'static str,
    /// The type that is wider than `int`.
    pub long: &'static str,
    /// What gives one more or less of a number, or of a text at either end.
    pub steps: Words,
    /// For an operator, those that it is mistaken for, in place of the usual ones.
    pub rivals: &'static [(&'static str, Words)],
    /// What keeps a division of whole numbers from rounding.
    pub as_decimal: Option<&'static str>,
    /// Whether a function may take fewer arguments, and `+` may join texts.
    pub is_overloaded: bool,
    /// Whether a function is known only after it is first named.
    pub declares_first: bool,
    /// The absolute value of `#`, as this source can write it.
    pub absolute: fn(&str) -> &'static str,
    /// For a type, the tests that a variable `#` holds something, each with its opposite.
    pub emptiness: fn(&str) -> &'static [[&'static str; 2]],
    /// Functions, a number of arguments, and what a call with so many may lack.
    pub last_arguments: &'static [(Words, usize, Words)],
    /// Methods that take characters out of a text, and what takes out just one.
    pub trims: (Words, Words),
    /// Any further edits of a node.
    pub propose: fn(&mut Editor, Node),
}

impl Idiom {
    /// What the languages with C's syntax share.
    pub const BRACES: Self = Self {
        grammar: || tree_sitter_c::LANGUAGE.into(),
        and: "&&",
        or: "||",
        not: "!",
        null: "0",
        outcomes: ["1", "0"],
        idle_statement: ";",
        else_if: "else if",
        statement_end: ";",
        long: "long long",
        steps: &[" + 1", " - 1"],
        rivals: &[],
        as_decimal: Some("(double)"),
        is_overloaded: true,
        declares_first: false,
        absolute: |_| "# < 0 ? -(#) : #",
        emptiness: |declared| match declared {
            "boolean" | "bool" => &[["#", "!#"]],
            "int" | "long" | "size_t" | "long long" => &[["# > 0", "# <= 0"]],
            _ => &[],
        },
        last_arguments: &[(&["split"], 1, &[", 2", ", -1"])],
        trims: (&["replace", "replaceAll"], &[".substring(1)"]),
        propose: |_, _| {},
    };
}
