//! Breaking sentences into lines.

use textwrap::core::Word;
use textwrap::{Options, WordSeparator, WordSplitter};

/// The blanks in a short quotation, such as ` ; `, are what it is about, so it is one word.
fn words(text: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    const SHORT_QUOTATION: usize = 12;
    let (mut words, mut start, mut quoted) = (Vec::new(), 0, None);
    for (at, character) in text.char_indices() {
        match (character, quoted) {
            ('`', None) => quoted = text[at + 1..].find('`'),
            ('`', Some(_)) => quoted = None,
            (' ', quotation) if quotation.is_none_or(|length| length > SHORT_QUOTATION) => {
                words.push(&text[start..=at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    words.push(&text[start..]);
    Box::new(words.into_iter().map(Word::from))
}

/// Breaks at blanks, and inside a word only if it is longer than a line.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let options = Options::new(width)
        .word_separator(WordSeparator::Custom(words))
        .word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(String::from).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_short_quotation_stays_on_one_line() {
        assert_eq!(super::wrap("it must write ` ; `.", 17), ["it must write", "` ; `."]);
    }
}
