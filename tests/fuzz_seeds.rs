//! Runs each fuzz target on its committed seeds, on damaged copies of them, and on random bytes.

use std::fs;
use std::panic::catch_unwind;
use std::path::Path;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const RANDOM_ROUNDS: usize = 40;
const LONGEST_RANDOM: usize = 150;

fn exercise(name: &str, target: fn(&[u8])) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds").join(name);
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|seed| seed.unwrap().path()).collect();
    paths.sort();
    let seeds: Vec<_> = paths.iter().map(|path| fs::read(path).unwrap()).collect();
    let holds = |input: &[u8]| catch_unwind(|| target(input)).is_ok();
    for (path, seed) in paths.iter().zip(&seeds) {
        assert!(holds(seed), "{name} fails on {}", path.display());
    }

    let mut generator = ChaCha8Rng::seed_from_u64(0);
    let mut below = |bound: usize| generator.next_u32() as usize % bound;
    for _ in 0..RANDOM_ROUNDS {
        let mut damaged = seeds[below(seeds.len())].clone();
        damaged.insert(below(damaged.len() + 1), below(256) as u8);
        let random = (0..below(LONGEST_RANDOM)).map(|_| below(256) as u8).collect();
        for input in [damaged, random] {
            assert!(holds(&input), "{name} fails on b\"{}\"", input.escape_ascii());
        }
    }
}

macro_rules! targets {
    ($($name:ident,)*) => {$(
        #[test]
        fn $name() {
            exercise(stringify!($name), tritree_check::fuzzing::$name);
        }
    )*};
}

targets! {
    tritree_bytes,
    tritree_model,
    plates_bytes,
    plates_model,
    nary_bytes,
    nary_model,
    shrinker,
    reports,
    parsers,
    description,
    calls,
}
