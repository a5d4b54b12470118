//! What sets an input apart, by its description alone: signs, ties, orders, kinds of text, sizes.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::tree::{Node, Tree, Value};
use super::{Description, Entry};
use crate::assignment::trace::{Size, Trace, UNUSUAL, intern};

/// From this many items on, their number may be what a fault needs.
const MANY: usize = 9;

impl Description {
    /// Whether the input fits, with no broken line.
    pub fn fits(&self, input: &str) -> bool {
        self.parse(input)
            .is_ok_and(|tree| !tree.0.iter().any(|node| matches!(node.value, Value::Broken(_))))
    }

    /// The features, which belong to no rule, and the named alternatives that the input takes.
    pub fn features(&self, input: &str) -> Option<(Trace, BTreeSet<&'static str>)> {
        let mut trace = Trace::default();
        let tree = match self.parse(input) {
            Ok(tree) => tree,
            Err(_) if self.is_malformed => Tree(vec![Node {
                entry: self.start,
                value: Value::Broken(input.into()),
                children: Vec::new(),
            }]),
            Err(_) => return None,
        };
        let (mut facts, mut taken) = (BTreeSet::new(), BTreeSet::new());
        let mut sizes: BTreeMap<(&str, &str), usize> = BTreeMap::new();
        let mut seen = HashSet::new();
        for node in &tree.0 {
            let name = self.names[node.entry];
            let mut measure = |unit, amount: usize| {
                _ = sizes
                    .entry((unit, name))
                    .and_modify(|it| *it = amount.max(*it))
                    .or_insert(amount)
            };
            let kinds = match (&node.value, &self.entries[node.entry]) {
                (Value::List(_), _) => {
                    measure("values", node.children.len());
                    of_list(&tree, node)
                }
                (Value::Broken(line), _) => vec![
                    ("a broken", true),
                    ("a blank in a broken", line.contains(' ')),
                    ("an empty", line.is_empty()),
                ],
                (Value::Number(_), _) if self.is_count[node.entry] => continue,
                (Value::Number(number), Entry::Number { low, high, places }) => {
                    let whole = number.unsigned_abs() / 10u128.pow(*places);
                    vec![
                        ("a negative", *number < 0),
                        ("a zero", *number == 0),
                        ("a positive", *number > 0),
                        ("an odd", whole % 2 == 1),
                        ("an even", whole % 2 == 0),
                        ("a fractional", number % 10i128.pow(*places) != 0),
                        ("a many-digit", whole >= 10),
                        ("a large", whole >= 1000),
                        ("a huge", whole >= 1 << 24),
                        ("a more than 31-bit", whole >= 1 << 31),
                        (
                            "the highest allowed",
                            whole >= 10 && *number == self.range(low, high, &Vec::new()).1,
                        ),
                        ("a repeated", !seen.insert((*number, ""))),
                    ]
                }
                (Value::Text(text), Entry::Text(pattern)) if pattern.is_binary() => {
                    measure("bytes", text.chars().count());
                    let has = |byte| text.contains(crate::bundle::char_of(byte));
                    let is_high = !text.is_ascii();
                    vec![
                        ("a zero in", has(0)),
                        ("a 255 in", has(255)),
                        ("a line end in", has(b'\n') || has(b'\r')),
                        ("a byte above 127 in", is_high),
                    ]
                }
                (Value::Text(text), _) => {
                    measure("characters", text.chars().count());
                    let signs = text.chars().filter(|c| !c.is_alphanumeric()).take(4);
                    signs.for_each(|sign| trace.note("", intern(&format!("`{sign}` in `{name}`"))));
                    vec![
                        ("an empty", text.is_empty()),
                        ("several characters in", text.len() > 1),
                        ("a capital in", text.contains(char::is_uppercase)),
                        ("a digit in", text.contains(char::is_numeric)),
                        ("a sign in", text.contains(|c: char| !c.is_alphanumeric())),
                        ("a repeated", !seen.insert((0, text))),
                    ]
                }
                (Value::Choice(arm), Entry::Choice(arms)) => {
                    taken.insert((arms[*arm].0, name, *arm));
                    continue;
                }
                _ => continue,
            };
            facts.extend(
                kinds.into_iter().filter(|(_, holds)| *holds).map(|(kind, _)| (kind, name)),
            );
        }
        facts
            .into_iter()
            .for_each(|(kind, name)| trace.note("", intern(&format!("{kind} `{name}`"))));
        if tree.0.iter().any(|node| matches!(node.value, Value::Broken(_))) {
            trace.facts.insert(UNUSUAL);
        }
        for (_, name, arm) in taken.iter().filter(|(own, ..)| own.is_empty()) {
            trace.note("", intern(&format!("alternative {} of `{name}`", arm + 1)));
        }
        for ((unit, name), amount) in sizes {
            trace.measure(Size {
                rule: "",
                unit: intern(&format!("{unit} of `{name}`")),
                amount,
                notable: MANY,
            });
        }
        Some((trace, taken.into_iter().map(|it| it.0).filter(|name| !name.is_empty()).collect()))
    }
}

fn of_list(tree: &Tree, list: &Node) -> Vec<(&'static str, bool)> {
    let count = list.children.len();
    let mut kinds = vec![
        ("no", count == 0),
        ("just one", count == 1),
        ("several", count > 1),
        ("three or more", count > 2),
    ];
    let number = |&id: &usize| {
        if let Value::Number(number) = tree.0[id].value { Some(number) } else { None }
    };
    let numbers: Option<Vec<i128>> = list.children.iter().map(number).collect();
    if let Some(all) = numbers.filter(|_| count > 0) {
        let (least, most) = (all.iter().min().copied(), all.iter().max().copied());
        let times = |value| all.iter().filter(|&&it| Some(it) == value).count();
        kinds.extend([
            ("only negative", most < Some(0)),
            ("no positive", most <= Some(0)),
            ("only positive", least > Some(0)),
            ("all equal", count > 1 && least == most),
            ("a tie for the greatest", times(most) > 1),
            ("a tie for the least", times(least) > 1),
            ("a rise in", all.windows(2).any(|pair| pair[0] < pair[1])),
            ("a fall in", all.windows(2).any(|pair| pair[0] > pair[1])),
            ("a last and greatest", times(most) == 1 && all.last().copied() == most),
            ("a first and greatest", times(most) == 1 && all.first().copied() == most),
            (
                "a sum past 31 bits of",
                all.iter().map(|it| it.unsigned_abs()).sum::<u128>() >= 1 << 31,
            ),
        ]);
    }
    kinds
}
