use super::infer::{self, Breadth};
use super::*;
use crate::assignment::dice::Dice;
use crate::assignment::shrink::{Shrinker, Trial};

fn read(source: &str) -> Result<Description, Mistake> {
    Description::new(&Vec::from_iter(source.parse::<toml::Table>().unwrap()))
}

const LIST: &str = r#"start = "{n}\n{n words x}\n"
    n = "1..1000"
    x = "-1000000000..1000000000""#;

const SHAPES: &[&str] = &[
    LIST,
    r#"start = "{n} {m}\n{n lines row}\n{q}\n{q lines query}\n"
       row = "{m times cell}"
       cell = [".", "*"]
       query = "{a} {b}"
       n = "1..20"
       m = "1..20"
       q = "0..5"
       a = "0..n-1"
       b = "a..2*a""#,
    r#"start = "{1..200 lines command}\n"
       command = { push = "push {x}", pop = "pop", name = "name({word},{0..3 times digit})" }
       x = "-10.00..10.00"
       digit = "0..9"
       word = "/[a-z]{1,8}/""#,
    r#"start = "{t}\n{t lines case}"
       case = "{n} {n words distinct sorted x}\n{n-1 words 1..5}\n{k}\n{k lines x}"
       t = "1..1e3"
       n = "1..9"
       k = "0..2"
       x = "1..9""#,
    r#"start = "{sum}"
       sum = ["{x}", "({sum}+{sum})", "{{{sum}}}"]
       x = "0..18446744073709551615""#,
];

fn numbers(input: &str) -> Vec<i128> {
    input.split_whitespace().skip(1).map(|word| word.parse().unwrap()).collect()
}

fn shrunk(input: String, pass: impl Fn(&mut Shrinker), fails: impl Fn(&str) -> bool) -> String {
    let mut runs = 0;
    let mut test = |candidate: &str| {
        runs += 1 + (candidate.len() / 2000).min(19);
        match fails(candidate) {
            _ if runs > 1800 => Trial::OutOfBudget,
            true => Trial::Fails,
            false => Trial::Rejected,
        }
    };
    let mut shrinker = Shrinker::new(input, &mut test);
    shrinker.settle(pass);
    shrinker.best().into()
}

#[test]
fn what_is_generated_or_mutated_parses_and_shrinks_to_the_plainest_input() {
    for source in SHAPES {
        let description = read(source).unwrap();
        let mut mutated = 0;
        for number in 100..220 {
            let input = description.generate(1, number).unwrap();
            assert_eq!(description.generate(1, number).as_ref(), Some(&input));
            assert!(description.fits(&input) && !input.contains(" \n"), "{input:?}");
            mutated += usize::from(description.mutate(&input, Dice::new(1, number)).is_some());
            if number % 12 == 0 {
                let least = shrunk(input, |it| description.shrink(it), |it| description.fits(it));
                assert!(least.len() <= description.plainest().len() + 8, "{least:?}");
            }
        }
        assert!(mutated > 40, "{mutated} for {source}");
    }
}

#[test]
fn faults_in_a_list_are_met_and_shrunk_to_the_fewest_items() {
    let description = read(LIST).unwrap();
    let inputs = Vec::from_iter((0..600).filter_map(|number| description.generate(0, number)));
    let greatest = |all: &[i128]| all.iter().copied().max().unwrap();
    type Fails<'a> = &'a dyn Fn(&[i128]) -> bool;
    let faults: [(Fails, usize); 6] = [
        (&|all| all.iter().sum::<i128>() > i32::MAX.into(), 3),
        (&|all| all.iter().filter(|&&it| it == greatest(all) && it > 1000).count() > 1, 2),
        (&|all| all.len() == 1000 && all[999] > greatest(&all[..999]), 1000),
        (&|all| all.len() > 100, 101),
        (&|all| greatest(all) < 0, 1),
        (&|all| all.windows(2).any(|pair| pair[0] == pair[1] + 1 && pair[1] > 500_000), 2),
    ];
    for (fails, fewest) in faults {
        let fails = |input: &str| description.fits(input) && fails(&numbers(input));
        let first = inputs
            .iter()
            .filter(|it| fails(it))
            .min_by_key(|it| it.len())
            .expect("some case fails");
        assert_eq!(
            numbers(&shrunk(first.clone(), |it| description.shrink(it), fails)).len(),
            fewest
        );
    }
}

#[test]
fn an_input_as_people_type_it_fits_and_a_wrong_one_is_told_why() {
    let description = read(LIST).unwrap();
    for typed in ["2\n1 2\n", " 2 \n\n1   +2  \n\n", "2 1\n2"] {
        assert_eq!(description.validate(typed), Ok(()), "{typed:?}");
    }
    for (wrong, cause) in [
        ("0\n\n", "line 1: the description asks for `n` from 1 to 1000, but it has `0`"),
        ("2\n1\n", "`x` from -1000000000 to 1000000000, but the input ends"),
        ("1\n1 2\n", "line 2: the description asks for the end of the input, but it has `2`"),
    ] {
        let told = description.validate(wrong).unwrap_err();
        assert!(told.contains(cause), "{told}");
    }
}

#[test]
fn a_mistake_or_an_impossible_description_names_its_entry_and_the_cause() {
    for (source, entry, cause) in [
        ("start = '{nn}'\nnn1 = '1..2'", "start", "did you mean `nn1`?"),
        ("start = '{2 word x}'\nx = '1..2'", "start", "did you mean `words`?"),
        ("start = '{x'", "start", "has no partner"),
        ("start = '{x}'\nx = '5..1'", "x", "5 is more than 1"),
        ("start = '{x}'\nx = '1...9'", "x", "is no range"),
        ("start = '{x}'\nx = 'a..z'", "x", "/[a-z]/"),
        ("start = '{x}'\nx = '/[a-/'", "x", "unclosed character class"),
        ("start = '{x}'\nx = '0..1e30'", "x", "64 bits"),
        ("start = '{x words x}'\nx = '/a/'", "start", "`x` is no integer"),
        ("start = '{100 times distinct d}'\nd = '0..9'", "start", "only 10"),
        ("start = '{x}'\nx = '({x})'", "x", "never ends"),
        ("start = '{1e9 words x}'\nx = '0..9'", "start", "limit is 4 MiB"),
        ("x = '0..9'", "", "no entry `start`"),
    ] {
        let mistake = read(source).unwrap_err();
        assert!(mistake.entry == entry && mistake.cause.contains(cause), "{source}: {mistake:?}");
    }
}

#[test]
fn broken_lines_are_generated_and_shrunk_where_they_are_inputs_too() {
    let description = Description { is_malformed: true, ..read(SHAPES[2]).unwrap() };
    let inputs = (100..300).filter_map(|number| description.generate(0, number));
    let broken = Vec::from_iter(inputs.filter(|input| !description.fits(input)));
    assert!((15..80).contains(&broken.len()), "{}", broken.len());
    let least = shrunk(
        "pop\npush 1.00\npop x\npop\n".into(),
        |it| description.shrink(it),
        |it| it.contains("pop "),
    );
    assert_eq!(least, "pop \n");
}

#[test]
fn counts_lists_grids_sentinels_and_commands_are_inferred() {
    for (samples, start) in [
        (&["3\n5 1 7\n", "2\n9 -4"][..], "{n}\n{n words x}\n"),
        (&["1 5 7 2\n", "8 6 4 2\n"], "{a} {b} {c} {d}\n"),
        (&["2 3\n1 0 1\n0 0 1\n", "3 1\n7\n8\n9\n"], "{n} {m}\n{n lines row}\n"),
        (&["4 8 15 0\n", "16 0\n", "23 42 7 7 7 0\n"], "{length words x} 0\n"),
        (&["5\nabcde\n", "3\nxyz\n"], "{n}\n{n times letter}\n"),
        (&["2\n3\n1 2 3\n1\n5\n", "1\n2\n4 4\n"], "{n}\n{n lines group}\n"),
        (&["push 1\npush 5\npop\n", "pop\npush 2\n"], "{length lines command}\n"),
        (&["Add(a,b)\nAdd(b,c)\nPrint()\n", "Print()\nAdd(c,d)\n"], "{length lines command}\n"),
    ] {
        let guesses = infer::guess(samples, &[], &|_| Breadth::Wide);
        assert_eq!(guesses.entries[0].value.as_str(), Some(start), "{guesses:#?}");
        let description = infer::describe(&guesses).unwrap();
        assert!(samples.iter().all(|sample| description.fits(sample)), "{guesses:#?}");
    }
}

#[test]
fn numbers_within_items_sort_by_value_and_drawn_lengths_hold_when_shrunk() {
    let parse = |text: &str| {
        Description::new(&Vec::from_iter(text.parse::<toml::Table>().unwrap())).unwrap()
    };
    let posts = parse(
        "start = '{2..6 words sorted post} {2 words descending x}'\npost = '{x}km'\nx = '0..120'",
    );
    assert!(
        posts.fits("2km 10km 30 4") && !posts.fits("10km 2km 30 4") && !posts.fits("2km 10km 4 30")
    );
    let twins = parse("start = '{let n}{n times c} {n+1 times c}'\nn = '1..9'\nc = '/[a-z]/'");
    assert!(twins.fits("ab xyz") && !twins.fits("ab xy"));
    assert_eq!(shrunk("abc vwxz\n".into(), |it| twins.shrink(it), |it| twins.fits(it)), "a aa\n");
}

#[test]
fn a_matrix_keeps_its_shape_and_a_bound_may_be_the_lesser_of_two() {
    let source = "start = '{n} {k}\\n{n lines symmetric hollow row}'\nn = '1..6'\nk = 'max(n-4,1)..min(n, 3)'\nrow = '{n words 0..9}'";
    let graph = read(&source.replace('\'', "\"")).unwrap();
    for input in (0..60).map(|number| graph.generate(0, number).unwrap()) {
        let all = numbers(&input);
        let (n, k, cells) = (input[..1].parse::<usize>().unwrap(), all[0] as usize, &all[1..]);
        assert!(k >= 1 && k + 4 >= n && k <= n && k <= 3, "{input}");
        assert!((0..n * n).all(|at| cells[at] == cells[at % n * n + at / n]), "{input}");
        assert!((0..n).all(|at| cells[at * n + at] == 0), "{input}");
    }
    let fails = |input: &str| graph.fits(input) && input.contains('7');
    let input = "3 2\n0 4 7\n4 0 1\n7 1 0\n".into();
    assert_eq!(shrunk(input, |it| graph.shrink(it), fails), "2 1\n0 7\n7 0\n");
}

#[test]
fn commands_build_on_the_names_of_earlier_ones() {
    let folders = read(
        r#"start = "{1..99 lines command}"
           command = ["mkdir {name}/{name}", "rm {name}", "ls"]
           name = ["home", "/[!-~]{1,9}/"]"#,
    )
    .unwrap();
    let (mut deepest, mut widest, mut has_own_sign) = (0, 0, false);
    for input in (0..300).filter_map(|number| folders.generate(0, number)) {
        let mut made = vec![("home", 0, 0)];
        let commands = input.lines().filter_map(|it| it.strip_prefix("mkdir ")?.split_once('/'));
        for (parent, name) in commands.filter(|_| input.ends_with("\nls\n")) {
            let Some(parent) = made.iter_mut().rfind(|it| it.0 == parent) else { continue };
            parent.2 += 1;
            (deepest, widest) = (deepest.max(parent.1 + 1), widest.max(parent.2));
            let depth = parent.1 + 1;
            made.push((name, depth, 0));
            has_own_sign |= name.contains("//");
        }
    }
    assert!(deepest > 50 && widest > 5 && has_own_sign, "{deepest} {widest} {has_own_sign}");
}

#[test]
fn a_guess_keeps_what_holds_in_every_sample() {
    // The samples, then what has to fit too, and what must not. A bar ends each input.
    for (samples, fitting, unfitting) in [
        ("4 x 7|12 x 3 x 5|2 x 30 x 6 x 9", "5 x 5 x 5", "7 7|4 x|4 x x 7"),
        ("red and tan|sky and fig and elm|oak and yew", "abc and cde", "red tan fig"),
        ("3 + 4|1 * 2 - 9|8 - 1 + 2 * 3", "2 * 2 + 1", "3 4|+ 3|1 / 2"),
        ("[1, 5, 2]|[7]|[]|[3, 9]", "[2, 2]|[]", "[1 5]|[1, 5|1, 5"),
        ("3\n4,1,9|2\n7,2|4\n5,5,1,3", "2\n1,1", "3\n1,1|2\n1 1"),
        ("1,4,9|2,3,5,8|5,6,7", "3,3,8", "4,1,9|1,9,4"),
        ("(1+2)*3|4*(5-(6+7))|(8)-1", "(1*2)+(3-4)", "(1+2|1+|()"),
        ("(())|()()|(()())()((()))()", "()(())", ")(|(()"),
        ("09:30|23:05|12:59", "10:07", "9:30|24:00|12:60"),
        ("cat cut|stone store|a b|go to", "abc xyz", "ab xyz"),
        ("2\n..#\n#..|3\n.#\n##\n..|1\n#..#", "2\n.#\n#.", "2\n.#\n#.."),
        ("2 3\n..#\n#..|3 2\n.#\n##\n..", "2 2\n.#\n#.", "2 3\n.#\n#."),
        ("1 2 3\n4 0 6|7 1\n2 9|5 3 8 1\n2 2 6 4", "3 1\n1 3", "3 1 2\n1 3"),
        ("4\n9 7 7 2|3\n8 5 1|4\n6 6 3 0", "3\n5 5 4", "3\n1 5 4"),
        ("dune|the long goodbye|a room with a view", "a b c", "goodbye goodbye goodbye"),
        ("3\nabc|2\nxy|4\nabcd|3\nzzz|2\nab|5\nvwxyz|abc", "2\nzz", "2\nzzz|2|zz"),
        (
            "5\n1 7\n9 7\n4 2\n2 7\n3 5|5\n5 2\n3 2\n4 8\n1 8\n2 3|5\n2 7\n1 1\n4 1\n7 2\n5 6",
            "5\n1 1\n2 1\n3 1\n4 1\n5 1",
            "5\n1 1\n1 2\n3 1\n4 1\n5 1",
        ),
        ("-2 5|7 3|1 4", "3 -2", "3"),
        ("0 4|-1 5|-1 1|2 2|3 3|1 3|0 1", "-3 1|2 7", "-3 0|-3 -1|4 3"),
        ("1.5 2.7|0.0 5.0|3.0 2.0|-1.0 5.0|4.0 0.5|0.0 3.0", "-2.0 0.5", "2.0 -0.5|2.0 0.0"),
        (
            "push 1\npush 5\npop\nquit|push 3\npop\npush 2\npop\npush 2\nquit",
            "pop\npush 4\npop\nquit",
            "pop\npush 4\npop|pop\nquit\npop\nquit",
        ),
        (
            "2\n7 hi\n3 hey\n2 ho\n4 yo\n-1|1\n5 good\n4 gud\n6 mrn\n-1|2\n3 a\n1 b\n2 cd\n-1",
            "1\n2 ab\n3 cd\n4 e\n-1",
            "1\n2 ab\n3 cd\n4 e|2 ab\n1\n3 cd\n4 e\n-1",
        ),
        (
            "3\n0 1 0\n1 0 1\n0 1 0|4\n0 1 1 1\n1 0 0 1\n1 0 0 0\n1 1 0 0|1\n0",
            "2\n0 1\n1 0",
            "2\n0 1\n0 0|2\n1 1\n1 0",
        ),
        ("4 3\n1 2\n2 4\n3 1|5 2\n5 1\n2 3|3 2\n1 3\n2 1", "3 2\n3 2\n1 1", "3 2\n4 2\n1 1"),
    ] {
        let guesses = infer::guess(&Vec::from_iter(samples.split('|')), &[], &|_| Breadth::Wide);
        let description = infer::describe(&guesses).unwrap_or_else(|| panic!("{guesses:#?}"));
        for input in samples.split('|').chain(fitting.split('|')) {
            assert!(description.fits(input), "{input:?} {guesses:#?}");
        }
        for input in unfitting.split('|') {
            assert!(!description.fits(input), "{input:?} {guesses:#?}");
        }
        let drawn = (0..40).filter_map(|number| description.generate(0, number));
        assert!(std::collections::HashSet::<String>::from_iter(drawn).len() > 8, "{guesses:#?}");
    }
}

#[test]
fn without_a_description_counts_still_follow_what_they_count() {
    for (input, least) in
        [("4\n7 -30 9 12\n", "1\n-1\n"), ("3\n7\n-30\n9\n", "1\n-1\n"), ("3 7 -30 9\n", "1 -1\n")]
    {
        let fails = |input: &str| {
            let numbers: Vec<i64> =
                input.split_whitespace().filter_map(|it| it.parse().ok()).collect();
            numbers.first() == Some(&(numbers.len() as i64 - 1)) && numbers.iter().any(|&it| it < 0)
        };
        assert_eq!(shrunk(input.into(), infer::shrink, fails), least);
    }
}
