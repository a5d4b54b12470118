"""What a student or a teacher waits for: a whole check, its first finding, and builds that were done before."""

import os
import pty
import select
import statistics
import subprocess
import termios
import time
from pathlib import Path

from classroom import write_class
from measure import Command, medians
from subjects import Subject

SAMPLED_FAULTS = 12


def checks(binary: Path, work: Path) -> None:
    print("\nThe default check of a right program, built anew, against that of the C one")
    # An empty cache each time.
    anew: Command = ["sh", "-c", 'XDG_CACHE_HOME=$(mktemp -d -p "$0") exec "$@"', work, binary, "check"]
    commands: list[Command] = [[*anew, Subject(name).path] for name in ("c", "python", "java")]
    times = medians(commands, 5)
    for name, seconds in zip(("C", "Python", "Java"), times, strict=True):
        print(f"  {name}: {seconds:.1f} s, {seconds / times[0]:.1f} times")


def first_finding(binary: Path, work: Path) -> None:
    print("\nTime to the first finding on a terminal, as a share of the whole check; builds come from the cache")
    for name in ("c-fresh", "python-fresh", "java-fresh"):
        subject, shares = Subject(name), []
        for fault in subject.faults[:: len(subject.faults) // SAMPLED_FAULTS]:
            path = work / subject.path.name
            path.write_text(subject.source_with([fault]) or "")
            build: Command = [binary, "check", path, "--cases=1", "--hints=none"]
            subprocess.run(build, stdout=subprocess.DEVNULL, check=False)
            first, whole = watch([binary, "check", path, "--hints=none"])
            shares.append(first / whole)
        print(f"  {name}: median {statistics.median(shares):.2f}, from {min(shares):.2f} to {max(shares):.2f}")


def watch(command: Command) -> tuple[float, float]:
    """The seconds until a finding's input is on the screen, and until the command ends."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, 100))
    started, first, screen = time.monotonic(), None, b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env={**os.environ, "TERM": "xterm"}) as run:
        while run.poll() is None:
            if select.select([ours], [], [], 0.005)[0]:
                screen += os.read(ours, 1 << 16)
            if first is None and "│".encode() in screen:
                first = time.monotonic() - started
    whole = time.monotonic() - started
    os.close(ours)
    os.close(theirs)
    return first or whole, whole


def builds(binary: Path, work: Path) -> None:
    print("\nCalls of a compiler that run, and that come from the cache")
    write_class(work / "class", 4)
    grade: Command = [binary, "grade", "-v", work / "class", "--out", work / "out", "--cases=100"]
    commands: dict[str, Command] = {
        name: [binary, "check", "-v", Subject(name).path, "--cases=100"] for name in ("c", "cpp", "java", "python")
    }
    for name, command in {**commands, "a class": grade}.items():
        first = count_builds(command)
        if command is grade:
            with (work / "class/student-001/Solution.java").open("a") as source:
                source.write("// Handed in again.\n")
        print(f"  {name}: {first}; again{', one student changed' * (command is grade)}: {count_builds(command)}")


def count_builds(command: Command) -> tuple[int, int]:
    log = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    return log.count("ran a build step"), log.count("took a build step from the cache")
