//! The input as data: a tree whose nodes are numbered in level order, from 0.

use std::borrow::Cow;
use std::iter::successors;
use std::ops::Range;

use anyhow::{Result, bail, ensure};

use crate::text::quote;

/// The most nodes that an input may hold, which bounds the memory it takes.
pub const MAX_NODES: usize = 20_000_000;

/// The default is the empty tree.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tree {
    /// As they are written.
    pub values: Vec<String>,
    /// How many children each node has.
    pub degrees: Vec<usize>,
    /// How many `#` the input has: one for each node, unless some are left out or surplus.
    pub markers: usize,
}

impl Tree {
    /// Puts nodes into level order. Each but the first has an earlier one as its parent, and
    /// siblings keep their order.
    pub fn from_parents(values: &[String], parents: &[usize]) -> Self {
        let mut children = vec![Vec::new(); values.len()];
        (1..values.len()).for_each(|node| children[parents[node]].push(node));
        let mut order = Vec::from_iter(0..values.len().min(1));
        for next in 0..values.len() {
            order.extend(&children[order[next]]);
        }
        Self {
            values: order.iter().map(|&node| values[node].clone()).collect(),
            degrees: order.iter().map(|&node| children[node].len()).collect(),
            markers: values.len(),
        }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Each node's parent. The root counts as its own.
    pub fn parents(&self) -> Vec<usize> {
        let mut parents = vec![0; self.len().min(1)];
        for (node, &degree) in self.degrees.iter().enumerate() {
            parents.resize(parents.len() + degree, node);
        }
        parents
    }

    /// The nodes of each level, from the root down.
    pub fn levels(&self) -> impl Iterator<Item = Range<usize>> + '_ {
        successors((!self.is_empty()).then_some(0..1), |level| {
            let width: usize = self.degrees[level.clone()].iter().sum();
            (width > 0).then_some(level.end..level.end + width)
        })
    }

    /// Which token, counted from 1, holds the node's value.
    pub fn position(&self, node: usize) -> usize {
        node + self.parents()[node] + 1
    }
}

/// How a value is written out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// No `+`, no leading zeros and no `-0`.
    Plain,
    Verbatim,
}

impl Spelling {
    pub fn of(self, value: &str) -> Cow<'_, str> {
        match value.trim_start_matches(['+', '-']).trim_start_matches('0') {
            _ if self == Self::Verbatim => value.into(),
            "" => "0".into(),
            digits if !value.starts_with('-') => digits.into(),
            digits if digits.len() + 1 == value.len() => value.into(),
            digits => format!("-{digits}").into(),
        }
    }
}

/// Whether the value is anything but a 32-bit integer in plain spelling.
pub fn is_wide(value: &str) -> bool {
    value.parse::<i32>().is_err() || Spelling::Plain.of(value) != value
}

fn is_integer(token: &[u8]) -> bool {
    let digits = token.strip_prefix(b"-").or(token.strip_prefix(b"+")).unwrap_or(token);
    !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
}

pub fn parse(input: &[u8]) -> Result<Tree> {
    let mut tokens =
        input.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty()).peekable();
    ensure!(
        tokens.peek().is_some(),
        "token 1: the input is empty; an empty tree is written `null`"
    );
    let mut tree = Tree::default();
    for (token, position) in tokens.zip(1usize..) {
        match token {
            b"null" if position == 1 => {}
            b"#" if position > 1 => tree.markers += 1,
            _ if is_integer(token) => {
                ensure!(
                    tree.len() < MAX_NODES,
                    "token {position}: the tree passes the limit of {MAX_NODES} nodes"
                );
                match tree.degrees.get_mut(tree.markers) {
                    Some(degree) => *degree += 1,
                    None if position == 1 => {}
                    None => bail!(
                        "token {position}: {} has no parent, since no node's list is open",
                        quote(token)
                    ),
                }
                tree.values.push(String::from_utf8_lossy(token).into_owned());
                tree.degrees.push(0);
            }
            _ if position == 1 => {
                bail!("token 1: expected the root's value or `null`, found {}", quote(token))
            }
            _ => bail!("token {position}: {} is neither an integer nor `#`", quote(token)),
        }
    }
    Ok(tree)
}

pub fn print(tree: &Tree) -> String {
    let mut values = tree.values.iter();
    let mut input = values.next().map_or("null", String::as_str).to_owned();
    for list in 0..tree.len().max(tree.markers) {
        let degree = tree.degrees.get(list).copied().unwrap_or(0);
        input.extend(values.by_ref().take(degree).flat_map(|value| [" ", value]));
        if list < tree.markers {
            input += " #";
        }
    }
    input + "\n"
}
