//! Which files of a teacher's folder are inputs, and which answer belongs to which.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const INPUT_WORDS: &[&str] = &["inputs", "input", "in"];
const ANSWER_WORDS: &[&str] = &[
    "outputs", "output", "answers", "answer", "results", "result", "res", "out", "ans", "expected",
    "exp", "solution", "sol", "correct",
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
fn classify(file: &Path, loosely: bool) -> Option<(String, bool)> {
    let lower =
        |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().to_lowercase();
    let (stem, extension) = (lower(file.file_stem()), lower(file.extension()));
    let mut role = None;
    let mut key: Vec<String> = Vec::new();
    for folder in file.parent()?.iter().map(|folder| folder.to_string_lossy()) {
        match split_role(&folder, false) {
            (rest, Some(is_answer)) => {
                key.push(rest);
                role = Some(is_answer);
            }
            _ => key.push(folder.to_lowercase()),
        }
    }
    let typed = ANSWER_EXTENSIONS.contains(&&*extension) || INPUT_WORDS.contains(&&*extension);
    let numbered = extension.chars().all(|c| c.is_ascii_digit());
    if !typed
        && (NOT_CASES.contains(&&*stem) || !numbered && !PLAIN_EXTENSIONS.contains(&&*extension))
    {
        return None;
    }
    let (rest, named_role) = split_role(&file.file_stem()?.to_string_lossy(), loosely && !typed);
    key.push(if numbered && !extension.is_empty() { format!("{rest}.{extension}") } else { rest });
    key.retain(|part| !part.is_empty());
    let is_answer = if typed {
        ANSWER_EXTENSIONS.contains(&&*extension)
    } else {
        role.or(named_role).unwrap_or(false)
    };
    Some((key.join("/"), is_answer))
}

/// The words of a name, in lower case. Marks, capitals and digits divide them.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for letter in name.chars() {
        if letter.is_uppercase() && last.is_lowercase()
            || letter.is_alphabetic() != last.is_alphabetic()
        {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
        last = letter;
    }
    spaced.split(['_', '-', '.', ' ']).filter(|word| !word.is_empty()).map(String::from).collect()
}

/// Takes words such as `input` and `res` off both ends of a name. If `loosely`, it also takes them
/// out of the middle, and off the end of the last word.
fn split_role(name: &str, loosely: bool) -> (String, Option<bool>) {
    let role_of = |word: &String| {
        let is_answer = ANSWER_WORDS.contains(&word.as_str());
        (is_answer || INPUT_WORDS.contains(&word.as_str())).then_some(is_answer)
    };
    let mut words = words(name);
    let first = words.iter().position(|word| role_of(word).is_none()).unwrap_or(0);
    let last = words.iter().rposition(|word| role_of(word).is_none()).unwrap_or(0);
    let (mut role, mut place) = (None, 0..);
    words.retain(|word| {
        let is_inner = place.next().is_some_and(|place| first < place && place < last);
        let own = role_of(word).filter(|_| loosely || !is_inner);
        role = role.max(own);
        own.is_none()
    });
    if let Some(word) = words.last_mut().filter(|_| loosely && role.is_none())
        && let Some(rest) = ANSWER_WORDS.iter().find_map(|ending| word.strip_suffix(ending))
    {
        (*word, role) = (rest.into(), Some(true));
    }
    (words.concat(), role)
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
            ["sampleInput1.txt", "sampleOutput1.txt"],
            ["t15.txt", "t15_solution.txt"],
            ["Test_in_3.txt", "test_OUT_3.txt"],
            ["tie_out_of_order.in", "tie_out_of_order.out"],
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
        assert_eq!(paired(&["index_out_of_range.txt"]).cases.len(), 1);
        assert_eq!(pairing.others, ["README.txt", "statement.pdf"].map(PathBuf::from));
    }
}
