"""Times a command."""

import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float


def cost(command: Command, folder: Path | None = None) -> Cost:
    """Fails unless the command succeeds."""
    started = time.monotonic()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, list(command)[:6])
    return Cost(time.monotonic() - started, usage.ru_maxrss / 1024)


def medians(commands: Sequence[Command], rounds: int) -> list[float]:
    """The commands take turns, so that a change of load hits them alike."""
    times = [[cost(command).seconds for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]
