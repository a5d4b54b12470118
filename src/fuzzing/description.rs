//! A description never panics; what it generates parses, and what it shrinks stays legal.

use crate::assignment::dice::Dice;
use crate::assignment::shrink::{Shrinker, Trial};
use crate::custom::definition::Definition;

const MOST_BYTES: usize = 2000;
const MOST_RUNS: usize = 60;

/// Takes an assignment file, then a NUL and an input to parse.
pub fn description(data: &[u8]) {
    let mut parts = data.splitn(2, |&byte| byte == 0);
    let (file, input) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let Some(description) = Definition::parse(file).ok().and_then(|it| it.description) else {
        return;
    };
    description.features(&String::from_utf8_lossy(input));
    if description.plainest().len() > MOST_BYTES {
        return;
    }
    let seed = data.len() as u64;
    let Some(generated) = description.generate(seed, 1000).filter(|it| it.len() <= MOST_BYTES)
    else {
        return;
    };
    let mutated = description.mutate(&generated, Dice::new(seed, 0));
    for input in mutated.iter().chain([&generated]) {
        assert_eq!(description.validate(input), Ok(()), "{input:?}");
    }
    let mut runs = 0;
    let mut test = |candidate: &str| {
        runs += 1;
        match description.validate(candidate) {
            _ if runs > MOST_RUNS => Trial::OutOfBudget,
            Ok(()) if runs % 3 > 0 => Trial::Fails,
            _ => Trial::Rejected,
        }
    };
    let mut shrinker = Shrinker::new(generated.clone(), &mut test);
    shrinker.settle(|shrinker| description.shrink(shrinker));
    assert!(shrinker.best().lines().count() <= generated.lines().count(), "{generated:?}");
    assert!(description.features(shrinker.best()).is_some(), "{:?}", shrinker.best());
}

/// Takes samples with a NUL between them. A description that is guessed from them must be one.
pub fn samples(data: &[u8]) {
    use crate::description::infer::{Breadth, describe, guess};

    let text = String::from_utf8_lossy(&data[..data.len().min(200)]);
    let guesses = guess(&Vec::from_iter(text.split('\0')), &[], &|_| Breadth::Wide);
    assert_eq!(guesses.entries[0].name, "start");
    describe(&guesses).inspect(|description| drop(description.plainest()));
}
