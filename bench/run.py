#!/usr/bin/env python3
"""Prints the figures on speed, memory and marks of docs/figures.md. Run it on a quiet machine."""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from bounded import bounded
from classroom import classroom
from commands import commands
from marks import marks
from publishing import publishing
from scale import references
from speed import native
from subjects import PROJECT
from waiting import builds, checks, first_finding

PARTS: dict[str, Callable[[Path, Path], None]] = {
    "native": native,
    "checks": checks,
    "commands": commands,
    "first-finding": first_finding,
    "builds": builds,
    "references": references,
    "bounded": bounded,
    "marks": marks,
    "publishing": publishing,
    "class": classroom,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all but the class")
    parser.add_argument("--binary", type=Path, help="by default a release build of this checkout")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    if not options.binary:
        subprocess.run(["cargo", "build", "--release"], cwd=PROJECT, check=True)
    binary = (options.binary or PROJECT / "target/release/tritree-check").resolve()
    for part in options.parts or [part for part in PARTS if part != "class"]:
        with tempfile.TemporaryDirectory(prefix="bench-") as work:
            os.environ["XDG_CACHE_HOME"] = f"{work}/cache"
            PARTS[part](binary, Path(work))


if __name__ == "__main__":
    main()
