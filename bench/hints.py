#!/usr/bin/env python3
"""Measures the hints on programs with a fault in one line: its rank, repairs, and the time added."""

import argparse
import difflib
import json
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from subjects import PROJECT

Report = dict[str, Any]


@dataclass(frozen=True)
class Program:
    name: str
    file: str
    source: str
    line: int


@dataclass(frozen=True)
class Result:
    rank: int | None
    has_locations: bool
    is_repaired: bool
    is_all_passed: bool | None
    added: float


def one_line_faults(folder: Path, table: str = "faults.toml") -> list[Program]:
    """Those that replace exactly one line by one line. Where a fault names its site, that is the line to find."""
    path = next(file for file in folder.iterdir() if file.suffix != ".toml")
    right, programs = path.read_text(), []
    for fault in tomllib.loads((folder / table).read_text())["fault"]:
        source = right
        for edit in fault["edits"]:
            source = source.replace(edit["find"], edit["replace"])
        matcher = difflib.SequenceMatcher(None, right.splitlines(), source.splitlines(), autojunk=False)
        changes = [change for change in matcher.get_opcodes() if change[0] != "equal"]
        if [(end - start, to - at) for _, start, end, at, to in changes] == [(1, 1)]:
            above = source[: source.index(fault["site"])].count("\n") if "site" in fault else changes[0][3]
            programs.append(Program(f"{folder.name}.{fault['name']}", path.name, source, above + 1))
    return programs


def check(binary: str, file: str, source: str, *flags: str) -> tuple[Report, float]:
    """Also returns the hints' time as a multiple of the check's own, both from this one run."""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / file).write_text(source)
        command = [binary, "check", "-v", str(Path(folder) / file), "--format", "json", *flags]
        started = time.monotonic()
        cache = {**os.environ, "XDG_CACHE_HOME": f"{folder}/.cache"}
        run = subprocess.run(command, capture_output=True, text=True, check=False, env=cache)
        seconds = time.monotonic() - started
    own = re.search(r"time for hints.* seconds=([\d.]+)", run.stderr)
    return json.loads(run.stdout), float(own[1]) / (seconds - float(own[1])) if own else 0.0


def measure(binary: str, program: Program, recheck: bool, level: str) -> Result | None:
    """None if the check does not catch the fault."""
    report, added = check(binary, program.file, program.source, "--hints", level)
    if not report["findings"]:
        print(program.name, report["verdict"], flush=True)
        return None
    lines = [location["line"] for location in report["findings"][0]["locations"]]
    repair = next((finding["repair"] for finding in report["findings"] if finding["repair"]), None)
    is_all_passed = None
    if repair and recheck:
        text = program.source.split("\n")
        text[repair["line"] - 1] = text[repair["line"] - 1].replace(repair["before"], repair["after"])
        is_all_passed = check(binary, program.file, "\n".join(text), "--hints", "none")[0]["verdict"] == "pass"
    kinds = ",".join(finding["kind"] for finding in report["findings"])
    print(program.name, kinds, program.line, lines, repair and repair["after"], is_all_passed, f"+{added:.1f}x", flush=True)
    rank = lines.index(program.line) + 1 if program.line in lines else None
    return Result(rank, bool(lines), bool(repair), is_all_passed, added)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="+", help="folders of tests/programs/tritree, such as c-lines")
    parser.add_argument("--binary", default=str(PROJECT / "target/release/tritree-check"))
    parser.add_argument("--sample", type=int, help="at most this many faults of each subject, drawn with the seed 0")
    parser.add_argument("--recheck", action="store_true", help="check each repaired program again")
    parser.add_argument("--sites", action="store_true", help="measure crashes and hangs, at the level `crash`")
    options = parser.parse_args()
    results: list[Result] = []
    level = "crash" if options.sites else "repair"
    for name in options.subjects:
        programs = one_line_faults(PROJECT / "tests/programs/tritree" / name, "sites.toml" if options.sites else "faults.toml")
        print(f"{name} has {len(programs)} faults in one line")
        random.Random(0).shuffle(programs)
        measured = (measure(options.binary, program, options.recheck, level) for program in programs[: options.sample])
        results.extend(result for result in measured if result)
    for label, flags in {
        "some line named": [result.has_locations for result in results],
        "first": [result.rank == 1 for result in results],
        "first, where a line is named": [result.rank == 1 for result in results if result.has_locations],
        "repaired": [result.is_repaired for result in results],
        "repaired programs that pass": [r.is_all_passed for r in results if r.is_all_passed is not None],
    }.items():
        print(f"{label}: {sum(flags)} of {len(flags)}")
    added = [result.added for result in results]
    print(f"time added, in checks: median {statistics.median(added):.1f}, most {max(added):.1f}")


if __name__ == "__main__":
    main()
