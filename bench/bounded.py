"""What a check of a program that is slow or never ends costs, against that of a right one."""

import json
import subprocess
import time
from pathlib import Path

from subjects import Subject

HANGS = "public class Solution { public static void main(String[] words) { while (true) {} } }"
HEIGHT = """static int height(Node *node) {
    static volatile long calls;
    int most = 0;
    calls++;
    for (int i = 0; node != NULL && i < 3; i++)
        if (height(node->child[i]) > most) most = height(node->child[i]);
    return node == NULL ? 0 : most + 1;
}

static void print_tree(void) {
    static volatile int levels;
    levels = height(root);"""
BUSY = "for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 10;) {}\n"


def bounded(binary: Path, work: Path) -> None:
    java, fresh, native = Subject("java"), Subject("java-fresh"), Subject("c-fresh")
    search = [fault for fault in native.faults if fault.name == "add-search-repeats-recursion"]
    read = "if (!run_command(line))"
    programs = {
        "right, Java": ("Solution.java", java.source_with([])),
        "another right one, Java": ("Solution.java", fresh.source_with([])),
        "always hangs, Java": ("Solution.java", HANGS),
        "a search that doubles with depth, C": ("solution.c", native.source_with(search)),
        "a Print that doubles with depth, C": ("solution.c", native.edited("static void print_tree(void) {", HEIGHT)),
        "0.1 s a line, C": ("solution.c", "#include <time.h>\n" + native.edited(read, BUSY + read)),
    }
    times: list[float] = []
    for number, (label, (name, source)) in enumerate(programs.items()):
        path = work / str(number) / name
        path.parent.mkdir()
        path.write_text(source or "")
        started = time.monotonic()
        run = subprocess.run([binary, "check", path, "--hints=none", "--format=json"], capture_output=True, check=False)
        times.append(time.monotonic() - started)
        report = json.loads(run.stdout)
        outcome = f"score {report['score']}, findings {[finding['rule'] for finding in report['findings']]}"
        print(f"{label}: {times[-1]:.1f} s, {times[-1] / times[0]:.1f} times the first; {outcome}", flush=True)
