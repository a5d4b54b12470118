#!/usr/bin/env python3
"""Measures the findings on faulty programs: caught, how many, how small, and the rule group."""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from subjects import PROJECT, SOURCES, Fault, Subject

Report = dict[str, Any]


def check(binary: str, subject: Subject, faults: list[Fault], seed: int) -> Report:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / subject.path.name
        source.write_text(subject.source_with(faults) or "")
        flags = ["--assignment", subject.assignment, "--seed", str(seed), "--format", "json"]
        started = time.monotonic()
        run = subprocess.run([binary, "check", str(source), *flags], capture_output=True, check=False)
    report: Report = json.loads(run.stdout)
    report["seconds"] = time.monotonic() - started
    return report


def combinations(subject: Subject, size: int, count: int) -> list[list[Fault]]:
    """Seeded draws of faults from different rule groups."""
    dice = random.Random(0)
    drawn: list[list[Fault]] = []
    while len(drawn) < count:
        faults = dice.sample(subject.faults, size)
        groups = [group for fault in faults for group in fault.groups]
        if len(set(groups)) == len(groups) and subject.source_with(faults):
            drawn.append(faults)
    return drawn


def group(finding: Report) -> str:
    return str(finding["rule"]).split(".")[0]


def is_group_right(faults: list[Fault], report: Report) -> bool:
    return bool(report["findings"]) and any(group(report["findings"][0]) in fault.groups for fault in faults)


def are_all_groups_named(faults: list[Fault], report: Report) -> bool:
    named = {group(finding) for finding in report["findings"]}
    return all(named.intersection(fault.groups) for fault in faults if fault.groups)


def summarise(results: list[tuple[list[Fault], Report]]) -> None:
    def share(label: str, flags: list[bool]) -> None:
        print(f"{label}: {sum(flags)} of {len(flags)}")

    share("caught", [report["verdict"] == "fail" for _, report in results])
    share("as many findings as faults", [len(r["findings"]) == len(f) for f, r in results])
    share("one more", [len(r["findings"]) == len(f) + 1 for f, r in results])
    share("fewer", [len(r["findings"]) < len(f) for f, r in results])
    share("a finding in each fault's group", [are_all_groups_named(f, r) for f, r in results])
    single = [(f, r) for f, r in results if len(f) == 1 and r["findings"]]
    labelled = [(f, r) for f, r in single if f[0].groups]
    share("right group", [is_group_right(f, r) for f, r in labelled])
    undiagnosed = [(f, r) for f, r in labelled if not r["findings"][0]["mistake"]]
    share("right group where no catalogued mistake matched", [is_group_right(f, r) for f, r in undiagnosed])
    if single:
        print("median lines:", statistics.median(r["findings"][0]["input"].count("\n") for _, r in single))
    seconds = [report["seconds"] for _, report in results]
    print(f"seconds: median {statistics.median(seconds):.1f}, most {max(seconds):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="+", choices=SOURCES)
    parser.add_argument("--binary", default=str(PROJECT / "target/release/tritree-check"))
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--field", action="store_true", help="only the faults seen in the field")
    parser.add_argument("--only", nargs="*", help="only the faults with these names")
    parser.add_argument("--triples", type=int, help="this many programs with three faults each")
    parser.add_argument("--reports", type=Path, help="a folder to keep the reports in")
    options = parser.parse_args()
    results = []
    for name in options.subjects:
        subject = Subject(name)
        wanted = [fault for fault in subject.faults if fault.field or not options.field]
        programs = [[fault] for fault in wanted if not options.only or fault.name in options.only]
        for faults in combinations(subject, 3, options.triples) if options.triples else programs:
            for seed in range(options.seeds):
                report = check(options.binary, subject, faults, seed)
                results.append((faults, report))
                label = f"{name}.{'+'.join(fault.name for fault in faults)}"
                due = ",".join("/".join(fault.groups) for fault in faults)
                found = [f"{f['rule']}{'!' if f['mistake'] else ''}:{f['input'].count(chr(10))}" for f in report["findings"]]
                print(f"{label} [{due}] {report['verdict']} {report['score']} {report['seconds']:.1f}s", *found, flush=True)
                if options.reports:
                    (options.reports / f"{label}.json").write_text(json.dumps(report))
    summarise(results)


if __name__ == "__main__":
    main()
