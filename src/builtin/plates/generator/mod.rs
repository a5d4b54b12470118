//! Cases aimed at each rule and target in turn, among enumerated, mixed and large ones.

mod large;

use std::ops::RangeInclusive;

use super::syntax::Target::{Characters, Lines, Words};
use super::syntax::{self, Action, Integer, Operation, Scenario, Target};
use super::{BOUND, WIDE_INTEGERS, rules};
use crate::assignment::dice::Dice;
use crate::assignment::{Draft, LARGE_INPUT};
use large::LARGE;

type Recipe = fn(&mut Dice, Target) -> Vec<Scenario>;

/// The plain operations are named after their target, so they stand apart from [`AIMS`].
const PLAIN: [([&str; 3], Recipe); 2] = [(rules::SHIFT, plain_shift), (rules::PERM, plain_perm)];

const AIMS: &[(&str, Recipe)] = &[
    (rules::NEGATIVE, negative_shift),
    (rules::MISSING, missing_items),
    (rules::PAIRS, overlapping_pairs),
    (rules::ORDER, ordered_operations),
    (rules::DISTANCE, whole_turns),
    (rules::DISTANCE, zero_shift),
    (rules::DISTANCE, extreme_distances),
    (rules::INDICES, descending_or_equal_indices),
    (rules::INDICES, two_digit_indices),
    (rules::INDICES, huge_indices),
    (rules::EMPTY_LINE, empty_lines),
    (rules::NOTHING, shift_past_nothing),
    (rules::BARE, bare_scenarios),
    (rules::SEVERAL, several_scenarios),
    (rules::SYMBOLS, every_character),
    (rules::SYMBOLS, lookalikes),
    (rules::TEXT, repeated_items),
    (rules::TEXT_SIZE, long_sequence),
    (rules::RULES_SIZE, long_lists),
];

/// Of every four cases two are aimed, one is enumerated and one is mixed or large.
pub fn case(seed: u64, index: usize, wide: bool) -> Draft {
    let dice = &mut Dice::new(seed, index as u64);
    let round = index / 4;
    let draft = |aim: &str, scenarios: &[Scenario]| Draft {
        aim: aim.to_owned(),
        input: syntax::print(scenarios).into_bytes(),
    };
    let (aim, recipe, target) = match index % 4 {
        0 | 1 => aimed(round * 2 + index % 4),
        2 => match enumerated(round) {
            Some(scenario) => return draft("small", &[scenario]),
            None => ("small", tiny_mix as Recipe, dice.pick(&Target::ALL)),
        },
        _ if round.is_multiple_of(3) && (1..=LARGE.len()).contains(&(round / 3)) => {
            let (aim, recipe) = LARGE[round / 3 - 1];
            return draft(aim, &recipe(dice));
        }
        _ if wide && round % 3 == 1 => {
            (WIDE_INTEGERS, wide_integers as Recipe, dice.pick(&Target::ALL))
        }
        _ => ("mixed", mix as Recipe, dice.pick(&Target::ALL)),
    };
    loop {
        let mut scenarios = recipe(dice, target);
        // The trace names no target for a lone word, which is the shape of shrunk inputs.
        if let [scenario] = &mut scenarios[..]
            && matches!(&scenario.lines[..], [line] if !line.is_empty() && !line.contains(' '))
        {
            scenario.lines.push(word(dice, 3, LETTERS));
        }
        let case = draft(aim, &scenarios);
        if case.input.len() < LARGE_INPUT {
            return case;
        }
    }
}

fn aimed(turn: usize) -> (&'static str, Recipe, Target) {
    let target = Target::ALL[turn % 3];
    match turn / 3 % (PLAIN.len() + AIMS.len()) {
        at if at < PLAIN.len() => (PLAIN[at].0[target as usize], PLAIN[at].1, target),
        at => (AIMS[at - PLAIN.len()].0, AIMS[at - PLAIN.len()].1, target),
    }
}

/// Two inputs without rules, then every SHIFT by -6 to 6 and every pair up to 5,5 on one to four
/// items of each target.
fn enumerated(turn: usize) -> Option<Scenario> {
    const SHIFTS: usize = 13;
    const TOTAL: usize = 3 * 4 * (SHIFTS + 25);
    // Coprime to the total, so that a short run already samples the whole space.
    const STRIDE: usize = 175;
    let code = match turn {
        0 => return Some(Scenario { lines: vec!["a".into()], operations: vec![] }),
        1 => return Some(Scenario::default()),
        _ if turn - 2 < TOTAL => (turn - 2) * STRIDE % TOTAL,
        _ => return None,
    };
    let (target, length, choice) = (Target::ALL[code % 3], code / 3 % 4 + 1, code / 12);
    let items = &["a", "b", "c", "d"][..length];
    let lines = match target {
        Lines => items.iter().map(|item| item.to_string()).collect(),
        Words => vec![items.join(" ")],
        Characters => vec![format!("{} {}", items.concat(), &"efgh"[..length])],
    };
    let operation = match choice.checked_sub(SHIFTS) {
        None => Operation::shift(target, choice as i64 - 6),
        Some(pair) => Operation::perm(target, [[pair / 5 + 1, pair % 5 + 1]]),
    };
    Some(Scenario { lines, operations: vec![operation] })
}

const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyz";
const PRINTABLE: &[u8] = br##"!"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\]^_`abcdefghijklmnopqrstuvwxyz{|}~"##;

/// Text that a careless reader or writer would act on.
#[rustfmt::skip]
const LOOKALIKES: &[&str] = &[
    "PERM L 1,2", "SHIFT W 1", "SHIFT C -2", "PERM", "SHIFT", "L W C", "1,2", "0", "1", "3", "-1",
    "007", "1.50", "+4", "12 34", "Scenario #1:", "Scenario #2:", "%s %d", "100%", "%%", "%n",
    "{0} {}", "$1 ${x}", r"a\nb", r"\t \\", r"end\", "\"two words\"", "it's", "# note", "// x",
    "null", "None", "EOF", "END", "a,b;c", "(x) [y]", "*.* ?", "<b> &amp;", "-", ".", "a|b",
    "Hello, World!", "one-two three_four",
];

/// Distances at the edges of 8, 16 and 32 bits, and where a float loses digits.
#[rustfmt::skip]
const EXTREMES: &[i64] = &[
    i32::MAX as i64, i32::MIN as i64, i32::MAX as i64 - 1, i32::MIN as i64 + 1, 2_000_000_003,
    -2_000_000_003, 1_000_000_007, -1_000_000_007, 16_777_217, 65_537, -65_537, 32_768, -32_769,
    1001, -1001, 257, 128, -129,
];

fn word(dice: &mut Dice, length: usize, alphabet: &[u8]) -> String {
    // Neighbours differ, so that a wrong move is unlikely to look right.
    let mut at = dice.below(alphabet.len());
    let stride = if alphabet.len() < LETTERS.len() { alphabet.len() + 1 } else { 3 };
    let mut next = |_| {
        at = (at + 1 + dice.below(stride)) % alphabet.len();
        char::from(alphabet[at])
    };
    (0..length).map(&mut next).collect()
}

/// `shape` gives the range of lengths for each target.
fn text(dice: &mut Dice, shape: &[RangeInclusive<usize>; 3], alphabet: &[u8]) -> Vec<String> {
    let [lines, words, characters] = shape;
    let line = |dice: &mut Dice| {
        let words = (0..dice.within(words.clone())).map(|_| {
            let length = dice.within(characters.clone());
            word(dice, length, alphabet)
        });
        words.collect::<Vec<_>>().join(" ")
    };
    (0..dice.within(lines.clone())).map(|_| line(dice)).collect()
}

/// Plain text whose sequences of `target` have these lengths, and little else.
fn text_for(dice: &mut Dice, target: Target, lengths: RangeInclusive<usize>) -> Vec<String> {
    let mut shape = [2..=3, 1..=2, 2..=3];
    shape[target as usize] = lengths;
    text(dice, &shape, LETTERS)
}

fn one(lines: Vec<String>, operations: Vec<Operation>) -> Vec<Scenario> {
    vec![Scenario { lines, operations }]
}

fn signed(dice: &mut Dice, magnitude: usize) -> i64 {
    magnitude as i64 * dice.pick(&[1, -1])
}

/// Two different indices up to `length`, the lower first.
fn ascending_pair(dice: &mut Dice, length: usize) -> [usize; 2] {
    let high = dice.within(2..=length);
    [dice.within(1..=high - 1), high]
}

fn any_pair(dice: &mut Dice, length: usize) -> [usize; 2] {
    [(); 2].map(|()| dice.within(1..=length))
}

fn any_pairs(dice: &mut Dice, target: Target, length: usize, count: usize) -> Operation {
    Operation::perm(target, (0..count).map(|_| any_pair(dice, length)))
}

fn any_operation(dice: &mut Dice, target: Target, length: usize) -> Operation {
    if dice.one_in(2) {
        let most = dice.pick(&[1, 2, 5]);
        let (count, beyond) = (dice.within(1..=most), dice.pick(&[0, 0, 1, 3]));
        any_pairs(dice, target, length.max(2) + beyond, count)
    } else {
        let reach = dice.pick(&[1, length, length, 3 * length + 1, 150]);
        let magnitude = dice.within(0..=reach).max(usize::from(!dice.one_in(4)));
        Operation::shift(target, signed(dice, magnitude))
    }
}

/// Adds `count` operations on `targets`, fitted to the text.
fn with_operations(
    dice: &mut Dice,
    lines: Vec<String>,
    targets: &[Target],
    count: usize,
) -> Scenario {
    let mut scenario = Scenario { lines, operations: Vec::new() };
    let longest = Target::ALL.map(|target| scenario.longest(target));
    for _ in 0..count {
        let target = dice.pick(targets);
        scenario.operations.push(any_operation(dice, target, longest[target as usize]));
    }
    scenario
}

fn ordinary(dice: &mut Dice, target: Target) -> Scenario {
    let (lines, count) = (text_for(dice, target, 3..=5), dice.within(1..=2));
    with_operations(dice, lines, &[target], count)
}

fn plain_shift(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let distance = dice.within(1..=2) as i64;
    one(text_for(dice, target, 5..=7), vec![Operation::shift(target, distance)])
}

fn plain_perm(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let length = dice.within(3..=6);
    let pair = if dice.one_in(2) { [1, length] } else { ascending_pair(dice, length) };
    one(text_for(dice, target, length..=length), vec![Operation::perm(target, [pair])])
}

fn negative_shift(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let distance = -(dice.within(1..=2) as i64);
    one(text_for(dice, target, 5..=7), vec![Operation::shift(target, distance)])
}

fn missing_items(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let length = dice.within(3..=5);
    let mut lines = text_for(dice, target, length..=length);
    if target != Lines {
        lines.splice(1..1, text_for(dice, target, 1..=length - 1));
    }
    let mut beyond = [dice.within(2..=length - 1), length + dice.pick(&[1, 1, 2])];
    dice.shuffle(&mut beyond);
    one(lines, vec![Operation::perm(target, [beyond, [1, length], [1, 2]])])
}

fn overlapping_pairs(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let mut places = [1, 2, 3, 4];
    dice.shuffle(&mut places);
    let [a, b, c, d] = places;
    let mut pairs = vec![[a, b], [b, c], [c, d], [c, d]];
    pairs.extend((0..dice.below(3)).map(|_| any_pair(dice, 4)));
    one(text_for(dice, target, 4..=6), vec![Operation::perm(target, pairs)])
}

fn ordered_operations(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let lines = text(dice, &[4..=5, 3..=5, 3..=5], LETTERS);
    let count = dice.below(4);
    let mut scenario = with_operations(dice, lines, &Target::ALL, count);
    let shift = Operation::shift(target, signed(dice, 1));
    let perm = Operation::perm(target, [ascending_pair(dice, 3)]);
    scenario.operations.splice(..0, [shift.clone(), perm.clone()]);
    if dice.one_in(2) {
        let again = dice.pick(&[shift, perm]);
        scenario.operations.extend([again.clone(), again]);
    }
    vec![scenario]
}

fn whole_turns(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let length = dice.within(3..=7);
    let mut lines = text_for(dice, target, length..=length);
    if target != Lines {
        lines.extend(text_for(dice, target, 2..=8));
    }
    let magnitude =
        length * dice.pick(&[1, 1, 2, 3, 10, 41]) + dice.pick(&[0, 1, 1, 2, length - 1]);
    one(lines, vec![Operation::shift(target, signed(dice, magnitude))])
}

fn zero_shift(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let mut operations = vec![Operation::shift(target, 0)];
    if dice.one_in(2) {
        operations.push(any_operation(dice, target, 3));
    }
    one(text_for(dice, target, 3..=5), operations)
}

fn extreme_distances(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    // An odd length, since a power of two hides bits lost at the top.
    let length = dice.pick(&[3, 5, 7, 11]);
    let distances = [EXTREMES[0], EXTREMES[1], dice.pick(EXTREMES)];
    let scenario = |distance| Scenario {
        lines: text_for(dice, target, length..=length),
        operations: vec![Operation::shift(target, distance)],
    };
    distances.map(scenario).into()
}

fn descending_or_equal_indices(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let ([low, high], same) = (ascending_pair(dice, 4), dice.within(1..=4));
    let mut pairs = [[high, low], [same, same]];
    dice.shuffle(&mut pairs);
    one(text_for(dice, target, 4..=5), vec![Operation::perm(target, pairs)])
}

fn two_digit_indices(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let mut pair = [dice.within(2..=10), dice.within(11..=12)];
    dice.shuffle(&mut pair);
    one(text_for(dice, target, 12..=12), vec![Operation::perm(target, [pair])])
}

fn huge_indices(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let huge = dice.pick(&[258, 1001, 1002, 32_769, 1_000_000, 2_000_000_000]);
    let most = i32::MAX as usize;
    let mut pairs = [[1, 65_538], [huge, 3], [2, most], [most, most], [2, 3]];
    dice.shuffle(&mut pairs);
    one(text_for(dice, target, 3..=5), vec![Operation::perm(target, pairs)])
}

fn empty_lines(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let mut lines = if dice.one_in(6) { Vec::new() } else { text_for(dice, target, 2..=4) };
    for _ in 0..dice.within(1..=3) {
        let anywhere = dice.within(0..=lines.len());
        lines.insert(dice.pick(&[0, anywhere, lines.len()]), String::new());
    }
    let count = dice.within(1..=2);
    let mut scenarios = vec![with_operations(dice, lines, &[target], count)];
    if dice.one_in(3) {
        scenarios.push(ordinary(dice, target));
    }
    scenarios
}

fn shift_past_nothing(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let operations = vec![Operation::shift(target, signed(dice, 1))];
    if target == Lines {
        return vec![Scenario { lines: Vec::new(), operations }, ordinary(dice, target)];
    }
    let mut lines = text_for(dice, target, 3..=4);
    lines.insert(dice.below(lines.len()), String::new());
    one(lines, operations)
}

fn bare_scenarios(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let both = vec![Operation::perm(target, [[1, 2]]), any_operation(dice, target, 2)];
    let mut scenarios = vec![
        Scenario::default(),
        Scenario { lines: Vec::new(), operations: both },
        Scenario { lines: text_for(dice, target, 2..=3), operations: Vec::new() },
    ];
    dice.shuffle(&mut scenarios);
    scenarios.truncate(dice.within(2..=3));
    scenarios.insert(dice.within(0..=scenarios.len()), ordinary(dice, target));
    scenarios
}

fn several_scenarios(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    // A smaller text after a larger one shows what was left over, if an index reaches it.
    let mut scenarios = Vec::new();
    for length in [6, 3, 5].into_iter().take(dice.within(2..=3)) {
        let operations = vec![any_pairs(dice, target, 6, 2), Operation::shift(target, 1)];
        scenarios.push(Scenario { lines: text_for(dice, target, length..=length), operations });
    }
    if dice.one_in(3) {
        scenarios.push(dice.pick(&scenarios));
    }
    scenarios
}

fn every_character(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let mut characters = PRINTABLE.to_vec();
    dice.shuffle(&mut characters);
    let words = characters.chunks(dice.pick(&[1, 3, 5])).map(String::from_utf8_lossy);
    let words: Vec<_> = words.collect();
    let lines = words.chunks(dice.pick(&[1, 4, 9])).map(|line| line.join(" ")).collect();
    vec![Scenario { lines, operations: vec![Operation::shift(target, 1)] }]
}

fn lookalikes(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let mut lines: Vec<String> = LOOKALIKES.iter().map(|line| line.to_string()).collect();
    dice.shuffle(&mut lines);
    if target != Lines {
        lines.truncate(dice.within(2..=9));
    }
    vec![with_operations(dice, lines, &[target], 1)]
}

fn repeated_items(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let mut shape = [1..=3, 1..=2, 1..=2];
    shape[target as usize] = 4..=7;
    let (lines, count) = (text(dice, &shape, b"ab"), dice.within(1..=3));
    vec![with_operations(dice, lines, &[target], count)]
}

fn long_sequence(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let most = dice.pick(&[40, 140, 300]);
    let length = dice.within(most / 2..=most);
    let mut shape = [1..=2, 1..=1, 1..=2];
    shape[target as usize] = length..=length;
    let (lines, count) = (text(dice, &shape, LETTERS), dice.within(1..=3));
    let mut scenario = with_operations(dice, lines, &[target], count);
    scenario.operations.push(Operation::perm(target, [[1, length]]));
    vec![scenario]
}

fn long_lists(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let (lines, count) = (text_for(dice, target, 5..=9), dice.within(10..=70));
    match dice.below(3) {
        0 => one(lines, vec![any_pairs(dice, target, 9, count)]),
        1 => vec![with_operations(dice, lines, &[target], count)],
        _ => (0..10 + count / 8).map(|_| ordinary(dice, target)).collect(),
    }
}

fn wide_integers(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    // Just past a power of two, so that a wrapped index names an item that exists.
    let power = dice.pick(&[31, 32, 53, 63, 64, 120]);
    let magnitude = (1i128 << power) + dice.within(1..=3) as i128;
    let integer = |value: i128| match i64::try_from(value) {
        Ok(small) => Integer::Small(small),
        Err(_) => Integer::Huge(value.to_string().into()),
    };
    let operations = [
        Action::Shift(integer(magnitude * dice.pick(&[1, -1]))),
        Action::Perm(vec![[4.into(), integer(magnitude)], [1.into(), 2.into()]]),
    ];
    one(text_for(dice, target, 5..=7), operations.map(|action| Operation { target, action }).into())
}

fn tiny_mix(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let (lines, count) = (text(dice, &[1..=3, 0..=3, 1..=3], LETTERS), dice.within(2..=3));
    vec![with_operations(dice, lines, &[target, target, Lines, Words, Characters], count)]
}

fn mix(dice: &mut Dice, target: Target) -> Vec<Scenario> {
    let alphabet = dice.pick(&[LETTERS, LETTERS, LETTERS, PRINTABLE, b"aAb", b"0123456789,-"]);
    let targets = if dice.one_in(3) { &[target][..] } else { &Target::ALL };
    let (has_empty_lines, has_extremes) = (dice.one_in(4), dice.one_in(16));
    let scenario = |dice: &mut Dice| {
        let mut shape = [(); 3].map(|()| 1..=dice.pick(&[1, 3, 5, 7, 12]));
        if has_empty_lines {
            shape[Words as usize] = 0..=4;
        }
        let most = dice.pick(&[2, 4, 9]);
        let (lines, count) = (text(dice, &shape, alphabet), dice.within(1..=most));
        let mut scenario = with_operations(dice, lines, targets, count);
        if has_extremes {
            let extreme = Operation::shift(dice.pick(targets), dice.pick(EXTREMES));
            scenario.operations.insert(dice.within(0..=count), extreme);
        }
        scenario
    };
    (0..dice.pick(&[1, 1, 1, 1, 2, 4])).map(|_| scenario(dice)).collect()
}
