#!/usr/bin/env python3
"""Measures the hints on programs that have six faults at once, and read and write files."""

import argparse
import random
import re
import statistics
import tempfile
import time

from hints import Program, check, one_line_faults
from subjects import PROJECT

FAULTS = 6
# Each keeps every line in its place.
TO_FILES = {
    "c-fresh": [
        (r'\bputs\("(.*)"\)', r'fputs("\1\\n", out)'),
        (r"\bputchar\((.*)\)", r"fputc(\1, out)"),
        (r"\bstd(in|out)\b", r"\1"),
        (r"typedef struct Node", "static FILE *in, *out; typedef struct Node"),
        (r"int main\(void\) \{", 'int main(int n, char **a) { if (n != 3) return 1; in = fopen(a[1], "r"); out = fopen(a[2], "w");'),
    ],
    "java-fresh": [
        (r"private final PrintWriter out = .*", "private static PrintWriter out;"),
        (r"\(System.in, (.*)", r'(new java.io.FileInputStream(args[0]), \1 out = new PrintWriter(args[1], "UTF-8");'),
    ],
    "python-fresh": [
        (r"\bprint\((?!.*file=)(.*)\)\n", r"print(\1, file=out)\n"),
        (r"sys\.stdin", "open(sys.argv[1])"),
        (r"    main\(\)", '    with open(sys.argv[2], "w") as out: main()'),
    ],
}


def with_files(subject: str, source: str) -> str:
    for find, replace in TO_FILES[subject]:
        source = re.sub(find, replace, source)
    return source


def mixed(right: str, faults: list[Program]) -> str:
    lines = right.split("\n")
    for fault in faults:
        lines[fault.line - 1] = fault.source.split("\n")[fault.line - 1]
    return "\n".join(lines)


def fails(binary: str, subject: str, fault: Program, text: str) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".in") as file:
        file.write(text)
        file.flush()
        flags = ["--input", file.name, "--hints", "none", "--io", "files"]
        return bool(check(binary, fault.file, with_files(subject, fault.source), *flags)[0]["findings"])


def measure(binary: str, subject: str, programs: int, seed: int) -> None:
    """A line is right if it is a fault's, and that fault alone fails the finding's input."""
    folder, dice = PROJECT / "tests/programs/tritree" / subject, random.Random(seed)
    singles = one_line_faults(folder)
    right, counts, ratios = (folder / singles[0].file).read_text(), [0, 0, 0], []
    for _ in range(programs):
        faults = dice.sample(list({fault.line: fault for fault in dice.sample(singles, len(singles))}.values()), FAULTS)
        times = [time.monotonic()]
        for source in (right, mixed(right, faults)):
            report = check(binary, faults[0].file, with_files(subject, source))[0]
            times.append(time.monotonic())
        ratios.append((times[2] - times[1]) / (times[1] - times[0]))
        for finding in report["findings"]:
            lines = [location["line"] for location in finding["locations"]]
            is_right = any([fault.line] == lines[:1] and fails(binary, subject, fault, finding["input"]) for fault in faults)
            counts = [counts[0] + 1, counts[1] + bool(lines), counts[2] + is_right]
            print(" ", sorted(fault.line for fault in faults), finding["kind"], finding["rule"], lines, is_right, flush=True)
    print(f"{subject}: {counts[0]} findings, {counts[1]} with a line, {counts[2]} with the right line first")
    print(f"  against a right program: median {statistics.median(ratios):.1f}, most {max(ratios):.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="+", choices=list(TO_FILES))
    parser.add_argument("--binary", default=str(PROJECT / "target/release/tritree-check"))
    parser.add_argument("--programs", type=int, default=6)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for subject in options.subjects:
        measure(options.binary, subject, options.programs, options.seed)


if __name__ == "__main__":
    main()
