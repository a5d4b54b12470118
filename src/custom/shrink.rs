//! Shrinking for inputs of unknown format: by lines and by tokens. The validator sorts out what is legal.

use crate::assignment::shrink::{Shrinker, join_lines};

type Lines = Vec<Vec<String>>;

fn tokens(shrinker: &Shrinker) -> Lines {
    shrinker.best().lines().map(|line| line.split(' ').map(String::from).collect()).collect()
}

fn render(lines: &[Vec<String>]) -> String {
    join_lines(&lines.iter().map(|line| line.join(" ")).collect::<Vec<_>>())
}

/// The first token, on a line up to `last_line`, that is this number: probably the count of what follows.
fn find_count(lines: &Lines, last_line: usize, count: usize) -> Option<(usize, usize)> {
    let count = count.to_string();
    (0..=last_line).rev().find_map(|line| {
        Some((line, lines.get(line)?.iter().take(3).position(|token| *token == count)?))
    })
}

pub fn pass(shrinker: &mut Shrinker) {
    drop_counted_lines(shrinker);
    shrinker.drop_lines();
    for at in 0..tokens(shrinker).len() {
        if shrinker.is_exhausted() {
            return;
        }
        drop_tokens(shrinker, at);
    }
    simplify_tokens(shrinker);
}

/// Where a line says how many lines follow, drops some of those and lowers the count.
fn drop_counted_lines(shrinker: &mut Shrinker) {
    for head in 0..3 {
        let lines = tokens(shrinker);
        let Some((line, place)) =
            lines.len().checked_sub(head + 1).and_then(|rest| find_count(&lines, head, rest))
        else {
            continue;
        };
        shrinker.drop_items(lines[head + 1..].to_vec(), |kept| {
            let mut shorter = [&lines[..=head], kept].concat();
            shorter[line][place] = kept.len().to_string();
            render(&shorter)
        });
    }
}

/// With the line's count lowered, if it has one before it or at its start, and then without.
fn drop_tokens(shrinker: &mut Shrinker, at: usize) {
    for (skipped, counted) in [(0, true), (1, true), (0, false)] {
        let lines = tokens(shrinker);
        let Some(items) = lines.get(at).and_then(|line| line.get(skipped..)) else { return };
        let count = (at + skipped)
            .checked_sub(1)
            .and_then(|last| find_count(&lines, last, items.len()))
            .filter(|_| counted);
        if count.is_some() == counted {
            shrinker.drop_items(items.to_vec(), |kept| {
                let mut shorter = lines.clone();
                count
                    .into_iter()
                    .for_each(|(line, place)| shorter[line][place] = kept.len().to_string());
                shorter[at].splice(skipped.., kept.iter().cloned());
                render(&shorter)
            });
        }
    }
}

fn simplify_tokens(shrinker: &mut Shrinker) {
    let mut lines = tokens(shrinker);
    let places: Vec<(usize, usize)> = lines
        .iter()
        .enumerate()
        .flat_map(|(at, line)| (0..line.len()).map(move |place| (at, place)))
        .collect();
    for (at, place) in places {
        let token = lines[at][place].clone();
        let simpler = match token.parse::<i128>() {
            Ok(number) => [0, 1, number.signum(), number / 1000, number / 10, number / 2]
                .map(|number| number.to_string())
                .to_vec(),
            Err(_) => vec![
                "a".into(),
                token.chars().take(token.chars().count().div_ceil(2)).collect(),
                token.chars().skip(1).collect(),
            ],
        };
        let kept = simpler.into_iter().filter(|_| !token.is_empty()).find(|candidate| {
            lines[at][place] = candidate.clone();
            !shrinker.is_exhausted() && shrinker.attempt(render(&lines))
        });
        lines[at][place] = kept.unwrap_or(token);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assignment::shrink::Trial;

    #[test]
    fn counts_follow_what_they_count() {
        for (input, minimal) in [
            ("4\n7 -30 9 12\n", "1\n-1\n"),
            ("3\n7\n-30\n9\n", "1\n-1\n"),
            ("3 7 -30 9\n", "1 -1\n"),
        ] {
            let mut test = |input: &str| {
                let numbers: Vec<i64> =
                    input.split_whitespace().filter_map(|token| token.parse().ok()).collect();
                let legal = numbers.first() == Some(&(numbers.len() as i64 - 1));
                if legal && numbers.iter().any(|&number| number < 0) {
                    Trial::Fails
                } else {
                    Trial::Rejected
                }
            };
            let mut shrinker = Shrinker::new(input.into(), &mut test);
            shrinker.settle(pass);
            assert_eq!(shrinker.best(), minimal);
        }
    }
}
