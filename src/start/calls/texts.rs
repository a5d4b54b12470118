//! Entries for strings. A random string is seldom one that a statement allows, so they keep the
//! samples' build: their fixed words, signs and separators.

use std::collections::BTreeSet;

use super::entries::{Entries, template};
use crate::calls::escaped;
use crate::submission::sources::SourceFile;
use crate::text::pattern;

const MOST_FORMS: usize = 12;
const SMALL_ALPHABET: usize = 7;

/// What the reference's own text tells of its arguments.
pub struct Vocabulary {
    /// Its strings, in the groups in which they stand together.
    groups: Vec<Vec<String>>,
    code: String,
}

impl Vocabulary {
    pub fn of(files: &[SourceFile]) -> Self {
        let mut groups = Vec::<Vec<String>>::new();
        for file in files {
            let strings = file.language.inert().find_iter(&file.text);
            let strings = strings.filter(|it| {
                it.as_str().starts_with(['"', '\'']) && !it.as_str().starts_with("\"\"\"")
            });
            let mut end = 0;
            for string in strings {
                let gap = &file.text[std::mem::replace(&mut end, string.end())..string.start()];
                if groups.is_empty()
                    || pattern!(r"(?m)[^=!<>]=[^=]|\b(def|class|raise|throw)\b|\n\s*\n")
                        .is_match(gap)
                {
                    groups.push(Vec::new());
                }
                let text = &string.as_str()[1..string.len() - 1];
                groups.last_mut().into_iter().for_each(|group| group.push(text.into()));
            }
        }
        Self { groups, code: files.iter().map(SourceFile::code).collect() }
    }

    /// 0 or -1, if an `if` sets such a value of this name apart.
    pub fn least_tested(&self, name: &str) -> Option<i128> {
        let tests = pattern!(r"\bif\b.*").find_iter(&self.code).map(|it| it.as_str());
        let comparison = pattern!(r"(\w+) *(==|<=?|>=?) *([01])\b[^.]|\b(0) *(<=?) *(\w+)");
        let least = |found: regex::Captures| match found.extract().1 {
            [own, "<" | ">=", "0"] | ["0", "<=", own] => (own == name).then_some(-1),
            [own, _, "0"] | [own, "<" | ">=", "1"] | ["0", _, own] => (own == name).then_some(0),
            _ => None,
        };
        tests.flat_map(|test| comparison.captures_iter(test)).filter_map(least).min()
    }

    /// The words that the reference lists beside this one, and that look like it.
    fn kin(&self, word: &str) -> BTreeSet<&str> {
        let form = |word: &str| {
            (case(word), word.chars().count().min(3), word.chars().all(char::is_alphabetic))
        };
        let groups = self.groups.iter().filter(|group| group.iter().any(|it| it == word));
        groups
            .flatten()
            .map(String::as_str)
            .filter(|it| form(it) == form(word) && !it.contains('\\'))
            .collect()
    }

    fn knows(&self, word: &str) -> bool {
        let words = self
            .groups
            .iter()
            .flatten()
            .filter(|it| it.split(' ').count() <= 3 || it.contains(['^', '\\', '%']));
        word.len() > 1
            && words
                .flat_map(|it| it.split(|c: char| !c.is_alphabetic()))
                .any(|it| it.eq_ignore_ascii_case(word))
    }
}

/// A pattern for one more word in the same letter case.
fn case(word: &str) -> &'static str {
    match (
        word.starts_with(char::is_uppercase),
        word.chars().skip(1).any(char::is_uppercase),
        word.contains(char::is_lowercase),
    ) {
        (false, false, _) => "[a-z]",
        (true, false, true) => "[A-Z][a-z]",
        (true, _, false) => "[A-Z]",
        _ => "[a-zA-Z]",
    }
}

fn either<'t>(texts: impl IntoIterator<Item = &'t str>) -> String {
    let all = BTreeSet::from_iter(texts.into_iter().map(|it| regex::escape(&escaped(it))));
    format!("(?:{})", Vec::from_iter(all).join("|"))
}

fn pieces(text: &str) -> Vec<&str> {
    pattern!(r"\p{Alphabetic}+|[0-9]+|[^\p{Alphabetic}0-9]+")
        .find_iter(text)
        .map(|it| it.as_str())
        .collect()
}

impl Entries<'_> {
    /// What stands between the quotes. `length` is an entry that all such strings are as long as.
    pub fn text(&mut self, name: &str, seen: &[&str], length: Option<&str>) -> String {
        let filled = BTreeSet::from_iter(seen.iter().copied().filter(|it| !it.is_empty()));
        let reason =
            filled.first().map_or("No sample shows what these strings hold.".into(), |it| {
                format!(
                    "The samples have such as \"{}\".",
                    String::from_iter(escaped(it).chars().take(30))
                )
            });
        let longest = filled.iter().map(|it| it.chars().count()).max().unwrap_or(12);
        let is_fixed =
            filled.len() > 2 && seen.iter().all(|it| it.chars().count() == longest) || longest == 1;
        let times =
            if is_fixed { format!("{{{longest}}}") } else { format!("{{1,{}}}", longest.max(8)) };
        let kin = Vec::from_iter(filled.iter().map(|it| self.vocabulary.kin(it)));
        let mut forms = Vec::new();
        if let Some(letter) = self.alphabet(&filled, length.is_some()) {
            let Some(length) = length else {
                let times = if seen.contains(&"") { times.replace("{1,", "{0,") } else { times };
                return format!(
                    "{{{}}}",
                    self.add(name, format!("/{letter}{times}/").into(), &reason)
                );
            };
            return format!(
                "{{{length} times {}}}",
                self.add(&format!("{name}_letter"), format!("/{letter}/").into(), &reason)
            );
        } else if filled.is_empty() {
            let is_prose = pattern!("(?i)text|sentence|line|phrase|message").is_match(name);
            forms.push(
                if is_prose { "/(?:[a-zA-Z]{1,6}(?: [a-z]{1,6}){0,5})?/" } else { "/[a-z]{0,12}/" }
                    .into(),
            );
        } else if 2 * kin.iter().filter(|it| it.len() > 1).count() > kin.len() {
            forms.push(format!(
                "/{}/",
                either(kin.into_iter().flatten().chain(filled.iter().copied()))
            ));
        } else {
            forms.extend(self.forms(name, &filled, &times));
        }
        forms.extend((seen.contains(&"") && !filled.is_empty()).then(String::new));
        let value = if forms.len() == 1 { forms.remove(0).into() } else { forms.into() };
        format!("{{{}}}", self.add(name, value, &reason))
    }

    /// The pattern of one character, if the strings are a few characters in any order.
    fn alphabet(&self, filled: &BTreeSet<&str>, is_needed: bool) -> Option<String> {
        let all = Vec::from_iter(filled.iter().flat_map(|it| it.split_inclusive(|_| true)));
        let mut letters = BTreeSet::from_iter(all.iter().copied());
        let known = letters.iter().filter(|it| {
            self.vocabulary
                .groups
                .iter()
                .flatten()
                .any(|own| own.len() <= SMALL_ALPHABET + 1 && own.contains(**it))
        });
        let (is_known, are_digits) =
            (3 * known.count() >= 2 * letters.len(), all.iter().all(|it| it.parse::<u8>().is_ok()));
        let is_word = |text: &&str| self.vocabulary.kin(text).len() > 1 && text.len() > 1;
        let is_small = letters.len() <= SMALL_ALPHABET
            && all.len() >= letters.len() * if is_known { 2 } else { 4 }
            && !filled.iter().all(is_word);
        if filled.is_empty() || is_needed && !is_small && !are_digits {
            return is_needed
                .then(|| if filled.is_empty() { "[a-z]".into() } else { either(letters) });
        } else if are_digits && letters.len() > 2 {
            return Some("[0-9]".into());
        }
        letters.extend(
            Vec::from_iter(letters.iter().flat_map(|it| self.vocabulary.kin(it)))
                .into_iter()
                .filter(|_| is_known),
        );
        is_small.then(|| either(letters))
    }

    /// Each sample with other words and numbers, and for free text any number of words.
    fn forms(&mut self, name: &str, filled: &BTreeSet<&str>, times: &str) -> Vec<String> {
        let all = Vec::from_iter(filled.iter().map(|text| pieces(text)));
        let is_word = |piece: &str| piece.starts_with(char::is_alphabetic);
        if all.iter().all(|pieces| pieces.len() == 1 && is_word(pieces[0])) {
            let cases =
                BTreeSet::from_iter(filled.iter().map(|word| format!("/{}{times}/", case(word))));
            return cases
                .into_iter()
                .chain([format!("/{}/", either(filled.iter().copied()))])
                .collect();
        }
        let is_fixed = |word: &str| {
            self.vocabulary.knows(word) || all.len() > 2 && all.iter().all(|it| it.contains(&word))
        };
        let (words, mut forms) = (all.iter().flatten().filter(|it| is_word(it)), BTreeSet::new());
        let (is_free, longest) = (
            !words.clone().any(|it| is_fixed(it)),
            words.clone().map(|it| it.len()).max().unwrap_or(1),
        );
        let word = |own: &str| format!("{}{{1,{}}}", case(own), longest.min(12));
        let piece = |piece: &&str| match self.vocabulary.kin(piece) {
            _ if piece.starts_with(|c: char| c.is_ascii_digit()) => match piece.len() {
                length if length > 2 || piece.starts_with('0') && length > 1 => {
                    Err(format!("[0-9]{{{length}}}"))
                }
                length => Err(format!("[0-9]|[1-9][0-9]{{{}}}", length - 1)),
            },
            kin if kin.len() > 1 && is_word(piece) && piece.len() > 1 => Err(either(kin)),
            _ if !is_word(piece) || is_fixed(piece) => Ok(template(&escaped(piece))),
            _ if piece.len() == 1 => Err(case(piece).into()),
            _ => Err(word(piece)),
        };
        let patterns = Vec::from_iter(
            all.iter().take(MOST_FORMS).map(|it| Vec::from_iter(it.iter().map(piece))),
        );
        let gaps = Vec::from_iter(
            all.iter()
                .flat_map(|it| it.iter().skip(1).rev().skip(1))
                .filter(|it| !it.starts_with(char::is_alphanumeric))
                .copied(),
        );
        let is_prose = is_free
            && gaps.contains(&" ")
            && words.clone().count() > 0
            && gaps.iter().all(|it| !it.contains(['(', '[', '<', ';', '\n']));
        if is_prose {
            let one = format!(
                "(?:{})",
                Vec::from_iter(BTreeSet::from_iter(words.map(|it| word(it)))).join("|")
            );
            let most = all.iter().map(|it| it.len() / 2).max().unwrap_or(0).clamp(2, 8);
            forms.insert(format!("/{one}(?:{}{one}){{0,{most}}}/", either(gaps)));
        }
        for pieces in patterns {
            let field = |piece: Result<String, String>| {
                piece.unwrap_or_else(|pattern| {
                    format!(
                        "{{{}}}",
                        self.add(
                            &format!("{name}_part"),
                            format!("/{pattern}/").into(),
                            "A word or a number in it."
                        )
                    )
                })
            };
            // It must not be read as a range or a pattern.
            let form = String::from_iter(pieces.into_iter().map(field));
            forms.insert(if form.starts_with('/') || form.contains("..") {
                format!("/{}/", either(filled.iter().copied()))
            } else {
                form
            });
        }
        forms
            .into_iter()
            .chain([format!("/{}/", either(filled.iter().copied().take(MOST_FORMS)))])
            .collect()
    }
}
