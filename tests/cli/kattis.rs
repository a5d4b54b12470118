//! Kattis packages, read and written.

use serde_json::json;

use super::{run, succeed};
use crate::common::{Scratch, have, project};

/// Doubling a number, in two groups, with a driver that is copied over each Python submission.
fn package() -> Scratch {
    let scratch = Scratch::new();
    for (name, text) in [
        (
            "problem.yaml",
            "type: scoring\nvalidator_flags: float_tolerance 1e-3\nlimits:\n  time_limit: 1\n",
        ),
        ("data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample\nrange: 0 100\n"),
        ("data/secret/testdata.yaml", "grader_flags: accept_if_any_accepted\n"),
        (
            "data/secret/small/testdata.yaml",
            "on_reject: break\naccept_score: 30\ngrader_flags: min\nrange: 0 30\n",
        ),
        (
            "data/secret/large/testdata.yaml",
            "on_reject: break\naccept_score: 70\ngrader_flags: min\nrange: 0 70\n",
        ),
        ("include/python3/main.py", "from answer import double\nprint(double(int(input())))\n"),
    ] {
        scratch.write(&format!("double/{name}"), text);
    }
    for (name, number) in
        [("sample/1", 1), ("secret/small/1", 2), ("secret/large/1", 50), ("secret/large/2", 500)]
    {
        scratch.write(&format!("double/data/{name}.in"), format!("{number}\n"));
        scratch.write(&format!("double/data/{name}.ans"), format!("{}\n", 2 * number));
    }
    scratch
}

#[test]
fn groups_add_up_as_the_package_says() {
    if !have("python3") {
        return;
    }
    let scratch = package();
    for (body, score, large) in [("2.0001 * x", 100.0, 70.0), ("2 * x % 256", 30.0, 0.0)] {
        scratch.write("mine/answer.py", format!("def double(x):\n    return {body}\n"));
        let report = run(&scratch, "check mine --assignment double --format json").json();
        assert_eq!(report["score"], score, "{report:#}");
        assert_eq!(
            report["groups"][0],
            json!({"group": "secret/large", "earned": large, "points": 70.0})
        );
    }
}

#[test]
fn an_exported_package_accepts_its_reference_and_rejects_a_wrong_program() {
    if !have("python3") {
        return;
    }
    for (example, wrong) in [("pair", "print('none')\n"), ("grid", "print(0)\n")] {
        let (scratch, folder) = (Scratch::new(), project("examples").join(example));
        succeed(
            &scratch,
            &format!("export kattis --assignment '{}' --cases 8 --out package", folder.display()),
        );
        let flags = "--assignment package --time-limit 5";
        succeed(&scratch, &format!("check package/submissions/accepted/solution.py {flags}"));
        scratch.write("wrong.py", wrong);
        assert_eq!(
            run(&scratch, &format!("check wrong.py {flags} --format json")).json()["score"],
            0.0
        );
    }
}

#[test]
fn a_validators_scores_count_against_the_packages_own_and_only_the_teams_message_shows() {
    let scratch = Scratch::new();
    scratch.write("p/data/sample/1.in", "1\n");
    scratch.write("p/data/sample/1.ans", "10\n");
    let validator = "#!/bin/sh\ncat >$3/score.txt; echo judges >$3/judgemessage.txt; echo team >$3/teammessage.txt\n\
                     grep -q x $3/score.txt && exit 43; exit 42\n";
    scratch.script("p/output_validators/score", validator);
    for (objective, output, score) in [
        ("max", "10", 100.0),
        ("max", "5", 50.0),
        ("min", "10", 100.0),
        ("min", "40", 25.0),
        ("min", "x", 0.0),
    ] {
        let keys = format!(
            "type: scoring\nvalidation: custom score\ngrading:\n  objective: {objective}\n"
        );
        scratch.write("p/problem.yaml", keys);
        let report = scratch.check(&["--cmd", &format!("echo {output}"), "--assignment", "p"]);
        assert_eq!(report["score"], score, "{objective} {output}: {report:#}");
        let notes = report["findings"][0]["notes"].to_string();
        assert_eq!(
            (notes.contains("says: team"), notes.contains("judges")),
            (output == "x", false)
        );
    }
}
