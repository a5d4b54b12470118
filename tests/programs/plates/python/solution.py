"""A right solution of plates (model-written).

Rules for different targets do not affect each other, and what they do to a
sequence depends only on its length, so each order is worked out once.
"""

import sys
from functools import cache


def read_line() -> str:
    return sys.stdin.readline().rstrip("\r\n")


def shift(order: list[int], k: int) -> list[int]:
    if not order:
        return order
    k %= len(order)
    return order[k:] + order[:k]


def permute(order: list[int], pairs: list[tuple[int, int]]) -> None:
    for i, j in pairs:
        if i <= len(order) and j <= len(order):
            order[i - 1], order[j - 1] = order[j - 1], order[i - 1]


def parse_pair(field: str) -> tuple[int, int]:
    i, j = field.split(",")
    return int(i), int(j)


def decipher(lines: list[str], rules: list[str]) -> list[str]:
    # A step is the k of a SHIFT or the pairs of a PERM.
    steps: dict[str, list[int | list[tuple[int, int]]]] = {"L": [], "W": [], "C": []}
    for rule in rules:
        kind, target, *fields = rule.split()
        if kind == "SHIFT":
            steps[target].append(int(fields[0]))
        else:
            steps[target].append([parse_pair(field) for field in fields])

    @cache
    def final_order(target: str, length: int) -> list[int]:
        order = list(range(length))
        for step in steps[target]:
            if isinstance(step, int):
                order = shift(order, step)
            else:
                permute(order, step)
        return order

    def decipher_word(word: str) -> str:
        return "".join(word[i] for i in final_order("C", len(word)))

    def decipher_line(line: str) -> str:
        words = line.split(" ") if line else []
        return " ".join(decipher_word(words[i]) for i in final_order("W", len(words)))

    return [decipher_line(lines[i]) for i in final_order("L", len(lines))]


def main() -> None:
    for number in range(1, int(read_line()) + 1):
        lines = [read_line() for _ in range(int(read_line()))]
        rules = [read_line() for _ in range(int(read_line()))]
        print(f"Scenario #{number}:")
        for line in decipher(lines, rules):
            print(line)
        print()


if __name__ == "__main__":
    main()
