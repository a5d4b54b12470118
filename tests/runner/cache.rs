//! No build is done twice, and no stale one is used.

use super::with_corpus;
use crate::common::{Scratch, have};

/// The verdict, and how many calls of a compiler ran.
fn check(scratch: &Scratch, flags: &[&str]) -> (String, usize) {
    let words = [&["check", "work", "-v", "--corpus=corpus", "--format=json"], flags].concat();
    let run = scratch.run(&words);
    (run.json()["verdict"].as_str().unwrap().into(), run.stderr.matches("ran a build step").count())
}

#[test]
fn a_build_is_repeated_only_if_a_file_changed_or_it_may_have_read_others() {
    if !have("cc") {
        return;
    }
    let scratch = with_corpus(1).with_empty_cache();
    scratch.write(
        "work/main.c",
        "#include <stdio.h>\n#include \"word.h\"\nint main() { puts(WORD); }",
    );
    // The plain build and the hostile one each compile and link.
    for (word, flags, verdict, steps) in [
        ("root", &["--sanitize=false"][..], "pass", 2),
        ("root", &[], "pass", 2),
        ("root", &[], "pass", 0),
        ("leaf", &[], "fail", 4),
        ("root", &[], "pass", 0),
        ("root", &["--sandbox=off"], "pass", 4),
        ("root", &["--allow-read=work"], "pass", 4),
    ] {
        scratch.write("work/word.h", format!("#define WORD \"{word}\"\n"));
        assert_eq!(check(&scratch, flags), (verdict.into(), steps), "{word} {flags:?}");
    }
}

#[test]
fn a_warm_compiler_carries_nothing_from_one_student_to_the_next() {
    if !have("javac") {
        return;
    }
    let scratch = with_corpus(1).with_empty_cache();
    let main = "public class Main { public static void main(String[] a) { System.out.println(Word.IT); } }";
    for (student, word) in
        [("a", Some("root")), ("b", None), ("c", Some("root ")), ("d", Some("root"))]
    {
        scratch.write(&format!("class/{student}/Main.java"), format!("{main} // {student}"));
        if let Some(word) = word {
            let source = format!("class Word {{ static final String IT = \"{word}\"; }}");
            scratch.write(&format!("class/{student}/Word.java"), source);
        }
    }
    let run = scratch.run(&["grade", "class", "-v", "-j1", "--out=marks", "--corpus=corpus"]);
    assert_eq!(run.stderr.matches("is_warm=true").count(), 3, "{run:?}");
    let grades = scratch.read("marks/grades.csv");
    for row in ["a,100,pass", "b,0,build-error", "c,95,fail", "d,100,pass"] {
        assert!(grades.contains(row), "{grades}");
    }
}
