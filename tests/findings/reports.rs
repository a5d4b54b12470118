use super::c_subject;
use crate::common::{Scratch, have, project};

#[test]
fn the_readme_shows_the_real_report_on_the_bundled_example() {
    if !have("cc") {
        return;
    }
    let words = ["examples/faulty.c", "--hints=repair"];
    let run = Scratch::new().command(&words).current_dir(project("")).output().unwrap();
    let report = String::from_utf8(run.stdout).unwrap();
    assert_eq!(run.status.code(), Some(1));
    assert!(std::fs::read_to_string(project("README.md")).unwrap().contains(&report), "{report}");
}

#[test]
fn the_text_report_is_pinned() {
    if !have("cc") {
        return;
    }
    let scratch = Scratch::new();
    scratch.write(
        "tree.c",
        c_subject().with(&[
            "comma-separates-nodes",
            "del-of-empty-slot-crashes",
            "sixteen-levels-printed",
        ]),
    );
    insta::assert_snapshot!(scratch.run(&["tree.c", "--cases", "500"]).stdout);
}
