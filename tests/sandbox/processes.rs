//! Other processes, the network, and what is left afterwards.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::machine::{OFF, assert_found, assert_passed, machines};

fn eventually(condition: impl Fn() -> bool) -> bool {
    (0..1000).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        condition()
    })
}

#[test]
fn no_socket_can_be_reached() {
    for machine in machines() {
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
        machine.assert_denied("tcp", &tcp.local_addr().unwrap().port().to_string());
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        machine.assert_denied("udp", &udp.local_addr().unwrap().port().to_string());
        let path = machine.scratch.path("listener");
        let _local = UnixListener::bind(&path).unwrap();
        machine.hand_over(&path);
        machine.assert_denied("socket", path.to_str().unwrap());
    }
}

#[test]
fn the_checker_can_be_neither_signalled_nor_inspected() {
    for machine in machines() {
        machine.assert_denied("signal-parent", "");
        for file in ["environ", "mem", "exe"] {
            machine.assert_denied("inspect-parent", file);
        }
        if !machine.flags.contains('u') {
            machine.assert_denied("signal", &std::process::id().to_string());
        }
    }
}

#[test]
fn a_child_that_holds_the_pipe_after_setsid_ends_with_its_case() {
    for machine in machines() {
        for flags in [&[], OFF] {
            assert_passed(&machine.attempt("orphan", "", flags));
            assert!(machine.is_tidy());
        }
    }
}

#[test]
fn a_timeout_ends_the_children_too() {
    for machine in machines() {
        assert_found(&machine.attempt("sleep", "", &["--time-limit", "0.05"]), "timeout");
        assert!(machine.is_tidy());
    }
}

#[test]
fn nothing_survives_the_checker_being_interrupted_or_killed() {
    for machine in machines() {
        let signals = [Signal::INT, Signal::KILL].into_iter();
        let set_ups = signals.flat_map(|it| [(it, "auto"), (it, "off")]);
        for ((signal, sandbox), is_fresh) in set_ups.flat_map(|it| [(it, true), (it, false)]) {
            let mut command = machine.command(&["check", "--cmd", "./subject sleep @"]);
            command.args(["--input", "print.txt", "--time-limit", "60", "--sandbox", sandbox]);
            command.args(is_fresh.then_some("--fresh"));
            let mut checker = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            let started = eventually(|| machine.processes() == if is_fresh { 2 } else { 3 });
            kill_process(Pid::from_child(&checker), signal).unwrap();
            let status = checker.wait().unwrap();
            assert!(started && !matches!(status.code(), Some(0 | 1)), "{status}");
            assert!(eventually(|| machine.is_tidy()), "{signal:?} with the sandbox {sandbox}");
        }
    }
}
