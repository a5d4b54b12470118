//! Which findings of a class are the same mistake.

use std::collections::{BTreeMap, BTreeSet};

use sha2::{Digest, Sha256};

use super::finding::ROOM;
use crate::report::diff::Compare;
use crate::report::finding::{Shown, kind_phrase};
use crate::result::{Finding, Kind, Report};

/// The more telling ones first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    Catalogued(String),
    Rule(String, &'static str),
    /// Where no rule tells wrong outputs apart, the hash of the simplest failing input does.
    Input(Vec<u8>),
    Kind(&'static str),
}

/// The findings of one cause that show the same case going wrong in the same way.
struct Alike {
    /// By their places in the class.
    students: BTreeSet<usize>,
    /// The least is the example, whatever the order in which reports come.
    rank: (usize, String),
    example: Shown,
}

#[derive(Default)]
pub struct Mistakes(BTreeMap<(Vec<u8>, Cause), Alike>);

pub struct Mistake<'a> {
    pub students: BTreeSet<usize>,
    pub example: &'a Shown,
    /// Whose the example is.
    pub author: &'a str,
}

fn digest(of: impl std::fmt::Debug) -> Vec<u8> {
    Sha256::digest(format!("{of:?}")).to_vec()
}

impl Mistakes {
    pub fn add(&mut self, report: &Report, (student, name): (usize, &str)) {
        for finding in &report.findings {
            let Finding { input, args, files, kind, actual, outputs, actual_status, .. } = finding;
            let cause = match (&finding.mistake, &finding.rule) {
                (Some(name), _) => Cause::Catalogued(name.clone()),
                (_, Some(rule)) => Cause::Rule(rule.clone(), kind_phrase(finding)),
                _ if *kind == Kind::WrongOutput => Cause::Input(digest((input, args, files))),
                _ => Cause::Kind(kind_phrase(finding)),
            };
            let showing =
                digest((input, args, files, kind_phrase(finding), actual, outputs, actual_status));
            let rank = (input.len(), name.to_owned());
            let example = || Shown::new(finding, Compare::of(report), ROOM, true);
            let alike = self.0.entry((showing, cause)).or_insert_with(|| Alike {
                students: BTreeSet::new(),
                rank: rank.clone(),
                example: example(),
            });
            alike.students.insert(student);
            if rank < alike.rank {
                (alike.rank, alike.example) = (rank, example());
            }
        }
    }

    /// The commonest first. Equal findings go together, under the most telling cause that any of them has.
    pub fn grouped(&self) -> Vec<Mistake<'_>> {
        let (mut best, mut groups) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for ((showing, cause), alike) in &self.0 {
            let first = *best.entry(showing).or_insert(cause);
            let group = if matches!(cause, Cause::Catalogued(_)) { cause } else { first };
            groups.entry(group).or_default().push((cause != group, alike));
        }
        let mut all = Vec::new();
        for members in groups.into_values() {
            let Some((_, shown)) =
                members.iter().min_by_key(|(is_guest, it)| (*is_guest, &it.rank)).copied()
            else {
                continue;
            };
            let students = members.iter().flat_map(|it| &it.1.students).copied().collect();
            all.push(Mistake { students, example: &shown.example, author: &shown.rank.1 });
        }
        all.sort_by_key(|mistake| std::cmp::Reverse(mistake.students.len()));
        all
    }
}
