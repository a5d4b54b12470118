"""The cost of running cases: against a bare loop, and against peers."""

import shutil
import subprocess
from pathlib import Path

from measure import Command, cost, medians
from subjects import PROJECT, Subject

CASES = 2000
SMALL = 1500
PEER_CASES = 200
FILES_MAIN = """#include <stdio.h>
int solve(void);
int main(int argc, char **argv) {
    return argc == 3 && freopen(argv[1], "r", stdin) && freopen(argv[2], "w", stdout) ? solve() : 2;
}
"""


def small_corpus(binary: Path, folder: Path, count: int) -> list[Path]:
    cost([binary, "gen", "--out", folder, "--cases", str(count + 50)])
    small = [path for path in sorted(folder.glob("*.in")) if path.stat().st_size < SMALL][:count]
    kept = {path.stem for path in small}
    for path in folder.iterdir():
        if path.stem not in kept:
            path.unlink()
    return small


def native(binary: Path, work: Path) -> None:
    source = Subject("c").path
    (work / "files.c").write_text(FILES_MAIN)
    builds: list[Command] = [
        ["-o", "stdio", source],
        ["-c", "-Dmain=solve", "-o", "solve.o", source],
        ["-o", "files", "files.c", "solve.o"],
        ["-o", "bare_loop", PROJECT / "bench/bare_loop.c", "-pthread"],
    ]
    for arguments in builds:
        subprocess.run(["cc", "-O2", *arguments], cwd=work, check=True)
    inputs = small_corpus(binary, work / "corpus", CASES)
    print(f"\nNative: {len(inputs)} small cases, sandbox on; time as a multiple of the bare loop's")
    for jobs in ("1", "2"):
        check: Command = [binary, "check", "--corpus", work / "corpus", "-j", jobs]
        loop: Command = [work / "bare_loop", jobs, work / "stdio", *inputs]
        bare, stdio, files = medians([loop, [*check, work / "stdio"], [*check, work / "files"]], 7)
        print(f"  {jobs} job(s): bare loop {bare:.2f} s; standard I/O {stdio / bare:.2f}; file I/O {files / bare:.2f}")
    peers(binary, work)


def peers(binary: Path, work: Path) -> None:
    inputs = small_corpus(binary, work / "few", PEER_CASES)
    bare = medians([[work / "bare_loop", "1", work / "stdio", *inputs]], 5)[0]
    if shutil.which("oj"):
        seconds = cost(["oj", "test", "-c", work / "stdio", "-d", work / "few"]).seconds
        print(f"  online-judge-tools, {PEER_CASES} cases: {seconds / bare:.1f}")
    else:
        print("  online-judge-tools is not installed")
    if shutil.which("quicktest"):
        # It takes sources and makes its own inputs, so a run of one case stands for its builds.
        shutil.copy(Subject("c").path, work / "target.c")
        shutil.copy(Subject("c").path, work / "correct.c")
        (work / "gen.c").write_text('#include <stdio.h>\nint main(void) { puts("Print()"); return 0; }\n')
        command = ["quicktest", "cmp", "--target-file=target.c", "--correct-file=correct.c", "--gen-file=gen.c"]
        few, many = (cost([*command, f"--test-cases={count}"], work).seconds for count in (1, 5 * PEER_CASES + 1))
        print(f"  quicktest, {5 * PEER_CASES} cases: {(many - few) / (5 * bare):.1f}")
    else:
        print("  quicktest is not installed")
