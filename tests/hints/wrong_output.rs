use super::*;
use crate::common::{have, succeed};

#[test]
fn a_wrong_bound_is_repaired_in_each_language() {
    for (language, (_, file, _)) in PROGRAMS.iter().enumerate().filter(|(_, it)| have(it.0)) {
        let (scratch, source) = (course(), program(language, "<", ""));
        let report = check(&scratch, file, &source, &["--hints=repair"]);
        let (finding, line) = (&report["findings"][0], line_of(&source, " loop"));
        assert_eq!(finding["locations"][0]["line"], line, "{report:#}");
        assert_eq!(finding["repair"]["line"], line, "{report:#}");
        let [before, after] =
            ["before", "after"].map(|key| finding["repair"][key].as_str().unwrap());
        assert_eq!(check(&scratch, file, &source.replace(before, after), &[])["verdict"], "pass");
    }
}

#[test]
fn each_level_gives_away_no_more_than_it_says_and_none_changes_the_result() {
    if !have("cc") {
        return;
    }
    let (scratch, source) = (course(), program(0, "<=", "").replace("Sum: ", "The sum is "));
    let plain = check(&scratch, "sum.c", &source, &["--hints=none"]);
    for (level, names_line, repairs) in
        [("crash", false, false), ("line", true, false), ("repair", true, true)]
    {
        let mut report = check(&scratch, "sum.c", &source, &["--hints", level]);
        let finding = &mut report["findings"][0];
        assert_eq!(finding["locations"][0]["line"] == line_of(&source, " call"), names_line);
        assert_eq!(finding["locations"].to_string().contains("Sum: %d"), repairs);
        assert_eq!(finding["repair"].take().is_null(), !repairs);
        finding["locations"] = Value::Array(Vec::new());
        assert_eq!(report, plain);
    }
}

#[test]
fn an_edit_that_mends_one_case_and_breaks_another_is_no_repair_and_blames_no_line() {
    if have("python3") {
        let source = "n = int(input())\nprint('Sum:', [0, 1, 3, 6, 28, 45][min(n, 4)])\n";
        let scratch = course();
        let finding = &check(&scratch, "sum.py", source, &["--hints=repair"])["findings"][0];
        // `min(n, 5)` mends 9, and breaks 7.
        let told = scratch.run(&[&["check", "-v", "work/sum.py", "--hints=repair"], SUM].concat());
        assert!(told.stderr.contains(r#"edit.replacement="5""#), "{}", told.stderr);
        assert_eq!(finding["locations"], serde_json::json!([]));
        assert!(finding["repair"].is_null(), "{finding:#}");
    }
}

#[test]
fn a_line_that_only_passes_on_a_wrong_word_is_not_blamed_for_it() {
    if have("python3") {
        let source = "n = int(input())\nlabel = type(n).__name__\nprint(label, n * (n + 1) // 2, end='\\n')\n";
        let finding = &check(&course(), "sum.py", source, &["--hints=line"])["findings"][0];
        assert_eq!(finding["kind"], "wrong-output");
        assert_ne!(finding["locations"][0]["line"], 3, "{finding:#}");
    }
}

#[test]
fn every_format_shows_the_line_as_text_unless_its_case_is_withheld() {
    if !have("python3") {
        return;
    }
    let scratch = course();
    let source = "n = int(input())\nprint('Sum:', n * (n + 1) // 2 // (n != 7))  # <b>\x1b[31m\n";
    scratch.write("class/ann/sum.py", source);
    let output = |flags: &[&str]| {
        scratch.run(&[&["check", "class/ann", "--hints=crash"], SUM, flags].concat()).stdout
    };
    let text = output(&[]);
    let parts = ["ZeroDivisionError", "class/ann/sum.py:2", "FAIL"];
    let places = parts.map(|part| text.find(part).expect(part));
    assert!(places.is_sorted() && !text.contains('\x1b'), "{text}");
    assert!(output(&["--format=junit", "--reveal-corpus"]).contains(r#"file="sum.py" line="2""#));
    assert!(output(&["--format=gradescope", "--reveal-corpus"]).contains("sum.py:2"));
    for format in ["--format=junit", "--format=gradescope"] {
        assert!(!output(&[format]).contains("sum.py:2") && !output(&[format]).contains("line="));
    }
    for (flag, is_shown) in [("", false), ("--reveal-corpus", true)] {
        succeed(&scratch, &format!("grade class --out marks {} {flag}", SUM.join(" ")));
        let page = scratch.read("marks/feedback/ann.html");
        assert_eq!(page.contains("sum.py:2"), is_shown);
        assert!(!page.contains("# <b>"));
    }
}

#[test]
fn a_fault_is_repaired_in_whichever_file_it_is_and_under_file_io() {
    let cpp = [
        (
            "sum.hpp",
            "inline int sum(int n) {\n    int total = 0;\n    for (int i = 1; i < n; i++) total += i;\n    return total;\n}\n",
        ),
        (
            "main.cpp",
            "#include <fstream>\n#include \"sum.hpp\"\nint main(int, char **files) {\n    int n;\n    std::ifstream(files[1]) >> n;\n    std::ofstream(files[2]) << \"Sum: \" << sum(n) << '\\n';\n}\n",
        ),
    ];
    let python = [
        (
            "app/adding.py",
            "def add_up(n):\n    total = i = 0\n    while i < n - 1:\n        i += 1\n        total += i\n    return total\n",
        ),
        (
            "app/main.py",
            "from .adding import add_up\nif __name__ == '__main__':\n    print('Sum:', add_up(int(input())))\n",
        ),
    ];
    for (_, files) in [("c++", cpp), ("python3", python)].into_iter().filter(|it| have(it.0)) {
        let scratch = course();
        files.iter().for_each(|(name, text)| _ = scratch.write(&format!("work/{name}"), text));
        let report = scratch.check(&[&["work", "--hints=repair"], SUM].concat());
        let first = &report["findings"][0]["locations"][0];
        assert!(first["file"] == files[0].0 && first["line"] == 3, "{report:#}");
    }
}

#[test]
fn a_ready_program_gets_a_note_in_place_of_hints() {
    let scratch = course();
    scratch.script("work/run", "#!/bin/sh\necho 'Sum: 0'\n");
    let report = scratch.check(&[&["work/run", "--hints=repair"], SUM].concat());
    assert!(report["notes"].to_string().contains("check the sources"), "{report:#}");
}

#[test]
fn the_writer_of_a_wrong_word_is_found_in_a_program_that_writes_to_a_file() {
    let source = r#"import sys
n = int(open(sys.argv[1]).read())
with open(sys.argv[2], "w") as out:
    out.write(" ".join(["Grand", "total"]) + ": ")  # word
    out.write(str(n * (n + 1) // 2))
    out.write("\n")
"#;
    if have("python3") {
        let finding = &check(&course(), "sum.py", source, &["--hints=line"])["findings"][0];
        let [location] = &finding["locations"].as_array().unwrap()[..] else {
            panic!("{finding:#}")
        };
        assert_eq!(location["line"], line_of(source, " word"));
        assert!(location["why"].to_string().contains("first wrong character"), "{location:#}");
    }
}

#[test]
fn the_same_slip_in_two_branches_is_told_as_one() {
    let source = r#"n = int(input())
if n % 2:
    print("Sum;", (n + 1) // 2 * n)
else:
    print("Sum;", n // 2 * (n + 1))
"#;
    if have("python3") {
        let finding = &check(&course(), "sum.py", source, &["--hints=repair"])["findings"][0];
        let [location] = &finding["locations"].as_array().unwrap()[..] else {
            panic!("{finding:#}")
        };
        let other = if location["line"] == 3 { 5 } else { 3 };
        let said = format!("and the same on line {other}, makes every case pass");
        assert!(location["why"].to_string().contains(&said), "{location:#}");
    }
}

#[test]
fn an_edit_that_fits_too_few_cases_is_no_repair() {
    if have("python3") {
        let scratch = course();
        for (input, sum) in [(0, 0), (3, 6)] {
            scratch.write(&format!("few/{input}.in"), format!("{input}\n"));
            scratch.write(&format!("few/{input}.out"), format!("Sum: {sum}\n"));
        }
        // `n * 2` fits both.
        scratch.write("sum.py", "n = int(input())\nprint('Sum:', n * 1)\n");
        let report = scratch.check(&["sum.py", SUM[0], "--corpus=few", "--hints=repair"]);
        let finding = &report["findings"][0];
        assert!(
            finding["repair"].is_null() && !finding.to_string().contains("Changing"),
            "{finding:#}"
        );
        assert_eq!(finding["locations"][0]["line"], 2);
    }
}

#[test]
fn cases_like_the_stored_ones_tell_a_repair_from_a_chance_fit() {
    if have("python3") {
        let scratch = course();
        for input in [0, 1, 3, 40] {
            scratch.write(&format!("few/{input}.in"), format!("{input}\n"));
        }
        let repair = |last: &str| {
            scratch.write("sum.py", format!("n = int(input())\nprint('Sum:', {last})\n"));
            let report = scratch.check(&["sum.py", SUM[0], "--corpus=few", "--hints=repair"]);
            assert_eq!(report["cases"]["total"], 4);
            report["findings"][0]["repair"].clone()
        };
        // It mends just one of the four, and yet is right.
        let after = repair("n * (n + 1) // 2 if n < 30 else n * (n - 1) // 2")["after"].clone();
        assert!(after.is_string());
        // `n > 1` makes all four pass, but no other case.
        assert!(repair("[n, 6 if n < 9 else 820][n > 3]").is_null());
    }
}
