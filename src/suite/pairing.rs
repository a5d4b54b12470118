//! Which files of a teacher's folder are inputs, and which answer belongs to which.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const INPUT_WORDS: &[&str] = &["inputs", "input", "in"];
const ANSWER_WORDS: &[&str] = &[
    "outputs", "output", "answers", "answer", "results", "result", "res", "out", "ans", "expected",
];
const ANSWER_EXTENSIONS: &[&str] =
    &["out", "ans", "expected", "output", "answer", "res", "exp", "sol", "ok", "a"];
const PLAIN_EXTENSIONS: &[&str] = &["txt", "dat", ""];
const NOT_CASES: &[&str] = &["readme", "license", "licence", "source", "notes", "makefile"];

#[derive(Debug, Default, PartialEq)]
pub struct Pairing {
    /// Each input, with its answers.
    pub cases: Vec<(PathBuf, Vec<PathBuf>)>,
    pub unpaired_answers: Vec<PathBuf>,
    /// Files that look like neither.
    pub others: Vec<PathBuf>,
}

/// Paths are relative to the corpus.
pub fn pair(files: &[PathBuf]) -> Pairing {
    let mut pairing = Pairing::default();
    let mut groups: BTreeMap<String, [Vec<&PathBuf>; 2]> = BTreeMap::new();
    // A name such as `features` ends like an answer's by chance, which its lack of a partner gives away.
    let keys: Vec<_> = files.iter().map(|file| classify(file, true)).collect();
    let inputs: std::collections::HashSet<&String> =
        keys.iter().flatten().filter(|(_, is_answer)| !is_answer).map(|(key, _)| key).collect();
    for (file, class) in files.iter().zip(&keys) {
        let class = match class {
            Some((key, true)) if !inputs.contains(key) => classify(file, false),
            class => class.clone(),
        };
        match class {
            Some((key, is_answer)) => {
                groups.entry(key).or_default()[usize::from(is_answer)].push(file)
            }
            None => pairing.others.push(file.clone()),
        }
    }
    for [inputs, answers] in groups.into_values() {
        // Where names differ only in what the key leaves out, the stem has to decide.
        let belongs = |input: &Path, answer: &Path| {
            inputs.len() == 1 || input.with_extension("") == answer.with_extension("")
        };
        for input in &inputs {
            let own = answers
                .iter()
                .filter(|answer| belongs(input, answer))
                .map(|answer| answer.to_path_buf());
            pairing.cases.push((input.to_path_buf(), own.collect()));
        }
        let unpaired =
            answers.iter().filter(|answer| !inputs.iter().any(|input| belongs(input, answer)));
        pairing.unpaired_answers.extend(unpaired.map(|answer| answer.to_path_buf()));
    }
    pairing
}

/// The name without all that tells its role, and whether it is an answer.
fn classify(file: &Path, glued_words: bool) -> Option<(String, bool)> {
    let lower =
        |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().to_lowercase();
    let (stem, extension) = (lower(file.file_stem()), lower(file.extension()));
    let mut role = None;
    let mut key: Vec<String> = Vec::new();
    for folder in file.parent()?.iter().map(|folder| lower(Some(folder))) {
        match split_role(&folder, false) {
            (rest, Some(is_answer)) => {
                key.push(rest);
                role = Some(is_answer);
            }
            _ => key.push(folder),
        }
    }
    let typed = ANSWER_EXTENSIONS.contains(&&*extension) || INPUT_WORDS.contains(&&*extension);
    let numbered = extension.chars().all(|c| c.is_ascii_digit());
    if !typed
        && (NOT_CASES.contains(&&*stem) || !numbered && !PLAIN_EXTENSIONS.contains(&&*extension))
    {
        return None;
    }
    let (rest, named_role) = split_role(&stem, glued_words && !typed);
    key.push(if numbered && !extension.is_empty() { format!("{rest}.{extension}") } else { rest });
    key.retain(|part| !part.is_empty());
    let is_answer = if typed {
        ANSWER_EXTENSIONS.contains(&&*extension)
    } else {
        role.or(named_role).unwrap_or(false)
    };
    Some((key.join("/"), is_answer))
}

/// Takes words such as `input` and `res` off both ends of a name.
fn split_role(name: &str, glued: bool) -> (String, Option<bool>) {
    let is_mark = |c: char| matches!(c, '_' | '-' | '.' | ' ');
    let (mut rest, mut role) = (name, None);
    let words = ANSWER_WORDS
        .iter()
        .map(|word| (word, true))
        .chain(INPUT_WORDS.iter().map(|word| (word, false)));
    // Twice over, since `expected` may stand on either side of `output`.
    for (word, is_answer) in words.clone().chain(words) {
        let before = rest.strip_suffix(word).filter(|before| {
            glued && is_answer && role.is_none() || !before.ends_with(char::is_alphabetic)
        });
        let after = rest.strip_prefix(word).filter(|after| !after.starts_with(char::is_alphabetic));
        if let Some(shorter) = before.or(after) {
            (rest, role) = (shorter.trim_matches(is_mark), role.or(Some(is_answer)));
        }
    }
    (rest.into(), role)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paired(files: &[&str]) -> Pairing {
        pair(&files.iter().map(PathBuf::from).collect::<Vec<_>>())
    }

    #[test]
    fn teachers_layouts_pair_up() {
        for [input, answer] in [
            ["a.in", "a.out"],
            ["a.in", "a.ans"],
            ["a.txt", "a.expected"],
            ["test1.txt", "test1res.txt"],
            ["input/1.txt", "output/1.txt"],
            ["input/input1.txt", "output/output1.txt"],
            ["in1.txt", "out1.txt"],
            ["t_in.txt", "t_expected_output.txt"],
            ["input1.txt", "expected_output1.txt"],
            ["case1/input.txt", "case1/output.txt"],
            ["A.IN", "A.OUT"],
            ["tie.txt", "tieres.txt"],
            ["a.in.txt", "a.out.txt"],
            ["input.1", "output.1"],
            ["no-output.in", "no-output.out"],
            ["features.txt", "features.ans"],
            ["01", "01.a"],
        ] {
            let pairing = paired(&[input, answer]);
            assert_eq!(pairing.cases, [(input.into(), vec![answer.into()])]);
            assert!(pairing.unpaired_answers.is_empty());
        }
    }

    #[test]
    fn nothing_is_dropped_in_silence() {
        let pairing = paired(&["a.in", "b.out", "test9res.txt", "README.txt", "statement.pdf"]);
        assert_eq!(pairing.cases, [("a.in".into(), vec![])]);
        assert_eq!(pairing.unpaired_answers, ["b.out", "test9res.txt"].map(PathBuf::from));
        assert_eq!(pairing.others, ["README.txt", "statement.pdf"].map(PathBuf::from));
    }
}
