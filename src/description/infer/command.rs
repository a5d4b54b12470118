//! Guesses the arguments and the data files of samples that have them.

use std::collections::{BTreeMap, BTreeSet};

use toml::Value;

use super::{Frame, Writer, values};
use crate::bundle::{self, ARGS, Bundle};
use crate::text::pattern;

/// What an argument is, which all the samples of one alternative share.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// An option, or a name of a file.
    Fixed(String),
    Number,
    Text,
}

fn role(word: &str, case: &Bundle) -> Role {
    let is_named = pattern!(r"^(--?[[:alpha:]]|[\w/-]*[[:alpha:]][\w/-]*\.[[:alpha:]]\w{0,3}$)")
        .is_match(word);
    match values::numbers(&[word]) {
        _ if is_named || word == "-" || case.file(word).is_some() => Role::Fixed(word.into()),
        Some(_) => Role::Number,
        None => Role::Text,
    }
}

/// As a template, and as a shell would need it.
fn literal(words: &[String]) -> String {
    bundle::join(words).replace('{', "{{").replace('}', "}}")
}

/// Whether the entry holds this text.
fn holds(value: &Value, text: &str) -> bool {
    value.as_str().is_some_and(|it| it.contains(text))
}

impl Writer<'_> {
    /// A case with a status is one that the reference refuses. Its arguments are kept as they are.
    pub(super) fn command(&mut self, cases: &[Bundle]) -> Frame {
        let usual = Vec::from_iter(cases.iter().filter(|case| case.status.is_none()));
        let usual = if usual.is_empty() { cases.iter().collect() } else { usual };
        let files = Vec::from_iter(BTreeSet::from_iter(
            usual.iter().flat_map(|it| &it.files).map(|it| it.0.clone()),
        ));
        let frame = Frame { has_args: cases.iter().any(|case| case.args.is_some()), files };
        self.reserved.extend(frame.files.iter().cloned());
        if frame.has_args {
            self.arguments(cases);
        }
        let mut shared = Vec::new();
        for name in &frame.files {
            let contents = Vec::from_iter(usual.iter().filter_map(|case| case.file(name)));
            self.part(name, &contents, "file", &mut shared);
        }
        self.part(
            "start",
            &Vec::from_iter(usual.iter().map(|case| &case.stream[..])),
            "standard input",
            &mut shared,
        );
        for name in &frame.files {
            self.keep_odd_ends(
                name,
                &Vec::from_iter(usual.iter().filter_map(|case| case.file(name))),
            );
        }
        self.guesses.rotate_right(1);
        frame
    }

    /// A file may be empty, or lack its last newline, if a sample does.
    fn keep_odd_ends(&mut self, name: &str, contents: &[&[u8]]) {
        let Some(guess) = self.guesses.iter_mut().find(|it| it.name == name) else { return };
        let Some(open) = guess
            .value
            .as_str()
            .and_then(|it| it.strip_suffix('\n'))
            .filter(|it| !it.contains("{let "))
        else {
            return;
        };
        let is_open = |bytes: &&[u8]| bytes.last().is_some_and(|&last| last != b'\n');
        let arms = [
            (contents.iter().any(|it| it.ends_with(b"\n")), format!("{open}\n")),
            (contents.iter().any(is_open), open.into()),
            (contents.iter().any(|it| it.is_empty()), String::new()),
        ];
        let mut arms = Vec::from_iter(arms.into_iter().filter(|it| it.0).map(|it| it.1));
        guess.value = if arms.len() == 1 { arms.remove(0).into() } else { arms.into() };
    }

    fn arguments(&mut self, cases: &[Bundle]) {
        let (mut groups, mut refused) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for case in cases {
            let words = case.arguments().unwrap_or_default();
            match case.status {
                Some(_) => _ = refused.insert(literal(&words)),
                None => groups
                    .entry(Vec::from_iter(words.iter().map(|it| role(it, case))))
                    .or_default()
                    .push(words),
            }
        }
        let mut arms = Vec::new();
        // What stands at the same place from the end, and is of the same kind, is taken to be the same thing.
        let mut fields = BTreeMap::new();
        for roles in groups.keys() {
            let mut words = Vec::new();
            for (at, role) in roles.iter().enumerate() {
                let from_end = roles.len() - at;
                let alike = groups.iter().filter_map(|(other, all)| {
                    let at = other.len().checked_sub(from_end).filter(|&at| other[at] == *role)?;
                    Some(all.iter().map(move |words| &*words[at]))
                });
                let seen = Vec::from_iter(alike.flatten());
                words.push(match role {
                    Role::Fixed(word) => literal(std::slice::from_ref(word)),
                    _ => fields
                        .entry((from_end, role))
                        .or_insert_with(|| self.argument(&seen))
                        .clone(),
                });
            }
            arms.push(Value::from(words.join(" ")));
        }
        let reason = match refused.is_empty() {
            true => "The arguments.",
            false => "The arguments, and then those that the reference refuses.",
        };
        arms.extend((!refused.is_empty()).then(|| Vec::from_iter(refused).into()));
        let value = if arms.len() == 1 { arms.remove(0) } else { arms.into() };
        self.add(ARGS.into(), value, reason);
    }

    /// The field for these values of one argument.
    fn argument(&mut self, seen: &[&str]) -> String {
        if seen.iter().all(|word| !word.is_empty() && !word.contains([' ', '\t', '\'', '"', '\\']))
        {
            return format!("{{{}}}", self.values(&["argument"], seen, "An argument"));
        }
        let quoted = BTreeSet::from_iter(seen.iter().map(|word| literal(&[word.to_string()])));
        let name = self.name(&["argument"]);
        format!(
            "{{{}}}",
            self.add(name, Vec::from_iter(quoted).into(), "An argument, as the samples have it.")
        )
    }

    /// `shared` has the earlier parts, each with a count that it leaves unstated.
    fn part(
        &mut self,
        name: &str,
        contents: &[&[u8]],
        what: &str,
        shared: &mut Vec<(usize, usize)>,
    ) {
        if contents.iter().all(|bytes| bytes.trim_ascii().is_empty()) {
            self.add(name.into(), "".into(), &format!("The {what} is empty."));
            return;
        } else if !contents.iter().all(|bytes| bundle::is_text(bytes)) {
            let (count, byte) =
                (self.free_count(contents.iter().map(|bytes| bytes.len())), self.name(&["byte"]));
            self.add(byte.clone(), r"/[\x00-\xff]/".into(), "Any byte.");
            self.add(
                name.into(),
                format!("{{{count} times {byte}}}").into(),
                &format!("The whole {what}."),
            );
            return;
        }
        let first_count = self.counts.len();
        let texts = contents
            .iter()
            .flat_map(|bytes| str::from_utf8(bytes))
            .filter(|it| !it.trim().is_empty());
        self.whole(name, &Vec::from_iter(texts), what);
        let own = self.guesses.len() - 1;
        for count in first_count..self.counts.len() {
            let field = format!("{{{} ", self.counts[count].0);
            if !holds(&self.guesses[own].value, &field) {
                continue;
            }
            // Two files that are equally long in each sample stay so.
            let is_equal = |it: &&(usize, usize)| {
                self.counts[it.1].1 == self.counts[count].1 && it.0 != own && contents.len() > 1
            };
            let Some(&(earlier, its_count)) = shared.iter().find(is_equal) else {
                shared.push((own, count));
                continue;
            };
            let common = &self.counts[its_count].0;
            let (drawn, text) = (format!("{{let {common}}}"), |at: usize| {
                self.guesses[at].value.as_str().unwrap_or_default()
            });
            let changed = [
                drawn.clone() + &text(earlier).replace(&drawn, ""),
                text(own).replace(&field, &format!("{{{common} ")),
            ];
            [self.guesses[earlier].value, self.guesses[own].value] = changed.map(Value::from);
        }
    }
}
