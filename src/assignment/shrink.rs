//! The search for a simpler failing input. Assignments propose; the shrinker decides.

use std::collections::HashSet;

/// What became of a proposed input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trial {
    Fails,
    /// It passes, fails in another way, or is not a legal input.
    Rejected,
    OutOfBudget,
}

pub struct Shrinker<'a> {
    best: String,
    test: &'a mut dyn FnMut(&str) -> Trial,
    rejected: HashSet<String>,
    exhausted: bool,
    /// Lets an assignment prefer, among inputs of as many lines, those that need fewer rules.
    pub oddity: fn(&str) -> usize,
}

/// Fewer lines, then less oddity, then fewer bytes, then plainer characters.
fn is_simpler(candidate: &str, than: &str, oddity: fn(&str) -> usize) -> bool {
    let plainness = |byte: u8| match byte {
        b'a'..=b'z' => (0, byte),
        b'0'..=b'9' => (1, byte),
        b'A'..=b'Z' => (2, byte),
        _ => (3, byte),
    };
    (candidate.lines().count().cmp(&than.lines().count()))
        .then_with(|| oddity(candidate).cmp(&oddity(than)))
        .then(candidate.len().cmp(&than.len()))
        .then_with(|| candidate.bytes().map(plainness).cmp(than.bytes().map(plainness)))
        .is_lt()
}

/// The lines, each ended by LF.
pub fn join_lines<S: AsRef<str>>(lines: &[S]) -> String {
    lines.iter().flat_map(|line| [line.as_ref(), "\n"]).collect()
}

/// What a pass offers first for this input; fewer for a long input, since each has to be read.
pub fn proposals(input: &str, pass: impl FnOnce(&mut Shrinker)) -> Vec<String> {
    let (most, mut offered) = ((400_000 / (input.len() + 1)).clamp(6, 48), Vec::new());
    let mut collect = |candidate: &str| {
        offered.push(candidate.to_owned());
        if offered.len() < most { Trial::Rejected } else { Trial::OutOfBudget }
    };
    pass(&mut Shrinker::new(input.into(), &mut collect));
    offered
}

impl<'a> Shrinker<'a> {
    pub fn new(failing: String, test: &'a mut dyn FnMut(&str) -> Trial) -> Self {
        Self { best: failing, test, rejected: HashSet::new(), exhausted: false, oddity: |_| 0 }
    }

    /// Repeats `pass` until it no longer helps or the budget ends.
    pub fn settle(&mut self, mut pass: impl FnMut(&mut Self)) {
        while !self.exhausted {
            let before = self.best.clone();
            pass(self);
            if self.best == before {
                break;
            }
        }
    }

    pub fn best(&self) -> &str {
        &self.best
    }

    pub fn best_lines(&self) -> Vec<String> {
        self.best.split_terminator('\n').map(String::from).collect()
    }

    /// Passes over large inputs should stop once this is true.
    pub fn is_exhausted(&self) -> bool {
        self.exhausted
    }

    /// Makes `candidate` the best input if it is strictly simpler and still fails.
    pub fn attempt(&mut self, candidate: String) -> bool {
        let hopeless = self.exhausted || candidate.is_empty() || self.rejected.contains(&candidate);
        if hopeless || !is_simpler(&candidate, &self.best, self.oddity) {
            return false;
        }
        let trial = (self.test)(&candidate);
        match trial {
            Trial::Fails => self.best = candidate,
            Trial::Rejected => drop(self.rejected.insert(candidate)),
            Trial::OutOfBudget => self.exhausted = true,
        }
        trial == Trial::Fails
    }

    /// Finds by bisection the least `n` whose `render(n)` fails, given that `failing` does.
    pub fn bisect(&mut self, mut failing: usize, render: impl Fn(usize) -> String) -> usize {
        let mut least = 0;
        while least < failing && !self.exhausted {
            let middle = least + (failing - least) / 2;
            if self.attempt(render(middle)) {
                failing = middle;
            } else {
                least = middle + 1;
            }
        }
        failing
    }

    /// Drops runs of `items`, long runs first and single items last. Returns the items that stay.
    pub fn drop_items<T: Clone>(
        &mut self,
        mut items: Vec<T>,
        render: impl Fn(&[T]) -> String,
    ) -> Vec<T> {
        let mut run = items.len().div_ceil(2);
        while run > 0 {
            let mut end = items.len();
            while end > 0 && !self.exhausted {
                let start = end.saturating_sub(run);
                let fewer = [&items[..start], &items[end..]].concat();
                if self.attempt(render(&fewer)) {
                    items = fewer;
                }
                end = start;
            }
            run /= 2;
        }
        items
    }

    pub fn drop_lines(&mut self) {
        self.drop_items(self.best_lines(), join_lines);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trial(fails: bool) -> Trial {
        if fails { Trial::Fails } else { Trial::Rejected }
    }

    #[test]
    fn dropping_lines_keeps_just_the_needed_ones() {
        let lines: Vec<String> = (100..140).map(|number| number.to_string()).collect();
        let mut test = |input: &str| trial(input.contains("107") && input.contains("131"));
        let mut shrinker = Shrinker::new(join_lines(&lines), &mut test);
        shrinker.settle(Shrinker::drop_lines);
        assert_eq!(shrinker.best(), "107\n131\n");
    }

    #[test]
    fn bisection_finds_the_exact_threshold_in_few_runs() {
        let mut runs = 0;
        let mut test = |input: &str| {
            runs += 1;
            trial(input.len() >= 101)
        };
        let mut shrinker = Shrinker::new("a".repeat(1000), &mut test);
        assert_eq!(shrinker.bisect(1000, |length| "a".repeat(length)), 101);
        assert!(runs <= 10);
    }

    #[test]
    fn only_strictly_simpler_inputs_are_tried() {
        let mut test = |_: &str| Trial::Fails;
        let mut shrinker = Shrinker::new("b\n".into(), &mut test);
        for candidate in ["b\n", "$\n", "aa\n", "\n\n", ""] {
            assert!(!shrinker.attempt(candidate.into()), "{candidate:?}");
        }
        assert!(shrinker.attempt("a\n".into()));
    }
}
