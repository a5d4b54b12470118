#!/usr/bin/env python3
"""Measures findings and marks on the faulty programs under tests/programs, alone and in mixtures."""

import argparse
import json
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from subjects import PROJECT, SOURCES, Fault, Subject

Report = dict[str, Any]
Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class Bench:
    options: argparse.Namespace
    folder: Path

    def each(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        with ThreadPoolExecutor(self.options.jobs) as pool:
            return list(pool.map(work, items))

    def write(self, subject: Subject, faults: list[Fault]) -> Path:
        source = Path(tempfile.mkdtemp(dir=self.folder)) / subject.path.name
        source.write_text(subject.source_with(faults) or "")
        return source

    def check(self, subject: Subject, faults: list[Fault], seed: int = 0, jobs: int = 1) -> Report:
        flags = ["--assignment", self.options.assignment or subject.assignment, "--seed", str(seed), f"-j{jobs}"]
        command = [self.options.binary, "check", self.write(subject, faults), *flags]
        started = time.monotonic()
        run = subprocess.run([*command, "--hints=none", "--format=json"], capture_output=True, check=False)
        report: Report = json.loads(run.stdout)
        report["seconds"] = time.monotonic() - started
        names = "+".join(fault.name for fault in faults)
        found = [f"{finding['rule']}:{finding['input'].count(chr(10))}" for finding in report["findings"]]
        print(f"  {names} {report['verdict']} {report['score']} {report['seconds']:.1f}s", *found, charged(report), flush=True)
        return report

    def is_exposed(self, subject: Subject, fault: Fault, report: Report) -> bool:
        """Whether the program with just this fault fails on the input of some finding."""
        source = self.write(subject, [fault])
        program = source.with_name("program")
        build: list[str | Path] = ["true"]
        command: list[str | Path] = [sys.executable, source]
        if source.suffix == ".java":
            build, command = ["javac", source], ["java", "-Xmx512m", "-cp", source.parent, source.stem]
        elif source.suffix != ".py":
            build, command = ["cc" if source.suffix == ".c" else "c++", "-w", "-O2", "-o", program, source], [program]
        subprocess.run(build, check=True)
        for finding in report["findings"]:
            with tempfile.TemporaryFile() as output:
                run = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=output, stderr=subprocess.DEVNULL)
                for limit, most in ((resource.RLIMIT_CPU, 2), (resource.RLIMIT_FSIZE, 1 << 23), (resource.RLIMIT_DATA, 1 << 30)):
                    resource.prlimit(run.pid, limit, (most, most))
                run.communicate(finding["input"].encode())
                output.seek(0)
                if run.returncode < 0 or output.read().rstrip(b"\n") != finding["expected"].encode().rstrip(b"\n"):
                    return True
        return False


def share(label: str, flags: Iterable[bool]) -> None:
    listed = list(flags)
    print(f"{label}: {sum(listed)} of {len(listed)}", flush=True)


def charged(report: Report) -> list[str]:
    """The rules that the mark sets aside, and those of its slips of form."""
    slips = [finding["rule"] for finding in report["findings"] if finding.get("slip")]
    return [rule["rule"] for rule in report["rules"] if rule.get("set_aside") or rule["rule"] in slips]


def singles(bench: Bench, subject: Subject) -> None:
    faults = subject.faults[:: bench.options.every]
    reports = bench.each(lambda fault: bench.check(subject, [fault]), faults)
    caught = [(fault, report) for fault, report in zip(faults, reports, strict=True) if report["findings"]]
    share("caught", (report["verdict"] == "fail" for report in reports))
    share("one finding", (len(report["findings"]) == 1 for _, report in caught))
    labelled = [(fault, report) for fault, report in caught if fault.groups]
    share("named in its group", (is_own(fault, [report["findings"][0]["rule"]]) for fault, report in labelled))
    share("charged within its group", (is_own(fault, charged(report)) for fault, report in labelled))
    print("charged elsewhere:", *(fault.name for fault, report in labelled if not is_own(fault, charged(report))))
    print("median lines:", statistics.median(report["findings"][0]["input"].count("\n") for _, report in caught))


def is_own(fault: Fault, rules: list[str]) -> bool:
    return all(str(rule).split(".")[0] in fault.groups for rule in rules)


def draw(subject: Subject, count: int, size: int) -> list[list[Fault]]:
    dice = random.Random(0)
    drawn: list[list[Fault]] = []
    while len(drawn) < count:
        faults = dice.sample(subject.faults, size)
        if subject.source_with(faults):
            drawn.append(faults)
    return drawn


def mixtures(bench: Bench, subject: Subject) -> None:
    def measure(faults: list[Fault]) -> tuple[int, int, list[bool]]:
        report = bench.check(subject, faults)
        hidden = [fault.name for fault in faults if not bench.is_exposed(subject, fault, report)]
        print("    hidden:", *hidden, flush=True)
        return len(hidden), len(report["findings"]), [is_no_lower(faults, report, it) for it in faults[: bench.options.mend]]

    def is_no_lower(faults: list[Fault], report: Report, mended: Fault) -> bool:
        better = bench.check(subject, [fault for fault in faults if fault != mended])
        failed = {rule["rule"]: rule["failed"] for rule in report["rules"]}
        if worse := [rule["rule"] for rule in better["rules"] if rule.get("failed", 0) > failed[rule["rule"]]]:
            print(f"    without {mended.name}, more cases fail of", *worse, flush=True)
        if better["exact_score"] < report["exact_score"]:
            print(f"    without {mended.name}, {report['score']} falls to {better['score']}", flush=True)
        return bool(better["exact_score"] >= report["exact_score"])

    results = bench.each(measure, draw(subject, bench.options.mixtures, bench.options.size))
    faults = len(results) * bench.options.size
    print(f"faults exposed: {faults - sum(result[0] for result in results)} of {faults}")
    print(f"findings: {sum(result[1] for result in results)}")
    share("with a fault mended, no lower score", (flag for result in results for flag in result[2]))


def seeds(bench: Bench, subject: Subject) -> None:
    [faults] = draw(subject, 1, bench.options.size)
    scores = bench.each(lambda seed: bench.check(subject, faults, seed, 1 + seed % 2)["exact_score"], range(bench.options.seeds))
    print(f"scores over {len(scores)} seeds, with one job and two by turns:", sorted(set(scores)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="+", choices=SOURCES)
    parser.add_argument("--binary", default=str(PROJECT / "target/release/tritree-check"))
    parser.add_argument("--assignment", help="a teacher's assignment in place of the built-in one")
    parser.add_argument("--every", type=int, default=1, help="check every so-manieth fault alone; 0 for none")
    parser.add_argument("--mixtures", type=int, default=0, help="how many programs with several faults")
    parser.add_argument("--size", type=int, default=6, help="how many faults those have")
    parser.add_argument("--mend", type=int, default=0, help="how many of those to mend, one at a time")
    parser.add_argument("--seeds", type=int, default=0, help="check the first mixture on this many seeds")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.subjects:
            print(f"== {name}", flush=True)
            for part, amount in ((singles, options.every), (mixtures, options.mixtures), (seeds, options.seeds)):
                if amount:
                    part(Bench(options, Path(folder)), Subject(name))


if __name__ == "__main__":
    main()
