"""Runs a copy of a program, and tells where it is. hint/probe.rs describes its orders and what it writes.

A warm worker preloads the modules that a script names, such as enum for signal.
"""

import os
import signal
import sys
import time
import types
import typing

DETAILED = 20_000
FRAMES = 64
TICK, TICKS = 0.005, 250
# Following a program costs this many times as much as running it.
SLOWDOWN = 20

ORDER = os.environ["TRITREE_ORDER"]
FOLDER = os.path.dirname(ORDER)
with open(ORDER, encoding="utf-8") as order, open(os.path.join(FOLDER, "files"), encoding="utf-8") as names:
    mode, _, limit = order.read().split()
    script, *files = (os.path.join(FOLDER, name) for name in names.read().split("\0"))
numbers = {file: number for number, file in enumerate(files)}
most = int(limit) // SLOWDOWN
channel = os.dup(2)
seen: set[int] = set()
steps = current = 0
next_tick = time.perf_counter() + TICK


def stop(_signal: int, frame: typing.Optional[types.FrameType]) -> None:  # noqa: UP045
    calls: list[str] = []
    while frame and len(calls) < FRAMES:
        calls.append(f'File "{frame.f_code.co_filename}", line {frame.f_lineno}\n')
        frame = frame.f_back
    os.write(channel, os.fsencode("\036S" + "".join(reversed(calls))))
    os._exit(3)


def tell(step: int) -> None:
    if (mode != "h" or steps >= most // 2) and (step not in seen or (mode == "t" and steps < DETAILED)):
        seen.add(step)
        if mode == "t" and not sys.stdout.closed:
            sys.stdout.flush()
        os.write(channel, b"\036%d\037" % step)


def on_any_line(frame: types.FrameType, event: str, _argument: object) -> typing.Any:
    """A signal's handler would run only after a slow step, and so see the wrong line."""
    global steps, current, next_tick
    if time.perf_counter() > next_tick:
        os.write(channel, b"\036%d\037" % current)
        steps, next_tick = steps + 1, time.perf_counter() + TICK
        if steps >= TICKS:
            os._exit(3)
    if frame.f_code.co_filename not in numbers:
        return None
    if event == "line":
        current = numbers[frame.f_code.co_filename] << 22 | frame.f_lineno << 4
    return on_any_line


def on_call(called: types.FrameType, _event: str, _argument: object) -> typing.Any:
    if called.f_code.co_filename not in numbers:
        return None
    file, last = numbers[called.f_code.co_filename] << 22, called.f_lineno or 0
    tell(file | last << 4)

    def on_line(frame: types.FrameType, event: str, _argument: object) -> typing.Any:
        global steps
        nonlocal last
        steps += 1
        if steps > most:
            stop(0, frame)
        line = frame.f_lineno or last
        # Where a line led tells which way its test went.
        tell(file | last << 4 | (1 + (line - last) % 14 if event == "line" else 15))
        # A loop that goes round does not begin anew.
        if event == "line" and (mode != "h" or line > last):
            tell(file | line << 4)
        last = line
        return on_line

    return on_line


probe, main = sys.modules["__main__"], types.ModuleType("__main__")
sys.modules["__main__"] = main
main.__file__ = sys.argv[0] = script
with open(script, "rb") as source:
    code = compile(source.read(), script, "exec", dont_inherit=True)
nowhere = os.open(os.devnull, os.O_WRONLY)
os.dup2(channel if mode == "t" else nowhere, 1)
os.dup2(nowhere, 2)
signal.signal(signal.SIGALRM, stop)
signal.alarm(2 if mode == "h" else 0)
sys.settrace(on_any_line if mode == "p" else on_call)
exec(code, main.__dict__)  # noqa: S102
