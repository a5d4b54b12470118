//! A right, model-written solution: the tree is a sorted map from paths to payloads.
//! Reads standard input and writes standard output.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, BufRead, BufWriter, Write};

/// The slots (0, 1 or 2) from the root to a node. Paths of one length sort from left to right.
type Path = Vec<u8>;

enum Command<'a> {
    Add(u8, &'a str, &'a str),
    Del(u8, &'a str),
    Exchange(&'a str, &'a str),
    Print,
}

/// Splits at the last comma of the first run of commas.
fn split_pair(inside: &str) -> Option<(&str, &str)> {
    let b = inside[inside.find(',')?..].trim_start_matches(',');
    let a = &inside[..inside.len() - b.len() - 1];
    (!a.is_empty() && !b.is_empty()).then_some((a, b))
}

fn parse(line: &str) -> Option<Command<'_>> {
    if line.bytes().any(|c| c == b' ' || c.is_ascii_control()) {
        return None;
    }
    let (name, inside) = line.strip_suffix(')')?.split_once('(')?;
    let slot = |names: [&str; 3]| (0..).zip(names).find(|(_, n)| *n == name).map(|(i, _)| i);
    if let Some(slot) = slot(["AddL", "AddM", "AddR"]) {
        let (a, b) = split_pair(inside)?;
        (b != "$").then_some(Command::Add(slot, a, b))
    } else if let Some(slot) = slot(["DelL", "DelM", "DelR"]) {
        (!inside.is_empty()).then_some(Command::Del(slot, inside))
    } else if name == "Exchange" {
        split_pair(inside).map(|(a, b)| Command::Exchange(a, b))
    } else {
        (line == "Print()").then_some(Command::Print)
    }
}

struct Tree(BTreeMap<Path, String>);

impl Tree {
    fn matches<'a>(&'a self, a: &'a str) -> impl Iterator<Item = &'a Path> {
        self.0.iter().filter(move |(_, p)| *p == a).map(|(k, _)| k)
    }

    /// Returns false if the slot is taken and may not be overwritten.
    fn add(&mut self, slot: u8, a: &str, b: &str) -> bool {
        let Some(parent) = self.matches(a).max_by_key(|p| (p.len(), *p)) else {
            return true;
        };
        let path = [parent.as_slice(), &[slot]].concat();
        let text = match b.strip_prefix('$') {
            Some(rest) => rest,
            None if self.0.contains_key(&path) => return false,
            None => b,
        };
        self.0.insert(path, text.to_owned());
        true
    }

    fn del(&mut self, slot: u8, a: &str) {
        let Some(owner) = self.matches(a).min_by_key(|p| (Reverse(p.len()), *p)) else {
            return;
        };
        let top = [owner.as_slice(), &[slot]].concat();
        self.0.retain(|path, _| !path.starts_with(&top));
    }

    fn exchange(&mut self, a: &str, b: &str) {
        for payload in self.0.values_mut().filter(|p| *p == a) {
            match b.strip_prefix('$') {
                Some(rest) => payload.push_str(rest),
                None => b.clone_into(payload),
            }
        }
    }

    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let mut levels: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
        for (path, payload) in &self.0 {
            levels.entry(path.len()).or_default().push(payload);
        }
        for level in levels.values() {
            writeln!(out, "{}", level.join(" ; "))?;
        }
        Ok(())
    }
}

fn main() -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    let mut tree = Tree(BTreeMap::from([(Path::new(), "root".to_owned())]));
    for line in io::stdin().lock().lines() {
        match parse(&line?) {
            Some(Command::Add(slot, a, b)) => {
                if !tree.add(slot, a, b) {
                    writeln!(out, "Add operation not possible.")?;
                }
            }
            Some(Command::Del(slot, a)) => tree.del(slot, a),
            Some(Command::Exchange(a, b)) => tree.exchange(a, b),
            Some(Command::Print) => tree.print(&mut out)?,
            None => {
                writeln!(out, "Input error.")?;
                break;
            }
        }
    }
    out.flush()
}
