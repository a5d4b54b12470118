//! Random scripts. Each has its own mix of commands and its own pool of payloads.

use super::payloads::odd_payload;
use super::script::Script;
use crate::assignment::LARGE_INPUT;

pub fn short(script: &mut Script, _: usize) {
    let steps = script.dice.within(3..=14);
    walk(script, steps);
}

pub fn long(script: &mut Script, _: usize) {
    let steps = script.dice.within(15..=70);
    walk(script, steps);
}

fn walk(script: &mut Script, steps: usize) {
    let odd = script.dice.one_in(4);
    let mut pool: Vec<String> = (0..script.dice.pick(&[1, 2, 2, 3, 5]))
        .map(|_| if odd { odd_payload(script) } else { script.fresh() })
        .collect();
    if script.dice.one_in(3) {
        pool.push("root".into());
    }
    // Odds, in sixteenths, of each departure from a plain Add.
    let [dels, exchanges, dollars] = [(); 3].map(|()| script.dice.pick(&[0, 1, 2, 4]));
    let (fresh_names, prints) = (script.dice.pick(&[2, 6, 10]), script.dice.pick(&[2, 6, 20]));
    let mut last = String::from("root");
    for _ in 0..steps {
        if script.bytes() > LARGE_INPUT * 2 / 3 {
            break;
        }
        let (side, node) = (script.side(), script.any_node());
        let a = match script.dice.below(8) {
            0 => script.dice.pick(&pool),
            1 => last,
            _ => script.name(node),
        };
        let b = if script.dice.below(16) < fresh_names {
            script.fresh()
        } else {
            script.dice.pick(&pool)
        };
        let b = if script.dice.below(16) < dollars { format!("${b}") } else { b };
        match script.dice.below(16) {
            roll if roll < dels => script.del(side, &a),
            roll if roll < dels + exchanges => script.exchange(&a, &b),
            _ => _ = script.add(side, &a, &b),
        }
        script.print_one_in(prints);
        last = a;
    }
    script.reveal();
}
