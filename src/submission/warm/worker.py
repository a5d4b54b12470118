"""Runs one script again and again, each time in a fork of this interpreter."""

import atexit
import gc
import io
import os
import sys
import types

ORDERS, ANSWERS = 3, 4
FORK_SAVING = 8 << 20
# Slow to import, and harmless to have imported already.
PRELOADABLE = """abc argparse bisect collections copy dataclasses enum fileinput functools heapq io
itertools json logging math operator pathlib queue re runpy string threading traceback typing
__future__"""


def preload(script: str) -> None:
    folder = os.path.dirname(script)
    try:
        neighbours = [name for name in os.listdir(folder) if name.endswith(".py")]
    except OSError:
        neighbours = []
    words: set[bytes] = set()
    for path in [script, *(os.path.join(folder, name) for name in neighbours[:50])]:
        try:
            with open(path, "rb") as source:
                words.update(source.read().replace(b",", b" ").replace(b".", b" ").split())
        except OSError:
            continue
    for name in PRELOADABLE.split():
        if name.encode() in words and f"{name}.py" not in neighbours:
            __import__(name)


def run(code: types.CodeType, main: types.ModuleType) -> int:
    try:
        exec(code, main.__dict__)  # noqa: S102
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            return request.code or 0
        print(request.code, file=sys.stderr)
        return 1
    except BaseException as error:  # noqa: BLE001
        sys.excepthook(type(error), error, error.__traceback__)
        return 1
    return 0


def finish(preloaded: set[str]) -> None:
    """Does the part of the interpreter's exit that can still write output."""
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    for name in reversed([name for name in sys.modules if name not in preloaded]):
        sys.modules[name].__dict__.clear()
    gc.collect()
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        if stream is not None and not stream.closed:
            stream.flush()


def serve(script: str, memory_limit: int) -> None:
    with open(script, "rb") as source:
        code = compile(source.read(), script, "exec", dont_inherit=True)
    preload(script)
    sys.path[0] = os.path.dirname(script)
    main = types.ModuleType("__main__")
    main.__file__ = script
    ourselves = sys.modules.pop("__main__")
    preloaded = set(sys.modules)
    sys.modules["__main__"] = main
    # Collections in a child then leave our pages alone, and shared.
    gc.freeze()
    writing = os.O_WRONLY | os.O_CREAT
    streams = [(".stdin", os.O_RDONLY), (".stdout", writing), (".stderr", writing)]
    while ourselves and os.write(ANSWERS, b"ready\n") and (order := os.read(ORDERS, 65536)):
        sys.argv = [script, *(os.fsdecode(word) for word in order[:-1].split(b"\t") if word)]
        if (child := os.fork()) == 0:
            status = 1
            try:
                os.closerange(ORDERS, ANSWERS + 1)
                for number, (name, flags) in enumerate(streams):
                    os.close(number)
                    os.set_inheritable(os.open(name, flags, 0o600), True)
                # A call for each line would make a talkative program slow.
                if isinstance(sys.stderr, io.TextIOWrapper):
                    sys.stderr.reconfigure(line_buffering=False, write_through=False)
                status = run(code, main)
                finish(preloaded)
            finally:
                os._exit(status & 0xFF)
        _, ended, usage = os.wait4(child, 0)
        # The watchdog can miss a short peak, and a fork counts fewer pages than a fresh process.
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        decided = os.WIFEXITED(ended) and peak + FORK_SAVING < memory_limit
        os.write(ANSWERS, b"%d\n" % os.WEXITSTATUS(ended) if decided else b"undecided\n")
        os.read(ORDERS, 1)


serve(sys.argv[1], int(sys.argv[2]))
