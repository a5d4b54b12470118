//! The command line, for one program at a time.

mod calls;
mod check;
mod commands;
mod config;
mod corpora;
mod custom;
mod described;
mod dialogues;
mod dispatch;
mod flaws;
mod guesses;
mod kattis;
mod kattis_current;
mod oracle;
mod packs;
mod reference;

use crate::common::{Scratch, Subject, assert_refused, project, run, succeed};

const RIGHTMOST: &str = "add-m-picks-leftmost";

/// A scratch folder with `tree.c`, which has these faults.
fn with_program(faults: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("tree.c", Subject::load("tritree/c/solution.c").with(faults));
    scratch
}

const SUM_C: &str = r#"#include <stdio.h>
int main(void) { long sum = 0, x; while (scanf("%ld", &x) == 1) sum += x; printf("%ld\n", sum); return 0; }
"#;
const SUM_PY: &str = "print(sum(map(int, input().split())))\n";

/// A scratch folder with `task`, which is to add up a line of numbers, and a right program `sum.c`.
fn sum_task(reference: (&str, &str), keys: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(&format!("task/{}", reference.0), reference.1);
    let input = "[input]\nstart = \"{1..9 words x}\\n\"\nx = \"1..99\"\n";
    let keys =
        format!("name = \"sum\"\nreference = \"{}\"\ncases = 30\n{keys}\n{input}", reference.0);
    scratch.write("task/assignment.toml", keys);
    scratch.write("sum.c", SUM_C);
    scratch
}

/// A scratch folder with a copy of the example as `task`.
fn example(name: &str) -> Scratch {
    let (scratch, folder) = (Scratch::new(), project("examples").join(name));
    for entry in
        walkdir::WalkDir::new(&folder).into_iter().flatten().filter(|it| it.path().is_file())
    {
        let name = entry.path().strip_prefix(&folder).unwrap();
        scratch.write(&format!("task/{}", name.display()), std::fs::read(entry.path()).unwrap());
    }
    scratch
}

fn check_task(scratch: &Scratch, line: &str) -> serde_json::Value {
    run(scratch, &format!("check --assignment task --format json {line}")).json()
}

/// As Notepad, an editor without a last newline, and PowerShell save the text.
fn ways_of_saving(text: &str) -> [Vec<u8>; 4] {
    let windows = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    [windows.into(), marked.into(), text.trim_end().into(), utf16]
}
