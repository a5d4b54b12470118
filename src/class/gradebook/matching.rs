//! Finding a student's row. In doubt there is no match: an empty cell is noticed, a wrong mark not.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::class::intake::Source;
use crate::class::names::{is_number, letters, same_name, words};
use crate::result::Student;

/// An identifier in the form in which it is compared.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Id {
    /// Without leading zeros, which spreadsheets drop.
    Number(String),
    Email(String),
    /// Moodle's number, which holds for one assignment only and may be a group's.
    Participant(String),
    Word(String),
}

impl Id {
    pub fn new(text: &str) -> Option<Self> {
        let text = text.trim().trim_start_matches(['#', '\'']).to_lowercase();
        Some(match text.strip_prefix("participant ") {
            _ if text.is_empty() || text == "-" => return None,
            Some(number) => Self::Participant(number.into()),
            None if is_number(&text) => Self::Number(text.trim_start_matches('0').into()),
            None if text.contains('@') => Self::Email(text),
            None => Self::Word(text),
        })
    }

    /// The part of an address before the `@`.
    pub fn mailbox(&self) -> Option<Self> {
        let Self::Email(address) = self else { return None };
        Self::new(address.split('@').next()?)
    }

    /// Whether two unequal ids must be different people's, not one person's in two systems.
    fn excludes(&self, other: &Self, same_system: bool) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => same_system || a.len() == b.len(),
            (Self::Word(a), Self::Word(b)) => same_system || a.len() == b.len(),
            (Self::Email(_), Self::Email(_)) | (Self::Participant(_), Self::Participant(_)) => true,
            _ => false,
        }
    }
}

/// A row of the gradebook.
pub struct Person {
    pub label: String,
    pub name: Vec<String>,
    /// Each with its column, and whether that column has the ids that downloads carry.
    pub ids: Vec<(Id, usize, bool)>,
    pub group: Vec<String>,
    /// A worksheet's `Participant 77`, folded, which is all the name there is in blind marking.
    pub alias: String,
}

impl Person {
    fn has_id(&self, wanted: &Id) -> bool {
        self.ids.iter().any(|(id, ..)| id == wanted)
    }

    fn is_named(&self, name: &[String]) -> bool {
        same_name(name, &self.name)
    }

    /// Whether the names have anything in common, or one is missing.
    fn resembles(&self, name: &[String]) -> bool {
        let joined = name.concat();
        let shares = |word: &String| name.contains(word) || word.len() > 2 && joined.contains(word);
        self.name.is_empty()
            || self.alias.starts_with(&joined)
            || self.is_named(name)
            || self.name.iter().any(shares)
    }

    /// Whether a folder called `text` may be this person's: an id, or a name with an id.
    fn owns_folder(&self, text: &str) -> bool {
        let whole = Id::new(text);
        let parts = words(text);
        let is_mailbox = |(id, ..): &(Id, usize, bool)| whole.is_some() && id.mailbox() == whole;
        let is_id_beside_name = |at: usize| {
            Id::new(&parts[at]).is_some_and(|id| self.has_id(&id))
                && self.is_named(&[&parts[..at], &parts[at + 1..]].concat())
        };
        whole.as_ref().is_some_and(|id| self.has_id(id))
            || self.ids.iter().any(is_mailbox)
            || (0..parts.len()).any(is_id_beside_name)
    }
}

#[derive(Debug)]
pub struct Match {
    /// More than one only for a Moodle group.
    pub rows: Vec<usize>,
    pub by_id: bool,
    /// Whether the id matched although the names have nothing in common.
    pub name_differs: bool,
}

pub struct Matcher<'a> {
    people: &'a [Person],
    /// The columns in which some student's id was found.
    shared_columns: HashSet<usize>,
    /// Rows by all that could make them match, so that a student is compared with few of them.
    by_id: HashMap<Id, Vec<usize>>,
    by_letters: HashMap<String, Vec<usize>>,
}

fn ids_of(student: &Student) -> Vec<Id> {
    student.ids.iter().filter_map(|id| Id::new(id)).collect()
}

impl<'a> Matcher<'a> {
    pub fn new<'s>(people: &'a [Person], students: impl Iterator<Item = &'s Student>) -> Self {
        let known: HashSet<_> = students.flat_map(ids_of).collect();
        let found = people.iter().flat_map(|person| &person.ids).filter(|id| known.contains(&id.0));
        let shared_columns = found.map(|(_, column, _)| *column).collect();
        let (mut by_id, mut by_letters) =
            (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (row, person) in people.iter().enumerate() {
            for id in
                person.ids.iter().flat_map(|(id, ..)| id.mailbox().into_iter().chain([id.clone()]))
            {
                by_id.entry(id).or_default().push(row);
            }
            for name in [&person.name, &person.group].into_iter().filter(|name| !name.is_empty()) {
                by_letters.entry(letters(name)).or_default().push(row);
            }
        }
        Self { people, shared_columns, by_id, by_letters }
    }

    fn candidates(&self, student: &Student) -> BTreeSet<usize> {
        let spellings = || student.ids.iter().chain([&student.name, &student.key]);
        let parts = spellings().cloned().chain(words(&student.name)).chain(words(&student.key));
        let by_id = parts.filter_map(|part| self.by_id.get(&Id::new(&part)?));
        let by_name = spellings().filter_map(|name| self.by_letters.get(&letters(&words(name))));
        by_id.chain(by_name).flatten().copied().collect()
    }

    /// The student's row, or why there is none.
    pub fn find(&self, student: &Student) -> Result<Match, String> {
        let ids = ids_of(student);
        let written =
            if student.name.is_empty() && ids.is_empty() { &student.key } else { &student.name };
        let name = words(written);
        let is_participant = ids.iter().any(|id| matches!(id, Id::Participant(_)));
        let candidates = self.candidates(student);
        let rows_that = |fits: &dyn Fn(&Person) -> bool| -> Vec<usize> {
            candidates.iter().copied().filter(|&row| fits(&self.people[row])).collect()
        };
        let named = rows_that(&|person| person.is_named(&name));
        let members = rows_that(&|person| !name.is_empty() && person.group == name);
        let is_from_moodle =
            is_participant || student.site.as_deref() == Some(Source::Moodle.name());
        if is_from_moodle && named.is_empty() && !members.is_empty() {
            return Ok(Match { rows: members, by_id: true, name_differs: false });
        }

        let mut rows = rows_that(&|person| ids.iter().any(|id| person.has_id(id)));
        // One number can be this person's in one column and someone else's in another.
        if rows.len() > 1 && rows.iter().any(|row| named.contains(row)) {
            rows.retain(|row| named.contains(row));
        }
        if let [row] = rows[..] {
            let person = &self.people[row];
            let is_stand_in = Id::new(written).is_some_and(|id| ids.contains(&id));
            let name_differs = !is_stand_in && !person.resembles(&name);
            let is_contradicted = !is_stand_in && !named.is_empty() && !named.contains(&row);
            let other_ids: Vec<_> = ids.iter().filter(|id| !person.has_id(id)).cloned().collect();
            let is_doubtful = is_participant || self.conflicts(&other_ids, person);
            if is_contradicted || name_differs && is_doubtful {
                return Err(format!("its id is that of {}, but its name is not", person.label));
            }
            return Ok(Match { rows, by_id: true, name_differs });
        }
        if rows.is_empty() && !ids.is_empty() {
            // A sheet with only a `student` column may have ids or our keys in it.
            let spellings: Vec<_> =
                student.ids.iter().chain([&student.key]).map(|id| words(id)).collect();
            rows = rows_that(&|person| {
                person.ids.is_empty() && !person.name.is_empty() && spellings.contains(&person.name)
            });
        }
        if rows.is_empty() && ids.is_empty() {
            rows = rows_that(&|person| person.is_named(&name) || person.owns_folder(written));
        } else if rows.is_empty() {
            rows.extend(named.iter().filter(|&&row| !self.conflicts(&ids, &self.people[row])));
        }
        match (&rows[..], &named[..]) {
            ([_], _) => Ok(Match { rows, by_id: false, name_differs: false }),
            ([], []) => Err("no row has this id or name".into()),
            ([], _) => Err(format!("its id differs from that of {}", self.labels(&named))),
            _ => Err(format!("it could be {}", self.labels(&rows))),
        }
    }

    fn conflicts(&self, ids: &[Id], person: &Person) -> bool {
        person.ids.iter().any(|(theirs, column, is_site_id)| {
            let same_system = self.shared_columns.contains(column) || *is_site_id && ids.len() == 1;
            ids.iter().any(|id| id.excludes(theirs, same_system))
        })
    }

    fn labels(&self, rows: &[usize]) -> String {
        rows.iter().map(|&row| &*self.people[row].label).collect::<Vec<_>>().join(" or ")
    }
}
