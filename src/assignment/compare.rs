//! When an output counts as the expected one.

use serde::{Deserialize, Serialize};

use crate::text;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Compare {
    /// CRLF equals LF, and the last newline may be missing
    #[default]
    Lines,
    /// Byte for byte
    Exact,
    /// Differences in white space are ignored
    Tokens,
}

impl Compare {
    pub fn name(self) -> &'static str {
        ["lines", "exact", "tokens"][self as usize]
    }

    /// Under `Lines`, up to `optional_newlines` of the last newlines may be missing.
    pub fn equal(self, expected: &[u8], actual: &[u8], optional_newlines: usize) -> bool {
        match self {
            _ if expected == actual => true,
            Self::Exact => false,
            Self::Tokens => tokens(expected).eq(tokens(actual)),
            Self::Lines => {
                let (expected, actual) =
                    (text::unix_line_ends(expected), text::unix_line_ends(actual));
                let missing = expected.strip_prefix(&*actual);
                missing.is_some_and(|rest| {
                    rest.len() <= optional_newlines && rest.iter().all(|&byte| byte == b'\n')
                })
            }
        }
    }
}

fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty())
}

#[cfg(test)]
mod tests {
    use super::Compare::*;

    #[test]
    fn each_mode_forgives_what_it_says_and_no_more() {
        for (actual, forgiven_by) in [
            ("a b\nc\n", [true, true, true]),
            ("a b\r\nc", [false, true, true]),
            ("a b \nc\n", [false, false, true]),
            ("a b\nc\n\n", [false, false, true]),
            ("a b\rc\r", [false, false, true]),
            ("a b c\n", [false, false, true]),
            ("ab\nc\n", [false, false, false]),
            ("a b\n", [false, false, false]),
            ("a b\nc\n\0", [false, false, false]),
        ] {
            assert_eq!(
                [Exact, Lines, Tokens].map(|mode| mode.equal(b"a b\nc\n", actual.as_bytes(), 1)),
                forgiven_by,
                "{actual:?}"
            );
        }
        assert!(Lines.equal(b"a\n\n", b"a", 2));
        assert!(!Lines.equal(b"a\n\n", b"a", 1));
    }
}
