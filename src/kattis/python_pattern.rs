//! One of our regular expressions as Python's `re` spells it.

use anyhow::Result;
use regex_syntax::hir::{Class, Hir, HirKind, Look};

pub fn translate(pattern: &str) -> Result<String> {
    let mut parser =
        regex_syntax::ParserBuilder::new().multi_line(true).crlf(true).utf8(false).build();
    Ok(spell(&parser.parse(pattern)?))
}

fn character(code: u32) -> String {
    match char::from_u32(code) {
        Some(plain) if plain.is_ascii_alphanumeric() => plain.into(),
        _ if code < 0x100 => format!("\\x{code:02x}"),
        _ => format!("\\U{code:08x}"),
    }
}

fn spell(hir: &Hir) -> String {
    let all = |parts: &[Hir]| Vec::from_iter(parts.iter().map(spell));
    match hir.kind() {
        HirKind::Empty => String::new(),
        HirKind::Literal(bytes) => {
            String::from_utf8_lossy(&bytes.0).chars().map(|it| character(it.into())).collect()
        }
        HirKind::Class(class) => {
            let ranges: Vec<[u32; 2]> = match class {
                Class::Unicode(it) => {
                    it.iter().map(|it| [it.start().into(), it.end().into()]).collect()
                }
                Class::Bytes(it) => {
                    it.iter().map(|it| [it.start().into(), it.end().into()]).collect()
                }
            };
            let ranges =
                String::from_iter(ranges.into_iter().map(|ends| ends.map(character).join("-")));
            if ranges.is_empty() { "(?!)".into() } else { format!("[{ranges}]") }
        }
        HirKind::Look(look) => match look {
            Look::Start => r"\A",
            Look::End => r"\Z",
            Look::StartLF | Look::StartCRLF => "^",
            Look::EndLF => "$",
            Look::EndCRLF => r"(?:(?=\r)|(?<!\r)$)",
            Look::WordAscii | Look::WordUnicode => r"\b",
            Look::WordAsciiNegate | Look::WordUnicodeNegate => r"\B",
            Look::WordStartAscii | Look::WordStartUnicode => r"\b(?=\w)",
            Look::WordEndAscii | Look::WordEndUnicode => r"\b(?<=\w)",
            Look::WordStartHalfAscii | Look::WordStartHalfUnicode => r"(?<!\w)",
            Look::WordEndHalfAscii | Look::WordEndHalfUnicode => r"(?!\w)",
        }
        .into(),
        HirKind::Repetition(repeat) => {
            let most = repeat.max.map(|most| most.to_string()).unwrap_or_default();
            format!(
                "(?:{}){{{},{most}}}{}",
                spell(&repeat.sub),
                repeat.min,
                if repeat.greedy { "" } else { "?" }
            )
        }
        HirKind::Capture(group) => spell(&group.sub),
        HirKind::Concat(parts) => all(parts).concat(),
        HirKind::Alternation(arms) => format!("(?:{})", all(arms).join("|")),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn classes_and_flags_that_python_lacks_are_spelled_out() {
        assert_eq!(super::translate("[[:alpha:]]+: ").unwrap(), r"(?:[A-Za-z]){1,}\x3a\x20");
        assert_eq!(super::translate(r"^a(?i:b)|c\z").unwrap(), r"(?:^a[B-Bb-b]|c\Z)");
    }
}
