//! Canvas's names: `NAME[_LATE]_USER_FILE_filename`. A group's name may end in a number, and a
//! student's file may start with one, so some names can be read in two ways.

use std::collections::{BTreeMap, BTreeSet};

use super::Source;
use super::download::Node;
use super::sites::Upload;
use crate::class::names::is_number;
use crate::text::pattern;

#[derive(Clone)]
struct Reading<'a> {
    name: String,
    late: bool,
    user: &'a str,
    /// None for text or a link that was typed into the site.
    file_id: Option<&'a str>,
    file: String,
}

/// With the name ending at its first number, then with that number as a part of it.
fn readings(name: &str) -> Vec<Reading<'_>> {
    let parts: Vec<&str> = name.split('_').collect();
    let read = |name_end: usize, user_at: usize, late: bool| {
        let name = parts[..name_end].join("_");
        let (file_id, file) = match parts.get(user_at + 1..)? {
            [typed @ ("text.html" | "link.html")] => (None, (*typed).to_owned()),
            [id, file @ ..] if is_number(id) => (Some(*id), file.join("_")),
            _ => return None,
        };
        (!name.contains('.') && !file.is_empty()).then(|| Reading {
            name,
            late,
            user: parts[user_at],
            file_id,
            file,
        })
    };
    match parts[..] {
        ["anon", ..] => return Vec::from_iter(read(1, 1, false)),
        ["LATE", "anon", ..] => {
            return Vec::from_iter(
                read(1, 2, true).map(|late| Reading { name: "anon".into(), ..late }),
            );
        }
        _ => {}
    }
    let numbered = (1..parts.len()).filter(|&at| is_number(parts[at]));
    let mut found = numbered.filter_map(|at| {
        let late = at > 1 && parts[at - 1].eq_ignore_ascii_case("late");
        Some((at, read(at - usize::from(late), at, late)?))
    });
    let Some((at, first)) = found.next() else { return Vec::new() };
    let second = found.next().filter(|(next, _)| *next == at + 1 && !first.late);
    [first].into_iter().chain(second.map(|(_, reading)| reading)).collect()
}

/// What the rest of the download says about a name with two readings.
struct Evidence<'a> {
    /// The sizes of the ids in names that have one reading, as logarithms.
    users: Vec<f64>,
    files: Vec<f64>,
    /// By the first reading's name: its pairs of numbers, and how often each occurs.
    numbers: BTreeMap<&'a str, BTreeMap<(&'a str, Option<&'a str>), usize>>,
    /// Each name and user that has one reading.
    certain: BTreeSet<(&'a str, &'a str)>,
}

fn size(digits: &str) -> f64 {
    digits.parse::<f64>().unwrap_or(0.0).ln_1p()
}

impl<'a> Evidence<'a> {
    fn new(all: &'a [Vec<Reading>]) -> Self {
        let mut evidence = Self {
            users: Vec::new(),
            files: Vec::new(),
            numbers: BTreeMap::new(),
            certain: BTreeSet::new(),
        };
        for readings in all {
            match &readings[..] {
                [only] => {
                    evidence.users.push(size(only.user));
                    evidence.files.extend(only.file_id.map(size));
                    evidence.certain.insert((&only.name, only.user));
                }
                [first, ..] => {
                    let pairs = evidence.numbers.entry(&first.name).or_default();
                    *pairs.entry((first.user, first.file_id)).or_default() += 1;
                }
                [] => {}
            }
        }
        evidence
    }

    fn favours_group(&self, student: &Reading, group: &Reading) -> bool {
        let pairs = &self.numbers[student.name.as_str()];
        if self.certain.contains(&(&student.name, student.user)) {
            return false;
        }
        // No two files have one id.
        if pairs[&(student.user, student.file_id)] > 1
            || self.certain.contains(&(&group.name, group.user))
        {
            return true;
        }
        let is_group_number = pattern!(r"^(\d{1,3}|20\d\d)$").is_match(student.user);
        // Files are numbered after users, and there are not vastly more of them.
        let is_likely = group
            .file_id
            .is_none_or(|file| size(file) > size(group.user) && file.len() <= group.user.len() + 3);
        let is_one_of_a_series = pairs.keys().any(|(number, _)| *number != student.user)
            || pattern!(r"(group|team|gruppe|groupe|grupo)$").is_match(&student.name);
        if self.files.is_empty() || is_group_number && is_likely && is_one_of_a_series {
            return is_group_number && is_likely;
        }
        // One assignment's files have ids that lie close together, as a class's users mostly do.
        let distance = |known: &[f64], id: &str| {
            known.iter().map(|other| (other - size(id)).abs()).fold(f64::INFINITY, f64::min)
        };
        let strangeness = |reading: &Reading| {
            distance(&self.users, reading.user)
                + reading.file_id.map_or(0.0, |id| distance(&self.files, id))
        };
        strangeness(group) < strangeness(student)
    }
}

/// An upload for each node that is named as Canvas does.
pub fn uploads(level: &[Node]) -> Vec<Option<Upload>> {
    let all: Vec<_> = level.iter().map(|node| readings(&node.name)).collect();
    let evidence = Evidence::new(&all);
    let upload = |(node, readings): (&Node, &Vec<Reading>)| {
        let Reading { name, late, user, file_id, file } = match &readings[..] {
            [student, group] if evidence.favours_group(student, group) => group,
            readings => readings.first()?,
        };
        let return_to = file_id.map(|file_id| format!("{name}_{user}_{file_id}_"));
        let mut upload = Upload::new(name, user, node, file).on(Source::Canvas, return_to);
        upload.typed = file_id.is_none();
        upload.student.late = *late;
        // An anonymous id is not the user id that a gradebook has.
        upload.student.ids.push(format!("{}{user}", if name == "anon" { "anon_" } else { "" }));
        Some(upload)
    };
    level.iter().zip(&all).map(upload).collect()
}
