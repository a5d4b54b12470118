"""A ternary tree kept in a dictionary from paths to payloads.

The root has the path "", and the middle child of its left child has "LM".
The length of a path is its level, and since L < M < R, alphabetical order
within a level is the order from left to right.
"""

import sys

ADD_COMMANDS = ("AddL", "AddM", "AddR")
DEL_COMMANDS = ("DelL", "DelM", "DelR")


class InputError(Exception):
    """The line is not a valid command."""


class Tree:
    def __init__(self) -> None:
        self.nodes: dict[str, str] = {"": "root"}

    def matches(self, wanted: str) -> list[str]:
        """Return the paths of all nodes with this payload."""
        return [path for path, text in self.nodes.items() if text == wanted]

    def deepest(self, wanted: str) -> list[str]:
        """Return the matches on the deepest level that has any."""
        found = self.matches(wanted)
        if not found:
            return []
        depth = max(map(len, found))
        return [path for path in found if len(path) == depth]

    def add(self, side: str, a: str, b: str) -> None:
        overwrite = b.startswith("$")
        if overwrite:
            b = b[1:]
        parents = self.deepest(a)
        if not parents:
            return
        slot = max(parents) + side
        if slot not in self.nodes:
            self.nodes[slot] = b
        elif overwrite:
            self.nodes.update({slot: b})
        else:
            print("Add operation not possible.")

    def delete(self, side: str, a: str) -> None:
        owners = self.deepest(a)
        if not owners:
            return
        top = min(owners) + side
        if top in self.nodes:
            self.remove_subtree(top)

    def remove_subtree(self, top: str) -> None:
        pending = [top]
        while pending:
            current = pending.pop()
            del self.nodes[current]
            for letter in "LMR":
                if current + letter in self.nodes:
                    pending.append(current + letter)

    def exchange(self, a: str, b: str) -> None:
        targets = self.matches(a)
        for target in targets:
            if b[0] == "$":
                self.nodes[target] += b[1:]
            else:
                self.nodes[target] = b

    def show(self) -> None:
        height = max(map(len, self.nodes)) + 1
        rows: list[list[str]] = [[] for _ in range(height)]
        for path in sorted(self.nodes):
            rows[len(path)].append(self.nodes[path])
        for row in rows:
            print(" ; ".join(row))


def check_characters(line: str) -> None:
    if " " in line or not line.isprintable():
        raise InputError


def split_command(line: str) -> tuple[str, str]:
    """Split a line into the name and the text between the parentheses."""
    name, bracket, rest = line.partition("(")
    if not bracket:
        raise InputError
    if not rest.endswith(")"):
        raise InputError
    return name, rest[:-1]


def split_arguments(inside: str) -> tuple[str, str]:
    """Split at the last comma of the first run of commas."""
    first, comma, second = inside.partition(",")
    if not comma:
        raise InputError
    while second.startswith(","):
        first += ","
        second = second[1:]
    if first == "":
        raise InputError
    if second == "":
        raise InputError
    return first, second


def execute(tree: Tree, line: str) -> None:
    check_characters(line)
    name, inside = split_command(line)
    if name in ADD_COMMANDS:
        parent, payload = split_arguments(inside)
        if payload == "$":
            raise InputError
        tree.add(name[3], parent, payload)
    elif name in DEL_COMMANDS and inside:
        tree.delete(name[3], inside)
    elif name == "Exchange":
        old, new = split_arguments(inside)
        tree.exchange(old, new)
    elif name == "Print" and not inside:
        tree.show()
    else:
        raise InputError


def main() -> None:
    tree = Tree()
    lines = sys.stdin.readlines()
    for raw in lines:
        line = raw.rstrip("\r\n")
        try:
            execute(tree, line)
        except InputError:
            print("Input error.")
            break


if __name__ == "__main__":
    main()
