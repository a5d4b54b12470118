//! Mistakes that people make in this assignment, as changes to the model's steps.

use super::model::{self, Steps, Text};
use super::rules::*;
use super::syntax::{Action, Integer, Operation, Scenario};
use crate::assignment::model::Catalogued;

const LINES: usize = 0;
const WORDS: usize = 1;
const CHARACTERS: usize = 2;

#[rustfmt::skip]
pub const CATALOGUE: &[Catalogued<Steps>] = &[
    Catalogued::new("numbers-from-zero", FRAME,
        "The program numbers the scenarios from 0; it must start at 1.",
        |steps| steps.number = |index| index),
    Catalogued::new("first-word-only", TEXT,
        "The program keeps only the first word of a line; it must keep the whole line.",
        |steps| steps.read_line = |line| line.split(' ').take(1).collect()),
    Catalogued::new("drops-empty-lines", EMPTY_LINE,
        "The program drops the empty lines of a text; it must count and write them.",
        |steps| steps.read_lines = |scenario| scenario.lines.retain(|line| !line.is_empty())),
    Catalogued::new("lower-case", SYMBOLS,
        "The program turns capitals into small letters; it must keep every character as it is.",
        |steps| steps.read_line = str::to_ascii_lowercase),
    Catalogued::new("commas-split-words", SYMBOLS,
        "The program takes a comma in the text for a blank; it must split words at blanks only.",
        |steps| steps.read_line = |line| line.replace(',', " ")),
    Catalogued::new("drops-punctuation", SYMBOLS,
        "The program drops punctuation; it must treat it as part of the word.",
        |steps| steps.read_line = |line| line.replace(|c: char| c.is_ascii_punctuation(), "")),
    Catalogued::new("no-rules-no-text", BARE,
        "The program writes no text for a scenario without rules; it must write the text unchanged.",
        |steps| steps.read_lines = |scenario| if scenario.operations.is_empty() { scenario.lines.clear() }),
    Catalogued::new("no-lines-one-line", BARE,
        "The program writes an empty line for a text of no lines; it must go straight to the closing empty line.",
        |steps| steps.read_lines = |scenario| if scenario.lines.is_empty() { scenario.lines.push(String::new()) }),
    Catalogued::new("same-number", SEVERAL,
        "The program gives every scenario the number 1; it must count up.",
        |steps| steps.number = |_| 1),
    Catalogued::new("first-scenario-only", SEVERAL,
        "The program stops after the first scenario; it must handle them all.",
        |steps| steps.gather = |scenarios| scenarios.truncate(1)),
    Catalogued::new("rules-carry-over", SEVERAL,
        "The program applies the rules of earlier scenarios again; it must start each scenario afresh.",
        |steps| steps.gather = |scenarios| carry_over(scenarios)),
    Catalogued::new("rules-reversed", ORDER,
        "The program applies the rules from last to first; it must apply them in the order given.",
        |steps| steps.order_operations = |operations| operations.reverse()),
    Catalogued::new("shifts-last", ORDER,
        "The program saves every SHIFT for the end; it must apply each before the PERM that follows it.",
        |steps| steps.order_operations = |operations| operations.sort_by_key(|operation| operation.pairs().is_empty())),
    Catalogued::new("last-rule-only", ORDER,
        "The program applies only the last rule; it must apply each to the result of the one before.",
        |steps| steps.order_operations = |operations| *operations = Vec::from_iter(operations.pop())),
    Catalogued::new("lines-from-zero", PERM[LINES],
        "PERM L counts lines from 0; it must count from 1.",
        |steps| steps.place[LINES] = |index| index),
    Catalogued::new("words-from-zero", PERM[WORDS],
        "PERM W counts words from 0; it must count from 1.",
        |steps| steps.place[WORDS] = |index| index),
    Catalogued::new("characters-from-zero", PERM[CHARACTERS],
        "PERM C counts characters from 0; it must count from 1.",
        |steps| steps.place[CHARACTERS] = |index| index),
    Catalogued::new("indices-from-zero", PERM[CHARACTERS],
        "PERM counts from 0; it must count from 1.",
        |steps| steps.place = [|index| index; 3]),
    Catalogued::new("last-item-missing", PERM[CHARACTERS],
        "PERM skips a pair that names the last item; it must skip only indices beyond the last.",
        |steps| steps.locate = |[i, j], length| (i.max(j) < length - 1).then_some([i, j])),
    Catalogued::new("perm-first-line-only", PERM[WORDS],
        "PERM W changes only the first line; it must change every line.",
        |steps| steps.visit[WORDS] = |steps, operation, text| words_of_first_line(steps, operation, text, is_perm(operation))),
    Catalogued::new("perm-whole-line", PERM[CHARACTERS],
        "PERM C counts characters along the whole line; it must count within each word.",
        |steps| steps.visit[CHARACTERS] = |steps, operation, text| characters_of_lines(steps, operation, text, is_perm(operation))),
    Catalogued::new("missing-wraps", MISSING,
        "PERM wraps an index that is too large around; it must skip that exchange.",
        |steps| steps.locate = |places, length| Some(places.map(|place| place % length))),
    Catalogued::new("missing-clamps", MISSING,
        "PERM takes the last item for an index that is too large; it must skip that exchange.",
        |steps| steps.locate = |places, length| Some(places.map(|place| place.min(length - 1)))),
    Catalogued::new("missing-ends-rule", MISSING,
        "PERM gives up at a pair with a missing item; it must go on with the next pair.",
        |steps| steps.goes_on_after_miss = false),
    Catalogued::new("short-line-ends-rule", MISSING,
        "PERM W stops at the first line that is too short; it must go on with the lines below.",
        |steps| steps.visit[WORDS] = words_until_short_line),
    Catalogued::new("first-pair-only", PAIRS,
        "PERM applies only its first pair; it must apply them all.",
        |steps| steps.order_pairs = |pairs| pairs.truncate(1)),
    Catalogued::new("pairs-reversed", PAIRS,
        "PERM applies its pairs from last to first; it must start with the first.",
        |steps| steps.order_pairs = |pairs| pairs.reverse()),
    Catalogued::new("repeated-pair-once", PAIRS,
        "PERM applies a repeated pair once; it must apply it each time.",
        |steps| steps.order_pairs = |pairs| pairs.dedup()),
    Catalogued::new("ascending-pairs-only", INDICES,
        "PERM skips a pair whose first index is the larger; it must exchange those too.",
        |steps| steps.order_pairs = |pairs| pairs.retain(|[i, j]| i.clamped() <= j.clamped())),
    Catalogued::new("one-digit-index", INDICES,
        "PERM reads only the first digit of an index; it must read the whole number.",
        |steps| steps.read_index = first_digit),
    Catalogued::new("index-in-16-bits", INDICES,
        "PERM keeps an index in 16 bits; it must hold any 32-bit integer.",
        |steps| steps.read_index = |index| usize::from(index.clamped() as u16).into()),
    Catalogued::new("lines-shift-down", SHIFT[LINES],
        "SHIFT L moves the lines down for a positive distance; it must move them up.",
        |steps| steps.turns_left[LINES] = false),
    Catalogued::new("words-shift-right", SHIFT[WORDS],
        "SHIFT W moves the words right for a positive distance; it must move them left.",
        |steps| steps.turns_left[WORDS] = false),
    Catalogued::new("characters-shift-right", SHIFT[CHARACTERS],
        "SHIFT C moves the characters right for a positive distance; it must move them left.",
        |steps| steps.turns_left[CHARACTERS] = false),
    Catalogued::new("shifts-backwards", SHIFT[CHARACTERS],
        "SHIFT moves everything right or down for a positive distance; it must move it left or up.",
        |steps| steps.turns_left = [false; 3]),
    Catalogued::new("shift-first-line-only", SHIFT[WORDS],
        "SHIFT W changes only the first line; it must change every line.",
        |steps| steps.visit[WORDS] = |steps, operation, text| words_of_first_line(steps, operation, text, !is_perm(operation))),
    Catalogued::new("shift-whole-line", SHIFT[CHARACTERS],
        "SHIFT C rotates the characters of the whole line; it must rotate each word by itself.",
        |steps| steps.visit[CHARACTERS] = |steps, operation, text| characters_of_lines(steps, operation, text, !is_perm(operation))),
    Catalogued::new("sign-dropped", NEGATIVE,
        "SHIFT drops the minus sign; it must rotate the other way.",
        |steps| steps.read_distance = |distance| Integer::Small(distance.clamped().saturating_abs())),
    Catalogued::new("negative-ignored", NEGATIVE,
        "SHIFT does nothing for a negative distance; it must rotate the other way.",
        |steps| steps.read_distance = |distance| Integer::Small(distance.clamped().max(0))),
    Catalogued::new("unsigned-remainder", NEGATIVE,
        "SHIFT turns a negative distance into an unsigned number; it must take the remainder with the sign.",
        |steps| steps.reduce = |distance, length| (distance.clamped() as u64 % length as u64) as usize),
    Catalogued::new("no-wrap", DISTANCE,
        "SHIFT does nothing for a distance beyond the length; it must rotate by the remainder.",
        |steps| steps.reduce = |distance, length| if distance.magnitude() < length { distance.modulo(length) } else { 0 }),
    Catalogued::new("single-step", DISTANCE,
        "SHIFT moves by one place whatever the distance; it must move by the whole distance.",
        |steps| steps.read_distance = |distance| Integer::Small(distance.clamped().signum())),
    Catalogued::new("zero-moves", DISTANCE,
        "SHIFT moves by one place for the distance 0; it must change nothing.",
        |steps| steps.reduce = |distance, length| if distance.magnitude() == 0 { 1 } else { distance.modulo(length) }),
    Catalogued::new("one-digit-distance", DISTANCE,
        "SHIFT reads only the first digit of the distance; it must read the whole number.",
        |steps| steps.read_distance = first_digit),
    Catalogued::new("distance-in-16-bits", DISTANCE,
        "SHIFT keeps the distance in 16 bits; it must hold any 32-bit integer.",
        |steps| steps.read_distance = |distance| Integer::Small((distance.clamped() as i16).into())),
    Catalogued::new("lowest-distance-ignored", DISTANCE,
        "SHIFT does nothing for -2147483648, which overflows when negated; it must take the remainder first.",
        |steps| steps.reduce = |distance, length| if distance.clamped() == i64::from(i32::MIN) { 0 } else { distance.modulo(length) }),
    Catalogued::new("remainder-carries-over", DISTANCE,
        "SHIFT W reuses the distance as reduced for the line above; it must reduce the original distance for each line.",
        |steps| steps.visit[WORDS] = words_with_shrinking_distance),
    Catalogued::new("empty-line-ends-shift", NOTHING,
        "SHIFT W stops at an empty line; it must go on with the lines below.",
        |steps| steps.visit[WORDS] = words_until_empty_line),
    Catalogued::new("hundred-lines", TEXT_SIZE,
        "The program keeps only 100 lines; it must hold 1,000.",
        |steps| steps.read_lines = |scenario| scenario.lines.truncate(100)),
    Catalogued::new("line-of-255", TEXT_SIZE,
        "The program cuts a line after 255 characters; it must hold 1,000.",
        |steps| steps.read_line = |line| line.chars().take(255).collect()),
    Catalogued::new("line-of-999", TEXT_SIZE,
        "The program cuts a line after 999 characters; it must hold 1,000.",
        |steps| steps.read_line = |line| line.chars().take(999).collect()),
    Catalogued::new("hundred-rules", RULES_SIZE,
        "The program applies only 100 rules; it must apply up to 1,000.",
        |steps| steps.order_operations = |operations| operations.truncate(100)),
    Catalogued::new("hundred-pairs", RULES_SIZE,
        "PERM applies only 100 pairs; it must apply any number.",
        |steps| steps.order_pairs = |pairs| pairs.truncate(100)),
];

fn is_perm(operation: &Operation) -> bool {
    matches!(operation.action, Action::Perm(_))
}

fn first_digit(number: &Integer) -> Integer {
    let mut value = number.clamped();
    while value.unsigned_abs() >= 10 {
        value /= 10;
    }
    Integer::Small(value)
}

fn carry_over(scenarios: &mut [Scenario]) {
    // The work would otherwise grow with the square of the input. No graded case has this many.
    const MOST_CARRIED: usize = 2000;
    let mut earlier = Vec::new();
    for scenario in scenarios {
        scenario.operations.splice(..0, earlier);
        earlier = scenario.operations.iter().take(MOST_CARRIED).cloned().collect();
    }
}

fn words_of_first_line(steps: &Steps, operation: &Operation, text: &mut Text, errs: bool) {
    let reached = if errs { 1 } else { text.len() };
    text.iter_mut().take(reached).for_each(|line| steps.rearrange(operation, line));
}

fn characters_of_lines(steps: &Steps, operation: &Operation, text: &mut Text, errs: bool) {
    if !errs {
        return Steps::CORRECT.visit[CHARACTERS](steps, operation, text);
    }
    for line in text {
        let mut characters = line.join(&' ');
        steps.rearrange(operation, &mut characters);
        *line = model::split(&String::from_iter(characters));
    }
}

fn words_until_short_line(steps: &Steps, operation: &Operation, text: &mut Text) {
    if !is_perm(operation) {
        return Steps::CORRECT.visit[WORDS](steps, operation, text);
    }
    for pair in operation.pairs() {
        let single =
            Operation { target: operation.target, action: Action::Perm(vec![pair.clone()]) };
        let needed = pair[0].magnitude().max(pair[1].magnitude());
        let reached = text.iter_mut().take_while(|line| line.len() >= needed);
        reached.for_each(|line| steps.rearrange(&single, line));
    }
}

fn words_until_empty_line(steps: &Steps, operation: &Operation, text: &mut Text) {
    let reached = text.iter_mut().take_while(|line| is_perm(operation) || !line.is_empty());
    reached.for_each(|line| steps.rearrange(operation, line));
}

fn words_with_shrinking_distance(steps: &Steps, operation: &Operation, text: &mut Text) {
    let mut operation = operation.clone();
    for line in text.iter_mut().filter(|line| !line.is_empty()) {
        if let Action::Shift(distance) = &mut operation.action {
            *distance = distance.modulo(line.len()).into();
        }
        steps.rearrange(&operation, line);
    }
}
