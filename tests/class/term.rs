//! A term's events, from the first grading to the returned feedback.

use std::process::Stdio;
use std::time::Duration;

use super::{WRONG_SEPARATOR, marks, solution, succeed, unzipped, zipped};
use crate::common::{Scratch, have};

const CRASH: &str = "del-of-empty-slot-crashes";
const SEED: &str = "7654321098";

/// Only two rules count, so every mark can be worked out by hand.
fn write_course(scratch: &Scratch, separator: u32) {
    let gate = scratch.path("gate/closed");
    let wait =
        format!("for i in $(seq 300); do [ -e slow -a -e {} ] && sleep 0.1; done", gate.display());
    let unweighed = "syntax comma add del exchange dollar print size ".replace(' ', " = 0\n");
    scratch.write("gate/keep", "");
    scratch.write(
        "course.toml",
        format!(
            "cases = 60\nseed = {SEED}\nallow-read = ['gate']\nbuild = '{wait}; [ ! -e tree.c ] || cc tree.c -o tree'\n\
             [late]\nflat = 10\nextensions = ['Di Fox']\n\
             [weights]\n{unweighed}'print.separator' = {separator}\n'del.empty-place' = {}\n",
            100 - separator
        ),
    );
}

fn write_download(scratch: &Scratch, more: &[(&str, &str)]) {
    let (right, wrong) = (solution(&[]), solution(&[WRONG_SEPARATOR]));
    let always = [
        ("leeann_101_9001_tree.c", right.as_str()),
        ("foxdi_LATE_104_9004_tree.c", &wrong),
        ("kimeve_105_text.html", "<p>I ran out of time."),
    ];
    let files = always.iter().chain(more).map(|(name, text)| (*name, text.as_bytes()));
    scratch.write("download.zip", zipped(&Vec::from_iter(files)));
}

#[test]
fn every_mark_is_as_expected_after_each_event() {
    if !have("cc") {
        return;
    }
    let scratch = Scratch::new();
    let (right, separator, crash) =
        (solution(&[]), solution(&[WRONG_SEPARATOR]), solution(&[CRASH]));
    write_course(&scratch, 20);
    write_download(
        &scratch,
        &[("roebo_LATE_102_9002_tree.c", &separator), ("poecy_103_9003_tree.c", &crash)],
    );
    succeed(&scratch, "grade download.zip --out marks --config course.toml");
    assert_eq!(
        marks(&scratch),
        "foxdi-104=80 kimeve-105= leeann-101=100 poecy-103=20 roebo-102=70"
    );

    // Adjustments, by command and in a spreadsheet.
    let adjusted =
        succeed(&scratch, "adjust marks 'Cy Poe' --change -5 --comment '<b>No</b> comments.'");
    assert!(adjusted.stdout.contains("poecy-103: 20 -> 15 (changed adjustments)"), "{adjusted:?}");
    let adjustments = "Student;Score;Change;Comment\r\npoecy-103;;-5;<b>No</b> comments.\r\n;;;\r\n105;12,5;;Oral exam\r\n";
    scratch.write("marks/adjustments.csv", adjustments);
    succeed(&scratch, "report marks");
    assert_eq!(
        marks(&scratch),
        "foxdi-104=80 kimeve-105=12.5 leeann-101=100 poecy-103=15 roebo-102=70"
    );

    // A late resubmission, tried first.
    let resubmitted = ("poecy_LATE_103_9010_tree-1.c", right.as_str());
    write_download(&scratch, &[("roebo_LATE_102_9002_tree.c", &separator), resubmitted]);
    let stored = || {
        ["grading.json", "history.jsonl", "results/poecy-103.json"]
            .map(|name| scratch.read(&format!("marks/{name}")))
    };
    let before = stored();
    let change = "poecy-103: 15 -> 85 (resubmitted; late penalty 10, was 0)";
    assert!(
        succeed(&scratch, "grade marks --dry-run")
            .stdout
            .contains(&format!("1 mark would change:\n  {change}"))
    );
    assert_eq!(stored(), before);
    let regraded = succeed(&scratch, "grade download.zip --out marks");
    assert!(
        regraded.stdout.contains(change) && regraded.stderr.contains("Graded 1;"),
        "{regraded:?}"
    );
    assert!(regraded.stderr.contains("poecy-103: An adjustment was made before the resubmission"));

    // A changed rubric counts once it is given, and runs nothing.
    write_course(&scratch, 40);
    let unchanged = succeed(&scratch, "grade marks");
    assert!(
        unchanged.stderr.contains("course.toml has changed") && !unchanged.stdout.contains("->")
    );
    let reweighed = succeed(&scratch, "grade marks --config course.toml");
    assert!(reweighed.stderr.contains("Graded 0;"), "{reweighed:?}");
    assert!(
        reweighed.stdout.contains("roebo-102: 70 -> 50 (changed rubric (weights))"),
        "{reweighed:?}"
    );
    assert_eq!(
        marks(&scratch),
        "foxdi-104=60 kimeve-105=12.5 leeann-101=100 poecy-103=85 roebo-102=50"
    );

    // A kill in the middle of a run with yet another rubric, while bo's new build waits.
    write_course(&scratch, 30);
    write_download(
        &scratch,
        &[("roebo_LATE_102_9020_tree.c", &crash), ("roebo_LATE_102_9021_slow", "x"), resubmitted],
    );
    let gate = scratch.write("gate/closed", "");
    let earlier = scratch.read("marks/results/poecy-103.json");
    let mut command = scratch.command(&["grade", "marks", "--config", "course.toml", "-j", "1"]);
    command.env("TMPDIR", scratch.write("tmp/keep", "").parent().unwrap());
    let mut grading = command.stderr(Stdio::null()).spawn().unwrap();
    while scratch.read("marks/results/poecy-103.json") == earlier {
        assert_eq!(grading.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(20));
    }
    super::assert_refused(&scratch, "grade marks --seed 2", "another tritree-check");
    grading.kill().unwrap();
    grading.wait().unwrap();
    std::fs::remove_file(gate).unwrap();
    super::assert_refused(&scratch, "report marks", "run an interrupted `grade` again");
    let resumed = succeed(&scratch, "grade marks").stdout;
    assert!(
        resumed.contains("foxdi-104: 60 -> 70 (changed rubric")
            && resumed.contains("roebo-102: 50 -> 20 (resubmitted")
    );
    assert_eq!(
        marks(&scratch),
        "foxdi-104=70 kimeve-105=12.5 leeann-101=100 poecy-103=85 roebo-102=20"
    );
    let history = scratch.read("marks/history.jsonl");
    assert!(history.starts_with(&before[1]));
    let events =
        history.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let bos = events
        .filter(|event| event["student"] == "roebo-102")
        .map(|event| event["to"].as_f64().unwrap());
    assert_eq!(Vec::from_iter(bos), [70.0, 50.0, 20.0]);

    // The gradebook.
    let export = |[ann, bo, cy, di, eve]: [&str; 5]| {
        format!(
            "Student,ID,Section,HW (7)\nPoints Possible,,,20\n\"Lee, Ann\",101,A,{ann}\n\"Roe, Bo\",102,A,{bo}\n\
             \"Poe, Cy\",103,A,{cy}\n\"Fox, Di\",104,A,{di}\n\"Kim, Eve\",105,A,{eve}\n"
        )
    };
    scratch.write("export.csv", export(["", "9 (ask me)", "", "", ""]));
    let filled = succeed(&scratch, "report marks --gradebook export.csv --column HW");
    assert_eq!(scratch.read("marks/gradebook.csv"), export(["20", "4", "17", "14", "2.5"]));
    assert!(filled.stderr.contains("`9 (ask me)` for Roe, Bo (102)"), "{filled:?}");

    // The feedback.
    let exported = succeed(&scratch, "export feedback marks --out feedback.zip");
    assert!(exported.stderr.contains("kimeve-105 cannot be reached"), "{exported:?}");
    let returned = unzipped(&scratch, "feedback.zip");
    let expected = [
        ("foxdi_104_9004", 70),
        ("leeann_101_9001", 100),
        ("poecy_103_9010", 85),
        ("roebo_102_9020", 20),
    ];
    assert_eq!(returned.len(), expected.len());
    for (name, mark) in expected {
        let text = &returned[&format!("{name}_feedback.txt")];
        assert!(text.contains(&format!("Mark: {mark} of 100")) && !text.contains(SEED), "{text}");
        let named = ["foxdi", "kimeve", "leeann", "poecy", "roebo"]
            .into_iter()
            .filter(|one| text.contains(one));
        assert_eq!(Vec::from_iter(named), [name.split('_').next().unwrap()]);
    }
    let reasons = "The program scored 100. Late: 10 off. Adjusted by the teacher: -5.";
    assert!(returned["poecy_103_9010_feedback.txt"].replace('\n', " ").contains(reasons));
    assert!(
        scratch.read("marks/grades.csv").contains(&format!(",100,{reasons},<b>No</b> comments."))
    );
    let page = scratch.read("marks/feedback/poecy-103.html");
    assert!(
        page.contains("<b>85</b>")
            && page.contains(reasons)
            && !page.contains("<b>No")
            && page.contains("comments.")
    );
    assert_eq!(scratch.read("marks/adjustments.csv"), adjustments);
}
