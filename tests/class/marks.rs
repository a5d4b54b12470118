//! What a results folder remembers, and what it never loses.

use super::{ECHO, assert_refused, echo_class, marks, result, succeed};
use crate::common::{Scratch, have};

fn graded() -> Scratch {
    let scratch = echo_class(&["ann/a.sh", "bo/wrong.sh"]);
    succeed(&scratch, &format!("grade class --out marks {ECHO}"));
    assert_eq!(marks(&scratch), "ann=100 bo=50");
    scratch
}

#[test]
fn settings_are_remembered_across_a_move_until_they_are_forgotten() {
    let scratch = graded();
    scratch.script("class/cy/a.sh", "#!/bin/sh\nread word; echo \"$word \"\n");
    scratch.write("lenient.toml", "compare = 'tokens'");
    succeed(&scratch, "grade marks --config lenient.toml");
    std::fs::remove_file(scratch.path("lenient.toml")).unwrap();
    std::fs::create_dir(scratch.path("moved")).unwrap();
    for name in ["class", "course", "marks"] {
        std::fs::rename(scratch.path(name), scratch.path(&format!("moved/{name}"))).unwrap();
    }
    let again = succeed(&scratch, "grade --out moved/marks");
    assert!(again.stderr.contains("Graded 0;") && !again.stderr.contains("differ"), "{again:?}");
    let flags = ECHO.replace("course/", "moved/course/");
    let forgotten = succeed(&scratch, &format!("grade moved/marks --forget-settings {flags}"));
    assert!(
        forgotten.stdout.contains("cy: 100 -> 95 (changed settings (compare))"),
        "{forgotten:?}"
    );
}

#[test]
fn an_edit_is_named_and_kept_and_a_mere_saving_is_not_one() {
    let scratch = graded();
    scratch.write("export.csv", "Name,HW (10 pts)\nann,\nbo,\n");
    succeed(&scratch, "report marks --gradebook export.csv --column HW");
    let saved = scratch
        .read("marks/grades.csv")
        .replace(',', ";")
        .replace(";50;", ";50,00;")
        .replace('\n', "\r\n");
    scratch.write("marks/grades.csv", &saved);
    assert_eq!(succeed(&scratch, "report marks").stderr, "");

    let edited = saved.replacen("50,00", "77,5", 1);
    scratch.write("marks/grades.csv", &edited);
    scratch.write("marks/gradebook.csv", "Name,HW (10 pts)\nann,9 (copied)\nbo,5\n");
    assert!(
        succeed(&scratch, "report marks --dry-run")
            .stderr
            .contains("`77,5` for bo under `score` would be")
    );
    let said = succeed(&scratch, "grade marks").stderr;
    assert!(
        said.contains("`77,5` for bo under `score`") && said.contains("`9 (copied)` for ann"),
        "{said}"
    );
    assert_eq!(said.matches("is replaced").count(), 2, "{said}");
    assert_eq!(scratch.read("marks/replaced/2-grades.csv"), edited);
    assert!(scratch.read("marks/history.jsonl").contains("9 (copied)"));
    assert_eq!(marks(&scratch), "ann=100 bo=50");
}

#[test]
fn a_slip_in_the_adjustments_changes_nothing() {
    let scratch = graded();
    assert_refused(&scratch, "adjust marks anna --score 5", "did you mean `ann`?");
    assert_refused(&scratch, "adjust marks ann --score 105", "from 0 to 100");
    assert!(!scratch.path("marks/adjustments.csv").exists());
    scratch.write("marks/adjustments.csv", "student,change\nbo,5\nanna,5\n");
    for line in ["report marks", "grade marks --compare tokens", "adjust marks bo --change 1"] {
        assert_refused(&scratch, line, "adjustments.csv: line 3: there is no student `anna`");
    }
    assert_eq!(result(&scratch, "bo")["program"]["compare"], "lines");
}

#[test]
fn a_row_typed_before_a_resubmission_is_flagged_until_it_is_edited() {
    let scratch = graded();
    scratch.write("marks/adjustments.csv", "student,score,comment\nbo,60,\n");
    scratch.script("class/bo/wrong.sh", "#!/bin/sh\ncat\n");
    for line in ["grade marks", "report marks"] {
        assert!(succeed(&scratch, line).stderr.contains("bo: An adjustment was made before"));
    }
    assert!(scratch.read("marks/index.html").contains("Adjustment to review"));
    scratch.write("marks/adjustments.csv", "student,score,comment\nbo,60,Still holds\n");
    assert_eq!(succeed(&scratch, "report marks").stderr, "");
    assert_eq!(marks(&scratch), "ann=100 bo=60");
}

#[test]
fn a_history_cut_short_by_a_kill_goes_on() {
    let scratch = graded();
    let cut = scratch.read("marks/history.jsonl") + "{\"event\":\"ma";
    scratch.write("marks/history.jsonl", &cut);
    assert!(succeed(&scratch, "adjust marks bo --change 1").stdout.contains("bo: 50 -> 51"));
    assert!(scratch.read("marks/history.jsonl").starts_with(&(cut + "\n{")));
    assert!(!succeed(&scratch, "report marks").stdout.contains("->"));
}

#[test]
fn a_choice_among_versions_reaches_the_teacher() {
    if !have("python3") {
        return;
    }
    let scratch = echo_class(&["bo/a.sh"]);
    scratch.write("class/ann/2026-03-02/main.py", "print(input()[:4])");
    scratch.write("class/ann/2026-03-09/main.py", "print(input())");
    succeed(&scratch, &format!("grade class --out marks {ECHO}"));
    assert!(scratch.read("marks/grades.csv").contains("2026-03-09"));
    assert!(scratch.read("marks/index.html").contains("Several versions"));
}

#[test]
fn days_late_come_from_the_downloads_times() {
    let scratch = echo_class(&[
        "1-9 - Ann Lee - Oct 1, 2026 1159 PM - a.sh",
        "2-9 - Bo Roe - Oct 3, 2026 1201 AM - a.sh",
        "3-9 - Cy Poe - Oct 30, 2026 900 AM - wrong.sh",
        "4-9 - Di Fox - Oct 4, 2026 900 AM - a.sh",
    ]);
    let policy = "[late]\ndue = 2026-10-01\nper-day = 10\ncap = 60\n[late.extensions]\n'Di Fox' = 2\n'Bo Row' = 9";
    scratch.write("late.toml", policy);
    let graded = succeed(&scratch, &format!("grade class --out marks {ECHO} --config late.toml"));
    assert_eq!(marks(&scratch), "Ann_Lee-1=100 Bo_Roe-2=80 Cy_Poe-3=0 Di_Fox-4=90");
    assert!(graded.stderr.contains("did you mean `Bo_Roe-2`"), "{graded:?}");
}

#[test]
fn extra_cases_run_beside_generated_ones_and_stay_hidden() {
    let scratch = echo_class(&["ann/wrong.sh"]);
    scratch
        .write("course/made.toml", "name = 'echo'\nreference = 'cat'\ngenerator = 'echo {seed}'\n");
    succeed(&scratch, "grade class --out marks --assignment course/made.toml --cases 8");
    assert_eq!(marks(&scratch), "ann=100");
    succeed(&scratch, "grade marks --extra course/tests");
    assert_eq!(marks(&scratch), "ann=90");
    assert_eq!(result(&scratch, "ann")["findings"][0]["input"], "classified\n");
    assert!(!scratch.read("marks/feedback/ann.html").contains("classified"));
}

#[test]
fn a_gradebook_gets_its_points_from_the_unrounded_mark() {
    let scratch = Scratch::new();
    for (name, answer) in [("a", "1"), ("b", "2"), ("c", "4")] {
        scratch.write(&format!("cases/{name}.in"), format!("{}\n", answer.replace('4', "3")));
        scratch.write(&format!("cases/{name}.out"), format!("{answer}\n"));
    }
    scratch.write("course/assignment.toml", "name = 'echo'\nsamples = '../cases'\n");
    scratch.script("class/ann/a.sh", "#!/bin/sh\nread word; echo $word\n");
    scratch.write("export.csv", "Name,HW (15 pts)\nann,\n");
    succeed(
        &scratch,
        "grade class --out marks --assignment course --gradebook export.csv --column HW",
    );
    assert_eq!(marks(&scratch), "ann=66.7");
    assert_eq!(scratch.read("marks/gradebook.csv"), "Name,HW (15 pts)\nann,10\n");
    succeed(&scratch, "adjust marks ann --change -20");
    assert_eq!(scratch.read("marks/gradebook.csv"), "Name,HW (15 pts)\nann,7\n");
}

#[test]
fn a_low_score_that_one_edit_would_mend_needs_a_person_and_the_student_is_not_told() {
    if !have("cc") {
        return;
    }
    let scratch = Scratch::new();
    let program = |sum: &str| {
        format!(
            "#include <stdio.h>\nint main(void) {{\n    int a, b;\n    if (scanf(\"%d %d\", &a, &b) != 2) return 1;\n    printf(\"%d\\n\", {sum});\n}}\n"
        )
    };
    scratch.write("sum/solution.c", program("a + b"));
    let keys = "name = 'sum'\nreference = 'solution.c'\ncases = 60\n[input]\nstart = \"{a} {b}\\n\"\na = '1..99'\nb = '1..99'\n";
    scratch.write("sum/assignment.toml", keys);
    scratch.write("class/ann.c", program("a - b"));
    scratch.write("class/bo.c", "int main(void) { return 0; }");
    succeed(&scratch, "grade class --out marks --assignment sum");
    assert_eq!(marks(&scratch), "ann=0 bo=0");
    let overview = scratch.read("marks/index.html");
    assert!(overview.contains("One edit from passing") && overview.matches("a + b").count() > 0);
    assert!(result(&scratch, "bo")["one_edit"].is_null());
    assert!(!scratch.read("marks/feedback/ann.html").contains("a + b"));
}
