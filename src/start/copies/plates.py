"""Ancient Plates. A line `rule NAME` on standard error says what an input tests."""

import sys
from typing import Any

HEADING = "Scenario #{}:"
SEPARATOR = " "
SHIFT_DIRECTION = 1  # a positive distance goes up or to the left; -1 for the other way
TARGETS = {"L": "lines", "W": "words", "C": "characters"}

rules = {"output.frame"}


def rule(name: str, applies: object = True) -> None:
    if applies:
        rules.add(name)


def permute(items: list[Any], target: str, pairs: list[str]) -> None:
    for pair in pairs:
        i, j = map(int, pair.split(","))
        rule("perm.missing", max(i, j) > len(items))
        if max(i, j) <= len(items):
            rule(f"perm.{target}", items[i - 1] != items[j - 1])
            rule("perm.pairs", len(pairs) > 1)
            rule("perm.indices", i >= j or j >= 10)
            items[i - 1], items[j - 1] = items[j - 1], items[i - 1]


def shift(items: list[Any], target: str, distance: int) -> None:
    rule("shift.nothing", not items)
    if len(items) > 1:
        rule(f"shift.{target}")
        rule("shift.negative", distance < 0)
        rule("shift.distance", not 0 < abs(distance) < len(items))
        cut = distance * SHIFT_DIRECTION % len(items)
        items[:] = items[cut:] + items[:cut]


lines = iter(sys.stdin.read().split("\n"))
for number in range(1, int(next(lines)) + 1):
    text = [[list(word) for word in next(lines).split()] for _ in range(int(next(lines)))]
    operations = [next(lines).split() for _ in range(int(next(lines)))]
    if sum(map(len, text)) * sum(map(len, operations)) > 200_000:
        print("skip", file=sys.stderr)  # too much work for a plain solution
        break
    rule("output.text", text)
    rule("text.empty-line", [] in text)
    rule("text.symbols", any(not letter.islower() for line in text for word in line for letter in word))
    rule("scenario.bare", not text or not operations)
    rule("scenario.several", number > 1)
    rule("scenario.order", len(operations) > 1)
    rule("size.text", len(text) > 12 or any(len(line) > 15 for line in text))
    rule("size.rules", len(operations) >= 10 or number >= 10)
    for verb, letter, *arguments in operations:
        sequences: dict[str, list[Any]] = {"L": [text], "W": text, "C": [word for line in text for word in line]}
        for items in sequences[letter]:
            if verb == "PERM":
                permute(items, TARGETS[letter], arguments)
            else:
                shift(items, TARGETS[letter], int(arguments[0]))
    print(HEADING.format(number))
    print("".join(SEPARATOR.join(map("".join, line)) + "\n" for line in text))
sys.stderr.write("".join(f"rule {name}\n" for name in sorted(rules)))
