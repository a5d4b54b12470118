//! Random scripts. Each has its own mix of commands and its own pool of payloads.

use super::super::model::tree::ROOT;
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

/// Many commands on a small tree with very few names, one of them made of two others. Nearly every
/// line then meets what the lines before it left behind.
pub fn dense(script: &mut Script, number: usize) {
    let (stem, suffix) = (script.fresh(), script.fresh());
    let mut names = vec![format!("{stem}{suffix}"), stem, suffix.clone()];
    names.extend(number.is_multiple_of(2).then(|| script.fresh()));
    let (prints, odd_one) = (script.dice.pick(&[3, 5, 12]), script.dice.pick(&[0, 0, 0, 1, 2, 3]));
    match odd_one {
        1 => names.push("root".into()),
        2 => names.push(odd_payload(script)),
        3 => names.push(format!("${suffix}")),
        _ => {}
    }
    let mut recent = [(0, String::from("root")), (1, String::from("root"))];
    while script.bytes() < LARGE_INPUT - 200 {
        let (side, a) = match script.dice.below(8) {
            0..3 => script.dice.pick(&recent),
            3 => (script.side(), script.dice.pick(&recent).1),
            4 => (script.side(), script.name(ROOT)),
            _ => (script.side(), script.dice.pick(&names)),
        };
        let (b, is_root) = (script.dice.pick(&names), a == script.name(ROOT));
        match script.dice.below(16) {
            0..6 => _ = script.add(side, &a, &b),
            6..10 => _ = script.add(side, &a, &format!("${b}")),
            10..13 => script.del(side, &a),
            // Renaming the root too often would leave nothing for the other names to find.
            _ if is_root && !script.dice.one_in(6) => continue,
            13 | 14 if a != b => script.exchange(&a, &b),
            _ if a.len() < 3 => script.exchange(&a, &format!("${suffix}")),
            _ => continue,
        }
        script.print_one_in(prints);
        recent = [(side, a), recent[0].clone()];
    }
    script.print();
}
