//! From a payload to the group that has it.

use std::hash::{BuildHasher, RandomState};

use hashbrown::HashTable;

use super::shape::Id;

/// Holds only hashes and groups. With the payloads in it, a table of a million would outgrow the
/// processor's cache, and each doubling would read them all again.
#[derive(Default)]
pub struct Index {
    hasher: RandomState,
    table: HashTable<(u32, Id)>,
}

/// The table takes bits from both ends of a hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// The hashes are compared first, so that few payloads have to be read.
fn matching(hash: u32, has_it: impl Fn(Id) -> bool) -> impl Fn(&(u32, Id)) -> bool {
    move |&(other, group)| other == hash && has_it(group)
}

/// In each method, `has_it` says whether a group has the payload.
impl Index {
    pub fn get(&self, payload: &[u8], has_it: impl Fn(Id) -> bool) -> Option<Id> {
        let hash = self.hash(payload);
        self.table.find(widen(hash), matching(hash, has_it)).map(|&(_, group)| group)
    }

    pub fn get_or_insert(&mut self, payload: &[u8], has_it: impl Fn(Id) -> bool, new: Id) -> Id {
        let hash = self.hash(payload);
        let entry =
            self.table.entry(widen(hash), matching(hash, has_it), |&(other, _)| widen(other));
        entry.or_insert((hash, new)).get().1
    }

    pub fn remove(&mut self, payload: &[u8], has_it: impl Fn(Id) -> bool) -> Option<Id> {
        let hash = self.hash(payload);
        let ((_, group), _) =
            self.table.find_entry(widen(hash), matching(hash, has_it)).ok()?.remove();
        Some(group)
    }

    fn hash(&self, payload: &[u8]) -> u32 {
        self.hasher.hash_one(payload) as u32
    }
}
