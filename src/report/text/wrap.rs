//! Breaking sentences into lines.

use super::super::visible::columns;

/// The blanks in a short quotation, such as ` ; `, are what it is about, so it is one word.
fn words(text: &str) -> Vec<&str> {
    const SHORT_QUOTATION: usize = 12;
    let (mut words, mut start, mut quoted) = (Vec::new(), 0, None);
    for (at, character) in text.char_indices() {
        match (character, quoted) {
            ('`', None) => quoted = text[at + 1..].find('`'),
            ('`', Some(_)) => quoted = None,
            (' ', quotation) if quotation.is_none_or(|length| length > SHORT_QUOTATION) => {
                words.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    words.push(&text[start..]);
    words
}

/// Breaks at blanks, and inside a word only if it is longer than a line.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = String::new();
    for (index, word) in words(text).into_iter().enumerate() {
        if !line.is_empty() && columns(&line) + 1 + columns(word) > width {
            lines.push(std::mem::take(&mut line));
        } else if index > 0 {
            line.push(' ');
        }
        for character in word.chars() {
            if columns(&line) >= width {
                lines.push(std::mem::take(&mut line));
            }
            line.push(character);
        }
    }
    lines.push(line);
    lines
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_short_quotation_stays_on_one_line() {
        assert_eq!(super::wrap("it must write ` ; `.", 17), ["it must write", "` ; `."]);
    }
}
