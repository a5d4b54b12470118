//! Time, memory, processes, output and disk.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use super::machine::{OFF, assert_found, assert_passed, install, machines};
use crate::common::{Run, project};

#[test]
fn a_memory_hog_never_passes_though_its_answer_is_right() {
    for machine in machines() {
        for action in ["memory", "shared-memory", "spread-memory"] {
            assert_found(&machine.attempt(action, "", &["--memory-limit", "32"]), "memory-limit");
        }
        assert_passed(&machine.attempt("memory", "", &["--memory-limit", "64"]));
    }
}

#[test]
fn processes_are_bounded() {
    for machine in machines() {
        assert_found(&machine.attempt("processes", "", &[]), "crash");
        assert!(machine.is_tidy());
    }
}

#[test]
fn the_scratch_folder_and_the_output_file_are_bounded() {
    for machine in machines() {
        // The subject gives the right answer if the kernel refuses its writes.
        let report = machine.attempt("fill-scratch", "", &[]);
        if !report["sandbox"]["enforced"].to_string().contains("namespaces") {
            assert_found(&report, "output-limit");
        } else {
            assert_passed(&report);
        }
        let flood = ["--cmd", "./subject flood-file {output}", "--output-limit", "1"];
        assert_found(&machine.check(&flood), "output-limit");
    }
}

#[test]
fn the_limits_stay_with_the_sandbox_off() {
    for machine in machines().take(1) {
        for (action, limit, kind) in [
            ("spin", ["--time-limit", "0.05"], "timeout"),
            ("sleep", ["--time-limit", "0.05"], "timeout"),
            ("memory", ["--memory-limit", "32"], "memory-limit"),
            ("flood", ["--output-limit", "1"], "output-limit"),
            ("processes", ["--time-limit", "2"], "crash"),
        ] {
            assert_found(&machine.attempt(action, "", &[&limit, OFF].concat()), kind);
            assert!(machine.is_tidy());
        }
    }
}

#[test]
fn the_checker_stays_small_under_a_flood_of_output() {
    for machine in machines() {
        let mut command =
            machine.command(&["check", "--cmd", "./subject flood @", "--cases", "30"]);
        let report = fs::File::create(machine.scratch.path("report")).unwrap();
        let mut checker = command.args(["--format", "json"]).stdout(report).spawn().unwrap();
        let mut peak_kib = 0;
        while checker.try_wait().unwrap().is_none() {
            let status = fs::read_to_string(format!("/proc/{}/status", checker.id())).unwrap();
            let peak = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1);
            peak_kib = peak.map_or(peak_kib, |kib| kib.parse().unwrap());
            std::thread::sleep(Duration::from_millis(5));
        }
        assert!((1..100 << 10).contains(&peak_kib), "{peak_kib} KiB");
        assert_found(
            &serde_json::from_str(&machine.scratch.read("report")).unwrap(),
            "output-limit",
        );
    }
}

#[test]
fn full_standard_error_and_unread_input_block_nothing() {
    for machine in machines() {
        assert_passed(&machine.attempt("flood-errors", "", &[]));
        machine.file("case/1.in", &("DelL(nothing-of-this-name)\n".repeat(4000) + "Print()\n"));
        assert_passed(&machine.attempt("nothing", "", &[]));
    }
}

#[test]
fn bytes_that_are_no_text_are_a_wrong_answer_and_are_shown() {
    for machine in machines().take(1) {
        machine.scratch.script("work/run", "#!/bin/sh\nprintf 'root\\377\\000\\302\\240\\n'\n");
        let run: Run =
            machine.command(&["work/run", "--input", "print.txt"]).output().unwrap().into();
        assert_eq!(run.status, Some(1), "{run:?}");
        assert!(!run.stdout.contains(['\0', '\u{a0}', '\u{fffd}']), "{run:?}");
    }
}

#[test]
fn a_build_that_never_stops_writing_is_stopped() {
    for machine in machines() {
        machine.file("work/main.c", "");
        let report = machine.check(&["work", "--build", "head -c 100000000 /dev/zero"]);
        assert!(report["build_log"].as_str().unwrap().starts_with("The build passed its limit"));
    }
}

#[test]
fn a_right_program_passes_with_sixteen_jobs_on_busy_cores() {
    for machine in machines() {
        install(project("tests/programs/tritree/c/solution.c"), &machine.scratch.path("main.c"));
        let busy = || {
            let mut subject = Command::new(machine.scratch.path("subject"));
            subject.args(["spin", "@"]).stdout(Stdio::null()).spawn().unwrap()
        };
        let loops = [busy(), busy()];
        let run = machine.run(&["main.c", "-j", "16", "--cases", "200"]);
        for mut busy in loops {
            busy.kill().and_then(|()| busy.wait()).unwrap();
        }
        assert_passed(&run.json());
    }
}
