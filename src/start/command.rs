//! What samples with arguments and files, and the reference's runs on them, say of an assignment.

use std::collections::BTreeSet;
use std::path::Path;

use toml::Value;

use crate::bundle::{self, Bundle};
use crate::harness::CommandLine;

/// So many bytes that all of a file's samples start with are taken for a format's signature.
const SIGNATURE: usize = 2;

/// For a trial in which nothing that the reference leaves goes unseen.
pub fn all_seeing() -> CommandLine {
    CommandLine { data: Vec::new(), outputs: vec!["**/*".into()], has_status: true }
}

/// From each sample with its answer under [`all_seeing`].
pub fn line(runs: &[(Bundle, Bundle)], has_stored_status: bool) -> CommandLine {
    let mut outputs = BTreeSet::new();
    for (case, answer) in runs {
        let written = answer.files.iter().filter(|(name, bytes)| case.file(name) != Some(bytes));
        outputs.extend(written.map(|(name, _)| pattern_for(name, case, runs)));
    }
    // A `void main` ends with any status, but not with 0 on some samples and with a small one on others.
    let statuses = BTreeSet::from_iter(runs.iter().filter_map(|run| run.1.status));
    let is_meant =
        statuses.len() > 1 && statuses.contains(&0) && runs.iter().any(|run| run.0.args.is_some());
    CommandLine {
        data: Vec::new(),
        outputs: outputs.into_iter().collect(),
        has_status: has_stored_status || is_meant,
    }
}

/// A name that every run writes is fixed. In any other, numbers vary; and all of it, if it comes from the case.
fn pattern_for(name: &str, case: &Bundle, runs: &[(Bundle, Bundle)]) -> String {
    let succeeded = runs.iter().filter(|run| run.1.status == Some(0) && !run.1.files.is_empty());
    let is_fixed = succeeded.clone().all(|run| run.1.file(name).is_some());
    let is_argument = case.arguments().is_some_and(|words| words.iter().any(|it| it == name));
    let escaped = glob::Pattern::escape(name);
    let (folder, own) = escaped
        .rsplit_once('/')
        .map_or((String::new(), &*escaped), |(folder, own)| (format!("{folder}/"), own));
    let numbered = crate::text::pattern!(r"\d+").replace_all(own, "*");
    let is_from_case = |stem: &str| {
        stem.len() > 1
            && String::from_utf8_lossy(&case.write()).contains(stem.trim_matches(['*', '-', '_']))
    };
    match Path::new(&*numbered).extension().map(|it| it.to_string_lossy()) {
        _ if is_argument && own.contains('.') || is_fixed && numbered == own => escaped.clone(),
        _ if numbered != own && !is_from_case(numbered.split('.').next().unwrap_or_default()) => {
            folder + &numbered
        }
        Some(ending) => format!("{folder}*.{ending}"),
        None => folder + "*",
    }
}

pub fn keys(line: &CommandLine) -> String {
    let mut text = String::new();
    if !line.outputs.is_empty() {
        text += &format!(
            "# The files that the reference writes.\noutputs = {}\n",
            Value::from(line.outputs.clone())
        );
    }
    text + if line.has_status {
        "# The status must be the reference's.\nexit-status = true\n"
    } else {
        ""
    }
}

/// Where samples name their one file in several ways, each gets the first two names, so that a
/// program must read its argument.
pub fn with_two_names(cases: &mut [Bundle]) -> bool {
    let named = |case: &Bundle| {
        case.files.len() == 1 && case.arguments().is_some_and(|it| it.contains(&case.files[0].0))
    };
    let mut names =
        Vec::from_iter(cases.iter().filter(|it| named(it)).map(|it| it.files[0].0.clone()));
    names.dedup();
    names.truncate(2);
    if names.len() < 2 || !cases.iter().all(|it| named(it) || it.files.is_empty()) {
        return false;
    }
    for case in cases.iter_mut().filter(|it| !it.files.is_empty()) {
        let (own, bytes) = case.files.remove(0);
        let words = case.arguments().into_iter().flatten();
        let words = words
            .map(|word| if word == own && !names.contains(&own) { names[0].clone() } else { word });
        case.args = Some(bundle::join(&Vec::from_iter(words)));
        case.files = names.iter().map(|name| (name.clone(), bytes.clone())).collect();
    }
    true
}

/// Gives a data file that an argument names the same name in all cases: that of the first with such a file there.
pub fn with_common_names(cases: &mut [Bundle]) {
    let mut common: Vec<String> = Vec::new();
    for case in cases {
        let mut words = case.arguments().unwrap_or_default();
        let mut named =
            Vec::from_iter(words.iter().filter(|word| case.file(word).is_some()).cloned());
        named.dedup();
        let fresh = Vec::from_iter(
            named.iter().skip(common.len()).filter(|it| !common.contains(it)).cloned(),
        );
        common.extend(fresh);
        let is_free = |new: &String| named.contains(new) || case.file(new).is_none();
        if named.len() > common.len()
            || !common.iter().all(is_free)
            || named.iter().zip(&common).all(|(a, b)| a == b)
        {
            continue;
        }
        let rename = |name: &mut String| {
            named
                .iter()
                .position(|it| it == name)
                .inspect(|&at| name.clone_from(&common[at]))
                .is_some()
        };
        words
            .iter_mut()
            .chain(case.files.iter_mut().map(|file| &mut file.0))
            .for_each(|name| _ = rename(name));
        case.files.sort();
        case.args = Some(bundle::join(&words));
    }
}

/// A binary file that has a format, which random bytes would not keep: its samples start alike, or
/// make the reference write files, as random bytes do not.
pub fn formatted_file(cases: &[Bundle], writes_on_random: impl Fn() -> bool) -> Option<&str> {
    let mut binary =
        cases.iter().flat_map(|case| &case.files).filter(|it| !bundle::is_text(&it.1)).peekable();
    let first = *binary.peek()?;
    let is_signed = |(name, bytes): &&(String, Vec<u8>)| {
        let mut others = cases.iter().filter_map(|case| case.file(name));
        bytes.len() > SIGNATURE && others.all(|it| it.starts_with(&bytes[..SIGNATURE]))
    };
    binary.find(is_signed).or_else(|| (!writes_on_random()).then_some(first)).map(|file| &*file.0)
}
