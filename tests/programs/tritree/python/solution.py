"""A right solution of tritree (model-written). Every operation is a recursive walk."""

import re
import sys

LEFT, MIDDLE, RIGHT = 0, 1, 2
SLOTS = {"L": LEFT, "M": MIDDLE, "R": RIGHT}
COMMAND = re.compile(r"(\w+)\(([^\x00-\x20\x7f]*)\)")


class InputError(Exception):
    """The line is not a valid command."""


class Node:
    def __init__(self, payload: str) -> None:
        self.payload = payload
        self.children: list[Node | None] = [None, None, None]


def find(node: Node, a: str, depth: int, found: list[tuple[int, Node]]) -> None:
    """Collect the nodes with payload a and their depths, from left to right."""
    if node.payload == a:
        found.append((depth, node))
    for child in node.children:
        if child is not None:
            find(child, a, depth + 1, found)


def deepest(root: Node, a: str) -> list[Node]:
    """Return the deepest nodes with payload a, from left to right."""
    found: list[tuple[int, Node]] = []
    find(root, a, 0, found)
    bottom = max((depth for depth, _ in found), default=0)
    return [node for depth, node in found if depth == bottom]


def add(root: Node, slot: int, a: str, b: str) -> None:
    overwrite = b.startswith("$")
    payload = b.removeprefix("$")
    if not payload:
        raise InputError
    parents = deepest(root, a)
    if not parents:
        return
    parent = parents[-1]
    taken = parent.children[slot]
    if taken is None:
        parent.children[slot] = Node(payload)
    elif overwrite:
        taken.payload = payload
    else:
        print("Add operation not possible.")


def delete(root: Node, slot: int, a: str) -> None:
    owners = deepest(root, a)
    if owners:
        owner = owners[0]
        owner.children[slot] = None


def rename(node: Node, old: str, new: str) -> None:
    if node.payload == old:
        node.payload = new
    for below in node.children:
        if below is not None:
            rename(below, old, new)


def exchange(root: Node, a: str, b: str) -> None:
    if b[0] == "$":
        b = a + b[1:]
    rename(root, a, b)


def gather(node: Node, depth: int, levels: list[list[str]]) -> None:
    if depth == len(levels):
        levels.append([])
    levels[depth].append(node.payload)
    for branch in node.children:
        if branch is not None:
            gather(branch, depth + 1, levels)


def show(root: Node) -> None:
    levels: list[list[str]] = []
    gather(root, 0, levels)
    for level in levels:
        print(" ; ".join(level))


def split(args: str) -> tuple[str, str]:
    """Split at the last comma of the first run of commas."""
    commas = re.search(",+", args)
    if commas is None:
        raise InputError
    first, second = args[: commas.end() - 1], args[commas.end() :]
    if not first or not second:
        raise InputError
    return first, second


def run(root: Node, line: str) -> None:
    command = COMMAND.fullmatch(line)
    if command is None:
        raise InputError
    name, args = command.groups()
    if name in ("AddL", "AddM", "AddR"):
        add(root, SLOTS[name[3]], *split(args))
    elif name in ("DelL", "DelM", "DelR") and args:
        delete(root, SLOTS[name[3]], args)
    elif name == "Exchange":
        exchange(root, *split(args))
    elif name == "Print" and not args:
        show(root)
    else:
        raise InputError


def main() -> None:
    root = Node("root")
    try:
        for line in sys.stdin:
            run(root, line.removesuffix("\n").removesuffix("\r"))
    except InputError:
        print("Input error.")


if __name__ == "__main__":
    main()
