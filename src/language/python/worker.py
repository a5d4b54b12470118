"""Runs one script again and again, in forks of this interpreter.

A fork takes the next case too if the program can have left nothing in it: it imported only modules that keep no state,
and those are as they were. A fork costs several times as much as a small case.
"""

import atexit
import builtins
import functools
import gc
import io
import os
import resource
import signal
import sys
import types
from importlib.machinery import SourceFileLoader

ORDERS, ANSWERS, STREAMS = 3, 4, (5, 6, 7)
# These are slow to import, and harmless to have imported already.
STATEFUL = "argparse fileinput json logging queue runpy threading traceback"
STATELESS = """abc array bisect builtins collections copy dataclasses enum functools heapq io itertools math operator
pathlib re string sys typing __future__"""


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
    for name in [*STATELESS.split(), *STATEFUL.split()]:
        if name.encode() in words and f"{name}.py" not in neighbours:
            __import__(name)


@functools.lru_cache(maxsize=64)
def compiled(source: bytes, path: str) -> types.CodeType:
    return compile(source, path, "exec", dont_inherit=True)


def code_of(path: str) -> types.CodeType:
    """Read anew each time, since the search for a repair edits the file between cases."""
    with open(path, "rb", buffering=0) as source:
        return compiled(source.read(), path)


def answer(status: int, usage: resource.struct_rusage, seconds: float) -> None:
    kib = usage.ru_maxrss >> (10 if sys.platform == "darwin" else 0)
    os.write(ANSWERS, b"%d %d %d\n" % (status, kib, seconds * 1e6))


def lowest_free_descriptor() -> int:
    os.close(number := os.dup(ORDERS))
    return number


def settings() -> "tuple[object, ...]":
    digits = getattr(sys, "get_int_max_str_digits", int)()
    lists = (sys.path[:], sys.meta_path[:], sys.path_hooks[:])
    return (lists, sys.gettrace(), sys.getprofile(), sys.getswitchinterval(), digits, lowest_free_descriptor())


class Worker:
    def __init__(self, script: str) -> None:
        self.script, self.folder = script, os.path.dirname(script)
        preload(script)
        code_of(script)
        sys.path[0] = self.folder
        self.ourselves = sys.modules.pop("__main__")
        self.preloaded = set(sys.modules)
        self.stateless = self.preloaded.intersection(STATELESS.split())
        self.imported: set[str] = set()
        self.streams = {name: getattr(sys, name) for name in ("stdin", "stdout", "stderr")}
        self.recursion_limit = sys.getrecursionlimit()
        self.named: set[str] = set()
        self.hide_submodules()
        self.watch_imports()
        self.settings = settings()
        self.shared: dict[str, list[tuple[object, dict[str, object]]]] = {}
        for name in self.stateless:
            module = sys.modules[name]
            # Only a class that is written in Python can be changed.
            classes = [it for it in vars(module).values() if isinstance(it, type) and it.__flags__ & 1 << 9]
            self.shared[name] = [(it, dict(vars(it))) for it in [module, *classes]]
        # Collections in a child then leave our pages alone, and shared.
        gc.freeze()

    def is_own(self, names: "dict[str, object]") -> bool:
        path = str(names.get("__file__"))
        return path.startswith(self.folder + os.sep) and path.endswith(".py") or path == self.script

    def hide_submodules(self) -> None:
        """A program must not get by with a submodule that only we have imported."""
        packages: dict[str, dict[str, object]] = {}
        # A submodule that its package loads itself is listed before that package.
        for name, module in list(sys.modules.items()):
            package, _, part = name.rpartition(".")
            if package in packages and vars(sys.modules[package]).get(part) is module:
                packages[package][part] = vars(sys.modules[package]).pop(part)
            packages[name] = {}
        for package, hidden in packages.items():
            if hidden:
                names = vars(sys.modules[package])
                names["__getattr__"] = functools.partial(self.reveal, package, hidden, names.get("__getattr__"))

    def reveal(self, package: str, hidden: "dict[str, object]", usual: object, part: str) -> object:
        if part not in hidden:
            if callable(usual):
                return usual(part)
            raise AttributeError(f"module {package!r} has no attribute {part!r}")
        if f"{package}.{part}" not in self.named and self.is_own(sys._getframe(1).f_globals):
            os.write(ANSWERS, b"undecided\n")
            os._exit(1)
        return hidden[part]

    def watch_imports(self) -> None:
        usual_import, usual_code = builtins.__import__, SourceFileLoader.get_code

        def noting_import(name: str, *arguments: object, **named: object) -> object:
            if sys._getframe(1).f_globals.get("__name__") not in self.preloaded:
                self.imported.add(name.partition(".")[0])
                parts = arguments[2] if len(arguments) > 2 and isinstance(arguments[2], tuple) else ()
                self.named.update([name, name.rpartition(".")[0], *(f"{name}.{part}" for part in parts)])
            return usual_import(name, *arguments, **named)  # type: ignore[arg-type]

        def get_code(loader: SourceFileLoader, name: str) -> "types.CodeType | None":
            return code_of(loader.path) if self.is_own({"__file__": loader.path}) else usual_code(loader, name)

        builtins.__import__ = noting_import  # type: ignore[assignment]
        SourceFileLoader.get_code = get_code  # type: ignore[assignment,method-assign]

    def open_streams(self) -> None:
        for number, (name, usual) in enumerate(self.streams.items()):
            os.dup2(STREAMS[number], number)
            raw = io.FileIO(number, "w" if number else "r", closefd=False)
            raw.name = f"<{name}>"
            buffered = io.BufferedWriter(raw) if number else io.BufferedReader(raw)
            # Not even standard error is flushed at each line, which would make a talkative program slow.
            stream = io.TextIOWrapper(buffered, usual.encoding, usual.errors, "\n")
            vars(stream)["mode"] = usual.mode
            vars(sys).update({name: stream, f"__{name}__": stream})

    def run(self) -> int:
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        vars(main).update(__file__=self.script, __builtins__=builtins)
        if self.script.endswith("/tritree-calls.py"):
            vars(main).update(__compiled__=code_of)
        try:
            exec(code_of(self.script), vars(main))  # noqa: S102
        except SystemExit as request:
            if request.code is None or isinstance(request.code, int):
                return (request.code or 0) & 0xFF
            print(request.code, file=sys.stderr)
            return 1
        except BaseException as error:  # noqa: BLE001
            sys.excepthook(type(error), error, error.__traceback__)
            return 1
        return 0

    def finish(self) -> bool:
        """Does the part of the interpreter's exit that can still write output. Returns whether all of it was ours."""
        loaded = [name for name in sys.modules if name not in self.preloaded]
        own = [name for name in loaded if self.is_own(getattr(sys.modules[name], "__dict__", {}))]
        is_contained = self.imported <= {*self.stateless, *own, ""}
        if not is_contained:
            if "threading" in sys.modules:
                sys.modules["threading"]._shutdown()
            atexit._run_exitfuncs()
        for name in reversed(own if is_contained else [name for name in sys.modules if name not in self.preloaded]):
            vars(sys.modules.pop(name)).clear()
        gc.collect()
        for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
            if stream is not None and not stream.closed:
                stream.flush()
        return is_contained

    def reset(self) -> bool:
        """Returns whether this interpreter is as it was before the case."""
        sys.setrecursionlimit(self.recursion_limit)
        for name, usual in self.streams.items():
            vars(sys).update({name: usual, f"__{name}__": usual})
        sys.argv = self.shared["sys"][0][1]["argv"]  # type: ignore[assignment]
        for number, stream in enumerate(STREAMS):
            os.dup2(stream, number)
        touched = self.stateless.intersection(["sys", "builtins", *self.imported])
        self.imported.clear()
        self.named.clear()
        are_same = all(vars(it) == before for name in touched for it, before in self.shared[name])
        return are_same and settings() == self.settings

    def serve_cases(self) -> None:
        status = 1
        try:
            while order := os.read(ORDERS, 65536):
                status, (limit, *words) = 1, order[:-1].split(b"\t")
                before = resource.getrusage(resource.RUSAGE_SELF)
                signal.setitimer(signal.ITIMER_PROF, int(limit) / 1e6)
                sys.argv = [self.script, *map(os.fsdecode, words)]
                self.open_streams()
                status = self.run()
                if not (self.finish() and self.reset()):
                    return
                after = resource.getrusage(resource.RUSAGE_SELF)
                answer(status, after, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
        finally:
            os._exit(status)

    def serve(self) -> None:
        os.write(ANSWERS, b"ready\n")
        while child := os.fork():
            _, ended, usage = os.wait4(child, 0)
            try:
                os.waitpid(-1, os.WNOHANG)
            except ChildProcessError:
                # The fork's time may be that of many cases, and its timer has held it to the limit.
                answer(os.WEXITSTATUS(ended) if os.WIFEXITED(ended) else -os.WTERMSIG(ended), usage, 0)
            else:
                # Orphans fall to us, and must not live to see the next case.
                return
        self.serve_cases()


Worker(sys.argv[1]).serve()
