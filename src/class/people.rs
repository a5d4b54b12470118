//! Finding the student whom a teacher means by a key, a name or an id.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Result, bail};

use super::gradebook::Id;
use super::names::{letters, words};
use crate::result::Student;
use crate::settings_file::closest;
use crate::text::{printable, quote};

#[derive(Default)]
pub struct People {
    /// Each key's name.
    names: BTreeMap<String, String>,
    by_id: HashMap<Id, BTreeSet<String>>,
    by_letters: HashMap<String, BTreeSet<String>>,
    /// The key of each partner's group, by the letters of the partner's name and ids.
    partners: HashMap<String, String>,
}

impl People {
    pub fn add(&mut self, student: &Student) {
        let key = &student.key;
        self.names.insert(key.clone(), student.name.clone());
        for id in student.ids.iter().chain([key]).filter_map(|id| Id::new(id)) {
            self.by_id.entry(id).or_default().insert(key.clone());
        }
        self.by_letters.entry(letters(&words(&student.name))).or_default().insert(key.clone());
        for spelling in student.partners.iter().flat_map(|one| one.ids.iter().chain([&one.name])) {
            self.partners.insert(words(spelling).concat(), key.clone());
        }
    }

    /// Adds a student of whom only the key is known so far.
    pub fn expect(&mut self, key: &str) {
        if !self.names.contains_key(key) {
            self.add(&Student { key: key.into(), ..Student::default() });
        }
    }

    /// The key of the one student that `written` names.
    pub fn find(&self, written: &str) -> Result<&str> {
        if let Some((key, _)) = self.names.get_key_value(written) {
            return Ok(key);
        }
        let (name, shown) = (words(written), quote(written.as_bytes()));
        let by_id = Id::new(written).and_then(|id| self.by_id.get(&id));
        let mut keys: Vec<&String> = by_id.into_iter().flatten().collect();
        if keys.is_empty() {
            let alike = self.by_letters.get(&letters(&name)).into_iter().flatten();
            keys.extend(alike.filter(|key| {
                let theirs = words(&self.names[*key]);
                super::names::same_name(&name, &theirs) || super::names::same_name(&theirs, &name)
            }));
        }
        match (&keys[..], self.partners.get(&name.concat())) {
            ([key], _) => Ok(key),
            ([], Some(group)) => bail!("{shown} shares the mark of `{group}`; name that group"),
            ([], None) => bail!("there is no student {shown}; {}", self.suggestion(written)),
            _ => {
                let keys: Vec<_> = keys.iter().map(|key| format!("`{key}`")).collect();
                bail!("{shown} could be {}", keys.join(" or "))
            }
        }
    }

    fn suggestion(&self, written: &str) -> String {
        let spellings = self.names.iter().flat_map(|(key, name)| [key.as_str(), name]);
        let meant = closest(written, spellings).and_then(|meant| {
            self.names.iter().find(|(key, name)| *key == meant || *name == meant)
        });
        let has_word = |(_, name): &(&String, &String)| {
            words(written).iter().any(|word| word.len() > 2 && words(name).concat().contains(word))
        };
        match meant.or_else(|| self.names.iter().find(has_word)) {
            Some((key, name)) if name.is_empty() || name == key => format!("did you mean `{key}`?"),
            Some((key, name)) => format!("did you mean `{key}` ({})?", printable(name)),
            None => "the first column of grades.csv names the students".into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_student_is_found_by_key_name_or_id_but_never_guessed() {
        let student = |key: &str, name: &str, id: &str| Student {
            key: key.into(),
            name: name.into(),
            ids: vec![id.into()],
            ..Student::default()
        };
        let mut people = People::default();
        people.add(&student("leeann-42", "leeann", "0042"));
        people.add(&student("Bo_Roe-1", "Bo Roe", "1"));
        people.add(&Student {
            partners: vec![student("", "Cy Poe", "3")],
            ..student("Bo_Roe-2", "Bo Roe", "2")
        });
        for written in ["leeann-42", "LeeAnn-42", "42", "Ann Lee", "Lee, Ann"] {
            assert_eq!(people.find(written).unwrap(), "leeann-42");
        }
        for (written, cause) in [
            ("Nan Lee", "no student"),
            ("leean-42", "did you mean `leeann-42`"),
            ("bo roe", "`Bo_Roe-1` or `Bo_Roe-2`"),
            ("Cy Poe", "shares the mark of `Bo_Roe-2`"),
        ] {
            let error = people.find(written).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
