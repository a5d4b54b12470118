//! What the machine does to a run is never a mark.

use std::process::Command;

use serde_json::Value;

use super::machine::{OFF, assert_found, assert_passed, machines};
use crate::common::{BINARY, Run, Scratch, have};

const DEEP: &str = "#include <stdio.h>\nint table[100000] = {1};\n\
    int down(int n) { volatile char pad[1000]; pad[0] = 0; return (n ? down(n - 1) : 0) + pad[0]; }\n\
    int main(void) { down(4000); puts(\"root\"); }";

/// Checks the folder `work` from a shell that has run `setup`.
fn check_after(scratch: &Scratch, setup: &str, flags: &[&str]) -> Value {
    scratch.write("print.txt", "Print()\n");
    let mut shell = Command::new("bash");
    shell.args(["-c", &format!("{setup} && exec \"$@\""), "-", BINARY, "check", "work"]);
    shell.args(["--input", "print.txt", "--io", "stdio", "--format", "json"]).args(flags);
    shell.env("XDG_CACHE_HOME", scratch.cache.path());
    Run::from(shell.current_dir(scratch.path("")).output().unwrap()).json()
}

#[track_caller]
fn assert_unmarked(report: &Value, cause: &str) {
    assert!(report["verdict"] == "checker-error" && report["score"].is_null(), "{report:#}");
    assert!(report["message"].to_string().contains(cause), "{report:#}");
}

#[test]
fn soft_limits_are_not_inherited_and_hard_ones_are_named() {
    if !have("cc") {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("work/main.c", DEEP);
    assert_passed(&check_after(&scratch, "ulimit -S -s 2048 -f 200 -n 20", &[]));
    assert_unmarked(&check_after(&scratch, "ulimit -s 2048", &[]), "ulimit -Hs");
    assert_unmarked(&check_after(&scratch, "ulimit -f 200", &[]), "ulimit -Hf");
}

#[test]
fn a_jvm_that_cannot_start_marks_nobody_but_saying_so_saves_nobody() {
    if !have("java") {
        return;
    }
    let scratch = Scratch::new();
    scratch.script("work/run", "#!/bin/sh\njava -version && echo root\n");
    assert_unmarked(&check_after(&scratch, "ulimit -v 1000000", &["-j", "1"]), "ulimit -Hv");
    scratch.script(
        "work/run",
        "#!/bin/sh\necho Error occurred during initialization of VM >&2\nexit 1\n",
    );
    assert_eq!(check_after(&scratch, "true", &[])["verdict"], "fail");
}

#[test]
fn a_build_that_the_machine_stops_is_no_build_error() {
    if !have("cc") {
        return;
    }
    let scratch = Scratch::new();
    scratch.write("work/main.c", DEEP);
    let full = "echo 'ld: No space left on device'; exit 1";
    assert_unmarked(&check_after(&scratch, "true", &["--build", full]), "No space left");
    let once = format!("if mkdir tried; then {full}; fi; cc main.c");
    assert_passed(&check_after(&scratch, "true", &["--build", &once]));
    scratch.write("work/main.c", "int main(void) { puts(\"No space left on device\") }");
    assert_eq!(check_after(&scratch, "true", &[])["verdict"], "build-error");
}

#[test]
fn a_run_that_is_killed_is_run_again() {
    let scratch = Scratch::new();
    // Only unconfined can a run leave word for the next. Every third run survives.
    let runs = scratch.write("runs", "").display().to_string();
    let script = format!(
        "#!/bin/sh\necho >> '{runs}'\n[ $(($(wc -l < '{runs}') % 3)) = 0 ] || kill -9 $$\necho root\n"
    );
    scratch.script("work/run", &script);
    assert_passed(&check_after(&scratch, "true", OFF));
    scratch.script("work/run", "#!/bin/sh\nkill -9 $$\n");
    assert_unmarked(&check_after(&scratch, "true", OFF), "killed 3 times");
}

#[test]
fn a_full_scratch_folder_is_named_under_every_convention() {
    for machine in machines() {
        let fill = "for name in a b c d e; do head -c 16000000 /dev/zero > \"$TMPDIR/$name\"; done";
        for (end, io) in [("echo wrong", "stdio"), ("echo wrong > \"$2\"", "files")] {
            machine.scratch.script("work/run", &format!("#!/bin/sh\n{fill}\n{end}\n"));
            let report = machine.run(&["work/run", "--input", "print.txt", "--io", io]).json();
            assert!(report["findings"][0]["message"].to_string().contains("scratch"), "{report:#}");
        }
    }
}

#[test]
fn older_kernels_change_no_verdict() {
    for mut machine in machines().skip(1).take(1) {
        let base = machine.flags.clone();
        machine.flags = format!("{base}l");
        machine.file("work/main.c", "#include <stdlib.h>\nint main(void) { abort(); }");
        let report = machine.check(&["work"]);
        assert_found(&report, "crash");
        assert!(report["findings"][0]["message"].to_string().contains("abort"), "{report:#}");

        machine.flags = format!("{base}m");
        assert_passed(&machine.attempt("nothing", "", &[]));

        if have("rustc") {
            machine.flags = format!("{base}r");
            machine.file("rust/Cargo.toml", "[package]\nname = 'tree'\nedition = '2021'");
            machine.file("rust/src/lib.rs", "pub fn name() -> String { \"root\".into() }");
            machine.file("rust/src/main.rs", "fn main() { println!(\"{}\", tree::name()); }");
            let mut command =
                machine.command(&["check", "rust", "--input", "print.txt", "--format", "json"]);
            // rustup finds its toolchains from the real home.
            command.env("HOME", std::env::home_dir().unwrap());
            assert_passed(&Run::from(command.output().unwrap()).json());
        }
    }
}

#[test]
fn without_landlock_roots_programs_can_run_as_another_user() {
    for mut machine in machines()
        .filter(|machine| !machine.flags.contains('u') && rustix::process::geteuid().is_root())
    {
        machine.flags.push('l');
        let secret = machine.file("source/config.toml", "");
        std::fs::set_permissions(&secret, std::os::unix::fs::PermissionsExt::from_mode(0o600))
            .unwrap();
        let source = format!(
            "#include <stdio.h>\nint main(void) {{ puts(fopen(\"{secret}\", \"r\") ? \"allowed\" : \"root\"); }}"
        );
        machine.file("work/main.c", &source);
        assert_eq!(machine.check(&["work"])["verdict"], "fail");
        let mut command =
            machine.command(&["check", "work", "--input", "print.txt", "--format", "json"]);
        assert_passed(
            &Run::from(command.env("TRITREE_CHECK_USER", "65534").output().unwrap()).json(),
        );
        assert!(machine.is_tidy());
    }
}
