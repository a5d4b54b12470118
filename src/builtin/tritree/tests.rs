use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use super::*;
use crate::assignment::LARGE_INPUT;
use crate::assignment::dice::Dice;

fn with(settings: &[&str]) -> Tritree {
    let settings: Vec<String> = settings.iter().map(|setting| setting.to_string()).collect();
    Tritree { readings: Readings::choose(rules::READINGS, &settings).unwrap() }
}

fn literally(tritree: &Tritree, input: &str, mistakes: &[usize]) -> String {
    tritree.predict(input, mistakes, &Layout::standard(tritree.slots()))
}

/// Lines are separated by ` / `. Both interpreters must give the answer.
#[track_caller]
fn expect(settings: &[&str], input: &str, output: &str) {
    let lines = |text: &str| text.replace(" / ", "\n") + "\n";
    let (tritree, input) = (with(settings), lines(input));
    let output = if output.is_empty() { String::new() } else { lines(output) };
    assert_eq!(
        String::from_utf8(tritree.solve(input.as_bytes()).unwrap().output).unwrap(),
        output,
        "{input}"
    );
    assert_eq!(literally(&tritree, &input, &[]), output, "{input}");
}

fn inputs(tritree: &Tritree, seed: u64) -> Vec<String> {
    let drafts = tritree.generate(seed, tritree.fixed_cases()).unwrap();
    drafts.into_iter().map(|draft| String::from_utf8(draft.input).unwrap()).collect()
}

#[test]
fn settled_lines_mean_what_we_say() {
    for (lines, below_root) in [
        ("AddL(root,x,,) / AddL(x,,,y)", "x,, / y"),
        ("AddL(root,x) / AddL(x,y,,z) / AddM(x,y,)", "x / y,,z ; y,"),
        ("AddL(root,$,) / AddL(,,y)", ", / y"),
        ("AddL(root,k) / AddL(k,y) / Exchange(k,x,y) / DelL(x,y)", "x,y"),
        ("AddL(root,$,) / AddL(,,y) / DelL(,)", ","),
        ("AddL(root,y)) / AddM(root,(y)", "y) ; (y"),
        ("AddL(root,x) / AddL(x,z) / AddL(root,$y)", "y / z"),
        ("AddL(root,$y)", "y"),
        ("AddL(root,$$y) / AddM(root,$,y)", "$y ; ,y"),
        ("AddL(root,x) / AddM(root,$$x) / AddL($x,y) / DelL(root)", "$x / y"),
        ("AddL(root,x) / AddR(root,x) / Exchange(x,y)", "y ; y"),
        ("AddL(root,x) / AddR(root,x) / Exchange(x,$y)", "xy ; xy"),
        ("AddL(root,x) / Exchange(x,$$y)", "x$y"),
        ("AddL(root,x) / Exchange(x,x)", "x"),
        ("AddL(root,x) / AddR(root,x) / AddL(x,y) / DelR(root)", "x"),
        ("AddL(root,x) / AddL(x,y) / AddR(root,x) / AddL(x,z) / DelL(x)", "x ; x / z"),
        ("AddR(root,x) / AddL(root,k) / AddL(k,x) / AddL(x,y)", "k ; x / x / y"),
    ] {
        expect(&[], &format!("{lines} / Print()"), &format!("root / {below_root}"));
    }
    expect(&[], "Exchange(root,a) / AddL(a,a) / AddL(root,a) / Print()", "a / a");
    expect(
        &[],
        "AddR(root,x) / AddL(x,y) / AddL(root,x) / AddL(x,z)",
        "Add operation not possible.",
    );
}

#[test]
fn invalid_lines_end_the_run_and_keep_earlier_output() {
    for line in [
        "AddL(,y)",
        "AddL(,y,z)",
        "AddL(x,)",
        "AddL(x,,)",
        "AddL(x)",
        "DelL()",
        "AddL(x,y)z",
        "Print(x)",
        "print()",
        "AddX(x,y)",
        "AddL(x, y)",
    ] {
        expect(
            &["outer-blanks=trim"],
            &format!("Print() / {line} / Print()"),
            "root / Input error.",
        );
    }
}

#[test]
fn each_reading_decides_its_line() {
    const ERROR: &str = "Input error.";
    for (line, name, outputs) in [
        ("", "empty-line", &[ERROR, "root"][..]),
        (" AddL(root,a) ", "outer-blanks", &[ERROR, "root / a"]),
        ("AddL(root,$)", "lone-dollar-add", &[ERROR, "root", "root / "]),
        ("Exchange(root,$)", "lone-dollar-exchange", &["root", ERROR]),
        ("AddL(root,é)", "non-ascii", &["root / é", ERROR]),
        ("AddL(root,a\tb)", "control-chars", &[ERROR, "root / a\tb"]),
    ] {
        let input = format!("{line}\nPrint()");
        let values = rules::READINGS.iter().find(|reading| reading.name == name).unwrap().values;
        assert_eq!(values.len(), outputs.len());
        expect(&[], &input, outputs[0]);
        for (value, output) in values.iter().zip(outputs) {
            expect(&[&format!("{name}={value}")], &input, output);
        }
        assert_eq!(with(&[]).solve(input.as_bytes()).unwrap().depends_on, [name]);
    }
}

#[test]
fn an_input_error_is_pointed_at() {
    let remark = with(&[]).solve(b"Print()\nDelL(a) \n").unwrap().remark.unwrap();
    let cause =
        "line 2, column 8: a line may not start or end with a blank (reading outer-blanks=error)";
    assert_eq!(remark, format!("{cause}\n  DelL(a) \n         ^"));
}

#[test]
fn reference_and_model_agree_on_random_scripts_under_random_readings() {
    for case in 0..3000 {
        let mut dice = Dice::new(1, case);
        let chosen = rules::READINGS.iter().map(|r| format!("{}={}", r.name, dice.pick(r.values)));
        let tritree = Tritree {
            readings: Readings::choose(rules::READINGS, &chosen.collect::<Vec<_>>()).unwrap(),
        };
        let mut input = String::new();
        for _ in 0..dice.below(120) {
            let (a, b) = (
                dice.pick(&["root", "a", "a", "b", "ab"]),
                dice.pick(&["a", "a", "b", "$a", "$b", "root"]),
            );
            let side = dice.pick(&syntax::SIDES);
            input += &match dice.below(200) {
                0 => (0..dice.below(5))
                    .map(|_| dice.pick(&["AddL(", ")", ",", "$", " ", "é", "\t"]))
                    .collect(),
                1..4 => format!(
                    "Add{side}({a},{}){}",
                    dice.pick(&["$", ",a", "é", "\t", "a"]),
                    dice.pick(&["", " "])
                ),
                4..20 => format!("Del{side}({a})"),
                20..40 => format!("Exchange({a},{b})"),
                40..60 => "Print()".into(),
                _ => format!("Add{side}({a},{b})"),
            };
            input.push('\n');
        }
        assert_eq!(
            tritree.solve(input.as_bytes()).unwrap().output,
            literally(&tritree, &input, &[]).as_bytes(),
            "{input}"
        );
    }
}

#[test]
fn generated_cases_are_fair_and_exercise_every_rule() {
    let tritree = with(&[]);
    let mut shown = BTreeSet::new();
    let mut most = std::collections::HashMap::new();
    let mut inputs = inputs(&tritree, 5);
    assert_eq!(inputs.extract_if(.., |input| input.is_empty()).count(), 1);
    for input in &inputs {
        let answer = tritree.solve(input.as_bytes()).unwrap();
        assert!(input.is_ascii() && input.ends_with('\n') && !answer.output.is_empty(), "{input}");
        assert_eq!(tritree.readings.first_open(&answer.depends_on), None, "{input}");
        assert_eq!(answer.output, literally(&tritree, input, &[]).as_bytes(), "{input}");
        let trace = tritree.trace(input).unwrap();
        let size = |unit| trace.sizes.iter().find(|size| size.unit == unit).unwrap().amount;
        assert!(size("nodes") * input.lines().count() < 1_500_000);
        for size in &trace.sizes {
            let most = most.entry(size.unit).or_insert(0);
            *most = size.amount.max(*most);
        }
        shown.extend(trace.shown);
    }
    assert_eq!(shown, rules::RULES.iter().map(|rule| rule.name).collect());
    for (unit, bound) in [
        ("levels", 250),
        ("lines", 2500),
        ("characters in a payload", 1000),
        ("bytes of output", 1 << 20),
    ] {
        assert!((bound * 9 / 10..=bound).contains(&most[unit]), "{} {unit}", most[unit]);
    }
    for (unit, usual_buffer) in [
        ("matching nodes", 1024),
        ("nodes deleted at once", 1024),
        ("nodes on a level", 800),
        ("lines of output", 1 << 16),
        ("characters in a line of output", 1 << 19),
    ] {
        assert!(most[unit] > usual_buffer, "{} {unit}", most[unit]);
    }
    assert!(inputs.iter().filter(|input| input.len() >= LARGE_INPUT).count() <= 18);
}

#[test]
fn opened_readings_leave_the_cases() {
    let tritree = with(&["empty-line=open", "outer-blanks=open", "non-ascii=accept"]);
    let inputs = inputs(&tritree, 0);
    let touched: BTreeSet<_> = inputs
        .iter()
        .flat_map(|input| tritree.solve(input.as_bytes()).unwrap().depends_on)
        .collect();
    assert_eq!(touched, BTreeSet::from(["non-ascii"]));
}

#[test]
fn a_seed_gives_the_same_cases_everywhere() {
    let hash = Sha256::digest(inputs(&with(&[]), 0)[..2949].concat());
    assert_eq!(hash[..4], [224, 139, 120, 254]);
}

#[test]
fn the_default_cases_catch_every_catalogued_mistake() {
    let tritree = with(&[]);
    let mut inputs = inputs(&tritree, 9);
    inputs.sort_by_key(String::len);
    let mistakes = tritree.mistakes();
    assert!(mistakes.len() >= 60);
    for (index, mistake) in mistakes.iter().enumerate() {
        assert!(rules::RULES.iter().any(|rule| rule.name == mistake.rule), "{}", mistake.name);
        let differs = |input: &String| {
            literally(&tritree, input, &[index]).as_bytes()
                != tritree.solve(input.as_bytes()).unwrap().output
        };
        assert!(inputs.iter().any(differs), "{}", mistake.name);
    }
}
