"""A ternary tree driven by commands on standard input."""

import sys

ADD_COMMANDS = {"AddL": 0, "AddM": 1, "AddR": 2}
DEL_COMMANDS = {"DelL": 0, "DelM": 1, "DelR": 2}


class InputError(Exception):
    """The line is not a valid command."""


class Node:
    def __init__(self, payload: str) -> None:
        self.payload = payload
        self.children: list[Node | None] = [None, None, None]


def next_level(nodes: list[Node]) -> list[Node]:
    below: list[Node] = []
    for node in nodes:
        for child in node.children:
            if child is not None:
                below.append(child)
    return below


def rename(node: Node | None, old: str, new: str) -> None:
    if node is None:
        return
    if node.payload == old:
        node.payload = new
    for subtree in node.children:
        rename(subtree, old, new)


class Tree:
    def __init__(self) -> None:
        self.root = Node("root")

    def find_deepest(self, target: str) -> list[Node]:
        """Return the matching nodes of the deepest level that has any."""
        deepest: list[Node] = []
        level = [self.root]
        while level:
            matches = [node for node in level if node.payload == target]
            if matches:
                deepest = matches
            level = next_level(level)
        return deepest

    def add(self, side: int, a: str, b: str) -> None:
        overwrite = b.startswith("$")
        if overwrite:
            b = b[1:]
        candidates = self.find_deepest(a)
        if not candidates:
            return
        parent = candidates[-1]
        existing = parent.children[side]
        if existing is None:
            parent.children[side] = Node(b)
        elif overwrite:
            existing.payload = b
        else:
            print("Add operation not possible.")

    def delete(self, side: int, a: str) -> None:
        found = self.find_deepest(a)
        if found:
            owner = found[0]
            owner.children[side] = None

    def exchange(self, a: str, b: str) -> None:
        replacement = b
        if b[0] == "$":
            replacement = a + b[1:]
        rename(self.root, a, replacement)

    def show(self) -> None:
        row = [self.root]
        while len(row) > 0:
            payloads = [node.payload for node in row]
            print(" ; ".join(payloads))
            row = next_level(row)


def split_arguments(text: str) -> tuple[str, str]:
    if "," not in text:
        raise InputError
    comma = text.index(",")
    while comma + 1 < len(text) and text[comma + 1] == ",":
        comma += 1
    first = text[:comma]
    second = text[comma + 1 :]
    if first == "" or second == "":
        raise InputError
    return first, second


def run_command(tree: Tree, line: str) -> None:
    if " " in line or not line.isprintable():
        raise InputError
    if "(" not in line or not line.endswith(")"):
        raise InputError
    name, rest = line.split("(", 1)
    inside = rest[:-1]
    if name == "Print" and inside == "":
        tree.show()
    elif name in ADD_COMMANDS:
        a, b = split_arguments(inside)
        if b == "$":
            raise InputError
        tree.add(ADD_COMMANDS[name], a, b)
    elif name in DEL_COMMANDS and inside != "":
        tree.delete(DEL_COMMANDS[name], inside)
    elif name == "Exchange":
        old, new = split_arguments(inside)
        tree.exchange(old, new)
    else:
        raise InputError


def main() -> None:
    sys.setrecursionlimit(10000)
    tree = Tree()
    for raw in sys.stdin:
        line = raw.rstrip("\r\n")
        try:
            run_command(tree, line)
        except InputError:
            print("Input error.")
            break


if __name__ == "__main__":
    main()
