//! Keys: the names of students' result files.

use std::collections::{BTreeMap, HashSet};

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::class::names::listed;

const MAX_BYTES: usize = 120;
const RESERVED_ON_WINDOWS: &str = "con prn aux nul com1 com2 com3 com4 lpt1 lpt2 lpt3";

pub struct Claim {
    pub wanted: String,
    /// What tells this student from others who want the same key.
    pub identity: String,
}

/// A key for each claim. It depends on the other claims only if one of them wants it too.
pub fn assign(claims: &[Claim]) -> Vec<String> {
    let mut keys: Vec<_> = claims.iter().map(|claim| safe(&claim.wanted)).collect();
    let mut rivals = BTreeMap::<_, Vec<_>>::new();
    for (index, key) in keys.iter().enumerate() {
        rivals.entry(caseless(key)).or_default().push(index);
    }
    let mut taken: HashSet<_> = rivals.keys().cloned().collect();
    for indices in rivals.values().filter(|indices| indices.len() > 1) {
        // The plainest claim, a folder in lower case, keeps its key.
        let is_plainest = |&&index: &&usize| claims[index].identity == keys[index].to_lowercase();
        let keeper = indices.iter().find(is_plainest).copied();
        for &index in indices.iter().filter(|&&index| Some(index) != keeper) {
            let mut key = format!("{}-{}", keys[index], short_hash(&claims[index].identity));
            while !taken.insert(caseless(&key)) {
                key.push('_');
            }
            keys[index] = key;
        }
    }
    keys
}

fn caseless(key: &str) -> String {
    key.to_uppercase().to_lowercase().nfkd().collect()
}

/// `wanted` itself if it is safe; else what is safe of it, and a hash to make up for the rest.
fn safe(wanted: &str) -> String {
    let wanted: String = wanted.nfc().collect();
    let allowed =
        |c: char| c.is_alphanumeric() || is_combining_mark(c) || " -_.,'’()+@".contains(c);
    let replaced = wanted.replace(|c| !allowed(c), "_");
    let mut key = replaced.trim_start_matches(|c: char| !c.is_alphanumeric()).to_owned();
    while key.len() > MAX_BYTES || key.ends_with(' ') {
        key.pop();
    }
    if key.is_empty() || listed(RESERVED_ON_WINDOWS, key.split('.').next().unwrap_or_default()) {
        key = format!("student{}{key}", if key.is_empty() { "" } else { "-" });
    }
    if key == wanted { key } else { format!("{key}-{}", short_hash(&wanted)) }
}

fn short_hash(text: &str) -> String {
    hex(&Sha256::digest(text)[..3])
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
