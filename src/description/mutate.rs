//! Small changes to an input: legal ones, to explore around a case that proved interesting, and
//! ones that break a line.

use super::tree::{Edit, Value};
use super::values::{Habit, Values, change};
use super::{Description, Entry};
use crate::assignment::dice::Dice;
use crate::description::pattern::Manner;

impl Description {
    /// A legal input near this one; none if the change led to none.
    pub fn mutate(&self, input: &str, dice: Dice) -> Option<String> {
        let tree = self.parse(input).ok()?;
        let numbers = tree.0.iter().filter_map(|node| match node.value {
            Value::Number(number) => Some((node.entry, number)),
            _ => None,
        });
        let mut values = Values::new(dice, &self.constants);
        values.numbers.extend(numbers.take(20));
        let mut edit = Edit::default();
        let open =
            Vec::from_iter((0..tree.0.len()).filter(|&id| tree.0[id].value != Value::Template));
        for _ in 0..values.dice.within(1..=3) {
            let id = *open.get(values.dice.below(open.len()))?;
            let (node, dice) = (&tree.0[id], &mut values.dice);
            let twins = open.iter().filter(|&&it| {
                tree.0[it].entry == node.entry && !matches!(tree.0[it].value, Value::List(_))
            });
            let twins: Vec<usize> = twins.copied().collect();
            let value = match (&node.value, &self.entries[node.entry]) {
                (Value::List(_), _) if node.children.is_empty() => continue,
                (Value::List(_), _) => {
                    let mut items = node.children.clone();
                    let (from, to) = (dice.below(items.len()), dice.below(items.len()));
                    match dice.below(3) {
                        0 => items.insert(to, items[from]),
                        1 => items.swap(from, to),
                        _ => _ = items.remove(from),
                    }
                    edit.with_items(&tree, id, items);
                    continue;
                }
                _ if twins.len() > 1 && dice.one_in(3) => {
                    edit.stand_ins.insert(id, dice.pick(&twins));
                    continue;
                }
                (Value::Number(number), Entry::Number { low, high, places }) => {
                    Value::Number(match dice.below(3) {
                        _ if self.is_count[node.entry] => number + dice.pick(&[-1, 1]),
                        0 => {
                            number
                                + dice.pick(&[-2, -1, 1, 2]) * 10i128.pow(dice.pick(&[0, *places]))
                        }
                        _ => {
                            let (habit, range) =
                                (Habit::draw(dice), self.range(low, high, &Vec::new()));
                            values.number(node.entry, habit, range, 10i128.pow(*places))
                        }
                    })
                }
                (Value::Text(text), Entry::Text(pattern)) => {
                    let manner = Manner { alphabet: 200, ..Manner::PLAINEST };
                    Value::Text(change(dice, text, pattern, manner))
                }
                (Value::Choice(_), Entry::Choice(arms)) => Value::Choice(dice.below(arms.len())),
                _ => continue,
            };
            edit.values.insert(id, value);
        }
        Some(self.write(&tree, &edit)).filter(|new| new != input && self.parse_exactly(new).is_ok())
    }

    /// One edit in one line, as a slip of the finger would make it.
    pub(super) fn break_line(&self, input: &str, dice: &mut Dice) -> String {
        let mut lines: Vec<Vec<char>> = input.lines().map(|line| line.chars().collect()).collect();
        let is_own = |&at: &usize| !lines[at].contains(&crate::bundle::MARK);
        let own = Vec::from_iter((0..lines.len()).filter(is_own));
        let index = own.get(dice.below(own.len())).copied().unwrap_or(usize::MAX);
        let Some(line) = lines.get_mut(index) else { return "\n".into() };
        let signs = Vec::from_iter(
            input.chars().filter(|c| c.is_ascii_punctuation()).take(12).chain([' ', 'x', '1']),
        );
        // Slips matter most where the kind of character changes, and at the ends.
        let is_edge = |&at: &usize| {
            at == 0
                || at == line.len()
                || !line[at - 1].is_alphanumeric()
                || !line[at].is_alphanumeric()
        };
        let edges = Vec::from_iter((0..=line.len()).filter(is_edge));
        let at = if dice.one_in(5) { dice.below(line.len() + 1) } else { dice.pick(&edges) };
        let next = edges.iter().copied().find(|&edge| edge > at).unwrap_or(line.len());
        let (whole, last) = (line.clone(), line.last().copied().unwrap_or('x'));
        match dice.below(20) {
            0 => line.clear(),
            1 | 2 => line.insert(at, ' '),
            3..=5 => _ = line.drain(at..next),
            6 if at < line.len() && line[at].is_lowercase() => line[at].make_ascii_uppercase(),
            6 if at < line.len() => line[at].make_ascii_lowercase(),
            7 if at > 0 => line[at - 1] = dice.pick(&signs),
            8 if at > 0 => _ = line.remove(at - 1),
            9 => line.insert(dice.pick(&[0, whole.len()]), ' '),
            // A pattern that is not anchored still finds the line that was meant.
            10 => line.extend(dice.pick(&[&[last][..], &[' ', last], &[' ', 'x', last], &['x']])),
            11 => line.extend([' '].repeat(dice.below(2)).into_iter().chain(whole)),
            12 if dice.one_in(2) => line[..next].iter_mut().for_each(char::make_ascii_lowercase),
            12 => line[..next].iter_mut().for_each(char::make_ascii_uppercase),
            13 if at > 0 => line.insert(at, line[at - 1]),
            14 => line.truncate(at),
            // Whole arguments go, and what is around them stays.
            15 => _ = line.drain(at..dice.pick(&edges).max(at)),
            16 => line.insert(dice.below(line.len().min(5) + 1), dice.pick(&['x', 'X'])),
            _ => line.insert(at, dice.pick(&signs)),
        }
        lines.into_iter().flat_map(|line| line.into_iter().chain(['\n'])).collect()
    }
}
