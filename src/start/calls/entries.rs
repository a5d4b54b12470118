//! From a declared type and the values in the samples to the entries that describe an argument.

use std::collections::BTreeSet;

use super::texts::Vocabulary;
use crate::calls::{Type, Value};
use crate::description::infer::{Breadth, Guess};
use crate::text::pattern;

/// So many values of one place, all small, are taken to show its whole range.
const CONVINCING: usize = 8;

#[derive(Clone)]
pub struct Entries<'a> {
    pub all: Vec<Guess>,
    pub vocabulary: &'a Vocabulary,
    pub breadth: Breadth,
}

/// The entries that a list's length, and that of its rows, must follow.
pub type Lengths<'a> = [Option<&'a str>; 2];

pub fn template(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

fn round_up(value: i128, breadth: Breadth) -> i128 {
    let steps: &[i128] = if breadth == Breadth::Wide { &[1] } else { &[1, 2, 5] };
    let mut rounds =
        (1..20).flat_map(|power| steps.iter().map(move |step| step * 10i128.pow(power)));
    rounds.find(|&round| round >= value).filter(|_| breadth > Breadth::Seen).unwrap_or(value)
}

/// What the values say of a type that is not declared.
fn kind_of(seen: &[&Value]) -> Type {
    let any = || Box::new(Type::Any);
    match seen.iter().find(|it| matches!(it, Value::Float(_))).or(seen.first()) {
        Some(Value::Bool(_)) => Type::Bool,
        Some(Value::Float(_)) => Type::Float { is_single: false },
        Some(Value::Text(_)) => Type::Text,
        Some(Value::List(_) | Value::Tuple(_)) => Type::List(any()),
        Some(Value::Set(_)) => Type::Set(any()),
        Some(Value::Dict(_)) => Type::Dict(any(), any()),
        Some(Value::Bytes(_) | Value::Name(_)) => Type::Unpassable(String::new()),
        _ => Type::integer(64, true),
    }
}

fn family(value: &Value) -> std::mem::Discriminant<Value> {
    let is_number = matches!(value, Value::Int(_));
    std::mem::discriminant(if is_number { &Value::Float(0.0) } else { value })
}

impl Entries<'_> {
    /// Returns its name, which is that of an equal entry if there is one.
    pub fn add(&mut self, wanted: &str, value: toml::Value, reason: &str) -> String {
        let wanted = wanted.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let is_reserved = ["", "start", "let", "min", "max", "words", "lines", "times", "commas"]
            .contains(&&*wanted);
        let wanted = if is_reserved { format!("{wanted}_") } else { wanted };
        let mut names =
            [wanted.clone()].into_iter().chain((2..).map(|number| format!("{wanted}{number}")));
        let name = names
            .find(|name| self.all.iter().all(|it| it.name != *name || it.value == value))
            .unwrap_or_default();
        if self.all.iter().all(|it| it.name != name) {
            self.all.push(Guess {
                name: name.clone(),
                value,
                reason: reason.into(),
                has_range: false,
            });
        }
        name
    }

    /// The name of an entry for what the template writes.
    pub fn named(&mut self, name: &str, template: String) -> String {
        let field = pattern!(r"^\{(\w+)\}$").captures(&template).map(|it| it[1].to_owned());
        field.unwrap_or_else(|| self.add(name, template.into(), "One item."))
    }

    fn choice(&mut self, name: &str, mut arms: Vec<String>, reason: &str) -> String {
        arms.dedup();
        if arms.len() == 1 {
            arms.remove(0)
        } else {
            format!("{{{}}}", self.add(name, arms.into(), reason))
        }
    }

    /// A template for one value; none if such a one cannot be described.
    pub fn value(
        &mut self,
        name: &str,
        kind: &Type,
        seen: &[&Value],
        lengths: Lengths,
    ) -> Option<String> {
        let (nones, seen): (Vec<&Value>, Vec<&Value>) =
            seen.iter().partition(|it| ***it == Value::None);
        let is_nested = |it: &&&Value| it.items().is_some();
        let mut families = Vec::<Vec<&Value>>::new();
        for value in &seen {
            match families
                .iter_mut()
                .find(|it| family(it[0]) == family(value) || *kind != Type::Any)
            {
                Some(known) => known.push(value),
                None => families.push(vec![value]),
            }
        }
        // Lists that stand beside plain values nest to any depth.
        if families.len() > 1
            && seen.iter().filter(is_nested).count() > 0
            && name.matches("_item").count() > 2
        {
            families.retain(|it| it[0].items().is_none());
        }
        families
            .extend((seen.is_empty() && (nones.is_empty() || *kind != Type::Any)).then(Vec::new));
        let mut arms = families
            .iter()
            .map(|it| self.one_kind(name, kind, it, lengths))
            .collect::<Option<Vec<_>>>()?;
        let may_lack =
            !nones.is_empty() && lengths[0].is_none() || matches!(kind, Type::Optional(_));
        arms.extend(may_lack.then(|| "None".into()));
        Some(self.choice(name, arms, "Each kind of value that it takes."))
    }

    fn one_kind(
        &mut self,
        name: &str,
        kind: &Type,
        seen: &[&Value],
        lengths: Lengths,
    ) -> Option<String> {
        let texts = Vec::from_iter(
            seen.iter()
                .filter_map(|it| if let Value::Text(text) = it { Some(&**text) } else { None }),
        );
        Some(match kind {
            Type::Any => return self.one_kind(name, &kind_of(seen), seen, lengths),
            Type::Optional(inner) => return self.one_kind(name, inner, seen, lengths),
            Type::Bool => self.choice(name, vec!["False".into(), "True".into()], "A truth value."),
            Type::Int { .. } | Type::Float { .. } => {
                let (range, reason) = self.range(name, kind, seen);
                format!("{{{}}}", self.add(name, range.join("..").into(), &reason))
            }
            Type::Char if texts.is_empty() => {
                format!("\"{{{}}}\"", self.add(name, "/[a-z]/".into(), "A letter."))
            }
            Type::Pointer(item) | Type::Array(item) if **item == Type::Char => {
                format!("\"{}\"", self.text(name, &texts, lengths[0]))
            }
            Type::Char | Type::Text => format!("\"{}\"", self.text(name, &texts, lengths[0])),
            Type::Enum { .. }
                if texts.len() >= CONVINCING && texts.iter().all(|it| *it == texts[0]) =>
            {
                format!("\"{}\"", texts[0])
            }
            Type::Enum { names, .. } => self.choice(
                name,
                names.iter().map(|it| format!("\"{it}\"")).collect(),
                "Each of its names.",
            ),
            Type::Tuple(kinds) => self.fixed(
                name,
                kinds,
                &Vec::from_iter(seen.iter().filter_map(|it| it.items())),
                ["(", ")"],
            )?,
            Type::Record(record) => self.record(
                Vec::from_iter(
                    record.fields.iter().map(|it| (Value::text(&it.name), it.kind.clone())),
                ),
                seen,
            )?,
            Type::Dict(keys, values) => self.dictionary(name, [keys, values], seen)?,
            Type::Pointer(item)
                if lengths[0].is_none() && !seen.iter().any(|it| it.items().is_some()) =>
            {
                return self.one_kind(name, item, seen, lengths);
            }
            Type::List(item) | Type::Set(item) | Type::Pointer(item) | Type::Array(item) => {
                self.list(name, matches!(kind, Type::Set(_)), item, seen, lengths)?
            }
            _ => return None,
        })
    }

    /// The ends, and why they are what they are.
    pub fn range(&self, name: &str, kind: &Type, seen: &[&Value]) -> ([String; 2], String) {
        let numbers =
            Vec::from_iter(seen.iter().filter_map(|it| it.number()).filter(|it| it.abs() < 9e18));
        let ends = [f64::min, f64::max].map(|end| numbers.iter().copied().reduce(end));
        let is_size = pattern!(r"(?i)cap|size|width|height|rows|col").is_match(name);
        let is_count =
            pattern!(r"(?i)^[nkij]$|count|len|index|idx|pos|times|depth|exp").is_match(name);
        let (low, high) = match (ends, self.breadth) {
            ([Some(low), Some(high)], breadth) => {
                let (low, high) = (low.floor() as i128, high.ceil() as i128);
                let top = round_up(high.max(-low), breadth);
                match () {
                    _ if breadth == Breadth::Seen
                        || low >= 0 && (high <= 9 && numbers.len() >= CONVINCING) =>
                    {
                        (low, high)
                    }
                    _ if low < 0 => (-top, top),
                    // Years and the like stay near where they are.
                    _ if low >= 1000 && high < 3 * low => {
                        (10i128.pow(low.ilog10()), round_up(high, Breadth::Round))
                    }
                    _ => (low.min(1), top),
                }
            }
            (_, Breadth::Seen) => {
                if is_count {
                    (0, 10)
                } else {
                    (1, 8)
                }
            }
            _ if name == "n" => (0, if self.breadth == Breadth::Wide { 1000 } else { 20 }),
            _ if is_size || is_count => {
                (i128::from(is_size), if self.breadth == Breadth::Wide { 20 } else { 12 })
            }
            (_, Breadth::Round) => (0, 100),
            _ => (-1000, 1000),
        };
        let tested = self.vocabulary.least_tested(name).filter(|_| self.breadth > Breadth::Seen);
        let low = tested.map_or(low, |tested| low.min(tested));
        let reason = match ends {
            [Some(low), Some(high)] => format!("The samples have {low} to {high}."),
            _ => "No sample shows its range.".into(),
        };
        let places =
            seen.iter().map(|it| it.to_string().split_once('.').map_or(0, |it| it.1.len())).max();
        let spell = |end: i128| match *kind {
            Type::Int { low, high } => {
                end.clamp(low.max(i64::MIN.into()), high.min(i64::MAX.into())).to_string()
            }
            _ => format!(
                "{}.{}",
                end.clamp(-1 << 40, 1 << 40),
                "0".repeat(places.unwrap_or(0).clamp(2, 4))
            ),
        };
        ([low, high].map(spell), reason)
    }

    /// The range of a number of items.
    pub fn count(&self, seen: &[usize]) -> String {
        let (fewest, most) =
            (seen.iter().copied().min().unwrap_or(0), seen.iter().copied().max().unwrap_or(5));
        match self.breadth {
            _ if fewest == most && seen.len() > 2 => format!("{most}..{most}"),
            Breadth::Seen => {
                format!("{}..{}", if seen.is_empty() { 1 } else { fewest }, most.max(1))
            }
            Breadth::Round => format!("{}..{}", fewest.min(1), most.max(6)),
            _ => format!("{}..{}", fewest.min(1), (2 * most).clamp(12, 60).max(most)),
        }
    }

    fn fixed(
        &mut self,
        name: &str,
        kinds: &[Type],
        seen: &[&[Value]],
        [open, close]: [&str; 2],
    ) -> Option<String> {
        let part = |(at, kind): (usize, &Type)| {
            self.value(
                &format!("{name}_{}", at + 1),
                kind,
                &Vec::from_iter(seen.iter().filter_map(|it| it.get(at))),
                [None; 2],
            )
        };
        let parts = kinds.iter().enumerate().map(part).collect::<Option<Vec<_>>>()?;
        Some(format!(
            "{open}{}{}{close}",
            parts.join(", "),
            if parts.len() == 1 && open == "(" { "," } else { "" }
        ))
    }

    fn record(&mut self, fields: Vec<(Value, Type)>, seen: &[&Value]) -> Option<String> {
        let field = |(key, kind): (Value, Type)| {
            let own = Vec::from_iter(pairs(seen).filter(|pair| pair.0 == key).map(|pair| &pair.1));
            Some(format!(
                "{}: {}",
                template(&key.to_string()),
                self.value(key.to_string().trim_matches('"'), &kind, &own, [None; 2])?
            ))
        };
        Some(format!(
            "{{{{{}}}}}",
            fields.into_iter().map(field).collect::<Option<Vec<_>>>()?.join(", ")
        ))
    }

    fn dictionary(
        &mut self,
        name: &str,
        [keys, values]: [&Type; 2],
        seen: &[&Value],
    ) -> Option<String> {
        let keys_of = |one: &&Value| Vec::from_iter(pairs(&[one]).map(|pair| pair.0.clone()));
        if seen.len() > 1
            && !keys_of(&seen[0]).is_empty()
            && seen.iter().all(|it| keys_of(it) == keys_of(&seen[0]))
        {
            return self.record(
                keys_of(&seen[0]).into_iter().map(|key| (key, values.clone())).collect(),
                seen,
            );
        }
        let key = self.value(
            &format!("{name}_key"),
            keys,
            &Vec::from_iter(pairs(seen).map(|it| &it.0)),
            [None; 2],
        )?;
        let value = self.value(
            &format!("{name}_value"),
            values,
            &Vec::from_iter(pairs(seen).map(|it| &it.1)),
            [None; 2],
        )?;
        let count = self.count(&Vec::from_iter(seen.iter().map(|it| keys_of(it).len())));
        Some(format!(
            "{{{{{{{count} commas keyed {}}}}}}}",
            self.named(&format!("{name}_pair"), format!("{key}: {value}"))
        ))
    }

    fn list(
        &mut self,
        name: &str,
        is_set: bool,
        item: &Type,
        seen: &[&Value],
        lengths: Lengths,
    ) -> Option<String> {
        let lists = Vec::from_iter(seen.iter().filter_map(|it| it.items()));
        let (items, counts) = (
            Vec::from_iter(lists.iter().copied().flatten()),
            Vec::from_iter(lists.iter().map(|it| it.len())),
        );
        let is_tuple = matches!(seen.first(), Some(Value::Tuple(_)));
        let is_mixed = |list: &&[Value]| list.iter().any(|it| family(it) != family(&list[0]));
        let has_places =
            counts.iter().all(|it| *it == counts[0]) && lengths[0].is_none() && !lists.is_empty();
        // One tuple of like items may as well be a sequence.
        let different = BTreeSet::from_iter(seen.iter().map(|it| it.to_string())).len();
        let is_pair = counts.first() == Some(&2) && items.iter().all(|it| it.items().is_none());
        let is_shape = different > 2 || is_pair || lists.iter().any(is_mixed);
        if has_places
            && (is_tuple && counts[0] <= 4 && is_shape
                || *item == Type::Any && lists.len() > 1 && lists.iter().all(is_mixed))
        {
            return self.fixed(
                name,
                &vec![item.clone(); counts[0]],
                &lists,
                if is_tuple { ["(", ")"] } else { ["[", "]"] },
            );
        }
        let (width, opening) = self.width(name, &lists, lengths);
        let one = self.value(&format!("{name}_item"), item, &items, [width.as_deref(), None])?;
        let one = self.named(&format!("{name}_item"), one);
        let count = lengths[0].map_or_else(|| self.count(&counts), String::from);
        let adjectives = if is_set { "distinct " } else { order(name, &lists) };
        let count = match count.strip_prefix("0..").filter(|_| is_set) {
            Some(most) => format!("1..{most}"),
            None => count,
        };
        let body = format!("{{{count} commas {adjectives}{one}}}");
        Some(match () {
            _ if is_set => format!("{{{{{body}}}}}"),
            _ if is_tuple && !counts.contains(&0) => format!("{opening}({body},)"),
            _ => format!("{opening}[{body}]"),
        })
    }

    /// For a grid: the entry for the length of its rows, and what draws that.
    fn width(
        &mut self,
        name: &str,
        lists: &[&[Value]],
        lengths: Lengths,
    ) -> (Option<String>, String) {
        let length = |row: &Value| {
            if let Value::Text(text) = row {
                Some(text.chars().count())
            } else {
                row.items().map(<[_]>::len)
            }
        };
        let rows = |list: &&[Value]| {
            list.iter().map(length).collect::<Option<BTreeSet<_>>>().filter(|it| it.len() <= 1)
        };
        let widths = lists
            .iter()
            .map(rows)
            .collect::<Option<Vec<_>>>()
            .map(|all| Vec::from_iter(all.into_iter().flatten()));
        let evidence: usize = lists.iter().map(|it| it.len().saturating_sub(1)).sum();
        let is_tuple = lists.iter().copied().flatten().any(|it| matches!(it, Value::Tuple(_)));
        let is_of_texts = lists.iter().copied().flatten().any(|it| matches!(it, Value::Text(_)));
        let is_named_so =
            lists.is_empty() && pattern!("(?i)grid|matrix|board|image").is_match(name);
        match widths.filter(|it| {
            !it.is_empty() && evidence > usize::from(is_of_texts) * 3 && !is_tuple || is_named_so
        }) {
            Some(widths) if lengths[1].is_none() => {
                let range = self.count(&Vec::from_iter(widths.iter().map(|it| *it.max(&1))));
                let range =
                    range.strip_prefix("0..").map_or(range.clone(), |most| format!("1..{most}"));
                let width =
                    self.add(&format!("{name}_width"), range.into(), "All its rows are this long.");
                (Some(width.clone()), format!("{{let {width}}}"))
            }
            _ => (lengths[1].map(String::from), String::new()),
        }
    }
}

fn pairs<'v>(seen: &[&'v Value]) -> impl Iterator<Item = &'v (Value, Value)> + use<'v> {
    let all = Vec::from_iter(
        seen.iter().filter_map(|it| if let Value::Dict(pairs) = it { Some(pairs) } else { None }),
    );
    all.into_iter().flatten()
}

/// The adjectives for what holds in all the lists, if there is enough of them to tell.
fn order(name: &str, lists: &[&[Value]]) -> &'static str {
    let is_plain = lists
        .iter()
        .copied()
        .flatten()
        .all(|it| it.number().is_some() || matches!(it, Value::Text(_)));
    let steps = Vec::from_iter(
        lists.iter().flat_map(|list| list.windows(2)).map(|pair| pair[0].order(&pair[1])),
    );
    let is_distinct = lists
        .iter()
        .all(|list| BTreeSet::from_iter(list.iter().map(Value::to_string)).len() == list.len());
    let [rises, falls] = [std::cmp::Ordering::Less, std::cmp::Ordering::Greater]
        .map(|way| steps.iter().filter(|it| **it == way).count());
    match (rises, falls) {
        _ if !is_plain => "",
        (0, 0) if name.to_lowercase().starts_with("sorted") => "sorted ",
        (2.., 0) if is_distinct => "distinct sorted ",
        (2.., 0) => "sorted ",
        (0, 3..) => "descending ",
        _ if is_distinct && steps.len() >= 2 * CONVINCING => "distinct ",
        _ => "",
    }
}
