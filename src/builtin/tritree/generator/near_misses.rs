//! Lines that are nearly a command. The first one ends a run, so each needs a case of its own.

use super::super::model::tree::ROOT;
use super::super::syntax;
use super::script::Script;

// `N` is the command's name, `n` the same in lower case, `U` in upper case, and `@` a payload.
#[rustfmt::skip]
const ANY_COMMAND: &[&str] = &[
    "n(#)", "U(#)", "Nx(#)", "xN(#)", "N", "N(#", "N#)", "N[#)", "N(#]", "N(#)z", "N(#);", "N (#)", " N(#)", "N(#) ",
    "N(#) z", "N(#z", "N( #)", "N(# )", "NN(#)", "(N(#))",
];
#[rustfmt::skip]
const TWO_ARGUMENTS: &[&str] = &[
    "N()", "N(@)", "N(@,)", "N(,@)", "N(,)", "N(@,,)", "N(@,,,)", "N(,,)", "N(,@,y)", "N(,@,,y)", "N(,$y)", "N(@;y)",
    "N(@, y)", "N(@ ,y)", "N(@,y z)", "N(@ z,y)", "N(@, )", "N(@,$ y)", "N(@,y, z)", "N(@),y", "N(@ y)", "N(,,,)",
];
const ONE_ARGUMENT: &[&str] = &["N()", "N( )", "N(@ z)", "N(@, z)", "N(", "N)@("];
#[rustfmt::skip]
const WHOLE_LINES: &[&str] = &[
    "", "", "", " ", "  ", "x", "()", "(", ")", ",", "$", "Add", "Del", "(@,y)", "Add(@,y)", "Del(@)", "AddX(@,y)", "DelX(@)",
    "Addl(@,y)", "Delm(@)", "addR(@,y)", "delL(@)", "AddLM(@,y)", "DelMR(@)", "Add L(@,y)", "Add|(@,y)", "Del,(@)", "ExchangeL(@,y)",
    "Exchang(@,y)", "Ex(@,y)", "Delete(@)", "Prin()", "PrintL()", "Print(@)", "Print(,)", "Print(@,y)", "Print($)", "Print())", "Print(()",
    "Print(())", "Print()()", "Print()Print()", "Print() Print()", "AddL(@,y) Print()", "Print)(", "# note", "// note", "exit", "AddL()@,y",
];

const NAMES: [&str; 8] = ["AddL", "AddM", "AddR", "Exchange", "DelL", "DelM", "DelR", "Print"];

const FORMS: usize =
    8 * ANY_COMMAND.len() + 4 * TWO_ARGUMENTS.len() + 3 * ONE_ARGUMENT.len() + WHOLE_LINES.len();
/// Each form with a payload that is in the tree, and with one that is not.
pub const CASES: usize = 2 * FORMS;

fn form(index: usize) -> String {
    let filled = |names: &'static [&'static str], forms: &'static [&'static str]| {
        names.iter().flat_map(move |name| forms.iter().map(move |form| (*name, *form)))
    };
    let mut all = filled(&NAMES, ANY_COMMAND)
        .chain(filled(&NAMES[..4], TWO_ARGUMENTS))
        .chain(filled(&NAMES[4..7], ONE_ARGUMENT));
    match all.nth(index) {
        Some((name, form)) => fill(name, form),
        None => WHOLE_LINES[FORMS - 1 - index].into(),
    }
}

fn fill(name: &str, form: &str) -> String {
    let inside = match name {
        "Print" => "",
        _ if name.starts_with("Del") => "@",
        _ => "@,y",
    };
    let piece = |c| match c {
        'N' => name.into(),
        'n' => name.to_lowercase(),
        'U' => name.to_uppercase(),
        '#' => inside.into(),
        _ => String::from(c),
    };
    form.chars().map(piece).collect()
}

pub fn listed(script: &mut Script, number: usize) {
    let form = form(number / 2);
    if number.is_multiple_of(2) {
        return amid_commands(script, &form);
    }
    // Here the line is often the first, and often the last.
    script.print_one_in(3);
    write(script, &form.replace('@', "q"));
    script.print_one_in(3);
}

/// A whole command, and then more that ends as a command does.
const CLOSED_AGAIN: [&str; 4] = ["N(#) )", "N(#) z)", "N(#) (z)", "N(#) N(#)"];
pub const CLOSED_AGAIN_CASES: usize = NAMES.len() * CLOSED_AGAIN.len();

pub fn closed_again(script: &mut Script, number: usize) {
    amid_commands(script, &fill(NAMES[number % NAMES.len()], CLOSED_AGAIN[number / NAMES.len()]));
}

pub const CROWDED_CASES: usize = 4 * TWO_ARGUMENTS.len() + 3 * ONE_ARGUMENT.len();

/// Bad arguments where every place is taken, for programs that look at the tree first.
pub fn crowded(script: &mut Script, number: usize) {
    let node = script.child(ROOT, number % 3);
    (0..3).for_each(|side| _ = script.child(node, side));
    let line = form(NAMES.len() * ANY_COMMAND.len() + number).replace('@', &script.name(node));
    write(script, &line);
    script.print();
}

const SHORT_INSIDES: usize = 4 + 4 * 4 + 4 * 4 * 4;
pub const SHORT_CASES: usize = 2 * SHORT_INSIDES;

/// All that up to three payloads, commas, `$` and blanks can spell between the parentheses.
pub fn short(script: &mut Script, number: usize) {
    let (mut code, mut inside) = (number / 2 + 1, String::new());
    while code > 0 {
        inside.push(['@', ',', '$', ' '][(code - 1) % 4]);
        code = (code - 1) / 4;
    }
    let side = script.side();
    let name = match number % 2 {
        0 => NAMES[3],
        _ if inside.contains(' ') && script.dice.one_in(3) => NAMES[4 + side],
        _ => NAMES[side],
    };
    amid_commands(script, &format!("{name}({inside})"));
}

const BEFORE: [&[&str]; 6] = [
    &[],
    &["AddL(root,a)"],
    &["Print()"],
    &["AddR(root,a)", "AddR(root,b)"],
    &["DelM(root)"],
    &["Exchange(root,a)"],
];
pub const PLACED_CASES: usize = BEFORE.len() * 12;

/// An invalid line after each kind of line, once and twice, as the last and before a Print.
pub fn placed(script: &mut Script, number: usize) {
    BEFORE[number / 12].iter().for_each(|line| script.line(line));
    let line = match number % 3 {
        0 => String::new(),
        1 => script.dice.pick(&[" ", " Print()", "Print() "]).into(),
        _ => form(script.dice.below(FORMS)).replace('@', "root"),
    };
    (0..=number / 3 % 2).for_each(|_| write(script, &line));
    if number % 12 >= 6 {
        script.print();
    }
}

/// A valid command with up to three characters dropped, doubled, replaced or put in.
pub fn mutated(script: &mut Script, number: usize) {
    loop {
        let mut line = fill(NAMES[number % 8], "N(#)");
        for _ in 0..=number / 8 % 3 {
            let (at, any) =
                (script.dice.below(line.len()), char::from(script.dice.within(0x20..=0x7e) as u8));
            let c = script.dice.pick(&[any, any, any, ' ', ',', '(', ')', '$']);
            match script.dice.below(4) {
                0 => _ = line.remove(at),
                1 => line.insert(at, char::from(line.as_bytes()[at])),
                2 => line.replace_range(at..=at, c.encode_utf8(&mut [0; 4])),
                _ => line.insert(at + 1, c),
            }
        }
        if !script.is_valid(&line) {
            return amid_commands(script, &line);
        }
    }
}

/// With output before the line, and commands after it that would show if they were carried out.
fn amid_commands(script: &mut Script, form: &str) {
    script.grow(0, 3);
    if script.dice.one_in(4) {
        script.add(0, "root", "z");
        script.add(0, "root", "z");
    } else {
        script.print();
    }
    let node = script.any_node();
    let line = form.replace('@', &script.name(node));
    write(script, &line);
    for _ in 0..script.dice.below(3) {
        let after = script.dice.pick(&["AddL(root,w)", "AddL(root,w)", "Print()", "w"]);
        script.line(after);
    }
    script.print();
}

fn write(script: &mut Script, line: &str) {
    script.aim = Some(match syntax::parse_bare(line.trim().as_bytes()) {
        _ if line.is_empty() => "syntax.empty-line",
        Err(invalid) if line == line.trim() => invalid.rule,
        Ok(_) if line == line.trim() => "syntax.valid",
        _ => "syntax.outer-blank",
    });
    script.line(line);
}
