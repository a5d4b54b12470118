//! Raw bytes into each parser and reference. What parses must print and parse back the same.

use super::setting::Setting;
use crate::assignment::Assignment;
use crate::builtin;
use crate::builtin::nary;
use crate::builtin::plates;
use crate::builtin::tritree;
use crate::text;

pub fn tritree_bytes(data: &[u8]) {
    let Ok(input) = text::normalize(data) else { return };
    let lenient =
        ["empty-line=skip", "outer-blanks=trim", "control-chars=accept"].map(String::from);
    let lenient = builtin::named("tritree", &lenient).expect("these readings exist");
    for assignment in [Setting::default().assignment("tritree"), lenient] {
        let parse = |line| tritree::syntax::parse(line, assignment.readings(), &mut Vec::new());
        let mut printed = Vec::new();
        for line in text::lines(&input) {
            match parse(line) {
                Ok(None) => continue,
                Ok(Some(command)) => {
                    let line = command.to_line();
                    assert_eq!(tritree::syntax::parse_bare(&line), Ok(command));
                    printed.extend(line);
                }
                Err(invalid) => {
                    assert!(invalid.at <= line.len(), "{invalid:?} points past its line");
                    printed.extend(line);
                }
            }
            printed.push(b'\n');
        }
        assert_same_output(&*assignment, &input, &printed);
    }
}

pub fn plates_bytes(data: &[u8]) {
    let Ok(input) = text::normalize(data) else { return };
    let Ok(scenarios) = plates::syntax::parse(&input) else { return };
    let printed = plates::syntax::print(&scenarios).into_bytes();
    assert_eq!(plates::syntax::parse(&printed).expect("a printed input parses"), scenarios);
    assert_same_output(&*Setting::default().assignment("plates"), &input, &printed);
}

pub fn nary_bytes(data: &[u8]) {
    let Ok(input) = text::normalize(data) else { return };
    let Ok(tree) = nary::syntax::parse(&input) else { return };
    let printed = nary::syntax::print(&tree).into_bytes();
    assert_eq!(nary::syntax::parse(&printed).expect("a printed input parses"), tree);
    assert_same_output(&*Setting::default().assignment("nary"), &input, &printed);
}

fn assert_same_output(assignment: &dyn Assignment, input: &[u8], printed: &[u8]) {
    let output = |input| assignment.solve(input).ok().map(|answer| answer.output);
    assert_eq!(output(input), output(printed), "printing changed what the input means");
}
