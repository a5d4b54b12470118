//! Programs with arguments, data files, output files and a status.

use serde_json::json;

use super::{assert_refused, check_task, example, run, succeed, ways_of_saving};
use crate::common::{Scratch, have, project, replace_once};

/// Checks the task's right programs and its faults, by the assignment and by its pack.
pub fn hold_task(name: &str, cases: usize) {
    if !["python3", "cc", "c++", "javac", "node", "rustc"].into_iter().all(have) {
        return;
    }
    let (scratch, home) = (Scratch::new(), project("tests/programs/commands").join(name));
    let own = Some(home.join("assignment")).filter(|it| it.exists());
    let assignment = own.unwrap_or(project("examples").join(name)).display().to_string();
    succeed(&scratch, &format!("export pack --assignment '{assignment}' --out pack"));
    let table: toml::Table =
        std::fs::read_to_string(home.join("faults.toml")).unwrap().parse().unwrap();
    let mut right = Vec::new();
    for fault in table["fault"].as_array().unwrap() {
        let [file, find, wrong] =
            ["file", "right", "wrong"].map(|key| fault[key].as_str().unwrap());
        let source = std::fs::read_to_string(home.join(file)).unwrap();
        scratch.write(&format!("wrong/{file}"), replace_once(&source, find, wrong));
        let report = scratch.check(&[&format!("wrong/{file}"), "--assignment", "pack"]);
        assert_eq!(report["verdict"], "fail", "{fault}");
        if !right.contains(&file) {
            right.push(file);
            scratch.write(&format!("right/{file}"), source);
            succeed(&scratch, &format!("check right/{file} --assignment pack"));
            let report = scratch.check(&[
                &format!("right/{file}"),
                "--assignment",
                &assignment,
                "--cases",
                &cases.to_string(),
            ]);
            assert_eq!(report["verdict"], "pass", "{report:#}");
            assert!(
                report["program"]["warm"] == true && report["notes"] == json!([]),
                "{report:#}"
            );
        }
    }
    assert_eq!(right.len(), 2);
}

#[test]
fn a_cipher_and_a_grep_get_every_verdict_right() {
    hold_task("cipher", 100);
    hold_task("grep", 100);
}

#[test]
fn a_join_and_a_splitter_get_every_verdict_right() {
    hold_task("join", 100);
    hold_task("split", 100);
}

#[test]
fn all_parts_are_shrunk_together_saved_and_reproduced() {
    if !have("python3") {
        return;
    }
    let scratch = example("grep");
    scratch.write("mine.py", scratch.read("task/grep.py").replace("word.lower()", "word"));
    let report = check_task(&scratch, "mine.py --cases 200 --save-failures saved");
    let finding = &report["findings"][0];
    assert_eq!(
        (&finding["args"], &finding["files"]),
        (&json!(["-i", "A", "text.txt"]), &json!({"text.txt": "a\n"}))
    );
    assert_eq!((&finding["expected_status"], &finding["actual_status"]), (&json!(0), &json!(1)));
    assert_eq!(scratch.read("saved/01-options.files/text.txt"), "a\n");
    assert_eq!(
        check_task(&scratch, "mine.py --corpus saved")["findings"][0]["args"],
        finding["args"]
    );
    let text =
        run(&scratch, "check mine.py --assignment task --input saved/01-options.args").stdout;
    for shown in ["program -i A text.txt", "file       │ text.txt", "1, but it must be 0"] {
        assert!(text.contains(shown), "{text}");
    }
    let command =
        succeed(&scratch, "debug mine.py --assignment task --corpus saved --hints none").stdout;
    assert!(command.starts_with("(cd ") && command.contains(" -i A text.txt)"), "{command}");
    assert_eq!(scratch.read(".tritree-debug/files/text.txt"), "a\n");
}

/// Stored cases alone, for a program that copies `in.bin` to `out/copy.bin` and prints its arguments.
fn stored(keys: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(
        "task/assignment.toml",
        format!("name = \"copy\"\nsamples = \"cases\"\noutputs = [\"out/*\"]\n{keys}"),
    );
    scratch.write("task/cases/1.args", "'a b' $HOME * #1 '' 'x\ty'\n");
    scratch.write("task/cases/1.out", "a b|$HOME|*|#1||x\ty|\n");
    for name in ["1.files/in.bin", "1.outputs/out/copy.bin"] {
        scratch.write(&format!("task/cases/{name}"), b"\xff\xfe\0\r\n");
    }
    scratch
}

fn verdict(scratch: &Scratch, copying: &str) -> serde_json::Value {
    scratch.script("program", &format!("#!/bin/sh\nprintf '%s|' \"$@\"; echo; {copying}\n"));
    check_task(scratch, "./program")
}

#[test]
fn arguments_reach_no_shell_and_no_link_is_followed() {
    let scratch = stored("");
    assert_eq!(verdict(&scratch, "mkdir out; cp in.bin out/copy.bin")["verdict"], "pass");
    for (copying, message) in [
        ("mkdir out; ln -s ../in.bin out/copy.bin", "An output file is missing."),
        ("mkdir real; cp in.bin real/copy.bin; ln -s real out", "An output file is missing."),
        ("mkdir out; tr -d '\\r' <in.bin >out/copy.bin", "An output file is wrong."),
        (
            "mkdir out; cp in.bin out/copy.bin; : >out/more",
            "The program writes a file that it must not.",
        ),
        (
            "mkdir out; for n in 1 2 3; do head -c 3000000 /dev/zero >out/$n; done",
            "The program writes more than 8 MiB.",
        ),
    ] {
        assert_eq!(verdict(&scratch, copying)["findings"][0]["message"], message, "{copying}");
    }
}

#[test]
fn stored_parts_may_be_saved_in_any_way() {
    let scratch = stored("exit-status = true\n");
    let files = [
        ("args", "one 'two 2'\n"),
        ("status", "3\n"),
        ("files/t.txt", "x\ny\n"),
        ("outputs/out/t.txt", "x\ny\n"),
    ];
    scratch.write("task/cases/2.out", "one|two 2|\n");
    for way in 0..4 {
        for (ending, text) in files {
            scratch.write(&format!("task/cases/2.{ending}"), &ways_of_saving(text)[way]);
        }
        let copying =
            "mkdir out; [ -e in.bin ] && exec cp in.bin out/copy.bin; cp t.txt out; exit 3";
        assert_eq!(verdict(&scratch, copying)["verdict"], "pass", "{way}");
    }
}

#[test]
fn bad_parts_are_refused_with_their_cause() {
    for (file, text, cause) in [
        ("cases/1.args", "'open\n", "1.args: a quote is not closed"),
        ("cases/1.args", "a\nb\n", "1.args has 2 lines"),
        ("cases/1.status", "fine\n", "1.status has `fine`"),
        ("cases/1.status", "1\n", "add `exit-status = true`"),
        ("cases/1.outputs/other.txt", "", "add it to the assignment's `outputs`"),
        (
            "assignment.toml",
            "name = \"x\"\n[data]\n\"../up\" = \"\"\n",
            "line 3: `../up` is no name",
        ),
        ("assignment.toml", "name = \"x\"\n[data]\na.txt = \"\"\n", "in quotes"),
        (
            "assignment.toml",
            "name = \"x\"\noutputs = [\"/etc/*\"]\n",
            "not within the run's folder",
        ),
        ("assignment.toml", "name = \"x\"\nargs = \"{y}\"\n", "line 2: `args`: in `{y}`"),
        ("assignment.toml", "name = \"x\"\n[data]\n\"a\" = \"x\\r\\n\"\n", "`a` has CRLF"),
        (
            "assignment.toml",
            "name = \"x\"\n[input]\nstart = \"\"\noutputs = [\"a\"]\n",
            "move it above",
        ),
    ] {
        let scratch = stored("");
        scratch.write(&format!("task/{file}"), text);
        assert_refused(&scratch, "check --cmd true --assignment task", cause);
    }
}

const COUNT: &str = "import sys\nif len(sys.argv) != 3: sys.exit('usage')\n\
                     numbers = [int(line) for line in open(sys.argv[2])]\n\
                     open('count.txt', 'w').write(f'{sum(it > int(sys.argv[1]) for it in numbers)}\\n')\n";

#[test]
fn new_guesses_arguments_files_outputs_and_the_status() {
    if !have("python3") {
        return;
    }
    let scratch = Scratch::new();
    // What a run by hand has left must neither be written to nor be taken for an answer.
    scratch.write("task/count.txt", "mine\n");
    scratch.write("task/count.py", COUNT);
    for (name, args, file, text) in [
        ("1", "3 a.txt", "a.txt", "1\n5\n9\n"),
        ("2", "10 b.txt", "b.txt", "4\n20\n"),
        ("3", "7 a.txt", "a.txt", "8\n"),
    ] {
        scratch.write(&format!("samples/{name}.args"), args);
        scratch.write(&format!("samples/{name}.files/{file}"), text);
    }
    scratch.write("samples/4.args", "");
    succeed(&scratch, "new task --reference task/count.py --samples samples");
    let keys = scratch.read("task/assignment.toml");
    for line in [
        "outputs = [\"count.txt\"]",
        "exit-status = true",
        "args = [\"{argument} a.txt\", \"{argument} b.txt\", [\"\"]]",
        "[data]",
    ] {
        assert!(keys.contains(line), "{keys}");
    }
    scratch.write("mine.py", COUNT);
    assert_eq!(check_task(&scratch, "mine.py --cases 60")["verdict"], "pass");
    scratch.write("mine.py", COUNT.replace("it > int", "it >= int"));
    assert_eq!(
        check_task(&scratch, "mine.py --cases 60")["findings"][0]["outputs"][0]["name"],
        "count.txt"
    );
    assert_eq!(scratch.read("task/count.txt"), "mine\n");
}

#[test]
fn a_usage_message_may_name_the_program() {
    if !have("python3") || !have("cc") {
        return;
    }
    let scratch = Scratch::new();
    scratch.write(
        "task/assignment.toml",
        "name = \"greet\"\nreference = \"greet.py\"\nargs = [\"\", \"{1..9}\"]\n",
    );
    scratch.write(
        "task/greet.py",
        "import sys\nprint(sys.argv[1] if sys.argv[1:] else f'Usage: {sys.argv[0]} N')\n",
    );
    scratch.write("mine.c", "#include <stdio.h>\nint main(int n, char **a) { printf(n > 1 ? \"%s\\n\" : \"Usage: %s N\\n\", a[n > 1]); }");
    assert_eq!(check_task(&scratch, "mine.c --cases 10")["verdict"], "pass");
}
