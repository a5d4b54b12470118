//! Entries for texts that have a structure.

use std::collections::BTreeSet;

use toml::Value;

use super::structure::{Column, Kind, Nested, Structure};
use super::{Writer, lists, values};

impl Writer<'_> {
    /// The name of its entry. `count` says how many items a sequence has, if an earlier number does.
    pub(super) fn structured(&mut self, structure: Structure, count: Option<&str>) -> String {
        let (value, reason): (Value, _) = match structure {
            Structure::Fields(columns) => {
                (self.fields(&columns).into(), "Every sample has this form.")
            }
            Structure::Sequence(parts, repeats) => {
                (self.repeated(parts, &repeats, count).into(), "A list, as the samples write it.")
            }
            Structure::Brackets(pairs) => {
                let (name, pair) = (self.name(&["brackets"]), self.name(&["pair"]));
                let arms = pairs.iter().flat_map(|pair| {
                    let [open, close] = pair.map(values::literal);
                    [format!("{open}{close}"), format!("{open}{{{name}}}{close}")]
                });
                self.add(
                    pair.clone(),
                    Vec::from_iter(arms).into(),
                    "In every sample, the brackets match.",
                );
                self.has_free_text = true;
                return self.add(
                    name,
                    format!("{{1..4 times {pair}}}").into(),
                    "Pairs side by side.",
                );
            }
            Structure::Nested(nested) => {
                (self.nested(&nested).into(), "Values, signs and brackets.")
            }
            Structure::Forms(forms) => {
                let arm = |seen: &Vec<&str>| match seen
                    .iter()
                    .all(|it| !it.contains(char::is_alphanumeric))
                {
                    true => self.one_of(seen.iter().copied()),
                    false => format!("{{{}}}", self.values(&["x", "y", "z"], seen, "One form")),
                };
                (Vec::from_iter(forms.iter().map(arm)).into(), "The forms that the samples have.")
            }
        };
        let name = self.name(&["form"]);
        self.add(name, value, reason)
    }

    /// A piece of a template.
    fn one_of<'t>(&mut self, texts: impl Iterator<Item = &'t str>) -> String {
        let mut arms = Vec::from_iter(BTreeSet::from_iter(texts).into_iter().map(values::literal));
        if arms.len() == 1 {
            return arms.remove(0);
        }
        let name = self.name(&["sign"]);
        format!("{{{}}}", self.add(name, arms.into(), "Those that the samples have."))
    }

    fn column(&mut self, kind: Kind, seen: &[&str]) -> String {
        match kind {
            Kind::Sign | Kind::Fixed(_) => self.one_of(seen.iter().copied()),
            Kind::Number => format!("{{{}}}", self.values(&["x", "y", "z"], seen, "A number")),
            Kind::Word => format!("{{{}}}", self.values(&["word"], seen, "A word")),
        }
    }

    fn fields(&mut self, columns: &[Column]) -> String {
        let numbers = Vec::from_iter(
            columns.iter().filter(|it| it.kind == Kind::Number).map(|it| it.seen.clone()),
        );
        let joins = |at: usize| {
            columns
                .get(at)
                .is_some_and(|it| it.seen.iter().all(|sign| [":", "/", "-", "."].contains(sign)))
        };
        let field = |(at, column): (usize, &Column)| match column.kind {
            // The parts of a date or a time have bounds that are not round.
            Kind::Number if joins(at.wrapping_sub(1)) || joins(at + 1) => {
                let name = self.name(&["part"]);
                let value = values::as_seen(&column.seen);
                format!(
                    "{{{}}}",
                    self.add(
                        name,
                        value,
                        "A part of a date, a time or the like, within what the samples have."
                    )
                )
            }
            Kind::Number => {
                let seen = values::pooled(&column.seen, column.seen.len(), &numbers);
                self.column(column.kind, &seen)
            }
            kind => self.column(kind, &column.seen),
        };
        columns.iter().enumerate().map(field).collect()
    }

    fn repeated(
        &mut self,
        [before, unit, after]: [Vec<Column>; 3],
        repeats: &[usize],
        count: Option<&str>,
    ) -> String {
        // What stands before the first separator is an item like the others.
        let is_alike = |(own, other): &(&Column, &Column)| own.kind == other.kind;
        let leading = before.iter().rev().zip(unit.iter().rev()).take_while(is_alike).count();
        let mut pieces = Vec::new();
        for (at, column) in unit.iter().enumerate() {
            let first = (at + leading)
                .checked_sub(unit.len())
                .map(|at| &before[before.len() - leading + at]);
            let seen = [first.map_or(&[][..], |it| &it.seen), &column.seen].concat();
            pieces.push(self.column(column.kind, &seen));
        }
        let start = self.fields(&before[..before.len() - leading])
            + &pieces[unit.len() - leading..].concat();
        let mut order = "";
        let mut valued =
            (0..unit.len()).filter(|&at| matches!(unit[at].kind, Kind::Number | Kind::Word));
        if let (Some(at), None) = (valued.next(), valued.next())
            && let Some(first) =
                (at + leading).checked_sub(unit.len()).filter(|_| unit[at].kind == Kind::Number)
        {
            let mut rest = unit[at].seen.iter().copied();
            let firsts = before[before.len() - leading + first].seen.iter().zip(repeats);
            let all = Vec::from_iter(firsts.map(|(first, &more)| {
                Vec::from_iter([*first].into_iter().chain(rest.by_ref().take(more)))
            }));
            order = lists::order_kept(&all);
            let first = pieces[at].trim_matches(['{', '}']).to_owned();
            let range = self
                .guesses
                .iter()
                .find(|it| it.name == first)
                .and_then(|it| it.value.as_str()?.split_once(".."));
            if let Some((low, high)) = range
                .filter(|_| !order.is_empty() && !first.contains('.'))
                .filter(|it| !it.0.contains('.'))
            {
                let range = if order == "sorted " {
                    format!("{first}..{high}")
                } else {
                    format!("{low}..{first}")
                };
                let name = self.name(&["next"]);
                pieces[at] = format!(
                    "{{{}}}",
                    self.add(name, range.into(), "Every sample keeps this order.")
                );
            }
        }
        let times = match count {
            Some(count) => count.into(),
            None => self.free_count(repeats.iter().copied()),
        };
        let more = self.name(&["more"]);
        self.add(more.clone(), pieces.concat().into(), "What is repeated.");
        format!("{start}{{{times} times {order}{more}}}{}", self.fields(&after))
    }

    fn nested(&mut self, nested: &Nested) -> String {
        self.has_free_text = true;
        let (value, sign) = (
            self.values(&["x"], &nested.values, "A value"),
            self.one_of(nested.signs.iter().map(String::as_str)),
        );
        let [term, more, group] = ["term", "more", "group"].map(|name| self.name(&[name]));
        let [outer, inner] = nested.lengths.each_ref().map(|lengths| {
            let (fewest, most) =
                (lengths.iter().min().unwrap_or(&0), lengths.iter().max().unwrap_or(&0));
            format!("{{{term}}}{{{fewest}..{most} times {more}}}")
        });
        let pairs = BTreeSet::from_iter(&nested.brackets).into_iter();
        let groups =
            pairs.map(|[open, close]| values::literal(open) + &inner + &values::literal(close));
        self.add(
            group.clone(),
            Vec::from_iter(groups).into(),
            "In every sample, the brackets match.",
        );
        self.add(
            term.clone(),
            vec![format!("{{{value}}}"), format!("{{{group}}}")].into(),
            "What stands between two signs.",
        );
        self.add(more, format!("{sign}{{{term}}}").into(), "What is repeated.");
        if nested.is_enclosed { format!("{{{group}}}") } else { outer }
    }
}
