"""Carries a script of calls out on one module. harness/calls.rs describes what it reads and writes.

It imports next to nothing, so that a warm worker can go on to the next case in the same interpreter.
"""

from __future__ import annotations

import io
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import CodeType
    from typing import Any

# The module's file and name, the folders for its imports, and its own names for classes.
SETUP: tuple[str, str, list[str], dict[str, str]] = ("", "", [], {})
MOST_ITEMS, MOST_DEPTH, MOST_YIELDED, MOST_BYTES, MOST_FRAMES = 200_000, 60, 500, 1 << 20, 60
PROTOCOLS: dict[str, Callable[..., Any]] = {
    "__len__": len,
    "__str__": str,
    "__repr__": repr,
    "__bool__": bool,
    "__next__": next,
    "__iter__": iter,
    "__contains__": lambda one, other: other in one,
    "__eq__": lambda one, other: one == other,
    "__lt__": lambda one, other: one < other,
    "__gt__": lambda one, other: one > other,
}
COLLECTIONS: tuple[tuple[Any, str], ...] = ((list, "l"), (tuple, "t"), (set, "e"), (frozenset, "e"))


class Printed(io.BytesIO):
    """What a call prints, up to a limit."""

    def write(self, data: Any) -> int:
        if self.tell() < MOST_BYTES:
            super().write(data)
        return len(data)

    def close(self) -> None:
        """A later call may print too."""

    def take(self) -> bytes:
        printed = self.getvalue()
        self.seek(0)
        self.truncate()
        return printed


class Handle(int):
    """The number of a result that has a name."""


class Unfit(BaseException):
    """What keeps a result from being written."""


def read(words: Iterator[str]) -> Any:
    """Collections stay pairs of a letter and the items, so that each call can get fresh ones."""
    word = next(words)
    kind, rest = word[0], word[1:]
    if kind == "i":
        return int(rest)
    if kind in "lted":
        return kind, [read(words) for _ in range(int(rest) * (2 if kind == "d" else 1))]
    if kind in "sb":
        return bytes.fromhex(rest).decode() if kind == "s" else bytes.fromhex(rest)
    return float(rest) if kind == "f" else Handle(rest) if kind == "h" else None if kind == "N" else kind == "T"


def made(value: Any, handles: dict[int, Any]) -> Any:
    if type(value) is not tuple:
        return handles[value] if type(value) is Handle else value
    kind, items = value[0], [made(item, handles) for item in value[1]]
    if kind == "d":
        return dict(zip(items[::2], items[1::2]))
    return items if kind == "l" else tuple(items) if kind == "t" else set(items)


def text(kind: str, said: str) -> str:
    return kind + str.encode(said, "utf-8", "surrogatepass").hex()


def decimal(number: int) -> str:
    """In parts, since `str` may refuse a long one."""
    if number.bit_length() < 2000:
        return int.__repr__(number)
    if number.bit_length() > 400_000:
        raise Unfit("too much to compare")
    digits = number.bit_length() * 3 // 20
    high, low = divmod(abs(number), 10**digits)
    return "-" * (number < 0) + decimal(high) + decimal(low).zfill(digits)


def write(value: Any, words: list[str], above: tuple[int, ...] = ()) -> None:
    """Only the built-in types' own methods are asked, so that no object can pass for a value."""
    kind = type(value)
    if len(words) > MOST_ITEMS or len(above) > MOST_DEPTH:
        raise Unfit("too much to compare")
    if value is None or kind is bool:
        words.append("N" if value is None else "T" if value else "F")
    elif kind is not int and "enum" in sys.modules and issubclass(kind, sys.modules["enum"].Enum):
        words.append(text("s", str(value.name)))
    elif issubclass(kind, int):
        words.append("i" + decimal(int.__index__(value)))
    elif issubclass(kind, float):
        words.append("f" + float.__repr__(value))
    elif issubclass(kind, (str, bytes, bytearray)):
        words.append(text("s", value) if issubclass(kind, str) else "b" + bytes(value).hex())
        if len(words[-1]) > 2 * MOST_BYTES:
            raise Unfit("too much to compare")
    elif id(value) in above:
        raise Unfit("a value that contains itself")
    else:
        write_items(value, words, (*above, id(value)))


def write_items(value: Any, words: list[str], above: tuple[int, ...]) -> None:
    kind, home = type(value), str(type(value).__module__).partition(".")[0]
    base, letter = next((it for it in COLLECTIONS if issubclass(kind, it[0])), (None, "l"))
    if issubclass(kind, dict):
        letter, items = "d", [part for pair in dict.items(value) for part in pair]
    elif base:
        items = list(base.__iter__(value))
    elif home in ("numpy", "array"):
        return write(value.tolist(), words, above)
    elif home in ("fractions", "decimal"):
        return write(float(value), words, above)
    elif hasattr(kind, "__next__") or home in ("builtins", "collections") and hasattr(kind, "__iter__"):
        most = MOST_ITEMS if hasattr(kind, "__len__") else MOST_YIELDED
        items = [item for _, item in zip(range(most + 1), value)]
        items[most:] = [...] * (len(items) > most)
    else:
        return words.append("M" if value is ... else text("o", f"{kind.__name__} object"))
    words.append(f"{letter}{len(items) // 2 if letter == 'd' else len(items)}")
    for item in items:
        write(item, words, above)


def written(value: Any) -> str:
    words: list[str] = []
    try:
        write(value, words)
    except Unfit as what:
        return text("o", str(what))
    return " ".join(words)


def own_frames(error: BaseException) -> list[Any]:
    frames, link = [], error.__traceback__
    while link:
        frames += [link] * (link.tb_frame.f_globals is not globals())
        link = link.tb_next
    return frames


def tell(error: BaseException, stream: Any) -> None:
    """As the interpreter would, but without our own frames."""
    codes = [(link.tb_frame.f_code, link.tb_lineno) for link in own_frames(error)[-MOST_FRAMES:]]
    calls = "".join(f'  File "{code.co_filename}", line {line}, in {code.co_name}\n' for code, line in codes)
    stream.write(f"Traceback (most recent call last):\n{calls}{type(error).__name__}: {str(error)[:300]}\n")


def compiled(path: str) -> CodeType:
    with open(path, "rb") as source:
        return compile(source.read(), path, "exec", dont_inherit=True)


def load(path: str, name: str) -> tuple[Any, BaseException | None]:
    """If loading fails, the module still gets all the statements that work."""
    name = name if name not in sys.modules else f"own_{name}"

    def attempt(code: Any) -> BaseException | None:
        try:
            exec(code, vars(sys.modules[name]))  # noqa: S102
        except BaseException as error:  # noqa: BLE001
            return error
        return None

    def renew() -> Any:
        module = sys.modules[name] = type(sys)(name)
        vars(module).update(__file__=path, __package__=name.rpartition(".")[0])
        return module

    module, error = renew(), attempt(globals().get("__compiled__", compiled)(path))
    if error:
        import ast

        module = renew()
        with open(path, "rb") as source:
            statements = ast.parse(source.read()).body
        future = [it for it in statements if isinstance(it, ast.ImportFrom) and it.module == "__future__"]
        for statement in statements:
            attempt(compile(ast.Module([*future, statement], []), path, "exec", dont_inherit=True))
    return module, None if isinstance(error, SystemExit) else error


class Script:
    def __init__(self, module: Any) -> None:
        self.module = module
        self.handles: dict[int, Any] = {}
        self.raised: BaseException | None = None

    def run(self, callee: list[Any], statement: list[Any]) -> str:
        role, _, owner, name, (_, keywords), _ = callee
        _, target, receiver, gives_value, (_, values), (_, watched) = statement
        arguments = [made(value, self.handles) for value in values]
        holder = self.handles[receiver] if receiver >= 0 else self.module
        if role == "constructor":
            name = SETUP[3].get(name, name)
        elif role == "function" and owner and receiver < 0:
            holder = getattr(holder, SETUP[3].get(owner, owner), holder)
        try:
            if role == "null":
                result = None
            elif name in PROTOCOLS and receiver >= 0:
                result = PROTOCOLS[name](holder, *arguments)
            elif not hasattr(type(holder), name) and not hasattr(holder, name):
                return "m " + written([it for it in dir(holder) if not it.startswith("__")])
            elif role == "field":
                result = getattr(holder, name)
            else:
                named = {keyword: value for keyword, value in zip(keywords, arguments) if keyword}
                result = getattr(holder, name)(*arguments[: len(arguments) - len(named)], **named)
            self.handles[target] = result
            left = "".join(f" {at} {written(arguments[at])}" for at in watched)
            return f"v {written(result if gives_value else None)}{left}"
        except BaseException as error:  # noqa: BLE001
            return self.failure(error)

    def failure(self, error: BaseException) -> str:
        frames = own_frames(error)
        if not frames and type(error) is TypeError:
            return "s " + written(str(error))
        self.raised, raising = error, compile("raise it", "", "exec").co_code[-2]
        is_meant = any(it.tb_frame.f_code.co_code[it.tb_lasti] == raising for it in frames[-1:])
        classes = [it.__name__ for it in type(error).__mro__ if it not in (BaseException, object)]
        return "r " + written([is_meant and not isinstance(error, AssertionError), *classes])


def main() -> int:
    words = iter(sys.stdin.read().split())
    mark, (_, callees), (_, statements) = read(words), read(words), read(words)
    channel, errors, printed = sys.stdout.buffer, sys.stderr, Printed()
    usual = sys.stdout = io.TextIOWrapper(printed, "utf-8", "surrogateescape", write_through=True) if mark else sys.stdout

    def say(record: str) -> None:
        sys.stdout = usual
        channel.write(printed.take() + f"\n{mark} {record}\n".encode() if mark else b"")
        channel.flush()

    here, (file, name, folders, _) = __file__.rpartition("/")[0], SETUP
    path, *folders = (it if it.startswith("/") else f"{here}/{it}" for it in [file, *folders])
    usual_path, sys.path = sys.path, [*sys.path, *folders]
    module, flaw = load(path, name)
    say("v N")
    script = Script(module)
    for _, statement in statements:
        say(record := script.run(callees[statement[0]][1], statement))
        if record[0] != "v" and statement[1] >= 0:
            break
    for error in filter(None, (flaw, script.raised)):
        tell(error, errors)
    sys.path = usual_path
    return 1 if flaw else 0


sys.exit(main())
