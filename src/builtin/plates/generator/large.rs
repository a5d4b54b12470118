//! Cases at the statement's bounds, in one or two measures each.

use super::*;

type LargeRecipe = fn(&mut Dice) -> Vec<Scenario>;

pub const LARGE: [(&str, LargeRecipe); 8] = [
    (rules::TEXT_SIZE, most_lines),
    (rules::TEXT_SIZE, longest_lines),
    (rules::RULES_SIZE, most_operations),
    (rules::RULES_SIZE, most_pairs),
    (rules::RULES_SIZE, most_scenarios),
    (rules::DISTANCE, many_extreme_distances),
    (rules::RULES_SIZE, most_lines_and_operations),
    (rules::TEXT_SIZE, full_plate),
];

/// Operations that reach both ends of a sequence of this length, and one place past the end.
fn edge_operations(target: Target, length: usize) -> [Operation; 4] {
    [
        Operation::perm(target, [[1, length], [length - 1, 2], [3, length + 1]]),
        Operation::shift(target, length as i64 - 1),
        Operation::perm(target, [[length / 2 + 7, length]]),
        Operation::shift(target, -(length as i64 + length as i64 / 3)),
    ]
}

/// A line of exactly the longest length, with words of up to `longest` characters.
fn full_line(dice: &mut Dice, longest: usize, alphabet: &[u8]) -> String {
    let mut line = word(dice, BOUND, alphabet).into_bytes();
    let mut blank = dice.within(1..=longest);
    while blank < BOUND - 1 {
        line[blank] = b' ';
        blank += 1 + dice.within(1..=longest);
    }
    line.into_iter().map(char::from).collect()
}

fn most_lines(dice: &mut Dice) -> Vec<Scenario> {
    let lines = text(dice, &[BOUND..=BOUND, 1..=3, 2..=4], LETTERS);
    let mut scenario = with_operations(dice, lines, &Target::ALL, 6);
    scenario.operations.extend(edge_operations(Lines, BOUND));
    vec![scenario]
}

fn longest_lines(dice: &mut Dice) -> Vec<Scenario> {
    let mut lines = vec![word(dice, BOUND, LETTERS), word(dice, BOUND - 1, LETTERS)];
    lines.extend([1, 9, 300].map(|longest| full_line(dice, longest, LETTERS)));
    let mut operations = Vec::from(edge_operations(Words, BOUND / 2));
    operations.extend(edge_operations(Characters, BOUND));
    operations.push(Operation::shift(Lines, 2));
    one(lines, operations)
}

fn most_operations(dice: &mut Dice) -> Vec<Scenario> {
    let lines = text(dice, &[7..=7, 3..=7, 3..=7], LETTERS);
    let mut scenario = with_operations(dice, lines, &Target::ALL, BOUND - 1);
    // The last one must have an effect, or losing it would go unseen.
    scenario.operations.push(Operation::shift(Lines, 1));
    vec![scenario]
}

fn most_pairs(dice: &mut Dice) -> Vec<Scenario> {
    let lines = text(dice, &[12..=12, 6..=12, 6..=12], LETTERS);
    let counts = [(Lines, 1200), (Words, 1200), (Characters, 1050)];
    one(lines, counts.map(|(target, count)| any_pairs(dice, target, 13, count)).into())
}

fn most_scenarios(dice: &mut Dice) -> Vec<Scenario> {
    (0..300).map(|index| ordinary(dice, Target::ALL[index % 3])).collect()
}

/// Too many steps to take one by one in any language, and sums that pass 32 bits.
fn many_extreme_distances(dice: &mut Dice) -> Vec<Scenario> {
    let mut operations = Vec::new();
    for sign in [1, -1] {
        for turn in 0..45 {
            let distance = i64::from(i32::MAX) - dice.below(1_000_000) as i64;
            operations.push(Operation::shift(Target::ALL[turn % 3], sign * distance));
        }
        operations.extend(Target::ALL.map(|target| any_pairs(dice, target, 5, 2)));
    }
    one(text(dice, &[11..=11, 3..=7, 3..=7], LETTERS), operations)
}

fn most_lines_and_operations(dice: &mut Dice) -> Vec<Scenario> {
    let lines = text(dice, &[BOUND..=BOUND, 0..=2, 2..=4], LETTERS);
    // Operations on lines are cheap even when done naively; the others visit the whole text.
    let mut scenario = with_operations(dice, lines, &[Lines], BOUND - 10);
    for target in [Words, Characters].repeat(5) {
        scenario.operations.push(any_operation(dice, target, 3));
    }
    dice.shuffle(&mut scenario.operations);
    vec![scenario, ordinary(dice, Lines)]
}

fn full_plate(dice: &mut Dice) -> Vec<Scenario> {
    let lines = (0..BOUND).map(|_| full_line(dice, 80, LETTERS)).collect();
    let operations = vec![
        Operation::shift(Lines, 333),
        Operation::shift(Words, 2),
        Operation::perm(Characters, [[2, 9]]),
    ];
    one(lines, operations)
}
