"""How the references' time and memory grow with ten times the input."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import Cost, cost

Shape = Callable[[int], Iterator[str]]


def chain(size: int) -> Iterator[str]:
    yield "AddL(root,0)\n"
    yield from (f"Add{'LMR'[node % 3]}({node},{node + 1})\n" for node in range(size))
    yield "Print()\nDelL(root)\n"


def full_tree(size: int, name: Callable[[int], str] = str) -> Iterator[str]:
    yield "Exchange(root,0)\n"
    yield from (f"Add{'LMR'[(node - 1) % 3]}({(node - 1) // 3},{name(node)})\n" for node in range(1, size))


def one_payload(size: int) -> Iterator[str]:
    inner = size // 6
    yield from full_tree(size // 2, lambda node: str(node) if node <= inner else "x")
    yield from (f"Exchange({node},x)\n" for node in range(inner + 1))
    yield from (f"AddL(x,x)\nDel{'LMR'[turn % 3]}(x)\n" for turn in range(size // 6))
    yield "Print()\n"


def back_and_forth(size: int) -> Iterator[str]:
    yield from full_tree(size // 2, lambda node: str(node) if node <= size // 6 else "x")
    yield from ("Exchange(x,y)\nAddM(y,$x)\nExchange(y,x)\n" for _ in range(size // 6))
    yield "Print()\n"


def add_and_delete(size: int) -> Iterator[str]:
    """Ties between two long chains, whose order is decided at the very top."""
    depth = size // 4
    yield "AddL(root,a0)\nAddR(root,b0)\n"
    yield from (f"AddM(a{at},a{at + 1})\nAddM(b{at},b{at + 1})\n" for at in range(depth))
    yield f"AddL(a{depth},x)\n"
    yield from (f"AddL(b{depth},x)\nAddL(x,y)\nDelL(b{depth})\n" for _ in range(size // 6))


def nary_chain(size: int) -> Iterator[str]:
    yield "0"
    yield from (f" {node} #" for node in range(size))


def nary_star(size: int) -> Iterator[str]:
    yield from (f"{node} " for node in range(size))
    yield "# " * size


def plates(size: int) -> Iterator[str]:
    """At a million, the statement's maximum: 1,000 lines of 1,000 characters, and 1,000 rules."""
    dice, count = random.Random(0), size // 1000
    yield f"1\n{count}\n"
    for _ in range(count):
        yield " ".join("abcdefghijklmnopqrstuvwxyz"[: dice.randint(1, 12)] for _ in range(500))[:999] + "z\n"
    yield f"{count}\n"
    for rule in range(count):
        pairs = " ".join(f"{dice.randint(1, 150)},{dice.randint(1, 12)}" for _ in range(20))
        target = "LWC"[rule % 3]
        yield f"SHIFT {target} {dice.randint(-(10**9), 10**9)}\n" if rule % 2 else f"PERM {target} {pairs}\n"


SHAPES: list[tuple[str, Shape]] = [
    ("tritree", chain),
    ("tritree", one_payload),
    ("tritree", back_and_forth),
    ("tritree", add_and_delete),
    ("nary", nary_chain),
    ("nary", nary_star),
    ("plates", plates),
]


def references(binary: Path, work: Path) -> None:
    def best(assignment: str, shape: Shape, size: int) -> Cost:
        with (work / "input").open("w") as file:
            file.writelines(shape(size))
        runs = [cost([binary, "run", "--assignment", assignment, work / "input"]) for _ in range(5)]
        return min(runs, key=lambda run: run.seconds)

    print("\nReferences: a million commands, nodes or characters, and the growth from a tenth of that")
    for assignment, shape in SHAPES:
        small, large = (best(assignment, shape, size) for size in (100_000, 1_000_000))
        growth = f"time x{large.seconds / small.seconds:.1f}, memory x{large.peak_mib / small.peak_mib:.1f}"
        print(f"  {assignment} {shape.__name__}: {large.seconds:.2f} s, {large.peak_mib:.0f} MiB; {growth}")
