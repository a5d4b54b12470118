"""The marks of programs with a command missing, with one fixed answer, or with a slip of form."""

import json
import subprocess
from pathlib import Path

from subjects import PROJECT, Subject

SLIPS = {
    "a banner": "'Welcome to my program\\n' + text",
    "a separator": "text.replace(SEPARATOR, ', ')",
    "a trailing blank": "text.replace('\\n', ' \\n')",
}
WRAPPER = """import io, sys
real, sys.stdout = sys.stdout, io.TextIOWrapper(io.BytesIO(), newline="")
def finish():
    sys.stdout.flush()
    text = sys.stdout.buffer.getvalue().decode()
    real.write({slip})
    real.flush()
try:
    exec({source!r}, {{"__name__": "__main__"}})
finally:
    finish()
"""


def marks(binary: Path, work: Path) -> None:
    def check(label: str, name: str, source: str, assignment: str) -> None:
        path = work / str(len(list(work.iterdir()))) / name
        path.parent.mkdir()
        path.write_text(source)
        command: list[str | Path] = [binary, "check", path, "--assignment", assignment, "--hints=none", "--format=json"]
        report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
        print(f"{Path(assignment).name}, {label}: score {report['score']}, findings {len(report['findings'])}", flush=True)

    native = Subject("c-fresh")
    no_exchange = native.edited("exchange(root, args, second);", "")
    check("no Exchange", "solution.c", no_exchange, "tritree")
    check("no Del either", "solution.c", no_exchange.replace("del(side, args);", ""), "tritree")
    solutions = {Subject(name).assignment: Subject(name).path for name in ("python-fresh", "plates", "nary")}
    solutions |= {str(path.parent): path for path in sorted(PROJECT.glob("examples/*/solution.py"))}
    for assignment, path in solutions.items():
        check("one fixed answer", "solution.py", f"print({'root' if assignment == 'tritree' else 1!r})", assignment)
        for label, slip in SLIPS.items():
            own = slip.replace("SEPARATOR", repr(" ; " if assignment == "tritree" else " "))
            check(label, "solution.py", WRAPPER.format(slip=own, source=path.read_text()), assignment)
