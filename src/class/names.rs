//! Comparing people's names and column headers.

use unicode_normalization::UnicodeNormalization;

/// The words of `text` in lower case, without accents or apostrophes.
pub fn words(text: &str) -> Vec<String> {
    let mut folded = String::new();
    for character in text.nfkd().flat_map(char::to_lowercase) {
        match character {
            '\u{300}'..='\u{36f}' | '\'' | '’' | 'ʼ' | 'ʻ' | '`' => {}
            // Only Latin letters: transliterating other scripts makes different names equal.
            '\u{c0}'..='\u{24f}' => folded += deunicode::deunicode_char(character).unwrap_or(" "),
            _ => folded.push(character),
        }
    }
    let is_gap =
        |c: char| !c.is_alphanumeric() && !unicode_normalization::char::is_combining_mark(c);
    folded.split(is_gap).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Equal for all the spellings that [`same_name`] takes for one, so names can be looked up by it.
pub fn letters(name: &[String]) -> String {
    let mut letters: Vec<char> = name.iter().flat_map(|word| word.chars()).collect();
    letters.sort_unstable();
    String::from_iter(letters)
}

/// Whether `written` is `name` in some order. Canvas runs the words together, family name first.
pub fn same_name(written: &[String], name: &[String]) -> bool {
    let sorted = |words: &[String]| {
        let mut words = words.to_vec();
        words.sort();
        words
    };
    match written {
        [] => false,
        [joined] => {
            (0..name.len()).any(|cut| [&name[cut..], &name[..cut]].concat().concat() == *joined)
        }
        _ => written.len() == name.len() && sorted(written) == sorted(name),
    }
}

/// Whether `word` is in a list whose items are separated by white space.
pub fn listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|item| item.eq_ignore_ascii_case(word))
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The id of a Moodle participant, spelled so that it cannot pass for a user id.
pub fn participant_id(number: &str) -> String {
    format!("Participant {number}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accents_fold_but_other_scripts_stay_apart() {
        assert_eq!(
            words("O’Brien-Søren, ŁUKASZ Jose\u{301}"),
            ["obrien", "soren", "lukasz", "jose"]
        );
        assert_ne!(words("张伟"), words("章伟"));
    }
}
