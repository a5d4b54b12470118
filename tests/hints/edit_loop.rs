use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use super::*;
use crate::common::have;

#[test]
fn watch_says_what_a_save_has_mended() {
    if !have("python3") {
        return;
    }
    let scratch = course();
    scratch.write("work/sum.py", program(2, "<", ""));
    let mut command = scratch.command(&[&["check", "work", "--watch"], SUM].concat());
    let mut watcher =
        command.env("TMPDIR", scratch.path("")).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(watcher.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut round = || {
        Vec::from_iter(lines.by_ref().take_while(|line| !line.starts_with("Waiting"))).join("\n")
    };
    let first = round();
    scratch.write("work/sum.py", program(2, "<", "pass"));
    let second = round();
    scratch.write("work/sum.py", program(2, "<=", ""));
    let third = round();
    watcher.kill().unwrap();
    watcher.wait().unwrap();
    assert!(first.contains("FAIL") && second.contains("Still fails 1."), "{first}\n{second}");
    assert!(third.contains("Mended      1.") && third.contains("PASS"), "{third}");
}

#[test]
fn the_command_from_debug_runs_the_program_on_the_findings_input() {
    let debuggers =
        [("gdb", "print n\n", "$1 = 1"), ("jdb", "", ""), ("python3", "p n * 77\nquit\n", "77")];
    for (language, (debugger, typed, said)) in debuggers.into_iter().enumerate() {
        let (compiler, file, _) = PROGRAMS[language];
        if !have(compiler) || !have(debugger) {
            continue;
        }
        let scratch = course();
        scratch.write(&format!("my work/{file}"), program(language, "<", ""));
        let run = scratch.run(&[&["debug", "my work"], SUM].concat());
        assert!(run.stdout.starts_with(debugger), "{run:?}");
        assert_eq!(scratch.read(".tritree-debug/input.txt"), "1\n");
        // jdb needs a socket and a dialogue, so its starter runs by itself.
        let (line, said) = match run.stdout.split_once(" -classpath ") {
            Some((_, rest)) => (format!("java -classpath {rest}"), "Sum: 0"),
            None => (run.stdout, said),
        };
        let mut shell = Command::new("sh");
        shell.args(["-c", &line]).current_dir(scratch.path(""));
        let mut shell = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        _ = shell.stdin.take().unwrap().write_all(typed.as_bytes());
        let output = shell.wait_with_output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains(said), "{line}: {output:?}");
    }
}
