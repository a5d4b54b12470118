"""Level order of an n-ary tree. A line `rule NAME` on standard error says what an input tests."""

import sys

SEPARATOR = " "
EMPTY_TREE = "null"


def rule(name: str, applies: object = True) -> None:
    if applies:
        print("rule", name, file=sys.stderr)


tokens = sys.stdin.read().split()
rule("input.null" if tokens == [EMPTY_TREE] else "output.lines")
values = [int(token) for token in tokens if token not in ("#", EMPTY_TREE)]
# The end of the input closes every list that is still open.
lists = [part.split() for part in " ".join(tokens[1:]).split("#")]
level, depth = tokens[:1] if values else [], 0
while level:
    print(SEPARATOR.join(level))
    own, lists = lists[: len(level)], lists[len(level) :]
    level, depth = [child for children in own for child in children], depth + 1
    rule("level.depth", level and depth > 1)
    rule("level.order", len(level) > 1)
    rule("level.cousins", sum(map(bool, own)) > 1)
    rule("marker.leaf", [] in own and (any(own[own.index([]) :]) or any(lists)))
rule("marker.last", tokens.count("#") < len(values))
rule("value.sign", any(value <= 0 for value in values))
rule("value.repeated", len(set(values)) < len(values))
rule("value.digits", any(abs(value) > 30_000 for value in values))
rule("size.nodes", len(values) >= 16)
rule("size.levels", depth >= 8)
