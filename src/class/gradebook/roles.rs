//! Recognising columns by their values, since no list foresees every header.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};

use super::headers::Role;
use super::matching::Id;
use crate::class::names::{letters, words};
use crate::class::table::Row;
use crate::result::Student;
use crate::text::quote;

/// A name stands in at most three columns, found among this many with words in them.
const MOST_CANDIDATES: usize = 8;

/// The columns that together spell the most students' names, if they do better than `by_header`.
pub fn name_columns(
    header: &Row,
    rows: &[Row],
    open: &[usize],
    by_header: &[usize],
    class: &[&Student],
) -> Result<Option<Vec<usize>>> {
    let names: HashSet<String> =
        class.iter().map(|student| letters(&words(&student.name))).collect();
    let has_words = |&column: &usize| {
        let is_wordy = |cell: &str| cell.contains(char::is_alphabetic) && !cell.contains('@');
        by_header.contains(&column) || rows.iter().any(|row| is_wordy(row.get(column)))
    };
    let mut candidates: Vec<usize> =
        by_header.iter().chain(open).copied().filter(has_words).collect();
    candidates.truncate(MOST_CANDIDATES);
    let cells: HashMap<usize, Vec<String>> = (candidates.iter())
        .map(|&column| (column, rows.iter().map(|row| words(row.get(column)).concat()).collect()))
        .collect();
    // For each row, the student's name that these columns spell.
    let spelled = |columns: &[usize]| -> Vec<Option<&String>> {
        let parts =
            |at: usize| Vec::from_iter(columns.iter().map(|column| cells[column][at].clone()));
        (0..rows.len())
            .map(|at| names.get(&letters(&parts(at))).filter(|name| !name.is_empty()))
            .collect()
    };
    let named =
        |columns: &[usize]| spelled(columns).into_iter().flatten().collect::<HashSet<_>>().len();
    let to_beat = named(by_header);
    if to_beat == names.len() {
        return Ok(None);
    }
    let mut sets: Vec<Vec<usize>> = vec![Vec::new()];
    candidates.sort_unstable();
    for column in candidates {
        let grown =
            sets.iter().filter(|set| set.len() < 3).map(|set| [&set[..], &[column]].concat());
        sets.extend(Vec::from_iter(grown));
    }
    // Names that stand apart from those under a known header are someone else's, such as a partner's.
    let is_theirs =
        |set: &Vec<usize>| by_header.is_empty() || by_header.iter().any(|at| set.contains(at));
    let mut rated: Vec<_> =
        sets.into_iter().filter(is_theirs).map(|set| (named(&set), set)).collect();
    rated.sort_by_key(|(named, set)| (Reverse(*named), set.len()));
    let Some((most, best)) = rated.first().filter(|(named, _)| *named > to_beat) else {
        return Ok(None);
    };
    let mut as_good = rated.iter().take_while(|(named, _)| named == most);
    if let Some((_, rival)) = as_good.find(|(_, set)| spelled(set) != spelled(best)) {
        let [one, other] = [best, rival].map(|set| quote(header.get(set[0]).as_bytes()));
        bail!(
            "both {one} and {other} hold students' names; head the column of each row's own student `Name`"
        );
    }
    Ok(Some(best.clone()))
}

/// The role of a column that holds the students' own ids or addresses. `name_of` gives a row's name.
pub fn id_role(
    rows: &[Row],
    column: usize,
    name_of: &dyn Fn(&Row) -> Vec<String>,
    class: &[&Student],
) -> Option<Role> {
    let values: Vec<(&Row, Id)> =
        rows.iter().filter_map(|row| Some((row, Id::new(row.get(column))?))).collect();
    let distinct: HashSet<&Id> = values.iter().map(|(_, id)| id).collect();
    if values.is_empty() || distinct.len() < values.len() || 2 * values.len() <= rows.len() {
        return None;
    }
    // A plain folder's name may be an id, hold one, or be the start of an address.
    let mut owners = HashMap::new();
    for &student in class {
        let in_name =
            words(&student.name).into_iter().filter(|word| word.contains(char::is_numeric));
        let spellings = match student.ids.is_empty() {
            true => {
                in_name.chain((!student.name.contains(' ')).then(|| student.name.clone())).collect()
            }
            false => student.ids.clone(),
        };
        owners.extend(spellings.iter().filter_map(|id| Some((Id::new(id)?, student))));
    }
    let names: HashSet<String> =
        class.iter().map(|student| letters(&words(&student.name))).collect();
    let (mut found, mut agreeing, mut short) = (0, 0, 0);
    for (row, id) in &values {
        let Some(owner) = owners.get(id).or_else(|| owners.get(&id.mailbox()?)) else { continue };
        let theirs = words(&owner.name).concat();
        let own = letters(&name_of(row));
        if names.contains(&own) && own != letters(&words(&owner.name)) && owner.ids.is_empty() {
            // It names other students, such as partners.
            return None;
        }
        found += 1;
        agreeing +=
            usize::from(name_of(row).iter().any(|word| word.len() > 1 && theirs.contains(word)));
        short += usize::from(matches!(id, Id::Number(digits) if digits.len() < 4));
    }
    // Row numbers and scores equal small ids by chance, so for those the names must agree too.
    let is_credible = short == 0 || agreeing == found;
    (2 * found > values.len().min(class.len()) && is_credible).then_some(Role::Id)
}
