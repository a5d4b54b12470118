//! The template for the arguments of one call, with the ties between them that C needs or the samples show.

use super::entries::Entries;
use crate::calls::{Function, Parameter, Role, Type, Value};
use crate::text::pattern;

/// So many samples make an order between two numbers a precondition.
const ORDER_IS_MEANT: usize = 4;

/// One sampled call: for each parameter its value, and whether that was passed by its name.
pub type Sample = Vec<Option<(Value, bool)>>;

pub struct Arguments<'a> {
    pub function: &'a Function,
    pub samples: &'a [Sample],
    /// The other functions, with their samples.
    pub others: &'a [(&'a Function, &'a Vec<Sample>)],
    /// For each parameter: the name of the handle that it gets.
    pub handles: &'a [Option<String>],
}

fn length(value: &Value, side: usize) -> Option<usize> {
    match (value, side) {
        (Value::None, _) => Some(0),
        (Value::Text(text), 0) => Some(text.len()),
        (_, 0) => value.items().map(<[_]>::len),
        _ => value.items()?.first().map_or(Some(0), |row| row.items().map(<[_]>::len)),
    }
}

/// How many lengths C has to be told of it.
fn sides(parameter: &Parameter) -> usize {
    let is_row = |kind: &Type| matches!(kind, Type::Pointer(cell) | Type::Array(cell) if **cell != Type::Char);
    match &parameter.kind {
        Type::Pointer(item) if is_row(&parameter.kind) && !parameter.kind.is_opaque() => {
            1 + usize::from(is_row(item))
        }
        _ => 0,
    }
}

fn is_for_result(parameter: &Parameter) -> bool {
    parameter.is_changeable
        && pattern!("(?i)(^|_)(out|res(ult)?s?$|buf|de?st)").is_match(&parameter.name)
}

impl Arguments<'_> {
    fn seen(&self, at: usize) -> Vec<&Value> {
        self.samples.iter().filter_map(|sample| Some(&sample.get(at)?.as_ref()?.0)).collect()
    }

    /// Without samples of its own, those of its like in other functions. A list's order may be a
    /// precondition of just that function, so lists stay out.
    fn seen_anywhere(&self, at: usize) -> Vec<&Value> {
        let own = &self.function.parameters[at];
        let is_like = |it: &Parameter| {
            it.kind == own.kind
                && (matches!(own.kind, Type::Record(_))
                    || it.name == own.name && own.kind != Type::Any)
        };
        let passed = self.others.iter().flat_map(|(function, samples)| {
            samples.iter().flat_map(|sample| function.parameters.iter().zip(sample))
        });
        let like = passed.filter(|it| is_like(it.0)).filter_map(|it| Some(&it.1.as_ref()?.0));
        match self.samples.is_empty() {
            true => {
                like.filter(|it| it.items().is_none() && !matches!(it, Value::Name(_))).collect()
            }
            false => self.seen(at),
        }
    }

    /// The two parameters' values in each sample that has both.
    fn pairs(&self, one: usize, other: usize) -> Vec<(&Value, &Value)> {
        self.samples
            .iter()
            .filter_map(|it| Some((&it.get(one)?.as_ref()?.0, &it.get(other)?.as_ref()?.0)))
            .collect()
    }

    fn is_whole(&self, at: usize) -> bool {
        match self.function.parameters[at].kind {
            Type::Any => {
                !self.seen(at).is_empty()
                    && self.seen(at).iter().all(|it| matches!(it, Value::Int(_)))
            }
            ref kind => matches!(kind, Type::Int { .. }),
        }
    }

    /// The parameter that tells this length of a list.
    fn teller(&self, list: usize, side: usize) -> Option<usize> {
        let all = &self.function.parameters;
        let is_count = |at: &usize| {
            pattern!(r"(?i)^([nmrc]\d?|)$|count|size|len|^n_|^num|row|col|width|height")
                .is_match(&all[*at].name)
        };
        let mut wholes = Vec::from_iter((0..all.len()).filter(|&at| self.is_whole(at)));
        // The one right after it, or else the nearest.
        wholes.sort_by_key(|&at| {
            if sides(&all[list]) == 2 { at } else { 2 * at.abs_diff(list) + usize::from(at < list) }
        });
        let fits = |&at: &usize| {
            let pairs = self.pairs(list, at);
            pairs.len() > usize::from(!is_count(&at))
                && pairs
                    .iter()
                    .all(|(list, count)| length(list, side).map(|it| it as f64) == count.number())
        };
        match self.seen(list).is_empty() {
            true if is_for_result(&all[list]) && sides(&all[list]) == 1 => None,
            true => {
                wholes.into_iter().filter(is_count).nth(side).filter(|_| side < sides(&all[list]))
            }
            false => wholes
                .into_iter()
                .filter(|&at| side == 0 || Some(at) != self.teller(list, 0))
                .find(fits),
        }
    }

    /// One for each choice of the optional parameters that the samples make. Each is what has to be
    /// drawn first, and the arguments.
    pub fn templates(&self, entries: &mut Entries) -> Result<Vec<(String, String)>, String> {
        let all = &self.function.parameters;
        // Other functions' optional parameters may be the solution's own, as for a recursion.
        let is_open = |at: usize| {
            let is_plain = all[at].kind != Type::Any
                && all[at].kind.class().is_none()
                && all[at].kind.obstacle().is_none();
            self.function.role == Role::Constructor && self.samples.is_empty() && is_plain
        };
        let is_given = |at: usize| !all[at].is_optional || !self.seen(at).is_empty() || is_open(at);
        let (mut written, mut drawn) = (vec![None::<String>; all.len()], Vec::<String>::new());
        let mut lengths = vec![[None::<String>, None]; all.len()];
        for (list, side) in (0..all.len())
            .filter(|&at| self.handles[at].is_none())
            .flat_map(|at| [(at, 0), (at, 1)])
        {
            let counts =
                Vec::from_iter(self.seen(list).into_iter().filter_map(|it| length(it, side)));
            let is_list = |at: usize| {
                self.seen(at).iter().any(|it| it.items().is_some())
                    || matches!(all[at].kind, Type::List(_))
            };
            let is_twin = |&other: &usize| {
                let pairs = self.pairs(list, other);
                let is_same = |(one, other): &(&Value, &Value)| {
                    length(one, 0).is_some() && length(one, 0) == length(other, 0)
                };
                other != list
                    && pairs.len() > 1
                    && pairs.iter().all(is_same)
                    && counts.iter().any(|it| *it > 2)
            };
            let is_index = |&at: &usize| {
                is_list(list)
                    && self.is_whole(at)
                    && pattern!("(?i)^(i|j|index|idx|pos|position)$").is_match(&all[at].name)
                    && self.pairs(list, at).iter().all(|(list, at)| {
                        (0.0..length(list, 0).unwrap_or(0) as f64)
                            .contains(&at.number().unwrap_or(-1.0))
                    })
            };
            let (teller, twin) =
                (self.teller(list, side), (0..all.len()).filter(|_| side == 0).find(is_twin));
            let indices = Vec::from_iter((0..all.len()).filter(|_| side == 0).filter(is_index));
            if teller.is_none() && twin.is_none() && indices.is_empty() {
                continue;
            }
            let known = teller.and_then(|at| written[at].clone()).map(|it| {
                it.trim_matches(['{', '}']).split('.').next().unwrap_or_default().to_owned()
            });
            let known = known.or(twin.and_then(|at| lengths[at][0].clone()));
            let range = entries.count(&counts);
            let range = range
                .strip_prefix("0..")
                .filter(|_| !indices.is_empty() || sides(&all[list]) == 2)
                .map_or(range.clone(), |most| format!("1..{most}"));
            let wanted = format!("{}_{}", all[list].name, ["count", "width"][side]);
            let count = known.clone().unwrap_or_else(|| {
                entries.add(
                    &wanted,
                    range.into(),
                    "A number of items, which other arguments follow.",
                )
            });
            let comes_first = teller.is_some_and(|at| at < list);
            drawn.extend((known.is_none() && !comes_first).then(|| format!("{{let {count}}}")));
            if let Some(at) = teller.filter(|_| known.is_none()) {
                written[at] = Some(if comes_first {
                    format!("{{{count}}}")
                } else {
                    format!("{{{count}..{count}}}")
                });
            }
            indices.into_iter().for_each(|at| written[at] = Some(format!("{{0..{count}-1}}")));
            lengths[list][side] = Some(count);
        }
        for at in (0..all.len()).filter(|&at| is_given(at)) {
            let own = written[at]
                .clone()
                .or(self.handles[at].clone())
                .or_else(|| self.place(at))
                .or_else(|| self.ordered(at, &written, entries));
            let name = Some(&*all[at].name).filter(|it| !it.is_empty()).unwrap_or("x");
            let value = || {
                entries.value(
                    name,
                    &all[at].kind,
                    &self.seen_anywhere(at),
                    [0, 1].map(|side| lengths[at][side].as_deref()),
                )
            };
            written[at] = Some(
                own.or_else(value)
                    .ok_or_else(|| format!("no value for its `{name}` could be described"))?,
            );
        }
        let usual = Vec::from_iter(all.iter().map(|it| (!it.is_optional).then_some(false)));
        let mut choices = Vec::from_iter(
            self.samples.iter().map(|it| Vec::from_iter(it.iter().map(|it| Some(it.as_ref()?.1)))),
        );
        choices.extend(choices.is_empty().then_some(usual));
        let given = (0..all.len()).take_while(|&at| is_given(at)).count();
        choices.extend(
            self.samples
                .is_empty()
                .then(|| (0..all.len()).map(|at| (at < given).then_some(false)).collect()),
        );
        choices.sort();
        choices.dedup();
        let template = |choice: &Vec<Option<bool>>| {
            let given = choice.iter().zip(all.iter().zip(&written)).filter_map(
                |(is_named, (own, value))| {
                    Some(format!(
                        "{}{}",
                        if (*is_named)? { format!("{}=", own.name) } else { String::new() },
                        value.as_ref()?
                    ))
                },
            );
            (drawn.concat(), Vec::from_iter(given).join(", "))
        };
        Ok(choices.iter().map(template).collect())
    }

    /// What is passed where a function is to write a result.
    fn place(&self, at: usize) -> Option<String> {
        let (own, seen) = (&self.function.parameters[at], self.seen(at));
        let Type::Pointer(item) = &own.kind else { return None };
        let is_named_so = seen.is_empty() && is_for_result(own);
        match **item {
            _ if !own.is_changeable => None,
            Type::Char => (is_named_so
                || !seen.is_empty() && seen.iter().all(|it| **it == Value::text("")))
            .then(|| "\"\"".into()),
            Type::Int { .. } | Type::Float { .. } => {
                let is_unused = !seen.is_empty() && seen.iter().all(|it| it.number() == Some(0.0));
                (is_unused
                    || self.teller(at, 0).is_none()
                        && (is_named_so
                            || seen.is_empty()
                                && pattern!("(?i)count|size|len|value").is_match(&own.name)))
                .then(|| "0".into())
            }
            _ => None,
        }
    }

    /// A number that stays on one side of an earlier one, as the end of a range does.
    fn ordered(
        &self,
        at: usize,
        written: &[Option<String>],
        entries: &mut Entries,
    ) -> Option<String> {
        let (all, earlier) = (&self.function.parameters, at.checked_sub(1)?);
        let other = pattern!(r"^\{(\w+)\}$")
            .captures(written[earlier].as_ref()?)
            .filter(|_| self.is_whole(at) && self.is_whole(earlier))?[1]
            .to_owned();
        let is_range = pattern!("(?i)^(lo|min|from|first|left)|start|begin")
            .is_match(&all[earlier].name)
            && pattern!("(?i)^(hi|max|end|to|last|stop|up|right)|end$").is_match(&all[at].name);
        let orders = Vec::from_iter(
            self.pairs(earlier, at).into_iter().map(|(one, other)| one.order(other)),
        );
        let is_meant = orders.len() >= ORDER_IS_MEANT || orders.len() > 1 && all[at].is_optional;
        let kind = Some(all[at].kind.clone())
            .filter(|it| *it != Type::Any)
            .unwrap_or(Type::integer(64, true));
        let ([low, high], _) =
            entries.range(&all[at].name, &kind, &[self.seen(at), self.seen(earlier)].concat());
        let range = match (orders.iter().all(|it| it.is_le()), orders.iter().all(|it| it.is_ge())) {
            (true, is_equal) if is_range || is_meant && !is_equal => {
                format!("{other}..max({other},{high})")
            }
            (false, true) if is_meant => format!("min({other},{low})..{other}"),
            _ => return None,
        };
        Some(format!(
            "{{{}}}",
            entries.add(
                &all[at].name,
                range.into(),
                &format!("It keeps its order with `{other}`.")
            )
        ))
    }
}
