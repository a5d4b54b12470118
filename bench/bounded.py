"""What a check of a program that never ends costs, against that of a right one."""

import subprocess
import time
from pathlib import Path

from subjects import Subject

HANGS = "public class Solution { public static void main(String[] words) { while (true) {} } }"


def bounded(binary: Path, work: Path) -> None:
    java, fresh = Subject("java"), Subject("java-fresh")
    exponential = [fault for fault in Subject("c-fresh").faults if fault.name == "add-search-repeats-recursion"]
    programs = {
        "right, Java": ("Solution.java", java.source_with([])),
        "another right one, Java": ("Solution.java", fresh.source_with([])),
        "always hangs, Java": ("Solution.java", HANGS),
        "exponential in the depth, C": ("solution.c", Subject("c-fresh").source_with(exponential)),
    }
    times: list[float] = []
    for number, (label, (name, source)) in enumerate(programs.items()):
        path = work / str(number) / name
        path.parent.mkdir()
        path.write_text(source or "")
        started = time.monotonic()
        subprocess.run([binary, "check", path, "--hints=none"], stdout=subprocess.DEVNULL, check=False)
        times.append(time.monotonic() - started)
        print(f"{label}: {times[-1]:.1f} s, {times[-1] / times[0]:.1f} times the first", flush=True)
