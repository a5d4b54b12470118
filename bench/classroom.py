"""Grades a made-up class of Java programs at the default settings."""

import csv
import random
import subprocess
import time
from collections import Counter
from pathlib import Path

from measure import medians
from subjects import Subject

# Of 14 public student solutions none was right, and 4 could hang.
RIGHT, HANGING = 0.1, 4 / 14


def write_class(folder: Path, students: int) -> None:
    subject, dice = Subject("java"), random.Random(0)
    hangs = [fault for fault in subject.faults if fault.name.endswith("-hangs")]
    others = [fault for fault in subject.faults if fault not in hangs]
    for number in range(1, students + 1):
        kind, source = dice.random(), None
        while source is None:
            faults = [] if kind < RIGHT else dice.sample(others, dice.randint(1, 3))
            source = subject.source_with(faults[1:] + [dice.choice(hangs)] if kind > 1 - HANGING else faults)
        (folder / f"student-{number:03}").mkdir(parents=True)
        (folder / f"student-{number:03}/Solution.java").write_text(source)


def peak_mib(pid: int) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return max((int(line.split()[1]) / 1024 for line in lines if line.startswith("VmHWM")), default=0)


def classroom(binary: Path, work: Path, students: int = 60) -> None:
    write_class(work / "class", students)
    print(f"\nClass: {students} Java programs", flush=True)
    javac = medians([["javac", "-d", work / "classes", work / "class/student-001/Solution.java"]], 5)[0]
    started, peaks = time.monotonic(), {}
    with subprocess.Popen([binary, "grade", work / "class", "--out", work / "out"], stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            if peak := peak_mib(run.pid):
                peaks[len(list((work / "out/results").glob("*.json")))] = peak
            time.sleep(0.5)
    with (work / "out/grades.csv").open(encoding="utf-8-sig") as file:
        verdicts = Counter(row["verdict"] for row in csv.DictReader(file))
    early = max(peak for done, peak in peaks.items() if done <= students // 4)
    each = (time.monotonic() - started) / students
    print(f"  {each:.2f} s a student, {each / javac:.1f} times a plain javac of {javac:.2f} s; {dict(verdicts)}")
    print(f"  the checker's peak: {early:.0f} MiB after a quarter of the class, {max(peaks.values()):.0f} MiB after all")
