//! Simpler inputs that are still valid.
//!
//! No step aims at an empty line, a distance of zero or a pair of equal indices. They are short,
//! but they are special cases of their own, and would take the blame for the fault.

use std::collections::HashMap;

use super::syntax::{self, Action, Integer, Operation, Pair, Scenario, Target, words};
use crate::assignment::shrink::Shrinker;

/// Longer lists are worked on in bulk only: once a size is at its threshold, trying each item
/// would spend the budget for nothing.
const FEW: usize = 16;

/// With no rung between 100,000 and 32 bits, a program that takes every step is either quick or
/// far too slow, and never on the edge of the time limit.
const MAGNITUDES: [i64; 11] = [1, 2, 3, 4, 5, 7, 10, 100, 1000, 100_000, 1 << 32];

pub fn pass(shrinker: &mut Shrinker) {
    let Ok(scenarios) = syntax::parse(shrinker.best().as_bytes()) else { return };
    let mut search = Search { shrinker, scenarios };
    search.cut_sizes();
    search.leave_special_cases();
    search.simplify_in_bulk();
    search.thin(search.scenarios.clone(), |scenarios, kept| *scenarios = kept.to_vec());
    if search.scenarios.len() <= FEW {
        for at in 0..search.scenarios.len() {
            search.drop_operations(at);
            search.drop_text(at);
            search.lower_numbers(at);
            search.move_onto_one_line(at);
        }
    }
    search.rename();
}

struct Search<'s, 'a> {
    shrinker: &'s mut Shrinker<'a>,
    /// The shrinker's best input, parsed.
    scenarios: Vec<Scenario>,
}

/// The input after a change, or the empty text, which is never tried, if no scenario is left.
fn render(scenarios: &[Scenario], change: impl FnOnce(&mut Vec<Scenario>)) -> String {
    let mut changed = scenarios.to_vec();
    change(&mut changed);
    if changed.is_empty() { String::new() } else { syntax::print(&changed) }
}

impl Search<'_, '_> {
    fn catch_up(&mut self) {
        if let Ok(scenarios) = syntax::parse(self.shrinker.best().as_bytes()) {
            self.scenarios = scenarios;
        }
    }

    fn attempt(&mut self, change: impl FnOnce(&mut Vec<Scenario>)) -> bool {
        let helped =
            !self.shrinker.is_exhausted() && self.shrinker.attempt(render(&self.scenarios, change));
        if helped {
            self.catch_up();
        }
        helped
    }

    /// Drops what it can of `items`; `keep` puts the others into the input.
    fn thin<T: Clone>(&mut self, items: Vec<T>, keep: impl Fn(&mut Vec<Scenario>, &[T])) {
        let run = if items.len() <= FEW { 1 } else { items.len().div_ceil(4) };
        self.shrinker.drop_items(items.chunks(run).collect(), |runs| {
            render(&self.scenarios, |scenarios| keep(scenarios, &runs.concat()))
        });
        self.catch_up();
    }

    /// Bisects for the least limit under which the input still fails.
    fn cut(&mut self, amount: fn(&Scenario) -> usize, limit: fn(&mut Scenario, usize)) {
        let largest = self.scenarios.iter().map(amount).max().unwrap_or(0);
        if largest > FEW {
            self.shrinker.bisect(largest, |most| {
                render(&self.scenarios, |scenarios| {
                    scenarios.iter_mut().for_each(|scenario| limit(scenario, most));
                })
            });
            self.catch_up();
        }
    }

    fn cut_sizes(&mut self) {
        if self.scenarios.len() > FEW {
            self.shrinker.bisect(self.scenarios.len(), |most| {
                render(&self.scenarios, |scenarios| scenarios.truncate(most))
            });
            self.catch_up();
        }
        self.cut(
            |scenario| scenario.operations.len(),
            |scenario, most| scenario.operations.truncate(most),
        );
        self.cut(|scenario| scenario.lines.len(), |scenario, most| scenario.lines.truncate(most));
        self.cut(
            |scenario| scenario.operations.iter().map(|it| it.pairs().len()).max().unwrap_or(0),
            |scenario, most| pair_lists(scenario).for_each(|pairs| pairs.truncate(most.max(1))),
        );
        self.cut(
            |scenario| scenario.lines.iter().map(|line| line.chars().count()).max().unwrap_or(0),
            |scenario, most| scenario.lines.iter_mut().for_each(|line| cut_line(line, most.max(1))),
        );
    }

    /// Goes first, because filling an empty line makes a simpler input only while something else
    /// can be given up in return.
    fn leave_special_cases(&mut self) {
        self.attempt_everywhere(|scenario| scenario.lines.retain(|line| !line.is_empty()));
        if self.scenarios.iter().any(|scenario| scenario.lines.iter().any(String::is_empty)) {
            for (target, places) in [
                (Target::Lines, &[0, 1][..]),
                (Target::Characters, &[0, 1]),
                (Target::Words, &[0, 1, 2]),
            ] {
                self.attempt_everywhere(|scenario| {
                    scenario
                        .lines
                        .iter_mut()
                        .filter(|line| line.is_empty())
                        .for_each(|line| line.push('a'));
                    keep_places(scenario, target, places);
                });
            }
        }
        self.attempt_everywhere(|scenario| {
            pair_lists(scenario).flatten().for_each(|pair| pair.sort_by_key(Integer::clamped));
        });
    }

    /// Makes all items of a long list plain at once.
    fn simplify_in_bulk(&mut self) {
        if self.scenarios.len() > FEW / 2 {
            self.attempt(|scenarios| scenarios.fill(Scenario::default()));
        }
        self.attempt_everywhere(|scenario| {
            for (at, line) in scenario.lines.iter_mut().enumerate().filter(|it| !it.1.is_empty()) {
                *line = letter(at).to_string();
            }
        });
        self.attempt_everywhere(|scenario| {
            scenario.lines.iter_mut().for_each(|line| *line = line.replace(' ', "a"));
        });
        self.attempt_everywhere(|scenario| keep_places(scenario, Target::Characters, &[0]));
        for target in Target::ALL {
            self.attempt_everywhere(|scenario| {
                if scenario.operations.len() > FEW / 2 {
                    scenario.operations.fill(Operation::shift(target, 1));
                }
            });
        }
        self.attempt_everywhere(|scenario| {
            let long = pair_lists(scenario).filter(|pairs| pairs.len() > FEW / 2);
            long.for_each(|pairs| pairs.fill([1.into(), 2.into()]));
        });
    }

    fn attempt_everywhere(&mut self, change: impl Fn(&mut Scenario)) {
        self.attempt(|scenarios| scenarios.iter_mut().for_each(change));
    }

    fn drop_operations(&mut self, at: usize) {
        let operations = self.scenarios[at].operations.clone();
        self.thin(operations, |scenarios, kept| scenarios[at].operations = kept.to_vec());
        let operations = self.scenarios[at].operations.clone();
        for (index, operation) in operations.iter().enumerate().take(FEW) {
            self.thin(operation.pairs().to_vec(), |scenarios, kept| {
                if !kept.is_empty() {
                    scenarios[at].operations[index].action = Action::Perm(kept.to_vec());
                }
            });
        }
    }

    fn drop_text(&mut self, at: usize) {
        self.thin(self.scenarios[at].lines.clone(), |scenarios, kept| {
            scenarios[at].lines = kept.to_vec()
        });
        for target in Target::ALL {
            let places = (0..self.scenarios[at].longest(target)).collect();
            self.thin(places, |scenarios, kept| keep_places(&mut scenarios[at], target, kept));
        }
        if self.scenarios[at].lines.len() > FEW {
            return;
        }
        for index in 0..self.scenarios[at].lines.len() {
            let set_line = |scenarios: &mut Vec<Scenario>, line: String| {
                let line =
                    words(&line).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
                if !line.is_empty() {
                    scenarios[at].lines[index] = line;
                }
            };
            let line = self.scenarios[at].lines[index].clone();
            self.thin(words(&line).collect(), |scenarios, kept| {
                set_line(scenarios, kept.join(" "))
            });
            let characters = self.scenarios[at].lines[index].chars().collect();
            self.thin(characters, |scenarios, kept| set_line(scenarios, String::from_iter(kept)));
        }
    }

    fn lower_numbers(&mut self, at: usize) {
        let operations = self.scenarios[at].operations.clone();
        if operations.len() > FEW {
            return;
        }
        for (index, operation) in operations.iter().enumerate() {
            if let Action::Shift(distance) = &operation.action {
                let signs: &[i64] = if distance.is_negative() { &[1, -1] } else { &[1] };
                let lower = signs.iter().flat_map(|sign| MAGNITUDES.map(|size| sign * size));
                lower.filter(|lower| lower.unsigned_abs() as usize <= distance.magnitude()).any(
                    |lower| {
                        let shift = Operation::shift(operation.target, lower);
                        self.attempt(|scenarios| scenarios[at].operations[index] = shift)
                    },
                );
            } else if operation.pairs().len() <= FEW {
                for (place, pair) in operation.pairs().iter().enumerate() {
                    lower_pairs(pair).any(|lower| {
                        self.attempt(|scenarios| {
                            if let Action::Perm(pairs) = &mut scenarios[at].operations[index].action
                            {
                                pairs[place] = lower;
                            }
                        })
                    });
                }
            }
        }
    }

    /// Swaps the text for one fresh sequence, on the target that is shortest to write. That also
    /// gets past lengths at which a wrong rotation happens to be right.
    fn move_onto_one_line(&mut self, at: usize) {
        let Some(own) = self.scenarios[at].operations.first().map(|it| it.target) else { return };
        let longest = self.scenarios[at].longest(own);
        for (target, gap) in [(Target::Characters, ""), (Target::Words, " "), (Target::Lines, "\n")]
        {
            for length in (1..=longest.min(5)).chain((longest > 5).then_some(longest)) {
                let items: Vec<String> = (0..length).map(|at| letter(at).to_string()).collect();
                let helped = self.attempt(|scenarios| {
                    scenarios[at].lines = items.join(gap).lines().map(String::from).collect();
                    scenarios[at].operations.iter_mut().for_each(|it| it.target = target);
                });
                if helped {
                    return;
                }
            }
            if target == own {
                return;
            }
        }
    }

    fn rename(&mut self) {
        if self.attempt(|scenarios| respell(scenarios, |at, _| letter(at))) {
            return;
        }
        // The fault needs equal characters, or certain ones.
        let mut names = HashMap::new();
        self.attempt(|scenarios| {
            respell(scenarios, |_, old| {
                let fresh = letter(names.len());
                *names.entry(old).or_insert(fresh)
            });
        });
        let lines = self.scenarios.iter().flat_map(|scenario| &scenario.lines);
        let characters: Vec<char> =
            lines.flat_map(|line| line.chars()).filter(|&it| it != ' ').collect();
        for (index, &old) in characters.iter().enumerate().take(FEW) {
            let new = letter(index);
            let _ = self.attempt(|all| respell(all, |_, it| if it == old { new } else { it }))
                || self.attempt(|all| respell(all, |at, it| if at == index { new } else { it }));
        }
    }
}

fn letter(index: usize) -> char {
    char::from(b'a' + (index % 26) as u8)
}

/// Replaces each character of each word, given its number in the whole input.
fn respell(scenarios: &mut [Scenario], mut replace: impl FnMut(usize, char) -> char) {
    let mut seen = 0;
    let mut next = |old| {
        if old == ' ' {
            return old;
        }
        seen += 1;
        replace(seen - 1, old)
    };
    for line in scenarios.iter_mut().flat_map(|scenario| &mut scenario.lines) {
        *line = line.chars().map(&mut next).collect();
    }
}

fn pair_lists(scenario: &mut Scenario) -> impl Iterator<Item = &mut Vec<Pair>> {
    scenario.operations.iter_mut().filter_map(|operation| match &mut operation.action {
        Action::Perm(pairs) => Some(pairs),
        Action::Shift(_) => None,
    })
}

fn lower_pairs(pair: &Pair) -> impl Iterator<Item = Pair> {
    let [i, j] = pair.each_ref().map(Integer::clamped);
    let mut lower = vec![[1, 2], [1, 3], [2, 3], [j, i], [1, j], [i, 1], [2, j], [i, 2]];
    lower.extend(MAGNITUDES.iter().filter(|&&size| size < j).map(|&size| [i, size]));
    lower.extend(MAGNITUDES.iter().filter(|&&size| size < i).map(|&size| [size, j]));
    lower.retain(|[i, j]| i != j);
    if i == j {
        lower.push([1, 1]);
    }
    lower.into_iter().map(|pair| pair.map(Integer::Small))
}

/// Cuts to exactly `most` characters, so that a threshold is not missed for a blank at the cut.
fn cut_line(line: &mut String, most: usize) {
    *line = line.chars().take(most).collect();
    if line.ends_with(' ') {
        line.pop();
        line.push('a');
    }
}

/// Keeps these places (ascending, from 0) in every sequence of the target, and renumbers the
/// indices so that they name the same items as before. Words and lines are never emptied.
fn keep_places(scenario: &mut Scenario, target: Target, places: &[usize]) {
    fn pick<T: Clone>(items: &[T], places: &[usize]) -> Vec<T> {
        let kept: Vec<T> = places.iter().map_while(|&at| items.get(at).cloned()).collect();
        if kept.is_empty() { items.iter().take(1).cloned().collect() } else { kept }
    }
    let longest = scenario.longest(target);
    let shorten = |word: &str| String::from_iter(pick(&Vec::from_iter(word.chars()), places));
    let lines = scenario.lines.iter();
    scenario.lines = match target {
        Target::Lines => pick(&scenario.lines, places),
        Target::Words => {
            lines.map(|line| pick(&Vec::from_iter(words(line)), places).join(" ")).collect()
        }
        Target::Characters => {
            lines.map(|line| Vec::from_iter(words(line).map(shorten)).join(" ")).collect()
        }
    };
    let renumber = |index: &Integer| match index.magnitude() {
        near if near <= longest + FEW => {
            let before = places.partition_point(|&place| place + 1 < near);
            (before + near.saturating_sub(longest).max(1)).into()
        }
        _ => index.clone(),
    };
    for operation in scenario.operations.iter_mut().filter(|operation| operation.target == target) {
        let Action::Perm(pairs) = &mut operation.action else { continue };
        for pair in pairs {
            let renumbered = pair.each_ref().map(renumber);
            if renumbered[0] != renumbered[1] || pair[0] == pair[1] {
                *pair = renumbered;
            }
        }
    }
}
